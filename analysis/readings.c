#include "analysis/readings.h"

#include "base/error.h"

static void absorb(const esc_readings *readings, esc_reading *kept, const esc_reading *other) {
    if (readings->keeps_least ? other->value < kept->value : other->value > kept->value) *kept = *other;
}

void esc_readings_add(esc_readings *readings, esc_reading reading) {
    if (!readings->at) readings->at = esc_checked(malloc(readings->capacity * sizeof *readings->at));
    esc_reading *at = readings->at;
    if (readings->seen >> readings->halvings == readings->capacity) {
        readings->count /= 2;
        readings->halvings++;
        for (size_t i = 0; i < readings->count; i++) {
            at[i] = at[2 * i];
            absorb(readings, &at[i], &at[2 * i + 1]);
        }
    }
    if (readings->seen++ >> readings->halvings == readings->count)
        at[readings->count++] = reading;
    else
        absorb(readings, &at[readings->count - 1], &reading);
}

void esc_readings_clear(esc_readings *readings) {
    free(readings->at);
    *readings = (esc_readings){readings->capacity, readings->keeps_least};
}
