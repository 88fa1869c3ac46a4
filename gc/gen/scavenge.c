/* gc/gen/scavenge.c: the young collection. An object's age is where it lies: one in eden is copied to the spare
 * survivor space, and one that has survived before is promoted.
 * Invariant: a copy whose slots have not been updated is on a work list. The lists run through the second word of the
 * abandoned originals, so they need no memory, and being last in, first out they keep a structure together. */
#include "gc/gen/gen.h"

#include <string.h>

enum { BATCH_SLOTS = 64 };

/* What the inner loop keeps in registers. */
typedef struct {
    char *young_start, *eden_start;
    char *spare_top, *spare_limit;
    char *small_work; /* objects that their headers describe */
} copier;

typedef struct {
    esc_gen *gen;
    copier copier;
    char *old_limit;
    char *cards_end; /* old space as it was: what is promoted beyond it is scanned from the work lists */
    char *shaped_work;
    bool out_of_room;
    /* Slots whose referents are being prefetched. */
    size_t batched;
    char *batch[BATCH_SLOTS];
} scavenger;

ESC_INLINE void push_work(char **list, char *original) {
    ((char **)original)[1] = *list;
    *list = original;
}

/* Returns the copy. */
ESC_INLINE char *pop_work(char **list) {
    char *original = *list;
    *list = ((char **)original)[1];
    return esc_header_copy(esc_header_of(original));
}

ESC_INLINE char *evacuate(scavenger *s, copier *c, char *object) {
    uint64_t header = esc_header_of(object);
    if (esc_header_is_forwarded(header)) return esc_header_copy(header);

    esc_gen *gen = s->gen;
    uint64_t bytes = esc_object_bytes(&gen->heap, object);
    char *copy = c->spare_top;
    if (object >= c->eden_start && copy + bytes <= c->spare_limit) {
        c->spare_top = copy + bytes;
    } else {
        copy = gen->old.top;
        if (ESC_UNLIKELY(copy + bytes > s->old_limit)) {
            s->out_of_room = true;
            return object;
        }
        gen->old.top = copy + bytes;
        esc_gen_note_old_object(gen, copy, bytes);
    }
    memcpy(copy, object, ESC_SHORT_COPY_BYTES);
    for (uint64_t done = ESC_SHORT_COPY_BYTES; ESC_UNLIKELY(done < bytes); done += ESC_SHORT_COPY_BYTES)
        memcpy(copy + done, object + done, ESC_SHORT_COPY_BYTES);

    if (esc_header_mask(header))
        push_work(&c->small_work, object);
    else if (!esc_header_bytes(header) && esc_shape_of(&gen->heap, copy)->ref_count)
        push_work(&s->shaped_work, object);
    ((esc_object *)object)->header = esc_header_forwarding_to(copy);
    return copy;
}

ESC_INLINE void update_slot(scavenger *s, copier *c, esc_codec codec, char *slot, bool is_prefetched) {
    char *object = esc_codec_load(codec, slot);
    if (object < c->young_start) return;
    if (!is_prefetched) esc_prefetch_neighbours(object);
    char *copy = evacuate(s, c, object);
    esc_codec_store(codec, slot, copy);
    if (slot < c->young_start && copy >= c->young_start) esc_gen_dirty_card(s->gen, slot, 1);
}

ESC_INLINE void drain_with(scavenger *s, esc_codec codec) {
    copier c = s->copier;
    for (size_t next = 0, count = s->batched;; update_slot(s, &c, codec, s->batch[next++], true)) {
        while (c.small_work) {
            char *copy = pop_work(&c.small_work);
            for (uint32_t mask = esc_header_mask(esc_header_of(copy)); mask; mask &= mask - 1)
                update_slot(s, &c, codec, esc_mask_slot(codec, copy, mask), false);
        }
        if (next == count) break;
    }
    s->batched = 0;
    s->copier = c;
}

/* Updates the batch, and all that it reaches through small objects. */
static void drain(scavenger *s) {
    const esc_heap *heap = &s->gen->heap;
    if (esc_heap_is_narrow(heap))
        drain_with(s, esc_codec_of(heap, true));
    else
        drain_with(s, esc_codec_of(heap, false));
}

ESC_INLINE void batch_slots_with(scavenger *s, esc_slots slots, esc_codec codec) {
    char *young_start = s->copier.young_start;
    size_t batched = s->batched;
    for (char *slot; (slot = esc_slots_next(&slots));) {
        char *object = esc_codec_load(codec, slot);
        bool young = object >= young_start;
        /* No branch, as which elements of an array are young is unpredictable. */
        __builtin_prefetch(young ? object : slot, 1);
        s->batch[batched] = slot;
        batched += young;
        if (batched < BATCH_SLOTS) continue;
        s->batched = batched;
        drain(s);
        batched = 0;
    }
    s->batched = batched;
}

static void batch_slots(scavenger *s, char *object, const char *from, char *to) {
    const esc_heap *heap = &s->gen->heap;
    esc_slots slots = esc_slots_within(heap, object, from, to);
    if (esc_heap_is_narrow(heap))
        batch_slots_with(s, slots, esc_codec_of(heap, true));
    else
        batch_slots_with(s, slots, esc_codec_of(heap, false));
}

static void scan_group(void *context, uint64_t first_card) {
    scavenger *s = context;
    esc_gen *gen = s->gen;
    /* Updating a slot may dirty its card again, so work from a copy. */
    uint8_t dirty[ESC_GROUP_CARDS + 1] = {0};
    memcpy(dirty, gen->heap.mutator.cards + first_card, ESC_GROUP_CARDS);
    /* Cards that reach past `cards_end` may have been dirtied for objects promoted just now, and stay as they are. */
    uint64_t whole_cards =
        esc_min(ESC_GROUP_CARDS, ((uint64_t)(s->cards_end - gen->old.start) >> ESC_CARD_SHIFT) - first_card);
    memset(gen->heap.mutator.cards + first_card, 0, whole_cards);
    if (whole_cards < ESC_GROUP_CARDS) gen->heap.mutator.card_groups[first_card / ESC_GROUP_CARDS] = 1;

    char *object = NULL, *object_end = NULL;
    for (uint8_t *run = dirty; (run = memchr(run, 1, (size_t)(dirty + ESC_GROUP_CARDS - run)));) {
        uint64_t card = first_card + (uint64_t)(run - dirty);
        char *from = gen->old.start + (card << ESC_CARD_SHIFT), *to = from;
        for (; *run; run++) to += ESC_CARD_BYTES;
        if (to > s->cards_end) to = s->cards_end;
        if (from >= to) return;
        if (from >= object_end) object = esc_gen_card_object(gen, card);
        for (;; object = object_end) {
            object_end = object + esc_object_bytes(&gen->heap, object);
            batch_slots(s, object, from, to);
            if (object_end >= to) break;
        }
    }
}

static esc_object *visit_root(void *context, esc_object *object) {
    scavenger *s = context;
    return (char *)object < s->copier.young_start ? object : (esc_object *)evacuate(s, &s->copier, (char *)object);
}

bool esc_gen_scavenge(esc_gen *gen) {
    esc_heap *heap = &gen->heap;
    scavenger s = {
        .gen = gen,
        .copier = {.young_start = (char *)heap->mutator.young_start,
                   .eden_start = gen->eden_base,
                   .spare_top = gen->spare->start,
                   .spare_limit = gen->spare->start + gen->spare->quota_bytes},
        .old_limit = gen->old.start + gen->old.quota_bytes,
        .cards_end = gen->old.top,
    };
    esc_gen_take_dirty_groups(gen, s.cards_end, scan_group, &s);
    heap->roots(heap->embedder, visit_root, &s);
    do {
        drain(&s);
        while (s.shaped_work) {
            char *copy = pop_work(&s.shaped_work);
            batch_slots(&s, copy, copy, copy + esc_object_bytes(heap, copy));
        }
    } while (s.batched);
    gen->spare->top = s.copier.spare_top;
    return !s.out_of_room;
}
