/* driver/measure/queueing.c: the operations really run back to back, and the queue is worked out afterwards, by
 * Lindley's recurrence. No collector of ours works while the program is idle, so the idle time would change nothing. */
#include "driver/measure/queueing.h"

void esc_queueing_describe(const int64_t *op_ns, size_t count, double ops_per_s, esc_result *result) {
    int64_t *response_ns = esc_checked(calloc(count + 1, sizeof *response_ns));
    double gap_ns = 1e9 / ops_per_s, latest_ns = 0, busy_ns = 0;
    for (size_t i = 0; i < count; i++) {
        latest_ns = fmax(0, latest_ns - gap_ns) + (double)op_ns[i];
        response_ns[i] = llround(latest_ns);
        busy_ns += (double)op_ns[i];
    }
    result->response_ms = esc_samples_summarise(response_ns, count);
    free(response_ns);
    if (busy_ns > gap_ns * (double)count)
        esc_result_note(result,
                        "it cannot keep up with --rate: it does %s, so the queue and the response times grow for as "
                        "long as it runs",
                        esc_text_figure(1e9 * (double)count / busy_ns, ESC_UNIT_PER_S).text);
}
