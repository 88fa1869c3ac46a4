/* gc/barrier.h: the write barrier, as data that a collector fills in.
 * The interpreter runs the functions below. vm/native/memory.c builds the same tests from the same fields, and only
 * those of the barrier's kind, so no collector pays for another's.
 *
 *     kind     a store to an old slot matters if             and then
 *     NONE     never
 *     CARDS    its value is young                            the slot's card is dirtied
 *     LOGS     marking is under way                          what it overwrites is logged as `overwritten`
 *              its value is young                            the slot is logged as `remembered`
 *
 * LOGS skips a store that overwrites a young object: the slot is remembered already, and that object is black.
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

/* A sequential store buffer. It always has room for one more address. */
typedef struct {
    char **top, **limit;
} esc_barrier_log;

typedef struct {
    enum { ESC_BARRIER_NONE, ESC_BARRIER_CARDS, ESC_BARRIER_LOGS } kind;
    esc_range old;   /* a slot is old if it lies here and not in `young` */
    esc_range young; /* with CARDS, it is fixed and lies above all other objects; with LOGS, it moves within `old` */

    uint8_t *cards, *card_groups;

    bool is_marking;
    esc_barrier_log overwritten, remembered;
    /* Called when a log reaches its limit. It is no safepoint: it moves nothing and asks for no roots. */
    void (*make_log_room)(esc_heap *heap);
    esc_heap *heap;
} esc_barrier;

static inline void esc_barrier_dirty_card(const esc_barrier *barrier, const void *slot) {
    uintptr_t offset = (uintptr_t)slot - barrier->old.start;
    barrier->cards[offset >> ESC_CARD_SHIFT] = 1;
    barrier->card_groups[offset >> ESC_CARD_GROUP_SHIFT] = 1;
}

static inline void esc_barrier_append(esc_barrier *barrier, esc_barrier_log *log, void *address) {
    *log->top++ = address;
    if (log->top == log->limit) barrier->make_log_room(barrier->heap);
}

static inline bool esc_barrier_watches(const esc_barrier *barrier, const void *slot) {
    return esc_range_holds(barrier->old, slot) && !esc_range_holds(barrier->young, slot);
}

/* Comes before a store to a slot that it watches. */
static inline void esc_barrier_run(esc_barrier *barrier, void *slot, esc_object *overwritten, esc_object *value) {
    bool is_young = esc_range_holds(barrier->young, value);
    if (barrier->kind == ESC_BARRIER_CARDS && is_young) esc_barrier_dirty_card(barrier, slot);
    if (barrier->kind != ESC_BARRIER_LOGS || esc_range_holds(barrier->young, overwritten)) return;
    if (barrier->is_marking) esc_barrier_append(barrier, &barrier->overwritten, overwritten);
    if (is_young) esc_barrier_append(barrier, &barrier->remembered, slot);
}

#endif
