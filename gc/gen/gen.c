/* gc/gen/gen.c: the generational collector's allocation slow path, and the course of a pause.
 * Address space is reserved for the worst case, so a compaction always has somewhere to put what is live; whether
 * that leaves room within --heap is settled afterwards. */
#include "gc/gen/gen.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGE_OBJECT_BYTES = ESC_MIB,
    /* Of a space that pauses write to. The first touch of a huge page can take milliseconds under a hypervisor. */
    SMALL_PAGES_BYTES = 64 * ESC_MIB,
    STRESS_FULL_COST_BYTES = 8 * ESC_KIB,
    STRESS_EDEN_BYTES = 64 * ESC_KIB,
};

static uint64_t young_used(const esc_gen *gen) {
    return (uint64_t)(gen->spaces.heap.mutator.top - gen->spaces.eden.start) + esc_space_used(gen->survivor);
}

static uint64_t eden_room(const esc_gen *gen) {
    return esc_less(gen->spaces.eden.quota_bytes, (uint64_t)(gen->spaces.heap.mutator.top - gen->spaces.eden_base));
}

/* Under stress the inline path never finds room. */
static void set_limit(esc_gen *gen) {
    esc_mutator *mutator = &gen->spaces.heap.mutator;
    mutator->limit = mutator->top + (gen->spaces.heap.options.stress ? 0 : eden_room(gen));
}

static void empty_space(esc_gen *gen, esc_space *space) {
    /* Pages that were given back are left alone. */
    if (gen->spaces.heap.options.verify && space->touched_bytes)
        memset(space->start, ESC_POISON, esc_space_used(space));
    if (gen->spaces.ages && space != &gen->spaces.eden)
        memset(esc_spaces_age(&gen->spaces, space->start), 0, esc_space_used(space) / ESC_WORD_BYTES);
    space->top = space->start;
}

/* Under stress eden creeps upward, so that a stale reference finds poison and not the next object. */
static void empty_eden(esc_gen *gen) {
    char *top = gen->spaces.eden.top;
    gen->spaces.retired_bytes += esc_space_used(&gen->spaces.eden);
    empty_space(gen, &gen->spaces.eden);
    esc_tenuring_forget(&gen->spaces.heap.tenuring);
    uint64_t creep_bytes = esc_min(STRESS_EDEN_BYTES, esc_less(gen->min_nursery_bytes / 2, ESC_INLINE_MAX_BYTES));
    bool creep = gen->spaces.heap.options.stress && (uint64_t)(top - gen->spaces.eden_base) < creep_bytes;
    gen->spaces.heap.mutator.top = gen->spaces.eden.top = gen->spaces.eden.start = creep ? top : gen->spaces.eden_base;
}

static bool has_survived(const esc_heap *heap, esc_object *object) {
    const esc_gen *gen = (const esc_gen *)heap;
    return esc_header_is_forwarded(object->header) ||
           esc_spaces_is_marked(gen->spaces.blocks, esc_spaces_word(&gen->spaces, (char *)object));
}

/* A larger nursery is the better cure for survival, so sites are pretenured only once it is full and large. */
static void learn_survival(esc_gen *gen) {
    bool is_full = esc_space_used(&gen->spaces.eden) > gen->spaces.eden.quota_bytes / 2;
    if (is_full && gen->wanted_nursery_bytes >= esc_min(gen->max_nursery_bytes, ESC_LARGE_NURSERY_BYTES))
        esc_tenuring_learn(&gen->spaces.heap, has_survived);
}

/* A nursery is more than large only when pauses are long anyway, and then misses in the TLB cost more. */
static void settle_page_size(esc_gen *gen) {
    esc_spaces *spaces = &gen->spaces;
    if (gen->is_all_huge || gen->wanted_nursery_bytes <= ESC_LARGE_NURSERY_BYTES) return;
    esc_pages_prefer_huge(spaces->old.start, (uint64_t)(spaces->eden_base - spaces->old.start), true);
    gen->is_all_huge = true;
}

static bool collect_young(esc_gen *gen, esc_gc_event *event) {
    uint64_t old_before = esc_space_used(&gen->spaces.old), allocated = esc_space_used(&gen->spaces.eden);
    bool complete = esc_spaces_scavenge(&gen->spaces, gen->spare, &event->detail);
    esc_gen_note_touched(gen);
    event->detail.copied_bytes = esc_space_used(gen->spare) + esc_space_used(&gen->spaces.old) - old_before;
    if (!complete) return false;
    event->detail.has_ages = true;
    event->detail.tenure = (uint32_t)gen->spaces.heap.options.tenure;
    event->promoted_bytes = (int64_t)(esc_space_used(&gen->spaces.old) - old_before);
    event->survived_bytes = (int64_t)event->detail.copied_bytes;
    learn_survival(gen);

    esc_space *emptied = gen->survivor;
    gen->survivor = gen->spare;
    gen->spare = emptied;
    empty_space(gen, emptied);
    empty_eden(gen);
    esc_gen_size_after_young(gen, allocated, (uint64_t)event->survived_bytes);
    settle_page_size(gen);
    return true;
}

/* `promoted_early` is what a failed scavenge had already moved to old space. */
static void collect_full(esc_gen *gen, esc_gc_event *event, bool after_failed_scavenge, uint64_t promoted_early) {
    char *old_top = gen->spaces.old.top;
    esc_spaces_mark(&gen->spaces, after_failed_scavenge);
    learn_survival(gen);
    event->survived_bytes = event->promoted_bytes =
        (int64_t)(esc_spaces_compact(&gen->spaces, &event->detail.copied_bytes) + promoted_early);
    if (gen->spaces.heap.options.verify && gen->spaces.old.top < old_top)
        memset(gen->spaces.old.top, ESC_POISON, (size_t)(old_top - gen->spaces.old.top));
    empty_space(gen, gen->survivor);
    empty_space(gen, gen->spare);
    empty_eden(gen);
    esc_gen_note_touched(gen);
}

/* Old space's capacity is how far it may grow before a full collection. */
static esc_generations generations(const esc_gen *gen) {
    const esc_spaces *spaces = &gen->spaces;
    uint64_t old_bytes = esc_space_used(&spaces->old);
    return (esc_generations){{esc_space_used(&spaces->eden), spaces->eden.quota_bytes},
                             {esc_space_used(gen->survivor), gen->survivor->quota_bytes},
                             {old_bytes, esc_max(old_bytes, esc_min(gen->full_at_bytes, spaces->old.quota_bytes))}};
}

/* One pause, which leaves room in old space for `large_bytes` if it can. Verification is not part of it. */
static esc_status pause_for(esc_gen *gen, esc_gc_kind kind, const char *cause, uint64_t large_bytes, esc_error *err) {
    esc_heap *heap = &gen->spaces.heap;
    uint64_t old_before = esc_space_used(&gen->spaces.old);
    bool verify_whole = !heap->options.stress || kind == ESC_GC_FULL || old_before <= STRESS_FULL_COST_BYTES;
    gen->spaces.eden.top = heap->mutator.top;
    if (heap->options.verify && esc_gen_verify(gen, verify_whole, "before", err) != ESC_OK) return ESC_E_TRAP;

    esc_gc_event event = {.kind = kind, .cause = cause};
    event.detail =
        (esc_gc_detail){true, generations(gen), .dirty_cards = ESC_UNMEASURED, .remembered_slots = ESC_UNMEASURED};
    event.start_ns = esc_heap_start_pause(heap);
    event.young_before_bytes = (int64_t)young_used(gen);
    event.before_bytes = (int64_t)old_before + event.young_before_bytes;
    esc_gen_note_touched(gen);
    if (kind == ESC_GC_FULL) {
        collect_full(gen, &event, false, 0);
    } else if (!collect_young(gen, &event)) {
        event.kind = ESC_GC_FULL;
        event.cause = "Promotion Failure";
        collect_full(gen, &event, true, esc_space_used(&gen->spaces.old) - old_before);
    }
    esc_gen_share_out(gen, large_bytes);
    if (event.kind == ESC_GC_FULL) esc_gen_size_after_full(gen, large_bytes);
    gen->full_collections += event.kind == ESC_GC_FULL;
    gen->placed_bytes += (uint64_t)event.promoted_bytes;
    set_limit(gen);
    event.after_bytes = (int64_t)(esc_space_used(&gen->spaces.old) + young_used(gen));
    event.capacity_bytes = (int64_t)esc_gen_footprint(gen);
    event.detail.after = generations(gen);
    esc_heap_end_pause(heap, &event);
    return heap->options.verify ? esc_gen_verify(gen, verify_whole, "after", err) : ESC_OK;
}

static bool is_large(const esc_gen *gen, uint64_t bytes) {
    return bytes > esc_max(ESC_INLINE_MAX_BYTES, esc_min(LARGE_OBJECT_BYTES, gen->spaces.eden.quota_bytes / 2));
}

static bool has_room(const esc_gen *gen, uint64_t bytes, bool large) {
    if (!large) return bytes <= eden_room(gen);
    return esc_space_used(&gen->spaces.old) + bytes <= esc_min(gen->spaces.old.quota_bytes, gen->full_at_bytes);
}

static esc_status make_room(esc_gen *gen, uint64_t bytes, esc_error *err) {
    esc_status status = ESC_OK;
    if (!is_large(gen, bytes) && !has_room(gen, bytes, false) &&
        esc_space_used(&gen->spaces.old) <= gen->full_at_bytes) {
        status = pause_for(gen, ESC_GC_YOUNG, "Allocation Failure", 0, err);
    }
    bool large = is_large(gen, bytes);
    if (status != ESC_OK || has_room(gen, bytes, large)) return status;
    status = pause_for(gen, ESC_GC_FULL, large ? "Large Allocation" : "Allocation Failure", bytes, err);
    if (status != ESC_OK || has_room(gen, bytes, is_large(gen, bytes))) return status;
    return esc_heap_exhausted(&gen->spaces.heap, bytes, esc_space_used(&gen->spaces.old), err);
}

static void *take_old(esc_gen *gen, uint64_t bytes, esc_contents contents) {
    char *memory = gen->spaces.old.top;
    uint64_t written = esc_less(gen->spaces.old.touched_bytes, esc_space_used(&gen->spaces.old));
    if (!contents.is_filled) memset(memory, 0, esc_min(bytes, written));
    esc_prefetch_after(memory, bytes);
    esc_spaces_note_old_object(&gen->spaces, memory, bytes);
    gen->spaces.old.top += bytes;
    gen->spaces.old.touched_bytes = esc_max(gen->spaces.old.touched_bytes, esc_space_used(&gen->spaces.old));
    gen->spaces.retired_bytes += bytes;
    gen->placed_bytes += bytes;
    return memory;
}

static void *take_young(esc_gen *gen, uint64_t bytes, esc_contents contents) {
    char *memory = gen->spaces.heap.mutator.top;
    gen->spaces.heap.mutator.top += bytes;
    set_limit(gen);
    return contents.is_filled ? memory : memset(memory, 0, bytes);
}

static esc_status gen_allocate(esc_heap *heap, uint64_t bytes, esc_contents contents, void **memory, esc_error *err) {
    esc_gen *gen = (esc_gen *)heap;
    esc_status status = ESC_OK;
    if (heap->options.stress) {
        bool full = esc_heap_stress_affords(heap, esc_space_used(&gen->spaces.old) + STRESS_FULL_COST_BYTES);
        status = pause_for(gen, full ? ESC_GC_FULL : ESC_GC_YOUNG, "Stress", 0, err);
    }
    if (status == ESC_OK) status = make_room(gen, bytes, err);
    if (status == ESC_OK)
        *memory = is_large(gen, bytes) ? take_old(gen, bytes, contents) : take_young(gen, bytes, contents);
    return status;
}

static esc_status gen_allocate_old(esc_heap *heap, uint64_t bytes, esc_contents contents, void **memory,
                                   esc_error *err) {
    esc_gen *gen = (esc_gen *)heap;
    if (!has_room(gen, bytes, true)) {
        /* The nursery grew for objects that now pass it by, so old space has more use for the room. */
        gen->wanted_nursery_bytes = esc_min(gen->wanted_nursery_bytes, ESC_LARGE_NURSERY_BYTES);
        esc_status status = pause_for(gen, ESC_GC_FULL, "Large Allocation", bytes, err);
        if (status != ESC_OK) return status;
    }
    if (heap->options.stress || !has_room(gen, bytes, true)) return gen_allocate(heap, bytes, contents, memory, err);
    *memory = take_old(gen, bytes, contents);
    return ESC_OK;
}

static esc_status gen_collect(esc_heap *heap, esc_gc_kind kind, esc_error *err) {
    return pause_for((esc_gen *)heap, kind == ESC_GC_FULL ? ESC_GC_FULL : ESC_GC_YOUNG, "Requested", 0, err);
}

static esc_heap_stats gen_measure(const esc_heap *heap) {
    const esc_gen *gen = (const esc_gen *)heap;
    uint64_t footprint = esc_gen_footprint(gen);
    return (esc_heap_stats){
        .allocated_bytes = gen->spaces.retired_bytes + (uint64_t)(heap->mutator.top - gen->spaces.eden.start),
        .used_bytes = esc_space_used(&gen->spaces.old) + young_used(gen),
        .footprint_bytes = footprint,
        .peak_footprint_bytes = esc_max(footprint, gen->spaces.peak_footprint_bytes),
        .nursery_bytes = gen->spaces.eden.quota_bytes,
        .until_collection_bytes = eden_room(gen),
        .old = {gen->placed_bytes, esc_less(gen->full_at_bytes, esc_space_used(&gen->spaces.old)),
                gen->full_collections, gen->full_collections},
    };
}

static esc_status gen_open(esc_heap *heap, esc_error *err) {
    esc_gen *gen = (esc_gen *)heap;
    esc_status status = esc_gen_size_initially(gen, err);
    if (status != ESC_OK) return status;

    esc_space *const all[] = {&gen->spaces.old, &gen->spaces.survivors[0], &gen->spaces.survivors[1],
                              &gen->spaces.eden};
    uint64_t survivor_bytes = esc_spaces_reservation_for(gen->max_nursery_bytes / 4);
    const uint64_t sizes[] = {esc_spaces_reservation_for(gen->usable_bytes), survivor_bytes, survivor_bytes,
                              esc_spaces_reservation_for(gen->max_nursery_bytes)};
    uint64_t total = sizes[0] + sizes[1] + sizes[2] + sizes[3];
    status = esc_spaces_reserve(&gen->spaces, total, err);
    if (status != ESC_OK) return status;

    char *start = gen->spaces.old.start;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; start += sizes[i++]) {
        all[i]->start = all[i]->top = start;
        bool is_all_huge = all[i] == &gen->spaces.eden && gen->max_nursery_bytes >= ESC_MIB;
        uint64_t small = is_all_huge ? 0 : esc_min(SMALL_PAGES_BYTES, sizes[i]);
        esc_pages_prefer_huge(start + small, sizes[i] - small, true);
    }
    if (heap->options.tenure > 1) gen->spaces.ages = esc_checked(calloc(2 * survivor_bytes / ESC_WORD_BYTES, 1));
    gen->survivor = &gen->spaces.survivors[0];
    gen->spare = &gen->spaces.survivors[1];
    heap->mutator.top = gen->spaces.eden_base = gen->spaces.eden.start;
    heap->mutator.barrier.kind = ESC_BARRIER_CARDS;
    heap->mutator.barrier.old = (esc_range){(uintptr_t)gen->spaces.old.start, sizes[0]};
    heap->mutator.barrier.young = (esc_range){(uintptr_t)gen->spaces.survivors[0].start, total - sizes[0]};
    esc_gen_share_out(gen, 0);
    esc_gen_size_after_full(gen, 0);
    set_limit(gen);
    return ESC_OK;
}

static esc_status gen_resize(esc_heap *heap, esc_error *err) {
    esc_gen *gen = (esc_gen *)heap;
    uint64_t reserved_bytes = gen->max_nursery_bytes;
    esc_status status = esc_gen_size_initially(gen, err);
    if (status != ESC_OK) return status;
    if (gen->max_nursery_bytes > reserved_bytes) return esc_spaces_refuse_nursery(&heap->options, reserved_bytes, err);
    esc_spaces_trim(&gen->spaces, &gen->spaces.eden, 0);
    esc_spaces_trim(&gen->spaces, gen->survivor, 0);
    esc_spaces_trim(&gen->spaces, gen->spare, 0);
    if (!esc_gen_share_out(gen, 0)) return esc_heap_exhausted(heap, 0, esc_space_used(&gen->spaces.old), err);
    esc_gen_size_after_full(gen, 0);
    esc_spaces_start_afresh(&gen->spaces);
    set_limit(gen);
    return ESC_OK;
}

const esc_collector esc_collector_gen = {sizeof(esc_gen),  gen_open,    esc_spaces_close,
                                         gen_allocate,     gen_collect, gen_measure,
                                         gen_allocate_old, NULL,        gen_resize};
