/* vm/vm.c: opening a runtime, its rooted values, and calls into it. */
#include "vm/vm.h"

#include "vm/explain/explain.h"
#include "vm/from_host.h"
#include "vm/from_jvm.h"
#include "vm/from_lua.h"
#include "vm/front/jvm/prepare.h"
#include "vm/front/lua/prepare.h"
#include "vm/front/lua/watches.h"
#include "vm/ir/strings.h"
#include "vm/native/jit.h"
#include "vm/opt/mimic/doubts.h"
#include "vm/run/frames.h"
#include "vm/run/link.h"

#include <stdlib.h>
#include <string.h>

struct esc_vm {
    esc_program program;
    esc_runtime runtime;
    esc_jit *jit;
    esc_jvm *jvm; /* NULL unless its code comes from class files */
    bool is_running;
};

static uint64_t eagerness(void) {
    const char *text = getenv("ESCAPEMENT_EAGER");
    return text ? esc_max(strtoul(text, NULL, 10), 1) : 1;
}

esc_status esc_vm_open(const esc_vm_options *options, esc_vm **opened, esc_error *err) {
    esc_vm *vm = esc_checked(calloc(1, sizeof *vm));
    esc_program *program = vm->runtime.program = &vm->program;
    program->options = *options;
    program->verifies_ir = getenv("ESCAPEMENT_VERIFY_IR") != NULL;
    vm->runtime.tiers.eagerness = eagerness();
    if (!options->no_native) vm->jit = esc_jit_open(&vm->runtime);
    esc_type_add_builtins(program);
    esc_status status = esc_model_choose(options, &program->model, err);
    if (status == ESC_OK) status = esc_frames_open(&vm->runtime, err);
    if (status == ESC_OK)
        status = esc_heap_open(&options->heap, program->model.layout, esc_frames_visit_roots, &vm->runtime,
                               &program->heap, err);
    if (status == ESC_OK) program->mutator = esc_heap_mutator(program->heap);
    if (status == ESC_OK)
        *opened = vm;
    else
        esc_vm_close(vm);
    return status;
}

esc_status esc_vm_attach_lua(esc_vm *vm, lua_State *lua, esc_error *err) {
    return esc_front_open(&vm->program, lua, err);
}
void esc_vm_detach_lua(esc_vm *vm, lua_State *lua) { esc_front_close(&vm->program, lua); }

void esc_vm_close(esc_vm *vm) {
    for (esc_value *value = vm->runtime.values, *next; value; value = next) {
        next = value->next;
        free(value);
    }
    esc_scheduler_release(&vm->runtime.scheduler);
    esc_jit_close(vm->jit);
    if (vm->program.heap) esc_heap_close(vm->program.heap);
    esc_frames_close(&vm->runtime);
    esc_jvm_close(vm->jvm);
    esc_program_release(&vm->program);
    free(vm);
}

bool esc_vm_has_native_code(void) { return esc_jit_is_built_in(); }
esc_status esc_vm_load_native_code(esc_error *err) { return esc_jit_load(err); }
esc_runtime *esc_vm_runtime(esc_vm *vm) { return &vm->runtime; }
esc_heap *esc_vm_heap(esc_vm *vm) { return vm->program.heap; }
uint64_t esc_vm_eagerness(const esc_vm *vm) { return vm->runtime.tiers.eagerness; }

bool esc_vm_has_wider_references(const esc_vm *vm) {
    return vm->program.mutator->layout.ref_bytes != vm->program.model.layout->ref_bytes;
}

const char *esc_vm_caveat(const esc_vm *vm, size_t index) {
    return index < vm->program.caveats.count ? vm->program.caveats.at[index] : NULL;
}

const char *const *esc_vm_doubts(esc_function *run) { return esc_doubts_of(run->ir->program, esc_tiers_running(run)); }

static esc_value *new_value(esc_vm *vm, esc_type *type, const esc_word *words) {
    size_t bytes = esc_type_width(type) * sizeof *words;
    esc_value *value = esc_checked(malloc(sizeof *value + bytes));
    *value = (esc_value){type, vm->runtime.values, &vm->runtime.values};
    memcpy(value->words, words, bytes);
    if (value->next) value->next->link = &value->next;
    return vm->runtime.values = value;
}

esc_value *esc_value_new(esc_vm *vm, const esc_type *type) {
    static const esc_word zeros[ESC_MAX_WORDS];
    return new_value(vm, (esc_type *)type, zeros);
}

esc_status esc_value_from_lua(esc_vm *vm, lua_State *lua, int index, esc_value **value, esc_error *err) {
    esc_type *type;
    esc_word word = {0};
    esc_status status = esc_front_read_value(&vm->program, lua, index, &type, &word, err);
    if (status == ESC_OK) *value = new_value(vm, type, &word);
    return status;
}

bool esc_value_push_text(esc_vm *vm, lua_State *lua, const esc_value *value) {
    if (!value->type->is_string) return false;
    esc_arena scratch = {0};
    size_t bytes;
    const char *text = esc_string_text(&vm->program, value->words[0].ref, &scratch, &bytes);
    lua_pushlstring(lua, text, bytes);
    esc_arena_release(&scratch);
    return true;
}

void esc_value_push_declaration(esc_vm *vm, lua_State *lua, const esc_value *value) {
    esc_front_push_declaration(&vm->program, lua, value->type);
}

void esc_value_release(esc_vm *vm, esc_value *value) {
    (void)vm;
    if (!value) return;
    *value->link = value->next;
    if (value->next) value->next->link = value->link;
    free(value);
}

const esc_type *esc_value_type(const esc_value *value) { return value->type; }

const char *esc_type_name(const esc_type *type) { return type->name; }

bool esc_type_is_number_or_nil(const esc_type *type) {
    return type->kind == ESC_T_NIL || esc_type_is_number(type->kind == ESC_T_OPTIONAL ? type->inner : type);
}

static esc_contents optional_contents(const esc_type *inner, esc_word word) {
    if (!word.i) return (esc_contents){ESC_IS_NIL};
    if (inner->kind == ESC_T_BOOL) return (esc_contents){ESC_IS_BOOL, word.i == ESC_OPTIONAL_TRUE};
    word.i ^= esc_optional_mask(inner);
    return inner->kind == ESC_T_FLOAT ? (esc_contents){ESC_IS_FLOAT, .number = word.f}
                                      : (esc_contents){ESC_IS_INTEGER, word.i, (double)word.i};
}

esc_contents esc_value_contents(const esc_value *value) {
    switch (value->type->kind) {
    case ESC_T_NIL: return (esc_contents){ESC_IS_NIL};
    case ESC_T_STATICS:
    case ESC_T_CONSTANT: return (esc_contents){ESC_IS_CONSTANT};
    case ESC_T_BOOL: return (esc_contents){ESC_IS_BOOL, value->words[0].i};
    case ESC_T_INTEGER: return (esc_contents){ESC_IS_INTEGER, value->words[0].i, (double)value->words[0].i};
    case ESC_T_FLOAT: return (esc_contents){ESC_IS_FLOAT, .number = value->words[0].f};
    case ESC_T_OPTIONAL: return optional_contents(value->type->inner, value->words[0]);
    case ESC_T_STRUCT: return (esc_contents){ESC_IS_STRUCT};
    default: return (esc_contents){value->words[0].ref ? ESC_IS_OBJECT : ESC_IS_NIL};
    }
}

void esc_vm_infer_lua(esc_vm *vm, lua_State *lua, int first, int second, const esc_type *argument) {
    esc_front_infer(&vm->program, lua, first, second, (esc_type *)argument);
}

esc_status esc_vm_prepare_lua(esc_vm *vm, lua_State *lua, int index, const esc_type *const *args, size_t arg_count,
                              esc_function **function, esc_error *err) {
    esc_arena scratch = {0};
    esc_functions unlinked = {0};
    esc_status status =
        esc_front_translate(&vm->program, lua, index, args, arg_count, function, &unlinked, &scratch, err);
    if (status == ESC_OK && unlinked.count) {
        if (esc_link_functions(&vm->runtime, unlinked))
            esc_front_warn_of_cycle(&vm->program, *function);
        else
            status =
                esc_fail(err, ESC_E_INPUT, "%s:%d: %s", (*function)->file, (*function)->line, esc_too_many_classes);
    }
    esc_arena_release(&scratch);
    return status;
}

int esc_vm_push_constants(esc_vm *vm, lua_State *lua, esc_function *function) {
    return esc_watches_push(&vm->program, lua, function);
}

esc_status esc_vm_attach_java(esc_vm *vm, const esc_java_options *options, esc_error *err) {
    return esc_jvm_open(&vm->runtime, options, &vm->jvm, err);
}

esc_status esc_vm_prepare_java(esc_vm *vm, const char *class_name, const char *method, bool counts_calls,
                               esc_function **function, esc_error *err) {
    return esc_jvm_prepare(vm->jvm, class_name, method, counts_calls, function, err);
}

const char *esc_vm_java_unsupported(const esc_vm *vm) { return vm->jvm ? esc_jvm_unsupported(vm->jvm) : NULL; }

const esc_type *esc_function_result(const esc_vm *vm, const esc_function *function, size_t index) {
    return index < function->results.count ? esc_type_widened(&vm->program, function->results.at[index])
                                           : vm->program.nil;
}

static void load_arguments(esc_vm *vm, const esc_call *call, uint32_t count) {
    esc_word *word = vm->runtime.thread.words;
    for (uint32_t i = 0; word < vm->runtime.thread.words + count; i++)
        for (uint32_t k = 0, width = esc_type_width(call->args[i]->type); k < width; k++)
            *word++ = call->args[i]->words[k];
}

/* Threads that no operation joins must not pile up. */
static void start_new_threads(esc_vm *vm) {
    if (__builtin_expect(vm->runtime.scheduler.unstarted_count != 0, 0)) esc_scheduler_give_way(&vm->runtime);
}

/* The harness's loop. An operation takes one word or none, and its cost is part of every time that we report. */
static uint64_t repeat_simply(esc_vm *vm, esc_function *function, const esc_word *arg, uint64_t times) {
    char *frame = vm->runtime.thread.frames_start;
    uint64_t result = 0;
    for (uint64_t done = vm->runtime.tiers.operations, last = done + times; done < last;) {
        start_new_threads(vm);
        vm->runtime.tiers.operations = ++done;
        result = function->entry(frame, function, arg->u, 0, 0, 0);
    }
    return result;
}

static uint64_t repeat(esc_vm *vm, const esc_call *call) {
    esc_function *function = call->function;
    const esc_word *w = vm->runtime.thread.words;
    int64_t *count = vm->jvm ? esc_jvm_call_count(function) : NULL;
    bool has_threads = vm->jvm && esc_jvm_has_threads(vm->jvm);
    if (!count && !has_threads && !call->after_each && function->param_words <= 1) {
        uint32_t i = 0;
        while (function->param_words && esc_type_width(call->args[i]->type) == 0) i++;
        return repeat_simply(vm, function, function->param_words ? call->args[i]->words : w, call->times);
    }
    uint64_t result = 0;
    for (uint64_t i = 0; i < call->times; i++) {
        if (has_threads) esc_jvm_give_way(vm->jvm);
        start_new_threads(vm);
        vm->runtime.tiers.operations++;
        if (count)
            vm->runtime.thread.words[0].i = (*count)++ & INT32_MAX;
        else
            load_arguments(vm, call, function->param_words);
        result = function->entry(vm->runtime.thread.frames_start, function, w[0].u, w[1].u, w[2].u, w[3].u);
        if (call->after_each) call->after_each(call->context);
    }
    return result;
}

typedef struct {
    esc_vm *vm;
    esc_call *call;
} request;

static void keep_results(esc_vm *vm, esc_call *call, uint64_t first) {
    const esc_function *function = call->function;
    vm->runtime.thread.words[0].u = first;
    const esc_word *word = vm->runtime.thread.words;
    for (; call->result_count < function->results.count; call->result_count++) {
        esc_type *type = esc_type_widened(&vm->program, function->results.at[call->result_count]);
        call->results[call->result_count] = new_value(vm, type, word);
        word += esc_type_width(type);
    }
}

static void run(void *context) {
    esc_vm *vm = ((request *)context)->vm;
    esc_call *call = ((request *)context)->call;
    esc_link_initialise_statics(&vm->runtime, call->function);
    if (call->times) keep_results(vm, call, repeat(vm, call));
    esc_scheduler_give_way(&vm->runtime);
}

esc_status esc_vm_call(esc_vm *vm, esc_call *call, esc_error *err) {
    call->result_count = 0;
    if (vm->is_running) return esc_fail(err, ESC_E_INPUT, "this runtime is already running a call");
    vm->is_running = true;
    request asked = {vm, call};
    esc_status status = vm->jvm ? esc_jvm_run(vm->jvm, call->function, run, &asked, err)
                                : esc_scheduler_run(&vm->runtime, run, &asked, err);
    vm->is_running = false;
    while (status != ESC_OK && call->result_count) esc_value_release(vm, call->results[--call->result_count]);
    return status;
}

uint64_t esc_vm_unjoined_stretch(const esc_vm *vm, esc_place *spawned_at) {
    const esc_scheduler *scheduler = &vm->runtime.scheduler;
    const esc_task *running = scheduler->running;
    *spawned_at = running && running->account ? scheduler->accounts.at[running->account].spawned_at : (esc_place){0};
    return scheduler->is_giving_way ? scheduler->stretches : 0;
}

esc_progress esc_vm_progress(const esc_vm *vm) { return vm->runtime.tiers.progress; }

bool esc_vm_at_last_tier(const esc_vm *vm, const esc_function *function) {
    return vm->program.options.tier == ESC_TIER_INTERPRET ||
           (function->tier.code && vm->runtime.tiers.last_profiled_operation != vm->runtime.tiers.operations);
}

void esc_vm_treat_as_hot(esc_function *function) {
    esc_functions running = esc_tiers_running(function);
    for (uint32_t i = 0; i < running.count; i++) running.at[i]->tier.is_hot = !running.at[i]->tier.code;

    /* A thread's loop is never entered again, so it has to be replaced as it runs. */
    const esc_program *program = function->ir->program;
    for (uint32_t i = 0; function->tier.runtime->scheduler.spawned && i < program->functions.count; i++) {
        esc_tier_state *tier = &program->functions.at[i]->tier;
        if (tier->counted_turns) tier->counted_turns = esc_max(tier->counted_turns, program->model.tiers.loop_turns);
    }
}

void esc_vm_count_operations(esc_vm *vm) {
    vm->runtime.tiers.operations = vm->runtime.tiers.last_profiled_operation = vm->runtime.tiers.changes.count = 0;
}

const esc_tier_change *esc_vm_tier_changes(const esc_vm *vm, size_t *count) {
    *count = vm->runtime.tiers.changes.count;
    return vm->runtime.tiers.changes.at;
}

const esc_thread_report *esc_vm_threads(esc_vm *vm, size_t *count) {
    esc_scheduler_charge(&vm->runtime);
    *count = vm->runtime.scheduler.accounts.count;
    return vm->runtime.scheduler.accounts.at;
}

void esc_vm_reset_sites(esc_vm *vm) {
    esc_scheduler *scheduler = &vm->runtime.scheduler;
    esc_scheduler_charge(&vm->runtime);
    for (uint32_t i = 0; i < scheduler->accounts.count; i++) scheduler->accounts.at[i].bytes = 0;
    for (uint32_t i = 0; i < vm->program.sites.count; i++)
        vm->program.sites.at[i]->objects = vm->program.sites.at[i]->array_bytes = 0;
}

void esc_vm_print_code(esc_function *root, esc_listing listing, FILE *out) { esc_explain_code(root, listing, out); }

const esc_site_report *esc_vm_sites(esc_function *root, size_t *count) { return esc_explain_sites(root, count); }

void esc_vm_make_changes(esc_vm *vm, const esc_trial_change *changes, size_t count, bool wants_machine_code) {
    for (size_t i = 0; i < count; i++) esc_explain_make_change(&vm->program, &changes[i]);
    if (!wants_machine_code) vm->runtime.tiers.back_end = (esc_back_end){0};
    esc_tiers_recompile_all(&vm->runtime);
}

uint64_t esc_vm_branches(const esc_vm *vm) { return vm->runtime.tiers.branches; }

esc_advice esc_vm_describe_change(esc_vm *vm, const esc_trial_change *change) {
    return esc_explain_describe_change(&vm->program, change);
}

const esc_trial_change *esc_vm_close_estimates(esc_vm *vm, size_t *count) {
    return esc_explain_estimates(&vm->program, count);
}

const char *esc_vm_latest_model(const esc_vm *vm) { return esc_model_latest(&vm->program.model); }
