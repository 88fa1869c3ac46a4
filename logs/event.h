/* logs/event.h: what a log tells of, one event at a time, and the listener that hears it. */
#ifndef ESC_LOGS_EVENT_H
#define ESC_LOGS_EVENT_H

#include "gc/heap.h"

typedef enum {
    ESC_LOG_PAUSE,
    ESC_LOG_CYCLE,      /* a collection ended while the program ran: it has sizes, and starts when it ended */
    ESC_LOG_STALL,      /* one thread waited for memory */
    ESC_LOG_RELOCATION, /* one thread waited for ZGC to move an object */
    ESC_LOG_PACING,     /* the sum of the short waits by which Shenandoah slowed every thread during one cycle */
    ESC_LOG_SAFEPOINT,  /* every thread stood still, for a pause or for some other reason */
    ESC_LOG_CONCURRENT, /* the collector worked while the program ran */
    ESC_LOG_DROPPED,    /* the runtime says that it lost part of its log */
    ESC_LOG_EVENT_TYPES
} esc_log_event_type;

/* What the log says of a pause or a cycle, whichever words its runtime has for it. */
enum {
    ESC_SIGN_EVACUATION_FAILURE = 1, /* also "to-space exhausted" and "promotion failed" */
    ESC_SIGN_HUMONGOUS = 2,          /* a humongous allocation caused it */
    ESC_SIGN_METASPACE = 4,
    ESC_SIGN_EXPLICIT = 8, /* the program asked for it: System.gc(), GC.Collect() or runtime.GC() */
};

/* A number that the log does not tell is ESC_UNMEASURED. */
typedef struct {
    esc_log_event_type type;
    unsigned signs;
    /* `start_ns` is the uptime, or the time since the run's first date. `pause_ns` is the length of any type of event.
     * The `cause` of a stall is its thread, and that of a safepoint its operation; it is never NULL. */
    esc_gc_event event;
    const char *file;
    int64_t line, run;                   /* both count from 1; a trace has no lines, so its events are numbered */
    int64_t date_ns;                     /* of the start, since 1970 */
    int64_t heap_limit_bytes;            /* the most that the heap may grow to */
    int64_t live_bytes;                  /* of a collection that marked the whole heap: what it found alive */
    int64_t user_ns, system_ns, real_ns; /* of a pause; HotSpot gives them to 10 ms */
    int64_t reach_ns;                    /* of a safepoint, or a pause of .NET: how long the threads took to stop */
    int64_t inner_pause_ns;              /* of a safepoint: how much of it was also told as pauses */
    int64_t dropped_lines;
} esc_log_event;

/* It hears only the events that count, so none outside the stretch that is wanted. Those of one type come in order, but
 * a pause comes late, because the lines after it may still amend it. An event's `cause` lasts only for the call. */
typedef struct {
    void *(*open)(const void *context); /* makes the state for one log; a file may hold several */
    void (*hear)(void *state, const esc_log_event *event);
    void (*close)(void *state); /* when the log is freed */
    const void *context;
} esc_log_listener;

#endif
