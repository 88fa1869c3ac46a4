/* driver/measure/growth.h: whether live bytes grow for good, as in a leak, or only fill something up. */
#ifndef ESC_DRIVER_MEASURE_GROWTH_H
#define ESC_DRIVER_MEASURE_GROWTH_H

#include <stddef.h>

enum { ESC_GROWTH_LEAST_SAMPLES = 3 };

typedef struct {
    enum {
        ESC_GROWTH_NONE,
        ESC_GROWTH_UNSETTLED, /* it still rises, but ever more slowly, or hardly more than it swings */
        ESC_GROWTH_LASTING,
    } kind;
    double bytes_per_op;
} esc_growth;

/* Of at least ESC_GROWTH_LEAST_SAMPLES, at ascending counts of operations. The bytes come in pieces of `unit_bytes`. */
esc_growth esc_growth_judge(const double *ops, const double *bytes, size_t count, double unit_bytes);

#endif
