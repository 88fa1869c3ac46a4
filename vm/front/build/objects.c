#include "vm/front/build/objects.h"

#include "vm/front/build/classes.h"

#include <string.h>

esc_ins *esc_new_object(esc_translator *t, esc_type *type, esc_ins *length) {
    esc_class_id(t, type);
    if (type->kind == ESC_T_CLASS) esc_class_make(t, type);
    esc_ins *object = esc_emit(&t->b, ESC_OP_NEW, type, length != NULL, &length);
    object->site = esc_site_new(t->program, type, t->b.pos);
    if (length) object->site->length = length->op == ESC_OP_CONST ? length->imm.i : -1;
    return object;
}

esc_ins *esc_new_in_frame(esc_translator *t, esc_type *type) {
    esc_class_id(t, type);
    return esc_emit(&t->b, ESC_OP_NEW, type, 0, NULL);
}

esc_ins *esc_instance(esc_translator *t, esc_type *type) {
    esc_complete(t->program, type);
    if (type->state.initialiser) esc_need_function(t, type->state.initialiser);
    return esc_emit(&t->b, ESC_OP_INSTANCE, type, 0, NULL);
}

/* `leaves` have offsets that count from `displacement`; the value itself starts `start` bytes on. */
static esc_arg load(esc_translator *t, esc_type *type, const esc_leaf *leaves, esc_operand home, uint32_t start) {
    esc_operand *value = esc_operand_new(t, type);
    for (uint32_t i = 0; i < esc_type_width(type); i++)
        value->words[i] = esc_emit_load(&t->b, home.base, home.offset, home.displacement, &leaves[i]);
    if (type->kind != ESC_T_STRUCT) return value;
    value->home = ESC_IN_MEMORY;
    value->base = home.base;
    value->offset = home.offset;
    value->displacement = home.displacement + start;
    return value;
}

static void store(esc_translator *t, const esc_leaf *leaves, const esc_operand *home, esc_arg value) {
    for (uint32_t i = 0; i < esc_type_width(value->type); i++)
        esc_emit_store(&t->b, home->base, home->offset, home->displacement, &leaves[i], value->words[i]);
}

static const esc_leaf *leaves_from(const esc_type *type, uint32_t first) {
    return type->leaves.count ? &type->leaves.at[first] : NULL;
}

esc_arg esc_load_field(esc_translator *t, esc_ins *object, const esc_type *type, const esc_field *field) {
    return load(t, field->type, leaves_from(type, field->first_leaf), (esc_operand){.base = object}, field->offset);
}

void esc_store_field(esc_translator *t, esc_ins *object, const esc_type *type, const esc_field *field, esc_arg value) {
    store(t, leaves_from(type, field->first_leaf), &(esc_operand){.base = object}, value);
}

esc_arg esc_load_self(esc_translator *t, esc_arg self) {
    esc_type *type = self->type->inner;
    return load(t, type, type->leaves.at, (esc_operand){.base = self->words[0], .offset = self->words[1]}, 0);
}

static esc_operand element_home(esc_translator *t, esc_arg array, esc_ins *index) {
    esc_ins *offset = esc_emit_op(&t->b, ESC_OP_MUL, index, esc_emit_int(&t->b, array->type->shape.element_bytes));
    return (esc_operand){.base = array->words[0], .offset = offset, .displacement = array->type->shape.bytes};
}

esc_arg esc_load_element(esc_translator *t, esc_arg array, esc_ins *index) {
    esc_complete(t->program, array->type);
    return load(t, array->type->inner, array->type->leaves.at, element_home(t, array, index), 0);
}

void esc_store_element(esc_translator *t, esc_arg array, esc_ins *index, esc_arg value) {
    esc_operand home = element_home(t, array, index);
    store(t, array->type->leaves.at, &home, value);
}

esc_ins *esc_check_index(esc_translator *t, esc_arg array, esc_ins *index) {
    esc_check_null(t, array, "indexing");
    esc_ins *length = ESC_EMIT(&t->b, ESC_OP_LENGTH, t->program->scalars[ESC_I64], array->words[0]);
    esc_check(t, esc_emit_op(&t->b, ESC_OP_BELOW, index, length), "index %d is out of bounds for an array of length %d",
              index, length);
    return index;
}

esc_arg esc_new_array(esc_translator *t, esc_type *type, esc_ins *length) {
    esc_check(t, esc_with_int(t, ESC_OP_BELOW, length, ESC_MAX_ARRAY_LENGTH + INT64_C(1)),
              "bad array length %d: it must be from 0 to 2147483647", length, NULL);
    return esc_operand_of(t, esc_new_object(t, type, length));
}

esc_arg esc_struct_current(esc_translator *t, esc_arg value) {
    if (value->home == ESC_IN_MEMORY) return load(t, value->type, value->type->leaves.at, *value, 0);
    if (value->home == ESC_LOOSE) return value;
    esc_operand *current = esc_operand_copy(t, value);
    current->words = t->slots[value->slot]->words + value->first_word;
    return current;
}

void esc_struct_hold(esc_translator *t, esc_arg value) {
    if (t->program->model.stack.held_by_structs) return;
    for (uint32_t i = 0; i < esc_type_width(value->type); i++)
        if (esc_ins_is_ref(value->words[i])) ESC_EMIT(&t->b, ESC_OP_HOLD, NULL, value->words[i]);
}

void esc_struct_update(esc_translator *t, esc_arg target, uint32_t first_word, esc_arg value) {
    if (target->home == ESC_IN_MEMORY) store(t, leaves_from(target->type, first_word), target, value);
    if (target->home != ESC_IN_SLOT) return;
    esc_arg variable = t->slots[target->slot];
    esc_operand *updated = esc_operand_new(t, variable->type);
    memcpy(updated->words, variable->words, esc_type_width(variable->type) * sizeof(esc_ins *));
    memcpy(updated->words + target->first_word + first_word, value->words,
           esc_type_width(value->type) * sizeof(esc_ins *));
    t->slots[target->slot] = updated;
}

esc_arg esc_struct_field(esc_translator *t, esc_arg base, const esc_field *field) {
    esc_operand *value = esc_operand_copy(t, base);
    value->type = esc_type_widened(t->program, field->type);
    value->narrow = value->type != field->type ? field->type : NULL;
    value->words += field->first_leaf;
    value->first_word += field->first_leaf;
    value->displacement += field->offset;
    if (field->type->kind != ESC_T_STRUCT) value->home = ESC_LOOSE;
    /* .NET follows a local struct as one thing, so to its escape analysis each reference in it may be any of them. */
    if (!t->program->model.stack.structs_as_a_whole || base->home == ESC_IN_MEMORY ||
        !esc_type_is_reference(field->type))
        return value;
    esc_values references = {0};
    ESC_PUSH(t->scratch, references, value->words[0]);
    for (uint32_t i = 0; i < base->type->leaves.count; i++)
        if (i != field->first_leaf && esc_ins_is_ref(base->words[i])) ESC_PUSH(t->scratch, references, base->words[i]);
    if (references.count == 1) return value;
    return esc_operand_of(t, esc_emit(&t->b, ESC_OP_WIDEN, field->type, references.count, references.at));
}

esc_arg esc_struct_self(esc_translator *t, esc_arg value) {
    esc_operand *self = esc_operand_new(t, esc_type_self(t->program, value->type));
    esc_ins *displacement = esc_emit_int(&t->b, value->displacement);
    self->words[0] = value->base;
    self->words[1] = value->offset ? esc_emit_op(&t->b, ESC_OP_ADD, value->offset, displacement) : displacement;
    return self;
}
