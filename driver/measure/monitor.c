/* driver/measure/monitor.c: the GC listener runs inside measured time, so it only copies the event. */
#include "driver/measure/monitor.h"

#include <stdlib.h>

esc_status esc_monitor_open(esc_monitor *monitor, lua_State *lua, const esc_options *options, esc_error *err) {
    *monitor = (esc_monitor){0};
    if (!options->max_pause_ns) return esc_fail(err, ESC_E_INPUT, "--max-pause must be more than 0, as in 500us");
    esc_vm_options chosen = {
        .model = esc_options_model(options),
        .tier = (esc_tier)options->tier.at[0],
        .no_escape_analysis = options->no_escape_analysis,
        .no_scalar_replacement = options->no_scalar_replacement,
        .no_stack_alloc = options->no_stack_alloc,
        .no_inline = options->no_inline,
        .no_native = options->no_native,
        .stack_limit_bytes = options->given.stack_limit_bytes ? options->stack_limit_bytes : -1,
        .keep_assembly = options->assembly,
        .ir_after = esc_options_shown_pass(options),
        .traces_callers = options->traces_callers,
        .heap.collector = esc_options_gc(options),
        .heap.nursery_bytes = (uint64_t)options->nursery_bytes,
        .heap.heap_bytes = (uint64_t)options->heap_bytes,
        .heap.stress = options->gc_stress,
        .heap.verify = options->gc_verify,
        .heap.max_pause_ns = (uint64_t)options->max_pause_ns,
    };
    esc_vm *vm;
    esc_status status = esc_vm_open(lua, &chosen, &vm, err);
    if (status == ESC_OK) *monitor = (esc_monitor){.vm = vm, .pauses = esc_pauses_new()};
    return status;
}

esc_status esc_monitor_start_log(esc_monitor *monitor, const esc_options *options, esc_error *err) {
    const char *path = options->gc_log;
    if (!path) return ESC_OK;
    monitor->unlogged_bytes = esc_monitor_heap(monitor).allocated_bytes;
    return esc_gc_log_open(path, esc_options_gc(options), &monitor->log, err);
}

esc_status esc_monitor_end_log(esc_monitor *monitor, esc_error *err) {
    esc_gc_log *log = monitor->log;
    if (!log) return ESC_OK;
    monitor->log = NULL;
    uint64_t bytes = esc_monitor_heap(monitor).allocated_bytes - monitor->unlogged_bytes;
    return esc_gc_log_close(log, monitor->elapsed_ns, (int64_t)bytes, err);
}

void esc_monitor_close(esc_monitor *monitor, lua_State *lua) {
    esc_monitor closing = *monitor;
    *monitor = (esc_monitor){0};
    if (!closing.vm) return;
    esc_vm_close(closing.vm, lua);
    esc_pauses_free(closing.pauses);
    free(closing.events);
}

static void keep_event(void *context, const esc_gc_event *event) {
    esc_monitor *monitor = context;
    if (monitor->event_count == monitor->event_capacity) {
        monitor->event_capacity = monitor->event_capacity ? 2 * monitor->event_capacity : 256;
        monitor->events = esc_checked(realloc(monitor->events, monitor->event_capacity * sizeof *event));
    }
    esc_gc_event *kept = &monitor->events[monitor->event_count++];
    *kept = *event;
    kept->start_ns -= monitor->origin_ns + esc_vm_progress(monitor->vm).compile_ns;
}

void esc_monitor_resume(esc_monitor *monitor) {
    monitor->event_count = 0;
    esc_heap_listen(esc_vm_heap(monitor->vm), keep_event, monitor);
    esc_pauses_resume(monitor->pauses, monitor->elapsed_ns);
    monitor->origin_ns = esc_monitor_clock_ns(monitor) - monitor->elapsed_ns;
}

esc_status esc_monitor_suspend(esc_monitor *monitor, esc_error *err) {
    monitor->elapsed_ns = esc_monitor_clock_ns(monitor) - monitor->origin_ns;
    esc_heap_listen(esc_vm_heap(monitor->vm), NULL, NULL);
    esc_status status = ESC_OK;
    for (size_t i = 0; i < monitor->event_count; i++) {
        esc_pauses_add(monitor->pauses, &monitor->events[i]);
        if (monitor->log && status == ESC_OK) status = esc_gc_log_write(monitor->log, &monitor->events[i], err);
    }
    esc_pauses_suspend(monitor->pauses, monitor->elapsed_ns);
    return status;
}
