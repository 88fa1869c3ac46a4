/* gc/census/ways.c: a breadth-first walk that files each object under the way by which it is first reached.
 * The ways form a tree. A step that leads back to a shape on its own way goes to that way again, so the tree stays
 * small however long a list is. The walk keeps two levels of objects in memory, and nothing on the C stack. */
#include "gc/census/tables.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_WAYS = UINT16_MAX,
    MAX_DEPTH = 64,
    PLUMBING_REPEATS = 3, /* a map of maps of maps has each part so often */
};

typedef struct {
    uint64_t *at; /* an address, with its way in the bits above it */
    size_t count, room;
} level;

struct esc_ways {
    esc_heap *heap;
    esc_way_names names;
    ESC_LIST(esc_way) list;
    ESC_LIST(uint32_t) roots;
    esc_index steps;
    struct esc_index_entry last_step;
    esc_arena memory;
    /* During a trace. */
    esc_shadow *marks, *numbers;
    level next;
};

esc_ways *esc_ways_new(esc_heap *heap, esc_way_names names) {
    esc_ways *ways = esc_checked(malloc(sizeof *ways));
    *ways = (esc_ways){heap, names};
    ESC_PUSH(&ways->memory, ways->list, (esc_way){0});
    return ways;
}

void esc_ways_free(esc_ways *ways) {
    if (!ways) return;
    esc_index_clear(&ways->steps);
    esc_arena_release(&ways->memory);
    free(ways);
}

const esc_way *esc_ways_list(const esc_ways *ways, size_t *count) {
    *count = ways->list.count;
    return ways->list.at;
}

static uint32_t lead_back(esc_ways *ways, uint32_t number, uint32_t offset) {
    esc_way *way = &ways->list.at[number];
    for (uint32_t i = 0; i < way->link_count; i++)
        if (way->links[i] == offset) return number;
    if (way->link_count < ESC_WAY_LINKS) way->links[way->link_count++] = offset;
    return number;
}

static uint32_t new_step(esc_ways *ways, uint32_t from, uint32_t offset, uint32_t shape_id) {
    bool is_array = ways->heap->shapes[shape_id]->element_bytes;
    if (shape_id == ways->list.at[from].shape_id && !is_array) return lead_back(ways, from, offset);
    uint32_t allowed = is_array || ways->names.is_plumbing(ways->names.context, shape_id) ? PLUMBING_REPEATS : 1;
    uint32_t depth = 0, leaving = offset;
    for (uint32_t above = from; above; above = ways->list.at[above].parent, depth++) {
        if (ways->list.at[above].shape_id == shape_id && !--allowed) return lead_back(ways, above, leaving);
        leaving = ways->list.at[above].offset;
    }
    if (ways->list.count >= MAX_WAYS || depth >= MAX_DEPTH) return from;
    ESC_PUSH(&ways->memory, ways->list, (esc_way){from, NULL, offset, shape_id});
    return ways->list.count - 1;
}

/* Past the limit on ways, an object is filed under a way of another shape, so an offset may belong to neither. */
ESC_INLINE uint32_t step(esc_ways *ways, uint32_t from, uint32_t offset, uint32_t shape_id) {
    uint64_t key = (uint64_t)offset << 32 | from << 16 | shape_id;
    if (key == ways->last_step.key) return ways->last_step.number;
    uint32_t to = esc_index_find(&ways->steps, key);
    if (ESC_UNLIKELY(!to)) esc_index_add(&ways->steps, key, to = new_step(ways, from, offset, shape_id));
    ways->last_step = (struct esc_index_entry){key, to};
    return to;
}

ESC_INLINE void file_under(esc_ways *ways, uint32_t number, esc_object *object) {
    ways->list.at[number].bytes += esc_object_bytes(ways->heap, (char *)object);
    ways->list.at[number].objects++;
    if (ways->numbers)
        ((uint16_t *)esc_shadow_region(ways->numbers, object))[esc_shadow_word(object)] = (uint16_t)number;
    if (!esc_shape_of(ways->heap, (char *)object)->ref_count) return;
    level *next = &ways->next;
    if (next->count == next->room)
        next->at = esc_census_reserve(next->at, &next->room, next->count + 1, sizeof *next->at);
    next->at[next->count++] = (uint64_t)number << ESC_ADDRESS_BITS | (uintptr_t)object;
}

ESC_INLINE bool is_new(esc_ways *ways, const esc_object *object) {
    return esc_census_counts(ways->heap, object) && esc_shadow_turn(ways->marks, object, true);
}

void esc_ways_add_root(esc_ways *ways, const char *name, esc_object *object) {
    if (!is_new(ways, object)) return;
    uint32_t shape_id = esc_object_shape_id(object), number = 0;
    for (uint32_t i = ways->roots.count; !number && i--;) {
        const esc_way *root = &ways->list.at[ways->roots.at[i]];
        if (root->shape_id == shape_id && strcmp(root->root, name) == 0) number = ways->roots.at[i];
    }
    if (!number && ways->list.count >= MAX_WAYS) number = ways->roots.at[ways->roots.count - 1];
    if (!number) {
        number = ways->list.count;
        ESC_PUSH(&ways->memory, ways->list, (esc_way){0, esc_arena_format(&ways->memory, "%s", name), 0, shape_id});
        ESC_PUSH(&ways->memory, ways->roots, number);
    }
    file_under(ways, number, object);
}

void esc_ways_follow(esc_ways *ways) {
    level now = {0};
    while (ways->next.count) {
        level emptied = {now.at, 0, now.room};
        now = ways->next;
        ways->next = emptied;
        for (const uint64_t *entry = now.at; entry < now.at + now.count; entry++) {
            char *object = (char *)(uintptr_t)(*entry & ((UINT64_C(1) << ESC_ADDRESS_BITS) - 1));
            esc_slots slots = esc_slots_of(ways->heap, object);
            for (char *slot; (slot = esc_slots_peek(&slots)) < slots.end; esc_slots_advance(&slots)) {
                esc_object *to = esc_mutator_load(&ways->heap->mutator, slot);
                if (!is_new(ways, to)) continue;
                uint32_t from = (uint32_t)(*entry >> ESC_ADDRESS_BITS);
                file_under(ways, step(ways, from, slots.offsets[slots.index], esc_object_shape_id(to)), to);
            }
        }
    }
    free(now.at);
}

static esc_object *add_other_root(void *context, esc_object *object) {
    esc_ways *ways = context;
    esc_ways_add_root(ways, ways->names.other_roots, object);
    return object;
}

void esc_ways_mark(esc_ways *ways, esc_shadow *marks, esc_shadow *numbers) {
    ways->marks = marks;
    ways->numbers = numbers;
    for (uint32_t i = 0; i < ways->list.count; i++) ways->list.at[i].bytes = ways->list.at[i].objects = 0;
    ways->names.name_roots(ways->names.context, ways);
    esc_ways_follow(ways);
    ways->heap->roots(ways->heap->embedder, add_other_root, ways);
    esc_ways_follow(ways);
    free(ways->next.at);
    ways->next = (level){0};
    ways->marks = ways->numbers = NULL;
}

void esc_ways_trace(esc_ways *ways) {
    esc_shadow marks = esc_shadow_new(1);
    esc_ways_mark(ways, &marks, NULL);
    esc_shadow_free(&marks);
}
