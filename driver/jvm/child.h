/* driver/jvm/child.h: a process that may print much, hang, crash or start others, and that leaves none behind. */
#ifndef ESC_DRIVER_JVM_CHILD_H
#define ESC_DRIVER_JVM_CHILD_H

#include "report/document/result.h"

typedef struct {
    /* It runs a command, whose output and errors are kept, or else calls `work`, which writes to `out`. */
    esc_words command;
    void (*work)(void *context, FILE *out);
    bool (*has_hung)(void *context); /* optional, and asked several times a second */
    void *context;

    /* Out. */
    const char *output; /* of a command, only as much as an error can show */
    int wait_status;
    bool was_given_up;
    int signal; /* that asked this process to end, and which the caller has to raise again; or 0 */
} esc_child;

/* Whether it exited with status 0. */
bool esc_child_run(esc_child *child, esc_arena *memory);
/* "was ended by signal 11 (Segmentation fault)" or "exited with status 1" */
const char *esc_child_describe_end(const esc_child *child, esc_arena *memory);

#endif
