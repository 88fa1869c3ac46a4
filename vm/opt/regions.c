/* vm/opt/regions.c: copies part of a function, or enters it at a loop header, and then repairs SSA form.
 *
 * Either gives some values a second definition, which their uses know nothing of. Each such value is therefore demoted
 * to a variable first, so that edges can be rewired freely. Promoting the variables afterwards adds the block
 * parameters.
 *
 *     b1: x = add ...           b1: x = add ...; set v, x       b1': x' = add ...; set v, x'
 *     b2: return x        =>    b2: return (get v)
 *
 * This is LLVM's reg2mem followed by its mem2reg. */
#include "vm/opt/passes.h"

esc_copy_map esc_copy_region(esc_ir *ir, esc_bits region, esc_arena *scratch) {
    esc_bits shared = esc_bits_new(scratch, ir->value_count);
    for (uint32_t id = 0; id < ir->value_count; id++)
        ESC_EACH_USE (use, ir->values[id])
            if ((*use)->block != ir->values[id]->block && esc_bits_has(region, (*use)->block->id))
                esc_bits_add(shared, (*use)->id);
    esc_variables_demote(ir, shared, scratch);
    return esc_ir_copy_blocks(ir, &region, ir, NULL, scratch);
}

/* By predecessor, `repeats` says whose copy leads back to the copy of the merge. It may be NULL. */
static void redirect(esc_copy_map map, const esc_block *merge, const bool *is_chosen, const bool *repeats) {
    for (uint32_t p = 0; p < merge->preds.count; p++) {
        esc_edge *edge = merge->preds.at[p];
        esc_block *copied_from = map.blocks[edge->from->id];
        if (is_chosen[p]) edge->to = map.blocks[merge->id];
        /* An edge inside the region was copied too. Its copy follows it, so that a peeled turn leads to the old loop.
         */
        if (copied_from && !(repeats && repeats[p])) copied_from->edges[edge - edge->from->edges].to = edge->to;
    }
}

void esc_copy_for_edges(esc_optimiser *o, esc_block *merge, esc_bits region, const bool *is_chosen) {
    redirect(esc_copy_region(o->ir, region, &o->scratch), merge, is_chosen, NULL);
    esc_variables_promote(o->ir);
}

bool esc_block_copies_add(esc_optimiser *o, esc_block_copies *copies, esc_block *merge, const bool *is_chosen) {
    if (!copies->chosen) {
        copies->blocks = esc_bits_new(&o->scratch, o->ir->blocks.count);
        copies->chosen = ESC_NEW(&o->scratch, const bool *, o->ir->blocks.count);
    }
    for (uint32_t p = 0; p < merge->preds.count; p++)
        if (copies->chosen[merge->preds.at[p]->from->id]) return false;
    ESC_EACH_EDGE (edge, merge)
        if (copies->chosen[edge->to->id]) return false;
    esc_bits_add(copies->blocks, merge->id);
    copies->chosen[merge->id] = is_chosen;
    return true;
}

bool esc_block_copies_make(esc_optimiser *o, esc_block_copies copies) {
    if (!copies.chosen) return false;
    esc_copy_map map = esc_copy_region(o->ir, copies.blocks, &o->scratch);
    ESC_EACH_BIT (id, copies.blocks) redirect(map, o->ir->blocks.at[id], copies.chosen[id], NULL);
    esc_variables_promote(o->ir);
    return true;
}

bool esc_split_merge(esc_optimiser *o, const esc_ins *param, const bool *is_chosen, uint32_t most_size,
                     const esc_bits *live_in) {
    esc_block *merge = param->block;
    esc_bits region = esc_bits_new(&o->scratch, o->ir->blocks.count);
    uint32_t size = 0;
    ESC_EACH_BLOCK (block, o->ir) {
        if (block != merge && !esc_bits_has(live_in[block->id], param->id)) continue;
        esc_bits_add(region, block->id);
        size += esc_block_size(block);
    }
    if (size > most_size) return false;

    /* A loop that only carries the value round is copied whole: a peeled turn would bring it to this merge again. */
    bool *repeats = ESC_NEW(&o->scratch, bool, merge->preds.count);
    for (uint32_t p = 0; p < merge->preds.count; p++)
        repeats[p] = merge->preds.at[p]->args.at[esc_param_index(param)] == param;
    redirect(esc_copy_region(o->ir, region, &o->scratch), merge, is_chosen, repeats);
    esc_variables_promote(o->ir);
    return true;
}

esc_values esc_continuation_inputs(esc_ir *ir, esc_block *header) {
    esc_arena scratch = {0};
    esc_values inputs = {0};
    for (uint32_t i = 0; i < header->params.count; i++) ESC_PUSH(&ir->arena, inputs, header->params.at[i]);
    esc_bits live = esc_ir_liveness(ir, &scratch)[header->id];
    ESC_EACH_BIT (id, live)
        if (!esc_ins_is_constant(ir->values[id])) ESC_PUSH(&ir->arena, inputs, ir->values[id]);
    esc_arena_release(&scratch);
    return inputs;
}

/* On-stack replacement: makes a new entry that takes the values live at `header` as parameters, and jumps there. */
static void enter_at(esc_ir *ir, esc_block *header, esc_arena *scratch) {
    esc_bits live = esc_ir_liveness(ir, scratch)[header->id];
    const uint32_t *variables = esc_variables_demote(ir, live, scratch);

    esc_builder b = {ir, esc_block_new(ir), .pos = header->last->pos};
    esc_values args = {0};
    for (uint32_t i = 0; i < header->params.count; i++)
        ESC_PUSH(&ir->arena, args, esc_block_add_param(ir, b.block, header->params.at[i]->type));
    ESC_EACH_BIT (id, live) {
        const esc_ins *value = ir->values[id];
        esc_ins *given = esc_ins_is_constant(value) ? esc_emit(&b, value->op, value->type, 0, NULL)
                                                    : esc_block_add_param(ir, b.block, value->type);
        if (esc_ins_is_constant(value)) given->imm = value->imm;
        esc_variable_set(&b, variables[id], given);
    }
    esc_emit_jump(&b, header)->args = args;
    esc_ir_set_entry(ir, b.block);
    esc_variables_promote(ir);
}

esc_ir *esc_continue_at(esc_ir *ir, esc_block *header, esc_values *inputs) {
    esc_arena scratch = {0};
    esc_copy_map map;
    esc_ir *copy = esc_ir_clone(ir, &map, &scratch);
    if (header) {
        *inputs = esc_continuation_inputs(ir, header);
        enter_at(copy, map.blocks[header->id], &scratch); /* a copy numbers its values as the original does */
    }
    esc_arena_release(&scratch);
    return copy;
}
