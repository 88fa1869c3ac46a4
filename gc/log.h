/* gc/log.h: writes pauses in the JDK's unified log format, which existing viewers read.
 * Uptime counts from esc_gc_log_open, and a pause is stamped with its end, as the JDK does:
 *
 *     [0.000s][info][gc] Using gen
 *     [0.100s][info][gc,promo] GC(0) Survived 98304B Promoted 0B
 *     [0.100s][info][gc] GC(0) Pause Young (Allocation Failure) 8192K->96K(30720K) 0.004210ms
 *     [0.250s][info][gc,exit] Log closed
 *
 * The kinds of pause are "Young", "Full" and, for ESC_GC_STEP, "Init Mark". What was not measured is left out. */
#ifndef ESC_GC_LOG_H
#define ESC_GC_LOG_H

#include "gc/heap.h"

typedef struct esc_gc_log esc_gc_log;

/* Each fails with ESC_E_INPUT, the path and the system's reason. */
esc_status esc_gc_log_open(const char *path, const char *collector, esc_gc_log **log, esc_error *err);
esc_status esc_gc_log_write(esc_gc_log *log, const esc_gc_event *event, esc_error *err);
/* Frees the log in any case, and also fails if an earlier write did. */
esc_status esc_gc_log_close(esc_gc_log *log, esc_error *err);

#endif
