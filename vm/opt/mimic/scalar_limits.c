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

static void doubt(const esc_web *web, esc_doubt why) {
    for (uint32_t i = 0; i < web->members.count; i++)
        if (web->members.at[i]->op == ESC_OP_NEW && web->members.at[i]->site) web->members.at[i]->site->doubt = why;
}

static bool is_one(const esc_ins *value) {
    return value->op == ESC_OP_CONST && (value->type->kind == ESC_T_FLOAT ? value->imm.f == 1 : value->imm.i == 1);
}

/* Whether `store` fills a box with a merged one's value plus or minus 1, on the line that boxes it. That is Java's
 * x++, for which javac keeps the old box in a temporary while the new one is allocated. */
static bool increments(const esc_ins *store) {
    const esc_ins *sum = store->args[1]->op == ESC_OP_TO_I32 ? store->args[1]->args[0] : store->args[1];
    if (sum->op != ESC_OP_ADD && sum->op != ESC_OP_SUB && sum->op != ESC_OP_FADD && sum->op != ESC_OP_FSUB)
        return false;
    const esc_ins *old = sum->args[0];
    if (!is_one(sum->args[1]) || old->op != ESC_OP_LOAD || old->args[0]->op != ESC_OP_PARAM) return false;
    const esc_pos *boxed_at = store->pos->caller;
    if (boxed_at && boxed_at->caller && esc_has_role(boxed_at->function, BOXING) &&
        boxed_at->function != sum->pos->function)
        boxed_at = boxed_at->caller; /* the store is in a constructor that valueOf calls */
    return old->args[0]->type == store->args[0]->type && boxed_at && esc_pos_in_one_call(boxed_at, sum->pos) &&
           boxed_at->line == sum->pos->line;
}

/* The safepoint that ends a turn can describe a fresh box by its value, but not a merged one. */
static bool ends_turn_merged(const esc_ins *member) {
    for (uint32_t p = 0; member->op == ESC_OP_PARAM && p < member->block->preds.count; p++) {
        const esc_edge *edge = member->block->preds.at[p];
        if (esc_edge_is_backward(edge) && edge->args.at[esc_param_index(member)]->op == ESC_OP_PARAM) return true;
    }
    return false;
}

/* Java tests a loop at its top, so the box that leaves an inner loop is a merged one, even where ours is fresh. */
static bool enters_inner_loop(const esc_ins *member) {
    if (member->op != ESC_OP_PARAM || !esc_block_is_loop_header(member->block)) return false;
    const esc_ins *first = member->block->preds.at[0]->args.at[esc_param_index(member)];
    return first->op == ESC_OP_PARAM && esc_block_is_loop_header(first->block) &&
           esc_loop_spans(first->block, member->block);
}

/* Why a box that a loop carries stays although it is only unboxed. Each reason leaves a doubt. */
static esc_doubt keeps_carried_box(esc_optimiser *o, const esc_web *web) {
    for (uint32_t i = 0; i < web->uses.count; i++)
        if (web->uses.at[i].user->op == ESC_OP_STORE && increments(web->uses.at[i].user)) return ESC_DOUBT_INCREMENT;
    for (uint32_t i = 0; i < web->members.count; i++)
        if (ends_turn_merged(web->members.at[i]) || enters_inner_loop(web->members.at[i])) return ESC_DOUBT_FIRST_BOX;
    for (uint32_t i = 0; i < web->uses.count; i++) {
        esc_web_use use = web->uses.at[i];
        if (use.value->op == ESC_OP_PARAM && esc_block_is_loop_header(use.value->block) &&
            esc_index_since(o, use.value, use.user))
            return ESC_DOUBT_FIRST_BOX;
    }
    return ESC_NO_DOUBT;
}

/* Whether no merged member is needed as an object, so that the merges can be of the boxes' values. */
static bool is_only_unboxed(esc_optimiser *o, const esc_web *web) {
    if (!web->allocation->type->is_autobox || web->may_be_null || web->identity_test) return false;
    ESC_EACH_VALUE (ins, o->ir) {
        ESC_EACH_USE (use, ins)
            for (uint32_t i = 0; (*use)->op == ESC_OP_PARAM && i < web->members.count; i++)
                if (web->members.at[i] == *use && !esc_is_unboxed_at_once(o, *use, ins)) return false;
    }
    return o->model->scalars.knows_autoboxes;
}

/* HotSpot may then take each path straight to its side of the test, which undoes the merge. */
static bool is_tested_at_merge(const esc_web *web) {
    return web->may_be_null && !web->is_loop_carried && web->merge->op == ESC_OP_EQ &&
           esc_ins_is_null(web->merge->args[1]);
}

static uint32_t branches_on(const esc_ir *ir, const esc_ins *test) {
    uint32_t count = 0;
    ESC_EACH_BLOCK (block, ir) {
        const esc_ins *tested = block->last->op == ESC_OP_BRANCH ? block->last->args[0] : NULL;
        count += tested && (tested->op == ESC_OP_NOT ? tested->args[0] : tested) == test;
    }
    return count;
}

/* A merge is surely reduced only if it is tested at most once, and no barrier may come before it is read. */
static esc_doubt doubt_of_reduction(esc_optimiser *o, const esc_web *web) {
    uint32_t null_tests = 0;
    bool is_fragile = false;
    for (uint32_t i = 0; !web->allocation->type->is_autobox && i < web->uses.count; i++) {
        esc_web_use use = web->uses.at[i];
        if (use.value->op != ESC_OP_PARAM || esc_block_is_loop_header(use.value->block) ||
            esc_block_is_exit(use.user->block))
            continue;
        if (use.user->op == ESC_OP_EQ) null_tests += branches_on(o->ir, use.user);
        esc_doubt of_read = use.user->op == ESC_OP_LOAD ? esc_doubt_of_read(o, use.user) : ESC_NO_DOUBT;
        if (of_read == ESC_DOUBT_CROSSED_MERGE) return of_read;
        is_fragile |= of_read != ESC_NO_DOUBT;
    }
    return is_fragile || null_tests > 1 ? ESC_DOUBT_FRAGILE_MERGE : ESC_NO_DOUBT;
}

/* The doubt is also the mark that keeps a crossed object once the other has been replaced. */
static void limit_reduction(esc_optimiser *o, esc_web *web) {
    const esc_site *site = web->allocation->site;
    esc_doubt why = site->doubt == ESC_DOUBT_CROSSED_MERGE ? site->doubt : doubt_of_reduction(o, web);
    if (why) doubt(web, why);
    if (why == ESC_DOUBT_CROSSED_MERGE) esc_web_refuse(web, ESC_WHY_MERGED, web->merge->pos);
}

void esc_limit_merges(esc_optimiser *o, esc_web *web) {
    const esc_scalar_rules *rules = &o->model->scalars;
    const esc_site *site = web->allocation->site;
    if (site->pinned_at) esc_web_refuse(web, site->pin, site->pinned_at);
    if (!web->merge || rules->merges == ESC_MERGE_ANY) return;
    if (rules->merges == ESC_MERGE_READ_ONLY && (!web->is_refused || web->reason == ESC_WHY_MERGED))
        limit_reduction(o, web);
    if (web->is_refused) {
        if (web->allocation->type->is_autobox && web->is_loop_carried && web->reason == ESC_WHY_MERGED)
            doubt(web, ESC_DOUBT_CACHED_SUM);
        else if (web->allocation->type->is_autobox && web->may_be_null && rules->merges == ESC_MERGE_NONE &&
                 web->reason == ESC_WHY_MERGED)
            doubt(web, ESC_DOUBT_NULL_MERGE);
        return;
    }
    if (rules->one_object_a_field && where_held(web)) esc_web_refuse(web, ESC_WHY_SHARED_FIELD, where_held(web));
    if (is_only_unboxed(o, web)) {
        esc_doubt kept = web->is_loop_carried ? keeps_carried_box(o, web) : ESC_NO_DOUBT;
        if (!kept) return;
        doubt(web, kept);
    }
    if (web->is_refused ? web->may_be_null : rules->merges == ESC_MERGE_NONE && is_tested_at_merge(web))
        doubt(web, ESC_DOUBT_NULL_MERGE);

    if (web->is_loop_carried) esc_web_refuse(web, ESC_WHY_LOOP_CARRIED, web->merge->pos);
    if (rules->merges == ESC_MERGE_NONE || web->allocation->type->kind == ESC_T_ARRAY)
        esc_web_refuse(web, ESC_WHY_MERGED, web->merge->pos);
    const esc_ins *pin = web->is_refused ? NULL : pins_merge(o, web);
    if (pin) esc_web_refuse(web, ESC_WHY_MERGED_AND_WRITTEN, pin->pos);
}

/* Whether a loop that `holder` was made before comes round to `store`. The safepoint that ends a turn then finds the
 * field holding either the new object or an earlier one. */
static bool is_stored_in_each_turn(const esc_ins *store, const esc_ins *holder) {
    for (const esc_block *above = store->block; above && above != holder->block; above = above->dominator)
        if (esc_block_is_loop_header(above) && esc_loop_spans(above, store->block)) return true;
    return false;
}

bool esc_is_read_through(const esc_ir *ir, const esc_ins *holder, const esc_leaf *field) {
    for (uint32_t id = holder->id; id < ir->value_count; id++) {
        const esc_ins *load = ir->values[id];
        if (load->op == ESC_OP_LOAD && load->args[0] == holder && load->leaf->alias == field->alias) return true;
    }
    return false;
}

void esc_pin_stored(const esc_ins *store, esc_reason why) {
    store->args[1]->site->pinned_at = store->pos;
    store->args[1]->site->pin = why;
}

void esc_doubt_held_box(const esc_ins *held) {
    for (uint32_t p = 0; held->op == ESC_OP_PARAM && held->type->is_autobox && p < held->block->preds.count; p++) {
        const esc_ins *box = held->block->preds.at[p]->args.at[esc_param_index(held)];
        if (box->op == ESC_OP_NEW && box->site) box->site->doubt = ESC_DOUBT_FRAGILE_MERGE;
    }
}

/* Once a holder is replaced, two objects that took turns in its field look like any merge. HotSpot analyses everything
 * before it replaces anything, and has by then seen them share a field. */
void esc_note_held_objects(const esc_optimiser *o, esc_web *const *webs) {
    for (uint32_t id = 0; o->model->scalars.one_object_a_field && id < o->ir->value_count; id++) {
        const esc_ins *store = o->ir->values[id];
        if (store->op != ESC_OP_STORE || esc_block_is_exit(store->block)) continue;
        const esc_web *holder = webs[store->args[0]->id];
        if (holder && holder->merge) esc_doubt_held_box(store->args[1]);
        if (!holder || !holder->allocation->site || store->args[1]->op != ESC_OP_NEW) continue;
        store->args[1]->site->held_at = store->pos;
        if (store->args[1]->type->is_autobox) continue;
        if (is_stored_in_each_turn(store, holder->allocation)) esc_pin_stored(store, ESC_WHY_SHARED_FIELD);
        if (o->model->scalars.pins_volatile && store->leaf->is_volatile &&
            esc_is_read_through(o->ir, store->args[0], store->leaf))
            esc_pin_stored(store, ESC_WHY_VOLATILE_FIELD);
    }
}

/* ---- Kinds and sizes ---- */

/* Whether a loop of the function being compiled reads the object, which is made before it. */
static bool is_read_in_own_loop(const esc_web *web) {
    for (uint32_t i = 0; i < web->uses.count; i++) {
        const esc_block *block = web->uses.at[i].user->block;
        for (const esc_block *above = block; above && above != web->allocation->block; above = above->dominator)
            if (esc_block_is_loop_header(above) && esc_loop_spans(above, block) && !above->last->pos->caller)
                return true;
    }
    return false;
}

void esc_limit_objects(const esc_optimiser *o, esc_web *web) {
    const esc_scalar_rules *rules = &o->model->scalars;
    const esc_ins *allocation = web->allocation;

    /* Stack allocation gives these their reasons. */
    bool is_allowed = rules->enabled;
    for (uint32_t i = 0; rules->only_stack_objects && i < web->members.count; i++)
        is_allowed &= web->members.at[i]->op != ESC_OP_NEW || web->members.at[i]->in_frame;
    if (!is_allowed) esc_web_refuse(web, ESC_WHY_UNDECIDED, allocation->pos);

    if (rules->drops_unused && allocation->type->kind == ESC_T_CLOSURE && is_read_in_own_loop(web))
        doubt(web, ESC_DOUBT_LOOPED_LAMBDA);
    if (allocation->site->length > rules->array_length || allocation->type->leaves.count > rules->fields)
        esc_web_refuse(web, ESC_WHY_TOO_LARGE, allocation->pos);
}

/* ---- Objects that go without escape analysis ---- */

void esc_doubt_unread(const esc_optimiser *o, const esc_web *web) {
    if (!o->model->scalars.drops_unused || web->allocation->type->kind != ESC_T_ARRAY || web->merge) return;
    bool is_kept = false;
    for (uint32_t i = 0; i < web->uses.count; i++) {
        esc_web_use use = web->uses.at[i];
        bool is_copied_to = use.user->op == ESC_OP_STORE && !esc_op_is_arithmetic(use.user->args[1]->op) &&
                            use.user->args[1] != use.value;
        is_copied_to |= use.user->op == ESC_OP_COPY && use.user->args[ESC_BULK_OTHER] != use.value;
        if (!is_copied_to && !esc_block_is_exit(use.user->block)) return;
        is_kept |= esc_block_is_exit(use.user->block) || use.user->op == ESC_OP_COPY;
    }
    if (is_kept) doubt(web, ESC_DOUBT_UNREAD);
}

/* C2 folds accesses into an allocation only as far as its TrackedInitializationLimit. */
static bool is_beyond_tracking(const esc_optimiser *o, const esc_ins *use) {
    return (use->op == ESC_OP_LOAD || use->op == ESC_OP_STORE) && use->displacement >= o->model->scalars.unused_bytes;
}

bool esc_is_dropped_unused(esc_optimiser *o, const esc_web *web) {
    if (!o->model->scalars.drops_unused || web->allocation->type->kind == ESC_T_CLOSURE || web->merge) return false;
    for (uint32_t i = 0; i < web->uses.count; i++)
        if (is_beyond_tracking(o, web->uses.at[i].user) ||
            !esc_use_folds_away(o, web->uses.at[i].value, web->uses.at[i].user))
            return false;
    return true;
}
