#include "logs/findings/readings.h"

#include "base/error.h"

void esc_readings_make_room(esc_readings *readings) {
    if (!readings->at) readings->at = esc_checked(malloc(readings->capacity * sizeof *readings->at));
    if (readings->count < readings->capacity) return;
    esc_reading *at = readings->at;
    readings->count /= 2;
    readings->halvings++;
    for (size_t i = 0; i < readings->count; i++)
        at[i] = at[2 * i + esc_readings_prefer(readings, at[2 * i + 1].value, at[2 * i].value)];
}

void esc_readings_clear(esc_readings *readings) {
    free(readings->at);
    *readings = (esc_readings){readings->capacity, readings->keeps_least};
}
