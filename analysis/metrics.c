#include "analysis/metrics.h"

#include "analysis/significance.h"
#include "base/error.h"
#include "report/document.h"

#include <stdlib.h>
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
    bool per_op;         /* divide it by the operations */
    const char *batches; /* its key in a round, or the path to its sections */
    int needed;          /* rounds or pauses */
    double confidence;   /* they share the 5% of false verdicts allowed; the main figure gets most of it */
} metric;

static const metric result_metrics[] = {
    {"bytes_per_op", ESC_UNIT_COUNT, BYTES},
    {"young", ESC_UNIT_COUNT, COLLECTIONS, true},
    {"full", ESC_UNIT_COUNT, COLLECTIONS, true},
    {"promoted_bytes", ESC_UNIT_COUNT, PROMOTION, true},
    {"ns_per_op", ESC_UNIT_NS, BY_ROUNDS, false, "ns", 3, 0.98},
    {"pause_ms.total", ESC_UNIT_MS, BY_ROUNDS, true, "pause_ms", 3, 0.995},
    {"pause_ms.p50", ESC_UNIT_MS, BY_SECTIONS, false, "sections.p50", 30, 0.98},
    {"pause_ms.p90", ESC_UNIT_MS, BY_SECTIONS, false, "sections.p90", 100, 0.995},
    {"pause_ms.p99", ESC_UNIT_MS, BY_SECTIONS, false, "sections.p99", 1000, 0.995},
    {"pause_ms.max", ESC_UNIT_MS, BY_RUNS, .confidence = 0.995},
    {"op_ms.p99", ESC_UNIT_MS, BY_RUNS, .confidence = 0.995},
    {"op_ms.max", ESC_UNIT_MS, BY_RUNS, .confidence = 0.995},
    {0},
};

static const metric log_metrics[] = {
    {"young", ESC_UNIT_COUNT, BY_RUNS, .confidence = 0.995},
    {"full", ESC_UNIT_COUNT, BY_RUNS, .confidence = 0.995},
    {"pause_ms.total", ESC_UNIT_MS, BY_RUNS, .confidence = 0.995},
    {"pause_ms.p50", ESC_UNIT_MS, BY_SECTIONS, false, "sections.p50", 30, 0.98},
    {"pause_ms.p90", ESC_UNIT_MS, BY_SECTIONS, false, "sections.p90", 100, 0.995},
    {"pause_ms.p99", ESC_UNIT_MS, BY_SECTIONS, false, "sections.p99", 1000, 0.995},
    {"pause_ms.max", ESC_UNIT_MS, BY_RUNS, .confidence = 0.995},
    {"paused_percent", ESC_UNIT_PERCENT, BY_SECTIONS, false, "sections.paused_percent", 30, 0.995},
    {0},
};

esc_unit esc_metric_unit(const char *name) {
    const metric *const tables[] = {result_metrics, log_metrics};
    for (size_t t = 0; t < ESC_COUNT(tables); t++)
        for (const metric *m = tables[t]; m->name; m++)
            if (strcmp(m->name, name) == 0) return m->unit;
    return ESC_UNIT_TEXT;
}

static double samples_in(const json_t *run, const metric *m) {
    return m->method == BY_ROUNDS     ? (double)json_array_size(json_object_get(run, "rounds"))
           : m->method == BY_SECTIONS ? fmax(0, esc_json_number_at(run, "pause_ms.count"))
                                      : 0;
}

static esc_estimate estimate_run(const json_t *run, const metric *m) {
    double value = esc_json_number_at(run, m->name) / (m->per_op ? esc_json_number_at(run, "ops") : 1);
    if (!isfinite(value) || value < 0) value = NAN;
    if (!m->batches || samples_in(run, m) < m->needed) return (esc_estimate){value, NAN, 1};
    if (m->method == BY_SECTIONS) {
        const json_t *sections = esc_json_at(run, m->batches);
        esc_estimate estimate = esc_estimate_from_batches(value, sections);
        estimate.variance *= esc_batches_shortfall(esc_json_number_at(run, "sections.correlation"),
                                                   samples_in(run, m) / (double)json_array_size(sections));
        return estimate;
    }
    json_t *batches = json_array(), *round;
    size_t i;
    json_array_foreach (json_object_get(run, "rounds"), i, round) {
        json_array_append_new(
            batches, esc_json_rounded(esc_json_number_at(round, m->batches) / esc_json_number_at(round, "ops")));
    }
    esc_estimate estimate = esc_estimate_from_batches(value, batches);
    json_decref(batches);
    return estimate;
}

typedef struct {
    esc_estimate estimate;
    double samples, ops; /* the fewest in any run */
    size_t runs;
    bool steady; /* every run has the same value, from the same number of operations, under a repeatable collector */
} side;

static side measure(const json_t *runs, const metric *m) {
    side s = {.samples = INFINITY, .ops = NAN, .runs = json_array_size(runs), .steady = true};
    esc_estimate *estimates = esc_checked(calloc(s.runs, sizeof *estimates));
    for (size_t i = 0; i < s.runs; i++) {
        const json_t *run = json_array_get(runs, i);
        double ops = esc_json_number_at(run, "ops");
        estimates[i] = estimate_run(run, m);
        s.samples = fmin(s.samples, samples_in(run, m));
        s.steady &= estimates[i].value == estimates[0].value && (i == 0 || ops == s.ops) &&
                    (m->method == BYTES || !strstr(esc_json_string_at(run, "gc"), "boehm"));
        s.ops = fmin(s.ops, ops);
    }
    s.estimate = esc_estimate_from_runs(estimates, s.runs);
    free(estimates);
    return s;
}

static const char *direction(side before, side after) {
    return after.estimate.value > before.estimate.value ? "worse" : "better";
}

static bool is_past(side before, side after, double threshold_percent) {
    return fabs(after.estimate.value - before.estimate.value) > before.estimate.value * threshold_percent / 100;
}

static const char *judge_count(const metric *m, side before, side after, double threshold_percent, json_t *row) {
    double a = before.estimate.value, b = after.estimate.value;
    if (fabs(a - b) <= 1e-13 * a) return "same"; /* but for the digits that a file keeps */
    if (before.steady && after.steady && !(before.ops < after.ops || before.ops > after.ops))
        return direction(before, after);
    /* Runs of different lengths: only a difference that their lengths cannot explain counts. */
    if (m->method == COLLECTIONS && fabs(a - b) < 1 / before.ops + 1 / after.ops) {
        json_object_set_new(row, "note", json_string("within one collection a side"));
        return "same";
    }
    if (m->method == BYTES && a == floor(a) && b == floor(b)) return direction(before, after);
    if (m->method != PROMOTION && is_past(before, after, threshold_percent)) return direction(before, after);
    json_object_set_new(row, "note", json_string("exact only with the same --ops and --rounds, under gen or none"));
    return "unknown";
}

static void explain_shortage(const metric *m, side before, side after, json_t *row) {
    double samples = fmin(before.samples, after.samples);
    const char *what = m->method == BY_ROUNDS ? "rounds" : "pauses";
    int needed = m->needed;
    if (samples >= m->needed) {
        samples = (double)MIN(before.runs, after.runs);
        what = "runs";
        needed = ESC_RUNS_NEEDED;
    }
    json_object_set_new(row, "samples_needed", json_integer(needed));
    json_object_set_new(row, "note", esc_text_jsonf("needs %d %s a side, has %.0f", needed, what, samples));
}

static const char *judge_change(bool is_significant, side before, side after, json_t *row) {
    if (!is_significant) json_object_set_new(row, "note", json_string("within the noise"));
    return is_significant ? direction(before, after) : "same";
}

static const char *judge_time(const metric *m, side before, side after, double threshold_percent, json_t *row) {
    double a = before.estimate.value, b = after.estimate.value;
    if (a == b && (a == 0 || m->unit == ESC_UNIT_COUNT)) return "same";
    esc_interval interval = esc_estimate_change(before.estimate, after.estimate, m->confidence);
    if (isnan(before.estimate.variance + after.estimate.variance)) {
        explain_shortage(m, before, after, row);
        return "unknown";
    }
    if (a == 0 || b == 0) { /* no ratio says anything: ask whether the other side is clear of zero */
        esc_estimate other = a == 0 ? after.estimate : before.estimate;
        bool clear = esc_estimate_change((esc_estimate){other.value, 0, 1}, other, m->confidence).high_percent < 100;
        return judge_change(clear, before, after, row);
    }
    json_object_set_new(
        row, "interval_percent",
        json_pack("[oo]", esc_json_rounded(interval.low_percent), esc_json_rounded(interval.high_percent)));
    json_object_set_new(row, "confidence", json_real(m->confidence));
    if (!is_past(before, after, threshold_percent)) return "same";
    return judge_change(interval.low_percent > 0 || interval.high_percent < 0, before, after, row);
}

static json_t *add_row(json_t *rows, json_t *identity, const char *name, json_t *before, json_t *after) {
    json_t *row = json_copy(identity);
    json_object_update_new(row, json_pack("{ss so so sn sn sn ss sb sn sn}", "metric", name, "before", before, "after",
                                          after, "change_percent", "interval_percent", "confidence", "verdict",
                                          "unknown", "per_op", false, "samples_needed", "note"));
    json_array_append_new(rows, row);
    return row;
}

static json_t *exact(double value) { return isfinite(value) ? json_real(value) : json_null(); }

static void compare_metric(const metric *m, const json_t *before_runs, const json_t *after_runs,
                           double threshold_percent, json_t *identity, json_t *rows) {
    side before = measure(before_runs, m), after = measure(after_runs, m);
    double a = before.estimate.value, b = after.estimate.value;
    if (isnan(a) && isnan(b) && strcmp(m->name, "young") != 0) return; /* one row stays, to say so */
    json_t *row = add_row(rows, identity, m->name, exact(a), exact(b));
    json_object_set_new(row, "per_op", json_boolean(m->per_op));
    json_object_set_new(row, "change_percent", esc_json_rounded(a == b ? 0 : 100 * (b - a) / a));
    if (isnan(a) || isnan(b)) {
        json_object_set_new(row, "note",
                            esc_text_jsonf("not measured %s", !isnan(a)   ? "after"
                                                              : !isnan(b) ? "before"
                                                                          : "at all"));
        return;
    }
    const char *verdict = m->method < BY_ROUNDS ? judge_count(m, before, after, threshold_percent, row)
                                                : judge_time(m, before, after, threshold_percent, row);
    json_object_set_new(row, "verdict", json_string(verdict));
}

static json_t *first_trap(const json_t *runs) {
    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *error = json_object_get(json_array_get(runs, i), "error");
        if (json_is_string(error)) return json_incref(error);
    }
    return json_null();
}

void esc_metrics_compare(const json_t *before, const json_t *after, bool are_logs, double threshold_percent,
                         json_t *identity, json_t *rows) {
    json_t *old_trap = first_trap(before), *new_trap = first_trap(after);
    if (json_is_string(old_trap) || json_is_string(new_trap)) {
        const char *verdict = json_is_null(old_trap) ? "worse" : json_is_null(new_trap) ? "better" : "same";
        json_object_set_new(add_row(rows, identity, "error", old_trap, new_trap), "verdict", json_string(verdict));
        return;
    }
    for (const metric *m = are_logs ? log_metrics : result_metrics; m->name; m++)
        compare_metric(m, before, after, threshold_percent, identity, rows);
}

void esc_metrics_unpaired(bool is_before, json_t *identity, json_t *rows) {
    json_t *row = add_row(rows, identity, "row", json_null(), json_null());
    json_object_set_new(row, "note", json_string(is_before ? "only before" : "only after"));
}
