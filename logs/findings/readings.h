/* logs/findings/readings.h: a figure of a log over time, in bounded memory.
 *
 * When the room runs out, neighbours merge in pairs and the more extreme one stays, so that no spike is lost and every
 * point is an event that really occurred.
 *
 *     1 9 2 3, with room for two      9 3, or 1 2 if the least are kept
 */
#ifndef ESC_LOGS_FINDINGS_READINGS_H
#define ESC_LOGS_FINDINGS_READINGS_H

#include "analysis/units.h"

typedef struct {
    double time_s, value;
    const char *file;
    int64_t line;
    double allocated_bytes; /* so far, where a leak is looked for */
} esc_reading;

/* Start it with an even `capacity` and `keeps_least`, and the rest zeroed. */
typedef struct {
    size_t capacity;
    bool keeps_least;
    esc_reading *at;
    size_t count, seen;
    unsigned halvings; /* a point stands for 2^halvings readings */
} esc_readings;

static inline bool esc_readings_prefer(const esc_readings *readings, double value, double other) {
    return readings->keeps_least ? value < other : value > other;
}

/* For one more point. */
void esc_readings_make_room(esc_readings *readings);

/* Inline, because most readings of a long log are passed over, and need not be copied. */
static inline void esc_readings_add(esc_readings *readings, esc_reading reading) {
    if (readings->seen++ >> readings->halvings == readings->count) {
        esc_readings_make_room(readings);
        readings->at[readings->count++] = reading;
    } else if (esc_readings_prefer(readings, reading.value, readings->at[readings->count - 1].value)) {
        readings->at[readings->count - 1] = reading;
    }
}

/* Leaves it empty, and fit to use again. */
void esc_readings_clear(esc_readings *readings);

#endif
