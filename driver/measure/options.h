/* driver/measure/options.h: every option, whether it comes as a flag or as a key of a Lua table.
 * A value is checked once, as it is set, and kept in a member of its own type. */
#ifndef ESC_DRIVER_MEASURE_OPTIONS_H
#define ESC_DRIVER_MEASURE_OPTIONS_H

#include "base/arena.h"
#include "base/error.h"
#include "logs/stretch.h"
#include "report/document/result.h"
#include "vm/vm.h"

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
    ESC_FOR_HEAP = 1 << 7,
    ESC_FOR_TUNE = 1 << 8,
    ESC_FOR_JAVA = 1 << 15, /* vm.java */
} esc_taker;

/* X(member, key, argument, kind, takers, help). The flag is the key with - for _. Kinds and takers are options.c's.
 * The table comes in sections, each of which makes a struct below. Help lists the options in this order. */
#define ESC_CHOICE_OPTIONS(X)                                                                                          \
    X(cases, "case", "GLOB", TEXTS, SCRIPTS, "only the cases that match; may be repeated")                             \
    X(params, "param", "NAME=V,V", PARAMS, ROWS, "override a parameter in the cases that have it")                     \
    X(model, "model", "M,M", ANY_OF(esc_model_name), HEAPS, "object layout and optimiser rules")                       \
    X(gc, "gc", "G,G", ANY_OF(collector_name), HEAPS, "collector")                                                     \
    X(tier, "tier", "T,T", ANY_OF(tier_name), HEAPS, "when and how far code is compiled")                              \
    X(nursery, "nursery", "SIZE,SIZE", SIZES, HEAPS, "allocated between young collections, as in 256k or 4M")          \
    X(heap, "heap", "SIZE,SIZE", HEAP_SIZES, HEAPS, "cap on the whole heap (2G at most); 2x is twice the least heap")  \
    X(max_pause, "max_pause", "TIME,TIME", DURATIONS, HEAPS, "longest pause that --gc incremental aims at (1ms)")
/* What a row takes from the last three lists. These are members, and no options. */
#define ESC_ROW_SIZES(X) X(nursery_bytes, , , SIZE(1), ) X(heap_bytes, , , SIZE(1), ) X(max_pause_ns, , , DURATION, )
#define ESC_ROW_SETTINGS(X) ESC_SETTING_OPTIONS(X) ESC_ROW_SIZES(X)
#define ESC_SETTING_OPTIONS(X)                                                                                         \
    X(no_escape_analysis, "no_escape_analysis", NULL, SWITCH, HEAPS, "leave every object on the heap")                 \
    X(no_scalar_replacement, "no_scalar_replacement", NULL, SWITCH, HEAPS, "never turn an object into variables")      \
    X(no_stack_alloc, "no_stack_alloc", NULL, SWITCH, HEAPS, "never put an object on the stack")                       \
    X(no_inline, "no_inline", NULL, SWITCH, HEAPS, "inline no call")                                                   \
    X(no_native, "no_native", NULL, SWITCH, HEAPS, "interpret the optimised code: same bytes, slower")                 \
    X(stack_limit_bytes, "stack_limit", "SIZE", SIZE(0), HEAPS, "largest object that may go on the stack")             \
    X(tenure, "tenure", "N", COUNT(0, ESC_MAX_TENURE), HEAPS, "young collections to survive before gen promotes (1)")  \
    X(ops, "ops", "N", COUNT(1, ESC_MAX_OPS), COUNTS, "operations in a round (chosen for you)")                        \
    X(rounds, "rounds", "N", COUNT(1, ESC_MAX_ROUNDS), COUNTS, "measured rounds (chosen for you)")                     \
    X(warmup, "warmup", "N", COUNT(0, ESC_MAX_OPS), COUNTS, "operations before them (until the code settles)")         \
    X(latency, "latency", NULL, SWITCH, COUNTS, "also time each operation")                                            \
    X(rate, "rate", "N", RATE, COUNTS, "operations arrive N times a second and queue; shows their response times")     \
    X(gc_log, "gc_log", "FILE", TEXT, (ROWS & ~ESC_FOR_TUNE) | ESC_FOR_RUNTIME,                                        \
      "write a GC log; %case, %model, %gc, %tier and %sizes give a file a row")                                        \
    X(gc_stress, "gc_stress", NULL, SWITCH, HEAPS, "collect at every allocation")                                      \
    X(gc_verify, "gc_verify", NULL, SWITCH, HEAPS, "check the heap at every collection")
#define ESC_JAVA_OPTIONS(X)                                                                                            \
    X(class_path, "class_path", "PATH", TEXTS, SCRIPTS | ESC_FOR_JAVA,                                                 \
      "Java: jars and folders of classes, between colons")                                                             \
    X(entries, "entry", "CLASS.METHOD", TEXTS, SCRIPTS | ESC_FOR_JAVA,                                                 \
      "Java: a static method to measure; may be repeated")                                                             \
    X(home, "java_home", "FOLDER", TEXT, SCRIPTS | ESC_FOR_JAVA,                                                       \
      "Java: the JDK (JAVA_HOME, or that of javac on the PATH)")                                                       \
    X(no_jvm, "no_jvm", NULL, SWITCH, ROWS | ESC_FOR_JAVA, "Java: only predict, and do not measure on the real JVM")   \
    X(jvm_options, "jvm_option", "FLAG", TEXTS, ROWS | ESC_FOR_JAVA, "Java: a flag for the real JVM; may be repeated") \
    X(timeout_ns, "timeout", "TIME", DURATION, ROWS | ESC_FOR_JAVA, "Java: give up on a call that takes longer (20s)")
#define ESC_EXPLAIN_OPTIONS(X)                                                                                         \
    X(all, "all", NULL, SWITCH, ESC_FOR_EXPLAIN, "list every site and tier change, not only what reaches the heap")    \
    X(ir, "ir", NULL, SWITCH, ESC_FOR_EXPLAIN, "also show the optimised IR")                                           \
    X(ir_after, "ir_after", "PASS", ONE_OF(shown_pass_name), ESC_FOR_EXPLAIN, "also show what a pass did to the IR")   \
    X(assembly, "asm", NULL, SWITCH, ESC_FOR_EXPLAIN, "also show the machine code and its size")
#define ESC_HEAP_OPTIONS(X)                                                                                            \
    X(pprof, "pprof", "FILE", TEXT, ESC_FOR_HEAP, "also write a profile for `go tool pprof`")                          \
    X(budget_ns, "budget", "TIME", DURATION, ESC_FOR_TUNE, "the longest p99.9 pause to allow, as in 2ms; required")
#define ESC_LOG_OPTIONS(X)                                                                                             \
    X(events, "events", NULL, SWITCH, ESC_FOR_LOG, "a row for each pause")                                             \
    X(merge, "merge", NULL, SWITCH, ESC_FOR_LOG | ESC_FOR_COMPARE, "read the files, or a folder, as one rotated log")  \
    X(follow, "follow", NULL, SWITCH, ESC_FOR_LOG, "keep reading a growing log; Ctrl-C prints the summary")            \
    X(skip_ns, "skip", "TIME", DURATION, ESC_FOR_LOG | ESC_FOR_COMPARE, "leave out the start of a log, as in 30s")     \
    X(from, "from", "T", MOMENT, ESC_FOR_LOG | ESC_FOR_COMPARE, "start at an uptime or a date: 90s, 2026-03-02T10:15") \
    X(until, "until", "T", MOMENT, ESC_FOR_LOG | ESC_FOR_COMPARE, "stop at an uptime or a date")                       \
    X(budget_ns, "budget", "TIME", DURATION, ESC_FOR_LOG,                                                              \
      "count pauses, stalls and safepoints over this, as in 16.7ms")                                                   \
    X(fail_over_budget, "fail_over_budget", NULL, SWITCH, ESC_FOR_LOG,                                                 \
      "exit 1 if any is over --budget; 2 if some could not be read")
#define ESC_COMPARE_OPTIONS(X)                                                                                         \
    X(threshold_percent, "threshold", "PERCENT", PERCENT, ESC_FOR_COMPARE,                                             \
      "smallest change in a time that counts (5%)")                                                                    \
    X(ignore, "ignore", "KEY,KEY", WORDS, ESC_FOR_COMPARE, "pair rows whatever their model, gc, tier or a parameter")  \
    X(fail_on_regression, "fail_on_regression", NULL, SWITCH, ESC_FOR_COMPARE,                                         \
      "exit 1 if anything is worse, missing or changed")
#define ESC_OUTPUT_OPTIONS(X)                                                                                          \
    X(format, "format", "F", ONE_OF(format_name), REPORTS, "what to print")                                            \
    X(explain_format, "format", "F", ONE_OF(explain_format_name), ESC_FOR_EXPLAIN, "what to print")                    \
    X(html, "html", "FILE", TEXT, REPORTS, "also write a page with charts")                                            \
    X(source_html, "html", "FILE", TEXT, ESC_FOR_EXPLAIN, "also write the source, with each line's bytes and fixes")   \
    X(help, "help", NULL, SWITCH, REPORTS | ESC_FOR_EXPLAIN, "show this text")

#define ESC_MAX_OPS INT64_C(1000000000000)
#define ESC_MAX_ROUNDS 100000

enum { ESC_MAX_CHOICES = 15, ESC_MAX_AMOUNTS = 32, ESC_SIZES_TEXT_BYTES = 96 };

/* Named values, each as its place among the valid names. When none was given, the first is chosen. */
typedef struct {
    uint8_t count, at[ESC_MAX_CHOICES];
} esc_choices;

/* Sizes or times. It is empty if none was given. */
typedef struct {
    size_t count;
    struct esc_amount {
        int64_t value;
        double times; /* the least heap, in place of a value; or 0 */
    } at[ESC_MAX_AMOUNTS];
} esc_amounts;

typedef struct {
    const char *name;
    esc_words values;
} esc_override;

typedef ESC_LIST(esc_override) esc_overrides;

#define ESC_TYPE_OF_SWITCH bool
#define ESC_TYPE_OF_TEXT const char *
#define ESC_TYPE_OF_TEXTS esc_words
#define ESC_TYPE_OF_WORDS esc_words
#define ESC_TYPE_OF_PARAMS esc_overrides
#define ESC_TYPE_OF_DURATION int64_t
#define ESC_TYPE_OF_DURATIONS esc_amounts
#define ESC_TYPE_OF_SIZES esc_amounts
#define ESC_TYPE_OF_HEAP_SIZES esc_amounts
#define ESC_TYPE_OF_RATE double
#define ESC_TYPE_OF_MOMENT esc_moment
#define ESC_TYPE_OF_PERCENT double
#define ESC_TYPE_OF_SIZE(least) int64_t
#define ESC_TYPE_OF_COUNT(least, most) int64_t
#define ESC_TYPE_OF_ONE_OF(choice) unsigned
#define ESC_TYPE_OF_ANY_OF(choice) esc_choices
#define ESC_OPTION_MEMBER(member, key, argument, kind, ...) ESC_TYPE_OF_##kind member;
#define ESC_OPTION_GIVEN(member, ...) bool member;
#define ESC_OPTION_MEMBERS(SECTION)                                                                                    \
    SECTION(ESC_OPTION_MEMBER) struct { SECTION(ESC_OPTION_GIVEN) } given;

typedef struct {
    ESC_OPTION_MEMBERS(ESC_EXPLAIN_OPTIONS)
} esc_explain_flags;

typedef struct {
    ESC_OPTION_MEMBERS(ESC_JAVA_OPTIONS)
} esc_java_flags;

typedef struct {
    ESC_OPTION_MEMBERS(ESC_LOG_OPTIONS)
} esc_log_flags;

/* All that one row, or one live runtime, runs with. */
typedef struct {
    ESC_OPTION_MEMBERS(ESC_ROW_SETTINGS)
    double heap_times;                /* if not 0, `heap_bytes` has yet to be made so many times the least heap */
    char sizes[ESC_SIZES_TEXT_BYTES]; /* those that tell the row from its neighbours, as in "heap=2x nursery=4M" */
    bool takes_census;
    const char *model, *gc;
    esc_tier tier;
    const esc_explain_flags *explain; /* NULL unless fixes are to be tried */
} esc_settings;

/* What a command line or a Lua table said. A copy borrows the original's strings and lists, and is not released. */
typedef struct {
    struct {
        ESC_OPTION_MEMBERS(ESC_CHOICE_OPTIONS)
    } choices;             /* of the rows */
    esc_settings settings; /* that those share; see esc_options_variant */
    esc_java_flags java;
    esc_explain_flags explain;
    struct {
        ESC_OPTION_MEMBERS(ESC_HEAP_OPTIONS)
    } heap;
    esc_log_flags log;
    struct {
        ESC_OPTION_MEMBERS(ESC_COMPARE_OPTIONS)
    } compare;
    struct {
        ESC_OPTION_MEMBERS(ESC_OUTPUT_OPTIONS)
    } output;
    esc_arena memory;
} esc_options;

/* A row of the table, as far as a language needs it to pass on its own values. */
typedef struct {
    const char *key, *argument; /* a switch has no argument */
    bool takes_list;            /* each item of which is set in turn */
    bool takes_commas;          /* a list that is set at once, with commas between its items */
} esc_option;

esc_options esc_options_default(void);

/* Reads the flags of argv[1..] and leaves the other arguments from `*first_operand` on. */
esc_status esc_options_read_flags(esc_options *options, esc_taker taker, int argc, char **argv, int *first_operand,
                                  esc_error *err);
esc_status esc_options_find(const char *key, esc_taker taker, const esc_option **option, esc_error *err);
/* From the text that its flag would carry. A switch takes "true" or "false". */
esc_status esc_options_set(esc_options *options, const esc_option *option, const char *text, esc_error *err);
/* Borrows from `defaults` what was given there and not in `options`. */
void esc_options_inherit(esc_options *options, const esc_options *defaults);
void esc_options_release(esc_options *options);
void esc_options_print_help(esc_taker taker, FILE *out);

/* The keys of the switches that are on. */
esc_words esc_options_switches(const esc_options *options, esc_arena *memory);
/* For --ir-after: "all" or a pass's name, or NULL for none. */
const char *esc_options_shown_pass(const esc_explain_flags *flags);
/* As a flag would carry it, exactly: "18M", "500us". */
esc_figure esc_size_text(uint64_t bytes);
esc_figure esc_time_text(int64_t ns);
/* Adds to `sizes`. */
void esc_settings_label(esc_settings *settings, const char *key, const char *value);
/* The combinations of the chosen sizes, collectors, tiers and models. The first of those vary fastest. */
size_t esc_options_variant_count(const esc_options *options);
esc_settings esc_options_variant(const esc_options *options, size_t index);

#endif
