/* gc/census/tables.c: the census's side tables. */
#include "gc/census/tables.h"

#include <limits.h>
#include <stdlib.h>

enum { REGIONS_BYTES = sizeof(char *) << (ESC_ADDRESS_BITS - ESC_REGION_SHIFT), FIRST_ENTRIES = 256 };

static uint64_t region_bytes(const esc_shadow *shadow) {
    return (uint64_t)shadow->bits * ((1U << ESC_REGION_SHIFT) / ESC_OBJECT_ALIGN / CHAR_BIT);
}

esc_shadow esc_shadow_new(uint32_t bits) { return (esc_shadow){bits, esc_checked(esc_pages_map(REGIONS_BYTES))}; }

char *esc_shadow_map(esc_shadow *shadow, uint32_t region) {
    ESC_PUSH(&shadow->memory, shadow->mapped, region);
    return shadow->regions[region] = esc_checked(esc_pages_map(region_bytes(shadow)));
}

void esc_shadow_clear(esc_shadow *shadow) {
    while (shadow->mapped.count) {
        char **region = &shadow->regions[shadow->mapped.at[--shadow->mapped.count]];
        esc_pages_unmap(*region, region_bytes(shadow));
        *region = NULL;
    }
}

void esc_shadow_free(esc_shadow *shadow) {
    esc_shadow_clear(shadow);
    esc_pages_unmap(shadow->regions, REGIONS_BYTES);
    esc_arena_release(&shadow->memory);
}

void esc_index_add(esc_index *index, uint64_t key, uint32_t number) {
    if (4 * index->count >= index->mask) {
        esc_index old = *index;
        index->mask = MAX(2 * old.mask + 1, FIRST_ENTRIES - 1);
        index->entries = esc_checked(calloc(index->mask + 1, sizeof *index->entries));
        for (size_t i = 0; old.entries && i <= old.mask; i++)
            if (old.entries[i].number) *esc_index_slot(index, old.entries[i].key) = old.entries[i];
        free(old.entries);
    }
    *esc_index_slot(index, key) = (struct esc_index_entry){key, number};
    index->count++;
}

void esc_index_clear(esc_index *index) {
    free(index->entries);
    *index = (esc_index){0};
}

void *esc_census_reserve(void *items, size_t *room, size_t count, size_t item_bytes) {
    if (count <= *room) return items;
    *room = 2 * count;
    return esc_checked(reallocarray(items, *room, item_bytes));
}
