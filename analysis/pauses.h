/* analysis/pauses.h: pause statistics. Live heaps and log readers feed the same code.
 * Time is a series of stretches (measured rounds, or the runs in a log), joined end to end. */
#ifndef ESC_ANALYSIS_PAUSES_H
#define ESC_ANALYSIS_PAUSES_H

#include "analysis/occupancy.h"
#include "analysis/samples.h"
#include "analysis/utilisation.h"

enum { ESC_PAUSE_KINDS = ESC_GC_STEP + 1, ESC_MAX_CAUSES = 64 };

typedef struct esc_pauses esc_pauses;

esc_pauses *esc_pauses_new(void);
void esc_pauses_free(esc_pauses *pauses);

/* A stretch begins and ends, on the events' own clock. */
void esc_pauses_resume(esc_pauses *pauses, int64_t now_ns);
void esc_pauses_suspend(esc_pauses *pauses, int64_t now_ns);

/* Events come in order and the cause is copied. One outside a stretch, or whose start is ESC_UNMEASURED, still
 * counts, but the figures that need a clock become NaN. */
void esc_pauses_add(esc_pauses *pauses, const esc_gc_event *event);
/* Takes only the heap sizes: for a collection that finished while the program ran. */
void esc_pauses_add_concurrent(esc_pauses *pauses, const esc_gc_event *event);

typedef struct {
    int64_t count, young, full, pause_ns;
    int64_t promoted_bytes; /* ESC_UNMEASURED if there were pauses and none measured it */
} esc_pause_totals;

/* So far; a round's share is the difference of two. */
esc_pause_totals esc_pauses_totals(const esc_pauses *pauses);

typedef struct {
    double kind; /* an esc_gc_kind */
    const char *name;
    double count, total_ms, max_ms;
} esc_cause;

/* Of the stops other than pauses, such as stalls. All NaN where the log does not tell. */
typedef struct {
    double count, total_ms, max_ms;
} esc_log_total;

/* The same figures for each tenth of the pauses, in order: the batches of significance.h. Empty below ten pauses. */
typedef struct {
    esc_numbers p50, p90, p99, paused_percent;
    double correlation; /* of each pause with the next */
} esc_sections;

/* docs/logs.md says what each figure means. */
typedef struct {
    double young, full, promoted_bytes;
    esc_durations all, by_kind[ESC_PAUSE_KINDS];
    double elapsed_ms, paused_percent, allocation_bytes_per_s, promotion_bytes_per_s, survival_percent;
    esc_occupancy heap_after, heap_after_full;
    esc_window worst_window;
    struct {
        size_t count;
        esc_cause at[ESC_MAX_CAUSES + ESC_PAUSE_KINDS]; /* past the limit, each kind has one for all the rest */
    } causes;
    esc_histogram histogram;
    esc_mmu_curve mmu;
    esc_percentile_curve percentiles;
    esc_sections sections;
    esc_history timeline;
    esc_durations cpu; /* `all`, by the thread's CPU clock; ESC_NO_DURATIONS unless every event had it */
} esc_pause_stats;

/* The names of the causes last as long as `pauses`. */
void esc_pauses_summarise(const esc_pauses *pauses, int64_t allocated_bytes, esc_pause_stats *stats);
/* The same, with allocation estimated from the heap sizes. It needs no further memory, but afterwards the pauses
 * can only be totalled and freed. */
void esc_pauses_conclude(esc_pauses *pauses, esc_pause_stats *stats);

#endif
