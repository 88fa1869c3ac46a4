/* logs/state.h: the inside of a log, which log.c fills and summary.c reads. */
#ifndef ESC_LOGS_STATE_H
#define ESC_LOGS_STATE_H

#include "base/arena.h"
#include "logs/formats/format.h"
#include "logs/input/repeats.h"

typedef struct {
    const char *file;
    int64_t line;
} place;

typedef struct {
    int64_t count;
    place first;
} tally;

typedef struct {
    int64_t count;
    double total_ns, max_ns;
} total;

typedef struct {
    const char *what; /* a static string, or NULL if there is no gap */
    place at;         /* without a file if it is not known */
} gap;

enum { ESC_MAX_OPEN_PAUSES = 64 }; /* of .NET's threads that wait to suspend the others; a JVM nests only two */

typedef struct {
    gap first;
    bool is_past_stretch, is_numbered, has_number;
    uint64_t number;  /* of the collection last accounted for */
    uint64_t awaited; /* a bit for each recent collection that is not accounted for; the lowest is the latest's */
    place awaited_at;
    size_t open_count; /* of pauses that were announced and have not ended */
    struct {
        uint64_t key;
        place at;
    } open[ESC_MAX_OPEN_PAUSES];
} run_gaps;

struct esc_log {
    esc_log_options options;
    bool narrowed; /* not all of the log is wanted */
    void *heard;
    total totals[ESC_LOG_EVENT_TYPES];
    int64_t heap_limit_bytes, paused_since_safepoint_ns;
    esc_pauses *pauses;
    const esc_log_format *format;
    void *state;
    place at;
    const char *given_file; /* of which `at` has a copy */
    int64_t skipped, runs, ended_runs, span_ns, zone_ns, out_of_turn;
    int64_t origin_ns;                  /* where the statistics' time 0 lies on the clock of the events */
    double allocated_bytes, counted_ns; /* as the runtime counted */
    tally unreadable, foreign, dropped, repeated;
    gap gap; /* the first, of the runs that have ended */
    esc_repeated_lines lines;
    bool has_collections, lacks_clock, lacks_dates;
    const char *distrusted; /* why the clock is, or NULL */
    const char *process;
    char collector[96];
    char last_collector[16];
    int guesses;

    struct {
        bool busy; /* it has been counted */
        bool has_clock, has_date, by_date, resumed, has_paused;
        bool by_jump; /* it began because the clock went back, and no collection has come since */
        int64_t first_ns, from_ns, now_ns, date_of_zero_ns;
        uint64_t next_number; /* one more than the highest of its collections */
        uint64_t next_turn;
        run_gaps gaps;
    } run;

    bool holding;
    esc_log_event held;
    char held_cause[ESC_CAUSE_BYTES];

    esc_arena arena;
    ESC_LIST(const char *) notes;
    void *causes; /* a search tree of the strings that kept events point to */
    esc_log_event *events;
    size_t event_count, event_capacity;
};

/* Counts the held pause, and stops the run's clock. */
void esc_log_end_run(esc_log *log);
esc_status esc_log_check_span(const esc_log *log, esc_error *err);

/* gaps.c. A pause may start before the wanted stretch, or after it. */
void esc_gaps_hear_pause(esc_log *log, bool is_early, bool is_late);
/* The highest number of a collection has risen by `count`. */
void esc_gaps_hear_numbers(esc_log *log, uint64_t count);
void esc_gaps_end_run(esc_log *log);
const char *esc_gaps_describe(esc_log *log); /* or NULL */

#endif
