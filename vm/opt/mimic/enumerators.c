/* vm/opt/mimic/enumerators.c: .NET 10's conditional escape analysis: when it copies a loop for the guessed class of its
 * enumerator.
 *
 *     if source is List then e = new ListCursor else e = source.iterator() end
 *     while e.move_next() do ... end
 *
 * The virtual calls on `e` make the ListCursor escape. A copy of the loop for the first branch knows the class, and has
 * none. .NET finds this by following one local variable, from the guessed call that fills it to the calls made on it,
 * so anything else about that variable stops it. */
#include "vm/opt/passes.h"

/* The share of a block's runs that come by `edge`, judged from the nearest branch above it. */
static float likelihood_of(const esc_edge *edge) {
    while (edge->from->edge_count == 1 && edge->from->preds.count == 1) edge = edge->from->preds.at[0];
    return edge->likelihood;
}

/* The allocation that `value` usually is, if any. */
static const esc_ins *usual_allocation(const esc_ins *value) {
    if (value->op != ESC_OP_PARAM) return value->op == ESC_OP_NEW ? value : NULL;
    for (uint32_t p = 0; p < value->block->preds.count; p++) {
        const esc_edge *edge = value->block->preds.at[p];
        const esc_ins *input = edge->args.at[esc_param_index(value)];
        if (input->op == ESC_OP_NEW && likelihood_of(edge) >= 0.5F) return input;
    }
    return NULL;
}

/* The call behind a failed guess that gives `use` its receiver, if the same function makes both. */
static const esc_ins *opening_call(const esc_ins *use) {
    const esc_ins *param = use->args[0];
    for (uint32_t p = 0; p < param->block->preds.count; p++) {
        const esc_ins *input = param->block->preds.at[p]->args.at[esc_param_index(param)];
        if (input->op == ESC_OP_CALL_VIRTUAL && input->call.guessed && esc_pos_in_one_call(input->pos, use->pos))
            return input;
    }
    return NULL;
}

static bool is_live_after(esc_block *block, const esc_ins *value, const esc_bits *live_in) {
    ESC_EACH_EDGE (edge, block)
        if (esc_bits_has(live_in[edge->to->id], value->id)) return true;
    return false;
}

/* C# gives the successive loops of a function one variable. If one of them has no guess, that variable escapes. */
static const esc_ins *unguessed_sibling(const esc_ir *ir, const esc_ins *param, const esc_ins *opening,
                                        const esc_bits *live_in) {
    for (uint32_t id = 0; id < ir->value_count; id++) {
        const esc_ins *call = ir->values[id];
        if (call->op == ESC_OP_CALL_VIRTUAL && !call->call.guessed && call->type == opening->type &&
            esc_pos_in_one_call(call->pos, opening->pos) && !is_live_after(call->block, param, live_in) &&
            !is_live_after(param->block, call, live_in))
            return call;
    }
    return NULL;
}

void esc_bar_enumerator(esc_optimiser *o, const esc_ins *input, const esc_pos *where, const char *obstacle) {
    const esc_ins *allocation = usual_allocation(input);
    if (allocation)
        allocation->site->obstacle = esc_trail_new(o->program, ESC_WHY_VIRTUAL, where, NULL, "%s", obstacle);
}

bool esc_enumerator_is_split(esc_optimiser *o, const esc_ins *use, const esc_ins *input, const esc_bits *live_in) {
    const esc_ins *opening = opening_call(use), *allocation = usual_allocation(input);
    if (!opening || !opening->type->is_enumerator || !allocation || o->ir->code->replaces_loop) return false;
    if (allocation->guess_depth > opening->guess_depth + 1) return false; /* its source forwards to another */
    const esc_ins *sibling = unguessed_sibling(o->ir, use->args[0], opening, live_in);
    allocation->site->obstacle = NULL;
    if (sibling)
        esc_bar_enumerator(o, input, sibling->pos,
                           "no class is guessed for this loop, whose cursor shares its variable");
    return !sibling;
}
