#include "vm/opt/loops.h"

bool esc_loop_find(esc_optimiser *o, esc_block *header, esc_loop *found) {
    if (!esc_block_is_loop_header(header)) return false;
    *found = (esc_loop){header, header->preds.at[0], header->preds.at[header->preds.count - 1],
                        esc_bits_new(&o->scratch, o->ir->blocks.count)};
    esc_bits_add(found->body, header->id);

    /* The body is whatever reaches a back edge without passing the header. */
    esc_blocks stack = {0};
    for (uint32_t p = 0; p < header->preds.count; p++)
        if (esc_edge_is_backward(header->preds.at[p])) ESC_PUSH(&o->scratch, stack, header->preds.at[p]->from);
    while (stack.count) {
        const esc_block *block = stack.at[--stack.count];
        if (esc_bits_has(found->body, block->id)) continue;
        if (!esc_block_dominates(header, block)) return false; /* a goto enters it from the side */
        esc_bits_add(found->body, block->id);
        for (uint32_t p = 0; p < block->preds.count; p++) ESC_PUSH(&o->scratch, stack, block->preds.at[p]->from);
    }
    return true;
}

const bool *esc_loop_entries(esc_optimiser *o, const esc_block *header) {
    bool *enters = ESC_NEW(&o->scratch, bool, header->preds.count);
    for (uint32_t p = 0; p < header->preds.count; p++) enters[p] = !esc_edge_is_backward(header->preds.at[p]);
    return enters;
}

void esc_loop_peel(esc_optimiser *o, esc_block *header, esc_bits region) {
    esc_copy_for_edges(o, header, region, esc_loop_entries(o, header));
}
