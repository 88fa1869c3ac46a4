/* analysis/units.h: how a figure is held: as a double in the unit that its name gives.
 * What was not measured is NaN, which spreads to all that depends on it. */
#ifndef ESC_ANALYSIS_UNITS_H
#define ESC_ANALYSIS_UNITS_H

#include "base/arithmetic.h"

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum {
    ESC_UNIT_TEXT,
    ESC_UNIT_COUNT, /* exact, as in 12,500 or 32.25 */
    ESC_UNIT_NS,
    ESC_UNIT_MS,
    ESC_UNIT_BYTES,
    ESC_UNIT_BYTES_PER_S,
    ESC_UNIT_PER_S,
    ESC_UNIT_PERCENT,
    ESC_UNIT_CHANGE, /* a percentage with its sign */
} esc_unit;

enum { ESC_MAX_POINTS = 200 };

/* One coordinate of a curve. It is bounded, so statistics do not grow with the number of pauses. */
typedef struct {
    size_t count;
    double at[ESC_MAX_POINTS];
} esc_numbers;

static inline void esc_numbers_add(esc_numbers *numbers, double value) {
    assert(numbers->count < ESC_MAX_POINTS);
    numbers->at[numbers->count++] = value;
}

/* Both turn ESC_UNMEASURED into NaN. */
static inline double esc_quantity(int64_t count) { return count < 0 ? NAN : (double)count; }
static inline double esc_ms(int64_t ns) { return esc_quantity(ns) / 1e6; }

static inline double esc_to_digits(double value, int digits) {
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, value);
    return strtod(text, NULL);
}

/* To the six digits that a ratio deserves. Dividing by zero measures nothing, so infinity becomes NaN. */
static inline double esc_rounded(double value) { return isfinite(value) ? esc_to_digits(value, 6) : NAN; }

#endif
