/* gc/census.h: the site and the birth of every object, kept beside the heap, and what can be learnt from them.
 * A census writes to no object and causes no pause, so sizes and collections are the same without it.
 * Its clock is the bytes allocated so far. An age is a difference on that clock. */
#ifndef ESC_GC_CENSUS_H
#define ESC_GC_CENSUS_H

#include "base/arena.h"
#include "gc/heap.h"

/* ---- The log of births, which the allocator's fast paths fill. vm/native/memory.c has their twins. ---- */

typedef struct {
    esc_object *object;
    const void *site; /* the embedder's; NULL for an object that none made */
    uint64_t bytes;
} esc_birth;

struct esc_births {
    esc_birth *top;
    int64_t room;
};

/* Comes before the fast path. If it says no, call esc_heap_allocate, which then does what the fast path would have. */
static inline bool esc_births_admit(esc_births *births) { return !births || --births->room >= 0; }

static inline void esc_births_note(esc_births *births, esc_birth birth) {
    if (births) *births->top++ = birth;
}

/* Gives the object that esc_heap_allocate has just made its site. */
static inline void esc_births_credit(esc_births *births, const void *site) {
    if (births) births->top[-1].site = site;
}

/* ---- Ways from the roots. They need no census. ---- */

enum { ESC_WAY_LINKS = 4 };

/* The objects of one shape that are first reached by the same fields from the same root. A structure that leads back
 * to its own shape, such as a list or a tree, is one way. */
typedef struct {
    uint32_t parent;  /* 0 at a root; always below this way's own number */
    const char *root; /* its name, at a root */
    uint32_t offset;  /* of the field in the parent's objects, or in their elements */
    uint32_t shape_id;
    uint32_t links[ESC_WAY_LINKS], link_count; /* the offsets of the fields that lead back */
    uint64_t bytes, objects;                   /* at the latest trace */
} esc_way;

typedef struct esc_ways esc_ways;

typedef struct {
    /* Calls esc_ways_add_root for the roots that have names. */
    void (*name_roots)(void *context, esc_ways *ways);
    /* Whether a shape is a part of some collection, so that meeting it again need not mean a recursive structure. */
    bool (*is_plumbing)(void *context, uint32_t shape_id);
    void *context;
    const char *other_roots; /* the name of the rest */
} esc_way_names;

esc_ways *esc_ways_new(esc_heap *heap, esc_way_names names);
void esc_ways_free(esc_ways *ways);
void esc_ways_add_root(esc_ways *ways, const char *name, esc_object *object);
/* Follows the roots so far, which thereby hold whatever later ones share with them. */
void esc_ways_follow(esc_ways *ways);
/* Finds the shortest way to each object. A way keeps its number from one trace to the next. */
void esc_ways_trace(esc_ways *ways);
const esc_way *esc_ways_list(const esc_ways *ways, size_t *count); /* the first is a blank */

/* ---- The census ---- */

typedef struct esc_census esc_census;

typedef enum { ESC_ERA_SETUP, ESC_ERA_WARMUP, ESC_ERA_MEASURED } esc_era;

/* Sixteen bins to each doubling, from 64 bytes. */
enum { ESC_AGE_STEPS = 16, ESC_AGE_BINS = 40 * ESC_AGE_STEPS };

/* Over all walks, the bytes that would have had each age, and those of them that were alive. */
typedef struct {
    double born[ESC_AGE_BINS], alive[ESC_AGE_BINS];
} esc_ages;

/* The objects that one site made in one era. */
typedef struct {
    const void *site;
    esc_era era;
    uint64_t allocated_bytes, allocated_objects;
    uint64_t live_bytes, live_objects; /* at the latest walk */
    uint64_t filled_bytes;   /* the same, less the elements that are zero; only of a walk that was asked for */
    uint64_t promoted_bytes; /* in the measured era */
    /* Of the promotions that a walk followed at once: all the bytes, and those that were already unreachable. */
    uint64_t checked_bytes, promoted_dead_bytes;
    esc_ages *ages; /* NULL until a walk has seen it */
} esc_cohort;

typedef struct {
    uint32_t cohort, way;
    uint64_t bytes;
} esc_holding;

typedef ESC_LIST(esc_holding) esc_holdings;

/* Before anything is allocated or compiled. Close it before the heap. */
esc_census *esc_census_open(esc_heap *heap);
void esc_census_close(esc_census *census);
/* The census also walks the heap by itself, at allocations, to see ages; above all in the measured era. */
void esc_census_enter(esc_census *census, esc_era era);

/* Brings the cohorts up to date. Ages below `stride_bytes` count for little, as the caller's moment is not a random
 * one among them. With `ways`, it traces those, and returns each cohort's bytes on each. */
esc_holdings esc_census_walk(esc_census *census, uint64_t stride_bytes, esc_ways *ways, esc_arena *memory);
/* A cohort keeps its index. The first has what no site made. Valid until the next allocation. */
const esc_cohort *esc_census_cohorts(const esc_census *census, size_t *count);
/* How many walks would together cost about what the allocation so far has. */
uint64_t esc_census_affordable_walks(esc_census *census);

/* The census's own time so far. */
typedef struct {
    int64_t all_ns, in_pauses_ns, in_pauses_cpu_ns;
} esc_census_time;

const esc_census_time *esc_census_time_of(const esc_census *census);

void esc_ages_add(esc_ages *sum, const esc_ages *ages);
uint64_t esc_ages_bin_start(size_t bin);
/* For each bin, the share of bytes that outlives its ages, which never rises. Returns how many bins are known. */
size_t esc_ages_survival(const esc_ages *ages, double shares[ESC_AGE_BINS]);

/* ---- For the collectors ---- */

/* At a safepoint before an allocation. Returns zeroed memory if only the log had turned the fast path away. */
void *esc_census_before_allocation(esc_heap *heap, uint64_t bytes, bool has_refs);
void esc_census_after_allocation(esc_heap *heap, esc_object *object, uint64_t bytes);
/* While the originals still hold their forwarding headers. */
void esc_census_after_scavenge(esc_heap *heap, bool is_complete);
/* While the marks hold, and before anything slides. `forward` gives NULL for an object that is not marked. */
void esc_census_before_compaction(esc_heap *heap, char *(*forward)(void *context, char *object), void *context);
void esc_census_before_promotion_in_place(esc_heap *heap);

#endif
