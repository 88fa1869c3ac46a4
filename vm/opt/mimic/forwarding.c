#include "vm/opt/mimic/forwarding.h"

#include "vm/opt/escape/slots.h"

typedef bool ins_test(const esc_optimiser *o, const esc_ins *ins, const esc_ins *use);

/* An instruction that passes the test, and can run after `value` is defined and before `use`. */
static const esc_ins *find_between(esc_optimiser *o, const esc_ins *value, const esc_ins *use, ins_test *is_sought) {
    esc_bits seen = esc_bits_new(&o->scratch, o->ir->blocks.count);
    esc_values ends = {0};
    ESC_PUSH(&o->scratch, ends, (esc_ins *)use);
    while (ends.count) {
        const esc_ins *end = ends.at[--ends.count];
        const esc_block *block = end->block;
        for (const esc_ins *ins = end; ins && ins != value; ins = ins->previous)
            if (ins != use && is_sought(o, ins, use)) return ins;
        for (uint32_t p = 0; block != value->block && p < block->preds.count; p++) {
            const esc_block *from = block->preds.at[p]->from;
            if (!esc_bits_has(seen, from->id)) ESC_PUSH(&o->scratch, ends, from->last);
            esc_bits_add(seen, from->id);
        }
    }
    return NULL;
}

bool esc_is_handed_on(const esc_optimiser *o, const esc_ins *object) {
    for (uint32_t id = object->id; id < o->ir->value_count; id++) {
        const esc_ins *ins = o->ir->values[id];
        if (!esc_ins_has(ins, ESC_FX_EFFECT) || ins->op == ESC_OP_CHECK_NULL || esc_block_is_exit(ins->block)) continue;
        ESC_EACH_USE (use, ins)
            if (*use == object && ins->op != ESC_OP_COPY &&
                !((ins->op == ESC_OP_STORE || ins->op == ESC_OP_FILL) && use == ins->args))
                return true;
    }
    return false;
}

/* Whether `ins` makes an object for a static, a callee or the caller. Any other may yet be replaced. */
static bool makes_lasting_object(const esc_optimiser *o, const esc_ins *ins) {
    for (uint32_t id = ins->id; ins->op == ESC_OP_NEW && ins->site && id < o->ir->value_count; id++) {
        const esc_ins *user = o->ir->values[id];
        bool is_way_out = user->op == ESC_OP_STORE ? user->args[0]->op != ESC_OP_NEW
                                                   : esc_ins_is_call(user) || user->op == ESC_OP_RETURN;
        for (uint32_t i = user->op == ESC_OP_STORE; is_way_out && i < user->arg_count; i++)
            if (user->args[i] == ins && !esc_block_is_exit(user->block)) return true;
    }
    return false;
}

/* A constructor that sets a final field ends with a barrier, and a script cannot say that one does not. */
static bool may_overwrite(const esc_optimiser *o, const esc_ins *ins, const esc_ins *load) {
    if (ins->op == ESC_OP_NEW) return ins->type->kind == ESC_T_CLASS && makes_lasting_object(o, ins);
    if (ins->op == ESC_OP_FENCE || ins->op == ESC_OP_COPY || ins->op == ESC_OP_IDENTITY) return true;
    return esc_ins_is_call(ins) || (ins->op == ESC_OP_STORE && ins->leaf->alias == load->leaf->alias);
}

/* Java allocates before it evaluates a constructor's arguments, and clearing the new object overwrites its class's
 * fields. Ours are evaluated first, so they are known by their line. */
static const esc_ins *constructor_around(const esc_optimiser *o, const esc_ins *load) {
    for (uint32_t id = load->id; id < o->ir->value_count; id++) {
        const esc_ins *made = o->ir->values[id];
        if (made->op != ESC_OP_NEW || !esc_pos_in_one_call(made->pos, load->pos) || made->pos->line > load->pos->line)
            continue;
        for (uint32_t i = 0; made->type->kind == ESC_T_CLASS && i < made->type->leaves.count; i++)
            if (made->type->leaves.at[i].alias == load->leaf->alias && makes_lasting_object(o, made)) return made;
    }
    return NULL;
}

const esc_ins *esc_read_disturbance(esc_optimiser *o, const esc_ins *load) {
    const esc_ins *merged = load->args[0];
    if (merged->type->is_autobox && o->model->scalars.knows_autoboxes) return NULL;
    const esc_ins *found = find_between(o, merged, load, may_overwrite);
    if (found) return found;
    found = constructor_around(o, load);
    if (found) found->site->doubt = ESC_DOUBT_READ_IN_NEW;
    return found;
}

typedef enum { MERGES_WITH_NOTHING, MERGES_WITH_CONSTANT, MERGES_WITH_VARIABLE } merging;

static merging merging_on(const esc_edge *edge, const esc_ins *object) {
    merging found = MERGES_WITH_NOTHING;
    for (uint32_t i = 0; i < edge->args.count && !esc_block_is_exit(edge->to); i++) {
        for (uint32_t p = 0; edge->args.at[i] == object && p < edge->to->preds.count; p++) {
            const esc_ins *other = edge->to->preds.at[p]->args.at[i];
            bool is_constant = esc_ins_is_constant(other) || (other->op == ESC_OP_LOAD && other->leaf->is_final);
            if (other != object) found = MAX(found, is_constant ? MERGES_WITH_CONSTANT : MERGES_WITH_VARIABLE);
        }
    }
    return found;
}

/* Of an object whose constructor ends with a barrier. C2 makes a box in a call that it expands only later. */
static merging merging_of_barrier(const esc_optimiser *o, const esc_ins *ins) {
    merging found = MERGES_WITH_NOTHING;
    if (ins->op != ESC_OP_NEW || ins->type->kind != ESC_T_CLASS || ins->type->sets_no_final || ins->type->is_autobox)
        return found;
    for (uint32_t id = ins->block->id; id < o->ir->blocks.count; id++)
        ESC_EACH_EDGE (edge, o->ir->blocks.at[id]) found = MAX(found, merging_on(edge, ins));
    return found;
}

static bool is_merged_barrier(const esc_optimiser *o, const esc_ins *ins, const esc_ins *use) {
    (void)use;
    return merging_of_barrier(o, ins) == MERGES_WITH_VARIABLE;
}

static bool is_any_merged_barrier(const esc_optimiser *o, const esc_ins *ins, const esc_ins *use) {
    (void)use;
    return merging_of_barrier(o, ins) != MERGES_WITH_NOTHING;
}

esc_doubt esc_doubt_of_read(esc_optimiser *o, const esc_ins *load) {
    const esc_ins *merged = load->args[0];
    if (!find_between(o, merged, load, is_any_merged_barrier) || !esc_runs_repeatedly(o->ir, load)) return ESC_NO_DOUBT;
    return find_between(o, merged, load, is_merged_barrier) ? ESC_DOUBT_CROSSED_MERGE : ESC_DOUBT_FRAGILE_MERGE;
}

static bool is_call(const esc_optimiser *o, const esc_ins *ins, const esc_ins *use) {
    (void)o, (void)use;
    return esc_ins_is_call(ins);
}

const esc_ins *esc_call_since(esc_optimiser *o, const esc_ins *value, const esc_ins *use) {
    return find_between(o, value, use, is_call);
}

static bool may_collect(const esc_optimiser *o, const esc_ins *ins, const esc_ins *use) {
    if (ins->op == ESC_OP_NEW && ins->type->kind == ESC_T_ARRAY) return true;
    return is_call(o, ins, use) || makes_lasting_object(o, ins);
}

const esc_ins *esc_collection_point_since(esc_optimiser *o, const esc_ins *value, const esc_ins *use) {
    return find_between(o, value, use, may_collect);
}

/* A real compiler needs no test for null or class on a box that it has just made. */
static bool can_fail(const esc_optimiser *o, const esc_ins *ins, const esc_ins *use) {
    if (ins->op != ESC_OP_CHECK && ins->op != ESC_OP_CHECK_NULL) return is_call(o, ins, use);
    const esc_ins *tested = ins->args[ins->arg_count - 1];
    return !(tested->op == ESC_OP_CLASS_ID ? tested->args[0] : tested)->type->is_autobox;
}

static bool is_indexed(const esc_optimiser *o, const esc_ins *ins, const esc_ins *use) {
    (void)o, (void)use;
    return (ins->op == ESC_OP_LOAD || ins->op == ESC_OP_STORE) && esc_ins_offset(ins);
}

const esc_ins *esc_index_since(esc_optimiser *o, const esc_ins *value, const esc_ins *use) {
    return find_between(o, value, use, is_indexed);
}

bool esc_is_unboxed_at_once(esc_optimiser *o, const esc_ins *box, const esc_ins *use) {
    bool is_in_its_loop = esc_block_is_loop_header(box->block) && esc_loop_spans(box->block, use->block);
    if (is_in_its_loop && find_between(o, box, use, may_collect)) return false;
    return box->type->is_autobox && o->model->scalars.knows_autoboxes && !esc_block_is_exit(use->block) &&
           !find_between(o, box, use, can_fail);
}

/* Whether a real compiler would have to describe the live objects there: a call, a check or a loop's turn. */
static bool is_safepoint(const esc_optimiser *o, const esc_ins *ins, const esc_ins *use) {
    (void)o, (void)use;
    if (!esc_ins_has(ins, ESC_FX_ENDS)) return esc_ins_has(ins, ESC_FX_EFFECT) && ins->op != ESC_OP_STORE;
    ESC_EACH_EDGE (edge, ins->block)
        if (esc_edge_is_backward(edge)) return true;
    return false;
}

bool esc_use_folds_away(esc_optimiser *o, const esc_ins *value, const esc_ins *use) {
    if (use->block != value->block && (use->op == ESC_OP_STORE || esc_block_is_exit(use->block))) return false;
    return !(use->op == ESC_OP_STORE && use->args[1]->op == ESC_OP_NEW) && !find_between(o, value, use, is_safepoint);
}
