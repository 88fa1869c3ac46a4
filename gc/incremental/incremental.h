/* gc/incremental/incremental.h: the state of the low-pause collector, shared by its phases.
 *
 *     immortal | objects, holes and the nursery, in any order | untouched
 *                                                             ^ old space's top
 *
 * A young pause promotes all that is live in a small nursery into holes. Old space does not move: it is marked from a
 * snapshot at the beginning (Yuasa's algorithm) and then swept, both in slices. The scavenger, the marker and, as the
 * last resort, the compactor are those of gc/space, whose young spaces stay empty here.
 *
 * Invariants between pauses:
 * - Every old slot that refers to a young object is among the remembered slots.
 * - While marking, a reachable object is marked, or a grey or overwritten object or a postponed root leads to it
 *   through white ones. The nursery, and whatever has been placed in old space since the snapshot, are black.
 * - While sweeping, every reachable object below the sweep is black, and every listed hole lies above it.
 * - Otherwise no mark is set. */
#ifndef ESC_GC_INCREMENTAL_INCREMENTAL_H
#define ESC_GC_INCREMENTAL_INCREMENTAL_H

#include "gc/incremental/pager.h"
#include "gc/space/space.h"

typedef struct esc_hole {
    struct esc_hole *next;
    uint64_t bytes;
} esc_hole;

enum { ESC_HOLE_BINS = 129, ESC_OVERWRITTEN_REFS = 128 };

typedef struct {
    esc_hole *bins[ESC_HOLE_BINS];
    uint64_t listed_bytes;
    uint64_t wasted_bytes; /* of holes that were passed over, and are lost until the next sweep */
    esc_buffer buffer;     /* the hole that is being filled */
    char *uncounted;       /* the objects from here to the buffer's top are not yet in `old_bytes`, nor black */
} esc_holes;

/* See gc/incremental/pacing.c. */
typedef struct {
    int64_t slice_work;
    uint64_t nursery_bytes, tick_bytes, min_growth_bytes;
    uint64_t goal_bytes, runway_bytes;
    uint64_t next_tick_at, last_slice_at; /* in bytes ever allocated */
    uint64_t phase_started_at;            /* in bytes ever placed in old space, like the next */
    uint64_t cycle_started_at;
    uint64_t goal_placed_bytes, goal_allocated_bytes; /* ever, when the goal was set */
    uint64_t cycle_work;
    uint64_t phase_bytes; /* at most this much is to be marked or swept */
} esc_pacer;

typedef enum { ESC_IDLE, ESC_MARKING, ESC_SWEEPING } esc_phase;

typedef struct {
    esc_spaces spaces;
    esc_phase phase;
    bool is_cycle_requested;
    esc_holes holes;
    esc_pacer pacer;
    esc_pager pager;
    esc_marker marker;
    char *swept_to; /* the sweep runs downward */
    char *free_to;  /* all from `swept_to` up to here is free, and not yet listed */

    /* Where the barrier's logs start. */
    char **remembered, *overwritten[ESC_OVERWRITTEN_REFS];
    size_t remembered_capacity;

    uint64_t old_bytes;                       /* of objects that are not known to be dead */
    uint64_t placed_bytes;                    /* ever, in old space */
    uint64_t cycles_started, cycles_finished; /* a compaction counts as a cycle */
    uint64_t fallbacks[ESC_FALLBACK_COUNT];
    uint64_t verify_credit_bytes;
} esc_incremental;

ESC_INLINE esc_range *esc_incremental_nursery(esc_incremental *inc) { return &inc->spaces.heap.mutator.barrier.young; }

ESC_INLINE size_t esc_incremental_remembered_count(const esc_incremental *inc) {
    return (size_t)(inc->spaces.heap.mutator.barrier.remembered.top - inc->remembered);
}

/* ---- holes.c ---- */

/* Gives the buffer room for `bytes`. False if the heap has none, or had better be compacted than grow. */
esc_refill esc_holes_refill;
/* Uninitialised memory that is not counted as an object's, or NULL. It is black while marking. */
char *esc_holes_take(esc_incremental *inc, uint64_t bytes);
/* Counts what has been put in the buffer. */
void esc_holes_settle(esc_incremental *inc);
void esc_holes_forget(esc_incremental *inc);
void esc_holes_start_sweep(esc_incremental *inc);
/* True once the sweep has finished. */
bool esc_holes_sweep(esc_incremental *inc, int64_t work);

/* ---- pacing.c ---- */

esc_status esc_pacer_open(esc_incremental *inc, esc_error *err);
/* After a cycle or a compaction that found this much live. */
void esc_pacer_set_goal(esc_incremental *inc, uint64_t live_bytes);
void esc_pacer_enter_phase(esc_incremental *inc, esc_phase phase);
bool esc_pacer_wants_cycle(const esc_incremental *inc);
bool esc_pacer_wants_slice(const esc_incremental *inc, uint64_t allocated_bytes);
/* Returns how much work it may do. */
int64_t esc_pacer_start_slice(esc_incremental *inc, uint64_t allocated_bytes);

/* ---- verify.c ---- */

esc_status esc_incremental_verify(esc_incremental *inc, const char *when, esc_error *err);

#endif
