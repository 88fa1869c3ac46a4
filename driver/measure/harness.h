/* driver/measure/harness.h: measures one row, in this process. */
#ifndef ESC_DRIVER_MEASURE_HARNESS_H
#define ESC_DRIVER_MEASURE_HARNESS_H

#include "driver/measure/case.h"
#include "driver/measure/inventory.h"
#include "driver/measure/options.h"

/* A runtime that has been set up, compiled and warmed, for forks to go on from. */
typedef struct harness esc_warm;

/* One combination of a case's parameters, under one model, collector and tier. */
typedef struct esc_row {
    const esc_case *subject;
    esc_settings settings;
    esc_words switches;      /* the keys of those that are on, for its result to list */
    bool awaits_collections; /* counts that are left to us grow until those have been seen */
    bool outgrew_slices;     /* an earlier attempt did, so it runs on plain `boehm` */

    /* For the rows that a search makes for itself. */
    const char *purpose;  /* for the line of progress */
    bool is_ours_alone;   /* its language's real runtime is left out */
    const esc_warm *warm; /* that this process has, and that the row goes on from under its own sizes, */
    bool starts_afresh;   /* unless it closes that and opens its own */
    int64_t budget_ns;    /* in place of the run's, */
    int64_t patience_ns;  /* and of the usual wait for collections; or 0 */
} esc_row;

/* What a search needs to know of a row. A figure that was not measured is NaN. */
typedef struct {
    bool has_finished, is_unsettled;
    uint64_t ops;
    double bytes_per_op, growth_bytes_per_op, unsettled_bytes_per_op;
    double tail_pause_ms; /* p99.9 by the CPU clock, or a coming pause if that is longer; 0 without pauses */
    esc_peak peak;        /* with a census */
} esc_row_summary;

/* A result that says which row this is, and has no figures. */
esc_result esc_harness_identify(const esc_row *row);
/* Finds the faults that need nothing to run: above all, compile errors. */
esc_status esc_harness_check(const esc_row *row, esc_error *err);

/* How a measurement is getting on. It may lie in memory that another process watches. */
typedef struct esc_row_state {
    const char *volatile stage; /* a static string such as "warming up" */
    volatile uint64_t beats;    /* one as each call of the case starts, and one as it ends */
    bool outgrew_slices;        /* Boehm could not go on marking in slices, and the process ended at once */
    esc_status status;          /* once there is a result */
    esc_error last_words;       /* why that is not ESC_OK, or why else the process ended at once */
    esc_row_summary summary;
} esc_row_state;

/* Returns the result as esc_result_finish does, unless the process ends, as `state` then tells. Where the settings
 * leave counts to us, the rounds together take about `budget_ns`, or a few seconds if they await collections. */
char *esc_harness_measure(const esc_row *row, int64_t budget_ns, esc_row_state *state);

/* In this process, up to at least operation `ops`. NULL if that fails. */
esc_warm *esc_harness_warm(const esc_row *row, uint64_t ops);
void esc_harness_cool(esc_warm *warm);

#endif
