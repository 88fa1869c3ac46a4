/* vm/front/convert.c: conversions, boxes and checked casts. Interfaces are structural, and a function type is an
 * interface with one method. Whatever a class is converted to gets its adapters compiled before anything runs. */
#include "vm/front/front.h"

static bool is_open(const esc_type *type) { return esc_type_is_reference(type) && !esc_type_is_object(type); }
static const esc_selector *missing_method(esc_program *program, esc_type *class, esc_type *interface) {
    esc_declared_complete(program, class);
    esc_declared_complete(program, interface);
    for (uint32_t i = 0; i < interface->selectors.count; i++) {
        const esc_selector *selector = &interface->selectors.at[i];
        bool has_method =
            esc_type_selector(class, selector->name) || esc_declared_method(program, class, selector->name);
        if (interface->kind == ESC_T_FUNC ? class->kind != ESC_T_CLOSURE : !has_method) return selector;
    }
    return NULL;
}

bool esc_has_methods(esc_program *program, esc_type *class, esc_type *interface) {
    return !missing_method(program, class, interface);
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

static _Noreturn void refuse_conversion(esc_translator *t, esc_arg value, const esc_type *to, const char *role) {
    const esc_type *from = value->type;
    const char *hint = from->kind == ESC_T_FLOAT && to->kind == ESC_T_INTEGER ? ": round it with math.floor"
                       : esc_type_is_number(from) && to->kind == ESC_T_ANY    ? ": box it with vm.box(T, n)"
                       : from->kind == ESC_T_ANY && esc_type_is_number(to)    ? ": unbox it with vm.unbox(T, o)"
                       : is_open(from) || esc_type_extends(to, from)          ? ": cast it with vm.as(T, x)"
                                                                              : "";
    esc_refuse(t, "%s must be %s, and cannot take %s%s", role, to->name, esc_describe(t, value), hint);
}

/* Notes that a cast may meet an object of `class`. */
static void lose_static_type(esc_translator *t, esc_type *class) {
    esc_class_id(t, class);
    if (!class->is_dynamic && !esc_class_is_abstract(t->program, class)) esc_note_dynamic(t->program, class);
}

static void conform(esc_translator *t, esc_type *class, esc_type *to) {
    const esc_selector *missing = missing_method(t->program, class, to);
    esc_type *written = class->kind == ESC_T_BOX ? class->inner : class;
    if (missing && to->kind == ESC_T_FUNC)
        esc_refuse(t, "%s is not a function, so it cannot be %s", written->name, to->name);
    if (missing)
        esc_refuse(t, "%s does not satisfy %s: it has no method '%s'; write function %s:%s()", written->name, to->name,
                   missing->name, written->name, missing->name);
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
    value = esc_convert(t, value, type, "the value of vm.box");
    conform(t, box, any);
    return esc_operand_word(t, any, wrap(t, box, value));
}

static esc_arg convert_up(esc_translator *t, esc_arg value, esc_type *to) {
    esc_type *class = value->type;
    if (class->kind == ESC_T_STRUCT) class = esc_type_box(t->program, class);
    conform(t, class, to);
    return esc_operand_word(t, to, class != value->type ? wrap(t, class, value) : value->words[0]);
}

static esc_ins *id_is(esc_translator *t, esc_ins *id, esc_type *from, esc_type *type) {
    if (esc_type_is_object(type) && esc_class_is_leaf(t, type))
        return esc_emit_op(&t->b, ESC_OP_EQ, id, esc_class_id(t, type));
    esc_declared_complete(t->program, type);
    if (!type->implemented_by) type->implemented_by = ESC_NEW(&t->program->arena, uint8_t, ESC_MAX_SHAPES);
    if (is_open(type)) esc_note_conversion(t->program, from, type, true);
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
    value = esc_convert(t, value, t->program->scalars[ESC_REF], "the value of vm.unbox");
    esc_check_null(t, value, "unboxing");
    check_class(t, value, box, false);
    return esc_operand_loose(t, esc_load_field(t, value->words[0], box, &box->fields.at[0]));
}

esc_arg esc_convert(esc_translator *t, esc_arg value, esc_type *to, const char *role) {
    if (to->storage == ESC_U16) value = esc_character_if_text(t, value);
    esc_type *from = esc_plain(t, value)->type;
    if (from->is_character && to == t->program->scalars[ESC_U16]) esc_note_character_in_u16(t);
    if (from->storage == ESC_U16 && to->storage == ESC_U16) return esc_operand_word(t, to, value->words[0]);
    if (esc_type_is_number(from) && esc_type_is_number(to) && (from->kind == ESC_T_INTEGER || to->kind == ESC_T_FLOAT))
        return esc_operand_word(
            t, to, esc_emit_narrow(&t->b, to->kind == ESC_T_FLOAT ? esc_float(t, value) : value->words[0], to));
    if (from == to) return value;
    if (from->intrinsic && to->kind == ESC_T_FUNC) {
        esc_declared_complete(t->program, to);
        return convert_up(t, esc_closure_if_intrinsic(t, value, to->selectors.at[0].params.count), to);
    }
    if (from->is_text && (to->is_string || is_open(to))) return esc_convert(t, esc_string_if_text(t, value), to, role);
    if (from->kind == ESC_T_NIL && esc_type_is_reference(to)) return esc_operand_zero(t, to);
    if (esc_type_extends(from, to)) {
        lose_static_type(t, from);
        return esc_operand_word(t, to, value->words[0]);
    }
    if (is_open(to) && (from->kind == ESC_T_STRUCT || esc_type_is_object(from))) return convert_up(t, value, to);
    if (to->kind == ESC_T_ANY && is_open(from)) {
        esc_note_conversion(t->program, from, to, false);
        return esc_operand_word(t, to, value->words[0]);
    }
    if (is_open(to) && from->kind == to->kind) return esc_cast(t, value, to);
    esc_unify_closures(t, from, to);
    refuse_conversion(t, value, to, role);
}

/* Whether a value of the class `from` may be a `to` by being of a subclass, though `from` itself is not. */
static bool subclass_may_fit(esc_translator *t, esc_type *from, esc_type *to) {
    if (from->kind != ESC_T_CLASS || from == to) return false;
    if (to->kind != ESC_T_INTERFACE) return esc_type_extends(to, from);
    return !esc_has_methods(t->program, from, to) && !esc_class_is_leaf(t, from);
}

esc_arg esc_cast(esc_translator *t, esc_arg value, esc_type *to) {
    esc_type *from = esc_plain(t, value)->type;
    if (is_open(from) && to->kind == ESC_T_STRUCT) return esc_unbox(t, value, to);
    bool is_checked = is_open(from) ? esc_type_is_reference(to) && from != to && to->kind != ESC_T_ANY
                                    : subclass_may_fit(t, from, to);
    if (!is_checked) return esc_convert(t, value, to, "the result of vm.as");
    check_class(t, value, to, true);
    return esc_operand_word(t, to, value->words[0]);
}

esc_ins *esc_is(esc_translator *t, esc_arg value, esc_type *type) {
    esc_type *from = value->type;
    if (from->is_text && (type->is_string || is_open(type))) return esc_is(t, esc_string_if_text(t, value), type);
    esc_declared_complete(t->program, type);
    if (type->kind == ESC_T_INTERFACE && !type->selectors.count && !t->function->in_library)
        esc_refuse(t,
                   "%s has no methods, so every object satisfies it: give it a method that only its classes have, or "
                   "make it their base class",
                   type->name);
    bool holds = (esc_type_is_number(from) && from->kind == type->kind) || esc_type_extends(from, type) ||
                 (type->kind == ESC_T_ANY && esc_type_is_reference(from));
    if (holds) return from->kind == ESC_T_BOOL ? esc_emit_const(&t->b, from, (esc_word){.i = 1}) : esc_truth(t, value);
    if (is_open(from) || subclass_may_fit(t, from, type))
        return id_is(t, class_of(t, value), from, esc_type_is_reference(type) ? type : esc_type_box(t->program, type));
    holds = is_open(type) && (esc_type_is_object(from) || from->kind == ESC_T_STRUCT) &&
            esc_has_methods(t->program, from, type);
    return holds ? esc_truth(t, value) : esc_emit_zero(&t->b, t->program->scalars[ESC_BOOL]);
}
