#include "logs/findings/leak.h"

#include "analysis/significance.h"

#define MIB 1048576.0

/* The thresholds are rules of thumb, not results of theory: each comment says what its number has to tell apart.
 * tests/report/test_findings.py has logs on both sides of the verdicts. A share is of the heap's size, unless it is
 * said to be of the time. */
enum { MAX_READINGS = 1024, LEAST_TROUGHS = 3, LEAST_SIZES = 5, MOST_WINDOWS = 16, STRAINED_STREAK = 5 };

/* A full collection shows strain from a lower share than other collections, because the young spaces that it leaves
 * empty count as capacity. */
static const double nearly_full_share = ESC_NEARLY_FULL_SHARE, strained_full_gc_share = 0.4;

/* ---- Finding the troughs ---- */

esc_leak_watch esc_leak_watch_new(void) {
    return (esc_leak_watch){.sizes = {MAX_READINGS, true},
                            .troughs = {MAX_READINGS, true},
                            .marked = {MAX_READINGS, true},
                            .metaspace = {MAX_READINGS, true},
                            .strained_until_s = NAN};
}

__attribute__((noinline)) static void close_trough(esc_leak_watch *watch) {
    if (watch->has_trough && isfinite(watch->trough.value)) esc_readings_add(&watch->troughs, watch->trough);
}

/* Near its limit, a collector that pauses gives up its young collections, and a concurrent one leaves the heap full. */
static void hear_strain(esc_leak_watch *watch, const esc_log_event *told) {
    const esc_gc_event *event = &told->event;
    if (event->kind == ESC_GC_YOUNG) {
        watch->has_young = true;
        if (event->after_bytes < event->before_bytes - event->before_bytes / 10) watch->strained = 0;
    } else if (event->kind == ESC_GC_FULL || (told->type == ESC_LOG_CYCLE && told->heap_limit_bytes > 0)) {
        double share = (double)event->after_bytes / esc_quantity(esc_room_bytes(told));
        bool is_asked = told->signs & ESC_SIGNS_NOT_FOR_ROOM;
        bool is_strained = event->kind == ESC_GC_FULL ? watch->has_young && !is_asked && share >= strained_full_gc_share
                                                      : share >= nearly_full_share;
        watch->strained = is_strained ? watch->strained + 1 : 0;
        if (watch->strained == 1) watch->streak_since_s = (double)event->start_ns / 1e9;
        if (watch->strained < STRAINED_STREAK) return;
        watch->strained_since_s = watch->streak_since_s;
        watch->strained_until_s = (double)event->start_ns / 1e9;
    }
}

void esc_leak_hear(esc_leak_watch *watch, const esc_log_event *told, esc_reach reached) {
    const esc_gc_event *event = &told->event;
    if (told->spaces && told->spaces->told >> ESC_SPACE_METASPACE & 1 && event->start_ns >= 0)
        esc_readings_add(&watch->metaspace,
                         (esc_reading){(double)event->start_ns * 1e-9, (double)told->spaces->bytes[ESC_SPACE_METASPACE],
                                       told->file, told->line});
    hear_strain(watch, told);
    if (reached != ESC_LEAVES_OLD_GARBAGE) {
        close_trough(watch);
        watch->has_trough = true;
        watch->trough.value = INFINITY;
        watch->trough_is_settled = reached == ESC_FREES_OLD_GARBAGE;
    }
    if (event->after_bytes < 0) return;
    watch->has_cycles |= told->type == ESC_LOG_CYCLE;
    watch->lacks_clock |= event->start_ns < 0;
    watch->limit_bytes = told->heap_limit_bytes;
    watch->capacity_bytes = MAX(watch->capacity_bytes, esc_firm_capacity(told));
    double grown_bytes = (double)event->before_bytes - watch->latest.value;
    esc_reading reading = {(double)event->start_ns * 1e-9, (double)event->after_bytes, told->file, told->line,
                           watch->latest.allocated_bytes + (grown_bytes > 0 ? grown_bytes : 0)};
    watch->latest = reading;
    esc_readings_add(&watch->sizes, reading);
    if (reading.value < watch->trough.value) watch->trough = reading;
    reading.value = (double)told->live_bytes;
    if (told->live_bytes >= 0) esc_readings_add(&watch->marked, reading);
}

/* A trough that is far above one soon after it held garbage. So, most likely, does a leap that nothing follows. */
static void drop_spikes(esc_readings *troughs) {
    enum { LOOKAHEAD = 4, ENOUGH = 6 };
    /* The last troughs have no later ones to show them up, so they are dropped on weaker evidence, at a higher bar. */
    const double spike_ratio = 1.15, last_leap_ratio = 1.25;
    size_t kept = 0;
    for (size_t i = 0; i < troughs->count; i++) {
        double later = INFINITY, value = troughs->at[i].value;
        for (size_t j = i + 1; j <= i + LOOKAHEAD && j < troughs->count; j++) later = fmin(later, troughs->at[j].value);
        bool is_last_leap =
            i + 2 >= troughs->count && kept >= ENOUGH && value > last_leap_ratio * troughs->at[kept - 1].value;
        if (value <= spike_ratio * later + 2 * MIB && !is_last_leap) troughs->at[kept++] = troughs->at[i];
    }
    troughs->count = kept;
}

/* Near its limit the heap levels off, and the program slows or dies. The leak shows in what came before. */
static void drop_ceiling(esc_readings *troughs) {
    double highest = 0;
    size_t peak = 0;
    for (size_t i = 0; i < troughs->count; i++)
        if (troughs->at[i].value >= highest) highest = troughs->at[peak = i].value;
    while (peak && troughs->at[peak - 1].value >= nearly_full_share * highest) peak--;
    troughs->count = MIN(troughs->count, peak + 1);
}

static void drop_after(esc_readings *troughs, double time_s) {
    while (troughs->count > LEAST_TROUGHS && troughs->at[troughs->count - 1].time_s > time_s) troughs->count--;
}

/* ---- Fitting a line ---- */

typedef struct {
    esc_reading at[MOST_WINDOWS];
    size_t count;
} envelope;

/* The least reading in each of several windows of the time from `start_s`, or of the last `fewest` readings if those
 * reach further back. Some troughs still hold garbage, and none is below the live heap. */
static envelope lower_envelope(const esc_readings *readings, double start_s, size_t fewest) {
    const esc_reading *at = readings->at;
    size_t from = readings->count - MIN(fewest, readings->count);
    while (from && at[from - 1].time_s >= start_s) from--;

    envelope lower = {0};
    double span_s = at[readings->count - 1].time_s - at[from].time_s, last_window = -1;
    for (size_t i = from; i < readings->count; i++) {
        double window =
            fmin(MOST_WINDOWS - 1, fmax(0, floor(MOST_WINDOWS * (at[i].time_s - at[from].time_s) / span_s)));
        if (window > last_window) lower.at[lower.count++] = at[i];
        last_window = fmax(last_window, window);
        if (at[i].value < lower.at[lower.count - 1].value) lower.at[lower.count - 1] = at[i];
    }
    return lower;
}

static double median(double *values, size_t count) {
    if (!count) return 0;
    qsort(values, count, sizeof *values, esc_by_leading_double);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

typedef struct {
    esc_reading first, last; /* the end points, moved onto the line */
    size_t count;
    double slope, growth_bytes; /* a second, and from first to last */
    double squares, scatter;    /* of the residuals: their sum, and the standard deviation */
    double least;               /* of the points */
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
        fitted.least = i ? fmin(fitted.least, points->at[i].value) : points->at[i].value;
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
    fitted.scatter = fmax(sqrt(fitted.squares / fmax(1, (double)count - 2)), MIB / 2); /* no finer than logs round */
    fitted.error = fitted.scatter / sqrt(spread);
    fitted.t = fitted.slope / fitted.error;
    return fitted;
}

/* ---- Judging ---- */

/* Any program's heap drifts by a few percent. */
static const double drift_share = 0.05;

/* Logs round to a MiB, and ZGC to two, so a smaller rise than three may be none. */
static bool grows(const line *fitted) {
    return fitted->growth_bytes >= fmax(3 * MIB, drift_share * fitted->last.value);
}

/* The bar is higher than a t test's, because neighbouring troughs are correlated. */
static bool is_clear(const line *fitted) { return grows(fitted) && fitted->t >= 3 + 9 / ((double)fitted->count - 2); }

/* Whether the scatter leaves no room for a rise of a fifth. To find no trend in noise is not to show that there is
 * none. */
static bool is_level(const line *fitted) {
    double errors = 2 + 3 / ((double)fitted->count - 2); /* about Student's t */
    double doubt_bytes = errors * fitted->error * (fitted->last.time_s - fitted->first.time_s);
    return fitted->growth_bytes + doubt_bytes < fmax(4 * MIB, fitted->last.value / 5);
}

/* Whether the troughs go on rising, or rise and then level off as a cache's do. The straight line is set against lines
 * that bend to a plateau at each sixteenth of the time, in a likelihood-ratio test. The evidence is how much better the
 * straight line fits, in variances; it is negative where the bent one fits better.
 *
 * A long plateau looks very unlike a straight line, so the straight line has to win clearly. A short one looks much
 * like it, and may fit better by chance, so there the straight line is allowed to lose a little:
 *
 *     the plateau's share of the time    under 25%     25%    42%    62% or more
 *     the evidence needed                not tested    -3.4   0      4
 */
static bool keeps_rising(const envelope *points, const line *straight) {
    enum { KNEES = 16, CLEAR_EVIDENCE = 4, EVIDENCE_PER_SHARE = 20 }; /* 4 is about chi-squared's 95% point, 3.84 */
    const double shortest_plateau_share = 0.25, even_plateau_share = 0.42;
    double span_s = straight->last.time_s - straight->first.time_s;
    for (int knee = 1; knee < KNEES; knee++) {
        double plateau_share = 1 - (double)knee / KNEES;
        line bent = fit(points, straight->last.time_s - plateau_share * span_s);
        /* Without a floor, very regular troughs would make a bend that is within the drift look certain. */
        double scatter = fmax(fmin(bent.scatter, straight->scatter), drift_share / 2 * straight->last.value);
        double evidence = (bent.squares - straight->squares) / pow(scatter, 2);
        double needed = fmin(CLEAR_EVIDENCE, EVIDENCE_PER_SHARE * (plateau_share - even_plateau_share));
        if (plateau_share >= shortest_plateau_share && evidence < needed) return false;
    }
    return true;
}

/* A load that comes and goes also ends some logs on a rise, but it fell before it rose. */
static bool was_higher(const esc_readings *troughs, const line *fitted) {
    envelope all = lower_envelope(troughs, -INFINITY, 1);
    double halfway = fitted->first.value + fitted->growth_bytes / 2;
    size_t higher = 0;
    for (size_t i = 0; i < all.count; i++)
        higher += all.at[i].time_s <= fitted->first.time_s && all.at[i].value > halfway;
    return higher > all.count / 12;
}

static esc_leak described(esc_heap_course course, const line *fitted) {
    esc_leak leak = {course, fitted->first, fitted->last, .bytes_per_s = fitted->slope};
    /* A line through a rise that bends starts below any size that there was. */
    leak.first.value = fmax(leak.first.value, fitted->least);
    leak.last.value = fmax(leak.last.value, fitted->least);
    return leak;
}

/* Two lines are fitted: the whole, from when the program has warmed up, and the tail, which shows whether a rise is
 * still going on. These are the shares of the time at which they start. */
static const double warm_up_share = 0.2, tail_start_share = 0.6;
/* A pace is the tail's slope as a share of the whole's. A rise under `small_rise_share` is easily a cache's, and has to
 * keep nearly all its pace. A larger one may bend to half. To count as stopped, even the steepest tail that the scatter
 * allows has to be clearly slower than the whole. */
static const double small_rise_share = 0.15, kept_pace = 0.8, bent_pace = 0.5, stopped_pace = 0.7;

static esc_leak judge_rise(const esc_readings *troughs, double start_s, double least_rise_bytes, bool has_filled) {
    if (troughs->count < LEAST_TROUGHS) return (esc_leak){ESC_HEAP_TOO_FEW};
    double span_s = troughs->at[troughs->count - 1].time_s - start_s;
    envelope points = lower_envelope(troughs, start_s + warm_up_share * span_s, LEAST_TROUGHS + 1);
    envelope last_points = lower_envelope(troughs, start_s + tail_start_share * span_s,
                                          troughs->count < 12 ? LEAST_TROUGHS : LEAST_TROUGHS + 1);
    line whole = fit(&points, INFINITY), tail = fit(&last_points, INFINITY);
    if (has_filled) {
        bool rose_until_full = grows(&whole) && whole.t >= 3 && tail.slope + tail.error > whole.slope / 3;
        return described(rose_until_full ? ESC_HEAP_LEAKS : ESC_HEAP_UNCLEAR, &whole);
    }

    bool tail_rises = tail.count >= 6 && tail.growth_bytes >= least_rise_bytes && is_clear(&tail) &&
                      keeps_rising(&last_points, &tail);
    bool began_late = tail_rises && tail.slope > 2 * whole.slope && tail.growth_bytes > tail.last.value / 5;
    if (began_late && !was_higher(troughs, &tail)) return described(ESC_HEAP_LEAKS, &tail);
    /* Many caches fill ever more slowly, so a small rise has to keep its pace. */
    bool is_fading = whole.growth_bytes < small_rise_share * whole.last.value && tail.slope < kept_pace * whole.slope;
    /* As the heap fills, collections come sooner and leave less garbage, which bends a leak's line too. */
    bool only_bends = tail_rises && tail.slope > bent_pace * whole.slope;
    if (is_clear(&whole) && whole.growth_bytes >= least_rise_bytes && !is_fading &&
        (only_bends || keeps_rising(&points, &whole)))
        return described(was_higher(troughs, &whole) ? ESC_HEAP_UNCLEAR : ESC_HEAP_LEAKS, &whole);

    bool rose = grows(&whole) && whole.t >= 2;
    bool has_stopped =
        is_level(&tail) && !grows(&tail) && tail.t < 2 && tail.slope + 2 * tail.error <= stopped_pace * whole.slope;
    bool is_steady = rose ? has_stopped : (is_level(&whole) || is_level(&tail)) && !is_clear(&tail);
    return described(is_steady ? ESC_HEAP_STEADY : ESC_HEAP_UNCLEAR, &tail);
}

static void swap_axes(esc_reading *reading) {
    double time_s = reading->time_s;
    reading->time_s = reading->allocated_bytes;
    reading->allocated_bytes = time_s;
}

/* A leak most often keeps a share of each request, so it is straight against the bytes allocated, however the load or
 * the machine's speed has varied. A program that has allocated little more than it holds may just be loading. */
static esc_leak judge_by_bytes(esc_readings *troughs, double least_rise_bytes) {
    enum { LEAST_TURNOVER = 10 };
    const esc_reading *last = &troughs->at[troughs->count - 1];
    if (last->allocated_bytes < LEAST_TURNOVER * fmax(MIB, last->value)) return (esc_leak){ESC_HEAP_UNCLEAR};
    for (size_t i = 0; i < troughs->count; i++) swap_axes(&troughs->at[i]);
    esc_leak leak = judge_rise(troughs, 0, least_rise_bytes, false);
    for (size_t i = 0; i < troughs->count; i++) swap_axes(&troughs->at[i]);
    leak.leaked_share = leak.bytes_per_s;
    leak.bytes_per_s *=
        (leak.last.time_s - leak.first.time_s) / (leak.last.allocated_bytes - leak.first.allocated_bytes);
    swap_axes(&leak.first);
    swap_axes(&leak.last);
    return leak;
}

static esc_leak judge_troughs(const esc_leak_watch *watch, esc_readings *troughs, bool has_filled) {
    drop_spikes(troughs);
    if (troughs->count < LEAST_TROUGHS) return (esc_leak){watch->lacks_clock ? ESC_HEAP_NO_CLOCK : ESC_HEAP_TOO_FEW};
    /* What a concurrent cycle leaves holds all that was allocated during it, in whole pages. */
    double least_rise_bytes = watch->has_cycles && troughs != &watch->marked ? 8 * MIB : 0;
    esc_leak by_time = watch->lacks_clock
                           ? (esc_leak){ESC_HEAP_NO_CLOCK}
                           : judge_rise(troughs, watch->sizes.at[0].time_s, least_rise_bytes, has_filled);
    if (by_time.course == ESC_HEAP_LEAKS || by_time.course == ESC_HEAP_STEADY) return by_time;
    esc_leak by_bytes = judge_by_bytes(troughs, least_rise_bytes);
    if (watch->lacks_clock) by_bytes.bytes_per_s = NAN;
    return by_bytes.course == ESC_HEAP_LEAKS || by_bytes.course == ESC_HEAP_STEADY ? by_bytes : by_time;
}

/* Every size is at least the live heap, so sizes that hold steady rule a leak out. */
static esc_leak judge_sizes(const esc_readings *sizes) {
    if (sizes->count < LEAST_SIZES) return (esc_leak){ESC_HEAP_TOO_FEW};
    envelope points =
        lower_envelope(sizes, (sizes->at[0].time_s + sizes->at[sizes->count - 1].time_s) / 2, LEAST_SIZES);
    line fitted = fit(&points, INFINITY);
    const double rounding_bytes = 1.5 * MIB; /* two sizes that round to a MiB may differ by one without any rise */
    bool grows_for_its_size = fitted.growth_bytes >= fmax(rounding_bytes, fitted.last.value / 4);
    if (grows(&fitted) || grows_for_its_size) return described(ESC_HEAP_UNCOLLECTED, &fitted);
    /* A fall is an old collection's doing, and may hide any rise. */
    fitted.growth_bytes = fabs(fitted.growth_bytes);
    return described(is_level(&fitted) ? ESC_HEAP_STEADY : ESC_HEAP_UNCLEAR, &fitted);
}

/* The leak, if there is one, shows in what came before the heap was full. */
static esc_leak judge_full(const esc_leak_watch *watch, esc_readings *troughs, bool is_strained, bool is_futile) {
    double start_s = watch->sizes.at[0].time_s, end_s = watch->latest.time_s;
    /* The slack keeps the troughs of the first moments of strain, which are the top of the rise. */
    const double long_strain_share = 0.4, slack_s = 0.5;
    /* A heap that has long been nearly full, with the program still running, may hold a cache that only just fits. */
    if (!is_futile && end_s - watch->strained_since_s > long_strain_share * (end_s - start_s))
        return (esc_leak){ESC_HEAP_FULL};
    if (is_strained)
        drop_after(troughs, watch->strained_since_s + slack_s);
    else
        drop_ceiling(troughs);
    esc_leak leak = judge_troughs(watch, troughs, is_futile);
    return leak.course == ESC_HEAP_LEAKS ? leak : (esc_leak){ESC_HEAP_FULL};
}

static bool is_recent(const esc_leak_watch *watch, double time_s) {
    return watch->sizes.count &&
           watch->latest.time_s - time_s < (watch->latest.time_s - watch->sizes.at[0].time_s) / 10;
}

static esc_leak judge(esc_leak_watch *watch, bool is_futile) {
    esc_readings *troughs = watch->marked.seen > watch->troughs.seen / 2 ? &watch->marked : &watch->troughs;
    if (!watch->sizes.count) return (esc_leak){ESC_HEAP_NO_SIZES};
    if (watch->lacks_clock) return judge_troughs(watch, troughs, false);
    bool is_strained = is_recent(watch, watch->strained_until_s);
    bool is_short = watch->latest.time_s - watch->sizes.at[0].time_s < ESC_LEAK_LEAST_S;
    if (is_short && !is_futile) return (esc_leak){ESC_HEAP_TOO_SHORT};
    if (is_strained || is_futile) return judge_full(watch, troughs, is_strained, is_futile);

    esc_leak leak = judge_troughs(watch, troughs, false);
    /* Troughs say nothing of the time since they ended, once that is over `stale_share` of the time that they cover.
     * The latest size is at least the live heap, so under a leak it cannot be much below the line. */
    const double stale_share = 0.6, least_share_of_line = 0.9;
    double unseen_s = troughs->count ? watch->latest.time_s - troughs->at[troughs->count - 1].time_s : 0;
    bool is_stale =
        troughs->count && unseen_s > stale_share * (troughs->at[troughs->count - 1].time_s - troughs->at[0].time_s);
    bool two_rose = troughs->count == 2 && !is_stale && troughs->at[1].value > (1 + drift_share) * troughs->at[0].value;
    if (leak.course == ESC_HEAP_TOO_FEW || is_stale) leak = judge_sizes(&watch->sizes);
    if (leak.course == ESC_HEAP_STEADY && two_rose) leak.course = ESC_HEAP_UNCLEAR;
    if (leak.course == ESC_HEAP_LEAKS &&
        watch->latest.value < least_share_of_line * (leak.last.value + leak.bytes_per_s * unseen_s / 2))
        leak.course = ESC_HEAP_UNCLEAR; /* the heap has since been smaller than such a leak allows */
    double room_bytes = (double)MAX(watch->limit_bytes, watch->capacity_bytes);
    if (leak.course == ESC_HEAP_STEADY && room_bytes > 0 && leak.last.value >= nearly_full_share * room_bytes)
        leak.course = ESC_HEAP_FULL; /* it had no room to rise */
    return leak;
}

/* Some logs tell of metaspace only when it causes a full collection, which happens a few times in any large program's
 * start. So the readings have to be many, and to go on into the second half of the log. */
esc_leak esc_leak_judge_metaspace(esc_leak_watch *watch, bool ran_out) {
    esc_readings *sizes = &watch->metaspace;
    if (!sizes->count) return (esc_leak){ESC_HEAP_NO_SIZES};
    double start_s = sizes->at[0].time_s, span_s = sizes->at[sizes->count - 1].time_s - start_s;
    if (span_s < ESC_LEAK_LEAST_S && !ran_out) return (esc_leak){ESC_HEAP_TOO_SHORT};
    drop_spikes(sizes);
    if (sizes->count < LEAST_SIZES || span_s < (watch->latest.time_s - start_s) / 2)
        return (esc_leak){ESC_HEAP_TOO_FEW};
    const double least_rise_bytes = 8 * MIB; /* as code warms up, it loads classes and gathers profiles */
    return judge_rise(sizes, start_s, ran_out ? least_rise_bytes / 2 : least_rise_bytes, false);
}

esc_leak esc_leak_conclude(esc_leak_watch *watch, double last_full_s) {
    /* The log may have ended before the last marking's garbage was freed. Sizes that rise again show that it had. */
    if (watch->trough_is_settled || watch->latest.value > watch->trough.value) close_trough(watch);
    size_t troughs = watch->troughs.seen;
    bool is_futile = is_recent(watch, last_full_s);
    esc_leak leak = judge(watch, is_futile);
    leak.troughs = troughs;
    leak.limit_is_stated = watch->limit_bytes > 0;
    leak.limit_bytes = leak.limit_is_stated        ? (double)watch->limit_bytes
                       : watch->capacity_bytes > 0 ? (double)watch->capacity_bytes
                                                   : NAN;
    leak.left_s = (leak.limit_bytes - leak.last.value) / leak.bytes_per_s - (watch->latest.time_s - leak.last.time_s);
    if (leak.left_s < 0 || is_futile) leak.left_s = 0;
    esc_readings_clear(&watch->sizes);
    esc_readings_clear(&watch->troughs);
    esc_readings_clear(&watch->marked);
    esc_readings_clear(&watch->metaspace);
    *watch = esc_leak_watch_new();
    return leak;
}
