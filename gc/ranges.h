/* gc/ranges.h: stores to a range of an array's elements, with the write barrier for all of them at once. */
#ifndef ESC_GC_RANGES_H
#define ESC_GC_RANGES_H

#include "gc/heap.h"

#include <string.h>

/* As in HotSpot, the cards are dirtied whatever was stored: looking would cost more than the store did. */
static inline void esc_barrier_dirty_range(const esc_barrier *barrier, const char *start, size_t bytes) {
    uintptr_t first = (uintptr_t)start - barrier->old.start, last = first + bytes - 1;
    memset(barrier->cards + (first >> ESC_CARD_SHIFT), 1, (last >> ESC_CARD_SHIFT) - (first >> ESC_CARD_SHIFT) + 1);
    for (uintptr_t group = first >> ESC_CARD_GROUP_SHIFT; group <= last >> ESC_CARD_GROUP_SHIFT; group++)
        barrier->card_groups[group] = 1;
}

static inline bool esc_barrier_watches_elements(const esc_barrier *barrier, const esc_shape *shape, const char *start,
                                                size_t count) {
    return count && shape->ref_count && barrier->kind != ESC_BARRIER_NONE && esc_barrier_watches(barrier, start);
}

/* Copies `count` elements of an array's shape. The two ranges may overlap. */
static inline void esc_mutator_move(esc_mutator *mutator, const esc_shape *shape, char *to, const char *from,
                                    size_t count) {
    size_t size = shape->element_bytes;
    bool is_watched = esc_barrier_watches_elements(&mutator->barrier, shape, to, count);
    if (!is_watched || mutator->barrier.kind == ESC_BARRIER_CARDS) {
        if (is_watched) esc_barrier_dirty_range(&mutator->barrier, to, count * size);
        memmove(to, from, count * size);
        return;
    }
    /* A log needs each slot with what it held, so the elements go one by one, in the order that reads each first. */
    for (size_t i = 0; i < count; i++) {
        size_t element = (to > from ? count - 1 - i : i) * size;
        for (uint32_t k = 0; k < shape->ref_count; k++) {
            size_t slot = element + shape->ref_offsets[k];
            esc_mutator_store(mutator, to + slot, esc_mutator_load(mutator, from + slot));
        }
        if (size > mutator->layout.ref_bytes) memmove(to + element, from + element, size);
    }
}

/* Comes before every reference in `count` elements is set to `value`. */
static inline void esc_mutator_before_fill(esc_mutator *mutator, const esc_shape *shape, char *start, size_t count,
                                           esc_object *value) {
    esc_barrier *barrier = &mutator->barrier;
    if (!esc_barrier_watches_elements(barrier, shape, start, count)) return;
    bool is_young = esc_range_holds(barrier->young, value);
    if (barrier->kind == ESC_BARRIER_CARDS && is_young)
        esc_barrier_dirty_range(barrier, start, count * shape->element_bytes);
    if (barrier->kind != ESC_BARRIER_LOGS || !(is_young || barrier->is_marking)) return;
    for (size_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < shape->ref_count; k++)
            esc_mutator_store(mutator, start + i * shape->element_bytes + shape->ref_offsets[k], value);
}

#endif
