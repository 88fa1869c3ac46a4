/* logs/formats/v8.c: Node's --trace-gc.
 *
 *     [8051:0x37ea7710]  102 ms: Scavenge 3.9 (4.0) -> 3.7 (5.0) MB, 5.57 / 0.00 ms  (average mu = 1.000) task;
 *
 * A pause is stamped with its end, on the clock of the isolate that the line starts with. */
#include "logs/formats/formats.h"

typedef struct {
    uint64_t process, isolate;
    int64_t end_ns;
} origin;

typedef struct {
    origin last;
    bool started;
    bool in_crash_report; /* which repeats the last few lines */
} v8_state;

/* Returns what follows "[8051:0x37ea7710]  102 ms: ". */
static const char *find_message(const char *line, origin *from) {
    for (const char *bracket = line; (bracket = strchr(bracket, '[')); bracket++) {
        const char *at = bracket + 1;
        if (!esc_scan_integer(&at, &from->process) || (*at != ':' && *at != ']')) continue;
        for (from->isolate = 0; *at && *at != ']' && *at != '['; at++)
            from->isolate = from->isolate * 31 + (unsigned char)*at;
        if (!esc_scan_text(&at, "]")) continue;
        esc_scan_spaces(&at);
        if (esc_scan_time(&at, ESC_NS_PER_MS, &from->end_ns) && esc_scan_text(&at, " ms: ")) return at;
    }
    return NULL;
}

/* Releases keep adding words to the names, as in "Incremental Mark-Compact (reduce)", so only one need be known. */
static bool read_kind(const char *message, esc_gc_kind *kind) {
    *kind = ESC_GC_YOUNG;
    if (esc_starts_with(message, "pause=")) return true; /* --trace-gc-nvp, which is then reported as unreadable */
    for (const char *word = message; *word >= 'A' && *word <= 'Z'; esc_scan_spaces(&word)) {
        if (esc_starts_with(word, "Scavenge ") || esc_starts_with(word, "Minor Mark")) return true;
        if (esc_starts_with(word, "Mark-")) {
            *kind = ESC_GC_FULL;
            return true;
        }
        word = strchrnul(word, ' ');
    }
    *kind = ESC_GC_STEP;
    static const char *const names[] = {"Scavenge", "Minor Mark", "Mark-", "Incremental Mark"};
    for (size_t i = 0; i < ESC_COUNT(names); i++)
        if (esc_starts_with(names[i], message)) return true; /* the line was cut */
    return esc_find(message, ") -> ") && esc_find(message, ") MB, ");
}

/* "3.9 (4.0)" */
static bool scan_heap(const char **at, int64_t *used_bytes, int64_t *capacity_bytes) {
    esc_decimal used, capacity;
    if (!esc_scan_decimal(at, &used) || !esc_scan_text(at, " (") || !esc_scan_decimal(at, &capacity)) return false;
    *used_bytes = esc_decimal_bytes(used, 20);
    *capacity_bytes = esc_decimal_bytes(capacity, 20);
    return esc_scan_text(at, ")");
}

static bool scan_figures(const char **at, esc_sizes *sizes, int64_t *pause_ns) {
    int64_t external_ns;
    esc_decimal pooled;
    while (**at && !esc_is_digit(**at)) ++*at;
    if (!scan_heap(at, &sizes->before_bytes, &sizes->capacity_bytes) || !esc_scan_text(at, " -> ") ||
        !scan_heap(at, &sizes->after_bytes, &sizes->capacity_bytes) || !esc_scan_text(at, " MB, ") ||
        (esc_scan_text(at, "pooled: ") && !(esc_scan_decimal(at, &pooled) && esc_scan_text(at, " MB, "))) ||
        !esc_scan_time(at, ESC_NS_PER_MS, pause_ns))
        return false;
    return (!esc_scan_text(at, " / ") || esc_scan_time(at, ESC_NS_PER_MS, &external_ns)) && esc_scan_text(at, " ms");
}

/* The cause follows the bracketed remarks and ends at a semicolon. */
static void read_cause(const char *at, char cause[ESC_CAUSE_BYTES]) {
    for (esc_scan_spaces(&at); *at == '('; esc_scan_spaces(&at)) {
        at = strchrnul(at, ')');
        esc_scan_text(&at, ")");
    }
    esc_scan_text(&at, "[");
    const char *end = at + MIN(strcspn(at, ";]"), ESC_CAUSE_BYTES - 1);
    while (end > at && end[-1] == ' ') end--;
    esc_copy_text(cause, ESC_CAUSE_BYTES, at, end);
}

/* A container restarts with the same pid. Workers have clocks that cannot be joined. */
static void follow_origin(esc_log *log, v8_state *state, origin from) {
    bool same_process = state->started && from.process == state->last.process;
    if (same_process && from.isolate == state->last.isolate) return;
    if (same_process && !state->in_crash_report) {
        esc_log_distrust_clock(log, "mixes several isolates");
        return;
    }
    state->started = true;
    state->in_crash_report = false;
    esc_log_restart(log);
    esc_log_name_collector(log, "V8");
}

static bool read_line(esc_log *log, void *opaque, const char *line) {
    v8_state *state = opaque;
    origin from;
    esc_gc_kind kind;
    const char *at = find_message(line, &from);
    if (!at) state->in_crash_report |= esc_starts_with(line, "<--- Last few GCs");
    if (!at || !read_kind(at, &kind)) return false;
    follow_origin(log, state, from);
    if (state->in_crash_report && from.end_ns <= state->last.end_ns) return true;
    state->last = from;
    esc_sizes sizes;
    int64_t pause_ns;
    if (!scan_figures(&at, &sizes, &pause_ns)) {
        esc_log_unreadable(log);
        return true;
    }
    if (esc_find(at, " ms: ")) esc_log_unreadable(log); /* lines were joined */
    char cause[ESC_CAUSE_BYTES];
    read_cause(at, cause);
    int64_t end_ns = esc_log_tick(log, (esc_stamp){from.end_ns, ESC_UNMEASURED});
    esc_log_pause(log, kind, cause, MAX(0, end_ns - pause_ns), pause_ns, sizes);
    return true;
}

static bool recognises(const char *line) {
    origin from;
    esc_gc_kind kind;
    const char *message = find_message(line, &from);
    return message && read_kind(message, &kind);
}

static void describe(const char *line, esc_line_facts *facts) {
    origin from;
    if (find_message(line, &from)) facts->stamp.uptime_ns = from.end_ns;
}

const esc_log_format esc_v8_format = {"v8-trace-gc", sizeof(v8_state), recognises, describe, read_line};
