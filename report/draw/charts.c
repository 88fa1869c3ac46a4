#include "report/draw/charts.h"

#include "report/document/figures.h"
#include "report/draw/svg.h"
#include "report/draw/timeline.h"

enum { MAX_SUBJECTS = 24 }; /* svg.c has eight colours and three kinds of dash to tell lines apart */

static void chart_bars(esc_page *page, const json_t *subjects, const char *colour_key, const char *title,
                       const char *path, esc_axis axis) {
    size_t count = json_array_size(subjects);
    json_t *colours = json_object();
    esc_bar *bars = esc_checked(calloc(count + 1, sizeof *bars));
    for (size_t i = 0; i < count; i++) {
        const json_t *subject = json_array_get(subjects, i);
        const char *group = esc_json_string_at(subject, colour_key);
        if (!json_object_get(colours, group))
            json_object_set_new(colours, group, json_integer((json_int_t)json_object_size(colours)));
        bars[i] = (esc_bar){esc_json_string_at(subject, "name"), esc_json_number_at(subject, path),
                            (size_t)json_integer_value(json_object_get(colours, group))};
    }
    esc_svg_bars(page->out, title, axis, bars, count);
    json_decref(colours);
    free(bars);
}

void esc_chart_costs(esc_page *page, const json_t *subjects, const char *colour_key) {
    chart_bars(page, subjects, colour_key, "Bytes per operation", "bytes_per_op",
               (esc_axis){"bytes allocated per operation", ESC_UNIT_COUNT});
    chart_bars(page, subjects, colour_key, "Time per operation", "ns_per_op",
               (esc_axis){"time per operation", ESC_UNIT_NS});
}

/* Finds the first subjects that collected, and returns how many. Says on the page if there were more. */
static size_t choose(esc_page *page, const json_t *subjects, const json_t *chosen[MAX_SUBJECTS]) {
    size_t count = 0, i;
    const json_t *subject;
    json_array_foreach (subjects, i, subject)
        if (json_is_object(esc_json_at(subject, "timeline")) && count++ < MAX_SUBJECTS) chosen[count - 1] = subject;
    if (count > MAX_SUBJECTS) fprintf(page->out, "<p>Only the first %d that collected are drawn.</p>\n", MAX_SUBJECTS);
    return MIN(count, MAX_SUBJECTS);
}

static esc_series curve(const json_t *subject, size_t colour, const esc_numbers *x, const esc_numbers *y) {
    return (esc_series){esc_json_string_at(subject, "name"), ESC_LINE, colour, x->at, y->at, x->count};
}

void esc_chart_curves(esc_page *page, const json_t *subjects) {
    esc_series percentiles[MAX_SUBJECTS], utilisation[MAX_SUBJECTS];
    const json_t *chosen[MAX_SUBJECTS];
    size_t count = choose(page, subjects, chosen);
    esc_pause_stats *stats = esc_checked(calloc(count + 1, sizeof *stats));
    for (size_t i = 0; i < count; i++) {
        esc_figures_read_pauses(chosen[i], &stats[i]);
        percentiles[i] = curve(chosen[i], i, &stats[i].percentiles.percentile, &stats[i].percentiles.ms);
        utilisation[i] = curve(chosen[i], i, &stats[i].mmu.window_ms, &stats[i].mmu.percent);
    }
    esc_svg_plot(page->out, "Pause percentiles", (esc_axis){"percentile of pauses", ESC_UNIT_PERCENT, ESC_NINES},
                 (esc_axis){"pause length", ESC_UNIT_MS, ESC_LOGARITHMIC}, percentiles, count);
    esc_svg_plot(page->out, "Minimum mutator utilisation", (esc_axis){"window length", ESC_UNIT_MS, ESC_LOGARITHMIC},
                 (esc_axis){"worst share left to the program", ESC_UNIT_PERCENT}, utilisation, count);
    free(stats);
}

void esc_chart_timelines(esc_page *page, const json_t *subjects, bool share_scales) {
    const json_t *chosen[MAX_SUBJECTS];
    for (size_t i = 0, count = choose(page, subjects, chosen); i < count; i++)
        esc_timeline_write(page, chosen[i], share_scales ? subjects : NULL);
}
