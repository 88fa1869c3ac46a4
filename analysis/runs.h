/* analysis/runs.h: loads one side of a comparison: a result file, a GC log, or a folder of either. */
#ifndef ESC_ANALYSIS_RUNS_H
#define ESC_ANALYSIS_RUNS_H

#include "report/report.h"

typedef struct {
    bool are_logs;
    json_t *runs; /* each a log's summary, or { file, results } */
} esc_runs;

/* The caller releases `runs->runs`, even after a failure. */
esc_status esc_runs_load(const char *path, int64_t skip_ns, esc_runs *runs, esc_error *err);

#endif
