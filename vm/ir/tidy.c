/* vm/ir/tidy.c: renews all that is derived from the control-flow graph, after a pass has edited it.
 *
 * Blocks are numbered in reverse postorder, and values in the order of their blocks. So a definition has a lower id
 * than its uses, a block has a higher one than its dominator, and only an edge that closes a cycle leads to a lower or
 * equal id. */
#include "vm/ir/ir.h"

/* A depth-first search. A block's `visits` are 0 until it is found, and then one more than the edges followed from it.
 */
static void order_blocks(esc_ir *ir, esc_arena *scratch) {
    uint32_t total = ir->blocks.count, depth = 0, done = 0;
    esc_block **stack = ESC_NEW(scratch, esc_block *, total), **postorder = ESC_NEW(scratch, esc_block *, total);
    uint8_t *visits = ESC_NEW(scratch, uint8_t, total);
    stack[depth++] = ir->blocks.at[0];
    visits[0] = 1;
    while (depth) {
        esc_block *block = stack[depth - 1];
        if (visits[block->id] > block->edge_count) {
            postorder[done++] = stack[--depth];
            continue;
        }
        /* The last edge first, so that the true side of a branch comes first in the order. */
        esc_block *next = block->edges[block->edge_count - visits[block->id]++].to;
        if (visits[next->id]) continue;
        visits[next->id] = 1;
        stack[depth++] = next;
    }

    ir->blocks.count = done;
    for (uint32_t i = 0; i < done; i++) {
        esc_block *block = ir->blocks.at[i] = postorder[done - 1 - i];
        block->id = i;
        block->preds.count = 0;
        block->dominator = NULL;
    }
}

static esc_block *common_dominator(esc_block *a, esc_block *b) {
    while (a != b) {
        while (a->id > b->id) a = a->dominator;
        while (b->id > a->id) b = b->dominator;
    }
    return a;
}

/* Cooper, Harvey and Kennedy's iterative algorithm: a block's immediate dominator is the nearest common one of those
 * predecessors that have been reached so far. */
static void find_dominators(esc_ir *ir) {
    for (bool changed = true; changed;) {
        changed = false;
        ESC_EACH_BLOCK (block, ir) {
            esc_block *dominator = NULL;
            for (uint32_t i = 0; i < block->preds.count; i++) {
                esc_block *pred = block->preds.at[i]->from;
                if (pred->id == 0 || pred->dominator) dominator = dominator ? common_dominator(dominator, pred) : pred;
            }
            changed |= dominator != block->dominator;
            block->dominator = dominator;
        }
    }
}

/* In preorder a subtree is a run of numbers, which makes dominance a test of a range. */
static void number_dominator_tree(esc_ir *ir) {
    ESC_EACH_BLOCK (block, ir) block->dominated_count = 0;
    /* A block comes after its dominator, so going backwards finishes each subtree before its root. */
    for (uint32_t id = ir->blocks.count; id-- > 1;) {
        esc_block *block = ir->blocks.at[id];
        block->preorder = block->dominator->dominated_count + 1; /* relative to its dominator's, so far */
        block->dominator->dominated_count += block->dominated_count + 1;
    }
    ESC_EACH_BLOCK (block, ir) block->preorder = block->dominator ? block->preorder + block->dominator->preorder : 0;
}

static void drop_replaced_params(esc_block *block) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->params.count; i++) {
        if (block->params.at[i]->replacement) continue;
        for (uint32_t p = 0; p < block->preds.count; p++)
            block->preds.at[p]->args.at[kept] = block->preds.at[p]->args.at[i];
        block->params.at[kept++] = block->params.at[i];
    }
    block->params.count = kept;
    for (uint32_t p = 0; p < block->preds.count; p++) block->preds.at[p]->args.count = kept;
}

void esc_ir_tidy(esc_ir *ir) {
    esc_arena scratch = {0};
    order_blocks(ir, &scratch);
    esc_arena_release(&scratch);
    ESC_EACH_BLOCK (block, ir)
        ESC_EACH_EDGE (edge, block) ESC_PUSH(&ir->arena, edge->to->preds, edge);
    find_dominators(ir);
    number_dominator_tree(ir);
    ESC_EACH_BLOCK (block, ir) drop_replaced_params(block);

    if (ir->value_count > ir->value_room) {
        ir->value_room = ir->value_count * 2;
        ir->values = ESC_NEW(&ir->arena, esc_ins *, ir->value_room);
    }
    uint32_t count = 0;
    ESC_EACH_BLOCK (block, ir) {
        for (uint32_t i = 0; i < block->params.count; i++) ir->values[count++] = block->params.at[i];
        ESC_EACH_INS (ins, block) {
            ir->values[count++] = ins;
            ESC_EACH_USE (use, ins) *use = esc_ins_resolve(*use);
        }
    }
    for (uint32_t id = 0; id < count; id++) ir->values[id]->id = id;
    ir->value_count = count;
    ir->prepared = NULL;
}
