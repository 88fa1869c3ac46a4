/* vm/opt/escape/webs.c: the verdicts behind scalar replacement. It leaves the IR untouched.
 * An edge copies the fields of a replaced object, which is sound if no two live values are ever the same object, or if
 * no object changes after its first block. Whatever happens in an exit is fine: the object is rebuilt there. */
#include "vm/opt/escape/webs.h"

enum { MAX_CELLS_A_PASS = 4000 };

typedef struct {
    bool is_merged, is_loop_carried, is_shared;
    const esc_ins *write, *merged_write, *identity_test, *held;
    const esc_pos *interface_call; /* the inlined one that uses it */
    bool travels;                  /* to another function, or to a second interface call */
    bool is_busy;                  /* it is more than written and read back on the spot */
} web_uses;

typedef struct {
    esc_web web;
    web_uses uses;
} study;

static web_uses *uses_of(esc_web *web) { return &((study *)web)->uses; }

static void refuse(esc_web *web, esc_reason reason, const esc_ins *culprit) {
    if (web->is_refused) return;
    web->is_refused = true;
    web->reason = reason;
    web->culprit = culprit;
}

static uint32_t root_of(uint32_t *parents, uint32_t id) {
    while (parents[id] != id) id = parents[id] = parents[parents[id]];
    return id;
}

static esc_web **connect(esc_optimiser *o) {
    const esc_ir *ir = o->ir;
    uint32_t *parents = ESC_NEW(&o->scratch, uint32_t, ir->value_count);
    for (uint32_t id = 0; id < ir->value_count; id++) parents[id] = id;
    ESC_EACH_BLOCK (block, ir)
        ESC_EACH_EDGE (edge, block)
            for (uint32_t i = 0; i < edge->args.count; i++)
                if (esc_ins_is_ref(edge->args.at[i]) && !esc_ins_is_null(edge->args.at[i]))
                    parents[root_of(parents, edge->args.at[i]->id)] = root_of(parents, edge->to->params.at[i]->id);
    esc_web **webs = ESC_NEW(&o->scratch, esc_web *, ir->value_count);
    for (uint32_t id = 0; id < ir->value_count; id++) {
        esc_web **web = &webs[root_of(parents, id)];
        if (ir->values[id]->op != ESC_OP_NEW || esc_block_is_exit(ir->values[id]->block) || *web) continue;
        *web = &ESC_NEW(&o->scratch, study, 1)->web;
        (*web)->allocation = ir->values[id];
    }
    for (uint32_t id = 0; id < ir->value_count; id++)
        if ((webs[id] = webs[root_of(parents, id)])) ESC_PUSH(&o->scratch, webs[id]->members, ir->values[id]);
    return webs;
}

static int64_t length_of(const esc_ins *allocation) { return allocation->site ? allocation->site->length : 0; }

static void study_member(esc_web *web, const esc_ins *member, const esc_bits *live_in) {
    const esc_block *block = member->block;
    if (member->op == ESC_OP_NEW) {
        if (member->type != web->allocation->type || length_of(member) != length_of(web->allocation))
            refuse(web, ESC_WHY_MERGED, member);
        if (length_of(member) < 0) refuse(web, ESC_WHY_VARIABLE_LENGTH, member);
        if (member->site && member->site->held_at) uses_of(web)->held = member;
        return;
    }
    if (member->op != ESC_OP_PARAM || block->id == 0 || esc_block_is_exit(block)) {
        refuse(web, ESC_WHY_MERGED, block->last);
        return;
    }
    web_uses *uses = uses_of(web);
    uses->is_merged = uses->is_busy = true;
    if (!web->is_refused) web->culprit = block->first;
    uint32_t index = esc_param_index(member);
    for (uint32_t p = 0; p < block->preds.count; p++) {
        const esc_edge *edge = block->preds.at[p];
        const esc_ins *input = edge->args.at[index];
        uses->is_loop_carried |= esc_edge_is_backward(edge);
        web->may_be_null |= esc_ins_is_null(input);
        if (esc_ins_is_null(input)) continue;
        uses->is_shared |= esc_bits_has(live_in[block->id], input->id);
        for (uint32_t i = 0; i < index; i++) uses->is_shared |= edge->args.at[i] == input;
    }
}

uint32_t esc_web_cell(const esc_web *web, int64_t offset) {
    uint32_t i = 0;
    while (i < web->cells.count && web->cells.at[i].offset != offset) i++;
    return i;
}

/* Code after a check that is going to fail may touch anything. */
static bool is_within(const esc_web *web, const esc_ins *access) {
    const esc_type *type = web->allocation->type;
    int64_t offset = access->imm.i;
    if (type->kind == ESC_T_ARRAY) {
        offset -= type->shape.bytes;
        if (offset < 0 || offset / type->shape.element_bytes >= length_of(web->allocation)) return false;
        offset %= type->shape.element_bytes;
    }
    for (uint32_t i = 0; i < type->leaves.count; i++)
        if (type->leaves.at[i].offset == offset && type->leaves.at[i].alias == access->leaf->alias) return true;
    return false;
}

static void study_access(esc_optimiser *o, esc_web *web, const esc_ins *access) {
    const esc_ins *base = access->args[0];
    if (esc_ins_offset(access) || !is_within(web, access)) {
        refuse(web, ESC_WHY_VARIABLE_INDEX, access);
        return;
    }
    uint32_t index = esc_web_cell(web, access->imm.i);
    if (index == web->cells.count) ESC_PUSH(&o->scratch, web->cells, (esc_cell){access->imm.i, access->leaf});
    web_uses *uses = uses_of(web);
    bool is_store = access->op == ESC_OP_STORE;
    if (is_store && (base->op == ESC_OP_PARAM || base->block != access->block)) uses->write = access;
    if (base->op == ESC_OP_PARAM && !uses->merged_write && o->model->scalars.merges == ESC_MERGE_READ_ONLY)
        uses->merged_write = is_store ? access : esc_read_disturbance(o, access);
}

static const esc_pos *interface_call_around(const esc_ins *ins) {
    const esc_pos *pos = ins->pos;
    while (pos && !pos->function->selector) pos = pos->caller;
    return pos;
}

static void study_place(esc_web *web, const esc_ins *use) {
    web_uses *uses = uses_of(web);
    const esc_pos *call = interface_call_around(use), *pos = use->pos;
    if (call && call != interface_call_around(web->allocation)) {
        uses->travels |= uses->interface_call && uses->interface_call != call;
        uses->interface_call = call;
        pos = call->caller;
    }
    uses->travels |= !pos || !esc_pos_in_one_call(pos, web->allocation->pos);
}

static void study_use(esc_optimiser *o, esc_web **webs, const esc_ins *ins, uint32_t operand) {
    const esc_ins *value = ins->args[operand];
    esc_web *web = webs[value->id];
    web_uses *uses = uses_of(web);
    uses->is_busy = uses->is_busy || !esc_use_folds_away(o, value, ins);
    study_place(web, ins);
    if (esc_block_is_exit(ins->block)) return;
    switch (ins->op) {
    case ESC_OP_LOAD:
    case ESC_OP_STORE:
        if (operand == 0)
            study_access(o, web, ins);
        else
            refuse(web, ESC_WHY_CYCLE, ins);
        break;
    case ESC_OP_EQ:
        if (value->op == ESC_OP_PARAM && !esc_ins_is_null(ins->args[!operand])) uses->identity_test = ins;
        break;
    case ESC_OP_CLONE:
    case ESC_OP_CHECK_NULL:
    case ESC_OP_CLASS_ID:
    case ESC_OP_LENGTH: break;
    default: refuse(web, ESC_WHY_UNDECIDED, ins);
    }
}

/* An exit would rebuild two names for one object as two objects. */
static void study_exit(esc_web **webs, const esc_block *block, esc_bits live) {
    ESC_EACH_BIT (id, live) {
        esc_web *web = webs[id];
        for (uint32_t i = 0; web && uses_of(web)->is_shared && i < web->members.count; i++)
            if (web->members.at[i]->id != (uint32_t)id && esc_bits_has(live, web->members.at[i]->id))
                refuse(web, ESC_WHY_MERGED, block->last);
    }
}

static void judge_merges(const esc_scalar_rules *rules, esc_web *web) {
    const web_uses *uses = uses_of(web);
    const esc_ins *where = web->culprit;
    if (!uses->is_merged) return;
    if (rules->one_object_a_field && uses->held) refuse(web, ESC_WHY_SHARED_FIELD, uses->held);
    if (rules->merges != ESC_MERGE_ANY && uses->is_loop_carried) refuse(web, ESC_WHY_LOOP_CARRIED, where);
    if (rules->merges == ESC_MERGE_NONE ||
        (rules->merges == ESC_MERGE_READ_ONLY && web->allocation->type->kind == ESC_T_ARRAY))
        refuse(web, ESC_WHY_MERGED, where);
    const esc_ins *write = uses->is_shared ? uses->write : NULL;
    if (!write && rules->merges == ESC_MERGE_READ_ONLY) write = uses->merged_write;
    if (write) refuse(web, ESC_WHY_MERGED_AND_WRITTEN, write);
    if (uses->identity_test && (uses->is_shared || rules->merges == ESC_MERGE_READ_ONLY))
        refuse(web, ESC_WHY_MERGED_AND_WRITTEN, uses->identity_test);
}

static void judge(const esc_optimiser *o, esc_web *web, bool only_structs) {
    static const esc_scalar_rules struct_rules = {.merges = ESC_MERGE_ANY};
    const esc_scalar_rules *rules = &o->model->scalars;
    const esc_ins *allocation = web->allocation;
    const esc_type *type = allocation->type;
    judge_merges(allocation->site ? rules : &struct_rules, web);
    if (!allocation->site) return;
    if (only_structs) refuse(web, ESC_WHY_UNDECIDED, allocation);
    bool is_unboxed = type->kind == ESC_T_BOX && !uses_of(web)->travels;
    if (!web->is_refused && !uses_of(web)->is_busy &&
        ((rules->drops_unused && type->kind != ESC_T_CLOSURE) || (rules->drops_unboxed && is_unboxed))) {
        web->reason = ESC_WHY_UNUSED;
        return;
    }
    for (uint32_t i = 0; i < web->members.count; i++)
        if (!rules->enabled ||
            (rules->only_stack_objects && web->members.at[i]->op == ESC_OP_NEW && !web->members.at[i]->in_frame))
            refuse(web, ESC_WHY_UNDECIDED, allocation);
    if (length_of(allocation) > rules->array_length || type->leaves.count > rules->fields)
        refuse(web, ESC_WHY_TOO_LARGE, allocation);
    if (!web->is_refused) web->reason = ESC_WHY_SCALAR;
}

static void record_refusal(esc_optimiser *o, const esc_web *web) {
    for (uint32_t i = 0; !o->has_placed_stack_objects && i < web->members.count; i++) {
        const esc_ins *member = web->members.at[i];
        if (member->op != ESC_OP_NEW || !member->site) continue;
        member->site->reason = web->reason;
        member->site->blocked_at =
            web->reason == ESC_WHY_SHARED_FIELD ? web->culprit->site->held_at : web->culprit->pos;
    }
}

static void note_held_objects(esc_optimiser *o, esc_web **webs) {
    for (uint32_t id = 0; id < o->ir->value_count; id++) {
        const esc_ins *store = o->ir->values[id];
        const esc_web *web =
            store->op == ESC_OP_STORE && !esc_block_is_exit(store->block) ? webs[store->args[0]->id] : NULL;
        if (web && web->allocation->site && store->args[1]->op == ESC_OP_NEW)
            store->args[1]->site->held_at = store->pos;
    }
}

esc_web **esc_find_replaceable_webs(esc_optimiser *o, bool only_structs) {
    const esc_ir *ir = o->ir;
    esc_web **webs = connect(o);
    const esc_bits *live_in = esc_ir_liveness(ir, &o->scratch);
    for (uint32_t id = 0; id < ir->value_count; id++) {
        const esc_ins *ins = ir->values[id];
        if (webs[id]) study_member(webs[id], ins, live_in);
        for (uint32_t i = 0; i < ins->arg_count; i++)
            if (webs[ins->args[i]->id]) study_use(o, webs, ins, i);
    }
    ESC_EACH_BLOCK (block, ir)
        if (esc_block_is_exit(block)) study_exit(webs, block, live_in[block->id]);
    uint32_t cells = 0;
    for (uint32_t id = 0; id < ir->value_count; id++) {
        esc_web *web = webs[id];
        if (!web || web->allocation->id != id) continue;
        judge(o, web, only_structs);
        if (cells > MAX_CELLS_A_PASS) refuse(web, ESC_WHY_TOO_LARGE, web->allocation);
        if (!web->is_refused)
            cells += web->cells.count * web->members.count;
        else if (!only_structs)
            record_refusal(o, web);
    }
    for (uint32_t id = 0; id < ir->value_count; id++)
        if (webs[id] && webs[id]->is_refused) webs[id] = NULL;
    if (o->model->scalars.one_object_a_field) note_held_objects(o, webs);
    return webs;
}
