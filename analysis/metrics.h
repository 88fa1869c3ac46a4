/* analysis/metrics.h: compares one thing, before and after, metric by metric. For every metric, less is better. */
#ifndef ESC_ANALYSIS_METRICS_H
#define ESC_ANALYSIS_METRICS_H

#include "report/text.h"

#include <stdbool.h>

/* `before` and `after` are arrays with an entry for each repeated run: rows of results, or summaries of logs.
 * Appends a row for each metric to `rows`, each starting as a copy of `identity`. */
void esc_metrics_compare(const json_t *before, const json_t *after, bool are_logs, double threshold_percent,
                         json_t *identity, json_t *rows);

/* The row for something that only one side has. */
void esc_metrics_unpaired(bool is_before, json_t *identity, json_t *rows);

esc_unit esc_metric_unit(const char *metric);

#endif
