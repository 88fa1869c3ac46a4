/* analysis/metrics.h: compares one thing, before and after, metric by metric. For every metric, less is better. */
#ifndef ESC_ANALYSIS_METRICS_H
#define ESC_ANALYSIS_METRICS_H

#include "analysis/measurement.h"
#include "analysis/significance.h"

#define ESC_DEFAULT_THRESHOLD_PERCENT 5.0
#define ESC_TOO_NOISY "too noisy to tell: measure for longer, or more often"

typedef enum { ESC_UNKNOWN, ESC_SAME, ESC_BETTER, ESC_WORSE, ESC_OUTCOMES } esc_outcome;

/* The repeated runs of one side: at least one. */
typedef struct {
    const esc_measurement *at;
    size_t count;
} esc_repeats;

typedef struct {
    const char *metric;
    bool per_op, per_s;
    double before, after, change_percent;
    const char *trap_before, *trap_after; /* for the metric "error", in place of figures */
    esc_interval interval;
    double confidence; /* NaN if no interval was worked out */
    esc_outcome outcome;
    bool is_regression; /* it is worse, or a figure that could have shown that has been lost */
    int samples_needed; /* 0 unless there were too few */
    char note[80];
} esc_change;

enum { ESC_MAX_METRICS = 20 };

typedef struct {
    bool are_logs;
    double threshold_percent;
    double length_ratio; /* of the longest log to the shortest, over every side; NaN if one has no clock */
    size_t rivals;       /* how many sides are set against the first; they share the allowance of false verdicts */
} esc_terms;

/* Returns the number of changes. */
size_t esc_metrics_compare(esc_repeats before, esc_repeats after, esc_terms terms, esc_change changes[ESC_MAX_METRICS]);
/* A change without figures. */
esc_change esc_metrics_verdict(const char *name, esc_outcome outcome, const char *reason);

esc_unit esc_metric_unit(const char *metric);

#endif
