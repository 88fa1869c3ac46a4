/* vm/run/tiers.c: when code is compiled, replaced in mid-loop and discarded.
 * Every decision rests on counts that the interpreter keeps, and compilation is synchronous, so runs repeat exactly. */
#include "vm/native/jit.h"
#include "vm/opt/passes.h"

/* After this many wrong bets a function keeps all of its paths. */
enum { MAX_DEOPTIMISATIONS = 12 };

const char *const esc_tier_names[] = {"auto", "interpret", "baseline", "optimize", NULL};

static void record(esc_vm *vm, const esc_code *code, const char *change, const esc_pos *pos) {
    vm->progress.tier_changes++;
    const esc_function *function = code->function;
    esc_place place =
        pos ? esc_pos_place(pos) : (esc_place){function->file, function->line, function->name, function->in_library};
    ESC_PUSH(&vm->arena, vm->tier_changes,
             (esc_tier_change){place, change, vm->operations, function->calls, code->code_bytes});
}

static bool may_speculate(const esc_model *model, const esc_function *function) {
    return model->leaves_out_cold_paths && function->deoptimisations < MAX_DEOPTIMISATIONS &&
           (!model->budget.discarded_size || function->discarded_size < model->budget.discarded_size);
}

/* With `header`, the code takes over a running call there. */
static esc_code *compile(esc_ir *source, esc_block *header) {
    esc_vm *vm = source->vm;
    int64_t start_ns = esc_clock_ns();
    esc_code *code = ESC_NEW(&vm->arena, esc_code, 1);
    *code = (esc_code){source->function, .replaces_loop = header != NULL};
    code->ir =
        header ? esc_continue_at(source, header, &header->replacement_inputs) : esc_continue_at(source, NULL, NULL);
    ESC_PUSH(&vm->arena, vm->compiled, code->ir);
    code->ir->code = code;
    esc_optimise(code->ir, may_speculate(&vm->model, code->function));
    if (!vm->options.no_native) esc_jit_compile(vm, code);
    vm->progress.compile_ns += esc_clock_ns() - start_ns;
    record(vm, code,
           header                                  ? "loop replaced"
           : vm->options.tier == ESC_TIER_BASELINE ? "baseline"
                                                   : "optimised",
           header ? header->last->pos : NULL);
    return code;
}

static bool reaches(const esc_vm *vm, uint64_t count, uint64_t threshold) {
    return threshold && count * vm->eagerness >= threshold;
}

static bool earns_compilation(esc_vm *vm, esc_function *function) {
    const esc_tier_rules *rules = &vm->model.tiers;
    if (vm->options.tier != ESC_TIER_AUTO) return vm->options.tier != ESC_TIER_INTERPRET;
    if (!function->calls) function->first_tick = vm->progress.ticks;
    if (function->is_hot || reaches(vm, function->counted_calls, rules->calls)) return true;
    return function->counted_calls && reaches(vm, function->counted_calls, rules->least_calls) &&
           reaches(vm, function->counted_calls + function->counted_turns, rules->with_turns);
}

static __attribute__((noinline)) void count_call(esc_vm *vm, esc_function *function) {
    function->has_run = true;
    if (earns_compilation(vm, function)) {
        function->code = compile(function->ir, NULL);
        function->is_hot = false;
        if (function->code->entry) function->entry = function->code->entry;
        return;
    }
    function->calls++;
    vm->last_profiled_operation = vm->operations;
    uint64_t waited = ++vm->progress.ticks - function->first_tick;
    if (!vm->model.tiers.delay_ticks || reaches(vm, waited, vm->model.tiers.delay_ticks)) function->counted_calls++;
}

uint64_t esc_tiers_enter(char *frame, esc_function *function, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    if (!function->code) count_call(function->vm, function);
    if (function->entry != esc_tiers_enter) return function->entry(frame, function, a, b, c, d);
    return esc_interpret(function->code ? function->code->ir : function->ir, frame, a, b, c, d);
}

esc_code *esc_tiers_loop_turn(esc_ir *ir, esc_block *header, uint64_t turns) {
    esc_vm *vm = ir->vm;
    const esc_tier_rules *rules = &vm->model.tiers;
    vm->progress.ticks++;
    ir->function->counted_turns++;
    if (vm->options.tier != ESC_TIER_AUTO || header->is_irreplaceable) return NULL;
    if (!reaches(vm, rules->turns_per_call ? turns : ir->function->counted_turns, rules->loop_turns)) return NULL;
    if (!header->replacement_code || header->replacement_code->discarded) {
        header->is_irreplaceable = esc_continuation_inputs(ir, header).count > ESC_MAX_WORDS;
        header->replacement_code = header->is_irreplaceable ? NULL : compile(ir, header);
    }
    return header->replacement_code;
}

static void retire(esc_code *code) {
    code->discarded = true;
    if (code->function->code != code) return;
    code->function->code = NULL;
    code->function->entry = esc_tiers_enter;
}

void esc_tiers_discard(esc_code *code, const esc_pos *cause) {
    if (code->discarded) return;
    retire(code);
    code->function->deoptimisations++;
    code->function->discarded_size += esc_ir_size(code->ir);
    code->function->counted_calls = code->function->counted_turns = 0;
    record(code->function->vm, code, "deoptimised", cause);
}

void esc_tiers_discard_all(esc_vm *vm) {
    for (uint32_t i = 0; i < vm->compiled.count; i++)
        if (vm->compiled.at[i]->code) retire(vm->compiled.at[i]->code);
}

esc_functions esc_tiers_running(esc_vm *vm, esc_function *root) {
    esc_functions running = {0};
    root->visit = ++vm->visit;
    ESC_PUSH(&vm->arena, running, root);
    for (uint32_t next = 0; next < running.count; next++) {
        const esc_ir *ir = running.at[next]->code ? running.at[next]->code->ir : running.at[next]->ir;
        for (uint32_t id = 0; id < ir->value_count; id++) {
            esc_functions callees = esc_ins_callees(ir->values[id]);
            for (uint32_t i = 0; i < callees.count; i++) {
                if (!callees.at[i]->has_run || callees.at[i]->visit == vm->visit) continue;
                callees.at[i]->visit = vm->visit;
                ESC_PUSH(&vm->arena, running, callees.at[i]);
            }
        }
    }
    return running;
}

esc_progress esc_vm_progress(const esc_vm *vm) { return vm->progress; }

bool esc_vm_at_last_tier(const esc_vm *vm, const esc_function *function) {
    return vm->options.tier == ESC_TIER_INTERPRET || (function->code && vm->last_profiled_operation != vm->operations);
}

void esc_vm_treat_as_hot(esc_vm *vm, esc_function *function) {
    esc_functions running = esc_tiers_running(vm, function);
    for (uint32_t i = 0; i < running.count; i++) running.at[i]->is_hot = !running.at[i]->code;
}

void esc_vm_count_operations(esc_vm *vm) { vm->operations = vm->last_profiled_operation = vm->tier_changes.count = 0; }

const esc_tier_change *esc_vm_tier_changes(const esc_vm *vm, size_t *count) {
    *count = vm->tier_changes.count;
    return vm->tier_changes.at;
}

void esc_vm_print_code(esc_vm *vm, esc_function *root, bool assembly, FILE *out) {
    esc_functions running = esc_tiers_running(vm, root);
    for (uint32_t i = 0; i < running.count; i++) {
        const esc_function *function = running.at[i];
        const esc_code *code = function->code;
        const esc_ir *ir = code ? code->ir : function->ir;
        fprintf(out, "%s (%s:%d): %s, %u instructions", function->name, function->file, function->line,
                code ? "compiled" : "interpreted", esc_ir_size(ir));
        if (code && code->entry) fprintf(out, ", %llu bytes of machine code", (unsigned long long)code->code_bytes);
        fputc('\n', out);
        if (!assembly)
            esc_ir_print(ir, out);
        else
            fputs(code && code->assembly ? code->assembly : "  no machine code\n", out);
        fputc('\n', out);
    }
}
