/* vm/front/calls.c: direct calls, calls through interfaces, and the adapters that those reach. */
#include "vm/front/front.h"

#include <string.h>

static esc_args unpack_results(esc_translator *t, esc_ins *call, esc_types types) {
    esc_args results = {0};
    uint32_t word = 0;
    esc_call_profile **profile = t->shared_profile ? t->shared_profile : &call->call.profile;
    t->shared_profile = NULL;
    if (!*profile) *profile = ESC_NEW(&t->b.ir->arena, esc_call_profile, 1);
    call->call.profile = *profile;
    for (uint32_t i = 0; i < types.count; i++) {
        esc_operand *result = esc_operand_new(t, types.at[i]);
        for (uint32_t k = 0; k < esc_type_width(result->type); k++, word++) {
            result->words[k] = word ? esc_emit(&t->b, ESC_OP_RESULT, NULL, 0, NULL) : call;
            result->words[k]->type = esc_type_word(t->program, result->type, k);
            result->words[k]->result_index = word;
        }
        ESC_PUSH(t->scratch, results, result);
    }
    return results;
}

static void add_words(esc_translator *t, esc_values *words, esc_arg value) {
    for (uint32_t i = 0; i < esc_type_width(value->type); i++) ESC_PUSH(t->scratch, *words, value->words[i]);
    if (words->count > ESC_MAX_WORDS)
        esc_refuse(t, "a call's arguments are limited to %d fields in all: pass an object", ESC_MAX_WORDS);
}

/* A function that keeps calling itself with new types meets the same limits as a program that is just too large. */
static void check_program_size(esc_translator *t, const esc_lambda *callee) {
    enum { MAX_FUNCTIONS = 100000, MAX_NESTING = 200, RUNAWAY_INSTANCES = 16 };
    const esc_front *front = t->program->front;
    if (front->depth < MAX_NESTING && front->functions.count <= MAX_FUNCTIONS) return;
    uint32_t nested = 0;
    for (uint32_t i = 0; i < callee->instances.count; i++) {
        const esc_translation *translation = callee->instances.at[i]->translation;
        nested += translation && translation->is_open;
    }
    if (nested >= RUNAWAY_INSTANCES)
        esc_refuse(t,
                   "'%s' is specialised without end (the limits are %d functions, and %d nested): each call has new "
                   "argument types, so convert them to one type with vm.as",
                   callee->name, MAX_FUNCTIONS, MAX_NESTING);
    if (front->depth >= MAX_NESTING)
        esc_refuse(t,
                   "calls nest more than %d deep at '%s', which is the limit while compiling: shorten the chain, or "
                   "make one of its calls through a vm.func",
                   MAX_NESTING, callee->name);
    esc_refuse(t, "the program is over the limit of %d functions, counting each list of argument types: use fewer",
               MAX_FUNCTIONS);
}

esc_function *esc_callee(esc_translator *t, esc_type *closure, esc_type *const *args, uint32_t count) {
    esc_front *front = t->program->front;
    const esc_lambda *lambda = closure->lambda;
    if (!lambda->proto) esc_refuse(t, "'%s' cannot be called from VM code: %s", lambda->name, lambda->refusal);
    esc_function *callee = esc_front_instance(t->program, closure, args, count);
    if (callee->translation && callee->translation->round != front->round) check_program_size(t, lambda);
    esc_need_function(t, callee);
    esc_front_require(t->program, callee);
    if (callee->translation && callee->translation->is_open) callee->translation->result_was_assumed = true;
    return callee;
}

static bool result_is_pending(const esc_function *function) {
    return function->translation && (function->translation->is_open || function->translation->awaits_result);
}

static _Noreturn void abandon_at_call(esc_translator *t, const esc_function *callee) {
    if (result_is_pending(callee)) t->function->translation->awaits_result = true;
    esc_abandon(t);
}

/* In `size(tree)`, a lambda that calls `size` has no result until `size` has returned by another path. If a few rounds
 * bring none, it really never returns, like a server that spawns another of itself. */
esc_type *esc_first_result(esc_translator *t, esc_function *callee) {
    enum { ROUNDS_OF_GRACE = 3 };
    esc_front *front = t->program->front;
    esc_translation *translation = callee->translation;
    if (!callee->returns && translation && translation->error) esc_abandon(t);
    if (!callee->returns && result_is_pending(callee)) {
        if (!translation->result_wanted_since) translation->result_wanted_since = front->round;
        if (front->round < translation->result_wanted_since + ROUNDS_OF_GRACE) {
            front->is_unsettled = true;
            abandon_at_call(t, callee);
        }
        front->without_result = callee;
    }
    return callee->results.count ? callee->results.at[0] : t->program->nil;
}

static esc_args typed_arguments(esc_translator *t, const esc_lambda *lambda, esc_args args) {
    esc_args converted = {0};
    for (uint32_t i = 0; i < lambda->signature->params.count; i++)
        ESC_PUSH(t->scratch, converted, esc_typed_argument(t, lambda, i, esc_arg_at(t, args, i)));
    return converted;
}

static esc_args call_closure(esc_translator *t, esc_arg closure, esc_args args) {
    esc_type *overload = esc_overload(closure->type, args.count);
    if (overload != closure->type) closure = esc_operand_of(t, esc_instance(t, overload));
    const esc_lambda *lambda = closure->type->lambda;
    if (lambda->signature && lambda->proto) args = typed_arguments(t, lambda, args);
    esc_type **types = ESC_NEW(t->scratch, esc_type *, args.count);
    bool keeps_widths = t->function->selector || (lambda->proto && esc_asks_for_widths(lambda->proto));
    /* An adapter's arguments have the widths that its selector declares. Any other untyped parameter is 8 bytes. */
    for (uint32_t i = 0; i < args.count; i++) {
        esc_arg arg = esc_plain(t, args.at[i]);
        types[i] = esc_parameter_type(t, lambda, i, keeps_widths ? esc_stored_type(arg) : arg->type);
    }
    esc_function *callee = esc_callee(t, closure->type, types, args.count);
    esc_check_null(t, closure, "calling");
    esc_values words = {0};
    if (closure->type->leaves.count) add_words(t, &words, closure);
    for (uint32_t i = 0; i < args.count && i < callee->params.count; i++) add_words(t, &words, args.at[i]);
    esc_ins *call = esc_emit(&t->b, ESC_OP_CALL, NULL, words.count, words.at);
    call->callee = callee;
    esc_args results = unpack_results(t, call, callee->results);
    if (!callee->returns) abandon_at_call(t, callee);
    return results;
}

static esc_arg selector_argument(esc_translator *t, const esc_selector *selector, uint32_t index, esc_arg value) {
    const char *role =
        esc_arena_format(t->scratch, "argument %u of %s:%s", index + 1, selector->owner->name, selector->name);
    return esc_convert(t, value, selector->params.at[index], role);
}

static esc_args call_selector(esc_translator *t, esc_selector *selector, esc_arg receiver, esc_args args,
                              uint32_t first) {
    esc_values words = {0};
    add_words(t, &words, receiver);
    for (uint32_t i = 0; i < selector->params.count; i++)
        add_words(t, &words, selector_argument(t, selector, i, esc_arg_at(t, args, first + i)));
    esc_check_null(t, receiver,
                   selector->owner->kind == ESC_T_FUNC
                       ? "calling"
                       : esc_arena_format(t->scratch, "calling method '%s' of", selector->name));
    esc_ins *call = esc_emit(&t->b, ESC_OP_CALL_VIRTUAL, NULL, words.count, words.at);
    call->selector = selector;
    esc_declared_complete(t->program, selector->result);
    return unpack_results(t, call, (esc_types){&selector->result, selector->result != t->program->nil});
}

esc_selector *esc_find_selector(esc_translator *t, esc_type *type, const char *name) {
    esc_declared_complete(t->program, type);
    return esc_type_selector(type, name);
}

bool esc_has_method(esc_translator *t, esc_type *type, const char *name) {
    return esc_find_selector(t, type, name) || esc_declared_method(t->program, type, name);
}

int esc_method_arity(esc_translator *t, esc_type *type, const char *name) {
    const esc_selector *selector = esc_find_selector(t, type, name);
    if (selector) return (int)selector->params.count;
    esc_type *method = esc_declared_method(t->program, type, name);
    esc_arg extension = method || esc_type_field(type, name) ? NULL : esc_extension(t, type, name);
    if (extension && extension->type->kind == ESC_T_CLOSURE) method = extension->type;
    return method && method->lambda->proto ? (int)esc_usual_arity(method, 1) : -1;
}

static esc_arg self_at(esc_translator *t, esc_arg value) {
    esc_operand *self = esc_operand_new(t, esc_type_self(t->program, value->type));
    esc_ins *displacement = esc_emit_int(&t->b, value->displacement);
    self->words[0] = value->base;
    self->words[1] = value->offset ? esc_emit_op(&t->b, ESC_OP_ADD, value->offset, displacement) : displacement;
    return self;
}

/* Nothing else can see a struct that is in a variable, so it is copied into the frame for the call, and back. */
static esc_args call_on_struct(esc_translator *t, esc_arg method, esc_args args) {
    esc_arg receiver = args.at[0];
    args = esc_args_of(t, args.count, args.at);
    if (receiver->home == ESC_IN_MEMORY) {
        args.at[0] = self_at(t, receiver);
        return call_closure(t, method, args);
    }
    esc_type *box = esc_type_box(t->program, receiver->type);
    esc_ins *storage = esc_new_in_frame(t, box);
    esc_store_field(t, storage, box, box->fields.at, esc_struct_current(t, receiver));
    args.at[0] = self_at(t, esc_load_field(t, storage, box, box->fields.at));
    esc_args results = call_closure(t, method, args);
    esc_struct_update(t, receiver, 0, esc_load_field(t, storage, box, box->fields.at));
    return results;
}

esc_args esc_call_method(esc_translator *t, const char *name, esc_args args) {
    esc_arg receiver = esc_string_if_text(t, esc_arg_at(t, args, 0));
    if (receiver->type->is_string) args.at[0] = receiver;
    esc_selector *selector = esc_find_selector(t, receiver->type, name);
    /* An adapter is where a virtual call ends up, so its own call is direct. */
    if (selector && !t->function->selector) {
        if (receiver->type->kind == ESC_T_CLASS) esc_class_dispatch(t, receiver->type, selector);
        return call_selector(t, selector, receiver, args, 1);
    }
    esc_type *type = esc_declared_method(t->program, receiver->type, name);
    if (!type) esc_refuse(t, "'%s' is a method: call it with a colon, as in x:%s()", name, name);
    esc_arg method = esc_operand_of(t, esc_instance(t, type));
    if (receiver->type->kind == ESC_T_STRUCT) return call_on_struct(t, method, args);
    esc_check_null(t, receiver, esc_arena_format(t->scratch, "calling method '%s' of", name));
    return call_closure(t, method, esc_class_pass_self(t, receiver->type, name, args));
}

/* `Base.name(self, ...)`. A virtual method keeps its declared types when it is called directly. */
static esc_args call_named_method(esc_translator *t, esc_arg method, esc_args args) {
    esc_type *class = method->method_of;
    args = esc_class_pass_self(t, class, method->key, args);
    const esc_selector *selector = class->kind == ESC_T_CLASS ? esc_find_selector(t, class, method->key) : NULL;
    if (!selector || method->type->lambda->signature) return call_closure(t, method, args);

    esc_args converted = ESC_ARGS(t, esc_arg_at(t, args, 0));
    for (uint32_t i = 0; i < selector->params.count; i++)
        ESC_PUSH(t->scratch, converted, selector_argument(t, selector, i, esc_arg_at(t, args, i + 1)));
    esc_args results = call_closure(t, method, converted);
    if (selector->result == t->program->nil) return (esc_args){0};
    const char *role = esc_arena_format(t->scratch, "the result of %s:%s", class->name, selector->name);
    return ESC_ARGS(t, esc_convert_declared(t, esc_arg_at(t, results, 0), selector->result, role));
}

static bool is_vm_func(esc_translator *t, esc_arg callee) {
    esc_declared_push_helper(t->program, "func");
    return esc_operand_from_lua(t, NULL)->type == callee->type;
}

void esc_check_takes_table(esc_translator *t, esc_arg callee) {
    if (esc_as_type(t, callee) || is_vm_func(t, callee)) return;
    if (callee->type->kind == ESC_T_CONSTANT && esc_declared_is_among(t->program, callee->type, "body_only"))
        esc_refuse(t, "'%s' cannot be called from VM code: call it in the script's body, and use its result here",
                   callee->name ? callee->name : "this function");
    esc_refuse(t, "%s", esc_no_tables);
}

static void push_constant(esc_translator *t, esc_arg value) {
    if (!esc_operand_to_lua(t, value))
        esc_refuse(t, "a generic runs at compile time, so it takes types and constants, not %s",
                   esc_describe(t, value));
}

static void push_list(esc_translator *t, esc_arg table) {
    lua_newtable(t->program->front->lua);
    for (esc_arg entry = table; entry->rest; entry = entry->rest) {
        if (entry->key) esc_refuse(t, "parameter types have no names: write vm.func({ T... }, R)");
        push_constant(t, entry->value);
        lua_rawseti(t->program->front->lua, -2, (int)entry->position);
    }
}

static esc_args call_generic(esc_translator *t, esc_arg generic, esc_args args) {
    lua_State *lua = t->program->front->lua;
    esc_declared_push(t->program, generic->type);
    for (uint32_t i = 0; i < args.count; i++) {
        if (args.at[i]->form == ESC_TABLE)
            push_list(t, args.at[i]);
        else
            push_constant(t, args.at[i]);
    }
    if (!esc_declared_call_at(t->program, t->function, t->b.pos->line, (int)args.count))
        esc_refuse(t, "%s", lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "the generic failed");
    return ESC_ARGS(t, esc_operand_from_lua(t, NULL));
}

static _Noreturn void refuse_library_call(esc_translator *t, esc_arg callee) {
    static const struct {
        const char *prefix, *advice;
    } advice[] = {
        {"print", "return the number from run, or print in the script's body"},
        {"io.", "do input and output in the script's body"},
        {"pairs", "write for x in vm.each(source)"},
        {"ipairs", "write for x in vm.each(source)"},
        {"next", "write for x in vm.each(source)"},
        {"pcall", "test for the failure first, as a trap ends the case"},
        {"xpcall", "test for the failure first, as a trap ends the case"},
        {"setmetatable", "declare a vm.class with methods"},
        {"getmetatable", "test a class with vm.is"},
        {"type", "test a class with vm.is"},
        {"coroutine.", "write a vm.generator, and vm.yield in it"},
        {"string.", "use '..' and the methods of a vm.string, such as s:substring(from, to)"},
        {"table.", "use a vm.array or a List"},
        {"math.", "only floor, ceil, abs, min, max and sqrt are there, so compute the rest in the script's body"},
    };
    const char *name = callee->name ? callee->name : "this function",
               *instead = "call it in the script's body, and use its result as a constant";
    for (size_t i = 0; i < ESC_COUNT(advice); i++)
        if (strncmp(name, advice[i].prefix, strlen(advice[i].prefix)) == 0) instead = advice[i].advice;
    esc_refuse(t, "'%s' cannot be called from VM code: %s", name, instead);
}

esc_args esc_call_value(esc_translator *t, esc_arg callee, esc_args args) {
    if (callee->form == ESC_METHOD) return esc_call_method(t, callee->key, args);
    esc_type *type = esc_plain(t, callee)->type, *made = esc_as_type(t, callee);
    if (made) return ESC_ARGS(t, esc_construct(t, made, args));
    if (callee->method_of) return call_named_method(t, callee, args);
    if (type->intrinsic) return esc_call_intrinsic(t, type->intrinsic, args);
    if (type->kind == ESC_T_CLOSURE) {
        if (t->function->in_library && !callee->is_extension) esc_check_callback(t, type, args.count);
        return call_closure(t, callee, args);
    }
    if (type->kind == ESC_T_FUNC) {
        esc_declared_complete(t->program, type);
        return call_selector(t, type->selectors.at, callee, args, 0);
    }
    if (type->kind == ESC_T_CONSTANT && esc_declared_is_among(t->program, type, "generics"))
        return call_generic(t, callee, args);
    if (type->kind == ESC_T_CONSTANT && strcmp(type->name, "function") == 0) refuse_library_call(t, callee);
    esc_refuse(t, "%s cannot be called: %s", esc_describe(t, callee),
               type->kind == ESC_T_NIL ? "check its spelling, and define a local function before the code that calls it"
                                       : "only functions and types can");
}

esc_args esc_adapt(esc_translator *t, esc_args args) {
    const esc_selector *selector = t->function->selector;
    esc_arg receiver = args.at[0];
    esc_type *class = receiver->type;
    esc_args results;
    if (class->kind == ESC_T_BOX) receiver = esc_load_field(t, receiver->words[0], class, class->fields.at);
    args.at[0] = receiver;
    if (selector->owner->kind == ESC_T_FUNC) {
        esc_check_callback(t, receiver->type, args.count - 1);
        results = call_closure(t, receiver, (esc_args){args.at + 1, args.count - 1});
    } else {
        const char *name = esc_implementation_name(t, class, selector);
        esc_type *method = esc_declared_method(t->program, class, name);
        if (esc_source_is_library(method->lambda->source)) esc_check_callback(t, method, args.count);
        results = esc_call_method(t, name, args);
    }
    if (selector->result == t->program->nil) return (esc_args){0};
    const char *role =
        esc_arena_format(t->scratch, "as %s, the result of %s", selector->owner->name, t->function->name);
    /* One interface converts to another by a check, so a sequence of strings would pass for one of integers until
     * that check failed. */
    esc_arg result = esc_arg_at(t, results, 0);
    if (result->type->kind == ESC_T_INTERFACE && esc_cannot_be(t->program, result->type, selector->result))
        esc_refuse(t, "%s must be %s, and cannot take %s", role, selector->result->name, esc_describe(t, result));
    return ESC_ARGS(t, esc_convert(t, result, selector->result, role));
}
