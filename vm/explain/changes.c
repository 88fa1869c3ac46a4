/* vm/explain/changes.c: the changes that a trial can make to warmed code: when each is worth trying, and how the user
 * would make it. Only what the user could write is proposed. edits.c makes them. */
#include "vm/explain/explain.h"
#include "vm/explain/finding.h"

#include <inttypes.h>
#include <string.h>

#define SAY(...) esc_arena_format(&program->arena, __VA_ARGS__)

/* How far an estimate of a function's bytecode may be from the real size, as a factor either way. */
static const double size_error = 1.25;
enum { CODE_ERROR_PERCENT = 20 }; /* likewise for its machine code */

/* ---- Proposing ---- */

/* Lambdas and the methods of a generator have no declaration to put a mark on. The JVM's flag can name any method. */
static bool can_be_marked(const esc_function *function) {
    if (!function->ir) return false;
    if (esc_source_is_class_files(function->ir->program)) {
        if (function->in_library && function->traits.mark) return false;
    } else if (function->in_library || function->selector || esc_has_role(function, ANONYMOUS)) {
        return false;
    }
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
    return esc_has_role(target, EXPLICIT) && !esc_has_role(target, QUERY);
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
    const esc_ins *opening = esc_source_find_call(finding->line, ESC_ROLE(OPENS));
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
        if (size && !function->in_library && !esc_source_is_class_files(program) && !function->selector &&
            !function->traits.mark && function->tier.calls > 1)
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

/* The function is named "Class.method", without its package. */
static esc_advice inline_by_flag(esc_program *program, const char *name) {
    const char *dot = strrchr(name, '.');
    const char *pattern = dot ? SAY("*%.*s::%s", (int)(dot - name), name, dot + 1) : SAY("*::%s", name);
    return (esc_advice){"inline", SAY("have %s inlined, with '-XX:CompileCommand=inline,%s'", name, pattern),
                        SAY("-XX:CompileCommand=inline,%s", pattern)};
}

esc_advice esc_explain_describe_change(esc_program *program, const esc_trial_change *change) {
    bool is_real = esc_source_is_class_files(program);
    switch (change->kind) {
    case ESC_CHANGE_INLINE:
        if (is_real) return inline_by_flag(program, change->function->name);
        return (esc_advice){
            "inline", SAY("have %s inlined, with %s", change->function->name,
                          esc_words_choose(program, "vm.inline", "[MethodImpl(AggressiveInlining)] (vm.inline here)",
                                           "-XX:CompileCommand=inline (vm.inline here)"))};
    case ESC_CHANGE_UNMARK:
        return (esc_advice){
            "inline", SAY("let %s be inlined: remove its %s", change->function->name,
                          esc_words_choose(program, "vm.noinline", "[MethodImpl(NoInlining)] (vm.noinline here)",
                                           is_real ? "@CompilerControl" : "dontinline command (vm.noinline here)"))};
    case ESC_CHANGE_CONCRETE: return (esc_advice){"concrete_type", concrete_text(program, change->ins)};
    case ESC_CHANGE_GUARD:
        return (esc_advice){"guard", SAY("%s seldom or never has work to do: test its condition before the call at "
                                         "line %d, and build the arguments "
                                         "only if there is work",
                                         change->ins->callee->name, change->ins->pos->line)};
    case ESC_CHANGE_OUTLINE:
        return (esc_advice){"outline", SAY("move the body of the loop at line %d to %s",
                                           first_line_of(change->function->ir, change->ins->block),
                                           esc_words_choose(program, "a vm.noinline function",
                                                            "a [MethodImpl(NoInlining)] method (vm.noinline here)",
                                                            is_real ? "a method that is not inlined" : NULL))};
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
