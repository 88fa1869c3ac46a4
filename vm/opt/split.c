/* vm/opt/split.c: where one variable may hold objects of several classes, copies the code that uses it for one of
 * them. In the copy its class is known, so its calls can be inlined and the object need not escape. */
#include "vm/opt/passes.h"

static esc_type *known_class(const esc_ins *value) {
    return esc_type_is_object(value->type) && !esc_ins_is_null(value) ? value->type : NULL;
}

/* The share of a block's runs that come by `edge`, judged from the nearest branch above it. */
static float likelihood_of(const esc_edge *edge) {
    while (edge->from->edge_count == 1 && edge->from->preds.count == 1) edge = edge->from->preds.at[0];
    return edge->likelihood;
}

static bool is_usually_fresh(const esc_ins *value) {
    if (value->op != ESC_OP_PARAM) return value->op == ESC_OP_NEW;
    const esc_block *block = value->block;
    for (uint32_t p = 0; p < block->preds.count; p++) {
        const esc_edge *edge = block->preds.at[p];
        if (edge->args.at[value->id - block->params.at[0]->id]->op == ESC_OP_NEW && likelihood_of(edge) >= 0.5F)
            return true;
    }
    return false;
}

static esc_type *class_to_split(const esc_optimiser *o, const esc_ins *param, uint32_t index) {
    bool only_enumerators = o->model->guessing.splits_only_enumerators;
    if (only_enumerators && (!param->is_enumerator_guess || o->ir->code->replaces_loop)) return NULL;
    for (uint32_t p = 0; p < param->block->preds.count; p++) {
        const esc_edge *edge = param->block->preds.at[p];
        const esc_ins *input = edge->args.at[index];
        if (esc_edge_is_backward(edge)) return NULL;
        if (known_class(input) &&
            (only_enumerators ? is_usually_fresh(input) : input->op == ESC_OP_NEW || input->op == ESC_OP_PARAM))
            return input->type;
    }
    return NULL;
}

static bool split(esc_optimiser *o, esc_ins *param, uint32_t index, esc_type *class, const esc_bits *live_in) {
    esc_block *merge = param->block;
    esc_bits region = esc_bits_new(&o->scratch, o->ir->blocks.count);
    uint32_t size = 0;
    ESC_EACH_BLOCK (block, o->ir) {
        if (block != merge && !esc_bits_has(live_in[block->id], param->id)) continue;
        esc_bits_add(region, block->id);
        size += esc_block_size(block);
    }
    if (size > o->model->guessing.split_size) return false;
    bool *goes_to_copy = ESC_NEW(&o->scratch, bool, merge->preds.count);
    for (uint32_t p = 0; p < merge->preds.count; p++)
        goes_to_copy[p] = known_class(merge->preds.at[p]->args.at[index]) == class;

    esc_copy_map map = esc_copy_region(o->ir, region, &o->scratch);
    for (uint32_t p = 0; p < merge->preds.count; p++) {
        esc_edge *edge = merge->preds.at[p];
        esc_block *copied_from = map.blocks[edge->from->id];
        if (goes_to_copy[p]) edge->to = map.blocks[merge->id];
        if (copied_from) copied_from->edges[edge - edge->from->edges].to = edge->to;
    }
    esc_variables_promote(o->ir);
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
        uint32_t index = param->id - param->block->params.at[0]->id;
        esc_type *class = class_to_split(o, param, index);
        if (!class) continue;
        if (!live_in) live_in = esc_ir_liveness(ir, &o->scratch);
        if (split(o, param, index, class, live_in)) return true;
    }
    return false;
}
