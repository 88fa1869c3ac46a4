/* driver/measure/monitor.c: the GC listener runs inside measured time, so it only copies the event. */
#include "driver/measure/monitor.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* ---- Keeping the log of a process that is told to end ---- */

enum { SAVING_MAX_S = 2 }; /* the log may be a pipe that nobody reads */

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};
static esc_monitor *volatile logging; /* the one that is running, if it has a log */
static volatile sig_atomic_t is_busy, put_off_signal;
static size_t open_logs;

static void save_and_end(int ending) {
    signal(SIGALRM, SIG_DFL);
    alarm(SAVING_MAX_S);
    put_off_signal = ending;
    if (is_busy) return;
    put_off_signal = 0;
    esc_monitor_save_log();
    signal(ending, SIG_DFL);
    raise(ending);
}

/* While it is, the events or the log are changing, and a signal has to wait. */
static void set_busy(bool busy) {
    atomic_signal_fence(memory_order_seq_cst);
    is_busy = busy;
    atomic_signal_fence(memory_order_seq_cst);
    if (!busy && put_off_signal) save_and_end(put_off_signal);
}

static void replace_handlers(void (*from)(int), void (*to)(int)) {
    for (size_t i = 0; i < ESC_COUNT(ending_signals); i++) {
        struct sigaction now;
        sigaction(ending_signals[i], NULL, &now);
        if (now.sa_handler == from)
            sigaction(ending_signals[i], &(struct sigaction){.sa_handler = to, .sa_flags = SA_RESTART}, NULL);
    }
}

static esc_status write_events(esc_monitor *monitor, esc_error *err) {
    if (!monitor->log || monitor->logged_count == monitor->event_count) return ESC_OK;
    set_busy(true);
    esc_status status = ESC_OK;
    while (status == ESC_OK && monitor->logged_count < monitor->event_count)
        status = esc_gc_log_write(monitor->log, &monitor->events[monitor->logged_count++], err);
    if (status == ESC_OK) status = esc_gc_log_flush(monitor->log, err);
    set_busy(false);
    return status;
}

void esc_monitor_save_log(void) {
    if (logging && !is_busy) write_events(logging, &(esc_error){0});
}

/* ---- The monitor ---- */

esc_status esc_monitor_open(esc_monitor *monitor, const esc_settings *settings, esc_error *err) {
    *monitor = (esc_monitor){0};
    if (!settings->max_pause_ns) return esc_fail(err, ESC_E_INPUT, "--max-pause must be more than 0, as in 500us");
    esc_vm_options chosen = {
        .model = settings->model,
        .tier = settings->tier,
        .no_escape_analysis = settings->no_escape_analysis,
        .no_scalar_replacement = settings->no_scalar_replacement,
        .no_stack_alloc = settings->no_stack_alloc,
        .no_inline = settings->no_inline,
        .no_native = settings->no_native,
        .stack_limit_bytes = settings->given.stack_limit_bytes ? settings->stack_limit_bytes : -1,
        .keep_assembly = settings->explain && settings->explain->assembly,
        .ir_after = settings->explain ? esc_options_shown_pass(settings->explain) : NULL,
        .heap.collector = settings->gc,
        .heap.nursery_bytes = (uint64_t)settings->nursery_bytes,
        .heap.heap_bytes = (uint64_t)settings->heap_bytes,
        .heap.stress = settings->gc_stress,
        .heap.verify = settings->gc_verify,
        .heap.max_pause_ns = (uint64_t)settings->max_pause_ns,
        .heap.has_tenure = settings->given.tenure,
        .heap.tenure = (uint64_t)settings->tenure,
    };
    static const esc_census_time no_census;
    esc_vm *vm;
    esc_status status = esc_vm_open(&chosen, &vm, err);
    if (status == ESC_OK) *monitor = (esc_monitor){.vm = vm, .pauses = esc_pauses_new(), .census_time = &no_census};
    return status;
}

esc_status esc_monitor_start_log(esc_monitor *monitor, const esc_settings *settings, esc_error *err) {
    const char *path = settings->gc_log;
    if (!path) return ESC_OK;
    monitor->unlogged_bytes = esc_monitor_heap(monitor).allocated_bytes;
    esc_status status = esc_gc_log_open(path, settings->gc, &monitor->log, err);
    if (status == ESC_OK) esc_gc_log_heap_limit(monitor->log, (uint64_t)settings->heap_bytes);
    if (status == ESC_OK && !open_logs++) replace_handlers(SIG_DFL, save_and_end);
    return status;
}

esc_status esc_monitor_end_log(esc_monitor *monitor, esc_error *err) {
    esc_gc_log *log = monitor->log;
    if (!log) return ESC_OK;
    monitor->log = NULL;
    if (!--open_logs) replace_handlers(save_and_end, SIG_DFL);
    uint64_t bytes = esc_monitor_heap(monitor).allocated_bytes - monitor->unlogged_bytes;
    return esc_gc_log_close(log, monitor->elapsed_ns, (int64_t)bytes, err);
}

void esc_monitor_close(esc_monitor *monitor) {
    if (!monitor->vm) return;
    esc_vm_close(monitor->vm);
    esc_pauses_free(monitor->pauses);
    free(monitor->events);
    *monitor = (esc_monitor){0};
}

esc_status esc_monitor_resize(esc_monitor *monitor, const esc_settings *settings, esc_error *err) {
    esc_heap_options sizes = {.nursery_bytes = (uint64_t)settings->nursery_bytes,
                              .heap_bytes = (uint64_t)settings->heap_bytes,
                              .max_pause_ns = (uint64_t)settings->max_pause_ns};
    return esc_heap_resize(esc_vm_heap(monitor->vm), &sizes, err);
}

esc_gc_event esc_monitor_own_time(esc_monitor *monitor, const esc_gc_event *event) {
    esc_census_time now = *monitor->census_time, before = monitor->counted_census_time;
    esc_gc_event own = *event;
    own.start_ns -= now.all_ns - (now.in_pauses_ns - before.in_pauses_ns);
    own.pause_ns -= now.in_pauses_ns - before.in_pauses_ns;
    own.cpu_ns = MIN(own.pause_ns, MAX(1, own.cpu_ns - (now.in_pauses_cpu_ns - before.in_pauses_cpu_ns)));
    monitor->counted_census_time = now;
    return own;
}

static void keep_event(void *context, const esc_gc_event *event) {
    esc_monitor *monitor = context;
    set_busy(true);
    if (monitor->event_count == monitor->event_capacity) {
        monitor->event_capacity = monitor->event_capacity ? 2 * monitor->event_capacity : 256;
        monitor->events = esc_checked(realloc(monitor->events, monitor->event_capacity * sizeof *event));
    }
    esc_gc_event *kept = &monitor->events[monitor->event_count++];
    *kept = esc_monitor_own_time(monitor, event);
    kept->start_ns -= monitor->origin_ns + esc_vm_progress(monitor->vm).compile_ns + monitor->walking_ns;
    set_busy(false);
}

uint64_t esc_monitor_live_bytes(esc_monitor *monitor) {
    int64_t started_ns = esc_clock_ns();
    uint64_t bytes = esc_heap_live_bytes(esc_vm_heap(monitor->vm));
    monitor->walking_ns += esc_clock_ns() - started_ns;
    return bytes;
}

void esc_monitor_resume(esc_monitor *monitor) {
    monitor->event_count = monitor->logged_count = 0;
    monitor->counted_census_time = *monitor->census_time;
    atomic_signal_fence(memory_order_seq_cst);
    logging = monitor->log ? monitor : NULL;
    esc_heap_listen(esc_vm_heap(monitor->vm), keep_event, monitor);
    esc_pauses_resume(monitor->pauses, monitor->elapsed_ns);
    monitor->origin_ns = esc_monitor_clock_ns(monitor) - monitor->elapsed_ns;
}

esc_status esc_monitor_suspend(esc_monitor *monitor, esc_error *err) {
    monitor->elapsed_ns = esc_monitor_clock_ns(monitor) - monitor->origin_ns;
    esc_heap_listen(esc_vm_heap(monitor->vm), NULL, NULL);
    esc_status status = write_events(monitor, err);
    logging = NULL;
    for (size_t i = 0; i < monitor->event_count; i++) esc_pauses_add(monitor->pauses, &monitor->events[i]);
    esc_pauses_suspend(monitor->pauses, monitor->elapsed_ns);
    return status;
}
