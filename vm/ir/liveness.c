/* vm/ir/liveness.c: liveness analysis, by path exploration. The IR must be tidy.
 *
 * A value is live wherever some path leads to a use of it without passing its definition. In SSA form there is one
 * definition, so it is enough to walk up from each use until that is met, with no iteration to a fixed point.
 *
 *     b0: x = ...; jump b1
 *     b1: branch c, b1, b2       x is live into b1
 *     b2: return x               and into b2
 *
 * An edge's argument is a use in the block that the edge leaves. */
#include "vm/ir/program.h"

#include <string.h>

void esc_live_at_end(const esc_block *block, const esc_bits *live_in, esc_bits live) {
    memset(live.words, 0, live.word_count * sizeof *live.words);
    for (uint32_t i = 0; i < block->edge_count; i++) esc_bits_merge(live, live_in[block->edges[i].to->id]);
}

static void step_back(const esc_ins *ins, esc_bits live) {
    esc_bits_remove(live, ins->id);
    ESC_EACH_USE (use, ins) esc_bits_add(live, (*use)->id);
}

/* Walks up from one use to the definition, so the work is the size of the answer. */
static void live_into(const esc_ins *value, esc_block *block, esc_bits *live_in, esc_block **stack) {
    uint32_t depth = 0;
    if (block == value->block || esc_bits_has(live_in[block->id], value->id)) return;
    esc_bits_add(live_in[block->id], value->id);
    stack[depth++] = block;
    while (depth) {
        block = stack[--depth];
        for (uint32_t i = 0; i < block->preds.count; i++) {
            esc_block *pred = block->preds.at[i]->from;
            if (pred == value->block || esc_bits_has(live_in[pred->id], value->id)) continue;
            esc_bits_add(live_in[pred->id], value->id);
            stack[depth++] = pred;
        }
    }
}

esc_bits *esc_ir_liveness(const esc_ir *ir, esc_arena *scratch) {
    esc_bits *live_in = ESC_NEW(scratch, esc_bits, ir->blocks.count);
    esc_block **stack = ESC_NEW(scratch, esc_block *, ir->blocks.count);
    ESC_EACH_BLOCK (block, ir) live_in[block->id] = esc_bits_new(scratch, ir->value_count);
    ESC_EACH_BLOCK (block, ir)
        ESC_EACH_INS (ins, block)
            ESC_EACH_USE (use, ins) live_into(*use, block, live_in, stack);
    return live_in;
}

esc_values *esc_ir_roots(const esc_ir *ir, esc_arena *scratch) {
    esc_values *roots = ESC_NEW(scratch, esc_values, ir->value_count);
    esc_bits *live_in = esc_ir_liveness(ir, scratch), live = esc_bits_new(scratch, ir->value_count);
    ESC_EACH_BLOCK (block, ir) {
        esc_live_at_end(block, live_in, live);
        for (const esc_ins *ins = block->last; ins; ins = ins->previous) {
            esc_bits_remove(live, ins->id);
            /* An operand is usually dead by the time of a collection, but CLONE reads its own after it has allocated.
             */
            if (ins->op == ESC_OP_CLONE) esc_bits_add(live, ins->args[0]->id);
            if (esc_ins_has(ins, ESC_FX_SAFEPOINT)) {
                ESC_EACH_BIT (id, live)
                    if (esc_ins_is_ref(ir->values[id]) && !esc_ins_is_constant(ir->values[id]))
                        ESC_PUSH(scratch, roots[ins->id], ir->values[id]);
            }
            step_back(ins, live);
        }
    }
    return roots;
}
