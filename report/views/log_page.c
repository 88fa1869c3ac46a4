#include "report/views/log_page.h"

#include "report/document/figures.h"
#include "report/draw/charts.h"
#include "report/draw/timeline.h"
#include "report/views/settings.h"

#include <ctype.h>
#include <string.h>

enum { BAR_COLUMNS = 40 };
enum { MINUTE_MS = 60000, HOUR_MS = 60 * MINUTE_MS, DAY_MS = 24 * HOUR_MS };

static esc_figure figure_at(const json_t *summary, const char *path, esc_unit unit) {
    return esc_text_figure(esc_json_number_at(summary, path), unit);
}

static bool has(const json_t *summary, const char *path) { return json_is_number(esc_json_at(summary, path)); }

/* To the millisecond, as three digits would not tell one start from the next. Text keeps to seconds, as a log does.
 * HTML breaks up an hour or more, as its timeline does. */
static esc_figure uptime_text(const esc_page *page, double ms) {
    esc_figure text;
    if (page->medium != ESC_HTML || !(ms >= HOUR_MS)) {
        snprintf(text.text, sizeof text.text, "%.3f s", ms / 1000);
        return text;
    }
    ms = round(ms);
    char days[16] = "";
    if (ms >= DAY_MS) snprintf(days, sizeof days, "%.0f d ", floor(ms / DAY_MS));
    snprintf(text.text, sizeof text.text, "%s%.0f h %.0f min %.3f s", days, floor(fmod(ms, DAY_MS) / HOUR_MS),
             floor(fmod(ms, HOUR_MS) / MINUTE_MS), fmod(ms, MINUTE_MS) / 1000);
    return text;
}

static void add_fact(json_t *facts, const char *label, json_t *text) {
    json_array_append_new(facts, json_pack("{ss so}", "label", label, "text", text));
}

static void add_figure_fact(json_t *facts, const char *label, const json_t *summary, const char *path, esc_unit unit) {
    if (has(summary, path)) add_fact(facts, label, json_string(figure_at(summary, path, unit).text));
}

static void add_heap_fact(json_t *facts, const char *label, const json_t *heap) {
    if (!json_is_object(heap)) return;
    double trend = esc_json_number_at(heap, "trend_per_s");
    const char *lead = isnan(trend) ? "" : trend < 0 ? ", trend " : ", trend +";
    add_fact(facts, label,
             esc_text_jsonf("%s to %s, last %s%s%s", figure_at(heap, "min", ESC_UNIT_BYTES).text,
                            figure_at(heap, "max", ESC_UNIT_BYTES).text, figure_at(heap, "last", ESC_UNIT_BYTES).text,
                            lead, *lead ? esc_text_figure(trend, ESC_UNIT_BYTES_PER_S).text : ""));
}

static void add_total_fact(json_t *facts, const char *label, const json_t *total) {
    if (!json_is_object(total)) return;
    if (esc_json_number_at(total, "count") == 0)
        add_fact(facts, label, json_string("none"));
    else
        add_fact(facts, label,
                 esc_text_jsonf("%s, %s in all, longest %s", figure_at(total, "count", ESC_UNIT_COUNT).text,
                                figure_at(total, "total_ms", ESC_UNIT_MS).text,
                                figure_at(total, "max_ms", ESC_UNIT_MS).text));
}

static void add_overrun_fact(json_t *facts, const char *label, const json_t *over, const char *remark) {
    if (json_is_object(over))
        add_fact(facts, label,
                 esc_text_jsonf("%s longer than %s%s", figure_at(over, "count", ESC_UNIT_COUNT).text,
                                figure_at(over, "budget_ms", ESC_UNIT_MS).text, remark));
}

static void write_facts(esc_page *page, const json_t *s) {
    json_t *facts = json_array();
    if (!has(s, "pause_ms.count"))
        add_fact(facts, "pauses", json_string("not logged"));
    else
        add_fact(facts, "pauses",
                 esc_text_jsonf("%s (%s young, %s full), %s in all",
                                figure_at(s, "pause_ms.count", ESC_UNIT_COUNT).text,
                                figure_at(s, "young", ESC_UNIT_COUNT).text, figure_at(s, "full", ESC_UNIT_COUNT).text,
                                figure_at(s, "pause_ms.total", ESC_UNIT_MS).text));
    if (*esc_json_string_at(s, "incomplete"))
        add_fact(facts, "incomplete", esc_text_json(esc_json_string_at(s, "incomplete")));
    double elapsed_ms = esc_json_number_at(s, "elapsed_ms");
    bool is_long = page->medium == ESC_HTML && elapsed_ms >= HOUR_MS;
    if (has(s, "paused_percent") && has(s, "elapsed_ms"))
        add_fact(
            facts, "time paused",
            esc_text_jsonf("%s of %s", figure_at(s, "paused_percent", ESC_UNIT_PERCENT).text,
                           (is_long ? uptime_text(page, elapsed_ms) : esc_text_figure(elapsed_ms, ESC_UNIT_MS)).text));
    add_figure_fact(facts, "GC CPU", s, "gc_cpu_percent", ESC_UNIT_PERCENT);
    add_total_fact(facts, "stalls", esc_json_at(s, "stalls"));
    add_total_fact(facts, "safepoints", esc_json_at(s, "safepoints"));
    add_total_fact(facts, "concurrent", esc_json_at(s, "concurrent"));
    add_overrun_fact(facts, "over budget", esc_json_at(s, "over_budget"), "");
    add_overrun_fact(facts, "concurrent over it", esc_json_at(s, "concurrent_over_budget"), ", while the program ran");
    if (has(s, "worst_window.paused_ms"))
        add_fact(facts, "worst window",
                 esc_text_jsonf("%s paused in the %s from %s%s",
                                figure_at(s, "worst_window.paused_ms", ESC_UNIT_MS).text,
                                figure_at(s, "worst_window.window_ms", ESC_UNIT_MS).text,
                                uptime_text(page, esc_json_number_at(s, "worst_window.start_ms")).text,
                                esc_json_number_at(s, "runs") > 1 ? ", with the runs laid end to end" : ""));
    add_figure_fact(facts, "allocation", s, "allocation_bytes_per_s", ESC_UNIT_BYTES_PER_S);
    add_figure_fact(facts, "promotion", s, "promotion_bytes_per_s", ESC_UNIT_BYTES_PER_S);
    add_heap_fact(facts, "heap after GC", esc_json_at(s, "heap_after_bytes"));
    add_heap_fact(facts, "after full GC", esc_json_at(s, "heap_after_full_bytes"));
    const char *space;
    json_t *sizes;
    json_object_foreach (esc_json_at(s, "spaces"), space, sizes) {
        json_auto_t *label = esc_text_jsonf("%s after GC", space);
        add_heap_fact(facts, json_string_value(label), sizes);
    }
    add_figure_fact(facts, "heap limit", s, "heap_limit_bytes", ESC_UNIT_BYTES);
    if (*esc_json_string_at(s, "first_date"))
        add_fact(facts, "dates",
                 esc_text_jsonf("%s to %s", esc_json_string_at(s, "first_date"), esc_json_string_at(s, "last_date")));
    if (esc_json_number_at(s, "skipped_pauses") > 0)
        add_figure_fact(facts, "skipped pauses", s, "skipped_pauses", ESC_UNIT_COUNT);
    esc_page_titled_table(page, "Summary", (const esc_column[]){{NULL, "label"}, {NULL, "text"}, {0}},
                          esc_rows_of(facts));
    json_decref(facts);
}

static void write_percentiles(esc_page *page, const json_t *summary) {
    static const esc_column columns[] = {
        {"pauses", "kind"},
        {"count", "count", ESC_UNIT_COUNT},
        {"total", "total", ESC_UNIT_MS},
        {"p50", "p50", ESC_UNIT_MS},
        {"p90", "p90", ESC_UNIT_MS},
        {"p95", "p95", ESC_UNIT_MS},
        {"p99", "p99", ESC_UNIT_MS},
        {"p99.9", "p999", ESC_UNIT_MS},
        {"max", "max", ESC_UNIT_MS},
        {0},
    };
    json_t *groups = json_pack("{sO}", "all", esc_json_at(summary, "pause_ms")), *rows = json_array(), *group;
    json_object_update(groups, esc_json_at(summary, "pause_ms_by_kind"));
    const char *kind;
    json_object_foreach (groups, kind, group) {
        if (!(esc_json_number_at(group, "count") > 0)) continue;
        json_t *row = json_copy(group);
        json_object_set_new(row, "kind", json_string(kind));
        json_array_append_new(rows, row);
    }
    esc_page_titled_table(page, "Pauses by kind", columns, esc_rows_of(rows));
    json_decref(rows);
    json_decref(groups);
}

static json_t *histogram_row(const void *bins, size_t index) {
    double most = 1;
    for (size_t i = 0; i < json_array_size(bins); i++)
        most = fmax(most, esc_json_number_at(json_array_get(bins, i), "count"));
    json_t *row = json_copy(json_array_get(bins, index));
    char bar[BAR_COLUMNS * sizeof "█"] = "", *end = bar;
    for (int i = 0; i < ceil(BAR_COLUMNS * esc_json_number_at(row, "count") / most); i++) end = stpcpy(end, "█");
    json_object_set_new(row, "bar", json_string(bar));
    return row;
}

typedef struct {
    const esc_page *page;
    const json_t *summary;
    esc_rows events;
} event_list;

/* An event names its file and its run only if the log has several. */
static json_t *event_row_to_show(const void *context, size_t index) {
    const event_list *list = context;
    json_t *event = list->events.make(list->events.context, index), *row = json_copy(event);
    json_decref(event);
    if (has(row, "start_ms"))
        json_object_set_new(row, "start_ms",
                            json_string(uptime_text(list->page, esc_json_number_at(row, "start_ms")).text));
    if (json_array_size(esc_json_at(list->summary, "files")) < 2) json_object_set_new(row, "file", json_null());
    if (!(esc_json_number_at(list->summary, "runs") > 1)) json_object_set_new(row, "run", json_null());
    return row;
}

static void write_events(esc_page *page, const json_t *summary, const char *pause_heading, esc_rows events) {
    const esc_column columns[] = {
        {"file", "file", .optional = true},
        {esc_timeline_place_word(summary), "line", ESC_UNIT_COUNT},
        {"run", "run", ESC_UNIT_COUNT, true},
        {"start", "start_ms", ESC_UNIT_MS, true},
        {"date", "date", .optional = true},
        {"kind", "kind"},
        {pause_heading, "pause_ms", ESC_UNIT_MS},
        {"before", "before_bytes", ESC_UNIT_BYTES, true},
        {"after", "after_bytes", ESC_UNIT_BYTES, true},
        {"cause", "cause"},
        {0},
    };
    event_list list = {page, summary, events};
    esc_page_titled_table(page, "The worst pauses", columns, (esc_rows){events.count, event_row_to_show, &list});
}

/* An all-clear is given only if the log could have shown every kind of trouble. */
static const char *opening_of(const json_t *log) {
    if (json_array_size(esc_json_at(log, "findings"))) return "";
    if (esc_json_number_at(log, "over_budget.count") > 0) return "Found nothing but the stops over the budget. ";
    if (esc_json_number_at(log, "concurrent_over_budget.count") > 0)
        return "Found nothing but concurrent work over the budget. ";
    bool saw_everything = strcmp(esc_json_string_at(log, "leak_check.verdict"), "steady") == 0 &&
                          json_is_true(esc_json_at(log, "pauses_logged")) && !*esc_json_string_at(log, "incomplete");
    return saw_everything ? "Found nothing wrong. " : "Found nothing, but this log cannot show everything.\n";
}

esc_figure esc_log_page_title_of(const char *code) {
    esc_figure title;
    snprintf(title.text, sizeof title.text, "%s", code);
    for (char *word = title.text; *word;) {
        size_t length = strcspn(word, "_");
        bool is_initials =
            (length == 2 && strncmp(word, "gc", 2) == 0) || (length == 3 && strncmp(word, "cpu", 3) == 0);
        for (size_t i = 0; i < (is_initials ? length : word == title.text); i++)
            word[i] = (char)toupper((unsigned char)word[i]);
        word += length;
        if (*word) *word++ = ' ';
    }
    return title;
}

static void add_codes(const esc_page *page, json_t *items, const char *opening, const json_t *codes) {
    json_auto_t *names = json_array();
    ESC_JSON_EACH (codes, i, code) {
        if (page->medium == ESC_HTML && json_is_string(code))
            json_array_append_new(names, esc_text_json(esc_log_page_title_of(json_string_value(code)).text));
        else
            json_array_append(names, code);
    }
    json_auto_t *joined = esc_settings_join(names, ", ");
    if (json_array_size(codes))
        json_array_append_new(items, esc_text_jsonf("%s: %s.", opening, json_string_value(joined)));
}

static void write_overruns(esc_page *page, const json_t *log) {
    double count = esc_json_number_at(log, "over_budget.count");
    if (page->medium != ESC_HTML || !(count > 0)) return;
    json_auto_t *title =
        esc_text_jsonf("%s stop%s over the budget of %s", figure_at(log, "over_budget.count", ESC_UNIT_COUNT).text,
                       count > 1 ? "s" : "", figure_at(log, "over_budget.budget_ms", ESC_UNIT_MS).text);
    esc_page_callout(page, json_string_value(title), "", "");
}

void esc_log_page_show_findings(esc_page *page, const json_t *log) {
    json_t *findings = esc_json_at(log, "findings"), *items = json_array();
    write_overruns(page, log);
    ESC_JSON_EACH (findings, i, finding) {
        const char *file = esc_json_string_at(finding, "file"), *code = esc_json_string_at(finding, "code");
        const char *text = esc_json_string_at(finding, "text");
        if (!*file && json_array_size(esc_json_at(log, "files")) > 1) file = esc_json_string_at(log, "file");
        json_auto_t *place = esc_text_jsonf(", %s %.0f%s%s", esc_timeline_place_word(log),
                                            esc_json_number_at(finding, "line"), *file ? " of " : "", file);
        if (page->medium == ESC_HTML)
            esc_page_callout(page, esc_log_page_title_of(code).text, json_string_value(place), text);
        else
            json_array_append_new(items, esc_text_jsonf("%s%s: %s", code, json_string_value(place), text));
    }
    const char *check = esc_json_string_at(log, "leak_check.text");
    if (*check) json_array_append_new(items, esc_text_jsonf("%s%s", opening_of(log), check));
    if (!json_array_size(findings)) {
        add_codes(page, items, "Checked for", esc_json_at(log, "ruled_out"));
        add_codes(page, items, "This log could not show", esc_json_at(log, "not_shown"));
    }
    esc_page_prose(page, items);
    json_decref(items);
}

static void write_opening(esc_page *page, const json_t *summary) {
    const char *collector = esc_json_string_at(summary, "collector");
    size_t merged = json_array_size(esc_json_at(summary, "files"));
    char others[48] = "";
    if (merged > 1) snprintf(others, sizeof others, " and %zu before it", merged - 1);
    json_t *heading =
        esc_text_jsonf("%s%s: %s (%s)", esc_json_string_at(summary, "file"), others,
                       *collector ? collector : "collector not named", esc_json_string_at(summary, "log_format"));
    esc_page_heading(page, json_string_value(heading));
    json_decref(heading);
    esc_log_page_show_findings(page, summary);
}

/* Of all the pauses, and of the longest. */
static void write_phases(esc_page *page, const json_t *summary) {
    static const esc_column all[] = {
        {"total", "total_ms", ESC_UNIT_MS}, {"max", "max_ms", ESC_UNIT_MS}, {"phase", "name"}, {0}};
    static const esc_column worst[] = {{"took", "ms", ESC_UNIT_MS}, {"phase of the worst pause", "name"}, {0}};
    esc_page_titled_table(page, "Phases of all pauses", all, esc_rows_of(esc_json_at(summary, "phases")));
    esc_page_titled_table(page, "Phases of the worst pause", worst,
                          esc_rows_of(esc_json_at(json_array_get(esc_json_at(summary, "worst_pauses"), 0), "phases")));
}

static void write_figures(esc_page *page, const json_t *summary) {
    static const esc_column causes[] = {
        {"kind", "kind"},
        {"count", "count", ESC_UNIT_COUNT},
        {"total", "total_ms", ESC_UNIT_MS},
        {"max", "max_ms", ESC_UNIT_MS},
        {"cause", "cause"},
        {0},
    };
    static const esc_column histogram[] = {
        {"from", "from_ms", ESC_UNIT_MS},
        {"below", "to_ms", ESC_UNIT_MS},
        {"count", "count", ESC_UNIT_COUNT},
        {"", "bar"},
        {0},
    };
    write_facts(page, summary);
    esc_page_list(page, esc_json_at(summary, "notes"));
    write_percentiles(page, summary);
    esc_page_titled_table(page, "Pauses by cause", causes, esc_rows_of(esc_json_at(summary, "causes")));
    write_events(page, summary, "worst pauses", esc_rows_of(esc_json_at(summary, "worst_pauses")));
    write_phases(page, summary);
    const json_t *bins = esc_json_at(summary, "histogram");
    esc_page_titled_table(page, "Pauses by length", histogram, (esc_rows){json_array_size(bins), histogram_row, bins});
}

static void print_pages(const esc_log_report *r, esc_format format, FILE *out) {
    esc_page page = esc_page_on(out, format);
    for (size_t i = 0; i < json_array_size(r->summaries); i++) {
        write_opening(&page, json_array_get(r->summaries, i));
        write_figures(&page, json_array_get(r->summaries, i));
        if (r->logs) write_events(&page, json_array_get(r->summaries, i), "pause", esc_figures_of_events(r->logs[i]));
    }
}

static void print_csv(const esc_log_report *r, FILE *out) {
    /* clang-format off */
    static const char *const summary_paths[] = {
        "file", "collector", "young", "full", "pause_ms.count", "pause_ms.total", "pause_ms.p50", "pause_ms.p90",
        "pause_ms.p99", "pause_ms.p999", "pause_ms.max", "elapsed_ms", "paused_percent", "over_budget.count",
        "allocation_bytes_per_s", "promotion_bytes_per_s", "heap_after_bytes.last", "heap_after_bytes.trend_per_s",
        "unreadable_lines", "pause_ms.p95", "stalls.count", "stalls.total_ms", "stalls.max_ms", "safepoints.count",
        "safepoints.total_ms", "safepoints.max_ms", "concurrent.total_ms", "incomplete", NULL};
    static const char *const event_paths[] = {
        "file", "line", "run", "start_ms", "kind", "cause", "pause_ms", "before_bytes", "after_bytes", "capacity_bytes",
        "promoted_bytes", "date", NULL};
    /* clang-format on */
    esc_csv_heading(out, r->logs ? event_paths : summary_paths);
    if (!r->logs) esc_csv_rows(out, summary_paths, esc_rows_of(r->summaries));
    for (size_t i = 0; i < json_array_size(r->summaries); i++) {
        if (r->logs) esc_csv_rows(out, event_paths, esc_figures_of_events(r->logs[i]));
        esc_csv_notes(esc_json_at(json_array_get(r->summaries, i), "notes"));
    }
}

/* Written piece by piece: as one document, a million events would take gigabytes. */
static void print_json_with_events(const esc_log_report *r, FILE *out) {
    fprintf(out, "{\"format\": %d, \"logs\": [", ESC_DOCUMENT_FORMAT);
    for (size_t i = 0; i < json_array_size(r->summaries); i++) {
        fputs(i ? ",\n{" : "\n{", out);
        json_dumpf(json_array_get(r->summaries, i), out, JSON_EMBED | JSON_REAL_PRECISION(15));
        fputs(", \"events\": [", out);
        esc_rows events = esc_figures_of_events(r->logs[i]);
        for (size_t e = 0; e < events.count; e++) {
            json_t *event = events.make(events.context, e);
            fputs(e ? ",\n  " : "\n  ", out);
            json_dumpf(event, out, JSON_REAL_PRECISION(15));
            json_decref(event);
        }
        fputs("\n]}", out);
    }
    fputs("]}\n", out);
}

static void print_json(esc_log_report r, FILE *out) {
    r.summaries = json_deep_copy(r.summaries);
    for (size_t i = 0; i < json_array_size(r.summaries); i++)
        json_object_del(json_array_get(r.summaries, i), "chart"); /* it is for the page alone */
    json_t *document = json_pack("{si so}", "format", ESC_DOCUMENT_FORMAT, "logs", r.summaries);
    if (r.logs)
        print_json_with_events(&r, out);
    else
        esc_document_print(document, out);
    json_decref(document);
}

void esc_log_page_print(const esc_log_report *r, esc_format format, FILE *out) {
    if (format == ESC_FORMAT_CSV)
        print_csv(r, out);
    else if (format == ESC_FORMAT_JSON)
        print_json(*r, out);
    else
        print_pages(r, format, out);
}

esc_status esc_log_page_check_whole(const json_t *summary, const char *gate, esc_error *err) {
    const char *file = esc_json_string_at(summary, "file"), *gap = esc_json_string_at(summary, "incomplete");
    if (json_is_false(esc_json_at(summary, "pauses_logged")))
        return esc_fail(err, ESC_E_INPUT, "%s cannot pass %s, which does not log its pauses", gate, file);
    if (!*gap) return ESC_OK;
    return esc_fail(err, ESC_E_INPUT,
                    "%s cannot pass %s, as pauses may be missing: %s. Give a whole log, or choose a stretch of it with "
                    "--from and --until",
                    gate, file, gap);
}

esc_status esc_log_page_check_budget(const esc_log_report *r, bool *is_over, esc_error *err) {
    size_t i;
    json_t *summary;
    *is_over = false;
    json_array_foreach (r->summaries, i, summary) *is_over |= esc_json_number_at(summary, "over_budget.count") > 0;
    json_array_foreach (r->summaries, i, summary)
        if (!*is_over && esc_log_page_check_whole(summary, "--fail-over-budget", err) != ESC_OK) return ESC_E_INPUT;
    return ESC_OK;
}

esc_status esc_log_page_write_html(const esc_log_report *r, const char *path, esc_error *err) {
    esc_page page;
    esc_status status = esc_page_open_html(&page, path, "Escapement: GC pauses", err);
    if (status != ESC_OK) return status;
    json_t *summary;
    size_t i;
    json_array_foreach (r->summaries, i, summary) {
        json_object_set(summary, "name", esc_json_at(summary, "file"));
        write_opening(&page, summary);
        esc_timeline_write(&page, summary, NULL);
        write_figures(&page, summary);
    }
    if (json_array_size(r->summaries) > 1) esc_page_heading(&page, "The logs together");
    esc_chart_curves(&page, r->summaries);
    esc_timeline_write_script(&page);
    return esc_page_close_html(&page, path, err);
}
