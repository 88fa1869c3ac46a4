#include "logs/findings/symptoms.h"

#include "logs/scan.h"

enum { FUTILE_STREAK = 3, STARVED_PAUSES = 3 };

void esc_event_keep(esc_kept_event *kept, const esc_log_event *event) {
    kept->told = *event;
    kept->told.event.cause = NULL;
    esc_copy_text(kept->cause, sizeof kept->cause, event->event.cause, strchr(event->event.cause, '\0'));
}

static void add(esc_evidence *evidence, const esc_log_event *told) {
    if (!evidence->count || told->event.pause_ns > evidence->worst.told.event.pause_ns)
        esc_event_keep(&evidence->worst, told);
    evidence->count += told->type == ESC_LOG_DROPPED ? (double)told->dropped_lines : 1;
    evidence->total_ns += (double)told->event.pause_ns;
}

static void end_streak(esc_symptoms *symptoms) {
    esc_evidence *longest = &symptoms->of[ESC_FUTILE_FULL_GC];
    if (symptoms->streak.count >= fmax(FUTILE_STREAK, longest->count)) *longest = symptoms->streak;
    symptoms->streak.count = symptoms->streak.total_ns = 0;
}

/* A full collection also frees little while the heap is still growing to its limit, or if something else asked for it.
 */
static void hear_full(esc_symptoms *symptoms, const esc_log_event *told) {
    const esc_gc_event *full = &told->event;
    if (told->signs & (ESC_SIGN_EXPLICIT | ESC_SIGN_METASPACE) || full->after_bytes < 0) return;
    double room_bytes = (double)MAX(told->heap_limit_bytes, full->capacity_bytes),
           after_bytes = (double)full->after_bytes;
    bool is_futile =
        room_bytes > 0 && after_bytes >= 0.7 * room_bytes && after_bytes >= 0.9 * (double)full->before_bytes;
    bool has_grown =
        told->heap_limit_bytes < 0 && (double)full->capacity_bytes > 1.05 * (double)symptoms->streak_capacity_bytes;
    if (!is_futile || has_grown) end_streak(symptoms);
    if (!is_futile) return;
    if (!symptoms->streak.count) symptoms->streak_capacity_bytes = full->capacity_bytes;
    add(&symptoms->streak, told);
    if (symptoms->streak.count >= FUTILE_STREAK) symptoms->last_full_ns = full->start_ns;
}

/* Even one thread uses as much CPU time as passes. The margin is for the log's rounding of each figure to 10 ms. */
static bool is_starved(const esc_log_event *told) {
    double cpu_ns = (double)told->user_ns + (double)told->system_ns;
    return told->user_ns >= 0 && (double)told->real_ns > 1.5 * cpu_ns + 25.0 * ESC_NS_PER_MS;
}

static void hear_collection(esc_symptoms *symptoms, const esc_log_event *told) {
    if (told->signs & ESC_SIGN_EVACUATION_FAILURE) add(&symptoms->of[ESC_EVACUATION_FAILURE], told);
    if (told->signs & ESC_SIGN_HUMONGOUS) add(&symptoms->of[ESC_HUMONGOUS], told);
    if (told->signs & ESC_SIGN_METASPACE) add(&symptoms->of[ESC_METASPACE], told);
    if (told->signs & ESC_SIGN_EXPLICIT) add(&symptoms->of[ESC_EXPLICIT_GC], told);
    if (told->event.pause_ns >= ESC_NS_PER_S) add(&symptoms->of[ESC_LONG_PAUSES], told);
    if (is_starved(told)) add(&symptoms->of[ESC_CPU_STARVED], told);
    if (told->event.kind == ESC_GC_FULL) hear_full(symptoms, told);
    if (told->event.kind == ESC_GC_STEP && esc_find(told->event.cause, "Degenerated"))
        add(&symptoms->of[ESC_DEGENERATED_GC], told);
}

static void hear_safepoint(esc_symptoms *symptoms, const esc_log_event *told) {
    int64_t unpaused_ns = told->event.pause_ns - MAX(0, told->inner_pause_ns);
    symptoms->unpaused_stop_ns += (double)unpaused_ns;
    if (told->reach_ns >= 50 * ESC_NS_PER_MS || unpaused_ns >= 100 * ESC_NS_PER_MS)
        add(&symptoms->of[ESC_SLOW_SAFEPOINTS], told);
}

void esc_symptoms_hear(esc_symptoms *symptoms, const esc_log_event *told) {
    switch (told->type) {
    case ESC_LOG_PAUSE:
    case ESC_LOG_CYCLE: hear_collection(symptoms, told); break;
    case ESC_LOG_SAFEPOINT: hear_safepoint(symptoms, told); break;
    case ESC_LOG_STALL: add(&symptoms->of[ESC_ALLOCATION_STALLS], told); break;
    case ESC_LOG_PACING:
        if (told->event.pause_ns >= 50 * ESC_NS_PER_MS) add(&symptoms->of[ESC_ALLOCATION_PACING], told);
        break;
    case ESC_LOG_DROPPED: add(&symptoms->of[ESC_LINES_DROPPED], told); break;
    default: break;
    }
}

double esc_symptoms_end_run(esc_symptoms *symptoms) {
    double last_full_s = symptoms->last_full_ns > 0 ? (double)symptoms->last_full_ns / 1e9 : NAN;
    symptoms->last_full_ns = 0;
    end_streak(symptoms);
    return last_full_s;
}

const esc_evidence *esc_symptoms_evidence(const esc_symptoms *symptoms, esc_symptom symptom) {
    const esc_evidence *evidence = &symptoms->of[symptom];
    bool is_a_hiccup =
        symptom == ESC_CPU_STARVED && evidence->count < STARVED_PAUSES && evidence->total_ns < 200.0 * ESC_NS_PER_MS;
    return evidence->count && !is_a_hiccup ? evidence : NULL;
}
