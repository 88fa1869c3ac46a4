/* logs/log.h: one process's GC log, of any known format, as the statistics that a run has.
 * loader.h makes logs from files. */
#ifndef ESC_LOGS_LOG_H
#define ESC_LOGS_LOG_H

#include "analysis/pauses.h"
#include "logs/event.h"
#include "logs/input/input.h"
#include "logs/stretch.h"

typedef struct esc_log esc_log;
typedef struct esc_log_format esc_log_format;

typedef struct {
    esc_stretch stretch;
    bool keep_events;
    esc_log_listener listener; /* optional */
    /* Optional, and called with each pause as the listener hears it. */
    void (*show_pause)(const void *context, const esc_log_event *pause);
    const void *show_context;
} esc_log_options;

/* Its lines may be of any of the `formats`, which end with NULL. */
esc_log *esc_log_new(const esc_log_options *options, const esc_log_format *const *formats);
void esc_log_free(esc_log *log);

/* Fails if the log passes a limit. */
esc_status esc_log_read_line(esc_log *log, const esc_line *line, esc_error *err);
/* Counts the pause that is held back in case later lines amend it. */
void esc_log_release_pause(esc_log *log);
void esc_log_note(esc_log *log, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Pauses may be missing, from no known place. `what` is a static string that says why. */
void esc_log_gap_somewhere(esc_log *log, const char *what);
/* It is the `ordinal`-th of `count` in its file. The name may be empty. */
void esc_log_name_process(esc_log *log, const char *name, size_t ordinal, size_t count);

enum { ESC_MAX_NOTES = 20, ESC_MAX_PHASES = 48, ESC_MAX_AGE = 16 };

typedef struct {
    const char *name;
    double total_ms, max_ms;
} esc_phase_total;

typedef struct {
    double age, mean_bytes;
} esc_age_total;

/* docs/logs.md says what each figure means. The strings last as long as the log. */
typedef struct {
    const char *file, *format, *collector; /* the collector may be NULL */
    const char *process;                   /* NULL unless its file has several */
    const char *incomplete;                /* why pauses may be missing from the figures, or NULL */
    bool pauses_logged;
    double runs, unreadable_lines, skipped_pauses;
    struct {
        size_t count;
        const char *at[ESC_MAX_NOTES];
    } notes;
    esc_pause_stats pauses;
    esc_log_total stalls, safepoints, concurrent;
    double dropped_lines, heap_limit_bytes, gc_cpu_percent;
    esc_occupancy spaces[ESC_SPACES];
    struct {
        size_t count;
        esc_phase_total at[ESC_MAX_PHASES]; /* the costliest first */
    } phases;
    struct {
        size_t count;
        esc_age_total at[ESC_MAX_AGE];
    } ages;
    void *heard; /* the listener's state for this log, or NULL */
} esc_log_summary;

/* Fails if the log's figures would be false. */
esc_status esc_log_end(esc_log *log, const char *name, esc_error *err);
/* Once, after it has ended. */
void esc_log_summarise(esc_log *log, const char *file, esc_log_summary *summary);

/* Every pause, if they were kept. */
const esc_log_event *esc_log_events(const esc_log *log, size_t *count);

#endif
