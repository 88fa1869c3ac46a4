/* report/report.h: what the commands print. Every output is drawn from the command's JSON document. */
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
/* For each row that allocates, the source line at which its objects escape. Prints nothing as JSON or CSV. */
void esc_report_print_escapes(const json_t *document, esc_format format, FILE *out);
esc_status esc_report_write_html(const json_t *document, const char *path, esc_error *err);

/* ---- `log` and `compare` ----
 * Both print to standard output, complain on standard error, and return the exit status. */

typedef struct {
    const char *const *files; /* "-" is standard input */
    size_t file_count;
    bool events, merge;
    int64_t skip_ns, budget_ns; /* 0 for none */
    esc_format format;
    const char *html; /* a path, or NULL */
} esc_log_options;

int esc_report_log(const esc_log_options *options);

#define ESC_DEFAULT_THRESHOLD_PERCENT 5.0

typedef struct {
    const char *before, *after;
    double threshold_percent;
    const char *const *ignore; /* left out when pairing rows: case, params, model, gc, tier or a parameter's name */
    size_t ignore_count;
    int64_t skip_ns; /* of each log; 0 for none */
    bool fail_on_regression;
    esc_format format;
    const char *html; /* a path, or NULL */
} esc_compare_options;

int esc_report_compare(const esc_compare_options *options);

#endif
