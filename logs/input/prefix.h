/* logs/input/prefix.h: what collectors of logs put before a line, and whose line that shows it to be.
 *
 *     [pod/api-7d9f/app] ...                     kubectl logs --prefix
 *     api-7d9f app ...                           stern
 *     web-1  | ...                               docker compose
 *     2026-03-02T10:00:00.123Z stdout F ...      --timestamps, or a node's own files
 *     Mar  2 10:00:00 host java[812]: ...        syslog and journalctl
 *
 * The readers look past any other prefix, but it tells no processes apart. */
#ifndef ESC_LOGS_INPUT_PREFIX_H
#define ESC_LOGS_INPUT_PREFIX_H

#include "logs/input/input.h"

typedef struct {
    char source[256]; /* empty if none is named */
    int64_t pid;      /* as the runtime gives it, or ESC_UNMEASURED. From a JVM, it may be a thread's id */
    uint64_t isolate; /* the address of V8's, of which each worker thread has one; or 0 */
    const char *tag;  /* where the brackets with the pid open in the line, or NULL */
} esc_log_owner;

/* Returns the text after the prefixes. */
const char *esc_prefix_read(const esc_line *line, esc_log_owner *owner);

#endif
