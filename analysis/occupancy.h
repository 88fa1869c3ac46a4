/* analysis/occupancy.h: what the heap held over time, in constant memory however many collections there are.
 * All of it starts zeroed. */
#ifndef ESC_ANALYSIS_OCCUPANCY_H
#define ESC_ANALYSIS_OCCUPANCY_H

#include "gc/heap.h"

#include <jansson.h>

extern const char *const esc_pause_kind_names[]; /* by esc_gc_kind */

/* A running least-squares line through heap sizes. */
typedef struct {
    int64_t count, min_bytes, max_bytes, last_bytes;
    double sum_s, sum_bytes, sum_s_s, sum_s_bytes;
} esc_trend;

void esc_trend_add(esc_trend *trend, int64_t time_ns, int64_t bytes);
/* { min, mean, max, last, trend_per_s }, or null without sizes. */
json_t *esc_trend_describe(const esc_trend *trend, bool has_clock);

enum { ESC_TIMELINE_POINTS = 200 };

/* A point stands for 2^`halvings` events and keeps their extremes, so that no spike is lost. */
typedef struct {
    struct esc_point {
        int64_t time_ns, pause_ns, before_bytes, after_bytes;
        esc_gc_kind kind;
    } points[ESC_TIMELINE_POINTS];
    size_t events;
    unsigned halvings;
} esc_timeline;

void esc_timeline_add(esc_timeline *timeline, int64_t time_ns, const esc_gc_event *event);
/* { events_per_point, time_ms: [], kind: [], pause_ms: [], before_bytes: [], after_bytes: [] } */
json_t *esc_timeline_describe(const esc_timeline *timeline, bool has_clock);

#endif
