/* Percentiles are exact, so each pause keeps its start, length and kind: 17 bytes. All else is a running sum. */
#include "analysis/pauses.h"

#include "analysis/occupancy.h"
#include "analysis/samples.h"
#include "analysis/utilisation.h"
#include "report/document.h"
#include "report/text.h"

#include <stdlib.h>
#include <string.h>

enum { KINDS = ESC_GC_STEP + 1, MAX_CAUSES = 64, SECTIONS = 10, MAX_BINS = 12 };

typedef struct {
    char *name;
    esc_gc_kind kind;
    int64_t count, total_ns, max_ns;
} cause;

struct esc_pauses {
    int64_t *start_ns, *pause_ns;
    uint8_t *kinds;
    size_t count, capacity;
    int64_t kind_counts[KINDS], total_ns, shortest_ns, longest_ns;
    cause causes[MAX_CAUSES + KINDS];
    size_t cause_count, last_cause;

    bool running, clock_broken;
    int64_t origin_ns;  /* the events' time that is time 0 of the joined stretches */
    int64_t elapsed_ns; /* joined time up to the latest pause or suspension */

    int64_t last_after_bytes, last_after_ns;
    double grown_bytes, growing_ns; /* between one collection and the next */
    double young_bytes, survived_bytes, promoted_bytes;
    bool promotion_measured;
    esc_trend after, after_full;
    esc_timeline timeline;
};

esc_pauses *esc_pauses_new(void) {
    esc_pauses *pauses = esc_checked(calloc(1, sizeof *pauses));
    pauses->shortest_ns = INT64_MAX;
    pauses->last_after_bytes = ESC_UNMEASURED;
    return pauses;
}

void esc_pauses_free(esc_pauses *pauses) {
    if (!pauses) return;
    for (size_t i = 0; i < pauses->cause_count; i++) free(pauses->causes[i].name);
    free(pauses->start_ns);
    free(pauses->pause_ns);
    free(pauses->kinds);
    free(pauses);
}

void esc_pauses_resume(esc_pauses *pauses, int64_t now_ns) {
    pauses->running = true;
    pauses->origin_ns = now_ns - pauses->elapsed_ns;
    pauses->last_after_bytes = ESC_UNMEASURED;
}

void esc_pauses_suspend(esc_pauses *pauses, int64_t now_ns) {
    if (pauses->running) pauses->elapsed_ns = MAX(pauses->elapsed_ns, now_ns - pauses->origin_ns);
    pauses->running = false;
}

/* A log's clock is coarser than its pauses, which can make them seem to overlap: such a pause is put off. */
static int64_t joined_time(esc_pauses *pauses, const esc_gc_event *event) {
    if (pauses->running && event->start_ns != ESC_UNMEASURED)
        return MAX(pauses->elapsed_ns, event->start_ns - pauses->origin_ns);
    pauses->clock_broken = true;
    return pauses->elapsed_ns;
}

static cause *find_cause(esc_pauses *pauses, esc_gc_kind kind, const char *name) {
    for (size_t tried = 0, i = pauses->last_cause; tried < pauses->cause_count; tried++) {
        if (pauses->causes[i].kind == kind && strcmp(pauses->causes[i].name, name) == 0)
            return &pauses->causes[pauses->last_cause = i];
        if (++i == pauses->cause_count) i = 0;
    }
    static const char overflow[] = "(further causes)";
    if (pauses->cause_count >= MAX_CAUSES && name != overflow) return find_cause(pauses, kind, overflow);
    pauses->causes[pauses->cause_count] = (cause){esc_checked(strdup(name)), kind};
    return &pauses->causes[pauses->cause_count++];
}

static void add_sizes(esc_pauses *pauses, int64_t time_ns, const esc_gc_event *event) {
    time_ns = MAX(time_ns, pauses->last_after_ns); /* a pause may have begun before a concurrent cycle's stamp */
    esc_timeline_add(&pauses->timeline, time_ns, event);
    if (event->before_bytes < 0 || event->after_bytes < 0) return;
    if (pauses->last_after_bytes >= 0) {
        pauses->grown_bytes += (double)MAX(0, event->before_bytes - pauses->last_after_bytes);
        pauses->growing_ns += (double)(time_ns - pauses->last_after_ns);
    }
    pauses->last_after_bytes = event->after_bytes;
    pauses->last_after_ns = time_ns;
    esc_trend_add(&pauses->after, time_ns, event->after_bytes);
    if (event->kind == ESC_GC_FULL) esc_trend_add(&pauses->after_full, time_ns, event->after_bytes);
}

void esc_pauses_add_concurrent(esc_pauses *pauses, const esc_gc_event *event) {
    esc_gc_event sizes = *event;
    sizes.kind = ESC_GC_STEP;
    sizes.pause_ns = ESC_UNMEASURED;
    add_sizes(pauses, joined_time(pauses, event), &sizes);
}

void esc_pauses_add(esc_pauses *pauses, const esc_gc_event *event) {
    if (pauses->count == pauses->capacity) {
        pauses->capacity = MAX(1024, 2 * pauses->capacity);
        pauses->start_ns = esc_checked(realloc(pauses->start_ns, pauses->capacity * sizeof(int64_t)));
        pauses->pause_ns = esc_checked(realloc(pauses->pause_ns, pauses->capacity * sizeof(int64_t)));
        pauses->kinds = esc_checked(realloc(pauses->kinds, pauses->capacity));
    }
    int64_t start_ns = joined_time(pauses, event);
    pauses->start_ns[pauses->count] = start_ns;
    pauses->pause_ns[pauses->count] = event->pause_ns;
    pauses->kinds[pauses->count++] = (uint8_t)event->kind;
    pauses->elapsed_ns = start_ns + event->pause_ns;
    pauses->kind_counts[event->kind]++;
    pauses->total_ns += event->pause_ns;
    pauses->shortest_ns = MIN(pauses->shortest_ns, event->pause_ns);
    pauses->longest_ns = MAX(pauses->longest_ns, event->pause_ns);

    cause *why = find_cause(pauses, event->kind, event->cause ? event->cause : "");
    why->count++;
    why->total_ns += event->pause_ns;
    why->max_ns = MAX(why->max_ns, event->pause_ns);

    add_sizes(pauses, start_ns, event);
    if (event->promoted_bytes >= 0) {
        pauses->promoted_bytes += (double)event->promoted_bytes;
        pauses->promotion_measured = true;
    }
    if (event->kind == ESC_GC_YOUNG && event->young_before_bytes >= 0 && event->survived_bytes >= 0) {
        pauses->young_bytes += (double)event->young_before_bytes;
        pauses->survived_bytes += (double)event->survived_bytes;
    }
}

esc_pause_totals esc_pauses_totals(const esc_pauses *pauses) {
    bool promotion_known = pauses->promotion_measured || !pauses->count;
    return (esc_pause_totals){(int64_t)pauses->count, pauses->kind_counts[ESC_GC_YOUNG],
                              pauses->kind_counts[ESC_GC_FULL], pauses->total_ns,
                              promotion_known ? (int64_t)fmin(pauses->promoted_bytes, 0x1p62) : ESC_UNMEASURED};
}

json_t *esc_pauses_over(const esc_pauses *pauses, int64_t budget_ns) {
    int64_t count = 0, total_ns = 0;
    for (size_t i = 0; i < pauses->count; i++)
        if (pauses->pause_ns[i] > budget_ns) {
            count++;
            total_ns += pauses->pause_ns[i];
        }
    return json_pack("{sI so}", "count", (json_int_t)count, "total_ms", esc_json_ms(total_ns));
}

static int by_total_descending(const void *left, const void *right) {
    const cause *a = left, *b = right;
    return a->total_ns != b->total_ns ? (a->total_ns < b->total_ns ? 1 : -1) : strcmp(a->name, b->name);
}

static json_t *describe_causes(const esc_pauses *pauses) {
    cause sorted[ESC_COUNT(pauses->causes)];
    memcpy(sorted, pauses->causes, sizeof sorted);
    qsort(sorted, pauses->cause_count, sizeof *sorted, by_total_descending);
    json_t *causes = json_array();
    for (const cause *c = sorted; c < sorted + pauses->cause_count; c++)
        json_array_append_new(causes, json_pack("{ss so sI so so}", "kind", esc_pause_kind_names[c->kind], "cause",
                                                esc_text_json(c->name), "count", (json_int_t)c->count, "total_ms",
                                                esc_json_ms(c->total_ns), "max_ms", esc_json_ms(c->max_ns)));
    return causes;
}

static json_t *describe_kinds(const esc_pauses *pauses, int64_t *scratch) {
    json_t *kinds = json_object();
    for (size_t kind = 0; kind < KINDS; kind++) {
        size_t count = 0;
        for (size_t i = 0; (int64_t)count < pauses->kind_counts[kind]; i++) {
            scratch[count] = pauses->pause_ns[i];
            count += pauses->kinds[i] == kind;
        }
        json_object_set_new(kinds, esc_pause_kind_names[kind], esc_samples_summarise(scratch, count));
    }
    return kinds;
}

/* Leaves `scratch` holding every pause. Each section is a tenth of them, in order: see verdict.h. */
static json_t *describe_sections(const esc_pauses *pauses, bool has_clock, int64_t *scratch) {
    static const char *const names[] = {"p50", "p90", "p99"};
    static const uint32_t per_million[] = {500000, 900000, 990000};
    if (pauses->count < SECTIONS) {
        for (size_t i = 0; i < pauses->count; i++) scratch[i] = pauses->pause_ns[i];
        return json_null();
    }
    json_t *sections = json_object();
    int64_t begin_ns = 0;
    for (size_t i = 0; i < SECTIONS; i++) {
        size_t from = pauses->count * i / SECTIONS, to = pauses->count * (i + 1) / SECTIONS;
        int64_t found_ns[ESC_COUNT(names)], total_ns = 0, end_ns = pauses->start_ns[to - 1] + pauses->pause_ns[to - 1];
        for (size_t j = from; j < to; j++) total_ns += scratch[j] = pauses->pause_ns[j];
        esc_samples_select(scratch + from, to - from, per_million, ESC_COUNT(names), found_ns);
        for (size_t j = 0; j < ESC_COUNT(names); j++) esc_json_push(sections, names[j], esc_json_ms(found_ns[j]));
        esc_json_push(sections, "paused_percent",
                      esc_json_rounded(has_clock ? 100.0 * (double)total_ns / (double)(end_ns - begin_ns) : NAN));
        begin_ns = end_ns;
    }
    return sections;
}

/* Of each pause with the next. Going only by their sides of the median keeps a few long pauses from deciding it. */
static double serial_correlation(const esc_pauses *pauses, double median_ms) {
    int64_t median_ns = llround(median_ms * 1e6);
    size_t above = 0, crossings = 0;
    for (size_t i = 1; i < pauses->count; i++) {
        above += pauses->pause_ns[i] > median_ns;
        crossings += (pauses->pause_ns[i] > median_ns) != (pauses->pause_ns[i - 1] > median_ns);
    }
    double by_chance = 2 * (double)above * (1 - (double)above / (double)pauses->count);
    return above ? cos(M_PI_2 * fmin(2, (double)crossings / by_chance)) : 0;
}

static json_t *describe_percentiles(int64_t *all_ns, size_t count) {
    static const uint32_t per_million[] = {0,      250000, 500000, 650000, 750000, 850000, 900000, 950000, 975000,
                                           990000, 995000, 997500, 999000, 999500, 999900, 999990, 999999};
    if (!count) return json_null();
    int64_t found_ns[ESC_COUNT(per_million)];
    esc_samples_select(all_ns, count, per_million, ESC_COUNT(per_million), found_ns);
    json_t *curve = json_object();
    for (size_t i = 0; i < ESC_COUNT(per_million); i++) {
        esc_json_push(curve, "percentile", json_real(per_million[i] / 1e4));
        esc_json_push(curve, "pause_ms", esc_json_ms(found_ns[i]));
        if ((1000000 - per_million[i]) * (uint64_t)count < 1000000) break; /* that was the longest */
    }
    return curve;
}

/* The next of 1, 2, 5, 10, 20..., or only of 1, 10, 100... */
static int64_t next_edge(int64_t edge_ns, bool by_decades) {
    int64_t leading = edge_ns;
    while (leading >= 10) leading /= 10;
    return edge_ns == 0 ? 1 : by_decades ? edge_ns * 10 : leading == 2 ? edge_ns / 2 * 5 : edge_ns * 2;
}

static json_t *describe_histogram(const esc_pauses *pauses) {
    json_t *bins = json_array();
    if (!pauses->count) return bins;
    bool by_decades = pauses->longest_ns / 2000 > pauses->shortest_ns;
    int64_t edges_ns[MAX_BINS + 1] = {0}, counts[MAX_BINS] = {0};
    while (next_edge(edges_ns[0], by_decades) <= pauses->shortest_ns) edges_ns[0] = next_edge(edges_ns[0], by_decades);
    size_t count = 0;
    for (; edges_ns[count] <= pauses->longest_ns; count++) {
        edges_ns[count + 1] = next_edge(edges_ns[count], by_decades);
        while (count + 1 == MAX_BINS && edges_ns[MAX_BINS] <= pauses->longest_ns) edges_ns[MAX_BINS] *= 10;
    }
    for (size_t i = 0; i < pauses->count; i++) {
        size_t bin = 0;
        for (size_t edge = 1; edge < count; edge++) bin += pauses->pause_ns[i] >= edges_ns[edge];
        counts[bin]++;
    }
    for (size_t i = 0; i < count; i++)
        json_array_append_new(bins, json_pack("{so so sI}", "from_ms", esc_json_ms(edges_ns[i]), "to_ms",
                                              esc_json_ms(edges_ns[i + 1]), "count", (json_int_t)counts[i]));
    return bins;
}

/* `scratch` has room for every pause. It may be their starts, which are not read again once it is written. */
static void describe(const esc_pauses *pauses, int64_t allocated_bytes, int64_t *scratch, json_t *row) {
    bool has_clock = !pauses->clock_broken && pauses->elapsed_ns > 0;
    double elapsed_s = has_clock ? (double)pauses->elapsed_ns / 1e9 : NAN;
    double allocation_rate = allocated_bytes >= 0 ? (double)allocated_bytes / elapsed_s
                             : has_clock          ? pauses->grown_bytes / pauses->growing_ns * 1e9
                                                  : NAN;
    esc_pause_totals totals = esc_pauses_totals(pauses);
    esc_schedule schedule = {pauses->start_ns, pauses->pause_ns, pauses->count, pauses->elapsed_ns, pauses->longest_ns};
    bool scheduled = has_clock && pauses->count;

    json_t *worst_window = scheduled ? esc_utilisation_worst_window(&schedule) : json_null();
    json_t *mmu = scheduled ? esc_utilisation_minimum(&schedule) : json_null();
    json_t *sections = describe_sections(pauses, has_clock, scratch);
    json_t *percentiles = describe_percentiles(scratch, pauses->count);
    json_t *summary = esc_samples_summarise(scratch, pauses->count);
    json_t *kinds = describe_kinds(pauses, scratch);
    if (json_is_object(sections))
        json_object_set_new(sections, "correlation",
                            esc_json_rounded(serial_correlation(pauses, esc_json_number_at(summary, "p50"))));

    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"young", json_integer(totals.young)},
        {"full", json_integer(totals.full)},
        {"promoted_bytes", esc_json_quantity(totals.promoted_bytes)},
        {"pause_ms", summary},
        {"elapsed_ms", has_clock ? esc_json_ms(pauses->elapsed_ns) : json_null()},
        {"paused_percent", esc_json_rounded(pauses->count ? (double)totals.pause_ns / 1e7 / elapsed_s : 0)},
        {"allocation_bytes_per_s", esc_json_rounded(allocation_rate)},
        {"promotion_bytes_per_s",
         esc_json_rounded(totals.promoted_bytes < 0 ? NAN : pauses->promoted_bytes / elapsed_s)},
        {"survival_percent", esc_json_rounded(100 * pauses->survived_bytes / pauses->young_bytes)},
        {"heap_after_bytes", esc_trend_describe(&pauses->after, has_clock)},
        {"heap_after_full_bytes", esc_trend_describe(&pauses->after_full, has_clock)},
        {"worst_window", worst_window},
        {"pause_ms_by_kind", kinds},
        {"causes", describe_causes(pauses)},
        {"histogram", describe_histogram(pauses)},
        {"mmu", mmu},
        {"percentiles", percentiles},
        {"sections", sections},
        {"timeline", pauses->timeline.events ? esc_timeline_describe(&pauses->timeline, has_clock) : json_null()},
    };
    for (size_t i = 0; i < ESC_COUNT(members); i++) json_object_set_new(row, members[i].key, members[i].value);
}

void esc_pauses_describe(const esc_pauses *pauses, int64_t allocated_bytes, json_t *row) {
    int64_t *scratch = esc_checked(calloc(pauses->count + 1, sizeof *scratch));
    describe(pauses, allocated_bytes, scratch, row);
    free(scratch);
}

void esc_pauses_conclude(esc_pauses *pauses, json_t *row) { describe(pauses, ESC_UNMEASURED, pauses->start_ns, row); }
