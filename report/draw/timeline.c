#include "report/draw/timeline.h"

#include "logs/findings/review.h"
#include "report/document/figures.h"
#include "report/draw/svg.h"

#include <string.h>

enum { KINDS = ESC_PAUSE_KINDS, HEAP_COLOUR = 7, RULE_COLOUR = 9 }; /* the palette's grey, and its red with dashes */

typedef struct {
    double x[2 * ESC_MAX_POINTS], y[2 * ESC_MAX_POINTS];
    size_t count;
} points;

/* A still chart of one subject: its tracks, thinned to what there is room for, and the points plotted from them. */
typedef struct {
    esc_readings at[ESC_TRACK_DATES];
    points sawtooth, pauses[KINDS], marks[KINDS];
    double stride, end; /* the most pauses that a point stands for, and the last x */
    bool has_clock;     /* without one, the times are the events' numbers, in thousands */
} still;

static void add_point(still *s, size_t track, double time_s, double value, size_t line) {
    if (!isnan(value)) esc_readings_add(&s->at[track], (esc_reading){time_s, value, NULL, (int64_t)line});
}

static double coordinate(const json_t *point, size_t index) { return json_number_value(json_array_get(point, index)); }

/* A row of results or a saved summary has no `chart`, so its tracks are made from its short history. */
static void read_tracks(const json_t *subject, bool is_charted, still *s) {
    esc_pause_stats stats;
    esc_figures_read_pauses(subject, &stats);
    const esc_history *history = &stats.timeline;
    *s = (still){.stride = is_charted ? 1 : history->events_per_point, .end = NAN};
    s->has_clock = is_charted || !isnan(stats.elapsed_ms);
    for (size_t k = 0; k < ESC_COUNT(s->at); k++) {
        s->at[k] = (esc_readings){ESC_MAX_POINTS, k == ESC_TRACK_AFTER};
        if (!is_charted) continue;
        json_t *track = json_array_get(esc_json_at(subject, "chart"), k), *point;
        size_t i;
        json_array_foreach (esc_json_at(track, "points"), i, point)
            add_point(s, k, coordinate(point, 0), coordinate(point, 1), 0);
        if (k < KINDS) s->stride = fmax(s->stride, ldexp(esc_json_number_at(track, "every"), (int)s->at[k].halvings));
    }
    for (size_t i = 0; !is_charted && i < history->kind.count; i++) {
        double time_s = esc_rounded(s->has_clock ? history->time_ms.at[i] : (double)i * s->stride + 1) / 1000;
        for (size_t k = 0; k < KINDS; k++)
            if (history->kind.at[i] == (double)k) add_point(s, k, time_s, history->pause_ms.at[i], i);
        add_point(s, ESC_TRACK_BEFORE, time_s, esc_rounded(history->before_bytes.at[i]), i);
        add_point(s, ESC_TRACK_AFTER, time_s, esc_rounded(history->after_bytes.at[i]), i);
    }
}

static void plot(points *to, double time_s, double value) {
    to->x[to->count] = 1000 * time_s;
    to->y[to->count++] = value;
}

static bool is_later(const esc_reading *a, const esc_reading *b) {
    return a->time_s != b->time_s ? a->time_s > b->time_s : a->line > b->line;
}

static void plot_subject(const json_t *subject, bool is_charted, still *s) {
    read_tracks(subject, is_charted, s);
    /* A log may begin days into its uptime, and the axis begins at 0, so its time counts from its first point. */
    double start_s = is_charted ? INFINITY : 0;
    for (esc_readings *track = s->at; track < s->at + ESC_COUNT(s->at); track++)
        if (track->count) start_s = fmin(start_s, track->at[0].time_s);
    const esc_readings *before = &s->at[ESC_TRACK_BEFORE], *after = &s->at[ESC_TRACK_AFTER];
    /* The two tracks of sizes are merged in order of time, with each size before a collection ahead of the one after.
     */
    for (size_t b = 0, a = 0; b < before->count || a < after->count;) {
        bool is_after = b == before->count || (a < after->count && is_later(&before->at[b], &after->at[a]));
        const esc_reading *size = is_after ? &after->at[a++] : &before->at[b++];
        plot(&s->sawtooth, size->time_s - start_s, size->value);
    }
    for (size_t k = 0; k < KINDS; k++)
        for (size_t i = 0, known = 0; i < s->at[k].count; i++) {
            const esc_reading *pause = &s->at[k].at[i];
            while (known < after->count && !is_later(&after->at[known], pause)) known++;
            plot(&s->pauses[k], pause->time_s - start_s, pause->value);
            /* A pause that logs no sizes is marked at the last size known. */
            plot(&s->marks[k], pause->time_s - start_s, known ? after->at[known - 1].value : NAN);
        }
    for (esc_readings *track = s->at; track < s->at + ESC_COUNT(s->at); esc_readings_clear(track++))
        if (track->count) s->end = fmax(s->end, 1000 * (track->at[track->count - 1].time_s - start_s));
}

static void make_room(esc_axis *axis, const points *of) {
    for (size_t i = 0; i < of->count; i++) {
        axis->most = fmax(axis->most, of->y[i]);
        if (of->y[i] > 0 && (!axis->least || of->y[i] < axis->least)) axis->least = of->y[i];
    }
}

static void draw_still(esc_page *page, const json_t *subject, const json_t *peers, bool is_charted) {
    static const char *const legends[KINDS] = {"young pause", "full pause", "other pause"};
    still s, peer;
    plot_subject(subject, is_charted, &s);
    esc_axis time = s.has_clock ? (esc_axis){"elapsed time", ESC_UNIT_MS} : (esc_axis){"event number", ESC_UNIT_COUNT};
    esc_axis size = {"heap in use", ESC_UNIT_BYTES}, length = {"pause length", ESC_UNIT_MS, ESC_LOGARITHMIC};
    for (size_t i = 0; i < json_array_size(peers); i++) {
        plot_subject(json_array_get(peers, i), is_charted, &peer);
        if (s.has_clock && peer.has_clock) time.most = fmax(time.most, peer.end);
        make_room(&size, &peer.sawtooth);
        for (size_t k = 0; k < KINDS; k++) make_room(&length, &peer.pauses[k]);
        size.most = fmax(size.most, esc_json_number_at(json_array_get(peers, i), "heap_limit_bytes"));
    }

    esc_series heap[2 + KINDS] = {
        {"heap in use", ESC_THIN_LINE, HEAP_COLOUR, s.sawtooth.x, s.sawtooth.y, s.sawtooth.count}};
    esc_series pauses[1 + KINDS];
    for (size_t k = 0; k < KINDS; k++) {
        heap[1 + k] = (esc_series){legends[k], ESC_DOTS, k, s.marks[k].x, s.marks[k].y, s.marks[k].count};
        pauses[k] = (esc_series){legends[k], ESC_DOTS, k, s.pauses[k].x, s.pauses[k].y, s.pauses[k].count};
    }
    double ends[] = {0, s.end}, limit = esc_json_number_at(subject, "heap_limit_bytes");
    double budget = esc_json_number_at(subject, "over_budget.budget_ms");
    heap[1 + KINDS] = (esc_series){"limit", ESC_THIN_LINE, RULE_COLOUR, ends, (double[]){limit, limit}, 2};
    pauses[KINDS] = (esc_series){"budget", ESC_THIN_LINE, RULE_COLOUR, ends, (double[]){budget, budget}, 2};

    const char *name = esc_json_string_at(subject, "name");
    json_t *heap_title = esc_text_jsonf("Heap over time: %s", name);
    json_t *pause_title = s.stride > 1 ? esc_text_jsonf("Longest of every %.0f pauses: %s", s.stride, name)
                                       : esc_text_jsonf("Pauses over time: %s", name);
    fputs("<div>", page->out);
    esc_svg_plot(page->out, json_string_value(heap_title), time, size, heap, ESC_COUNT(heap));
    esc_svg_plot(page->out, json_string_value(pause_title), time, length, pauses, ESC_COUNT(pauses));
    fputs("</div>\n", page->out);
    json_decref(heap_title);
    json_decref(pause_title);
}

const char *esc_timeline_place_word(const json_t *log) {
    const char *format = esc_json_string_at(log, "log_format");
    return strcmp(format, "nettrace") == 0 || strcmp(format, "jfr") == 0 ? "event" : "line";
}

/* For an attribute in single quotes. What HTML would act on can only be in a string, where JSON can escape it. */
static void print_data(FILE *out, const json_t *data) {
    char *text = esc_checked(json_dumps(data, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)));
    for (const char *at = text; *at; at++) {
        if (strchr("'&<", *at))
            fprintf(out, "\\u%04x", *at);
        else
            fputc(*at, out);
    }
    free(text);
}

void esc_timeline_write(esc_page *page, const json_t *log, const json_t *peers) {
    /* A log's own tracks are on another clock than a saved history, so peers use them only if all have them. */
    bool is_charted = esc_json_at(log, "chart");
    for (size_t i = 0; i < json_array_size(peers); i++)
        is_charted &= esc_json_at(json_array_get(peers, i), "chart") != NULL;
    if (!is_charted || !*esc_timeline_script) {
        draw_still(page, log, peers, is_charted);
        return;
    }
    if (!json_is_object(esc_json_at(log, "timeline"))) return; /* there were no collections */
    json_t *data =
        json_pack("{sO so so so sb so ss sb}", "tracks", esc_json_at(log, "chart"), "limit_bytes",
                  esc_json_real(esc_json_number_at(log, "heap_limit_bytes")), "capacity_bytes",
                  esc_json_real(esc_json_number_at(log, "max_capacity_bytes")), "budget_ms",
                  esc_json_real(esc_json_number_at(log, "over_budget.budget_ms")), "shares_scales", peers != NULL,
                  "over_budget", esc_json_real(esc_json_number_at(log, "over_budget.count")), "place",
                  esc_timeline_place_word(log), "is_merged", json_array_size(esc_json_at(log, "files")) > 1);
    fputs("<div class=\"timeline\" data-chart='", page->out);
    print_data(page->out, data);
    fputs(
        "'></div>\n<p class=\"hint\">Point at or tap an event to see it. Drag sideways to zoom, with Shift to pan, and "
        "double-click to see it all. Keys: ← and → step, Enter finds the highest, + and - zoom, Esc shows it all. "
        "Dates are in UTC.</p>\n<noscript>",
        page->out);
    draw_still(page, log, peers, true);
    fputs("</noscript>\n", page->out);
    json_decref(data);
    page->has_timeline = true;
}

void esc_timeline_write_script(esc_page *page) {
    if (page->has_timeline) fprintf(page->out, "<script>\n%s</script>\n", (const char *)esc_timeline_script);
}
