/* vm/opt/split.c: undoes a merge that loses what each side knew, by copying the code after it for one side.
 * Where a variable may hold several classes, the copy knows its class, so its calls can be inlined and the object need
 * not escape. Where a fresh object meets one from elsewhere and is only read, the copy has it to itself. Where an
 * inlined test such as move_next() returns true or false, the copy knows which way it goes. */
#include "vm/opt/mimic/forwarding.h"

enum { MAX_THREADED_SIZE = 6, MAX_THREADED_JUMPS = 100, MAX_READING_SIZE = 400 };

static esc_type *known_class(const esc_ins *value) {
    return esc_type_is_object(value->type) && !esc_ins_is_null(value) ? value->type : NULL;
}

/* An input whose class is worth a copy. */
static esc_ins *input_to_split(const esc_ins *param) {
    for (uint32_t p = 0; p < param->block->preds.count; p++) {
        const esc_edge *edge = param->block->preds.at[p];
        esc_ins *input = edge->args.at[esc_param_index(param)];
        if (esc_edge_is_backward(edge)) return NULL;
        if (known_class(input) && (input->op == ESC_OP_NEW || input->op == ESC_OP_PARAM)) return input;
    }
    return NULL;
}

/* Copies the code in which `param` is live, for the chosen edges. */
static bool split(esc_optimiser *o, const esc_ins *param, const bool *is_chosen, uint32_t most_size,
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
    esc_copy_for_edges(o, merge, region, is_chosen);
    o->copies++;
    return true;
}

bool esc_split_by_class(esc_optimiser *o) {
    esc_ir *ir = o->ir;
    if (!o->model->guessing.split_size || o->copies >= ESC_MAX_COPIES || esc_ir_size(ir) > ESC_MAX_GROWN_SIZE)
        return false;
    const esc_bits *live_in = NULL;
    for (uint32_t id = 0; id < ir->value_count; id++) {
        const esc_ins *use = ir->values[id];
        if (use->op != ESC_OP_CALL_VIRTUAL && use->op != ESC_OP_CLASS_ID) continue;
        esc_ins *param = use->args[0];
        if (param->op != ESC_OP_PARAM || known_class(param) || esc_block_is_exit(use->block)) continue;
        esc_ins *input = input_to_split(param);
        if (!input) continue;
        if (!live_in) live_in = esc_ir_liveness(ir, &o->scratch);
        if (o->model->guessing.splits_only_enumerators && !esc_enumerator_is_split(o, use, input, live_in)) continue;
        const esc_block *merge = param->block;
        bool *is_chosen = ESC_NEW(&o->scratch, bool, merge->preds.count);
        for (uint32_t p = 0; p < merge->preds.count; p++)
            is_chosen[p] = known_class(merge->preds.at[p]->args.at[esc_param_index(param)]) == input->type;
        if (split(o, param, is_chosen, o->model->guessing.split_size, live_in)) return true;
        esc_bar_enumerator(o, input, use->pos, "this loop is too large to be copied for the guessed class");
    }
    return false;
}

static bool is_only_read(esc_optimiser *o, const esc_ins *param) {
    for (uint32_t id = param->id; id < o->ir->value_count; id++) {
        const esc_ins *ins = o->ir->values[id];
        if (ins->op == ESC_OP_PARAM || esc_block_is_exit(ins->block)) continue;
        ESC_EACH_USE (use, ins) {
            if (*use != param || ins->op == ESC_OP_CHECK_NULL) continue;
            if (ins->op == ESC_OP_EQ ? !esc_ins_is_null(ins->args[1])
                                     : ins->op != ESC_OP_LOAD || esc_read_disturbance(o, ins))
                return false;
        }
    }
    return true;
}

/* The edges by which a fresh object reaches `param`, if others bring it one from elsewhere. */
static bool *fresh_among_others(esc_optimiser *o, const esc_ins *param) {
    const esc_block *merge = param->block;
    if (esc_block_is_loop_header(merge)) return NULL;
    bool *is_fresh = ESC_NEW(&o->scratch, bool, merge->preds.count), has_fresh = false, has_other = false;
    for (uint32_t p = 0; p < merge->preds.count; p++) {
        const esc_ins *input = merge->preds.at[p]->args.at[esc_param_index(param)];
        is_fresh[p] = input->op == ESC_OP_NEW && input->site && input->type->kind != ESC_T_ARRAY;
        has_fresh |= is_fresh[p];
        has_other |= input->op != ESC_OP_NEW && !esc_ins_is_null(input);
    }
    return has_fresh && has_other ? is_fresh : NULL;
}

bool esc_split_reads(esc_optimiser *o) {
    if (!o->model->scalars.enabled || o->model->scalars.merges != ESC_MERGE_READ_ONLY || o->copies >= ESC_MAX_COPIES)
        return false;
    for (uint32_t id = 0; id < o->ir->value_count; id++) {
        const esc_ins *param = o->ir->values[id];
        if (param->op != ESC_OP_PARAM || !esc_ins_is_ref(param) || esc_block_is_exit(param->block)) continue;
        const bool *is_fresh = fresh_among_others(o, param);
        if (is_fresh && is_only_read(o, param) &&
            split(o, param, is_fresh, MAX_READING_SIZE, esc_ir_liveness(o->ir, &o->scratch)))
            return true;
    }
    return false;
}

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
    ESC_EACH_BLOCK (block, o->ir) {
        const esc_ins *param = tested_param(block), *constant = NULL;
        if (!param) continue;
        bool *is_chosen = ESC_NEW(&o->scratch, bool, block->preds.count);
        for (uint32_t p = 0; p < block->preds.count; p++) {
            const esc_ins *input = block->preds.at[p]->args.at[esc_param_index(param)];
            if (!constant && input->op == ESC_OP_CONST) constant = input;
            is_chosen[p] = input == constant;
        }
        if (!constant) continue;
        esc_bits region = esc_bits_new(&o->scratch, o->ir->blocks.count);
        esc_bits_add(region, block->id);
        esc_copy_for_edges(o, block, region, is_chosen);
        o->threaded_jumps++;
        return true;
    }
    return false;
}
