/* gc/incremental/pacing.c: how large a pause is, when a cycle starts, and when a slice is due.
 * Every decision is made from counts of bytes and of work, so a run repeats exactly.
 *
 *     old space in use:   live ............ start marking ...... goal
 *                                           |<----- runway ----->|
 *
 * A phase keeps to a schedule: when a share of the runway has been promoted, the same share of its work is done.
 * Whether it is behind is asked at ticks, which lie a fixed number of allocated bytes apart and take a slice at most.
 */
#include "gc/incremental/incremental.h"

enum {
    /* A slice is planned for part of --max-pause, since its work is only an estimate of its time. */
    SLICE_SHARE = 4,
    MIN_SLICE_WORK = 32,
    /* A young pause in which everything survives, in small objects and into fresh pages, takes up to 4 ns a byte. */
    NS_FOR_NURSERY_BYTE = 6,
    MIN_NURSERY_BYTES = 2 * ESC_INLINE_MAX_BYTES,
    MAX_NURSERY_BYTES = 32 * ESC_MIB,
    NURSERY_BYTES_FOR_SLOT = 16,
    TICKS_IN_NURSERY = 12,
    /* A cycle ends even if nothing more is promoted, since its barrier slows the program. */
    MOST_NURSERIES_BETWEEN_SLICES = 16,

    GROWTH_BYTES_FOR_NS = 32,
    MIN_GROWTH_BYTES = 32 * ESC_MIB,
    GOAL_STEP_BYTES = 48 * ESC_MIB, /* the pager can have this much ready, so the program takes no faults for it */
    RUNWAY_SHARE = 3,
    SWEEP_SHARE = 4,
};

esc_status esc_pacer_open(esc_incremental *inc, esc_error *err) {
    const esc_heap_options *options = &inc->spaces.heap.options;
    esc_pacer *pacer = &inc->pacer;
    uint64_t usable = esc_spaces_usable_bytes(options), most = usable / 2;
    if (options->nursery_bytes && (options->nursery_bytes < ESC_INLINE_MAX_BYTES || options->nursery_bytes > most))
        return esc_spaces_refuse_nursery(options, most, err);

    uint64_t pause_ns = options->max_pause_ns ? options->max_pause_ns : ESC_DEFAULT_MAX_PAUSE_NS;
    uint64_t fitting = esc_min(pause_ns / NS_FOR_NURSERY_BYTE, esc_min(MAX_NURSERY_BYTES, usable / 32));
    fitting = esc_max(fitting, MIN_NURSERY_BYTES);
    pacer->nursery_bytes = esc_align(options->nursery_bytes ? options->nursery_bytes : fitting, ESC_WORD_BYTES);
    pacer->tick_bytes = esc_min(fitting, pacer->nursery_bytes) / TICKS_IN_NURSERY;
    pacer->slice_work = (int64_t)esc_max(pause_ns / SLICE_SHARE, MIN_SLICE_WORK);
    pacer->min_growth_bytes = esc_min(pause_ns, MIN_GROWTH_BYTES / GROWTH_BYTES_FOR_NS) * GROWTH_BYTES_FOR_NS;

    inc->remembered_capacity = pacer->nursery_bytes / NURSERY_BYTES_FOR_SLOT;
    inc->spaces.old.quota_bytes =
        (usable - inc->remembered_capacity * sizeof(char *)) / ESC_WORD_BYTES * ESC_WORD_BYTES;
    return ESC_OK;
}

/* Old space may double. It may treble where the last cycle was dear for the bytes that it found, as with small objects;
 * or, step by step, where most of what the program makes gets there, so that cycles follow each other closely. It
 * leaves a quarter of what is free for a cycle that runs late. */
void esc_pacer_set_goal(esc_incremental *inc, uint64_t live_bytes) {
    esc_pacer *pacer = &inc->pacer;
    uint64_t free_bytes = esc_less(inc->spaces.old.quota_bytes, live_bytes + 2 * pacer->nursery_bytes);
    uint64_t growth = esc_max(live_bytes, esc_min(pacer->cycle_work, 2 * live_bytes));
    uint64_t placed = inc->placed_bytes - pacer->goal_placed_bytes;
    if (placed > (inc->spaces.retired_bytes - pacer->goal_allocated_bytes) / 2)
        growth = esc_max(growth, esc_min(2 * live_bytes, esc_less(pacer->goal_bytes + GOAL_STEP_BYTES, live_bytes)));
    pacer->goal_placed_bytes = inc->placed_bytes;
    pacer->goal_allocated_bytes = inc->spaces.retired_bytes;
    growth = esc_min(esc_max(growth, pacer->min_growth_bytes), free_bytes / 4 * 3);
    pacer->goal_bytes = live_bytes + growth;

    /* A program that allocates in large pieces offers few ticks, and needs as long a runway as it took last time. */
    uint64_t taken = inc->phase == ESC_IDLE ? 0 : inc->placed_bytes - pacer->cycle_started_at;
    pacer->runway_bytes = esc_max(growth / RUNWAY_SHARE, esc_min(taken, growth));
}

void esc_pacer_enter_phase(esc_incremental *inc, esc_phase phase) {
    esc_pacer *pacer = &inc->pacer;
    inc->phase = phase;
    inc->spaces.heap.mutator.barrier.is_marking = phase == ESC_MARKING;
    pacer->phase_started_at = inc->placed_bytes;
    pacer->phase_bytes = phase == ESC_MARKING ? inc->old_bytes : esc_space_used(&inc->spaces.old);
    if (phase != ESC_MARKING) return;
    pacer->cycle_started_at = inc->placed_bytes;
    pacer->cycle_work = 0;
}

bool esc_pacer_wants_cycle(const esc_incremental *inc) {
    return inc->phase == ESC_IDLE &&
           inc->old_bytes + inc->holes.wasted_bytes + inc->pacer.runway_bytes >= inc->pacer.goal_bytes;
}

bool esc_pacer_wants_slice(const esc_incremental *inc, uint64_t allocated_bytes) {
    const esc_pacer *pacer = &inc->pacer;
    if (inc->phase == ESC_IDLE) return false;
    if (allocated_bytes - pacer->last_slice_at >= MOST_NURSERIES_BETWEEN_SLICES * pacer->nursery_bytes) return true;

    uint64_t done = inc->marker.marked_bytes, runway = pacer->runway_bytes;
    if (inc->phase == ESC_SWEEPING) {
        uint64_t at_hand = inc->holes.listed_bytes + (uint64_t)(inc->holes.buffer.limit - inc->holes.buffer.top);
        if (at_hand < 2 * pacer->nursery_bytes) return true;
        done = pacer->phase_bytes - (uint64_t)(inc->swept_to - inc->spaces.old.start);
        runway /= SWEEP_SHARE;
    }
    uint64_t promoted = inc->placed_bytes - pacer->phase_started_at;
    return (double)done * (double)runway <= (double)promoted * (double)pacer->phase_bytes;
}

/* A cycle that is well past its goal uses more of --max-pause, as the alternative may be a full pause. */
int64_t esc_pacer_start_slice(esc_incremental *inc, uint64_t allocated_bytes) {
    esc_pacer *pacer = &inc->pacer;
    bool is_late = inc->phase == ESC_MARKING && inc->old_bytes > pacer->goal_bytes + pacer->runway_bytes / RUNWAY_SHARE;
    int64_t work = pacer->slice_work * (is_late ? 2 : 1);
    pacer->last_slice_at = allocated_bytes;
    pacer->cycle_work += (uint64_t)work;
    return work;
}
