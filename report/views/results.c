#include "report/views/results.h"

#include "report/draw/charts.h"
#include "report/views/annotations.h"
#include "report/views/settings.h"

static double sum_over_rounds(const json_t *row, const char *key) {
    const json_t *rounds = esc_json_at(row, "rounds");
    double sum = 0;
    for (size_t i = 0; i < json_array_size(rounds); i++) sum += esc_json_number_at(json_array_get(rounds, i), key);
    return sum;
}

/* Means, not medians: the round with the rare full collection is part of a collector's cost. */
static double mean_ns_per_op(const json_t *row) { return sum_over_rounds(row, "ns") / sum_over_rounds(row, "ops"); }

static double pause_free_ns_per_op(const json_t *row) {
    return mean_ns_per_op(row) - 1e6 * sum_over_rounds(row, "pause_ms") / sum_over_rounds(row, "ops");
}

static bool has_trapped(const json_t *row) { return json_is_string(esc_json_at(row, "error")); }

/* Files the row with those that differ from it only in their collector or their sizes. */
static void join_rivals(json_t *groups, json_t *row) {
    json_auto_t *identity = json_pack("[O? O? O? O?]", esc_json_at(row, "case"), esc_json_at(row, "params"),
                                      esc_json_at(row, "model"), esc_json_at(row, "tier"));
    char *key = esc_checked(json_dumps(identity, JSON_SORT_KEYS));
    esc_json_push(groups, key, json_incref(row));
    free(key);
}

/* A collector costs more than its pauses: its barriers and its allocation slow the program too. So the baseline is
 * the least time that any rival spent outside its pauses, and a row's cost is all of its time above that.
 *
 *     gen      10 ns an operation, of which 2 paused      costs 2 ns, or 25%
 *     boehm    15 ns, of which 3 paused                   costs 7 ns, or 87.5%
 */
static void add_gc_costs(const json_t *rivals) {
    if (!esc_rows_vary(rivals, "gc") && !esc_rows_vary(rivals, "sizes")) return;
    double cheapest_ns = NAN;
    ESC_JSON_EACH (rivals, i, row) cheapest_ns = fmin(cheapest_ns, pause_free_ns_per_op(row));
    ESC_JSON_EACH (rivals, i, row) {
        double cost_ns = isnan(pause_free_ns_per_op(row)) ? NAN : mean_ns_per_op(row) - cheapest_ns;
        json_object_set_new(row, "gc_cost_ns_per_op", esc_json_rounded(cost_ns));
        json_object_set_new(row, "gc_cost_percent", esc_json_rounded(100 * cost_ns / cheapest_ns));
    }
}

void esc_report_add_costs(json_t *rows) {
    json_auto_t *groups = json_object();
    json_t *rivals;
    ESC_JSON_EACH (rows, i, row) {
        json_object_set_new(row, "ops_per_s", esc_json_rounded(has_trapped(row) ? NAN : 1e9 / mean_ns_per_op(row)));
        if (!has_trapped(row)) join_rivals(groups, row);
    }
    const char *key;
    json_object_foreach (groups, key, rivals) add_gc_costs(rivals);
}

/* Copies of the rows with what is only for show: a full `name`, a short `label`, and no settings that never vary. */
static json_t *rows_to_show(const json_t *rows) {
    json_t *shown = json_array();
    esc_varying varying = esc_rows_varying(rows);
    bool promotes = false; /* enough for the column to show it */
    ESC_JSON_EACH (rows, i, row)
        promotes |= esc_json_number_at(row, "promoted_bytes") >= esc_json_number_at(row, "ops") / 100;
    ESC_JSON_EACH (rows, i, row) {
        json_t *copy = json_copy(row);
        json_object_set_new(copy, "name", esc_row_name(row, varying));
        json_object_set_new(copy, "label", esc_row_name(row, (esc_varying){0}));
        if (has_trapped(row)) json_object_set_new(copy, "ns_per_op", json_string("trapped"));
        if (esc_json_number_at(row, "pause_ms.count") == 0) json_object_del(copy, "pause_ms");
        /* A pause that is still to come is worth a column only if it is longer than any that was seen. */
        if (esc_json_number_at(row, "coming_pause_ms") <= esc_json_number_at(row, "pause_ms.max"))
            json_object_del(copy, "coming_pause_ms");
        double per_op = esc_json_number_at(row, "promoted_bytes") / esc_json_number_at(row, "ops");
        json_object_set_new(copy, "promoted_bytes_per_op", esc_json_real(per_op >= 100 ? round(per_op) : per_op));
        if (!promotes) json_object_del(copy, "promoted_bytes_per_op");
        if (!varying.model) json_object_del(copy, "model");
        if (!varying.gc) json_object_del(copy, "gc");
        if (!varying.tier) json_object_del(copy, "tier");
        json_array_append_new(shown, copy);
    }
    return shown;
}

static void write_common_settings(esc_page *page, const json_t *rows) {
    static const char *const settings[] = {"model", "gc", "tier"};
    esc_error line = {""};
    for (size_t s = 0; s < ESC_COUNT(settings); s++) {
        const char *value = esc_json_string_at(json_array_get(rows, 0), settings[s]);
        if (*value && !esc_rows_vary(rows, settings[s]))
            esc_error_append(&line, "%s%s %s", *line.message ? ", " : "", settings[s], value);
    }
    if (*line.message) esc_page_paragraph(page, line.message);
}

/* A remark that several rows share is made once, after all their names. */
static void add_remarks(json_t *remarks, const json_t *shown, const char *key) {
    json_auto_t *names_by_text = json_object();
    json_t *names;
    ESC_JSON_EACH (shown, r, row) {
        ESC_JSON_EACH (esc_json_at(row, key), i, remark) {
            if (json_is_string(remark))
                esc_json_push(names_by_text, json_string_value(remark), json_incref(esc_json_at(row, "name")));
        }
    }
    const char *text;
    json_object_foreach (names_by_text, text, names) {
        esc_error who = {""};
        if (json_array_size(names) > 1 && json_array_size(names) == json_array_size(shown))
            esc_error_append(&who, "every row");
        else
            for (size_t i = 0; i < json_array_size(names); i++)
                esc_error_append(&who, "%s%s", i ? ", " : "", json_string_value(json_array_get(names, i)));
        json_array_append_new(remarks, esc_text_jsonf("%s: %s", who.message, text));
    }
}

static void write_remarks(esc_page *page, const json_t *document, const json_t *shown) {
    json_auto_t *remarks = json_array();
    json_array_extend(remarks, esc_json_at(document, "notes"));
    add_remarks(remarks, shown, "notes");
    add_remarks(remarks, shown, "misses");
    ESC_JSON_EACH (shown, i, row) {
        if (has_trapped(row))
            json_array_append_new(remarks, esc_text_jsonf("%s trapped: %s", esc_json_string_at(row, "name"),
                                                          esc_json_string_at(row, "error")));
    }
    esc_page_list(page, remarks);
}

static void write_summary(esc_page *page, const json_t *document, const json_t *shown) {
    static const esc_column columns[] = {
        {"case", "label"},
        {"model", "model", .optional = true},
        {"gc", "gc", .optional = true},
        {"tier", "tier", .optional = true},
        {"JVM\ntime/op", "jvm.ns_per_op", ESC_UNIT_NS, true},
        {"JVM\nB/op", "jvm.bytes_per_op", ESC_UNIT_COUNT, true},
        {"JVM\nyoung", "jvm.young", ESC_UNIT_COUNT, true},
        {"JVM pause\nmax", "jvm.pause_ms.max", ESC_UNIT_MS, true},
        {"time/op", "ns_per_op", ESC_UNIT_NS},
        {"B/op", "bytes_per_op", ESC_UNIT_COUNT},
        {"promoted\nB/op", "promoted_bytes_per_op", ESC_UNIT_COUNT, true},
        {"young", "young", ESC_UNIT_COUNT},
        {"full", "full", ESC_UNIT_COUNT},
        {"pause\np50", "pause_ms.p50", ESC_UNIT_MS},
        {"pause\np99", "pause_ms.p99", ESC_UNIT_MS},
        {"pause\nmax", "pause_ms.max", ESC_UNIT_MS},
        {"coming\npause", "coming_pause_ms", ESC_UNIT_MS, true},
        {"paused", "paused_percent", ESC_UNIT_PERCENT},
        {"ops", "ops_per_s", ESC_UNIT_PER_S, true},
        {"worst\nop", "op_ms.max", ESC_UNIT_MS, true},
        {"response\np50", "response_ms.p50", ESC_UNIT_MS, true},
        {"response\np99", "response_ms.p99", ESC_UNIT_MS, true},
        {"response\np99.9", "response_ms.p999", ESC_UNIT_MS, true},
        {"GC\ncost", "gc_cost_percent", ESC_UNIT_CHANGE, true},
        {0},
    };
    write_common_settings(page, esc_json_at(document, "results"));
    esc_page_table(page, columns, esc_rows_of(shown));
    for (size_t i = 0; i < json_array_size(shown); i++)
        if (esc_json_at(json_array_get(shown, i), "gc_cost_percent")) {
            esc_page_paragraph(page, "GC cost: time above the cheapest pause-free time of any collector on that case.");
            break;
        }
    write_remarks(page, document, shown);
}

void esc_report_write_summary(esc_page *page, const json_t *document) {
    json_auto_t *shown = rows_to_show(esc_json_at(document, "results"));
    write_summary(page, document, shown);
}

static json_t *csv_row(const void *document, size_t index) {
    json_t *row = json_copy(json_array_get(esc_json_at(document, "results"), index));
    json_object_set_new(row, "params", esc_row_params(row));
    json_object_set(row, "version", esc_json_at(document, "version"));
    json_object_set(row, "machine", esc_json_at(document, "machine"));
    json_object_set_new(row, "switches", esc_settings_join(esc_json_at(row, "switches"), " "));
    return row;
}

static void print_csv(const json_t *document, FILE *out) {
    /* clang-format off */
    static const char *const paths[] = {
        "case", "params", "model", "gc", "tier", "ops", "result", "ns_per_op", "ops_per_s", "bytes", "bytes_per_op",
        "objects_per_op", "young", "full", "promoted_bytes", "pause_ms.count", "pause_ms.total", "pause_ms.p50",
        "pause_ms.p90", "pause_ms.p99", "pause_ms.p999", "pause_ms.max", "paused_percent", "allocation_bytes_per_s",
        "promotion_bytes_per_s", "survival_percent", "op_ms.p50", "op_ms.p99", "op_ms.max", "gc_cost_percent", "error",
        "compile_ms", "incremental", "eager", "live_bytes", "coming_pause_ms", "warmup", "heap",
        "nursery", "max_pause_ms", "stack_limit", "switches", "version", "machine.os", "machine.arch", "machine.cpu",
        "machine.cores", "jvm.version", "jvm.bytes_per_op", "jvm.ns_per_op", "jvm.agrees", "unsupported",
        "sizes", "tenure", "rate", "pause_cpu_ms.p50", "pause_cpu_ms.p99", "pause_cpu_ms.p999", "pause_cpu_ms.max",
        "response_ms.p50", "response_ms.p99", "response_ms.p999", "response_ms.max", "peak_footprint_bytes",
        "growth_bytes_per_op", NULL};
    /* clang-format on */
    esc_csv_heading(out, paths);
    esc_csv_rows(out, paths, (esc_rows){json_array_size(esc_json_at(document, "results")), csv_row, document});
}

void esc_report_print(const json_t *document, esc_format format, FILE *out) {
    if (format == ESC_FORMAT_JSON) {
        esc_document_print(document, out);
    } else if (format == ESC_FORMAT_CSV) {
        print_csv(document, out);
    } else {
        esc_page page = esc_page_on(out, format);
        esc_report_write_summary(&page, document);
    }
}

esc_status esc_report_write_html(const json_t *document, const char *path, esc_error *err) {
    static const esc_column telemetry[] = {
        {"row", "name"},
        {"allocation", "allocation_bytes_per_s", ESC_UNIT_BYTES_PER_S},
        {"promotion", "promotion_bytes_per_s", ESC_UNIT_BYTES_PER_S},
        {"survival", "survival_percent", ESC_UNIT_PERCENT},
        {"largest heap after collection", "heap_after_bytes.max", ESC_UNIT_BYTES},
        {"peak footprint", "peak_footprint_bytes", ESC_UNIT_BYTES, true},
        {"young p99", "pause_ms_by_kind.young.p99", ESC_UNIT_MS, true},
        {"full p99", "pause_ms_by_kind.full.p99", ESC_UNIT_MS, true},
        {0},
    };
    esc_page page;
    esc_status status = esc_page_open_html(&page, path, "Escapement: allocation and pauses", err);
    if (status != ESC_OK) return status;
    json_auto_t *brief = esc_chart_state_fixed_params(&page, document);
    json_auto_t *shown = rows_to_show(esc_json_at(brief, "results"));
    write_summary(&page, brief, shown);
    esc_chart_costs(&page, shown);
    esc_chart_curves(&page, shown);
    esc_annotations_write_html(&page, brief, false);
    esc_page_heading(&page, "The heap");
    esc_page_table(&page, telemetry, esc_rows_of(shown));
    esc_chart_timelines(&page, shown, false);
    return esc_page_close_html(&page, path, err);
}
