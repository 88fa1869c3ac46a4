#include "vm/front/build/convert.h"

#include "vm/front/build/classes.h"
#include "vm/front/build/functions.h"
#include "vm/front/build/objects.h"

const esc_selector *esc_missing_method(esc_program *program, esc_type *class, esc_type *interface) {
    esc_complete(program, class);
    esc_complete(program, interface);
    for (uint32_t i = 0; i < interface->selectors.count; i++) {
        const esc_selector *selector = &interface->selectors.at[i];
        bool has_method = esc_type_selector(class, selector->name) || esc_method(program, class, selector->name);
        if (interface->kind == ESC_T_FUNC ? class->kind != ESC_T_CLOSURE : !has_method) return selector;
    }
    return NULL;
}

/* Notes that a cast may meet an object of `class`. */
static void lose_static_type(esc_translator *t, esc_type *class) {
    esc_class_id(t, class);
    if (!class->is_dynamic && !esc_class_is_abstract(t->program, class)) esc_note_dynamic(t->program, class);
}

/* Notes all that follows from an object of `class` being a `to`: casts can meet it, and calls can reach its methods. */
static void conform(esc_translator *t, esc_type *class, esc_type *to) {
    lose_static_type(t, class);
    esc_note_conversion(t->program, class, to, false);
    for (uint32_t i = 0; i < to->selectors.count; i++) {
        if (class->is_dynamic) esc_need_function(t, esc_front_adapter(t->program, class, &to->selectors.at[i]));
        if (class->kind == ESC_T_CLASS) esc_class_dispatch(t, class, &to->selectors.at[i]);
    }
}

static esc_ins *wrap(esc_translator *t, esc_type *wrapper, esc_arg value) {
    esc_ins *object = esc_new_object(t, wrapper, NULL);
    esc_store_field(t, object, wrapper, &wrapper->fields.at[0], value);
    return object;
}

esc_arg esc_box(esc_translator *t, esc_arg value, esc_type *type) {
    esc_type *box = esc_type_box(t->program, type), *any = t->program->scalars[ESC_REF];
    conform(t, box, any);
    return esc_operand_word(t, any, wrap(t, box, value));
}

static esc_arg convert_up(esc_translator *t, esc_arg value, esc_type *to) {
    esc_type *class = value->type;
    if (class->kind == ESC_T_STRUCT) class = esc_type_box(t->program, class);
    conform(t, class, to);
    return esc_operand_word(t, to, class != value->type ? wrap(t, class, value) : value->words[0]);
}

/* A class without subclasses is one number to compare with. Anything else is a table by class, filled in later. */
static esc_ins *id_is(esc_translator *t, esc_ins *id, esc_type *from, esc_type *type) {
    if (esc_type_is_object(type) && esc_class_is_leaf(t, type))
        return esc_emit_op(&t->b, ESC_OP_EQ, id, esc_class_id(t, type));
    esc_complete(t->program, type);
    if (!type->implemented_by) type->implemented_by = ESC_NEW(&t->program->arena, uint8_t, ESC_MAX_SHAPES);
    if (esc_type_is_open(type)) esc_note_conversion(t->program, from, type, true);
    esc_ins *test = ESC_EMIT(&t->b, ESC_OP_IMPLEMENTS, t->program->scalars[ESC_BOOL], id);
    test->interface = type;
    return test;
}

static esc_ins *class_of(esc_translator *t, esc_arg value) {
    return ESC_EMIT(&t->b, ESC_OP_CLASS_ID, t->program->scalars[ESC_I64], value->words[0]);
}

static void check_class(esc_translator *t, esc_arg value, esc_type *type, bool nil_passes) {
    esc_ins *id = class_of(t, value), *fits = id_is(t, id, value->type, type);
    if (nil_passes)
        fits = esc_emit_op(&t->b, ESC_OP_OR, fits, esc_emit_op(&t->b, ESC_OP_EQ, id, esc_emit_int(&t->b, 0)));
    esc_check(t, fits, esc_arena_format(&t->b.ir->arena, "bad cast: %%c is not %s", type->name), id, NULL);
}

esc_arg esc_unbox(esc_translator *t, esc_arg value, esc_type *type) {
    esc_type *box = esc_type_box(t->program, type);
    value = esc_convert(t, value, t->program->scalars[ESC_REF], "a box");
    esc_check_null(t, value, "unboxing");
    check_class(t, value, box, false);
    return esc_operand_loose(t, esc_load_field(t, value->words[0], box, &box->fields.at[0]));
}

esc_arg esc_convert(esc_translator *t, esc_arg value, esc_type *to, const char *role) {
    value = esc_plain(t, value);
    esc_type *from = value->type;
    if (from != to && (from->is_inferred || to->is_inferred)) {
        esc_arg converted = t->program->front->language->convert_inferred(t, value, to, role);
        if (converted) return converted;
    }
    /* The language has to know when a character can no longer be told from a number. */
    if (from->is_character && to == t->program->scalars[ESC_U16])
        return t->program->front->language->convert(t, value, to, role);
    if (from->storage == ESC_U16 && to->storage == ESC_U16) return esc_operand_word(t, to, value->words[0]);
    if (esc_type_is_number(from) && esc_type_is_number(to) && (from->kind == ESC_T_INTEGER || to->kind == ESC_T_FLOAT))
        return esc_operand_word(
            t, to, esc_emit_narrow(&t->b, to->kind == ESC_T_FLOAT ? esc_float(t, value) : value->words[0], to));
    if (from == to) return value;
    if (from->kind == ESC_T_NIL && esc_type_is_reference(to)) return esc_operand_zero(t, to);
    if (esc_type_extends(from, to)) {
        lose_static_type(t, from);
        return esc_operand_word(t, to, value->words[0]);
    }
    if (esc_type_is_open(to) && (from->kind == ESC_T_STRUCT || esc_type_is_object(from)) &&
        esc_has_methods(t->program, from, to))
        return convert_up(t, value, to);
    if (to->kind == ESC_T_ANY && esc_type_is_open(from)) {
        esc_note_conversion(t->program, from, to, false);
        return esc_operand_word(t, to, value->words[0]);
    }
    if (esc_type_is_open(to) && from->kind == to->kind) return esc_cast(t, value, to, role);
    return t->program->front->language->convert(t, value, to, role);
}

/* Whether a value of the class `from` may be a `to` by being of a subclass, though `from` itself is not. */
static bool subclass_may_fit(esc_translator *t, esc_type *from, esc_type *to) {
    if (from->kind != ESC_T_CLASS || from == to) return false;
    if (to->kind != ESC_T_INTERFACE) return esc_type_extends(to, from);
    return !esc_has_methods(t->program, from, to) && !esc_class_is_leaf(t, from);
}

esc_arg esc_cast(esc_translator *t, esc_arg value, esc_type *to, const char *role) {
    esc_type *from = esc_plain(t, value)->type;
    if (esc_type_is_open(from) && to->kind == ESC_T_STRUCT) return esc_unbox(t, value, to);
    bool is_checked = esc_type_is_open(from) ? esc_type_is_reference(to) && from != to && to->kind != ESC_T_ANY
                                             : subclass_may_fit(t, from, to);
    if (!is_checked) return esc_convert(t, value, to, role);
    check_class(t, value, to, true);
    return esc_operand_word(t, to, value->words[0]);
}

static esc_ins *exists(esc_translator *t, esc_arg value) {
    return esc_type_is_reference(value->type) ? esc_emit_op(&t->b, ESC_OP_NOT, esc_is_null(t, value), NULL)
                                              : esc_constant_truth(t, true);
}

esc_ins *esc_is(esc_translator *t, esc_arg value, esc_type *type) {
    esc_type *from = value->type;
    esc_complete(t->program, type);
    bool holds = (esc_type_is_number(from) && from->kind == type->kind) || esc_type_extends(from, type) ||
                 (type->kind == ESC_T_ANY && esc_type_is_reference(from));
    if (holds) return exists(t, value);
    if (esc_type_is_open(from) || subclass_may_fit(t, from, type))
        return id_is(t, class_of(t, value), from, esc_type_is_reference(type) ? type : esc_type_box(t->program, type));
    holds = esc_type_is_open(type) && (esc_type_is_object(from) || from->kind == ESC_T_STRUCT) &&
            esc_has_methods(t->program, from, type);
    return holds ? exists(t, value) : esc_constant_truth(t, false);
}
