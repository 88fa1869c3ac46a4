/* vm/opt/mimic/inline_costs.c: what .NET's inliner refuses although it is well within the limit on size.
 *
 * .NET weighs a guess at the callee's machine code against the call that it would save. Calls, reads of statics and
 * allocations weigh far more than arithmetic, and the allowance grows with a profile, in a loop, with a constant
 * argument, and for a generic callee, which every method of the library is. These rules are the outcomes of that
 * weighing which were seen to decide bytes. */
#include "vm/opt/passes.h"

static bool repeats_earlier_call(const esc_ir *ir, const esc_ins *call) {
    for (uint32_t id = 0; id < call->id; id++)
        if (ir->values[id]->op == call->op && ir->values[id]->call.profile == call->call.profile) return true;
    return false;
}

/* Only vm.each reads an element without checking its index. */
static bool walks_argument(const esc_ir *ir, const esc_ins *load) {
    const esc_ins *array = load->op == ESC_OP_LOAD && esc_ins_offset(load) ? load->args[0] : NULL;
    if (!array || array->op != ESC_OP_PARAM || array->block->id || array->type->kind != ESC_T_ARRAY) return false;
    for (uint32_t id = 0; id < load->id; id++) {
        const esc_ins *test = ir->values[id];
        if (test->op == ESC_OP_BELOW && test->args[1]->op == ESC_OP_LENGTH && test->args[1]->args[0] == array)
            return false;
    }
    return true;
}

/* The ways out of a loop each dispose of its cursor, but they share a profile, and .NET has one finally block. */
static uint32_t cost_of(const esc_inline_costs *costs, const esc_ir *ir) {
    uint32_t cost = 0;
    for (uint32_t id = 0; id < ir->value_count; id++) {
        const esc_ins *ins = ir->values[id];
        if (ins->op == ESC_OP_LOAD && ins->args[0]->op == ESC_OP_INSTANCE) cost += costs->static_read;
        if (ins->op == ESC_OP_STORE && ins->args[0]->op == ESC_OP_INSTANCE) cost += costs->static_write;
        if (ins->op == ESC_OP_STORE && ins->args[0]->type->kind == ESC_T_ARRAY && esc_ins_is_ref(ins->args[1]))
            cost += costs->element_store;
        if (walks_argument(ir, ins)) cost += costs->array_walk;
        if (ins->op == ESC_OP_NEW && ins->type->kind == ESC_T_ARRAY) cost += costs->new_array;
        if ((ins->op != ESC_OP_CALL && ins->op != ESC_OP_CALL_VIRTUAL) || repeats_earlier_call(ir, ins)) continue;
        bool is_on_struct =
            ins->op == ESC_OP_CALL && ins->callee->params.count && ins->callee->params.at[0]->kind == ESC_T_SELF;
        cost += is_on_struct ? costs->struct_call : costs->call;
    }
    return cost;
}

/* A constructor only stores its arguments, and its object is really made by the caller. */
static bool builds_from_fields(const esc_function *body) {
    if (!body->traits.may_collect || !body->results.count || !esc_type_is_reference(body->results.at[0])) return false;
    for (uint32_t id = 0; id < body->ir->value_count; id++)
        if (body->ir->values[id]->op == ESC_OP_LOAD) return true;
    return false;
}

static bool takes_constant(const esc_ins *call) {
    for (uint32_t i = 0; i < call->arg_count; i++)
        if (call->args[i]->op == ESC_OP_CONST) return true;
    return false;
}

static bool reads_static_at(const esc_ir *ir, const esc_type *record, const esc_leaf *leaf) {
    for (uint32_t id = 0; id < ir->value_count; id++) {
        const esc_ins *load = ir->values[id];
        if (load->op == ESC_OP_LOAD && load->args[0]->type == record && load->leaf->alias == leaf->alias &&
            load->displacement == leaf->offset)
            return true;
    }
    return false;
}

static bool reads_whole_struct(const esc_ir *ir, const esc_type *record) {
    for (const esc_field *field = record->fields.at; field < record->fields.at + record->fields.count; field++) {
        bool is_whole = field->type->kind == ESC_T_STRUCT && field->type->leaves.count;
        for (uint32_t i = 0; is_whole && i < field->type->leaves.count; i++)
            is_whole = reads_static_at(ir, record, &record->leaves.at[field->first_leaf + i]);
        if (is_whole) return true;
    }
    return false;
}

/* RyuJIT's log calls this obstacle "ldsfld of value class". Reading one field of the struct is another instruction. */
static bool reads_static_struct(const esc_ir *ir) {
    for (uint32_t id = 0; id < ir->value_count; id++) {
        const esc_ins *ins = ir->values[id];
        if (ins->op == ESC_OP_INSTANCE && ins->type->kind == ESC_T_STATICS && reads_whole_struct(ir, ins->type))
            return true;
        if (ins->op == ESC_OP_CALL && esc_has_role(ins->callee, STATIC_FIELD)) return true;
    }
    return false;
}

bool esc_makes_delegate(const esc_function *body) {
    const esc_ir *ir = body->ir;
    for (uint32_t id = 0; !body->in_library && id < ir->value_count; id++)
        if (ir->values[id]->op == ESC_OP_NEW && ir->values[id]->type->is_delegate) return true;
    return false;
}

const char *esc_cost_refusal(const esc_optimiser *o, const esc_ins *call, const esc_function *body, bool has_loop,
                             bool has_profile) {
    const esc_inline_costs *costs = &o->model->inlining.costs;
    if (o->model->inlining.refuses_static_structs && !body->in_library && reads_static_struct(body->ir))
        return "it reads a struct from a static";
    if (!costs->call) return NULL;
    if (!has_profile && !body->in_library && builds_from_fields(body) && !takes_constant(call))
        return "it makes an object, and a caller without branches has no profile to show that it is hot";
    if (esc_makes_delegate(body) && o->ir->function->ir->blocks.count == 1)
        return "it makes a lambda, and a caller without branches has no profile to show that it is hot";
    for (uint32_t i = 0; !has_profile && !body->in_library && body->ir->blocks.count > 1 && i < call->arg_count; i++)
        if (call->args[i]->op == ESC_OP_NEW && call->args[i]->site && call->args[i]->type->kind == ESC_T_BOX)
            call->args[i]->site->doubt = ESC_DOUBT_TESTED_BOX;
    if (esc_call_frequency(call) > 1) return NULL;
    if (body->traits.bytecode_bytes > costs->most_bytes) return "it is too large for a call that is not in a loop";
    if (has_loop && !body->in_library && cost_of(costs, body->ir) > costs->most_with_loop)
        return "it has a loop and many calls, which is too much for a call that is not in a loop";
    return NULL;
}
