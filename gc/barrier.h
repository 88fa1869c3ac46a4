/* gc/barrier.h: the write barrier, as data that a collector fills in.
 * The interpreter runs the functions below. vm/native/memory.c builds the same tests from the same fields, and only
 * those of the barrier's kind, so no collector pays for another's.
 *
 *     kind     a store to an old slot matters if             and then
 *     NONE     never
 *     CARDS    its value is young                            the slot's card is dirtied
 *     CALL     its value is young, or marking is under way   `before_store` is called, and sees the old value
 */
#ifndef ESC_GC_BARRIER_H
#define ESC_GC_BARRIER_H

#include "gc/object.h"

#include <stdbool.h>

typedef struct esc_heap esc_heap;

enum { ESC_CARD_SHIFT = 7, ESC_CARD_GROUP_SHIFT = 15 };

typedef struct {
    uintptr_t start, bytes;
} esc_range;

static inline bool esc_range_holds(esc_range range, const void *address) {
    return (uintptr_t)address - range.start < range.bytes;
}

typedef struct {
    enum { ESC_BARRIER_NONE, ESC_BARRIER_CARDS, ESC_BARRIER_CALL } kind;
    esc_range old;   /* a slot is old if it lies here and not in `young` */
    esc_range young; /* with CARDS, it is fixed and lies above all other objects; with CALL, it moves within `old` */

    uint8_t *cards, *card_groups;

    bool is_marking;
    /* It is no safepoint: it moves nothing and asks for no roots. */
    void (*before_store)(esc_heap *heap, void *slot, esc_object *value);
    esc_heap *heap;
} esc_barrier;

static inline void esc_barrier_dirty_card(const esc_barrier *barrier, const void *slot) {
    uintptr_t offset = (uintptr_t)slot - barrier->old.start;
    barrier->cards[offset >> ESC_CARD_SHIFT] = 1;
    barrier->card_groups[offset >> ESC_CARD_GROUP_SHIFT] = 1;
}

/* Comes before the store. `slot` may lie anywhere: in the heap, in a frame or among the statics. */
static inline void esc_barrier_run(const esc_barrier *barrier, void *slot, esc_object *value) {
    if (!esc_range_holds(barrier->old, slot) || esc_range_holds(barrier->young, slot)) return;
    bool is_young = esc_range_holds(barrier->young, value);
    if (barrier->kind == ESC_BARRIER_CARDS && is_young) esc_barrier_dirty_card(barrier, slot);
    if (barrier->kind == ESC_BARRIER_CALL && (is_young || barrier->is_marking))
        barrier->before_store(barrier->heap, slot, value);
}

#endif
