/* vm/explain/changes.c: the changes that a trial can make to warmed code: when each is worth trying, how it is made,
 * and how the user would make it. A change edits the unoptimised code or its marks, so the optimiser judges the result
 * by its usual rules. Only what the user could write is proposed. */
#include "vm/explain/explain.h"
#include "vm/explain/finding.h"

#include <inttypes.h>
#include <string.h>

#define SAY(...) esc_arena_format(&program->arena, __VA_ARGS__)

/* How far an estimate of a function's bytecode may be from the real size, as a factor either way. */
static const double size_error = 1.25;
enum { CODE_ERROR_PERCENT = 20 }; /* likewise for its machine code */

/* ---- Proposing ---- */

/* Lambdas and the methods of a generator have no declaration to put a mark on. */
static bool can_be_marked(const esc_function *function) {
    if (function->in_library || function->selector ||
        strncmp(function->name, "function at", strlen("function at")) == 0)
        return false;
    if (function->closure && function->closure->is_generator) return false;
    ESC_EACH_VALUE (ins, function->ir)
        if (esc_source_target(ins) == function) return false;
    return function->traits.mark != ESC_INLINE_ALWAYS;
}

static esc_trial_change inlining(const esc_ins *call) {
    esc_function *callee = call->op == ESC_OP_CALL ? esc_source_target(call) : NULL;
    if (!callee || !can_be_marked(callee)) return (esc_trial_change){0};
    return (esc_trial_change){callee->traits.mark == ESC_INLINE_NEVER ? ESC_CHANGE_UNMARK : ESC_CHANGE_INLINE, callee};
}

/* The virtual call that opens the loop whose cursor is the receiver of `call`, or NULL. */
static esc_ins *opening_of(const esc_ins *call) {
    esc_ins *opening = call->args[0];
    return esc_source_only_class(opening) && esc_source_target(opening)->traits.returns_cursor ? opening : NULL;
}

bool esc_changes_has_own_cursor(const esc_ins *opening) {
    const esc_type *class = esc_source_only_class(opening);
    if (!class) return false;
    if (class->kind == ESC_T_ARRAY) return true;
    const esc_function *target = esc_source_target(opening);
    /* The interface's method may only stand in front of one that returns an interface too. */
    ESC_EACH_VALUE (call, target->ir)
        if (call->op == ESC_OP_CALL && call->callee->traits.returns_cursor && call->arg_count &&
            call->args[0]->type == class && call->callee->results.at[0]->kind == ESC_T_INTERFACE)
            return false;
    return strstr(target->name, "explicit ") && !esc_source_is_in(target, "/linq/");
}

static bool can_use_own_cursor(const esc_ins *opening) {
    return esc_changes_has_own_cursor(opening) && esc_source_is_looped_over(opening);
}

/* A collection that is a struct would lose its own box too, which a trial cannot show. */
static esc_trial_change concrete_loop(const esc_ins *opening) {
    if (!can_use_own_cursor(opening) || esc_source_only_class(opening)->kind == ESC_T_BOX) return (esc_trial_change){0};
    ESC_EACH_VALUE (call, opening->pos->function->ir)
        if (esc_source_only_class(call) && call->args[0] == opening)
            return (esc_trial_change){ESC_CHANGE_CONCRETE, call->pos->function, call};
    return (esc_trial_change){0};
}

static esc_trial_change concrete_receiver(const esc_ins *copy) {
    esc_ins *call = copy->pos->function->in_library ? NULL : esc_source_call(copy);
    const esc_type *class = call ? esc_source_only_class(call) : NULL;
    if (!class || class->kind == ESC_T_CLOSURE || class->is_generator || esc_source_target(call)->in_library)
        return (esc_trial_change){0};
    return (esc_trial_change){ESC_CHANGE_CONCRETE, call->pos->function, call};
}

/* The original of a branch in optimised code, with which it shares its counters. */
static esc_trial_change never_taking(const esc_edge *copy) {
    esc_function *function = copy->from->last->pos->function;
    ESC_EACH_BLOCK (block, function->ir)
        ESC_EACH_EDGE (edge, block)
            if (edge->count == copy->count && !function->in_library)
                return (esc_trial_change){ESC_CHANGE_BRANCH, function, block->last, (uint64_t)(edge - block->edges)};
    return (esc_trial_change){0};
}

static esc_trial_change outlining(const esc_site *site) {
    esc_source_loop loop = esc_site_loop(site);
    if (!loop.header || loop.at->function->in_library) return (esc_trial_change){0};
    return (esc_trial_change){ESC_CHANGE_OUTLINE, loop.at->function, loop.header->last};
}

static void propose(esc_site_report *report, esc_trial_change change) {
    if (change.kind && report->change_count < ESC_COUNT(report->changes))
        report->changes[report->change_count++] = change;
}

void esc_changes_propose(const esc_finding *finding, esc_site_report *report) {
    const esc_site *site = finding->site;
    esc_function *function = finding->line->function;
    if (function->in_library) return;
    esc_ins *guarded = esc_guard_find(finding->program, finding->line);
    if (guarded) propose(report, (esc_trial_change){ESC_CHANGE_GUARD, function, guarded});
    const esc_ins *opening = esc_source_find_call(finding->line, esc_source_is_named, "iterator");
    if (opening && esc_source_opener(site)) propose(report, concrete_loop(opening));
    if (finding->call && finding->reason != ESC_WHY_KIND)
        propose(report, finding->call->op == ESC_OP_CALL ? inlining(finding->call) : concrete_receiver(finding->call));
    if (finding->untaken && site->type->kind == ESC_T_CLASS && !site->pos->function->in_library &&
        !site->type->is_generator && !site->trail->next)
        propose(report, never_taking(finding->untaken));
    if (finding->reason == ESC_WHY_IN_LOOP) propose(report, outlining(site));
    esc_ins *array = site->pos->function->in_library ? NULL : esc_site_source(site);
    if (array && finding->reason == ESC_WHY_VARIABLE_LENGTH && site->origin->longest)
        propose(report, (esc_trial_change){ESC_CHANGE_LENGTH, site->pos->function, array, site->origin->longest});
}

/* The size just across the limit that the function's estimate is near, or 0. */
static uint32_t size_across_limit(const esc_inline_rules *rules, uint32_t bytes) {
    const uint32_t limits[] = {rules->cool_bytes, rules->hot_bytes};
    for (size_t i = 0; i < ESC_COUNT(limits); i++) {
        if (bytes <= limits[i] && bytes * size_error > limits[i]) return limits[i] + 1;
        if (bytes > limits[i] && bytes / size_error <= limits[i]) return limits[i];
    }
    return 0;
}

const esc_trial_change *esc_explain_estimates(esc_program *program, size_t *count) {
    ESC_LIST(esc_trial_change) changes = {0};
    for (uint32_t i = 0; program->model.language && i < program->functions.count; i++) {
        esc_function *function = program->functions.at[i];
        uint32_t size = size_across_limit(&program->model.inlining, function->traits.bytecode_bytes);
        /* The library states its originals' sizes, and a function that is called once is never inlined. */
        if (size && !function->in_library && !function->selector && !function->traits.mark && function->tier.calls > 1)
            ESC_PUSH(&program->arena, changes, (esc_trial_change){ESC_CHANGE_SIZE, function, .amount = size});
    }
    const esc_inline_rules *rules = &program->model.inlining;
    if (rules->compiled_bytes || rules->costs.most_with_loop) {
        ESC_PUSH(&program->arena, changes,
                 (esc_trial_change){ESC_CHANGE_CODE_SIZE, .amount = 100 + CODE_ERROR_PERCENT});
        ESC_PUSH(&program->arena, changes,
                 (esc_trial_change){ESC_CHANGE_CODE_SIZE, .amount = 100 - CODE_ERROR_PERCENT});
    }
    *count = changes.count;
    return changes.at;
}

/* ---- Making ---- */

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
    callee->frame_bytes = 0;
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
    ir->frame_bytes = 0; /* the interpreter lays out its frame again */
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

/* ---- Wording ---- */

const char *esc_changes_loop_text(esc_program *program, const esc_ins *opening) {
    if (!can_use_own_cursor(opening) || esc_words_language(program) == ESC_IN_JAVA) return NULL;
    const esc_type *class = esc_source_only_class(opening);
    return SAY("declare what the loop at line %d runs over as %s, not as %s", opening->pos->line,
               esc_words_type(program, class->kind == ESC_T_BOX ? class->inner : class),
               esc_words_type(program, opening->selector->owner));
}

static const char *concrete_text(esc_program *program, const esc_ins *call) {
    const char *for_loop = opening_of(call) ? esc_changes_loop_text(program, opening_of(call)) : NULL;
    if (for_loop) return for_loop;
    const esc_type *class = esc_source_only_class(call);
    if (!class)
        return SAY("declare the receiver of `%s` at line %d as its class", call->selector->name, call->pos->line);
    const esc_function *source = esc_source_target(call->args[0]);
    return SAY("declare %s as %s, not as %s",
               source && !source->in_library
                   ? SAY("the result of %s", source->name)
                   : SAY("the receiver of `%s` at line %d", call->selector->name, call->pos->line),
               esc_words_type(program, class->kind == ESC_T_BOX ? class->inner : class),
               esc_words_type(program, call->selector->owner));
}

static int first_line_of(const esc_ir *ir, const esc_block *header) {
    int line = header->last->pos->line;
    ESC_EACH_VALUE (ins, ir)
        if (ins->op != ESC_OP_PARAM && esc_loop_spans(header, ins->block) && ins->pos->line && ins->pos->line < line)
            line = ins->pos->line;
    return line;
}

static const char *estimate_text(esc_program *program, const esc_trial_change *change) {
    if (change->kind == ESC_CHANGE_CODE_SIZE)
        return SAY("our estimate of a callee's machine code is near an inlining limit; if the code is %d%% %s",
                   CODE_ERROR_PERCENT, change->amount > 100 ? "larger" : "smaller");
    uint32_t estimate = change->function->traits.bytecode_bytes;
    bool is_larger = change->amount > estimate;
    return SAY("we estimate %s at %u bytes of %s, near an inlining limit of %" PRIu64 "; if it is %s that",
               change->function->name, estimate, esc_words_choose(program, "bytecode", "IL", NULL),
               change->amount - is_larger, is_larger ? "over" : "within");
}

esc_advice esc_explain_describe_change(esc_program *program, const esc_trial_change *change) {
    switch (change->kind) {
    case ESC_CHANGE_INLINE:
        return (esc_advice){
            "inline", SAY("have %s inlined, with %s", change->function->name,
                          esc_words_choose(program, "vm.inline", "[MethodImpl(AggressiveInlining)] (vm.inline here)",
                                           "-XX:CompileCommand=inline (vm.inline here)"))};
    case ESC_CHANGE_UNMARK:
        return (esc_advice){"inline",
                            SAY("let %s be inlined: remove its %s", change->function->name,
                                esc_words_choose(program, "vm.noinline", "[MethodImpl(NoInlining)] (vm.noinline here)",
                                                 "dontinline command (vm.noinline here)"))};
    case ESC_CHANGE_CONCRETE: return (esc_advice){"concrete_type", concrete_text(program, change->ins)};
    case ESC_CHANGE_GUARD:
        return (esc_advice){"guard", SAY("%s seldom or never has work to do: test its condition before the call at "
                                         "line %d, and build the arguments "
                                         "only if there is work",
                                         change->ins->callee->name, change->ins->pos->line)};
    case ESC_CHANGE_OUTLINE:
        return (esc_advice){"outline",
                            SAY("move the body of the loop at line %d to %s",
                                first_line_of(change->function->ir, change->ins->block),
                                esc_words_choose(program, "a vm.noinline function",
                                                 "a [MethodImpl(NoInlining)] method (vm.noinline here)", NULL))};
    case ESC_CHANGE_BRANCH:
        return (esc_advice){
            "copy_on_branch",
            SAY("it escapes only on a rare branch at line %d: if a copy will do there, make one and hand that over",
                change->ins->pos->line)};
    case ESC_CHANGE_LENGTH:
        return (esc_advice){"constant_length", SAY("give the array at line %d a constant length that is always enough, "
                                                   "and keep a count beside it: the longest so far was %" PRIu64,
                                                   change->ins->pos->line, change->amount)};
    default: return (esc_advice){"estimate", estimate_text(program, change)};
    }
}
