/* analysis/metrics.c: counts compare exactly. A time has changed only if it is past the threshold and its confidence
 * interval leaves out zero, and it is the same only if that interval is narrow. Testing many metrics would multiply
 * the false alarms, so, as in Bonferroni's correction, they share one allowance of 5%.
 *
 *     +12%, from +4% to +21%      worse
 *     +12%, from -3% to +29%      unknown: too noisy to tell
 *     +1%, from -20% to +27%      unknown, likewise
 *     +3%, from +2% to +4%        same: real, but under the threshold of 5%
 */
#include "analysis/metrics.h"

#include <stddef.h>
#include <string.h>

#define MIB 1048576.0
#define MAX_LENGTH_RATIO 1.1     /* past this, the totals of logs are shown as rates */
#define NARROW_PERCENT 5.0       /* an interval that reaches no further than this, each way, can show "the same" */
#define JITTER_MS 0.002          /* how much the shortest pauses of one program differ from process to process */
#define WIDEST_INTERVAL 10.0     /* the ratio of its ends, past which an interval tells a reader nothing */
#define LEAST_BYTES_CHANGE 0.001 /* that runs of different lengths can show, as a share of the bytes */
#define RARE_EVENT_CHANCE 0.01   /* so that it takes seven events against none */

typedef enum {
    BYTES,       /* exact */
    COLLECTIONS, /* exact, but whole numbers that seldom divide evenly among operations */
    PROMOTION,   /* exact, but partly paid once however many operations there are */
    FOOTPRINT,   /* it follows the counts, but in steps, and a longer run may reach one more */
    BY_ROUNDS,   /* a time that each round has */
    BY_SECTIONS, /* a time that each section of the pauses has */
    BY_RUNS,     /* a figure that only a whole run has */
    BY_SPACING,  /* a count of events that come regularly, judged by how their pace varies */
    BY_POISSON,  /* a count of events that come as if at random */
    BY_LONGEST,  /* a sum of delays, which is the less certain the more of it the longest one makes */
    BY_GROWTH,   /* the rate of allocation */
    BY_FLOORS,   /* the heap that collections leave */
} method;

typedef struct {
    const char *name;
    esc_unit unit;
    method method;
    size_t figure; /* its offset in a measurement */
    bool is_total; /* it grows with the run, so it is divided by the operations, or by a log's length */
    double confidence;
    size_t batches; /* the offset of its figure in a round, or of its numbers in the sections */
    int needed;     /* rounds or pauses */
    size_t events;  /* the offset of the count of the events that make up a log's total; 0 for other figures */
} metric;

#define FIGURE(member) offsetof(esc_measurement, member)
#define ROUND(member) offsetof(esc_round, member)
#define SECTIONS(member) offsetof(esc_sections, member)

#define PAUSE_LENGTH_METRICS                                                                                           \
    {"pause_ms.p50", ESC_UNIT_MS, BY_SECTIONS, FIGURE(pauses.all.p50), false, 0.98, SECTIONS(p50), 30},                \
        {"pause_ms.p90", ESC_UNIT_MS, BY_SECTIONS, FIGURE(pauses.all.p90), false, 0.995, SECTIONS(p90), 100},          \
        {"pause_ms.p99", ESC_UNIT_MS, BY_SECTIONS, FIGURE(pauses.all.p99), false, 0.995, SECTIONS(p99), 1000}, {       \
        "pause_ms.max", ESC_UNIT_MS, BY_RUNS, FIGURE(pauses.all.max), false, 0.995                                     \
    }

static const metric result_metrics[ESC_MAX_METRICS + 1] = {
    {"bytes_per_op", ESC_UNIT_COUNT, BYTES, FIGURE(bytes_per_op), .batches = ROUND(bytes)},
    {"young", ESC_UNIT_COUNT, COLLECTIONS, FIGURE(pauses.young), true, .batches = ROUND(young)},
    {"full", ESC_UNIT_COUNT, COLLECTIONS, FIGURE(pauses.full), true, .batches = ROUND(full)},
    {"promoted_bytes", ESC_UNIT_COUNT, PROMOTION, FIGURE(pauses.promoted_bytes), true},
    {"ns_per_op", ESC_UNIT_NS, BY_ROUNDS, FIGURE(ns_per_op), false, 0.98, ROUND(ns), 3},
    {"pause_ms.total", ESC_UNIT_MS, BY_ROUNDS, FIGURE(pauses.all.total), true, 0.995, ROUND(pause_ms), 3},
    PAUSE_LENGTH_METRICS,
    {"pause_ms.p999", ESC_UNIT_MS, BY_RUNS, FIGURE(pauses.all.p999), false, 0.999},
    {"peak_footprint_bytes", ESC_UNIT_BYTES, FOOTPRINT, FIGURE(peak_footprint_bytes)},
    {"op_ms.p99", ESC_UNIT_MS, BY_RUNS, FIGURE(op_ms.p99), false, 0.995},
    {"op_ms.max", ESC_UNIT_MS, BY_RUNS, FIGURE(op_ms.max), false, 0.995},
    {0},
};

static const metric log_metrics[ESC_MAX_METRICS + 1] = {
    {"young", ESC_UNIT_COUNT, BY_SPACING, FIGURE(pauses.young), true, 0.999, 0, 30, FIGURE(pauses.young)},
    {"full", ESC_UNIT_COUNT, BY_POISSON, FIGURE(pauses.full), true, 0.999, .events = FIGURE(pauses.full)},
    {"pause_ms.total", ESC_UNIT_MS, BY_SECTIONS, FIGURE(pauses.all.total), true, 0.995, SECTIONS(paused_percent), 30,
     FIGURE(pauses.all.count)},
    PAUSE_LENGTH_METRICS,
    {"paused_percent", ESC_UNIT_PERCENT, BY_SECTIONS, FIGURE(pauses.paused_percent), false, 0.995,
     SECTIONS(paused_percent), 30},
    {"heap_floor_bytes", ESC_UNIT_BYTES, BY_FLOORS, 0, false, 0.999, 0, 20},
    {"allocation_bytes_per_s", ESC_UNIT_BYTES_PER_S, BY_GROWTH, FIGURE(pauses.allocation_bytes_per_s), false, 0.999, 0,
     20},
    {"gc_cpu_percent", ESC_UNIT_PERCENT, BY_RUNS, FIGURE(gc_cpu_percent), false, 0.999},
    {"stalls.count", ESC_UNIT_COUNT, BY_RUNS, FIGURE(stalls.count), true, 0.999, .events = FIGURE(stalls.count)},
    {"stalls.total_ms", ESC_UNIT_MS, BY_LONGEST, FIGURE(stalls.total_ms), true, 0.995, FIGURE(stalls.max_ms),
     .events = FIGURE(stalls.count)},
    {"safepoints.total_ms", ESC_UNIT_MS, BY_LONGEST, FIGURE(safepoints.total_ms), true, 0.995,
     FIGURE(safepoints.max_ms), .events = FIGURE(safepoints.count)},
    {0},
};

esc_unit esc_metric_unit(const char *name) {
    const metric *const tables[] = {result_metrics, log_metrics};
    for (size_t t = 0; t < ESC_COUNT(tables); t++)
        for (const metric *m = tables[t]; m->name; m++)
            if (strcmp(m->name, name) == 0) return m->unit;
    if (strcmp(name, "jvm.bytes_per_op") == 0 || strncmp(name, "finding.", strlen("finding.")) == 0)
        return ESC_UNIT_COUNT;
    return strcmp(name, "live_bytes") == 0 ? ESC_UNIT_BYTES : ESC_UNIT_TEXT;
}

static const void *member_at(const void *record, size_t offset) { return (const char *)record + offset; }

static double figure_at(const esc_measurement *run, size_t offset) { return *(const double *)member_at(run, offset); }

/* ---- The figure of one side, and its uncertainty ---- */

static double samples_in(const esc_measurement *run, const metric *m) {
    const esc_history *history = &run->pauses.timeline;
    switch (m->method) {
    case BY_ROUNDS: return (double)run->round_count;
    case BY_SECTIONS: return fmax(0, run->pauses.all.count);
    case BY_SPACING: return fmax(0, run->pauses.young);
    case BY_GROWTH:
    case BY_FLOORS: return fmax(0, (double)history->kind.count * history->events_per_point);
    default: return 0;
    }
}

static double mean_of(const esc_numbers *numbers) {
    double sum = 0;
    for (size_t i = 0; i < numbers->count; i++) sum += numbers->at[i];
    return sum / (double)numbers->count;
}

/* For batches that are only in proportion to the value. */
static esc_estimate estimate_by_proportion(double value, esc_numbers batches) {
    esc_estimate estimate = esc_estimate_from_batches(mean_of(&batches), batches.at, batches.count);
    estimate.value = value;
    return estimate;
}

static esc_estimate estimate_by_sections(double value, const esc_measurement *run, const metric *m, bool is_log) {
    const esc_numbers *sections = member_at(&run->pauses.sections, m->batches);
    double whole = m->is_total ? run->pauses.paused_percent : value; /* the sections hold a total as a share of time */
    esc_estimate estimate = esc_estimate_from_batches(whole, sections->at, sections->count);
    estimate.value = value;
    double batch_variance = estimate.variance * (double)sections->count;
    estimate.variance *=
        esc_batches_shortfall(run->pauses.sections.correlation, samples_in(run, m) / (double)sections->count);
    if (is_log) estimate.variance += esc_drift_variance(batch_variance);
    if (is_log && !m->is_total && m->unit == ESC_UNIT_MS && value > 0) estimate.variance += pow(JITTER_MS / value, 2);
    return estimate;
}

/* A random sum has the relative variance sum(x^2) / sum(x)^2, which is at most max(x) / sum(x). But delays come in
 * spells, when the machine is busy, and the pauses show how uneven those were. */
static esc_estimate estimate_by_longest(double value, const esc_measurement *run, const metric *m) {
    const esc_numbers *shares = &run->pauses.sections.paused_percent;
    double spells = esc_estimate_from_batches(run->pauses.paused_percent, shares->at, shares->count).variance;
    double drift = run->pauses.all.count >= 30 ? esc_drift_variance(spells * (double)shares->count) : 0;
    return (esc_estimate){value, figure_at(run, m->batches) / figure_at(run, m->figure) + drift,
                          figure_at(run, m->events)};
}

static esc_estimate estimate_by_rounds(double value, const esc_measurement *run, const metric *m) {
    double *batches = esc_checked(calloc(run->round_count, sizeof *batches));
    for (size_t i = 0; i < run->round_count; i++)
        batches[i] = esc_rounded(*(const double *)member_at(&run->rounds[i], m->batches) / run->rounds[i].ops);
    esc_estimate estimate = esc_estimate_from_batches(value, batches, run->round_count);
    free(batches);
    return estimate;
}

static esc_estimate estimate_run(const esc_measurement *run, const metric *m, double divisor, bool is_log) {
    const esc_history *history = &run->pauses.timeline;
    esc_numbers floors = esc_history_floors(history);
    double figure = m->method == BY_FLOORS ? round(mean_of(&floors)) : figure_at(run, m->figure);
    if (m->figure == FIGURE(pauses.all.max) && run->coming_pause_ms > figure) figure = run->coming_pause_ms;
    double value = figure / divisor;
    if (!isfinite(value) || value < 0) value = NAN;
    esc_estimate alone = {value, NAN, 1};
    if (samples_in(run, m) < m->needed || (m->events && isnan(run->pauses.elapsed_ms))) return alone;
    switch (m->method) {
    case BY_ROUNDS: return estimate_by_rounds(value, run, m);
    case BY_SECTIONS: return estimate_by_sections(value, run, m, is_log);
    case BY_SPACING: return estimate_by_proportion(value, esc_history_collection_rates(history));
    case BY_GROWTH: return estimate_by_proportion(value, esc_history_allocation_rates(history));
    case BY_FLOORS: return estimate_by_proportion(value, floors);
    case BY_POISSON: return (esc_estimate){value, 1 / figure, 1000}; /* the variance is known, not estimated */
    case BY_LONGEST: return estimate_by_longest(value, run, m);
    default: return alone;
    }
}

/* A log counts whole collections and, most often, whole MiB, so runs that agree exactly may still hide a difference. */
static double rounding_variance(const esc_measurement *run, const metric *m, double value) {
    bool in_mib = m->method == BY_FLOORS && fmod(run->pauses.heap_after.last, MIB) == 0;
    double steps = in_mib ? value / MIB : m->events && m->unit == ESC_UNIT_COUNT ? figure_at(run, m->figure) : INFINITY;
    return 1 / (12 * fmax(1, steps * steps));
}

typedef struct {
    esc_estimate estimate;
    const esc_measurement *first;
    double samples, ops; /* the fewest in any run */
    size_t runs;
    bool steady; /* every run has the same value, from the same number of operations, under a repeatable collector */
    double least, most;                       /* of the runs' values */
    double events, fewest_events, elapsed_ms; /* for a log's total: in all, in any one run, and in all */
} side;

static bool is_per_s(const metric *m, esc_terms terms) { return m->events && terms.length_ratio > MAX_LENGTH_RATIO; }

static side measure(esc_repeats runs, const metric *m, esc_terms terms) {
    side s = {.samples = INFINITY, .ops = NAN, .runs = runs.count, .steady = true, .least = NAN, .fewest_events = NAN};
    esc_estimate *estimates = esc_checked(calloc(s.runs, sizeof *estimates));
    double rounding = 0;
    s.first = runs.at;
    for (size_t i = 0; i < s.runs; i++) {
        const esc_measurement *run = &runs.at[i];
        double divisor = is_per_s(m, terms) ? run->pauses.elapsed_ms / 1000 : m->is_total && !m->events ? run->ops : 1;
        estimates[i] = estimate_run(run, m, divisor, terms.are_logs);
        rounding += rounding_variance(run, m, estimates[i].value) / (double)(s.runs * s.runs);
        s.samples = fmin(s.samples, samples_in(run, m));
        s.steady &= estimates[i].value == estimates[0].value && (i == 0 || run->ops == s.ops) &&
                    (m->method == BYTES || !run->gc || !strstr(run->gc, "boehm"));
        s.ops = fmin(s.ops, run->ops);
        s.least = fmin(s.least, estimates[i].value);
        s.most = fmax(s.most, estimates[i].value);
        if (!m->events) continue;
        s.events += figure_at(run, m->events);
        s.fewest_events = fmin(s.fewest_events, figure_at(run, m->events));
        s.elapsed_ms += run->pauses.elapsed_ms;
    }
    s.estimate = esc_estimate_from_runs(estimates, s.runs);
    if (s.estimate.value > 0) s.estimate.variance += rounding;
    free(estimates);
    return s;
}

/* ---- Verdicts ---- */

static void note(esc_change *change, const char *text) { snprintf(change->note, sizeof change->note, "%s", text); }

static esc_outcome direction(side before, side after) {
    return after.estimate.value > before.estimate.value ? ESC_WORSE : ESC_BETTER;
}

static bool is_past(side before, side after, double threshold_percent) {
    return fabs(after.estimate.value - before.estimate.value) > before.estimate.value * threshold_percent / 100;
}

static double count_in(const esc_round *round, const metric *m) {
    return *(const double *)member_at(round, m->batches);
}

/* How far apart the rounds' counts for each operation lie; NaN if there are too few rounds to say. */
static double spread_of(const esc_measurement *run, const metric *m) {
    double least = INFINITY, most = 0;
    for (const esc_round *round = run->rounds; round < run->rounds + run->round_count; round++) {
        least = fmin(least, count_in(round, m) / round->ops);
        most = fmax(most, count_in(round, m) / round->ops);
    }
    return run->round_count >= ESC_RUNS_NEEDED && least <= most ? most - least : NAN;
}

/* Counts may come unevenly, as when a list doubles or a nursery grows. Then two equal runs have different rates, but
 * the longer had the shorter's count when it had come as far, which was within one of its rounds. */
static bool passes_through(const esc_measurement *a, const esc_measurement *b, const metric *m,
                           double threshold_percent) {
    const esc_measurement *shorter = a->ops < b->ops ? a : b, *longer = a->ops < b->ops ? b : a;
    double divisor = m->is_total ? longer->ops : 1, rate = figure_at(longer, m->figure) / divisor;
    if (spread_of(longer, m) <= rate * threshold_percent / 100) return false;
    double count = figure_at(shorter, m->figure) * (m->is_total ? 1 : shorter->ops), ops = 0, least = 0, most = 0;
    for (const esc_round *round = longer->rounds; round < longer->rounds + longer->round_count; round++) {
        if (ops >= shorter->ops) break;
        ops += round->ops;
        least = most + (ops == shorter->ops ? count_in(round, m) : 0);
        most += count_in(round, m);
    }
    return ops >= shorter->ops && count >= least - 1 && count <= most + 1;
}

static esc_outcome judge_count(const metric *m, side before, side after, double threshold_percent, esc_change *change) {
    double a = before.estimate.value, b = after.estimate.value;
    if (fabs(a - b) <= 1e-13 * a) return ESC_SAME; /* but for the digits that a file keeps */
    if (before.steady && after.steady && !(before.ops < after.ops || before.ops > after.ops))
        return direction(before, after);
    /* Runs of different lengths: only a difference that their lengths cannot explain counts. */
    if (m->method == COLLECTIONS && fabs(a - b) < 1 / before.ops + 1 / after.ops) {
        note(change, "within one collection a side");
        return ESC_SAME;
    }
    if (m->method == BYTES && a == floor(a) && b == floor(b)) return direction(before, after);
    double spreads = m->method == BYTES ? spread_of(before.first, m) + spread_of(after.first, m) : NAN;
    if (fabs(a - b) > 2 * spreads + LEAST_BYTES_CHANGE * a) return direction(before, after);
    if (m->method != PROMOTION && is_past(before, after, threshold_percent) &&
        !passes_through(before.first, after.first, m, threshold_percent))
        return direction(before, after);
    note(change, "exact only with the same --ops and --rounds, under gen or none");
    return ESC_UNKNOWN;
}

static esc_outcome judge_footprint(side before, side after, double threshold_percent, esc_change *change) {
    if (!is_past(before, after, threshold_percent)) return ESC_SAME;
    /* A footprint only rises, so the shorter run's can be set against the longer's if it is the larger already. */
    bool rose = after.estimate.value > before.estimate.value;
    if (before.steady && after.steady && (rose ? after.ops <= before.ops : before.ops <= after.ops))
        return direction(before, after);
    note(change, "exact only with the same --ops and --rounds, under gen or none");
    return ESC_UNKNOWN;
}

static void explain_shortage(const metric *m, side before, side after, esc_change *change) {
    double samples = fmin(before.samples, after.samples);
    const char *what = m->method == BY_ROUNDS ? "rounds" : m->method == BY_SPACING ? "young pauses" : "pauses";
    int needed = m->needed;
    if (samples >= m->needed) {
        samples = (double)MIN(before.runs, after.runs);
        what = "runs";
        needed = ESC_RUNS_NEEDED;
    }
    change->samples_needed = needed;
    snprintf(change->note, sizeof change->note, "needs %d %s a side, has %.0f", needed, what, samples);
}

static esc_outcome too_noisy(esc_change *change) {
    note(change, ESC_TOO_NOISY);
    return ESC_UNKNOWN;
}

/* For events that some run had once or never, of which a ratio says nothing. */
static esc_outcome judge_rare(side before, side after, esc_change *change) {
    bool rose = after.estimate.value > before.estimate.value;
    side low = rose ? before : after, high = rose ? after : before;
    double share = low.elapsed_ms / (low.elapsed_ms + high.elapsed_ms);
    bool in_every_run = !low.events && MIN(low.runs, high.runs) >= ESC_RUNS_NEEDED && !(share < 0.4);
    if (low.most < high.least &&
        (in_every_run || esc_chance_of_so_few(low.events, low.events + high.events, share) <= RARE_EVENT_CHANCE))
        return direction(before, after);
    snprintf(change->note, sizeof change->note, "too few to tell: %.0f against %.0f in all", before.events,
             after.events);
    return ESC_UNKNOWN;
}

static esc_outcome judge_interval(const metric *m, side before, side after, esc_terms terms, esc_change *change) {
    /* Totals that are not shown as rates may differ by as much as the logs' lengths do. */
    double slack_percent = m->events && !change->per_s ? fmax(0, 100 * (terms.length_ratio - 1)) : 0;
    change->confidence = 1 - (1 - m->confidence) / (double)MAX(1, terms.rivals);
    change->interval = esc_estimate_change(before.estimate, after.estimate, change->confidence);
    double low = change->interval.low_percent, high = change->interval.high_percent;
    bool is_too_wide = 100 + high > WIDEST_INTERVAL * (100 + low);
    if (is_too_wide) change->interval = (esc_interval){NAN, NAN};
    if (is_past(before, after, terms.threshold_percent + slack_percent) &&
        (low > slack_percent || high < -slack_percent)) {
        if (is_too_wide) snprintf(change->note, sizeof change->note, "by at least %.0f%%", fmin(fabs(low), fabs(high)));
        return direction(before, after);
    }
    bool is_inside = fmax(high, -low) <= terms.threshold_percent;
    return is_inside || (high - low) / 2 <= NARROW_PERCENT ? ESC_SAME : too_noisy(change);
}

static esc_outcome judge_time(const metric *m, side before, side after, esc_terms terms, esc_change *change) {
    double a = before.estimate.value, b = after.estimate.value;
    if (before.least == after.least && before.most == after.most && a == b &&
        (a == 0 || m->unit == ESC_UNIT_COUNT || before.estimate.variance == after.estimate.variance))
        return ESC_SAME; /* nothing happened, or the very same did */
    if (m->events && isnan(terms.length_ratio) && MIN(before.runs, after.runs) < ESC_RUNS_NEEDED) {
        note(change, "needs time stamps, or 3 runs a side");
        return ESC_UNKNOWN;
    }
    bool is_rare = fmin(before.fewest_events, after.fewest_events) <= (m->unit == ESC_UNIT_COUNT ? 1 : 0);
    if (is_rare) return judge_rare(before, after, change);
    if (isnan(before.estimate.variance + after.estimate.variance)) {
        explain_shortage(m, before, after, change);
        return ESC_UNKNOWN;
    }
    if (a > 0 && b > 0) return judge_interval(m, before, after, terms, change);
    /* No ratio says anything: ask whether the other side is clear of zero. */
    esc_estimate other = a == 0 ? after.estimate : before.estimate;
    bool clear = esc_estimate_change((esc_estimate){other.value, 0, 1}, other, m->confidence).high_percent < 100;
    return clear && a != b ? direction(before, after) : too_noisy(change);
}

esc_change esc_metrics_verdict(const char *name, esc_outcome outcome, const char *reason) {
    esc_change change = {name,
                         .before = NAN,
                         .after = NAN,
                         .change_percent = NAN,
                         .interval = {NAN, NAN},
                         .confidence = NAN,
                         .outcome = outcome,
                         .is_regression = outcome == ESC_WORSE};
    note(&change, reason);
    return change;
}

static esc_change compare_metric(const metric *m, side before, side after, esc_terms terms) {
    esc_change change = esc_metrics_verdict(m->name, ESC_UNKNOWN, "");
    double a = change.before = before.estimate.value, b = change.after = after.estimate.value;
    change.per_op = m->is_total && !m->events;
    change.per_s = is_per_s(m, terms);
    change.change_percent = a == b ? 0 : 100 * (b - a) / a;
    if (isnan(a) || isnan(b))
        note(&change, !isnan(a) ? "not measured after" : !isnan(b) ? "not measured before" : "not measured at all");
    else if (m->method == FOOTPRINT)
        change.outcome = judge_footprint(before, after, terms.threshold_percent, &change);
    else if (m->method == BYTES || m->method == COLLECTIONS || m->method == PROMOTION)
        change.outcome = judge_count(m, before, after, terms.threshold_percent, &change);
    else
        change.outcome = judge_time(m, before, after, terms, &change);
    if (change.outcome == ESC_WORSE && (m->method == BY_GROWTH || m->method == BY_SPACING))
        note(&change, "doing more work a second raises this too");
    return change;
}

/* Whether there is a harmless reason for a run to lack a figure that the earlier one had. */
static bool may_lack(const metric *m, const esc_measurement *earlier, const esc_measurement *run, bool is_log) {
    if (!isnan(estimate_run(run, m, 1, is_log).value)) return true;
    if (is_log) /* only some logs show stalls, CPU time and allocation, and a floor needs some collections */
        return run->pauses.all.count == 0 || m->events == FIGURE(stalls.count) || m->figure == FIGURE(gc_cpu_percent) ||
               m->method == BY_GROWTH || (m->method == BY_FLOORS && run->pauses.all.count < m->needed);
    if (m->method == FOOTPRINT || m->figure == FIGURE(pauses.all.p999)) return true; /* an older release lacks them */
    if (m->figure < FIGURE(pauses) || m->figure >= FIGURE(pauses) + sizeof run->pauses) return false;
    bool is_other_collector = earlier->gc && run->gc && strcmp(earlier->gc, run->gc) != 0;
    return run->pauses.all.count == 0 || run->bytes_per_op < earlier->bytes_per_op ||
           (m->figure == FIGURE(pauses.full) && !isnan(run->coming_pause_ms)) ||
           (m->method == PROMOTION && is_other_collector);
}

static bool is_lost(const metric *m, const esc_change *change, esc_repeats before, esc_repeats after, bool is_log) {
    bool lost = false;
    for (size_t i = 0; i < after.count && !isnan(change->before) && isnan(change->after); i++)
        lost |= !may_lack(m, before.at, &after.at[i], is_log);
    return lost;
}

static const char *first_trap(esc_repeats runs) {
    for (size_t i = 0; i < runs.count; i++)
        if (runs.at[i].error) return runs.at[i].error;
    return NULL;
}

/* "chat.lua:12: " and the like. */
static const char *after_place(const char *trap) {
    for (const char *colon = trap; (colon = strchr(colon, ':')); colon++) {
        size_t digits = strspn(colon + 1, "0123456789");
        if (digits && colon[1 + digits] == ':') return colon + 2 + digits;
    }
    return trap;
}

/* An edit moves lines and changes sizes, so two traps are one if they differ only in their place and their figures. */
static bool is_same_trap(const char *a, const char *b) {
    for (a = after_place(a), b = after_place(b);; a++, b++) {
        a += strspn(a, "0123456789.,-");
        b += strspn(b, "0123456789.,-");
        if (*a != *b || !*a || *a == '\n') return *a == *b;
    }
}

/* A log does not say how much work was done, and a program that does less allocates less. So that is no gain, and nor
 * is a total that has only fallen along with it. */
static void doubt_gains(esc_change *changes, size_t count, double threshold_percent) {
    double fall_percent = NAN;
    for (size_t i = 0; i < count; i++)
        if (strcmp(changes[i].metric, "allocation_bytes_per_s") == 0 && changes[i].change_percent < -threshold_percent)
            fall_percent = changes[i].change_percent;
    static const char *const following[] = {"allocation_bytes_per_s", "young",          "full",
                                            "pause_ms.total",         "paused_percent", "gc_cpu_percent"};
    const double leeway = 0.8; /* the share of the expected figure below which the gain is its own */
    for (esc_change *change = changes; change < changes + count; change++)
        for (size_t i = 0; i < ESC_COUNT(following); i++) {
            if (change->outcome != ESC_BETTER || strcmp(change->metric, following[i]) != 0 ||
                !(100 + change->change_percent >= leeway * (100 + fall_percent)))
                continue;
            change->outcome = ESC_UNKNOWN;
            note(change, "lower, but doing less work a second lowers this too");
        }
}

size_t esc_metrics_compare(esc_repeats before, esc_repeats after, esc_terms terms,
                           esc_change changes[ESC_MAX_METRICS]) {
    esc_change trap = esc_metrics_verdict("error", ESC_UNKNOWN, "");
    trap.trap_before = first_trap(before);
    trap.trap_after = first_trap(after);
    if (trap.trap_before || trap.trap_after) {
        trap.outcome = !trap.trap_before ? ESC_WORSE : !trap.trap_after ? ESC_BETTER : ESC_SAME;
        for (size_t i = 0; i < after.count && trap.outcome == ESC_SAME; i++) {
            bool is_known = !after.at[i].error;
            for (size_t j = 0; j < before.count && !is_known; j++)
                is_known = before.at[j].error && is_same_trap(before.at[j].error, after.at[i].error);
            if (is_known) continue;
            trap.outcome = ESC_WORSE;
            trap.trap_after = after.at[i].error;
            note(&trap, "it is another trap");
        }
        trap.is_regression = trap.outcome == ESC_WORSE;
        changes[0] = trap;
        return 1;
    }

    size_t count = 0;
    for (const metric *m = terms.are_logs ? log_metrics : result_metrics; m->name; m++) {
        esc_change change = compare_metric(m, measure(before, m, terms), measure(after, m, terms), terms);
        change.is_regression = change.outcome == ESC_WORSE || is_lost(m, &change, before, after, terms.are_logs);
        bool always_shown = m->figure == FIGURE(pauses.young); /* one row stays, to say that nothing was measured */
        if (always_shown || !isnan(change.before) || !isnan(change.after)) changes[count++] = change;
    }
    if (terms.are_logs) doubt_gains(changes, count, terms.threshold_percent);
    return count;
}
