/* driver/jvm/workspace.h: a temporary folder with our Java sources and the agent. It goes however the process ends. */
#ifndef ESC_DRIVER_JVM_WORKSPACE_H
#define ESC_DRIVER_JVM_WORKSPACE_H

#include "driver/jvm/child.h"

#include <sys/types.h>

typedef struct {
    const char *name;
    size_t size;
    const char *bytes;
} esc_embedded_file;

extern const esc_embedded_file esc_java_files[]; /* ends with zeros */

typedef struct {
    const char *path; /* it has each of those files, and JMH's declarations under jmh/ */
    pid_t owner, janitor;
    int lifeline;
} esc_workspace;

/* Close it even after a failure. */
esc_status esc_workspace_open(esc_workspace *workspace, esc_arena *memory, esc_error *err);
void esc_workspace_close(esc_workspace *workspace);
/* As esc_child_run, but it passes on a signal. If that is going to end the process, the folder goes first. */
bool esc_workspace_run(esc_workspace *workspace, esc_child *child, esc_arena *memory);

/* What our Java code and the agent write: a kind and three fields, each of which ends with a zero. */
typedef struct {
    const char *kind, *text, *first, *second;
} esc_record;

typedef ESC_LIST(esc_record) esc_records;

/* None if the file is missing. One that is cut short is left out. */
esc_records esc_records_read(const char *path, esc_arena *memory);
bool esc_record_is(const esc_record *record, const char *kind);

#endif
