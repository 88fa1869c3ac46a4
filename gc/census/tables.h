/* gc/census/tables.h: what the parts of the census share. Nothing outside this folder includes it. */
#ifndef ESC_GC_CENSUS_TABLES_H
#define ESC_GC_CENSUS_TABLES_H

#include "gc/census.h"
#include "gc/trace.h"

/* ---- tables.c ---- */

enum { ESC_ADDRESS_BITS = 48, ESC_REGION_SHIFT = 28 };

/* Some bits for each word of the address space, since Boehm's objects may be anywhere. It starts as zeros. */
typedef struct {
    uint32_t bits;
    char **regions;
    ESC_LIST(uint32_t) mapped;
    esc_arena memory;
} esc_shadow;

esc_shadow esc_shadow_new(uint32_t bits);
char *esc_shadow_map(esc_shadow *shadow, uint32_t region);
void esc_shadow_clear(esc_shadow *shadow);
void esc_shadow_free(esc_shadow *shadow);

ESC_INLINE size_t esc_shadow_word(const void *object) {
    return (uintptr_t)object % (1U << ESC_REGION_SHIFT) / ESC_OBJECT_ALIGN;
}

ESC_INLINE void *esc_shadow_region(esc_shadow *shadow, const void *object) {
    uint32_t number = (uint32_t)((uintptr_t)object >> ESC_REGION_SHIFT);
    return ESC_UNLIKELY(!shadow->regions[number]) ? esc_shadow_map(shadow, number) : shadow->regions[number];
}

/* For a shadow of one bit. Says whether that changed it. */
ESC_INLINE bool esc_shadow_turn(esc_shadow *marks, const void *object, bool on) {
    size_t word = esc_shadow_word(object);
    uint64_t *bits = (uint64_t *)esc_shadow_region(marks, object) + word / 64, bit = UINT64_C(1) << word % 64;
    if (((*bits & bit) != 0) == on) return false;
    *bits ^= bit;
    return true;
}

/* From keys to numbers other than 0, by open addressing. It starts as zeros. */
typedef struct {
    struct esc_index_entry {
        uint64_t key;
        uint32_t number;
    } * entries;
    size_t count, mask;
} esc_index;

ESC_INLINE struct esc_index_entry *esc_index_slot(const esc_index *index, uint64_t key) {
    size_t at = key * UINT64_C(0x9e3779b97f4a7c15) >> 32; /* Fibonacci hashing */
    while (index->entries[at &= index->mask].number && index->entries[at].key != key) at++;
    return &index->entries[at];
}

ESC_INLINE uint32_t esc_index_find(const esc_index *index, uint64_t key) {
    return index->entries ? esc_index_slot(index, key)->number : 0;
}

void esc_index_add(esc_index *index, uint64_t key, uint32_t number);
void esc_index_clear(esc_index *index);

/* Makes room for `count` items in memory from malloc. */
void *esc_census_reserve(void *items, size_t *room, size_t count, size_t item_bytes);

ESC_INLINE bool esc_census_counts(const esc_heap *heap, const void *object) {
    return object && ((const char *)object < heap->immortal_start || (const char *)object >= heap->immortal_top);
}

/* ---- ways.c ---- */

/* As esc_ways_trace, but leaves the marks set. `numbers` has 16 bits, and gets each object's way; it may be NULL. */
void esc_ways_mark(esc_ways *ways, esc_shadow *marks, esc_shadow *numbers);

/* ---- ages.c ---- */

enum { ESC_FIRST_AGE_SHIFT = 6, ESC_AGE_STEP_SHIFT = 4, ESC_MAX_KNOTS = 24 };

ESC_INLINE size_t esc_ages_bin(uint64_t age_bytes) {
    if (age_bytes < 1U << ESC_FIRST_AGE_SHIFT) return 0;
    size_t power = 63 - (size_t)__builtin_clzll(age_bytes);
    size_t step = (age_bytes >> (power - ESC_AGE_STEP_SHIFT)) % ESC_AGE_STEPS;
    return MIN(1 + (power - ESC_FIRST_AGE_SHIFT) * ESC_AGE_STEPS + step, ESC_AGE_BINS - 1);
}

/* How much a cohort had allocated at some times. In between, it is taken to allocate evenly. */
typedef struct {
    size_t count;
    struct esc_knot {
        double clock, bytes;
    } at[ESC_MAX_KNOTS];
} esc_knots;

void esc_knots_add(esc_knots *knots, uint64_t clock, uint64_t bytes);
/* Adds to `born` the bytes that have each age at `clock`, by the weight of each bin. */
void esc_ages_expose(esc_ages *ages, const esc_knots *knots, uint64_t clock, const double *weights);

#endif
