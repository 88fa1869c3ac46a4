#include "analysis/samples.h"

/* Moves the values below `limit` to the front and counts them. Free of branches, which would be unpredictable. */
static size_t partition(int64_t *values, size_t count, int64_t limit) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

static size_t nearest_rank_index(size_t count, uint32_t per_million) {
    size_t rank = ((uint64_t)count * per_million + 999999) / 1000000;
    return rank ? rank - 1 : 0;
}

typedef struct {
    int64_t *values;
    size_t count;
    const uint32_t *per_million;
    int64_t *found;
    uint64_t random;
} selection;

static int64_t draw(selection *s, size_t from, size_t to) {
    assert(from < to);
    s->random = s->random * 6364136223846793005U + 1442695040888963407U;
    return s->values[from + (s->random >> 24) % (to - from)];
}

/* The median of three at random, so that no order of the samples is slow. */
static int64_t choose_pivot(selection *s, size_t from, size_t to) {
    int64_t a = draw(s, from, to), b = draw(s, from, to), c = draw(s, from, to);
    return MAX(MIN(a, b), MIN(MAX(a, b), c));
}

/* Multiple quickselect: as quicksort, but it enters only the parts that hold a wanted rank, and so takes about linear
 * time. Percentiles [first, last) lie among values [from, to). The pivot is noted for every rank on the left, which is
 * right if they all equal it, and is otherwise overwritten by the recursion. */
static void select_between(selection *s, size_t from, size_t to, size_t first, size_t last) {
    while (first < last) {
        int64_t pivot = choose_pivot(s, from, to);
        size_t split = from + partition(s->values + from, to - from, pivot);
        bool all_equal = split == from; /* the pivot is the least value: take its copies off the front instead */
        if (all_equal) split = from + partition(s->values + from, to - from, pivot + 1);
        size_t left = first;
        for (; left < last && nearest_rank_index(s->count, s->per_million[left]) < split; left++)
            s->found[left] = pivot;
        if (!all_equal) select_between(s, from, split, first, left);
        from = split;
        first = left;
    }
}

void esc_samples_select(int64_t *samples_ns, size_t count, const uint32_t *per_million, size_t wanted,
                        int64_t *found_ns) {
    selection s = {.count = count, .per_million = per_million};
    s.values = samples_ns;
    s.found = found_ns;
    select_between(&s, 0, count, 0, wanted);
}

/* In parts per million. */
enum { P50 = 500000, P90 = 900000, P95 = 950000, P99 = 990000, P999 = 999000, P100 = 1000000 };

static int64_t found_at(uint32_t wanted, const uint32_t *per_million, const int64_t *found_ns) {
    while (*per_million++ != wanted) found_ns++;
    return *found_ns;
}

static esc_durations summarise(int64_t *samples_ns, size_t count, const uint32_t *per_million, size_t wanted,
                               int64_t *found_ns) {
    if (!count) return (esc_durations){0, 0, NAN, NAN, NAN, NAN, 0, NAN};
    int64_t total_ns = 0;
    for (size_t i = 0; i < count; i++) total_ns += samples_ns[i];
    esc_samples_select(samples_ns, count, per_million, wanted, found_ns);
    return (esc_durations){.count = (double)count,
                           .total = esc_ms(total_ns),
                           .p50 = esc_ms(found_at(P50, per_million, found_ns)),
                           .p90 = esc_ms(found_at(P90, per_million, found_ns)),
                           .p95 = esc_ms(found_at(P95, per_million, found_ns)),
                           .p99 = esc_ms(found_at(P99, per_million, found_ns)),
                           .p999 = esc_ms(found_at(P999, per_million, found_ns)),
                           .max = esc_ms(found_at(P100, per_million, found_ns))};
}

esc_durations esc_samples_summarise(int64_t *samples_ns, size_t count) {
    static const uint32_t per_million[] = {P50, P90, P95, P99, P999, P100};
    int64_t found_ns[ESC_COUNT(per_million)] = {0};
    return summarise(samples_ns, count, per_million, ESC_COUNT(per_million), found_ns);
}

esc_durations esc_samples_summarise_with_curve(int64_t *samples_ns, size_t count, esc_percentile_curve *curve) {
    static const uint32_t per_million[] = {0,   250000, P50,    650000, 750000, 850000, P90,    P95,    975000,
                                           P99, 995000, 997500, P999,   999500, 999900, 999990, 999999, P100};
    int64_t found_ns[ESC_COUNT(per_million)] = {0};
    esc_durations summary = summarise(samples_ns, count, per_million, ESC_COUNT(per_million), found_ns);
    for (size_t i = 0; count && per_million[i] < P100; i++) {
        esc_numbers_add(&curve->percentile, per_million[i] / 1e4);
        esc_numbers_add(&curve->ms, esc_ms(found_ns[i]));
        if ((P100 - per_million[i]) * (uint64_t)count < P100) break; /* that was the longest */
    }
    return summary;
}

/* The next of 1, 2, 5, 10, 20..., or only of 1, 10, 100... */
static int64_t next_edge(int64_t edge_ns, bool by_decades) {
    int64_t leading = edge_ns;
    while (leading >= 10) leading /= 10;
    return edge_ns == 0 ? 1 : by_decades ? edge_ns * 10 : leading == 2 ? edge_ns / 2 * 5 : edge_ns * 2;
}

/* Bins on a logarithmic scale, three to a decade, or one where three would be too many. The last takes what is left. */
esc_histogram esc_samples_histogram(const int64_t *samples_ns, size_t count, int64_t shortest_ns, int64_t longest_ns) {
    bool by_decades = longest_ns / 2000 > shortest_ns;
    int64_t edges_ns[ESC_MAX_BINS + 1] = {0}, counts[ESC_MAX_BINS] = {0};
    while (next_edge(edges_ns[0], by_decades) <= shortest_ns) edges_ns[0] = next_edge(edges_ns[0], by_decades);
    size_t bins = 0;
    for (; edges_ns[bins] <= longest_ns; bins++) {
        edges_ns[bins + 1] = next_edge(edges_ns[bins], by_decades);
        while (bins + 1 == ESC_MAX_BINS && edges_ns[ESC_MAX_BINS] <= longest_ns) edges_ns[ESC_MAX_BINS] *= 10;
    }

    for (size_t i = 0; i < count; i++) {
        size_t bin = 0;
        for (size_t edge = 1; edge < bins; edge++) bin += samples_ns[i] >= edges_ns[edge];
        counts[bin]++;
    }
    esc_histogram histogram = {bins};
    for (size_t i = 0; i < bins; i++)
        histogram.at[i] = (esc_bin){esc_ms(edges_ns[i]), esc_ms(edges_ns[i + 1]), (double)counts[i]};
    return histogram;
}
