#include "report/charts.h"

#include "analysis/occupancy.h"
#include "report/document.h"
#include "report/svg.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SUBJECTS = 24, KINDS = ESC_GC_STEP + 1, HEAP_COLOUR = 7 };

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

/* Fills `chosen` with the first subjects that collected, and says on the page if there were more. */
static size_t choose(esc_page *page, const json_t *subjects, const json_t *chosen[MAX_SUBJECTS]) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(subjects); i++) {
        if (!json_is_object(esc_json_at(json_array_get(subjects, i), "timeline"))) continue;
        if (count == MAX_SUBJECTS) {
            fprintf(page->out, "<p>Only the first %d that collected are drawn.</p>\n", MAX_SUBJECTS);
            break;
        }
        chosen[count++] = json_array_get(subjects, i);
    }
    return count;
}

void esc_chart_curves(esc_page *page, const json_t *subjects) {
    const json_t *chosen[MAX_SUBJECTS];
    esc_series percentiles[MAX_SUBJECTS], utilisation[MAX_SUBJECTS];
    size_t count = choose(page, subjects, chosen);
    for (size_t i = 0; i < count; i++) {
        const char *name = esc_json_string_at(chosen[i], "name");
        percentiles[i] = (esc_series){name, ESC_LINE, i, esc_json_at(chosen[i], "percentiles.percentile"),
                                      esc_json_at(chosen[i], "percentiles.pause_ms")};
        utilisation[i] = (esc_series){name, ESC_LINE, i, esc_json_at(chosen[i], "mmu.window_ms"),
                                      esc_json_at(chosen[i], "mmu.percent")};
    }
    esc_svg_plot(page->out, "Pause percentiles", (esc_axis){"percentile of pauses", ESC_UNIT_PERCENT, ESC_NINES},
                 (esc_axis){"pause length", ESC_UNIT_MS, ESC_LOGARITHMIC}, percentiles, count);
    esc_svg_plot(page->out, "Minimum mutator utilisation", (esc_axis){"window length", ESC_UNIT_MS, ESC_LOGARITHMIC},
                 (esc_axis){"worst share left to the program", ESC_UNIT_PERCENT}, utilisation, count);
}

static json_t *point_value(const json_t *timeline, const char *key, size_t index) {
    return esc_json_rounded(esc_json_number(json_array_get(json_object_get(timeline, key), index)));
}

void esc_chart_timeline(esc_page *page, const json_t *subject) {
    static const char *const legends[KINDS] = {"young pause", "full pause", "other pause"};
    const json_t *timeline = json_object_get(subject, "timeline"), *kinds = json_object_get(timeline, "kind");
    bool has_clock = json_is_number(json_object_get(subject, "elapsed_ms"));
    double stride = esc_json_number_at(timeline, "events_per_point");
    json_t *data = json_object(); /* under a kind's name, the times of its pauses and null elsewhere */
    double level = NAN;
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        json_t *x = has_clock ? point_value(timeline, "time_ms", i) : esc_json_rounded((double)i * stride + 1);
        const char *kind = json_string_value(json_array_get(kinds, i));
        for (size_t k = 0; k < KINDS; k++)
            esc_json_push(data, esc_pause_kind_names[k],
                          kind && strcmp(kind, esc_pause_kind_names[k]) == 0 ? json_incref(x) : json_null());
        esc_json_push(data, "x", json_incref(x));
        esc_json_push(data, "x", x);
        esc_json_push(data, "heap", point_value(timeline, "before_bytes", i));
        esc_json_push(data, "heap", point_value(timeline, "after_bytes", i));
        /* A pause that logs no sizes is marked at the last size known. */
        const json_t *after = json_array_get(json_object_get(timeline, "after_bytes"), i);
        if (json_is_number(after)) level = json_number_value(after);
        esc_json_push(data, "level", esc_json_rounded(level));
    }
    esc_series heap[1 + KINDS] = {
        {"heap in use", ESC_THIN_LINE, HEAP_COLOUR, json_object_get(data, "x"), json_object_get(data, "heap")}};
    esc_series pauses[KINDS];
    for (size_t k = 0; k < KINDS; k++) {
        const json_t *times = json_object_get(data, esc_pause_kind_names[k]);
        heap[1 + k] = (esc_series){legends[k], ESC_DOTS, k, times, json_object_get(data, "level")};
        pauses[k] = (esc_series){legends[k], ESC_DOTS, k, times, json_object_get(timeline, "pause_ms")};
    }
    const char *name = esc_json_string_at(subject, "name");
    json_t *heap_title = esc_text_jsonf("Heap over time: %s", name);
    json_t *pause_title = stride > 1 ? esc_text_jsonf("Longest of every %.0f pauses: %s", stride, name)
                                     : esc_text_jsonf("Pauses over time: %s", name);
    esc_axis time = has_clock ? (esc_axis){"elapsed time", ESC_UNIT_MS} : (esc_axis){"event number", ESC_UNIT_COUNT};
    fputs("<div>", page->out);
    esc_svg_plot(page->out, json_string_value(heap_title), time, (esc_axis){"heap in use", ESC_UNIT_BYTES}, heap,
                 1 + KINDS);
    esc_svg_plot(page->out, json_string_value(pause_title), time,
                 (esc_axis){"pause length", ESC_UNIT_MS, ESC_LOGARITHMIC}, pauses, KINDS);
    fputs("</div>\n", page->out);
    json_decref(heap_title);
    json_decref(pause_title);
    json_decref(data);
}

void esc_chart_timelines(esc_page *page, const json_t *subjects) {
    const json_t *chosen[MAX_SUBJECTS];
    size_t count = choose(page, subjects, chosen);
    for (size_t i = 0; i < count; i++) esc_chart_timeline(page, chosen[i]);
}
