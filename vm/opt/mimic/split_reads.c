/* vm/opt/mimic/split_reads.c: HotSpot's reduction of allocation merges, for a fresh object that meets one from
 * elsewhere. If the merged value is only read, the reads are copied for the fresh object, which can then become
 * scalars.
 *
 *     if c then p = new Point              if c then p = new Point; x = load p.x
 *          else p = shared           =>         else x = load shared.x
 *     x = load p.x
 *
 * The copy would be right whatever the code did. The conditions are HotSpot's, which moves each load up into the
 * branches, and so gives up if a call, a fence or a store to that field comes between the merge and the load. */
#include "vm/opt/mimic/forwarding.h"
#include "vm/opt/mimic/scalar_limits.h"

/* The most instructions that are copied to take the reads back above a merge. C2 moves the reads alone and has no such
 * limit. We copy the code between, so this is our own guard on growth. */
enum { MAX_READING_SIZE = 400 };

/* Tests for null count as reads, as do those of a box's class. What exits do with the value does not count, but a model
 * that reduces no other merges needs every use to be an unboxing. */
static bool is_only_read(esc_optimiser *o, const esc_ins *param) {
    for (uint32_t id = param->id; id < o->ir->value_count; id++) {
        const esc_ins *ins = o->ir->values[id];
        ESC_EACH_USE (use, ins) {
            if (*use != param) continue;
            if (o->model->scalars.merges != ESC_MERGE_READ_ONLY && !esc_is_unboxed_at_once(o, param, ins)) return false;
            if (esc_block_is_exit(ins->block) || ins->op == ESC_OP_CHECK_NULL) continue;
            if (ins->op == ESC_OP_CLASS_ID && param->type->is_autobox) continue;
            if (ins->op == ESC_OP_EQ ? !esc_ins_is_null(ins->args[1])
                                     : ins->op != ESC_OP_LOAD || esc_read_disturbance(o, ins))
                return false;
        }
    }
    return true;
}

/* Whether the edge `fresh` has already met another, in the inlined function that both return from, when it meets the
 * rest. Cleaning has made the two merges one, but HotSpot sees a merge of a merge, which it does not reduce. */
static bool is_nested(const esc_block *merge, uint32_t fresh) {
    uint32_t siblings = 0;
    for (uint32_t p = 0; p < merge->preds.count; p++)
        siblings += esc_pos_in_one_call(merge->preds.at[p]->from->last->pos, merge->preds.at[fresh]->from->last->pos);
    return siblings > 1 && siblings < merge->preds.count;
}

/* The test for null then needs the box itself, so it is treated as any other object. */
static bool may_be_null(const esc_ins *param) {
    for (uint32_t p = 0; p < param->block->preds.count; p++)
        if (esc_ins_is_null(param->block->preds.at[p]->args.at[esc_param_index(param)])) return true;
    return false;
}

/* The edges by which a fresh object reaches `param`, if others bring it one from elsewhere. */
static bool *fresh_among_others(esc_optimiser *o, const esc_ins *param) {
    const esc_block *merge = param->block;
    if (esc_block_is_loop_header(merge)) return NULL;
    bool *is_fresh = ESC_NEW(&o->scratch, bool, merge->preds.count), has_fresh = false, has_other = false;
    for (uint32_t p = 0; p < merge->preds.count; p++) {
        const esc_ins *input = merge->preds.at[p]->args.at[esc_param_index(param)];
        is_fresh[p] = input->op == ESC_OP_NEW && input->site && input->type->kind != ESC_T_ARRAY;
        if (is_fresh[p] && (!param->type->is_autobox || may_be_null(param)) && is_nested(merge, p)) return NULL;
        if (is_fresh[p] && input->site->held_at && !param->type->is_autobox) return NULL; /* its holder was merged */
        if (is_fresh[p] && input->site->doubt == ESC_DOUBT_CROSSED_MERGE) return NULL;
        has_fresh |= is_fresh[p];
        has_other |= input->op != ESC_OP_NEW && !esc_ins_is_null(input);
    }
    return has_fresh && has_other ? is_fresh : NULL;
}

/* Moving a load of a reference up merges what the objects held, and HotSpot reduces no merge that it has made itself.
 * Our copy has no such merge, so the held objects are marked instead. */
static void pin_held_objects(const esc_ir *ir, const esc_ins *param, const bool *is_fresh) {
    for (uint32_t id = 0; id < param->id; id++) {
        const esc_ins *store = ir->values[id];
        for (uint32_t p = 0; store->op == ESC_OP_STORE && p < param->block->preds.count; p++) {
            if (!is_fresh[p] || param->block->preds.at[p]->args.at[esc_param_index(param)] != store->args[0] ||
                !esc_is_read_through(ir, param, store->leaf))
                continue;
            esc_ins *held = store->args[1];
            if (held->op == ESC_OP_NEW && held->site) esc_pin_stored(store, ESC_WHY_SHARED_FIELD);
            esc_doubt_held_box(held);
        }
    }
}

bool esc_split_reads(esc_optimiser *o) {
    const esc_scalar_rules *rules = &o->model->scalars;
    bool reduces_merges = rules->merges == ESC_MERGE_READ_ONLY;
    if (!rules->enabled || !(reduces_merges || rules->knows_autoboxes) || o->copies >= ESC_MAX_COPIES) return false;
    ESC_EACH_VALUE (param, o->ir) {
        if (param->op != ESC_OP_PARAM || !esc_ins_is_ref(param) || esc_block_is_exit(param->block)) continue;
        if (!reduces_merges && !param->type->is_autobox) continue;
        const bool *is_fresh = fresh_among_others(o, param);
        if (!is_fresh || !is_only_read(o, param)) continue;
        pin_held_objects(o->ir, param, is_fresh);
        if (esc_split_merge(o, param, is_fresh, MAX_READING_SIZE, esc_ir_liveness(o->ir, &o->scratch))) {
            o->copies++;
            return true;
        }
    }
    return false;
}
