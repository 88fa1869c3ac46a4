#include "report/draw/charts.h"

#include "report/document/figures.h"
#include "report/draw/svg.h"
#include "report/draw/timeline.h"

enum { MAX_SUBJECTS = 24 }; /* svg.c has eight colours and three kinds of dash to tell lines apart */

static double bytes_per_op(const json_t *row) { return esc_json_number_at(row, "bytes_per_op"); }

/* The inverse of the throughput. A median would leave out the rounds in which a collector does its longest work. */
static double mean_ns_per_op(const json_t *row) {
    double ns = 0, ops = 0;
    ESC_JSON_EACH (json_object_get(row, "rounds"), i, round) {
        ns += esc_json_number_at(round, "ns");
        ops += esc_json_number_at(round, "ops");
    }
    return ops > 0 && !json_is_string(esc_json_at(row, "error")) ? ns / ops : NAN;
}

static void chart_bars(esc_page *page, const json_t *subjects, const char *title, double (*measure)(const json_t *),
                       esc_axis axis) {
    size_t count = json_array_size(subjects);
    esc_bar *bars = esc_checked(calloc(count + 1, sizeof *bars));
    ESC_JSON_EACH (subjects, i, subject) bars[i] = (esc_bar){esc_json_string_at(subject, "name"), measure(subject), i};
    esc_svg_bars(page->out, title, axis, bars, count);
    free(bars);
}

void esc_chart_costs(esc_page *page, const json_t *subjects) {
    chart_bars(page, subjects, "Bytes per operation", bytes_per_op,
               (esc_axis){"bytes allocated per operation", ESC_UNIT_COUNT});
    chart_bars(page, subjects, "Time per operation: the mean, with pauses", mean_ns_per_op,
               (esc_axis){"mean time per operation (the table has the median)", ESC_UNIT_NS});
}

/* Finds the places of the first subjects that collected, and returns how many. Says on the page if there were more. */
static size_t choose(esc_page *page, const json_t *subjects, size_t chosen[MAX_SUBJECTS]) {
    size_t count = 0, i;
    const json_t *subject;
    json_array_foreach (subjects, i, subject)
        if (json_is_object(esc_json_at(subject, "timeline")) && count++ < MAX_SUBJECTS) chosen[count - 1] = i;
    if (count > MAX_SUBJECTS) fprintf(page->out, "<p>Only the first %d that collected are drawn.</p>\n", MAX_SUBJECTS);
    return MIN(count, MAX_SUBJECTS);
}

static esc_series curve(const json_t *subject, size_t colour, const esc_numbers *x, const esc_numbers *y) {
    return (esc_series){esc_json_string_at(subject, "name"), ESC_LINE, colour, x->at, y->at, x->count};
}

void esc_chart_curves(esc_page *page, const json_t *subjects) {
    esc_series percentiles[MAX_SUBJECTS], utilisation[MAX_SUBJECTS];
    size_t chosen[MAX_SUBJECTS];
    size_t count = choose(page, subjects, chosen);
    esc_pause_stats *stats = esc_checked(calloc(count + 1, sizeof *stats));
    for (size_t i = 0; i < count; i++) {
        const json_t *subject = json_array_get(subjects, chosen[i]);
        esc_figures_read_pauses(subject, &stats[i]);
        percentiles[i] = curve(subject, chosen[i], &stats[i].percentiles.percentile, &stats[i].percentiles.ms);
        utilisation[i] = curve(subject, chosen[i], &stats[i].mmu.window_ms, &stats[i].mmu.percent);
    }
    esc_svg_plot(page->out, "Pause percentiles", (esc_axis){"percentile of pauses", ESC_UNIT_PERCENT, ESC_NINES},
                 (esc_axis){"pause length", ESC_UNIT_MS, ESC_LOGARITHMIC}, percentiles, count);
    esc_svg_plot(page->out, "Minimum mutator utilisation", (esc_axis){"window length", ESC_UNIT_MS, ESC_LOGARITHMIC},
                 (esc_axis){"worst share left to the program", ESC_UNIT_PERCENT}, utilisation, count);
    free(stats);
}

void esc_chart_timelines(esc_page *page, const json_t *subjects, bool share_scales) {
    size_t chosen[MAX_SUBJECTS];
    for (size_t i = 0, count = choose(page, subjects, chosen); i < count; i++)
        esc_timeline_write(page, json_array_get(subjects, chosen[i]), share_scales ? subjects : NULL);
}

/* { case: { params } }, with the parameters that have one value in all the rows of the case. */
static json_t *fixed_params_of(const json_t *rows) {
    json_t *cases = json_object(), *value;
    ESC_JSON_EACH (rows, i, row) {
        const char *name = esc_json_string_at(row, "case"), *key;
        json_t *params = esc_json_at(row, "params");
        if (!json_object_get(cases, name))
            json_object_set_new(cases, name, json_pack("{so?}", "params", json_copy(params)));
        json_t *fixed = json_object_get(json_object_get(cases, name), "params");
        void *next;
        json_object_foreach_safe(fixed, next, key, value) {
            if (!json_equal(value, json_object_get(params, key))) json_object_del(fixed, key);
        }
    }
    return cases;
}

json_t *esc_chart_state_fixed_params(esc_page *page, const json_t *document) {
    json_auto_t *cases = fixed_params_of(esc_json_at(document, "results"));
    json_t *copy = json_deep_copy(document), *value;
    const char *key;
    json_object_foreach (cases, key, value) {
        json_auto_t *params = esc_row_params(value);
        json_auto_t *line = esc_text_jsonf("Every row of %s has %s.", key, json_string_value(params));
        if (json_string_length(params)) esc_page_paragraph(page, json_string_value(line));
    }
    ESC_JSON_EACH (esc_json_at(copy, "results"), i, row) {
        json_t *fixed = json_object_get(json_object_get(cases, esc_json_string_at(row, "case")), "params");
        json_object_foreach (fixed, key, value) json_object_del(esc_json_at(row, "params"), key);
    }
    return copy;
}
