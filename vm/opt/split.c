/* vm/opt/split.c: splitting, or tail duplication, by class. A merge forgets what each side knew, so the code after it
 * is copied for one side.
 *
 * Where a variable may hold several classes and is then asked which, the copy knows the answer. Its calls can be
 * inlined, and the object need not escape. This is what frees the cursor that a guessed call returns: without it, the
 * cursor would merge with whatever the virtual call beside the guess returns.
 *
 *     if c then s = new Square             if c then s = new Square; call Square:area s
 *          else s = new Dot          =>         else s = new Dot;    call Dot:area s
 *     call_virtual area s
 *
 * One merge is split for one class at a time, and the simplifier makes the calls direct. */
#include "vm/opt/passes.h"

/* An input whose class is worth a copy: it may be a fresh object, and it does not come round a loop. */
static esc_ins *input_to_split(const esc_ins *param) {
    for (uint32_t p = 0; p < param->block->preds.count; p++) {
        const esc_edge *edge = param->block->preds.at[p];
        esc_ins *input = edge->args.at[esc_param_index(param)];
        if (esc_edge_is_backward(edge)) return NULL;
        if (esc_ins_class(input) && (input->op == ESC_OP_NEW || input->op == ESC_OP_PARAM)) return input;
    }
    return NULL;
}

bool esc_split_by_class(esc_optimiser *o) {
    esc_ir *ir = o->ir;
    if (!o->model->guessing.split_size || o->copies >= ESC_MAX_COPIES || esc_ir_size(ir) > ESC_MAX_GROWN_SIZE)
        return false;
    const esc_bits *live_in = NULL;
    ESC_EACH_VALUE (use, ir) {
        if (use->op != ESC_OP_CALL_VIRTUAL && use->op != ESC_OP_CLASS_ID) continue;
        esc_ins *param = use->args[0];
        if (param->op != ESC_OP_PARAM || esc_ins_class(param) || esc_block_is_exit(use->block)) continue;
        esc_ins *input = input_to_split(param);
        if (!input) continue;

        if (!live_in) live_in = esc_ir_liveness(ir, &o->scratch);
        if (o->model->guessing.splits_only_enumerators && !esc_enumerator_is_split(o, use, input, live_in)) continue;

        /* Every edge that brings this class goes to the copy. */
        const esc_block *merge = param->block;
        bool *is_chosen = ESC_NEW(&o->scratch, bool, merge->preds.count);
        for (uint32_t p = 0; p < merge->preds.count; p++)
            is_chosen[p] = esc_ins_class(merge->preds.at[p]->args.at[esc_param_index(param)]) == input->type;
        if (esc_split_merge(o, param, is_chosen, o->model->guessing.split_size, live_in)) {
            o->copies++;
            return true;
        }
        esc_bar_enumerator(o, input, use->pos, "this loop is too large to be copied for the guessed class");
    }
    return false;
}
