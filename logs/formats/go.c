/* logs/formats/go.c: Go's GODEBUG=gctrace=1.
 *
 *     gc 1 @0.033s 2%: 0.068+3.1+0.006 ms clock, 0.13+1.0/0.50/0+0.012 ms cpu, 3->4->0 MB, 4 MB goal, 2 P
 *
 * A cycle is stamped with its start, and is a pause, concurrent marking, and a second pause. */
#include "logs/formats/formats.h"

/* Returns what follows "gc 1 @". */
static const char *find_cycle(const char *line, uint64_t *number) {
    for (const char *sign = line; (sign = strchr(sign, '@')); sign++) {
        const char *at = sign;
        while (at > line && (at[-1] == ' ' || esc_is_digit(at[-1]))) at--;
        if (at - line < 2 || !esc_starts_with(at - 2, "gc ")) continue;
        at++;
        if (esc_scan_integer(&at, number) && esc_scan_text(&at, " @") && esc_is_digit(*at)) return at;
    }
    return NULL;
}

/* Of the heap at the start, at the end and live, the last two: the program allocates until the end. */
static esc_sizes read_sizes(const char *at) {
    esc_decimal start, end, live;
    at = strchr(at, 'u'); /* of "cpu" */
    if (at && esc_scan_text(&at, "u, ") && esc_scan_decimal(&at, &start) && esc_scan_text(&at, "->") &&
        esc_scan_decimal(&at, &end) && esc_scan_text(&at, "->") && esc_scan_decimal(&at, &live) &&
        esc_scan_text(&at, " MB"))
        return (esc_sizes){esc_decimal_bytes(end, 20), esc_decimal_bytes(live, 20), ESC_UNMEASURED};
    return ESC_NO_SIZES;
}

static bool read_line(esc_log *log, void *state, const char *line) {
    (void)state;
    uint64_t number;
    const char *at = find_cycle(line, &number);
    if (!at) return false;
    int64_t start_ns, first_ns, marking_ns, second_ns;
    if (!esc_scan_time(&at, ESC_NS_PER_S, &start_ns) || !(at = strchr(at, ':')) || !esc_scan_text(&at, ": ") ||
        !esc_scan_time(&at, ESC_NS_PER_MS, &first_ns) || !esc_scan_text(&at, "+") ||
        !esc_scan_time(&at, ESC_NS_PER_MS, &marking_ns) || !esc_scan_text(&at, "+") ||
        !esc_scan_time(&at, ESC_NS_PER_MS, &second_ns) || !esc_scan_text(&at, " ms") ||
        (double)start_ns + (double)first_ns + (double)marking_ns >= (double)ESC_LATEST_NS) {
        esc_log_unreadable(log);
        return true;
    }
    esc_log_name_collector(log, "Go");
    if (number == 1) {
        esc_log_restart(log);
        esc_log_tick(log, (esc_stamp){0, ESC_UNMEASURED});
    }
    esc_log_tick(log, (esc_stamp){start_ns, ESC_UNMEASURED});
    esc_log_collection(log, number - 1);
    esc_log_account_for(log, number - 1, true);
    esc_log_take_turn(log, number, number + 1);
    bool forced = strchr(at, '(') && strstr(at, "(forced)");
    esc_log_pause(log, ESC_GC_STEP, forced ? "sweep termination (forced)" : "sweep termination", start_ns, first_ns,
                  ESC_NO_SIZES);
    int64_t marked_ns = esc_log_tick(log, (esc_stamp){start_ns + first_ns + marking_ns, ESC_UNMEASURED});
    esc_log_interval(log, ESC_LOG_CONCURRENT, "mark", marked_ns, marking_ns);
    esc_log_event *last = esc_log_pause(log, ESC_GC_STEP, forced ? "mark termination (forced)" : "mark termination",
                                        marked_ns, second_ns, read_sizes(at));
    if (find_cycle(at, &number)) esc_log_unreadable(log); /* lines were joined */
    if (last && forced) last->signs = ESC_SIGN_EXPLICIT;
    return true;
}

static bool recognises(const char *line) { return find_cycle(line, &(uint64_t){0}); }

static void describe(const char *line, esc_line_facts *facts) {
    uint64_t number;
    const char *at = find_cycle(line, &number);
    if (at) esc_scan_time(&at, ESC_NS_PER_S, &facts->stamp.uptime_ns);
}

const esc_log_format esc_go_format = {"go-gctrace", 0, recognises, describe, read_line};
