#include "vm/opt/mimic/forwarding.h"

typedef bool ins_test(const esc_ins *ins, const esc_ins *use);

/* An instruction that passes the test, and can run after `value` is defined and before `use`. */
static const esc_ins *find_between(esc_optimiser *o, const esc_ins *value, const esc_ins *use, ins_test *is_sought) {
    esc_bits seen = esc_bits_new(&o->scratch, o->ir->blocks.count);
    esc_values ends = {0};
    ESC_PUSH(&o->scratch, ends, (esc_ins *)use);
    while (ends.count) {
        const esc_ins *end = ends.at[--ends.count];
        const esc_block *block = end->block;
        for (const esc_ins *ins = end; ins && ins != value; ins = ins->previous)
            if (ins != use && is_sought(ins, use)) return ins;
        for (uint32_t p = 0; block != value->block && p < block->preds.count; p++) {
            const esc_block *from = block->preds.at[p]->from;
            if (!esc_bits_has(seen, from->id)) ESC_PUSH(&o->scratch, ends, from->last);
            esc_bits_add(seen, from->id);
        }
    }
    return NULL;
}

static bool may_overwrite(const esc_ins *ins, const esc_ins *load) {
    return esc_ins_is_call(ins) || (ins->op == ESC_OP_STORE && ins->leaf->alias == load->leaf->alias);
}

const esc_ins *esc_read_disturbance(esc_optimiser *o, const esc_ins *load) {
    if (load->args[0]->type->is_autobox && o->model->scalars.knows_autoboxes) return NULL;
    return find_between(o, load->args[0], load, may_overwrite);
}

static bool is_call(const esc_ins *ins, const esc_ins *use) {
    (void)use;
    return esc_ins_is_call(ins);
}

const esc_ins *esc_call_since(esc_optimiser *o, const esc_ins *value, const esc_ins *use) {
    return find_between(o, value, use, is_call);
}

/* A real compiler needs no test for null or class on a box that it has just made. */
static bool can_fail(const esc_ins *ins, const esc_ins *use) {
    if (ins->op != ESC_OP_CHECK && ins->op != ESC_OP_CHECK_NULL) return is_call(ins, use);
    const esc_ins *tested = ins->args[ins->arg_count - 1];
    return !(tested->op == ESC_OP_CLASS_ID ? tested->args[0] : tested)->type->is_autobox;
}

bool esc_is_unboxed_at_once(esc_optimiser *o, const esc_ins *box, const esc_ins *use) {
    return box->type->is_autobox && o->model->scalars.knows_autoboxes && !esc_block_is_exit(use->block) &&
           !find_between(o, box, use, can_fail);
}

/* Whether a real compiler would have to describe the live objects there: a call, a check or a loop's turn. */
static bool is_safepoint(const esc_ins *ins, const esc_ins *use) {
    (void)use;
    if (!esc_ins_has(ins, ESC_FX_ENDS)) return esc_ins_has(ins, ESC_FX_EFFECT) && ins->op != ESC_OP_STORE;
    ESC_EACH_EDGE (edge, ins->block)
        if (esc_edge_is_backward(edge)) return true;
    return false;
}

bool esc_use_folds_away(esc_optimiser *o, const esc_ins *value, const esc_ins *use) {
    const esc_scalar_rules *rules = &o->model->scalars;
    bool may_lie_further = rules->drops_unused && use->op != ESC_OP_STORE && !esc_block_is_exit(use->block);
    if (!(rules->drops_unused || rules->drops_unboxed) || (use->block != value->block && !may_lie_further))
        return false;
    return !(use->op == ESC_OP_STORE && use->args[1]->op == ESC_OP_NEW) && !find_between(o, value, use, is_safepoint);
}
