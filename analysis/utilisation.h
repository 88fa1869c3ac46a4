/* analysis/utilisation.h: minimum mutator utilisation (MMU), which shows how the pauses crowd together in time.
 *
 * The MMU for a length of time is the least share that the program had to itself in any window of that length.
 * It is 0 up to the longest pause, and reaches the overall share at the length of the whole run.
 *
 *     pauses of 2 ms at 0, 3 and 50 ms, in a run of 100 ms
 *     window of 2 ms: 0%      of 10 ms: 60%, as it can hold the first two      of 100 ms: 94%
 */
#ifndef ESC_ANALYSIS_UTILISATION_H
#define ESC_ANALYSIS_UTILISATION_H

#include "analysis/units.h"

/* In order, without overlaps, and all between 0 and `elapsed_ns`. */
typedef struct {
    const int64_t *start_ns, *pause_ns;
    size_t count;
    int64_t elapsed_ns, longest_ns;
} esc_schedule;

typedef struct {
    double start_ms, window_ms, paused_ms, paused_percent;
} esc_window;

typedef struct {
    esc_numbers window_ms, percent;
} esc_mmu_curve;

/* For a window whose length suits the schedule. */
esc_window esc_utilisation_worst_window(const esc_schedule *schedule);
/* Adds points from the longest pause to the whole run. */
void esc_utilisation_minimum(const esc_schedule *schedule, esc_mmu_curve *curve);

#endif
