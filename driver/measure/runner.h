/* driver/measure/runner.h: runs a matrix, each row in a forked child. */
#ifndef ESC_DRIVER_MEASURE_RUNNER_H
#define ESC_DRIVER_MEASURE_RUNNER_H

#include "driver/measure/matrix.h"
#include "driver/measure/progress.h"

#define ESC_ROW_BUDGET_NS INT64_C(200000000)

typedef struct esc_runner esc_runner;
typedef struct esc_run esc_run;
typedef esc_status esc_runner_work(esc_runner *runner, esc_matrix *matrix, esc_run *run, esc_error *err);

struct esc_run {
    int64_t budget_ns; /* of a row whose counts are left to us */
    esc_progress_style progress;
    esc_runner_work *work; /* in place of running each row once; may be NULL */

    /* Out, also after a failure. */
    ESC_LIST(esc_sent_result) results; /* of the rows that finished or trapped */
    ESC_LIST(esc_choice) choices;
    int signal; /* the SIGINT or SIGTERM that cut the run short, or 0 */

    /* The results' texts, end to end, in memory that a forked child does not get. */
    char *shelf;
    size_t used_bytes, shelf_bytes;
    esc_arena memory;
};

/* A trap or a crash is that row's `error`, and the rest still run. Fails, and stops, only on bad input.
 * A matrix can be run once. */
esc_status esc_runner_run(esc_matrix *matrix, esc_run *run, esc_error *err);
void esc_runner_release(esc_run *run);

/* ---- For searches, which make rows of their own ---- */

/* `*result` is from malloc. It stays NULL after bad input, or when a signal stopped the row. */
esc_status esc_runner_try(esc_runner *runner, const esc_row *row, esc_row_summary *summary, char **result,
                          esc_error *err);
/* Adds a copy to the run's results. */
void esc_runner_keep(esc_runner *runner, const char *result);
void esc_runner_announce(const esc_runner *runner, const esc_row *row);
/* Calls `work` in a child, and waits for it. It may try rows, but keep none. */
void esc_runner_apart(void (*work)(void *context), void *context);
bool esc_runner_is_stopped(void);

#endif
