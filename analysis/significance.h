/* analysis/significance.h: whether a time has really changed.
 * Successive pauses and operations are correlated, so they are never treated as independent samples. The uncertainty
 * of a figure comes from how much it differs between batches that are long enough to be nearly independent: rounds,
 * sections of a log, or whole runs. docs/comparing.md gives the method. */
#ifndef ESC_ANALYSIS_SIGNIFICANCE_H
#define ESC_ANALYSIS_SIGNIFICANCE_H

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    double value;
    double variance; /* of the value's logarithm; NaN if unknown */
    double degrees_of_freedom;
} esc_estimate;

/* `batches` is an array holding the same figure for each batch, in order. */
esc_estimate esc_estimate_from_batches(double value, const json_t *batches);
/* Neighbouring batches still share a little, which makes them differ too little. This is the factor by which their
 * variance falls short, if each of a batch's samples has that correlation with the next. */
double esc_batches_shortfall(double correlation, double samples_per_batch);
/* Of repeated runs; `runs` is reordered. */
esc_estimate esc_estimate_from_runs(esc_estimate *runs, size_t count);

enum { ESC_RUNS_NEEDED = 3 }; /* to go by the differences between runs alone */

typedef struct {
    double low_percent, high_percent; /* NaN if either variance is unknown */
} esc_interval;

/* For the change from one to the other. */
esc_interval esc_estimate_change(esc_estimate before, esc_estimate after, double confidence);

#endif
