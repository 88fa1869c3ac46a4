#include "logs/findings/budget.h"

static void count_if_over(const esc_budget *budget, struct esc_stops *stops, int64_t length_ns) {
    if (length_ns <= budget->budget_ns) return;
    stops->count++;
    stops->total_ns += (double)length_ns;
}

static void hear_pause(esc_budget *budget, int64_t length_ns, int64_t stop_ns) {
    if (budget->next_pause_is_counted) {
        budget->next_pause_is_counted = false;
        return;
    }
    count_if_over(budget, &budget->over, stop_ns);
    count_if_over(budget, &budget->over_since_safepoint, stop_ns);
    budget->paused_since_safepoint_ns += (double)length_ns;
}

static void hear_safepoint(esc_budget *budget, int64_t length_ns, double inner_pause_ns) {
    count_if_over(budget, &budget->over, length_ns);
    if (inner_pause_ns <= 0) return;
    if (budget->paused_since_safepoint_ns <= inner_pause_ns) {
        budget->over.count -= budget->over_since_safepoint.count;
        budget->over.total_ns -= budget->over_since_safepoint.total_ns;
    }
    budget->next_pause_is_counted = budget->paused_since_safepoint_ns != inner_pause_ns;
    budget->over_since_safepoint = (struct esc_stops){0};
    budget->paused_since_safepoint_ns = 0;
}

void esc_budget_hear(esc_budget *budget, const esc_log_event *told) {
    int64_t length_ns = told->event.pause_ns;
    if (told->type == ESC_LOG_PAUSE) hear_pause(budget, length_ns, esc_log_stop_ns(told));
    if (told->type == ESC_LOG_SAFEPOINT) hear_safepoint(budget, length_ns, (double)told->inner_pause_ns);
    if (told->type == ESC_LOG_STALL || told->type == ESC_LOG_RELOCATION || told->type == ESC_LOG_MARKING ||
        told->type == ESC_LOG_INSPECTION)
        count_if_over(budget, &budget->over, length_ns);
    if (told->type == ESC_LOG_CONCURRENT) count_if_over(budget, &budget->concurrent, length_ns);
}

esc_overrun esc_budget_overrun(const esc_budget *budget, struct esc_stops over) {
    return (esc_overrun){over.count, over.total_ns / 1e6, esc_ms(budget->budget_ns)};
}
