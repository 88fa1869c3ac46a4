/* driver/measure/options.h: every option, whether it comes as a flag or as a key of a Lua table.
 * A value is checked once, as it is set, and kept as JSON: lists are arrays, sizes are bytes, durations are ns. */
#ifndef ESC_DRIVER_MEASURE_OPTIONS_H
#define ESC_DRIVER_MEASURE_OPTIONS_H

#include "base/error.h"

#include <jansson.h>
#include <lua.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Who takes an option. */
typedef enum {
    ESC_FOR_RUN = 1 << 0, /* and demo */
    ESC_FOR_EXPLAIN = 1 << 1,
    ESC_FOR_LOG = 1 << 2,
    ESC_FOR_COMPARE = 1 << 3,
    ESC_FOR_MEASURE = 1 << 4,
    ESC_FOR_RUNTIME = 1 << 5,
    ESC_FOR_CASE = 1 << 6,
} esc_taker;

/* X(id, key, argument, kind, takers, help). The flag is the key with - for _. Kinds and takers are options.c's. */
#define ESC_OPTIONS(X)                                                                                                 \
    X(CASE, "case", "GLOB", TEXTS, SCRIPTS, "only the cases that match; may be repeated")                              \
    X(PARAM, "param", "NAME=V,V", PARAMS, ROWS, "override a parameter in the cases that have it")                      \
    X(MODEL, "model", "M,M", ANY_OF(esc_model_name), HEAPS, "object layout and optimiser rules")                       \
    X(GC, "gc", "G,G", ANY_OF(collector_name), HEAPS, "collector")                                                     \
    X(TIER, "tier", "T,T", ANY_OF(tier_name), HEAPS, "when and how far code is compiled")                              \
    X(NO_ESCAPE_ANALYSIS, "no_escape_analysis", NULL, SWITCH, HEAPS, "leave every object on the heap")                 \
    X(NO_SCALAR_REPLACEMENT, "no_scalar_replacement", NULL, SWITCH, HEAPS, "never turn an object into variables")      \
    X(NO_STACK_ALLOC, "no_stack_alloc", NULL, SWITCH, HEAPS, "never put an object on the stack")                       \
    X(NO_INLINE, "no_inline", NULL, SWITCH, HEAPS, "inline no call")                                                   \
    X(NO_NATIVE, "no_native", NULL, SWITCH, HEAPS, "interpret the optimised code: same bytes, slower")                 \
    X(STACK_LIMIT, "stack_limit", "SIZE", SIZE(0), HEAPS, "largest object that may go on the stack")                   \
    X(NURSERY, "nursery", "SIZE", SIZE(1), HEAPS, "allocated between young collections, as in 256k or 4M")             \
    X(HEAP, "heap", "SIZE", SIZE(1), HEAPS, "cap on the whole heap (2G)")                                              \
    X(OPS, "ops", "N", COUNT(1, ESC_MAX_OPS), COUNTS, "operations in a round (chosen for you)")                        \
    X(ROUNDS, "rounds", "N", COUNT(1, ESC_MAX_ROUNDS), COUNTS, "measured rounds (chosen for you)")                     \
    X(WARMUP, "warmup", "N", COUNT(0, ESC_MAX_OPS), COUNTS, "operations before them (until the code settles)")         \
    X(LATENCY, "latency", NULL, SWITCH, COUNTS, "also time each operation")                                            \
    X(GC_LOG, "gc_log", "FILE", TEXT, ROWS | ESC_FOR_RUNTIME,                                                          \
      "write a GC log; %case, %model, %gc and %tier give a file a row")                                                \
    X(GC_STRESS, "gc_stress", NULL, SWITCH, HEAPS, "collect at every allocation")                                      \
    X(GC_VERIFY, "gc_verify", NULL, SWITCH, HEAPS, "check the heap at every collection")                               \
    X(IR, "ir", NULL, SWITCH, ESC_FOR_EXPLAIN, "also show the optimised IR")                                           \
    X(IR_AFTER, "ir_after", "PASS", ONE_OF(shown_pass_name), ESC_FOR_EXPLAIN, "also show what a pass did to the IR")   \
    X(ASM, "asm", NULL, SWITCH, ESC_FOR_EXPLAIN, "also show the machine code and its size")                            \
    X(EVENTS, "events", NULL, SWITCH, ESC_FOR_LOG, "a row for each pause")                                             \
    X(MERGE, "merge", NULL, SWITCH, ESC_FOR_LOG, "read the files as one rotated log")                                  \
    X(SKIP, "skip", "TIME", DURATION, ESC_FOR_LOG | ESC_FOR_COMPARE, "leave out the start of a log, as in 30s")        \
    X(BUDGET, "budget", "TIME", DURATION, ESC_FOR_LOG, "count the pauses longer than this, as in 16.7ms")              \
    X(THRESHOLD, "threshold", "PERCENT", PERCENT, ESC_FOR_COMPARE, "smallest change in a time that counts (5%)")       \
    X(IGNORE, "ignore", "KEY,KEY", WORDS, ESC_FOR_COMPARE, "pair rows whatever their model, gc, tier or a parameter")  \
    X(FAIL_ON_REGRESSION, "fail_on_regression", NULL, SWITCH, ESC_FOR_COMPARE, "exit 1 if anything is worse")          \
    X(FORMAT, "format", "F", ONE_OF(format_name), REPORTS, "what to print")                                            \
    X(EXPLAIN_FORMAT, "format", "F", ONE_OF(explain_format_name), ESC_FOR_EXPLAIN, "what to print")                    \
    X(HTML, "html", "FILE", TEXT, REPORTS, "also write a page with charts")                                            \
    X(HELP, "help", NULL, SWITCH, REPORTS | ESC_FOR_EXPLAIN, "show this text")

#define ESC_MAX_OPS INT64_C(1000000000000)
#define ESC_MAX_ROUNDS 100000

#define ESC_OPTION_ID(id, ...) ESC_OPT_##id,
typedef enum { ESC_OPTIONS(ESC_OPTION_ID) ESC_OPTION_COUNT } esc_option;

typedef struct {
    json_t *values[ESC_OPTION_COUNT]; /* NULL where not given; a switch that is off is false */
    bool traces_callers;              /* no flag: `explain` can afford it, as it shows no times */
} esc_options;

/* Reads the flags of argv[1..] and leaves the other arguments from `*first_operand` on. */
esc_status esc_options_read_flags(esc_options *options, esc_taker taker, int argc, char **argv, int *first_operand,
                                  esc_error *err);
/* Reads the table, or nil, at the positive `index`. */
esc_status esc_options_read_table(esc_options *options, esc_taker taker, lua_State *lua, int index, esc_error *err);
/* Fills what `options` lacks from `defaults`. */
void esc_options_inherit(esc_options *options, const esc_options *defaults);
void esc_options_release(esc_options *options);
void esc_options_print_help(esc_taker taker, FILE *out);

const char *esc_option_key(esc_option option);
/* For an option with named values: how many were chosen, and each one's name and place among the valid ones.
 * When none was given, the first valid one is chosen. */
size_t esc_option_choice_count(const esc_options *options, esc_option option);
const char *esc_option_choice(const esc_options *options, esc_option option, size_t index);
size_t esc_option_ordinal(const esc_options *options, esc_option option);

static inline bool esc_option_on(const esc_options *options, esc_option option) {
    return json_is_true(options->values[option]);
}

static inline const char *esc_option_text(const esc_options *options, esc_option option) {
    return json_string_value(options->values[option]);
}

static inline int64_t esc_option_integer(const esc_options *options, esc_option option, int64_t absent) {
    return options->values[option] ? json_integer_value(options->values[option]) : absent;
}

#endif
