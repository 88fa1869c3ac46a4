/* gc/gen/sizing.c: how large each space may be, and when a collection is a full one.
 * Every decision is made from counts of bytes, so a run repeats exactly.
 * Invariant: the pages that the spaces hold or may come to hold, with their side tables, fit in --heap. */
#include "gc/gen/gen.h"

#include <inttypes.h>

enum {
    /* Mark blocks take 1/32 of what they cover, and cards and card starts 1/128 each: under 1/21 in all. */
    TABLES_SHARE = 21,
    SMALL_NURSERY_BYTES = 4 * ESC_MIB,
    LARGE_NURSERY_BYTES = 128 * ESC_MIB,
    /* With less than 1/64 of the heap free, nearly all time would go to full collections: that is a full heap. */
    LAST_FREE_SHARE = 64,
    SURVIVOR_SHARE = 4,
    LEAP_ABOVE_SURVIVAL = 4,     /* 1/4 */
    GROW_ABOVE_SURVIVAL = 32,    /* 1/32 */
    SHRINK_BELOW_SURVIVAL = 512, /* 1/512 */
    WINDOW_NURSERIES = 4,
    MIN_OLD_GROWTH_BYTES = 32 * ESC_MIB,
};

uint64_t esc_gen_usable_bytes(const esc_heap_options *options) {
    return options->heap_bytes / (TABLES_SHARE + 1) * TABLES_SHARE;
}

uint64_t esc_gen_with_tables(uint64_t space_bytes) { return space_bytes + space_bytes / TABLES_SHARE; }

static char *base_of(const esc_gen *gen, const esc_space *space) {
    return space == &gen->eden ? gen->eden_base : space->start;
}

static uint64_t touched(const esc_gen *gen, const esc_space *space, const char *top) {
    return esc_max(space->touched_bytes, (uint64_t)(top - base_of(gen, space)));
}

uint64_t esc_gen_footprint(const esc_gen *gen) {
    uint64_t bytes = touched(gen, &gen->old, gen->old.top) + touched(gen, &gen->eden, gen->heap.mutator.top) +
                     touched(gen, gen->survivor, gen->survivor->top) + touched(gen, gen->spare, gen->spare->top);
    return esc_gen_with_tables(bytes);
}

void esc_gen_note_touched(esc_gen *gen) {
    esc_space *const spaces[] = {&gen->old, gen->survivor, gen->spare, &gen->eden};
    for (size_t i = 0; i < sizeof spaces / sizeof(esc_space *); i++)
        spaces[i]->touched_bytes = touched(gen, spaces[i], spaces[i]->top);
    gen->peak_footprint_bytes = esc_max(gen->peak_footprint_bytes, esc_gen_footprint(gen));
}

void esc_gen_trim(esc_gen *gen, esc_space *space, uint64_t kept_bytes) {
    if (space->touched_bytes <= kept_bytes) return;
    char *from = base_of(gen, space) + kept_bytes;
    uint64_t bytes = space->touched_bytes - kept_bytes;
    esc_pages_release(from, bytes);
    space->touched_bytes = kept_bytes;

    uint64_t offset = esc_align((uint64_t)(from - gen->old.start), ESC_BLOCK_BYTES);
    esc_pages_release(gen->blocks + offset / ESC_BLOCK_BYTES, bytes / ESC_BLOCK_BYTES * sizeof(esc_mark_block));
    esc_pages_release(gen->heap.mutator.barrier.cards + offset / ESC_CARD_BYTES, bytes / ESC_CARD_BYTES);
    esc_pages_release(gen->card_starts + offset / ESC_CARD_BYTES, bytes / ESC_CARD_BYTES);
}

static void trim_young(esc_gen *gen) {
    esc_gen_trim(gen, &gen->eden, gen->eden.quota_bytes);
    esc_gen_trim(gen, gen->survivor, gen->survivor->quota_bytes);
    esc_gen_trim(gen, gen->spare, gen->spare->quota_bytes);
}

static uint64_t claim(const esc_space *space) { return esc_max(space->touched_bytes, space->quota_bytes); }

bool esc_gen_share_out(esc_gen *gen, uint64_t large_bytes) {
    uint64_t old_bytes = esc_space_used(&gen->old), survivor_bytes = esc_space_used(gen->survivor);
    uint64_t taken = old_bytes + survivor_bytes + large_bytes;
    bool fits = taken + gen->min_nursery_bytes <= gen->usable_bytes;
    uint64_t free_bytes = esc_less(gen->usable_bytes, fits ? taken : taken - large_bytes);

    uint64_t nursery = esc_max(gen->min_nursery_bytes, esc_min(gen->wanted_nursery_bytes, free_bytes / 2));
    nursery = nursery > free_bytes ? 0 : nursery / ESC_WORD_BYTES * ESC_WORD_BYTES;
    gen->eden.quota_bytes = nursery;
    gen->spare->quota_bytes = esc_min(nursery, free_bytes - nursery) / SURVIVOR_SHARE;
    gen->survivor->quota_bytes = esc_max(gen->spare->quota_bytes, survivor_bytes);

    /* Pages that a larger nursery left behind are kept, as faulting them in again is dear, until old space needs them.
     */
    uint64_t old_need = old_bytes + large_bytes + survivor_bytes + nursery;
    if (old_need + claim(&gen->eden) + claim(gen->survivor) + claim(gen->spare) > gen->usable_bytes) trim_young(gen);
    uint64_t young_claim = claim(&gen->eden) + claim(gen->survivor) + claim(gen->spare);
    gen->old.quota_bytes = esc_max(old_bytes, esc_less(gen->usable_bytes, young_claim));
    esc_gen_trim(gen, &gen->old, gen->old.quota_bytes);
    return fits;
}

/* A small nursery stays in the cache, and a large one gives objects time to die. It grows at once when survival is
 * high, and shrinks only after survival has been low for a while. */
void esc_gen_size_after_young(esc_gen *gen, uint64_t allocated_bytes, uint64_t survived_bytes) {
    uint64_t nursery = gen->eden.quota_bytes;
    gen->window_allocated_bytes += allocated_bytes;
    gen->window_survived_bytes += survived_bytes;
    if (survived_bytes > nursery / GROW_ABOVE_SURVIVAL)
        gen->wanted_nursery_bytes =
            esc_min((survived_bytes > nursery / LEAP_ABOVE_SURVIVAL ? 4 : 2) * nursery, gen->max_nursery_bytes);
    else if (gen->window_allocated_bytes < WINDOW_NURSERIES * nursery)
        return;
    else if (gen->window_survived_bytes < gen->window_allocated_bytes / SHRINK_BELOW_SURVIVAL)
        gen->wanted_nursery_bytes = esc_max(nursery / 2, esc_min(SMALL_NURSERY_BYTES, gen->max_nursery_bytes));
    gen->window_allocated_bytes = gen->window_survived_bytes = 0;
}

/* Old space may double before the next full collection, but takes at most half of what is free. */
void esc_gen_size_after_full(esc_gen *gen, uint64_t large_bytes) {
    uint64_t live = esc_space_used(&gen->old);
    if (live + large_bytes <= gen->usable_bytes) live += large_bytes;
    uint64_t free_bytes = esc_less(gen->usable_bytes, live + gen->min_nursery_bytes);
    gen->full_at_bytes = live + esc_min(esc_max(live, MIN_OLD_GROWTH_BYTES), free_bytes / 2);
    esc_gen_trim(gen, &gen->old, gen->full_at_bytes);
    trim_young(gen);
}

esc_status esc_gen_refuse_nursery(const esc_heap_options *options, uint64_t most_bytes, esc_error *err) {
    return esc_fail(err, ESC_E_INPUT,
                    "--nursery must be between %d and %" PRIu64 " bytes to fit in a --heap of %" PRIu64
                    ", not %" PRIu64,
                    ESC_INLINE_MAX_BYTES, most_bytes, options->heap_bytes, options->nursery_bytes);
}

esc_status esc_gen_size_initially(esc_gen *gen, esc_error *err) {
    const esc_heap_options *options = &gen->heap.options;
    uint64_t usable = esc_gen_usable_bytes(options);
    gen->usable_bytes = usable;
    if (options->nursery_bytes) {
        if (options->nursery_bytes < ESC_INLINE_MAX_BYTES || options->nursery_bytes > usable)
            return esc_gen_refuse_nursery(options, usable, err);
        gen->min_nursery_bytes = gen->max_nursery_bytes = options->nursery_bytes;
    } else {
        gen->min_nursery_bytes = esc_max(ESC_INLINE_MAX_BYTES, esc_min(usable / LAST_FREE_SHARE, SMALL_NURSERY_BYTES));
        gen->max_nursery_bytes = esc_min(usable / 2, LARGE_NURSERY_BYTES);
    }
    gen->wanted_nursery_bytes = esc_min(SMALL_NURSERY_BYTES, gen->max_nursery_bytes);
    return ESC_OK;
}
