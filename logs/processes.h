/* logs/processes.h: gives each line to the log of the process that wrote it. */
#ifndef ESC_LOGS_PROCESSES_H
#define ESC_LOGS_PROCESSES_H

#include "logs/log.h"

typedef struct esc_processes esc_processes;

/* The options must outlive them. */
esc_processes *esc_processes_new(const esc_log_options *options);
void esc_processes_free(esc_processes *processes);

/* How lines are told apart. Most files need neither way, and are read faster for it. */
typedef struct {
    bool by_owner; /* a prefix, the JSON around the line, or a pid */
    bool by_birth; /* the date less the uptime */
} esc_splitting;

void esc_processes_split(esc_processes *processes, esc_splitting splitting);
/* The lines from here on belong with none before. The name, such as a member's of an archive, is copied. */
void esc_processes_begin_set(esc_processes *processes, const char *name);
/* Its first parameter is an esc_processes, so that it can be an esc_line_sink's. */
esc_status esc_processes_take(void *processes, const esc_line *line, esc_error *err);
/* A log for a process that has no lines, or NULL and an error if there are too many. */
esc_log *esc_processes_add(esc_processes *processes, const char *file, esc_error *err);

size_t esc_processes_count(const esc_processes *processes);
esc_log *esc_processes_log(const esc_processes *processes, size_t index);
/* Hands the log over to the caller. If there are several, it is named for its process. */
esc_log *esc_processes_release(esc_processes *processes, size_t index);

/* For when there is no process: what the lines were instead, such as "not a GC log". */
const char *esc_processes_excuse(const esc_processes *processes);
/* Whether a line that went to no log looks like a collection. */
bool esc_processes_have_strays(const esc_processes *processes);

/* ---- order.c, which puts a file's lines in order on their way to the processes ---- */

/* Reads the rest of the input into the processes' logs. */
esc_status esc_order_read(esc_input *input, esc_processes *processes, esc_error *err);

/* What can tell where a file belongs in a rotated set; the best comes first. */
enum { ESC_LOG_BY_DATE, ESC_LOG_BY_UPTIME, ESC_LOG_BY_NUMBER, ESC_LOG_MEASURES };

/* Reads the start of the input. A measure that it lacks is ESC_UNMEASURED. Returns whether it is a log at all.
 * Sets `*has_strays` if a line looks like a collection but is of no format that is read. */
bool esc_order_find_beginning(esc_input *input, int64_t beginning[ESC_LOG_MEASURES], bool *has_strays);

#endif
