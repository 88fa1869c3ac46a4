/* driver/measure/options.c: reading and checking options.
 * A value from a script comes as the text that its flag would carry, so both go through the same checks. */
#include "driver/measure/options.h"

#include "analysis/metrics.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/pages.h"
#include "report/document/document.h"
#include "vm/vm.h"

#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DEFAULT_HEAP_BYTES (INT64_C(2) << 30)

enum { MOST_HEAP_TIMES = 1000 };

typedef struct option_row option_row;

/* Where a parser puts its value: the member that has the type of the row's kind. */
typedef struct {
    void *value;
    bool is_first; /* the member still holds its default */
    esc_arena *memory;
} target;

/* On failure, says only what the option takes: the caller adds its name and what was found. */
typedef esc_status option_parser(const option_row *row, const char *text, target to, esc_error *err);

struct option_row {
    esc_option option; /* first, so that a pointer to it leads back here */
    const char *help;
    unsigned takers;
    size_t offset, bytes, given_offset;
    option_parser *parse;
    const char *(*choice)(size_t index);
    int64_t least, most;
    option_parser *parse_item; /* of a list of amounts */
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

static esc_status parse_switch(const option_row *row, const char *text, target to, esc_error *err) {
    (void)row, (void)err;
    *(bool *)to.value = !text || strcmp(text, "true") == 0; /* a flag carries no text */
    return ESC_OK;
}

static esc_status parse_count(const option_row *row, const char *text, target to, esc_error *err) {
    double count = quantity(text, (const unit[]){{"", 1}, {0}});
    if (!(count >= (double)row->least && count <= (double)row->most) || count != floor(count))
        return esc_fail(err, ESC_E_INPUT, "a whole number from %" PRId64 " to %" PRId64, row->least, row->most);
    *(int64_t *)to.value = (int64_t)count;
    return ESC_OK;
}

static esc_status parse_size(const option_row *row, const char *text, target to, esc_error *err) {
    static const unit units[] = {{"", 1},         {"b", 1},       {"k", 0x1p10},   {"kb", 0x1p10},
                                 {"kib", 0x1p10}, {"m", 0x1p20},  {"mb", 0x1p20},  {"mib", 0x1p20},
                                 {"g", 0x1p30},   {"gb", 0x1p30}, {"gib", 0x1p30}, {0}};
    double bytes = quantity(text, units);
    if (!(bytes >= (double)row->least && bytes <= 0x1p40))
        return esc_fail(err, ESC_E_INPUT, "a size from %" PRId64 " to 1024G, such as 536, 256k, 4M or 1GiB",
                        row->least);
    *(int64_t *)to.value = (int64_t)bytes;
    return ESC_OK;
}

static esc_status parse_duration(const option_row *row, const char *text, target to, esc_error *err) {
    (void)row;
    static const unit units[] = {{"ns", 1},   {"us", 1e3},   {"µs", 1e3},  {"ms", 1e6}, {"s", 1e9},
                                 {"m", 60e9}, {"min", 60e9}, {"h", 36e11}, {0}};
    double ns = strcmp(text, "0") == 0 ? 0 : quantity(text, units);
    if (!(ns < 1e18)) return esc_fail(err, ESC_E_INPUT, "a time with its unit (ns, us, ms, s, m or h), such as 30s");
    *(int64_t *)to.value = llround(ns);
    return ESC_OK;
}

static esc_status parse_moment(const option_row *row, const char *text, target to, esc_error *err) {
    esc_moment *moment = to.value;
    if (esc_moment_of_date(text, moment)) return ESC_OK;
    moment->kind = ESC_MOMENT_UPTIME;
    to.value = &moment->ns;
    if (parse_duration(row, text, to, err) == ESC_OK) return ESC_OK;
    return esc_fail(err, ESC_E_INPUT, "an uptime such as 90s, or a date such as 2026-03-02T10:15:00Z");
}

static esc_status parse_percent(const option_row *row, const char *text, target to, esc_error *err) {
    (void)row;
    double percent = quantity(text, (const unit[]){{"", 1}, {"%", 1}, {0}});
    if (!isfinite(percent)) return esc_fail(err, ESC_E_INPUT, "a percentage such as 5%%");
    *(double *)to.value = percent;
    return ESC_OK;
}

static esc_status parse_text(const option_row *row, const char *text, target to, esc_error *err) {
    if (!*text) return esc_fail(err, ESC_E_INPUT, "a %s", row->option.argument);
    *(const char **)to.value = esc_arena_format(to.memory, "%s", text);
    return ESC_OK;
}

static bool spells(const char *word, const char *text, size_t length) {
    return strncmp(word, text, length) == 0 && !word[length];
}

static void add_once(target to, const char *text, size_t length) {
    esc_words *words = to.value;
    for (size_t i = 0; i < words->count; i++)
        if (spells(words->at[i], text, length)) return;
    ESC_PUSH(to.memory, *words, esc_arena_format(to.memory, "%.*s", (int)length, text));
}

static esc_status parse_texts(const option_row *row, const char *text, target to, esc_error *err) {
    if (!*text) return esc_fail(err, ESC_E_INPUT, "a %s", row->option.argument);
    add_once(to, text, strlen(text));
    return ESC_OK;
}

static esc_status parse_words(const option_row *row, const char *text, target to, esc_error *err) {
    do {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        if (!length) return esc_fail(err, ESC_E_INPUT, "%s", row->option.argument);
        add_once(to, text, length);
        text += length;
    } while (*text++);
    return ESC_OK;
}

static esc_status parse_rate(const option_row *row, const char *text, target to, esc_error *err) {
    (void)row;
    double rate = quantity(text, (const unit[]){{"", 1}, {"/s", 1}, {0}});
    if (!(rate >= 1e-3 && rate <= 1e12)) return esc_fail(err, ESC_E_INPUT, "operations a second, such as 60 or 2e4");
    *(double *)to.value = rate;
    return ESC_OK;
}

static esc_status parse_size_amount(const option_row *row, const char *text, target to, esc_error *err) {
    to.value = &((struct esc_amount *)to.value)->value;
    return parse_size(row, text, to, err);
}

static esc_status parse_heap_amount(const option_row *row, const char *text, target to, esc_error *err) {
    double times = quantity(text, (const unit[]){{"x", 1}, {0}});
    if (times > 0 && times <= MOST_HEAP_TIMES) {
        ((struct esc_amount *)to.value)->times = times;
        return ESC_OK;
    }
    if (parse_size_amount(row, text, to, err) == ESC_OK) return ESC_OK;
    esc_error_append(err, ", or up to %d times the least heap, such as 2x", MOST_HEAP_TIMES);
    return ESC_E_INPUT;
}

static esc_status parse_time_amount(const option_row *row, const char *text, target to, esc_error *err) {
    to.value = &((struct esc_amount *)to.value)->value;
    return parse_duration(row, text, to, err);
}

/* A flag that is repeated replaces its list, as it would a single value. */
static esc_status parse_amounts(const option_row *row, const char *text, target to, esc_error *err) {
    esc_amounts *list = to.value;
    list->count = 0;
    do {
        text += strspn(text, " ");
        int length = (int)strcspn(text, ",");
        struct esc_amount amount = {0};
        const char *item = esc_arena_format(to.memory, "%.*s", length, text);
        if (row->parse_item(row, item, (target){&amount, .memory = to.memory}, err) != ESC_OK) return ESC_E_INPUT;
        size_t i = 0;
        while (i < list->count && (list->at[i].value != amount.value || list->at[i].times != amount.times)) i++;
        if (i == ESC_MAX_AMOUNTS) return esc_fail(err, ESC_E_INPUT, "at most %d values", ESC_MAX_AMOUNTS);
        if (i == list->count) list->at[list->count++] = amount;
        text += length;
    } while (*text++);
    return ESC_OK;
}

static esc_status parse_params(const option_row *row, const char *text, target to, esc_error *err) {
    size_t name_length = strcspn(text, "=");
    if (!name_length || !text[name_length]) return esc_fail(err, ESC_E_INPUT, "%s", row->option.argument);
    esc_overrides *overrides = to.value;
    size_t i = 0;
    while (i < overrides->count && !spells(overrides->at[i].name, text, name_length)) i++;
    if (i == overrides->count)
        ESC_PUSH(to.memory, *overrides, (esc_override){esc_arena_format(to.memory, "%.*s", (int)name_length, text)});
    return parse_words(row, text + name_length + 1, (target){&overrides->at[i].values, .memory = to.memory}, err);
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

static esc_status parse_any_of(const option_row *row, const char *text, target to, esc_error *err) {
    esc_words names = {0};
    if (parse_words(row, text, (target){&names, .memory = to.memory}, err) != ESC_OK) return list_choices(row, err);
    esc_choices *chosen = to.value;
    if (to.is_first) chosen->count = 0;
    for (size_t i = 0; i < names.count; i++) {
        size_t ordinal = ordinal_of(row, names.at[i]);
        if (!row->choice(ordinal)) return list_choices(row, err);
        assert(ordinal < ESC_MAX_CHOICES);
        if (!memchr(chosen->at, (int)ordinal, chosen->count)) chosen->at[chosen->count++] = (uint8_t)ordinal;
    }
    return ESC_OK;
}

static esc_status parse_one_of(const option_row *row, const char *text, target to, esc_error *err) {
    if (!row->choice(ordinal_of(row, text))) return list_choices(row, err);
    *(unsigned *)to.value = (unsigned)ordinal_of(row, text);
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
    SCRIPTS = ESC_FOR_RUN | ESC_FOR_EXPLAIN | ESC_FOR_HEAP | ESC_FOR_TUNE,
    ROWS = SCRIPTS | ESC_FOR_MEASURE,
    COUNTS = ROWS | ESC_FOR_CASE,
    HEAPS = COUNTS | ESC_FOR_RUNTIME,
    REPORTS = ESC_FOR_RUN | ESC_FOR_HEAP | ESC_FOR_TUNE | ESC_FOR_LOG | ESC_FOR_COMPARE,
};

#define KIND_SWITCH parse_switch
#define KIND_TEXT parse_text
#define KIND_TEXTS parse_texts, .option.takes_list = true
#define KIND_WORDS parse_words
#define KIND_PARAMS parse_params, .option.takes_list = true
#define KIND_DURATION parse_duration
#define KIND_DURATIONS parse_amounts, .parse_item = parse_time_amount, .option.takes_commas = true
#define KIND_SIZES parse_amounts, NULL, 1, .parse_item = parse_size_amount, .option.takes_commas = true
#define KIND_HEAP_SIZES parse_amounts, NULL, 1, .parse_item = parse_heap_amount, .option.takes_commas = true
#define KIND_RATE parse_rate
#define KIND_MOMENT parse_moment
#define KIND_PERCENT parse_percent
#define KIND_SIZE(least) parse_size, NULL, least
#define KIND_COUNT(least, most) parse_count, NULL, least, most
#define KIND_ONE_OF(choice) parse_one_of, choice
#define KIND_ANY_OF(choice) parse_any_of, choice, .option.takes_list = true
/* clang-format off */
#define ROW(section, member, name, takes, kind, takers, text) \
    {.option.key = name, .option.argument = takes, .help = text, takers, offsetof(esc_options, section.member), \
     sizeof(ESC_TYPE_OF_##kind), offsetof(esc_options, section.given.member), KIND_##kind},
#define CHOICE(...) ROW(choices, __VA_ARGS__)
#define SETTING(...) ROW(settings, __VA_ARGS__)
#define JAVA(...) ROW(java, __VA_ARGS__)
#define EXPLAIN(...) ROW(explain, __VA_ARGS__)
#define HEAP(...) ROW(heap, __VA_ARGS__)
#define LOG(...) ROW(log, __VA_ARGS__)
#define COMPARE(...) ROW(compare, __VA_ARGS__)
#define OUTPUT(...) ROW(output, __VA_ARGS__)
static const option_row rows[] = {
    ESC_CHOICE_OPTIONS(CHOICE) ESC_SETTING_OPTIONS(SETTING) ESC_JAVA_OPTIONS(JAVA) ESC_EXPLAIN_OPTIONS(EXPLAIN)
    ESC_HEAP_OPTIONS(HEAP) ESC_LOG_OPTIONS(LOG) ESC_COMPARE_OPTIONS(COMPARE) ESC_OUTPUT_OPTIONS(OUTPUT)};
/* clang-format on */

enum { OPTION_COUNT = ESC_COUNT(rows) };

static bool bool_at(const esc_options *options, size_t offset) { return ((const bool *)options)[offset]; }

/* Marks the option as given. */
static target target_of(esc_options *options, const option_row *row) {
    target to = {(char *)options + row->offset, !bool_at(options, row->given_offset), &options->memory};
    ((bool *)options)[row->given_offset] = true;
    return to;
}

/* `name` is the option as the user spelled it. */
static esc_status set(esc_options *options, const option_row *row, const char *name, const char *text, esc_error *err) {
    esc_error wanted;
    if (row->parse(row, text, target_of(options, row), &wanted) == ESC_OK) return ESC_OK;
    return esc_fail(err, ESC_E_INPUT, "%s takes %s, not '%s'", name, wanted.message, text);
}

/* ---- From the command line ---- */

typedef struct {
    char text[32];
} flag;

static flag flag_of(const option_row *row) {
    flag spelled;
    snprintf(spelled.text, sizeof spelled.text, "--%s", row->option.key);
    for (char *at = spelled.text; (at = strchr(at, '_'));) *at = '-';
    return spelled;
}

static esc_status refuse_unknown(const char *name, esc_taker taker, bool as_flags, esc_error *err) {
    esc_fail(err, ESC_E_INPUT, "unknown option '%s'; the options here are", name);
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (rows[i].takers & taker)
            esc_error_append(err, " %s", as_flags ? flag_of(&rows[i]).text : rows[i].option.key);
    return ESC_E_INPUT;
}

esc_status esc_options_read_flags(esc_options *options, esc_taker taker, int argc, char **argv, int *first_operand,
                                  esc_error *err) {
    enum { FIRST_CODE = 256 };
    flag flags[OPTION_COUNT];
    struct option known[OPTION_COUNT + 1] = {0}, *next = known;
    for (int i = 0; i < OPTION_COUNT; i++) {
        flags[i] = flag_of(&rows[i]);
        if (rows[i].takers & taker)
            *next++ = (struct option){flags[i].text + 2, rows[i].option.argument != NULL, NULL, FIRST_CODE + i};
    }
    for (int code; (code = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (code == ':' || (code == '?' && optopt >= FIRST_CODE)) {
            const char *argument = rows[optopt - FIRST_CODE].option.argument;
            return esc_fail(err, ESC_E_INPUT, "%s %s%s", flags[optopt - FIRST_CODE].text,
                            argument ? "needs a value: " : "takes no value", argument ? argument : "");
        }
        if (code == '?')
            return refuse_unknown(optopt ? (char[]){'-', (char)optopt, 0} : argv[optind - 1], taker, true, err);
        int index = code - FIRST_CODE;
        if (code == 'h')
            options->output.help = true;
        else if (set(options, &rows[index], flags[index].text, optarg, err) != ESC_OK)
            return ESC_E_INPUT;
    }
    *first_operand = optind;
    return ESC_OK;
}

void esc_options_print_help(esc_taker taker, FILE *out) {
    enum { FLAG_COLUMNS = 24, WRAP_COLUMN = 88 };
    for (const option_row *row = rows; row < rows + OPTION_COUNT; row++) {
        if (!(row->takers & taker)) continue;
        flag spelled = flag_of(row);
        fprintf(out, "  %s %-*s %s\n", spelled.text, FLAG_COLUMNS - 1 - (int)strlen(spelled.text),
                row->option.argument ? row->option.argument : "", row->help);
        if (!row->choice) continue;
        int column = fprintf(out, "  %*s   %s (default)", FLAG_COLUMNS, "", row->choice(0));
        for (size_t i = 1; row->choice(i); i++)
            column = column > WRAP_COLUMN ? fprintf(out, ",\n  %*s   %s", FLAG_COLUMNS, "", row->choice(i))
                                          : column + fprintf(out, ", %s", row->choice(i));
        fputc('\n', out);
    }
}

/* ---- From a script ---- */

esc_status esc_options_find(const char *key, esc_taker taker, const esc_option **option, esc_error *err) {
    if (strcmp(key, "params") == 0 && (taker & ROWS)) key = "param"; /* as a case spells it */
    for (const option_row *row = rows; row < rows + OPTION_COUNT; row++) {
        *option = &row->option;
        if ((row->takers & taker) && strcmp(row->option.key, key) == 0) return ESC_OK;
    }
    return refuse_unknown(key, taker, false, err);
}

esc_status esc_options_set(esc_options *options, const esc_option *option, const char *text, esc_error *err) {
    return set(options, (const option_row *)option, option->key, text, err);
}

/* ---- Using them ---- */

esc_options esc_options_default(void) {
    /* The other half of a container's memory is for LLVM, and for the pages that a trial's fork copies. */
    uint64_t heap_bytes = esc_min(DEFAULT_HEAP_BYTES, esc_machine_this()->memory_limit_bytes / 2 / ESC_MIB * ESC_MIB);
    return (esc_options){.choices = {.model.count = 1, .gc.count = 1, .tier.count = 1},
                         .settings = {.heap_bytes = (int64_t)heap_bytes, .max_pause_ns = ESC_DEFAULT_MAX_PAUSE_NS},
                         .compare.threshold_percent = ESC_DEFAULT_THRESHOLD_PERCENT};
}

void esc_options_inherit(esc_options *options, const esc_options *defaults) {
    for (const option_row *row = rows; row < rows + OPTION_COUNT; row++)
        if (!bool_at(options, row->given_offset) && bool_at(defaults, row->given_offset))
            memcpy(target_of(options, row).value, (const char *)defaults + row->offset, row->bytes);
}

void esc_options_release(esc_options *options) { esc_arena_release(&options->memory); }

esc_words esc_options_switches(const esc_options *options, esc_arena *memory) {
    esc_words keys = {0};
    for (const option_row *row = rows; row < rows + OPTION_COUNT; row++)
        if (!row->option.argument && !(row->takers & ESC_FOR_JAVA) && bool_at(options, row->offset))
            ESC_PUSH(memory, keys, row->option.key);
    return keys;
}

const char *esc_options_shown_pass(const esc_explain_flags *flags) {
    return flags->ir_after ? shown_pass_name(flags->ir_after) : NULL;
}

static esc_figure in_largest_unit(int64_t value, const unit *units) {
    while (units[1].suffix && value % (int64_t)units->scale) units++;
    esc_figure figure;
    snprintf(figure.text, sizeof figure.text, "%" PRId64 "%s", value / (int64_t)units->scale, units->suffix);
    return figure;
}

esc_figure esc_size_text(uint64_t bytes) {
    return in_largest_unit((int64_t)bytes, (const unit[]){{"G", 0x1p30}, {"M", 0x1p20}, {"k", 0x1p10}, {"", 1}, {0}});
}

esc_figure esc_time_text(int64_t ns) {
    return in_largest_unit(ns, (const unit[]){{"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1}, {0}});
}

size_t esc_options_variant_count(const esc_options *options) {
    return (size_t)options->choices.gc.count * options->choices.tier.count * options->choices.model.count *
           MAX(1, options->choices.heap.count) * MAX(1, options->choices.nursery.count) *
           MAX(1, options->choices.max_pause.count);
}

/* Takes the list's part off `index`. NULL for an empty list. */
static const struct esc_amount *pick(const esc_amounts *list, size_t *index) {
    if (!list->count) return NULL;
    size_t at = *index % list->count;
    *index /= list->count;
    return &list->at[at];
}

void esc_settings_label(esc_settings *settings, const char *key, const char *value) {
    size_t length = strlen(settings->sizes);
    snprintf(settings->sizes + length, sizeof settings->sizes - length, "%s%s=%s", length ? " " : "", key, value);
}

static void pick_sizes(const esc_options *options, size_t *index, esc_settings *settings) {
    const struct esc_amount *pause = pick(&options->choices.max_pause, index),
                            *nursery = pick(&options->choices.nursery, index),
                            *heap = pick(&options->choices.heap, index);
    settings->given.max_pause_ns = pause;
    settings->given.nursery_bytes = nursery;
    settings->given.heap_bytes = heap;
    if (pause) settings->max_pause_ns = pause->value;
    if (nursery) settings->nursery_bytes = nursery->value;
    if (heap && !(settings->heap_times = heap->times)) settings->heap_bytes = heap->value;

    esc_figure times;
    snprintf(times.text, sizeof times.text, "%gx", settings->heap_times);
    if (settings->heap_times || options->choices.heap.count > 1)
        esc_settings_label(settings, "heap", (settings->heap_times ? times : esc_size_text(settings->heap_bytes)).text);
    if (options->choices.nursery.count > 1)
        esc_settings_label(settings, "nursery", esc_size_text(settings->nursery_bytes).text);
    if (options->choices.max_pause.count > 1)
        esc_settings_label(settings, "max_pause", esc_time_text(settings->max_pause_ns).text);
}

esc_settings esc_options_variant(const esc_options *options, size_t index) {
    esc_choices gc = options->choices.gc, tier = options->choices.tier;
    esc_settings settings = options->settings;
    pick_sizes(options, &index, &settings);
    settings.gc = collector_name(gc.at[index % gc.count]);
    settings.tier = (esc_tier)tier.at[index / gc.count % tier.count];
    settings.model = esc_model_name(options->choices.model.at[index / gc.count / tier.count]);
    return settings;
}
