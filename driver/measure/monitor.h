/* driver/measure/monitor.h: a runtime with its instruments: a stopwatch, pause statistics and a GC log.
 * They see only what happens between resume and suspend, on a clock that also stands still during compilation. */
#ifndef ESC_DRIVER_MEASURE_MONITOR_H
#define ESC_DRIVER_MEASURE_MONITOR_H

#include "analysis/pauses.h"
#include "driver/measure/options.h"
#include "gc/census.h"
#include "gc/log.h"
#include "vm/vm.h"

typedef struct {
    esc_vm *vm;
    esc_pauses *pauses;
    esc_gc_event *events; /* of the latest stretch; they start on the monitor's clock */
    size_t event_count;
    int64_t elapsed_ns; /* over all finished stretches */

    size_t event_capacity, logged_count;
    int64_t origin_ns, walking_ns;
    const esc_census_time *census_time;  /* which no measured time includes */
    esc_census_time counted_census_time; /* as of the latest pause */
    esc_gc_log *log;
    uint64_t unlogged_bytes; /* allocated before the log was started */
} esc_monitor;

/* The runtime has no language yet. The monitor must stay where it is. */
esc_status esc_monitor_open(esc_monitor *monitor, const esc_settings *settings, esc_error *err);
/* Once any log has been ended, and its language detached. Closing twice, or after a failed open, does nothing. */
void esc_monitor_close(esc_monitor *monitor);

/* Both do nothing unless the settings name a log. It starts before the first stretch. */
esc_status esc_monitor_start_log(esc_monitor *monitor, const esc_settings *settings, esc_error *err);
esc_status esc_monitor_end_log(esc_monitor *monitor, esc_error *err);

/* Gives the heap the sizes of `settings`, as esc_heap_resize does. */
esc_status esc_monitor_resize(esc_monitor *monitor, const esc_settings *settings, esc_error *err);
/* A pause that has just ended, without the census's time. */
esc_gc_event esc_monitor_own_time(esc_monitor *monitor, const esc_gc_event *event);

void esc_monitor_resume(esc_monitor *monitor);
/* Counts and logs the stretch's pauses, which is why that work is in no measured time. */
esc_status esc_monitor_suspend(esc_monitor *monitor, esc_error *err);

/* Writes the pauses of the stretch that is running to its log, as the process is about to end. For a signal handler.
 * While a log is open, a signal that asks the process to end does this itself, unless the host handles that signal. */
void esc_monitor_save_log(void);

/* Walks the heap, with the clock stopped. */
uint64_t esc_monitor_live_bytes(esc_monitor *monitor);

/* For differences only. It runs whether or not the monitor is suspended. */
static inline int64_t esc_monitor_clock_ns(const esc_monitor *monitor) {
    return esc_clock_ns() - esc_vm_progress(monitor->vm).compile_ns - monitor->walking_ns -
           monitor->census_time->all_ns;
}

static inline esc_heap_stats esc_monitor_heap(const esc_monitor *monitor) {
    return esc_heap_measure(esc_vm_heap(monitor->vm));
}

#endif
