/* logs/findings/leak.h: whether the live heap grows without end, by a robust line through the troughs of the sawtooth.
 *
 * A young collection leaves old garbage behind, so the sizes after those rise in a healthy program too. Only a trough
 * counts: the least size from one collection of the old generation to the next. A leak is a rise of the troughs that
 * is clear of their scatter, and still going on when the log ends. Where a log tells how much its marking found alive,
 * that stands in for the troughs. If they show nothing against time, as under a load that varies, they are set against
 * the bytes allocated.
 *
 *     troughs 23 27 30 32 35 38 40      a leak
 *     troughs 23 35 49 50 50 50 50      steady: a cache has filled
 *     no troughs, and rising sizes      unknown: it may all be garbage
 */
#ifndef ESC_LOGS_FINDINGS_LEAK_H
#define ESC_LOGS_FINDINGS_LEAK_H

#include "logs/findings/fullness.h"
#include "logs/findings/readings.h"

enum { ESC_LEAK_LEAST_S = 10 };

/* Where a log holds several runs, the latest of these that any run has is the log's. */
typedef enum {
    ESC_HEAP_NO_SIZES,
    ESC_HEAP_NO_CLOCK,
    ESC_HEAP_TOO_SHORT,
    ESC_HEAP_TOO_FEW, /* collections of any kind */
    ESC_HEAP_STEADY,
    ESC_HEAP_UNCOLLECTED, /* it grows, but too few old collections show whether that is garbage */
    ESC_HEAP_UNCLEAR,     /* the troughs may be rising */
    ESC_HEAP_FULL,        /* it ends full, with no rise to show how it came to be */
    ESC_HEAP_LEAKS,
} esc_heap_course;

typedef struct {
    esc_heap_course course;
    esc_reading first, last; /* of the stretch that was judged, in bytes */
    size_t troughs;
    double bytes_per_s;         /* NaN without a clock */
    double leaked_share;        /* of the bytes allocated, if it was judged against those; or else 0 */
    double limit_bytes, left_s; /* of a leak; NaN if the log gives neither a limit nor a capacity */
    bool limit_is_stated;       /* else it is the largest capacity so far, which the heap may outgrow */
} esc_leak;

/* Follows one run. Start it with esc_leak_watch_new. */
typedef struct {
    esc_readings sizes, troughs;
    esc_readings marked; /* the live heap itself, if the log gives it */
    esc_readings metaspace;
    esc_reading trough, latest; /* the trough is still open to later, smaller sizes */
    bool has_trough, trough_is_settled, lacks_clock, has_young, has_cycles;
    size_t strained; /* how many of the latest collections, in a row, show a heap at its limit */
    double streak_since_s, strained_since_s, strained_until_s; /* the latter two are of the last long streak */
    int64_t limit_bytes, capacity_bytes;
} esc_leak_watch;

esc_leak_watch esc_leak_watch_new(void);
/* Takes pauses and cycles. */
void esc_leak_hear(esc_leak_watch *watch, const esc_log_event *event, esc_reach reach);
/* Call it before the run is concluded. `ran_out` says that the runtime then ran out of memory. */
esc_leak esc_leak_judge_metaspace(esc_leak_watch *watch, bool ran_out);
/* Ends the run, and frees what the watch holds. `last_full_s` is when the heap was last full, or NaN. */
esc_leak esc_leak_conclude(esc_leak_watch *watch, double last_full_s);

#endif
