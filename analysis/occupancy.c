#include "analysis/occupancy.h"

#include "report/document.h"

const char *const esc_pause_kind_names[] = {[ESC_GC_YOUNG] = "young", [ESC_GC_FULL] = "full", [ESC_GC_STEP] = "other"};

void esc_trend_add(esc_trend *trend, int64_t time_ns, int64_t bytes) {
    double s = (double)time_ns * 1e-9;
    trend->min_bytes = trend->count++ ? MIN(trend->min_bytes, bytes) : bytes;
    trend->max_bytes = MAX(trend->max_bytes, bytes);
    trend->last_bytes = bytes;
    trend->sum_s += s;
    trend->sum_bytes += (double)bytes;
    trend->sum_s_s += s * s;
    trend->sum_s_bytes += s * (double)bytes;
}

json_t *esc_trend_describe(const esc_trend *trend, bool has_clock) {
    if (!trend->count) return json_null();
    double n = (double)trend->count, slope = NAN;
    if (has_clock && trend->count >= 3)
        slope = trend->min_bytes == trend->max_bytes ? 0
                                                     : (n * trend->sum_s_bytes - trend->sum_s * trend->sum_bytes) /
                                                           (n * trend->sum_s_s - trend->sum_s * trend->sum_s);
    return json_pack("{sI sI sI sI so}", "min", (json_int_t)trend->min_bytes, "mean", llround(trend->sum_bytes / n),
                     "max", (json_int_t)trend->max_bytes, "last", (json_int_t)trend->last_bytes, "trend_per_s",
                     esc_json_rounded(slope));
}

static void absorb(struct esc_point *into, const struct esc_point *point) {
    if (point->pause_ns > into->pause_ns) {
        into->time_ns = point->time_ns;
        into->pause_ns = point->pause_ns;
        into->kind = point->kind;
    }
    into->before_bytes = MAX(into->before_bytes, point->before_bytes);
    /* As unsigned, an unmeasured size loses to any other. */
    into->after_bytes = (int64_t)MIN((uint64_t)into->after_bytes, (uint64_t)point->after_bytes);
}

void esc_timeline_add(esc_timeline *timeline, int64_t time_ns, const esc_gc_event *event) {
    struct esc_point *points = timeline->points;
    if (timeline->events >> timeline->halvings == ESC_TIMELINE_POINTS) {
        for (size_t i = 0; i < ESC_TIMELINE_POINTS / 2; i++) {
            points[i] = points[2 * i];
            absorb(&points[i], &points[2 * i + 1]);
        }
        timeline->halvings++;
    }
    struct esc_point point = {time_ns, event->pause_ns, event->before_bytes, event->after_bytes, event->kind};
    size_t index = timeline->events >> timeline->halvings;
    if (index << timeline->halvings == timeline->events++)
        points[index] = point;
    else
        absorb(&points[index], &point);
}

json_t *esc_timeline_describe(const esc_timeline *timeline, bool has_clock) {
    json_t *series = json_pack("{sI}", "events_per_point", (json_int_t)1 << timeline->halvings);
    for (size_t i = 0; i << timeline->halvings < timeline->events; i++) {
        const struct esc_point *point = &timeline->points[i];
        esc_json_push(series, "time_ms", has_clock ? esc_json_ms(point->time_ns) : json_null());
        esc_json_push(series, "kind",
                      point->pause_ns < 0 ? json_null() : json_string(esc_pause_kind_names[point->kind]));
        esc_json_push(series, "pause_ms", esc_json_ms(point->pause_ns));
        esc_json_push(series, "before_bytes", esc_json_quantity(point->before_bytes));
        esc_json_push(series, "after_bytes", esc_json_quantity(point->after_bytes));
    }
    return series;
}
