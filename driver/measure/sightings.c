#include "driver/measure/sightings.h"

enum {
    SETTLING_COLLECTIONS = 2, /* `gen` promotes what survives twice */
    FRESH_PAGES_SLOWDOWN = 2, /* at most, of allocation during the first pass through a nursery */
};

static esc_sighting look(const esc_monitor *monitor) {
    esc_pause_totals totals = esc_pauses_totals(monitor->pauses);
    return (esc_sighting){esc_monitor_heap(monitor), monitor->elapsed_ns, totals.young + totals.full};
}

esc_sightings esc_sightings_start(const esc_monitor *monitor) {
    esc_sighting now = look(monitor);
    return (esc_sightings){now, now, now};
}

void esc_sightings_add(esc_sightings *seen, const esc_monitor *monitor) {
    seen->latest = look(monitor);
    if (!seen->settled.collections && seen->latest.collections >= SETTLING_COLLECTIONS) seen->settled = seen->latest;
}

static uint64_t allocated_bytes(const esc_sightings *seen) {
    return seen->latest.heap.allocated_bytes - seen->first.heap.allocated_bytes;
}

static uint64_t old_growth_bytes(const esc_sightings *seen) {
    return seen->latest.heap.old.placed_bytes - seen->settled.heap.old.placed_bytes;
}

static bool needs_collections(const esc_sightings *seen) {
    return allocated_bytes(seen) && seen->latest.heap.until_collection_bytes != ESC_NEVER;
}

static bool is_steady(const esc_sightings *seen) {
    return seen->settled.collections && seen->latest.collections > seen->settled.collections;
}

/* A cycle that was under way before the rounds is not a whole one. */
static bool has_collected_old(const esc_sightings *seen) {
    return seen->latest.heap.old.finished > seen->first.heap.old.started;
}

bool esc_sightings_show_pauses(const esc_sightings *seen) {
    if (!needs_collections(seen) || has_collected_old(seen)) return true;
    /* A nursery that setup had mostly filled says little of what survives the operations. */
    bool first_was_earned = seen->first.heap.until_collection_bytes >= seen->first.heap.nursery_bytes / 2;
    return seen->latest.collections > (first_was_earned ? 0 : 1);
}

bool esc_sightings_lack_old(const esc_sightings *seen) {
    return needs_collections(seen) && !has_collected_old(seen) && (!is_steady(seen) || old_growth_bytes(seen));
}

static bool fills(uint64_t room_bytes, int64_t within_ns, uint64_t grown_bytes, int64_t in_ns) {
    return (double)room_bytes * (double)in_ns < (double)grown_bytes * (double)within_ns;
}

bool esc_sightings_expect_more(const esc_sightings *seen, int64_t within_ns) {
    const esc_sighting *now = &seen->latest;
    if (!needs_collections(seen)) return false;
    if (!is_steady(seen) && fills(now->heap.until_collection_bytes, FRESH_PAGES_SLOWDOWN * within_ns,
                                  allocated_bytes(seen), now->elapsed_ns))
        return true;
    return esc_sightings_lack_old(seen) && fills(now->heap.old.room_bytes, within_ns, old_growth_bytes(seen),
                                                 now->elapsed_ns - seen->settled.elapsed_ns);
}
