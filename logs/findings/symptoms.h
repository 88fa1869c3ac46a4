/* logs/findings/symptoms.h: gathers the evidence for each kind of trouble but a leak. docs/findings.md gives the rules.
 */
#ifndef ESC_LOGS_FINDINGS_SYMPTOMS_H
#define ESC_LOGS_FINDINGS_SYMPTOMS_H

#include "analysis/units.h"
#include "logs/event.h"

/* The gravest first. */
typedef enum {
    ESC_FUTILE_FULL_GC,
    ESC_SLOW_SAFEPOINTS,
    ESC_ALLOCATION_STALLS,
    ESC_ALLOCATION_PACING,
    ESC_EVACUATION_FAILURE,
    ESC_DEGENERATED_GC,
    ESC_LONG_PAUSES,
    ESC_CPU_STARVED,
    ESC_HUMONGOUS,
    ESC_METASPACE,
    ESC_EXPLICIT_GC,
    ESC_LINES_DROPPED,
    ESC_SYMPTOMS
} esc_symptom;

/* An event that outlives the listener's call. Its cause is in `cause`, not in the event. */
typedef struct {
    esc_log_event told;
    char cause[128];
} esc_kept_event;

void esc_event_keep(esc_kept_event *kept, const esc_log_event *event);

typedef struct {
    double count, total_ns;
    esc_kept_event worst; /* the longest, or the first of equals */
} esc_evidence;

/* It starts zeroed. */
typedef struct {
    esc_evidence of[ESC_SYMPTOMS];
    double unpaused_stop_ns; /* in safepoints, but outside their pauses */
    esc_evidence streak;     /* of futile full collections, up to the latest full one */
    int64_t streak_capacity_bytes, last_full_ns;
} esc_symptoms;

void esc_symptoms_hear(esc_symptoms *symptoms, const esc_log_event *event);
/* Returns when, in seconds, the run's last streak of futile collections ended; NaN if it had none. */
double esc_symptoms_end_run(esc_symptoms *symptoms);
/* NULL unless there is enough of it to report. */
const esc_evidence *esc_symptoms_evidence(const esc_symptoms *symptoms, esc_symptom symptom);

#endif
