/* vm/front/lua/overrides.c: Lua gives a method any parameters, so a class's methods are checked when one is made. */
#include "vm/front/build/classes.h"
#include "vm/front/lua/calls.h"

/* The class that first declared a virtual method. */
static const esc_type *declarer_of(const esc_type *class, const char *name) {
    while (class->base && esc_type_selector(class->base, name)) class = class->base;
    return class;
}

/* How the body differs from what its selector declares, or NULL. */
static const char *mismatch(esc_translator *t, const esc_lambda *body, const esc_selector *selector) {
    const esc_selector *typed = body->signature;
    uint32_t count = selector->params.count, given = (uint32_t)MAX(esc_body_of(body)->proto->param_count, 1) - 1;
    if (given > count || (typed && given != count))
        return esc_arena_format(t->scratch, "%u parameter%s after self, not %u", count, count == 1 ? "" : "s", given);
    for (uint32_t i = 0; typed && i < count; i++)
        if (typed->params.at[i + 1] != selector->params.at[i])
            return esc_arena_format(t->scratch, "%s for '%s', not %s", selector->params.at[i]->name,
                                    esc_body_of(body)->proto->locals.at[i + 1].name, typed->params.at[i + 1]->name);
    if (!typed || esc_result_fits(typed->result, selector->result)) return NULL;
    return esc_arena_format(t->scratch, "the result %s, not %s", selector->result->name, typed->result->name);
}

static void check_override(esc_translator *t, esc_type *class, const esc_selector *selector) {
    const esc_type *body = esc_declared_method(t->program, class, selector->name),
                   *declarer = declarer_of(class, selector->name);
    if (!body && declarer == class)
        esc_refuse(t, "%s cannot be made, as its method '%s' is abstract: make a subclass, or write function %s:%s()",
                   class->name, selector->name, class->name, selector->name);
    if (!body)
        esc_refuse(t, "%s cannot be made, as it lacks the abstract method '%s' of %s: write function %s:%s()",
                   class->name, selector->name, declarer->name, class->name, selector->name);
    const esc_lambda *lambda = body->lambda;
    const char *wanted = esc_body_of(lambda)->proto ? mismatch(t, lambda, selector) : NULL;
    if (wanted)
        esc_refuse(t, "%s, at %s:%d, does not have the type that %s declares for '%s': write %s", lambda->name,
                   lambda->file, esc_body_of(lambda)->proto->line, declarer->name, selector->name, wanted);
}

void esc_check_overrides(esc_translator *t, esc_type *class) {
    for (uint32_t i = 0; i < class->selectors.count; i++) check_override(t, class, &class->selectors.at[i]);
}
