/* vm/opt/pipeline.c: the order of the passes. */
#include "vm/opt/passes.h"

enum { MAX_STEPS = 400 };

typedef struct {
    const char *name;
    bool (*run)(esc_optimiser *o);
} pass;

static bool apply(esc_optimiser *o, pass which) {
    bool changed = which.run(o);
    esc_arena_release(&o->scratch);
    if (!changed) return false;
    if (o->program->verifies_ir) {
        esc_ir_tidy(o->ir);
        esc_ir_verify(o->ir, which.name);
    }
    esc_simplify(o->ir);
    if (o->program->verifies_ir) esc_ir_verify(o->ir, "simplifying");
    return true;
}

/* Earlier passes have priority: each change starts again from the first. */
static void repeat(esc_optimiser *o, const pass *passes, size_t count) {
    for (size_t steps = 0, i = 0; i < count && steps < MAX_STEPS;) {
        bool changed = apply(o, passes[i]);
        steps += changed;
        i = changed ? 0 : i + 1;
    }
}

static bool replace_to_find_classes(esc_optimiser *o) {
    return o->model->scalars.feeds_inlining && esc_replace_scalars(o);
}

static bool thread_to_find_classes(esc_optimiser *o) { return o->model->scalars.feeds_inlining && esc_thread_jumps(o); }

/* WIDEN and HOLD only keep facts from the escape analysis, which is over. */
static bool drop_blinkers(esc_optimiser *o) {
    bool changed = false;
    for (uint32_t id = 0; id < o->ir->value_count; id++) {
        esc_ins *ins = o->ir->values[id];
        if (ins->op != ESC_OP_WIDEN && ins->op != ESC_OP_HOLD) continue;
        esc_ins_replace(ins, ins->args[0]);
        changed = true;
    }
    return changed;
}

static bool replace_stack_objects(esc_optimiser *o) {
    return o->model->scalars.only_stack_objects && esc_replace_scalars(o);
}

void esc_optimise(esc_ir *ir, bool leaves_out_cold_paths) {
    /* What can be proved comes before what has to be guessed. */
    static const pass expose[] = {{"pruning", esc_prune_cold_paths},
                                  {"inlining", esc_inline_calls},
                                  {"splitting", esc_split_by_class},
                                  {"replacing structs", esc_replace_structs},
                                  {"scalar replacement", replace_to_find_classes},
                                  {"guessing", esc_guess_classes},
                                  {"threading", thread_to_find_classes},
                                  {"unrolling", esc_unroll_loops}};
    static const pass remove[] = {{"scalar replacement", esc_replace_scalars},
                                  {"splitting reads", esc_split_reads},
                                  {"sinking", esc_sink_allocations}};
    static const pass finish[] = {{"dropping blinkers", drop_blinkers},
                                  {"scalar replacement", replace_stack_objects},
                                  {"threading", esc_thread_jumps}};

    esc_optimiser o = {ir->program, ir, &ir->program->model, .leaves_out_cold_paths = leaves_out_cold_paths};
    esc_weigh_branches(ir);
    esc_simplify(ir);
    repeat(&o, expose, ESC_COUNT(expose));
    repeat(&o, remove, ESC_COUNT(remove));
    apply(&o, (pass){"stack allocation", esc_place_on_stack});
    repeat(&o, finish, ESC_COUNT(finish));
    apply(&o, (pass){"pruning exits", esc_prune_exits});
    apply(&o, (pass){"finding ranges", esc_mark_lossless});
    repeat(&o, &(pass){"rotating", esc_rotate_loops}, 1);
    esc_ir_verify(ir, "optimising");
}
