/* tests/report/test_verdicts.c: how often `compare` is wrong about simulated logs.
 * The logarithms of a log's pauses follow a first-order autoregression, and so do its heap sizes.
 * Any one metric's verdict counts. */
#include "analysis/metrics.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { PAIRS = 300 };

typedef struct {
    int pauses;
    double correlation, spread; /* of the logarithms */
    double full_share;          /* of pauses, which are ten times as long */
} workload;

static double normal(unsigned short seed[3]) {
    double radius = sqrt(-2 * log(1 - erand48(seed)));
    return radius * cos(2 * M_PI * erand48(seed));
}

/* Its causes have no names left, but no metric reads them. */
static esc_measurement simulate(const workload *w, double slowdown, unsigned short seed[3]) {
    esc_pauses *pauses = esc_pauses_new();
    esc_pauses_resume(pauses, 0);
    double level = normal(seed), now_ms = 0;
    for (int i = 0; i < w->pauses; i++) {
        level = w->correlation * level + sqrt(1 - w->correlation * w->correlation) * normal(seed);
        bool full = erand48(seed) < w->full_share;
        double scale = exp(w->spread * level), pause_ms = slowdown * (full ? 50 : 5) * scale;
        int64_t after_mib = lround(40 * scale);
        esc_pauses_add(pauses, &(esc_gc_event){full ? ESC_GC_FULL : ESC_GC_YOUNG, "", llround((now_ms + 100) * 1e6),
                                               llround(pause_ms * 1e6), (after_mib + lround(100 * scale)) << 20,
                                               after_mib << 20});
        now_ms += 100 + pause_ms;
    }
    esc_measurement measured = {.ops = NAN, .stalls = {NAN, NAN, NAN}, .safepoints = {NAN, NAN, NAN}};
    esc_pauses_conclude(pauses, &measured.pauses);
    esc_pauses_free(pauses);
    return measured;
}

static bool has_outcome(const esc_measurement *before, const esc_measurement *after, esc_outcome outcome) {
    double ratio = after->pauses.elapsed_ms / before->pauses.elapsed_ms;
    esc_terms terms = {true, ESC_DEFAULT_THRESHOLD_PERCENT, fmax(ratio, 1 / ratio), 1};
    esc_change changes[ESC_MAX_METRICS];
    size_t count = esc_metrics_compare((esc_repeats){before, 1}, (esc_repeats){after, 1}, terms, changes);
    for (size_t i = 0; i < count; i++)
        if (changes[i].outcome == outcome) return true;
    return false;
}

static void check_error_rates(void **state) {
    const workload *w = *state;
    unsigned short seed[3] = {1, 2, 3};
    int false_verdicts = 0, found = 0;
    for (int pair = 0; pair < PAIRS; pair++) {
        esc_measurement before = simulate(w, 1, seed), equal = simulate(w, 1, seed), slower = simulate(w, 1.3, seed);
        false_verdicts += has_outcome(&before, &equal, ESC_BETTER) || has_outcome(&before, &equal, ESC_WORSE);
        found += has_outcome(&before, &slower, ESC_WORSE);
    }
    print_message("%.1f%% of equal pairs differ, %.1f%% of slowdowns are found\n", 100.0 * false_verdicts / PAIRS,
                  100.0 * found / PAIRS);
    assert_in_range(false_verdicts, 0, PAIRS * 5 / 100);
    assert_in_range(found, PAIRS * 90 / 100, PAIRS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        {"short_logs", check_error_rates, .initial_state = &(workload){100, 0.5, 0.2}},
        {"correlated_logs", check_error_rates, .initial_state = &(workload){500, 0.8, 0.3}},
        {"strongly_correlated_logs_with_full_pauses", check_error_rates,
         .initial_state = &(workload){1000, 0.9, 0.3, 0.03}},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
