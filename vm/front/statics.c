/* vm/front/statics.c: runs the initialisers of statics before the code that can reach their records.
 * Code has no checks for this, which would be measured, so the order comes from the call graph: a record is initialised
 * after every other that its initialiser can reach. In a cycle, the record that was reached first comes last. */
#include "vm/front/front.h"

typedef struct {
    esc_vm *vm;
    esc_arena scratch;
    esc_types open; /* those whose initialisers' needs are being planned, outermost first */
    esc_types order;
    esc_type *early, *late; /* of the first cycle: the initialiser of `early` can see `late` still zero */
} plan;

static bool has(esc_types types, const esc_type *type) {
    for (uint32_t i = 0; i < types.count; i++)
        if (types.at[i] == type) return true;
    return false;
}

/* Adds the uninitialised records that `function` and its callees use, in the order of the code. */
static void find_records(plan *p, esc_function *function, esc_types *found) {
    if (function->has_its_statics || function->visit == p->vm->visit) return;
    function->visit = p->vm->visit;
    for (uint32_t id = 0; id < function->ir->value_count; id++) {
        const esc_ins *ins = function->ir->values[id];
        esc_functions callees = esc_ins_callees(ins);
        for (uint32_t i = 0; i < callees.count; i++) find_records(p, callees.at[i], found);
        if (ins->op == ESC_OP_INSTANCE && ins->type->initialiser && !has(*found, ins->type))
            ESC_PUSH(&p->scratch, *found, ins->type);
    }
}

/* Each initialiser gets a walk of its own, since it may share a callee with the code that needs it. */
static void plan_for(plan *p, esc_function *function) {
    esc_types records = {0};
    p->vm->visit++;
    find_records(p, function, &records);
    for (uint32_t i = 0; i < records.count; i++) {
        esc_type *record = records.at[i];
        if (record->initialiser == function || has(p->order, record)) continue;
        if (!has(p->open, record)) {
            ESC_PUSH(&p->scratch, p->open, record);
            plan_for(p, record->initialiser);
            p->open.count--;
            ESC_PUSH(&p->scratch, p->order, record);
        } else if (!p->late) {
            p->early = p->open.at[p->open.count - 1];
            p->late = record;
        }
    }
}

void esc_statics_warn_of_cycle(esc_vm *vm, esc_function *function) {
    plan p = {vm};
    plan_for(&p, function);
    if (p.late)
        esc_declared_warn(vm, p.early->initialiser, p.early->initialiser->line,
                          esc_arena_format(&p.scratch,
                                           "this initialiser and the one at %s:%d can reach each other's statics. This "
                                           "one runs first, and finds the other's fields zero: give them one record",
                                           p.late->initialiser->file, p.late->initialiser->line));
    esc_arena_release(&p.scratch);
}

static void initialise(esc_vm *vm, esc_type *record) {
    const esc_function *initialiser = record->initialiser;
    /* As in Java and .NET, it gets no second try: it may have done half of its work. */
    if (record->initialiser_has_started) {
        esc_fail(
            vm->err, ESC_E_TRAP,
            "%s:%d: this initialiser trapped in an earlier call, so its statics cannot be used: open a new runtime",
            initialiser->file, initialiser->line);
        longjmp(vm->on_trap, 1);
    }
    record->initialiser_has_started = true;
    esc_interpret(initialiser->ir, vm->frames_start, 0, 0, 0, 0);
    record->initialiser = NULL;
    for (uint32_t i = 0; i < record->fields.count; i++) {
        const esc_field *field = &record->fields.at[i];
        if (esc_type_is_reference(field->type))
            record->leaves.at[field->first_leaf].is_final = !record->leaves.at[field->first_leaf].is_assigned;
    }
}

void esc_statics_initialise(esc_vm *vm, esc_function *function) {
    if (function->has_its_statics) return;
    plan p = {vm};
    plan_for(&p, function);
    /* A trap does not come back here, so the list has to be in memory that the runtime frees. */
    esc_type **order = esc_arena_copy(&vm->arena, p.order.at, p.order.count * sizeof(esc_type *));
    esc_arena_release(&p.scratch);
    for (uint32_t i = 0; i < p.order.count; i++) initialise(vm, order[i]);
    function->has_its_statics = true;
}
