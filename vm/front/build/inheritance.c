/* vm/front/build/inheritance.c: subclasses and virtual methods.
 *
 * A subclass starts with its base's fields, so converting to the base changes only the static type. A virtual method
 * is a selector, like an interface's, and each class has its own copy of those that it inherits. The targets of a copy
 * are therefore just the bodies that a receiver of that static type can reach.
 *
 *     shape:area()      dispatches Shape's `area` on Shape
 *     Square { ... }    makes a Square, which is a Shape
 *
 * Together those two lines need an adapter for Square. They can come in either order, and even in different calls into
 * one runtime, so each looks for the other. */
#include "vm/front/build/classes.h"
#include "vm/front/build/convert.h"
#include "vm/front/build/functions.h"

esc_ins *esc_class_id(esc_translator *t, esc_type *class) {
    esc_complete(t->program, class);
    if (!esc_type_number(t->program, class)) esc_refuse(t, "%s", esc_too_many_classes);
    uint32_t id = class->shape.id;
    for (const esc_type *above = class; above; above = above->base)
        if (above->is_extended) above->implemented_by[id] = true;
    return esc_emit_int(&t->b, id);
}

typedef struct esc_lineage {
    esc_types subclasses;                /* the direct ones that this runtime has read */
    ESC_LIST(esc_selector *) dispatched; /* what may be called on a value of this static type */
    esc_functions taken_as_leaf_by;      /* code that is right only while there is no subclass */
    uint32_t made_in_round;
} esc_lineage;

static esc_lineage *lineage_of(esc_program *program, esc_type *class) {
    if (!class->lineage) class->lineage = ESC_NEW(&program->arena, esc_lineage, 1);
    return class->lineage;
}

void esc_class_open(esc_program *program, esc_type *class) {
    if (class->is_extended) return;
    class->is_extended = true;
    class->implemented_by = ESC_NEW(&program->arena, uint8_t, ESC_MAX_SHAPES);
    if (class->shape.id) class->implemented_by[class->shape.id] = true;
    if (lineage_of(program, class)->taken_as_leaf_by.count) program->front->is_unsettled = true;
}

/* An override may promise more of its result than the method does, as in Java and C#, and nothing else may differ. */
bool esc_result_fits(const esc_type *given, const esc_type *declared) {
    bool takes_any_class = esc_type_is_reference(declared) && !esc_type_is_object(declared);
    return esc_type_extends(given, declared) || (takes_any_class && esc_type_is_reference(given));
}

/* What a call gives on a `class`, which is what its own typed override promises, if it has one. */
static esc_type *result_in(esc_program *program, esc_type *class, const esc_selector *inherited) {
    const esc_type *body = esc_method(program, class, inherited->name);
    const esc_selector *typed = body ? body->lambda->signature : NULL;
    return typed && esc_result_fits(typed->result, inherited->result) ? typed->result : inherited->result;
}

void esc_class_inherit(esc_program *program, esc_type *class) {
    esc_type *base = class->base;
    esc_complete(program, base);
    esc_class_open(program, base);
    ESC_PUSH(&program->arena, lineage_of(program, base)->subclasses, class);
    for (uint32_t i = 0; i < base->selectors.count; i++) {
        const esc_selector *inherited = &base->selectors.at[i];
        if (!esc_type_selector(class, inherited->name))
            ESC_PUSH(&program->arena, class->selectors,
                     (esc_selector){inherited->name, class, result_in(program, class, inherited), inherited->params});
    }
}

bool esc_class_is_leaf(esc_translator *t, esc_type *class) {
    esc_complete(t->program, class);
    if (class->kind != ESC_T_CLASS || class->is_extended) return !class->is_extended;
    esc_functions *users = &lineage_of(t->program, class)->taken_as_leaf_by;
    if (!users->count || users->at[users->count - 1] != t->function) ESC_PUSH(&t->program->arena, *users, t->function);
    return true;
}

/* ---- Methods ---- */

/* The class whose body for the method `class` has: itself, or the nearest base with one. */
static esc_type *definer_of(esc_program *program, esc_type *class, const char *name) {
    const esc_type *method = esc_method(program, class, name);
    while (class->base && esc_method(program, class->base, name) == method) class = class->base;
    return class;
}

bool esc_class_is_abstract(esc_program *program, esc_type *class) {
    for (uint32_t i = 0; i < class->selectors.count; i++)
        if (!esc_method(program, class, class->selectors.at[i].name)) return true;
    return false;
}

esc_args esc_class_pass_self(esc_translator *t, esc_type *class, const char *name, esc_args args) {
    const esc_type *method = class->kind == ESC_T_CLASS ? esc_method(t->program, class, name) : NULL;
    if (!method || !args.count || !args.at[0]->type) return args;
    esc_type *definer = definer_of(t->program, class, name);
    if (args.at[0]->type == definer || !esc_type_extends(args.at[0]->type, definer)) return args;
    args = esc_args_of(t, args.count, args.at);
    args.at[0] = esc_convert(t, args.at[0], definer, "self");
    return args;
}

/* ---- Adapters ---- */

static void need_adapter(esc_translator *t, esc_type *class, esc_selector *selector) {
    esc_function **adapter = &selector->by_class[class->shape.id];
    /* Classes with one body share an adapter, so that the optimiser can count the bodies. */
    if (!*adapter && selector->owner->kind == ESC_T_CLASS) {
        esc_type *definer = definer_of(t->program, class, selector->name);
        esc_class_id(t, definer);
        *adapter = esc_front_adapter(t->program, definer, selector);
    }
    esc_need_function(t, esc_front_adapter(t->program, class, selector));
}

static void need_adapters_below(esc_translator *t, esc_type *class, esc_selector *selector) {
    const esc_lineage *lineage = lineage_of(t->program, class);
    if (class->state.is_registered || lineage->made_in_round == t->program->front->round)
        need_adapter(t, class, selector);
    for (uint32_t i = 0; i < lineage->subclasses.count; i++)
        need_adapters_below(t, lineage->subclasses.at[i], selector);
}

void esc_class_dispatch(esc_translator *t, esc_type *class, esc_selector *selector) {
    esc_lineage *lineage = lineage_of(t->program, class);
    uint32_t i = 0;
    while (i < lineage->dispatched.count && lineage->dispatched.at[i] != selector) i++;
    if (i == lineage->dispatched.count) ESC_PUSH(&t->program->arena, lineage->dispatched, selector);
    if (!selector->by_class)
        selector->by_class = esc_arena_take_sparse(&t->program->arena, ESC_MAX_SHAPES * sizeof(esc_function *));
    need_adapters_below(t, class, selector);
}

static void refuse_if_too_late(esc_translator *t, const esc_type *class, const esc_type *base) {
    const esc_functions *users = &base->lineage->taken_as_leaf_by;
    for (uint32_t i = 0; i < users->count; i++)
        if (!users->at[i]->translation)
            esc_refuse(t,
                       "%s comes too late: this runtime has compiled %s:%d, which tests for a class, while %s had no "
                       "subclass. Declare %s before the first use of %s",
                       class->name, users->at[i]->file, users->at[i]->line, base->name, class->name, base->name);
}

void esc_class_make(esc_translator *t, esc_type *class) {
    t->program->front->language->check_class(t, class);
    for (const esc_type *base = class->base; base; base = base->base) refuse_if_too_late(t, class, base);

    lineage_of(t->program, class)->made_in_round = t->program->front->round;
    for (const esc_type *above = class; above; above = above->base) {
        for (uint32_t i = 0; i < above->lineage->dispatched.count; i++) {
            /* A conversion of the class itself asks for its own adapters. It may have been only a cast's failed trial.
             */
            esc_selector *selector = above->lineage->dispatched.at[i];
            if (above != class || selector->owner->kind == ESC_T_CLASS) need_adapter(t, class, selector);
        }
    }
}
