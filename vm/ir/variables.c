/* vm/ir/variables.c: variables (GET and SET), and the rewiring that they make simple.
 * A value that is about to get a second definition is put in a variable, and promoting restores SSA form. */
#include "vm/opt/passes.h"

#include <string.h>

uint32_t esc_variable_new(esc_ir *ir, esc_type *type) { return ESC_PUSH(&ir->arena, ir->variables, type); }

esc_ins *esc_variable_get(esc_builder *b, uint32_t variable) {
    esc_ins *get = esc_emit(b, ESC_OP_GET, b->ir->variables.at[variable], 0, NULL);
    get->imm.u = variable;
    return get;
}

void esc_variable_set(esc_builder *b, uint32_t variable, esc_ins *value) {
    ESC_EMIT(b, ESC_OP_SET, NULL, value)->imm.u = variable;
}

static esc_bits *live_variables(const esc_ir *ir, esc_arena *scratch) {
    uint32_t count = ir->variables.count;
    esc_bits *live = ESC_NEW(scratch, esc_bits, ir->blocks.count), *set = ESC_NEW(scratch, esc_bits, ir->blocks.count);
    ESC_EACH_BLOCK (block, ir) {
        live[block->id] = esc_bits_new(scratch, count);
        set[block->id] = esc_bits_new(scratch, count);
        ESC_EACH_INS (ins, block) {
            if (ins->op == ESC_OP_SET) esc_bits_add(set[block->id], (uint32_t)ins->imm.u);
            if (ins->op == ESC_OP_GET && !esc_bits_has(set[block->id], (uint32_t)ins->imm.u))
                esc_bits_add(live[block->id], (uint32_t)ins->imm.u);
        }
    }
    esc_bits passing = esc_bits_new(scratch, count);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t id = ir->blocks.count; id-- > 0;) {
            esc_live_at_end(ir->blocks.at[id], live, passing);
            for (uint32_t i = 0; i < passing.word_count; i++) passing.words[i] &= ~set[id].words[i];
            changed |= esc_bits_merge(live[id], passing);
        }
    }
    return live;
}

void esc_variables_promote(esc_ir *ir) {
    esc_arena scratch = {0};
    esc_ir_tidy(ir);
    const esc_bits *live = live_variables(ir, &scratch);
    esc_ins **current = ESC_NEW(&scratch, esc_ins *, ir->variables.count);
    /* A block with one predecessor is handed that one's values; any other takes parameters. */
    esc_values *handed = ESC_NEW(&scratch, esc_values, ir->blocks.count);
    ESC_EACH_BLOCK (block, ir) {
        esc_builder b = esc_build_before(ir, block->first);
        uint32_t next = 0;
        ESC_EACH_BIT (variable, live[block->id]) {
            esc_type *type = ir->variables.at[variable];
            current[variable] = block->preds.count == 0   ? esc_emit_zero(&b, type)
                                : block->preds.count == 1 ? handed[block->id].at[next++]
                                                          : esc_block_add_param(ir, block, type);
        }
        ESC_EACH_INS (ins, block) {
            if (ins->op == ESC_OP_GET) esc_ins_replace(ins, current[ins->imm.u]);
            if (ins->op != ESC_OP_SET) continue;
            current[ins->imm.u] = ins->args[0];
            esc_ins_remove(ins);
        }
        ESC_EACH_EDGE (edge, block) {
            ESC_EACH_BIT (variable, live[edge->to->id]) {
                if (edge->to->preds.count == 1)
                    ESC_PUSH(&scratch, handed[edge->to->id], current[variable]);
                else
                    ESC_PUSH(&ir->arena, edge->args, current[variable]);
            }
        }
    }
    ir->variables.count = 0;
    esc_arena_release(&scratch);
    esc_ir_tidy(ir);
}

/* Passes each of `values` through a variable wherever it is used outside its own block. Returns them by value id. */
static uint32_t *demote(esc_ir *ir, esc_bits values, esc_arena *scratch) {
    uint32_t count = ir->value_count, *variables = ESC_NEW(scratch, uint32_t, count);
    ESC_EACH_BIT (id, values) variables[id] = esc_variable_new(ir, ir->values[id]->type);
    for (uint32_t id = 0; id < count; id++) {
        esc_ins *ins = ir->values[id];
        esc_builder b = esc_build_before(ir, ins);
        ESC_EACH_USE (use, ins)
            if (esc_bits_has(values, (*use)->id) && (*use)->block != ins->block)
                *use = esc_variable_get(&b, variables[(*use)->id]);
    }
    ESC_EACH_BIT (id, values) {
        esc_builder b = esc_build_before(ir, ir->values[id]->block->last);
        esc_variable_set(&b, variables[id], ir->values[id]);
    }
    return variables;
}

esc_copy_map esc_copy_region(esc_ir *ir, esc_bits region, esc_arena *scratch) {
    esc_bits shared = esc_bits_new(scratch, ir->value_count);
    for (uint32_t id = 0; id < ir->value_count; id++)
        ESC_EACH_USE (use, ir->values[id])
            if ((*use)->block != ir->values[id]->block && esc_bits_has(region, (*use)->block->id))
                esc_bits_add(shared, (*use)->id);
    demote(ir, shared, scratch);
    return esc_ir_copy_blocks(ir, &region, ir, NULL, scratch);
}

void esc_copy_for_edges(esc_optimiser *o, esc_block *merge, esc_bits region, const bool *is_chosen) {
    esc_copy_map map = esc_copy_region(o->ir, region, &o->scratch);
    for (uint32_t p = 0; p < merge->preds.count; p++) {
        esc_edge *edge = merge->preds.at[p];
        esc_block *copied_from = map.blocks[edge->from->id];
        if (is_chosen[p]) edge->to = map.blocks[merge->id];
        if (copied_from) copied_from->edges[edge - edge->from->edges].to = edge->to;
    }
    esc_variables_promote(o->ir);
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

static void enter_at(esc_ir *ir, esc_block *header, esc_arena *scratch) {
    esc_bits live = esc_ir_liveness(ir, scratch)[header->id];
    const uint32_t *variables = demote(ir, live, scratch);
    esc_builder b = {ir, esc_block_new(ir), .pos = header->last->pos};
    esc_values args = {0};
    for (uint32_t i = 0; i < header->params.count; i++)
        ESC_PUSH(&ir->arena, args, esc_block_add_param(ir, b.block, header->params.at[i]->type));
    ESC_EACH_BIT (id, live) {
        const esc_ins *value = ir->values[id];
        esc_ins *given = esc_ins_is_constant(value) ? esc_emit(&b, value->op, value->type, 0, NULL)
                                                    : esc_block_add_param(ir, b.block, value->type);
        given->imm = value->imm;
        esc_variable_set(&b, variables[id], given);
    }
    esc_emit_jump(&b, header)->args = args;
    esc_block *old_entry = ir->blocks.at[0];
    old_entry->id = b.block->id;
    ir->blocks.at[old_entry->id] = old_entry;
    b.block->id = 0;
    ir->blocks.at[0] = b.block;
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
