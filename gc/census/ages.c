/* gc/census/ages.c: a survival curve from walks of the heap, as a period life table is made from a census of people.
 * One walk tells something of every age: of the bytes that were allocated that long ago, so many are still reachable.
 *
 *     allocated between 1 and 2 MiB ago: 400 KiB      reachable now: 100 KiB      so 25% outlive those ages
 *
 * Survival cannot rise with age, so neighbouring bins that say it does are pooled (isotonic regression). */
#include "gc/census/tables.h"

#include <string.h>

_Static_assert(ESC_AGE_STEPS == 1 << ESC_AGE_STEP_SHIFT, "a bin is named by the leading bits of its ages");

uint64_t esc_ages_bin_start(size_t bin) {
    if (!bin--) return 0;
    return (ESC_AGE_STEPS + bin % ESC_AGE_STEPS) << (bin / ESC_AGE_STEPS + ESC_FIRST_AGE_SHIFT - ESC_AGE_STEP_SHIFT);
}

/* When they are too many, the one between the closest neighbours goes. */
void esc_knots_add(esc_knots *knots, uint64_t clock, uint64_t bytes) {
    struct esc_knot *at = knots->at;
    if (knots->count && at[knots->count - 1].clock >= (double)clock) return;
    if (knots->count == ESC_MAX_KNOTS) {
        size_t least = 1;
        for (size_t i = 2; i + 1 < knots->count; i++)
            if (at[i + 1].clock - at[i - 1].clock < at[least + 1].clock - at[least - 1].clock) least = i;
        memmove(at + least, at + least + 1, (--knots->count - least) * sizeof *at);
    }
    at[knots->count++] = (struct esc_knot){(double)clock, (double)bytes};
}

void esc_ages_expose(esc_ages *ages, const esc_knots *knots, uint64_t clock, const double *weights) {
    const struct esc_knot *after = &knots->at[knots->count - 1];
    double later_bytes = after->bytes;
    for (size_t bin = esc_ages_bin(clock - (uint64_t)after->clock); bin < ESC_AGE_BINS && later_bytes > 0; bin++) {
        double then = (double)clock - (double)esc_ages_bin_start(bin + 1), bytes = 0;
        while (after > knots->at && after[-1].clock >= then) after--;
        if (after > knots->at) {
            double share = (after->clock - then) / (after->clock - after[-1].clock);
            bytes = after->bytes - share * (after->bytes - after[-1].bytes);
        }
        ages->born[bin] += weights[bin] * (later_bytes - bytes);
        later_bytes = bytes;
    }
}

void esc_ages_add(esc_ages *sum, const esc_ages *ages) {
    for (size_t bin = 0; bin < ESC_AGE_BINS; bin++) {
        sum->born[bin] += ages->born[bin];
        sum->alive[bin] += ages->alive[bin];
    }
}

size_t esc_ages_survival(const esc_ages *ages, double shares[ESC_AGE_BINS]) {
    struct pool {
        double born, alive;
        size_t end;
    } pools[ESC_AGE_BINS], next = {0};
    size_t count = 0;
    for (size_t bin = 0; bin < ESC_AGE_BINS; bin++) {
        next = (struct pool){next.born + ages->born[bin], next.alive + ages->alive[bin], bin + 1};
        if (!(next.born > 0)) continue;
        for (; count && pools[count - 1].alive * next.born < next.alive * pools[count - 1].born; count--) {
            next.born += pools[count - 1].born;
            next.alive += pools[count - 1].alive;
        }
        pools[count++] = next;
        next = (struct pool){0};
    }
    size_t bin = 0;
    for (const struct pool *pool = pools; pool < pools + count; pool++)
        for (; bin < pool->end; bin++) shares[bin] = MIN(1, pool->alive / pool->born);
    return bin;
}
