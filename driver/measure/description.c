#include "driver/measure/description.h"

#include "driver/measure/queueing.h"
#include "report/document/figures.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The wall's pauses are called a busy machine's when they exceed the CPU clock's by this much and by half. */
static const double busy_excess_ms = 0.25;

esc_scalar esc_last_returned(const harness *h) {
    if (h->returned.kind == ESC_IS_INTEGER) return (esc_scalar){ESC_SCALAR_INTEGER, .integer = h->returned.integer};
    return (esc_scalar){h->returned.kind == ESC_IS_FLOAT ? ESC_SCALAR_NUMBER : ESC_SCALAR_NONE,
                        .number = h->returned.number};
}

/* Runs of different lengths can be compared at these. A walk of the heap waits until as much has been allocated as it
 * is likely to find, so that walking never costs much more than the operations did. */
static double median_round_ns(const esc_measurement *measured) {
    size_t count = measured->round_count;
    int64_t *ns = esc_checked(calloc(count, sizeof *ns)), median_ns;
    for (size_t i = 0; i < count; i++) ns[i] = (int64_t)measured->rounds[i].ns;
    esc_samples_select(ns, count, (const uint32_t[]){500000}, 1, &median_ns);
    free(ns);
    return (double)median_ns;
}

void esc_describe_operations(harness *h, uint64_t ops, uint64_t bytes) {
    esc_measurement *measured = &h->result.measured;
    measured->ops = (double)ops;
    measured->bytes = (double)bytes;
    measured->bytes_per_op = measured->bytes / measured->ops;
    measured->ns_per_op = median_round_ns(measured) * (double)measured->round_count / measured->ops;
    if (h->settings.rate) esc_queueing_describe(h->op_ns, h->op_count, h->settings.rate, &h->result);
    measured->op_ms = h->timing_each ? esc_samples_summarise(h->op_ns, h->op_count) : ESC_NO_DURATIONS;
    bool changed = h->trend.repeated && h->trend.bytes != h->trend.first_bytes;
    measured->allocation_change =
        (esc_allocation_change){changed ? (double)h->trend.since_op : NAN, h->trend.first_bytes, h->trend.bytes};

    esc_result *result = &h->result;
    result->has_operations = true;
    result->returned = esc_last_returned(h);
    esc_explanation_add_sites(h->code.run, ops, h->trials, result);
    for (const char *const *doubt = esc_vm_doubts(h->code.run); *doubt; doubt++) esc_result_note(result, "%s", *doubt);
    esc_explanation_add_threads(h->monitor.vm, ops, result);
}

void esc_describe_code(harness *h) {
    static const esc_tier_change none[1]; /* so that the key stays, with an empty list */
    esc_result *result = &h->result;
    result->tier_changes = esc_vm_tier_changes(h->monitor.vm, &result->tier_change_count);
    if (!result->tier_changes) result->tier_changes = none;
    const esc_explain_flags *asked = h->settings.explain;
    if (!asked) return;
    if (asked->ir) result->ir = esc_explanation_code(h->code.run, ESC_LISTING_IR, &result->memory);
    if (asked->ir_after) result->ir_after = esc_explanation_code(h->code.run, ESC_LISTING_REWRITES, &result->memory);
    if (asked->assembly) result->assembly = esc_explanation_code(h->code.run, ESC_LISTING_ASSEMBLY, &result->memory);
}

static void note_coming_pause(void *context, const esc_gc_event *event) {
    harness *h = context;
    esc_measurement *measured = &h->result.measured;
    esc_gc_event own = esc_monitor_own_time(&h->monitor, event);
    measured->coming_pause_ms = fmax(measured->coming_pause_ms, esc_ms(own.pause_ns));
    h->coming_cpu_ms = fmax(h->coming_cpu_ms, esc_ms(own.cpu_ns));
    if (event->kind == ESC_GC_FULL && measured->pauses.full == 0)
        measured->pauses.full = NAN; /* 0 would say that the case has none */
}

/* The longest pauses are often those of old space. If the rounds could not reach its collection, it is made now. */
static esc_status measure_coming_pause(harness *h, esc_error *err) {
    esc_heap *heap = esc_vm_heap(h->monitor.vm);
    esc_heap_listen(heap, note_coming_pause, h);
    esc_status status = esc_heap_collect_old(heap, err);
    esc_heap_listen(heap, NULL, NULL);
    if (h->result.measured.coming_pause_ms > h->result.measured.pauses.all.max)
        esc_result_note(&h->result,
                        "old space is filling, too slowly to wait for; `coming pause` is from collecting it "
                        "after the rounds");
    return status;
}

static void withhold_pauses(harness *h) {
    esc_measurement *measured = &h->result.measured;
    esc_pause_stats known = measured->pauses;
    esc_figures_read_pauses(NULL, &measured->pauses); /* which has no figures */
    measured->pauses.cpu = ESC_NO_DURATIONS;
    measured->pauses.elapsed_ms = known.elapsed_ms;
    measured->pauses.allocation_bytes_per_s = known.allocation_bytes_per_s;
    for (esc_round *round = measured->rounds; round < measured->rounds + measured->round_count; round++)
        round->young = round->full = round->pause_ms = NAN;
    h->result.pauses_seen = esc_scalar_bool(false);
    if (h->row->awaits_collections)
        esc_result_note(&h->result, "it allocates, but too slowly for its collections to be seen in a few seconds, so "
                                    "its pauses are unknown; give more --ops, or a smaller --nursery");
}

/* With --ops, the operations that were asked for are the workload, whatever it meets. */
esc_status esc_allow_for_unseen_collections(harness *h, esc_error *err) {
    if (h->settings.given.ops) return ESC_OK;
    bool lacks_old = esc_sightings_lack_old(&h->seen);
    if (!esc_sightings_show_pauses(&h->seen) || (lacks_old && !h->row->awaits_collections))
        withhold_pauses(h);
    else if (lacks_old)
        return measure_coming_pause(h, err);
    return ESC_OK;
}

void esc_measure_heap(harness *h, uint64_t bytes) {
    esc_heap_stats heap = esc_monitor_heap(&h->monitor);
    h->result.has_heap = true;
    esc_pauses_summarise(h->monitor.pauses, (int64_t)bytes, &h->result.measured.pauses);
    h->result.measured.peak_footprint_bytes = (double)heap.peak_footprint_bytes;
    h->result.measured.final_nursery_bytes = heap.nursery_bytes ? (double)heap.nursery_bytes : NAN;
    h->result.measured.live_bytes = h->result.measured.coming_pause_ms = NAN;

    if (esc_vm_has_wider_references(h->monitor.vm))
        esc_result_note(&h->result,
                        "this collector needs 8-byte references, so objects are larger than the model's own");
}

void esc_describe_fallbacks(harness *h, const esc_heap_stats *before) {
    esc_heap_stats after = esc_monitor_heap(&h->monitor);
    for (size_t i = 0; i < ESC_FALLBACK_COUNT; i++) {
        uint64_t count = after.fallbacks[i] - before->fallbacks[i];
        if (count)
            esc_result_note(&h->result, "fell back to %" PRIu64 " full pause%s (%s): %s", count, count > 1 ? "s" : "",
                            esc_fallbacks[i].cause, esc_fallbacks[i].explanation);
    }
}

static void note_busy_machine(harness *h) {
    esc_durations wall = h->result.measured.pauses.all, cpu = h->result.measured.pauses.cpu;
    bool is_tail = wall.p999 - cpu.p999 > fmax(busy_excess_ms, cpu.p999 / 2);
    if (!is_tail && !(wall.max - cpu.max > fmax(busy_excess_ms, cpu.max / 2))) return;
    esc_result_note(
        &h->result,
        "the machine was too busy for these pauses to be trusted: the %s was %s by the wall clock, but %s by "
        "the CPU clock",
        is_tail ? "p99.9" : "longest", esc_text_figure(is_tail ? wall.p999 : wall.max, ESC_UNIT_MS).text,
        esc_text_figure(is_tail ? cpu.p999 : cpu.max, ESC_UNIT_MS).text);
}

/* What the row's settings do not tell about how it ran. */
void esc_describe_conditions(harness *h) {
    h->result.compile_ms = esc_ms(esc_vm_progress(h->monitor.vm).compile_ns - h->inherited_compile_ns);
    if (h->result.has_heap && !h->settings.explain) note_busy_machine(h);
    for (size_t i = 0; esc_vm_caveat(h->monitor.vm, i); i++)
        esc_result_note(&h->result, "%s", esc_vm_caveat(h->monitor.vm, i));

    uint64_t eagerness = esc_vm_eagerness(h->monitor.vm);
    if (eagerness > 1) {
        h->result.eagerness = (double)eagerness;
        esc_result_note(&h->result,
                        "ESCAPEMENT_EAGER divided the tiers' thresholds by %" PRIu64 ", so code was "
                        "compiled sooner than the model says",
                        eagerness);
    }

    const esc_settings *settings = &h->settings;
    if (strcmp(settings->gc, "incremental") == 0)
        h->result.max_pause_ms = esc_ms(settings->max_pause_ns);
    else if (settings->given.max_pause_ns)
        esc_result_note(&h->result, "--max-pause has no effect on this collector");
    if (settings->given.tenure && strcmp(settings->gc, "gen") != 0)
        esc_result_note(&h->result, "--tenure has no effect on this collector");

    if (strcmp(h->row->settings.gc, "boehm-incremental") != 0) return;
    esc_heap_stats heap = esc_monitor_heap(&h->monitor);
    h->result.incremental = esc_scalar_bool(heap.is_incremental);
    if (!heap.is_incremental)
        esc_result_note(&h->result, "incremental mode was not in force, so these are the pauses of plain `boehm`; the "
                                    "usual cause is a heap too large for Boehm to protect page by page");
}
