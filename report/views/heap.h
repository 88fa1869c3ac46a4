/* report/views/heap.h: what `heap` shows. */
#ifndef ESC_REPORT_VIEWS_HEAP_H
#define ESC_REPORT_VIEWS_HEAP_H

#include "base/arena.h"
#include "report/draw/page.h"

void esc_heap_print(const json_t *document, esc_format format, FILE *out);
esc_status esc_heap_write_html(const json_t *document, const char *path, esc_error *err);

/* ---- What the text and the page share ---- */

/* The sites of one of the user's lines. */
typedef struct {
    const char *file;
    json_int_t line;
    const json_t **sites;
    size_t count;
} esc_heap_line;

typedef ESC_LIST(esc_heap_line) esc_heap_lines;

/* The lines whose sites have more than 0 of `key`, with only those sites. Both come the largest first. */
esc_heap_lines esc_heap_lines_by(const json_t *row, const char *key, esc_arena *memory);
double esc_heap_line_sum(const esc_heap_line *line, const char *key);
/* "chat.lua:95", with the file's folder only if another file of the row has its name. */
const char *esc_heap_line_place(const json_t *row, const esc_heap_line *line, esc_arena *memory);
/* "Session, i64[]" */
const char *esc_heap_line_types(const esc_heap_line *line, esc_arena *memory);
/* The shortest of the ways that hold a fair part of its `key`, since the others mostly go on from that; or "". */
const char *esc_heap_line_holder(const esc_heap_line *line, const char *key);
/* Whole from 100 on, and otherwise to a few digits. */
esc_figure esc_heap_rate(double bytes_per_op);

/* The three answers for one row, and what to try. */
void esc_heap_write_answers(esc_page *page, const json_t *row, esc_varying varying);

#endif
