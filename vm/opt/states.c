/* vm/opt/states.c: jump threading for state machines, which LLVM calls DFA jump threading.
 *
 * An inlined generator leaves a loop that sets a state to a constant, goes round, and dispatches on it. Each constant
 * gets its own copy of the code between the two, in which the simplifier folds the dispatch. What remains is the
 * generator's own control flow, with the consumer's body at each yield.
 *
 *     s = 0                                         start()
 *     loop: if s == 0 then start() end              loop: body(next())
 *           x = next(); s = 1; body(x)      =>            goto loop
 *           goto loop
 *
 * One merge is split for one constant at a time. That makes constants of the next merge's inputs, and so on round. */
#include "vm/opt/passes.h"

/* Threading only saves a dispatch, so it gets less room than the passes that free objects. These are our choices: the
 * instructions copied for one state, the size of a function that is still tried, and the splits in one compilation. */
enum { MAX_COPIED_SIZE = 200, MAX_MACHINE_SIZE = 2000, MAX_THREADED_STATES = 64 };

static bool merges_constants(const esc_ins *value) {
    const esc_block *block = value->block;
    if (value->op != ESC_OP_PARAM || value->type->kind != ESC_T_INTEGER || block->preds.count < 2) return false;
    for (uint32_t p = 0; p < block->preds.count; p++)
        if (block->preds.at[p]->args.at[esc_param_index(value)]->op != ESC_OP_CONST) return false;
    return !esc_block_is_exit(block);
}

/* Whether every input of `param` is a constant, or another parameter that is still taken for a state. */
static bool takes_only_states(const esc_ins *param, const bool *states) {
    for (uint32_t p = 0; p < param->block->preds.count; p++) {
        const esc_ins *input = param->block->preds.at[p]->args.at[esc_param_index(param)];
        if (input->op != ESC_OP_CONST && !states[input->id]) return false;
    }
    return true;
}

/* By value id: the parameters that only ever hold constants. All are assumed to, until an input shows otherwise. */
static bool *find_states(esc_optimiser *o) {
    const esc_ir *ir = o->ir;
    bool *states = ESC_NEW(&o->scratch, bool, ir->value_count);
    for (uint32_t id = 0; id < ir->value_count; id++)
        states[id] = ir->values[id]->op == ESC_OP_PARAM && ir->values[id]->block->id != 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t id = 0; id < ir->value_count; id++)
            if (states[id] && !takes_only_states(ir->values[id], states)) states[id] = false, changed = true;
    }
    return states;
}

/* By value id: the states of loop headers that are compared with a constant, and the states that those come from. */
static bool *find_dispatched(esc_optimiser *o) {
    const esc_ir *ir = o->ir;
    const bool *states = find_states(o);
    bool *is_dispatched = ESC_NEW(&o->scratch, bool, ir->value_count);
    esc_values pending = {0};
    ESC_EACH_VALUE (test, ir) {
        for (uint32_t side = 0; test->op == ESC_OP_EQ && side < 2; side++)
            if (test->args[!side]->op == ESC_OP_CONST && esc_block_is_loop_header(test->args[side]->block))
                ESC_PUSH(&o->scratch, pending, test->args[side]);
    }
    while (pending.count) {
        const esc_ins *value = pending.at[--pending.count];
        if (!states[value->id] || is_dispatched[value->id]) continue;
        is_dispatched[value->id] = true;
        for (uint32_t p = 0; p < value->block->preds.count; p++)
            ESC_PUSH(&o->scratch, pending, value->block->preds.at[p]->args.at[esc_param_index(value)]);
    }
    return is_dispatched;
}

/* Whether the way to `edge` has shown that `state` is not `constant`. */
static bool rules_out(const esc_edge *edge, const esc_ins *state, const esc_ins *constant) {
    for (const esc_block *block = edge->from;; block = block->dominator) {
        const esc_ins *test = edge && edge->from->edge_count == 2 ? edge->from->last->args[0] : NULL;
        if (test && test->op == ESC_OP_EQ && test->args[0] == state && test->args[1]->op == ESC_OP_CONST &&
            (test->args[1]->imm.u == constant->imm.u) == (edge == &edge->from->edges[1]))
            return true;
        if (block == state->block) return false;
        edge = block->preds.count == 1 ? block->preds.at[0] : NULL;
    }
}

/* The one constant that `state` can still be on `edge`, or NULL. */
static esc_ins *settled_state(esc_optimiser *o, const esc_edge *edge, esc_ins *state) {
    esc_bits seen = esc_bits_new(&o->scratch, o->ir->value_count);
    esc_values pending = {0};
    esc_ins *settled = NULL;
    for (ESC_PUSH(&o->scratch, pending, state); pending.count;) {
        esc_ins *value = pending.at[--pending.count];
        if (esc_bits_has(seen, value->id)) continue;
        esc_bits_add(seen, value->id);
        for (uint32_t p = 0; value->op == ESC_OP_PARAM && p < value->block->preds.count; p++)
            ESC_PUSH(&o->scratch, pending, value->block->preds.at[p]->args.at[esc_param_index(value)]);
        if (value->op != ESC_OP_CONST || rules_out(edge, state, value)) continue;
        if (settled) return NULL;
        settled = value;
    }
    return settled;
}

/* A state that is set once, and then only carried round, is a constant wherever the dispatch has left no other. */
static bool settle_states(esc_optimiser *o, const bool *is_dispatched) {
    bool changed = false;
    ESC_EACH_VALUE (param, o->ir) {
        if (!is_dispatched[param->id] || param->type->kind != ESC_T_INTEGER) continue;
        for (uint32_t p = 0; p < param->block->preds.count; p++) {
            esc_edge *edge = param->block->preds.at[p];
            esc_ins **input = &edge->args.at[esc_param_index(param)];
            esc_ins *settled = (*input)->op == ESC_OP_PARAM ? settled_state(o, edge, *input) : NULL;
            if (settled) *input = settled, changed = true;
        }
    }
    return changed;
}

bool esc_thread_states(esc_optimiser *o) {
    const esc_ir *ir = o->ir;
    if (o->threaded_states >= MAX_THREADED_STATES || esc_ir_size(ir) > MAX_MACHINE_SIZE) return false;
    const bool *is_dispatched = find_dispatched(o);
    if (settle_states(o, is_dispatched)) return true;
    const esc_bits *live_in = NULL;
    for (uint32_t id = 0; id < ir->value_count; id++) {
        const esc_ins *param = ir->values[id];
        if (!is_dispatched[id] || !merges_constants(param)) continue;

        /* Each constant exists once, so the edges that bring the same one have the same input. */
        const esc_block *merge = param->block;
        uint32_t index = esc_param_index(param);
        bool *is_chosen = ESC_NEW(&o->scratch, bool, merge->preds.count);
        for (uint32_t p = 0; p < merge->preds.count; p++)
            is_chosen[p] = merge->preds.at[p]->args.at[index] == merge->preds.at[0]->args.at[index];
        if (!live_in) live_in = esc_ir_liveness(ir, &o->scratch);
        if (!esc_split_merge(o, param, is_chosen, MAX_COPIED_SIZE, live_in)) continue;
        o->threaded_states++;
        return true;
    }
    return false;
}
