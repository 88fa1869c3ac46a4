/* vm/front/intrinsics.c: the library functions and directives that VM code may call. */
#include "vm/front/front.h"

#include <stdlib.h>
#include <string.h>

typedef struct intrinsic {
    const char *name;
    esc_args (*translate)(esc_translator *t, const struct intrinsic *which, esc_args args);
    esc_op op;
} intrinsic;

#define INTRINSIC(name)                                                                                                \
    static esc_args name(esc_translator *t, const intrinsic *which __attribute__((unused)), esc_args args)

static esc_args word_result(esc_translator *t, esc_ins *word) { return ESC_ARGS(t, esc_operand_of(t, word)); }

static esc_ins *with_int(esc_translator *t, esc_op op, esc_ins *left, int64_t right) {
    return esc_emit_op(&t->b, op, left, esc_emit_int(&t->b, right));
}

static esc_ins *choose(esc_translator *t, esc_ins *condition, esc_ins *if_true, esc_ins *if_false) {
    if (condition->op == ESC_OP_CONST) return condition->imm.i ? if_true : if_false;
    return ESC_EMIT(&t->b, ESC_OP_SELECT, if_true->type, condition, if_true, if_false);
}

static esc_type *type_arg(esc_translator *t, const intrinsic *which, esc_args args, uint32_t index) {
    esc_type *type = esc_as_type(t, esc_arg_at(t, args, index));
    if (!type)
        esc_refuse(t, "argument %u of %s must be a type, not %s", index + 1, which->name,
                   esc_describe(t, esc_arg_at(t, args, index)));
    return type;
}

static esc_args type_result(esc_translator *t, esc_type *type) {
    esc_declared_push_type(t->vm, type);
    return ESC_ARGS(t, esc_operand_from_lua(t, NULL));
}

INTRINSIC(as) { return ESC_ARGS(t, esc_cast(t, esc_arg_at(t, args, 1), type_arg(t, which, args, 0))); }
INTRINSIC(is) {
    return ESC_ARGS(t, esc_operand_word(t, t->vm->scalars[ESC_BOOL],
                                        esc_is(t, esc_arg_at(t, args, 1), type_arg(t, which, args, 0))));
}
INTRINSIC(zero) { return ESC_ARGS(t, esc_operand_zero(t, type_arg(t, which, args, 0))); }
INTRINSIC(type_of) { return type_result(t, esc_arg_at(t, args, 0)->type); }
INTRINSIC(advance) { return ESC_ARGS(t, esc_cursor_advance(t, esc_arg_at(t, args, 0))); }
INTRINSIC(element) { return ESC_ARGS(t, esc_cursor_element(t, esc_arg_at(t, args, 0))); }

static esc_type *boxable_arg(esc_translator *t, const intrinsic *which, esc_args args) {
    esc_type *type = type_arg(t, which, args, 0);
    if (esc_type_is_reference(type))
        esc_refuse(t, "%s is for numbers, and %s is already a reference: use vm.as", which->name, type->name);
    return type;
}

INTRINSIC(box) { return ESC_ARGS(t, esc_box(t, esc_arg_at(t, args, 1), boxable_arg(t, which, args))); }
INTRINSIC(unbox) { return ESC_ARGS(t, esc_unbox(t, esc_arg_at(t, args, 1), boxable_arg(t, which, args))); }

INTRINSIC(dispose) {
    esc_cursor_dispose(t, esc_arg_at(t, args, 0));
    return (esc_args){0};
}

INTRINSIC(cursor) {
    esc_arg source = esc_arg_at(t, args, 0);
    if (source->type->kind != ESC_T_ARRAY) return ESC_ARGS(t, esc_cursor_open(t, source));
    esc_declared_push_helper(t->vm, "array_cursor");
    return esc_call_value(t, esc_operand_from_lua(t, "vm.cursor"), args);
}

/* The three values of a generic for: a mark that no script can make, the array or cursor, and an array's index. */
INTRINSIC(each) {
    esc_arg source = esc_arg_at(t, args, 0);
    esc_declared_push_helper(t->vm, "each_mark");
    esc_arg mark = esc_operand_from_lua(t, NULL);
    if (source->type->kind != ESC_T_ARRAY) return ESC_ARGS(t, mark, esc_cursor_open(t, source));
    esc_check_null(t, source, "iterating");
    return ESC_ARGS(t, mark, source, esc_operand_of(t, esc_emit_int(&t->b, 0)));
}

INTRINSIC(result_type) {
    esc_type *callee = esc_arg_at(t, args, 0)->type, **params = ESC_NEW(t->scratch, esc_type *, args.count);
    esc_declared_complete(t->vm, callee);
    if (callee->kind == ESC_T_FUNC) return type_result(t, callee->selectors.at[0].result);
    if (callee->kind != ESC_T_CLOSURE)
        esc_refuse(t, "a function is needed here, not %s", esc_describe(t, esc_arg_at(t, args, 0)));
    for (uint32_t i = 1; i < args.count; i++) params[i - 1] = esc_type_widened(t->vm, type_arg(t, which, args, i));
    esc_function *function = esc_callee(t, callee, params, args.count - 1);
    if (!function->returns && function->translation && (function->translation->is_open || function->translation->error))
        esc_abandon(t);
    return type_result(t, function->results.count ? function->results.at[0] : t->vm->nil);
}

INTRINSIC(opaque) {
    esc_arg value = esc_arg_at(t, args, 0);
    esc_operand *hidden = esc_operand_new(t, value->type);
    for (uint32_t i = 0; i < esc_type_width(value->type); i++)
        hidden->words[i] = ESC_EMIT(&t->b, ESC_OP_OPAQUE, esc_type_word(t->vm, value->type, i), value->words[i]);
    return ESC_ARGS(t, hidden);
}

INTRINSIC(collect) {
    const char *kind = args.count ? esc_declared_text(t->vm, esc_arg_at(t, args, 0)->type) : "full";
    if (!kind || (strcmp(kind, "young") != 0 && strcmp(kind, "full") != 0))
        esc_refuse(t, "vm.collect takes \"young\" or \"full\"");
    esc_emit(&t->b, ESC_OP_COLLECT, NULL, 0, NULL)->imm.i = *kind == 'y' ? ESC_GC_YOUNG : ESC_GC_FULL;
    return (esc_args){0};
}

INTRINSIC(hash) {
    esc_arg value = esc_arg_at(t, args, 0);
    esc_type *integer = t->vm->scalars[ESC_I64];
    if (esc_type_is_reference(value->type))
        return word_result(t, ESC_EMIT(&t->b, ESC_OP_CLASS_ID, integer, value->words[0]));
    if (value->type->kind == ESC_T_BOOL) return word_result(t, with_int(t, ESC_OP_AND, value->words[0], 1));
    if (esc_number(t, value, which->name)->type->kind == ESC_T_INTEGER) return ESC_ARGS(t, value);
    /* Adding zero makes the two zeros, which are equal, one. */
    esc_ins *number = esc_emit_op(&t->b, ESC_OP_FADD, value->words[0], esc_emit_zero(&t->b, value->type));
    esc_ins *bits = esc_emit_op(&t->b, ESC_OP_BITS, number, NULL);
    return word_result(t, esc_emit_op(&t->b, ESC_OP_XOR, bits, with_int(t, ESC_OP_SAR, bits, 32)));
}

/* The text as a trap's message, where only the numbers that follow it may be filled in. */
static const char *message_from(esc_translator *t, esc_args args, uint32_t first, const char *otherwise,
                                esc_values *numbers) {
    const char *text = esc_declared_text(t->vm, esc_arg_at(t, args, first)->type);
    if (!text && esc_type_is_number(esc_arg_at(t, args, first)->type)) text = "error %d", first--;
    if (!text) return otherwise;
    char *message = esc_arena_take(&t->b.ir->arena, 2 * strlen(text) + 1), *end = message;
    for (; *text; *end++ = *text++) {
        if (*text != '%') continue;
        esc_arg number = esc_arg_at(t, args, first + 1 + numbers->count);
        if (text[1] == 'd' && numbers->count < 2 && esc_type_is_number(number->type))
            ESC_PUSH(t->scratch, *numbers, number->words[0]);
        else
            *end++ = '%';
    }
    return message;
}

INTRINSIC(raise) {
    esc_values numbers = {0};
    const char *message = message_from(t, args, 0, "error", &numbers);
    esc_trap(t, message, numbers.count, numbers.at);
}

INTRINSIC(insist) {
    esc_values numbers = {0};
    const char *message = message_from(t, args, 1, "assertion failed!", &numbers);
    esc_ins *holds = esc_truth(t, esc_arg_at(t, args, 0));
    if (holds->op == ESC_OP_CONST && !holds->imm.i) esc_trap(t, message, numbers.count, numbers.at);
    esc_check(t, holds, message, numbers.count > 0 ? numbers.at[0] : NULL, numbers.count > 1 ? numbers.at[1] : NULL);
    return args;
}

static esc_arg number_arg(esc_translator *t, const intrinsic *which, esc_args args, uint32_t index) {
    return esc_number(t, esc_arg_at(t, args, index), which->name);
}

INTRINSIC(round_to_integer) {
    esc_arg number = number_arg(t, which, args, 0);
    if (number->type->kind == ESC_T_INTEGER) return ESC_ARGS(t, number);
    esc_ins *whole = esc_emit_op(&t->b, which->op, number->words[0], NULL),
            *integer = esc_emit_op(&t->b, ESC_OP_TO_INT, whole, NULL);
    esc_ins *fits = esc_emit_op(&t->b, ESC_OP_FEQ, esc_emit_op(&t->b, ESC_OP_TO_FLOAT, integer, NULL), whole);
    esc_check(t, fits, "the float %d has no integer value", whole, NULL);
    return word_result(t, integer);
}

INTRINSIC(square_root) {
    return word_result(t, esc_emit_op(&t->b, ESC_OP_FSQRT, esc_float(t, number_arg(t, which, args, 0)), NULL));
}

INTRINSIC(absolute) {
    esc_ins *number = number_arg(t, which, args, 0)->words[0];
    if (number->type->kind == ESC_T_FLOAT) return word_result(t, esc_emit_op(&t->b, ESC_OP_FABS, number, NULL));
    esc_ins *negated = esc_emit_op(&t->b, ESC_OP_SUB, esc_emit_int(&t->b, 0), number);
    return word_result(t, choose(t, with_int(t, ESC_OP_LT, number, 0), negated, number));
}

INTRINSIC(extreme) {
    esc_arg best = number_arg(t, which, args, 0);
    for (uint32_t i = 1; i < args.count; i++) {
        esc_type *type = esc_join(t, best->type, number_arg(t, which, args, i)->type, which->name);
        esc_arg next = esc_convert(t, args.at[i], type, which->name);
        best = esc_convert(t, best, type, which->name);
        esc_ins *is_better = which->op == ESC_OP_LT ? esc_order(t, next, best, false) : esc_order(t, best, next, false);
        best = esc_operand_of(t, choose(t, is_better, next->words[0], best->words[0]));
    }
    return ESC_ARGS(t, best);
}

static esc_ins *to_32(esc_translator *t, esc_ins *word) { return esc_emit_op(&t->b, ESC_OP_TO_I32, word, NULL); }

static esc_ins *bits_arg(esc_translator *t, const intrinsic *which, esc_args args, uint32_t index) {
    esc_ins *word = number_arg(t, which, args, index)->words[0];
    if (word->type->kind != ESC_T_FLOAT) return to_32(t, word);
    /* As LuaJIT does it: the sum rounds to the nearest integer, and leaves that in the low bits. */
    esc_ins *shifted =
        esc_emit_op(&t->b, ESC_OP_FADD, word, esc_emit_const(&t->b, word->type, (esc_word){.f = 0x1.8p52}));
    return to_32(t, esc_emit_op(&t->b, ESC_OP_BITS, shifted, NULL));
}

INTRINSIC(combine_bits) {
    esc_ins *bits = bits_arg(t, which, args, 0);
    for (uint32_t i = 1; i < args.count; i++) bits = esc_emit_op(&t->b, which->op, bits, bits_arg(t, which, args, i));
    return word_result(t, bits);
}

INTRINSIC(to_bits) { return word_result(t, bits_arg(t, which, args, 0)); }
INTRINSIC(invert) { return word_result(t, with_int(t, ESC_OP_XOR, bits_arg(t, which, args, 0), -1)); }

static esc_ins *shift_count(esc_translator *t, const intrinsic *which, esc_args args) {
    return with_int(t, ESC_OP_AND, bits_arg(t, which, args, 1), 31);
}
static esc_ins *unsigned_arg(esc_translator *t, const intrinsic *which, esc_args args) {
    return with_int(t, ESC_OP_AND, bits_arg(t, which, args, 0), UINT32_MAX);
}

INTRINSIC(shift) {
    esc_ins *bits = bits_arg(t, which, args, 0);
    return word_result(t, to_32(t, esc_emit_op(&t->b, which->op, bits, shift_count(t, which, args))));
}

INTRINSIC(shift_unsigned) {
    esc_ins *bits = unsigned_arg(t, which, args);
    return word_result(t, to_32(t, esc_emit_op(&t->b, ESC_OP_SAR, bits, shift_count(t, which, args))));
}

INTRINSIC(rotate) {
    esc_ins *bits = unsigned_arg(t, which, args), *count = shift_count(t, which, args);
    esc_ins *rest = esc_emit_op(&t->b, ESC_OP_SUB, esc_emit_int(&t->b, 32), count);
    esc_ins *up = esc_emit_op(&t->b, ESC_OP_SHL, bits, which->op == ESC_OP_SHL ? count : rest);
    esc_ins *down = esc_emit_op(&t->b, ESC_OP_SAR, bits, which->op == ESC_OP_SHL ? rest : count);
    return word_result(t, to_32(t, esc_emit_op(&t->b, ESC_OP_OR, up, down)));
}

INTRINSIC(swap_bytes) {
    esc_ins *bits = bits_arg(t, which, args, 0), *swapped = esc_emit_int(&t->b, 0);
    for (int64_t from = 0; from < 32; from += 8) {
        esc_ins *byte = with_int(t, ESC_OP_AND, with_int(t, ESC_OP_SAR, bits, from), 0xff);
        swapped = esc_emit_op(&t->b, ESC_OP_OR, swapped, with_int(t, ESC_OP_SHL, byte, 24 - from));
    }
    return word_result(t, to_32(t, swapped));
}

static const intrinsic intrinsics[] = {
    {"vm.as", as},
    {"vm.is", is},
    {"vm.box", box},
    {"vm.unbox", unbox},
    {"vm.each", each},
    {"vm.opaque", opaque},
    {"vm.collect", collect},
    {"vm.typeof", type_of},
    {"vm.result_type", result_type},
    {"vm.zero", zero},
    {"vm.cursor", cursor},
    {"vm.advance", advance},
    {"vm.element", element},
    {"vm.dispose", dispose},
    {"vm.hash", hash},
    {"error", raise},
    {"assert", insist},
    {"math.floor", round_to_integer, ESC_OP_FFLOOR},
    {"math.ceil", round_to_integer, ESC_OP_FCEIL},
    {"math.abs", absolute},
    {"math.min", extreme, ESC_OP_LT},
    {"math.max", extreme},
    {"math.sqrt", square_root},
    {"bit.tobit", to_bits},
    {"bit.bnot", invert},
    {"bit.band", combine_bits, ESC_OP_AND},
    {"bit.bor", combine_bits, ESC_OP_OR},
    {"bit.bxor", combine_bits, ESC_OP_XOR},
    {"bit.lshift", shift, ESC_OP_SHL},
    {"bit.rshift", shift_unsigned},
    {"bit.arshift", shift, ESC_OP_SAR},
    {"bit.rol", rotate, ESC_OP_SHL},
    {"bit.ror", rotate, ESC_OP_SAR},
    {"bit.bswap", swap_bytes},
};

static const intrinsic *find_intrinsic(const char *name) {
    for (size_t i = 0; i < ESC_COUNT(intrinsics); i++)
        if (strcmp(intrinsics[i].name, name) == 0) return &intrinsics[i];
    abort();
}

esc_args esc_call_intrinsic(esc_translator *t, const char *name, esc_args args) {
    const intrinsic *which = find_intrinsic(name);
    esc_args results = which->translate(t, which, args);
    /* A result is a copy, even when it is the argument itself. */
    for (uint32_t i = 0; i < results.count; i++) results.at[i] = esc_operand_loose(t, results.at[i]);
    return results;
}
