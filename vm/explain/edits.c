/* vm/explain/edits.c: makes the change that a trial is to measure. It edits the unoptimised code or its marks, so the
 * optimiser judges the result by its usual rules. */
#include "vm/explain/explain.h"
#include "vm/explain/finding.h"

#include <string.h>

/* The check makes the trial fail if another class turns up, where the user's code would not have compiled. */
static void call_directly(esc_ir *ir, esc_ins *call, const esc_type *class) {
    esc_builder b = esc_build_before(ir, call);
    esc_ins *id = ESC_EMIT(&b, ESC_OP_CLASS_ID, ir->program->scalars[ESC_I64], call->args[0]);
    esc_ins *matches = esc_emit_op(&b, ESC_OP_EQ, id, esc_emit_int(&b, class->shape.id));
    ESC_EMIT(&b, ESC_OP_CHECK, NULL, matches)->message = "the receiver has another class";
    call->op = ESC_OP_CALL;
    call->callee = call->selector->by_class[class->shape.id];
}

static void make_concrete(esc_ir *ir, const esc_ins *call) {
    const esc_type *class = esc_source_only_class(call);
    esc_ins *receiver = call->args[0];
    if (!class) return; /* an earlier change has done it */
    ESC_EACH_BLOCK (block, ir)
        ESC_EACH_INS (ins, block)
            if (ins->op == ESC_OP_CALL_VIRTUAL && ins->args[0] == receiver) call_directly(ir, ins, class);
    if (esc_source_only_class(receiver)) call_directly(ir, receiver, esc_source_only_class(receiver));
}

/* A copy that is made on the branch costs nothing until it is taken. The check makes the trial fail then. */
static void never_take(esc_ir *ir, esc_ins *branch, uint64_t edge) {
    esc_builder b = esc_build_before(ir, branch);
    esc_ins *condition = branch->args[0];
    esc_ins *goes_other_way = edge ? condition : esc_emit_op(&b, ESC_OP_NOT, condition, NULL);
    ESC_EMIT(&b, ESC_OP_CHECK, NULL, goes_other_way)->message = "the branch is taken";
    branch->args[0] = esc_emit_const(&b, condition->type, (esc_word){.u = edge});
}

static bool is_in_its_block(const esc_ins *value) {
    const esc_ins *ins = value->block->first;
    while (ins && ins != value) ins = ins->next;
    return ins || value->op == ESC_OP_PARAM;
}

static bool has_run(const esc_block *branch) {
    return branch->edges[0].count && branch->edges[1].count && *branch->edges[0].count + *branch->edges[1].count;
}

/* The callee stands in for the test that the user would write: it is still called, with null for what is no longer
 * built, and makes the trial fail if it finds work to do. */
static void guard(esc_ir *ir, esc_ins *call) {
    esc_builder b = esc_build_before(ir, call);
    esc_ins *mark = esc_emit_int(&b, 0);
    esc_guard_apply(ir, call);
    b = esc_build_before(ir, mark);
    b.pos = call->pos;
    for (uint32_t i = 0; i < call->arg_count; i++)
        if (!is_in_its_block(call->args[i])) call->args[i] = esc_emit_zero(&b, call->args[i]->type);
    esc_ins *test = esc_emit(&b, ESC_OP_CALL, NULL, call->arg_count, call->args);
    test->callee = call->callee;
    test->call = call->call;

    esc_ir *callee = call->callee->ir;
    ESC_EACH_BLOCK (block, callee)
        ESC_EACH_EDGE (edge, block)
            if (block->edge_count == 2 && has_run(block) && !*edge->count)
                never_take(callee, block->last, (uint64_t)(edge - block->edges));
    esc_ir_tidy(callee);
}

/* Whether the value would be an argument or a result of the function that has the loop's body. */
static bool crosses_into_body(const esc_block *header, const esc_ins *value, const esc_ins *use) {
    if (!esc_type_is_reference(value->type) || esc_ins_is_constant(value)) return false;
    if (value->op == ESC_OP_NEW && !value->site) return false; /* a struct in the frame */
    if (value->op == ESC_OP_PARAM && value->block == header) return true;
    const esc_function *opener = esc_source_target(value);
    if (opener && opener->traits.returns_cursor) return false; /* the loop's own, which stays with it */
    return esc_loop_spans(header, value->block) != esc_loop_spans(header, use->block);
}

/* What the body makes may now go on the stack, but what crosses its edge is passed to a call. */
static void outline(esc_ir *ir, esc_block *header) {
    ESC_PUSH(&ir->program->arena, ir->program->outlined, header);
    ESC_EACH_BLOCK (block, ir) {
        ESC_EACH_INS (ins, block) {
            esc_builder b = esc_build_before(ir, ins);
            ESC_EACH_USE (use, ins)
                if (crosses_into_body(header, *use, ins)) ESC_EMIT(&b, ESC_OP_OPAQUE, (*use)->type, *use);
        }
    }
}

static void fix_length(esc_ir *ir, esc_ins *array, uint64_t length) {
    esc_builder b = esc_build_before(ir, array);
    array->args[0] = esc_emit_int(&b, (int64_t)length);
    array->site->length = (int64_t)length;
}

/* Larger code is the same as lower limits. */
static void scale_code(esc_inline_rules *rules, uint32_t percent) {
    uint32_t *limits[] = {&rules->compiled_bytes, &rules->costs.most_with_loop};
    for (size_t i = 0; i < ESC_COUNT(limits); i++) *limits[i] = *limits[i] * 100 / percent;
}

static void change_code(esc_ir *ir, esc_ins *ins, const esc_trial_change *change) {
    switch (change->kind) {
    case ESC_CHANGE_OUTLINE:
        if (esc_block_is_loop_header(ins->block)) outline(ir, ins->block);
        break;
    case ESC_CHANGE_BRANCH: never_take(ir, ins, change->amount); break;
    case ESC_CHANGE_CONCRETE: make_concrete(ir, ins); break;
    case ESC_CHANGE_GUARD:
        if (esc_guard_suits(ins)) guard(ir, ins);
        break;
    case ESC_CHANGE_LENGTH:
        if (ins->type->kind == ESC_T_ARRAY) fix_length(ir, ins, change->amount);
        break;
    default: return;
    }
    esc_ir_tidy(ir);
    ir->program->summaries_are_current = false;
}

static bool is_like(const esc_ins *a, const esc_ins *b) { return a->op == b->op && a->pos->line == b->pos->line; }

/* The instruction of another translation that stands where `ins` does among its like; or NULL. */
static esc_ins *counterpart_of(const esc_ins *ins, const esc_ir *from, const esc_ir *to) {
    uint32_t earlier = 0;
    if (ins->id >= from->value_count || from->values[ins->id] != ins) return NULL; /* another change has removed it */
    for (uint32_t id = 0; id < ins->id; id++) earlier += is_like(from->values[id], ins);
    ESC_EACH_VALUE (other, to)
        if (is_like(other, ins) && earlier-- == 0) return other;
    return NULL;
}

static void change_translation(esc_function *function, const esc_trial_change *change) {
    esc_ins *ins = change->ins ? counterpart_of(change->ins, change->function->ir, function->ir) : NULL;
    if (ins) change_code(function->ir, ins, change);
    if (change->kind == ESC_CHANGE_INLINE) function->traits.mark = ESC_INLINE_ALWAYS;
    if (change->kind == ESC_CHANGE_UNMARK) function->traits.mark = ESC_INLINE_AS_USUAL;
    if (change->kind == ESC_CHANGE_SIZE) function->traits.bytecode_bytes = (uint32_t)change->amount;
}

/* The user changes the source, which has a translation for each list of argument types. */
void esc_explain_make_change(esc_program *program, const esc_trial_change *change) {
    esc_function *function = change->function;
    if (change->kind == ESC_CHANGE_CODE_SIZE) scale_code(&program->model.inlining, (uint32_t)change->amount);
    if (!function) return;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        esc_function *other = program->functions.at[i];
        if (other != function && !other->selector && other->line == function->line &&
            strcmp(other->name, function->name) == 0 && strcmp(other->file, function->file) == 0)
            change_translation(other, change);
    }
    change_translation(function, change);
}
