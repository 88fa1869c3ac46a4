/* gc/space/compact.c: sliding compaction, in one pass over the live objects.
 * Invariant: objects keep their order, so one's new address is its block's target plus the marked words before it in
 * that block. That needs nothing from the object, so slots are updated and objects moved together. */
#include "gc/census.h"
#include "gc/space/space.h"

#include <string.h>

enum { SPACES = 4, RELEASE_STEP_BYTES = ESC_GRAIN_BYTES };

typedef struct {
    char *start;
    char *moving_start; /* nothing below this is dead, so nothing there moves */
    const esc_mark_block *blocks;
} forwarder;

ESC_INLINE char *new_address(forwarder f, const char *object) {
    uint64_t word = (uint64_t)(object - f.start) / ESC_WORD_BYTES;
    const esc_mark_block *block = &f.blocks[word / ESC_BLOCK_WORDS];
    uint64_t before = block->marks & ((UINT64_C(1) << word % ESC_BLOCK_WORDS) - 1);
    return block->target + (size_t)__builtin_popcountll(before) * ESC_WORD_BYTES;
}

static esc_object *visit_root(void *context, esc_object *object) {
    const forwarder *f = context;
    return (char *)object < f->moving_start ? object : (esc_object *)new_address(*f, (char *)object);
}

static char *forward_if_marked(void *context, char *object) {
    const forwarder *f = context;
    if (!esc_spaces_is_marked(f->blocks, (uint64_t)(object - f->start) / ESC_WORD_BYTES)) return NULL;
    return object < f->moving_start ? object : new_address(*f, object);
}

/* The first word from `word` on whose mark differs from `skipped` (no bits or all), or else `end`. */
ESC_INLINE uint64_t skip_words(const esc_mark_block *blocks, uint64_t word, uint64_t end, uint64_t skipped) {
    for (; word < end; word = (word / ESC_BLOCK_WORDS + 1) * ESC_BLOCK_WORDS) {
        uint64_t others = (blocks[word / ESC_BLOCK_WORDS].marks ^ skipped) >> word % ESC_BLOCK_WORDS;
        if (others) return word + (uint64_t)__builtin_ctzll(others);
    }
    return end;
}

/* Returns the target after the space's last live object. */
static char *assign_targets(esc_spaces *spaces, const esc_space *space, char *target) {
    uint64_t end = esc_spaces_word(spaces, space->top);
    for (uint64_t i = esc_spaces_word(spaces, space->start) / ESC_BLOCK_WORDS; i * ESC_BLOCK_WORDS < end; i++) {
        spaces->blocks[i].target = target;
        target += (size_t)__builtin_popcountll(spaces->blocks[i].marks) * ESC_WORD_BYTES;
    }
    return target;
}

ESC_INLINE void update_slot(forwarder f, esc_codec codec, char *slot) {
    char *object = esc_codec_load(codec, slot);
    if (object >= f.moving_start) esc_codec_store(codec, slot, new_address(f, object));
}

/* Returns the object's size. */
ESC_INLINE uint64_t update_object(const esc_heap *heap, forwarder f, esc_codec codec, char *object) {
    uint64_t header = esc_header_of(object);
    for (uint32_t mask = esc_header_mask(header); mask; mask &= mask - 1)
        update_slot(f, codec, esc_mask_slot(codec, object, mask));
    if (esc_header_bytes(header)) return esc_header_bytes(header);
    esc_slots slots = esc_slots_of(heap, object);
    for (char *slot; (slot = esc_slots_next(&slots));) update_slot(f, codec, slot);
    return esc_object_bytes(heap, object);
}

/* Slides the live objects that start in [from, to), a run of neighbours at a time. Returns where to go on from. */
ESC_INLINE char *slide_with(esc_spaces *spaces, forwarder f, esc_codec codec, char *from, const char *to) {
    uint64_t end = esc_spaces_word(spaces, to);
    while (from < to) {
        char *run = f.start + skip_words(f.blocks, esc_spaces_word(spaces, from), end, 0) * ESC_WORD_BYTES;
        if (run >= to) return run;
        uint64_t run_end = esc_min(end, skip_words(f.blocks, esc_spaces_word(spaces, run), end, UINT64_MAX));
        char *target = new_address(f, run);
        for (from = run; from < f.start + run_end * ESC_WORD_BYTES;) {
            uint64_t bytes = update_object(&spaces->heap, f, codec, from);
            if (target != run) esc_spaces_note_old_object(spaces, target + (from - run), bytes);
            from += bytes;
        }
        if (target != run) memmove(target, run, (size_t)(from - run));
    }
    return from;
}

/* With `release`, pages are given back as they are emptied, so that the heap never holds both them and their copies. */
static void slide(esc_spaces *spaces, forwarder f, esc_space *space, bool release) {
    const esc_heap *heap = &spaces->heap;
    for (char *from = space->start; from < space->top;) {
        char *step = from, *to = from + esc_min(RELEASE_STEP_BYTES, (uint64_t)(space->top - from));
        if (esc_heap_is_narrow(heap))
            from = slide_with(spaces, f, esc_codec_of(heap, true), from, to);
        else
            from = slide_with(spaces, f, esc_codec_of(heap, false), from, to);
        if (release) esc_pages_release(step, esc_min((uint64_t)(from - step), (uint64_t)(space->top - step)));
    }
    if (!release) return;
    esc_pages_release(esc_spaces_base(spaces, space), space->touched_bytes);
    space->touched_bytes = 0;
}

uint64_t esc_spaces_compact(esc_spaces *spaces, uint64_t *moved_bytes) {
    esc_space *const all[SPACES] = {&spaces->old, &spaces->survivors[0], &spaces->survivors[1], &spaces->eden};
    char *old_end = assign_targets(spaces, &spaces->old, spaces->old.start), *end = old_end;
    for (int i = 1; i < SPACES; i++) end = assign_targets(spaces, all[i], end);

    uint64_t dense_words = skip_words(spaces->blocks, 0, esc_spaces_word(spaces, spaces->old.top), UINT64_MAX);
    forwarder f = {spaces->old.start, spaces->old.start + dense_words * ESC_WORD_BYTES, spaces->blocks};
    esc_census_before_compaction(&spaces->heap, forward_if_marked, &f);
    spaces->heap.roots(spaces->heap.embedder, visit_root, &f);

    bool over_quota = (uint64_t)(end - spaces->old.start) > spaces->old.quota_bytes;
    for (int i = 0; i < SPACES; i++) slide(spaces, f, all[i], i > 0 && over_quota);
    for (int i = 0; i < SPACES; i++) esc_spaces_clear_marks(spaces, all[i]);
    spaces->old.top = end;
    *moved_bytes += (uint64_t)(end - f.moving_start);
    return (uint64_t)(end - old_end);
}
