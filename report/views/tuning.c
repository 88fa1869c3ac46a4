/* report/views/tuning.c: for each case, the rows that no other beats, and the flags that were chosen. */
#include "report/views/tuning.h"

#include "report/draw/svg.h"
#include "report/views/results.h"
#include "report/views/settings.h"

#include <string.h>

json_t *esc_tuning_failures(const json_t *rows) {
    json_t *failures = json_array();
    ESC_JSON_EACH (rows, i, row)
        if (!esc_json_at(row, "sizes") && !(esc_json_number_at(row, "growth_bytes_per_op") > 0))
            json_array_append(failures, row);
    return failures;
}

static bool belongs_to(const json_t *row, const json_t *choice) {
    static const char *const keys[] = {"case", "params", "model", "tier"};
    for (size_t i = 0; i < ESC_COUNT(keys); i++)
        if (!json_equal(esc_json_at(row, keys[i]), esc_json_at(choice, keys[i]))) return false;
    return true;
}

/* What a row is judged by. Its time is the mean, since a rare full collection is a part of the cost. */
typedef enum { MEMORY, TIME, PAUSE, MEASURES } measure;

static double measure_of(const json_t *row, measure which) {
    if (which != PAUSE)
        return which == MEMORY ? esc_json_number_at(row, "heap") : 1e9 / esc_json_number_at(row, "ops_per_s");
    double seen_ms =
        esc_json_number_at(row, "pause_cpu_ms.count") == 0 ? 0 : esc_json_number_at(row, "pause_cpu_ms.p999");
    return fmax(seen_ms, esc_json_number_at(row, "coming_pause_ms"));
}

static bool is_beaten(const json_t *row, const json_t *rivals) {
    ESC_JSON_EACH (rivals, i, rival) {
        bool is_no_worse = true, is_better = false;
        for (measure m = 0; m < MEASURES; m++) {
            is_no_worse &= measure_of(rival, m) <= measure_of(row, m);
            is_better |= measure_of(rival, m) < measure_of(row, m);
        }
        if (is_no_worse && is_better) return true;
    }
    return false;
}

/* Those that ran, from the smallest heap up. */
static json_t *rows_of(const json_t *document, const json_t *choice) {
    json_t *rows = json_array();
    ESC_JSON_EACH (esc_json_at(document, "results"), i, row) {
        if (!belongs_to(row, choice) || !esc_json_at(row, "sizes") || esc_json_at(row, "error")) continue;
        size_t at = json_array_size(rows);
        while (at && measure_of(json_array_get(rows, at - 1), MEMORY) > measure_of(row, MEMORY)) at--;
        json_array_insert(rows, at, row);
    }
    return rows;
}

static double cheapest_ns(const json_t *rows) {
    double ns = NAN;
    ESC_JSON_EACH (rows, i, row) ns = fmin(ns, measure_of(row, TIME));
    return ns;
}

static void write_rows(esc_page *page, const json_t *rows, const json_t *choice, bool shows_all) {
    static const esc_column columns[] = {
        {"gc", "gc"},
        {"sizes", "sizes"},
        {"heap", "heap", ESC_UNIT_BYTES},
        {"times\nleast", "times", ESC_UNIT_COUNT},
        {"time/op", "ns_per_op", ESC_UNIT_NS},
        {"above\ncheapest", "cost", ESC_UNIT_CHANGE},
        {"pause p99.9\nby CPU", "pause", ESC_UNIT_MS},
        {"budget", "verdict"},
        {0},
    };
    json_auto_t *shown = json_array();
    ESC_JSON_EACH (rows, i, row) {
        if (!shows_all && is_beaten(row, rows)) continue;
        const char *gc = esc_json_string_at(row, "gc");
        double least = esc_json_number(json_object_get(esc_json_at(choice, "min_heap_bytes"), gc));
        double ns = measure_of(row, TIME), pause_ms = measure_of(row, PAUSE);
        json_array_append_new(shown,
                              json_pack("{ss sO sO so so so so ss}", "gc", gc, "sizes", esc_json_at(row, "sizes"),
                                        "heap", esc_json_at(row, "heap"), "times",
                                        esc_json_real(round(10 * measure_of(row, MEMORY) / least) / 10), "ns_per_op",
                                        esc_json_real(ns), "cost", esc_json_real(100 * (ns / cheapest_ns(rows) - 1)),
                                        "pause", esc_json_real(pause_ms), "verdict",
                                        pause_ms <= esc_json_number_at(choice, "budget_ms") ? "meets"
                                        : isnan(pause_ms)                                   ? "unknown"
                                                                                            : "misses"));
    }
    if (json_array_size(shown)) esc_page_table(page, columns, esc_rows_of(shown));
}

static void write_choice(esc_page *page, const json_t *document, const json_t *choice, const json_t *rows) {
    esc_varying varying = esc_rows_varying(esc_json_at(document, "results"));
    varying.gc = false;
    json_auto_t *name = esc_row_name(choice, varying), *remarks = json_array();
    esc_page_heading(page, json_string_value(name));
    esc_error text = {""};
    const char *gc;
    json_t *bytes;
    json_object_foreach (esc_json_at(choice, "min_heap_bytes"), gc, bytes)
        if (json_array_size(rows))
            esc_error_append(
                &text, "%s%s under %s", *text.message ? ", " : "least heap: ",
                json_is_null(bytes) ? "none found" : esc_text_figure(esc_json_number(bytes), ESC_UNIT_BYTES).text, gc);
    if (*text.message) esc_page_paragraph(page, text.message);
    write_rows(page, rows, choice, false);

    json_auto_t *flags = esc_settings_join(esc_json_at(choice, "flags"), " ");
    if (json_is_array(esc_json_at(choice, "flags")))
        json_array_append_new(remarks,
                              esc_text_jsonf("the smallest that meets a p99.9 pause of %s: %s",
                                             esc_text_figure(esc_json_number_at(choice, "budget_ms"), ESC_UNIT_MS).text,
                                             json_string_value(flags)));
    if (esc_json_at(choice, "note")) json_array_append(remarks, esc_json_at(choice, "note"));
    ESC_JSON_EACH (esc_json_at(document, "results"), i, row) {
        if (!belongs_to(row, choice) || !esc_json_at(row, "error")) continue;
        const char *error = esc_json_string_at(row, "error"), *sizes = esc_json_string_at(row, "sizes");
        json_array_append_new(remarks, *sizes
                                           ? esc_text_jsonf("%s with %s trapped: %.*s", esc_json_string_at(row, "gc"),
                                                            sizes, (int)strcspn(error, ":\n"), error)
                                           : esc_text_jsonf("trapped: %s", error));
    }
    esc_page_list(page, remarks);
}

void esc_tuning_print(const json_t *document, esc_format format, FILE *out) {
    if (format == ESC_FORMAT_JSON || format == ESC_FORMAT_CSV) {
        esc_report_print(document, format, out);
        return;
    }
    esc_page page = esc_page_on(out, format);
    ESC_JSON_EACH (esc_json_at(document, "choices"), i, choice) {
        json_auto_t *rows = rows_of(document, choice);
        write_choice(&page, document, choice, rows);
    }
    esc_page_list(&page, esc_json_at(document, "notes"));
}

/* ---- The page ---- */

/* A curve for each collector with each choice of its other settings. */
static void draw(esc_page *page, const json_t *rows, const json_t *choice, measure which) {
    json_auto_t *curves = json_object();
    esc_arena memory = {0};
    ESC_JSON_EACH (rows, i, row) {
        const char *others = strchr(esc_json_string_at(row, "sizes"), ' ');
        esc_json_push(curves, esc_arena_format(&memory, "%s%s", esc_json_string_at(row, "gc"), others ? others : ""),
                      json_incref(row));
    }
    ESC_LIST(esc_series) series = {0};
    const char *name;
    json_t *points;
    json_object_foreach (curves, name, points) {
        size_t count = json_array_size(points), colour = series.count;
        double *x = ESC_NEW(&memory, double, 2 * count), *y = x + count;
        ESC_JSON_EACH (points, i, row) {
            x[i] = measure_of(row, MEMORY);
            y[i] = measure_of(row, which) / (which == TIME ? cheapest_ns(rows) : 1);
        }
        ESC_PUSH(&memory, series, (esc_series){name, count > 1 ? ESC_LINE : ESC_DOTS, colour, x, y, count});
    }
    double ends[] = {measure_of(json_array_get(rows, 0), MEMORY),
                     measure_of(json_array_get(rows, json_array_size(rows) - 1), MEMORY)};
    double budget[] = {esc_json_number_at(choice, "budget_ms"), esc_json_number_at(choice, "budget_ms")};
    if (which == PAUSE) ESC_PUSH(&memory, series, (esc_series){"the budget", ESC_THIN_LINE, 7, ends, budget, 2});
    esc_axis y = which == TIME ? (esc_axis){"times the cheapest run's time", ESC_UNIT_COUNT, ESC_LOGARITHMIC}
                               : (esc_axis){"p99.9 pause, by the CPU clock", ESC_UNIT_MS, ESC_LOGARITHMIC};
    esc_svg_plot(page->out, which == TIME ? "Time against memory" : "Tail pause against memory",
                 (esc_axis){"--heap", ESC_UNIT_BYTES}, y, series.at, series.count);
    esc_arena_release(&memory);
}

esc_status esc_tuning_write_html(const json_t *document, const char *path, esc_error *err) {
    esc_page page;
    esc_status status = esc_page_open_html(&page, path, "Escapement: time and pauses against memory", err);
    if (status != ESC_OK) return status;
    ESC_JSON_EACH (esc_json_at(document, "choices"), i, choice) {
        json_auto_t *rows = rows_of(document, choice);
        write_choice(&page, document, choice, rows);
        if (!json_array_size(rows)) continue;
        draw(&page, rows, choice, TIME);
        draw(&page, rows, choice, PAUSE);
        esc_page_paragraph(&page, "Every size that ran:");
        write_rows(&page, rows, choice, true);
    }
    return esc_page_close_html(&page, path, err);
}
