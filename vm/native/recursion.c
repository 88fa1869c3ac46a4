/* vm/native/recursion.c: partial inlining of a recursive function's base cases, where it calls itself.
 *
 * Most calls in a recursion are base cases, and return without another. A copy of the paths that lead to those is
 * inlined. On any other path the copy gives up, before it has changed anything, and makes the real call.
 *
 *     depth(node.left)    =>    if node.left == nil then 0 else depth(node.left)
 *
 * Placement was settled earlier, so the same objects are made either way. */
#include "vm/native/lower.h"
#include "vm/opt/passes.h"

enum { MAX_COPIED_SIZE = 400 }; /* of all the copies in one function */

bool esc_ll_calls_itself(const esc_ir *ir, const esc_ins *ins) {
    return ins->op == ESC_OP_CALL && ins->callee == ir->function && !ir->code->replaces_loop;
}

void esc_ll_prefetch_walk(esc_lowering *l, const esc_ins *call) {
    enum { AHEAD_BYTES = 8192 };
    for (uint32_t i = 0; i < call->arg_count; i++)
        if (esc_ins_is_ref(call->args[i]) && call->args[i]->op == ESC_OP_LOAD)
            esc_ll_prefetch(l, esc_ll_get(l, call->args[i]), AHEAD_BYTES, false);
}

/* Most calls in a recursion do little, and saving registers that the caller has no use for would be much of that. But
 * a loop of calls would have to save its own in every turn. A loop's blocks are numbered between its two ends. */
bool esc_ll_is_lean(const esc_ir *ir) {
    uint32_t loop_end = 0;
    ESC_EACH_BLOCK (block, ir) {
        for (uint32_t p = 0; p < block->preds.count; p++)
            loop_end = (uint32_t)esc_max(loop_end, block->preds.at[p]->from->id + 1);
        ESC_EACH_INS (ins, block)
            if (esc_ins_is_call(ins) && block->id < loop_end) return false;
    }
    return esc_has_recursed(ir->function);
}

/* Whether the block changes nothing, so that the real call may repeat it. */
static bool can_run_again(const esc_block *block) {
    ESC_EACH_INS (ins, block)
        if (esc_ins_has(ins, ESC_FX_EFFECT) && !esc_ins_has(ins, ESC_FX_ENDS) && !esc_ins_is_check(ins)) return false;
    return true;
}

/* By block id: whether it is sure to end the call without a loop or another call. */
static bool *find_endings(const esc_ir *ir, esc_arena *scratch) {
    bool *ends = ESC_NEW(scratch, bool, ir->blocks.count);
    for (uint32_t id = ir->blocks.count; id-- > 0;) {
        esc_block *block = ir->blocks.at[id];
        bool is_ending = true;
        ESC_EACH_INS (ins, block) is_ending &= !esc_ins_is_call(ins);
        ESC_EACH_EDGE (edge, block) is_ending &= ends[edge->to->id];
        ends[id] = is_ending;
    }
    return ends;
}

const bool *esc_ll_base_cases(const esc_ir *ir, esc_arena *scratch) {
    const bool *ends = find_endings(ir, scratch);
    bool *is_copied = ESC_NEW(scratch, bool, ir->blocks.count);
    float *shares = ESC_NEW(scratch, float, ir->blocks.count), returning_share = 0; /* of the calls */
    shares[0] = 1;
    uint32_t size = 0, calls = 0;
    ESC_EACH_BLOCK (block, ir) {
        bool is_reached = block->id == 0, is_loop = esc_block_is_loop_header(block);
        for (uint32_t p = 0; p < block->preds.count; p++) is_reached |= is_copied[block->preds.at[p]->from->id];
        ESC_EACH_INS (ins, block) calls += esc_ll_calls_itself(ir, ins);
        if (!is_reached || !(ends[block->id] || (!is_loop && can_run_again(block)))) continue;
        is_copied[block->id] = true;
        if (block->last->op == ESC_OP_RETURN) returning_share += shares[block->id];
        ESC_EACH_EDGE (edge, block)
            shares[edge->to->id] += shares[block->id] * (block->edge_count == 1 ? 1 : edge->likelihood);
        size += esc_block_size(block);
    }
    const float least_share = 0.1F; /* the other calls pay for the copy's tests twice */
    return calls && returning_share >= least_share && size * calls <= MAX_COPIED_SIZE ? is_copied : NULL;
}
