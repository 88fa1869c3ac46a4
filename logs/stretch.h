/* logs/stretch.h: the part of a log that is wanted: --skip, --from and --until. */
#ifndef ESC_LOGS_STRETCH_H
#define ESC_LOGS_STRETCH_H

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    enum {
        ESC_MOMENT_NONE,
        ESC_MOMENT_UPTIME,
        ESC_MOMENT_DATE,
        ESC_MOMENT_LOCAL_DATE, /* given without a zone, so it is in the log's own */
    } kind;
    int64_t ns;
} esc_moment;

/* It applies to each run. Zeroed, it is the whole log. */
typedef struct {
    int64_t skip_ns;
    esc_moment from, until;
} esc_stretch;

/* "2026-03-02", "2026-03-02 10:15" or "2026-03-02T10:15:30.250+01:00" */
bool esc_moment_of_date(const char *text, esc_moment *moment);

/* Fails if it ends before it starts. */
esc_status esc_stretch_check(const esc_stretch *stretch, esc_error *err);

/* The first option that narrows the stretch, or NULL if none does. */
static inline const char *esc_stretch_option(const esc_stretch *stretch) {
    return stretch->skip_ns ? "--skip" : stretch->from.kind ? "--from" : stretch->until.kind ? "--until" : NULL;
}

#endif
