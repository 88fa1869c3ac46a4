/* report/views/comparison_page.c: a comparison as tables, CSV, JSON or a page with charts. */
#include "report/views/comparison.h"

#include "report/draw/charts.h"
#include "report/draw/timeline.h"
#include "report/views/log_page.h"
#include "report/views/settings.h"

#include <string.h>

static json_t *flat_row(const void *rows, size_t index) {
    json_t *row = json_copy(json_array_get(rows, index)), *interval = esc_json_at(row, "interval_percent");
    json_object_set(row, "low_percent", json_array_get(interval, 0));
    json_object_set(row, "high_percent", json_array_get(interval, 1));
    return row;
}

/* A change with its figures as text, as each metric has its own unit. A side that has a string in place of a figure
 * trapped or missed its expectation, unless the metric is the case's own result. A count too small to read for one
 * operation, such as 0.00002 collections, is shown for a million. */
static json_t *row_to_show(const json_t *rows, size_t index) {
    static const char *const ends[] = {"before", "after"};
    json_t *row = flat_row(rows, index);
    const char *metric = esc_json_string_at(row, "metric");
    bool per_op = json_is_true(esc_json_at(row, "per_op"));
    double larger = fmax(esc_json_number_at(row, "before"), esc_json_number_at(row, "after"));
    bool per_million = per_op && esc_metric_unit(metric) == ESC_UNIT_COUNT && larger > 0 && larger < 0.01;
    bool is_result = strcmp(metric, "result") == 0, is_trap = strcmp(metric, "error") == 0;
    for (size_t end = 0; end < ESC_COUNT(ends); end++) {
        json_t *value = json_object_get(row, ends[end]);
        const char *failure = is_result ? NULL : json_string_value(value);
        if (failure) json_object_set_new(row, "note", esc_text_jsonf("%.*s", (int)strcspn(failure, "\n"), failure));
        esc_figure figure = esc_text_figure(esc_json_number(value) * (per_million ? 1e6 : 1), esc_metric_unit(metric));
        json_object_set_new(row, ends[end],
                            is_result && !json_is_null(value) ? esc_json_as_text(value)
                                                              : json_string(!failure  ? figure.text
                                                                            : is_trap ? "trapped"
                                                                                      : "missed"));
    }
    if (esc_json_at(row, "low_percent"))
        json_object_set_new(
            row, "interval",
            esc_text_jsonf("%s to %s", esc_text_figure(esc_json_number_at(row, "low_percent"), ESC_UNIT_CHANGE).text,
                           esc_text_figure(esc_json_number_at(row, "high_percent"), ESC_UNIT_CHANGE).text));
    if (!json_is_string(esc_json_at(row, "note"))) json_object_set_new(row, "note", json_string(""));
    if (strcmp(esc_json_string_at(row, "note"), "only before") == 0)
        json_object_set_new(row, "note", json_string("only before: the case has vanished"));
    if (per_op)
        json_object_set_new(row, "metric", esc_text_jsonf("%s %s", metric, per_million ? "/M ops" : "/op"));
    else if (json_is_true(esc_json_at(row, "per_s")))
        json_object_set_new(row, "metric", esc_text_jsonf("%s /s", metric));
    return row;
}

/* HTML has a finding's name in words, in place of its code. */
static json_t *row_for(const esc_page *page, const json_t *rows, size_t index) {
    static const char prefix[] = "finding.";
    json_t *row = row_to_show(rows, index);
    const char *metric = esc_json_string_at(row, "metric");
    if (page->medium == ESC_HTML && strncmp(metric, prefix, strlen(prefix)) == 0)
        json_object_set_new(row, "metric",
                            esc_text_jsonf("Finding: %s", esc_log_page_title_of(metric + strlen(prefix)).text));
    return row;
}

static bool is_noisy(const json_t *row) { return strcmp(esc_json_string_at(row, "note"), ESC_TOO_NOISY) == 0; }

/* One line stands for all the rows that are too noisy. */
static void write_noise(esc_page *page, const esc_comparison *c) {
    json_t *by_metric = json_object(), *parts = json_array(), *row, *rows;
    size_t i;
    json_array_foreach (c->rows, i, row)
        if (is_noisy(row)) esc_json_push(by_metric, esc_json_string_at(row, "metric"), json_incref(row));
    const char *metric;
    json_object_foreach (by_metric, metric, rows) {
        esc_figure detail =
            esc_text_figure(esc_json_number_at(json_array_get(rows, 0), "change_percent"), ESC_UNIT_CHANGE);
        if (json_array_size(rows) > 1) snprintf(detail.text, sizeof detail.text, "%zu rows", json_array_size(rows));
        json_array_append_new(parts, json_sprintf("%s (%s)", metric, detail.text));
    }
    json_t *list = esc_settings_join(parts, ", ");
    json_t *line = json_sprintf("Too noisy to tell, so measure for longer or more often: %s.", json_string_value(list));
    if (json_array_size(parts)) esc_page_paragraph(page, json_string_value(line));
    json_decref(line);
    json_decref(list);
    json_decref(parts);
    json_decref(by_metric);
}

/* The rows of one subject are adjacent, and make one table. */
static void write_two_sides(esc_page *page, const esc_comparison *c) {
    static const esc_column columns[] = {
        {"metric", "metric"},
        {"before", "before", ESC_UNIT_COUNT},
        {"after", "after", ESC_UNIT_COUNT},
        {"change", "change_percent", ESC_UNIT_CHANGE},
        {"interval", "interval", ESC_UNIT_CHANGE, true},
        {"verdict", "verdict", .is_verdict = true},
        {"", "note", .optional = true},
        {0},
    };
    json_t *group = json_array();
    for (size_t i = 0; i < json_array_size(c->rows); i++) {
        const json_t *name = esc_json_at(json_array_get(c->rows, i), "name");
        if (!is_noisy(json_array_get(c->rows, i))) json_array_append_new(group, row_for(page, c->rows, i));
        const json_t *next = json_array_get(c->rows, i + 1);
        if (next && json_equal(name, esc_json_at(next, "name"))) continue;
        esc_page_heading(page, json_string_value(name));
        esc_page_table(page, columns, esc_rows_of(group));
        json_array_clear(group);
    }
    json_decref(group);
}

/* The changes as { heading: { metric: line } }, where a line has the cells "value N", "change N" and "verdict N". */
static json_t *gather_sides(const esc_page *page, const esc_comparison *c, const esc_column *columns) {
    json_t *tables = json_object();
    for (size_t i = 0; i < json_array_size(c->rows); i++) {
        json_t *row = row_for(page, c->rows, i);
        const char *heading = c->terms.are_logs ? "GC logs" : esc_json_string_at(row, "name");
        const char *metric = esc_json_string_at(row, "metric");
        if (!json_object_get(tables, heading)) json_object_set_new(tables, heading, json_object());
        json_t *table = json_object_get(tables, heading), *line = json_object_get(table, metric);
        if (!line) {
            json_object_set_new(table, metric, line = json_object());
            for (const esc_column *column = columns; column->path; column++)
                json_object_set_new(line, column->path, json_null());
        }
        json_object_update_existing(line, row);
        if (!is_noisy(row)) json_object_set_new(line, "tells", json_true());
        /* The columns are the metric, the first side, and then three for each other side. */
        const esc_column *cells = &columns[3 * (size_t)esc_json_number_at(row, "side") - 1];
        json_object_set(line, cells[0].path, esc_json_at(row, "after"));
        json_object_set(line, cells[1].path, esc_json_at(row, "change_percent"));
        json_object_set(line, cells[2].path, esc_json_at(row, "verdict"));
        json_decref(row);
    }
    return tables;
}

static void write_many_sides(esc_page *page, const esc_comparison *c) {
    struct {
        char heading[24], value[32], change[32], verdict[32];
    } names[ESC_MAX_SIDES];
    esc_column columns[3 * ESC_MAX_SIDES] = {{"metric", "metric"}, {names[0].heading, "before", ESC_UNIT_COUNT}};
    json_t *legend = json_array();
    for (size_t side = 0; side < c->options->side_count; side++) {
        const char *path = c->options->paths[side];
        if (snprintf(names[side].heading, sizeof names->heading, "%s", path) >= (int)sizeof names->heading) {
            snprintf(names[side].heading, sizeof names->heading, "side %c", (char)('A' + side));
            json_array_append_new(legend, esc_text_jsonf("%s is %s", names[side].heading, path));
        }
        if (!side) continue;
        snprintf(names[side].value, sizeof names->value, "value %zu", side);
        snprintf(names[side].change, sizeof names->change, "change %zu", side);
        snprintf(names[side].verdict, sizeof names->verdict, "verdict %zu", side);
        columns[3 * side - 1] = (esc_column){names[side].heading, names[side].value, ESC_UNIT_COUNT};
        columns[3 * side] = (esc_column){"change", names[side].change, ESC_UNIT_CHANGE};
        columns[3 * side + 1] = (esc_column){"verdict", names[side].verdict, .is_verdict = true};
    }
    json_t *tables = gather_sides(page, c, columns), *table, *line, *lines = json_array();
    const char *heading, *metric;
    json_object_foreach (tables, heading, table) {
        json_object_foreach (table, metric, line)
            if (json_object_get(line, "tells")) json_array_append(lines, line);
        esc_page_heading(page, heading);
        esc_page_table(page, columns, esc_rows_of(lines));
        json_array_clear(lines);
    }
    json_array_append_new(legend, json_string("Each side is set against the first. JSON and CSV have the intervals, "
                                              "and the reason for each unknown."));
    esc_page_list(page, legend);
    json_decref(lines);
    json_decref(tables);
    json_decref(legend);
}

static void write_tables(esc_page *page, const esc_comparison *c) {
    char totals[160];
    snprintf(totals, sizeof totals, "%zu worse, %zu better, %zu same, %zu unknown (threshold %g%%)",
             c->outcomes[ESC_WORSE], c->outcomes[ESC_BETTER], c->outcomes[ESC_SAME], c->outcomes[ESC_UNKNOWN],
             c->options->threshold_percent);
    /* A page is read from its top, and a terminal from its end. */
    if (page->medium == ESC_HTML) esc_page_callout(page, totals, "", "");
    (c->options->side_count > 2 ? write_many_sides : write_two_sides)(page, c);
    write_noise(page, c);
    esc_page_list(page, esc_json_at(c->document, "notes"));
    if (page->medium != ESC_HTML) esc_page_paragraph(page, totals);
}

static void complain_of(const esc_comparison *c, size_t index) {
    json_t *row = row_to_show(c->rows, index);
    const char *before = esc_json_string_at(row, "before"), *after = esc_json_string_at(row, "after");
    esc_error line = {""};
    esc_error_append(&line, "regression in %s", esc_json_string_at(row, "name"));
    if (c->options->side_count > 2 && !c->terms.are_logs)
        esc_error_append(&line, " of %s", c->options->paths[(size_t)esc_json_number_at(row, "side")]);
    if (strcmp(before, "-") != 0 || strcmp(after, "-") != 0)
        esc_error_append(&line, ": %s %s -> %s", esc_json_string_at(row, "metric"), before, after);
    if (*esc_json_string_at(row, "note")) esc_error_append(&line, " (%s)", esc_json_string_at(row, "note"));
    esc_page_complain(&line);
    json_decref(row);
}

esc_status esc_comparison_check(const esc_comparison *c, esc_error *err) {
    for (size_t i = 0; i < json_array_size(c->rows); i++)
        if (json_is_true(esc_json_at(json_array_get(c->rows, i), "regression"))) complain_of(c, i);
    /* What the first side lacks can only make the others look worse. */
    for (size_t side = 1; side < c->options->side_count && c->terms.are_logs && !c->regressions; side++)
        for (size_t i = 0; i < json_array_size(c->sides[side].runs); i++)
            if (esc_log_page_check_whole(json_array_get(c->sides[side].runs, i), "--fail-on-regression", err) != ESC_OK)
                return ESC_E_INPUT;
    return ESC_OK;
}

void esc_comparison_print(const esc_comparison *c, esc_format format, FILE *out) {
    static const char *const paths[] = {"name",        "metric",       "before",   "after", "change_percent",
                                        "low_percent", "high_percent", "verdict",  "note",  "per_s",
                                        "side",        "regression",   "settings", NULL};
    if (format == ESC_FORMAT_JSON) {
        esc_document_print(c->document, out);
    } else if (format == ESC_FORMAT_CSV) {
        esc_csv_heading(out, paths);
        esc_csv_rows(out, paths, (esc_rows){json_array_size(c->rows), flat_row, c->rows});
        esc_csv_notes(esc_json_at(c->document, "notes"));
    } else {
        esc_page page = esc_page_on(out, format);
        write_tables(&page, c);
    }
}

esc_status esc_comparison_write_html(const esc_comparison *c, const char *path, esc_error *err) {
    esc_page page;
    esc_status status = esc_page_open_html(&page, path, "Escapement: before and after", err);
    if (status != ESC_OK) return status;
    write_tables(&page, c);
    size_t runs = 0;
    for (size_t side = 0; side < c->options->side_count; side++) runs += json_array_size(c->sides[side].runs);
    if (runs > c->options->side_count) esc_page_paragraph(&page, "The charts show the first run of each side.");
    for (size_t i = 0; i < json_array_size(c->subjects) && c->terms.are_logs; i++) {
        const json_t *log = json_array_get(c->subjects, i);
        esc_page_heading(&page, esc_json_string_at(log, "name"));
        esc_log_page_show_findings(&page, log);
        esc_timeline_write(&page, log, c->subjects);
    }
    esc_chart_costs(&page, c->subjects);
    esc_chart_curves(&page, c->subjects);
    if (!c->terms.are_logs) esc_chart_timelines(&page, c->subjects, true);
    esc_timeline_write_script(&page);
    return esc_page_close_html(&page, path, err);
}
