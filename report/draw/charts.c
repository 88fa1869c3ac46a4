#include "report/draw/charts.h"

#include "report/document/document.h"
#include "report/document/figures.h"
#include "report/draw/svg.h"

#include <stdlib.h>

enum { MAX_SUBJECTS = 24, KINDS = ESC_PAUSE_KINDS, HEAP_COLOUR = 7, RULE_COLOUR = 9 };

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

typedef struct {
    size_t count;
    const json_t *subjects[MAX_SUBJECTS];
    const char *names[MAX_SUBJECTS];
    esc_pause_stats stats[MAX_SUBJECTS];
} selection;

/* The first subjects that collected, for the caller to free. Says on the page if there were more. */
static selection *choose(esc_page *page, const json_t *subjects) {
    selection *chosen = esc_checked(calloc(1, sizeof *chosen));
    for (size_t i = 0; i < json_array_size(subjects); i++) {
        const json_t *subject = json_array_get(subjects, i);
        if (!json_is_object(esc_json_at(subject, "timeline"))) continue;
        if (chosen->count == MAX_SUBJECTS) {
            fprintf(page->out, "<p>Only the first %d that collected are drawn.</p>\n", MAX_SUBJECTS);
            break;
        }
        chosen->subjects[chosen->count] = subject;
        chosen->names[chosen->count] = esc_json_string_at(subject, "name");
        esc_figures_read_pauses(subject, &chosen->stats[chosen->count++]);
    }
    return chosen;
}

static esc_series curve(const char *name, size_t colour, const esc_numbers *x, const esc_numbers *y) {
    return (esc_series){name, ESC_LINE, colour, x->at, y->at, x->count};
}

void esc_chart_curves(esc_page *page, const json_t *subjects) {
    esc_series percentiles[MAX_SUBJECTS], utilisation[MAX_SUBJECTS];
    selection *chosen = choose(page, subjects);
    size_t count = chosen->count;
    for (size_t i = 0; i < count; i++) {
        const esc_pause_stats *stats = &chosen->stats[i];
        percentiles[i] = curve(chosen->names[i], i, &stats->percentiles.percentile, &stats->percentiles.ms);
        utilisation[i] = curve(chosen->names[i], i, &stats->mmu.window_ms, &stats->mmu.percent);
    }
    esc_svg_plot(page->out, "Pause percentiles", (esc_axis){"percentile of pauses", ESC_UNIT_PERCENT, ESC_NINES},
                 (esc_axis){"pause length", ESC_UNIT_MS, ESC_LOGARITHMIC}, percentiles, count);
    esc_svg_plot(page->out, "Minimum mutator utilisation", (esc_axis){"window length", ESC_UNIT_MS, ESC_LOGARITHMIC},
                 (esc_axis){"worst share left to the program", ESC_UNIT_PERCENT}, utilisation, count);
    free(chosen);
}

typedef struct {
    double heap_x[2 * ESC_MAX_POINTS], heap_bytes[2 * ESC_MAX_POINTS]; /* before and after each point: a sawtooth */
    double pause_x[KINDS][ESC_MAX_POINTS];                             /* NaN at the points of other kinds */
    double mark_bytes[ESC_MAX_POINTS];
} plotted_history;

static void plot_history(const esc_history *history, bool has_clock, plotted_history *plot) {
    double known_bytes = NAN;
    for (size_t i = 0; i < history->kind.count; i++) {
        double x = esc_rounded(has_clock ? history->time_ms.at[i] : (double)i * history->events_per_point + 1);
        double after_bytes = esc_rounded(history->after_bytes.at[i]);
        for (size_t k = 0; k < KINDS; k++) plot->pause_x[k][i] = history->kind.at[i] == (double)k ? x : NAN;
        plot->heap_x[2 * i] = plot->heap_x[2 * i + 1] = x;
        plot->heap_bytes[2 * i] = esc_rounded(history->before_bytes.at[i]);
        plot->heap_bytes[2 * i + 1] = after_bytes;
        if (!isnan(after_bytes)) known_bytes = after_bytes;
        plot->mark_bytes[i] = known_bytes; /* a pause that logs no sizes is marked at the last size known */
    }
}

typedef struct {
    esc_axis time, heap, pause;
} timeline_axes;

static void make_room(esc_axis *axis, const json_t *values) {
    for (size_t i = 0; i < json_array_size(values); i++) {
        double value = esc_rounded(json_number_value(json_array_get(values, i))); /* as it is plotted */
        axis->most = fmax(axis->most, value);
        if (value > 0 && (!axis->least || value < axis->least)) axis->least = value;
    }
}

static timeline_axes axes_for(bool has_clock, const json_t *peers) {
    timeline_axes axes = {
        has_clock ? (esc_axis){"elapsed time", ESC_UNIT_MS} : (esc_axis){"event number", ESC_UNIT_COUNT},
        {"heap in use", ESC_UNIT_BYTES},
        {"pause length", ESC_UNIT_MS, ESC_LOGARITHMIC},
    };
    for (size_t i = 0; i < json_array_size(peers); i++) {
        const json_t *peer = json_array_get(peers, i);
        if (has_clock) make_room(&axes.time, esc_json_at(peer, "timeline.time_ms"));
        make_room(&axes.heap, esc_json_at(peer, "timeline.before_bytes"));
        make_room(&axes.heap, esc_json_at(peer, "timeline.after_bytes"));
        make_room(&axes.pause, esc_json_at(peer, "timeline.pause_ms"));
        axes.heap.most = fmax(axes.heap.most, esc_json_number_at(peer, "heap_limit_bytes"));
    }
    return axes;
}

static void draw_timeline(esc_page *page, const json_t *subject, const json_t *peers, const esc_pause_stats *stats) {
    const char *name = esc_json_string_at(subject, "name");
    static const char *const legends[KINDS] = {"young pause", "full pause", "other pause"};
    bool has_clock = !isnan(stats->elapsed_ms);
    double stride = stats->timeline.events_per_point;
    size_t count = stats->timeline.kind.count;
    plotted_history plot;
    plot_history(&stats->timeline, has_clock, &plot);
    esc_series heap[2 + KINDS] = {{"heap in use", ESC_THIN_LINE, HEAP_COLOUR, plot.heap_x, plot.heap_bytes, 2 * count}};
    esc_series pauses[1 + KINDS];
    for (size_t k = 0; k < KINDS; k++) {
        heap[1 + k] = (esc_series){legends[k], ESC_DOTS, k, plot.pause_x[k], plot.mark_bytes, count};
        pauses[k] = (esc_series){legends[k], ESC_DOTS, k, plot.pause_x[k], stats->timeline.pause_ms.at, count};
    }
    double ends[] = {0, count ? plot.heap_x[2 * count - 1] : NAN};
    double limit = esc_json_number_at(subject, "heap_limit_bytes"),
           budget = esc_json_number_at(subject, "over_budget.budget_ms");
    heap[1 + KINDS] = (esc_series){"limit", ESC_THIN_LINE, RULE_COLOUR, ends, (double[]){limit, limit}, 2};
    pauses[KINDS] = (esc_series){"budget", ESC_THIN_LINE, RULE_COLOUR, ends, (double[]){budget, budget}, 2};

    json_t *heap_title = esc_text_jsonf("Heap over time: %s", name);
    json_t *pause_title = stride > 1 ? esc_text_jsonf("Longest of every %.0f pauses: %s", stride, name)
                                     : esc_text_jsonf("Pauses over time: %s", name);
    timeline_axes axes = axes_for(has_clock, peers);
    fputs("<div>", page->out);
    esc_svg_plot(page->out, json_string_value(heap_title), axes.time, axes.heap, heap, ESC_COUNT(heap));
    esc_svg_plot(page->out, json_string_value(pause_title), axes.time, axes.pause, pauses, ESC_COUNT(pauses));
    fputs("</div>\n", page->out);
    json_decref(heap_title);
    json_decref(pause_title);
}

void esc_chart_timeline(esc_page *page, const json_t *subject, const json_t *peers) {
    esc_pause_stats stats;
    esc_figures_read_pauses(subject, &stats);
    draw_timeline(page, subject, peers, &stats);
}

void esc_chart_timelines(esc_page *page, const json_t *subjects, bool share_scales) {
    selection *chosen = choose(page, subjects);
    for (size_t i = 0; i < chosen->count; i++)
        draw_timeline(page, chosen->subjects[i], share_scales ? subjects : NULL, &chosen->stats[i]);
    free(chosen);
}
