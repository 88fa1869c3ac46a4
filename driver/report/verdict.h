/* driver/report/verdict.h: whether a time has really changed.
 * Successive pauses and operations are correlated, so they are never treated as independent samples. The uncertainty
 * of a figure comes from how much it differs between batches that are long enough to be nearly independent: rounds,
 * sections of a log, or whole runs. docs/comparing.md gives the method. */
#ifndef ESC_REPORT_VERDICT_H
#define ESC_REPORT_VERDICT_H

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    double value;
    double variance; /* of the value's logarithm; NaN if unknown */
    double degrees_of_freedom;
} esc_estimate;

/* `batches` is an array holding the same figure for each batch, in order. */
esc_estimate esc_estimate_from_batches(double value, const json_t *batches);
/* Of repeated runs; `runs` is reordered. */
esc_estimate esc_estimate_from_runs(esc_estimate *runs, size_t count);

enum { ESC_RUNS_NEEDED = 3 }; /* to go by the differences between runs alone */

typedef struct {
    double low_percent, high_percent; /* NaN if either variance is unknown */
} esc_interval;

/* For the change from one to the other. */
esc_interval esc_estimate_change(esc_estimate before, esc_estimate after, double confidence);

#endif
