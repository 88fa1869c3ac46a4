#include "vm/front/lua/primitives.h"

#include "vm/front/build/bulk.h"
#include "vm/front/build/convert.h"

#include <string.h>

#define PRIMITIVE(name) static esc_args name(esc_translator *t, const esc_primitive *which, esc_args args)

static esc_args word_result(esc_translator *t, esc_ins *word) { return ESC_ARGS(t, esc_operand_of(t, word)); }

/* ---- Bulk operations ---- */

static esc_ins *integer_arg(esc_translator *t, const esc_primitive *which, esc_args args, uint32_t index) {
    return esc_convert(t, esc_arg_at(t, args, index), t->program->scalars[ESC_I64], which->name)->words[0];
}

static esc_arg array_arg(esc_translator *t, const esc_primitive *which, esc_args args, uint32_t index) {
    esc_arg array = esc_string_if_text(t, esc_arg_at(t, args, index));
    if (array->type->kind != ESC_T_ARRAY)
        esc_refuse(t, "%s takes an array, not %s", which->name, esc_describe(t, array));
    esc_complete(t->program, array->type);
    if (!esc_op_is_bulk(which->op) || esc_ops[which->op].effects & ESC_FX_EFFECT) return array;
    const esc_type *element = array->type->inner;
    if (element->kind == ESC_T_STRUCT ||
        (which->op == ESC_OP_HASH && (element->kind != ESC_T_INTEGER || element->storage > ESC_I32)))
        esc_refuse(t, "%s cannot work on %s", which->name, esc_describe(t, array));
    return array;
}

typedef struct {
    esc_arg array;
    esc_ins *at, *count;
} range;

/* The array at `index`, the position after it, and the count at `count_index`. */
static range range_arg(esc_translator *t, const esc_primitive *which, esc_args args, uint32_t index,
                       uint32_t count_index) {
    range given = {array_arg(t, which, args, index)};
    given.at = integer_arg(t, which, args, index + 1);
    given.count = integer_arg(t, which, args, count_index);
    esc_check_range(t, given.array, given.at, given.count);
    return given;
}

/* Stored references keep their static type, so those of a copy's source must be the target's too. */
static bool go_together(esc_translator *t, esc_type *source, esc_type *target) {
    if (!esc_elements_are_alike(t->program, source, target)) return false;
    return source->inner == target->inner || !esc_type_is_reference(target->inner);
}

static void require_together(esc_translator *t, const esc_primitive *which, range a, range b) {
    if (!go_together(t, a.array->type, b.array->type))
        esc_refuse(t, "%s needs arrays of one element type, not %s and %s", which->name, esc_describe(t, a.array),
                   esc_describe(t, b.array));
}

PRIMITIVE(alike) {
    bool holds = go_together(t, array_arg(t, which, args, 0)->type, array_arg(t, which, args, 1)->type);
    return word_result(t, esc_constant_truth(t, holds));
}

PRIMITIVE(copy_or_mismatch) {
    range a = range_arg(t, which, args, 0, 4), b = range_arg(t, which, args, 2, 4);
    require_together(t, which, a, b);
    if (which->op == ESC_OP_MISMATCH)
        return word_result(t, esc_bulk_mismatch(t, a.array, a.at, b.array, b.at, a.count));
    esc_bulk_copy(t, a.array, a.at, b.array, b.at, a.count);
    return (esc_args){0};
}

PRIMITIVE(fill) {
    range all = range_arg(t, which, args, 0, 2);
    esc_type *element = all.array->type->inner;
    if (args.count > 3 && element->kind == ESC_T_STRUCT) esc_refuse(t, "%s can only set structs to zero", which->name);
    esc_ins *value = args.count > 3 ? esc_convert(t, args.at[3], element, which->name)->words[0] : NULL;
    esc_bulk_fill(t, all.array, all.at, all.count, value);
    return (esc_args){0};
}

PRIMITIVE(search) {
    range all = range_arg(t, which, args, 0, 2);
    esc_type *element = all.array->type->inner;
    esc_ins *value = element->kind == ESC_T_INTEGER ? integer_arg(t, which, args, 3)
                                                    : esc_convert(t, args.at[3], element, which->name)->words[0];
    return word_result(t, esc_bulk_search(t, all.array, all.at, all.count, value));
}

PRIMITIVE(search_run) {
    range all = range_arg(t, which, args, 0, 2), run = range_arg(t, which, args, 3, 5);
    require_together(t, which, all, run);
    return word_result(t, esc_bulk_search_run(t, all.array, all.at, all.count, run.array, run.at, run.count));
}

PRIMITIVE(hash) {
    range all = range_arg(t, which, args, 0, 2);
    return word_result(t, esc_bulk_hash(t, all.array, all.at, all.count, integer_arg(t, which, args, 3)));
}

static const esc_primitive primitives[] = {
    {"bulk.alike", {2, 2}, alike},
    {"bulk.copy", {5, 5}, copy_or_mismatch, ESC_OP_COPY},
    {"bulk.fill", {3, 4}, fill, ESC_OP_FILL},
    {"bulk.mismatch", {5, 5}, copy_or_mismatch, ESC_OP_MISMATCH},
    {"bulk.search", {4, 4}, search, ESC_OP_SEARCH},
    {"bulk.search_run", {6, 6}, search_run, ESC_OP_SEARCH_RUN},
    {"bulk.hash", {4, 4}, hash, ESC_OP_HASH},
};

const esc_primitive *esc_find_primitive(const char *name) {
    for (size_t i = 0; i < ESC_COUNT(primitives); i++)
        if (strcmp(primitives[i].name, name) == 0) return &primitives[i];
    return NULL;
}
