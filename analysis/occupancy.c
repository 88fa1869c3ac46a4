#include "analysis/occupancy.h"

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

esc_occupancy esc_trend_summarise(const esc_trend *trend, bool has_clock) {
    if (!trend->count) return (esc_occupancy){NAN, NAN, NAN, NAN, NAN};
    double n = (double)trend->count, slope = NAN;
    if (has_clock && trend->count >= 3)
        slope = trend->min_bytes == trend->max_bytes ? 0
                                                     : (n * trend->sum_s_bytes - trend->sum_s * trend->sum_bytes) /
                                                           (n * trend->sum_s_s - trend->sum_s * trend->sum_s);
    return (esc_occupancy){(double)trend->min_bytes, round(trend->sum_bytes / n), (double)trend->max_bytes,
                           (double)trend->last_bytes, slope};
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
    if (timeline->events >> timeline->halvings == ESC_MAX_POINTS) {
        for (size_t i = 0; i < ESC_MAX_POINTS / 2; i++) {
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

void esc_timeline_summarise(const esc_timeline *timeline, bool has_clock, esc_history *history) {
    *history = (esc_history){timeline->events ? exp2(timeline->halvings) : NAN};
    for (size_t i = 0; i << timeline->halvings < timeline->events; i++) {
        const struct esc_point *point = &timeline->points[i];
        esc_numbers_add(&history->time_ms, has_clock ? esc_ms(point->time_ns) : NAN);
        esc_numbers_add(&history->kind, point->pause_ns < 0 ? NAN : (double)point->kind);
        esc_numbers_add(&history->pause_ms, esc_ms(point->pause_ns));
        esc_numbers_add(&history->before_bytes, esc_quantity(point->before_bytes));
        esc_numbers_add(&history->after_bytes, esc_quantity(point->after_bytes));
    }
}

static esc_numbers rates(const esc_history *history, bool of_bytes) {
    enum { BATCHES = 10 };
    esc_numbers batches = {0};
    size_t count = history->time_ms.count;
    double after_bytes = history->after_bytes.at[0];
    for (size_t batch = 0; batch < BATCHES && count > BATCHES; batch++) {
        size_t from = (count - 1) * batch / BATCHES, to = (count - 1) * (batch + 1) / BATCHES;
        double amount = 0;
        for (size_t i = from + 1; i <= to; i++) {
            amount += of_bytes ? fmax(0, history->before_bytes.at[i] - after_bytes) : 1;
            if (!isnan(history->after_bytes.at[i])) after_bytes = history->after_bytes.at[i];
        }
        esc_numbers_add(&batches, esc_rounded(amount / (history->time_ms.at[to] - history->time_ms.at[from])));
    }
    return batches;
}

esc_numbers esc_history_collection_rates(const esc_history *history) { return rates(history, false); }

esc_numbers esc_history_allocation_rates(const esc_history *history) { return rates(history, true); }

esc_numbers esc_history_floors(const esc_history *history) {
    enum { BATCHES = 5 };
    esc_numbers sizes = {0}, floors = {0};
    for (size_t i = history->after_bytes.count / 2; i < history->after_bytes.count; i++)
        if (history->after_bytes.at[i] >= 0) esc_numbers_add(&sizes, history->after_bytes.at[i]);
    size_t batches = MIN(BATCHES, sizes.count);
    for (size_t batch = 0; batch < batches; batch++) {
        double least = INFINITY;
        for (size_t i = sizes.count * batch / batches; i < sizes.count * (batch + 1) / batches; i++)
            least = fmin(least, sizes.at[i]);
        esc_numbers_add(&floors, least);
    }
    return floors;
}
