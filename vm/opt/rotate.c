/* vm/opt/rotate.c: loop rotation, or inversion. It peels only the test at the top of a loop.
 *
 *     while i < n do body end    =>    if i < n then repeat body until not (i < n) end
 *
 * That leaves LLVM a loop with one way back, whose first loads are sure to run and so can be hoisted. It frees no
 * object. */
#include "vm/opt/loops.h"

/* Rotation copies the loop's header, so the header has to be small. This is the default of LLVM's
 * rotation-max-header-size, in instructions. */
enum { MAX_ROTATED_SIZE = 16 };

/* Whether `block` leaves the loop, by a branch to code that goes on, rather than to a trap or an exit. */
static bool leaves(const esc_loop *l, esc_block *block) {
    ESC_EACH_EDGE (edge, block)
        if (!esc_bits_has(l->body, edge->to->id) && !esc_block_is_dead_end(edge->to)) return true;
    return false;
}

static bool is_invariant(const esc_loop *l, const esc_ins *value) {
    bool is_computed = esc_ins_has(value, ESC_FX_PURE) && value->block == l->header;
    for (uint32_t i = 0; is_computed && i < value->arg_count; i++) is_computed = is_invariant(l, value->args[i]);
    return is_computed || !esc_bits_has(l->body, value->block->id);
}

static bool is_worth_rotating(const esc_loop *l) {
    esc_block *header = l->header;
    if (header->edge_count != 2) return false;

    /* A guess that cannot change is then made once, and folded away in the loop. */
    if (is_invariant(l, header->last->args[0])) return esc_block_is_dead_end(header->edges[1].to);

    /* A loop that already tests at its end would otherwise be rotated for ever. */
    for (uint32_t p = 0; p < header->preds.count; p++)
        if (esc_edge_is_backward(header->preds.at[p]) && leaves(l, header->preds.at[p]->from)) return false;
    return leaves(l, header);
}

bool esc_rotate_loops(esc_optimiser *o) {
    esc_block_copies copies = {0};
    ESC_EACH_BLOCK (header, o->ir) {
        esc_loop l;
        if (esc_block_size(header) > MAX_ROTATED_SIZE || esc_block_has_safepoint(header) ||
            !esc_loop_find(o, header, &l) || !is_worth_rotating(&l))
            continue;
        esc_block_copies_add(o, &copies, header, esc_loop_entries(o, header));
    }
    return esc_block_copies_make(o, copies);
}
