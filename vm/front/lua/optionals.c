/* vm/front/lua/optionals.c: numbers and booleans that may be nil. Each is one word, which is 0 for nil as a reference
 * is, so new memory holds nils. See esc_optional_mask in vm/ir/type.h. */
#include "vm/front/build/convert.h"
#include "vm/front/lua/values.h"

esc_type *esc_optional(esc_translator *t, esc_type *type) {
    esc_types *known = &esc_script_of(t->program)->optionals;
    type = esc_type_widened(t->program, type);
    for (uint32_t i = 0; i < known->count; i++)
        if (known->at[i]->inner == type) return known->at[i];
    esc_type *optional =
        esc_type_new(t->program, ESC_T_OPTIONAL, esc_arena_format(t->scratch, "%s or nil", type->name));
    optional->inner = type;
    optional->storage = type->kind == ESC_T_BOOL ? ESC_U8 : ESC_I64;
    optional->is_inferred = optional->laid_out = true;
    ESC_PUSH(&t->program->arena, *known, optional);
    return optional;
}

esc_ins *esc_is_nil(esc_translator *t, esc_arg value) {
    const esc_type *type = esc_plain(t, value)->type;
    if (type->kind == ESC_T_OPTIONAL) return esc_with_int(t, ESC_OP_EQ, value->words[0], 0);
    return esc_type_is_reference(type) ? esc_is_null(t, value) : esc_constant_truth(t, type->kind == ESC_T_NIL);
}

esc_ins *esc_is_present(esc_translator *t, esc_arg value) {
    return esc_emit_op(&t->b, ESC_OP_NOT, esc_is_nil(t, value), NULL);
}

esc_arg esc_unwrapped(esc_translator *t, esc_arg value) {
    if (!value->type || value->type->kind != ESC_T_OPTIONAL) return value;
    esc_type *inner = value->type->inner;
    esc_ins *word = inner->kind == ESC_T_BOOL ? esc_with_int(t, ESC_OP_EQ, value->words[0], ESC_OPTIONAL_TRUE)
                                              : esc_with_int(t, ESC_OP_XOR, value->words[0], esc_optional_mask(inner));
    esc_operand *result = esc_operand_new(t, inner);
    result->words[0] = inner->kind == ESC_T_FLOAT ? esc_emit_op(&t->b, ESC_OP_FROM_BITS, word, NULL) : word;
    result->name = value->name;
    return result;
}

esc_arg esc_present(esc_translator *t, esc_arg value, const char *use) {
    if (esc_plain(t, value)->type->kind != ESC_T_OPTIONAL) return value;
    const char *message = value->name
                              ? esc_arena_format(t->scratch, "%s needs a value, and '%s' is nil", use, value->name)
                              : esc_arena_format(t->scratch, "%s needs a value, and is given nil", use);
    esc_check(t, esc_is_present(t, value), esc_message_of(t, message), NULL, NULL);
    return esc_unwrapped(t, value);
}

static esc_ins *encode(esc_translator *t, esc_arg value) {
    esc_ins *word = value->words[0];
    if (value->type->kind == ESC_T_BOOL)
        return esc_choose(t, word, esc_emit_int(&t->b, ESC_OPTIONAL_TRUE), esc_emit_int(&t->b, ESC_OPTIONAL_FALSE));
    if (value->type->kind == ESC_T_FLOAT) word = esc_emit_op(&t->b, ESC_OP_BITS, word, NULL);
    word = esc_with_int(t, ESC_OP_XOR, word, esc_optional_mask(value->type));
    if (value->type->kind == ESC_T_INTEGER)
        esc_check_limit(t, esc_emit_op(&t->b, ESC_OP_NOT, esc_with_int(t, ESC_OP_EQ, word, 0), NULL),
                        "the integer -2^63 cannot be kept where nil may be: keep it in a declared vm.i64", NULL);
    return word;
}

esc_arg esc_convert_optional(esc_translator *t, esc_arg value, esc_type *to, const char *role) {
    const esc_type *from = value->type;
    if (to->kind != ESC_T_OPTIONAL)
        return esc_type_is_reference(to) ? NULL : esc_convert(t, esc_present(t, value, role), to, role);
    if (from->kind == ESC_T_NIL) return esc_operand_zero(t, to);
    if (from->kind == ESC_T_OPTIONAL && from->inner->kind == ESC_T_INTEGER && to->inner->kind == ESC_T_INTEGER)
        return esc_operand_word(t, to, value->words[0]);
    esc_ins *word = encode(t, esc_convert(t, esc_unwrapped(t, value), to->inner, role));
    return esc_operand_word(t, to, esc_choose(t, esc_is_nil(t, value), esc_emit_int(&t->b, 0), word));
}
