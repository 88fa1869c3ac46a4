/* vm/front/prepare.c: translates everything that a function can reach, in rounds, until no type changes.
 * The program is closed before it runs, so every compile error comes first and every call has a target. */
#include "vm/front/front.h"
#include "vm/ir/statics.h"

#include <string.h>

enum { MAX_ROUNDS = 50, MAX_CITED_CALLS = 12 };

bool esc_source_is_library(const char *source) { return strncmp(source, "@escapement/", strlen("@escapement/")) == 0; }

const char *esc_source_file(const char *source) { return *source == '@' || *source == '=' ? source + 1 : "[string]"; }

static esc_function *new_function(esc_program *program, const esc_lambda *lambda, esc_types params) {
    esc_function *function = ESC_NEW(&program->arena, esc_function, 1);
    *function = (esc_function){.name = lambda->name, .params = params, .traits.mark = lambda->mark};
    function->file = esc_source_file(lambda->source);
    function->in_library = esc_source_is_library(lambda->source);
    function->line = lambda->proto ? lambda->proto->line : 0;
    function->traits.bytecode_bytes = lambda->proto ? ESC_BYTES_PER_INSTRUCTION * (uint32_t)lambda->proto->length : 0;
    function->traits.is_warm = lambda->is_warm;
    if (lambda->stated_bytes) function->traits.bytecode_bytes = lambda->stated_bytes;
    function->translation = ESC_NEW(&program->arena, esc_translation, 1);
    for (uint32_t i = 0; i < params.count; i++) function->param_words += esc_type_width(params.at[i]);
    ESC_PUSH(&program->arena, program->front->functions, function);
    return function;
}

static esc_function *new_instance(esc_program *program, esc_type *closure, esc_type *const *params) {
    const esc_proto *proto = closure->lambda->proto;
    uint32_t count = (uint32_t)proto->param_count;
    esc_types kept = {esc_arena_copy(&program->arena, params, count * sizeof(esc_type *)), count};
    esc_function *function = new_function(program, closure->lambda, kept);
    function->closure = closure;
    function->param_words += closure->leaves.count > 0;
    function->translation->cells = ESC_NEW(&program->arena, esc_type *, proto->locals.count);
    function->translation->local_types = ESC_NEW(&program->arena, esc_type *, proto->locals.count);
    return function;
}

esc_function *esc_front_initialiser(esc_program *program, esc_type *closure, esc_type *statics) {
    esc_type *params[ESC_MAX_SLOTS] = {statics};
    for (int i = 1; i < closure->lambda->proto->param_count; i++) params[i] = program->nil;
    return new_instance(program, closure, params);
}

esc_function *esc_front_instance(esc_program *program, esc_type *closure, esc_type *const *args, uint32_t count) {
    closure = esc_overload(closure, count);
    esc_lambda *lambda = closure->lambda;
    uint32_t param_count = (uint32_t)lambda->proto->param_count;
    esc_type *params[ESC_MAX_SLOTS];
    for (uint32_t i = 0; i < param_count; i++) params[i] = i < count ? args[i] : program->nil;
    size_t params_bytes = param_count * sizeof(esc_type *);
    for (uint32_t i = 0; i < lambda->instances.count; i++)
        if (memcmp(lambda->instances.at[i]->params.at, params, params_bytes) == 0) return lambda->instances.at[i];
    esc_function *function = new_instance(program, closure, params);
    ESC_PUSH(&program->arena, lambda->instances, function);
    return function;
}

esc_function *esc_front_adapter(esc_program *program, esc_type *class, esc_selector *selector) {
    esc_function **adapter = &selector->by_class[class->shape.id];
    if (*adapter) return *adapter;
    esc_type *target = class->kind == ESC_T_CLOSURE ? class : esc_declared_method(program, class, selector->name);
    target = esc_overload(target, selector->params.count + (target != class));
    esc_types params = {0};
    ESC_PUSH(&program->arena, params, class);
    for (uint32_t i = 0; i < selector->params.count; i++) ESC_PUSH(&program->arena, params, selector->params.at[i]);
    *adapter = new_function(program, target->lambda, params);
    (*adapter)->selector = selector;
    return *adapter;
}

void esc_front_require(esc_program *program, esc_function *function) {
    esc_translation *translation = function->translation;
    if (!translation || translation->round == program->front->round) return;
    translation->round = program->front->round;
    translation->is_open = true;
    translation->result_was_assumed = false;
    program->front->depth++;
    esc_translate(program, function);
    program->front->depth--;
    translation->is_open = false;
}

typedef struct {
    esc_function *function;
    int from, line; /* the entry that needs it, and at which of its lines */
} reached;

typedef ESC_LIST(reached) reach;

static void arrive(const esc_program *program, reached entry, reach *all, esc_arena *scratch) {
    esc_translation *translation = entry.function->translation;
    if (!translation || translation->reached_round == program->front->round) return;
    translation->reached_round = program->front->round;
    ESC_PUSH(scratch, *all, entry);
}

/* Appends what `root` needs and `all` lacks, breadth first, translating as it goes. Returns the first entry with an
 * error, or -1. */
static int walk(esc_program *program, esc_function *root, reach *all, esc_arena *scratch) {
    int failed = -1;
    uint32_t next = all->count;
    for (arrive(program, (reached){root, -1}, all, scratch); next < all->count; next++) {
        esc_function *function = all->at[next].function;
        esc_front_require(program, function);
        const esc_translation *translation = function->translation;
        if (translation->error && failed < 0) failed = (int)next;
        for (uint32_t i = 0; i < translation->needs.count; i++) {
            esc_need need = translation->needs.at[i];
            arrive(program, (reached){need.function, (int)next, need.line}, all, scratch);
        }
    }
    return failed;
}

typedef struct {
    esc_type *class, *interface;
} conformance;

typedef ESC_LIST(conformance) conformances;

typedef struct {
    esc_program *program;
    reach *all;
    conformances *found;
    int *failed; /* the entry of `all` that was over the limit of classes, or -1 */
    esc_arena *scratch;
} trials;

/* A class passes a cast if its adapters compile. */
static bool try_conformance(void *context, esc_type *class, esc_type *interface) {
    const trials *in = context;
    if (interface->implemented_by[class->shape.id]) return true;
    if (!esc_has_methods(in->program, class, interface)) return false;
    uint32_t before = in->all->count;
    for (uint32_t i = 0; i < interface->selectors.count; i++) {
        esc_function *adapter = esc_front_adapter(in->program, class, &interface->selectors.at[i]);
        int failed = walk(in->program, adapter, in->all, in->scratch);
        if (failed < 0) continue;
        /* Running out of classes says nothing about this one, and must not make it fail the cast. */
        if (strcmp(in->all->at[failed].function->translation->error, esc_too_many_classes) == 0) {
            if (*in->failed < 0) *in->failed = failed;
            return false;
        }
        while (in->all->count > before) in->all->at[--in->all->count].function->translation->reached_round = 0;
        return false;
    }
    ESC_PUSH(in->scratch, *in->found, (conformance){class, interface});
    return true;
}

static void append_line(esc_error *err, const char *before, const esc_function *function, int line) {
    esc_error_append(err, "%s%s:%d", before, function->file, line ? line : function->line);
}

/* An error in the library is the caller's mistake, so the script's line comes first. */
static esc_status report(const reach *all, int failed, const esc_function *without_result, esc_error *err) {
    const reached *entry = &all->at[failed], *blamed = entry;
    const esc_translation *translation = entry->function->translation;
    int line = translation->error_line, cited = 0;
    for (; blamed->function->in_library && blamed->from >= 0; blamed = &all->at[blamed->from]) line = blamed->line;
    *err->message = '\0';
    append_line(err, "", blamed->function, line);
    esc_error_append(err, ": %s", translation->error);
    if (blamed != entry) append_line(err, "\n  in the library, at ", entry->function, translation->error_line);
    for (; entry->from >= 0 && cited < MAX_CITED_CALLS; entry = &all->at[entry->from]) {
        /* A generator's function needs its body at its own first line, which is no call in the script. */
        const esc_translation *caller = all->at[entry->from].function->translation;
        if (entry->line == 0 || (caller->writer && entry->function->translation->is_generator_body)) continue;
        append_line(err, entry->function->selector ? "\n  converted at " : "\n  called from ",
                    all->at[entry->from].function, entry->line);
        cited++;
    }
    if (entry->from >= 0) esc_error_append(err, "\n  ...");
    if (without_result)
        esc_error_append(err,
                         "\n  every path of '%s' recurses, so its result was taken as nil: declare it with vm.typed",
                         without_result->name);
    return ESC_E_INPUT;
}

static esc_status settle(esc_program *program, esc_function *root, esc_functions *reached_functions, esc_arena *scratch,
                         esc_error *err) {
    esc_front *front = program->front;
    reach all = {0};
    conformances found = {0};
    int failed, rounds = 0;
    do {
        if (++rounds > MAX_ROUNDS)
            return esc_fail(err, ESC_E_INPUT,
                            "%s:%d: the types of recursive results or captured variables keep changing "
                            "after %d rounds: fix them with vm.as",
                            root->file, root->line, MAX_ROUNDS);
        front->round++;
        front->is_unsettled = false;
        front->without_result = NULL;
        all.count = found.count = 0;
        failed = walk(program, root, &all, scratch);
        if (failed < 0)
            esc_follow_conversions(program, try_conformance, &(trials){program, &all, &found, &failed, scratch});
    } while (front->is_unsettled);
    if (failed >= 0) return report(&all, failed, front->without_result, err);

    for (uint32_t i = 0; i < all.count; i++) ESC_PUSH(scratch, *reached_functions, all.at[i].function);
    for (uint32_t i = 0; i < found.count; i++)
        found.at[i].interface->implemented_by[found.at[i].class->shape.id] = true;
    return ESC_OK;
}

esc_status esc_front_translate(esc_program *program, lua_State *lua, int index, const esc_type *const *args,
                               size_t arg_count, esc_function **function, esc_functions *unlinked, esc_arena *scratch,
                               esc_error *err) {
    program->front->lua = lua;
    lua_pushvalue(lua, index);
    esc_type *closure = esc_declared_value(program, NULL, &(esc_word){0});
    if (closure->kind != ESC_T_CLOSURE)
        return esc_fail(err, ESC_E_INPUT, "VM code must be a function written in Lua, not a library function or a %s",
                        closure->name);
    if (!closure->lambda->proto)
        return esc_fail(err, ESC_E_INPUT, "'%s' cannot be VM code: %s", closure->lambda->name,
                        closure->lambda->refusal);
    *function = esc_front_instance(program, closure, (esc_type *const *)args, (uint32_t)arg_count);
    if (!(*function)->translation) return esc_check_watches(program, *function, err);
    if ((*function)->param_words > ESC_MAX_WORDS)
        return esc_fail(err, ESC_E_INPUT, "arguments are limited to %d fields in all", ESC_MAX_WORDS);
    int lua_top = lua_gettop(lua);
    esc_status status = settle(program, *function, unlinked, scratch, err);
    lua_settop(lua, lua_top);
    return status == ESC_OK ? esc_check_watches(program, *function, err) : status;
}

void esc_front_warn_of_cycle(esc_program *program, esc_function *function) {
    esc_arena scratch = {0};
    esc_statics_plan p = esc_statics_plan_for(function, &scratch);
    if (p.late)
        esc_declared_warn(program, p.early->state.initialiser, p.early->state.initialiser->line,
                          esc_arena_format(&scratch,
                                           "this initialiser and the one at %s:%d can reach each other's statics. This "
                                           "one runs first, and finds the other's fields zero: give them one record",
                                           p.late->state.initialiser->file, p.late->state.initialiser->line));
    esc_arena_release(&scratch);
}
