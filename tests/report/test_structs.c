/* tests/report/test_structs.c: the worked examples in the comments of analysis/, and its structs as documents. */
#include "report/document/document.h"
#include "report/document/figures.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define MS INT64_C(1000000)

static void percentiles_are_by_nearest_rank(void **state) {
    (void)state;
    esc_durations found = esc_samples_summarise((int64_t[]){100 * MS, 2 * MS, 4 * MS, MS, 3 * MS}, 5);
    assert_true(found.p50 == 3 && found.p90 == 100 && found.total == 110);
}

static void a_trend_is_by_least_squares(void **state) {
    (void)state;
    esc_trend trend = {0};
    esc_trend_add(&trend, 0, 10);
    esc_trend_add(&trend, 1000 * MS, 14);
    assert_true(isnan(esc_trend_summarise(&trend, true).trend_per_s));
    esc_trend_add(&trend, 2000 * MS, 12);
    assert_true(fabs(esc_trend_summarise(&trend, true).trend_per_s - 1) < 1e-9);
}

static void the_worst_window_holds_two_pauses(void **state) {
    (void)state;
    esc_schedule schedule = {(int64_t[]){0, 3 * MS, 50 * MS}, (int64_t[]){2 * MS, 2 * MS, 2 * MS}, 3, 100 * MS, 2 * MS};
    esc_window worst = esc_utilisation_worst_window(&schedule);
    assert_true(worst.window_ms == 10 && worst.paused_percent == 40);
}

static void correlation_goes_by_crossings_of_the_median(void **state) {
    (void)state;
    assert_int_equal(lround(100 * esc_lag_one_correlation((int64_t[]){1, 2, 3, 7, 8, 9}, 6, 3)), 87);
    assert_int_equal(lround(100 * esc_lag_one_correlation((int64_t[]){1, 7, 2, 8, 3, 9}, 6, 3)), -87);
}

static void three_rounds_leave_a_wide_interval(void **state) {
    (void)state;
    esc_interval interval = esc_estimate_change(esc_estimate_from_batches(100, (double[]){90, 100, 110}, 3),
                                                esc_estimate_from_batches(110, (double[]){99, 110, 121}, 3), 0.98);
    assert_int_equal(lround(interval.low_percent), -19);
    assert_int_equal(lround(interval.high_percent), 50);
}

static void statistics_read_back_as_they_were_written(void **state) {
    (void)state;
    esc_pauses *pauses = esc_pauses_new();
    esc_pauses_resume(pauses, 0);
    for (int64_t i = 0; i < 500; i++)
        esc_pauses_add(pauses, &(esc_gc_event){i % 7 ? ESC_GC_YOUNG : ESC_GC_FULL, "why", i * MS, 1000 + i, 900, i});
    esc_pause_stats stats, again;
    esc_pauses_summarise(pauses, 1000, &stats);
    json_t *first = json_object(), *second = json_object();
    esc_keys_write(esc_pause_keys, &stats, first);
    esc_figures_read_pauses(first, &again);
    esc_keys_write(esc_pause_keys, &again, second);
    assert_true(again.all.count == 500 && again.timeline.kind.count == 125);
    assert_true(json_equal(first, second));
    json_decref(first);
    json_decref(second);
    esc_pauses_free(pauses);
}

static void a_misspelt_key_does_not_pass_for_a_missing_figure(void **state) {
    (void)state;
    assert_true(isnan(esc_json_number_at(NULL, "op_ms.p99")));
    pid_t child = fork();
    if (!child) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        _exit(isnan(esc_json_number_at(NULL, "op_ms.p9")));
    }
    int status = 0;
    waitpid(child, &status, 0);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_by_nearest_rank),
        cmocka_unit_test(a_trend_is_by_least_squares),
        cmocka_unit_test(the_worst_window_holds_two_pauses),
        cmocka_unit_test(correlation_goes_by_crossings_of_the_median),
        cmocka_unit_test(three_rounds_leave_a_wide_interval),
        cmocka_unit_test(statistics_read_back_as_they_were_written),
        cmocka_unit_test(a_misspelt_key_does_not_pass_for_a_missing_figure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
