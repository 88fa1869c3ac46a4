/* vm/opt/mimic/late_unrolling.c: how long a loop may be, if HotSpot is to free an array by unrolling it.
 *
 * It unrolls only the shortest loops before its escape analysis. After that, an array goes only if forwarding its
 * stores to its loads leaves it with no use. Anything that can deoptimise or collect while it is alive is such a use.
 *
 *     for k = 0, 7 do a[k] = k end; return a[2]              goes
 *     for k = 0, 7 do a[k] = k end; f(); return a[2]         stays */
#include "vm/opt/loops.h"
#include "vm/opt/mimic/forwarding.h"

static bool is_check(const esc_ins *ins) { return ins->op == ESC_OP_CHECK || ins->op == ESC_OP_CHECK_NULL; }

/* Whether a check comes between the array's making and a store that fills it. */
static bool is_checked_while_filled(const esc_ins *array) {
    bool has_check = false;
    for (const esc_ins *ins = array->next; ins; ins = ins->next) {
        has_check |= is_check(ins);
        if (has_check && ins->op == ESC_OP_STORE && ins->args[0] == array) return true;
    }
    return false;
}

/* Java makes an array literal before its elements, so their checks find it alive. A script's are evaluated first. */
static bool has_checked_elements(const esc_optimiser *o, const esc_ins *array) {
    if (!o->program->front) return is_checked_while_filled(array); /* it comes from a class file */
    for (const esc_ins *ins = array->previous; ins; ins = ins->previous)
        if (is_check(ins) && esc_pos_in_one_call(ins->pos, array->pos) && ins->pos->line >= array->pos->line)
            return true;
    return false;
}

/* The checks of an index against a constant length fold away. */
static bool can_fail(const esc_optimiser *o, const esc_loop *l) {
    ESC_EACH_BIT (id, l->body) {
        ESC_EACH_EDGE (edge, o->ir->blocks.at[id])
            if (esc_block_is_dead_end(edge->to)) return true;
        ESC_EACH_INS (ins, o->ir->blocks.at[id]) {
            const esc_ins *first = ins->arg_count ? ins->args[0] : ins;
            if (is_check(ins) && !(first->op == ESC_OP_BELOW && first->args[1]->op == ESC_OP_CONST)) return true;
            if (ins->op == ESC_OP_LOAD && first->op == ESC_OP_NEW && has_checked_elements(o, first)) return true;
        }
    }
    return false;
}

static bool outlives_safepoint(esc_optimiser *o, const esc_ins *array) {
    for (uint32_t id = array->id; id < o->ir->value_count; id++) {
        const esc_ins *load = o->ir->values[id];
        if (load->op == ESC_OP_LOAD && load->args[0] == array && esc_collection_point_since(o, array, load))
            return true;
    }
    return false;
}

static bool indexes_lasting_array(esc_optimiser *o, const esc_loop *l) {
    ESC_EACH_BIT (id, l->body)
        ESC_EACH_INS (ins, o->ir->blocks.at[id])
            if ((ins->op == ESC_OP_LOAD || ins->op == ESC_OP_STORE) && esc_ins_offset(ins) &&
                ins->args[0]->op == ESC_OP_NEW && outlives_safepoint(o, ins->args[0]))
                return true;
    return false;
}

/* The array that the loop fills, if it only copies and is the library's. It then stands for System.arraycopy. */
static const esc_ins *copy_target(const esc_optimiser *o, const esc_loop *l) {
    const esc_ins *target = NULL;
    ESC_EACH_BIT (id, l->body)
        ESC_EACH_INS (ins, o->ir->blocks.at[id]) {
            if (!esc_ins_has(ins, ESC_FX_EFFECT) || esc_ins_has(ins, ESC_FX_ENDS) || is_check(ins)) continue;
            if (ins->op != ESC_OP_STORE || ins->args[1]->op != ESC_OP_LOAD || !ins->pos->function->in_library)
                return NULL;
            target = ins->args[0];
        }
    return target;
}

/* The library's own loops stand for intrinsics, which are single operations. */
static bool has_inner_loop(const esc_optimiser *o, const esc_loop *l) {
    ESC_EACH_BIT (id, l->body) {
        const esc_block *block = o->ir->blocks.at[id];
        const esc_function *function = block->last->pos->function;
        if (block != l->header && esc_block_is_loop_header(block) &&
            (!function->in_library || function->traits.is_warm))
            return true;
    }
    return false;
}

uint32_t esc_turns_unrolled_in_time(esc_optimiser *o, const esc_loop *l) {
    const esc_scalar_rules *rules = &o->model->scalars;
    if (!rules->checked_turns) return rules->unrolled_turns;
    if (has_inner_loop(o, l)) return 1;
    if (can_fail(o, l)) return rules->checked_turns;

    /* A copy that is only read is never made, since its loads go to the source. */
    const esc_ins *copy = copy_target(o, l);
    if (copy) return esc_is_handed_on(o, copy) ? rules->copied_elements : rules->unrolled_turns;
    return indexes_lasting_array(o, l) ? rules->checked_turns : rules->unrolled_turns;
}
