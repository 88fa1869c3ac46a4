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

/* The allocation that `value` may be, if any. */
static const esc_ins *allocation_of(const esc_ins *value) {
    for (uint32_t p = 0; value->op == ESC_OP_PARAM && p < value->block->preds.count; p++) {
        const esc_ins *input = value->block->preds.at[p]->args.at[esc_param_index(value)];
        if (input->op == ESC_OP_NEW) return input;
    }
    return value->op == ESC_OP_NEW ? value : NULL;
}

/* Whether every call on `cursor` has seen `class` most often. A call that guesses another class stays virtual. */
static bool is_likeliest(const esc_ir *ir, const esc_ins *cursor, const esc_type *class) {
    ESC_EACH_VALUE (call, ir) {
        if (call->op != ESC_OP_CALL_VIRTUAL || call->args[0] != cursor) continue;
        uint64_t own = 0, most = 0;
        for (uint32_t i = 0; i < ESC_PROFILED_CLASSES; i++) {
            if (call->call.profile->classes[i].type == class) own = call->call.profile->classes[i].count;
            most = MAX(most, call->call.profile->classes[i].count);
        }
        if (own < most) return false;
    }
    return true;
}

/* Whether the function of `use` asked an object for this enumerator, and needed no guess as we knew the class. .NET
 * does guess there, because a collection's class is not sealed. */
static bool comes_from_known_class(const esc_ins *allocation, const esc_ins *use) {
    for (const esc_pos *pos = allocation->pos; pos->caller; pos = pos->caller) {
        const esc_function *adapter = pos->function;
        if (adapter->selector && adapter->selector->result->is_enumerator && esc_pos_in_one_call(pos->caller, use->pos))
            return adapter->params.at[0]->kind == ESC_T_CLASS && allocation->guess_depth == use->guess_depth;
    }
    return false;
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
    ESC_EACH_VALUE (call, ir)
        if (call->op == ESC_OP_CALL_VIRTUAL && !call->call.guessed && call->type == opening->type &&
            esc_pos_in_one_call(call->pos, opening->pos) && !is_live_after(call->block, param, live_in) &&
            !is_live_after(param->block, call, live_in))
            return call;
    return NULL;
}

/* Whether the method that boxes the cursor has it from no other. */
static bool is_boxed_directly(const esc_ins *allocation) {
    const esc_function *maker = allocation->pos->function;
    for (uint32_t id = 0; id < maker->ir->value_count; id++)
        if (esc_ins_is_call(maker->ir->values[id])) return false;
    return allocation->type->kind == ESC_T_BOX && !maker->in_library;
}

void esc_bar_enumerator(esc_optimiser *o, const esc_ins *input, const esc_pos *where, const char *obstacle) {
    const esc_ins *allocation = allocation_of(input);
    if (allocation)
        allocation->site->obstacle = esc_trail_new(o->program, ESC_WHY_VIRTUAL, where, NULL, "%s", obstacle);
}

bool esc_enumerator_is_split(esc_optimiser *o, const esc_ins *use, const esc_ins *input, const esc_bits *live_in) {
    const esc_ins *opening = opening_call(use), *allocation = allocation_of(input);
    if (!allocation || !is_likeliest(o->ir, use->args[0], allocation->type) || o->ir->code->replaces_loop) return false;
    if (opening && esc_call_frequency(opening) < o->model->guessing.split_frequency) {
        esc_bar_enumerator(o, input, use->pos, "this loop runs too seldom to be copied for the guessed class");
        return false;
    }
    if (!opening) return comes_from_known_class(allocation, use);
    if (!opening->type->is_enumerator) return false;
    if (allocation->guess_depth > opening->guess_depth + 1) return false; /* its source forwards to another */
    const esc_ins *sibling = unguessed_sibling(o->ir, use->args[0], opening, live_in);
    allocation->site->obstacle = NULL;
    if (is_boxed_directly(allocation)) allocation->site->doubt = ESC_DOUBT_DIRECT_CURSOR;
    if (sibling)
        esc_bar_enumerator(o, input, sibling->pos,
                           "no class is guessed for this loop, whose cursor shares its variable");
    return !sibling;
}
