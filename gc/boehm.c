/* gc/boehm.c: Boehm's mark-and-sweep collector, stopping the world or working in slices.
 * Its state belongs to the process, so one heap at a time may use it. Our roots are given to it precisely; it scans
 * objects that hold references, and the C stack, conservatively. */
#include "gc/trace.h"

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Left alone, a small heap is collected every few hundred KB. This is the smallest nursery that `gen` chooses. */
    LEAST_BYTES_BETWEEN_COLLECTIONS = 4 * ESC_MIB,
    SLICE_MS = 3,             /* Unity's default */
    PARTIAL_COLLECTIONS = 19, /* between full ones; Boehm's default */
    STRESS_FREE_BYTES = ESC_MIB,
};

typedef struct {
    esc_heap heap;
    const char *cause;
    esc_gc_event pause; /* `start_ns` is 0 between pauses */
    bool is_full, has_marked;
    uint64_t collections, peak_footprint_bytes;
} boehm_heap;

static boehm_heap *current;
static pid_t current_process; /* a forked child may start afresh */
static GC_push_other_roots_proc push_thread_roots;

/* Sweeping is lazy, so Boehm knows only which blocks are wholly free. */
static uint64_t used_bytes(void) { return GC_get_heap_size() - GC_get_free_bytes(); }

static esc_object *push_root(void *context, esc_object *object) {
    (void)context;
    GC_push_all_eager(&object, &object + 1);
    return object;
}

static void push_roots(void) {
    if (push_thread_roots) push_thread_roots();
    if (current) current->heap.roots(current->heap.embedder, push_root, NULL);
}

static void on_full_collection(void) {
    if (current) current->is_full = true;
}

static void begin_pause(boehm_heap *boehm) {
    if (boehm->pause.start_ns) return;
    boehm->has_marked = false;
    boehm->peak_footprint_bytes = esc_max(boehm->peak_footprint_bytes, GC_get_heap_size());
    boehm->pause = (esc_gc_event){.cause = boehm->cause,
                                  .before_bytes = (int64_t)used_bytes(),
                                  .young_before_bytes = ESC_UNMEASURED,
                                  .survived_bytes = ESC_UNMEASURED,
                                  .promoted_bytes = ESC_UNMEASURED,
                                  .start_ns = esc_clock_ns()};
}

static void end_pause(boehm_heap *boehm, esc_gc_kind kind) {
    esc_gc_event event = boehm->pause;
    event.pause_ns = esc_clock_ns() - event.start_ns;
    event.kind = kind;
    event.after_bytes = (int64_t)used_bytes();
    event.capacity_bytes = (int64_t)GC_get_heap_size();
    boehm->pause.start_ns = 0;
    esc_heap_announce(&boehm->heap, &event);
}

/* The sweep that follows a finished mark also holds up the program, so it is part of the pause. */
static void on_event(GC_EventType event) {
    boehm_heap *boehm = current;
    if (!boehm) return;
    switch (event) {
    case GC_EVENT_START:
    case GC_EVENT_PRE_STOP_WORLD: begin_pause(boehm); break;
    case GC_EVENT_MARK_END: boehm->has_marked = true; break;
    case GC_EVENT_POST_START_WORLD:
        if (!boehm->has_marked) end_pause(boehm, ESC_GC_STEP);
        break;
    case GC_EVENT_RECLAIM_END:
        /* Nothing marked our free lists, so their memory is Boehm's again. */
        memset(boehm->heap.mutator.free_lists, 0, sizeof boehm->heap.mutator.free_lists);
        boehm->collections++;
        end_pause(boehm, boehm->is_full ? ESC_GC_FULL : ESC_GC_YOUNG);
        boehm->is_full = false;
        break;
    default: break;
    }
}

static void start_boehm(void) {
    if (GC_is_init_called()) return;
    GC_set_all_interior_pointers(0); /* or a 32-byte object takes 48 */
    GC_set_no_dls(1);                /* no C global refers to an object */
#if GC_VERSION_MAJOR > 8 || GC_VERSION_MINOR >= 2
    GC_set_markers_count(1);
#endif
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_INIT();
    push_thread_roots = GC_get_push_other_roots();
    GC_set_push_other_roots(push_roots);
    GC_set_start_callback(on_full_collection);
    GC_set_on_collection_event(on_event);
}

/* Incremental mode cannot be left. A later heap that does not want it gets only full collections, each in one go. */
static esc_status open_as(esc_heap *heap, bool incremental, esc_error *err) {
    if (current && current_process == getpid())
        return esc_fail(err, ESC_E_INPUT, "a process has one Boehm heap: close the other runtime that uses it first");
    heap->mutator.layout.ref_bytes = sizeof(void *);
    heap->mutator.uses_free_lists = true;
    char *unused;
    esc_status status = esc_heap_reserve(heap, 0, &unused, err);
    if (status != ESC_OK) return status;

    current = NULL;
    start_boehm();
    const esc_heap_options *options = &heap->options;
    GC_set_max_heap_size(esc_max(options->heap_bytes, GC_get_heap_size() + GC_get_unmapped_bytes()));
    GC_set_min_bytes_allocd(options->nursery_bytes ? options->nursery_bytes : LEAST_BYTES_BETWEEN_COLLECTIONS);
    if (incremental) GC_enable_incremental();
    GC_set_time_limit(incremental ? SLICE_MS : GC_TIME_UNLIMITED);
    GC_set_full_freq(incremental ? PARTIAL_COLLECTIONS : 0);
    current = (boehm_heap *)heap;
    current_process = getpid();
    return ESC_OK;
}

static esc_status open_stopping(esc_heap *heap, esc_error *err) { return open_as(heap, false, err); }
static esc_status open_incremental(esc_heap *heap, esc_error *err) { return open_as(heap, true, err); }

static void boehm_close(esc_heap *heap) {
    if (current != (boehm_heap *)heap) return;
    current = NULL;
    GC_gcollect_and_unmap();
}

static bool is_kept(const esc_heap *heap, esc_object *object) {
    return GC_base(object) == object && GC_is_marked(object) &&
           esc_heap_holds_object(heap, object, (char *)object + GC_size(object));
}

static esc_status collect(boehm_heap *boehm, const char *cause, esc_error *err) {
    boehm->cause = cause;
    GC_gcollect();
    return boehm->heap.options.verify ? esc_heap_verify_reachable(&boehm->heap, is_kept, err) : ESC_OK;
}

static esc_status boehm_collect(esc_heap *heap, esc_gc_kind kind, esc_error *err) {
    (void)kind; /* Boehm offers no way to ask for a partial collection */
    return collect((boehm_heap *)heap, "Requested", err);
}

static void *take(esc_heap *heap, uint64_t bytes, bool has_refs) {
    int kind = has_refs ? GC_I_NORMAL : GC_I_PTRFREE;
    esc_mutator *mutator = &heap->mutator;
    if (used_bytes() + bytes > heap->options.heap_bytes) return NULL;
    if (bytes > ESC_INLINE_MAX_BYTES || heap->options.stress) {
        void *memory = GC_generic_malloc_ignore_off_page(bytes, kind);
        if (memory) mutator->free_list_bytes += bytes;
        return memory && !has_refs ? memset(memory, 0, bytes) : memory;
    }
    uint64_t rounded = esc_align_up(bytes, ESC_FREE_LIST_GRANULE);
    void **list = &mutator->free_lists[has_refs][rounded / ESC_FREE_LIST_GRANULE];
    if (!*list) GC_generic_malloc_many(rounded, kind, list);
    void *memory = esc_mutator_allocate(mutator, bytes, has_refs);
    return memory ? memset(memory, 0, bytes) : NULL;
}

static esc_status boehm_allocate(esc_heap *heap, uint64_t bytes, bool has_refs, void **memory, esc_error *err) {
    boehm_heap *boehm = (boehm_heap *)heap;
    esc_status status = ESC_OK;
    if (heap->options.stress && esc_heap_stress_affords(heap, esc_less(used_bytes(), STRESS_FREE_BYTES)))
        status = collect(boehm, "Stress", err);
    if (status != ESC_OK) return status;

    uint64_t collections = boehm->collections;
    boehm->cause = "Allocation Failure";
    *memory = take(heap, bytes, has_refs);
    if (!*memory) {
        status = collect(boehm, "Heap Full", err);
        if (status == ESC_OK && !(*memory = take(heap, bytes, has_refs)))
            status = esc_heap_exhausted(heap, bytes, used_bytes(), err);
    } else if (heap->options.verify && boehm->collections != collections) {
        status = esc_heap_verify_reachable(heap, is_kept, err);
    }
    return status;
}

static esc_heap_stats boehm_measure(const esc_heap *heap) {
    uint64_t footprint = GC_get_heap_size();
    return (esc_heap_stats){
        .allocated_bytes = heap->mutator.free_list_bytes,
        .used_bytes = used_bytes(),
        .footprint_bytes = footprint,
        .peak_footprint_bytes = esc_max(footprint, ((const boehm_heap *)heap)->peak_footprint_bytes),
    };
}

const esc_collector esc_collector_boehm = {sizeof(boehm_heap), open_stopping, boehm_close,
                                           boehm_allocate,     boehm_collect, boehm_measure};
const esc_collector esc_collector_boehm_incremental = {sizeof(boehm_heap), open_incremental, boehm_close,
                                                       boehm_allocate,     boehm_collect,    boehm_measure};
