/* report/report.h: the formats, and the report of `run` and `demo`. Every output is drawn from a JSON document. */
#ifndef ESC_REPORT_REPORT_H
#define ESC_REPORT_REPORT_H

#include "base/error.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { ESC_DOCUMENT_FORMAT = 1 };

typedef enum { ESC_FORMAT_TABLE, ESC_FORMAT_JSON, ESC_FORMAT_CSV, ESC_FORMAT_MARKDOWN } esc_format;

extern const char *const esc_format_names[]; /* by esc_format; ends with NULL */

/* ---- `run` and `demo` ----
 * Beyond the keys that results always have, these are shown when present: `notes` (strings) on the document or a row;
 * `op_ms` and `misses` (strings) on a row; `user_file` and `user_line` on a site; `sources`, { file: [ lines ] }. */

/* Adds `ops_per_s` to every row, and `gc_cost_ns_per_op` and `gc_cost_percent` to rows that differ only in `gc`. */
void esc_report_add_costs(json_t *document);
void esc_report_print(const json_t *document, esc_format format, FILE *out);
esc_status esc_report_write_html(const json_t *document, const char *path, esc_error *err);

#endif
