/* gc/log.h: writes pauses in the JDK's unified log format, which existing viewers read.
 * Times are on the caller's clock, which starts at 0. A pause is stamped with its end, as the JDK does. That format
 * rounds times and sizes, so the exact ones go on lines with tags of their own, which other viewers skip:
 *
 *     [0.000s][info][gc] Using gen
 *     [0.000s][info][gc,init] Pauses are written as by a JDK that is Using Serial
 *     [0.100s][info][gc,exact] GC(0) Start 100207155ns Before 8388608B After 98304B Young 8388608B Survived 98304B ...
 *     [0.100s][info][gc] GC(0) Pause Young (Allocation Failure) 8192K->96K(30720K) 0.004210ms
 *     [0.250s][info][gc,exit] Elapsed 250113096ns Allocated 12582912B
 *
 * Before those two lines of a pause come the ages and the sizes of the spaces, as the JDK's Serial collector has them.
 * GCToolKit chooses its parser by the last two words of the second line. The kinds of pause are "Young", "Full" and,
 * for ESC_GC_STEP, "Initial Mark", after which GCViewer accepts sizes. What was not measured is left out. */
#ifndef ESC_GC_LOG_H
#define ESC_GC_LOG_H

#include "gc/heap.h"

typedef struct esc_gc_log esc_gc_log;

/* Each fails with ESC_E_INPUT, the path and the system's reason. */
esc_status esc_gc_log_open(const char *path, const char *collector, esc_gc_log **log, esc_error *err);
/* Before the first pause. A failure is reported by the next of the others. */
void esc_gc_log_heap_limit(esc_gc_log *log, uint64_t bytes);
esc_status esc_gc_log_write(esc_gc_log *log, const esc_gc_event *event, esc_error *err);
/* Hands what has been written to the system. It allocates nothing, and neither does a write. */
esc_status esc_gc_log_flush(esc_gc_log *log, esc_error *err);
/* Frees the log in any case, and also fails if an earlier write did. */
esc_status esc_gc_log_close(esc_gc_log *log, int64_t elapsed_ns, int64_t allocated_bytes, esc_error *err);

#endif
