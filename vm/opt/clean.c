/* vm/opt/clean.c: dead values, parameters that merge nothing, and jumps that lead straight on. */
#include "vm/opt/passes.h"

static bool same_value(const esc_ins *a, const esc_ins *b) {
    return a == b || (esc_ins_is_null(a) && esc_ins_is_null(b));
}

static esc_ins *only_input(const esc_block *block, uint32_t index) {
    esc_ins *param = block->params.at[index], *only = NULL;
    for (uint32_t p = 0; p < block->preds.count; p++) {
        esc_ins *input = esc_ins_resolve(block->preds.at[p]->args.at[index]);
        if (input == param) continue;
        if (only && !same_value(input, only)) return NULL;
        if (!only) only = input;
    }
    return only;
}

static bool remove_trivial_params(esc_ir *ir) {
    bool any = false;
    for (bool changed = true; changed; any |= changed) {
        changed = false;
        ESC_EACH_BLOCK (block, ir) {
            for (uint32_t i = 0; i < block->params.count; i++) {
                esc_ins *only = block->params.at[i]->replacement ? NULL : only_input(block, i);
                if (only) esc_ins_replace(block->params.at[i], only), changed = true;
            }
        }
    }
    return any;
}

static bool remove_dead_values(esc_ir *ir, esc_arena *scratch) {
    bool *is_used = ESC_NEW(scratch, bool, ir->value_count), changed = false;
    esc_ins **stack = ESC_NEW(scratch, esc_ins *, ir->value_count);
    uint32_t depth = 0;
#define USE(value) (is_used[(value)->id] ? 0 : (is_used[(value)->id] = true, stack[depth++] = (value)))
    for (uint32_t id = 0; id < ir->value_count; id++)
        if (esc_ins_has(ir->values[id], ESC_FX_EFFECT) || id < ir->blocks.at[0]->params.count)
            (void)USE(ir->values[id]);
    while (depth) {
        const esc_ins *ins = stack[--depth];
        const esc_block *block = ins->block;
        for (uint32_t i = 0; i < ins->arg_count; i++) (void)USE(ins->args[i]);
        for (uint32_t p = 0; ins->op == ESC_OP_PARAM && p < block->preds.count; p++)
            (void)USE(block->preds.at[p]->args.at[ins->id - block->params.at[0]->id]);
    }
    for (uint32_t id = 0; id < ir->value_count; id++) {
        if (is_used[id]) continue;
        esc_ins_replace(ir->values[id], ir->values[id]->block->last); /* nothing is left to look at the replacement */
        changed = true;
    }
    return changed;
}

static bool only_jumps(const esc_block *block) {
    return block->first->op == ESC_OP_JUMP && !block->params.count && block->edges[0].to != block;
}

static bool skip_empty_blocks(esc_ir *ir) {
    bool changed = false;
    ESC_EACH_BLOCK (block, ir) {
        ESC_EACH_EDGE (edge, block) {
            if (!only_jumps(edge->to) || only_jumps(edge->to->edges[0].to)) continue;
            const esc_edge *onward = &edge->to->edges[0];
            uint32_t count = onward->args.count;
            edge->args =
                (esc_values){esc_arena_copy(&ir->arena, onward->args.at, count * sizeof(esc_ins *)), count, count};
            edge->to = onward->to;
            changed = true;
        }
    }
    return changed;
}

/* An exit keeps a block of its own, because passes take all of such a block as cold. */
static bool join_blocks(esc_ir *ir) {
    bool changed = false;
    ESC_EACH_BLOCK (block, ir) {
        while (block->last && block->last->op == ESC_OP_JUMP) {
            esc_block *next = block->edges[0].to;
            if (next->preds.count != 1 || next->params.count || esc_block_is_exit(next)) break;
            esc_block_remove_end(block);
            esc_block_move_tail(next->first, block);
            changed = true;
        }
    }
    return changed;
}

bool esc_clean(esc_ir *ir) {
    esc_arena scratch = {0};
    bool any = false;
    esc_ir_tidy(ir);
    if (remove_trivial_params(ir)) any = true, esc_ir_tidy(ir);
    if (remove_dead_values(ir, &scratch)) any = true, esc_ir_tidy(ir);
    if (join_blocks(ir)) any = true, esc_ir_tidy(ir);
    if (skip_empty_blocks(ir)) any = true, esc_ir_tidy(ir);
    esc_arena_release(&scratch);
    return any;
}
