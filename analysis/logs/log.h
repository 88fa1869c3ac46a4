/* analysis/logs/log.h: reads a GC log of any known format into the statistics that a run has. */
#ifndef ESC_ANALYSIS_LOGS_LOG_H
#define ESC_ANALYSIS_LOGS_LOG_H

#include "analysis/logs/event.h"
#include "analysis/logs/input.h"
#include "analysis/pauses.h"

typedef struct esc_log esc_log;

typedef struct {
    int64_t skip_ns; /* events this early in each run are left out */
    bool keep_events;
    esc_log_listener listener; /* optional */
} esc_log_options;

esc_log *esc_log_new(const esc_log_options *options);
void esc_log_free(esc_log *log);

/* Continues the log with the rest of `input`, and closes that. */
esc_status esc_log_read(esc_log *log, esc_input *input, esc_error *err);

enum { ESC_MAX_NOTES = 16 };

/* All NaN where the log does not tell. */
typedef struct {
    double count, total_ms, max_ms;
} esc_log_total;

/* docs/logs.md says what each figure means. The strings last as long as the log. */
typedef struct {
    const char *file, *format, *collector; /* the collector may be NULL */
    bool pauses_logged;
    double runs, unreadable_lines, skipped_pauses;
    struct {
        size_t count;
        const char *at[ESC_MAX_NOTES];
    } notes;
    esc_overrun over_budget; /* NaN without a budget */
    esc_pause_stats pauses;
    esc_log_total stalls, safepoints, concurrent;
    double dropped_lines, heap_limit_bytes;
    void *heard; /* the listener's state for this log, or NULL */
} esc_log_summary;

/* Ends the log. Fails if it was no GC log. */
esc_status esc_log_finish(esc_log *log, const char *name, int64_t budget_ns, esc_log_summary *summary, esc_error *err);

/* Every pause, if they were kept. */
const esc_log_event *esc_log_events(const esc_log *log, size_t *count);

/* What can tell where a file belongs in a rotated set; the best comes first. */
enum { ESC_LOG_BY_DATE, ESC_LOG_BY_UPTIME, ESC_LOG_BY_NUMBER, ESC_LOG_MEASURES };

/* Reads the start of `input`, and closes it. A measure that the file lacks is ESC_UNMEASURED. */
esc_status esc_log_find_beginning(esc_input *input, int64_t beginning[ESC_LOG_MEASURES], esc_error *err);

#endif
