/* gc/gen/gen.c: the generational collector's allocation slow path, and the course of a pause.
 * Address space is reserved for the worst case, so a compaction always has somewhere to put what is live; whether
 * that leaves room within --heap is settled afterwards. */
#include "gc/gen/gen.h"

#include <string.h>

enum {
    LARGE_OBJECT_BYTES = ESC_MIB,
    /* Of a space that pauses write to. The first touch of a huge page can take milliseconds under a hypervisor. */
    SMALL_PAGES_BYTES = 64 * ESC_MIB,
    STRESS_FULL_COST_BYTES = 8 * ESC_KIB,
    STRESS_EDEN_BYTES = 64 * ESC_KIB,
};

static uint64_t young_used(const esc_gen *gen) {
    return (uint64_t)(gen->heap.mutator.top - gen->eden.start) + esc_space_used(gen->survivor);
}

static uint64_t eden_room(const esc_gen *gen) {
    return esc_less(gen->eden.quota_bytes, (uint64_t)(gen->heap.mutator.top - gen->eden_base));
}

/* Under stress the inline path never finds room. */
static void set_limit(esc_gen *gen) {
    esc_mutator *mutator = &gen->heap.mutator;
    mutator->limit = mutator->top + (gen->heap.options.stress ? 0 : eden_room(gen));
}

static void empty_space(esc_gen *gen, esc_space *space) {
    /* Pages that were given back are left alone. */
    if (gen->heap.options.verify && space->touched_bytes) memset(space->start, ESC_POISON, esc_space_used(space));
    space->top = space->start;
}

/* Under stress eden creeps upward, so that a stale reference finds poison and not the next object. */
static void empty_eden(esc_gen *gen) {
    char *top = gen->eden.top;
    gen->retired_bytes += esc_space_used(&gen->eden);
    empty_space(gen, &gen->eden);
    esc_tenuring_forget(&gen->heap.tenuring);
    uint64_t creep_bytes = esc_min(STRESS_EDEN_BYTES, esc_less(gen->min_nursery_bytes / 2, ESC_INLINE_MAX_BYTES));
    bool creep = gen->heap.options.stress && (uint64_t)(top - gen->eden_base) < creep_bytes;
    gen->heap.mutator.top = gen->eden.top = gen->eden.start = creep ? top : gen->eden_base;
}

static bool has_survived(const esc_heap *heap, esc_object *object) {
    const esc_gen *gen = (const esc_gen *)heap;
    return esc_header_is_forwarded(object->header) || esc_gen_is_marked(gen->blocks, esc_gen_word(gen, (char *)object));
}

/* A larger nursery is the better cure for survival, so sites are pretenured only once it is full and at its largest. */
static void learn_survival(esc_gen *gen) {
    bool is_full = esc_space_used(&gen->eden) > gen->eden.quota_bytes / 2;
    if (is_full && gen->wanted_nursery_bytes == gen->max_nursery_bytes) esc_tenuring_learn(&gen->heap, has_survived);
}

static bool collect_young(esc_gen *gen, esc_gc_event *event) {
    uint64_t old_before = esc_space_used(&gen->old), allocated = esc_space_used(&gen->eden);
    bool complete = esc_gen_scavenge(gen);
    esc_gen_note_touched(gen);
    if (!complete) return false;
    event->promoted_bytes = (int64_t)(esc_space_used(&gen->old) - old_before);
    event->survived_bytes = (int64_t)esc_space_used(gen->spare) + event->promoted_bytes;
    learn_survival(gen);

    esc_space *emptied = gen->survivor;
    gen->survivor = gen->spare;
    gen->spare = emptied;
    empty_space(gen, emptied);
    empty_eden(gen);
    esc_gen_size_after_young(gen, allocated, (uint64_t)event->survived_bytes);
    return true;
}

/* `promoted_early` is what a failed scavenge had already moved to old space. */
static void collect_full(esc_gen *gen, esc_gc_event *event, bool after_failed_scavenge, uint64_t promoted_early) {
    char *old_top = gen->old.top;
    esc_gen_mark(gen, after_failed_scavenge);
    learn_survival(gen);
    event->survived_bytes = event->promoted_bytes = (int64_t)(esc_gen_compact(gen) + promoted_early);
    if (gen->heap.options.verify && gen->old.top < old_top)
        memset(gen->old.top, ESC_POISON, (size_t)(old_top - gen->old.top));
    empty_space(gen, gen->survivor);
    empty_space(gen, gen->spare);
    empty_eden(gen);
    esc_gen_note_touched(gen);
}

/* One pause, which leaves room in old space for `large_bytes` if it can. Verification is not part of it. */
static esc_status pause_for(esc_gen *gen, esc_gc_kind kind, const char *cause, uint64_t large_bytes, esc_error *err) {
    esc_heap *heap = &gen->heap;
    uint64_t old_before = esc_space_used(&gen->old);
    bool verify_whole = !heap->options.stress || kind == ESC_GC_FULL || old_before <= STRESS_FULL_COST_BYTES;
    gen->eden.top = heap->mutator.top;
    if (heap->options.verify && esc_gen_verify(gen, verify_whole, "before", err) != ESC_OK) return ESC_E_TRAP;

    esc_gc_event event = {.kind = kind, .cause = cause, .start_ns = esc_clock_ns()};
    event.young_before_bytes = (int64_t)young_used(gen);
    event.before_bytes = (int64_t)old_before + event.young_before_bytes;
    esc_gen_note_touched(gen);
    if (kind == ESC_GC_FULL) {
        collect_full(gen, &event, false, 0);
    } else if (!collect_young(gen, &event)) {
        event.kind = ESC_GC_FULL;
        event.cause = "Promotion Failure";
        collect_full(gen, &event, true, esc_space_used(&gen->old) - old_before);
    }
    esc_gen_share_out(gen, large_bytes);
    if (event.kind == ESC_GC_FULL) esc_gen_size_after_full(gen, large_bytes);
    gen->full_collections += event.kind == ESC_GC_FULL;
    gen->placed_bytes += (uint64_t)event.promoted_bytes;
    set_limit(gen);
    event.after_bytes = (int64_t)(esc_space_used(&gen->old) + young_used(gen));
    event.capacity_bytes = (int64_t)esc_gen_footprint(gen);
    event.pause_ns = esc_clock_ns() - event.start_ns;

    esc_heap_announce(heap, &event);
    return heap->options.verify ? esc_gen_verify(gen, verify_whole, "after", err) : ESC_OK;
}

static bool is_large(const esc_gen *gen, uint64_t bytes) {
    return bytes > esc_max(ESC_INLINE_MAX_BYTES, esc_min(LARGE_OBJECT_BYTES, gen->eden.quota_bytes / 2));
}

static bool has_room(const esc_gen *gen, uint64_t bytes, bool large) {
    if (!large) return bytes <= eden_room(gen);
    return esc_space_used(&gen->old) + bytes <= esc_min(gen->old.quota_bytes, gen->full_at_bytes);
}

static esc_status make_room(esc_gen *gen, uint64_t bytes, esc_error *err) {
    esc_status status = ESC_OK;
    if (!is_large(gen, bytes) && !has_room(gen, bytes, false) && esc_space_used(&gen->old) <= gen->full_at_bytes) {
        status = pause_for(gen, ESC_GC_YOUNG, "Allocation Failure", 0, err);
    }
    bool large = is_large(gen, bytes);
    if (status != ESC_OK || has_room(gen, bytes, large)) return status;
    status = pause_for(gen, ESC_GC_FULL, large ? "Large Allocation" : "Allocation Failure", bytes, err);
    if (status != ESC_OK || has_room(gen, bytes, is_large(gen, bytes))) return status;
    return esc_heap_exhausted(&gen->heap, bytes, esc_space_used(&gen->old), err);
}

static void *take_old(esc_gen *gen, uint64_t bytes) {
    char *memory = gen->old.top;
    uint64_t written = esc_less(gen->old.touched_bytes, esc_space_used(&gen->old));
    memset(memory, 0, esc_min(bytes, written));
    esc_prefetch_after(memory, bytes);
    esc_gen_note_old_object(gen, memory, bytes);
    gen->old.top += bytes;
    gen->old.touched_bytes = esc_max(gen->old.touched_bytes, esc_space_used(&gen->old));
    gen->retired_bytes += bytes;
    gen->placed_bytes += bytes;
    return memory;
}

static void *take_young(esc_gen *gen, uint64_t bytes) {
    char *memory = gen->heap.mutator.top;
    gen->heap.mutator.top += bytes;
    set_limit(gen);
    return memset(memory, 0, bytes);
}

static esc_status gen_allocate(esc_heap *heap, uint64_t bytes, bool has_refs, void **memory, esc_error *err) {
    (void)has_refs;
    esc_gen *gen = (esc_gen *)heap;
    esc_status status = ESC_OK;
    if (heap->options.stress) {
        bool full = esc_heap_stress_affords(heap, esc_space_used(&gen->old) + STRESS_FULL_COST_BYTES);
        status = pause_for(gen, full ? ESC_GC_FULL : ESC_GC_YOUNG, "Stress", 0, err);
    }
    if (status == ESC_OK) status = make_room(gen, bytes, err);
    if (status == ESC_OK) *memory = is_large(gen, bytes) ? take_old(gen, bytes) : take_young(gen, bytes);
    return status;
}

static esc_status gen_allocate_old(esc_heap *heap, uint64_t bytes, void **memory, esc_error *err) {
    esc_gen *gen = (esc_gen *)heap;
    esc_status status =
        has_room(gen, bytes, true) ? ESC_OK : pause_for(gen, ESC_GC_FULL, "Large Allocation", bytes, err);
    if (status != ESC_OK) return status;
    if (heap->options.stress || !has_room(gen, bytes, true)) return gen_allocate(heap, bytes, true, memory, err);
    *memory = take_old(gen, bytes);
    return ESC_OK;
}

static esc_status gen_collect(esc_heap *heap, esc_gc_kind kind, esc_error *err) {
    return pause_for((esc_gen *)heap, kind == ESC_GC_FULL ? ESC_GC_FULL : ESC_GC_YOUNG, "Requested", 0, err);
}

static esc_heap_stats gen_measure(const esc_heap *heap) {
    const esc_gen *gen = (const esc_gen *)heap;
    uint64_t footprint = esc_gen_footprint(gen);
    return (esc_heap_stats){
        .allocated_bytes = gen->retired_bytes + (uint64_t)(heap->mutator.top - gen->eden.start),
        .used_bytes = esc_space_used(&gen->old) + young_used(gen),
        .footprint_bytes = footprint,
        .peak_footprint_bytes = esc_max(footprint, gen->peak_footprint_bytes),
        .nursery_bytes = gen->eden.quota_bytes,
        .until_collection_bytes = eden_room(gen),
        .old = {gen->placed_bytes, esc_less(gen->full_at_bytes, esc_space_used(&gen->old)), gen->full_collections,
                gen->full_collections},
    };
}

uint64_t esc_gen_reservation_for(uint64_t space_bytes) {
    return esc_align(space_bytes + ESC_BLOCK_BYTES, ESC_GRAIN_BYTES);
}

esc_status esc_gen_reserve(esc_gen *gen, uint64_t bytes, esc_error *err) {
    esc_status status = esc_heap_reserve(&gen->heap, bytes, &gen->old.start, err);
    if (status != ESC_OK) return status;
    gen->old.top = gen->old.start;

    uint64_t blocks_bytes = bytes / ESC_BLOCK_BYTES * sizeof(esc_mark_block), cards = bytes / ESC_CARD_BYTES;
    gen->tables_bytes = blocks_bytes + 2 * cards + cards / ESC_GROUP_CARDS;
    gen->tables = esc_pages_map(gen->tables_bytes);
    if (!gen->tables) return esc_fail(err, ESC_E_INPUT, "cannot reserve the heap's side tables; try a smaller --heap");
    gen->blocks = (esc_mark_block *)gen->tables;
    gen->card_starts = (uint8_t *)gen->tables + blocks_bytes;
    gen->heap.mutator.barrier.cards = gen->card_starts + cards;
    gen->heap.mutator.barrier.card_groups = gen->heap.mutator.barrier.cards + cards;
    return ESC_OK;
}

static esc_status gen_open(esc_heap *heap, esc_error *err) {
    esc_gen *gen = (esc_gen *)heap;
    esc_status status = esc_gen_size_initially(gen, err);
    if (status != ESC_OK) return status;

    esc_space *const spaces[] = {&gen->old, &gen->survivors[0], &gen->survivors[1], &gen->eden};
    uint64_t survivor_bytes = esc_gen_reservation_for(gen->max_nursery_bytes / 4);
    const uint64_t sizes[] = {esc_gen_reservation_for(gen->usable_bytes), survivor_bytes, survivor_bytes,
                              esc_gen_reservation_for(gen->max_nursery_bytes)};
    uint64_t total = sizes[0] + sizes[1] + sizes[2] + sizes[3];
    status = esc_gen_reserve(gen, total, err);
    if (status != ESC_OK) return status;

    char *start = gen->old.start;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; start += sizes[i++]) {
        spaces[i]->start = spaces[i]->top = start;
        bool is_all_huge = spaces[i] == &gen->eden && gen->max_nursery_bytes >= ESC_MIB;
        uint64_t small = is_all_huge ? 0 : esc_min(SMALL_PAGES_BYTES, sizes[i]);
        esc_pages_prefer_huge(start + small, sizes[i] - small, true);
    }
    gen->survivor = &gen->survivors[0];
    gen->spare = &gen->survivors[1];
    heap->mutator.top = gen->eden_base = gen->eden.start;
    heap->mutator.barrier.kind = ESC_BARRIER_CARDS;
    heap->mutator.barrier.old = (esc_range){(uintptr_t)gen->old.start, sizes[0]};
    heap->mutator.barrier.young = (esc_range){(uintptr_t)gen->survivors[0].start, total - sizes[0]};
    esc_gen_share_out(gen, 0);
    esc_gen_size_after_full(gen, 0);
    set_limit(gen);
    return ESC_OK;
}

void esc_gen_close(esc_heap *heap) {
    esc_gen *gen = (esc_gen *)heap;
    esc_pages_unmap(gen->tables, gen->tables_bytes);
}

const esc_collector esc_collector_gen = {sizeof(esc_gen), gen_open,    esc_gen_close,   gen_allocate,
                                         gen_collect,     gen_measure, gen_allocate_old};
