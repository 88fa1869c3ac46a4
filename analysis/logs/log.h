/* analysis/logs/log.h: reads a GC log of any known format into the statistics that a run has. */
#ifndef ESC_ANALYSIS_LOGS_LOG_H
#define ESC_ANALYSIS_LOGS_LOG_H

#include "analysis/logs/input.h"
#include "report/page.h"

typedef struct esc_log esc_log;

/* Pauses in the first `skip_ns` of each run are left out. */
esc_log *esc_log_new(int64_t skip_ns, bool keep_events);
void esc_log_free(esc_log *log);

/* Continues the log with the rest of `input`, and closes that. */
esc_status esc_log_read(esc_log *log, esc_input *input, esc_error *err);
/* Ends the log and describes it as docs/logs.md says. Fails if it was no GC log. */
esc_status esc_log_finish(esc_log *log, const char *name, int64_t budget_ns, json_t **summary, esc_error *err);
/* A row for each pause, if they were kept. */
esc_rows esc_log_events(const esc_log *log);

/* What can tell where a file belongs in a rotated set; the best comes first. */
enum { ESC_LOG_BY_DATE, ESC_LOG_BY_UPTIME, ESC_LOG_BY_NUMBER, ESC_LOG_MEASURES };

/* Reads the start of `input`, and closes it. A measure that the file lacks is ESC_UNMEASURED. */
esc_status esc_log_find_beginning(esc_input *input, int64_t beginning[ESC_LOG_MEASURES], esc_error *err);

#endif
