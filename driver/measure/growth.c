/* driver/measure/growth.c: the first quarter of a run is left to settle, and the rest is cut in three.
 * Rates are those of the floor: at each moment, the least that is live from then on. A batch that fills and empties
 * therefore has none.
 *
 *     rate in each third     160 160 160     lasting
 *                            160  60   0     none: it filled, and holds
 *                             40  20  10     unsettled */
#include "driver/measure/growth.h"

#include "base/error.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    SWINGS = 2,      /* by which a rise has to exceed the deepest fall */
    DEVIATIONS = 3,  /* by which it has to exceed the wandering of a steady population, the root of its count */
    LONG_STREAK = 8, /* samples that rise without a fall, which chance does not explain */
    TAIL_SHARE = 25, /* of the run, in which a steady rise can be seen to have stopped */
};

static const double slowing = 0.85;

typedef struct {
    const double *ops, *bytes;
    double *floor;
    size_t count;
} series;

static double floor_at(const series *s, double ops) {
    size_t i = 1;
    while (i + 1 < s->count && s->ops[i] < ops) i++;
    double share = (ops - s->ops[i - 1]) / (s->ops[i] - s->ops[i - 1]);
    return s->floor[i - 1] + share * (s->floor[i] - s->floor[i - 1]);
}

static double rate_between(const series *s, size_t from, size_t to) {
    return (s->bytes[to] - s->bytes[from]) / (s->ops[to] - s->ops[from]);
}

/* The rate at the very end, if it has dropped from one that was steady until then; or else NaN. */
static double dropped_rate(const series *s, size_t first, double rate) {
    size_t last = s->count - 1, tail = last - 1;
    while (tail > first && s->ops[last] - s->ops[tail] < s->ops[last] / TAIL_SHARE) tail--;
    for (size_t i = first; i < first + (last - first) * 2 / 3; i++)
        if (rate_between(s, i, i + 1) < rate / 2) return NAN;
    return rate_between(s, tail, last) < rate / 4 ? rate_between(s, tail, last) : NAN;
}

static esc_growth judge(const series *s, double unit_bytes) {
    size_t last = s->count - 1, first = 0;
    double from = fmax(s->ops[0], s->ops[last] / 4), third = (s->ops[last] - from) / 3, rises[3];
    for (int i = 0; i < 3; i++) rises[i] = floor_at(s, from + (i + 1) * third) - floor_at(s, from + i * third);
    while (s->ops[first + 1] <= from) first++;
    double high = 0, fall = 0;
    for (size_t i = first; i <= last; i++) {
        high = fmax(high, s->bytes[i]);
        fall = fmax(fall, high - s->bytes[i]);
    }

    double rise = rises[1] + rises[2];
    bool is_beyond_chance = rise > DEVIATIONS * sqrt(s->bytes[last] * unit_bytes) ||
                            (fall == 0 && last - first >= LONG_STREAK && rises[0] > 0 && rises[1] > 0);
    if (rises[2] < 1 || rise <= fall || !is_beyond_chance) return (esc_growth){ESC_GROWTH_NONE};
    esc_growth unsettled = {ESC_GROWTH_UNSETTLED, rises[2] / third};
    if (rises[1] < 1) return fall == 0 ? unsettled : (esc_growth){ESC_GROWTH_NONE};
    if (rise <= SWINGS * fall) return unsettled;

    double at_end = dropped_rate(s, first, rises[1] / third);
    if (!isnan(at_end)) return at_end > 0 ? (esc_growth){ESC_GROWTH_UNSETTLED, at_end} : (esc_growth){ESC_GROWTH_NONE};
    double earlier = fmax(rises[0], rises[1]);
    bool slows = rises[2] < rises[1] / 2 || (rises[2] < slowing * rises[1] && rises[1] < slowing * rises[0]);
    if (slows && earlier - rises[2] > sqrt(2 * (earlier + rises[2]) * unit_bytes)) return unsettled;
    /* A rise that has just begun is measured from where it is under way. */
    return (esc_growth){ESC_GROWTH_LASTING, rises[1] < rises[2] / 2 ? rises[2] / third : rise / (2 * third)};
}

esc_growth esc_growth_judge(const double *ops, const double *bytes, size_t count, double unit_bytes) {
    series s = {ops, bytes, esc_checked(calloc(count, sizeof *s.floor)), count};
    for (size_t i = count; i--;) s.floor[i] = i + 1 < count ? fmin(bytes[i], s.floor[i + 1]) : bytes[i];
    esc_growth growth = judge(&s, unit_bytes);
    free(s.floor);
    return growth;
}
