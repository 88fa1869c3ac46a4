/* gc/log.c: the GC log writer. The first failure is kept, so that none is lost to buffering.
 * Numbers are printed as integers, so that no locale can turn the decimal point into a comma. */
#include "gc/log.h"

#include "base/output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NS_PER_MS = 1000000, MS_PER_S = 1000, KIB = 1024 };

struct esc_gc_log {
    FILE *file;
    char *path;
    uint64_t pauses;
    int failure; /* an errno, or 0 */
};

static void start_line_at(esc_gc_log *log, int64_t at_ns, const char *level, const char *tags) {
    int64_t ms = at_ns / NS_PER_MS; /* rounded down, so that no stamp lies past the exact end */
    fprintf(log->file, "[%" PRId64 ".%03" PRId64 "s][%s][%s] ", ms / MS_PER_S, ms % MS_PER_S, level, tags);
}

static void start_line(esc_gc_log *log, int64_t at_ns, const char *tags) { start_line_at(log, at_ns, "info", tags); }

static esc_status check(esc_gc_log *log, bool failed, esc_error *err) {
    if (failed && !log->failure) log->failure = errno ? errno : EIO;
    if (!log->failure) return ESC_OK;
    return esc_fail(err, ESC_E_INPUT, "cannot write the GC log %s: %s", log->path, strerror(log->failure));
}

static void free_log(esc_gc_log *log) {
    free(log->path);
    free(log);
}

esc_status esc_gc_log_open(const char *path, const char *collector, esc_gc_log **log, esc_error *err) {
    FILE *file;
    if (esc_output_open_log(path, &file, err) != ESC_OK) return ESC_E_INPUT;
    esc_gc_log *opened = esc_checked(calloc(1, sizeof *opened));
    opened->path = esc_checked(strdup(path));
    opened->file = file;
    start_line(opened, 0, "gc");
    fprintf(file, "Using %s\n", collector);
    start_line(opened, 0, "gc,init");
    fputs("Pauses are written as by a JDK that is Using Serial\n", file);
    esc_status status = check(opened, fflush(file) != 0, err);
    if (status == ESC_OK) {
        *log = opened;
        return ESC_OK;
    }
    fclose(file);
    free_log(opened);
    return status;
}

/* In the largest unit that divides it, as the JDK has it. */
void esc_gc_log_heap_limit(esc_gc_log *log, uint64_t bytes) {
    const char *unit = "BKMG";
    for (; unit[1] && bytes % KIB == 0; unit++) bytes /= KIB;
    start_line(log, 0, "gc,init");
    fprintf(log->file, "Heap Max Capacity: %" PRIu64 "%c\n", bytes, *unit);
    check(log, fflush(log->file) != 0, &(esc_error){0});
}

static void write_ages(esc_gc_log *log, int64_t at_ns, uint64_t id, const esc_gc_detail *detail) {
    start_line_at(log, at_ns, "debug", "gc,age");
    fprintf(log->file, "GC(%" PRIu64 ") Desired survivor size %" PRIu64 " bytes, new threshold %u (max threshold %u)\n",
            id, detail->after.survivor.capacity_bytes, detail->tenure, detail->tenure);
    start_line_at(log, at_ns, "trace", "gc,age");
    fprintf(log->file, "GC(%" PRIu64 ") Age table:\n", id);
    uint64_t total = 0;
    for (uint32_t age = 1; age <= detail->tenure; age++) {
        uint64_t bytes = (uint64_t)detail->age_words[age - 1] * ESC_OBJECT_ALIGN;
        if (!bytes) continue;
        total += bytes;
        start_line_at(log, at_ns, "trace", "gc,age");
        fprintf(log->file, "GC(%" PRIu64 ") - age %3u: %10" PRIu64 " bytes, %10" PRIu64 " total\n", id, age, bytes,
                total);
    }
}

static void write_space(esc_gc_log *log, const char *name, esc_space_size before, esc_space_size after) {
    fprintf(log->file, " %s: %" PRIu64 "K(%" PRIu64 "K)->%" PRIu64 "K(%" PRIu64 "K)", name, before.used_bytes / KIB,
            before.capacity_bytes / KIB, after.used_bytes / KIB, after.capacity_bytes / KIB);
}

static esc_space_size young_of(const esc_generations *sizes) {
    return (esc_space_size){sizes->eden.used_bytes + sizes->survivor.used_bytes,
                            sizes->eden.capacity_bytes + sizes->survivor.capacity_bytes};
}

static void write_spaces(esc_gc_log *log, int64_t at_ns, uint64_t id, const esc_gc_detail *detail) {
    start_line(log, at_ns, "gc,heap");
    fprintf(log->file, "GC(%" PRIu64 ")", id);
    write_space(log, "DefNew", young_of(&detail->before), young_of(&detail->after));
    write_space(log, "Eden", detail->before.eden, detail->after.eden);
    write_space(log, "From", detail->before.survivor, detail->after.survivor);
    fputc('\n', log->file);
    start_line(log, at_ns, "gc,heap");
    fprintf(log->file, "GC(%" PRIu64 ")", id);
    write_space(log, "Tenured", detail->before.old, detail->after.old);
    fputc('\n', log->file);
}

static void write_count(esc_gc_log *log, const char *name, int64_t count) {
    if (count != ESC_UNMEASURED) fprintf(log->file, " %s %" PRId64, name, count);
}

static void write_exact(esc_gc_log *log, const char *name, int64_t bytes) {
    if (bytes != ESC_UNMEASURED) fprintf(log->file, " %s %" PRId64 "B", name, bytes);
}

esc_status esc_gc_log_write(esc_gc_log *log, const esc_gc_event *event, esc_error *err) {
    static const char *const kinds[] = {
        [ESC_GC_YOUNG] = "Young", [ESC_GC_FULL] = "Full", [ESC_GC_STEP] = "Initial Mark"};
    int64_t end_ns = event->start_ns + event->pause_ns;
    uint64_t id = log->pauses++;
    const esc_gc_detail *detail = &event->detail;
    if (detail->has_ages) write_ages(log, end_ns, id, detail);
    if (detail->is_known) write_spaces(log, end_ns, id, detail);
    start_line(log, end_ns, "gc,exact");
    fprintf(log->file, "GC(%" PRIu64 ") Start %" PRId64 "ns", id, event->start_ns);
    write_exact(log, "Before", event->before_bytes);
    write_exact(log, "After", event->after_bytes);
    write_exact(log, "Young", event->young_before_bytes);
    write_exact(log, "Survived", event->survived_bytes);
    write_exact(log, "Promoted", event->promoted_bytes);
    if (detail->is_known) {
        write_exact(log, "Copied", (int64_t)detail->copied_bytes);
        write_count(log, "Cards", detail->dirty_cards);
        write_count(log, "Slots", detail->remembered_slots);
    }
    fprintf(log->file, " CPU %" PRId64 "ns", event->cpu_ns);
    fputc('\n', log->file);
    start_line(log, end_ns, "gc");
    fprintf(log->file, "GC(%" PRIu64 ") Pause %s (%s) ", id, kinds[event->kind], event->cause);
    if (event->before_bytes != ESC_UNMEASURED && event->after_bytes != ESC_UNMEASURED)
        fprintf(log->file, "%" PRId64 "K->%" PRId64 "K(%" PRId64 "K) ", event->before_bytes / KIB,
                event->after_bytes / KIB, event->capacity_bytes / KIB);
    fprintf(log->file, "%" PRId64 ".%06" PRId64 "ms\n", event->pause_ns / NS_PER_MS, event->pause_ns % NS_PER_MS);
    return check(log, ferror(log->file), err);
}

esc_status esc_gc_log_flush(esc_gc_log *log, esc_error *err) { return check(log, fflush(log->file) != 0, err); }

esc_status esc_gc_log_close(esc_gc_log *log, int64_t elapsed_ns, int64_t allocated_bytes, esc_error *err) {
    start_line(log, elapsed_ns, "gc,exit");
    fprintf(log->file, "Elapsed %" PRId64 "ns Allocated %" PRId64 "B\n", elapsed_ns, allocated_bytes);
    bool failed = ferror(log->file);
    esc_status status = check(log, fclose(log->file) != 0 || failed, err);
    free_log(log);
    return status;
}
