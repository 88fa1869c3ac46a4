/* gc/gen/verify.c: checks the invariants of gc/gen/gen.h. It trusts nothing that it reads from the heap, so a
 * corrupt one gives a message and not a crash. While it runs, a mark means that an object starts there. */
#include "gc/gen/gen.h"

typedef struct {
    esc_gen *gen;
    bool whole;
    esc_flaw flaw;
} verifier;

static bool contains(const esc_space *space, const char *address) {
    return address >= space->start && address < space->top;
}

static bool is_object(const verifier *v, esc_object *object) {
    const esc_gen *gen = v->gen;
    const char *address = (const char *)object;
    bool old = contains(&gen->old, address);
    if (old && !v->whole) return esc_heap_holds_object(&gen->heap, object, gen->old.top);
    if (old || contains(gen->survivor, address) || contains(&gen->eden, address))
        return (uintptr_t)address % ESC_WORD_BYTES == 0 && esc_gen_is_marked(gen->blocks, esc_gen_word(gen, address));
    return esc_heap_is_immortal(&gen->heap, object);
}

static void find_objects(verifier *v, const esc_space *space) {
    esc_gen *gen = v->gen;
    for (char *object = space->start; object < space->top; object += esc_object_bytes(&gen->heap, object)) {
        if (!esc_expect(&v->flaw, esc_heap_holds_object(&gen->heap, (esc_object *)object, space->top), "a bad header",
                        object))
            return;
        esc_gen_set_mark(gen->blocks, esc_gen_word(gen, object));
    }
}

static bool is_remembered(const esc_mutator *mutator, const char *slot) {
    uintptr_t offset = (uintptr_t)slot - mutator->barrier.old.start;
    return mutator->barrier.cards[offset >> ESC_CARD_SHIFT] &&
           mutator->barrier.card_groups[offset >> ESC_CARD_GROUP_SHIFT];
}

static void check_slots(verifier *v, const esc_space *space) {
    const esc_heap *heap = &v->gen->heap;
    for (char *object = space->start; object < space->top; object += esc_object_bytes(heap, object)) {
        esc_slots slots = esc_slots_of(heap, object);
        for (char *slot; (slot = esc_slots_next(&slots));) {
            esc_object *value = esc_mutator_load(&heap->mutator, slot);
            if (!value) continue;
            esc_expect(&v->flaw, is_object(v, value), "a field that refers to no object", slot);
            if (space == &v->gen->old && (uintptr_t)value >= heap->mutator.barrier.young.start)
                esc_expect(&v->flaw, is_remembered(&heap->mutator, slot), "an old-to-young reference on a clean card",
                           slot);
        }
    }
}

static void check_card_starts(verifier *v) {
    const esc_gen *gen = v->gen;
    uint64_t card = 0;
    for (char *object = gen->old.start, *end; object < gen->old.top; object = end) {
        end = object + esc_object_bytes(&gen->heap, object);
        for (; gen->old.start + (card << ESC_CARD_SHIFT) < end; card++)
            esc_expect(&v->flaw, esc_gen_card_object(gen, card) == object, "a card that does not lead to its object",
                       object);
    }
}

static esc_object *visit_root(void *context, esc_object *object) {
    verifier *v = context;
    esc_expect(&v->flaw, is_object(v, object), "a root that refers to no object", object);
    return object;
}

esc_status esc_gen_verify(esc_gen *gen, bool whole, const char *when, esc_error *err) {
    verifier v = {.gen = gen, .whole = whole};
    const esc_space *const spaces[] = {&gen->eden, gen->survivor, &gen->old};
    int count = whole ? 3 : 2;
    for (int i = 0; i < count; i++) find_objects(&v, spaces[i]);
    if (!v.flaw.problem) {
        gen->heap.roots(gen->heap.embedder, visit_root, &v);
        for (int i = 0; i < count; i++) check_slots(&v, spaces[i]);
        if (whole) check_card_starts(&v);
    }
    for (int i = 0; i < count; i++) esc_gen_clear_marks(gen, spaces[i]);
    return esc_flaw_report(v.flaw, when, err);
}

bool esc_expect(esc_flaw *first, bool holds, const char *problem, const void *address) {
    if (!holds && !first->problem) *first = (esc_flaw){problem, address};
    return holds;
}

esc_status esc_flaw_report(esc_flaw flaw, const char *when, esc_error *err) {
    if (!flaw.problem) return ESC_OK;
    return esc_fail(err, ESC_E_TRAP, "heap verification failed %s a collection: %s, at %p", when, flaw.problem,
                    flaw.address);
}
