#include "vm/opt/mimic/scalar_limits.h"

#include "vm/opt/mimic/forwarding.h"

/* ---- Merges ---- */

static const esc_pos *where_held(const esc_web *web) {
    const esc_pos *held_at = NULL;
    for (uint32_t i = 0; i < web->members.count; i++)
        if (web->members.at[i]->op == ESC_OP_NEW && web->members.at[i]->site->held_at)
            held_at = web->members.at[i]->site->held_at;
    return held_at;
}

/* HotSpot removes a merge by moving each load of the merged value up into the predecessors. This finds what stops it.
 */
static const esc_ins *pins_merge(esc_optimiser *o, const esc_web *web) {
    for (uint32_t i = 0; i < web->uses.count; i++) {
        esc_web_use use = web->uses.at[i];
        if (use.value->op != ESC_OP_PARAM || esc_block_is_exit(use.user->block)) continue;
        if (use.user->op == ESC_OP_STORE) return use.user;
        const esc_ins *disturbance = use.user->op == ESC_OP_LOAD ? esc_read_disturbance(o, use.user) : NULL;
        if (disturbance) return disturbance;
    }
    return web->identity_test;
}

/* Whether no merged member is needed as an object, so that the merges can be of the boxes' values. */
static bool is_only_unboxed(esc_optimiser *o, const esc_web *web) {
    if (!web->allocation->type->is_autobox || web->may_be_null || web->identity_test) return false;
    for (uint32_t id = 0; id < o->ir->value_count; id++) {
        const esc_ins *ins = o->ir->values[id];
        ESC_EACH_USE (use, ins)
            for (uint32_t i = 0; (*use)->op == ESC_OP_PARAM && i < web->members.count; i++)
                if (web->members.at[i] == *use && !esc_is_unboxed_at_once(o, *use, ins)) return false;
    }
    return o->model->scalars.knows_autoboxes;
}

void esc_limit_merges(esc_optimiser *o, esc_web *web) {
    const esc_scalar_rules *rules = &o->model->scalars;
    if (!web->merge || web->is_refused) return;
    if (rules->one_object_a_field && where_held(web)) esc_web_refuse(web, ESC_WHY_SHARED_FIELD, where_held(web));
    if (rules->merges == ESC_MERGE_ANY || is_only_unboxed(o, web)) return;

    if (web->is_loop_carried) esc_web_refuse(web, ESC_WHY_LOOP_CARRIED, web->merge->pos);
    if (rules->merges == ESC_MERGE_NONE || web->allocation->type->kind == ESC_T_ARRAY)
        esc_web_refuse(web, ESC_WHY_MERGED, web->merge->pos);
    const esc_ins *pin = web->is_refused ? NULL : pins_merge(o, web);
    if (pin) esc_web_refuse(web, ESC_WHY_MERGED_AND_WRITTEN, pin->pos);
}

/* Once a holder is replaced, two objects that took turns in its field look like any merge. HotSpot analyses everything
 * before it replaces anything, and has by then seen them share a field. */
void esc_note_held_objects(const esc_optimiser *o, esc_web *const *webs) {
    for (uint32_t id = 0; o->model->scalars.one_object_a_field && id < o->ir->value_count; id++) {
        const esc_ins *store = o->ir->values[id];
        if (store->op != ESC_OP_STORE || esc_block_is_exit(store->block)) continue;
        const esc_web *holder = webs[store->args[0]->id];
        if (holder && holder->allocation->site && store->args[1]->op == ESC_OP_NEW)
            store->args[1]->site->held_at = store->pos;
    }
}

/* ---- Kinds and sizes ---- */

void esc_limit_objects(const esc_optimiser *o, esc_web *web) {
    const esc_scalar_rules *rules = &o->model->scalars;
    const esc_ins *allocation = web->allocation;

    /* Stack allocation gives these their reasons. */
    bool is_allowed = rules->enabled;
    for (uint32_t i = 0; rules->only_stack_objects && i < web->members.count; i++)
        is_allowed &= web->members.at[i]->op != ESC_OP_NEW || web->members.at[i]->in_frame;
    if (!is_allowed) esc_web_refuse(web, ESC_WHY_UNDECIDED, allocation->pos);

    if (allocation->site->length > rules->array_length || allocation->type->leaves.count > rules->fields)
        esc_web_refuse(web, ESC_WHY_TOO_LARGE, allocation->pos);
}

/* ---- Objects that go without escape analysis ---- */

/* The inlined interface call that `ins` is part of, if any. */
static const esc_pos *interface_call_around(const esc_ins *ins) {
    const esc_pos *pos = ins->pos;
    while (pos && !pos->function->selector) pos = pos->caller;
    return pos;
}

/* .NET removes a box by pattern, as it reads one method. So the box must be used in the function that makes it, and
 * by one interface call at most. */
static bool is_used_on_the_spot(const esc_web *web) {
    const esc_pos *made_in = interface_call_around(web->allocation), *only_call = NULL;
    for (uint32_t i = 0; i < web->uses.count; i++) {
        const esc_ins *user = web->uses.at[i].user;
        const esc_pos *call = interface_call_around(user), *pos = user->pos;
        if (call && call != made_in) {
            if (only_call && only_call != call) return false;
            only_call = call;
            pos = call->caller;
        }
        if (!pos || !esc_pos_in_one_call(pos, web->allocation->pos)) return false;
    }
    return true;
}

bool esc_is_dropped_unused(esc_optimiser *o, const esc_web *web) {
    const esc_scalar_rules *rules = &o->model->scalars;
    esc_type_kind kind = web->allocation->type->kind;
    bool may_go = (rules->drops_unused && kind != ESC_T_CLOSURE) ||
                  (rules->drops_unboxed && kind == ESC_T_BOX && is_used_on_the_spot(web));
    if (!may_go || web->merge) return false;
    for (uint32_t i = 0; i < web->uses.count; i++)
        if (!esc_use_folds_away(o, web->uses.at[i].value, web->uses.at[i].user)) return false;
    return true;
}
