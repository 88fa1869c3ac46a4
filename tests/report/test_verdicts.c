/* tests/report/test_verdicts.c: how often `compare` is wrong about simulated logs.
 * The logarithms of a log's pauses follow a first-order autoregression. Any one metric's verdict counts. */
#include "analysis/metrics.h"
#include "analysis/runs.h"
#include "report/document.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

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

static json_t *simulate(const workload *w, double slowdown, unsigned short seed[3]) {
    FILE *file = fdopen(memfd_create("log", 0), "w");
    double level = normal(seed), now_ms = 0;
    for (int i = 0; i < w->pauses; i++) {
        level = w->correlation * level + sqrt(1 - w->correlation * w->correlation) * normal(seed);
        bool full = erand48(seed) < w->full_share;
        double pause_ms = slowdown * (full ? 50 : 5) * exp(w->spread * level);
        now_ms += 100 + pause_ms;
        fprintf(file, "[%ldms] GC(%d) Pause %s %ld.%03ldms\n", lround(now_ms), i, full ? "Full" : "Young",
                (long)pause_ms, (long)(1000 * pause_ms) % 1000);
    }
    fflush(file);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    esc_runs side;
    esc_error err;
    assert_int_equal(esc_runs_load(path, 0, &side, &err), ESC_OK);
    fclose(file);
    return side.runs;
}

static bool has_verdict(const json_t *before, const json_t *after, const char *one, const char *other) {
    json_t *rows = json_array(), *identity = json_object(), *row;
    esc_metrics_compare(before, after, true, ESC_DEFAULT_THRESHOLD_PERCENT, identity, rows);
    bool found = false;
    size_t i;
    json_array_foreach (rows, i, row) {
        const char *verdict = esc_json_string_at(row, "verdict");
        found |= strcmp(verdict, one) == 0 || strcmp(verdict, other) == 0;
    }
    json_decref(rows);
    json_decref(identity);
    return found;
}

static void check_error_rates(void **state) {
    const workload *w = *state;
    unsigned short seed[3] = {1, 2, 3};
    int false_verdicts = 0, found = 0;
    for (int pair = 0; pair < PAIRS; pair++) {
        json_t *before = simulate(w, 1, seed), *equal = simulate(w, 1, seed), *slower = simulate(w, 1.3, seed);
        false_verdicts += has_verdict(before, equal, "better", "worse");
        found += has_verdict(before, slower, "worse", "worse");
        json_decref(before);
        json_decref(equal);
        json_decref(slower);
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
