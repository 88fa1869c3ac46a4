/* logs/findings/budget.h: counts the stops that were longer than a budget: pauses, stalls, safepoints and V8's marking
 * steps. Concurrent phases that were longer are counted apart, as the program ran on through them.
 *
 * A pause lies inside a safepoint, and a log may tell of both. That is one stop, and it is as long as the safepoint.
 *
 *     budget 10 ms: a pause of 12 ms in a safepoint of 15 ms, and one of 2 ms in one of 3 s      2 stops, 3.015 s
 */
#ifndef ESC_LOGS_FINDINGS_BUDGET_H
#define ESC_LOGS_FINDINGS_BUDGET_H

#include "analysis/units.h"
#include "logs/event.h"

/* Start it with `budget_ns`, and the rest zeroed. */
typedef struct {
    int64_t budget_ns;
    struct esc_stops {
        double count, total_ns;
    } over, over_since_safepoint, concurrent;
    double paused_since_safepoint_ns;
    bool next_pause_is_counted; /* a pause is told late, so its safepoint may have come first */
} esc_budget;

typedef struct {
    double count, total_ms, budget_ms;
} esc_overrun;

void esc_budget_hear(esc_budget *budget, const esc_log_event *event);
/* Of its `over` or its `concurrent`. */
esc_overrun esc_budget_overrun(const esc_budget *budget, struct esc_stops over);

#endif
