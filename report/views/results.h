/* report/views/results.h: the report of `run` and `demo`, drawn from their document. */
#ifndef ESC_REPORT_VIEWS_RESULTS_H
#define ESC_REPORT_VIEWS_RESULTS_H

#include "base/error.h"
#include "report/draw/page.h"

/* Adds `ops_per_s` to every row, and `gc_cost_ns_per_op` and `gc_cost_percent` to rows that differ only in `gc` or
 * sizes. */
void esc_report_add_costs(json_t *rows);
void esc_report_print(const json_t *document, esc_format format, FILE *out);
esc_status esc_report_write_html(const json_t *document, const char *path, esc_error *err);
/* The table, with its notes. */
void esc_report_write_summary(esc_page *page, const json_t *document);

#endif
