/* vm/ir/statics.c: orders the initialisers of statics before the code that can reach their records.
 * Code has no checks for this, which would be measured, so the order comes from the call graph: a record is initialised
 * after every other that its initialiser can reach. In a cycle, the record that was reached first comes last. */
#include "vm/ir/statics.h"

typedef struct {
    esc_program *program;
    esc_arena *scratch;
    esc_types open; /* those whose initialisers' needs are being planned, outermost first */
    esc_statics_plan result;
} plan;

static bool has(esc_types types, const esc_type *type) {
    for (uint32_t i = 0; i < types.count; i++)
        if (types.at[i] == type) return true;
    return false;
}

/* Adds the uninitialised records that `function` and its callees use, in the order of the code. */
static void find_records(plan *p, esc_function *function, esc_types *found) {
    if (function->has_its_statics || function->visit == p->program->visit) return;
    function->visit = p->program->visit;
    for (uint32_t id = 0; id < function->ir->value_count; id++) {
        const esc_ins *ins = function->ir->values[id];
        esc_functions callees = esc_ins_callees(ins);
        for (uint32_t i = 0; i < callees.count; i++) find_records(p, callees.at[i], found);
        if (ins->op == ESC_OP_INSTANCE && ins->type->state.initialiser && !has(*found, ins->type))
            ESC_PUSH(p->scratch, *found, ins->type);
    }
}

/* Each initialiser gets a walk of its own, since it may share a callee with the code that needs it. */
static void plan_for(plan *p, esc_function *function) {
    esc_types records = {0};
    p->program->visit++;
    find_records(p, function, &records);
    for (uint32_t i = 0; i < records.count; i++) {
        esc_type *record = records.at[i];
        if (record->state.initialiser == function || has(p->result.order, record)) continue;
        if (!has(p->open, record)) {
            ESC_PUSH(p->scratch, p->open, record);
            plan_for(p, record->state.initialiser);
            p->open.count--;
            ESC_PUSH(p->scratch, p->result.order, record);
        } else if (!p->result.late) {
            p->result.early = p->open.at[p->open.count - 1];
            p->result.late = record;
        }
    }
}

esc_statics_plan esc_statics_plan_for(esc_function *function, esc_arena *scratch) {
    plan p = {function->ir->program, scratch};
    plan_for(&p, function);
    return p.result;
}
