/* tests/gc/graph.c: mutates random object graphs beside a shadow copy, under every collector and layout. */
#include "gc/heap.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* The build defines SEEDS, the number of runs in each layout. */
enum { KIB = 1024, ROOTS = 48, WIDE_REFS = 40, MAX_STEPS = 60000, CHECK_EVERY = 2000, LAYOUTS = 4 };
typedef enum { LEAF, EMPTY, PAIR, WIDE, REFS, STRUCTS, BYTES, SHAPE_COUNT } shape_kind;

typedef struct shadow {
    shape_kind kind;
    uint32_t length, slot_count, visit;
    uint8_t stamp;    /* the last byte of the object, or of each element */
    esc_object *twin; /* as of `visit` */
    struct shadow *slots[];
} shadow;

/* Pauses are counted by cause. */
static const char *const causes[] = {"Promotion Failure", "Promotion In Place", "Mark", "Mark End", "Sweep", "Outrun"};
typedef enum { PROMOTION_FAILURE, IN_PLACE, MARK, MARK_END, SWEEP, OUTRUN, CAUSE_COUNT } cause;

typedef struct {
    uint32_t collections, exhaustions, moves_while_marking, by_cause[CAUSE_COUNT];
} tally;

typedef struct {
    esc_heap *heap;
    esc_mutator *mutator;
    esc_shape shapes[SHAPE_COUNT];
    uint32_t offsets[SHAPE_COUNT][WIDE_REFS];
    esc_object *roots[ROOTS];
    shadow *shadow_roots[ROOTS], *shadows[MAX_STEPS], *work[MAX_STEPS];
    uint32_t shadow_count, visit;
    tally seen;
    uint64_t random, allocated_bytes;
} world;

static uint32_t below(world *w, uint32_t limit) {
    w->random = w->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(w->random >> 33) % limit;
}

static void visit_roots(void *embedder, esc_root_visitor *visit, void *collector) {
    world *w = embedder;
    for (int i = 0; i < ROOTS; i++)
        if (w->roots[i]) w->roots[i] = visit(collector, w->roots[i]);
}

static void count_event(void *context, const esc_gc_event *event) {
    world *w = context;
    w->seen.collections++;
    for (cause i = 0; i < CAUSE_COUNT; i++) w->seen.by_cause[i] += strcmp(event->cause, causes[i]) == 0;
    assert_true(event->pause_ns >= 0 && event->after_bytes <= event->before_bytes);
    assert_true(event->promoted_bytes <= event->survived_bytes);
    assert_in_range(event->cpu_ns, 1, event->pause_ns + 1);
    if (!event->detail.is_known) return;
    const esc_generations *after = &event->detail.after;
    assert_int_equal(after->eden.used_bytes + after->survivor.used_bytes + after->old.used_bytes, event->after_bytes);
}

/* An object or an element is its references and then eight bytes of stamp. An empty one is only a header. */
static void add_shapes(world *w) {
    const esc_layout *layout = &w->mutator->layout;
    uint32_t elements_start =
        (layout->array_header_bytes + layout->ref_bytes - 1) / layout->ref_bytes * layout->ref_bytes;
    const uint32_t ref_counts[SHAPE_COUNT] = {0, 0, 2, WIDE_REFS, 1, 2, 0};
    for (shape_kind kind = 0; kind < SHAPE_COUNT; kind++) {
        uint32_t end = kind < REFS ? (layout->header_bytes + 7) / 8 * 8 : 0;
        for (uint32_t i = 0; i < ref_counts[kind]; i++, end += layout->ref_bytes) w->offsets[kind][i] = end;
        end += kind == REFS || kind == EMPTY ? 0 : kind == BYTES ? 1 : 8;
        w->shapes[kind] = (esc_shape){kind + 1, kind < REFS ? end : elements_start, kind < REFS ? 0 : end,
                                      ref_counts[kind], w->offsets[kind]};
        esc_heap_add_shape(w->heap, &w->shapes[kind]);
    }
}

static world *open_world(esc_heap_options options, const esc_layout *layout, uint64_t seed) {
    world *w = calloc(1, sizeof *w);
    esc_error err;
    w->random = seed;
    options.verify = true;
    assert_int_equal(esc_heap_open(&options, layout, visit_roots, w, &w->heap, &err), ESC_OK);
    w->mutator = esc_heap_mutator(w->heap);
    esc_heap_listen(w->heap, count_event, w);
    add_shapes(w);
    return w;
}

static void close_world(world *w) {
    esc_heap_close(w->heap);
    for (uint32_t i = 0; i < w->shadow_count; i++) free(w->shadows[i]);
    free(w);
}

static char *element_of(const esc_shape *shape, esc_object *object, uint32_t index) {
    return (char *)object + (shape->element_bytes ? shape->bytes + (size_t)index * shape->element_bytes : 0);
}

static char *slot_of(const world *w, const shadow *s, esc_object *object, uint32_t slot) {
    const esc_shape *shape = &w->shapes[s->kind];
    return element_of(shape, object, slot / shape->ref_count) + shape->ref_offsets[slot % shape->ref_count];
}

static uint8_t *stamp_of(const world *w, const shadow *s, esc_object *object, uint32_t index) {
    const esc_shape *shape = &w->shapes[s->kind];
    return (uint8_t *)element_of(shape, object, index) + (s->kind < REFS ? shape->bytes : shape->element_bytes) - 1;
}

static uint32_t stamp_count(const shadow *s) {
    return s->kind == REFS || s->kind == EMPTY ? 0 : s->kind < REFS ? 1 : s->length;
}

static void pair_up(world *w, shadow *s, esc_object *object, uint32_t *depth) {
    assert_int_equal(s == NULL, object == NULL);
    if (!s) return;
    if (s->visit != w->visit) {
        s->visit = w->visit;
        s->twin = object;
        w->work[(*depth)++] = s;
    }
    assert_ptr_equal(s->twin, object);
}

static void check_graph(world *w) {
    uint32_t depth = 0;
    w->visit++;
    for (int i = 0; i < ROOTS; i++) pair_up(w, w->shadow_roots[i], w->roots[i], &depth);
    while (depth) {
        const shadow *s = w->work[--depth];
        assert_int_equal(s->twin->header, w->shapes[s->kind].header);
        if (s->kind >= REFS) assert_int_equal(*esc_array_length(&w->mutator->layout, s->twin), s->length);
        for (uint32_t i = 0; i < stamp_count(s); i++) assert_int_equal(*stamp_of(w, s, s->twin, i), s->stamp);
        for (uint32_t i = 0; i < s->slot_count; i++)
            pair_up(w, s->slots[i], esc_mutator_load(w->mutator, slot_of(w, s, s->twin, i)), &depth);
    }
    assert_int_equal(esc_heap_measure(w->heap).allocated_bytes, w->allocated_bytes);
}

static void drop_root(world *w, uint32_t root) {
    w->roots[root] = NULL;
    w->shadow_roots[root] = NULL;
}

static void store(world *w, uint32_t holder, uint32_t value) {
    shadow *s = w->shadow_roots[holder];
    if (!s || !s->slot_count) return;
    uint32_t slot = below(w, s->slot_count);
    s->slots[slot] = w->shadow_roots[value];
    esc_mutator_store(w->mutator, slot_of(w, s, w->roots[holder], slot), w->roots[value]);
}

static void load(world *w, uint32_t holder, uint32_t root) {
    const shadow *s = w->shadow_roots[holder];
    uint32_t slot = s && s->slot_count ? below(w, s->slot_count) : 0;
    if (!s || !s->slot_count || !s->slots[slot]) return;
    w->roots[root] = esc_mutator_load(w->mutator, slot_of(w, s, w->roots[holder], slot));
    w->shadow_roots[root] = s->slots[slot];
}

/* Takes a reference out of an object, so that the root may hold the only one; and perhaps hides it in another. */
static void move(world *w, uint32_t holder, uint32_t root) {
    shadow *s = w->shadow_roots[holder];
    uint32_t slot = s && s->slot_count ? below(w, s->slot_count) : 0;
    if (!s || !s->slot_count || !s->slots[slot]) return;
    char *address = slot_of(w, s, w->roots[holder], slot);
    w->roots[root] = esc_mutator_load(w->mutator, address);
    w->shadow_roots[root] = s->slots[slot];
    esc_mutator_store(w->mutator, address, NULL);
    s->slots[slot] = NULL;
    w->seen.moves_while_marking += w->mutator->barrier.is_marking;
    if (below(w, 2)) store(w, below(w, ROOTS), root);
}

/* Many stores of the newest object, with no allocation between them. */
static void spray(world *w, uint32_t holder) {
    for (uint32_t i = 0; w->shadow_roots[holder] && i < w->shadow_roots[holder]->slot_count / 4; i++)
        store(w, holder, 0);
}

/* A full heap must have lost nothing, and must work again once there is room. */
static void allocate(world *w, uint32_t root, shape_kind kind, uint32_t length) {
    const esc_shape *shape = &w->shapes[kind];
    esc_object *object;
    esc_error err;
    if (esc_heap_allocate(w->heap, shape, length, &object, &err) != ESC_OK) {
        if (!strstr(err.message, "out of memory")) fail_msg("%s", err.message);
        w->seen.exhaustions++;
        check_graph(w);
        for (uint32_t i = 0; i < ROOTS; i++) drop_root(w, i);
        return;
    }
    uint32_t slot_count = shape->ref_count * (kind < REFS ? 1 : length);
    shadow *s = w->shadows[w->shadow_count++] = calloc(1, sizeof *s + slot_count * sizeof(shadow *));
    *s = (shadow){kind, length, slot_count, .stamp = (uint8_t)(1 + below(w, 255))};
    for (uint32_t i = 0; i < stamp_count(s); i++) {
        assert_int_equal(*stamp_of(w, s, object, i), 0);
        *stamp_of(w, s, object, i) = s->stamp;
    }
    w->allocated_bytes += esc_shape_bytes(shape, length);
    w->roots[root] = object;
    w->shadow_roots[root] = s;
}

/* Root 0 holds the newest object, which takes over another root and keeps what that held. */
static void grow(world *w) {
    shape_kind kind = below(w, 2) ? PAIR : below(w, SHAPE_COUNT);
    uint32_t root = below(w, ROOTS);
    allocate(w, 0, kind, kind < REFS ? 0 : below(w, below(w, 40) ? 12 : 3000));
    store(w, below(w, ROOTS), 0);
    if (!w->roots[0] || !w->shadow_roots[0]->slot_count) return;
    store(w, 0, root);
    w->roots[root] = w->roots[0];
    w->shadow_roots[root] = w->shadow_roots[0];
}

static void mutate(world *w, uint32_t steps) {
    for (uint32_t step = 1; step <= steps; step++) {
        uint32_t choice = below(w, 10000), a = below(w, ROOTS), b = below(w, ROOTS);
        esc_error err;
        if (choice < 7000)
            grow(w);
        else if (choice < 8500)
            store(w, a, b);
        else if (choice < 8600)
            spray(w, a);
        else if (choice < 9000)
            move(w, a, b);
        else if (choice < 9900)
            load(w, a, b);
        else if (choice < 9996)
            drop_root(w, a);
        else if (esc_heap_collect(w->heap, choice == 9999 ? ESC_GC_FULL : ESC_GC_YOUNG, &err) != ESC_OK)
            fail_msg("%s", err.message);
        if (step % CHECK_EVERY == 0 || step == steps) check_graph(w);
    }
}

static tally in_every_layout(esc_heap_options options, uint32_t steps) {
    const esc_layout *const layouts[] = {&esc_layout_native, &esc_layout_jdk, &esc_layout_jdk_compact, &esc_layout_net};
    tally seen = {0};
    for (uint32_t run = 0; run < LAYOUTS * SEEDS; run++) {
        world *w = open_world(options, layouts[run % LAYOUTS], run);
        w->seen = seen;
        mutate(w, steps);
        seen = w->seen;
        close_world(w);
    }
    return seen;
}

static void roomy_heaps_keep_the_graph(void **state) {
    (void)state;
    for (const char *const *name = esc_collector_names; *name; name++) {
        tally seen = in_every_layout((esc_heap_options){*name, 128 * KIB, 256 * KIB * KIB}, MAX_STEPS / 3);
        assert_int_equal(seen.collections > 0, strcmp(*name, "none") != 0);
        assert_int_equal(seen.exhaustions, 0);
    }
}

static void running_out_of_room_loses_nothing(void **state) {
    (void)state;
    for (uint64_t nursery = 0; nursery <= 128 * KIB; nursery += 128 * KIB) {
        tally seen = in_every_layout((esc_heap_options){"gen", nursery, 384 * KIB}, MAX_STEPS);
        assert_true(seen.by_cause[PROMOTION_FAILURE] > 0 && seen.exhaustions > 0);
    }
}

static void any_tenure_keeps_the_graph(void **state) {
    (void)state;
    for (uint64_t tenure = 0; tenure <= ESC_MAX_TENURE; tenure += 5) {
        esc_heap_options options = {"gen", 64 * KIB, 384 * KIB, .has_tenure = true, .tenure = tenure};
        assert_true(in_every_layout(options, MAX_STEPS / 12).collections > 0);
    }
}

static void keep_event(void *last, const esc_gc_event *event) { *(esc_gc_event *)last = *event; }

static void an_object_is_promoted_after_its_tenure(void **state) {
    (void)state;
    for (uint64_t tenure = 0; tenure <= ESC_MAX_TENURE; tenure++) {
        esc_heap_options options = {"gen", 0, KIB * KIB, .has_tenure = true, .tenure = tenure};
        world *w = open_world(options, &esc_layout_native, 0);
        esc_gc_event last;
        esc_heap_listen(w->heap, keep_event, &last);
        uint32_t bytes = w->shapes[PAIR].bytes;
        for (uint32_t made = 1; made < ROOTS; made++) {
            allocate(w, made, PAIR, 0);
            assert_int_equal(esc_heap_collect(w->heap, ESC_GC_YOUNG, &(esc_error){0}), ESC_OK);
            assert_int_equal(last.promoted_bytes, made > tenure ? bytes : 0);
            for (uint32_t age = 1; age <= ESC_MAX_TENURE; age++)
                assert_int_equal(last.detail.age_words[age - 1] * ESC_OBJECT_ALIGN,
                                 age <= made && age <= tenure ? bytes : 0);
        }
        close_world(w);
    }
}

static void stress_collects_at_every_allocation(void **state) {
    (void)state;
    tally seen = in_every_layout((esc_heap_options){"gen", 0, 16 * KIB * KIB, .stress = true}, 1500);
    assert_true(seen.collections > LAYOUTS * SEEDS * 1500 / 2);
}

static void tiny_slices_keep_the_graph(void **state) {
    (void)state;
    tally seen =
        in_every_layout((esc_heap_options){"incremental", 0, 16 * KIB * KIB, .max_pause_ns = 2000}, MAX_STEPS / 6);
    assert_true(seen.by_cause[MARK_END] > 15 * SEEDS && seen.by_cause[MARK] > 500 * SEEDS);
    assert_true(seen.by_cause[SWEEP] > 100 * SEEDS);
    assert_true(seen.moves_while_marking > 100 * SEEDS && seen.by_cause[IN_PLACE] > 0);

    seen =
        in_every_layout((esc_heap_options){"incremental", 0, 16 * KIB * KIB, .stress = true, .max_pause_ns = 1}, 1500);
    assert_true(seen.by_cause[MARK_END] > LAYOUTS * SEEDS && seen.moves_while_marking > 10 * SEEDS);
}

static void falling_back_loses_nothing(void **state) {
    (void)state;
    tally seen =
        in_every_layout((esc_heap_options){"incremental", 16 * KIB, 256 * KIB, .max_pause_ns = 20000}, MAX_STEPS / 3);
    assert_true(seen.by_cause[OUTRUN] > 0 && seen.exhaustions > 0);
}

static void expect_verifier_to_say(world *w, const char *problem) {
    esc_error err;
    assert_int_equal(esc_heap_collect(w->heap, ESC_GC_YOUNG, &err), ESC_E_TRAP);
    assert_non_null(strstr(err.message, problem));
    close_world(w);
}

static void verifier_finds_a_store_without_the_barrier(void **state) {
    (void)state;
    const char *const collectors[] = {"gen", "incremental"}, *const problems[] = {"on a clean card", "not remembered"};
    for (int i = 0; i < 2; i++) {
        world *w = open_world((esc_heap_options){collectors[i], 0, KIB * KIB}, &esc_layout_native, 0);
        esc_error err;
        allocate(w, 0, PAIR, 0);
        assert_int_equal(esc_heap_collect(w->heap, ESC_GC_FULL, &err), ESC_OK);
        allocate(w, 1, LEAF, 0);
        *(esc_object **)slot_of(w, w->shadow_roots[0], w->roots[0], 0) = w->roots[1];
        expect_verifier_to_say(w, problems[i]);
    }
}

static void verifier_finds_a_reference_hidden_from_marking(void **state) {
    (void)state;
    world *w = open_world((esc_heap_options){"incremental", 0, KIB * KIB, .max_pause_ns = 1}, &esc_layout_native, 0);
    esc_error err;
    allocate(w, 0, PAIR, 0);
    allocate(w, 1, LEAF, 0);
    esc_object **slot = (esc_object **)slot_of(w, w->shadow_roots[0], w->roots[0], 0);
    *slot = w->roots[1];
    drop_root(w, 1);
    assert_int_equal(esc_heap_collect(w->heap, ESC_GC_YOUNG, &err), ESC_OK);
    assert_true(w->mutator->barrier.is_marking);

    slot = (esc_object **)slot_of(w, w->shadow_roots[0], w->roots[0], 0);
    w->roots[1] = *slot;
    *slot = NULL;
    expect_verifier_to_say(w, "that marking would miss");
}

static void verifier_finds_a_reference_into_an_object(void **state) {
    (void)state;
    const char *const collectors[] = {"gen", "incremental", "boehm"};
    for (int i = 0; i < 3; i++) {
        world *w = open_world((esc_heap_options){collectors[i], 0, 16 * KIB * KIB}, &esc_layout_native, 0);
        allocate(w, 0, PAIR, 0);
        esc_mutator_store(w->mutator, slot_of(w, w->shadow_roots[0], w->roots[0], 0), w->roots[0] + 2);
        expect_verifier_to_say(w, "to no object");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiny_slices_keep_the_graph),
        cmocka_unit_test(falling_back_loses_nothing),
        cmocka_unit_test(verifier_finds_a_reference_hidden_from_marking),
        cmocka_unit_test(running_out_of_room_loses_nothing),
        cmocka_unit_test(any_tenure_keeps_the_graph),
        cmocka_unit_test(an_object_is_promoted_after_its_tenure),
        cmocka_unit_test(stress_collects_at_every_allocation),
        cmocka_unit_test(verifier_finds_a_store_without_the_barrier),
        cmocka_unit_test(verifier_finds_a_reference_into_an_object),
        /* Last, as cmocka takes away the fault handler that Boehm's incremental mode needs from then on. */
        cmocka_unit_test(roomy_heaps_keep_the_graph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
