/* driver/measure/least.h: the least heap in which a case runs. */
#ifndef ESC_DRIVER_MEASURE_LEAST_H
#define ESC_DRIVER_MEASURE_LEAST_H

#include "driver/measure/runner.h"

/* Runs the case under `gen` with a census, to see how much it keeps. `*result` is as from esc_runner_try.
 * `why_none` is left empty unless the case has no least heap. */
esc_status esc_least_survey(esc_runner *runner, const esc_row *row, esc_row_summary *survey, char **result,
                            esc_error *why_none, esc_error *err);

/* What is to be done, in a process of its own, with a runtime that is compiled and at its peak. */
typedef void esc_least_sequel(esc_runner *runner, const esc_warm *warm, uint64_t least_bytes, void *context);

/* Under the row's collector and nursery; 0 if none was found. `sequel` may be NULL, and is not called then. */
uint64_t esc_least_find(esc_runner *runner, const esc_row *row, const esc_row_summary *survey, esc_least_sequel *sequel,
                        void *context);

/* Up to a size that is short to write, and at most 3% more. */
uint64_t esc_least_round(double bytes);

#endif
