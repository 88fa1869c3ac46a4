/* analysis/significance.h: whether a time has really changed, by batch means and Welch's t interval on logarithms.
 *
 * Successive pauses and operations are correlated, so they are never treated as independent samples. The uncertainty
 * of a figure comes from how much it differs between batches that are long enough to be nearly independent: rounds,
 * sections of a log, or whole runs. Times vary by factors, so the sums are done on logarithms, and a change is a ratio.
 * docs/comparing.md gives the method.
 *
 *     before: 100 ns, from rounds of 90, 100 and 110      standard error 5.8%
 *     after:  110 ns, from rounds of 99, 110 and 121      the same
 *     the change is +10%, but at 98% confidence it lies anywhere from -19% to +50%
 */
#ifndef ESC_ANALYSIS_SIGNIFICANCE_H
#define ESC_ANALYSIS_SIGNIFICANCE_H

#include "analysis/units.h"

typedef struct {
    double value;
    double variance; /* of the value's logarithm; NaN if unknown */
    double degrees_of_freedom;
} esc_estimate;

/* `batches` holds the same figure for each batch, in order. */
esc_estimate esc_estimate_from_batches(double value, const double *batches, size_t count);
/* Neighbouring batches still share a little, which makes them differ too little. This is the factor by which their
 * variance falls short, if each of a batch's samples has that correlation with the next. */
double esc_batches_shortfall(double correlation, double samples_per_batch);
/* Batches that differ widely are a sign of a changing load, which also sets one whole run apart from the next, however
 * long each is. This is the variance to allow for that, from the variance of the batches' logarithms. */
double esc_drift_variance(double batch_variance);
/* The correlation of each sample with the next, from -1 to 1. */
double esc_lag_one_correlation(const int64_t *samples, size_t count, int64_t median);
/* Of repeated runs; `runs` is reordered. */
esc_estimate esc_estimate_from_runs(esc_estimate *runs, size_t count);

enum { ESC_RUNS_NEEDED = 3 }; /* to go by the differences between runs alone */

typedef struct {
    double low_percent, high_percent; /* NaN if either variance is unknown */
} esc_interval;

/* For the change from one to the other. */
esc_interval esc_estimate_change(esc_estimate before, esc_estimate after, double confidence);

/* The conditional test of two Poisson rates: if the rates are equal, each of `total` events falls on one side with
 * that side's `share` of the time. This is the chance that the side gets `count` of them or fewer.
 *
 *     0 full collections against 7, in logs of one length      (1/2)^7 = 0.8%
 */
double esc_chance_of_so_few(double count, double total, double share);

/* For qsort: orders doubles, or structs that start with one. */
int esc_by_leading_double(const void *left, const void *right);

#endif
