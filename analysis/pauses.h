/* analysis/pauses.h: pause statistics. Live heaps and log readers feed the same code.
 * Time is a series of stretches (measured rounds, or the runs in a log), joined end to end. */
#ifndef ESC_ANALYSIS_PAUSES_H
#define ESC_ANALYSIS_PAUSES_H

#include "gc/heap.h"

#include <jansson.h>

typedef struct esc_pauses esc_pauses;

esc_pauses *esc_pauses_new(void);
void esc_pauses_free(esc_pauses *pauses);

/* A stretch begins and ends, on the events' own clock. */
void esc_pauses_resume(esc_pauses *pauses, int64_t now_ns);
void esc_pauses_suspend(esc_pauses *pauses, int64_t now_ns);

/* Events come in order and the cause is copied. One outside a stretch, or whose start is ESC_UNMEASURED, still
 * counts, but the figures that need a clock become null. */
void esc_pauses_add(esc_pauses *pauses, const esc_gc_event *event);
/* Takes only the heap sizes: for a collection that finished while the program ran. */
void esc_pauses_add_concurrent(esc_pauses *pauses, const esc_gc_event *event);

typedef struct {
    int64_t count, young, full, pause_ns;
    int64_t promoted_bytes; /* ESC_UNMEASURED if there were pauses and none measured it */
} esc_pause_totals;

/* So far; a round's share is the difference of two. */
esc_pause_totals esc_pauses_totals(const esc_pauses *pauses);

/* Adds young, full, promoted_bytes, pause_ms, paused_percent and the other keys of docs/logs.md to `row`. */
void esc_pauses_describe(const esc_pauses *pauses, int64_t allocated_bytes, json_t *row);

/* The same, with allocation estimated from the heap sizes. It needs no further memory, but afterwards the statistics
 * can only be totalled and freed. */
void esc_pauses_conclude(esc_pauses *pauses, json_t *row);

/* { count, total_ms } of the pauses longer than the budget. */
json_t *esc_pauses_over(const esc_pauses *pauses, int64_t budget_ns);

#endif
