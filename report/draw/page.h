/* report/draw/page.h: headings, paragraphs and tables, written once for the terminal, Markdown and HTML.
 * Every string passed in is taken as plain text and escaped for the medium. */
#ifndef ESC_REPORT_DRAW_PAGE_H
#define ESC_REPORT_DRAW_PAGE_H

#include "base/output.h"
#include "report/document/document.h"
#include "report/draw/text.h"

typedef struct {
    FILE *out;
    enum { ESC_TERMINAL, ESC_MARKDOWN, ESC_HTML } medium;
    bool started; /* the next block needs a blank line before it */
    bool has_timeline;
    esc_output output; /* of HTML */
} esc_page;

esc_page esc_page_on(FILE *out, esc_format format);
esc_status esc_page_open_html(esc_page *page, const char *path, const char *title, esc_error *err);
esc_status esc_page_close_html(esc_page *page, const char *path, esc_error *err);

void esc_page_heading(esc_page *page, const char *text);
void esc_page_paragraph(esc_page *page, const char *text);
/* An array of strings, which may hold line breaks. */
void esc_page_list(esc_page *page, const json_t *items);
/* The same for sentences, which a terminal gets wrapped, with a blank line between items. */
void esc_page_prose(esc_page *page, const json_t *items);
/* Of a page in HTML: a title in bold, a remark beside it, and a text that has commands between backticks. */
void esc_page_callout(esc_page *page, const char *title, const char *remark, const char *text);

typedef struct {
    const char *heading; /* a line break sets it on two lines in a terminal */
    const char *path;    /* a string there is shown as it is, whatever the unit */
    esc_unit unit;
    bool optional;   /* left out if no row has it */
    bool is_verdict; /* so "worse" and "better" stand out on a page */
} esc_column;

esc_rows esc_rows_of(const json_t *array);

/* `columns` end with one that has no path. Without headings there is no heading line. */
void esc_page_table(esc_page *page, const esc_column *columns, esc_rows rows);
/* The same, under a title that only HTML shows. */
void esc_page_titled_table(esc_page *page, const char *title, const esc_column *columns, esc_rows rows);

/* Unrounded values under a line of their paths, which end with NULL. Null is an empty field. */
void esc_csv_heading(FILE *out, const char *const *paths);
void esc_csv_rows(FILE *out, const char *const *paths, esc_rows rows);
/* CSV has no room for notes, so they go to standard error. */
void esc_csv_notes(const json_t *notes);

/* Fails if anything written to `out` was lost. */
esc_status esc_page_flush(FILE *out, esc_error *err);
/* Prints the message on standard error and returns the exit status for bad input. */
int esc_page_complain(const esc_error *err);

#endif
