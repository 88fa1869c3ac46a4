/* driver/measure/harness.h: measures one row, in this process. */
#ifndef ESC_DRIVER_MEASURE_HARNESS_H
#define ESC_DRIVER_MEASURE_HARNESS_H

#include "driver/measure/options.h"

#include <jansson.h>

/* One combination of a case's parameters, under one model, collector and tier. */
typedef struct {
    lua_State *lua;
    int combination;         /* in the registry: { case, p, labels } of lua/cases.lua */
    esc_options options;     /* a copy */
    json_t *result;          /* says which row this is from the start, and gains its figures when measured */
    bool awaits_collections; /* counts that are left to us grow until those have been seen */
} esc_row;

/* A new `result`. Takes over `name` and `params`. */
json_t *esc_harness_identify(json_t *name, json_t *params, const esc_options *options);
/* Finds the faults that need nothing to run: above all, compile errors. */
esc_status esc_harness_check(const esc_row *row, esc_error *err);

/* How a measurement is getting on. It may lie in memory that another process watches. */
typedef struct {
    const char *volatile stage; /* a static string such as "warming up" */
    bool outgrew_slices;        /* Boehm could not go on marking in slices, and the process ended at once */
    esc_error last_words;       /* why else it ended at once */
} esc_row_state;

/* Where the options leave counts to us, the rounds together take about `budget_ns`, or a few seconds if they
 * await collections. The process may end instead, as `state` then tells. */
esc_status esc_harness_measure(const esc_row *row, int64_t budget_ns, esc_row_state *state, esc_error *err);

#endif
