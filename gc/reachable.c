/* gc/reachable.c: verification for a collector whose memory we cannot walk: follows references from the roots.
 * While it runs, the top bit of a header means that the object has been found. */
#include "gc/trace.h"

#include <stdlib.h>

typedef struct {
    const esc_heap *heap;
    esc_object_test *is_kept;
    esc_object **found;
    size_t count, room;
    const void *lost; /* the first reference that leads to no kept object */
} walk;

static const uint64_t found_bit = UINT64_C(1) << 63;

static esc_object *visit(void *context, esc_object *object) {
    walk *w = context;
    if (!object || w->lost || esc_heap_is_immortal(w->heap, object) || object->header & found_bit) return object;
    if (!w->is_kept(w->heap, object)) {
        w->lost = object;
        return object;
    }
    if (w->count == w->room) w->found = esc_checked(reallocarray(w->found, w->room += w->room + 64, sizeof *w->found));
    w->found[w->count++] = object;
    object->header |= found_bit;
    return object;
}

esc_status esc_heap_verify_reachable(esc_heap *heap, esc_object_test *is_kept, esc_error *err) {
    walk w = {heap, is_kept};
    heap->roots(heap->embedder, visit, &w);
    for (size_t i = 0; i < w.count; i++) {
        esc_slots slots = esc_slots_of(heap, (char *)w.found[i]);
        for (char *slot; (slot = esc_slots_next(&slots));) visit(&w, esc_mutator_load(&heap->mutator, slot));
    }
    for (size_t i = 0; i < w.count; i++) w.found[i]->header &= ~found_bit;
    free(w.found);
    if (!w.lost) return ESC_OK;
    return esc_fail(err, ESC_E_TRAP, "heap verification failed after a collection: a reference to no object, at %p",
                    w.lost);
}
