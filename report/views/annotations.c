#include "report/views/annotations.h"

#include "report/document/document.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CONTEXT_LINES = 2 };

esc_line_at esc_annotations_line_of(const json_t *place) {
    return (esc_line_at){esc_json_string_at(place, "file"), json_integer_value(esc_json_at(place, "line"))};
}

esc_line_at esc_annotations_made_at(const json_t *site) {
    esc_line_at user = {esc_json_string_at(site, "user_file"), json_integer_value(esc_json_at(site, "user_line"))};
    return *user.file ? user : esc_annotations_line_of(site);
}

const char *esc_annotations_source(const json_t *sources, esc_line_at at) {
    const char *text = json_string_value(json_array_get(json_object_get(sources, at.file), (size_t)at.line - 1));
    return text ? text + strspn(text, " \t") : "";
}

/* The last step on the way out that lies in the script. */
static esc_line_at escape_place(const json_t *site) {
    esc_line_at at = esc_annotations_made_at(site);
    ESC_JSON_EACH (esc_json_at(site, "path"), i, step)
        if (strcmp(esc_json_string_at(step, "file"), at.file) == 0) at = esc_annotations_line_of(step);
    return at;
}

static json_t *describe_as(const json_t *site, const char *name_key) {
    double bytes = esc_json_number_at(site, "bytes_per_op");
    const char *reason = esc_json_string_at(site, "reason");
    if (json_is_false(esc_json_at(site, "confirmed")))
        return esc_text_jsonf("%s, %s B/op on the JVM; %s%s", esc_json_string_at(site, name_key),
                              esc_text_figure(esc_json_number_at(site, "jvm_bytes_per_op"), ESC_UNIT_COUNT).text,
                              *reason ? "the model disagrees, and guesses: " : "we cannot say why", reason);
    return esc_text_jsonf("%s, %s B/op (%s)%s%s", esc_json_string_at(site, name_key),
                          esc_text_figure(bytes, ESC_UNIT_COUNT).text, esc_json_string_at(site, "placement"),
                          *reason ? ": " : "", reason);
}

static json_t *describe_site(const json_t *site) { return describe_as(site, "type"); }

json_t *esc_annotations_describe_fix(const json_t *fix) {
    const char *text = esc_json_string_at(fix, "text");
    if (!json_is_true(esc_json_at(fix, "tried"))) return esc_text_jsonf("untried: %s", text);
    return esc_text_jsonf("tried %s, leaves %s B: %s",
                          strcmp(esc_json_string_at(fix, "tried_on"), "jvm") == 0 ? "on the JVM" : "in the model",
                          esc_text_figure(esc_json_number_at(fix, "bytes_per_op"), ESC_UNIT_COUNT).text, text);
}

json_t *esc_annotations_describe_escape(const json_t *site) {
    bool is_true = json_is_true(esc_json_at(site, "true_escape"));
    double share = json_number_value(json_object_get(site, "escaping_share"));
    if (share > 0)
        return esc_text_jsonf("%s for about %.2g%% of them", is_true ? "a true escape" : "an escape",
                              fmin(99, 100 * share));
    return json_string(is_true ? "a true escape" : "");
}

/* Takes over `text` and `line`. */
static json_t *add_line(json_t *text, json_t *line) {
    json_t *both = esc_text_jsonf("%s\n%s", json_string_value(text), json_string_value(line));
    json_decref(text);
    json_decref(line);
    return both;
}

static json_t *describe_with_path_and_fixes(const json_t *site) {
    json_t *text = describe_as(site, "description");
    json_auto_t *escape = esc_annotations_describe_escape(site);
    if (json_string_length(escape)) text = add_line(text, json_incref(escape));
    /* The first step only makes the object, which the description has said. */
    ESC_JSON_EACH (esc_json_at(site, "path"), i, item) {
        esc_line_at at = esc_annotations_line_of(item);
        if (i) text = add_line(text, esc_text_jsonf("%s:%lld: %s", at.file, at.line, esc_json_string_at(item, "step")));
    }
    ESC_JSON_EACH (esc_json_at(site, "fixes"), i, item) text = add_line(text, esc_annotations_describe_fix(item));
    const char *advice = esc_json_string_at(site, "advice");
    if (!json_array_size(esc_json_at(site, "fixes")) && *advice) text = add_line(text, json_string(advice));
    return text;
}

void esc_annotations_print_escapes(json_t *document, esc_format format, FILE *out) {
    if (format == ESC_FORMAT_JSON || format == ESC_FORMAT_CSV) return;
    const json_t *rows = esc_json_at(document, "results");
    json_auto_t *escapes = json_array();
    esc_varying varying = esc_rows_varying(rows);
    ESC_JSON_EACH (rows, r, row) {
        json_auto_t *name = esc_row_name(row, varying);
        ESC_JSON_EACH (esc_json_at(row, "sites"), s, site) {
            if (!(esc_json_number_at(site, "bytes_per_op") > 0)) continue;
            esc_line_at at = escape_place(site);
            const char *source = esc_annotations_source(esc_json_at(document, "sources"), at);
            json_auto_t *verdict = describe_site(site);
            json_array_append_new(escapes, esc_text_jsonf("%s: %s\n%s:%lld: %s", json_string_value(name),
                                                          json_string_value(verdict), at.file, at.line, source));
        }
    }
    esc_page page = esc_page_on(out, format);
    page.started = true;
    if (json_array_size(escapes)) esc_page_heading(&page, "Where objects escape");
    esc_page_list(&page, escapes);
}

static esc_figure key_of_line(json_int_t line) { return esc_text_figure((double)line, ESC_UNIT_COUNT); }

static json_t *annotations_at(const json_t *by_line, json_int_t line) {
    return json_object_get(by_line, key_of_line(line).text);
}

/* Rows that have the same to say of a line share one annotation. Takes over `text`. */
static void annotate(json_t *by_line, json_int_t line, json_t *name, json_t *text, bool on_heap) {
    if (!annotations_at(by_line, line)) json_object_set_new(by_line, key_of_line(line).text, json_object());
    json_t *by_text = annotations_at(by_line, line);
    const char *words = json_string_value(text);
    if (!json_object_get(by_text, words)) json_object_set_new(by_text, words, json_pack("{sb}", "on_heap", on_heap));
    esc_json_push(json_object_get(by_text, words), "names", json_incref(name));
    json_decref(text);
}

/* Opens each line that has several sites on the heap with their sum. */
static void annotate_totals(json_t *by_line, const json_t *row, const char *file, json_t *name) {
    json_auto_t *sites_by_line = json_object();
    ESC_JSON_EACH (esc_json_at(row, "sites"), s, site) {
        esc_line_at made = esc_annotations_made_at(site);
        if (strcmp(made.file, file) == 0 && esc_json_number_at(site, "bytes_per_op") > 0)
            esc_json_push(sites_by_line, key_of_line(made.line).text, json_incref(site));
    }
    const char *key;
    json_t *sites;
    json_object_foreach (sites_by_line, key, sites) {
        double bytes = 0;
        ESC_JSON_EACH (sites, s, site) bytes += esc_json_number_at(site, "bytes_per_op");
        if (json_array_size(sites) > 1)
            annotate(by_line, esc_annotations_made_at(json_array_get(sites, 0)).line, name,
                     esc_text_jsonf("%s B/op in all at this line", esc_text_figure(bytes, ESC_UNIT_COUNT).text), true);
    }
}

/* { line number: { text: { names, on_heap } } } */
static json_t *annotations_of(const json_t *rows, const char *file, json_t *(*describe)(const json_t *site)) {
    json_t *by_line = json_object();
    esc_varying varying = esc_rows_varying(rows);
    ESC_JSON_EACH (rows, r, row) {
        json_auto_t *name = esc_row_name(row, varying);
        annotate_totals(by_line, row, file, name);
        ESC_JSON_EACH (esc_json_at(row, "sites"), s, site) {
            esc_line_at made = esc_annotations_made_at(site), escaped = escape_place(site);
            if (strcmp(made.file, file) != 0) continue;
            bool on_heap =
                fmax(esc_json_number_at(site, "bytes_per_op"), esc_json_number_at(site, "jvm_bytes_per_op")) > 0;
            annotate(by_line, made.line, name, describe(site), on_heap);
            if (on_heap && escaped.line != made.line)
                annotate(
                    by_line, escaped.line, name,
                    esc_text_jsonf("the %s from line %lld escapes here", esc_json_string_at(site, "type"), made.line),
                    true);
        }
    }
    return by_line;
}

static void write_lines(esc_page *page, const char *text) {
    char *copy = esc_checked(strdup(text)), *rest = copy;
    while (rest) {
        esc_text_print_html(page->out, strsep(&rest, "\n"));
        if (rest) fputs("<br>", page->out);
    }
    free(copy);
}

/* Only the annotated lines are shown, with a few on each side. A mark stands where others are left out. */
static void write_file(esc_page *page, const json_t *lines, const json_t *by_line) {
    json_int_t last_shown = 0;
    for (json_int_t line = 1; line <= (json_int_t)json_array_size(lines); line++) {
        bool near_site = false;
        for (int offset = -CONTEXT_LINES; offset <= CONTEXT_LINES; offset++)
            near_site |= annotations_at(by_line, line + offset) != NULL;
        const char *source = json_string_value(json_array_get(lines, (size_t)line - 1));
        if (!near_site || !source) continue;
        if (last_shown && last_shown != line - 1) fputs("<pre><i>   ⋮</i></pre>\n", page->out);
        last_shown = line;
        fprintf(page->out, "<pre><i>%4lld  </i>", line);
        esc_text_print_html(page->out, source);
        fputs("</pre>\n", page->out);
        json_t *annotations = annotations_at(by_line, line), *annotation;
        const char *text;
        json_object_foreach (annotations, text, annotation) {
            fprintf(page->out, "<p class=\"site%s\">", json_is_true(esc_json_at(annotation, "on_heap")) ? " heap" : "");
            const json_t *names = esc_json_at(annotation, "names");
            for (size_t n = 0; n < json_array_size(names); n++) {
                esc_text_print_html(page->out, json_string_value(json_array_get(names, n)));
                fputs(n + 1 < json_array_size(names) ? ", " : ": ", page->out);
            }
            write_lines(page, text);
            fputs("</p>\n", page->out);
        }
    }
}

void esc_annotations_write_html(esc_page *page, const json_t *document, bool with_paths_and_fixes) {
    json_t *sources = esc_json_at(document, "sources"), *lines;
    const char *file;
    json_object_foreach (sources, file, lines) {
        json_auto_t *by_line = annotations_of(esc_json_at(document, "results"), file,
                                              with_paths_and_fixes ? describe_with_path_and_fixes : describe_site);
        if (json_object_size(by_line)) {
            json_auto_t *heading = esc_text_jsonf("Allocation sites in %s", file);
            esc_page_heading(page, json_string_value(heading));
            write_file(page, lines, by_line);
        }
    }
}
