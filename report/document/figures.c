/* report/document/figures.c: the keys of the figures. Their names and order are released, so a new key goes at a
 * table's end. */
#include "report/document/figures.h"

#include "report/document/findings.h"
#include "report/document/keys.h"

#include <string.h>
#include <time.h>

#define ITEMS(type, member) (((type *)0)->member.at)
#define KEY(key, type, member, form)                                                                                   \
    { key, offsetof(type, member), ESC_JSON_##form }
#define NESTED(key, type, member, form, members)                                                                       \
    { key, offsetof(type, member), ESC_JSON_##form, members }
#define LIST(key, type, member, form, members)                                                                         \
    {                                                                                                                  \
        key, offsetof(type, member), ESC_JSON_##form, members, ESC_COUNT(ITEMS(type, member)),                         \
            sizeof *ITEMS(type, member)                                                                                \
    }

/* clang-format off */
static const esc_key durations[] = {
    KEY("count", esc_durations, count, WHOLE),
    KEY("total", esc_durations, total, REAL),
    KEY("p50", esc_durations, p50, REAL),
    KEY("p90", esc_durations, p90, REAL),
    KEY("p99", esc_durations, p99, REAL),
    KEY("p999", esc_durations, p999, REAL),
    KEY("max", esc_durations, max, REAL),
    KEY("p95", esc_durations, p95, REAL),
    {0},
};

static const esc_key kinds[] = {
    {"young", ESC_GC_YOUNG * sizeof(esc_durations), ESC_JSON_OBJECT, durations},
    {"full", ESC_GC_FULL * sizeof(esc_durations), ESC_JSON_OBJECT, durations},
    {"other", ESC_GC_STEP * sizeof(esc_durations), ESC_JSON_OBJECT, durations},
    {0},
};

static const esc_key occupancy[] = {
    KEY("min", esc_occupancy, min, WHOLE),
    KEY("mean", esc_occupancy, mean, WHOLE),
    KEY("max", esc_occupancy, max, WHOLE),
    KEY("last", esc_occupancy, last, WHOLE),
    KEY("trend_per_s", esc_occupancy, trend_per_s, ROUNDED),
    {0},
};

static const esc_key window[] = {
    KEY("start_ms", esc_window, start_ms, REAL),
    KEY("window_ms", esc_window, window_ms, REAL),
    KEY("paused_ms", esc_window, paused_ms, REAL),
    KEY("paused_percent", esc_window, paused_percent, ROUNDED),
    {0},
};

static const esc_key cause[] = {
    KEY("kind", esc_cause, kind, KIND),
    KEY("cause", esc_cause, name, TEXT),
    KEY("count", esc_cause, count, WHOLE),
    KEY("total_ms", esc_cause, total_ms, REAL),
    KEY("max_ms", esc_cause, max_ms, REAL),
    {0},
};

static const esc_key bin[] = {
    KEY("from_ms", esc_bin, from_ms, REAL),
    KEY("to_ms", esc_bin, to_ms, REAL),
    KEY("count", esc_bin, count, WHOLE),
    {0},
};

static const esc_key mmu[] = {
    LIST("window_ms", esc_mmu_curve, window_ms, REAL, NULL),
    LIST("percent", esc_mmu_curve, percent, ROUNDED, NULL),
    {0},
};

static const esc_key percentiles[] = {
    LIST("percentile", esc_percentile_curve, percentile, REAL, NULL),
    LIST("pause_ms", esc_percentile_curve, ms, REAL, NULL),
    {0},
};

static const esc_key sections[] = {
    LIST("p50", esc_sections, p50, REAL, NULL),
    LIST("p90", esc_sections, p90, REAL, NULL),
    LIST("p99", esc_sections, p99, REAL, NULL),
    LIST("paused_percent", esc_sections, paused_percent, ROUNDED, NULL),
    KEY("correlation", esc_sections, correlation, ROUNDED),
    {0},
};

static const esc_key timeline[] = {
    KEY("events_per_point", esc_history, events_per_point, WHOLE),
    LIST("time_ms", esc_history, time_ms, REAL, NULL),
    LIST("kind", esc_history, kind, KIND, NULL),
    LIST("pause_ms", esc_history, pause_ms, REAL, NULL),
    LIST("before_bytes", esc_history, before_bytes, WHOLE, NULL),
    LIST("after_bytes", esc_history, after_bytes, WHOLE, NULL),
    {0},
};

static const esc_key pause_stats[] = {
    KEY("young", esc_pause_stats, young, WHOLE),
    KEY("full", esc_pause_stats, full, WHOLE),
    KEY("promoted_bytes", esc_pause_stats, promoted_bytes, WHOLE),
    NESTED("pause_ms", esc_pause_stats, all, OBJECT, durations),
    KEY("elapsed_ms", esc_pause_stats, elapsed_ms, REAL),
    KEY("paused_percent", esc_pause_stats, paused_percent, ROUNDED),
    KEY("allocation_bytes_per_s", esc_pause_stats, allocation_bytes_per_s, ROUNDED),
    KEY("promotion_bytes_per_s", esc_pause_stats, promotion_bytes_per_s, ROUNDED),
    KEY("survival_percent", esc_pause_stats, survival_percent, ROUNDED),
    NESTED("heap_after_bytes", esc_pause_stats, heap_after, OBJECT_OR_NULL, occupancy),
    NESTED("heap_after_full_bytes", esc_pause_stats, heap_after_full, OBJECT_OR_NULL, occupancy),
    NESTED("worst_window", esc_pause_stats, worst_window, OBJECT_OR_NULL, window),
    NESTED("pause_ms_by_kind", esc_pause_stats, by_kind, OBJECT_OR_NULL, kinds),
    LIST("causes", esc_pause_stats, causes, OBJECT, cause),
    LIST("histogram", esc_pause_stats, histogram, OBJECT, bin),
    NESTED("mmu", esc_pause_stats, mmu, OBJECT_OR_NULL, mmu),
    NESTED("percentiles", esc_pause_stats, percentiles, OBJECT_OR_NULL, percentiles),
    NESTED("sections", esc_pause_stats, sections, OBJECT_OR_NULL, sections),
    NESTED("timeline", esc_pause_stats, timeline, OBJECT_OR_NULL, timeline),
    {0},
};

static const esc_key round_figures[] = {
    KEY("ops", esc_round, ops, WHOLE),
    KEY("bytes", esc_round, bytes, WHOLE),
    KEY("ns", esc_round, ns, WHOLE),
    KEY("young", esc_round, young, WHOLE),
    KEY("full", esc_round, full, WHOLE),
    KEY("pause_ms", esc_round, pause_ms, REAL),
    {0},
};

static const esc_key allocation_change[] = {
    KEY("operation", esc_allocation_change, operation, WHOLE),
    KEY("from_bytes", esc_allocation_change, from_bytes, NUMBER),
    KEY("to_bytes", esc_allocation_change, to_bytes, NUMBER),
    {0},
};

static const esc_key operations[] = {
    KEY("ops", esc_measurement, ops, WHOLE),
    KEY("bytes", esc_measurement, bytes, WHOLE),
    KEY("bytes_per_op", esc_measurement, bytes_per_op, NUMBER),
    KEY("ns_per_op", esc_measurement, ns_per_op, REAL),
    NESTED("op_ms", esc_measurement, op_ms, OBJECT_OR_ABSENT, durations),
    NESTED("allocation_change", esc_measurement, allocation_change, OBJECT_OR_ABSENT, allocation_change),
    {0},
};

static const esc_key footprint[] = {
    KEY("peak_footprint_bytes", esc_measurement, peak_footprint_bytes, WHOLE),
    KEY("final_nursery_bytes", esc_measurement, final_nursery_bytes, WHOLE),
    KEY("live_bytes", esc_measurement, live_bytes, WHOLE),
    KEY("coming_pause_ms", esc_measurement, coming_pause_ms, REAL),
    {0},
};

static const esc_key overrun[] = {
    KEY("count", esc_overrun, count, WHOLE),
    KEY("total_ms", esc_overrun, total_ms, REAL),
    KEY("budget_ms", esc_overrun, budget_ms, REAL),
    {0},
};

static const esc_key log_total[] = {
    KEY("count", esc_log_total, count, WHOLE),
    KEY("total_ms", esc_log_total, total_ms, REAL),
    KEY("max_ms", esc_log_total, max_ms, REAL),
    {0},
};

static const esc_key other_stops[] = {
    NESTED("stalls", esc_measurement, stalls, OBJECT_OR_NULL, log_total),
    NESTED("safepoints", esc_measurement, safepoints, OBJECT_OR_NULL, log_total),
    {0},
};

static const esc_key log_summary[] = {
    KEY("file", esc_log_summary, file, TEXT),
    KEY("process", esc_log_summary, process, TEXT),
    KEY("log_format", esc_log_summary, format, TEXT),
    KEY("collector", esc_log_summary, collector, TEXT),
    KEY("pauses_logged", esc_log_summary, pauses_logged, BOOL),
    KEY("runs", esc_log_summary, runs, WHOLE),
    KEY("unreadable_lines", esc_log_summary, unreadable_lines, WHOLE),
    KEY("skipped_pauses", esc_log_summary, skipped_pauses, WHOLE),
    LIST("notes", esc_log_summary, notes, TEXT, NULL),
    NESTED("stalls", esc_log_summary, stalls, OBJECT_OR_NULL, log_total),
    NESTED("safepoints", esc_log_summary, safepoints, OBJECT_OR_NULL, log_total),
    NESTED("concurrent", esc_log_summary, concurrent, OBJECT_OR_NULL, log_total),
    KEY("dropped_lines", esc_log_summary, dropped_lines, WHOLE),
    KEY("heap_limit_bytes", esc_log_summary, heap_limit_bytes, WHOLE),
    KEY("incomplete", esc_log_summary, incomplete, TEXT),
    {0},
};
/* clang-format on */

bool esc_figures_may_lack(const char *key) {
    static const esc_key *const tables[] = {operations, footprint, pause_stats, round_figures, log_summary, overrun};
    /* Beside the figures: what a saved file need not have, what only some rows have, and what views add to some. */
    static const char *const others[] = {"format",
                                         "logs",
                                         "results",
                                         "sources",
                                         "files",
                                         "case",
                                         "params",
                                         "model",
                                         "gc",
                                         "tier",
                                         "rounds",
                                         "error",
                                         "misses",
                                         "warnings",
                                         "checkpoints",
                                         "pauses_seen",
                                         "max_pause_ms",
                                         "eager",
                                         "treated_as_hot",
                                         "doubts",
                                         "tier_changes",
                                         "ir",
                                         "ir_after",
                                         "asm",
                                         "ops_per_s",
                                         "gc_cost_percent",
                                         "label",
                                         "line",
                                         "interval",
                                         "low_percent",
                                         "high_percent",
                                         "findings",
                                         "leak_check",
                                         "worst_pauses",
                                         "first_date",
                                         "chart",
                                         "max_capacity_bytes",
                                         "over_budget",
                                         "concurrent_over_budget"};
    for (size_t i = 0; i < ESC_COUNT(others); i++)
        if (strcmp(others[i], key) == 0) return true;
    for (size_t i = 0; i < ESC_COUNT(tables); i++)
        if (esc_keys_have(tables[i], key)) return true;
    return false;
}

/* ---- A row of results ---- */

void esc_figures_write_blanks(json_t *row) {
    static const char *const figures[] = {"warmup",         "ops",        "result",      "bytes",     "bytes_per_op",
                                          "objects_per_op", "ns_per_op",  "young",       "full",      "promoted_bytes",
                                          "pause_ms",       "compile_ms", "incremental", "live_bytes"};
    for (size_t i = 0; i < ESC_COUNT(figures); i++) json_object_set_new(row, figures[i], json_null());
    json_object_set_new(row, "rounds", json_array());
    json_object_set_new(row, "sites", json_array());
}

void esc_figures_write_pauses(const esc_pause_stats *stats, json_t *row) { esc_keys_write(pause_stats, stats, row); }

void esc_figures_write_heap(const esc_measurement *measured, json_t *row) {
    for (size_t i = 0; i < measured->round_count; i++) {
        json_t *object = json_object();
        esc_keys_write(round_figures, &measured->rounds[i], object);
        esc_json_push(row, "rounds", object);
    }
    esc_figures_write_pauses(&measured->pauses, row);
    esc_keys_write(footprint, measured, row);
}

void esc_figures_write_operations(const esc_measurement *measured, json_t *row) {
    esc_keys_write(operations, measured, row);
}

void esc_figures_read_pauses(const json_t *row, esc_pause_stats *stats) { esc_keys_read(pause_stats, row, stats); }

void esc_figures_read(const json_t *row, esc_measurement *measured) {
    measured->gc = json_string_value(esc_json_at(row, "gc"));
    measured->error = json_string_value(esc_json_at(row, "error"));
    esc_keys_read(operations, row, measured);
    esc_keys_read(footprint, row, measured);
    esc_keys_read(other_stops, row, measured);
    esc_figures_read_pauses(row, &measured->pauses);

    const json_t *rounds = esc_json_at(row, "rounds");
    measured->round_count = json_array_size(rounds);
    measured->rounds = esc_checked(calloc(measured->round_count + 1, sizeof *measured->rounds));
    for (size_t i = 0; i < measured->round_count; i++)
        esc_keys_read(round_figures, json_array_get(rounds, i), &measured->rounds[i]);
}

/* ---- Logs and comparisons ---- */

/* In UTC, as in 2025-03-01T09:29:02.647Z. */
static json_t *date_of(int64_t date_ns) {
    if (date_ns < 0) return json_null();
    int64_t ms = date_ns / 1000000;
    time_t seconds = (time_t)(ms / 1000);
    struct tm parts;
    char text[32];
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
    return json_sprintf("%s.%03dZ", text, (int)(ms % 1000));
}

static json_t *logged_pause(const void *pauses, size_t index) {
    const esc_log_event *kept = (const esc_log_event *)pauses + index;
    const esc_gc_event *event = &kept->event;
    return json_pack("{so sI sI so ss so so so so so so so}", "file", esc_text_json(kept->file), "line",
                     (json_int_t)kept->line, "run", (json_int_t)kept->run, "start_ms", esc_json_ms(event->start_ns),
                     "kind", esc_pause_kind_names[event->kind], "cause", esc_text_json(event->cause), "pause_ms",
                     esc_json_ms(event->pause_ns), "before_bytes", esc_json_quantity(event->before_bytes),
                     "after_bytes", esc_json_quantity(event->after_bytes), "capacity_bytes",
                     esc_json_quantity(event->capacity_bytes), "promoted_bytes",
                     esc_json_quantity(event->promoted_bytes), "date", date_of(kept->date_ns));
}

/* For each track, { every, points: [ [ seconds, value, line ] ] }. */
static json_t *chart_of(const esc_review *review) {
    json_t *tracks = json_array();
    for (const esc_readings *track = review->tracks; track < review->tracks + ESC_TRACKS; track++) {
        json_t *points = json_array();
        for (const esc_reading *point = track->at; point && point < track->at + track->count; point++)
            json_array_append_new(points, json_pack("[ooI]", esc_json_exact(round(point->time_s * 1e6) / 1e6),
                                                    esc_json_exact(point->value), (json_int_t)point->line));
        json_array_append_new(tracks,
                              json_pack("{sI so}", "every", (json_int_t)1 << track->halvings, "points", points));
    }
    return tracks;
}

static void write_overrun(json_t *log, const char *key, const esc_budget *budget, struct esc_stops stops,
                          bool is_known) {
    esc_overrun over = esc_budget_overrun(budget, stops);
    json_object_set_new(log, key, budget->budget_ns && is_known ? json_object() : json_null());
    if (budget->budget_ns && is_known) esc_keys_write(overrun, &over, esc_json_at(log, key));
}

static void write_review(const esc_log_summary *summary, esc_review *review, json_t *log) {
    esc_review_conclude(review);
    esc_findings_write(summary, review, log);
    const esc_budget *budget = &review->budget;
    write_overrun(log, "over_budget", budget, budget->over, summary->pauses_logged || budget->over.count);
    write_overrun(log, "concurrent_over_budget", budget, budget->concurrent, summary->concurrent.count > 0);
    json_object_update_new(log, json_pack("{so so so s[]}", "max_capacity_bytes",
                                          esc_json_quantity(review->max_capacity_bytes), "first_date",
                                          date_of(review->first_date_ns), "last_date", date_of(review->last_date_ns),
                                          "worst_pauses"));
    for (size_t i = 0; i < review->worst_count; i++) {
        esc_log_event pause = review->worst[i].told;
        pause.event.cause = review->worst[i].cause;
        esc_json_push(log, "worst_pauses", logged_pause(&pause, 0));
    }
    if (review->options.charted && !review->lacks_clock) json_object_set_new(log, "chart", chart_of(review));
}

json_t *esc_figures_of_log(const esc_log_summary *summary) {
    json_t *object = json_object();
    esc_keys_write(log_summary, summary, object);
    if (summary->heard) write_review(summary, summary->heard, object);
    esc_figures_write_pauses(&summary->pauses, object);
    return object;
}

esc_rows esc_figures_of_events(const esc_log *log) {
    esc_rows rows = {.make = logged_pause};
    rows.context = esc_log_events(log, &rows.count);
    return rows;
}

json_t *esc_figures_of_event(const esc_gc_event *event) {
    return json_pack("{ss ss so so so so so so so}", "kind", esc_pause_kind_names[event->kind], "cause", event->cause,
                     "time_ms", esc_json_ms(event->start_ns), "pause_ms", esc_json_ms(event->pause_ns), "before_bytes",
                     esc_json_quantity(event->before_bytes), "after_bytes", esc_json_quantity(event->after_bytes),
                     "capacity_bytes", esc_json_quantity(event->capacity_bytes), "survived_bytes",
                     esc_json_quantity(event->survived_bytes), "promoted_bytes",
                     esc_json_quantity(event->promoted_bytes));
}

const char *const esc_outcome_names[] = {
    [ESC_UNKNOWN] = "unknown", [ESC_SAME] = "same", [ESC_BETTER] = "better", [ESC_WORSE] = "worse"};

static json_t *side_of(double figure, const char *trap) { return trap ? esc_text_json(trap) : esc_json_real(figure); }

void esc_figures_write_change(const esc_change *change, json_t *row) {
    json_t *interval = isnan(change->confidence) ? json_null()
                                                 : json_pack("[oo]", esc_json_rounded(change->interval.low_percent),
                                                             esc_json_rounded(change->interval.high_percent));
    json_object_update_new(
        row,
        json_pack("{ss so so so so so ss sb so so sb}", "metric", change->metric, "before",
                  side_of(change->before, change->trap_before), "after", side_of(change->after, change->trap_after),
                  "change_percent", esc_json_rounded(change->change_percent), "interval_percent", interval,
                  "confidence", esc_json_real(change->confidence), "verdict", esc_outcome_names[change->outcome],
                  "per_op", change->per_op, "samples_needed",
                  change->samples_needed ? json_integer(change->samples_needed) : json_null(), "note",
                  esc_text_json(*change->note ? change->note : NULL), "per_s", change->per_s));
}
