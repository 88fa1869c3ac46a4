/* vm/front/lua/unify.c: one type for the closures that one function expression makes, when they have to share a
 * variable.
 *
 *     local function constant(value, label) return function() return value end end
 *     local f = constant(1, "one")
 *     if wide then f = constant(1LL, "long") end
 *
 * Each list of argument types has its own `constant`, and so its own environment and closure types. Where two such
 * closures meet, their types are unified: one replaces the other, and so on through their fields. The meeting is
 * refused in this round, and in the next there is only one type. */
#include "vm/front/lua/closures.h"

static bool are_integers(const esc_type *a, const esc_type *b) {
    return a->kind == ESC_T_INTEGER && b->kind == ESC_T_INTEGER;
}

static esc_type *replacement_in(const esc_replacements *list, const esc_type *type) {
    for (uint32_t i = 0; i < list->count; i++)
        if (list->at[i].replaced == type) return list->at[i].by;
    return NULL;
}

static esc_type *representative(esc_translator *t, const esc_replacements *pending, esc_type *type) {
    esc_type *by = replacement_in(&esc_script_of(t->program)->replacements, type);
    if (!by) by = replacement_in(pending, type);
    return by ? representative(t, pending, by) : type;
}

static bool is_same_code(const esc_lambda *a, const esc_lambda *b) {
    if (!esc_body_of(a)->proto || esc_body_of(a)->proto != esc_body_of(b)->proto ||
        esc_body_of(a)->script != esc_body_of(b)->script)
        return false;
    for (uint32_t i = 0; i < esc_body_of(a)->proto->upvalues.count; i++)
        if (esc_body_of(a)->captures[i].kind != esc_body_of(b)->captures[i].kind) return false;
    return true;
}

/* A type that has run cannot change. One that has replaced another stays too, or the two could take turns for ever. */
static bool has_priority(const esc_translator *t, const esc_type *type, const esc_type *over) {
    if (type->state.is_registered || over->state.is_registered) return type->state.is_registered;
    const esc_replacements *list = &esc_script_of(t->program)->replacements;
    for (uint32_t i = 0; i < list->count; i++)
        if (list->at[i].by == type || list->at[i].by == over) return list->at[i].by == type;
    return false;
}

/* The pair is taken as unified before its fields are, because an environment can hold a closure over itself. */
static bool unify(esc_translator *t, esc_type *a, esc_type *b, esc_replacements *pending) {
    a = representative(t, pending, a);
    b = representative(t, pending, b);
    if (a == b || are_integers(a, b)) return true;
    if (a->kind != b->kind || a->fields.count != b->fields.count || (a->state.is_registered && b->state.is_registered))
        return false;
    bool is_environment = a->kind == ESC_T_CELL && t->program->model.delegate_bytes;
    if (!is_environment && !(a->kind == ESC_T_CLOSURE && is_same_code(a->lambda, b->lambda))) return false;

    ESC_PUSH(t->scratch, *pending, has_priority(t, b, a) ? (esc_replacement){a, b} : (esc_replacement){b, a});
    for (uint32_t i = 0; i < a->fields.count; i++) {
        const esc_field *twin = esc_type_field(b, a->fields.at[i].name);
        if (!twin || !unify(t, a->fields.at[i].type, twin->type, pending)) return false;
    }
    return true;
}

void esc_unify_closures(esc_translator *t, esc_type *a, esc_type *b) {
    esc_replacements pending = {0};
    if (a->kind != ESC_T_CLOSURE || !unify(t, a, b, &pending)) return;
    for (uint32_t i = 0; i < pending.count; i++) {
        ESC_PUSH(&t->program->arena, esc_script_of(t->program)->replacements, pending.at[i]);
        t->program->front->is_unsettled = true;
    }
}

esc_type *esc_unified(esc_translator *t, esc_type *type) {
    esc_type *unified = representative(t, &(esc_replacements){0}, type);
    /* An environment widens its own fields as its variables are declared. */
    for (uint32_t i = 0; type->kind == ESC_T_CLOSURE && i < type->fields.count; i++) {
        const esc_field *field = &type->fields.at[i];
        esc_type *held = esc_type_field(unified, field->name)->type, *given = field->type;
        if (held == given) continue;
        esc_field_retype(t, unified, field->name,
                         are_integers(held, given) ? esc_common_type(t, esc_type_widened(t->program, held),
                                                                     esc_type_widened(t->program, given))
                                                   : representative(t, &(esc_replacements){0}, held));
    }
    return unified;
}
