/* vm/opt/guess.c: guarded devirtualisation. A virtual call becomes tests for the classes that its profile has seen,
 * each with a direct call, which can be inlined.
 *
 *     call_virtual area s    =>    if class_id s == Square then call Square:area s
 *                                                          else call_virtual area s
 *
 * The virtual call stays behind the last test, so a wrong guess is only slow. But whatever it is given escapes. If the
 * guesses cover every class seen so far, its edge is marked cold, and a model that prunes cold paths makes it an exit.
 */
#include "vm/opt/passes.h"

#include <stdlib.h>

typedef struct {
    esc_type *class;
    double share;
} guess;

typedef struct {
    guess at[ESC_PROFILED_CLASSES];
    uint32_t count, minor_count; /* the last of them, which have small shares */
    bool is_exhaustive;
} guesses;

typedef struct {
    esc_ins *call;
    guesses g;
} choice;

static int likeliest_first(const void *left, const void *right) {
    const guess *a = left, *b = right;
    return a->share != b->share ? (a->share < b->share ? 1 : -1) : (int)a->class->shape.id - (int)b->class->shape.id;
}

/* What a guess adds to the function, with a small method inlined. It is our estimate. */
enum { GUESS_SIZE = 12 };

/* `size` is what the function has grown to. */
static guesses choose(const esc_optimiser *o, const esc_ins *call, uint32_t size) {
    const esc_guess_rules *rules = &o->model->guessing;
    const esc_call_profile *profile = call->call.profile;
    const esc_functions *targets = &call->selector->targets;
    guesses g = {0};
    double total = (double)profile->other_count;
    for (; g.count < ESC_PROFILED_CLASSES && profile->classes[g.count].type; g.count++)
        total += (double)profile->classes[g.count].count;
    for (uint32_t i = 0; i < g.count; i++)
        g.at[i] = (guess){profile->classes[i].type, (double)profile->classes[i].count / total};

    /* A function that was never interpreted has no profile, but the program may have only a few classes that fit. */
    if (g.count == 0 && rules->from_targets && targets->count <= rules->likely_classes && targets->count &&
        targets->at[0]->selector && !call->pos->function->tier.calls) {
        for (; g.count < targets->count; g.count++)
            g.at[g.count] = (guess){targets->at[g.count]->params.at[0], 1.0 / targets->count};
        return g;
    }

    qsort(g.at, g.count, sizeof *g.at, likeliest_first);
    if (!profile->other_count && g.count <= rules->exhaustive_classes) {
        g.is_exhaustive = profile->missed_guesses < g.count; /* each miss should have shown a new class */
        return g;
    }

    /* The site is megamorphic, so only the classes with a large share are worth a test. */
    double least = call->selector->owner->kind == ESC_T_INTERFACE ? rules->interface_share : rules->function_share;
    uint32_t likely = 0;
    while (likely < g.count && likely < rules->likely_classes && g.at[likely].share >= least) likely++;

    /* But a processor predicts a row of tests far better than one call with many targets, if there is room for them. */
    if (size + GUESS_SIZE * g.count <= rules->wide_size && (double)profile->other_count < total / 2)
        g.minor_count = g.count - likely;
    else
        g.count = likely;
    return g;
}

static esc_ins *call_and_go_on(esc_builder *b, const esc_ins *original, esc_op op, esc_block *rest) {
    esc_ins *call = esc_emit(b, op, original->type, original->arg_count, original->args);
    call->selector = original->selector;
    call->call = original->call;
    call->guess_depth = original->guess_depth;
    esc_values results = {0};
    for (uint32_t i = 0; i < rest->params.count; i++) {
        ESC_PUSH(&b->ir->arena, results, i ? esc_emit(b, ESC_OP_RESULT, rest->params.at[i]->type, 0, NULL) : call);
        results.at[i]->result_index = i;
    }
    esc_emit_jump(b, rest)->args = results;
    return call;
}

static void expand(esc_optimiser *o, esc_ins *call, guesses g) {
    esc_builder b = {o->ir, call->block, .pos = call->pos};
    esc_block *rest = esc_split_at_call(o->ir, call);
    esc_ins *id = ESC_EMIT(&b, ESC_OP_CLASS_ID, o->program->scalars[ESC_I64], call->args[0]);
    id->is_of_non_null = true;

    /* Each test is reached only by the share of the calls that failed those before it. */
    double remaining = 1;
    for (uint32_t i = 0; i < g.count; i++) {
        esc_edge *edges = b.block->edges;
        esc_ins *matches = esc_emit_op(&b, ESC_OP_EQ, id, esc_emit_int(&b, g.at[i].class->shape.id));
        esc_emit_branch(&b, matches, esc_block_new(o->ir), esc_block_new(o->ir));
        edges[0].likelihood = (float)fmin(1, g.at[i].share / remaining);
        edges[1].likelihood = 1 - edges[0].likelihood;
        edges[1].is_cold = g.is_exhaustive && i + 1 == g.count;
        if (edges[1].is_cold) edges[1].count = &call->call.profile->missed_guesses;
        remaining -= g.at[i].share;

        b.block = edges[0].to;
        esc_ins *direct = call_and_go_on(&b, call, ESC_OP_CALL, rest);
        direct->callee = call->selector->by_class[g.at[i].class->shape.id];
        direct->call.is_one_of_many = i >= g.count - g.minor_count;
        direct->guess_depth += call->selector->result->is_enumerator;
        b.block = edges[1].to;
    }
    call_and_go_on(&b, call, ESC_OP_CALL_VIRTUAL, rest)->call.guessed = true;
}

/* Whether `ins` is a virtual call that has yet to be given its guesses. */
static bool awaits_guess(const esc_optimiser *o, const esc_ins *ins, uint32_t size) {
    return ins->op == ESC_OP_CALL_VIRTUAL && !ins->call.guessed && !esc_block_is_exit(ins->block) &&
           choose(o, ins, size).count > 0;
}

bool esc_guess_classes(esc_optimiser *o) {
    ESC_LIST(choice) chosen = {0};
    uint32_t size = esc_ir_size(o->ir);
    if (size > ESC_MAX_GROWN_SIZE) return false;
    ESC_EACH_VALUE (call, o->ir) {
        /* A receiver that comes from another guess may soon need none. */
        if (!awaits_guess(o, call, size) || awaits_guess(o, call->args[0], size)) continue;
        guesses g = choose(o, call, size);
        ESC_PUSH(&o->scratch, chosen, (choice){call, g});
        size += GUESS_SIZE * g.count;
    }
    for (uint32_t i = 0; i < chosen.count; i++) expand(o, chosen.at[i].call, chosen.at[i].g);
    return chosen.count > 0;
}
