/* report/explain.c: a section for each case and its parameters, with a column for each model, tier or collector.
 * Sites that the columns share are shown once, in the order of the user's lines; so are verdicts that agree. */
#include "report/explain.h"

#include "report/document.h"
#include "report/page.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    esc_page page;
    const json_t *sources;
    json_t *rows;   /* of this section */
    json_t *labels; /* one for each row */
} section;

static const char *text_at(const json_t *object, const char *key) { return esc_json_string_at(object, key); }
static int integer_at(const json_t *object, const char *key) {
    return (int)json_integer_value(esc_json_at(object, key));
}
static esc_figure count_at(const json_t *object, const char *key) {
    return esc_text_figure(esc_json_number_at(object, key), ESC_UNIT_COUNT);
}
static const char *label_of(const section *s, size_t row) { return json_string_value(json_array_get(s->labels, row)); }

static bool agree_on(const json_t *a, const json_t *b, const char *const *keys) {
    while (*keys && json_equal(esc_json_at(a, *keys), esc_json_at(b, *keys))) keys++;
    return !*keys;
}

__attribute__((format(printf, 3, 4))) static void print_line(const section *s, int indent, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *line;
    if (vasprintf(&line, format, args) < 0) line = NULL;
    va_end(args);
    fprintf(s->page.out, "%*s", indent, "");
    esc_text_print(s->page.out, esc_checked(line));
    fputc('\n', s->page.out);
    free(line);
}

/* Without its indentation; "" if the file cannot be read. */
static const char *source_line(const json_t *sources, const json_t *place, const char *file_key, const char *line_key) {
    const json_t *lines = json_object_get(sources, text_at(place, file_key));
    const char *text = json_string_value(json_array_get(lines, (size_t)integer_at(place, line_key) - 1));
    return text ? text + strspn(text, " \t") : "";
}

static json_t *short_place(const json_t *place, const char *file_key, const char *line_key) {
    return esc_text_jsonf("%s:%d", basename(text_at(place, file_key)), integer_at(place, line_key));
}

/* ---- Which sites there are ---- */

static int compare_sites(const json_t *a, const json_t *b) {
    int order = strcmp(text_at(a, "user_file"), text_at(b, "user_file"));
    if (!order) order = integer_at(a, "user_line") - integer_at(b, "user_line");
    if (!order) order = strcmp(text_at(a, "file"), text_at(b, "file"));
    if (!order) order = integer_at(a, "line") - integer_at(b, "line");
    if (!order) order = strcmp(text_at(a, "type"), text_at(b, "type"));
    return order ? order : strcmp(text_at(a, "what"), text_at(b, "what"));
}

static json_t *distinct_sites(const section *s) {
    json_t *distinct = json_array(), *row, *site;
    size_t i, j;
    json_array_foreach (s->rows, i, row) {
        json_array_foreach (esc_json_at(row, "sites"), j, site) {
            size_t at = 0;
            int order = 1;
            while (at < json_array_size(distinct) && (order = compare_sites(site, json_array_get(distinct, at))) > 0)
                at++;
            if (order) json_array_insert(distinct, at, site);
        }
    }
    return distinct;
}

/* ---- The table ---- */

/* A site may have several copies in one row: inlined twice, or run in two tiers. */
static json_t *cell_for(const json_t *row, const json_t *site) {
    esc_error cell = {""};
    double bytes = 0;
    size_t i;
    json_t *copy;
    json_array_foreach (esc_json_at(row, "sites"), i, copy) {
        if (compare_sites(copy, site)) continue;
        bytes += esc_json_number_at(copy, "bytes_per_op");
        const char *placement = text_at(copy, "placement");
        if (!strstr(cell.message, placement)) esc_error_append(&cell, "%s%s", *cell.message ? "+" : "", placement);
    }
    if (bytes > 0) esc_error_append(&cell, " %s B", esc_text_figure(bytes, ESC_UNIT_COUNT).text);
    return json_string(*cell.message ? cell.message : "-");
}

static json_t *total_for(const json_t *row) {
    return esc_json_at(row, "error") ? json_string("trapped")
                                     : esc_text_jsonf("%s B", count_at(row, "bytes_per_op").text);
}

static void print_table(section *s, const json_t *sites) {
    size_t width = json_array_size(s->rows), i, j;
    esc_column *columns = esc_checked(calloc(width + 3, sizeof *columns));
    esc_figure *keys = esc_checked(calloc(width, sizeof *keys));
    columns[0] = (esc_column){"line", "line", ESC_UNIT_TEXT, true};
    columns[1] = (esc_column){"allocation", "allocation", ESC_UNIT_TEXT};
    json_t *lines = json_array(), *total = json_pack("{ss}", "allocation", "heap bytes an operation"), *row, *site;
    json_array_foreach (s->rows, j, row) {
        snprintf(keys[j].text, sizeof keys[j].text, "column%zu", j);
        columns[2 + j] = (esc_column){label_of(s, j), keys[j].text, ESC_UNIT_TEXT};
        json_object_set_new(total, keys[j].text, total_for(row));
    }
    json_array_foreach (sites, i, site) {
        json_t *line = json_pack("{so so}", "line", short_place(site, "user_file", "user_line"), "allocation",
                                 json_string(text_at(site, "type")));
        json_array_foreach (s->rows, j, row) json_object_set_new(line, keys[j].text, cell_for(row, site));
        json_array_append_new(lines, line);
    }
    if (json_array_size(sites)) json_object_set_new(total, "line", json_string(""));
    json_array_append_new(lines, total);
    esc_page_table(&s->page, columns, esc_rows_of(lines));
    json_decref(lines);
    free(keys);
    free(columns);
}

/* ---- The annotated lines ---- */

/* The copies of `site` that differ in `keys`, each with the labels of the rows that have it: [ { site, labels } ]. */
static json_t *variants_of(const section *s, const json_t *site, const char *const *keys) {
    json_t *variants = json_array(), *row, *copy;
    size_t i, j;
    json_array_foreach (s->rows, i, row) {
        json_array_foreach (esc_json_at(row, "sites"), j, copy) {
            if (compare_sites(copy, site)) continue;
            size_t at = 0;
            while (at < json_array_size(variants) &&
                   !agree_on(copy, esc_json_at(json_array_get(variants, at), "site"), keys))
                at++;
            json_t *variant = json_array_get(variants, at);
            if (!variant)
                json_array_append_new(variants,
                                      json_pack("{sO ss si}", "site", copy, "labels", label_of(s, i), "row", (int)i));
            else if (integer_at(variant, "row") != (int)i)
                json_object_update_new(variant, json_pack("{ss++ si}", "labels", text_at(variant, "labels"), ", ",
                                                          label_of(s, i), "row", (int)i));
        }
    }
    return variants;
}

static void print_size(const section *s, const json_t *site, const char *prefix) {
    esc_error sum = {""};
    size_t i;
    json_t *part;
    json_array_foreach (esc_json_at(site, "parts"), i, part) {
        const char *type = text_at(part, "type");
        esc_error_append(&sum, "%s%s%s%s", i ? " + " : "", text_at(part, "name"), *type ? ": " : "", type);
        if (integer_at(part, "bytes")) esc_error_append(&sum, " (%s)", count_at(part, "bytes").text);
    }
    if (json_is_null(esc_json_at(site, "object_bytes")))
        print_line(s, 4, "%ssize varies: %s", prefix, sum.message);
    else
        print_line(s, 4, "%ssize %s B = %s", prefix, count_at(site, "object_bytes").text, sum.message);
}

/* Leaves out what the lines above it have said. */
static void print_step(const section *s, const json_t *site, const json_t *step) {
    const char *source = source_line(s->sources, step, "file", "line");
    bool is_elsewhere = integer_at(step, "line") != integer_at(site, "user_line") ||
                        strcmp(text_at(step, "file"), text_at(site, "user_file")) != 0;
    bool repeats_reason = strcmp(text_at(step, "step"), text_at(site, "reason")) == 0;
    if (is_elsewhere || !repeats_reason)
        print_line(s, 6, "%s:%d: %s", text_at(step, "file"), integer_at(step, "line"),
                   repeats_reason ? "here" : text_at(step, "step"));
    if (is_elsewhere && *source) print_line(s, 8, "| %s", source);
}

static void print_verdict(const section *s, const json_t *site, const char *prefix) {
    esc_error cost = {""};
    double objects = esc_json_number_at(site, "objects_per_op");
    if (objects > 0) esc_error_append(&cost, ", %s B an operation", count_at(site, "bytes_per_op").text);
    if (objects > 0 && objects != 1) esc_error_append(&cost, " in %s objects", count_at(site, "objects_per_op").text);
    print_line(s, 4, "%s%s%s: %s", prefix, text_at(site, "placement"), cost.message, text_at(site, "reason"));
    const json_t *path = esc_json_at(site, "path");
    for (size_t i = 1; i < json_array_size(path); i++) print_step(s, site, json_array_get(path, i)); /* 0 makes it */
    if (*text_at(site, "advice")) print_line(s, 6, "to free it: %s", text_at(site, "advice"));
}

/* What starts a line about these columns: nothing, if there is only one. */
static json_t *prefix_for(const section *s, const char *labels) {
    return json_array_size(s->rows) > 1 ? esc_text_jsonf("%s: ", labels) : json_string("");
}

static void print_variants(const section *s, const json_t *site, const char *const *keys,
                           void (*print)(const section *, const json_t *site, const char *prefix)) {
    json_t *variants = variants_of(s, site, keys), *variant;
    size_t i;
    json_array_foreach (variants, i, variant) {
        json_t *prefix = prefix_for(s, text_at(variant, "labels"));
        print(s, esc_json_at(variant, "site"), json_string_value(prefix));
        json_decref(prefix);
    }
    json_decref(variants);
}

static void print_site(const section *s, const json_t *site, const json_t *previous) {
    if (!previous || !agree_on(site, previous, (const char *const[]){"user_file", "user_line", NULL})) {
        fputc('\n', s->page.out);
        print_line(s, 0, "%s:%d | %s", text_at(site, "user_file"), integer_at(site, "user_line"),
                   source_line(s->sources, site, "user_file", "user_line"));
    }
    if (strcmp(text_at(site, "file"), text_at(site, "user_file")) == 0 &&
        integer_at(site, "line") == integer_at(site, "user_line"))
        print_line(s, 2, "%s", text_at(site, "type"));
    else
        print_line(s, 2, "%s, made in %s at %s:%d", text_at(site, "type"), text_at(site, "function"),
                   text_at(site, "file"), integer_at(site, "line"));
    print_variants(s, site, (const char *const[]){"object_bytes", "parts", NULL}, print_size);
    print_variants(s, site, (const char *const[]){"placement", "bytes_per_op", "reason", "path", NULL}, print_verdict);
}

/* ---- Tiers and code ---- */

/* The library's functions are optimised in every run, and would bury the script's. */
static bool is_routine(const json_t *change) {
    const char *what = text_at(change, "change");
    return json_is_true(esc_json_at(change, "in_library")) &&
           (strcmp(what, "optimised") == 0 || strcmp(what, "baseline") == 0);
}

static void print_tier_changes(section *s) {
    static const esc_column columns[] = {{"", "label", ESC_UNIT_TEXT, true},
                                         {"operation", "operation", ESC_UNIT_COUNT},
                                         {"line", "place", ESC_UNIT_TEXT},
                                         {"function", "function", ESC_UNIT_TEXT},
                                         {"change", "change", ESC_UNIT_TEXT},
                                         {"after calls", "calls", ESC_UNIT_COUNT},
                                         {"code", "code_bytes", ESC_UNIT_BYTES, true},
                                         {0}};
    json_t *lines = json_array(), *row, *change;
    size_t i, j;
    json_array_foreach (s->rows, i, row) {
        json_array_foreach (esc_json_at(row, "tier_changes"), j, change) {
            if (is_routine(change)) continue;
            json_object_set_new(change, "place", short_place(change, "file", "line"));
            if (json_array_size(s->rows) > 1) json_object_set(change, "label", json_array_get(s->labels, i));
            json_array_append(lines, change);
        }
    }
    if (json_array_size(lines)) esc_page_table(&s->page, columns, esc_rows_of(lines));
    json_decref(lines);
}

static void add_remarks(json_t *remarks, const json_t *row, const char *prefix) {
    json_t *shift = esc_json_at(row, "allocation_change"), *remark;
    if (shift)
        json_array_append_new(remarks,
                              esc_text_jsonf("%sallocation %s at operation %s: %s B at first, %s B since", prefix,
                                             esc_json_number_at(shift, "to_bytes") == 0 ? "stopped" : "settled",
                                             count_at(shift, "operation").text, count_at(shift, "from_bytes").text,
                                             count_at(shift, "to_bytes").text));
    if (esc_json_at(row, "treated_as_hot"))
        json_array_append_new(remarks, esc_text_jsonf("%swarm-up ended after %s operations, and the code was optimised "
                                                      "before its calls had earned that",
                                                      prefix, count_at(row, "warmup").text));
    static const char *const lists[] = {"notes", "misses"};
    size_t i;
    for (size_t list = 0; list < ESC_COUNT(lists); list++)
        json_array_foreach (esc_json_at(row, lists[list]), i, remark)
            json_array_append_new(remarks, esc_text_jsonf("%s%s", prefix, json_string_value(remark)));
}

static void print_remarks(const section *s) {
    json_t *remarks = json_array(), *row, *remark;
    size_t i;
    json_array_foreach (s->rows, i, row) {
        json_t *prefix = prefix_for(s, label_of(s, i));
        add_remarks(remarks, row, json_string_value(prefix));
        json_decref(prefix);
    }
    if (json_array_size(remarks)) fputc('\n', s->page.out);
    json_array_foreach (remarks, i, remark) print_line(s, 0, "%s", json_string_value(remark));
    json_decref(remarks);
}

static void print_block(const section *s, const json_t *row, const char *label, const char *key, const char *title) {
    if (!esc_json_at(row, key)) return;
    fputc('\n', s->page.out);
    print_line(s, 0, "%s: %s", label, title);
    /* Assembly is laid out with tabs, which would be spelled out. */
    char *text = esc_checked(strdup(text_at(row, key)));
    for (char *tab = text; (tab = strchr(tab, '\t'));) *tab = ' ';
    for (char *end = text + strlen(text); end > text && end[-1] == '\n';) *--end = '\0';
    esc_text_print_lines(s->page.out, text);
    fputc('\n', s->page.out);
    free(text);
}

static void print_section(section *s) {
    json_t *first = json_array_get(s->rows, 0), *sites = distinct_sites(s), *site, *row;
    json_t *name = esc_row_name(first, (esc_varying){0});
    esc_page_heading(&s->page, json_string_value(name));
    print_table(s, sites);
    size_t i;
    json_array_foreach (sites, i, site) print_site(s, site, json_array_get(sites, i - 1));
    print_tier_changes(s);
    print_remarks(s);
    json_array_foreach (s->rows, i, row) {
        print_block(s, row, label_of(s, i), "error", "trapped");
        print_block(s, row, label_of(s, i), "ir_after", "IR, pass by pass");
        print_block(s, row, label_of(s, i), "ir", "IR");
        print_block(s, row, label_of(s, i), "asm", "assembly");
    }
    json_decref(name);
    json_decref(sites);
}

static json_t *column_label(const json_t *row, esc_varying varying) {
    bool tiers = varying.tier, collectors = varying.gc;
    return esc_text_jsonf("%s%s%s%s%s", text_at(row, "model"), tiers ? " " : "", tiers ? text_at(row, "tier") : "",
                          collectors ? " " : "", collectors ? text_at(row, "gc") : "");
}

static void print_json(json_t *document, FILE *out) {
    const json_t *sources = esc_json_at(document, "sources");
    size_t i, j;
    json_t *row, *site;
    json_array_foreach (esc_json_at(document, "results"), i, row)
        json_array_foreach (esc_json_at(row, "sites"), j, site)
            json_object_set_new(site, "source", json_string(source_line(sources, site, "user_file", "user_line")));
    json_object_del(document, "sources");
    esc_document_print(document, out);
}

void esc_explain_print(json_t *document, esc_format format, FILE *out) {
    if (format == ESC_FORMAT_JSON) {
        print_json(document, out);
        return;
    }
    section s = {esc_page_on(out, format), esc_json_at(document, "sources"), json_array(), json_array()};
    json_t *rows = esc_json_at(document, "results"), *row;
    esc_varying varying = esc_rows_varying(rows);
    size_t i;
    json_array_foreach (rows, i, row) {
        json_array_append(s.rows, row);
        json_array_append_new(s.labels, column_label(row, varying));
        if (agree_on(row, json_array_get(rows, i + 1), (const char *const[]){"case", "params", NULL})) continue;
        print_section(&s);
        json_array_clear(s.rows);
        json_array_clear(s.labels);
    }
    json_decref(s.rows);
    json_decref(s.labels);
}
