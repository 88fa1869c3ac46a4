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

typedef struct {
    int64_t live_bytes; /* after the last cycle */
    bool is_whole;      /* every cycle since the program's start counts */
    double cpu_ns;      /* so far, by Go's own percentage */
    uint64_t processors;
} go_state;

/* " clock, 0.13+1.0/0.50/0+0.012 ms cpu": the first pause, assists, background marking, idle marking and the second
 * pause. Like Go's own percentage, this leaves out what was done on processors that were idle anyway. */
static void read_cpu(esc_log *log, int64_t start_ns, const char **at) {
    enum { IDLE = 3, TERMS = 5 };
    if (!esc_scan_text(at, " clock,")) return;
    double sum_ms = 0;
    for (int term = 0; term < TERMS; term++) {
        esc_decimal ms;
        if (!**at) return;
        ++*at;
        if (!esc_scan_decimal(at, &ms)) return;
        if (term != IDLE) sum_ms += (double)(int64_t)(ms.whole & INT64_MAX) + (double)(int64_t)ms.billionths * 1e-9;
    }
    esc_log_tell_cpu(log, start_ns, sum_ms * 1e6);
}

/* Of the heap at the start, at the end and live, the last two: the program allocates until the end. */
static esc_sizes read_sizes(const char **at) {
    esc_decimal start, end, live;
    *at = strchrnul(*at, 'u'); /* of "cpu" */
    esc_scan_text(at, "u, ");
    if (esc_scan_decimal(at, &start) && esc_scan_text(at, "->") && esc_scan_decimal(at, &end) &&
        esc_scan_text(at, "->") && esc_scan_decimal(at, &live) && esc_scan_text(at, " MB"))
        return (esc_sizes){esc_decimal_bytes(end, 20), esc_decimal_bytes(live, 20), ESC_UNMEASURED};
    return ESC_NO_SIZES;
}

/* GOGC sets the goal some way above the live heap. Only a memory limit holds it down to that. */
static bool lacks_headroom(const go_state *state, const char *at) {
    enum { LEAST_MIB = 16, LEAST_HEADROOM_PERCENT = 3 }; /* in a smaller heap, the rounding hides the headroom */
    uint64_t goal_mib, live_mib = (uint64_t)MAX(0, state->live_bytes) >> 20;
    return live_mib >= LEAST_MIB && esc_scan_text(&at, ", ") && esc_scan_integer(&at, &goal_mib) &&
           goal_mib <= live_mib + live_mib * LEAST_HEADROOM_PERCENT / 100 && esc_starts_with(at, " MB goal");
}

/* ", 2 P", and what follows it. Returns whether the program forced the cycle. */
static bool read_ending(esc_log *log, go_state *state, const char *at) {
    const char *letter = strchr(at, 'P'), *digits = letter;
    if (!letter) return false;
    while (digits > at && digits[-1] != ',') digits--;
    if (esc_scan_text(&digits, " ") && esc_scan_integer(&digits, &state->processors))
        esc_log_tell_processors(log, state->processors);
    return esc_starts_with(letter, "P (forced)");
}

static bool scan_percent(const char **at, uint64_t *percent) {
    return !esc_scan_text(at, "s ") || !esc_is_digit(**at) || esc_scan_integer(at, percent);
}

static bool read_line(esc_log *log, void *opaque, const char *line) {
    go_state *state = opaque;
    uint64_t number, percent = 0;
    const char *at = find_cycle(line, &number);
    if (!at) return false;
    int64_t start_ns, first_ns, marking_ns, second_ns;
    if (!esc_scan_time(&at, ESC_NS_PER_S, &start_ns) || !scan_percent(&at, &percent) ||
        !(at = esc_starts_with(at, "%:") ? at + 1 : strchr(at, ':')) || !esc_scan_text(&at, ": ") ||
        !esc_scan_time(&at, ESC_NS_PER_MS, &first_ns) || !esc_scan_text(&at, "+") ||
        !esc_scan_time(&at, ESC_NS_PER_MS, &marking_ns) || !esc_scan_text(&at, "+") ||
        !esc_scan_time(&at, ESC_NS_PER_MS, &second_ns) || !esc_scan_text(&at, " ms") ||
        (double)start_ns + (double)first_ns + (double)marking_ns >= (double)ESC_LATEST_NS) {
        esc_log_unreadable(log);
        return true;
    }
    if (!state->processors) esc_log_name_collector(log, "Go");
    if (number == 1) {
        *state = (go_state){.is_whole = !esc_log_is_narrowed(log)};
        esc_log_restart(log);
        esc_log_tick(log, (esc_stamp){0, ESC_UNMEASURED});
    }
    esc_log_tick(log, (esc_stamp){start_ns, ESC_UNMEASURED});
    esc_log_collection(log, number - 1);
    esc_log_account_for(log, number - 1, true);
    esc_log_take_turn(log, number, number + 1);
    if (!state->is_whole) read_cpu(log, start_ns, &at);
    esc_sizes sizes = read_sizes(&at);
    bool forced = read_ending(log, state, at);
    esc_log_pause(log, ESC_GC_STEP, forced ? "sweep termination (forced)" : "sweep termination", start_ns, first_ns,
                  ESC_NO_SIZES);
    int64_t marked_ns = esc_log_tick(log, (esc_stamp){start_ns + first_ns + marking_ns, ESC_UNMEASURED});
    esc_log_interval(log, ESC_LOG_CONCURRENT, "mark", marked_ns, marking_ns);
    esc_log_event *last = esc_log_pause(log, ESC_GC_STEP, forced ? "mark termination (forced)" : "mark termination",
                                        marked_ns, second_ns, sizes);
    if (find_cycle(at, &number)) esc_log_unreadable(log); /* lines were joined */
    if (last) last->signs = forced ? ESC_SIGN_EXPLICIT : lacks_headroom(state, at) ? ESC_SIGN_NO_HEADROOM : 0;
    state->live_bytes = sizes.after_bytes;
    /* The percentage is of all the time since the start, so in a part of a log it would hide what happened there. */
    double cpu_ns = (double)percent / 100 * (double)state->processors * ((double)marked_ns + (double)second_ns);
    if (state->is_whole) esc_log_tell_cpu(log, start_ns, cpu_ns - state->cpu_ns);
    state->cpu_ns = cpu_ns;
    return true;
}

static bool recognises(const char *line) { return find_cycle(line, &(uint64_t){0}); }

static void describe(const char *line, esc_line_facts *facts) {
    uint64_t number;
    const char *at = find_cycle(line, &number);
    if (at) esc_scan_time(&at, ESC_NS_PER_S, &facts->stamp.uptime_ns);
}

const esc_log_format esc_go_format = {"go-gctrace", sizeof(go_state), recognises, describe, read_line};
