/* logs/formats/v8.c: Node's --trace-gc.
 *
 *     [8051:0x37ea7710]  102 ms: Scavenge 3.9 (4.0) -> 3.7 (5.0) MB, 5.57 / 0.00 ms  (average mu = 1.000) task;
 *
 * --trace-gc-nvp has names and values after the stamp instead: `pause=6.8 gc=s ...`, or `GC:
 * {"pause":6.8,"gc":"s",...}`. A pause is stamped with its end, on the clock of the isolate that the line starts with.
 */
#include "logs/formats/formats.h"

#include <jansson.h>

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

static bool has_named_values(const char *message) {
    esc_scan_text(&message, "GC: ");
    return esc_starts_with(message, "pause=") || (*message == '{' && esc_find(message, "\"pause\":"));
}

/* Releases keep adding words to the names, as in "Incremental Mark-Compact (reduce)", so only one need be known. */
static bool read_kind(const char *message, esc_gc_kind *kind) {
    *kind = ESC_GC_YOUNG;
    if (has_named_values(message)) return true;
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

/* V8 collects for many reasons, and sizes its heap to fit, so only these causes show that it lacks room. */
static unsigned signs_of(esc_gc_kind kind, const char *cause) {
    if (esc_starts_with(cause, "testing")) return ESC_SIGN_SNUG | ESC_SIGN_EXPLICIT; /* gc() */
    if (kind != ESC_GC_FULL || esc_starts_with(cause, "allocation failure") || esc_starts_with(cause, "last resort"))
        return ESC_SIGN_SNUG;
    bool by_tool = esc_starts_with(cause, "heap profiler") || esc_starts_with(cause, "debugger");
    return ESC_SIGN_SNUG | (by_tool ? ESC_SIGN_TOOL : ESC_SIGN_UNPROMPTED);
}

/* One line's figures. */
typedef struct {
    esc_gc_kind kind;
    esc_sizes sizes;
    int64_t pause_ns, steps_ns, longest_step_ns, promoted_bytes;
    char cause[ESC_CAUSE_BYTES];
} collection;

/* "(+ 198.8 ms in 76 steps since start of marking, biggest step 50.6 ms, ..." */
static void read_steps(const char *at, collection *c) {
    esc_scan_spaces(&at);
    if (!esc_scan_text(&at, "(+ ") || !esc_scan_time(&at, ESC_NS_PER_MS, &c->steps_ns)) return;
    if ((at = strstr(at, "biggest step ")) && esc_scan_text(&at, "biggest step "))
        esc_scan_time(&at, ESC_NS_PER_MS, &c->longest_step_ns);
}

static bool read_sentence(esc_log *log, const char *at, collection *c) {
    if (!scan_figures(&at, &c->sizes, &c->pause_ns)) return false;
    if (esc_find_by(at, " ms: ", strlen(" ms"))) esc_log_unreadable(log); /* lines were joined */
    if (c->kind == ESC_GC_FULL) read_steps(at, c);
    read_cause(at, c->cause);
    return true;
}

/* ---- --trace-gc-nvp ---- */

/* Both give ESC_UNMEASURED for NaN or an absurd figure. */
static int64_t whole(double number) { return number >= 0 && number < 0x1p60 ? llround(number) : ESC_UNMEASURED; }

static int64_t ns_of(double ms) { return whole(ms * 1e6); }

static void take_value(esc_log *log, const char *name, double number, const char *text, collection *c) {
    /* None of these is inside another. */
    static const char *const phases[] = {"time_to_safepoint",
                                         "scavenge.roots",
                                         "scavenge.parallel",
                                         "scavenge.weak",
                                         "scavenge.update_refs",
                                         "mark",
                                         "clear",
                                         "evacuate",
                                         "sweep",
                                         "finish"};
    if (strcmp(name, "pause") == 0) c->pause_ns = ns_of(number);
    if (strcmp(name, "gc") == 0 && *text)
        c->kind = *text == 's' || esc_starts_with(text, "mm") ? ESC_GC_YOUNG : ESC_GC_FULL;
    if (strcmp(name, "total_size_before") == 0 || strcmp(name, "start_object_size") == 0)
        c->sizes.before_bytes = whole(number);
    if (strcmp(name, "total_size_after") == 0 || strcmp(name, "end_object_size") == 0)
        c->sizes.after_bytes = whole(number);
    if (strcmp(name, "end_memory_size") == 0) c->sizes.capacity_bytes = whole(number);
    if (strcmp(name, "promoted") == 0) c->promoted_bytes = whole(number);
    if (strcmp(name, "incremental") == 0) c->steps_ns = ns_of(number);
    if (strcmp(name, "incremental_longest_step") == 0) c->longest_step_ns = ns_of(number);
    if (strcmp(name, "reason") == 0) esc_copy_text(c->cause, sizeof c->cause, text, strchr(text, '\0'));
    for (size_t i = 0; i < ESC_COUNT(phases); i++)
        if (strcmp(name, phases[i]) == 0) esc_log_tell_phase(log, name, strlen(name), ns_of(number));
}

static void read_json(esc_log *log, const char *at, collection *c) {
    json_auto_t *values = json_loads(at, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, NULL);
    const char *name;
    json_t *value;
    json_object_foreach (values, name, value)
        take_value(log, name, json_is_number(value) ? json_number_value(value) : NAN,
                   json_is_string(value) ? json_string_value(value) : "", c);
}

static void read_pairs(esc_log *log, const char *at, collection *c) {
    for (const char *equals; (equals = strchr(at, '='));) {
        char name[ESC_CAUSE_BYTES];
        esc_copy_text(name, sizeof name, at, equals);
        const char *text = at = equals + 1;
        esc_decimal value;
        take_value(log, name,
                   esc_scan_decimal(&at, &value) ? (double)value.whole + (double)value.billionths / 1e9 : NAN, text, c);
        at = strchrnul(at, ' ');
        esc_scan_spaces(&at);
    }
}

static bool read_named_values(esc_log *log, const char *at, collection *c) {
    esc_scan_text(&at, "GC: ");
    c->kind = ESC_GC_STEP;
    (*at == '{' ? read_json : read_pairs)(log, at, c);
    return c->kind != ESC_GC_STEP && c->pause_ns >= 0;
}

/* ---- Lines ---- */

/* Each isolate has a log of its own, unless its lines came by a way that hides which it is. */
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
    esc_log_tell_processors(log, 1); /* the log tells only of the isolate's own thread */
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
    collection c;
    c.kind = kind;
    c.sizes = ESC_NO_SIZES;
    c.pause_ns = c.steps_ns = c.longest_step_ns = c.promoted_bytes = ESC_UNMEASURED;
    *c.cause = '\0';
    if (!(has_named_values(at) ? read_named_values : read_sentence)(log, at, &c)) {
        esc_log_unreadable(log);
        return true;
    }
    int64_t end_ns = esc_log_tick(log, (esc_stamp){from.end_ns, ESC_UNMEASURED}),
            start_ns = MAX(0, end_ns - c.pause_ns);
    esc_log_event *pause = esc_log_pause(log, c.kind, c.cause, start_ns, c.pause_ns, c.sizes);
    if (!pause) return true;
    pause->signs = signs_of(c.kind, c.cause);
    pause->event.promoted_bytes = c.promoted_bytes;
    /* The log does not say when the step was, so it is put just before the pause. */
    if (c.longest_step_ns > 0) esc_log_interval(log, ESC_LOG_MARKING, "", start_ns, c.longest_step_ns);
    esc_log_tell_cpu(log, start_ns, (double)c.pause_ns + (double)MAX(0, c.steps_ns));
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
    const char *at = find_message(line, &from);
    int64_t pause_ns;
    if (!at) return;
    facts->stamp.uptime_ns = from.end_ns;
    facts->may_recur = scan_figures(&at, &(esc_sizes){0}, &pause_ns) && pause_ns < ESC_NS_PER_MS;
}

const esc_log_format esc_v8_format = {"v8-trace-gc", sizeof(v8_state), recognises, describe, read_line};
