/* gc/gen/gen.h: the state of the generational collector, shared by its phases.
 *
 *     immortal | old ...            | survivor | survivor | eden
 *
 * Invariants between collections: each space is a run of objects from `start` to `top`; the spare survivor space is
 * empty; every old slot that refers to a young object lies on a dirty card in a dirty group; no mark is set. */
#ifndef ESC_GC_GEN_GEN_H
#define ESC_GC_GEN_GEN_H

#include "gc/trace.h"

enum {
    ESC_WORD_BYTES = ESC_OBJECT_ALIGN,
    ESC_CARD_BYTES = 1 << ESC_CARD_SHIFT,
    ESC_CARD_WORDS = ESC_CARD_BYTES / ESC_WORD_BYTES,
    ESC_GROUP_CARDS = 1 << (ESC_CARD_GROUP_SHIFT - ESC_CARD_SHIFT),
    ESC_BLOCK_WORDS = 64,
    ESC_BLOCK_BYTES = ESC_BLOCK_WORDS * ESC_WORD_BYTES,
    ESC_SHORT_COPY_BYTES = 32, /* a copy of less may read and write this much, so spaces have slack after them */
};

typedef struct {
    char *start, *top;
    uint64_t quota_bytes;   /* its share of the heap until the next collection ends */
    uint64_t touched_bytes; /* how far it has been written; the pages beyond are zero and not resident */
} esc_space;

typedef struct {
    uint64_t marks; /* a bit for each word */
    char *target;   /* where the first marked word slides to */
} esc_mark_block;

typedef struct {
    esc_heap heap;
    esc_space old, survivors[2], eden; /* eden's top is brought up from the mutator's when a pause starts */
    esc_space *survivor, *spare;
    char *eden_base; /* eden starts here, except that under stress it creeps upward */

    /* Side tables, which cover all the spaces; the cards are the mutator's. */
    char *tables;
    uint64_t tables_bytes;
    esc_mark_block *blocks;
    uint8_t *card_starts;

    /* Sizing: see gc/gen/sizing.c. */
    uint64_t usable_bytes, min_nursery_bytes, max_nursery_bytes, wanted_nursery_bytes;
    uint64_t full_at_bytes;
    uint64_t window_allocated_bytes, window_survived_bytes;

    uint64_t retired_bytes; /* allocated, and no longer counted by eden's top */
    uint64_t peak_footprint_bytes;
} esc_gen;

ESC_INLINE uint64_t esc_space_used(const esc_space *space) { return (uint64_t)(space->top - space->start); }

/* ---- cards.c ---- */

/* Notes where an object that has just been placed in old space starts, for each card whose first byte it covers. */
void esc_gen_cover_cards(esc_gen *gen, uint64_t offset, uint64_t bytes);
char *esc_gen_card_object(const esc_gen *gen, uint64_t card);

ESC_INLINE void esc_gen_note_old_object(esc_gen *gen, const char *object, uint64_t bytes) {
    uint64_t to_next_card = -(uintptr_t)object % ESC_CARD_BYTES, offset = (uint64_t)(object - gen->old.start);
    if (ESC_UNLIKELY(bytes > ESC_CARD_BYTES))
        esc_gen_cover_cards(gen, offset, bytes);
    else if (to_next_card < bytes)
        gen->card_starts[(offset + to_next_card) >> ESC_CARD_SHIFT] = (uint8_t)(to_next_card / ESC_WORD_BYTES);
}

ESC_INLINE void esc_gen_dirty_card(esc_gen *gen, const char *address, uint8_t value) {
    uint64_t offset = (uint64_t)(address - gen->old.start);
    gen->heap.mutator.cards[offset >> ESC_CARD_SHIFT] = value;
    gen->heap.mutator.card_groups[offset >> ESC_CARD_GROUP_SHIFT] = 1;
}

/* Passes `visit` each group, up to the address `end`, that was dirty, by its first card. The group is clean by then,
 * and its cards are the visitor's to clean. Says whether there was any. */
bool esc_gen_take_dirty_groups(esc_gen *gen, const char *end, void (*visit)(void *context, uint64_t first_card),
                               void *context);
void esc_gen_clean_cards(esc_gen *gen);

/* ---- scavenge.c ---- */

/* Copies what is live in eden to the spare survivor space, and what is live in the other to old space. False when it
 * ran out of room: nothing is lost, but some references still lead to forwarded objects, and a compaction must follow.
 */
bool esc_gen_scavenge(esc_gen *gen);

/* ---- mark.c and compact.c ---- */

ESC_INLINE uint64_t esc_gen_word(const esc_gen *gen, const char *address) {
    return (uint64_t)(address - gen->old.start) / ESC_WORD_BYTES;
}

ESC_INLINE bool esc_gen_is_marked(const esc_mark_block *blocks, uint64_t word) {
    return blocks[word / ESC_BLOCK_WORDS].marks >> word % ESC_BLOCK_WORDS & 1;
}

ESC_INLINE void esc_gen_set_mark(esc_mark_block *blocks, uint64_t word) {
    blocks[word / ESC_BLOCK_WORDS].marks |= UINT64_C(1) << word % ESC_BLOCK_WORDS;
}

/* Marks every word of every reachable object. Leaves the cards clean. */
void esc_gen_mark(esc_gen *gen, bool after_failed_scavenge);
void esc_gen_clear_marks(esc_gen *gen, const esc_space *space);
/* Slides the marked objects of all spaces to the bottom of old space, and returns how many bytes of them were young. */
uint64_t esc_gen_compact(esc_gen *gen);

/* ---- sizing.c ---- */

esc_status esc_gen_size_initially(esc_gen *gen, esc_error *err);
void esc_gen_size_after_young(esc_gen *gen, uint64_t allocated_bytes, uint64_t survived_bytes);
void esc_gen_size_after_full(esc_gen *gen, uint64_t large_bytes);
/* Shares out the heap so that old space can also take `large_bytes`; false if it cannot. Eden must be empty. */
bool esc_gen_share_out(esc_gen *gen, uint64_t large_bytes);
void esc_gen_note_touched(esc_gen *gen);
uint64_t esc_gen_footprint(const esc_gen *gen);

/* ---- verify.c ---- */

/* Checks the roots and the young objects; and, if `whole`, old space and its cards too. */
esc_status esc_gen_verify(esc_gen *gen, bool whole, const char *when, esc_error *err);

#endif
