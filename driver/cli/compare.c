/* driver/cli/compare.c: `escapement compare`: pairs the rows of two sides and shows their verdicts. */
#include "analysis/metrics.h"
#include "analysis/runs.h"
#include "analysis/significance.h"
#include "report/charts.h"
#include "report/document.h"

#include <stdlib.h>
#include <string.h>

enum { BEFORE, AFTER, SIDES };

static const char *const side_names[SIDES] = {"before", "after"};
static const char *const pairing_keys[] = {"case", "params", "model", "gc", "tier"};

typedef struct {
    const esc_compare_options *options;
    esc_runs sides[SIDES];
    json_t *document, *rows;
    json_t *subjects; /* for the charts: the first run of each side of each pair */
} comparison;

static void add_subject(comparison *c, size_t side, const json_t *runs, const char *name) {
    json_t *subject = json_copy(json_array_get(runs, 0));
    json_object_set_new(subject, "name", esc_text_jsonf("%s: %s", side_names[side], name));
    json_object_set_new(subject, "side", json_string(side_names[side]));
    json_array_append_new(c->subjects, subject);
}

static void compare_logs(comparison *c) {
    json_t *identity = json_pack("{so}", "name", esc_text_jsonf("%s -> %s", c->options->before, c->options->after));
    esc_metrics_compare(c->sides[BEFORE].runs, c->sides[AFTER].runs, true, c->options->threshold_percent, identity,
                        c->rows);
    json_decref(identity);
    for (size_t side = 0; side < SIDES; side++) {
        json_t *runs = c->sides[side].runs, *run, *note;
        size_t r, n;
        add_subject(c, side, runs, esc_json_string_at(json_array_get(runs, 0), "file"));
        json_array_foreach (runs, r, run) {
            json_array_foreach (json_object_get(run, "notes"), n, note) {
                if (json_is_string(note))
                    esc_json_push(c->document, "notes",
                                  esc_text_jsonf("%s: %s", esc_json_string_at(run, "file"), json_string_value(note)));
            }
        }
    }
}

/* What a row is paired on. Marks in `used` the names of --ignore that applied. */
static json_t *identity_of(const comparison *c, const json_t *row, bool *used) {
    json_t *identity = json_object();
    for (size_t k = 0; k < ESC_COUNT(pairing_keys); k++)
        json_object_set_new(identity, pairing_keys[k], json_deep_copy(json_object_get(row, pairing_keys[k])));
    if (!json_object_size(json_object_get(identity, "params"))) json_object_set_new(identity, "params", json_object());
    for (size_t i = 0; i < c->options->ignore_count; i++) {
        const char *name = c->options->ignore[i];
        for (size_t k = 0; k < ESC_COUNT(pairing_keys); k++) used[i] |= strcmp(name, pairing_keys[k]) == 0;
        used[i] |= json_object_get(json_object_get(row, "params"), name) != NULL;
        if (json_object_del(identity, name) != 0) json_object_del(json_object_get(identity, "params"), name);
    }
    return identity;
}

/* Files the rows of one run in `pairs`, each of which is { identity, before: [ row ], after: [ row ] }. */
static esc_status group_run(const comparison *c, size_t side, const json_t *run, json_t *pairs, bool *used,
                            esc_error *err) {
    json_t *rows = json_object_get(run, "results"), *seen = json_object(), *row;
    esc_status status = ESC_OK;
    size_t i;
    json_array_foreach (rows, i, row) {
        json_t *identity = identity_of(c, row, used);
        char *key = esc_checked(json_dumps(identity, JSON_SORT_KEYS));
        if (json_object_get(seen, key) && status == ESC_OK)
            status = esc_fail(err, ESC_E_INPUT, "%s has several rows that are %s, so they cannot be paired%s",
                              esc_json_string_at(run, "file"), key, c->options->ignore_count ? "; --ignore less" : "");
        json_object_set_new(seen, key, json_true());
        if (!json_object_get(pairs, key)) json_object_set_new(pairs, key, json_pack("{sO}", "identity", identity));
        esc_json_push(json_object_get(pairs, key), side_names[side], json_incref(row));
        json_decref(identity);
        free(key);
    }
    json_decref(seen);
    return status;
}

static esc_status group_rows(const comparison *c, json_t *pairs, esc_error *err) {
    bool *used = esc_checked(calloc(c->options->ignore_count + 1, sizeof *used));
    esc_status status = ESC_OK;
    for (size_t side = 0; side < SIDES; side++)
        for (size_t r = 0; r < json_array_size(c->sides[side].runs) && status == ESC_OK; r++)
            status = group_run(c, side, json_array_get(c->sides[side].runs, r), pairs, used, err);
    for (size_t i = 0; i < c->options->ignore_count && status == ESC_OK; i++)
        if (!used[i])
            status = esc_fail(err, ESC_E_INPUT,
                              "--ignore takes case, params, model, gc, tier or the name of a parameter, not \"%s\"",
                              c->options->ignore[i]);
    free(used);
    return status;
}

static void compare_pair(comparison *c, const json_t *pair, esc_varying varying) {
    json_t *before = json_object_get(pair, "before"), *after = json_object_get(pair, "after");
    json_t *identity = json_pack("{so}", "name", esc_row_name(json_object_get(pair, "identity"), varying));
    json_object_update(identity, json_object_get(pair, "identity"));
    if (before && after) {
        esc_metrics_compare(before, after, false, c->options->threshold_percent, identity, c->rows);
        add_subject(c, BEFORE, before, esc_json_string_at(identity, "name"));
        add_subject(c, AFTER, after, esc_json_string_at(identity, "name"));
    } else {
        esc_metrics_unpaired(before != NULL, identity, c->rows);
    }
    json_decref(identity);
}

static esc_status compare_results(comparison *c, esc_error *err) {
    if (c->options->skip_ns) return esc_fail(err, ESC_E_INPUT, "--skip applies to GC logs, not to result files");
    json_t *pairs = json_object(), *identities = json_array(), *pair;
    const char *key;
    esc_status status = group_rows(c, pairs, err);
    json_object_foreach (pairs, key, pair) json_array_append(identities, json_object_get(pair, "identity"));
    esc_varying varying = esc_rows_varying(identities);
    json_object_foreach (pairs, key, pair) compare_pair(c, pair, varying);
    if (status == ESC_OK && !json_array_size(c->subjects)) {
        status = esc_fail(err, ESC_E_INPUT, "no row of %s pairs with one of %s; to pair rows that differ, try",
                          c->options->before, c->options->after);
        for (size_t k = 0; k < ESC_COUNT(pairing_keys); k++) {
            json_t *firsts = json_array();
            for (size_t side = 0; side < SIDES; side++)
                json_array_append(firsts,
                                  json_array_get(esc_json_at(json_array_get(c->sides[side].runs, 0), "results"), 0));
            if (esc_rows_vary(firsts, pairing_keys[k])) esc_error_append(err, " --ignore %s", pairing_keys[k]);
            json_decref(firsts);
        }
    }
    json_decref(identities);
    json_decref(pairs);
    return status;
}

/* An interval from within one run knows nothing of what differs between processes, such as the machine's load. */
static void warn_of_few_runs(comparison *c) {
    size_t runs = MIN(json_array_size(c->sides[BEFORE].runs), json_array_size(c->sides[AFTER].runs));
    bool time_differs = false;
    for (size_t i = 0; i < json_array_size(c->rows); i++) {
        const json_t *row = json_array_get(c->rows, i);
        time_differs |= json_is_array(json_object_get(row, "interval_percent")) &&
                        strcmp(esc_json_string_at(row, "verdict"), "same") != 0;
    }
    if (time_differs && runs < ESC_RUNS_NEEDED)
        esc_json_push(
            c->document, "notes",
            esc_text_jsonf("Times also vary from run to run: to allow for that, compare folders of %d or more.",
                           ESC_RUNS_NEEDED));
}

static esc_status compare(comparison *c, esc_error *err) {
    const char *paths[SIDES] = {c->options->before, c->options->after};
    esc_status status = esc_page_spare_inputs(c->options->html, paths, SIDES, err);
    for (size_t side = 0; side < SIDES && status == ESC_OK; side++)
        status = esc_runs_load(paths[side], c->options->skip_ns, &c->sides[side], err);
    if (status != ESC_OK) return status;
    bool are_logs = c->sides[BEFORE].are_logs;
    if (are_logs != c->sides[AFTER].are_logs)
        return esc_fail(err, ESC_E_INPUT, "cannot compare GC logs (%s) with result files (%s)", paths[!are_logs],
                        paths[are_logs]);
    if (!are_logs) return compare_results(c, err);
    compare_logs(c);
    return ESC_OK;
}

static size_t count_verdicts(const json_t *rows, const char *verdict) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        count += strcmp(esc_json_string_at(json_array_get(rows, i), "verdict"), verdict) == 0;
    return count;
}

static json_t *flat_row(const void *rows, size_t index) {
    json_t *row = json_copy(json_array_get(rows, index)), *interval = json_object_get(row, "interval_percent");
    json_object_set(row, "low_percent", json_array_get(interval, 0));
    json_object_set(row, "high_percent", json_array_get(interval, 1));
    return row;
}

static json_t *row_to_show(const json_t *rows, size_t index) {
    json_t *row = flat_row(rows, index);
    const char *metric = esc_json_string_at(row, "metric");
    bool per_op = json_is_true(json_object_get(row, "per_op"));
    double larger = fmax(esc_json_number_at(row, "before"), esc_json_number_at(row, "after"));
    bool per_million = per_op && esc_metric_unit(metric) == ESC_UNIT_COUNT && larger > 0 && larger < 0.01;
    for (size_t side = 0; side < SIDES; side++) {
        json_t *value = json_object_get(row, side_names[side]);
        const char *trap = json_string_value(value);
        if (trap) json_object_set_new(row, "note", esc_text_jsonf("%.*s", (int)strcspn(trap, "\n"), trap));
        esc_figure figure = esc_text_figure(esc_json_number(value) * (per_million ? 1e6 : 1), esc_metric_unit(metric));
        json_object_set_new(row, side_names[side], json_string(trap ? "trapped" : figure.text));
    }
    if (json_object_get(row, "low_percent"))
        json_object_set_new(
            row, "interval",
            esc_text_jsonf("%s to %s", esc_text_figure(esc_json_number_at(row, "low_percent"), ESC_UNIT_CHANGE).text,
                           esc_text_figure(esc_json_number_at(row, "high_percent"), ESC_UNIT_CHANGE).text));
    if (!json_is_string(json_object_get(row, "note"))) json_object_set_new(row, "note", json_string(""));
    if (per_op) json_object_set_new(row, "metric", esc_text_jsonf("%s %s", metric, per_million ? "/M ops" : "/op"));
    return row;
}

static void write_tables(esc_page *page, const comparison *c) {
    static const esc_column columns[] = {
        {"metric", "metric"},
        {"before", "before", ESC_UNIT_COUNT},
        {"after", "after", ESC_UNIT_COUNT},
        {"change", "change_percent", ESC_UNIT_CHANGE},
        {"interval", "interval", ESC_UNIT_CHANGE, true},
        {"verdict", "verdict"},
        {"", "note", .optional = true},
        {0},
    };
    json_t *group = json_array();
    for (size_t i = 0; i < json_array_size(c->rows); i++) {
        const json_t *name = json_object_get(json_array_get(c->rows, i), "name");
        json_array_append_new(group, row_to_show(c->rows, i));
        if (json_equal(name, json_object_get(json_array_get(c->rows, i + 1), "name"))) continue;
        esc_page_heading(page, json_string_value(name));
        esc_page_table(page, columns, esc_rows_of(group));
        json_array_clear(group);
    }
    json_decref(group);
    esc_page_list(page, json_object_get(c->document, "notes"));
    char totals[160];
    snprintf(totals, sizeof totals, "%zu worse, %zu better, %zu same, %zu unknown (threshold %g%%)",
             count_verdicts(c->rows, "worse"), count_verdicts(c->rows, "better"), count_verdicts(c->rows, "same"),
             count_verdicts(c->rows, "unknown"), c->options->threshold_percent);
    esc_page_paragraph(page, totals);
}

static void print_report(const comparison *c) {
    static const char *const paths[] = {"name",        "metric",       "before",  "after", "change_percent",
                                        "low_percent", "high_percent", "verdict", "note",  NULL};
    if (c->options->format == ESC_FORMAT_JSON) {
        esc_document_print(c->document, stdout);
    } else if (c->options->format == ESC_FORMAT_CSV) {
        esc_csv_heading(stdout, paths);
        esc_csv_rows(stdout, paths, (esc_rows){json_array_size(c->rows), flat_row, c->rows});
        esc_csv_notes(json_object_get(c->document, "notes"));
    } else {
        esc_page page = esc_page_on(stdout, c->options->format);
        write_tables(&page, c);
    }
}

static esc_status write_html(const comparison *c, esc_error *err) {
    esc_page page;
    esc_status status = esc_page_open_html(&page, c->options->html, "Escapement: before and after", err);
    if (status != ESC_OK) return status;
    write_tables(&page, c);
    if (json_array_size(c->sides[BEFORE].runs) + json_array_size(c->sides[AFTER].runs) > SIDES)
        esc_page_paragraph(&page, "The charts show the first run of each side.");
    esc_chart_costs(&page, c->subjects, "side");
    esc_chart_curves(&page, c->subjects);
    esc_chart_timelines(&page, c->subjects);
    return esc_page_close_html(&page, c->options->html, err);
}

int esc_report_compare(const esc_compare_options *options) {
    comparison c = {options, .rows = json_array(), .subjects = json_array()};
    c.document = json_pack("{si sf so s[]}", "format", ESC_DOCUMENT_FORMAT, "threshold_percent",
                           options->threshold_percent, "rows", c.rows, "notes");
    esc_error err;
    esc_status status = compare(&c, &err);
    warn_of_few_runs(&c);
    if (status == ESC_OK) print_report(&c);
    if (status == ESC_OK) status = esc_page_flush(stdout, &err);
    if (status == ESC_OK && options->html) status = write_html(&c, &err);
    bool regressed = options->fail_on_regression && count_verdicts(c.rows, "worse");
    for (size_t side = 0; side < SIDES; side++) json_decref(c.sides[side].runs);
    json_decref(c.subjects);
    json_decref(c.document);
    return status == ESC_OK ? regressed : esc_page_complain(&err);
}
