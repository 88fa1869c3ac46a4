/* gc/gen/gen.h: the state of the generational collector, shared by its phases, some of which `incremental` uses too.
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
    ESC_POISON = 0x5a, /* no shape, and no address */
};

typedef struct {
    char *start, *top;
    uint64_t quota_bytes;   /* its share of the heap until the next collection ends */
    uint64_t touched_bytes; /* how far it has been written; the pages beyond are zero and not resident */
} esc_space;

typedef struct {
    uint64_t marks; /* a bit for each word */
    union {
        uint64_t deferred; /* while marking: a bit for each grey object that found no room on the stack */
        char *target;      /* while compacting: where the first marked word slides to */
    };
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
    uint64_t placed_bytes; /* ever, in old space */
    uint64_t full_collections;
    uint64_t window_allocated_bytes, window_survived_bytes;

    uint64_t retired_bytes; /* allocated, and no longer counted by eden's top */
    uint64_t peak_footprint_bytes;
} esc_gen;

ESC_INLINE uint64_t esc_space_used(const esc_space *space) { return (uint64_t)(space->top - space->start); }

/* ---- gen.c ---- */

uint64_t esc_gen_reservation_for(uint64_t space_bytes);
/* Maps the spaces, of which old space is the first, and their side tables. */
esc_status esc_gen_reserve(esc_gen *gen, uint64_t bytes, esc_error *err);
void esc_gen_close(esc_heap *heap);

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

typedef struct {
    char *top, *limit;
} esc_buffer;

/* Gives a full buffer room for `bytes`, if it can. */
typedef bool esc_refill(esc_gen *gen, uint64_t bytes);

/* The same, but copies every live young object into `buffer`. `slots` are the old ones that may refer to them. */
bool esc_gen_promote_all(esc_gen *gen, char *const *slots, size_t slot_count, esc_buffer *buffer, esc_refill *refill);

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

ESC_INLINE void esc_gen_mark_words(esc_gen *gen, const char *start, uint64_t bytes) {
    uint64_t word = esc_gen_word(gen, start), first = word % ESC_BLOCK_WORDS, count = bytes / ESC_WORD_BYTES;
    esc_mark_block *block = &gen->blocks[word / ESC_BLOCK_WORDS];
    for (; ESC_UNLIKELY(first + count > ESC_BLOCK_WORDS); count -= ESC_BLOCK_WORDS - first, first = 0)
        block++->marks |= UINT64_MAX << first;
    block->marks |= UINT64_MAX >> (ESC_BLOCK_WORDS - count) << first;
}

enum { ESC_MARK_STACK_OBJECTS = 2048, ESC_MARK_LARGE_OBJECTS = 64 };

typedef struct {
    char *object, *next, *end; /* it has been scanned up to `next` */
} esc_large_grey;

typedef struct {
    esc_gen *gen;
    esc_range forwarded; /* objects here may have been forwarded by a failed scavenge */
    uint64_t marked_bytes;
    size_t depth, large_count, deferred_count, next_group;
    char *stack[ESC_MARK_STACK_OBJECTS];
    esc_large_grey large[ESC_MARK_LARGE_OBJECTS];
} esc_marker;

/* Shades what the roots refer to. The cards must be clean. */
void esc_marker_start(esc_marker *marker, esc_gen *gen, bool after_failed_scavenge);
/* Makes an object grey if it is white. It may be null or immortal. */
void esc_marker_shade(esc_marker *marker, char *object);
/* Scans until `work` is spent, or nothing is grey. True in the second case. */
bool esc_marker_advance(esc_marker *marker, int64_t *work);

/* Marks every word of every reachable object. Leaves the cards clean. */
void esc_gen_mark(esc_gen *gen, bool after_failed_scavenge);
void esc_gen_clear_marks(esc_gen *gen, const esc_space *space);
/* Slides the marked objects of all spaces to the bottom of old space, and returns how many bytes of them were young. */
uint64_t esc_gen_compact(esc_gen *gen);

/* ---- sizing.c ---- */

/* What --heap leaves for the spaces, and what spaces of some size take of it. */
uint64_t esc_gen_usable_bytes(const esc_heap_options *options);
uint64_t esc_gen_with_tables(uint64_t space_bytes);
esc_status esc_gen_refuse_nursery(const esc_heap_options *options, uint64_t most_bytes, esc_error *err);
/* Gives back the pages beyond `kept_bytes`, and their part of the side tables. */
void esc_gen_trim(esc_gen *gen, esc_space *space, uint64_t kept_bytes);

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

typedef struct {
    const char *problem; /* NULL if there is none */
    const void *address;
} esc_flaw;

/* Returns `holds`. Only the first flaw is kept, since the others may follow from it. */
bool esc_expect(esc_flaw *first, bool holds, const char *problem, const void *address);
esc_status esc_flaw_report(esc_flaw flaw, const char *when, esc_error *err);

#endif
