/* vm/explain/words.c: objects and calls by the names that the user knows them by. */
#include "vm/explain/finding.h"

#include <string.h>

esc_language esc_words_language(const esc_program *program) {
    const char *language = program->model.language;
    return !language ? ESC_IN_LUA : strcmp(language, "Java") == 0 ? ESC_IN_JAVA : ESC_IN_CSHARP;
}

const char *esc_words_choose(const esc_program *program, const char *plain, const char *csharp, const char *java) {
    const char *const wordings[] = {[ESC_IN_LUA] = plain, [ESC_IN_CSHARP] = csharp, [ESC_IN_JAVA] = java};
    return wordings[esc_words_language(program)] ? wordings[esc_words_language(program)] : plain;
}

static const char *add_captures(esc_program *program, const char *names, const esc_type *closure) {
    for (const esc_field *field = closure->fields.at; field < closure->fields.at + closure->fields.count; field++) {
        bool is_environment = field->type->kind == ESC_T_CELL && !field->type->inner;
        const char *name =
            strcmp(field->name, "self") == 0 ? esc_words_choose(program, "self", "this", "this") : field->name;
        if (!is_environment)
            names = esc_arena_format(&program->arena, "%s%s`%s`", names, *names ? ", " : "", name);
        else if (closure->kind == ESC_T_CLOSURE) /* an environment's own leads to another block's variables */
            names = add_captures(program, names, field->type);
    }
    return names;
}

const char *esc_words_captures(esc_program *program, const esc_type *closure) {
    return add_captures(program, "", closure);
}

static const char *describe_closure(esc_program *program, const esc_site *site) {
    if (esc_source_is_in(site->pos->function, "/bind/"))
        return esc_words_choose(program, "a bound method", "the delegate of a method group", "a method reference");
    const esc_function *code = esc_source_code_of(program, site->type);
    if (!code || code->in_library) return site->type->name;
    const char *captures = esc_words_captures(program, site->type);
    return esc_arena_format(&program->arena, "the %s at line %d%s%s",
                            esc_words_choose(program, "function", "delegate of the lambda", "lambda"), code->line,
                            *captures ? ", which captures " : "", captures);
}

const char *esc_words_describe(esc_program *program, const esc_site *site) {
    const esc_type *type = site->type;
    const esc_function *maker = site->pos->function;
    if (type->kind == ESC_T_CLOSURE) return describe_closure(program, site);
    if (type->kind == ESC_T_CELL && !type->inner)
        return esc_arena_format(&program->arena, "the closure that holds %s for its lambdas",
                                esc_words_captures(program, type));
    if (type->generator && !maker->in_library)
        return esc_arena_format(&program->arena, "the state of the %s %s",
                                esc_words_choose(program, "generator", "iterator method", NULL), maker->name);
    if (!maker->in_library) return type->name;

    /* The library's own helpers mean nothing to the user, so name the call that the script makes. */
    const esc_pos *entry = site->pos;
    while (entry->caller && entry->caller->function->in_library) entry = entry->caller;
    if (!entry->caller || strchr(entry->function->name, ' ') == entry->function->name + strlen("function"))
        return type->name;
    return esc_arena_format(&program->arena, "%s, made by %s", type->name, entry->function->name);
}

const char *esc_words_receivers(esc_program *program, const esc_ins *call) {
    if (!call || call->op != ESC_OP_CALL_VIRTUAL || !call->call.profile->classes[1].type) return "";
    const esc_call_profile *profile = call->call.profile;
    double percent = 100 / (double)profile->count;
    const char *text = "; it has seen";
    for (uint32_t i = 0; i < ESC_PROFILED_CLASSES && profile->classes[i].type; i++)
        text = esc_arena_format(&program->arena, "%s%s %s (%.0f%%)", text, i ? "," : "", profile->classes[i].type->name,
                                percent * (double)profile->classes[i].count);
    if (!profile->other_count) return text;
    return esc_arena_format(&program->arena, "%s, others (%.0f%%)", text, percent * (double)profile->other_count);
}
