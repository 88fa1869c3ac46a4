/* driver/harness.h: measures one row, in this process. */
#ifndef ESC_DRIVER_HARNESS_H
#define ESC_DRIVER_HARNESS_H

#include "driver/options.h"

/* One combination of a case's parameters, under one model, collector and tier. */
typedef struct {
    lua_State *lua;
    int combination; /* in the registry: { case, p, labels } of lua/cases.lua */
    esc_options options;
    json_t *result; /* says which row this is from the start; its figures are null until measured */
} esc_row;

/* A new `result`. Takes over `name` and `params`. */
json_t *esc_harness_blank_result(json_t *name, json_t *params, const esc_options *options);
/* Finds the faults that need nothing to run: above all, compile errors. */
esc_status esc_harness_check(const esc_row *row, esc_error *err);
/* Where the options leave counts to us, the rounds together take about `budget_ns`. */
esc_status esc_harness_measure(const esc_row *row, int64_t budget_ns, esc_error *err);

#endif
