/* gc/census/census.c: a record for each object, in the order of their births, which the collectors keep up to date as
 * they would a list of weak references.
 *
 * No sweep tells the census of a death, so a record may outlast its object, and its address be used again. The object
 * that is there now was born later. A walk therefore reads the records from the newest, and the first to find an
 * address marked takes the mark.
 *
 * A young object that a walk finds dead keeps its record until the next scavenge. If that promotes it all the same,
 * a dead old object has referred to it, which is nepotism. */
#include "gc/census/tables.h"

#include <stdlib.h>
#include <string.h>

enum {
    LOG_BIRTHS = 1024,
    /* Work is counted in visits to live objects. */
    RECORDS_FOR_A_VISIT = 2,
    BYTES_FOR_A_VISIT = 256,
    COHORT_VISITS = 64,
    BIRTHS_FOR_A_VISIT = 4,
    /* Some walks are free, since starting a program takes time too: more, the more code there is to compile. */
    FREE_VISITS = 256 << 10,
    FREE_COHORT_VISITS = 32 << 10,
    MOST_FREE_VISITS = 8 << 20,
    LEAST_PRUNED_RECORDS = 1 << 20,
    LONGEST_SETUP_ARRAY_BYTES = 64 * ESC_KIB, /* whose elements are looked at */
};

static const double biased_weight = 1.0 / 32;

/* The flag says that the object's promotion is about to be checked. */
typedef struct __attribute__((packed, aligned(4))) {
    uint64_t bits;  /* from the top: the cohort, the flag, and the address in words */
    uint32_t birth; /* the clock just after it, shifted right by `birth_shift` */
} record;

enum { FLAG_SHIFT = ESC_ADDRESS_BITS - 3, COHORT_SHIFT = FLAG_SHIFT + 1 };

typedef struct {
    esc_knots knots;
    uint64_t last_birth;
} history;

struct esc_census {
    esc_births births; /* first, so that the mutator's pointer leads here */
    esc_birth log[LOG_BIRTHS + 1];
    esc_heap *heap;
    esc_era era;
    uint64_t clock, born_objects;
    uint32_t birth_shift;

    record *records;
    size_t count, room;
    size_t first_young; /* no record before it is of a young object */
    ESC_LIST(esc_cohort) cohorts;
    ESC_LIST(history) histories;
    esc_index cohorts_by_site; /* of this era */

    esc_shadow marks;
    char **unscanned;
    size_t unscanned_count, unscanned_room;
    uint64_t marked_bytes, marked_objects;

    uint64_t walk_visits, spent_visits, random; /* of the latest walk, and of all that the census chose to take */
    uint64_t next_walk_at, next_check_at;       /* in objects born */
    size_t prune_at;                            /* in old records */
    size_t checked_from;                        /* the first record that the latest scavenge may have promoted */
    bool wants_check;
    esc_census_time time;
    esc_arena memory;
};

static esc_census *census_of(const esc_heap *heap) { return (esc_census *)heap->mutator.births; }
ESC_INLINE char *address_of(record r) {
    return (char *)(uintptr_t)(r.bits % (UINT64_C(1) << FLAG_SHIFT) * ESC_OBJECT_ALIGN);
}
ESC_INLINE uint32_t cohort_of(record r) { return (uint32_t)(r.bits >> COHORT_SHIFT); }
ESC_INLINE bool is_flagged(record r) { return r.bits >> FLAG_SHIFT & 1; }
ESC_INLINE uint64_t bits_for(uint32_t cohort, const void *object, bool flag) {
    return (uint64_t)cohort << COHORT_SHIFT | (uint64_t)flag << FLAG_SHIFT | (uintptr_t)object / ESC_OBJECT_ALIGN;
}
ESC_INLINE record moved(record r, const char *object, bool flag) {
    return (record){bits_for(cohort_of(r), object, flag), r.birth};
}

static bool is_young(const esc_census *c, const char *object) {
    return esc_range_holds(c->heap->mutator.barrier.young, object);
}

/* ---- Births ---- */

static uint32_t add_cohort(esc_census *c, const void *site) {
    if (c->cohorts.count == 1U << (64 - COHORT_SHIFT)) return 0;
    history fresh = {{1, {{(double)c->clock, 0}}}};
    ESC_PUSH(&c->memory, c->cohorts, (esc_cohort){site, c->era});
    ESC_PUSH(&c->memory, c->histories, fresh);
    if (site) esc_index_add(&c->cohorts_by_site, (uintptr_t)site, c->cohorts.count - 1);
    return c->cohorts.count - 1;
}

/* Takes the log's births from one site that follow each other, and returns the next. */
ESC_INLINE const esc_birth *take_births(esc_census *c, const esc_birth *birth, record *next) {
    const esc_birth *first = birth, *end = c->births.top;
    const void *site = birth->site;
    uint32_t number = esc_index_find(&c->cohorts_by_site, (uintptr_t)site), shift = c->birth_shift;
    if (ESC_UNLIKELY(!number) && site) number = add_cohort(c, site);
    uint64_t clock = c->clock;
    do {
        clock += birth->bytes;
        *next++ = (record){bits_for(number, birth->object, false), (uint32_t)(clock >> shift)};
    } while (++birth < end && birth->site == site);
    c->cohorts.at[number].allocated_bytes += clock - c->clock;
    c->cohorts.at[number].allocated_objects += (uint64_t)(birth - first);
    c->histories.at[number].last_birth = c->clock = clock;
    return birth;
}

static void empty_log(esc_census *c) {
    size_t count = (size_t)(c->births.top - c->log);
    uint64_t latest = c->clock;
    for (size_t i = 0; i < count; i++) latest += c->log[i].bytes;
    for (; latest >> c->birth_shift > UINT32_MAX; c->birth_shift++)
        for (size_t i = 0; i < c->count; i++) c->records[i].birth /= 2;
    c->records = esc_census_reserve(c->records, &c->room, c->count + count + 1, sizeof *c->records);
    for (const esc_birth *birth = c->log; birth < c->births.top;)
        birth = take_births(c, birth, c->records + c->count + (birth - c->log));
    c->count += count;
    c->born_objects += count;
    c->births.top = c->log;
}

/* ---- Walks ---- */

ESC_INLINE bool is_newly_marked(esc_census *c, const void *object) {
    return esc_census_counts(c->heap, object) && esc_shadow_turn(&c->marks, object, true);
}

ESC_INLINE void push(esc_census *c, char *object) {
    if (ESC_UNLIKELY(c->unscanned_count == c->unscanned_room))
        c->unscanned = esc_census_reserve(c->unscanned, &c->unscanned_room, c->unscanned_count + 1, sizeof(char *));
    __builtin_prefetch(object);
    c->unscanned[c->unscanned_count++] = object;
}

static esc_object *mark_root(void *context, esc_object *object) {
    if (is_newly_marked(context, object)) push(context, (char *)object);
    return object;
}

/* The last object that a scan finds stays off the stack, so a list never touches that. */
ESC_INLINE char *follow(esc_census *c, const char *slot, char *found) {
    char *object = (char *)esc_mutator_load(&c->heap->mutator, slot);
    if (!is_newly_marked(c, object)) return found;
    if (found) push(c, found);
    return object;
}

static void mark_from_roots(esc_census *c) {
    const esc_heap *heap = c->heap;
    esc_codec codec = esc_codec_of(heap, esc_heap_is_narrow(heap));
    uint64_t bytes = 0, objects = 0;
    heap->roots(heap->embedder, mark_root, c);
    for (char *found = NULL; found || c->unscanned_count; objects++) {
        char *object = found ? found : c->unscanned[--c->unscanned_count];
        uint64_t header = esc_header_of(object);
        found = NULL;
        bytes += esc_object_bytes(heap, object);
        for (uint32_t mask = esc_header_mask(header); mask; mask &= mask - 1)
            found = follow(c, esc_mask_slot(codec, object, mask), found);
        if (esc_header_bytes(header)) continue;
        esc_slots slots = esc_slots_of(heap, object);
        for (char *slot; (slot = esc_slots_next(&slots));) found = follow(c, slot, found);
    }
    c->marked_bytes = bytes;
    c->marked_objects = objects;
}

static void mark_by_ways(esc_census *c, esc_ways *ways, esc_shadow *numbers) {
    esc_ways_mark(ways, &c->marks, numbers);
    c->marked_bytes = c->marked_objects = 0;
    size_t count;
    for (const esc_way *way = esc_ways_list(ways, &count); count--; way++) {
        c->marked_bytes += way->bytes;
        c->marked_objects += way->objects;
    }
}

/* A buffer that doubles is as large just before as just after, but what it holds grows evenly. */
static uint64_t filled_bytes(esc_census *c, const esc_cohort *cohort, const char *object, uint64_t bytes) {
    const esc_shape *shape = esc_shape_of(c->heap, object);
    if (!shape->element_bytes || (cohort->era == ESC_ERA_SETUP && bytes > LONGEST_SETUP_ARRAY_BYTES)) return bytes;
    uint64_t words = esc_max(1, shape->element_bytes / sizeof(uint64_t)), filled = bytes;
    const uint64_t *end = (const uint64_t *)(object + bytes);
    for (const uint64_t *at = (const uint64_t *)(object + esc_align(shape->bytes, sizeof *at)); at + words <= end;) {
        uint64_t bits = 0;
        for (uint64_t i = 0; i < words; i++) bits |= *at++;
        filled -= bits ? 0 : words * sizeof *at;
    }
    c->walk_visits += bytes / BYTES_FOR_A_VISIT;
    return filled;
}

typedef struct {
    bool was_asked_for;
    uint64_t stride_bytes;
    esc_ways *ways;
    esc_arena *memory;
    /* Filled in by the walk. */
    double weights[ESC_AGE_BINS];
    esc_shadow numbers;
    esc_index holdings_by_key;
    esc_holdings holdings;
} walk;

/* Live objects of one cohort, age and way, whose records follow each other. */
typedef struct {
    uint32_t cohort, way;
    size_t bin;
    uint64_t bytes, objects, empty_bytes;
} streak;

static void count_streak(esc_census *c, walk *w, streak s) {
    if (!s.objects) return;
    esc_cohort *cohort = &c->cohorts.at[s.cohort];
    cohort->live_bytes += s.bytes;
    cohort->live_objects += s.objects;
    cohort->filled_bytes += s.bytes - s.empty_bytes;
    cohort->ages->alive[s.bin] += w->weights[s.bin] * (double)s.bytes;
    if (!w->ways) return;
    uint64_t key = (uint64_t)s.cohort << 32 | s.way;
    uint32_t number = esc_index_find(&w->holdings_by_key, key);
    if (!number) {
        ESC_PUSH(w->memory, w->holdings, (esc_holding){s.cohort, s.way});
        esc_index_add(&w->holdings_by_key, key, number = w->holdings.count);
    }
    w->holdings.at[number - 1].bytes += s.bytes;
}

ESC_INLINE void count_live(esc_census *c, walk *w, record r, streak *s) {
    char *object = address_of(r);
    uint64_t bytes = esc_object_bytes(c->heap, object);
    size_t bin = esc_ages_bin(c->clock - ((uint64_t)r.birth << c->birth_shift));
    uint32_t way = w->ways ? ((const uint16_t *)esc_shadow_region(&w->numbers, object))[esc_shadow_word(object)] : 0;
    if (s->cohort != cohort_of(r) || s->bin != bin || s->way != way) {
        count_streak(c, w, *s);
        *s = (streak){cohort_of(r), way, bin};
    }
    s->bytes += bytes;
    s->objects++;
    if (!esc_header_bytes(esc_header_of(object)) && w->was_asked_for)
        s->empty_bytes += bytes - filled_bytes(c, &c->cohorts.at[s->cohort], object, bytes);
}

static void check_promotion(esc_census *c, record r, bool is_live) {
    uint64_t bytes = esc_object_bytes(c->heap, address_of(r));
    c->cohorts.at[cohort_of(r)].checked_bytes += bytes;
    c->cohorts.at[cohort_of(r)].promoted_dead_bytes += is_live ? 0 : bytes;
}

static void count_records(esc_census *c, walk *w) {
    record *records = c->records;
    esc_range young = c->heap->mutator.barrier.young;
    size_t kept = c->count, first_young = c->first_young, old_count = 0;
    size_t checked_from = c->wants_check ? c->checked_from : SIZE_MAX;
    streak s = {0};
    for (size_t i = c->count; i--;) {
        record r = records[i];
        char *object = address_of(r);
        bool is_in_nursery = i >= first_young && esc_range_holds(young, object);
        bool is_live = esc_shadow_turn(&c->marks, object, false);
        if (ESC_UNLIKELY(i >= checked_from) && is_flagged(r) && !is_in_nursery) check_promotion(c, r, is_live);
        if (is_live) count_live(c, w, r, &s);
        if (!is_live && !is_in_nursery) continue;
        records[--kept] = moved(r, object, false);
        old_count += i < first_young;
    }
    count_streak(c, w, s);
    c->count -= kept;
    if (kept) memmove(records, records + kept, c->count * sizeof *records);
    c->first_young = old_count;
    c->wants_check = false;
}

/* A live object without a record was made behind the census's back. */
static void count_strays(esc_census *c) {
    uint64_t bytes = c->marked_bytes, objects = c->marked_objects;
    for (uint32_t i = 0; i < c->cohorts.count; i++) {
        bytes -= c->cohorts.at[i].live_bytes;
        objects -= c->cohorts.at[i].live_objects;
    }
    c->cohorts.at[0].live_bytes += bytes;
    c->cohorts.at[0].live_objects += objects;
    if (objects) esc_shadow_clear(&c->marks);
}

static void take_walk(esc_census *c, walk *w) {
    for (size_t bin = 0; bin < ESC_AGE_BINS; bin++)
        w->weights[bin] = esc_ages_bin_start(bin) < w->stride_bytes ? biased_weight : 1;
    for (uint32_t i = 0; i < c->cohorts.count; i++) {
        esc_cohort *cohort = &c->cohorts.at[i];
        history *past = &c->histories.at[i];
        cohort->live_bytes = cohort->live_objects = cohort->filled_bytes = 0;
        if (!cohort->ages) cohort->ages = ESC_NEW(&c->memory, esc_ages, 1);
        esc_knots_add(&past->knots, cohort->era == c->era ? c->clock : past->last_birth, cohort->allocated_bytes);
        esc_ages_expose(cohort->ages, &past->knots, c->clock, w->weights);
    }
    if (w->ways)
        mark_by_ways(c, w->ways, &w->numbers);
    else
        mark_from_roots(c);
    c->walk_visits = c->marked_objects + c->count / RECORDS_FOR_A_VISIT + (uint64_t)c->cohorts.count * COHORT_VISITS;
    count_records(c, w);
    count_strays(c);
    c->prune_at = 2 * c->count + LEAST_PRUNED_RECORDS;
}

static uint64_t next_walk_visits(const esc_census *c) { return c->walk_visits ? c->walk_visits : c->count; }

static uint64_t free_visits(const esc_census *c) {
    return esc_min(MOST_FREE_VISITS, FREE_VISITS + (uint64_t)c->cohorts.count * FREE_COHORT_VISITS);
}

/* The gap is a random one, so that it cannot keep step with the program. */
static uint64_t next_due(esc_census *c) {
    c->random = c->random * UINT64_C(6364136223846793005) + 1; /* Knuth's multiplier */
    uint64_t visits = next_walk_visits(c);
    uint64_t mean = c->spent_visits + visits < free_visits(c) ? visits / 2 : visits * 2 * BIRTHS_FOR_A_VISIT;
    return c->born_objects + mean / 2 + (c->random >> 33) % (mean + 1);
}

/* Before the rounds, ages are worth only a few walks. */
static bool seeks_ages(const esc_census *c) { return c->era == ESC_ERA_MEASURED || c->spent_visits < FREE_VISITS / 2; }

static void set_room(esc_census *c) {
    uint64_t until_walk = seeks_ages(c) ? esc_less(c->next_walk_at, c->born_objects) : LOG_BIRTHS;
    c->births.room = (int64_t)esc_min(LOG_BIRTHS, until_walk);
}

esc_holdings esc_census_walk(esc_census *c, uint64_t stride_bytes, esc_ways *ways, esc_arena *memory) {
    int64_t started_ns = esc_clock_ns();
    walk w = {true, stride_bytes, ways, memory};
    if (ways) w.numbers = esc_shadow_new(16);
    empty_log(c);
    c->wants_check = false;
    take_walk(c, &w);
    if (ways) esc_shadow_free(&w.numbers);
    esc_index_clear(&w.holdings_by_key);
    c->time.all_ns += esc_clock_ns() - started_ns;
    return w.holdings;
}

uint64_t esc_census_affordable_walks(esc_census *c) {
    empty_log(c);
    return (2 * free_visits(c) + c->born_objects / BIRTHS_FOR_A_VISIT) / (next_walk_visits(c) + 1);
}

static void walk_unasked(esc_census *c, uint64_t *due) {
    take_walk(c, &(walk){0});
    c->spent_visits += c->walk_visits;
    *due = next_due(c);
}

/* ---- What the collectors tell ---- */

void *esc_census_before_allocation(esc_heap *heap, uint64_t bytes, bool has_refs) {
    esc_census *c = census_of(heap);
    bool was_turned_away = c->births.room < 0;
    c->wants_check = false;
    if (c->births.room <= 0) {
        int64_t started_ns = esc_clock_ns();
        empty_log(c);
        /* A compaction prunes the records of `gen`. */
        size_t old_count = heap->mutator.barrier.kind == ESC_BARRIER_NONE ? c->count : c->first_young;
        bool is_overgrown = heap->mutator.barrier.kind != ESC_BARRIER_CARDS && old_count > c->prune_at;
        if (is_overgrown || (seeks_ages(c) && c->born_objects >= c->next_walk_at)) walk_unasked(c, &c->next_walk_at);
        set_room(c);
        c->time.all_ns += esc_clock_ns() - started_ns;
    }
    void *memory = was_turned_away ? esc_mutator_allocate(&heap->mutator, bytes, has_refs) : NULL;
    return memory ? memset(memory, 0, bytes) : NULL;
}

void esc_census_after_allocation(esc_heap *heap, esc_object *object, uint64_t bytes) {
    esc_census *c = census_of(heap);
    if (c->wants_check) {
        int64_t started_ns = esc_clock_ns();
        walk_unasked(c, &c->next_check_at);
        c->time.all_ns += esc_clock_ns() - started_ns;
    }
    c->births.room -= c->births.room > 0;
    esc_births_note(&c->births, (esc_birth){object, NULL, bytes});
}

static void begin_in_pause(esc_census *c) {
    int64_t now_ns = esc_clock_ns();
    c->time.all_ns -= now_ns;
    c->time.in_pauses_ns -= now_ns;
    c->time.in_pauses_cpu_ns -= esc_clock_cpu_ns();
    empty_log(c);
    c->wants_check = false;
}

static void end_in_pause(esc_census *c) {
    c->time.in_pauses_cpu_ns += esc_clock_cpu_ns();
    int64_t now_ns = esc_clock_ns();
    c->time.all_ns += now_ns;
    c->time.in_pauses_ns += now_ns;
}

static void count_promotion(esc_census *c, record r, char *object) {
    if (c->era == ESC_ERA_MEASURED) c->cohorts.at[cohort_of(r)].promoted_bytes += esc_object_bytes(c->heap, object);
}

/* The events of `incremental` tell no promotion for a pause that ends in a compaction, so neither does the census. */
static bool promotes_by_compacting(const esc_heap *heap) { return heap->mutator.barrier.kind == ESC_BARRIER_CARDS; }

void esc_census_after_scavenge(esc_heap *heap, bool is_complete) {
    esc_census *c = census_of(heap);
    if (!c) return;
    begin_in_pause(c);
    size_t kept = c->checked_from = c->first_young, first_young = SIZE_MAX;
    bool is_checked = is_complete && c->era == ESC_ERA_MEASURED && c->born_objects >= c->next_check_at;
    esc_range young = heap->mutator.barrier.young;
    record *records = c->records;
    for (size_t i = kept, count = c->count; i < count; i++) {
        record r = records[i];
        char *object = address_of(r);
        bool was_young = esc_range_holds(young, object),
             is_copied = was_young && esc_header_is_forwarded(esc_header_of(object));
        if (was_young && !is_copied && is_complete) continue;
        if (is_copied) object = esc_header_copy(esc_header_of(object));
        bool is_promoted = is_copied && !esc_range_holds(young, object);
        if (is_promoted && (is_complete || promotes_by_compacting(heap))) count_promotion(c, r, object);
        c->wants_check |= is_promoted && is_checked;
        if (esc_range_holds(young, object)) first_young = MIN(first_young, kept);
        records[kept++] = moved(r, object, is_promoted && is_checked);
    }
    c->count = kept;
    c->first_young = MIN(first_young, kept);
    end_in_pause(c);
}

void esc_census_before_compaction(esc_heap *heap, char *(*forward)(void *context, char *object), void *context) {
    esc_census *c = census_of(heap);
    if (!c) return;
    begin_in_pause(c);
    size_t kept = 0;
    for (size_t i = 0; i < c->count; i++) {
        record r = c->records[i];
        char *object = address_of(r), *target = forward(context, object);
        if (!target) continue;
        if (promotes_by_compacting(heap) && is_young(c, object)) count_promotion(c, r, object);
        c->records[kept++] = moved(r, target, false);
    }
    c->count = c->first_young = kept;
    end_in_pause(c);
}

void esc_census_before_promotion_in_place(esc_heap *heap) {
    esc_census *c = census_of(heap);
    if (!c) return;
    begin_in_pause(c);
    for (; c->first_young < c->count; c->first_young++) {
        record *r = &c->records[c->first_young];
        if (is_young(c, address_of(*r))) count_promotion(c, *r, address_of(*r));
    }
    end_in_pause(c);
}

/* ---- The census ---- */

esc_census *esc_census_open(esc_heap *heap) {
    esc_census *c = esc_checked(calloc(1, sizeof *c));
    c->births = (esc_births){c->log};
    c->heap = heap;
    c->birth_shift = (uint32_t)__builtin_ctz(ESC_OBJECT_ALIGN);
    c->marks = esc_shadow_new(1);
    c->prune_at = LEAST_PRUNED_RECORDS;
    add_cohort(c, NULL);
    heap->mutator.births = &c->births;
    return c;
}

void esc_census_close(esc_census *c) {
    if (!c) return;
    c->heap->mutator.births = NULL;
    free(c->records);
    free(c->unscanned);
    esc_index_clear(&c->cohorts_by_site);
    esc_shadow_free(&c->marks);
    esc_arena_release(&c->memory);
    free(c);
}

void esc_census_enter(esc_census *c, esc_era era) {
    empty_log(c);
    esc_index_clear(&c->cohorts_by_site);
    c->era = era;
    c->spent_visits = c->walk_visits = 0;
    c->next_walk_at = next_due(c);
    c->next_check_at = next_walk_visits(c) < free_visits(c) ? 0 : c->next_walk_at;
    set_room(c);
}

const esc_cohort *esc_census_cohorts(const esc_census *c, size_t *count) {
    *count = c->cohorts.count;
    return c->cohorts.at;
}

const esc_census_time *esc_census_time_of(const esc_census *c) { return &c->time; }
