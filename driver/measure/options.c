/* driver/measure/options.c: reading and checking options.
 * A value from Lua is turned into the text that its flag would carry, so both go through the same checks. */
#include "driver/measure/options.h"

#include "base/arithmetic.h"
#include "report/report.h"
#include "vm/vm.h"

#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct option_row option_row;
/* On failure, says only what the option takes: the caller adds its name and what was found. */
typedef esc_status option_parser(const option_row *row, const char *text, json_t **value, esc_error *err);

struct option_row {
    const char *key, *argument, *help;
    unsigned takers;
    option_parser *parse; /* NULL for a switch */
    const char *(*choice)(size_t index);
    int64_t least, most;
};

typedef struct {
    const char *suffix;
    double scale;
} unit;

/* A plain decimal number and one of the units. NaN if it is anything else. */
static double quantity(const char *text, const unit *units) {
    char *end;
    double number = strtod(text, &end);
    if (end == text || strspn(text, "0123456789.eE+") < (size_t)(end - text)) return NAN;
    for (end += *end == ' '; units->suffix; units++)
        if (strcasecmp(end, units->suffix) == 0) return number * units->scale;
    return NAN;
}

static void replace(json_t **value, json_t *with) {
    json_decref(*value);
    *value = with;
}

static esc_status parse_count(const option_row *row, const char *text, json_t **value, esc_error *err) {
    double count = quantity(text, (const unit[]){{"", 1}, {0}});
    if (!(count >= (double)row->least && count <= (double)row->most) || count != floor(count))
        return esc_fail(err, ESC_E_INPUT, "a whole number from %" PRId64 " to %" PRId64, row->least, row->most);
    replace(value, json_integer((json_int_t)count));
    return ESC_OK;
}

static esc_status parse_size(const option_row *row, const char *text, json_t **value, esc_error *err) {
    static const unit units[] = {{"", 1},         {"b", 1},       {"k", 0x1p10},   {"kb", 0x1p10},
                                 {"kib", 0x1p10}, {"m", 0x1p20},  {"mb", 0x1p20},  {"mib", 0x1p20},
                                 {"g", 0x1p30},   {"gb", 0x1p30}, {"gib", 0x1p30}, {0}};
    double bytes = quantity(text, units);
    if (!(bytes >= (double)row->least && bytes <= 0x1p40))
        return esc_fail(err, ESC_E_INPUT, "a size from %" PRId64 " to 1024G, such as 536, 256k, 4M or 1GiB",
                        row->least);
    replace(value, json_integer((json_int_t)bytes));
    return ESC_OK;
}

static esc_status parse_duration(const option_row *row, const char *text, json_t **value, esc_error *err) {
    (void)row;
    static const unit units[] = {{"ns", 1},   {"us", 1e3},   {"µs", 1e3},  {"ms", 1e6}, {"s", 1e9},
                                 {"m", 60e9}, {"min", 60e9}, {"h", 36e11}, {0}};
    double ns = strcmp(text, "0") == 0 ? 0 : quantity(text, units);
    if (!(ns < 1e18)) return esc_fail(err, ESC_E_INPUT, "a time with its unit (ns, us, ms, s, m or h), such as 30s");
    replace(value, json_integer(llround(ns)));
    return ESC_OK;
}

static esc_status parse_percent(const option_row *row, const char *text, json_t **value, esc_error *err) {
    (void)row;
    double percent = quantity(text, (const unit[]){{"", 1}, {"%", 1}, {0}});
    if (!isfinite(percent)) return esc_fail(err, ESC_E_INPUT, "a percentage such as 5%%");
    replace(value, json_real(percent));
    return ESC_OK;
}

/* Paths and names are bytes, which need not be UTF-8: hence the unchecked strings. */
static esc_status parse_text(const option_row *row, const char *text, json_t **value, esc_error *err) {
    if (!*text) return esc_fail(err, ESC_E_INPUT, "a %s", row->argument);
    replace(value, json_string_nocheck(text));
    return ESC_OK;
}

static void add_once(json_t **list, const char *text, size_t length) {
    json_t *word = json_stringn_nocheck(text, length);
    if (!*list) *list = json_array();
    size_t i = 0;
    while (i < json_array_size(*list) && !json_equal(json_array_get(*list, i), word)) i++;
    if (i == json_array_size(*list)) json_array_append(*list, word);
    json_decref(word);
}

static esc_status parse_texts(const option_row *row, const char *text, json_t **value, esc_error *err) {
    if (!*text) return esc_fail(err, ESC_E_INPUT, "a %s", row->argument);
    add_once(value, text, strlen(text));
    return ESC_OK;
}

static esc_status parse_words(const option_row *row, const char *text, json_t **value, esc_error *err) {
    do {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        if (!length) return esc_fail(err, ESC_E_INPUT, "%s", row->argument);
        add_once(value, text, length);
        text += length;
    } while (*text++);
    return ESC_OK;
}

static esc_status parse_params(const option_row *row, const char *text, json_t **value, esc_error *err) {
    size_t name_length = strcspn(text, "=");
    if (!name_length || !text[name_length]) return esc_fail(err, ESC_E_INPUT, "%s", row->argument);
    if (!*value) *value = json_object();
    char *name = esc_checked(strndup(text, name_length));
    if (!json_object_get(*value, name)) json_object_set_new_nocheck(*value, name, json_array());
    json_t *values = json_object_get(*value, name);
    free(name);
    return parse_words(row, text + name_length + 1, &values, err);
}

/* Past the last choice if `name` is none of them. */
static size_t ordinal_of(const option_row *row, const char *name) {
    size_t i = 0;
    while (row->choice(i) && strcmp(row->choice(i), name) != 0) i++;
    return i;
}

static esc_status list_choices(const option_row *row, esc_error *text) {
    esc_fail(text, ESC_E_INPUT, "%s", row->choice(0));
    for (size_t i = 1; row->choice(i); i++)
        esc_error_append(text, "%s%s", row->choice(i + 1) ? ", " : " or ", row->choice(i));
    return ESC_E_INPUT;
}

static esc_status parse_any_of(const option_row *row, const char *text, json_t **value, esc_error *err) {
    if (parse_words(row, text, value, err) != ESC_OK) return list_choices(row, err);
    for (size_t i = 0; i < json_array_size(*value); i++)
        if (!row->choice(ordinal_of(row, json_string_value(json_array_get(*value, i))))) return list_choices(row, err);
    return ESC_OK;
}

static esc_status parse_one_of(const option_row *row, const char *text, json_t **value, esc_error *err) {
    if (!row->choice(ordinal_of(row, text))) return list_choices(row, err);
    replace(value, json_pack("[s]", text));
    return ESC_OK;
}

static const char *collector_name(size_t index) { return esc_collector_names[index]; }
static const char *tier_name(size_t index) { return esc_tier_names[index]; }
static const char *format_name(size_t index) { return esc_format_names[index]; }
static const char *explain_format_name(size_t index) { return index <= ESC_FORMAT_JSON ? format_name(index) : NULL; }

static const char *shown_pass_name(size_t index) {
    static const char *const groups[] = {"none", "all"};
    return index < ESC_COUNT(groups) ? groups[index] : esc_pass_name(index - ESC_COUNT(groups));
}

enum {
    SCRIPTS = ESC_FOR_RUN | ESC_FOR_EXPLAIN,
    ROWS = SCRIPTS | ESC_FOR_MEASURE,
    COUNTS = ROWS | ESC_FOR_CASE,
    HEAPS = COUNTS | ESC_FOR_RUNTIME,
    REPORTS = ESC_FOR_RUN | ESC_FOR_LOG | ESC_FOR_COMPARE,
};

#define KIND_SWITCH NULL
#define KIND_TEXT parse_text
#define KIND_TEXTS parse_texts
#define KIND_WORDS parse_words
#define KIND_PARAMS parse_params
#define KIND_DURATION parse_duration
#define KIND_PERCENT parse_percent
#define KIND_SIZE(least) parse_size, NULL, least
#define KIND_COUNT(least, most) parse_count, NULL, least, most
#define KIND_ONE_OF(choice) parse_one_of, choice
#define KIND_ANY_OF(choice) parse_any_of, choice
#define OPTION_ROW(id, key, argument, kind, takers, help) {key, argument, help, takers, KIND_##kind},
static const option_row rows[] = {ESC_OPTIONS(OPTION_ROW)};

/* `name` is the option as the user spelled it. */
static esc_status set(esc_options *options, esc_option option, const char *name, const char *text, esc_error *err) {
    esc_error wanted;
    if (rows[option].parse(&rows[option], text, &options->values[option], &wanted) == ESC_OK) return ESC_OK;
    return esc_fail(err, ESC_E_INPUT, "%s takes %s, not '%s'", name, wanted.message, text);
}

/* ---- From the command line ---- */

typedef struct {
    char text[32];
} flag;

static flag flag_of(const option_row *row) {
    flag spelled;
    snprintf(spelled.text, sizeof spelled.text, "--%s", row->key);
    for (char *at = spelled.text; (at = strchr(at, '_'));) *at = '-';
    return spelled;
}

static esc_status refuse_unknown(const char *name, esc_taker taker, bool as_flags, esc_error *err) {
    esc_fail(err, ESC_E_INPUT, "unknown option '%s'; the options here are", name);
    for (size_t i = 0; i < ESC_OPTION_COUNT; i++)
        if (rows[i].takers & taker) esc_error_append(err, " %s", as_flags ? flag_of(&rows[i]).text : rows[i].key);
    return ESC_E_INPUT;
}

esc_status esc_options_read_flags(esc_options *options, esc_taker taker, int argc, char **argv, int *first_operand,
                                  esc_error *err) {
    enum { FIRST_CODE = 256 };
    flag flags[ESC_OPTION_COUNT];
    struct option known[ESC_OPTION_COUNT + 1] = {0}, *next = known;
    for (int i = 0; i < ESC_OPTION_COUNT; i++) {
        flags[i] = flag_of(&rows[i]);
        if (rows[i].takers & taker)
            *next++ = (struct option){flags[i].text + 2, rows[i].parse != NULL, NULL, FIRST_CODE + i};
    }
    for (int code; (code = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (code == ':' || (code == '?' && optopt >= FIRST_CODE)) {
            const char *argument = rows[optopt - FIRST_CODE].argument;
            return esc_fail(err, ESC_E_INPUT, "%s %s%s", flags[optopt - FIRST_CODE].text,
                            argument ? "needs a value: " : "takes no value", argument ? argument : "");
        }
        if (code == '?')
            return refuse_unknown(optopt ? (char[]){'-', (char)optopt, 0} : argv[optind - 1], taker, true, err);
        esc_option option = code == 'h' ? ESC_OPT_HELP : (esc_option)(code - FIRST_CODE);
        if (!rows[option].parse)
            options->values[option] = json_true();
        else if (set(options, option, flags[option].text, optarg, err) != ESC_OK)
            return ESC_E_INPUT;
    }
    *first_operand = optind;
    return ESC_OK;
}

void esc_options_print_help(esc_taker taker, FILE *out) {
    enum { FLAG_COLUMNS = 24, WRAP_COLUMN = 88 };
    for (const option_row *row = rows; row < rows + ESC_OPTION_COUNT; row++) {
        if (!(row->takers & taker)) continue;
        flag spelled = flag_of(row);
        fprintf(out, "  %s %-*s %s\n", spelled.text, FLAG_COLUMNS - 1 - (int)strlen(spelled.text),
                row->argument ? row->argument : "", row->help);
        if (!row->choice) continue;
        int column = fprintf(out, "  %*s   %s (default)", FLAG_COLUMNS, "", row->choice(0));
        for (size_t i = 1; row->choice(i); i++)
            column = column > WRAP_COLUMN ? fprintf(out, ",\n  %*s   %s", FLAG_COLUMNS, "", row->choice(i))
                                          : column + fprintf(out, ", %s", row->choice(i));
        fputc('\n', out);
    }
}

/* ---- From Lua ---- */

static esc_status set_from_scalar(esc_options *options, esc_option option, const char *prefix, lua_State *lua,
                                  esc_error *err) {
    char number[32];
    const char *text = number;
    switch (lua_type(lua, -1)) {
    case LUA_TNUMBER: snprintf(number, sizeof number, "%.17g", lua_tonumber(lua, -1)); break;
    case LUA_TBOOLEAN: text = lua_toboolean(lua, -1) ? "true" : "false"; break;
    case LUA_TSTRING: text = lua_tostring(lua, -1); break;
    default:
        return esc_fail(err, ESC_E_INPUT, "%s takes %s, not a %s", rows[option].key, rows[option].argument,
                        lua_typename(lua, lua_type(lua, -1)));
    }
    esc_status status = set(options, option, rows[option].key, lua_pushfstring(lua, "%s%s", prefix, text), err);
    lua_pop(lua, 1);
    return status;
}

/* A list is like a repeated flag, and `{ size = { 8, 16 } }` is like size=8,16. Reads the top of the stack. */
static esc_status set_from_lua(esc_options *options, esc_option option, const char *prefix, lua_State *lua,
                               esc_error *err) {
    const option_row *row = &rows[option];
    bool repeats = row->parse == parse_any_of || row->parse == parse_params;
    if (!repeats || !lua_istable(lua, -1)) return set_from_scalar(options, option, prefix, lua, err);
    int top = lua_gettop(lua);
    esc_status status = ESC_OK;
    for (lua_pushnil(lua); status == ESC_OK && lua_next(lua, top); lua_settop(lua, top + 1)) {
        if (lua_type(lua, -2) == LUA_TSTRING && !*prefix) {
            const char *name = lua_pushfstring(lua, "%s=", lua_tostring(lua, -2));
            lua_insert(lua, -2);
            status = set_from_lua(options, option, name, lua, err);
        } else {
            status = set_from_scalar(options, option, prefix, lua, err);
        }
    }
    lua_settop(lua, top);
    return status;
}

/* The key and the value are at the top of the stack. */
static esc_status read_entry(esc_options *options, esc_taker taker, lua_State *lua, esc_error *err) {
    if (lua_type(lua, -2) != LUA_TSTRING)
        return esc_fail(err, ESC_E_INPUT, "options go by name, as in { model = \"net10\" }");
    const char *key = lua_tostring(lua, -2);
    if (strcmp(key, "params") == 0 && (taker & ROWS)) key = "param"; /* as a case spells it */
    for (esc_option option = 0; option < ESC_OPTION_COUNT; option++) {
        if (!(rows[option].takers & taker) || strcmp(rows[option].key, key) != 0) continue;
        if (rows[option].parse) return set_from_lua(options, option, "", lua, err);
        if (!lua_isboolean(lua, -1)) return esc_fail(err, ESC_E_INPUT, "%s takes true or false", key);
        options->values[option] = json_boolean(lua_toboolean(lua, -1));
        return ESC_OK;
    }
    return refuse_unknown(key, taker, false, err);
}

esc_status esc_options_read_table(esc_options *options, esc_taker taker, lua_State *lua, int index, esc_error *err) {
    if (lua_isnoneornil(lua, index)) return ESC_OK;
    if (!lua_istable(lua, index))
        return esc_fail(err, ESC_E_INPUT, "options come in a table, not a %s", lua_typename(lua, lua_type(lua, index)));
    int top = lua_gettop(lua);
    esc_status status = ESC_OK;
    for (lua_pushnil(lua); status == ESC_OK && lua_next(lua, index); lua_pop(lua, 1))
        status = read_entry(options, taker, lua, err);
    lua_settop(lua, top);
    return status;
}

/* ---- Using them ---- */

void esc_options_inherit(esc_options *options, const esc_options *defaults) {
    for (size_t i = 0; i < ESC_OPTION_COUNT; i++)
        if (!options->values[i]) options->values[i] = json_incref(defaults->values[i]);
    options->traces_callers |= defaults->traces_callers;
}

void esc_options_release(esc_options *options) {
    for (size_t i = 0; i < ESC_OPTION_COUNT; i++) replace(&options->values[i], NULL);
}

const char *esc_option_key(esc_option option) { return rows[option].key; }

size_t esc_option_choice_count(const esc_options *options, esc_option option) {
    return options->values[option] ? json_array_size(options->values[option]) : 1;
}

const char *esc_option_choice(const esc_options *options, esc_option option, size_t index) {
    const json_t *chosen = options->values[option];
    return chosen ? json_string_value(json_array_get(chosen, index)) : rows[option].choice(0);
}

size_t esc_option_ordinal(const esc_options *options, esc_option option) {
    return ordinal_of(&rows[option], esc_option_choice(options, option, 0));
}
