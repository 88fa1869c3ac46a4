/* driver/measure/harness.h: measures one row, in this process. */
#ifndef ESC_DRIVER_MEASURE_HARNESS_H
#define ESC_DRIVER_MEASURE_HARNESS_H

#include "driver/measure/case.h"
#include "driver/measure/options.h"

/* One combination of a case's parameters, under one model, collector and tier. */
typedef struct esc_row {
    const esc_case *subject;
    esc_settings settings;
    esc_words switches;      /* the keys of those that are on, for its result to list */
    bool awaits_collections; /* counts that are left to us grow until those have been seen */
    bool outgrew_slices;     /* an earlier attempt did, so it runs on plain `boehm` */
} esc_row;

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
} esc_row_state;

/* Returns the result as esc_result_finish does, unless the process ends, as `state` then tells. Where the settings
 * leave counts to us, the rounds together take about `budget_ns`, or a few seconds if they await collections. */
char *esc_harness_measure(const esc_row *row, int64_t budget_ns, esc_row_state *state);

#endif
