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

/* ---- Proposing ---- */

/* Lambdas and the methods of a generator have no declaration to put a mark on. */
static bool can_be_marked(const esc_function *function) {
    if (function->in_library || function->selector ||
        strncmp(function->name, "function at", strlen("function at")) == 0)
        return false;
    if (function->closure && function->closure->generator) return false;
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

/* Whether a loop over the collection's own type gets a cursor whose type is known too. */
static bool has_own_cursor(const esc_ins *opening) {
    const esc_function *target = esc_source_target(opening);
    return esc_source_only_class(opening)->kind == ESC_T_ARRAY ||
           (strstr(target->name, "explicit ") && !esc_source_is_in(target, "/linq/"));
}

static esc_trial_change concrete_receiver(const esc_ins *copy) {
    esc_ins *call = copy->pos->function->in_library ? NULL : esc_source_call(copy);
    const esc_type *class = call ? esc_source_only_class(call) : NULL;
    if (!class || class->kind == ESC_T_CLOSURE || class->generator) return (esc_trial_change){0};
    const esc_ins *opening = opening_of(call);
    bool can_be_named = !esc_source_target(call)->in_library || (opening && has_own_cursor(opening));
    return can_be_named ? (esc_trial_change){ESC_CHANGE_CONCRETE, call->pos->function, call} : (esc_trial_change){0};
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
    if (finding->call && finding->reason != ESC_WHY_KIND)
        propose(report, finding->call->op == ESC_OP_CALL ? inlining(finding->call) : concrete_receiver(finding->call));
    if (finding->reason == ESC_WHY_IN_LOOP)
        propose(report, (esc_trial_change){ESC_CHANGE_OUTLINE, function, .amount = (uint64_t)finding->line->line});
    esc_ins *array = site->pos->function->in_library ? NULL : esc_source_allocation(site);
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
    *count = changes.count;
    return changes.at;
}

/* ---- Making ---- */

/* A mark is on the source, so it holds for each list of argument types. */
static void mark(esc_program *program, const esc_function *function, esc_inline_mark how) {
    for (uint32_t i = 0; i < program->functions.count; i++) {
        esc_function *other = program->functions.at[i];
        if (other->line == function->line && strcmp(other->name, function->name) == 0 &&
            strcmp(other->file, function->file) == 0)
            other->traits.mark = how;
    }
}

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

static void fix_length(esc_ir *ir, esc_ins *array, uint64_t length) {
    esc_builder b = esc_build_before(ir, array);
    array->args[0] = esc_emit_int(&b, (int64_t)length);
    array->site->length = (int64_t)length;
}

void esc_explain_make_change(esc_program *program, const esc_trial_change *change) {
    esc_ir *ir = change->function->ir;
    switch (change->kind) {
    case ESC_CHANGE_NONE: return;
    case ESC_CHANGE_INLINE: mark(program, change->function, ESC_INLINE_ALWAYS); return;
    case ESC_CHANGE_UNMARK: mark(program, change->function, ESC_INLINE_AS_USUAL); return;
    case ESC_CHANGE_SIZE: change->function->traits.bytecode_bytes = (uint32_t)change->amount; return;
    case ESC_CHANGE_OUTLINE:
        ESC_PUSH(&program->arena, program->outlined, (esc_pos){change->function, (int)change->amount});
        return;
    case ESC_CHANGE_CONCRETE: make_concrete(ir, change->ins); break;
    case ESC_CHANGE_GUARD: esc_guard_apply(ir, change->ins); break;
    case ESC_CHANGE_LENGTH: fix_length(ir, change->ins, change->amount); break;
    }
    esc_ir_tidy(ir);
    ir->frame_bytes = 0; /* the interpreter lays out its frame again */
    program->summaries_are_current = false;
}

/* ---- Wording ---- */

static const char *concrete_text(esc_program *program, const esc_ins *call) {
    const esc_ins *opening = opening_of(call), *declared = opening && has_own_cursor(opening) ? opening : call;
    const esc_type *class = esc_source_only_class(declared);
    const char *name = class->kind == ESC_T_BOX ? class->inner->name : class->name;
    if (declared == opening)
        return SAY("declare what the loop at line %d runs over as %s, not as an interface", opening->pos->line, name);
    if (esc_source_target(call->args[0]))
        return SAY("declare the result of %s as %s, not as %s", esc_source_target(call->args[0])->name, name,
                   call->selector->owner->name);
    return SAY("declare the receiver of `%s` at line %d as %s, not as %s", call->selector->name, call->pos->line, name,
               call->selector->owner->name);
}

const char *esc_explain_change_text(esc_program *program, const esc_trial_change *change) {
    const char *name = change->function->name;
    switch (change->kind) {
    case ESC_CHANGE_NONE: break;
    case ESC_CHANGE_INLINE:
        return SAY("have %s inlined, with %s", name,
                   esc_words_choose(program, "vm.inline", "[MethodImpl(AggressiveInlining)] (vm.inline here)",
                                    "-XX:CompileCommand=inline (vm.inline here)"));
    case ESC_CHANGE_UNMARK:
        return SAY("let %s be inlined: remove its %s", name,
                   esc_words_choose(program, "vm.noinline", "[MethodImpl(NoInlining)] (vm.noinline here)",
                                    "dontinline command (vm.noinline here)"));
    case ESC_CHANGE_CONCRETE: return concrete_text(program, change->ins);
    case ESC_CHANGE_GUARD:
        return SAY("%s has had nothing to do: test its condition before the call at line %d, and build the arguments "
                   "only if it holds",
                   change->ins->callee->name, change->ins->pos->line);
    case ESC_CHANGE_OUTLINE:
        return SAY("move the body of the loop around line %" PRIu64 " to %s", change->amount,
                   esc_words_choose(program, "a vm.noinline function",
                                    "a [MethodImpl(NoInlining)] method (vm.noinline here)", NULL));
    case ESC_CHANGE_LENGTH:
        return SAY("give the array at line %d a constant length: the longest so far was %" PRIu64,
                   change->ins->pos->line, change->amount);
    case ESC_CHANGE_SIZE: {
        uint32_t estimate = change->function->traits.bytecode_bytes;
        bool is_larger = change->amount > estimate;
        return SAY("we estimate %s at %u bytes of bytecode, near an inlining limit of %" PRIu64 "; if it is %s", name,
                   estimate, change->amount - is_larger, is_larger ? "over that" : "within that");
    }
    }
    return "";
}
