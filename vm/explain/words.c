/* vm/explain/words.c: types, objects and calls by the names that the user knows them by. Under a model of a real
 * runtime those are its language's: the script's `List(i32)` and `try_get_value` are `List<int>` and `TryGetValue`. */
#include "vm/explain/finding.h"

#include <ctype.h>
#include <string.h>

#define SAY(...) esc_arena_format(&program->arena, __VA_ARGS__)
#define CHOOSE(plain, csharp, java) esc_words_choose(program, plain, csharp, java)

/* ---- Spelling ---- */

/* The words of the VM and its optimiser. The library brings its own. */
static const char *const spellings[][3] = {
    {"i8", "sbyte", "byte"},
    {"u8", "byte", "byte"},
    {"i16", "short", "short"},
    {"u16", "char", "char"},
    {"i32", "int", "int"},
    {"i64", "long", "long"},
    {"f32", "float", "float"},
    {"f64", "double", "double"},
    {"bool", NULL, "boolean"},
    {"any", "object", "Object"},
    {"string", NULL, "String"},
    {"self", "this", "this"},
    {"it is marked as a slow path", "the JIT keeps it out of line", "the JIT keeps it out of line"},
    {"it has a loop that disposes of its cursor, or a vm.using", "it has the try/finally of a foreach or a using"},
    {"it yields inside a vm.using, or a loop that disposes of its cursor", "it yields inside a using or a foreach"},
};

/* Where the optimiser names a directive of Lua's, or the model, class files have these in its place. */
static const char *const class_file_spellings[][2] = {
    {"it is passed to vm.opaque", "a Blackhole consumes it, as it does what a benchmark returns"},
    {"it is indexed by a variable, and this model has no stack for arrays",
     "it is indexed by a variable, so C2 cannot turn its elements into variables"},
    {"it is over this model's size limit", "it is over C2's size limit"},
    {"passed to vm.opaque", "consumed by the Blackhole"},
    {"it is marked vm.noinline", "it is marked not to be inlined"},
    {"it has a loop that disposes of its cursor, or a vm.using", "it has a try-with-resources"},
    {"closed by the exception handler of this vm.using", "closed by the handler of this try-with-resources"},
    {"a call in its vm.using could throw, and the handler's close() is never inlined",
     "a call in its try-with-resources could throw, and the handler's close() is never inlined"},
};

const char *esc_words_reword(const esc_program *program, const char *words) {
    for (size_t i = 0; esc_source_is_class_files(program) && i < ESC_COUNT(class_file_spellings); i++)
        if (strcmp(class_file_spellings[i][0], words) == 0) return class_file_spellings[i][1];
    return words;
}

esc_language esc_words_language(const esc_program *program) {
    const char *language = program->model.language;
    return !language ? ESC_IN_LUA : strcmp(language, "Java") == 0 ? ESC_IN_JAVA : ESC_IN_CSHARP;
}

const char *esc_words_choose(const esc_program *program, const char *plain, const char *csharp, const char *java) {
    const char *const wordings[] = {[ESC_IN_LUA] = plain, [ESC_IN_CSHARP] = csharp, [ESC_IN_JAVA] = java};
    return wordings[esc_words_language(program)] ? wordings[esc_words_language(program)] : plain;
}

static const char *spell(const esc_program *program, const char *words) {
    if (esc_words_reword(program, words) != words) return esc_words_reword(program, words);
    for (size_t i = 0; i < ESC_COUNT(spellings); i++)
        if (strcmp(spellings[i][0], words) == 0) return CHOOSE(words, spellings[i][1], spellings[i][2]);
    for (uint32_t i = 0; i < program->spellings.count; i++)
        if (strcmp(program->spellings.at[i].name, words) == 0) return program->spellings.at[i].original;
    return words;
}

const char *esc_words_type(esc_program *program, const esc_type *type) {
    if (type->kind == ESC_T_SELF) type = type->inner;
    bool has_brackets = program->model.language && !strstr(type->name, "func(");
    const char *text = "";
    for (const char *rest = type->name; *rest;) {
        int length = (int)strcspn(rest, "()[], ");
        if (length)
            text = SAY("%s%s", text, spell(program, SAY("%.*s", length, rest)));
        else
            text = SAY("%s%c", text, !has_brackets ? *rest : *rest == '(' ? '<' : *rest == ')' ? '>' : *rest);
        rest += length ? length : 1;
    }
    return text;
}

static const char *method_name(esc_program *program, const char *name) {
    if (!program->model.language || esc_source_is_class_files(program)) return name;
    name = spell(program, name);
    char *text = esc_arena_copy(&program->arena, name, strlen(name) + 1), *to = text;
    bool starts_word = esc_words_language(program) == ESC_IN_CSHARP;
    for (; *name; starts_word = *name++ == '_')
        if (*name != '_') *to++ = (char)(starts_word ? toupper((unsigned char)*name) : *name);
    *to = '\0';
    return text;
}

const char *esc_words_function(esc_program *program, const esc_function *function) {
    if (!function->in_library || !program->model.language || esc_source_is_class_files(program)) return function->name;
    if (esc_has_role(function, CONSTRUCTS)) return "`new`";
    if (esc_has_role(function, INDEXES) && esc_words_language(program) == ESC_IN_CSHARP) return "the indexer";
    const char *name = function->name;
    for (const char *at = name; *at; at++)
        if (*at == ':' || *at == '.' || (*at == ' ' && esc_has_role(function, EXPLICIT))) name = at + 1;
    return method_name(program, name);
}

/* ---- Objects ---- */

/* A name in brackets is no variable of the user's. */
static const char *add_name(esc_program *program, const char *names, const char *name) {
    const char *quoted = SAY("`%s`", spell(program, name));
    return quoted[1] == '(' || strstr(names, quoted) ? names : SAY("%s%s%s", names, *names ? ", " : "", quoted);
}

const char *esc_words_captures(esc_program *program, const esc_type *closure) {
    if (esc_source_is_lambda_class(program, closure)) return closure->fields.count ? "what it captures" : "";
    /* A delegate points at a whole block's variables, so only its code tells which of them it uses. */
    const esc_function *code = closure->is_delegate ? esc_source_code_of(program, closure) : NULL;
    const char *names = "";
    for (uint32_t id = 0; code && id < code->ir->value_count; id++) {
        const esc_ins *ins = code->ir->values[id];
        if ((ins->op == ESC_OP_LOAD || ins->op == ESC_OP_STORE) && esc_source_is_environment(ins->args[0]->type))
            names = add_name(program, names, ins->leaf->name);
    }
    if (*names) return names;
    /* A delegate whose target is not a block's variables is bound to an object. */
    for (const esc_field *field = closure->fields.at; field < closure->fields.at + closure->fields.count; field++) {
        if (!esc_source_is_environment(field->type))
            names = add_name(program, names, closure->is_delegate ? "self" : field->name);
        else if (closure->is_delegate)
            return esc_words_captures(program, field->type);
    }
    return names;
}

static const char *describe_closure(esc_program *program, const esc_site *site) {
    if (esc_has_role(site->pos->function, BOUND))
        return CHOOSE("a bound method", "the delegate of a method group", "a method reference");
    const esc_function *code = esc_source_code_of(program, site->type);
    if (site->pos->function->in_library)
        return SAY("a %s inside the library", CHOOSE("function", "delegate", "lambda"));
    if (!code) return site->type->name;
    const char *captures = esc_words_captures(program, site->type);
    return SAY("the %s at line %d%s%s", CHOOSE("function", "delegate of the lambda", "lambda"), code->line,
               *captures ? ", which captures " : "", captures);
}

static const char *describe_librarys(esc_program *program, const esc_site *site) {
    const esc_function *maker = site->pos->function, *opener = esc_source_opener(site);
    const char *name = esc_words_type(program, site->type);
    if (site->type->title && !esc_source_is_class_files(program)) return site->type->title;
    if (esc_has_role(maker, QUERY)) return SAY("%s, inside the LINQ query", name);
    if (esc_has_role(maker, STREAM)) return SAY("%s, a part of the stream", name);
    if (opener && opener->params.count && program->model.language)
        return SAY("the %s%s of %s", site->type->kind == ESC_T_BOX ? "boxed " : "",
                   CHOOSE("", "enumerator", "iterator"), esc_words_type(program, opener->params.at[0]));
    if (esc_source_is_number_box(site))
        return SAY("%s, the box of a primitive%s", name,
                   site->type->leaves.at[0].type->kind == ESC_T_INTEGER ? ": valueOf caches only -128 to 127" : "");
    if (esc_has_role(maker, TEXT) && !site->type->is_string && site->type->inner &&
        esc_type_is_number(site->type->inner))
        return SAY("%s, the text of a %s", name, spell(program, "string"));

    /* The library's own helpers mean nothing to the user, so name the call that the script makes. */
    const esc_function *entry = esc_source_entry(site->pos);
    if (!entry && esc_source_is_class_files(program)) return SAY("%s, made in %s", name, maker->name);
    return entry ? SAY("%s, made by %s", name, esc_words_function(program, entry)) : name;
}

const char *esc_words_describe(esc_program *program, const esc_site *site) {
    const esc_type *type = site->type;
    const esc_function *maker = site->pos->function;
    if (esc_source_is_lambda_class(program, type))
        return SAY("a lambda%s, which captures %u value%s", maker->in_library ? " inside the library" : "",
                   type->fields.count, type->fields.count == 1 ? "" : "s");
    if (type->kind == ESC_T_CLOSURE) return describe_closure(program, site);
    if (esc_source_is_environment(type)) {
        const char *captures = esc_words_captures(program, type);
        return *captures ? SAY("the closure that holds %s for its lambdas", captures) : type->name;
    }
    if (esc_source_is_joined(site))
        return SAY("%s, %s of a concatenation", type->name, type->kind == ESC_T_ARRAY ? "the text" : "the result");
    if (maker->in_library) return describe_librarys(program, site);
    if (type->is_generator)
        return SAY("the state of the %s %s", CHOOSE("generator", "iterator method", NULL), maker->name);
    return esc_words_type(program, type);
}

/* ---- Calls ---- */

/* "; it has seen Circle (60%), Square (40%)", if there was more than one class. */
static const char *receivers_of(esc_program *program, const esc_ins *call) {
    if (call->op != ESC_OP_CALL_VIRTUAL || !call->call.profile->classes[1].type) return "";
    const esc_call_profile *profile = call->call.profile;
    double percent = 100 / (double)profile->count;
    const char *text = "; it has seen";
    for (uint32_t i = 0; i < ESC_PROFILED_CLASSES && profile->classes[i].type; i++)
        text = SAY("%s%s %s (%.0f%%)", text, i ? "," : "", esc_words_type(program, profile->classes[i].type),
                   percent * (double)profile->classes[i].count);
    return profile->other_count ? SAY("%s, others (%.0f%%)", text, percent * (double)profile->other_count) : text;
}

static const char *refusal_of(esc_program *program, const esc_ins *call) {
    return call->call.refusal ? spell(program, call->call.refusal) : "its target was found too late";
}

const char *esc_words_not_inlined(esc_program *program, const esc_ins *call) {
    const char *why = call->op == ESC_OP_CALL      ? refusal_of(program, call)
                      : call->call.guessed         ? "the guess of the class was wrong"
                      : !call->call.profile->count ? "it is virtual, and never ran while this code was being profiled"
                                                   : "it is virtual, and no class was guessed";
    return SAY("this call is not inlined: %s%s", why, receivers_of(program, call));
}

/* The optimiser's words for a store end with the holder's name. */
static const char *store_step(esc_program *program, const esc_trail *step) {
    const esc_type *holder = step->ins->args[0]->type;
    if (esc_source_is_lambda_class(program, holder)) return "captured by a lambda";
    int length = (int)strlen(step->step) - (int)strlen(holder->name);
    if (length < 0 || strcmp(step->step + length, holder->name) != 0) return spell(program, step->step);
    return SAY("%.*s%s", length, step->step, esc_words_type(program, holder));
}

const char *esc_words_step(esc_program *program, const esc_trail *step) {
    const esc_ins *call = step->ins;
    if (call && call->op == ESC_OP_STORE) return store_step(program, step);
    if (!call || !esc_ins_is_call(call)) return esc_words_reword(program, step->step);
    if (!program->model.language) return SAY("%s%s", step->step, receivers_of(program, call));

    if (step->reason == ESC_WHY_VIRTUAL) {
        /* A later pass may have found its target. */
        const esc_selector *selector = call->op == ESC_OP_CALL ? call->callee->selector : call->selector;
        if (!selector) return step->step;
        const char *target = selector->owner->kind == ESC_T_FUNC
                                 ? CHOOSE("", "a delegate call", "a call of a lambda")
                                 : SAY("the virtual call %s.%s", esc_words_type(program, selector->owner),
                                       method_name(program, selector->name));
        return SAY("passed to %s%s%s", target,
                   call->call.guessed ? ", which runs if the guess of the class is wrong" : "",
                   receivers_of(program, call));
    }
    const esc_function *callee = esc_source_target(call), *entry = esc_source_entry(call->pos);
    const char *forced = callee->traits.escape_reason;
    if (callee->in_library && entry && !esc_source_is_class_files(program))
        return SAY("passed, inside %s, to library code that is not inlined%s", esc_words_function(program, entry),
                   forced && call->call.refusal == forced ? SAY(": %s", forced) : "");
    return SAY("passed to %s, which is not inlined: %s", esc_words_function(program, callee),
               refusal_of(program, call));
}
