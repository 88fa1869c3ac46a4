#include "vm/ir/type.h"

#include "vm/ir/program.h"

#include <stdlib.h>
#include <string.h>

bool esc_type_extends(const esc_type *type, const esc_type *base) {
    while (type && type != base) type = type->base;
    return type;
}

esc_type *esc_type_common_base(esc_type *a, const esc_type *b) {
    while (a && !esc_type_extends(b, a)) a = a->base;
    return a;
}

uint32_t esc_type_width(const esc_type *type) {
    switch (type->kind) {
    case ESC_T_NIL:
    case ESC_T_STATICS:
    case ESC_T_CONSTANT: return 0;
    case ESC_T_STRUCT: return type->leaves.count;
    case ESC_T_SELF: return 2;
    default: return 1;
    }
}

esc_type *esc_type_widened(const esc_program *program, esc_type *type) {
    if (type->kind == ESC_T_FLOAT) return program->scalars[ESC_F64];
    bool is_plain = type->kind == ESC_T_INTEGER && !type->is_long && type->storage != ESC_U16;
    return is_plain ? program->scalars[ESC_I64] : type;
}

esc_type *esc_type_word(const esc_program *program, esc_type *type, uint32_t index) {
    if (type->kind == ESC_T_SELF) return program->scalars[index == 0 ? ESC_REF : ESC_I64];
    if (type->kind == ESC_T_STRUCT) type = type->leaves.at[index].type;
    bool is_integer = type->kind == ESC_T_INTEGER || type->kind == ESC_T_OPTIONAL;
    return is_integer ? program->scalars[ESC_I64] : esc_type_widened(program, type);
}

uint32_t esc_type_inline_bytes(const esc_program *program, const esc_type *type) {
    static const uint32_t bytes[] = {1, 1, 1, 2, 2, 4, 8, 4, 8};
    if (type->kind == ESC_T_STRUCT) return type->bytes;
    if (esc_type_width(type) == 0) return 0;
    return type->storage == ESC_REF ? program->mutator->layout.ref_bytes : bytes[type->storage];
}

static uint32_t alignment(const esc_program *program, const esc_type *type) {
    uint32_t bytes = type->kind == ESC_T_STRUCT ? type->align : esc_type_inline_bytes(program, type);
    return bytes ? bytes : 1;
}

esc_type *esc_type_new(esc_program *program, esc_type_kind kind, const char *name) {
    esc_type *type = ESC_NEW(&program->arena, esc_type, 1);
    /* Nested generics double their names at each level. */
    *type = (esc_type){.kind = kind, .storage = ESC_REF, .name = esc_arena_format(&program->arena, "%.300s", name)};
    return type;
}

void esc_type_add_builtins(esc_program *program) {
    static const char *const names[] = {"bool", "u8", "i8", "u16", "i16", "i32", "i64", "f32", "f64", "any"};
    for (esc_storage storage = ESC_BOOL; storage <= ESC_REF; storage++) {
        esc_type_kind kind = storage == ESC_BOOL  ? ESC_T_BOOL
                             : storage <= ESC_I64 ? ESC_T_INTEGER
                             : storage <= ESC_F64 ? ESC_T_FLOAT
                                                  : ESC_T_ANY;
        program->scalars[storage] = esc_type_new(program, kind, names[storage]);
        program->scalars[storage]->storage = storage;
    }
    program->nil = esc_type_new(program, ESC_T_NIL, "nil");
}

void esc_type_add_field(esc_program *program, esc_type *type, const char *name, esc_type *field_type) {
    ESC_PUSH(&program->arena, type->fields, (esc_field){esc_arena_format(&program->arena, "%s", name), field_type});
}

const esc_field *esc_type_field(const esc_type *type, const char *name) {
    for (uint32_t i = 0; i < type->fields.count; i++)
        if (strcmp(type->fields.at[i].name, name) == 0) return &type->fields.at[i];
    return NULL;
}

esc_selector *esc_type_selector(const esc_type *type, const char *name) {
    for (uint32_t i = 0; type->kind != ESC_T_FUNC && i < type->selectors.count; i++)
        if (strcmp(type->selectors.at[i].name, name) == 0) return &type->selectors.at[i];
    return NULL;
}

static int largest_first(const void *left, const void *right, void *program) {
    const esc_field *a = left, *b = right;
    uint32_t a_bytes = esc_type_inline_bytes(program, a->type), b_bytes = esc_type_inline_bytes(program, b->type);
    return a_bytes != b_bytes ? (a_bytes < b_bytes ? 1 : -1) : strcmp(a->name, b->name);
}

static int ascending(const void *a, const void *b) { return *(const uint32_t *)a < *(const uint32_t *)b ? -1 : 1; }

/* The lowest offset from `start` at which field `index` overlaps none of those before it. */
static uint32_t first_gap(const esc_program *program, const esc_type *type, uint32_t index, uint32_t start) {
    const esc_type *field_type = type->fields.at[index].type;
    uint32_t bytes = esc_type_inline_bytes(program, field_type), align = alignment(program, field_type);
    uint32_t offset = (uint32_t)esc_align(start, align);
    for (bool moved = true; moved;) {
        moved = false;
        for (const esc_field *other = type->fields.at; other < type->fields.at + index; other++) {
            uint32_t end = other->offset + esc_type_inline_bytes(program, other->type);
            if (offset >= end || offset + bytes <= other->offset) continue;
            offset = (uint32_t)esc_align(end, align);
            moved = true;
        }
    }
    return offset;
}

static void add_leaves(esc_program *program, esc_type *type, esc_field *field) {
    field->first_leaf = type->leaves.count;
    for (uint32_t i = 0; i < esc_type_width(field->type); i++) {
        esc_leaf leaf = field->type->kind == ESC_T_STRUCT
                            ? field->type->leaves.at[i]
                            : (esc_leaf){field->type, 0, program->alias_count++, field->name};
        leaf.offset += field->offset;
        ESC_PUSH(&program->arena, type->leaves, leaf);
    }
}

static void describe_shape(esc_program *program, esc_type *type) {
    const esc_layout *layout = &program->mutator->layout;
    uint32_t *offsets = ESC_NEW(&program->arena, uint32_t, type->leaves.count), count = 0;
    for (uint32_t i = 0; i < type->leaves.count; i++)
        if (esc_type_is_reference(type->leaves.at[i].type)) offsets[count++] = type->leaves.at[i].offset;
    qsort(offsets, count, sizeof *offsets, ascending);
    type->shape.ref_offsets = offsets;
    type->shape.ref_count = count;
    if (type->kind == ESC_T_ARRAY) {
        type->shape.bytes = (uint32_t)esc_align(layout->array_header_bytes, type->align);
        if (type->is_string) type->shape.bytes = program->model.strings.fixed_bytes;
        type->shape.element_bytes = type->bytes;
        return;
    }
    uint32_t least_bytes = type->is_delegate ? program->model.delegate_bytes : layout->min_object_bytes;
    type->shape.bytes = (uint32_t)esc_align(type->bytes > least_bytes ? type->bytes : least_bytes, ESC_OBJECT_ALIGN);
}

/* Puts the base's fields first. Its leaves keep their aliases, since code for the base reads the same memory. */
static void inherit_fields(esc_program *program, esc_type *type) {
    const esc_type *base = type->base;
    uint32_t own_count = type->fields.count;
    const esc_field *own = type->fields.at;
    memset(&type->fields, 0, sizeof type->fields);
    for (uint32_t i = 0; i < base->fields.count; i++) ESC_PUSH(&program->arena, type->fields, base->fields.at[i]);
    for (uint32_t i = 0; i < own_count; i++) ESC_PUSH(&program->arena, type->fields, own[i]);
    for (uint32_t i = 0; i < base->leaves.count; i++) ESC_PUSH(&program->arena, type->leaves, base->leaves.at[i]);
}

void esc_type_lay_out(esc_program *program, esc_type *type) {
    bool has_header = type->kind != ESC_T_STRUCT && type->kind != ESC_T_ARRAY;
    uint32_t start = has_header ? program->mutator->layout.header_bytes : 0, end = has_header ? start : 1;
    if (type->fields.count) qsort_r(type->fields.at, type->fields.count, sizeof(esc_field), largest_first, program);
    uint32_t inherited = type->base ? type->base->fields.count : 0;
    if (inherited) inherit_fields(program, type);

    type->align = 1;
    for (uint32_t i = 0; i < type->fields.count; i++) {
        esc_field *field = &type->fields.at[i];
        if (i == inherited && has_header && program->model.keeps_gaps_in_bases) start = end;
        if (i >= inherited) {
            field->offset = first_gap(program, type, i, start);
            add_leaves(program, type, field);
        }
        uint32_t field_end = field->offset + esc_type_inline_bytes(program, field->type);
        if (field_end > end) end = field_end;
        if (alignment(program, field->type) > type->align) type->align = alignment(program, field->type);
    }
    type->bytes = (uint32_t)esc_align(end, type->align);
    type->laid_out = true;
    if (type->kind != ESC_T_STRUCT) describe_shape(program, type);
}

void esc_type_wrap(esc_program *program, esc_type *type, const char *field_name, esc_type *inner) {
    type->inner = inner;
    type->fields.count = type->leaves.count = 0;
    esc_type_add_field(program, type, field_name, inner);
    esc_type_lay_out(program, type);
}

esc_type *esc_type_box(esc_program *program, esc_type *inner) {
    if (!inner->box) {
        inner->box = esc_type_new(program, ESC_T_BOX, esc_arena_format(&program->arena, "boxed %s", inner->name));
        esc_type_wrap(program, inner->box, "value", inner);
    }
    return inner->box;
}

esc_type *esc_type_self(esc_program *program, esc_type *inner) {
    if (!inner->self) {
        inner->self = esc_type_new(program, ESC_T_SELF, inner->name);
        inner->self->inner = inner;
    }
    return inner->self;
}

bool esc_type_number(esc_program *program, esc_type *type) {
    if (type->shape.id) return true;
    if (program->class_count + 1 == ESC_MAX_SHAPES) return false;
    type->shape.id = ++program->class_count;
    program->classes[type->shape.id] = type;
    return true;
}

#define ROLE_NAME(role, name) name,
const char *const esc_role_names[] = {ESC_ROLES(ROLE_NAME)};
