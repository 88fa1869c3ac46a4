/* gc/incremental/verify.c: checks the invariants of gc/incremental/incremental.h.
 * Old space has holes and cannot be walked, so this follows references: first from the grey objects through white
 * ones, which finds all that marking will still reach, and then from the roots. */
#include "gc/incremental/incremental.h"

#include <stdlib.h>

enum { SLOT_BYTES = 4 };

/* What is known of each four bytes of old space. */
typedef enum { FREE, REMEMBERED, PROMISED, SEEN, FACT_COUNT } fact;

typedef struct {
    esc_incremental *inc;
    uint8_t *facts; /* two places to a byte */
    char **work;
    size_t work_count, work_room;
    esc_flaw flaw;
} verifier;

static uint64_t bit_of(const verifier *v, fact which, const char *address) {
    return (uint64_t)(address - v->inc->spaces.old.start) / SLOT_BYTES * FACT_COUNT + which;
}

static bool knows(const verifier *v, fact which, const char *address) {
    uint64_t bit = bit_of(v, which, address);
    return v->facts[bit / 8] >> bit % 8 & 1;
}

static void note(verifier *v, fact which, const char *address) {
    uint64_t bit = bit_of(v, which, address);
    v->facts[bit / 8] |= (uint8_t)(1 << bit % 8);
}

static bool is_marked(const verifier *v, const char *address) {
    return esc_spaces_is_marked(v->inc->spaces.blocks, esc_spaces_word(&v->inc->spaces, address));
}

static bool is_young(const verifier *v, const char *address) {
    return esc_range_holds(*esc_incremental_nursery(v->inc), address);
}

static void note_free(verifier *v, const char *start, const char *end) {
    for (const char *word = start; word < end; word += ESC_WORD_BYTES) {
        esc_expect(&v->flaw, !knows(v, FREE, word) && !is_young(v, word),
                   "a hole that overlaps another, or the nursery", word);
        note(v, FREE, word);
    }
}

static void find_holes(verifier *v) {
    const esc_holes *holes = &v->inc->holes;
    const esc_space *old = &v->inc->spaces.old;
    note_free(v, holes->buffer.top, holes->buffer.limit);
    for (size_t bin = 0; bin < ESC_HOLE_BINS; bin++)
        for (const esc_hole *hole = holes->bins[bin]; hole && !v->flaw.problem; hole = hole->next) {
            const char *start = (const char *)hole;
            bool is_inside = start >= old->start && start < old->top && hole->bytes <= (uint64_t)(old->top - start);
            if (!esc_expect(&v->flaw, is_inside, "a hole outside old space", hole)) return;
            note_free(v, start, start + hole->bytes);
        }
}

/* Whether there is an object here to follow. */
static bool check_object(verifier *v, char *object) {
    const esc_spaces *spaces = &v->inc->spaces;
    if (!object || esc_heap_is_immortal(&spaces->heap, (esc_object *)object)) return false;
    const char *end = is_young(v, object) ? spaces->heap.mutator.top : spaces->old.top;
    bool is_object = object >= spaces->old.start && esc_heap_holds_object(&spaces->heap, (esc_object *)object, end) &&
                     !knows(v, FREE, object) &&
                     !knows(v, FREE, object + esc_object_bytes(&spaces->heap, object) - ESC_WORD_BYTES);
    return esc_expect(&v->flaw, is_object, "a reference to no object", object);
}

static void push_once(verifier *v, fact which, char *object) {
    if (knows(v, which, object)) return;
    note(v, which, object);
    if (v->work_count == v->work_room)
        v->work = esc_checked(reallocarray(v->work, v->work_room += v->work_room + 64, sizeof *v->work));
    v->work[v->work_count++] = object;
}

static void promise_whites(verifier *v, esc_slots slots) {
    for (char *slot; (slot = esc_slots_next(&slots));) {
        char *object = (char *)esc_mutator_load(&v->inc->spaces.heap.mutator, slot);
        if (check_object(v, object) && !is_marked(v, object)) push_once(v, PROMISED, object);
    }
}

static void follow_greys(verifier *v) {
    const esc_spaces *spaces = &v->inc->spaces;
    const esc_marker *m = &v->inc->marker;
    for (size_t i = 0; i < m->depth; i++) push_once(v, PROMISED, m->stack[i]);
    for (char *object = spaces->old.start; m->deferred_count && object < spaces->old.top; object += ESC_WORD_BYTES) {
        uint64_t word = esc_spaces_word(spaces, object);
        if (spaces->blocks[word / ESC_BLOCK_WORDS].deferred >> word % ESC_BLOCK_WORDS & 1)
            push_once(v, PROMISED, object);
    }
    for (const esc_large_grey *large = m->large; large < m->large + m->large_count; large++) {
        note(v, PROMISED, large->object);
        promise_whites(v, esc_slots_within(&spaces->heap, large->object, large->next, large->end));
    }
    while (v->work_count) promise_whites(v, esc_slots_of(&spaces->heap, v->work[--v->work_count]));
}

static esc_object *reach(void *context, esc_object *reference) {
    verifier *v = context;
    char *object = (char *)reference;
    if (!check_object(v, object)) return reference;
    bool is_black =
        is_marked(v, object) && is_marked(v, object + esc_object_bytes(&v->inc->spaces.heap, object) - ESC_WORD_BYTES);
    if (v->inc->phase == ESC_MARKING)
        esc_expect(&v->flaw, is_black || knows(v, PROMISED, object) || v->inc->spaces.heap.has_postponed_roots,
                   "a reachable object that marking would miss", object);
    else if (v->inc->phase == ESC_SWEEPING && object < v->inc->swept_to)
        esc_expect(&v->flaw, is_marked(v, object), "a reachable object that marking has missed", object);
    else
        esc_expect(&v->flaw, !is_marked(v, object), "a mark that was left behind", object);
    push_once(v, SEEN, object);
    return reference;
}

static void follow_roots(verifier *v) {
    const esc_heap *heap = &v->inc->spaces.heap;
    heap->roots(heap->embedder, reach, v);
    while (v->work_count) {
        esc_slots slots = esc_slots_of(heap, v->work[--v->work_count]);
        for (char *slot; (slot = esc_slots_next(&slots));) {
            char *value = (char *)reach(v, esc_mutator_load(&heap->mutator, slot));
            if (is_young(v, value) && !is_young(v, slot))
                esc_expect(&v->flaw, knows(v, REMEMBERED, slot), "an old-to-young reference that is not remembered",
                           slot);
        }
    }
}

esc_status esc_incremental_verify(esc_incremental *inc, const char *when, esc_error *err) {
    verifier v = {inc};
    v.facts = esc_checked(calloc(bit_of(&v, FREE, inc->spaces.old.top) / 8 + 1, 1));
    for (size_t i = 0; i < esc_incremental_remembered_count(inc); i++) note(&v, REMEMBERED, inc->remembered[i]);
    find_holes(&v);
    if (inc->phase == ESC_MARKING) follow_greys(&v);
    follow_roots(&v);
    free(v.facts);
    free(v.work);
    return esc_flaw_report(v.flaw, when, err);
}
