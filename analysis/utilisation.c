#include "analysis/utilisation.h"

enum { MANY_PAUSES = 100000 }; /* each length of window is a pass over them all, so then there are fewer */

typedef struct {
    int64_t start_ns, paused_ns;
} window;

/* Sliding a window to the start of a pause never loses paused time, so only those places need trying. */
static window worst_window(const esc_schedule *s, int64_t window_ns) {
    window worst = {0, 0};
    size_t next = 0;
    int64_t begun_ns = 0; /* the whole of every pause that begins in the window */
    for (size_t first = 0; first < s->count && next < s->count; first++) {
        /* Only a window that reaches the pause which takes the sum past the worst can be worse, so skip to one. */
        if (begun_ns <= worst.paused_ns) {
            while (next < s->count && begun_ns + s->pause_ns[next] <= worst.paused_ns) begun_ns += s->pause_ns[next++];
            if (next == s->count) break;
            while (s->start_ns[first] + window_ns <= s->start_ns[next]) begun_ns -= s->pause_ns[first++];
        }
        int64_t end_ns = s->start_ns[first] + window_ns;
        while (next < s->count && s->start_ns[next] < end_ns) begun_ns += s->pause_ns[next++];
        if (begun_ns > worst.paused_ns) {
            /* Only the last of them can reach past the window's end. */
            int64_t paused_ns = begun_ns - MAX(0, s->start_ns[next - 1] + s->pause_ns[next - 1] - end_ns);
            if (paused_ns > worst.paused_ns) worst = (window){s->start_ns[first], paused_ns};
        }
        begun_ns -= s->pause_ns[first];
    }
    return worst;
}

esc_window esc_utilisation_worst_window(const esc_schedule *s) {
    int64_t window_ns = 1000000000;
    while (window_ns > 1000 && window_ns > s->elapsed_ns / 10) window_ns /= 10;
    while (window_ns <= s->longest_ns) window_ns *= 10; /* or it would only find the longest pause again */
    window_ns = MIN(window_ns, s->elapsed_ns);
    window worst = worst_window(s, window_ns);
    return (esc_window){esc_ms(MIN(worst.start_ns, s->elapsed_ns - window_ns)), esc_ms(window_ns),
                        esc_ms(worst.paused_ns), 100.0 * (double)worst.paused_ns / (double)window_ns};
}

static void add_window(esc_mmu_curve *curve, const esc_schedule *s, int64_t window_ns) {
    int64_t paused_ns = window_ns <= s->longest_ns ? window_ns : worst_window(s, window_ns).paused_ns;
    esc_numbers_add(&curve->window_ms, esc_ms(window_ns));
    esc_numbers_add(&curve->percent, 100.0 * (double)(window_ns - paused_ns) / (double)window_ns);
}

void esc_utilisation_minimum(const esc_schedule *s, esc_mmu_curve *curve) {
    if (s->longest_ns > 0 && s->longest_ns < s->elapsed_ns) add_window(curve, s, s->longest_ns);
    int64_t last_multiple = s->count > MANY_PAUSES ? 1 : 3;
    for (int64_t decade_ns = 1000; decade_ns < s->elapsed_ns; decade_ns *= 10)
        for (int64_t window_ns = decade_ns; window_ns <= last_multiple * decade_ns; window_ns *= 3)
            if (window_ns > s->longest_ns && window_ns < s->elapsed_ns) add_window(curve, s, window_ns);
    add_window(curve, s, s->elapsed_ns);
}
