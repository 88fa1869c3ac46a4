#include "logs/formats/dotnet.h"

enum {
    GC_START = 1,
    GC_END = 2,
    RESTART_END = 3,
    HEAP_STATS = 4,
    RESTART_BEGIN = 7,
    SUSPEND_END = 8,
    SUSPEND_BEGIN = 9,
    PER_HEAP_HISTORY = 204,
};

enum { SUSPEND_FOR_GC = 1, SUSPEND_FOR_GC_PREP = 6, BACKGROUND = 1, OLDEST_GENERATION = 2 };
enum { MAX_WAITING_EVENTS = 1 << 19, MAX_SUSPENSIONS = 64 };

/* An event with what matters of its payload, which these events do not describe for themselves. */
typedef struct {
    esc_dotnet_event event;
    uint32_t lost, number, generation, reason, type;
    int64_t heap_bytes, survived_bytes;
} decoded;

typedef struct {
    uint64_t thread;
    int64_t start_ns, reach_ns;
    bool stopped; /* others may already be waiting for their turn to suspend */
    bool has_collection;
    decoded collection;
    esc_sizes sizes;
    int64_t survived_bytes;
} suspension;

struct esc_dotnet {
    esc_log *log;
    const char *file;
    uint64_t pointer_bytes;
    decoded *waiting;
    size_t waiting_count, waiting_capacity;

    suspension open[MAX_SUSPENSIONS];
    size_t open_count;
    decoded background; /* its start; zeroed if none is under way */
    bool background_ended, has_paused;
    int64_t before_bytes; /* summed over the heaps */
};

esc_dotnet *esc_dotnet_new(esc_log *log, const char *file, uint64_t pointer_bytes) {
    esc_dotnet *runtime = esc_checked(calloc(1, sizeof *runtime));
    *runtime = (esc_dotnet){log, file, pointer_bytes};
    return runtime;
}

void esc_dotnet_free(esc_dotnet *runtime) {
    if (runtime) free(runtime->waiting);
    free(runtime);
}

/* ---- Payloads ---- */

static int64_t size_at(esc_span payload, size_t offset) {
    return (int64_t)MIN(esc_little_endian(payload, offset, 8), UINT64_C(1) << 50);
}

/* Three generations and the large objects, each followed by what survived; much later, the pinned objects. */
static int64_t size_after(esc_span stats) {
    return size_at(stats, 0) + size_at(stats, 16) + size_at(stats, 32) + size_at(stats, 48) + size_at(stats, 94);
}

static int64_t size_survived(esc_span stats) {
    return size_at(stats, 8) + size_at(stats, 24) + size_at(stats, 40) + size_at(stats, 56) + size_at(stats, 102);
}

/* Seven pointers and 26 bytes come first, then a count, then ten pointers for each generation. */
static int64_t size_before(esc_span history, uint64_t pointer_bytes) {
    enum { COUNT_AT = 82, FIRST_AT = 86, GENERATION_BYTES = 80, MAX_GENERATIONS = 8 };
    uint64_t count = pointer_bytes == 8 ? esc_little_endian(history, COUNT_AT, 4) : 0;
    int64_t bytes = 0;
    for (size_t i = 0; i < MIN(count, MAX_GENERATIONS); i++) bytes += size_at(history, FIRST_AT + i * GENERATION_BYTES);
    return bytes;
}

void esc_dotnet_add(esc_dotnet *runtime, esc_dotnet_event event, esc_span payload, uint32_t lost) {
    decoded d = {.event = event, .lost = lost};
    switch (event.id) {
    case GC_START:
        d.generation = (uint32_t)esc_little_endian(payload, 4, 4);
        d.reason = (uint32_t)esc_little_endian(payload, 8, 4);
        d.type = (uint32_t)esc_little_endian(payload, 12, 4);
        /* fall through */
    case GC_END: d.number = (uint32_t)esc_little_endian(payload, 0, 4); break;
    case SUSPEND_BEGIN: d.reason = (uint32_t)esc_little_endian(payload, 0, 4); break;
    case HEAP_STATS:
        d.heap_bytes = size_after(payload);
        d.survived_bytes = size_survived(payload);
        break;
    case PER_HEAP_HISTORY: d.heap_bytes = size_before(payload, runtime->pointer_bytes); break;
    case SUSPEND_END:
    case RESTART_BEGIN:
    case RESTART_END: break;
    default:
        if (!lost) return;
    }
    if (runtime->waiting_count == MAX_WAITING_EVENTS) esc_dotnet_flush(runtime);
    if (runtime->waiting_count == runtime->waiting_capacity) {
        runtime->waiting_capacity = MAX(1024, 2 * runtime->waiting_capacity);
        runtime->waiting = esc_checked(realloc(runtime->waiting, runtime->waiting_capacity * sizeof d));
    }
    runtime->waiting[runtime->waiting_count++] = d;
}

/* ---- Pauses ---- */

typedef struct {
    const char *name;
    unsigned signs;
} reason;

static reason reason_of(const decoded *start) {
    static const reason reasons[] = {
        {"small allocation"},
        {"induced", ESC_SIGN_EXPLICIT},
        {"low memory"},
        {"empty"},
        {"large allocation"},
        {"out of space for small objects"},
        {"out of space for large objects"},
        {"induced, not forced", ESC_SIGN_EXPLICIT},
        {"stress"},
        {"induced for low memory"},
        {"induced, compacting", ESC_SIGN_EXPLICIT},
    };
    return start->reason < ESC_COUNT(reasons) ? reasons[start->reason] : (reason){"another reason"};
}

static suspension *suspension_of(esc_dotnet *runtime, uint64_t thread) {
    for (size_t i = 0; i < runtime->open_count; i++)
        if (runtime->open[i].thread == thread) return &runtime->open[i];
    return NULL;
}

static suspension *suspension_in_force(esc_dotnet *runtime) {
    for (size_t i = 0; i < runtime->open_count; i++)
        if (runtime->open[i].stopped) return &runtime->open[i];
    return runtime->open_count ? &runtime->open[runtime->open_count - 1] : NULL;
}

static void forget(esc_dotnet *runtime, suspension *s) {
    memmove(s, s + 1, (size_t)(&runtime->open[--runtime->open_count] - s) * sizeof *s);
}

static void begin_suspension(esc_dotnet *runtime, const decoded *d, suspension *unclosed) {
    if (!unclosed && runtime->open_count == MAX_SUSPENSIONS) unclosed = runtime->open;
    if (unclosed) {
        forget(runtime, unclosed);
        esc_log_unreadable(runtime->log);
    }
    /* The sampler and the debugger suspend the program too. */
    if (d->reason != SUSPEND_FOR_GC && d->reason != SUSPEND_FOR_GC_PREP) return;
    esc_log_pause_begins(runtime->log, d->event.thread);
    runtime->open[runtime->open_count++] = (suspension){
        .thread = d->event.thread, .start_ns = d->event.now_ns, .reach_ns = ESC_UNMEASURED, .sizes = ESC_NO_SIZES};
}

static void end_suspension(esc_dotnet *runtime, suspension *s, int64_t now_ns) {
    const decoded *start = &s->collection;
    bool blocking = s->has_collection && start->type != BACKGROUND;
    esc_gc_kind kind = !blocking ? ESC_GC_STEP : start->generation < OLDEST_GENERATION ? ESC_GC_YOUNG : ESC_GC_FULL;
    char cause[ESC_CAUSE_BYTES] = "background, final marking";
    if (blocking)
        snprintf(cause, sizeof cause, "gen %u, %s", start->generation, reason_of(start).name);
    else if (s->has_collection)
        snprintf(cause, sizeof cause, "background start, %s", reason_of(start).name);
    else if (!runtime->background.event.id)
        strcpy(cause, "no collection");
    esc_log_event *pause = esc_log_pause(runtime->log, kind, cause, s->start_ns, now_ns - s->start_ns, s->sizes);
    if (pause) {
        pause->signs = s->has_collection ? reason_of(start).signs : 0;
        pause->reach_ns = s->reach_ns;
        if (kind == ESC_GC_FULL && s->survived_bytes) pause->live_bytes = s->survived_bytes;
    }
    esc_log_pause_ends(runtime->log, s->thread);
    runtime->has_paused = true;
    forget(runtime, s);
}

/* A pause that starts a background collection often holds a young one too, and is then named for that. */
static void start_collection(esc_dotnet *runtime, const decoded *d) {
    suspension *s = suspension_in_force(runtime);
    if (d->type == BACKGROUND) runtime->background = *d;
    runtime->before_bytes = 0; /* server GC tells a background collection's only after its end */
    if (!s) {
        esc_log_unreadable(runtime->log);
    } else if (!s->has_collection || s->collection.type == BACKGROUND || d->generation > s->collection.generation) {
        if (s->has_collection && d->type == BACKGROUND) return;
        s->has_collection = true;
        s->collection = *d;
    }
}

static void end_collection(esc_dotnet *runtime, const decoded *d) {
    const decoded *start = &runtime->background;
    runtime->background_ended = start->event.id && start->number == d->number;
    if (!runtime->background_ended) return;
    esc_log_interval(runtime->log, ESC_LOG_CONCURRENT, "background collection", d->event.now_ns,
                     d->event.now_ns - start->event.now_ns);
    runtime->background = (decoded){0};
}

static void take_sizes(esc_dotnet *runtime, const decoded *d) {
    esc_sizes sizes = {runtime->before_bytes ? runtime->before_bytes : ESC_UNMEASURED, d->heap_bytes, ESC_UNMEASURED};
    suspension *s = suspension_in_force(runtime);
    runtime->before_bytes = 0;
    if (runtime->background_ended) {
        esc_log_cycle(runtime->log, "background collection", 0, d->event.now_ns, sizes,
                      d->survived_bytes ? d->survived_bytes : ESC_UNMEASURED);
    } else if (s) {
        s->sizes = sizes;
        s->survived_bytes = d->survived_bytes;
    }
}

static void take(esc_dotnet *runtime, const decoded *d) {
    suspension *own = suspension_of(runtime, d->event.thread);
    esc_log_move_to(runtime->log, runtime->file, d->event.ordinal);
    esc_log_tick(runtime->log, (esc_stamp){d->event.now_ns, ESC_UNMEASURED});
    esc_log_dropped(runtime->log, d->event.now_ns, d->lost);
    switch (d->event.id) {
    case SUSPEND_BEGIN: begin_suspension(runtime, d, own); break;
    case SUSPEND_END:
    case RESTART_BEGIN:
        if (own) own->stopped = d->event.id == SUSPEND_END;
        if (own && own->stopped) own->reach_ns = d->event.now_ns - own->start_ns;
        break;
    case RESTART_END:
        if (own) end_suspension(runtime, own, d->event.now_ns);
        break;
    case GC_START: start_collection(runtime, d); break;
    case GC_END: end_collection(runtime, d); break;
    case HEAP_STATS: take_sizes(runtime, d); break;
    case PER_HEAP_HISTORY: runtime->before_bytes = MIN(runtime->before_bytes + d->heap_bytes, INT64_C(1) << 60); break;
    default: break;
    }
}

static int by_time(const void *left, const void *right) {
    const esc_dotnet_event *a = left, *b = right;
    if (a->now_ns != b->now_ns) return a->now_ns < b->now_ns ? -1 : 1;
    return a->ordinal < b->ordinal ? -1 : 1;
}

bool esc_dotnet_flush(esc_dotnet *runtime) {
    if (runtime->waiting_count) qsort(runtime->waiting, runtime->waiting_count, sizeof(decoded), by_time);
    for (size_t i = 0; i < runtime->waiting_count; i++) take(runtime, &runtime->waiting[i]);
    runtime->waiting_count = 0;
    return runtime->has_paused;
}
