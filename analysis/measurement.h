/* analysis/measurement.h: the figures of one run of a case. A GC log has only the pauses, and NaN for the rest. */
#ifndef ESC_ANALYSIS_MEASUREMENT_H
#define ESC_ANALYSIS_MEASUREMENT_H

#include "analysis/pauses.h"

typedef struct {
    double ops, bytes, ns, young, full, pause_ms;
} esc_round;

/* What an operation allocated at first, and what it has allocated since `operation`. */
typedef struct {
    double operation, from_bytes, to_bytes;
} esc_allocation_change;

typedef struct {
    const char *gc, *error; /* the collector's name and the trap's message, or NULL */
    double ops, bytes, bytes_per_op, ns_per_op;
    esc_durations op_ms;
    esc_allocation_change allocation_change;
    esc_round *rounds; /* from malloc */
    size_t round_count;
    esc_pause_stats pauses;
    esc_log_total stalls, safepoints; /* of a log */
    double gc_cpu_percent;            /* likewise */
    double peak_footprint_bytes, final_nursery_bytes;
    double live_bytes;      /* reachable after the last round */
    double coming_pause_ms; /* the longest of a collection of old space that the rounds did not reach */
} esc_measurement;

#endif
