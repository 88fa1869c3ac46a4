/* tests/report/fuzz_logs.c: the libFuzzer target for the log readers; `fuzz_logs` builds and runs it.
 * Any bytes are either refused or give a summary whose figures agree with one another. */
#include "logs/findings/review.h"
#include "logs/loader.h"
#include "report/document/document.h"
#include "report/document/figures.h"
#include "report/draw/charts.h"

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static double sum_of_counts(const json_t *rows) {
    double sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) sum += esc_json_number_at(json_array_get(rows, i), "count");
    return sum;
}

static void check(const json_t *summary, esc_rows events) {
    assert(sum_of_counts(json_object_get(summary, "causes")) == (double)events.count);
    assert(sum_of_counts(json_object_get(summary, "histogram")) == (double)events.count);
    assert(!(esc_json_number_at(summary, "pause_ms.p50") > esc_json_number_at(summary, "pause_ms.p99")));
    assert(!(esc_json_number_at(summary, "pause_ms.max") > esc_json_number_at(summary, "pause_ms.total")));
    assert(!(esc_json_number_at(summary, "paused_percent") > 100));
    assert(!(esc_json_number_at(summary, "worst_window.paused_percent") > 100));
    assert(!(esc_json_number_at(summary, "allocation_bytes_per_s") < 0));
    for (size_t i = 0; i < events.count; i++) {
        json_t *event = events.make(events.context, i);
        assert(event);
        json_decref(event);
    }
}

static void draw(json_t *summary) {
    esc_page page = {fopen("/dev/null", "w"), ESC_HTML};
    json_object_set_new(summary, "name", json_string("log"));
    json_t *subjects = json_pack("[O]", summary);
    esc_chart_curves(&page, subjects);
    esc_chart_timelines(&page, subjects, true);
    json_decref(subjects);
    fclose(page.out);
}

static void take(void *context, esc_log *log, const esc_log_summary *read) {
    (void)context;
    json_t *summary = esc_figures_of_log(read);
    check(summary, esc_figures_of_events(log));
    draw(summary);
    json_decref(summary);
    esc_log_free(log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = memfd_create("log", 0);
    ssize_t written = write(file, data, size);
    assert(written == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    /* Half of the inputs try --skip, --from or --until. */
    static const esc_stretch stretches[6] = {{.skip_ns = 100000000},
                                             {.from = {ESC_MOMENT_UPTIME, 500000000}},
                                             {.until = {ESC_MOMENT_LOCAL_DATE, INT64_C(1800000000000000000)}}};
    esc_review_options review = {.budget_ns = 1000000, .charted = true};
    esc_loader loader = {
        .options = {.stretch = stretches[size % 6], .keep_events = true, .listener = esc_review_listener(&review)},
        .deliver = take};
    esc_error err;
    esc_load_files(&loader, (const char *[]){path}, 1, &err);
    close(file);
    return 0;
}
