/* driver/measure/inventory.c: the census has a cohort for each copy of an allocation. Those of one type on one line are
 * a group here, which is sampled between operations, when no temporary is alive. */
#include "driver/measure/inventory.h"

#include "driver/measure/growth.h"

#include <stdlib.h>
#include <string.h>

enum {
    FEWEST_SAMPLES = 4,
    MOST_SAMPLES = 32, /* in the operations that are expected */
    BIASED_OPS = 4,    /* a sample tells little of ages below so many operations' bytes */
    SHOWN_HOLDERS = 5,
    LEAST_SHARE = 4,     /* of a group's bytes, for one way to be called their holder */
    INNOCENT_SHARE = 4,  /* of the live bytes: an allocation below it did not fill the heap */
    LEAST_DOUBLINGS = 3, /* of a buffer of zeros, to call that growth */
    MOST_GROWN_BYTES = 256 << 20,
};

static const double lasting_share =
    0.05; /* of a site's bytes, that may outlive the run without hiding their mean age */

typedef struct {
    double bytes, objects, filled_bytes;
} amount;

typedef struct {
    esc_site_report report;
    /* At the latest sample. */
    uint64_t allocated_bytes, measured_objects, promoted_bytes, checked_bytes, promoted_dead_bytes;
} group;

typedef struct {
    uint64_t op, live_bytes;
    const amount *amounts; /* by group, of those that there were */
    uint32_t group_count;
} sample;

/* A sample that also followed the ways. Its holdings have a group in place of a cohort, and are in their order. */
typedef struct {
    uint64_t op;
    esc_holdings holdings;
    const esc_way *ways;
    size_t way_count;
} trace;

struct esc_inventory {
    esc_monitor *monitor;
    esc_census *census; /* may be NULL */
    esc_survey *survey;
    ESC_LIST(group) groups;
    ESC_LIST(uint32_t) group_of; /* by cohort */
    ESC_LIST(sample) samples;
    ESC_LIST(trace) traces;
    uint64_t first_op, first_bytes, last_op, next_sample;
    bool has_begun_rounds, is_concluded, has_run_out, is_innocent;
    esc_holders holders;
    esc_arena memory;
};

/* ---- Groups ---- */

static bool is_same_place(esc_place a, esc_place b) { return a.line == b.line && strcmp(a.file, b.file) == 0; }

static bool are_alike(const esc_site_report *a, const esc_site_report *b) {
    return is_same_place(a->user_place, b->user_place) && is_same_place(a->place, b->place) &&
           strcmp(a->type, b->type) == 0;
}

static uint32_t group_for(esc_inventory *inv, const esc_cohort *cohort) {
    esc_site_report report = esc_survey_site(inv->survey, cohort->site);
    uint32_t i = 0;
    while (i < inv->groups.count && !are_alike(&inv->groups.at[i].report, &report)) i++;
    if (i == inv->groups.count) ESC_PUSH(&inv->memory, inv->groups, (group){report});
    return i;
}

static amount amount_at(const sample *when, uint32_t number) {
    return number < when->group_count ? when->amounts[number] : (amount){0};
}

static const sample *latest(const esc_inventory *inv) { return &inv->samples.at[inv->samples.count - 1]; }

/* ---- Samples ---- */

static int by_group_and_way(const void *left, const void *right) {
    const esc_holding *a = left, *b = right;
    return a->cohort != b->cohort ? (a->cohort < b->cohort ? -1 : 1) : (int)a->way - (int)b->way;
}

static void keep_trace(esc_inventory *inv, uint64_t op, esc_holdings holdings) {
    trace kept = {op, holdings};
    for (uint32_t i = 0; i < holdings.count; i++) holdings.at[i].cohort = inv->group_of.at[holdings.at[i].cohort];
    if (holdings.count) qsort(holdings.at, holdings.count, sizeof *holdings.at, by_group_and_way);
    const esc_way *ways = esc_ways_list(esc_survey_ways(inv->survey), &kept.way_count);
    kept.ways = esc_arena_copy(&inv->memory, ways, kept.way_count * sizeof *ways);
    ESC_PUSH(&inv->memory, inv->traces, kept);
}

static void take_sample(esc_inventory *inv, uint64_t op, bool follows_ways) {
    int64_t started_ns = esc_monitor_clock_ns(inv->monitor);
    uint64_t bytes = esc_monitor_heap(inv->monitor).allocated_bytes - inv->first_bytes;
    esc_holdings holdings = esc_census_walk(inv->census, BIASED_OPS * bytes / esc_max(op - inv->first_op, 1),
                                            follows_ways ? esc_survey_ways(inv->survey) : NULL, &inv->memory);
    size_t count;
    const esc_cohort *cohorts = esc_census_cohorts(inv->census, &count);
    while (inv->group_of.count < count) {
        uint32_t number = group_for(inv, &cohorts[inv->group_of.count]);
        ESC_PUSH(&inv->memory, inv->group_of, number);
    }

    amount *amounts = ESC_NEW(&inv->memory, amount, inv->groups.count);
    sample taken = {op, 0, amounts, inv->groups.count};
    for (uint32_t i = 0; i < inv->groups.count; i++) inv->groups.at[i] = (group){inv->groups.at[i].report};
    for (size_t i = 0; i < count; i++) {
        const esc_cohort *cohort = &cohorts[i];
        amount *sum = &amounts[inv->group_of.at[i]];
        group *g = &inv->groups.at[inv->group_of.at[i]];
        taken.live_bytes += cohort->live_bytes;
        sum->bytes += (double)cohort->live_bytes;
        sum->objects += (double)cohort->live_objects;
        sum->filled_bytes += (double)cohort->filled_bytes;
        g->allocated_bytes += cohort->allocated_bytes;
        g->measured_objects += cohort->era == ESC_ERA_MEASURED ? cohort->allocated_objects : 0;
        g->promoted_bytes += cohort->promoted_bytes;
        g->checked_bytes += cohort->checked_bytes;
        g->promoted_dead_bytes += cohort->promoted_dead_bytes;
    }
    if (inv->samples.count && latest(inv)->op == op && !inv->has_run_out) inv->samples.count--;
    ESC_PUSH(&inv->memory, inv->samples, taken);
    if (follows_ways) keep_trace(inv, op, holdings);
    inv->monitor->walking_ns += esc_monitor_clock_ns(inv->monitor) - started_ns;
}

static bool has_risen(const esc_inventory *inv) {
    for (uint32_t i = 0; inv->samples.count > 1 && i < inv->groups.count; i++)
        if (amount_at(latest(inv), i).bytes > amount_at(latest(inv) - 1, i).bytes) return true;
    return false;
}

static void plan_sample(esc_inventory *inv, uint64_t done_ops) {
    uint64_t samples = esc_max(FEWEST_SAMPLES, esc_min(MOST_SAMPLES, esc_census_affordable_walks(inv->census)));
    uint64_t stride = esc_max(1, (esc_max(inv->last_op, done_ops) - inv->first_op) / samples);
    if (samples == FEWEST_SAMPLES && inv->samples.count > 1 && !has_risen(inv)) stride *= 2;
    inv->next_sample = done_ops + stride;
    /* The sample at the expected end is taken by whoever learns that it is the end, or else just after it. */
    if (done_ops < inv->last_op && inv->next_sample + stride / 2 >= inv->last_op) inv->next_sample = inv->last_op + 1;
}

void esc_inventory_expect(esc_inventory *inv, uint64_t last_op) {
    if (!inv->census) return;
    inv->last_op = last_op;
    plan_sample(inv, inv->samples.count ? latest(inv)->op : inv->first_op);
}

uint64_t esc_inventory_next_sample(const esc_inventory *inv) { return inv->next_sample; }

/* The ways are followed halfway, and again whenever the run has doubled, to see on which of them a group grows. */
void esc_inventory_sample(esc_inventory *inv, uint64_t done_ops) {
    uint64_t ops = done_ops - inv->first_op;
    bool is_due = inv->traces.count ? ops >= 2 * (inv->traces.at[inv->traces.count - 1].op - inv->first_op)
                                    : ops >= (inv->last_op - inv->first_op) * 2 / 5;
    /* In a heap too large for many walks, that waits until there is some growth to account for. */
    if (esc_census_affordable_walks(inv->census) <= FEWEST_SAMPLES) is_due = is_due && has_risen(inv);
    take_sample(inv, done_ops, is_due);
    plan_sample(inv, done_ops);
}

/* ---- Growth ---- */

/* A sample of a heap that has run out lies within an operation whose number we do not know. */
static size_t timed_samples(const esc_inventory *inv) { return inv->samples.count - inv->has_run_out; }

/* Of arrays that stay as many, and are replaced by larger ones. */
static esc_growth growth_of_buffers(const double *ops, const double *bytes, const double *filled, size_t count) {
    size_t last = count - 1, steps = 0, last_step = 0;
    if (bytes[last] <= bytes[0]) return (esc_growth){ESC_GROWTH_NONE};
    esc_growth growth = esc_growth_judge(ops, filled, count, sizeof(uint64_t));
    if (growth.kind != ESC_GROWTH_NONE || filled[last] > bytes[last] / MOST_SAMPLES) return growth;
    for (size_t i = 1; i < count; i++) {
        if (bytes[i] < bytes[i - 1]) return growth;
        if (bytes[i] > bytes[i - 1]) steps++, last_step = i;
    }
    if (steps < LEAST_DOUBLINGS || ops[last_step] < ops[last] * 2 / 5) return growth;
    return (esc_growth){ESC_GROWTH_LASTING, (bytes[last] - bytes[last_step - 1]) / ops[last_step]};
}

static esc_growth growth_of(const esc_inventory *inv, uint32_t number) {
    size_t count = timed_samples(inv);
    const group *g = &inv->groups.at[number];
    if (!g->measured_objects || count < ESC_GROWTH_LEAST_SAMPLES) return (esc_growth){ESC_GROWTH_NONE};
    double *ops = esc_checked(calloc(3 * count, sizeof *ops)), *bytes = ops + count, *filled = bytes + count;
    for (size_t i = 0; i < count; i++) {
        ops[i] = (double)(inv->samples.at[i].op - inv->first_op);
        bytes[i] = amount_at(&inv->samples.at[i], number).bytes;
        filled[i] = amount_at(&inv->samples.at[i], number).filled_bytes;
    }
    amount end = amount_at(&inv->samples.at[count - 1], number),
           middle = amount_at(&inv->samples.at[count / 2], number);
    bool are_buffers = !g->report.object_bytes && end.objects == middle.objects;
    esc_growth growth = are_buffers ? growth_of_buffers(ops, bytes, filled, count)
                                    : esc_growth_judge(ops, bytes, count, end.bytes / fmax(end.objects, 1));
    free(ops);
    return growth;
}

bool esc_inventory_wants_more(esc_inventory *inv, uint64_t heap_bytes) {
    if (!inv->census || esc_monitor_heap(inv->monitor).allocated_bytes == inv->first_bytes) return false;
    if (inv->samples.count < ESC_GROWTH_LEAST_SAMPLES) return true;
    uint64_t grown_bytes = esc_less(latest(inv)->live_bytes, inv->samples.at[0].live_bytes);
    uint64_t room_bytes = esc_monitor_heap(inv->monitor).until_collection_bytes == ESC_NEVER
                              ? 0
                              : esc_less(heap_bytes, latest(inv)->live_bytes);
    if (grown_bytes > MOST_GROWN_BYTES || grown_bytes >= room_bytes / 4) return false;
    for (uint32_t i = 0; i < inv->groups.count; i++)
        if (growth_of(inv, i).kind != ESC_GROWTH_NONE) return true;
    return false;
}

esc_peak esc_inventory_peak(const esc_inventory *inv) {
    esc_peak peak = {0};
    for (uint32_t i = 0; i < inv->samples.count; i++)
        peak.live_bytes = esc_max(peak.live_bytes, inv->samples.at[i].live_bytes);
    for (uint32_t i = inv->samples.count; i--;)
        if (inv->samples.at[i].live_bytes >= peak.live_bytes - peak.live_bytes / 200) peak.op = inv->samples.at[i].op;
    return peak;
}

/* ---- Holders ---- */

/* Adds a group's bytes on each way, times `sign`. */
static void add_holdings(const trace *when, uint32_t number, double sign, double *by_way) {
    for (const esc_holding *h = when->holdings.at; h && h < when->holdings.at + when->holdings.count; h++)
        if (h->cohort == number) by_way[h->way] += sign * (double)h->bytes;
}

/* The way that has the most. If they are scattered, as over a tree of many classes, the last that leads to most. */
static uint32_t chief_way(const trace *now, double *by_way) {
    uint32_t chief = 0;
    double total = 0;
    for (uint32_t i = 1; i < now->way_count; i++) {
        total += by_way[i] = fmax(by_way[i], 0);
        if (by_way[i] > by_way[chief]) chief = i;
    }
    if (by_way[chief] * LEAST_SHARE >= total) return chief;
    for (size_t i = now->way_count; --i;) {
        if (2 * by_way[i] > total) return (uint32_t)i;
        by_way[now->ways[i].parent] += by_way[i];
    }
    return chief;
}

/* An earlier trace that is far enough from the last, or NULL. */
static const trace *baseline(const esc_inventory *inv) {
    const trace *now = &inv->traces.at[inv->traces.count - 1];
    for (uint32_t i = inv->traces.count - 1; i--;)
        if (!i || (inv->traces.at[i].op - inv->first_op) * 4 <= (now->op - inv->first_op) * 3)
            return &inv->traces.at[i];
    return NULL;
}

/* A group also grows while its objects take the places of another's, as when operations replace what setup made. The
 * way that holds both then gains no objects. */
static bool only_replaces(const trace *before, const trace *now, uint32_t way, double gained_objects) {
    double objects_before = way < before->way_count ? (double)before->ways[way].objects : 0;
    return objects_before > 0 && (double)now->ways[way].objects - objects_before < gained_objects / 4;
}

/* Finds the group's holder, and cancels growth that is none. */
static uint32_t holder_of(const esc_inventory *inv, uint32_t number, esc_growth *growth) {
    const trace *now = &inv->traces.at[inv->traces.count - 1], *before = baseline(inv);
    double *by_way = esc_checked(calloc(now->way_count, sizeof *by_way));
    amount live = amount_at(latest(inv), number);
    uint32_t way = 0;
    if (growth->kind != ESC_GROWTH_NONE && before) {
        add_holdings(now, number, 1, by_way);
        add_holdings(before, number, -1, by_way);
        way = chief_way(now, by_way);
        const sample *then = inv->samples.at;
        while (then->op < before->op) then++;
        double gained_objects = live.objects - amount_at(then, number).objects;
        if (way && gained_objects > 0 &&
            only_replaces(before, now, way, fmin(gained_objects, by_way[way] / live.bytes * live.objects)) &&
            strcmp(esc_survey_type(inv->survey, now->ways[way].shape_id), inv->groups.at[number].report.type) == 0) {
            *growth = (esc_growth){ESC_GROWTH_NONE};
            way = 0;
        }
        memset(by_way, 0, now->way_count * sizeof *by_way);
    }
    if (!way) {
        add_holdings(now, number, 1, by_way);
        way = chief_way(now, by_way);
    }
    free(by_way);
    return way;
}

/* The line that made most of what is on a way, or NULL. */
static const esc_place *maker_of(const esc_inventory *inv, uint32_t way) {
    if (!inv->traces.count) return NULL;
    esc_holdings holdings = inv->traces.at[inv->traces.count - 1].holdings;
    const esc_holding *most = NULL;
    for (uint32_t i = 0; i < holdings.count; i++)
        if (holdings.at[i].way == way && (!most || holdings.at[i].bytes > most->bytes)) most = &holdings.at[i];
    return most ? &inv->groups.at[most->cohort].report.user_place : NULL;
}

/* Ways whose objects go together one for one, as an entry and its parts do, count as one holder. */
typedef struct {
    uint64_t bytes;
    uint32_t heaviest;
} bundle;

static bundle *bundle_ways(const esc_way *ways, size_t count, esc_arena *memory) {
    bundle *bundles = ESC_NEW(memory, bundle, count);
    uint32_t *head_of = ESC_NEW(memory, uint32_t, count);
    for (uint32_t i = 1; i < count; i++) {
        const esc_way *parent = &ways[ways[i].parent];
        head_of[i] = parent->objects > 1 && ways[i].objects <= parent->objects ? head_of[ways[i].parent] : i;
        bundle *b = &bundles[head_of[i]];
        b->bytes += ways[i].bytes;
        if (ways[i].bytes > ways[b->heaviest].bytes) b->heaviest = i;
    }
    return bundles;
}

static void find_top_holders(esc_inventory *inv) {
    size_t count;
    const esc_way *ways = esc_ways_list(esc_survey_ways(inv->survey), &count);
    bundle *bundles = bundle_ways(ways, count, &inv->memory);
    for (inv->holders.count = 0; inv->holders.count < SHOWN_HOLDERS;) {
        bundle *top = bundles;
        for (bundle *b = bundles; b < bundles + count; b++)
            if (b->bytes > top->bytes) top = b;
        if (!top->bytes) break;
        const esc_place *maker = maker_of(inv, top->heaviest);
        ESC_PUSH(&inv->memory, inv->holders,
                 (esc_holder){esc_survey_way(inv->survey, top->heaviest, &inv->memory),
                              esc_survey_type(inv->survey, ways[top->heaviest].shape_id), top->bytes,
                              ways[top->heaviest].objects,
                              maker ? esc_arena_format(&inv->memory, "%s:%d", maker->file, maker->line) : NULL});
        top->bytes = 0;
    }
}

/* The frames are still there, so what only a local holds is seen too. */
static void on_exhaustion(void *context, uint64_t wanted_bytes) {
    esc_inventory *inv = context;
    if (inv->is_concluded) return;
    inv->has_run_out = inv->is_concluded = true;
    if (inv->census)
        take_sample(inv, inv->samples.count ? latest(inv)->op : inv->first_op, true);
    else
        esc_ways_trace(esc_survey_ways(inv->survey));
    find_top_holders(inv);
    size_t count;
    uint64_t live_bytes = 0;
    for (const esc_way *way = esc_ways_list(esc_survey_ways(inv->survey), &count); count--;) live_bytes += way++->bytes;
    inv->is_innocent = wanted_bytes < live_bytes / INNOCENT_SHARE;
}

void esc_inventory_blame(const esc_inventory *inv, esc_error *trap) {
    if (!inv->is_innocent) return;
    esc_error whole = *trap;
    size_t headline = strcspn(trap->message, "\n");
    trap->message[headline] = '\0';
    for (const esc_holder *h = inv->holders.at; h < inv->holders.at + inv->holders.count; h++) {
        if (h->bytes * 100 < inv->holders.at->bytes) break;
        esc_error_append(trap, "\n  %s, above all in %s %s%s%s, held by %s",
                         esc_text_figure((double)h->bytes, ESC_UNIT_BYTES).text,
                         esc_text_figure((double)h->objects, ESC_UNIT_COUNT).text, h->type, h->made_at ? " from " : "",
                         h->made_at ? h->made_at : "", h->held_by);
    }
    if (!inv->census) esc_error_append(trap, "\n  `escapement heap` tells which lines made them");
    if (whole.message[headline])
        esc_error_append(trap, "\nthe allocation that found it full, which need not be at fault, was%s",
                         whole.message + headline);
}

uint64_t esc_inventory_conclude(esc_inventory *inv, uint64_t done_ops) {
    if (!inv->census) return esc_monitor_live_bytes(inv->monitor);
    take_sample(inv, done_ops, true);
    find_top_holders(inv);
    inv->is_concluded = true;
    return latest(inv)->live_bytes;
}

/* ---- The result ---- */

/* Those of the rounds, if there are any. UINT32_MAX is every group. */
static size_t survival_of(const esc_inventory *inv, uint32_t number, double shares[ESC_AGE_BINS], size_t *first_seen) {
    bool is_measured = number == UINT32_MAX || inv->groups.at[number].measured_objects;
    const esc_cohort *cohorts = esc_census_cohorts(inv->census, &(size_t){0});
    esc_ages sum = {0};
    for (uint32_t i = 0; i < inv->group_of.count; i++)
        if ((number == UINT32_MAX || inv->group_of.at[i] == number) &&
            (cohorts[i].era == ESC_ERA_MEASURED || !is_measured))
            esc_ages_add(&sum, cohorts[i].ages);
    for (*first_seen = 0; *first_seen < ESC_AGE_BINS && !(sum.born[*first_seen] > 0);) ++*first_seen;
    return esc_ages_survival(&sum, shares);
}

/* The mean is the area under the curve, and so is known only if that comes down. */
static void describe_ages(const esc_inventory *inv, uint32_t number, esc_site_census *census) {
    const group *g = &inv->groups.at[number];
    if (!g->measured_objects && 2 * census->live_bytes >= g->allocated_bytes) return;
    double shares[ESC_AGE_BINS], area = 0;
    size_t bin, count = survival_of(inv, number, shares, &bin);
    for (size_t i = 0; i < count; i++) area += shares[i] * (double)(esc_ages_bin_start(i + 1) - esc_ages_bin_start(i));
    if (count && shares[count - 1] < lasting_share && shares[bin] >= 0.5) census->mean_age_bytes = (uint64_t)area;
    while (bin < count && shares[bin] >= 0.5) bin++;
    if (bin < count) census->median_age_bytes = esc_max(esc_ages_bin_start(bin), ESC_OBJECT_ALIGN);
}

static void describe_survival(const esc_inventory *inv, esc_result *result) {
    double shares[ESC_AGE_BINS];
    size_t first, count = survival_of(inv, UINT32_MAX, shares, &first);
    for (size_t bin = 1; bin < count; bin += ESC_AGE_STEPS / 4)
        if (bin >= first)
            ESC_PUSH(&result->memory, result->census.survival,
                     (esc_survival_point){esc_ages_bin_start(bin), 100 * shares[bin]});
}

/* The result's site that allocated most of the group, or else a new one. */
static esc_result_site *site_for(const group *g, esc_result *result) {
    esc_result_site *most = NULL;
    for (uint32_t i = 0; i < result->sites.count; i++) {
        esc_result_site *site = &result->sites.at[i];
        if (site->report.bytes > (most ? most->report.bytes : 0) && are_alike(&site->report, &g->report)) most = site;
    }
    if (most) return most;
    double per_op = result->has_operations ? 0 : NAN;
    ESC_PUSH(&result->memory, result->sites, (esc_result_site){g->report, per_op, per_op, NAN});
    return &result->sites.at[result->sites.count - 1];
}

static void describe_group(esc_inventory *inv, uint32_t number, double unknown, esc_result *result) {
    const group *g = &inv->groups.at[number];
    amount live = amount_at(latest(inv), number);
    if (!live.bytes && !g->promoted_bytes && !g->measured_objects) return;
    esc_growth growth = growth_of(inv, number);
    uint32_t way = live.bytes ? holder_of(inv, number, &growth) : 0;
    double ops = result->has_operations && !isnan(result->measured.pauses.promoted_bytes) ? result->measured.ops : NAN;
    double *history = ESC_NEW(&result->memory, double, timed_samples(inv) + 1);
    for (size_t i = 0; i < timed_samples(inv); i++) history[i] = amount_at(&inv->samples.at[i], number).bytes;

    esc_site_census *census = &site_for(g, result)->census;
    *census = (esc_site_census){
        .live_bytes = (uint64_t)live.bytes,
        .live_objects = (uint64_t)live.objects,
        .growth_bytes_per_op = unknown + (growth.kind == ESC_GROWTH_LASTING ? esc_rounded(growth.bytes_per_op) : 0),
        .unsettled_bytes_per_op = growth.kind == ESC_GROWTH_UNSETTLED ? esc_rounded(growth.bytes_per_op) : 0,
        .promoted_bytes_per_op = (double)g->promoted_bytes / ops,
        .nepotism_percent = g->checked_bytes ? 100 * (double)g->promoted_dead_bytes / (double)g->checked_bytes : 0,
        .held_by = way ? esc_survey_way(inv->survey, way, &result->memory) : NULL,
        .history = history,
        .history_count = timed_samples(inv),
    };
    describe_ages(inv, number, census);
    if (growth.kind != ESC_GROWTH_NONE) census->mean_age_bytes = 0;
    result->census.growth_bytes_per_op += census->growth_bytes_per_op;
    result->census.unsettled_bytes_per_op += census->unsettled_bytes_per_op;
}

void esc_inventory_describe(esc_inventory *inv, esc_result *result) {
    if (!inv->census || !inv->is_concluded) return;
    bool has_allocated = !inv->has_begun_rounds || esc_monitor_heap(inv->monitor).allocated_bytes > inv->first_bytes;
    double unknown = has_allocated && timed_samples(inv) < ESC_GROWTH_LEAST_SAMPLES ? NAN : 0;
    result->has_census = true;
    result->census = (esc_row_census){unknown, .holders = inv->holders};
    result->measured.live_bytes = (double)latest(inv)->live_bytes;
    for (uint32_t i = 0; i < inv->groups.count; i++) describe_group(inv, i, unknown, result);
    describe_survival(inv, result);
    for (size_t i = 0; i < timed_samples(inv); i++)
        ESC_PUSH(&result->memory, result->census.sampled_at, inv->samples.at[i].op);
    if (isnan(unknown) && result->has_operations)
        esc_result_note(result, "there were too few operations to tell whether the heap grows; give more --ops");
}

/* ---- Its life ---- */

esc_inventory *esc_inventory_open(esc_monitor *monitor, bool takes_census) {
    esc_inventory *inv = esc_checked(malloc(sizeof *inv));
    *inv = (esc_inventory){monitor, takes_census ? esc_census_open(esc_vm_heap(monitor->vm)) : NULL};
    inv->next_sample = UINT64_MAX;
    if (takes_census) monitor->census_time = esc_census_time_of(inv->census);
    return inv;
}

void esc_inventory_close(esc_inventory *inv) {
    if (!inv) return;
    esc_survey_close(inv->survey);
    esc_census_close(inv->census);
    esc_arena_release(&inv->memory);
    free(inv);
}

void esc_inventory_begin_setup(esc_inventory *inv, esc_function *run) {
    inv->survey = esc_survey_open(run);
    esc_heap_on_exhaustion(esc_vm_heap(inv->monitor->vm), on_exhaustion, inv);
}

void esc_inventory_begin_warmup(esc_inventory *inv, const esc_value *state) {
    esc_survey_name_value(inv->survey, state, "state");
    if (inv->census) esc_census_enter(inv->census, ESC_ERA_WARMUP);
}

void esc_inventory_begin_rounds(esc_inventory *inv, uint64_t done_ops) {
    if (!inv->census) return;
    inv->has_begun_rounds = true;
    inv->first_op = done_ops;
    inv->first_bytes = esc_monitor_heap(inv->monitor).allocated_bytes;
    esc_census_enter(inv->census, ESC_ERA_MEASURED);
    if (esc_census_affordable_walks(inv->census) > FEWEST_SAMPLES) take_sample(inv, done_ops, false);
}
