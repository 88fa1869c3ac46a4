/* vm/ir/clone.c: copies of IR, for compiling, inlining, splitting and resuming. The source must be tidy. */
#include "vm/ir/program.h"

static esc_ins *copy_ins(esc_builder *b, const esc_ins *ins) {
    esc_ins *copy = esc_emit(b, ins->op, ins->type, ins->arg_count, ins->args);
    copy->imm = ins->imm;
    copy->leaf = ins->leaf; /* and with it the rest of the union */
    copy->call = ins->call;
    copy->is_lossless = ins->is_lossless;
    copy->is_of_non_null = ins->is_of_non_null;
    copy->guess_depth = ins->guess_depth;
    bool allocates = ins->op == ESC_OP_NEW || ins->op == ESC_OP_CLONE;
    if (allocates && ins->site) copy->site = esc_site_copy(b->ir->program, ins->site, b->pos);
    return copy;
}

static void copy_block(const esc_block *block, esc_ir *to, const esc_pos *inlined_at, esc_copy_map map) {
    esc_builder b = {to, map.blocks[block->id]};
    for (uint32_t i = 0; i < block->params.count; i++)
        map.values[block->params.at[i]->id] = esc_block_add_param(to, b.block, block->params.at[i]->type);
    const esc_pos *last_pos = NULL;
    ESC_EACH_INS (ins, block) {
        if (ins->pos != last_pos)
            b.pos = inlined_at ? esc_pos_new(to->program, ins->pos->function, ins->pos->line, inlined_at) : ins->pos;
        last_pos = ins->pos;
        map.values[ins->id] = copy_ins(&b, ins);
    }
    ESC_EACH_EDGE (edge, (esc_block *)block) {
        esc_edge *copy = &b.block->edges[b.block->edge_count++];
        *copy = *edge;
        copy->from = b.block;
        if (map.blocks[edge->to->id]) copy->to = map.blocks[edge->to->id];
        copy->args.at = esc_arena_copy(&to->arena, edge->args.at, edge->args.count * sizeof(esc_ins *));
        copy->args.room = edge->args.count;
    }
}

esc_copy_map esc_ir_copy_blocks(esc_ir *from, const esc_bits *only, esc_ir *to, const esc_pos *inlined_at,
                                esc_arena *scratch) {
    uint32_t block_count = from->blocks.count;
    esc_copy_map map = {ESC_NEW(scratch, esc_ins *, from->value_count), ESC_NEW(scratch, esc_block *, block_count)};
    for (uint32_t id = 0; id < block_count; id++)
        if (!only || esc_bits_has(*only, id)) map.blocks[id] = esc_block_new(to);
    for (uint32_t id = 0; id < block_count; id++)
        if (map.blocks[id]) copy_block(from->blocks.at[id], to, inlined_at, map);

    /* The copies still name the source's values. Those that were copied too are now known. */
    for (uint32_t id = 0; id < block_count; id++) {
        if (!map.blocks[id]) continue;
        ESC_EACH_INS (ins, map.blocks[id])
            ESC_EACH_USE (use, ins)
                if (map.values[(*use)->id]) *use = map.values[(*use)->id];
    }
    return map;
}

esc_ir *esc_ir_clone(esc_ir *from, esc_copy_map *map, esc_arena *scratch) {
    esc_ir *to = esc_ir_new(from->program, from->function);
    *map = esc_ir_copy_blocks(from, NULL, to, NULL, scratch);
    esc_ir_tidy(to);
    return to;
}
