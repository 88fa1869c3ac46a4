/* gc/reachable.c: follows references from the roots, to count what is live or to verify a heap whose memory we cannot
 * walk. Its marks lie beside the heap and it writes to no object, so no collector can tell that it has run. */
#include "gc/trace.h"

#include <limits.h>
#include <stdlib.h>

/* Boehm's objects may be anywhere, so each stretch of addresses that is met gets a bitmap of its own. */
enum { REGION_BYTES = 256 * ESC_MIB, MARKS_BYTES = REGION_BYTES / ESC_OBJECT_ALIGN / CHAR_BIT };

typedef struct {
    uintptr_t number;
    char *marks;
} region;

typedef struct {
    const esc_heap *heap;
    esc_object_test *is_kept; /* may be NULL */
    region *regions;
    size_t region_count, last_region;
    esc_object **unscanned;
    size_t count, room;
    uint64_t bytes;
    const void *lost; /* the first reference that leads to no kept object */
} walk;

static char *marks_of(walk *w, uintptr_t number) {
    for (size_t tried = 0; tried < w->region_count; tried++, w->last_region = (w->last_region + 1) % w->region_count)
        if (w->regions[w->last_region].number == number) return w->regions[w->last_region].marks;
    w->regions = esc_checked(reallocarray(w->regions, w->region_count + 1, sizeof *w->regions));
    w->regions[w->last_region = w->region_count++] = (region){number, esc_checked(esc_pages_map(MARKS_BYTES))};
    return w->regions[w->last_region].marks;
}

/* False if it had been marked. */
static bool mark(walk *w, const esc_object *object) {
    size_t word = (uintptr_t)object % REGION_BYTES / ESC_OBJECT_ALIGN;
    uint8_t *marks = (uint8_t *)marks_of(w, (uintptr_t)object / REGION_BYTES) + word / CHAR_BIT;
    uint8_t bit = 1U << word % CHAR_BIT;
    if (*marks & bit) return false;
    *marks |= bit;
    return true;
}

static esc_object *visit(void *context, esc_object *object) {
    walk *w = context;
    if (!object || w->lost || esc_heap_is_immortal(w->heap, object) || !mark(w, object)) return object;
    if (w->is_kept && !w->is_kept(w->heap, object)) {
        w->lost = object;
        return object;
    }
    if (w->count == w->room)
        w->unscanned = esc_checked(reallocarray(w->unscanned, w->room += w->room + 64, sizeof *w->unscanned));
    w->unscanned[w->count++] = object;
    return object;
}

static void walk_from_roots(walk *w) {
    const esc_heap *heap = w->heap;
    heap->roots(heap->embedder, visit, w);
    while (w->count) {
        char *object = (char *)w->unscanned[--w->count];
        w->bytes += esc_object_bytes(heap, object);
        esc_slots slots = esc_slots_of(heap, object);
        for (char *slot; (slot = esc_slots_next(&slots));) visit(w, esc_mutator_load(&heap->mutator, slot));
    }
    for (size_t i = 0; i < w->region_count; i++) esc_pages_unmap(w->regions[i].marks, MARKS_BYTES);
    free(w->regions);
    free(w->unscanned);
}

uint64_t esc_heap_live_bytes(const esc_heap *heap) {
    walk w = {heap};
    walk_from_roots(&w);
    return w.bytes;
}

esc_status esc_heap_verify_reachable(esc_heap *heap, esc_object_test *is_kept, esc_error *err) {
    walk w = {heap, is_kept};
    walk_from_roots(&w);
    if (!w.lost) return ESC_OK;
    return esc_fail(err, ESC_E_TRAP, "heap verification failed after a collection: a reference to no object, at %p",
                    w.lost);
}
