/* vm/native/latches.c: one way back for a loop that filters.
 *
 * An element that is skipped goes straight back to the header, so the loop has two back edges. LLVM takes those for
 * two nested loops, and sets up the inner one again for every element that passes. With one latch it sees one loop. */
#include "vm/native/lower.h"

static bool skips_often(const esc_edge *edge) {
    const float least_likelihood = 0.15F; /* our choice: a rarer side is more like the end of an inner loop */
    const esc_edge *sides = edge->from->edges;
    return esc_edge_is_backward(edge) && edge->from->edge_count == 2 &&
           fminf(sides[0].likelihood, sides[1].likelihood) >= least_likelihood &&
           esc_loop_spans(edge->to, sides[edge == sides].to);
}

static bool filters(const esc_block *header) {
    uint32_t back_edges = 0, skips = 0;
    for (uint32_t p = 0; p < header->preds.count; p++) {
        back_edges += esc_edge_is_backward(header->preds.at[p]);
        skips += skips_often(header->preds.at[p]);
    }
    return back_edges > 1 && skips > 0;
}

esc_ll_target esc_ll_latch(esc_lowering *l, const esc_block *header, esc_ll_target entry) {
    if (!filters(header)) return entry;
    esc_ll_target latch = {esc_ll_block(l), ESC_NEW(&l->scratch, LLVMValueRef, header->params.count)};
    LLVMPositionBuilderAtEnd(l->b, latch.block);
    for (uint32_t i = 0; i < header->params.count; i++) {
        latch.phis[i] = LLVMBuildPhi(l->b, LLVMTypeOf(entry.phis[i]), "");
        LLVMAddIncoming(entry.phis[i], &latch.phis[i], &latch.block, 1);
    }
    LLVMBuildBr(l->b, entry.block);
    return latch;
}
