/* vm/opt/thread.c: jump threading. A path that already knows how a branch will go is given its own copy of it, which
 * the simplifier then folds.
 *
 * An inlined test such as move_next() leaves this shape behind. Until it is threaded, whatever the test set on its true
 * side is merged with what it left on the false side, and the loop's body cannot tell them apart.
 *
 *     if i < n then more = true             if i < n then goto body
 *              else more = false      =>             else goto done
 *     if more then goto body else goto done
 */
#include "vm/opt/passes.h"

/* Each threaded jump copies the block, so it may have only a few instructions: six is also the default of LLVM's
 * jump-threading-threshold. The count of jumps in one compilation is our own guard on compile time. */
enum { MAX_THREADED_SIZE = 6, MAX_THREADED_JUMPS = 100 };

/* The parameter that a block does little but branch on. */
static const esc_ins *tested_param(const esc_block *block) {
    if (block->edge_count != 2 || block->preds.count < 2 || esc_block_size(block) > MAX_THREADED_SIZE) return NULL;
    if (esc_block_has_safepoint(block) || esc_block_is_loop_header(block)) return NULL;
    const esc_ins *condition = block->last->args[0];
    if (condition->op == ESC_OP_NOT) condition = condition->args[0];
    return condition->op == ESC_OP_PARAM && condition->block == block ? condition : NULL;
}

bool esc_thread_jumps(esc_optimiser *o) {
    if (o->threaded_jumps >= MAX_THREADED_JUMPS || esc_ir_size(o->ir) > ESC_MAX_GROWN_SIZE) return false;
    esc_block_copies copies = {0};
    ESC_EACH_BLOCK (block, o->ir) {
        const esc_ins *param = tested_param(block), *constant = NULL;
        if (!param || o->threaded_jumps >= MAX_THREADED_JUMPS) continue;

        /* Each constant exists once, so the edges that bring the same one have the same input. */
        bool *is_chosen = ESC_NEW(&o->scratch, bool, block->preds.count);
        for (uint32_t p = 0; p < block->preds.count; p++) {
            const esc_ins *input = block->preds.at[p]->args.at[esc_param_index(param)];
            if (!constant && input->op == ESC_OP_CONST) constant = input;
            is_chosen[p] = input == constant;
        }
        if (constant) o->threaded_jumps += esc_block_copies_add(o, &copies, block, is_chosen);
    }
    return esc_block_copies_make(o, copies);
}
