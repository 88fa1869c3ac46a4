/* analysis/pauses.c: percentiles are exact, so each pause keeps its start, length and kind: 17 bytes, and
 * 8 more if its CPU time is known. All else is a running sum. */
#include "analysis/pauses.h"

#include "analysis/significance.h"

#include <string.h>

enum { SECTIONS = 10 };

typedef struct {
    char *name;
    esc_gc_kind kind;
    int64_t count, total_ns, max_ns;
} cause;

struct esc_pauses {
    int64_t *start_ns, *pause_ns;
    int64_t *cpu_ns; /* of the first `cpu_count` */
    uint8_t *kinds;
    size_t count, cpu_count, capacity;
    int64_t kind_counts[ESC_PAUSE_KINDS], total_ns, shortest_ns, longest_ns;
    cause causes[ESC_MAX_CAUSES + ESC_PAUSE_KINDS];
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
    free(pauses->cpu_ns);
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

/* The search starts at the last cause found, which most often comes again. */
static cause *find_cause(esc_pauses *pauses, esc_gc_kind kind, const char *name) {
    for (size_t tried = 0, i = pauses->last_cause; tried < pauses->cause_count; tried++) {
        if (pauses->causes[i].kind == kind && strcmp(pauses->causes[i].name, name) == 0)
            return &pauses->causes[pauses->last_cause = i];
        if (++i == pauses->cause_count) i = 0;
    }
    static const char overflow[] = "(further causes)";
    if (pauses->cause_count >= ESC_MAX_CAUSES && name != overflow) return find_cause(pauses, kind, overflow);
    pauses->causes[pauses->cause_count] = (cause){esc_checked(strdup(name)), kind};
    return &pauses->causes[pauses->cause_count++];
}

static void add_sizes(esc_pauses *pauses, int64_t time_ns, const esc_gc_event *event) {
    time_ns = MAX(time_ns, pauses->last_after_ns); /* a pause may have begun before a concurrent cycle's stamp */
    esc_timeline_add(&pauses->timeline, time_ns, event);
    if (event->after_bytes < 0) return;
    if (event->before_bytes >= 0 && pauses->last_after_bytes >= 0) {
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
    bool has_cpu = event->cpu_ns > 0 && pauses->cpu_count == pauses->count;
    if (pauses->count == pauses->capacity) {
        pauses->capacity = MAX(1024, 2 * pauses->capacity);
        pauses->start_ns = esc_checked(realloc(pauses->start_ns, pauses->capacity * sizeof(int64_t)));
        pauses->pause_ns = esc_checked(realloc(pauses->pause_ns, pauses->capacity * sizeof(int64_t)));
        pauses->kinds = esc_checked(realloc(pauses->kinds, pauses->capacity));
        if (has_cpu) pauses->cpu_ns = esc_checked(realloc(pauses->cpu_ns, pauses->capacity * sizeof(int64_t)));
    }
    if (has_cpu) pauses->cpu_ns[pauses->cpu_count++] = event->cpu_ns;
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

static int by_total_descending(const void *left, const void *right) {
    const cause *a = left, *b = right;
    return a->total_ns != b->total_ns ? (a->total_ns < b->total_ns ? 1 : -1) : strcmp(a->name, b->name);
}

static void summarise_causes(const esc_pauses *pauses, esc_pause_stats *stats) {
    cause sorted[ESC_COUNT(pauses->causes)];
    memcpy(sorted, pauses->causes, sizeof sorted);
    qsort(sorted, pauses->cause_count, sizeof *sorted, by_total_descending);
    for (const cause *c = sorted; c < sorted + pauses->cause_count; c++)
        stats->causes.at[stats->causes.count++] =
            (esc_cause){c->kind, c->name, (double)c->count, esc_ms(c->total_ns), esc_ms(c->max_ns)};
}

static esc_durations summarise_kind(const esc_pauses *pauses, size_t kind, int64_t *scratch) {
    size_t count = 0;
    for (size_t i = 0; (int64_t)count < pauses->kind_counts[kind]; i++) {
        scratch[count] = pauses->pause_ns[i]; /* kept only if the count moves on, which needs no branch */
        count += pauses->kinds[i] == kind;
    }
    return esc_samples_summarise(scratch, count);
}

/* Leaves `scratch` holding every pause. It may be their starts, so a section's end is read before it is written. */
static void summarise_sections(const esc_pauses *pauses, bool has_clock, int64_t *scratch, esc_sections *sections) {
    static const uint32_t per_million[] = {500000, 900000, 990000};
    if (pauses->count < SECTIONS) {
        for (size_t i = 0; i < pauses->count; i++) scratch[i] = pauses->pause_ns[i];
        return;
    }
    int64_t begin_ns = 0;
    for (size_t i = 0; i < SECTIONS; i++) {
        size_t from = pauses->count * i / SECTIONS, to = pauses->count * (i + 1) / SECTIONS;
        int64_t end_ns = pauses->start_ns[to - 1] + pauses->pause_ns[to - 1];
        int64_t found_ns[ESC_COUNT(per_million)], total_ns = 0;
        for (size_t j = from; j < to; j++) total_ns += scratch[j] = pauses->pause_ns[j];
        esc_samples_select(scratch + from, to - from, per_million, ESC_COUNT(per_million), found_ns);
        esc_numbers_add(&sections->p50, esc_ms(found_ns[0]));
        esc_numbers_add(&sections->p90, esc_ms(found_ns[1]));
        esc_numbers_add(&sections->p99, esc_ms(found_ns[2]));
        esc_numbers_add(&sections->paused_percent,
                        has_clock ? 100.0 * (double)total_ns / (double)(end_ns - begin_ns) : NAN);
        begin_ns = end_ns;
    }
}

/* `scratch` has room for every pause. */
static void summarise_lengths(const esc_pauses *pauses, bool has_clock, int64_t *scratch, esc_pause_stats *stats) {
    summarise_sections(pauses, has_clock, scratch, &stats->sections);
    stats->all = esc_samples_summarise_with_curve(scratch, pauses->count, &stats->percentiles);
    for (size_t kind = 0; kind < ESC_PAUSE_KINDS; kind++)
        stats->by_kind[kind] =
            pauses->kind_counts[kind] == (int64_t)pauses->count ? stats->all : summarise_kind(pauses, kind, scratch);
    for (size_t i = 0; i < pauses->cpu_count; i++) scratch[i] = pauses->cpu_ns[i];
    stats->cpu = pauses->cpu_count == pauses->count ? esc_samples_summarise(scratch, pauses->count) : ESC_NO_DURATIONS;
    if (!pauses->count) return;
    stats->sections.correlation =
        esc_lag_one_correlation(pauses->pause_ns, pauses->count, llround(stats->all.p50 * 1e6));
    stats->histogram = esc_samples_histogram(pauses->pause_ns, pauses->count, pauses->shortest_ns, pauses->longest_ns);
}

static void summarise(const esc_pauses *pauses, int64_t allocated_bytes, int64_t *scratch, esc_pause_stats *stats) {
    bool has_clock = !pauses->clock_broken && pauses->elapsed_ns > 0;
    double elapsed_s = has_clock ? (double)pauses->elapsed_ns / 1e9 : NAN;
    double estimated_bytes_per_s = has_clock ? pauses->grown_bytes / pauses->growing_ns * 1e9 : NAN;
    esc_pause_totals totals = esc_pauses_totals(pauses);
    *stats = (esc_pause_stats){
        .young = (double)totals.young,
        .full = (double)totals.full,
        .promoted_bytes = esc_quantity(totals.promoted_bytes),
        .elapsed_ms = has_clock ? esc_ms(pauses->elapsed_ns) : NAN,
        .paused_percent = pauses->count ? (double)totals.pause_ns / 1e7 / elapsed_s : 0,
        .allocation_bytes_per_s = allocated_bytes >= 0 ? (double)allocated_bytes / elapsed_s : estimated_bytes_per_s,
        .promotion_bytes_per_s = totals.promoted_bytes < 0 ? NAN : pauses->promoted_bytes / elapsed_s,
        .survival_percent = 100 * pauses->survived_bytes / pauses->young_bytes,
        .heap_after = esc_trend_summarise(&pauses->after, has_clock),
        .heap_after_full = esc_trend_summarise(&pauses->after_full, has_clock),
        .worst_window = {NAN, NAN, NAN, NAN},
    };
    esc_timeline_summarise(&pauses->timeline, has_clock, &stats->timeline);
    summarise_causes(pauses, stats);

    if (has_clock && pauses->count) {
        esc_schedule schedule = {pauses->start_ns, pauses->pause_ns, pauses->count, pauses->elapsed_ns,
                                 pauses->longest_ns};
        stats->worst_window = esc_utilisation_worst_window(&schedule);
        esc_utilisation_minimum(&schedule, &stats->mmu);
    }
    summarise_lengths(pauses, has_clock, scratch, stats); /* last, as it may overwrite the starts */
}

void esc_pauses_summarise(const esc_pauses *pauses, int64_t allocated_bytes, esc_pause_stats *stats) {
    int64_t *scratch = esc_checked(calloc(pauses->count + 1, sizeof *scratch));
    summarise(pauses, allocated_bytes, scratch, stats);
    free(scratch);
}

void esc_pauses_conclude(esc_pauses *pauses, esc_pause_stats *stats) {
    summarise(pauses, ESC_UNMEASURED, pauses->start_ns, stats);
}
