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
    bool old = contains(&gen->spaces.old, address);
    if (old && !v->whole) return esc_heap_holds_object(&gen->spaces.heap, object, gen->spaces.old.top);
    if (old || contains(gen->survivor, address) || contains(&gen->spaces.eden, address))
        return (uintptr_t)address % ESC_WORD_BYTES == 0 &&
               esc_spaces_is_marked(gen->spaces.blocks, esc_spaces_word(&gen->spaces, address));
    return esc_heap_is_immortal(&gen->spaces.heap, object);
}

static void find_objects(verifier *v, const esc_space *space) {
    esc_gen *gen = v->gen;
    for (char *object = space->start; object < space->top; object += esc_object_bytes(&gen->spaces.heap, object)) {
        if (!esc_expect(&v->flaw, esc_heap_holds_object(&gen->spaces.heap, (esc_object *)object, space->top),
                        "a bad header", object))
            return;
        esc_spaces_set_mark(gen->spaces.blocks, esc_spaces_word(&gen->spaces, object));
    }
}

static bool is_remembered(const esc_mutator *mutator, const char *slot) {
    uintptr_t offset = (uintptr_t)slot - mutator->barrier.old.start;
    return mutator->barrier.cards[offset >> ESC_CARD_SHIFT] &&
           mutator->barrier.card_groups[offset >> ESC_CARD_GROUP_SHIFT];
}

static void check_slots(verifier *v, const esc_space *space) {
    const esc_heap *heap = &v->gen->spaces.heap;
    for (char *object = space->start; object < space->top; object += esc_object_bytes(heap, object)) {
        esc_slots slots = esc_slots_of(heap, object);
        for (char *slot; (slot = esc_slots_next(&slots));) {
            esc_object *value = esc_mutator_load(&heap->mutator, slot);
            if (!value) continue;
            esc_expect(&v->flaw, is_object(v, value), "a field that refers to no object", slot);
            if (space == &v->gen->spaces.old && (uintptr_t)value >= heap->mutator.barrier.young.start)
                esc_expect(&v->flaw, is_remembered(&heap->mutator, slot), "an old-to-young reference on a clean card",
                           slot);
        }
    }
}

static void check_card_starts(verifier *v) {
    const esc_gen *gen = v->gen;
    uint64_t card = 0;
    for (char *object = gen->spaces.old.start, *end; object < gen->spaces.old.top; object = end) {
        end = object + esc_object_bytes(&gen->spaces.heap, object);
        for (; gen->spaces.old.start + (card << ESC_CARD_SHIFT) < end; card++)
            esc_expect(&v->flaw, esc_spaces_card_object(&gen->spaces, card) == object,
                       "a card that does not lead to its object", object);
    }
}

static esc_object *visit_root(void *context, esc_object *object) {
    verifier *v = context;
    esc_expect(&v->flaw, is_object(v, object), "a root that refers to no object", object);
    return object;
}

esc_status esc_gen_verify(esc_gen *gen, bool whole, const char *when, esc_error *err) {
    verifier v = {.gen = gen, .whole = whole};
    const esc_space *const all[] = {&gen->spaces.eden, gen->survivor, &gen->spaces.old};
    int count = whole ? 3 : 2;
    for (int i = 0; i < count; i++) find_objects(&v, all[i]);
    if (!v.flaw.problem) {
        gen->spaces.heap.roots(gen->spaces.heap.embedder, visit_root, &v);
        for (int i = 0; i < count; i++) check_slots(&v, all[i]);
        if (whole) check_card_starts(&v);
    }
    for (int i = 0; i < count; i++) esc_spaces_clear_marks(&gen->spaces, all[i]);
    return esc_flaw_report(v.flaw, when, err);
}
