/* driver/measure/matrix.c: rows come in the order of cases, then parameters, models, tiers and collectors. */
#include "driver/measure/matrix.h"

#include "driver/measure/lua_json.h"
#include "report/document.h"
#include "report/text.h"

#include <fnmatch.h>
#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>

static const esc_option axes[] = {ESC_OPT_GC, ESC_OPT_TIER, ESC_OPT_MODEL}; /* the first varies fastest */

/* ---- Choosing cases ---- */

/* `globs` is a name, whatever is in it, or else globs between commas. */
static bool matches(const char *globs, const char *name) {
    bool found = strcmp(globs, name) == 0;
    char *copy = esc_checked(strdup(globs)), *rest = copy;
    for (char *glob; !found && (glob = strsep(&rest, ","));) found = fnmatch(glob, name, 0) == 0;
    free(copy);
    return found;
}

static bool is_chosen(const json_t *patterns, const char *name) {
    for (size_t i = 0; i < json_array_size(patterns); i++)
        if (matches(json_string_value(json_array_get(patterns, i)), name)) return true;
    return !patterns;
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

/* `variant` counts through the axes. */
static void choose_variant(esc_options *chosen, const esc_options *options, size_t variant) {
    for (const esc_option *axis = axes; axis < axes + ESC_COUNT(axes); axis++) {
        size_t choices = esc_option_choice_count(options, *axis);
        chosen->values[*axis] = json_pack("[s]", esc_option_choice(options, *axis, variant % choices));
        variant /= choices;
    }
    esc_options_inherit(chosen, options);
}

/* The combination is at the top of the stack. The row shares the values of `options`. */
static void add_row(esc_matrix *matrix, lua_State *lua, const char *name, const esc_options *options) {
    esc_row *row = &matrix->rows[matrix->count++];
    lua_pushvalue(lua, -1);
    *row = (esc_row){.lua = lua, .combination = luaL_ref(lua, LUA_REGISTRYINDEX)};
    esc_options_inherit(&row->options, options);
    lua_getfield(lua, -1, "labels");
    row->result = esc_harness_identify(esc_text_json(name), esc_convert_to_json(lua, -1), &row->options);
    lua_pop(lua, 1);
}

/* A flag wins over the case's own `options`. */
static esc_status read_options(const esc_matrix *matrix, lua_State *lua, int case_index, esc_options *options,
                               esc_error *err) {
    esc_options own = {0};
    lua_getfield(lua, case_index, "options");
    esc_status status = esc_options_read_table(&own, ESC_FOR_CASE, lua, lua_gettop(lua), err);
    esc_options_inherit(options, matrix->options);
    esc_options_inherit(options, &own);
    esc_options_release(&own);
    return status;
}

static esc_status add_combinations(esc_matrix *matrix, lua_State *lua, int case_index, const char *name,
                                   const esc_options *options, esc_error *err) {
    esc_convert_push_member(lua, "escapement.cases", "combinations");
    lua_pushvalue(lua, case_index);
    esc_convert_push_json(lua, options->values[ESC_OPT_PARAM]);
    if (esc_convert_call(lua, 2, 1, err) != ESC_OK) return ESC_E_INPUT;
    size_t combinations = lua_objlen(lua, -1), variants = 1;
    for (size_t i = 0; i < ESC_COUNT(axes); i++) variants *= esc_option_choice_count(options, axes[i]);
    if (matrix->count + combinations * variants > ESC_MAX_ROWS)
        return esc_fail(err, ESC_E_INPUT, "that makes more than %d rows; choose fewer cases or values", ESC_MAX_ROWS);
    matrix->rows = esc_checked(realloc(matrix->rows, (matrix->count + combinations * variants) * sizeof *matrix->rows));
    esc_options *chosen = esc_checked(calloc(variants, sizeof *chosen));
    for (size_t v = 0; v < variants; v++) choose_variant(&chosen[v], options, v);
    for (size_t i = 1; i <= combinations; i++) {
        lua_rawgeti(lua, -1, (int)i);
        for (size_t v = 0; v < variants; v++) add_row(matrix, lua, name, &chosen[v]);
        lua_pop(lua, 1);
    }
    for (size_t v = 0; v < variants; v++) esc_options_release(&chosen[v]);
    free(chosen);
    return ESC_OK;
}

/* Leaves values on the stack. */
static esc_status add_case(esc_matrix *matrix, lua_State *lua, int case_index, esc_error *err) {
    lua_getfield(lua, case_index, "name");
    lua_getfield(lua, case_index, "place");
    const char *name = lua_tostring(lua, -2), *place = lua_tostring(lua, -1);
    const char *earlier = json_string_value(json_object_get(matrix->places, name));
    bool chosen = is_chosen(matrix->options->values[ESC_OPT_CASE], name);
    if (earlier && chosen)
        return esc_fail(err, ESC_E_INPUT,
                        "%s: there is already a case `%s`, at %s; rename one, or run the scripts apart", place, name,
                        earlier);
    json_object_set_new_nocheck(matrix->places, name, json_string_nocheck(place));
    if (!chosen) return ESC_OK;

    esc_options options = {0};
    esc_error cause;
    esc_status status = read_options(matrix, lua, case_index, &options, &cause) == ESC_OK
                            ? add_combinations(matrix, lua, case_index, name, &options, err)
                            : esc_fail(err, ESC_E_INPUT, "%s: %s", place, cause.message);
    esc_options_release(&options);
    return status;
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
        esc_options_release(&row->options);
        json_decref(row->result);
    }
    free(matrix->rows);
    json_decref(matrix->places);
}

/* ---- Checks ---- */

static bool agree(const esc_row *a, const esc_row *b, const char *key) {
    return json_equal(json_object_get(a->result, key), json_object_get(b->result, key));
}

static esc_status check_params(const esc_matrix *matrix, esc_error *err) {
    json_t *known = json_object(), *value;
    for (size_t i = 0; i < matrix->count; i++)
        json_object_update(known, json_object_get(matrix->rows[i].result, "params"));
    const char *name, *unknown = NULL;
    json_object_foreach (matrix->options->values[ESC_OPT_PARAM], name, value)
        if (!json_object_get(known, name)) unknown = name;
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
    json_t *varying = json_object(), *params = json_object_get(first->result, "params"), *value;
    const char *name;
    for (const esc_row *row = first; row < matrix->rows + matrix->count && agree(row, first, "case"); row++)
        json_object_foreach (json_object_get(row->result, "params"), name, value)
            if (!json_equal(value, json_object_get(params, name))) json_object_set_new(varying, name, json_true());
    return varying;
}

/* The case's name, then each parameter that varies: `foreach-size=8`. */
static void print_case_in_file_name(FILE *out, const json_t *varying, const esc_row *row) {
    print_in_file_name(out, json_string_value(json_object_get(row->result, "case")));
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(row->result, "params"), name, value) {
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

static json_t *log_name(const json_t *varying, const esc_row *row, const char *pattern) {
    char *text;
    size_t length;
    FILE *out = esc_checked(open_memstream(&text, &length));
    while (*pattern) {
        if (skip(&pattern, "%case"))
            print_case_in_file_name(out, varying, row);
        else if (skip(&pattern, "%model"))
            fputs(esc_option_choice(&row->options, ESC_OPT_MODEL, 0), out);
        else if (skip(&pattern, "%gc"))
            fputs(esc_option_choice(&row->options, ESC_OPT_GC, 0), out);
        else if (skip(&pattern, "%tier"))
            fputs(esc_option_choice(&row->options, ESC_OPT_TIER, 0), out);
        else
            fputc(*pattern++, out);
    }
    fclose(out);
    json_t *name = json_string_nocheck(text);
    free(text);
    return name;
}

static esc_status refuse_shared_log(const esc_row *row, const esc_row *other, const char *path, esc_error *err) {
    const char *differing = "case";
    for (size_t axis = 0; axis < ESC_COUNT(axes); axis++)
        if (!agree(row, other, esc_option_key(axes[axis]))) differing = esc_option_key(axes[axis]);
    return esc_fail(err, ESC_E_INPUT,
                    "several rows would write the GC log %s; put %%%s in its name, or choose a single row", path,
                    differing);
}

static esc_status name_logs(esc_matrix *matrix, esc_error *err) {
    const char *pattern = esc_option_text(matrix->options, ESC_OPT_GC_LOG);
    json_t *writers = json_object(), *varying = NULL; /* a writer is the index of the row that has taken a path */
    esc_status status = ESC_OK;
    for (size_t i = 0; pattern && status == ESC_OK && i < matrix->count; i++) {
        esc_row *row = &matrix->rows[i];
        if (!i || !agree(row, row - 1, "case")) {
            json_decref(varying);
            varying = varying_params(matrix, row);
        }
        json_t **name = &row->options.values[ESC_OPT_GC_LOG];
        json_decref(*name);
        *name = log_name(varying, row, pattern);
        const char *path = json_string_value(*name);
        json_object_set_new(row->result, "gc_log", esc_text_json(path));
        const json_t *writer = json_object_get(writers, path);
        if (writer) status = refuse_shared_log(row, &matrix->rows[json_integer_value(writer)], path, err);
        json_object_set_new_nocheck(writers, path, json_integer((json_int_t)i));
    }
    json_decref(varying);
    json_decref(writers);
    return status;
}

esc_status esc_matrix_check(esc_matrix *matrix, esc_error *err) {
    const json_t *patterns = matrix->options->values[ESC_OPT_CASE];
    esc_status status = ESC_OK;
    for (size_t i = 0; status == ESC_OK && i < json_array_size(patterns); i++)
        status = check_globs(matrix, json_string_value(json_array_get(patterns, i)), err);
    if (status == ESC_OK) status = check_params(matrix, err);
    if (status == ESC_OK) status = name_logs(matrix, err);
    for (size_t i = 0; status == ESC_OK && i < matrix->count; i++) {
        const esc_row *row = &matrix->rows[i];
        bool compiled_already = i && agree(row, row - 1, "case") && agree(row, row - 1, "params");
        if (!compiled_already) status = esc_harness_check(row, err);
    }
    return status;
}
