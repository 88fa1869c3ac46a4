/* gc/log.c: the GC log writer. The first failure is kept, so that none is lost to buffering.
 * Numbers are printed as integers, so that no locale can turn the decimal point into a comma. */
#include "gc/log.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NS_PER_MS = 1000000, MS_PER_S = 1000, KIB = 1024 };

struct esc_gc_log {
    FILE *file;
    char *path;
    int64_t opened_ns;
    uint64_t pauses;
    int failure; /* an errno, or 0 */
};

static void start_line(esc_gc_log *log, int64_t at_ns, const char *tags) {
    int64_t ms = at_ns > log->opened_ns ? (at_ns - log->opened_ns + NS_PER_MS / 2) / NS_PER_MS : 0;
    fprintf(log->file, "[%" PRId64 ".%03" PRId64 "s][info][%s] ", ms / MS_PER_S, ms % MS_PER_S, tags);
}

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
    esc_gc_log *opened = esc_checked(calloc(1, sizeof *opened));
    opened->path = esc_checked(strdup(path));
    opened->file = fopen(path, "we");
    if (opened->file) {
        opened->opened_ns = esc_clock_ns();
        start_line(opened, opened->opened_ns, "gc");
        fprintf(opened->file, "Using %s\n", collector);
    }
    esc_status status = check(opened, !opened->file || fflush(opened->file) != 0, err);
    if (status == ESC_OK) {
        *log = opened;
        return ESC_OK;
    }
    if (opened->file) fclose(opened->file);
    free_log(opened);
    return status;
}

esc_status esc_gc_log_write(esc_gc_log *log, const esc_gc_event *event, esc_error *err) {
    static const char *const kinds[] = {[ESC_GC_YOUNG] = "Young", [ESC_GC_FULL] = "Full", [ESC_GC_STEP] = "Init Mark"};
    int64_t end_ns = event->start_ns + event->pause_ns;
    uint64_t id = log->pauses++;
    if (event->survived_bytes != ESC_UNMEASURED && event->promoted_bytes != ESC_UNMEASURED) {
        start_line(log, end_ns, "gc,promo");
        fprintf(log->file, "GC(%" PRIu64 ") Survived %" PRId64 "B Promoted %" PRId64 "B\n", id, event->survived_bytes,
                event->promoted_bytes);
    }
    start_line(log, end_ns, "gc");
    fprintf(log->file, "GC(%" PRIu64 ") Pause %s (%s) ", id, kinds[event->kind], event->cause);
    if (event->before_bytes != ESC_UNMEASURED && event->after_bytes != ESC_UNMEASURED)
        fprintf(log->file, "%" PRId64 "K->%" PRId64 "K(%" PRId64 "K) ", event->before_bytes / KIB,
                event->after_bytes / KIB, event->capacity_bytes / KIB);
    fprintf(log->file, "%" PRId64 ".%06" PRId64 "ms\n", event->pause_ns / NS_PER_MS, event->pause_ns % NS_PER_MS);
    return check(log, ferror(log->file), err);
}

esc_status esc_gc_log_close(esc_gc_log *log, esc_error *err) {
    start_line(log, esc_clock_ns(), "gc,exit");
    fputs("Log closed\n", log->file);
    bool failed = ferror(log->file);
    esc_status status = check(log, fclose(log->file) != 0 || failed, err);
    free_log(log);
    return status;
}
