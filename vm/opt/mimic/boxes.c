/* vm/opt/mimic/boxes.c: the boxes that .NET never makes. It needs no escape analysis for them, but matches a pattern as
 * it reads one method: a box that is at once unboxed, or called through an interface, becomes a struct in the frame.
 *
 *     b = new Box heap; call Box:area b      =>      b = new Box; call Box:area b
 *
 * The method need not be inlined, since it is given the struct in place and never sees the box. */
#include "vm/opt/passes.h"

static bool is_operand(const esc_ins *ins, const esc_ins *value, uint32_t first) {
    for (uint32_t i = first; i < ins->arg_count; i++)
        if (ins->args[i] == value) return true;
    return false;
}

/* Whether the expression that `value` is part of starts with it. A static needs no operand of its own in IL. */
static bool is_evaluated_first(const esc_ins *value) {
    for (const esc_ins *ins = value->next; ins && esc_pos_in_one_call(ins->pos, value->pos); ins = ins->next) {
        if (is_operand(ins, value, 1)) return ins->args[0]->op == ESC_OP_INSTANCE;
        if (is_operand(ins, value, 0)) value = ins;
    }
    return true;
}

static bool is_interface_call(const esc_ins *ins, const esc_ins *box) {
    return ins->op == ESC_OP_CALL && ins->callee->selector && box->type->inner->kind == ESC_T_STRUCT;
}

static bool is_used_on_the_spot(const esc_ir *ir, const esc_ins *box) {
    const esc_ins *reader = NULL;
    for (uint32_t id = box->id; id < ir->value_count; id++) {
        const esc_ins *ins = ir->values[id];
        ESC_EACH_USE (use, ins) {
            if (*use != box) continue;
            bool reads = ins->op == ESC_OP_LOAD || is_interface_call(ins, box);
            if (!(reads || ins->op == ESC_OP_STORE) || use != ins->args) return false;
            if (ins->block != box->block || !esc_pos_in_one_call(ins->pos, box->pos)) return false;
            if (reader && (esc_ins_is_call(reader) || esc_ins_is_call(ins))) return false;
            if (reads) reader = ins;
        }
    }

    /* A variable hides the box from the pattern. C#'s compiler leaves one out if it is read once, with no other operand
     * pending. */
    uint32_t reads = box->site->origin->variable_reads;
    return !reader || reads == 0 || (reads == 1 && is_evaluated_first(reader));
}

bool esc_drop_boxes(esc_optimiser *o) {
    bool changed = false;
    for (uint32_t id = 0; o->model->scalars.drops_unboxed && id < o->ir->value_count; id++) {
        esc_ins *box = o->ir->values[id];
        if (box->op != ESC_OP_NEW || !box->site || box->type->kind != ESC_T_BOX || !is_used_on_the_spot(o->ir, box))
            continue;
        box->site->placement = ESC_AS_SCALARS;
        box->site->reason = ESC_WHY_UNUSED;
        box->site->code = o->ir->code;
        box->site = NULL;
        changed = true;
    }
    return changed;
}
