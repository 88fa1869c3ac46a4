/* analysis/samples.h: the distribution of a set of durations.
 *
 * Percentiles are by nearest rank: the p-th is the least sample that has p% of the samples at or below it.
 * So each is a duration that really occurred, and none is interpolated.
 *
 *     1 2 3 4 100      p50 is 3 (rank 2.5, rounded up), p90 is 100
 */
#ifndef ESC_ANALYSIS_SAMPLES_H
#define ESC_ANALYSIS_SAMPLES_H

#include "analysis/units.h"

/* In milliseconds. Without samples, the percentiles are NaN and the rest is 0. */
typedef struct {
    double count, total, p50, p90, p99, p999, max, p95;
} esc_durations;

#define ESC_NO_DURATIONS ((esc_durations){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN})

typedef struct {
    esc_numbers percentile, ms;
} esc_percentile_curve;

/* These three reorder the samples. */
esc_durations esc_samples_summarise(int64_t *samples_ns, size_t count);
/* Also adds points to the curve that lie ever closer towards the tail, as far as the longest sample. */
esc_durations esc_samples_summarise_with_curve(int64_t *samples_ns, size_t count, esc_percentile_curve *curve);
/* The percentiles at `per_million` (ascending, 500000 for the median) of at least one sample. */
void esc_samples_select(int64_t *samples_ns, size_t count, const uint32_t *per_million, size_t wanted,
                        int64_t *found_ns);

enum { ESC_MAX_BINS = 12 };

typedef struct {
    double from_ms, to_ms, count;
} esc_bin;

typedef struct {
    size_t count;
    esc_bin at[ESC_MAX_BINS];
} esc_histogram;

/* Of at least one sample, all between `shortest_ns` and `longest_ns`. */
esc_histogram esc_samples_histogram(const int64_t *samples_ns, size_t count, int64_t shortest_ns, int64_t longest_ns);

#endif
