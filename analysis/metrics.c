/* analysis/metrics.c: counts compare exactly. A time has changed only if it is past the threshold and its confidence
 * interval leaves out zero. Testing many metrics would multiply the false alarms, so, as in Bonferroni's correction,
 * they share one allowance of 5%: the main figures get 2% each, and the others 0.5%.
 *
 *     +12%, from +4% to +21%      worse
 *     +12%, from -3% to +29%      same: within the noise
 *     +3%, from +2% to +4%        same: real, but under the threshold of 5%
 */
#include "analysis/metrics.h"

#include <stddef.h>
#include <string.h>

typedef enum {
    BYTES,       /* exact */
    COLLECTIONS, /* exact, but whole numbers that seldom divide evenly among operations */
    PROMOTION,   /* exact, but partly paid once however many operations there are */
    BY_ROUNDS,   /* a time that each round has */
    BY_SECTIONS, /* a time that each section of the pauses has */
    BY_RUNS,     /* a figure that only a whole run has */
} method;

typedef struct {
    const char *name;
    esc_unit unit;
    method method;
    size_t figure; /* its offset in a measurement */
    bool per_op;   /* divide it by the operations */
    double confidence;
    size_t batches; /* the offset of its figure in a round, or of its numbers in the sections */
    int needed;     /* rounds or pauses */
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
    {"bytes_per_op", ESC_UNIT_COUNT, BYTES, FIGURE(bytes_per_op)},
    {"young", ESC_UNIT_COUNT, COLLECTIONS, FIGURE(pauses.young), true},
    {"full", ESC_UNIT_COUNT, COLLECTIONS, FIGURE(pauses.full), true},
    {"promoted_bytes", ESC_UNIT_COUNT, PROMOTION, FIGURE(pauses.promoted_bytes), true},
    {"ns_per_op", ESC_UNIT_NS, BY_ROUNDS, FIGURE(ns_per_op), false, 0.98, ROUND(ns), 3},
    {"pause_ms.total", ESC_UNIT_MS, BY_ROUNDS, FIGURE(pauses.all.total), true, 0.995, ROUND(pause_ms), 3},
    PAUSE_LENGTH_METRICS,
    {"op_ms.p99", ESC_UNIT_MS, BY_RUNS, FIGURE(op_ms.p99), false, 0.995},
    {"op_ms.max", ESC_UNIT_MS, BY_RUNS, FIGURE(op_ms.max), false, 0.995},
    {0},
};

static const metric log_metrics[ESC_MAX_METRICS + 1] = {
    {"young", ESC_UNIT_COUNT, BY_RUNS, FIGURE(pauses.young), false, 0.995},
    {"full", ESC_UNIT_COUNT, BY_RUNS, FIGURE(pauses.full), false, 0.995},
    {"pause_ms.total", ESC_UNIT_MS, BY_RUNS, FIGURE(pauses.all.total), false, 0.995},
    PAUSE_LENGTH_METRICS,
    {"paused_percent", ESC_UNIT_PERCENT, BY_SECTIONS, FIGURE(pauses.paused_percent), false, 0.995,
     SECTIONS(paused_percent), 30},
    {0},
};

esc_unit esc_metric_unit(const char *name) {
    const metric *const tables[] = {result_metrics, log_metrics};
    for (size_t t = 0; t < ESC_COUNT(tables); t++)
        for (const metric *m = tables[t]; m->name; m++)
            if (strcmp(m->name, name) == 0) return m->unit;
    return ESC_UNIT_TEXT;
}

static const void *member_at(const void *record, size_t offset) { return (const char *)record + offset; }

static double samples_in(const esc_measurement *run, const metric *m) {
    return m->method == BY_ROUNDS     ? (double)run->round_count
           : m->method == BY_SECTIONS ? fmax(0, run->pauses.all.count)
                                      : 0;
}

static esc_estimate estimate_by_sections(double value, const esc_measurement *run, const metric *m) {
    const esc_numbers *sections = member_at(&run->pauses.sections, m->batches);
    esc_estimate estimate = esc_estimate_from_batches(value, sections->at, sections->count);
    estimate.variance *=
        esc_batches_shortfall(run->pauses.sections.correlation, samples_in(run, m) / (double)sections->count);
    return estimate;
}

static esc_estimate estimate_by_rounds(double value, const esc_measurement *run, const metric *m) {
    double *batches = esc_checked(calloc(run->round_count, sizeof *batches));
    for (size_t i = 0; i < run->round_count; i++)
        batches[i] = esc_rounded(*(const double *)member_at(&run->rounds[i], m->batches) / run->rounds[i].ops);
    esc_estimate estimate = esc_estimate_from_batches(value, batches, run->round_count);
    free(batches);
    return estimate;
}

static esc_estimate estimate_run(const esc_measurement *run, const metric *m) {
    double value = *(const double *)member_at(run, m->figure) / (m->per_op ? run->ops : 1);
    if (!isfinite(value) || value < 0) value = NAN;
    if (!m->needed || samples_in(run, m) < m->needed) return (esc_estimate){value, NAN, 1};
    return m->method == BY_SECTIONS ? estimate_by_sections(value, run, m) : estimate_by_rounds(value, run, m);
}

typedef struct {
    esc_estimate estimate;
    double samples, ops; /* the fewest in any run */
    size_t runs;
    bool steady; /* every run has the same value, from the same number of operations, under a repeatable collector */
} side;

static side measure(esc_repeats runs, const metric *m) {
    side s = {.samples = INFINITY, .ops = NAN, .runs = runs.count, .steady = true};
    esc_estimate *estimates = esc_checked(calloc(s.runs, sizeof *estimates));
    for (size_t i = 0; i < s.runs; i++) {
        const esc_measurement *run = &runs.at[i];
        estimates[i] = estimate_run(run, m);
        s.samples = fmin(s.samples, samples_in(run, m));
        s.steady &= estimates[i].value == estimates[0].value && (i == 0 || run->ops == s.ops) &&
                    (m->method == BYTES || !run->gc || !strstr(run->gc, "boehm"));
        s.ops = fmin(s.ops, run->ops);
    }
    s.estimate = esc_estimate_from_runs(estimates, s.runs);
    free(estimates);
    return s;
}

static void note(esc_change *change, const char *text) { snprintf(change->note, sizeof change->note, "%s", text); }

static esc_outcome direction(side before, side after) {
    return after.estimate.value > before.estimate.value ? ESC_WORSE : ESC_BETTER;
}

static bool is_past(side before, side after, double threshold_percent) {
    return fabs(after.estimate.value - before.estimate.value) > before.estimate.value * threshold_percent / 100;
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
    if (m->method != PROMOTION && is_past(before, after, threshold_percent)) return direction(before, after);
    note(change, "exact only with the same --ops and --rounds, under gen or none");
    return ESC_UNKNOWN;
}

static void explain_shortage(const metric *m, side before, side after, esc_change *change) {
    double samples = fmin(before.samples, after.samples);
    const char *what = m->method == BY_ROUNDS ? "rounds" : "pauses";
    int needed = m->needed;
    if (samples >= m->needed) {
        samples = (double)MIN(before.runs, after.runs);
        what = "runs";
        needed = ESC_RUNS_NEEDED;
    }
    change->samples_needed = needed;
    snprintf(change->note, sizeof change->note, "needs %d %s a side, has %.0f", needed, what, samples);
}

static esc_outcome judge_change(bool is_significant, side before, side after, esc_change *change) {
    if (!is_significant) note(change, "within the noise");
    return is_significant ? direction(before, after) : ESC_SAME;
}

static esc_outcome judge_time(const metric *m, side before, side after, double threshold_percent, esc_change *change) {
    double a = before.estimate.value, b = after.estimate.value;
    if (a == b && (a == 0 || m->unit == ESC_UNIT_COUNT)) return ESC_SAME;
    esc_interval interval = esc_estimate_change(before.estimate, after.estimate, m->confidence);
    if (isnan(before.estimate.variance + after.estimate.variance)) {
        explain_shortage(m, before, after, change);
        return ESC_UNKNOWN;
    }
    if (a == 0 || b == 0) { /* no ratio says anything: ask whether the other side is clear of zero */
        esc_estimate other = a == 0 ? after.estimate : before.estimate;
        bool clear = esc_estimate_change((esc_estimate){other.value, 0, 1}, other, m->confidence).high_percent < 100;
        return judge_change(clear, before, after, change);
    }
    change->interval = interval;
    change->confidence = m->confidence;
    if (!is_past(before, after, threshold_percent)) return ESC_SAME;
    return judge_change(interval.low_percent > 0 || interval.high_percent < 0, before, after, change);
}

static esc_change blank_change(const char *name) {
    return (esc_change){
        name, .before = NAN, .after = NAN, .change_percent = NAN, .interval = {NAN, NAN}, .confidence = NAN};
}

static esc_change compare_metric(const metric *m, side before, side after, double threshold_percent) {
    esc_change change = blank_change(m->name);
    double a = change.before = before.estimate.value, b = change.after = after.estimate.value;
    change.per_op = m->per_op;
    change.change_percent = a == b ? 0 : 100 * (b - a) / a;
    if (isnan(a) || isnan(b))
        note(&change, !isnan(a) ? "not measured after" : !isnan(b) ? "not measured before" : "not measured at all");
    else if (m->method == BYTES || m->method == COLLECTIONS || m->method == PROMOTION)
        change.outcome = judge_count(m, before, after, threshold_percent, &change);
    else
        change.outcome = judge_time(m, before, after, threshold_percent, &change);
    return change;
}

static const char *first_trap(esc_repeats runs) {
    for (size_t i = 0; i < runs.count; i++)
        if (runs.at[i].error) return runs.at[i].error;
    return NULL;
}

size_t esc_metrics_compare(esc_repeats before, esc_repeats after, bool are_logs, double threshold_percent,
                           esc_change changes[ESC_MAX_METRICS]) {
    esc_change trap = blank_change("error");
    trap.trap_before = first_trap(before);
    trap.trap_after = first_trap(after);
    if (trap.trap_before || trap.trap_after) {
        trap.outcome = !trap.trap_before ? ESC_WORSE : !trap.trap_after ? ESC_BETTER : ESC_SAME;
        changes[0] = trap;
        return 1;
    }

    size_t count = 0;
    for (const metric *m = are_logs ? log_metrics : result_metrics; m->name; m++) {
        esc_change change = compare_metric(m, measure(before, m), measure(after, m), threshold_percent);
        bool always_shown = m->figure == FIGURE(pauses.young); /* one row stays, to say that nothing was measured */
        if (always_shown || !isnan(change.before) || !isnan(change.after)) changes[count++] = change;
    }
    return count;
}

esc_change esc_metrics_unpaired(bool is_before) {
    esc_change change = blank_change("row");
    note(&change, is_before ? "only before" : "only after");
    return change;
}
