/* driver/measure/matrix.c: rows come in the order of cases, then parameters, models, tiers and collectors. */
#include "driver/measure/matrix.h"

#include "base/output.h"
#include "driver/measure/lua_json.h"
#include "report/document/document.h"
#include "report/draw/text.h"

#include <fnmatch.h>
#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>

/* ---- Choosing cases ---- */

/* `globs` is a name, whatever is in it, or else globs between commas. */
static bool matches(const char *globs, const char *name) {
    bool found = strcmp(globs, name) == 0;
    char *copy = esc_checked(strdup(globs)), *rest = copy;
    for (char *glob; !found && (glob = strsep(&rest, ","));) found = fnmatch(glob, name, 0) == 0;
    free(copy);
    return found;
}

static bool is_chosen(esc_words patterns, const char *name) {
    for (size_t i = 0; i < patterns.count; i++)
        if (matches(patterns.at[i], name)) return true;
    return !patterns.count;
}

static bool matches_any(const esc_matrix *matrix, const char *globs) {
    const char *name;
    json_t *place;
    json_object_foreach (matrix->places, name, place)
        if (matches(globs, name)) return true;
    return false;
}

static esc_status refuse_glob(const esc_matrix *matrix, const char *glob, esc_error *err) {
    const char *name;
    json_t *place;
    esc_fail(err, ESC_E_INPUT, "no case matches '%s'; %s", glob,
             json_object_size(matrix->places) ? "the cases are" : "none has been registered with vm.case");
    json_object_foreach (matrix->places, name, place) esc_error_append(err, " %s", name);
    return ESC_E_INPUT;
}

static esc_status check_globs(const esc_matrix *matrix, const char *globs, esc_error *err) {
    if (json_object_get(matrix->places, globs)) return ESC_OK;
    esc_status status = ESC_OK;
    char *copy = esc_checked(strdup(globs)), *rest = copy;
    for (char *glob; status == ESC_OK && (glob = strsep(&rest, ","));)
        if (!matches_any(matrix, glob)) status = refuse_glob(matrix, glob, err);
    free(copy);
    return status;
}

/* ---- Making rows ---- */

/* `variant` counts through the combinations of collector, tier and model, of which the first varies fastest. */
static esc_options choose_variant(esc_options options, size_t variant) {
    esc_choices *const axes[] = {&options.gc, &options.tier, &options.model};
    for (size_t i = 0; i < ESC_COUNT(axes); i++) {
        esc_choices all = *axes[i];
        *axes[i] = (esc_choices){1, {all.at[variant % all.count]}};
        variant /= all.count;
    }
    return options;
}

/* The combination is at the top of the stack. */
static void add_row(esc_matrix *matrix, lua_State *lua, const char *name, esc_options options) {
    esc_row *row = &matrix->rows[matrix->count++];
    lua_pushvalue(lua, -1);
    *row = (esc_row){.lua = lua, .combination = luaL_ref(lua, LUA_REGISTRYINDEX), .options = options};
    lua_getfield(lua, -1, "labels");
    row->result = esc_harness_identify(esc_text_json(name), esc_lua_to_json(lua, -1), &row->options);
    lua_pop(lua, 1);
}

/* A flag wins over the case's own `options`. Those hold no strings or lists, so nothing is borrowed from them. */
static esc_status read_options(const esc_matrix *matrix, lua_State *lua, int case_index, esc_options *options,
                               esc_error *err) {
    esc_options own = esc_options_default();
    lua_getfield(lua, case_index, "options");
    esc_status status = esc_options_read_table(&own, ESC_FOR_CASE, lua, lua_gettop(lua), err);
    *options = *matrix->options;
    esc_options_inherit(options, &own);
    esc_options_release(&own);
    return status;
}

/* { name = { text, ... } } */
static void push_overrides(lua_State *lua, esc_overrides overrides) {
    lua_newtable(lua);
    for (size_t i = 0; i < overrides.count; i++) {
        lua_newtable(lua);
        for (size_t j = 0; j < overrides.at[i].values.count; j++) {
            lua_pushstring(lua, overrides.at[i].values.at[j]);
            lua_rawseti(lua, -2, (int)j + 1);
        }
        lua_setfield(lua, -2, overrides.at[i].name);
    }
}

static esc_status add_combinations(esc_matrix *matrix, lua_State *lua, int case_index, const char *name,
                                   const esc_options *options, esc_error *err) {
    esc_lua_push_member(lua, "escapement.cases", "combinations");
    lua_pushvalue(lua, case_index);
    push_overrides(lua, options->params);
    if (esc_lua_call(lua, 2, 1, err) != ESC_OK) return ESC_E_INPUT;
    size_t combinations = lua_objlen(lua, -1);
    size_t variants = (size_t)options->gc.count * options->tier.count * options->model.count;
    if (matrix->count + combinations * variants > ESC_MAX_ROWS)
        return esc_fail(err, ESC_E_INPUT, "that makes more than %d rows; choose fewer cases or values", ESC_MAX_ROWS);
    matrix->rows = esc_checked(realloc(matrix->rows, (matrix->count + combinations * variants) * sizeof *matrix->rows));
    for (size_t i = 1; i <= combinations; i++) {
        lua_rawgeti(lua, -1, (int)i);
        for (size_t v = 0; v < variants; v++) add_row(matrix, lua, name, choose_variant(*options, v));
        lua_pop(lua, 1);
    }
    return ESC_OK;
}

/* Leaves values on the stack. */
static esc_status add_case(esc_matrix *matrix, lua_State *lua, int case_index, esc_error *err) {
    lua_getfield(lua, case_index, "name");
    lua_getfield(lua, case_index, "place");
    const char *name = lua_tostring(lua, -2), *place = lua_tostring(lua, -1);
    const char *earlier = json_string_value(json_object_get(matrix->places, name));
    bool chosen = is_chosen(matrix->options->cases, name);
    if (earlier && chosen)
        return esc_fail(err, ESC_E_INPUT,
                        "%s: there is already a case `%s`, at %s; rename one, or run the scripts apart", place, name,
                        earlier);
    json_object_set_new_nocheck(matrix->places, name, json_string_nocheck(place));
    if (!chosen) return ESC_OK;

    esc_options options;
    esc_error cause;
    if (read_options(matrix, lua, case_index, &options, &cause) != ESC_OK)
        return esc_fail(err, ESC_E_INPUT, "%s: %s", place, cause.message);
    return add_combinations(matrix, lua, case_index, name, &options, err);
}

esc_status esc_matrix_add(esc_matrix *matrix, lua_State *lua, esc_error *err) {
    if (!matrix->places) matrix->places = json_object();
    int list = lua_gettop(lua);
    esc_status status = ESC_OK;
    for (int i = 1; status == ESC_OK && i <= (int)lua_objlen(lua, list); i++) {
        lua_rawgeti(lua, list, i);
        status = add_case(matrix, lua, list + 1, err);
        lua_settop(lua, list);
    }
    return status;
}

void esc_matrix_release(esc_matrix *matrix) {
    for (size_t i = 0; i < matrix->count; i++) {
        esc_row *row = &matrix->rows[i];
        luaL_unref(row->lua, LUA_REGISTRYINDEX, row->combination);
        json_decref(row->result);
    }
    free(matrix->rows);
    json_decref(matrix->places);
    esc_arena_release(&matrix->log_names);
}

/* ---- Checks ---- */

static bool agree(const esc_row *a, const esc_row *b, const char *key) {
    return json_equal(esc_json_at(a->result, key), esc_json_at(b->result, key));
}

static esc_status check_params(const esc_matrix *matrix, esc_error *err) {
    json_t *known = json_object(), *value;
    for (size_t i = 0; i < matrix->count; i++) json_object_update(known, esc_json_at(matrix->rows[i].result, "params"));
    const char *name, *unknown = NULL;
    esc_overrides overrides = matrix->options->params;
    for (size_t i = 0; i < overrides.count; i++)
        if (!json_object_get(known, overrides.at[i].name)) unknown = overrides.at[i].name;
    if (unknown) {
        esc_fail(err, ESC_E_INPUT, "no chosen case has a parameter '%s'; they have%s", unknown,
                 json_object_size(known) ? "" : " none");
        json_object_foreach (known, name, value) esc_error_append(err, " %s", name);
    }
    json_decref(known);
    return unknown ? ESC_E_INPUT : ESC_OK;
}

static void print_in_file_name(FILE *out, const char *text) {
    for (; *text; text++) fputc(*text == '/' || (unsigned char)*text < ' ' ? '_' : *text, out);
}

/* The names of the parameters that tell a case's rows apart, as keys. Those rows start at `first`, and lie together. */
static json_t *varying_params(const esc_matrix *matrix, const esc_row *first) {
    json_t *varying = json_object(), *params = esc_json_at(first->result, "params"), *value;
    const char *name;
    for (const esc_row *row = first; row < matrix->rows + matrix->count && agree(row, first, "case"); row++)
        json_object_foreach (esc_json_at(row->result, "params"), name, value)
            if (!json_equal(value, json_object_get(params, name))) json_object_set_new(varying, name, json_true());
    return varying;
}

/* The case's name, then each parameter that varies: `foreach-size=8`. */
static void print_case_in_file_name(FILE *out, const json_t *varying, const esc_row *row) {
    print_in_file_name(out, json_string_value(esc_json_at(row->result, "case")));
    const char *name;
    json_t *value;
    json_object_foreach (esc_json_at(row->result, "params"), name, value) {
        if (!json_object_get(varying, name)) continue;
        json_t *label = esc_json_as_text(value);
        fputc('-', out);
        print_in_file_name(out, name);
        fputc('=', out);
        print_in_file_name(out, json_string_value(label));
        json_decref(label);
    }
}

static bool skip(const char **text, const char *prefix) {
    bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    if (found) *text += strlen(prefix);
    return found;
}

static const char *log_name(esc_arena *memory, const json_t *varying, const esc_row *row, const char *pattern) {
    char *text;
    size_t length;
    FILE *out = esc_checked(open_memstream(&text, &length));
    while (*pattern) {
        if (skip(&pattern, "%case"))
            print_case_in_file_name(out, varying, row);
        else if (skip(&pattern, "%model"))
            fputs(esc_options_model(&row->options), out);
        else if (skip(&pattern, "%gc"))
            fputs(esc_options_gc(&row->options), out);
        else if (skip(&pattern, "%tier"))
            fputs(esc_options_tier(&row->options), out);
        else
            fputc(*pattern++, out);
    }
    fclose(out);
    const char *name = esc_arena_copy(memory, text, length + 1);
    free(text);
    return name;
}

static esc_status refuse_shared_log(const esc_row *row, const esc_row *other, const char *path, esc_error *err) {
    const char *differing = !agree(row, other, "model")  ? "model"
                            : !agree(row, other, "tier") ? "tier"
                            : !agree(row, other, "gc")   ? "gc"
                                                         : "case";
    return esc_fail(err, ESC_E_INPUT,
                    "several rows would write the GC log %s; put %%%s in its name, or choose a single row", path,
                    differing);
}

static esc_status name_logs(esc_matrix *matrix, esc_error *err) {
    const char *pattern = matrix->options->gc_log;
    json_t *writers = json_object(), *varying = NULL; /* a writer is the index of the row that has taken a path */
    esc_status status = ESC_OK;
    for (size_t i = 0; pattern && status == ESC_OK && i < matrix->count; i++) {
        esc_row *row = &matrix->rows[i];
        if (!i || !agree(row, row - 1, "case")) {
            json_decref(varying);
            varying = varying_params(matrix, row);
        }
        const char *path = row->options.gc_log = log_name(&matrix->log_names, varying, row, pattern);
        json_object_set_new(row->result, "gc_log", esc_text_json(path));
        esc_file_identity file = esc_output_identity(path);
        const json_t *writer = json_object_get(writers, file.text);
        status = esc_output_reserve_log(path, err);
        if (writer) status = refuse_shared_log(row, &matrix->rows[json_integer_value(writer)], path, err);
        json_object_set_new_nocheck(writers, file.text, json_integer((json_int_t)i));
    }
    json_decref(varying);
    json_decref(writers);
    return status;
}

esc_status esc_matrix_check(esc_matrix *matrix, esc_error *err) {
    esc_words patterns = matrix->options->cases;
    esc_status status = ESC_OK;
    for (size_t i = 0; status == ESC_OK && i < patterns.count; i++) status = check_globs(matrix, patterns.at[i], err);
    if (status == ESC_OK) status = check_params(matrix, err);
    if (status == ESC_OK) status = name_logs(matrix, err);
    for (size_t i = 0; status == ESC_OK && i < matrix->count; i++) {
        const esc_row *row = &matrix->rows[i];
        bool compiled_already =
            i && agree(row, row - 1, "case") && agree(row, row - 1, "params") && agree(row, row - 1, "model");
        if (!compiled_already) status = esc_harness_check(row, err);
    }
    return status;
}
