/* driver/measure/sightings.h: whether the rounds so far have seen the collections that a case causes.
 * Until they have, a count of 0 says only that the rounds were short. */
#ifndef ESC_DRIVER_MEASURE_SIGHTINGS_H
#define ESC_DRIVER_MEASURE_SIGHTINGS_H

#include "driver/measure/monitor.h"

typedef struct {
    esc_heap_stats heap;
    int64_t elapsed_ns, collections;
} esc_sighting;

typedef struct {
    esc_sighting first, latest;
    esc_sighting settled; /* once what setup left has been promoted; until then, `first` */
} esc_sightings;

/* Before the first round, and after each. */
esc_sightings esc_sightings_start(const esc_monitor *monitor);
void esc_sightings_add(esc_sightings *seen, const esc_monitor *monitor);

/* Whether the case needs no collection, or has had one that its own allocation earned. */
bool esc_sightings_show_pauses(const esc_sightings *seen);
/* Whether old space is filling, or may be, and has not been collected. */
bool esc_sightings_lack_old(const esc_sightings *seen);
/* Whether a collection that is still wanted could come within that much more time. */
bool esc_sightings_expect_more(const esc_sightings *seen, int64_t within_ns);

#endif
