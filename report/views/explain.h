/* report/views/explain.h: shows the allocation sites of a run's document, which must have its `sources`. */
#ifndef ESC_REPORT_VIEWS_EXPLAIN_H
#define ESC_REPORT_VIEWS_EXPLAIN_H

#include "base/error.h"
#include "report/document/document.h"

/* As a table, or as JSON with the text of each line in place of `sources`. */
void esc_explain_print(json_t *document, esc_format format, FILE *out);
/* The same, with every site and tier change. */
void esc_explain_print_all(json_t *document, esc_format format, FILE *out);
/* The short form's ranking, whole, and then the source with each line's bytes, paths and fixes. */
esc_status esc_explain_write_html(const json_t *document, const char *path, esc_error *err);

#endif
