/* driver/measure/tuning.h: `tune`: tries collectors and sizes on each case, and chooses among them. */
#ifndef ESC_DRIVER_MEASURE_TUNING_H
#define ESC_DRIVER_MEASURE_TUNING_H

#include "driver/measure/runner.h"

/* For esc_run.work. Each row of the matrix is tried as it is if it has a --heap, and otherwise at several. */
esc_runner_work esc_tuning_work;

#endif
