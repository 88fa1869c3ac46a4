/* analysis/occupancy.h: what the heap held over time, in constant memory however many collections there are.
 * A trend and a timeline both start zeroed. */
#ifndef ESC_ANALYSIS_OCCUPANCY_H
#define ESC_ANALYSIS_OCCUPANCY_H

#include "analysis/units.h"
#include "gc/heap.h"

/* Ordinary least squares through heap sizes, from running sums. With t for time and b for bytes, the slope is
 * (n sum(tb) - sum(t) sum(b)) / (n sum(tt) - sum(t)^2). Two points always lie on a line, so it takes three.
 *
 *     10 MB at 0 s, 14 MB at 1 s, 12 MB at 2 s      (3 * 38 - 3 * 36) / (3 * 5 - 9) = 1 MB a second
 */
typedef struct {
    int64_t count, min_bytes, max_bytes, last_bytes;
    double sum_s, sum_bytes, sum_s_s, sum_s_bytes;
} esc_trend;

/* In bytes. All NaN without sizes. */
typedef struct {
    double min, mean, max, last, trend_per_s;
} esc_occupancy;

void esc_trend_add(esc_trend *trend, int64_t time_ns, int64_t bytes);
esc_occupancy esc_trend_summarise(const esc_trend *trend, bool has_clock);

/* Min-max decimation: when the points run out, neighbours merge in pairs. A point stands for 2^`halvings` events and
 * keeps their longest pause, largest size before and smallest size after, so that no spike is lost.
 *
 *     pauses 1 9 2 3, with room for two      9 3
 */
typedef struct {
    struct esc_point {
        int64_t time_ns, pause_ns, before_bytes, after_bytes;
        esc_gc_kind kind;
    } points[ESC_MAX_POINTS];
    size_t events;
    unsigned halvings;
} esc_timeline;

typedef struct {
    double events_per_point; /* NaN without events */
    esc_numbers time_ms, pause_ms, before_bytes, after_bytes;
    esc_numbers kind; /* an esc_gc_kind, or NaN for a point without a pause */
} esc_history;

void esc_timeline_add(esc_timeline *timeline, int64_t time_ns, const esc_gc_event *event);
void esc_timeline_summarise(const esc_timeline *timeline, bool has_clock, esc_history *history);

/* Figures for successive stretches of a history, as batches for significance.h. Each is empty if there are too few
 * points. The rates are only in proportion to the true ones, as a point may stand for several events. */
esc_numbers esc_history_collection_rates(const esc_history *history);
esc_numbers esc_history_allocation_rates(const esc_history *history);
/* The least that a collection left in each fifth of the second half. Unlike the mean, it has little garbage in it. */
esc_numbers esc_history_floors(const esc_history *history);

#endif
