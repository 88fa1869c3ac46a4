/* report/views/explain.c: a section for each case and its parameters, with a column for each model, tier or collector.
 * Sites that the columns share are shown once; so are verdicts that agree. In full, they come in the order of the
 * user's lines. In short, only those on the heap do, the costliest first, until the section has filled its share of a
 * screen. */
#include "report/views/explain.h"

#include "report/draw/charts.h"
#include "report/views/annotations.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { SCREEN_LINES = 60, SHORT_TABLE_SITES = 6, SHORT_OTHER_SITES = 3, SHORT_DOUBTS = 2 };

typedef struct {
    esc_page page;
    const json_t *sources;
    json_t *rows;   /* of this section */
    json_t *labels; /* one for each row */
    json_t *said;   /* as keys, the lines of this section that are not to be repeated */
    size_t room;    /* in lines, for a short section of one column */
    bool shows_all;
} section;

static const char *text_at(const json_t *object, const char *key) { return esc_json_string_at(object, key); }
static int integer_at(const json_t *object, const char *key) {
    return (int)json_integer_value(esc_json_at(object, key));
}
static esc_figure count_at(const json_t *object, const char *key) {
    return esc_text_figure(esc_json_number_at(object, key), ESC_UNIT_COUNT);
}
static const char *label_of(const section *s, size_t row) { return json_string_value(json_array_get(s->labels, row)); }

/* What the real JVM allocated at a site, or NaN if it did not run. */
static double real_bytes(const json_t *site) { return esc_json_number_at(site, "jvm_bytes_per_op"); }
static double cost_of(const json_t *site) { return fmax(esc_json_number_at(site, "bytes_per_op"), real_bytes(site)); }
static bool is_unconfirmed(const json_t *site) { return json_is_false(esc_json_at(site, "confirmed")); }
static bool is_only_real(const json_t *site) { return is_unconfirmed(site) && !*text_at(site, "reason"); }

static bool is_same(const json_t *a, const json_t *b) { return a == b || json_equal(a, b); }

static bool agree_on(const json_t *a, const json_t *b, const char *const *keys) {
    while (*keys && is_same(esc_json_at(a, *keys), esc_json_at(b, *keys))) keys++;
    return !*keys;
}

__attribute__((format(printf, 3, 4))) static void print_line(section *s, int indent, const char *format, ...) {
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

/* Whether the text is worth printing: in short, only the first time that a section has it. */
static bool is_news(section *s, const char *text) {
    bool is_new = s->shows_all || !json_object_get(s->said, text);
    json_object_set_new_nocheck(s->said, text, json_true());
    return is_new;
}

static json_t *short_place(esc_line_at at) { return esc_text_jsonf("%s:%lld", basename(at.file), at.line); }

/* ---- Which sites there are ---- */

static int compare_sites(const json_t *a, const json_t *b) {
    int order = strcmp(text_at(a, "user_file"), text_at(b, "user_file"));
    if (!order) order = integer_at(a, "user_line") - integer_at(b, "user_line");
    if (!order) order = strcmp(text_at(a, "file"), text_at(b, "file"));
    if (!order) order = integer_at(a, "line") - integer_at(b, "line");
    if (!order) order = strcmp(text_at(a, "type"), text_at(b, "type"));
    return order ? order : strcmp(text_at(a, "what"), text_at(b, "what"));
}

/* One copy of each site that any column has, in the order of the user's lines. */
static json_t *distinct_sites(const section *s) {
    json_t *distinct = json_array();
    ESC_JSON_EACH (s->rows, i, row) {
        ESC_JSON_EACH (esc_json_at(row, "sites"), j, site) {
            size_t at = 0;
            int order = 1;
            while (at < json_array_size(distinct) && (order = compare_sites(site, json_array_get(distinct, at))) > 0)
                at++;
            if (order) json_array_insert(distinct, at, site);
        }
    }
    return distinct;
}

/* Keeps a list of { cost, ... } in order: the costliest first, and equals as they came. Takes over `entry`. */
static void insert_by_cost(json_t *list, json_t *entry, double cost) {
    size_t at = json_array_size(list);
    while (at && esc_json_number_at(json_array_get(list, at - 1), "cost") < cost) at--;
    json_object_set_new(entry, "cost", json_real(cost));
    json_array_insert_new(list, at, entry);
}

static const json_t *last_step(const json_t *site) {
    const json_t *path = esc_json_at(site, "path");
    return json_array_get(path, json_array_size(path) - 1);
}

/* The line of the site's own file at which it leaves. */
static int leaving_line(const json_t *site) {
    int line = integer_at(site, "user_line");
    ESC_JSON_EACH (esc_json_at(site, "path"), i, step)
        if (i && strcmp(text_at(step, "file"), text_at(site, "user_file")) == 0) line = integer_at(step, "line");
    return line;
}

/* ---- The table ---- */

static const char *const line_keys[] = {"user_file", "user_line", NULL};
static const char *const type_keys[] = {"user_file", "user_line", "type", NULL};

/* The line at which the entry's objects leave; 0 if it counts them wherever they do. */
static int split_at(const json_t *entry) { return (int)json_integer_value(json_object_get(entry, "leaves_at")); }

/* Whether the table's line for `entry` counts that site. A short one has no word of the library's own lines. */
static bool counts_in(const section *s, const json_t *site, const json_t *entry) {
    if (s->shows_all) return !compare_sites(site, entry);
    int leaves_at = split_at(entry);
    return agree_on(site, entry, type_keys) && (!leaves_at || leaves_at == leaving_line(site));
}

static double sum_in(const section *s, const json_t *row, const json_t *entry, const char *key) {
    double bytes = 0;
    ESC_JSON_EACH (esc_json_at(row, "sites"), i, site)
        if (counts_in(s, site, entry)) bytes += json_number_value(esc_json_at(site, key));
    return bytes;
}

static double bytes_in(const section *s, const json_t *row, const json_t *entry) {
    return sum_in(s, row, entry, "bytes_per_op");
}

static json_t *bytes_text(double bytes) { return esc_text_jsonf("%s B", esc_text_figure(bytes, ESC_UNIT_COUNT).text); }

static bool leaves_elsewhere_too(const json_t *row, const json_t *site) {
    ESC_JSON_EACH (esc_json_at(row, "sites"), i, other)
        if (agree_on(other, site, type_keys) && esc_json_number_at(other, "bytes_per_op") > 0 &&
            leaving_line(other) != leaving_line(site))
            return true;
    return false;
}

/* The entries of a short table. Under one model, a factory has one for each line at which its objects leave. */
static json_t *heap_entries(const section *s) {
    json_t *entries = json_array();
    ESC_JSON_EACH (s->rows, i, row) {
        ESC_JSON_EACH (esc_json_at(row, "sites"), j, site) {
            bool is_new = cost_of(site) > 0;
            ESC_JSON_EACH (entries, k, other) is_new = is_new && !counts_in(s, site, other);
            if (!is_new) continue;
            json_t *entry = json_copy(site);
            if (json_array_size(s->rows) == 1 && leaves_elsewhere_too(row, site))
                json_object_set_new(entry, "leaves_at", json_integer(leaving_line(site)));
            double most = 0;
            ESC_JSON_EACH (s->rows, k, other)
                most = fmax(most, fmax(bytes_in(s, other, entry), sum_in(s, other, entry, "jvm_bytes_per_op")));
            insert_by_cost(entries, entry, most);
        }
    }
    return entries;
}

/* A site may have several copies in one row: inlined twice, or run in two tiers. */
static json_t *cell_for(const section *s, const json_t *row, const json_t *entry) {
    esc_error cell = {""};
    ESC_JSON_EACH (esc_json_at(row, "sites"), i, copy) {
        const char *placement = text_at(copy, "placement");
        if (counts_in(s, copy, entry) && !is_only_real(copy) && !strstr(cell.message, placement))
            esc_error_append(&cell, "%s%s", *cell.message ? "+" : "", placement);
    }
    double bytes = bytes_in(s, row, entry);
    if (bytes > 0) esc_error_append(&cell, " %s B", esc_text_figure(bytes, ESC_UNIT_COUNT).text);
    return json_string(*cell.message ? cell.message : "-");
}

/* The entries from `first` on, as one line. */
static json_t *rest_of_table(const section *s, const json_t *entries, size_t first, const esc_figure *keys) {
    size_t count = json_array_size(entries);
    json_t *line = json_pack("{ss so}", "line", "", "allocation", esc_text_jsonf("%zu more", count - first));
    ESC_JSON_EACH (s->rows, j, row) {
        double bytes = 0, real = 0;
        for (size_t i = first; i < count; i++) {
            bytes += bytes_in(s, row, json_array_get(entries, i));
            real += sum_in(s, row, json_array_get(entries, i), "jvm_bytes_per_op");
        }
        json_object_set_new(line, keys[2 * j].text, bytes_text(real));
        json_object_set_new(line, keys[2 * j + 1].text,
                            esc_json_at(row, "unsupported") ? json_string("-") : bytes_text(bytes));
    }
    return line;
}

static json_t *total_for(const json_t *row) {
    if (esc_json_at(row, "unsupported")) return json_string("unsupported");
    return esc_json_at(row, "error") ? json_string("trapped")
                                     : esc_text_jsonf("%s B", count_at(row, "bytes_per_op").text);
}

/* The columns are not known until now, so each gets a made-up key, and each line is an object with those keys:
 *
 *     { line: "sum.lua:7", allocation: "Point", column1: "heap 24 B", column3: "scalar" }
 *
 * Each row has two keys, of which the first is for the real JVM.
 */
static void print_table(section *s, const json_t *sites) {
    size_t width = json_array_size(s->rows);
    esc_column *columns = esc_checked(calloc(2 * width + 3, sizeof *columns)), *next = columns + 2;
    esc_figure *keys = esc_checked(calloc(2 * width, sizeof *keys));
    columns[0] = (esc_column){"line", "line", ESC_UNIT_TEXT, true};
    columns[1] = (esc_column){"allocation", "allocation", ESC_UNIT_TEXT};
    json_auto_t *lines = json_array();
    json_t *total = json_pack("{ss}", "allocation", "heap bytes an operation");
    ESC_JSON_EACH (s->rows, j, row) {
        for (size_t k = 2 * j; k < 2 * j + 2; k++) snprintf(keys[k].text, sizeof keys[k].text, "column%zu", k);
        if (esc_json_at(row, "jvm")) *next++ = (esc_column){"JVM", keys[2 * j].text, ESC_UNIT_TEXT};
        *next++ = (esc_column){label_of(s, j), keys[2 * j + 1].text, ESC_UNIT_TEXT};
        json_object_set_new(total, keys[2 * j].text, bytes_text(esc_json_number_at(row, "jvm.bytes_per_op")));
        json_object_set_new(total, keys[2 * j + 1].text, total_for(row));
    }
    ESC_JSON_EACH (sites, i, site) {
        /* "1 more" would take as much room as the entry itself. */
        if (!s->shows_all && s->page.medium != ESC_HTML && i == SHORT_TABLE_SITES && i + 1 < json_array_size(sites)) {
            json_array_append_new(lines, rest_of_table(s, sites, i, keys));
            break;
        }
        json_t *line =
            json_pack("{so so}", "line", short_place(esc_annotations_made_at(site)), "allocation",
                      split_at(site) ? esc_text_jsonf("%s, escaping at line %d", text_at(site, "type"), split_at(site))
                                     : json_string(text_at(site, "type")));
        ESC_JSON_EACH (s->rows, j, row) {
            json_object_set_new(line, keys[2 * j].text, bytes_text(sum_in(s, row, site, "jvm_bytes_per_op")));
            json_object_set_new(line, keys[2 * j + 1].text, cell_for(s, row, site));
        }
        json_array_append_new(lines, line);
    }
    if (json_array_size(sites)) json_object_set_new(total, "line", json_string(""));
    json_array_append_new(lines, total);
    esc_page_table(&s->page, columns, esc_rows_of(lines));
    free(keys);
    free(columns);
}

/* ---- The annotated lines ---- */

/* The copies of `site` that differ in `keys`, each with the labels of the rows that have it: [ { site, labels } ]. */
static json_t *variants_of(const section *s, const json_t *site, const char *const *keys) {
    json_t *variants = json_array();
    ESC_JSON_EACH (s->rows, i, row) {
        ESC_JSON_EACH (esc_json_at(row, "sites"), j, copy) {
            if (compare_sites(copy, site)) continue;
            size_t at = 0;
            while (at < json_array_size(variants) &&
                   !agree_on(copy, esc_json_at(json_array_get(variants, at), "site"), keys))
                at++;
            /* `row` is the last column that added its label, so that two copies in one column add it once. */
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

static void print_size(section *s, const json_t *site, const char *prefix) {
    esc_error sum = {""};
    if (!json_array_size(esc_json_at(site, "parts"))) return;
    ESC_JSON_EACH (esc_json_at(site, "parts"), i, part) {
        const char *type = text_at(part, "type");
        esc_error_append(&sum, "%s%s%s%s", i ? " + " : "", text_at(part, "name"), *type ? ": " : "", type);
        if (integer_at(part, "bytes")) esc_error_append(&sum, " (%s)", count_at(part, "bytes").text);
    }
    if (json_is_null(esc_json_at(site, "object_bytes")))
        print_line(s, 4, "%ssize varies: %s", prefix, sum.message);
    else
        print_line(s, 4, "%ssize %s B = %s", prefix, count_at(site, "object_bytes").text, sum.message);
}

static bool is_in_library(const json_t *place) { return json_is_true(esc_json_at(place, "in_library")); }

/* Leaves out what the lines above it have said. In short, of the library's steps there is only one that ends the path.
 */
static void print_step(section *s, const json_t *site, const json_t *step) {
    if (!s->shows_all && is_in_library(step)) {
        if (step == last_step(site) && strcmp(text_at(step, "step"), text_at(site, "reason")) != 0)
            print_line(s, 6, "in the library: %s", text_at(step, "step"));
        return;
    }
    const char *source = esc_annotations_source(s->sources, esc_annotations_line_of(step));
    bool is_elsewhere = integer_at(step, "line") != integer_at(site, "user_line") ||
                        strcmp(text_at(step, "file"), text_at(site, "user_file")) != 0;
    bool repeats_reason = strcmp(text_at(step, "step"), text_at(site, "reason")) == 0;
    if (is_elsewhere || !repeats_reason)
        print_line(s, 6, "%s:%d: %s", text_at(step, "file"), integer_at(step, "line"),
                   repeats_reason ? "here" : text_at(step, "step"));
    if (is_elsewhere && *source && is_news(s, source)) print_line(s, 8, "| %s", source);
}

/* Sites often share their fixes. In short, each is printed once, and a later site refers back to it. */
static void print_fixes(section *s, const json_t *site, const char *prefix) {
    const json_t *fixes = esc_json_at(site, "fixes");
    bool has_referred = false;
    ESC_JSON_EACH (fixes, i, fix) {
        json_auto_t *text = esc_annotations_describe_fix(fix),
                    *key = esc_text_jsonf("%s%s", prefix, json_string_value(text));
        bool is_new = is_news(s, json_string_value(key));
        if (is_new || !has_referred) print_line(s, 6, "%s", is_new ? json_string_value(text) : "fixes as above");
        has_referred |= !is_new;
    }
    if (!json_array_size(fixes) && *text_at(site, "advice")) print_line(s, 6, "%s", text_at(site, "advice"));
}

static void print_verdict(section *s, const json_t *site, const char *prefix) {
    if (is_unconfirmed(site))
        print_line(s, 4, "%sthe JVM allocates %s B an operation here%s", prefix,
                   count_at(site, "jvm_bytes_per_op").text,
                   is_only_real(site) ? "; we cannot say why" : ", so what follows is only the model's guess");
    if (is_only_real(site)) {
        print_fixes(s, site, prefix);
        return;
    }
    esc_error cost = {""};
    double objects = esc_json_number_at(site, "objects_per_op");
    if (objects > 0) esc_error_append(&cost, ", %s B an operation", count_at(site, "bytes_per_op").text);
    if (objects > 0 && objects != 1) esc_error_append(&cost, " in %s objects", count_at(site, "objects_per_op").text);
    json_auto_t *escape = esc_annotations_describe_escape(site);
    print_line(s, 4, "%s%s%s: %s%s%s", prefix, text_at(site, "placement"), cost.message, json_string_value(escape),
               json_string_length(escape) ? ": " : "", text_at(site, "reason"));
    const json_t *path = esc_json_at(site, "path");
    for (size_t i = 1; i < json_array_size(path); i++) print_step(s, site, json_array_get(path, i)); /* 0 makes it */
    print_fixes(s, site, prefix);
}

/* What starts a line about these columns: nothing, if there is only one. */
static json_t *prefix_for(const section *s, const char *labels) {
    return json_array_size(s->rows) > 1 ? esc_text_jsonf("%s: ", labels) : json_string("");
}

static void print_variants(section *s, const json_t *site, const char *const *keys,
                           void (*print)(section *, const json_t *site, const char *prefix)) {
    json_auto_t *variants = variants_of(s, site, keys);
    ESC_JSON_EACH (variants, i, variant) {
        json_auto_t *prefix = prefix_for(s, text_at(variant, "labels"));
        print(s, esc_json_at(variant, "site"), json_string_value(prefix));
    }
}

static const char *const size_keys[] = {"object_bytes", "parts", NULL};
static const char *const verdict_keys[] = {"placement", "bytes_per_op", "reason", "path", "fixes", "confirmed", NULL};

static void print_source(section *s, const json_t *site, const json_t *previous) {
    if (previous && agree_on(site, previous, line_keys)) return;
    print_line(s, 0, "%s", "");
    print_line(s, 0, "%s:%d | %s", text_at(site, "user_file"), integer_at(site, "user_line"),
               esc_annotations_source(s->sources, esc_annotations_made_at(site)));
}

static void print_site(section *s, const json_t *site, const json_t *previous) {
    print_source(s, site, previous);
    print_line(s, 2, "%s", text_at(site, "description"));
    if (is_in_library(site))
        print_line(s, 4, "made in %s at %s:%d", text_at(site, "function"), text_at(site, "file"),
                   integer_at(site, "line"));
    print_variants(s, site, size_keys, print_size);
    print_variants(s, site, verdict_keys, print_verdict);
}

/* ---- The costliest verdicts alone ---- */

/* Whether the one paragraph would add little to the other. They have the same fixes, and the objects leave by one way,
 * or the library makes both for one line, or the one is a part of the other's lambda. */
static bool repeats(const json_t *verdict, const json_t *earlier) {
    const json_t *a = esc_json_at(verdict, "site"), *b = esc_json_at(earlier, "site");
    if (!agree_on(verdict, earlier, (const char *const[]){"labels", NULL}) ||
        !agree_on(a, b, (const char *const[]){"fixes", "user_file", "confirmed", NULL}) ||
        is_only_real(a) != is_only_real(b))
        return false;
    if (json_equal(last_step(a), last_step(b))) return true;
    if (strcmp(text_at(a, "what"), "closure") == 0 && strcmp(text_at(b, "what"), "delegate") == 0)
        return json_array_size(esc_json_at(a, "fixes")) || leaving_line(a) == integer_at(b, "user_line");
    return is_in_library(a) && agree_on(a, b, line_keys) && compare_sites(a, b);
}

/* A verdict for each paragraph, the costliest first: [ { site, labels, others: [ SITE ] } ]. One that would repeat a
 * costlier one is only named, among that one's `others`. */
static json_t *heap_verdicts(const section *s, const json_t *sites) {
    json_auto_t *all = json_array();
    json_t *distinct = json_array(), *site, *verdict;
    size_t i, j;
    json_array_foreach (sites, i, site) {
        json_auto_t *variants = variants_of(s, site, verdict_keys);
        json_array_foreach (variants, j, verdict) {
            const json_t *copy = esc_json_at(verdict, "site");
            double cost = is_unconfirmed(copy) ? real_bytes(copy) : cost_of(copy);
            if (cost > 0) insert_by_cost(all, json_incref(verdict), cost);
        }
    }
    json_array_foreach (all, i, verdict) {
        for (j = 0; j < json_array_size(distinct) && !repeats(verdict, json_array_get(distinct, j));) j++;
        if (j < json_array_size(distinct))
            esc_json_push(json_array_get(distinct, j), "others", json_incref(esc_json_at(verdict, "site")));
        else
            json_array_append(distinct, verdict);
    }
    return distinct;
}

/* Those of one type and line are summed. */
static void print_others(section *s, const json_t *sites) {
    esc_error list = {""};
    size_t count = 0;
    ESC_JSON_EACH (sites, i, site) {
        double bytes = 0;
        bool is_first = true;
        ESC_JSON_EACH (sites, j, other) {
            if (!agree_on(site, other, type_keys)) continue;
            is_first &= j >= i;
            bytes += isnan(real_bytes(other)) ? cost_of(other) : real_bytes(other);
        }
        if (is_first && count++ < SHORT_OTHER_SITES)
            esc_error_append(&list, "%s%s (line %d, %s B)", i ? ", " : "", text_at(site, "type"),
                             integer_at(site, "user_line"), esc_text_figure(bytes, ESC_UNIT_COUNT).text);
    }
    if (count > SHORT_OTHER_SITES) esc_error_append(&list, " and %zu more", count - SHORT_OTHER_SITES);
    if (count) print_line(s, 4, "also: %s", list.message);
}

static void print_paragraph(section *s, const json_t *verdict, const json_t *previous) {
    const json_t *site = esc_json_at(verdict, "site");
    print_source(s, site, previous);
    if (!previous || compare_sites(site, previous)) {
        print_line(s, 2, "%s", text_at(site, "description"));
        json_auto_t *name = esc_text_jsonf("size of %s", text_at(site, "type"));
        if (!is_in_library(site) && is_news(s, json_string_value(name))) print_variants(s, site, size_keys, print_size);
    }
    json_auto_t *prefix = prefix_for(s, text_at(verdict, "labels"));
    print_verdict(s, site, json_string_value(prefix));
    print_others(s, json_object_get(verdict, "others"));
}

/* Prints the first paragraph, and then as many as fit in `room` lines. A paragraph's length is known only once it is
 * written, so each goes to a buffer first. */
static void print_costliest(section *s, const json_t *sites, long room) {
    json_auto_t *verdicts = heap_verdicts(s, sites);
    json_t *verdict;
    FILE *out = s->page.out;
    size_t i;
    json_array_foreach (verdicts, i, verdict) {
        char *text;
        size_t length;
        s->page.out = esc_checked(open_memstream(&text, &length));
        print_paragraph(s, verdict, i ? esc_json_at(json_array_get(verdicts, i - 1), "site") : NULL);
        fclose(s->page.out);
        for (size_t at = 0; at < length; at++) room -= text[at] == '\n';
        bool fits = !i || room >= (i + 1 < json_array_size(verdicts)); /* a line for the count of the rest */
        if (fits) fputs(text, out);
        free(text);
        if (!fits) break;
    }
    s->page.out = out;
    size_t left = json_array_size(verdicts) - i, fixable = 0;
    for (; i < json_array_size(verdicts); i++)
        fixable += json_array_size(esc_json_at(json_array_get(verdicts, i), "site.fixes")) > 0;
    if (left) print_line(s, 0, "--all has %zu more reason%s, %zu with a fix", left, left > 1 ? "s" : "", fixable);
}

/* ---- Tiers and code ---- */

static void print_tier_changes(section *s) {
    static const esc_column columns[] = {{"", "label", ESC_UNIT_TEXT, true},
                                         {"operation", "operation", ESC_UNIT_COUNT},
                                         {"line", "place", ESC_UNIT_TEXT},
                                         {"function", "function", ESC_UNIT_TEXT},
                                         {"change", "change", ESC_UNIT_TEXT},
                                         {"after calls", "calls", ESC_UNIT_COUNT},
                                         {"code", "code_bytes", ESC_UNIT_BYTES, true},
                                         {0}};
    json_auto_t *lines = json_array();
    ESC_JSON_EACH (s->rows, i, row) {
        ESC_JSON_EACH (esc_json_at(row, "tier_changes"), j, change) {
            json_object_set_new(change, "place", short_place(esc_annotations_line_of(change)));
            if (json_array_size(s->rows) > 1) json_object_set(change, "label", json_array_get(s->labels, i));
            json_array_append(lines, change);
        }
    }
    if (json_array_size(lines)) esc_page_table(&s->page, columns, esc_rows_of(lines));
}

/* New code may first run in the operation after the one that made it. NULL if the bytes changed by themselves. */
static const json_t *cause_of_shift(const json_t *row, const json_t *shift) {
    json_t *cause = NULL;
    ESC_JSON_EACH (esc_json_at(row, "tier_changes"), i, change) {
        double delay = esc_json_number_at(shift, "operation") - esc_json_number_at(change, "operation");
        if ((delay == 0 || delay == 1) && (!cause || !json_is_true(esc_json_at(change, "in_library")))) cause = change;
    }
    return cause;
}

static void add_remarks(json_t *remarks, const json_t *row, const char *prefix, bool shows_all) {
    json_t *shift = esc_json_at(row, "allocation_change");
    const json_t *cause = shift ? cause_of_shift(row, shift) : NULL;
    if (cause)
        json_array_append_new(remarks,
                              esc_text_jsonf("%sallocation %s at operation %s: %s B at first, %s B since (%s: %s)",
                                             prefix, esc_json_number_at(shift, "to_bytes") == 0 ? "stopped" : "settled",
                                             count_at(shift, "operation").text, count_at(shift, "from_bytes").text,
                                             count_at(shift, "to_bytes").text, text_at(cause, "function"),
                                             text_at(cause, "change")));
    const json_t *doubts = esc_json_at(row, "doubts");
    ESC_JSON_EACH (doubts, i, remark) {
        if (!shows_all && i == SHORT_DOUBTS && i + 1 < json_array_size(doubts)) {
            json_array_append_new(remarks, esc_text_jsonf("%smay be wrong: --all has %zu more estimates near a limit",
                                                          prefix, json_array_size(doubts) - i));
            break;
        }
        json_array_append_new(remarks, esc_text_jsonf("%smay be wrong: %s, the case takes %s B", prefix,
                                                      text_at(remark, "text"), count_at(remark, "bytes_per_op").text));
    }
    if (esc_json_at(row, "treated_as_hot"))
        json_array_append_new(remarks, esc_text_jsonf("%swarm-up ended after %s operations, and the code was optimised "
                                                      "before its calls had earned that",
                                                      prefix, count_at(row, "warmup").text));
    ESC_JSON_EACH (esc_json_at(row, "notes"), i, remark)
        json_array_append_new(remarks, esc_text_jsonf("%s%s", prefix, json_string_value(remark)));
}

/* These come before all else. The bytes that a case expects are the real runtime's, where its author has measured them.
 */
static void add_misses(json_t *misses, const json_t *row, const char *prefix) {
    const json_t *agrees = esc_json_at(row, "jvm.agrees");
    if (esc_json_at(row, "jvm"))
        json_array_append_new(
            misses, esc_text_jsonf("%sJVM %s: %s B and %s an operation%s", prefix, text_at(row, "jvm.version"),
                                   count_at(row, "jvm.bytes_per_op").text,
                                   esc_text_figure(esc_json_number_at(row, "jvm.ns_per_op"), ESC_UNIT_NS).text,
                                   json_is_true(agrees)    ? ", and the model agrees"
                                   : json_is_false(agrees) ? ", and the model disagrees"
                                                           : ""));
    ESC_JSON_EACH (esc_json_at(row, "misses"), i, miss) {
        const char *text = json_string_value(miss);
        int matched = 0;
        sscanf(text, "expected %*s bytes an operation%n", &matched);
        if (matched)
            json_array_insert_new(misses, 0,
                                  esc_text_jsonf("%sthe model disagrees with the case, which %s: the reasons and fixes "
                                                 "here are the model's, and may not hold on the real runtime",
                                                 prefix, text));
        else
            json_array_append_new(misses, esc_text_jsonf("%s%s", prefix, text));
    }
}

/* Returns how many lines that took. */
static size_t print_misses(section *s) {
    json_auto_t *misses = json_array();
    json_t *item;
    size_t i;
    json_array_foreach (s->rows, i, item) {
        json_auto_t *prefix = prefix_for(s, label_of(s, i));
        add_misses(misses, item, json_string_value(prefix));
    }
    if (json_array_size(misses)) fputc('\n', s->page.out);
    json_array_foreach (misses, i, item) print_line(s, 0, "%s", json_string_value(item));
    return i ? i + 1 : 0;
}

static json_t *remarks_of(const section *s) {
    json_t *remarks = json_array();
    ESC_JSON_EACH (s->rows, i, row) {
        json_auto_t *prefix = prefix_for(s, label_of(s, i));
        add_remarks(remarks, row, json_string_value(prefix), s->shows_all);
    }
    return remarks;
}

static void print_block(section *s, const json_t *row, const char *label, const char *key, const char *title) {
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
    json_t *first = json_array_get(s->rows, 0);
    json_auto_t *sites = distinct_sites(s);
    json_auto_t *name = esc_row_name(first, (esc_varying){0});
    json_auto_t *remarks = remarks_of(s);
    esc_page_heading(&s->page, json_string_value(name));
    size_t miss_lines = print_misses(s);
    if (s->shows_all) {
        print_table(s, sites);
        ESC_JSON_EACH (sites, i, site) print_site(s, site, json_array_get(sites, i - 1));
        print_tier_changes(s);
    } else {
        json_auto_t *entries = heap_entries(s);
        print_table(s, entries);
        /* Six lines go to the heading, the table's first and last, and the gaps. */
        size_t used = 6 + miss_lines + MIN(json_array_size(entries), SHORT_TABLE_SITES + 1) + json_array_size(remarks);
        print_costliest(s, sites, (long)(s->room * json_array_size(s->rows)) - (long)used);
    }
    if (json_array_size(remarks)) fputc('\n', s->page.out);
    ESC_JSON_EACH (remarks, i, remark) print_line(s, 0, "%s", json_string_value(remark));
    ESC_JSON_EACH (s->rows, i, row) {
        print_block(s, row, label_of(s, i), "ir_after", "IR, pass by pass");
        print_block(s, row, label_of(s, i), "ir", "IR");
        print_block(s, row, label_of(s, i), "asm", "assembly");
    }
}

static json_t *column_label(const json_t *row, esc_varying varying) {
    return esc_text_jsonf("%s%s%s%s%s", text_at(row, "model"), varying.tier ? " " : "",
                          varying.tier ? text_at(row, "tier") : "", varying.gc ? " " : "",
                          varying.gc ? text_at(row, "gc") : "");
}

/* Each site carries its own line of source, in place of the whole files. */
static void print_json(json_t *document, FILE *out) {
    const json_t *sources = esc_json_at(document, "sources");
    ESC_JSON_EACH (esc_json_at(document, "results"), i, row)
        ESC_JSON_EACH (esc_json_at(row, "sites"), j, site)
            json_object_set_new(site, "source",
                                json_string(esc_annotations_source(sources, esc_annotations_made_at(site))));
    json_auto_t *without_sources = json_copy(document);
    json_object_del(without_sources, "sources");
    esc_document_print(without_sources, out);
}

/* For HTML: the table and the paragraphs of a short section, with none left out. */
static void write_ranking(section *s) {
    json_auto_t *sites = distinct_sites(s), *entries = heap_entries(s);
    json_auto_t *name = esc_row_name(json_array_get(s->rows, 0), (esc_varying){0});
    esc_page_heading(&s->page, json_string_value(name));
    print_table(s, entries);
    FILE *out = s->page.out;
    char *text;
    size_t length;
    s->page.out = esc_checked(open_memstream(&text, &length));
    print_costliest(s, sites, LONG_MAX);
    fclose(s->page.out);
    s->page.out = out;
    for (char *rest = text, *line; length && (line = strsep(&rest, "\n"));) {
        fputs(*line == ' ' ? "<pre>" : "<pre class=\"source\">", out);
        esc_text_print_html(out, *line ? line : " ");
        fputs("</pre>\n", out);
    }
    free(text);
}

static void print_sections(const json_t *document, esc_page page, bool shows_all, void (*print)(section *)) {
    json_auto_t *section_rows = json_array(), *labels = json_array(), *said = json_object();
    section s = {page, esc_json_at(document, "sources"), section_rows, labels, said, 0, shows_all};
    json_t *rows = esc_json_at(document, "results");
    esc_varying varying = esc_rows_varying(rows);
    s.room = json_array_size(rows) > 1 ? SCREEN_LINES / 2 : SCREEN_LINES;
    ESC_JSON_EACH (rows, i, row) {
        json_array_append(s.rows, row);
        json_array_append_new(s.labels, column_label(row, varying));
        /* The rows of a section lie together, so it ends when the next row has another case or parameters. */
        if (agree_on(row, json_array_get(rows, i + 1), (const char *const[]){"case", "params", NULL})) continue;
        print(&s);
        json_array_clear(s.rows);
        json_array_clear(s.labels);
        json_object_clear(s.said);
    }
}

static void print_document(json_t *document, esc_format format, bool shows_all, FILE *out) {
    if (format == ESC_FORMAT_JSON)
        print_json(document, out);
    else
        print_sections(document, esc_page_on(out, format), shows_all, print_section);
}

void esc_explain_print(json_t *document, esc_format format, FILE *out) { print_document(document, format, false, out); }

void esc_explain_print_all(json_t *document, esc_format format, FILE *out) {
    print_document(document, format, true, out);
}

esc_status esc_explain_write_html(const json_t *document, const char *path, esc_error *err) {
    esc_page page;
    esc_status status = esc_page_open_html(&page, path, "Escapement: what allocates, and why", err);
    if (status != ESC_OK) return status;
    json_t *rows = esc_json_at(document, "results");
    json_auto_t *remarks = json_array(), *misses = json_array();
    esc_varying varying = esc_rows_varying(rows);
    ESC_JSON_EACH (rows, i, row) {
        json_auto_t *name = esc_row_name(row, varying);
        json_auto_t *prefix = esc_text_jsonf("%s: ", json_string_value(name));
        add_misses(misses, row, json_string_value(prefix));
        add_remarks(remarks, row, json_string_value(prefix), true);
        if (esc_json_at(row, "error"))
            json_array_append_new(remarks, esc_text_jsonf("%s%s", json_string_value(prefix), text_at(row, "error")));
    }
    esc_page_list(&page, misses);
    print_sections(document, page, false, write_ranking);
    esc_page_list(&page, remarks);
    json_auto_t *brief = esc_chart_state_fixed_params(&page, document);
    esc_annotations_write_html(&page, brief, true);
    return esc_page_close_html(&page, path, err);
}
