#include "analysis/samples.h"

#include "report/document.h"

#include <assert.h>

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

static int64_t choose_pivot(selection *s, size_t from, size_t to) {
    int64_t a = draw(s, from, to), b = draw(s, from, to), c = draw(s, from, to);
    return MAX(MIN(a, b), MIN(MAX(a, b), c));
}

/* Quickselect for several ranks at once: percentiles [first, last) lie among values [from, to). */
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

json_t *esc_samples_summarise(int64_t *samples_ns, size_t count) {
    static const char *const names[] = {"p50", "p90", "p99", "p999", "max"};
    static const uint32_t per_million[] = {500000, 900000, 990000, 999000, 1000000};
    int64_t found_ns[ESC_COUNT(names)] = {0}, total_ns = 0;
    for (size_t i = 0; i < count; i++) total_ns += samples_ns[i];
    if (count) esc_samples_select(samples_ns, count, per_million, ESC_COUNT(names), found_ns);
    json_t *summary = json_pack("{sI so}", "count", (json_int_t)count, "total", esc_json_ms(total_ns));
    for (size_t i = 0; i < ESC_COUNT(names); i++)
        json_object_set_new(summary, names[i],
                            count || per_million[i] == 1000000 ? esc_json_ms(found_ns[i]) : json_null());
    return summary;
}
