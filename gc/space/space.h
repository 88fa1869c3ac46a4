/* gc/space/space.h: the spaces of a moving collector, their side tables, and the scavenger, marker and compactor that
 * work on them. When to collect, and how large a space may be, is for gen/ and incremental/ to decide.
 *
 *     immortal | old ...            | survivor | survivor | eden
 *
 * A collector may keep its young objects within old space instead, and leave the other three empty. */
#ifndef ESC_GC_SPACE_SPACE_H
#define ESC_GC_SPACE_SPACE_H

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
    char *eden_base;                   /* eden starts here, except that under stress it creeps upward */

    /* Side tables, which cover all the spaces; the cards are the mutator's. */
    char *tables;
    uint64_t tables_bytes;
    esc_mark_block *blocks;
    uint8_t *card_starts;
    /* For each word of the survivor spaces: the age, less one, of an object that starts there. NULL unless the tenure
     * is over 1, as only then can two ages share a space. */
    uint8_t *ages;

    uint64_t retired_bytes; /* allocated, and no longer counted by the mutator's top */
    uint64_t peak_footprint_bytes;
} esc_spaces;

ESC_INLINE uint64_t esc_space_used(const esc_space *space) { return (uint64_t)(space->top - space->start); }

ESC_INLINE char *esc_spaces_base(const esc_spaces *spaces, const esc_space *space) {
    return space == &spaces->eden ? spaces->eden_base : space->start;
}

ESC_INLINE uint8_t *esc_spaces_age(const esc_spaces *spaces, const char *survivor) {
    return spaces->ages + (survivor - spaces->survivors[0].start) / ESC_WORD_BYTES;
}

/* ---- space.c ---- */

/* What --heap leaves for the spaces, and what spaces of some size take of it. */
uint64_t esc_spaces_usable_bytes(const esc_heap_options *options);
uint64_t esc_spaces_with_tables(uint64_t space_bytes);
esc_status esc_spaces_refuse_nursery(const esc_heap_options *options, uint64_t most_bytes, esc_error *err);
/* Gives back the pages beyond `kept_bytes`, and their part of the side tables. */
void esc_spaces_trim(esc_spaces *spaces, esc_space *space, uint64_t kept_bytes);

uint64_t esc_spaces_reservation_for(uint64_t space_bytes);
/* Maps the spaces, of which old space is the first, and their side tables. */
esc_status esc_spaces_reserve(esc_spaces *spaces, uint64_t bytes, esc_error *err);
void esc_spaces_close(esc_heap *heap);
/* After a resize: forgets the peak, and makes old space's pages this process's own, as no pause should pay for a fork.
 */
void esc_spaces_start_afresh(esc_spaces *spaces);

typedef struct {
    const char *problem; /* NULL if there is none */
    const void *address;
} esc_flaw;

/* Returns `holds`. Only the first flaw is kept, since the others may follow from it. */
bool esc_expect(esc_flaw *first, bool holds, const char *problem, const void *address);
esc_status esc_flaw_report(esc_flaw flaw, const char *when, esc_error *err);

/* ---- cards.c ---- */

/* Notes where an object that has just been placed in old space starts, for each card whose first byte it covers. */
void esc_spaces_cover_cards(esc_spaces *spaces, uint64_t offset, uint64_t bytes);
char *esc_spaces_card_object(const esc_spaces *spaces, uint64_t card);

ESC_INLINE void esc_spaces_note_old_object(esc_spaces *spaces, const char *object, uint64_t bytes) {
    uint64_t to_next_card = -(uintptr_t)object % ESC_CARD_BYTES, offset = (uint64_t)(object - spaces->old.start);
    if (ESC_UNLIKELY(bytes > ESC_CARD_BYTES))
        esc_spaces_cover_cards(spaces, offset, bytes);
    else if (to_next_card < bytes)
        spaces->card_starts[(offset + to_next_card) >> ESC_CARD_SHIFT] = (uint8_t)(to_next_card / ESC_WORD_BYTES);
}

/* Passes `visit` each group, up to the address `end`, that was dirty, by its first card. The group is clean by then,
 * and its cards are the visitor's to clean. Says whether there was any. */
bool esc_spaces_take_dirty_groups(esc_spaces *spaces, const char *end,
                                  void (*visit)(void *context, uint64_t first_card), void *context);
void esc_spaces_clean_cards(esc_spaces *spaces);

/* ---- scavenge.c ---- */

/* Copies the live young objects to the spare survivor space, or to old space if they have reached the tenure or do not
 * fit, and counts the cards and ages in `detail`. False when it ran out of room: nothing is lost, but some references
 * still lead to forwarded objects, and a compaction must follow. */
bool esc_spaces_scavenge(esc_spaces *spaces, esc_space *spare, esc_gc_detail *detail);

typedef struct {
    char *top, *limit;
} esc_buffer;

/* Gives a full buffer room for `bytes`, if it can. */
typedef bool esc_refill(esc_spaces *spaces, uint64_t bytes);

/* The same, but copies every live young object into `buffer`. `slots` are the old ones that may refer to them. */
bool esc_spaces_promote_all(esc_spaces *spaces, char *const *slots, size_t slot_count, esc_buffer *buffer,
                            esc_refill *refill);

/* ---- mark.c and compact.c ---- */

ESC_INLINE uint64_t esc_spaces_word(const esc_spaces *spaces, const char *address) {
    return (uint64_t)(address - spaces->old.start) / ESC_WORD_BYTES;
}

ESC_INLINE bool esc_spaces_is_marked(const esc_mark_block *blocks, uint64_t word) {
    return blocks[word / ESC_BLOCK_WORDS].marks >> word % ESC_BLOCK_WORDS & 1;
}

ESC_INLINE void esc_spaces_set_mark(esc_mark_block *blocks, uint64_t word) {
    blocks[word / ESC_BLOCK_WORDS].marks |= UINT64_C(1) << word % ESC_BLOCK_WORDS;
}

ESC_INLINE void esc_spaces_mark_words(esc_spaces *spaces, const char *start, uint64_t bytes) {
    uint64_t word = esc_spaces_word(spaces, start), first = word % ESC_BLOCK_WORDS, count = bytes / ESC_WORD_BYTES;
    esc_mark_block *block = &spaces->blocks[word / ESC_BLOCK_WORDS];
    for (; ESC_UNLIKELY(first + count > ESC_BLOCK_WORDS); count -= ESC_BLOCK_WORDS - first, first = 0)
        block++->marks |= UINT64_MAX << first;
    block->marks |= UINT64_MAX >> (ESC_BLOCK_WORDS - count) << first;
}

enum { ESC_MARK_STACK_OBJECTS = 2048, ESC_MARK_LARGE_OBJECTS = 64 };

typedef struct {
    char *object, *next, *end; /* it has been scanned up to `next` */
} esc_large_grey;

typedef struct {
    esc_spaces *spaces;
    esc_range forwarded; /* objects here may have been forwarded by a failed scavenge */
    uint64_t marked_bytes;
    size_t depth, large_count, deferred_count, next_group;
    char *stack[ESC_MARK_STACK_OBJECTS];
    esc_large_grey large[ESC_MARK_LARGE_OBJECTS];
} esc_marker;

/* Shades what the roots refer to. The cards must be clean. */
void esc_marker_start(esc_marker *marker, esc_spaces *spaces, esc_root_scope scope, bool after_failed_scavenge);
/* Makes an object grey if it is white. It may be null or immortal. */
void esc_marker_shade(esc_marker *marker, char *object);
/* Scans until `work` is spent, or nothing is grey and no root is postponed. True in the second case. */
bool esc_marker_advance(esc_marker *marker, int64_t *work);

/* Marks every word of every reachable object. Leaves the cards clean. */
void esc_spaces_mark(esc_spaces *spaces, bool after_failed_scavenge);
void esc_spaces_clear_marks(esc_spaces *spaces, const esc_space *space);
/* Slides the marked objects of all spaces to the bottom of old space, and returns how many bytes of them were young.
 * Adds those that had to move to `moved_bytes`. */
uint64_t esc_spaces_compact(esc_spaces *spaces, uint64_t *moved_bytes);

#endif
