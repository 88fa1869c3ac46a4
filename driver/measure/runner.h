/* driver/measure/runner.h: runs a matrix, each row in a forked child. */
#ifndef ESC_DRIVER_MEASURE_RUNNER_H
#define ESC_DRIVER_MEASURE_RUNNER_H

#include "driver/measure/matrix.h"
#include "driver/measure/progress.h"

#define ESC_ROW_BUDGET_NS INT64_C(200000000)

typedef struct {
    int64_t budget_ns; /* of a row whose counts are left to us */
    esc_progress_style progress;

    /* Out, also after a failure. */
    ESC_LIST(esc_sent_result) results; /* of the rows that finished or trapped */
    int signal;                        /* the SIGINT or SIGTERM that cut the run short, or 0 */

    /* The results' texts, end to end, in memory that a forked child does not get. */
    char *shelf;
    size_t used_bytes, shelf_bytes;
    esc_arena memory;
} esc_run;

/* A trap or a crash is that row's `error`, and the rest still run. Fails, and stops, only on bad input.
 * A matrix can be run once. */
esc_status esc_runner_run(esc_matrix *matrix, esc_run *run, esc_error *err);
void esc_runner_release(esc_run *run);

#endif
