/* report/views/heap_lines.c: a census's sites, gathered by the user's lines. */
#include "report/views/annotations.h"
#include "report/views/heap.h"

#include <stdlib.h>
#include <string.h>

enum { SHOWN_TYPES = 3, FAIR_SHARE = 10 };

double esc_heap_line_sum(const esc_heap_line *line, const char *key) {
    double sum = 0;
    for (size_t i = 0; i < line->count; i++) sum += esc_json_number_at(line->sites[i], key);
    return sum;
}

static int by_line_then_size(const void *left, const void *right, void *key) {
    const json_t *a = *(const json_t *const *)left, *b = *(const json_t *const *)right;
    esc_line_at at_a = esc_annotations_made_at(a), at_b = esc_annotations_made_at(b);
    int order = strcmp(at_a.file, at_b.file);
    if (order || at_a.line != at_b.line) return order ? order : at_a.line < at_b.line ? -1 : 1;
    double more = esc_json_number_at(b, key) - esc_json_number_at(a, key);
    return more ? (more > 0) - (more < 0) : strcmp(esc_json_string_at(a, "type"), esc_json_string_at(b, "type"));
}

static int largest_first(const void *left, const void *right, void *key) {
    const esc_heap_line *a = left, *b = right;
    double more = esc_heap_line_sum(b, key) - esc_heap_line_sum(a, key);
    return more ? (more > 0) - (more < 0) : a->sites < b->sites ? -1 : 1;
}

esc_heap_lines esc_heap_lines_by(const json_t *row, const char *key, esc_arena *memory) {
    ESC_LIST(const json_t *) sites = {0};
    esc_heap_lines lines = {0};
    ESC_JSON_EACH (esc_json_at(row, "sites"), i, site)
        if (esc_json_number_at(site, key) > 0) ESC_PUSH(memory, sites, site);
    if (!sites.count) return lines;
    qsort_r(sites.at, sites.count, sizeof(json_t *), by_line_then_size, (void *)key);
    for (uint32_t i = 0; i < sites.count; i++) {
        esc_line_at at = esc_annotations_made_at(sites.at[i]);
        if (!i || lines.at[lines.count - 1].line != at.line || strcmp(lines.at[lines.count - 1].file, at.file) != 0)
            ESC_PUSH(memory, lines, (esc_heap_line){at.file, at.line, &sites.at[i]});
        lines.at[lines.count - 1].count++;
    }
    qsort_r(lines.at, lines.count, sizeof *lines.at, largest_first, (void *)key);
    return lines;
}

static const char *without_folder(const char *file) { return strrchr(file, '/') ? strrchr(file, '/') + 1 : file; }

const char *esc_heap_line_place(const json_t *row, const esc_heap_line *line, esc_arena *memory) {
    const char *name = without_folder(line->file);
    ESC_JSON_EACH (esc_json_at(row, "sites"), i, site) {
        const char *other = esc_annotations_made_at(site).file;
        if (strcmp(without_folder(other), name) == 0 && strcmp(other, line->file) != 0) name = line->file;
    }
    return line->line ? esc_arena_format(memory, "%s:%lld", name, line->line) : name;
}

static const char *type_of(const json_t *site) {
    return esc_json_string_at(site, strcmp(esc_json_string_at(site, "what"), "closure") == 0 ? "what" : "type");
}

const char *esc_heap_line_types(const esc_heap_line *line, esc_arena *memory) {
    const char *text = "";
    for (size_t i = 0, shown = 0; i < line->count; i++) {
        size_t first = 0;
        while (strcmp(type_of(line->sites[first]), type_of(line->sites[i])) != 0) first++;
        if (first < i) continue;
        if (shown++ == SHOWN_TYPES) return esc_arena_format(memory, "%s, ...", text);
        text = esc_arena_format(memory, "%s%s%s", text, *text ? ", " : "", type_of(line->sites[i]));
    }
    return text;
}

const char *esc_heap_line_holder(const esc_heap_line *line, const char *key) {
    const char *chief = esc_json_string_at(line->sites[0], "held_by"), *shortest = chief;
    for (size_t i = 1; i < line->count; i++) {
        const char *way = esc_json_string_at(line->sites[i], "held_by");
        bool is_fair = esc_json_number_at(line->sites[i], key) * FAIR_SHARE >= esc_heap_line_sum(line, key);
        if (*way && is_fair && strlen(way) < strlen(shortest) && strncmp(way, chief, strlen(way)) == 0) shortest = way;
    }
    return shortest;
}

esc_figure esc_heap_rate(double bytes_per_op) {
    if (bytes_per_op < 100) {
        esc_figure small;
        snprintf(small.text, sizeof small.text, "%.3g", bytes_per_op);
        return small;
    }
    return esc_text_figure(round(bytes_per_op), ESC_UNIT_COUNT);
}
