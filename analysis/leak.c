#include "analysis/leak.h"

#include <string.h>

#define MIB 1048576.0

enum { MAX_READINGS = 1024, LEAST_TROUGHS = 3, LEAST_SIZES = 5, MOST_WINDOWS = 16 };

/* ---- Finding the troughs ---- */

esc_leak_watch esc_leak_watch_new(void) {
    return (esc_leak_watch){.sizes = {MAX_READINGS, true}, .troughs = {MAX_READINGS, true}};
}

typedef enum {
    LEAVES_OLD_GARBAGE,
    FINDS_OLD_GARBAGE, /* marking has ended, and the events that follow free what it found */
    FREES_OLD_GARBAGE,
} reach;

static reach reach_of(const esc_log_event *told) {
    const char *cause = told->event.cause;
    if (told->event.kind == ESC_GC_YOUNG) return LEAVES_OLD_GARBAGE;
    if (told->event.kind == ESC_GC_FULL) return FREES_OLD_GARBAGE;
    /* Shenandoah's cleanups belong to the marking before them, which says what generation it was of. */
    if (told->type == ESC_LOG_CYCLE)
        return strstr(cause, "Minor") || strstr(cause, "cleanup") ? LEAVES_OLD_GARBAGE : FREES_OLD_GARBAGE;
    if (strstr(cause, "Young")) return LEAVES_OLD_GARBAGE;
    if (strstr(cause, "mark termination") || strstr(cause, "Degenerated")) return FREES_OLD_GARBAGE;
    return strcasestr(cause, "remark") || strstr(cause, "Final Mark") ? FINDS_OLD_GARBAGE : LEAVES_OLD_GARBAGE;
}

static void close_trough(esc_leak_watch *watch) {
    if (watch->has_trough && isfinite(watch->trough.value)) esc_readings_add(&watch->troughs, watch->trough);
}

void esc_leak_hear(esc_leak_watch *watch, const esc_log_event *told) {
    const esc_gc_event *event = &told->event;
    reach reached = reach_of(told);
    if (reached != LEAVES_OLD_GARBAGE) {
        close_trough(watch);
        watch->has_trough = true;
        watch->trough.value = INFINITY;
        watch->trough_is_settled = reached == FREES_OLD_GARBAGE;
    }
    if (event->after_bytes < 0) return;
    watch->lacks_clock |= event->start_ns < 0;
    watch->limit_bytes = told->heap_limit_bytes;
    watch->capacity_bytes = MAX(watch->capacity_bytes, event->capacity_bytes);
    watch->latest = (esc_reading){(double)event->start_ns / 1e9, (double)event->after_bytes, told->file, told->line};
    esc_readings_add(&watch->sizes, watch->latest);
    if (watch->latest.value < watch->trough.value) watch->trough = watch->latest;
}

/* A trough that is far above one soon after it held garbage. So, most likely, does a leap that nothing follows. */
static void drop_spikes(esc_readings *troughs) {
    enum { LOOKAHEAD = 4, ENOUGH = 6 };
    size_t kept = 0;
    for (size_t i = 0; i < troughs->count; i++) {
        double later = INFINITY, value = troughs->at[i].value;
        for (size_t j = i + 1; j <= i + LOOKAHEAD && j < troughs->count; j++) later = fmin(later, troughs->at[j].value);
        bool is_last_leap = i + 2 >= troughs->count && kept >= ENOUGH && value > 1.25 * troughs->at[kept - 1].value;
        if (value <= 1.15 * later + 2 * MIB && !is_last_leap) troughs->at[kept++] = troughs->at[i];
    }
    troughs->count = kept;
}

/* Near its limit the heap levels off, and the program slows or dies. The leak shows in what came before. */
static void drop_ceiling(esc_readings *troughs) {
    double highest = 0;
    size_t peak = 0;
    for (size_t i = 0; i < troughs->count; i++)
        if (troughs->at[i].value >= highest) highest = troughs->at[peak = i].value;
    while (peak && troughs->at[peak - 1].value >= 0.85 * highest) peak--;
    troughs->count = MIN(troughs->count, peak + 1);
}

/* ---- Fitting a line ---- */

typedef struct {
    esc_reading at[MOST_WINDOWS];
    size_t count;
} envelope;

/* The least reading in each of several windows over the last `share` of the time, or over the last `fewest` readings
 * if those reach further back. Some troughs still hold garbage, and none is below the live heap. */
static envelope lower_envelope(const esc_readings *readings, double share, size_t fewest) {
    const esc_reading *at = readings->at;
    size_t from = readings->count - MIN(fewest, readings->count);
    double end_s = at[readings->count - 1].time_s, start_s = end_s - share * (end_s - at[0].time_s);
    while (from && at[from - 1].time_s >= start_s) from--;

    size_t count = readings->count - from;
    envelope lower = {.count = MIN(MOST_WINDOWS, count)};
    for (size_t window = 0; window < lower.count; window++) {
        lower.at[window].value = INFINITY;
        for (size_t i = from + count * window / lower.count; i < from + count * (window + 1) / lower.count; i++)
            if (at[i].value < lower.at[window].value) lower.at[window] = at[i];
    }
    return lower;
}

static int by_value(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values, size_t count) {
    if (!count) return 0;
    qsort(values, count, sizeof *values, by_value);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

typedef struct {
    esc_reading first, last; /* the end points, moved onto the line */
    size_t count;
    double slope, growth_bytes; /* a second, and from first to last */
    double squares;             /* of the residuals */
    double error, t;            /* the slope's standard error, and the slope over that */
} line;

/* The Theil-Sen line, whose slope is the median of the slopes between all pairs of points. Time stops at `until_s`,
 * which makes it a line that rises and then holds level. */
static line fit(const envelope *points, double until_s) {
    double x[MOST_WINDOWS] = {0}, values[MOST_WINDOWS * MOST_WINDOWS / 2] = {0}, mean_x = 0, spread = 0;
    size_t count = points->count, pairs = 0;
    line fitted = {points->at[0], points->at[count - 1], count};
    for (size_t i = 0; i < count; i++) {
        x[i] = fmin(points->at[i].time_s, until_s);
        mean_x += x[i] / (double)count;
        for (size_t j = 0; j < i; j++)
            if (x[i] > x[j]) values[pairs++] = (points->at[i].value - points->at[j].value) / (x[i] - x[j]);
    }
    fitted.slope = median(values, pairs);
    fitted.growth_bytes = fitted.slope * (x[count - 1] - x[0]);

    for (size_t i = 0; i < count; i++) values[i] = points->at[i].value - fitted.slope * x[i];
    double intercept = median(values, count);
    fitted.first.value = intercept + fitted.slope * x[0];
    fitted.last.value = intercept + fitted.slope * x[count - 1];
    for (size_t i = 0; i < count; i++) {
        fitted.squares += pow(values[i] - intercept, 2);
        spread += pow(x[i] - mean_x, 2);
    }
    double scatter = fmax(sqrt(fitted.squares / fmax(1, (double)count - 2)), MIB / 2); /* no finer than logs round */
    fitted.error = scatter / sqrt(spread);
    fitted.t = fitted.slope / fitted.error;
    return fitted;
}

static line fit_last(const esc_readings *readings, double share, size_t fewest) {
    envelope points = lower_envelope(readings, share, fewest);
    return fit(&points, INFINITY);
}

/* ---- Judging ---- */

/* Logs round to a MiB, ZGC to two, and any program drifts by a few percent. */
static bool grows(const line *fitted) { return fitted->growth_bytes >= fmax(3 * MIB, 0.05 * fitted->last.value); }

/* The bar is higher than a t test's, because neighbouring troughs are correlated. */
static bool is_clear(const line *fitted) { return grows(fitted) && fitted->t >= 3 + 9 / ((double)fitted->count - 2); }

/* Whether a line that ends in a plateau of two or more steps fits much better than a straight one. */
static bool levels_off(const envelope *points, const line *straight) {
    for (size_t knee = 1; knee + 2 < points->count; knee++)
        if (fit(points, points->at[knee].time_s).squares < 0.6 * straight->squares) return true;
    return false;
}

/* A load that comes and goes also ends some logs on a rise, but not at a new height. */
static bool was_higher(const esc_readings *troughs, const line *fitted) {
    envelope all = lower_envelope(troughs, 1, 0);
    size_t higher = 0;
    for (size_t i = 0; i < all.count; i++)
        higher +=
            all.at[i].time_s < fitted->first.time_s && all.at[i].value > fitted->last.value - fitted->growth_bytes / 4;
    return higher > all.count / 8;
}

static esc_leak described(esc_heap_course course, const line *fitted) {
    return (esc_leak){course, fitted->first, fitted->last, .bytes_per_s = fitted->slope};
}

/* The first quarter is left out, as the program's warming up. */
static esc_leak judge_troughs(const esc_readings *troughs, bool has_filled) {
    envelope points = lower_envelope(troughs, 0.75, LEAST_TROUGHS + 1);
    line whole = fit(&points, INFINITY), tail = fit_last(troughs, 0.4, MAX(2, MIN(troughs->count / 3, 4)));
    if (has_filled) return described(grows(&whole) && whole.t >= 3 ? ESC_HEAP_LEAKS : ESC_HEAP_UNCLEAR, &whole);

    bool began_late = tail.count >= 6 && is_clear(&tail) && tail.slope > 2 * whole.slope;
    if (began_late && tail.growth_bytes > tail.last.value / 5 && !was_higher(troughs, &tail))
        return described(ESC_HEAP_LEAKS, &tail);
    /* Many caches fill ever more slowly, so a small rise has to keep its pace. */
    bool is_fading = whole.growth_bytes < 0.15 * whole.last.value && tail.slope < 0.8 * whole.slope;
    bool has_stopped = is_fading || tail.slope < whole.slope / 3 || tail.slope + tail.error < 0.6 * whole.slope ||
                       levels_off(&points, &whole);
    if (is_clear(&whole) && !has_stopped)
        return described(was_higher(troughs, &whole) ? ESC_HEAP_UNCLEAR : ESC_HEAP_LEAKS, &whole);
    bool rose = grows(&whole) && whole.t >= 2;
    bool may_keep_pace = tail.slope + 2 * tail.error > 0.7 * whole.slope;
    bool may_rise = rose ? grows(&tail) || may_keep_pace : is_clear(&tail);
    return described(may_rise ? ESC_HEAP_UNCLEAR : ESC_HEAP_STEADY, &tail);
}

/* Every size is at least the live heap, so sizes that hold steady rule a leak out. */
static esc_leak judge_sizes(const esc_readings *sizes) {
    if (sizes->count < LEAST_SIZES) return (esc_leak){ESC_HEAP_TOO_FEW};
    line fitted = fit_last(sizes, 0.5, LEAST_SIZES);
    bool grows_for_its_size = fitted.growth_bytes >= fmax(1.5 * MIB, fitted.last.value / 4);
    return described(grows(&fitted) || grows_for_its_size ? ESC_HEAP_UNCOLLECTED : ESC_HEAP_STEADY, &fitted);
}

static esc_leak judge(esc_leak_watch *watch, bool has_filled) {
    esc_readings *troughs = &watch->troughs;
    if (!watch->sizes.count) return (esc_leak){ESC_HEAP_NO_SIZES};
    if (watch->lacks_clock) return (esc_leak){ESC_HEAP_NO_CLOCK};

    if (has_filled) drop_ceiling(troughs);
    drop_spikes(troughs);
    esc_leak leak = troughs->count >= LEAST_TROUGHS ? judge_troughs(troughs, has_filled) : (esc_leak){ESC_HEAP_TOO_FEW};
    if (has_filled) return leak.course == ESC_HEAP_LEAKS ? leak : (esc_leak){ESC_HEAP_FULL};
    if (watch->latest.time_s - watch->sizes.at[0].time_s < ESC_LEAK_LEAST_S) return (esc_leak){ESC_HEAP_TOO_SHORT};

    /* Troughs that ended long ago say nothing of the time since. */
    double unseen_s = troughs->count ? watch->latest.time_s - troughs->at[troughs->count - 1].time_s : 0;
    bool is_stale = troughs->count && unseen_s > 0.6 * (leak.last.time_s - troughs->at[0].time_s);
    if (leak.course == ESC_HEAP_TOO_FEW || is_stale) leak = judge_sizes(&watch->sizes);
    if (leak.course == ESC_HEAP_LEAKS &&
        watch->latest.value < 0.9 * (leak.last.value + leak.bytes_per_s * unseen_s / 2))
        leak.course = ESC_HEAP_UNCLEAR; /* the heap has since been smaller than such a leak allows */
    return leak;
}

esc_leak esc_leak_conclude(esc_leak_watch *watch, double last_full_s) {
    /* The log may have ended before the last marking's garbage was freed. Sizes that rise again show that it had. */
    if (watch->trough_is_settled || watch->latest.value > watch->trough.value) close_trough(watch);
    size_t troughs = watch->troughs.seen;
    bool has_filled = watch->sizes.count &&
                      watch->latest.time_s - last_full_s <= (watch->latest.time_s - watch->sizes.at[0].time_s) / 10;
    esc_leak leak = judge(watch, has_filled);
    leak.troughs = troughs;
    leak.limit_is_stated = watch->limit_bytes > 0;
    leak.limit_bytes = leak.limit_is_stated        ? (double)watch->limit_bytes
                       : watch->capacity_bytes > 0 ? (double)watch->capacity_bytes
                                                   : NAN;
    leak.left_s = (leak.limit_bytes - leak.last.value) / leak.bytes_per_s - (watch->latest.time_s - leak.last.time_s);
    if (leak.left_s < 0 || has_filled) leak.left_s = 0;
    esc_readings_clear(&watch->sizes);
    esc_readings_clear(&watch->troughs);
    *watch = esc_leak_watch_new();
    return leak;
}
