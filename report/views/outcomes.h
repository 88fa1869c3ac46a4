/* report/views/outcomes.h: compares what a case did, beside what it cost: its result, its live heap and its
 * expectations; or the findings of a log.
 *
 * A result and a live heap depend on how many operations have run, and the clock chooses that unless the user does.
 * So two rows are set against each other at the operation numbers that both have recorded. */
#ifndef ESC_REPORT_VIEWS_OUTCOMES_H
#define ESC_REPORT_VIEWS_OUTCOMES_H

#include "analysis/metrics.h"

#include <jansson.h>

typedef struct {
    esc_change change;
    const json_t *before, *after; /* in place of the change's figures, if either is set; they belong to the rows */
} esc_outcome_change;

enum { ESC_MAX_OUTCOME_CHANGES = 4 };

/* Of two rows that did not trap. Returns the number of changes. */
size_t esc_outcomes_compare(const json_t *before, const json_t *after, double threshold_percent,
                            esc_outcome_change changes[ESC_MAX_OUTCOME_CHANGES]);

typedef struct {
    esc_change change; /* whose metric is the next member, and whose figures count the runs that have the finding */
    char metric[48];
} esc_finding_change;

enum { ESC_MAX_FINDING_CHANGES = 32 };

/* Of two arrays of summaries, with one for each run. Returns how many findings only one side has. */
size_t esc_findings_compare(const json_t *before, const json_t *after,
                            esc_finding_change changes[ESC_MAX_FINDING_CHANGES]);

#endif
