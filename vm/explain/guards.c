/* vm/explain/guards.c: calls that a test could skip, together with the work of building their arguments.
 *
 *     log:debug("order", Objects { box(id) })    =>    if log.level <= 1 then log:debug(...) end
 *
 * A call qualifies if every path that its callee has taken does nothing. The test would then have failed each time, so
 * a trial leaves out the call and its backward slice: the objects that only the call uses. */
#include "vm/explain/finding.h"

static bool has_been_idle(const esc_ir *ir, esc_arena *scratch) {
    esc_bits reached = esc_bits_new(scratch, ir->blocks.count);
    esc_bits_add(reached, 0);
    bool has_untaken_path = false;
    ESC_EACH_BLOCK (block, ir) {
        if (!esc_bits_has(reached, block->id)) continue;
        for (const esc_ins *ins = block->first; ins != block->last; ins = ins->next) {
            bool is_check = ins->op == ESC_OP_CHECK || ins->op == ESC_OP_CHECK_NULL;
            if (esc_ins_has(ins, ESC_FX_EFFECT) && !is_check) return false;
        }
        ESC_EACH_EDGE (edge, block) {
            if (edge->count && !*edge->count)
                has_untaken_path = true;
            else
                esc_bits_add(reached, edge->to->id);
        }
    }
    return has_untaken_path;
}

/* Of the library's calls, only those that make a string or a box: any other may have an effect that must stay. */
static bool makes_object(const esc_ins *ins) {
    if (ins->op == ESC_OP_NEW || ins->op == ESC_OP_WIDEN) return true;
    if (ins->op != ESC_OP_CALL || !esc_ins_is_ref(ins) || ins->next->op == ESC_OP_RESULT) return false;
    return esc_has_role(ins->callee, TEXT) || esc_has_role(ins->callee, BOXING);
}

static bool fills_in(const esc_ins *use, const esc_ins *object) {
    return (use->op == ESC_OP_STORE || use->op == ESC_OP_CHECK_NULL) && use->args[0] == object;
}

static bool uses(const esc_ins *ins, const esc_ins *value) {
    ESC_EACH_USE (use, ins)
        if (*use == value) return true;
    return false;
}

static bool serves_only(const esc_ir *ir, const esc_ins *object, esc_bits slice) {
    bool serves = false;
    ESC_EACH_VALUE (ins, ir) {
        if (!uses(ins, object) || fills_in(ins, object)) continue;
        if (!esc_bits_has(slice, ins->id)) return false;
        serves = true;
    }
    return serves;
}

/* Values are defined before their uses, except that an object may be filled with later ones. Hence the sweeps. */
static esc_bits slice_of(const esc_ir *ir, const esc_ins *call, esc_arena *scratch) {
    esc_bits slice = esc_bits_new(scratch, ir->value_count);
    esc_bits_add(slice, call->id);
    for (bool grew = true; grew;) {
        grew = false;
        ESC_EACH_VALUE (object, ir) {
            if (esc_bits_has(slice, object->id) || !makes_object(object) || !serves_only(ir, object, slice)) continue;
            grew = true;
            ESC_EACH_VALUE (ins, ir)
                if (ins == object || fills_in(ins, object)) esc_bits_add(slice, ins->id);
        }
    }
    return slice;
}

static bool builds_on_line(const esc_ir *ir, const esc_ins *call, int line, esc_arena *scratch) {
    esc_bits slice = slice_of(ir, call, scratch);
    ESC_EACH_BIT (id, slice)
        if (makes_object(ir->values[id]) && ir->values[id]->pos->line == line) return true;
    return false;
}

bool esc_guard_suits(const esc_ins *call) {
    const esc_function *callee = call->op == ESC_OP_CALL ? call->callee : NULL;
    return callee && !callee->in_library && !call->type && callee->tier.calls &&
           has_been_idle(callee->ir, &callee->ir->program->arena);
}

esc_ins *esc_guard_find(esc_program *program, const esc_pos *line) {
    const esc_ir *ir = line->function->ir;
    ESC_EACH_VALUE (call, ir)
        if (esc_guard_suits(call) && builds_on_line(ir, call, line->line, &program->arena)) return call;
    return NULL;
}

void esc_guard_apply(esc_ir *ir, esc_ins *call) {
    esc_bits slice = slice_of(ir, call, &ir->arena);
    ESC_EACH_BIT (id, slice) esc_ins_remove(ir->values[id]);
}
