/* vm/ir/variables.c: variables (GET and SET), which let code be built or rewired without minding dominance, and
 * their promotion to SSA form.
 *
 *     b1: set v, x; jump b3           b1: jump b3(x)
 *     b2: set v, y; jump b3     =>    b2: jump b3(y)
 *     b3: return (get v)              b3(z): return z
 *
 * Every merge gets a parameter for each variable that is live there, without regard to dominance frontiers. Those that
 * merge nothing are trivial, and esc_ir_remove_trivial_params removes them. */
#include "vm/ir/ir.h"

uint32_t esc_variable_new(esc_ir *ir, esc_type *type) { return ESC_PUSH(&ir->arena, ir->variables, type); }

esc_ins *esc_variable_get(esc_builder *b, uint32_t variable) {
    esc_ins *get = esc_emit(b, ESC_OP_GET, b->ir->variables.at[variable], 0, NULL);
    get->variable = variable;
    return get;
}

void esc_variable_set(esc_builder *b, uint32_t variable, esc_ins *value) {
    ESC_EMIT(b, ESC_OP_SET, NULL, value)->variable = variable;
}

uint32_t *esc_variables_demote(esc_ir *ir, esc_bits values, esc_arena *scratch) {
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

/* By block id: the variables that may be read before they are set. A variable has many definitions, so this is the
 * classic backward data flow, to a fixed point. */
static esc_bits *live_variables(const esc_ir *ir, esc_arena *scratch) {
    uint32_t count = ir->variables.count;
    esc_bits *live = ESC_NEW(scratch, esc_bits, ir->blocks.count), *set = ESC_NEW(scratch, esc_bits, ir->blocks.count);
    ESC_EACH_BLOCK (block, ir) {
        live[block->id] = esc_bits_new(scratch, count);
        set[block->id] = esc_bits_new(scratch, count);
        ESC_EACH_INS (ins, block) {
            if (ins->op == ESC_OP_SET) esc_bits_add(set[block->id], (uint32_t)ins->variable);
            if (ins->op == ESC_OP_GET && !esc_bits_has(set[block->id], (uint32_t)ins->variable))
                esc_bits_add(live[block->id], (uint32_t)ins->variable);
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
            if (ins->op == ESC_OP_GET) esc_ins_replace(ins, current[ins->variable]);
            if (ins->op != ESC_OP_SET) continue;
            current[ins->variable] = ins->args[0];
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

/* Removing one may make another trivial, as in Braun and others' construction of SSA form. */
bool esc_ir_remove_trivial_params(esc_ir *ir) {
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
