/* gc/gen/mark.c: marking for the full collection, in fixed memory and linear time.
 * Invariant: an object whose first word is marked but which has not been scanned is on the stack or, when that was
 * full, behind a dirty card. No young object will be left, so the cards are free for this: a card then holds one more
 * than the word at which its first such object starts. */
#include "gc/gen/gen.h"

#include <string.h>

enum { STACK_OBJECTS = 2048, PREFETCH_OBJECTS = 8 };

typedef struct {
    esc_gen *gen;
    char *forwarded_start; /* objects from here up may have been forwarded by a failed scavenge */
    size_t depth;
    char *stack[STACK_OBJECTS];
} marker;

static void overflow(esc_gen *gen, const char *object) {
    uint64_t word = esc_gen_word(gen, object);
    uint8_t noted = gen->heap.mutator.cards[word / ESC_CARD_WORDS], entry = word % ESC_CARD_WORDS + 1;
    if (!noted || entry < noted) esc_gen_dirty_card(gen, object, entry);
}

ESC_INLINE void reach(marker *m, size_t *depth, char *object) {
    uint64_t word = esc_gen_word(m->gen, object);
    esc_mark_block *blocks = m->gen->blocks;
    if (esc_gen_is_marked(blocks, word)) return;
    esc_gen_set_mark(blocks, word);
    if (ESC_UNLIKELY(*depth == STACK_OBJECTS))
        overflow(m->gen, object);
    else
        m->stack[(*depth)++] = object;
}

ESC_INLINE bool was_forwarded(const marker *m, const char *object) {
    return ESC_UNLIKELY(object >= m->forwarded_start) && esc_header_is_forwarded(esc_header_of(object));
}

ESC_INLINE void reach_slot(marker *m, size_t *depth, esc_codec codec, char *slot) {
    char *object = esc_codec_load(codec, slot);
    if (object < m->gen->old.start) return;
    if (was_forwarded(m, object)) {
        object = esc_header_copy(esc_header_of(object));
        esc_codec_store(codec, slot, object);
    }
    reach(m, depth, object);
}

ESC_INLINE void mark_words(esc_mark_block *blocks, uint64_t word, uint64_t count) {
    esc_mark_block *block = &blocks[word / ESC_BLOCK_WORDS];
    uint64_t first = word % ESC_BLOCK_WORDS;
    for (; ESC_UNLIKELY(first + count > ESC_BLOCK_WORDS); count -= ESC_BLOCK_WORDS - first, first = 0)
        block++->marks |= UINT64_MAX << first;
    block->marks |= UINT64_MAX >> (ESC_BLOCK_WORDS - count) << first;
}

ESC_INLINE void scan(marker *m, size_t *depth, esc_codec codec, char *object) {
    esc_gen *gen = m->gen;
    uint64_t header = esc_header_of(object);
    esc_prefetch_neighbours(object);
    mark_words(gen->blocks, esc_gen_word(gen, object), esc_object_bytes(&gen->heap, object) / ESC_WORD_BYTES);
    for (uint32_t mask = esc_header_mask(header); mask; mask &= mask - 1)
        reach_slot(m, depth, codec, esc_mask_slot(codec, object, mask));
    if (esc_header_bytes(header)) return;
    esc_slots slots = esc_slots_of(&gen->heap, object);
    for (char *slot; (slot = esc_slots_next(&slots));) reach_slot(m, depth, codec, slot);
}

/* Objects wait in a short queue between the stack and their scan, which gives a prefetch time to arrive. */
ESC_INLINE void drain_with(marker *m, esc_codec codec) {
    char *queue[PREFETCH_OBJECTS];
    size_t depth = m->depth, head = 0, tail = 0;
    while (depth || head != tail) {
        while (depth && tail - head < PREFETCH_OBJECTS) {
            char *object = m->stack[--depth];
            __builtin_prefetch(object);
            queue[tail++ % PREFETCH_OBJECTS] = object;
        }
        scan(m, &depth, codec, queue[head++ % PREFETCH_OBJECTS]);
    }
    m->depth = 0;
}

static void drain(marker *m) {
    const esc_heap *heap = &m->gen->heap;
    if (esc_heap_is_narrow(heap))
        drain_with(m, esc_codec_of(heap, true));
    else
        drain_with(m, esc_codec_of(heap, false));
}

static void rescan_group(void *context, uint64_t first_card) {
    marker *m = context;
    esc_gen *gen = m->gen;
    uint8_t *cards = gen->heap.mutator.cards;
    for (uint64_t card = first_card; card < first_card + ESC_GROUP_CARDS; card++) {
        if (!cards[card]) continue;
        uint64_t word = card * ESC_CARD_WORDS + cards[card] - 1;
        cards[card] = 0;
        while (word < (card + 1) * ESC_CARD_WORDS) {
            char *object = gen->old.start + word * ESC_WORD_BYTES;
            bool marked = esc_gen_is_marked(gen->blocks, word);
            if (marked) m->stack[m->depth++] = object;
            word += marked ? esc_object_bytes(&gen->heap, object) / ESC_WORD_BYTES : 1;
        }
        if (m->depth > STACK_OBJECTS / 4) drain(m);
    }
    drain(m);
}

static esc_object *visit_root(void *context, esc_object *root) {
    marker *m = context;
    char *object = (char *)root;
    if (object < m->gen->old.start) return root;
    if (was_forwarded(m, object)) object = esc_header_copy(root->header);
    reach(m, &m->depth, object);
    return (esc_object *)object;
}

void esc_gen_mark(esc_gen *gen, bool after_failed_scavenge) {
    marker m;
    m.gen = gen;
    m.forwarded_start = (char *)(after_failed_scavenge ? gen->heap.mutator.young_start : UINTPTR_MAX);
    m.depth = 0;
    esc_gen_clean_cards(gen);
    gen->heap.roots(gen->heap.embedder, visit_root, &m);
    drain(&m);
    while (esc_gen_take_dirty_groups(gen, gen->eden.top, rescan_group, &m)) continue;
}

void esc_gen_clear_marks(esc_gen *gen, const esc_space *space) {
    uint64_t first = esc_gen_word(gen, space->start) / ESC_BLOCK_WORDS;
    uint64_t last = esc_gen_word(gen, space->top) / ESC_BLOCK_WORDS;
    memset(gen->blocks + first, 0, (last + 1 - first) * sizeof(esc_mark_block));
}
