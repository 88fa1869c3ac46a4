/* vm/vm.c: opening a runtime, its rooted values, and calls into it. */
#include "vm/front/prepare.h"
#include "vm/native/jit.h"

#include <stdlib.h>
#include <string.h>

esc_status esc_vm_open(lua_State *lua, const esc_vm_options *options, esc_vm **opened, esc_error *err) {
    esc_vm *vm = esc_checked(calloc(1, sizeof *vm));
    vm->options = *options;
    const char *eagerness = getenv("ESCAPEMENT_EAGER");
    vm->eagerness = eagerness && strtoul(eagerness, NULL, 10) ? strtoul(eagerness, NULL, 10) : 1;
    vm->verifies_ir = getenv("ESCAPEMENT_VERIFY_IR") != NULL;
    esc_type_add_builtins(vm);
    esc_status status = esc_model_choose(options, &vm->model, err);
    if (status == ESC_OK) status = esc_frames_open(vm, err);
    if (status == ESC_OK)
        status = esc_heap_open(&options->heap, vm->model.layout, esc_frames_visit_roots, vm, &vm->heap, err);
    if (status == ESC_OK) vm->mutator = esc_heap_mutator(vm->heap);
    if (status == ESC_OK) status = esc_program_open(vm, lua, err);
    if (status == ESC_OK)
        *opened = vm;
    else
        esc_vm_close(vm, lua);
    return status;
}

void esc_vm_close(esc_vm *vm, lua_State *lua) {
    for (esc_value *value = vm->values, *next; value; value = next) {
        next = value->next;
        free(value);
    }
    esc_jit_close(vm);
    for (uint32_t i = 0; i < vm->compiled.count; i++) esc_ir_free(vm->compiled.at[i]);
    esc_program_close(vm, lua);
    if (vm->heap) esc_heap_close(vm->heap);
    esc_frames_close(vm);
    esc_arena_release(&vm->arena);
    free(vm);
}

esc_heap *esc_vm_heap(esc_vm *vm) { return vm->heap; }
uint64_t esc_vm_eagerness(const esc_vm *vm) { return vm->eagerness; }

esc_value *esc_value_new(esc_vm *vm, esc_type *type, const esc_word *words) {
    size_t bytes = esc_type_width(type) * sizeof *words;
    esc_value *value = esc_checked(malloc(sizeof *value + bytes));
    *value = (esc_value){type, vm->values, &vm->values};
    memcpy(value->words, words, bytes);
    if (value->next) value->next->link = &value->next;
    return vm->values = value;
}

void esc_value_release(esc_vm *vm, esc_value *value) {
    (void)vm;
    if (!value) return;
    *value->link = value->next;
    if (value->next) value->next->link = value->link;
    free(value);
}

const esc_type *esc_value_type(const esc_value *value) { return value->type; }

esc_contents esc_value_contents(const esc_value *value) {
    switch (value->type->kind) {
    case ESC_T_NIL: return (esc_contents){ESC_IS_NIL};
    case ESC_T_STATICS:
    case ESC_T_CONSTANT: return (esc_contents){ESC_IS_CONSTANT};
    case ESC_T_BOOL: return (esc_contents){ESC_IS_BOOL, value->words[0].i};
    case ESC_T_INTEGER: return (esc_contents){ESC_IS_INTEGER, value->words[0].i, (double)value->words[0].i};
    case ESC_T_FLOAT: return (esc_contents){ESC_IS_FLOAT, .number = value->words[0].f};
    case ESC_T_STRUCT: return (esc_contents){ESC_IS_STRUCT};
    default: return (esc_contents){value->words[0].ref ? ESC_IS_OBJECT : ESC_IS_NIL};
    }
}

static void load_arguments(esc_vm *vm, const esc_call *call, uint32_t count) {
    esc_word *word = vm->words;
    for (uint32_t i = 0; word < vm->words + count; i++)
        for (uint32_t k = 0, width = esc_type_width(call->args[i]->type); k < width; k++)
            *word++ = call->args[i]->words[k];
}

/* The harness's loop. An operation takes one word or none, and its cost is part of every time that we report. */
static uint64_t repeat_simply(esc_vm *vm, esc_function *function, const esc_word *arg, uint64_t times) {
    char *frame = vm->frames_start;
    uint64_t result = 0;
    for (uint64_t done = vm->operations, last = done + times; done < last;) {
        vm->operations = ++done;
        result = function->entry(frame, function, arg->u, 0, 0, 0);
    }
    return result;
}

static uint64_t repeat(esc_vm *vm, const esc_call *call) {
    esc_function *function = call->function;
    const esc_word *w = vm->words;
    if (!call->after_each && function->param_words <= 1) {
        uint32_t i = 0;
        while (function->param_words && esc_type_width(call->args[i]->type) == 0) i++;
        return repeat_simply(vm, function, function->param_words ? call->args[i]->words : w, call->times);
    }
    uint64_t result = 0;
    for (uint64_t i = 0; i < call->times; i++) {
        vm->operations++;
        load_arguments(vm, call, function->param_words);
        result = function->entry(vm->frames_start, function, w[0].u, w[1].u, w[2].u, w[3].u);
        if (call->after_each) call->after_each(call->context);
    }
    return result;
}

static void run(esc_vm *vm, esc_call *call) {
    esc_function *function = call->function;
    esc_statics_initialise(vm, function);
    if (!call->times) return;
    uint64_t first = repeat(vm, call);
    vm->words[0].u = first;
    const esc_word *word = vm->words;
    for (; call->result_count < function->results.count; call->result_count++) {
        esc_type *type = function->results.at[call->result_count];
        call->results[call->result_count] = esc_value_new(vm, type, word);
        word += esc_type_width(type);
    }
}

esc_status esc_vm_call(esc_vm *vm, esc_call *call, esc_error *err) {
    call->result_count = 0;
    if (vm->is_running) return esc_fail(err, ESC_E_INPUT, "this runtime is already running a call");
    vm->is_running = true;
    vm->err = err;
    volatile esc_status status = ESC_E_TRAP;
    if (!setjmp(vm->on_trap)) {
        run(vm, call);
        status = ESC_OK;
    }
    vm->is_running = false;
    vm->top = vm->frames_start;
    return status;
}
