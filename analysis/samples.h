/* analysis/samples.h: exact nearest-rank percentiles of durations. */
#ifndef ESC_ANALYSIS_SAMPLES_H
#define ESC_ANALYSIS_SAMPLES_H

#include <jansson.h>
#include <stdint.h>

/* { count, total, p50, p90, p99, p999, max } in milliseconds; without samples the percentiles are null.
 * Reorders the samples. */
json_t *esc_samples_summarise(int64_t *samples_ns, size_t count);

/* The percentiles at `per_million` (ascending, 500000 for the median) of at least one sample. Reorders the samples. */
void esc_samples_select(int64_t *samples_ns, size_t count, const uint32_t *per_million, size_t wanted,
                        int64_t *found_ns);

#endif
