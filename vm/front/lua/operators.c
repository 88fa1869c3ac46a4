/* vm/front/lua/operators.c: truth, comparison and arithmetic, with Lua 5.4's rules for integers and floats. */
#include "vm/front/lua/primitives.h"
#include "vm/front/lua/tables.h"
#include "vm/front/lua/unions.h"
#include "vm/front/lua/values.h"
#include "vm/front/lua/walk.h"

#include <string.h>

esc_ins *esc_truth(esc_translator *t, esc_arg value) {
    esc_type *type = esc_plain(t, value)->type;
    esc_declared_complete(t->program, type);
    if (type->kind == ESC_T_BOOL) return value->words[0];
    if (type->kind == ESC_T_OPTIONAL)
        return type->inner->kind == ESC_T_BOOL ? esc_unwrapped(t, value)->words[0] : esc_is_present(t, value);
    if (type->is_autobox && type->leaves.count && type->leaves.at[0].type->kind == ESC_T_BOOL &&
        !t->function->in_library)
        esc_refuse(t, "%s is an object, which is true even when it holds false: test x.value, or x ~= nil",
                   esc_describe(t, value));
    if (esc_type_is_reference(type) && value->words[0] != esc_walk_of(t)->new_argument)
        return esc_emit_op(&t->b, ESC_OP_NOT, esc_is_null(t, value), NULL);
    return esc_constant_truth(t, type->kind != ESC_T_NIL);
}

esc_arg esc_number(esc_translator *t, esc_arg value, const char *use) {
    if (esc_type_is_number(esc_without_nil(esc_plain(t, value)->type))) return esc_present(t, value, use);
    if (value->type->kind == ESC_T_NIL && (esc_script_of(t->program)->table_count || t->on_throw))
        esc_refuse_nil(t, value, use);
    const char *hint = value->type->kind == ESC_T_ANY ? ": take its number with vm.unbox"
                       : esc_is_text(value->type)     ? ": strings have '..', tonumber(s) and a:compare(b)"
                                                      : "";
    esc_refuse(t, "%s needs a number, not %s%s", use, esc_describe(t, value), hint);
}

esc_type *esc_promoted(esc_translator *t, esc_type *a, esc_type *b) {
    esc_type *type = esc_common_type(t, a, b);
    return type->storage == ESC_U16 ? t->program->scalars[ESC_I64] : type;
}

static bool are_unsigned(esc_translator *t, esc_arg a, esc_arg b) {
    return esc_promoted(t, a->type, b->type)->is_unsigned;
}

/* The IR divides only signed numbers. Twice the quotient of half of `a` is at most 1 too small, and for a divisor of
 * 2^63 or more so is 0. */
static esc_ins *divide_unsigned(esc_translator *t, esc_op op, esc_ins *a, esc_ins *b) {
    esc_ins *zero = esc_emit_int(&t->b, 0),
            *estimate = esc_with_int(t, ESC_OP_SHL, esc_emit_op(&t->b, ESC_OP_DIV, esc_unsigned_half(t, a), b), 1);
    estimate = esc_choose(t, esc_with_int(t, ESC_OP_LT, b, 0), zero, estimate);
    esc_ins *rest = esc_emit_op(&t->b, ESC_OP_SUB, a, esc_emit_op(&t->b, ESC_OP_MUL, estimate, b)),
            *is_exact = esc_emit_op(&t->b, ESC_OP_BELOW, rest, b);
    if (op == ESC_OP_DIV) return esc_choose(t, is_exact, estimate, esc_with_int(t, ESC_OP_ADD, estimate, 1));
    return esc_choose(t, is_exact, rest, esc_emit_op(&t->b, ESC_OP_SUB, rest, b));
}

static esc_ins *on_integers(esc_translator *t, esc_op op, esc_arg a, esc_arg b) {
    esc_ins *left = a->words[0], *right = b->words[0];
    if (!are_unsigned(t, a, b)) return esc_emit_op(&t->b, op, left, right);
    switch (op) {
    case ESC_OP_LT: return esc_emit_op(&t->b, ESC_OP_BELOW, left, right);
    case ESC_OP_LE: return esc_emit_op(&t->b, ESC_OP_NOT, esc_emit_op(&t->b, ESC_OP_BELOW, right, left), NULL);
    case ESC_OP_DIV:
    case ESC_OP_REM:
    case ESC_OP_MOD: return divide_unsigned(t, op, left, right);
    default: return esc_emit_op(&t->b, op, left, right);
    }
}

static esc_ins *on_numbers(esc_translator *t, esc_op integer_op, esc_op float_op, esc_arg a, esc_arg b) {
    if (integer_op != float_op && a->type->kind == ESC_T_INTEGER && b->type->kind == ESC_T_INTEGER)
        return on_integers(t, integer_op, a, b);
    esc_ins *left = esc_float(t, a);
    return esc_emit_op(&t->b, float_op, left, esc_float(t, b));
}

static bool is_small_constant(esc_arg number) {
    const esc_ins *word = number->words[0];
    return word->op == ESC_OP_CONST &&
           fabs(number->type->kind == ESC_T_FLOAT ? word->imm.f : (double)word->imm.i) < 0x1p53;
}

/* `op` is EQ, LT or LE. Rounding an integer to a float keeps its order with any float but the one that it rounds to.
 * That float is whole, so such a tie is settled in integers, unless it is 2^63, which is above them all. */
static esc_ins *compare(esc_translator *t, esc_op op, esc_op float_op, esc_arg a, esc_arg b) {
    if (a->type->kind == b->type->kind || is_small_constant(a) || is_small_constant(b) || a->type->is_unsigned ||
        b->type->is_unsigned)
        return on_numbers(t, op, float_op, a, b);
    bool float_is_left = a->type->kind == ESC_T_FLOAT;
    esc_ins *left = esc_float(t, a), *right = esc_float(t, b), *real = float_is_left ? left : right;
    esc_ins *whole = esc_emit_op(&t->b, ESC_OP_TO_INT, real, NULL);
    esc_ins *in_integers =
        esc_emit_op(&t->b, op, float_is_left ? whole : a->words[0], float_is_left ? b->words[0] : whole);
    esc_ins *fits = esc_emit_op(&t->b, ESC_OP_FLT, real, esc_emit_const(&t->b, real->type, (esc_word){.f = 0x1p63}));
    esc_ins *on_tie = esc_choose(t, fits, in_integers, esc_constant_truth(t, op != ESC_OP_EQ && !float_is_left));
    esc_ins *is_tie = esc_emit_op(&t->b, ESC_OP_FEQ, left, right);
    return esc_choose(t, is_tie, on_tie, esc_emit_op(&t->b, float_op, left, right));
}

/* Beside an integer, text of one character is a char, as in `c >= "0"`. */
static void read_characters(esc_translator *t, esc_arg *a, esc_arg *b) {
    if (esc_plain(t, *a)->type->kind == ESC_T_INTEGER) *b = esc_character_if_text(t, *b);
    if (esc_plain(t, *b)->type->kind == ESC_T_INTEGER) *a = esc_character_if_text(t, *a);
}

/* Java would unbox it first, where Lua finds that an object equals no number. */
static void check_not_boxed(esc_translator *t, esc_arg box, esc_arg other) {
    bool is_scalar = esc_type_is_number(other->type) || other->type->kind == ESC_T_BOOL;
    if (!is_scalar || t->function->in_library) return;
    esc_declared_complete(t->program, box->type);
    if (box->type->is_autobox || box->type->kind == ESC_T_ANY)
        esc_refuse(t, "%s never equals %s: compare %s", esc_describe(t, box), esc_describe(t, other),
                   box->type->is_autobox ? "its field 'value'" : "what vm.unbox(T, x) gives");
}

static esc_ins *optionals_are_equal(esc_translator *t, esc_arg a, esc_arg b) {
    esc_ins *are_nil = esc_emit_op(&t->b, ESC_OP_AND, esc_is_nil(t, a), esc_is_nil(t, b));
    if (a->type->kind == ESC_T_NIL || b->type->kind == ESC_T_NIL)
        return esc_is_nil(t, a->type->kind == ESC_T_NIL ? b : a);
    esc_ins *are_present = esc_emit_op(&t->b, ESC_OP_AND, esc_is_present(t, a), esc_is_present(t, b));
    return esc_choose(t, are_present, esc_equal(t, esc_unwrapped(t, a), esc_unwrapped(t, b)), are_nil);
}

/* `type(x) == "name"`, or NULL. The result of `type` is one of two literals. */
static esc_ins *names_type(esc_translator *t, esc_arg result, esc_arg name) {
    if (!esc_syntax_of(result)->type_name || !esc_origin_of(name->type).is_text) return NULL;
    const char *text = esc_declared_text(t->program, name->type);
    if (strcmp(text, "nil") != 0 && strcmp(text, esc_syntax_of(result)->type_name) != 0)
        return esc_constant_truth(t, false);
    return esc_emit_op(&t->b, ESC_OP_EQ, result->words[0], esc_string_if_text(t, name)->words[0]);
}

static esc_ins *equal_as_inferred(esc_translator *t, esc_arg a, esc_arg b) {
    if (a->type->kind == ESC_T_OPTIONAL || b->type->kind == ESC_T_OPTIONAL) return optionals_are_equal(t, a, b);
    if (esc_is_body_table(b->type) && esc_is_table(a->type)) return esc_equal(t, a, esc_table_if_of_body(t, b));
    if (esc_is_body_table(a->type) && esc_is_table(b->type)) return esc_equal(t, esc_table_if_of_body(t, a), b);
    if (esc_is_function(t->program, a->type) && esc_is_function(t->program, b->type) && !t->function->in_library) {
        esc_note_identity(t, a->type);
        esc_note_identity(t, b->type);
    }
    esc_ins *known = t->function->in_library ? NULL : esc_compare_by_metamethod(t, "__eq", a, b);
    if (!known) known = names_type(t, a, b);
    return known ? known : names_type(t, b, a);
}

esc_ins *esc_equal(esc_translator *t, esc_arg a, esc_arg b) {
    esc_ins *known = equal_as_inferred(t, esc_plain(t, a), esc_plain(t, b));
    if (known) return known;
    read_characters(t, &a, &b);
    check_not_boxed(t, a, b);
    check_not_boxed(t, b, a);
    const esc_type *left = a->type, *right = b->type;
    if (left->kind == ESC_T_NIL && esc_type_is_reference(right)) return esc_is_null(t, b);
    if (right->kind == ESC_T_NIL && esc_type_is_reference(left)) return esc_is_null(t, a);
    esc_ins *same_text = esc_string_equal(t, a, b);
    if (same_text) return same_text;
    if (left->kind != ESC_T_NIL && right->kind != ESC_T_NIL &&
        (left->kind == ESC_T_STRUCT || right->kind == ESC_T_STRUCT))
        esc_refuse(t, "structs have no identity, so == cannot compare %s: compare the fields",
                   esc_describe(t, left->kind == ESC_T_STRUCT ? a : b));
    if (esc_type_is_number(left) && esc_type_is_number(right)) return compare(t, ESC_OP_EQ, ESC_OP_FEQ, a, b);
    if ((esc_type_is_reference(left) && esc_type_is_reference(right)) || (left->kind == ESC_T_BOOL && left == right))
        return esc_emit_op(&t->b, ESC_OP_EQ, a->words[0], b->words[0]);
    return esc_constant_truth(t, left == right);
}

esc_ins *esc_order(esc_translator *t, esc_arg a, esc_arg b, bool or_equal) {
    if (esc_plain(t, b)->type->kind == ESC_T_NIL) esc_number(t, b, "an ordering comparison");
    esc_ins *known = esc_compare_by_metamethod(t, or_equal ? "__le" : "__lt", esc_plain(t, a), b);
    if (known) return known;
    known = or_equal ? esc_compare_by_metamethod(t, "__lt", b, a) : NULL;
    if (known) return esc_emit_op(&t->b, ESC_OP_NOT, known, NULL);
    /* This is no mistake in `before = before or function(a, b) return a < b end`, where it is never reached. */
    if (esc_is_table(a->type) && esc_is_table(b->type)) esc_trap(t, "attempt to compare two table values", 0, NULL);
    a = esc_present(t, a, "an ordering comparison");
    b = esc_present(t, b, "an ordering comparison");
    read_characters(t, &a, &b);
    esc_ins *of_strings = esc_string_order(t, a, b, or_equal);
    if (of_strings) return of_strings;
    esc_number(t, a, "an ordering comparison");
    esc_number(t, b, "an ordering comparison");
    return or_equal ? compare(t, ESC_OP_LE, ESC_OP_FLE, a, b) : compare(t, ESC_OP_LT, ESC_OP_FLT, a, b);
}

static void check_divisor(esc_translator *t, esc_arg a, esc_arg b, bool is_error_in_lua, const char *message) {
    esc_ins *is_zero = esc_emit_op(&t->b, ESC_OP_EQ, b->words[0], esc_emit_int(&t->b, 0));
    esc_ins *is_fit = esc_emit_op(&t->b, ESC_OP_NOT, is_zero, NULL);
    if (is_error_in_lua)
        esc_check(t, is_fit, message, a->words[0], NULL);
    else
        esc_check_limit(t, is_fit, message, a->words[0]);
}

esc_arg esc_divide(esc_translator *t, esc_op op, esc_arg a, esc_arg b) {
    const char *name = op == ESC_OP_DIV ? "vm.div" : "vm.rem";
    if (a->type->kind == ESC_T_FLOAT || b->type->kind == ESC_T_FLOAT)
        esc_refuse(t, "%s is for integers, not %s: use %s, or round it with math.floor", name,
                   esc_describe(t, a->type->kind == ESC_T_FLOAT ? a : b), op == ESC_OP_DIV ? "/" : "%");
    check_divisor(t, a, b, true,
                  op == ESC_OP_DIV ? "division by zero: vm.div(%d, 0)" : "division by zero: vm.rem(%d, 0)");
    return esc_operand_word(t, esc_promoted(t, a->type, b->type), on_integers(t, op, a, b));
}

esc_arg esc_arithmetic(esc_translator *t, char symbol, esc_arg a, esc_arg b) {
    static const struct {
        char symbol;
        const char *event;
        esc_op integer_op, float_op;
    } operators[] = {{'+', "__add", ESC_OP_ADD, ESC_OP_FADD}, {'-', "__sub", ESC_OP_SUB, ESC_OP_FSUB},
                     {'*', "__mul", ESC_OP_MUL, ESC_OP_FMUL}, {'/', "__div", ESC_OP_FDIV, ESC_OP_FDIV},
                     {'%', "__mod", ESC_OP_MOD, ESC_OP_FMOD}, {'^', "__pow", ESC_OP_FPOW, ESC_OP_FPOW}};
    size_t i = 0;
    while (operators[i].symbol != symbol) i++;
    esc_arg by_metamethod = esc_call_metamethod(t, operators[i].event, esc_plain(t, a), esc_plain(t, b));
    if (by_metamethod) return by_metamethod;

    const char use[] = {'\'', symbol, '\'', '\0'};
    a = esc_present(t, a, use);
    b = esc_present(t, b, use);
    if (symbol == '+' || symbol == '-') read_characters(t, &a, &b);
    esc_number(t, a, use);
    esc_number(t, b, use);
    if (symbol == '%' && a->type->kind == ESC_T_INTEGER && b->type->kind == ESC_T_INTEGER)
        check_divisor(t, a, b, false, "integer %% by zero: %d %% 0");
    esc_ins *result = on_numbers(t, operators[i].integer_op, operators[i].float_op, a, b);
    return esc_operand_word(t, result->type->kind == ESC_T_FLOAT ? result->type : esc_promoted(t, a->type, b->type),
                            result);
}
