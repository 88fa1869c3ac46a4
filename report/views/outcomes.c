#include "report/views/outcomes.h"

#include "report/document/document.h"

#include <string.h>

#define KEPT_DIGITS 1e-14 /* a file keeps fifteen */
#define INEXACT "exact only with the same --warmup, --ops and --rounds"

/* A checkpoint, or the row itself for the end of its run. */
typedef struct {
    double operation;
    const json_t *before, *after;
} meeting;

static double last_operation(const json_t *row) {
    return fmax(0, esc_json_number(json_object_get(row, "warmup"))) + esc_json_number_at(row, "ops");
}

static double operation_of(const json_t *checkpoint) {
    return esc_json_number(json_object_get(checkpoint, "operation"));
}

/* Finds the next operation that both rows have recorded. Their checkpoints are at the same operations. */
static bool meet(const json_t *before, const json_t *after, size_t *index, meeting *met) {
    const json_t *left = json_object_get(before, "checkpoints"), *right = json_object_get(after, "checkpoints");
    size_t i = (*index)++, shared = MIN(json_array_size(left), json_array_size(right));
    if (i >= shared) {
        *met = (meeting){last_operation(before), before, after};
        return i == shared && met->operation == last_operation(after);
    }
    *met = (meeting){operation_of(json_array_get(left, i)), json_array_get(left, i), json_array_get(right, i)};
    return met->operation == operation_of(met->after);
}

/* ---- The result ---- */

static bool is_same_result(const json_t *a, const json_t *b) {
    if (!a || !b) return true; /* the file does not say */
    if (!json_is_number(a) || !json_is_number(b) || (json_is_integer(a) && json_is_integer(b))) return json_equal(a, b);
    return fabs(json_number_value(a) - json_number_value(b)) <= KEPT_DIGITS * fabs(json_number_value(a));
}

/* A result may depend on how many operations came before it, so only those of the same operation can show a change.
 * If the runs have no operation in common (`index` is then 1), last results that differ are shown as unknown. */
static bool compare_results(const json_t *before, const json_t *after, esc_outcome_change *found) {
    meeting met;
    size_t index = 0;
    while (meet(before, after, &index, &met)) {
        *found = (esc_outcome_change){esc_metrics_verdict("result", ESC_WORSE, ""),
                                      json_object_get(met.before, "result"), json_object_get(met.after, "result")};
        if (is_same_result(found->before, found->after)) continue;
        snprintf(found->change.note, sizeof found->change.note, "the result of operation %.0f has changed",
                 met.operation);
        return true;
    }
    *found = (esc_outcome_change){esc_metrics_verdict("result", ESC_UNKNOWN, INEXACT),
                                  json_object_get(before, "result"), json_object_get(after, "result")};
    if (is_same_result(found->before, found->after)) return false;
    if (json_is_null(found->before) != json_is_null(found->after))
        found->change = esc_metrics_verdict("result", ESC_WORSE, "only one side has a result");
    return index == 1 || found->change.outcome == ESC_WORSE;
}

/* ---- The live heap ---- */

static double live_bytes(const json_t *row) { return esc_json_number(json_object_get(row, "live_bytes")); }

static void set_figures(esc_change *change, double before, double after) {
    change->before = before;
    change->after = after;
    change->change_percent = before == after ? 0 : 100 * (after - before) / before;
}

typedef struct {
    double live_bytes, extra_bytes; /* the most that it can have gained since the shorter run's end */
} reading;

/* The row's first live heap from that operation on. */
static reading reading_from(const json_t *row, double operation) {
    enum { UNEVENNESS = 2 }; /* some operations allocate more than the mean */
    const json_t *checkpoints = json_object_get(row, "checkpoints"), *found = row;
    double found_at = last_operation(row);
    for (size_t i = json_array_size(checkpoints); i--;) {
        const json_t *checkpoint = json_array_get(checkpoints, i);
        if (operation_of(checkpoint) < operation || isnan(live_bytes(checkpoint))) continue;
        found = checkpoint;
        found_at = operation_of(checkpoint);
    }
    return (reading){live_bytes(found), UNEVENNESS * (found_at - operation) * esc_json_number_at(row, "bytes_per_op")};
}

/* For runs that end at different operations, and allocate too little for both heaps to be walked on the way. */
static esc_change compare_ends(const json_t *before, const json_t *after, double threshold_percent) {
    double end = fmin(last_operation(before), last_operation(after));
    reading earlier = reading_from(before, end), later = reading_from(after, end);
    double a = earlier.live_bytes, b = later.live_bytes;
    bool allocates = esc_json_number_at(before, "bytes_per_op") || esc_json_number_at(after, "bytes_per_op");
    double slack = allocates ? a * threshold_percent / 100 : 0;
    esc_outcome outcome = a == b                                ? ESC_SAME
                          : b - a > later.extra_bytes + slack   ? ESC_WORSE
                          : a - b > earlier.extra_bytes + slack ? ESC_BETTER
                                                                : ESC_UNKNOWN;
    esc_change change = esc_metrics_verdict("live_bytes", outcome, outcome == ESC_UNKNOWN ? INEXACT : "");
    set_figures(&change, a, b);
    return change;
}

/* Without `live_bytes`, what the last full collection left is the next best, if the runs are of one length. */
static bool compare_full_collections(const json_t *before, const json_t *after, double threshold_percent,
                                     esc_change *change) {
    double a = esc_json_number_at(before, "heap_after_full_bytes.last"),
           b = esc_json_number_at(after, "heap_after_full_bytes.last");
    if (last_operation(before) != last_operation(after) || !(b > a * (1 + threshold_percent / 100))) return false;
    *change = esc_metrics_verdict("live_bytes", ESC_WORSE, "the live heap has grown, by the last full collection");
    set_figures(change, a, b);
    return true;
}

/* A heap that grows with the operations is larger after a longer run, so the two are compared at the latest operation
 * at which both were walked. Returns false if neither side has anything to show. */
static bool compare_live_heaps(const json_t *before, const json_t *after, double threshold_percent,
                               esc_change *change) {
    enum { LATE_ENOUGH = 4 }; /* a checkpoint counts if the shorter run is at most this many times as long */
    if (isnan(live_bytes(before)) || isnan(live_bytes(after))) {
        if (compare_full_collections(before, after, threshold_percent, change)) return true;
        bool had_it = !isnan(live_bytes(before));
        *change = esc_metrics_verdict("live_bytes", ESC_UNKNOWN, had_it ? "not measured after" : "not measured before");
        set_figures(change, live_bytes(before), live_bytes(after));
        change->is_regression = had_it && json_object_get(after, "live_bytes"); /* an older release has no such key */
        return had_it || !isnan(live_bytes(after));
    }

    meeting met, latest = {0};
    for (size_t index = 0; meet(before, after, &index, &met);)
        if (!isnan(live_bytes(met.before) + live_bytes(met.after))) latest = met;
    if (!(latest.operation * LATE_ENOUGH >= fmin(last_operation(before), last_operation(after)))) {
        *change = compare_ends(before, after, threshold_percent);
    } else {
        double a = live_bytes(latest.before), b = live_bytes(latest.after);
        *change = esc_metrics_verdict("live_bytes", b > a ? ESC_WORSE : b < a ? ESC_BETTER : ESC_SAME, "");
        set_figures(change, a, b);
    }
    if (change->outcome == ESC_WORSE) snprintf(change->note, sizeof change->note, "the live heap has grown");
    return true;
}

/* ---- The real JVM ---- */

/* Its bytes are measured, not counted, so they have to differ by more than they do from run to run. */
static bool compare_jvm_bytes(const json_t *before, const json_t *after, esc_change *change) {
    const double least_bytes = 0.25, least_share = 0.01;
    double a = esc_json_number(json_object_get(json_object_get(before, "jvm"), "bytes_per_op")),
           b = esc_json_number(json_object_get(json_object_get(after, "jvm"), "bytes_per_op"));
    bool differs = fabs(b - a) > fmax(least_bytes, least_share * a);
    esc_outcome outcome = isnan(a + b) ? ESC_UNKNOWN : !differs ? ESC_SAME : b > a ? ESC_WORSE : ESC_BETTER;
    *change = esc_metrics_verdict("jvm.bytes_per_op", outcome,
                                  isnan(b)   ? "not measured after"
                                  : isnan(a) ? "not measured before"
                                             : "");
    set_figures(change, a, b);
    change->is_regression |= isnan(b) && isnan(esc_json_number_at(after, "bytes_per_op")); /* no figure is left */
    return !isnan(a) || !isnan(b);
}

/* ---- Expectations ---- */

/* Misses of one kind differ only in their figures. */
static bool is_same_miss(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "0123456789.,-+e");
        b += strspn(b, "0123456789.,-+e");
        if (*a != *b || !*a) return *a == *b;
    }
}

static const json_t *first_new_miss(const json_t *before, const json_t *after) {
    ESC_JSON_EACH (esc_json_at(after, "misses"), i, miss) {
        bool is_new = json_is_string(miss);
        ESC_JSON_EACH (esc_json_at(before, "misses"), j, earlier)
            is_new = is_new &&
                     !(json_is_string(earlier) && is_same_miss(json_string_value(earlier), json_string_value(miss)));
        if (is_new) return miss;
    }
    return NULL;
}

size_t esc_outcomes_compare(const json_t *before, const json_t *after, double threshold_percent,
                            esc_outcome_change changes[ESC_MAX_OUTCOME_CHANGES]) {
    size_t count = 0;
    const json_t *miss = first_new_miss(before, after);
    if (miss) changes[count++] = (esc_outcome_change){esc_metrics_verdict("expect", ESC_WORSE, ""), NULL, miss};
    count += compare_results(before, after, &changes[count]);
    changes[count] = (esc_outcome_change){0};
    count += compare_jvm_bytes(before, after, &changes[count].change);
    changes[count] = (esc_outcome_change){0};
    count += compare_live_heaps(before, after, threshold_percent, &changes[count].change);
    return count;
}

/* ---- The findings of logs ---- */

typedef struct {
    const char *code;
    /* A log that only just falls short of a finding is no different from one that only just has it. It comes that near
     * if it has this share of the other's figure. */
    const char *figure;
    double near_share;
    double least_count; /* fewer may come and go by chance */
    bool is_new;        /* so a summary that was saved without `ruled_out` was not checked for it */
    bool is_of_machine; /* and not of the program */
} finding_rule;

static const finding_rule finding_rules[] = {
    {"out_of_memory", .is_new = true},
    {"leak", "heap_after_bytes.trend_per_s", 0.5},
    {"metaspace_leak", "spaces.metaspace.last", 0.8, .is_new = true},
    {"futile_full_gc"},
    {"heap_stays_full", .is_new = true},
    {"fell_back_to_full", .is_new = true},
    {"unlogged_stop", .is_new = true},
    {"slow_safepoints", "safepoints.max_ms", 0.5},
    {"allocation_stalls"},
    {"allocation_pacing", .least_count = 3},
    {"evacuation_failure"},
    {"degenerated_gc"},
    {"gc_locker", .is_new = true},
    {"long_pauses", "pause_ms.max", 0.7},
    {"cpu_starved", .is_of_machine = true},
    {"early_promotion", "promotion_bytes_per_s", 0.8, .is_new = true},
    {"large_objects", .is_new = true},
    {"humongous", .least_count = 3},
    {"metaspace", .least_count = 3},
    {"explicit_gc"},
    {"tool_gc", .is_new = true},
    {"lines_dropped", .is_of_machine = true},
    {"time_stopped", "paused_percent", 0.6},
    {"gc_cpu", "gc_cpu_percent", 0.8, .is_new = true},
};

typedef struct {
    size_t runs, found, unseen; /* the last are the runs whose logs could not have shown it */
    double count, figure;       /* in all, and the mean */
} tally;

static bool lists(const json_t *codes, const char *code) {
    ESC_JSON_EACH (codes, i, listed)
        if (json_is_string(listed) && strcmp(json_string_value(listed), code) == 0) return true;
    return false;
}

static tally tally_of(const json_t *logs, const finding_rule *rule) {
    tally t = {.runs = json_array_size(logs)};
    ESC_JSON_EACH (logs, i, log) {
        bool is_found = false;
        ESC_JSON_EACH (esc_json_at(log, "findings"), j, finding) {
            if (strcmp(esc_json_string_at(finding, "code"), rule->code) != 0) continue;
            is_found = true;
            t.count += esc_json_number(json_object_get(finding, "count"));
        }
        /* That a log cannot rule out a crash or a leak is the usual case, and does not excuse a new one. */
        bool is_excused = strcmp(rule->code, "out_of_memory") != 0 && !strstr(rule->code, "leak") &&
                          strcmp(rule->code, "early_promotion") != 0 &&
                          lists(esc_json_at(log, "not_shown"), rule->code);
        t.found += is_found;
        t.unseen += is_excused || !esc_json_at(log, rule->is_new ? "ruled_out" : "findings");
        t.figure += rule->figure ? esc_json_number_at(log, rule->figure) / (double)t.runs : NAN;
    }
    return t;
}

/* Why a finding that only one side has is no verdict, or NULL if it is one. */
static const char *doubt_about(const finding_rule *rule, tally has, tally lacks, const json_t *lacking_logs,
                               bool is_gone) {
    if (rule->is_of_machine) return "it tells of the machine or the logging, not of the program";
    if (lacks.unseen == lacks.runs) return "the other side could not have shown it";
    if (has.figure > 0 && lacks.figure >= rule->near_share * has.figure) return "the other side comes near it";
    if (has.count < rule->least_count) return "too few to tell";
    if (2 * has.found <= has.runs && strcmp(rule->code, "out_of_memory") != 0) return "most runs do not have it";
    if (is_gone && strstr(rule->code, "leak") &&
        lists(esc_json_at(json_array_get(lacking_logs, 0), "not_shown"), rule->code))
        return "the log after cannot rule it out";
    return NULL;
}

size_t esc_findings_compare(const json_t *before, const json_t *after,
                            esc_finding_change changes[ESC_MAX_FINDING_CHANGES]) {
    static_assert(ESC_COUNT(finding_rules) <= ESC_MAX_FINDING_CHANGES, "each finding may have a row");
    size_t count = 0;
    for (const finding_rule *rule = finding_rules; rule < finding_rules + ESC_COUNT(finding_rules); rule++) {
        tally earlier = tally_of(before, rule), later = tally_of(after, rule);
        if (!earlier.found == !later.found) continue;
        const char *doubt = later.found ? doubt_about(rule, later, earlier, before, false)
                                        : doubt_about(rule, earlier, later, after, true);
        esc_finding_change *found = &changes[count++];
        found->change = esc_metrics_verdict("",
                                            doubt         ? ESC_UNKNOWN
                                            : later.found ? ESC_WORSE
                                                          : ESC_BETTER,
                                            doubt ? doubt : "");
        snprintf(found->metric, sizeof found->metric, "finding.%s", rule->code);
        found->change.before = (double)earlier.found;
        found->change.after = (double)later.found;
    }
    return count;
}
