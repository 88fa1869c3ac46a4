/* analysis/utilisation.h: how the pauses crowd together in time. */
#ifndef ESC_ANALYSIS_UTILISATION_H
#define ESC_ANALYSIS_UTILISATION_H

#include <jansson.h>
#include <stdint.h>

/* In order, without overlaps, and all between 0 and `elapsed_ns`. */
typedef struct {
    const int64_t *start_ns, *pause_ns;
    size_t count;
    int64_t elapsed_ns, longest_ns;
} esc_schedule;

/* { start_ms, window_ms, paused_ms, paused_percent }, for a window whose length suits the schedule. */
json_t *esc_utilisation_worst_window(const esc_schedule *schedule);
/* { window_ms: [], percent: [] }: the least share of any window of each length that the program had to itself. */
json_t *esc_utilisation_minimum(const esc_schedule *schedule);

#endif
