/* vm/front/lua/arity.c: how many arguments a function takes, and which of its overloads a call reaches.
 *
 * Lua drops a surplus argument and makes a missing one nil. In a port that turns one overload into another without a
 * word: `queue:remove()` would remove nil, and `list:index_of(x, 4)` would search from 0. So only a plain function of
 * the script's own keeps Lua's rule, and only when the script calls it. */
#include "vm/front/build/calls.h"
#include "vm/front/build/functions.h"
#include "vm/front/lua/calls.h"

static esc_arity arity_of_one(const esc_lambda *lambda) {
    return (esc_arity){lambda->param_count - lambda->optional_count,
                       lambda->is_variadic ? ESC_ANY_COUNT : lambda->param_count};
}

static bool accepts(esc_arity arity, uint32_t count) { return count >= arity.least && count <= arity.most; }

static bool closure_accepts(esc_type *closure, uint32_t count) {
    return accepts(arity_of_one(esc_overload(closure, count)->lambda), count);
}

uint32_t esc_usual_arity(esc_type *closure, uint32_t receivers) {
    if (closure_accepts(closure, receivers + 1)) return 1;
    return MAX(arity_of_one(esc_overload(closure, 0)->lambda).least, receivers) - receivers;
}

/* "2 arguments", or "1 to 3 arguments". */
static const char *count_in_words(esc_translator *t, esc_arity arity, uint32_t receivers) {
    uint32_t least = MAX(arity.least, receivers) - receivers, most = MAX(arity.most, receivers) - receivers;
    if (most >= ESC_ANY_COUNT) return esc_arena_format(t->scratch, "%u or more arguments", least);
    if (least == 0 && most == 1) return "at most 1 argument";
    if (least != most) return esc_arena_format(t->scratch, "%u to %u arguments", least, most);
    return esc_arena_format(t->scratch, "%u argument%s", most, most == 1 ? "" : "s");
}

/* "1 argument (key), or 2 arguments (key, value)". */
static const char *parameters_in_words(esc_translator *t, esc_type *closure, uint32_t receivers) {
    esc_types overloads = closure->lambda->overloads.count ? closure->lambda->overloads : (esc_types){&closure, 1};
    const char *text = "";
    for (uint32_t i = 0; i < overloads.count; i++) {
        const esc_lambda *lambda = overloads.at[i]->lambda;
        esc_arity arity = arity_of_one(lambda);
        text = esc_arena_format(t->scratch, "%s%s%s", text, i ? ", or " : "", count_in_words(t, arity, receivers));
        for (uint32_t k = receivers; k < lambda->param_count; k++)
            text = esc_arena_format(t->scratch, "%s%s%s%s", text, k == receivers ? " (" : ", ",
                                    esc_body_of(lambda)->proto->locals.at[k].name,
                                    k + 1 == lambda->param_count ? ")" : "");
    }
    return text;
}

static _Noreturn void refuse_count(esc_translator *t, const char *name, const char *takes, uint32_t given,
                                   bool is_surplus) {
    esc_refuse(t, "%s takes %s, and is given %u: %s", name ? name : "this function", takes, given,
               is_surplus ? "take out the rest, or do their work in your own code" : "add what is missing");
}

/* `list.add(1)` and `List:new(4)` both shift the arguments by one, and only the second can be put right. */
static void check_colon(esc_translator *t, esc_arg callee, esc_args *args, uint32_t *written) {
    esc_arg first = args->count && args->at[0]->type ? args->at[0] : NULL;
    if (esc_syntax_of(callee)->needs_receiver &&
        !(first && esc_type_extends(first->type, esc_syntax_of(callee)->needs_receiver)))
        esc_refuse(t, "'%s' is a method: call it with a colon, as in x:%s(...)", esc_syntax_of(callee)->key,
                   esc_syntax_of(callee)->key);
    if (!esc_syntax_of(callee)->has_needless_colon) return;
    *args = esc_args_of(t, args->count - 1, args->at + 1);
    (*written)--;
}

/* A nil that would be dropped loses nothing, and is how a function passes on its own optional parameter. */
static uint32_t without_surplus_nils(esc_translator *t, esc_args args, uint32_t count, uint32_t most) {
    while (count > most && args.at[count - 1]->type == t->program->nil) count--;
    return count;
}

static void check_declared(esc_translator *t, const char *name, esc_arity arity, uint32_t receivers, esc_args args,
                           uint32_t written) {
    uint32_t count = without_surplus_nils(t, args, MAX(written, MIN(args.count, arity.least)), arity.most);
    if (!accepts(arity, count))
        refuse_count(t, name, count_in_words(t, arity, receivers), count - receivers, count > arity.most);
}

static esc_args check_closure(esc_translator *t, const char *name, esc_type *closure, uint32_t receivers, esc_args args,
                              uint32_t written) {
    const esc_lambda *lambda = closure->lambda;
    bool is_own = !lambda->in_library, is_overloaded = lambda->overloads.count > 0;
    uint32_t count = written;
    while (count < args.count && !closure_accepts(closure, count)) count++;
    if (!closure_accepts(closure, count)) count = written;
    if (is_overloaded) args.count = count;
    if (t->function->in_library || !esc_body_of(lambda)->proto || (is_own && !lambda->signature && !is_overloaded))
        return args;

    esc_arity arity = arity_of_one(esc_overload(closure, count)->lambda);
    arity.most = MAX(arity.most, receivers);
    if (is_own && !is_overloaded) arity.least = 0;
    count = without_surplus_nils(t, args, count, arity.most);
    if (!accepts(arity, count))
        refuse_count(t, name, parameters_in_words(t, closure, receivers), count - receivers, count > arity.most);
    return args;
}

esc_args esc_check_arguments(esc_translator *t, esc_arg callee, esc_args args, uint32_t written) {
    check_colon(t, callee, &args, &written);
    bool is_method = esc_syntax_of(callee)->form == ESC_METHOD;
    esc_type *type = callee->type;
    const esc_selector *selector = NULL;
    if (is_method) {
        esc_type *receiver = esc_string_if_text(t, esc_arg_at(t, args, 0))->type;
        selector = esc_find_selector(t, receiver, esc_syntax_of(callee)->key);
        type = selector ? NULL : esc_declared_method(t->program, receiver, esc_syntax_of(callee)->key);
    } else if (type && type->kind == ESC_T_FUNC) {
        esc_declared_complete(t->program, type);
        selector = type->selectors.at;
    }
    const char *name = is_method ? esc_syntax_of(callee)->key : callee->name;
    uint32_t receivers = is_method || esc_syntax_of(callee)->is_extension;
    if (type && type->kind == ESC_T_CLOSURE) return check_closure(t, name, type, receivers, args, written);
    if (t->function->in_library) return args;

    const esc_type *made = type ? esc_as_type(t, callee) : NULL;
    if (selector) {
        uint32_t count = receivers + selector->params.count;
        check_declared(t, name, (esc_arity){count, count}, receivers, args, written);
    } else if (made) {
        check_declared(t, made->name, (esc_arity){0, 1}, 0, args, written);
    } else if (type && esc_origin_of(type).intrinsic) {
        check_declared(t, esc_origin_of(type).intrinsic, esc_intrinsic_arity(esc_origin_of(type).intrinsic), 0, args,
                       written);
    }
    return args;
}

void esc_check_callback(esc_translator *t, esc_type *closure, uint32_t count) {
    const esc_lambda *lambda = esc_overload(closure, count)->lambda;
    esc_arity arity = arity_of_one(lambda);
    bool is_bound = esc_has_role(lambda, BOUND);
    if (is_bound && count != arity.most)
        esc_refuse(t, "vm.bind made a function of %s, and it is called with %u: write a function that calls the method",
                   count_in_words(t, arity, 0), count);
    if (is_bound || count >= arity.least || (lambda->in_library && !t->function->selector)) return;
    esc_refuse(t, "%s is called with %s, so its parameter '%s' would be nil: take that parameter out", lambda->name,
               count_in_words(t, (esc_arity){count, count}, 0), esc_body_of(lambda)->proto->locals.at[count].name);
}
