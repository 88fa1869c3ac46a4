/* vm/opt/inline_policy.c: which calls to inline, and why not the rest, in the words that `explain` shows.
 *
 * An object that is passed to a real call escapes in most models, so these rules decide more bytes than any others. A
 * call has to pass three kinds of limit, whose figures are the model's:
 *
 *     esc_inline_refusal   marks such as vm.noinline, depth and recursion
 *     size_refusal         the callee's bytecode against how often the site runs, as HotSpot and .NET judge it
 *     budget_refusal       the size that the caller would grow to, against what the call stands to gain
 *
 * A virtual call reaches a method through an adapter, which converts the arguments. The two count as one function, and
 * `body` is always the method. An object is fresh if the function being compiled makes it. */
#include "vm/opt/passes.h"

/* How many merges back we look for a fresh object. The search keeps no marks, so this is also what ends it in a loop.
 * The figure is our choice. */
enum { FRESH_MERGES = 3 };

/* Runs of the call for each entry to the function that contains it; 1 without a profile. */
static double frequency_of(const esc_ins *call) {
    uint64_t entries = call->pos->function->tier.calls - call->pos->function->tier.unprofiled_calls;
    return entries ? (double)call->call.profile->count / (double)entries : 1;
}

static bool is_fresh(const esc_ins *value, int depth) {
    if (value->op == ESC_OP_NEW) return value->site != NULL;
    if (value->op == ESC_OP_CALL)
        return esc_has_role(value->callee, WRAPS) && value->callee->ir->program->model.scalars.unwraps;
    const esc_block *block = value->block;
    for (uint32_t p = 0; value->op == ESC_OP_PARAM && depth > 0 && p < block->preds.count; p++)
        if (is_fresh(block->preds.at[p]->args.at[esc_param_index(value)], depth - 1)) return true;
    return false;
}

/* Whether `value` may be an object that an inlined copy of `maker` makes. */
static bool is_made_in(const esc_ins *value, const esc_function *maker, int depth) {
    for (const esc_pos *pos = value->pos; value->op == ESC_OP_NEW && pos; pos = pos->caller)
        if (pos->function == maker) return true;
    const esc_block *block = value->block;
    for (uint32_t p = 0; value->op == ESC_OP_PARAM && depth > 0 && p < block->preds.count; p++)
        if (is_made_in(block->preds.at[p]->args.at[esc_param_index(value)], maker, depth - 1)) return true;
    return false;
}

static bool takes_fresh(const esc_ins *call) {
    for (uint32_t i = 0; i < call->arg_count; i++)
        if (is_fresh(call->args[i], FRESH_MERGES)) return true;
    return false;
}

static bool returns_references(const esc_function *callee) {
    for (uint32_t i = 0; i < callee->results.count; i++)
        for (uint32_t k = 0; k < esc_type_width(callee->results.at[i]); k++)
            if (esc_type_is_reference(esc_type_word(callee->ir->program, callee->results.at[i], k))) return true;
    return false;
}

static bool is_straight(const esc_ir *ir) {
    for (uint32_t id = 0; id < ir->value_count; id++)
        if (ir->values[id]->op == ESC_OP_BRANCH || ir->values[id]->op == ESC_OP_CALL_VIRTUAL) return false;
    return true;
}

/* A call that has never run does not count, as it is going to be pruned. */
static bool is_leaf(const esc_ir *ir) {
    ESC_EACH_VALUE (ins, ir)
        if (esc_ins_is_call(ins) && !esc_block_is_exit(ins->block) && frequency_of(ins) > 0) return false;
    return true;
}

/* The size is our choice: about that of the call itself, with its frame. */
static bool is_small_leaf(const esc_ir *ir) {
    enum { MOST_SIZE = 20 };
    return is_leaf(ir) && esc_ir_size(ir) <= MOST_SIZE;
}

static bool has_loop(const esc_ir *ir) {
    ESC_EACH_BLOCK (block, ir)
        if (esc_block_is_loop_header(block)) return true;
    return false;
}

double esc_call_frequency(const esc_ins *call) {
    return frequency_of(call) * (call->pos->caller ? call->call.entries : 1);
}

/* Such a call gains much and costs little, so it does not matter what else the budget has gone on.
 * The frequencies are our choices. */
static bool is_cheap_and_hot(const esc_optimiser *o, const esc_ins *call, const esc_function *body) {
    const esc_code *code = call->callee->tier.code ? call->callee->tier.code : body->tier.code;
    const esc_ir *ir = code ? code->ir : body->ir;
    double least_frequency = is_small_leaf(ir) ? 0.02 : 0.5;
    return esc_ir_size(ir) <= o->model->budget.cheap_size && is_leaf(ir) && esc_call_frequency(call) >= least_frequency;
}

/* Whether the profile shows that `call` may have reached `callee`. */
static bool has_called(const esc_ins *call, const esc_function *callee) {
    const esc_call_profile *profile = call->call.profile;
    if (call->op != ESC_OP_CALL_VIRTUAL || profile->other_count) return callee->tier.has_run || callee->tier.calls;
    for (uint32_t i = 0; i < ESC_PROFILED_CLASSES; i++)
        if (profile->classes[i].type && call->selector->by_class[profile->classes[i].type->shape.id] == callee)
            return true;
    return false;
}

/* Marks every function that the calls made so far have led to from `from`. */
static void visit_callees(const esc_function *from) {
    ESC_EACH_VALUE (call, from->ir) {
        esc_functions callees = esc_ins_callees(call);
        for (uint32_t i = 0; i < callees.count; i++) {
            esc_function *callee = callees.at[i];
            if (callee->visit == from->ir->program->visit || !has_called(call, callee)) continue;
            callee->visit = from->ir->program->visit;
            visit_callees(callee);
        }
    }
}

bool esc_has_recursed(const esc_function *function) {
    uint32_t visit = ++function->ir->program->visit;
    visit_callees(function);
    return function->visit == visit;
}

/* Recursion over fresh objects ends by itself: in Map(Filter(list)), each inlined call unwraps one of them, and there
 * are only so many. For a virtual call it is the receiver that has to be fresh. The class of any other receiver is a
 * guess, and we could go on guessing at every level. */
static bool follows_fresh_objects(const esc_ins *call) {
    return call->callee->selector ? is_fresh(call->args[0], FRESH_MERGES) : takes_fresh(call);
}

/* Whether inlining `call` would unfold mutual recursion. In a tree of expressions, Add.eval and Mul.eval each call
 * both. With a limit for each method, they would be inlined into each other in every order, and the copies would
 * multiply at each level. So methods that can reach each other share one limit on recursion. */
static bool multiplies(const esc_optimiser *o, const esc_ins *call, const esc_function *body, uint32_t size) {
    if (follows_fresh_objects(call)) return false;

    /* Count the functions that this call is already inlined in, and that the callee can lead back to. */
    uint32_t visit = ++o->program->visit, reentries = 0;
    visit_callees(body);
    for (const esc_pos *pos = call->pos; pos; pos = pos->caller)
        reentries += pos->function->visit == visit && !pos->function->selector;
    return reentries > o->model->inlining.recursion ||
           (o->ir->function->visit == visit && size > o->model->budget.recursive_size);
}

/* Whether the object may go somewhere that no inlining brings it back from. */
static bool gives_away(const esc_ins *ins, const esc_ins *object) {
    const esc_ins *holder = esc_ins_stored_ref(ins) == object ? ins->args[0] : NULL;
    return holder && !is_fresh(holder, FRESH_MERGES) && !esc_block_is_exit(ins->block);
}

static bool runs_in_every_call(const esc_ir *ir, const esc_block *block) {
    ESC_EACH_BLOCK (end, ir)
        if (end->last->op == ESC_OP_RETURN && !esc_block_dominates(block, end)) return false;
    return true;
}

/* Whether the fresh object ends up in a static, or is returned, whatever is inlined. */
static bool is_lost(const esc_ir *ir, const esc_ins *object) {
    for (uint32_t id = object->id; id < ir->value_count; id++) {
        const esc_ins *ins = ir->values[id];
        bool escapes = gives_away(ins, object) && ins->args[0]->op == ESC_OP_INSTANCE;
        for (uint32_t i = 0; ins->op == ESC_OP_RETURN && i < ins->arg_count; i++) escapes |= ins->args[i] == object;
        if (escapes && (ins->block == object->block || runs_in_every_call(ir, ins->block))) return true;
    }
    return false;
}

static bool returns_its_own(esc_function *function);

/* Whether `value` may be, or be read from, an object that its function makes and keeps nowhere else. */
static bool is_own(const esc_ir *ir, const esc_ins *value, int depth) {
    while (value->op == ESC_OP_RESULT) value = value->previous;
    if (value->op == ESC_OP_NEW) {
        for (uint32_t id = value->id; id < ir->value_count; id++)
            if (gives_away(ir->values[id], value)) return false;
        return true;
    }
    esc_functions callees = esc_ins_callees(value);
    for (uint32_t i = 0; i < callees.count; i++)
        if (returns_its_own(callees.at[i])) return true;

    const esc_block *block = value->block;
    if (value->op == ESC_OP_PARAM && block->id != 0 && depth == 0) return true;
    for (uint32_t p = 0; value->op == ESC_OP_PARAM && p < block->preds.count; p++)
        if (is_own(ir, block->preds.at[p]->args.at[esc_param_index(value)], depth - 1)) return true;
    /* A call may hand back what it was given. */
    for (uint32_t i = 0; depth > 0 && i < value->arg_count; i++)
        if (esc_ins_is_ref(value->args[i]) && is_own(ir, value->args[i], depth - 1)) return true;
    return false;
}

static bool returns_its_own(esc_function *function) {
    const esc_ir *ir = function->ir;
    if (function->visit == ir->program->visit || !function->traits.may_collect) return false;
    function->visit = ir->program->visit;
    ESC_EACH_BLOCK (block, ir)
        for (uint32_t i = 0; block->last->op == ESC_OP_RETURN && i < block->last->arg_count; i++)
            if (esc_ins_is_ref(block->last->args[i]) && is_own(ir, block->last->args[i], FRESH_MERGES)) return true;
    return false;
}

/* One that is passed to call after call is not going to disappear, so each object pays for only so much code. */
static bool pays_for(esc_optimiser *o, const esc_ins *object, uint32_t size) {
    uint32_t i = 0;
    while (i < o->spending.count && o->spending.at[i].object != object) i++;
    if (i == o->spending.count) ESC_PUSH(&o->ir->arena, o->spending, (esc_spending){object});
    if (o->spending.at[i].size > o->model->budget.object_size) return false;
    o->spending.at[i].size += size;
    return true;
}

/* Whether an object that the call is given, or returns, can disappear once it is inlined. */
static bool may_free(esc_optimiser *o, const esc_ins *call, const esc_function *body) {
    for (uint32_t i = 0; i < call->arg_count; i++) {
        const esc_ins *arg = call->args[i];
        if (is_fresh(arg, FRESH_MERGES) && !is_lost(o->ir, arg) && pays_for(o, arg, esc_ir_size(body->ir))) return true;
    }
    o->program->visit++;
    return returns_its_own(call->callee);
}

/* The time to compile grows with the size, so a call gets the more room the more it stands to gain. */
static const char *budget_refusal(esc_optimiser *o, const esc_ins *call, const esc_function *body, uint32_t size,
                                  bool is_fresh_call) {
    const esc_compile_budget *budget = &o->model->budget;
    if (!budget->plain_size) return NULL;

    /* Optimised code, where there is some, shows better what the callee grows to once its own calls are inlined. */
    const esc_code *code = call->callee->tier.code ? call->callee->tier.code : body->tier.code;
    double heat = sqrt(fmin(fmax(esc_call_frequency(call), 1.0 / budget->most_heat), budget->most_heat));
    uint32_t added = esc_ir_size(code ? code->ir : body->ir);
    size += added;
    uint64_t call_cost = 1 + esc_less(call->arg_count, ESC_REGISTER_WORDS); /* further words go through memory */
    bool fits = (size <= budget->plain_size * heat && added <= budget->plain_callee_size * call_cost) ||
                body->traits.bytecode_bytes <= o->model->inlining.trivial_bytes;
    if (!fits && !(is_fresh_call && size <= budget->freeing_size && may_free(o, call, body)))
        return size <= budget->plain_size * heat ? "it is too large" : "the caller has used up its inlining budget";
    return multiplies(o, call, body, size) ? "it is recursive" : NULL;
}

static const char *size_refusal(const esc_optimiser *o, const esc_ins *call, const esc_function *body,
                                bool is_fresh_call) {
    const esc_inline_rules *rules = &o->model->inlining;
    if (body->traits.bytecode_bytes <= rules->trivial_bytes && !esc_makes_delegate(body)) return NULL;
    if (o->inlined_bytes + body->traits.bytecode_bytes > rules->total_bytes)
        return "the caller has used up its inlining budget";

    /* How often the site runs decides which limits hold. */
    bool is_favoured = is_fresh_call || (rules->favours_factories && call->callee->traits.returns_cursor);
    if (!is_favoured && frequency_of(call) < rules->rare_frequency) return "it runs too rarely there";
    bool has_profile = !rules->skips_straight_code || !is_straight(o->ir->function->ir);
    if (!has_profile && (body->traits.bytecode_bytes > rules->cool_bytes || has_loop(body->ir)))
        return "it is not small, and a caller without branches has no profile to show that it is hot";
    const char *too_costly = esc_cost_refusal(o, call, body, has_loop(body->ir), has_profile);
    if (too_costly) return too_costly;
    bool is_hot = is_favoured || frequency_of(call) >= rules->hot_frequency;
    if (!is_hot && rules->loops_need_heat && has_loop(body->ir)) return "it has a loop, and the call runs too seldom";

    uint32_t most_bytes = is_hot ? rules->hot_bytes * (is_fresh_call ? rules->fresh_factor : 1) : rules->cool_bytes;
    if (body->traits.bytecode_bytes > most_bytes)
        return is_hot ? "it is too large" : "it is too large for a call that runs so seldom";

    const esc_code *code = call->callee->tier.code ? call->callee->tier.code : body->tier.code;
    if (rules->compiled_bytes && code && code->estimated_bytes > rules->compiled_bytes)
        return "it was already compiled to too much code";
    return NULL;
}

const char *esc_inline_refusal(esc_optimiser *o, const esc_ins *call, uint32_t size) {
    const esc_inline_rules *rules = &o->model->inlining;
    const esc_function *body = call->callee->adapted ? call->callee->adapted : call->callee;
    if (size > ESC_MAX_GROWN_SIZE) return "the caller has grown too large";
    if (body->traits.mark == ESC_INLINE_NEVER)
        return body->traits.escape_reason ? body->traits.escape_reason : "it is marked vm.noinline";
    if (rules->depth == 0) return "inlining is switched off";
    if (call->pos->function->selector) return NULL; /* an adapter and its method are one */

    uint32_t depth = 0, recursion = 0;
    for (const esc_pos *pos = call->pos; pos; pos = pos->caller) {
        depth += !pos->function->selector;
        recursion += pos->function == body;
    }
    bool has_fresh_args = rules->follows_fresh && takes_fresh(call);
    /* Stages of one class that wrap each other are no recursion: the chain of fresh objects ends. */
    bool unwraps = has_fresh_args && call->callee->selector && is_fresh(call->args[0], FRESH_MERGES);
    if (recursion > (unwraps ? rules->fresh_recursion : rules->recursion)) return "it is recursive";
    /* It has no end if the method makes its own next receiver, as a recursive generator does. */
    if (unwraps && recursion && is_made_in(call->args[0], body, FRESH_MERGES)) return "it is recursive";
    bool is_forced = body->traits.mark == ESC_INLINE_ALWAYS && rules->forces_at_any_depth;
    if (depth > rules->depth && !is_forced) return "the calls are nested too deeply";

    bool is_cheap = is_cheap_and_hot(o, call, body);
    if (body->traits.mark == ESC_INLINE_SLOW_PATH && !has_fresh_args && !rules->ignores_slow_paths &&
        !(is_cheap && !body->traits.escape_reason))
        return body->traits.escape_reason ? body->traits.escape_reason : "it is marked as a slow path";
    if (body->traits.has_fault_handler) return "it yields inside a vm.using, or a loop that disposes of its cursor";
    if (body->traits.has_finally && !rules->inlines_finally)
        return "it has a loop that disposes of its cursor, or a vm.using";
    if (body->traits.mark == ESC_INLINE_ALWAYS) return NULL;

    if (call->call.is_one_of_many && !is_small_leaf(body->ir)) return "it is one of many methods that are called there";
    if (is_cheap) return NULL;

    bool is_fresh_call =
        has_fresh_args || (rules->follows_fresh && body->traits.may_collect && returns_references(body));
    const char *too_large = size_refusal(o, call, body, is_fresh_call);
    return too_large ? too_large : budget_refusal(o, call, body, size, is_fresh_call);
}
