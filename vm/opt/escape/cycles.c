/* vm/opt/escape/cycles.c: frees fresh objects that point at each other, which scalar replacement cannot start on, since
 * each waits for its holder. Three passes take turns until nothing is left of them:
 *
 *     a = new Stage; b = new Stage
 *     a.next = b; b.previous = a
 *     p = b                                  "walk" peels a turn of a loop that follows links from a fresh object
 *     while p do ... p = p.previous end      "forward" is store-to-load forwarding: b.previous is a
 *                                            "unread" is dead store elimination: nothing reads a or b any more
 *
 * A stream's pipeline has this shape, and so has a short doubly linked list. */
#include "vm/opt/loops.h"

/* The largest loop, in instructions, that has a turn peeled. Each turn is a whole copy of it, so we chose a size at
 * which ESC_MAX_COPIES of them stay within ESC_MAX_GROWN_SIZE. */
enum { MAX_WALKED_SIZE = 200 };

static bool is_fresh(const esc_ins *value) { return value->op == ESC_OP_NEW && value->site; }

/* ---- Forwarding ---- */

static bool sets_field(const esc_ins *ins, const esc_ins *load) {
    return ins->op == ESC_OP_STORE && esc_ins_resolve(ins->args[0]) == load->args[0] && !esc_ins_offset(ins) &&
           ins->displacement == load->displacement && ins->leaf->alias == load->leaf->alias;
}

static bool may_set_field(const esc_ins *ins, const esc_ins *load) {
    if (ins->op != ESC_OP_STORE) return ins->op != ESC_OP_NEW && esc_ins_has(ins, ESC_FX_SAFEPOINT);
    const esc_ins *base = esc_ins_resolve(ins->args[0]);
    return ins->leaf->alias == load->leaf->alias && (base->op != ESC_OP_NEW || base == load->args[0]);
}

/* The one store that `load` reads on every path, the allocation if there is no store, or else NULL. */
static const esc_ins *reaching_store(esc_optimiser *o, const esc_ins *load, uint32_t *searched_for) {
    const esc_ins *found = NULL;
    esc_values ends = {0};
    ESC_PUSH(&o->scratch, ends, (esc_ins *)load);
    while (ends.count) {
        const esc_ins *ins = ends.at[--ends.count];
        const esc_block *block = ins->block;
        for (; ins && ins != load->args[0] && !sets_field(ins, load); ins = ins->previous)
            if (may_set_field(ins, load)) return NULL;
        if (ins && found && ins != found) return NULL;
        if (ins) found = ins;
        for (uint32_t p = 0; !ins && p < block->preds.count; p++) {
            const esc_block *from = block->preds.at[p]->from;
            if (searched_for[from->id] != load->id) ESC_PUSH(&o->scratch, ends, from->last);
            searched_for[from->id] = load->id;
        }
    }
    return found;
}

/* By value id: the objects that are stored in a fresh one. Any other is scalar replacement's to deal with. */
static bool *find_held(esc_optimiser *o) {
    bool *is_held = ESC_NEW(&o->scratch, bool, o->ir->value_count);
    ESC_EACH_VALUE (store, o->ir)
        if (store->op == ESC_OP_STORE && is_fresh(store->args[0]) && is_fresh(store->args[1]))
            is_held[store->args[1]->id] |=
                !esc_block_is_exit(store->block) && store->args[1]->type->kind != ESC_T_ARRAY;
    return is_held;
}

bool esc_forward_stores(esc_optimiser *o) {
    const bool *is_held = find_held(o);
    uint32_t count = o->ir->value_count, *searched_for = ESC_NEW(&o->scratch, uint32_t, o->ir->blocks.count);
    bool changed = false;
    for (uint32_t id = 0; id < count; id++) {
        esc_ins *load = o->ir->values[id];
        if (load->op != ESC_OP_LOAD || esc_ins_offset(load)) continue;
        const esc_ins *base = load->args[0] = esc_ins_resolve(load->args[0]);
        const esc_ins *store = is_fresh(base) && is_held[base->id] ? reaching_store(o, load, searched_for) : NULL;
        if (!store) continue;
        esc_builder b = esc_build_before(o->ir, load);
        esc_ins_replace(load, store == base ? esc_emit_zero(&b, load->type) : esc_ins_resolve(store->args[1]));
        changed = true;
    }
    return changed;
}

/* ---- Walking ---- */

static bool follows_fresh_links(const esc_loop *l, const bool *is_held) {
    for (uint32_t i = 0; i < l->header->params.count; i++) {
        const esc_ins *next = l->back->args.at[i];
        if (is_held[l->entry->args.at[i]->id] && next->op == ESC_OP_LOAD && next->args[0] == l->header->params.at[i])
            return true;
    }
    return false;
}

bool esc_peel_walks(esc_optimiser *o) {
    if (o->copies >= ESC_MAX_COPIES || esc_ir_size(o->ir) > ESC_MAX_GROWN_SIZE) return false;
    const bool *is_held = find_held(o);
    ESC_EACH_BLOCK (header, o->ir) {
        esc_loop l;
        if (header->preds.count != 2 || !esc_loop_find(o, header, &l) || !follows_fresh_links(&l, is_held)) continue;
        uint32_t size = 0;
        ESC_EACH_BIT (id, l.body) size += esc_block_size(o->ir->blocks.at[id]);
        if (size > MAX_WALKED_SIZE) continue;
        esc_loop_peel(o, header, l.body);
        o->copies++;
        return true;
    }
    return false;
}

/* ---- Dead stores ---- */

/* An object is read if it is used as anything but a store's base or value, or is stored in one that is read. */
static bool *find_read(esc_optimiser *o) {
    const esc_ir *ir = o->ir;
    bool *is_read = ESC_NEW(&o->scratch, bool, ir->value_count);
    for (uint32_t id = 0; id < ir->value_count; id++) {
        esc_ins *ins = ir->values[id];
        is_read[id] |= !is_fresh(ins);
        if (ins->op != ESC_OP_STORE)
            ESC_EACH_USE (use, ins) is_read[(*use)->id] = true;
    }
    for (bool changed = true; changed;) {
        changed = false;
        ESC_EACH_VALUE (store, ir) {
            if (store->op != ESC_OP_STORE || !is_read[store->args[0]->id] || is_read[store->args[1]->id]) continue;
            changed = is_read[store->args[1]->id] = true;
        }
    }
    return is_read;
}

bool esc_drop_unread_stores(esc_optimiser *o) {
    const bool *is_read = find_read(o);
    bool changed = false;
    ESC_EACH_VALUE (store, o->ir) {
        if (store->op != ESC_OP_STORE || is_read[store->args[0]->id] || !is_fresh(store->args[1])) continue;
        esc_ins_remove(store);
        changed = true;
    }
    return changed;
}
