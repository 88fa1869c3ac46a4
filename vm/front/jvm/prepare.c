/* vm/front/jvm/prepare.c: the ways in. Loading and translating fail as running code does, by a jump, so all three
 * happen within a call from outside. */
#include "vm/front/jvm/prepare.h"

#include "vm/front/jvm/host.h"

#include <stdlib.h>
#include <string.h>

static esc_status guarded(esc_jvm *vm, void (*body)(void *context), void *context, esc_error *err) {
    vm->status = ESC_E_TRAP;
    vm->unsupported = NULL;
    vm->top = vm->runtime->thread.frames_start;
    return esc_scheduler_run(vm->runtime, body, context, err) == ESC_OK ? ESC_OK : vm->status;
}

static void mark_methods(esc_jvm *vm, const char *const *titles, uint16_t mark) {
    for (; titles && *titles; titles++)
        jvm_names_set(&vm->marks, vm->arena, esc_arena_format(vm->arena, "%s", *titles),
                      esc_arena_copy(vm->arena, &mark, sizeof mark));
}

static void load_first_classes(void *context) {
    jvm_classes_open(context);
    jvm_constants_open(context);
    jvm_methods_open(context);
}

esc_status esc_jvm_open(esc_runtime *runtime, const esc_java_options *options, esc_jvm **jvm, esc_error *err) {
    esc_jvm *vm = *jvm = esc_checked(calloc(1, sizeof *vm));
    vm->runtime = runtime;
    vm->program = runtime->program;
    vm->arena = &runtime->program->arena;
    mark_methods(vm, options->always_inlined, JVM_FORCE_INLINE);
    mark_methods(vm, options->never_inlined, JVM_DONT_INLINE);
    esc_status status = jvm_class_path_open(&vm->path, options, vm->arena, err);
    return status == ESC_OK ? guarded(vm, load_first_classes, vm, err) : status;
}

void esc_jvm_close(esc_jvm *vm) {
    if (!vm) return;
    jvm_class_path_close(&vm->path);
    for (uint32_t i = 0; i < vm->translated.count; i++) esc_ir_free(vm->translated.at[i]);
    for (uint32_t i = 0; i < vm->files.count; i++)
        if (vm->files.at[i]) fclose(vm->files.at[i]);
    for (size_t i = 0; i < ESC_COUNT(vm->texts); i++) free(vm->texts[i]);
    esc_arena_release(&vm->scratch);
    free(vm);
}

typedef struct {
    esc_jvm *vm;
    const char *class_name, *method;
    bool counts_calls;
    jvm_function *found;
} query;

static void find_entry(void *context) {
    query *q = context;
    esc_jvm *vm = q->vm;
    const jvm_class *class = jvm_require(vm, jvm_slashed(vm, q->class_name));
    jvm_method *method = NULL;
    for (uint32_t i = 0; i < class->file->methods.count; i++) {
        const jvm_member *member = &class->file->methods.at[i];
        if (!jvm_is_static(member) || strcmp(member->name, q->method) != 0) continue;
        if (method) jvm_fail(vm, ESC_E_INPUT, "%s has several static methods called %s", class->title, q->method);
        method = &class->methods[i];
    }
    if (!method) jvm_fail(vm, ESC_E_INPUT, "%s has no static method called %s", class->title, q->method);
    q->found = jvm_variant(vm, method, false);
    q->found->counts_calls = q->counts_calls && method->params.count == 1 && strchr("IJ", *method->params.at[0]);
    jvm_translate(vm, q->found);
}

esc_status esc_jvm_prepare(esc_jvm *vm, const char *class_name, const char *method, bool counts_calls,
                           esc_function **function, esc_error *err) {
    query q = {vm, class_name, method, counts_calls};
    esc_status status = guarded(vm, find_entry, &q, err);
    if (status == ESC_OK) *function = &q.found->function;
    return status;
}

static esc_word start(jvm_call *c) {
    if (!c->vm->string->has_started.is_set) {
        c->vm->initialising++;
        jvm_start_library(c);
        c->vm->initialising--;
    }
    jvm_initialise(c, (jvm_class *)c->args[0].ref);
    return jvm_int(0);
}

typedef struct {
    jvm_class *class;
    void (*body)(void *context);
    void *context;
} request;

static void initialise_and_run(void *context) {
    static const jvm_body starter = {"java/lang/Class", "(start)", start, .descriptor = "(J)V"};
    const request *r = context;
    esc_jvm *vm = r->class->vm;
    /* As in Java, an initialiser gets no second try: it may have done half of its work. */
    if (vm->initialising)
        jvm_fail(vm, ESC_E_TRAP, "a class's initialiser failed in an earlier call: open a new runtime");
    esc_function *function = &jvm_variant(vm, jvm_helper(vm, &starter), false)->function;
    function->entry(vm->top, function, (uintptr_t)r->class, 0, 0, 0);
    r->body(r->context);
}

esc_status esc_jvm_run(esc_jvm *vm, esc_function *function, void (*body)(void *context), void *context,
                       esc_error *err) {
    return guarded(vm, initialise_and_run, &(request){jvm_method_of(function)->owner, body, context}, err);
}

int64_t *esc_jvm_call_count(esc_function *function) {
    jvm_function *variant = (jvm_function *)function;
    return variant->counts_calls ? &variant->call_count : NULL;
}

bool esc_jvm_has_threads(const esc_jvm *vm) { return vm->threads.count > 1; }

void esc_jvm_give_way(esc_jvm *vm) {
    jvm_pass_time(vm);
    esc_scheduler_give_way(vm->runtime);
}

const char *esc_jvm_unsupported(const esc_jvm *vm) { return vm->unsupported; }
