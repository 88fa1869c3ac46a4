/* report/views/heap_page.c: the page of `heap`: for each row its answers, its survival curve, its live bytes over time
 * by line, and the source with what each line keeps. */
#include "report/draw/svg.h"
#include "report/views/annotations.h"
#include "report/views/heap.h"
#include "report/views/results.h"

#include <string.h>

enum { DRAWN_LINES = 6, CONTEXT_LINES = 2 };

static void draw_survival(esc_page *page, const json_t *row, esc_arena *memory) {
    const json_t *points = esc_json_at(row, "survival");
    size_t count = json_array_size(points);
    double *ages = ESC_NEW(memory, double, 2 * count + 1), *percents = ages + count;
    ESC_JSON_EACH (points, i, point) {
        ages[i] = esc_json_number_at(point, "age_bytes");
        percents[i] = esc_json_number_at(point, "percent");
    }
    double nursery[] = {esc_json_number_at(row, "final_nursery_bytes"), esc_json_number_at(row, "final_nursery_bytes")};
    esc_series series[] = {{"allocated bytes", ESC_LINE, 0, ages, percents, count},
                           {"the nursery's size", ESC_THIN_LINE, 1, nursery, (const double[]){0, 100}, 2}};
    if (count)
        esc_svg_plot(
            page->out, "Survival", (esc_axis){"age, in bytes allocated since", ESC_UNIT_BYTES, ESC_LOGARITHMIC},
            (esc_axis){"share that outlives it", ESC_UNIT_PERCENT, .most = 100}, series, isnan(*nursery) ? 1 : 2);
}

static void add_history(const json_t *site, double *bytes, size_t count) {
    ESC_JSON_EACH (esc_json_at(site, "live_history"), i, sample)
        if (i < count) bytes[i] += esc_json_number(sample);
}

/* The lines that grow come before those that are merely large. */
static void draw_history(esc_page *page, const json_t *row, esc_arena *memory) {
    const json_t *sampled_at = esc_json_at(row, "sampled_at");
    size_t count = json_array_size(sampled_at), drawn = 1;
    double *ops = ESC_NEW(memory, double, (DRAWN_LINES + 2) * count + 1), *bytes = ops + count;
    ESC_JSON_EACH (sampled_at, i, op) ops[i] = esc_json_number(op);
    ESC_JSON_EACH (esc_json_at(row, "sites"), i, site) add_history(site, bytes, count);
    esc_series series[DRAWN_LINES + 1] = {{"all lines", ESC_THIN_LINE, 7, ops, bytes, count}};
    static const char *const keys[] = {"growth_bytes_per_op", "live_bytes"};
    for (size_t k = 0; k < ESC_COUNT(keys); k++) {
        esc_heap_lines lines = esc_heap_lines_by(row, keys[k], memory);
        for (uint32_t n = 0; n < lines.count && drawn <= DRAWN_LINES; n++) {
            const char *place = esc_heap_line_place(row, &lines.at[n], memory);
            size_t earlier = 0;
            while (earlier < drawn && strcmp(series[earlier].name, place) != 0) earlier++;
            if (earlier < drawn) continue;
            series[drawn] = (esc_series){place, ESC_LINE, drawn - 1, ops, bytes += count, count};
            drawn++;
            ESC_JSON_EACH (esc_json_at(row, "sites"), i, site) {
                esc_line_at at = esc_annotations_made_at(site);
                if (at.line == lines.at[n].line && strcmp(at.file, lines.at[n].file) == 0)
                    add_history(site, bytes, count);
            }
        }
    }
    if (count > 1)
        esc_svg_plot(page->out, "The heap over time, by line", (esc_axis){"operations", ESC_UNIT_COUNT},
                     (esc_axis){"live bytes", ESC_UNIT_BYTES}, series, drawn);
}

static void write_site(esc_page *page, const json_t *site) {
    double growth = esc_json_number_at(site, "growth_bytes_per_op"), age = esc_json_number_at(site, "median_age_bytes");
    double promoted = esc_json_number_at(site, "promoted_bytes_per_op");
    esc_error text = {""};
    esc_error_append(&text, "%s: %s alive", esc_json_string_at(site, "type"),
                     esc_text_figure(esc_json_number_at(site, "live_bytes"), ESC_UNIT_BYTES).text);
    if (growth > 0) esc_error_append(&text, "; grows by %s B/op", esc_heap_rate(growth).text);
    if (promoted > 0) esc_error_append(&text, "; %s B/op promoted", esc_heap_rate(promoted).text);
    if (!isnan(age)) esc_error_append(&text, "; median age %s", esc_text_figure(age, ESC_UNIT_BYTES).text);
    if (*esc_json_string_at(site, "held_by"))
        esc_error_append(&text, "; held by %s", esc_json_string_at(site, "held_by"));
    fprintf(page->out, "<p class=\"site%s\">", growth > 0 || promoted > 0 ? " heap" : "");
    esc_text_print_html(page->out, text.message);
    fputs("</p>\n", page->out);
}

static void write_source(esc_page *page, const json_t *row, const char *file, const json_t *lines, esc_arena *memory) {
    size_t count = json_array_size(lines), last_shown = 0;
    json_t **sites_at = ESC_NEW(memory, json_t *, count + 1);
    bool *is_shown = ESC_NEW(memory, bool, count + 1 + CONTEXT_LINES);
    ESC_JSON_EACH (esc_json_at(row, "sites"), i, site) {
        esc_line_at at = esc_annotations_made_at(site);
        bool matters =
            esc_json_number_at(site, "live_bytes") > 0 || esc_json_number_at(site, "promoted_bytes_per_op") > 0;
        if (!matters || at.line < 1 || (size_t)at.line > count || strcmp(at.file, file) != 0) continue;
        if (!sites_at[at.line]) sites_at[at.line] = json_array();
        json_array_append(sites_at[at.line], site);
        for (json_int_t line = MAX(1, at.line - CONTEXT_LINES); line <= at.line + CONTEXT_LINES; line++)
            is_shown[line] = true;
    }
    for (size_t line = 1; line <= count; line++) {
        if (!is_shown[line]) continue;
        if (!last_shown) esc_page_heading(page, esc_arena_format(memory, "What the lines of %s keep", file));
        fprintf(page->out, "%s<pre><i>%4zu  </i>",
                last_shown && last_shown + 1 < line ? "<pre><i>   ⋮</i></pre>\n" : "", line);
        esc_text_print_html(page->out, json_string_value(json_array_get(lines, line - 1)));
        fputs("</pre>\n", page->out);
        last_shown = line;
        ESC_JSON_EACH (sites_at[line], i, site) write_site(page, site);
        json_decref(sites_at[line]);
    }
}

esc_status esc_heap_write_html(const json_t *document, const char *path, esc_error *err) {
    esc_page page;
    esc_status status = esc_page_open_html(&page, path, "Escapement: inside the heap", err);
    if (status != ESC_OK) return status;
    const json_t *rows = esc_json_at(document, "results");
    esc_varying varying = esc_rows_varying(rows);
    esc_report_write_summary(&page, document);
    ESC_JSON_EACH (rows, i, row) {
        esc_arena memory = {0};
        esc_heap_write_answers(&page, row, varying);
        draw_survival(&page, row, &memory);
        draw_history(&page, row, &memory);
        const char *file;
        json_t *lines;
        json_object_foreach (esc_json_at(document, "sources"), file, lines)
            write_source(&page, row, file, lines, &memory);
        esc_arena_release(&memory);
    }
    return esc_page_close_html(&page, path, err);
}
