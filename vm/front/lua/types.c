/* vm/front/lua/types.c: the type that two values have where paths meet, and the conversions of Lua's constants. */
#include "vm/front/build/convert.h"
#include "vm/front/lua/closures.h"
#include "vm/front/lua/tables.h"
#include "vm/front/lua/unions.h"

static esc_type *up_to_date(esc_translator *t, esc_type *type) {
    return esc_is_table(type) ? esc_table_of(t, type)->type : esc_union_of(type) ? esc_union_of(type)->type : type;
}

static bool may_be_absent(const esc_type *type) { return type->kind == ESC_T_NIL || type->kind == ESC_T_OPTIONAL; }

static bool is_error(const esc_translator *t, const esc_type *type) {
    return esc_union_of(type) && esc_union_of(type) == esc_script_of(t->program)->errors;
}

static esc_type *common_optional(esc_translator *t, esc_type *a, esc_type *b) {
    esc_type *inner = a->kind == ESC_T_NIL   ? esc_without_nil(b)
                      : b->kind == ESC_T_NIL ? esc_without_nil(a)
                                             : esc_common_type(t, esc_without_nil(a), esc_without_nil(b));
    return inner && (esc_type_is_number(inner) || inner->kind == ESC_T_BOOL) ? esc_optional(t, inner) : NULL;
}

esc_type *esc_common_type(esc_translator *t, esc_type *a, esc_type *b) {
    a = up_to_date(t, a);
    b = up_to_date(t, b);
    if (a == b || (b->kind == ESC_T_NIL && esc_type_is_reference(a))) return a;
    if (a->kind == ESC_T_NIL && esc_type_is_reference(b)) return b;
    if (a->kind == ESC_T_INTEGER && b->kind == ESC_T_INTEGER) {
        if (a->is_long || b->is_long) return a->is_unsigned || !b->is_long ? a : b;
        return t->program->scalars[a->storage == ESC_U16 && b->storage == ESC_U16 ? ESC_U16 : ESC_I64];
    }
    if ((a->is_character && esc_is_one_character(t, b)) || (b->is_character && esc_is_one_character(t, a)))
        return esc_script_of(t->program)->character;
    if (esc_type_is_number(a) && esc_type_is_number(b)) return t->program->scalars[ESC_F64];
    if ((esc_is_text(a) || a->kind == ESC_T_NIL) && (esc_is_text(b) || b->kind == ESC_T_NIL)) return esc_string_type(t);
    if (may_be_absent(a) || may_be_absent(b)) return common_optional(t, a, b);
    if (esc_is_function(t->program, a) && esc_is_function(t->program, b)) return esc_union_of_functions(t, a, b, false);
    if (is_error(t, a) && (esc_is_text(b) || b->kind == ESC_T_CLASS)) return a;
    if (is_error(t, b) && (esc_is_text(a) || a->kind == ESC_T_CLASS)) return b;
    return esc_type_common_base(a, b);
}

static bool may_be_table(const esc_type *type) {
    return type->kind == ESC_T_NIL || esc_is_table(type) || esc_is_body_table(type);
}

esc_type *esc_try_join(esc_translator *t, esc_type *a, esc_type *b) {
    esc_type *common = esc_common_type(t, a, b);
    if (common) return common;
    if (esc_is_function(t->program, a) && esc_is_function(t->program, b)) return esc_union_of_functions(t, a, b, true);
    if (!may_be_table(a) || !may_be_table(b)) return NULL;
    if (esc_is_body_table(a)) return esc_try_join(t, esc_table_for_body(t, a, NULL)->type, b);
    if (esc_is_body_table(b)) return esc_try_join(t, b, a);
    return esc_tables_merge(t, esc_table_of(t, a), esc_table_of(t, b));
}

/* How to give one type to a value of type `a` and one of type `b`, or NULL if the advice for `b` and `a` serves. */
static const char *join_advice(const esc_type *a, const esc_type *b) {
    if (a->kind == ESC_T_NIL)
        return "a struct or a constant cannot be nil, so give it a value on every path, such as vm.zero(T)";
    if (b->kind == ESC_T_NIL) return NULL;
    if (esc_is_text(a) && b->kind == ESC_T_INTEGER) return "make text of the number with tostring(n)";
    if (esc_is_text(a) && b->kind == ESC_T_FLOAT) return "make text of the number with tostring(math.floor(x))";
    if (a->kind == ESC_T_BOOL && esc_type_is_number(b)) return "make a number of the boolean with 'x and 1 or 0'";
    if (a->kind == ESC_T_BOOL && (esc_type_is_reference(b) || esc_origin_of(b).is_text))
        return "write nil in place of false, or 'x ~= nil' in place of the reference";
    if (esc_type_is_number(a) && !esc_is_text(b) && b->kind != ESC_T_BOOL && b->kind != ESC_T_CONSTANT)
        return "box the number with vm.box(T, n), and convert the other with vm.as(vm.any, x)";
    return NULL;
}

esc_type *esc_join(esc_translator *t, esc_type *a, esc_type *b, const char *where) {
    esc_type *common = esc_try_join(t, a, b);
    if (common) return common;
    if (a->kind != ESC_T_NIL && b->kind != ESC_T_NIL) {
        a = esc_without_nil(a);
        b = esc_without_nil(b);
    }
    const char *advice = join_advice(a, b) ? join_advice(a, b) : join_advice(b, a);
    if (is_error(t, a) || is_error(t, b)) advice = "test the first result of pcall straight after the call";
    if (!advice && ((a->kind == ESC_T_CONSTANT && !esc_origin_of(a).is_text && !esc_origin_of(a).intrinsic) ||
                    (b->kind == ESC_T_CONSTANT && !esc_origin_of(b).is_text && !esc_origin_of(b).intrinsic)))
        advice = "a type is a constant, so use each in a branch of its own";
    esc_refuse(t, "%s is %s on one path and %s on another: %s", where, esc_describe(t, esc_operand_new(t, a)),
               esc_describe(t, esc_operand_new(t, b)), advice ? advice : "give both one type with vm.as");
}

static bool is_concrete(const esc_type *type) { return esc_type_is_object(type) || type->kind == ESC_T_STRUCT; }

static bool contradicts(esc_program *program, esc_type *given, esc_type *wanted, int depth) {
    if (given == wanted || given == program->nil || wanted == program->nil) return false;
    if (esc_type_is_number(given) != esc_type_is_number(wanted)) return true;
    if (is_concrete(given) && is_concrete(wanted))
        return !esc_type_extends(given, wanted) && !esc_type_extends(wanted, given);
    if (given->kind != ESC_T_INTERFACE || wanted->kind != ESC_T_INTERFACE || depth == 0) return false;

    esc_declared_complete(program, given);
    esc_declared_complete(program, wanted);
    for (uint32_t i = 0; i < wanted->selectors.count; i++) {
        const esc_selector *own = esc_type_selector(given, wanted->selectors.at[i].name);
        if (own && contradicts(program, own->result, wanted->selectors.at[i].result, depth - 1)) return true;
    }
    return false;
}

bool esc_cannot_be(esc_program *program, esc_type *given, esc_type *wanted) {
    enum { DEPTH = 3 }; /* interfaces can be recursive, and this reaches the elements of a cursor's sequences */
    return contradicts(program, given, wanted, DEPTH);
}

static _Noreturn void refuse_conversion(esc_translator *t, esc_arg value, esc_type *to, const char *role) {
    esc_type *from = value->type;
    const esc_selector *missing =
        esc_type_is_open(to) && is_concrete(from) ? esc_missing_method(t->program, from, to) : NULL;
    if (missing && to->kind == ESC_T_FUNC)
        esc_refuse(t, "%s is not a function, so it cannot be %s", from->name, to->name);
    if (missing)
        esc_refuse(t, "%s does not satisfy %s: it has no method '%s'; write function %s:%s()", from->name, to->name,
                   missing->name, from->name, missing->name);
    const char *hint = from->kind == ESC_T_FLOAT && to->kind == ESC_T_INTEGER ? ": round it with math.floor"
                       : esc_type_is_number(from) && to->kind == ESC_T_ANY    ? ": box it with vm.box(T, n)"
                       : from->kind == ESC_T_ANY && esc_type_is_number(to)    ? ": unbox it with vm.unbox(T, o)"
                       : esc_type_is_open(from) || esc_type_extends(to, from) ? ": cast it with vm.as(T, x)"
                                                                              : "";
    esc_refuse(t, "%s must be %s, and cannot take %s%s", role, to->name, esc_describe(t, value), hint);
}

static esc_args convert_member(esc_translator *t, esc_arg member, const void *to) {
    return ESC_ARGS(t, esc_convert(t, member, (esc_type *)to, "a function"));
}

esc_arg esc_convert_inferred(esc_translator *t, esc_arg value, esc_type *to, const char *role) {
    esc_type *from = value->type;
    if (from->kind == ESC_T_OPTIONAL || to->kind == ESC_T_OPTIONAL) {
        esc_arg converted = esc_convert_optional(t, value, to, role);
        return converted ? converted : esc_convert_constant(t, value, to, role);
    }
    if (from->kind == ESC_T_NIL) return NULL;
    if (esc_is_table(to) && may_be_table(from)) {
        value = esc_table_if_of_body(t, value);
        esc_try_join(t, to, value->type);
        return esc_operand_word(t, to, value->words[0]);
    }
    if (esc_union_of(to)) {
        if (!esc_try_join(t, to, from)) refuse_conversion(t, value, to, role);
        return esc_operand_word(t, to, esc_union_admit(t, esc_union_of(to), esc_string_if_text(t, value))->words[0]);
    }
    if (is_error(t, from))
        return esc_cast(t, esc_operand_word(t, t->program->scalars[ESC_REF], value->words[0]), to, role);
    return esc_union_of(from) ? esc_dispatch(t, value, "converting", convert_member, to).at[0] : NULL;
}

esc_arg esc_convert_constant(esc_translator *t, esc_arg value, esc_type *to, const char *role) {
    esc_type *from = value->type;
    if (to->storage == ESC_U16 && (from->is_character || esc_is_one_character(t, from))) {
        if (!to->is_character) esc_note_character_in_u16(t);
        return esc_operand_word(t, to, esc_character_if_text(t, value)->words[0]);
    }
    esc_declared_complete(t->program, to);
    if (esc_origin_of(from).intrinsic && to->kind == ESC_T_FUNC)
        return esc_convert(t, esc_closure_if_intrinsic(t, value, to->selectors.at[0].params.count), to, role);
    if (esc_origin_of(from).is_text && (to->is_string || esc_type_is_open(to)))
        return esc_convert(t, esc_string_if_text(t, value), to, role);
    /* The target's type came from vm.typeof, which gives the union in the next round. */
    if (from->kind == ESC_T_CLOSURE && to->kind == ESC_T_CLOSURE &&
        esc_body_of(from->lambda)->proto == esc_body_of(to->lambda)->proto && !esc_common_type(t, from, to)) {
        esc_origin_to_write(t->program, to)->stands_for_union = t->program->front->is_unsettled = true;
        esc_try_join(t, from, to);
    }
    refuse_conversion(t, value, to, role);
}
