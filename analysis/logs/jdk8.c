/* analysis/logs/jdk8.c: HotSpot's log up to JDK 8 (-XX:+PrintGC, with or without details).
 *
 *     10.498: [GC (Allocation Failure) [ParNew: 6995K->438K(7865K), 0.0062 secs] 6995K->438K(25344K), 0.0063 secs]
 *
 * A pause is one outermost bracket, stamped with its start. It may span lines, with other brackets inside it. */
#include "analysis/logs/format.h"

typedef struct {
    int depth; /* of brackets; 0 outside a pause */
    esc_gc_kind kind;
    char cause[ESC_CAUSE_BYTES];
    int64_t start_ns;
    esc_sizes heap, young;
    bool in_young; /* inside the young generation's own bracket */
} jdk8_state;

/* If a pause opens at `at`, where its label starts. */
static const char *pause_label(const char *at) {
    if (esc_scan_text(&at, "[Pause ")) { /* Shenandoah */
        bool known = esc_starts_with(at, "Init ") || esc_starts_with(at, "Final ") || esc_starts_with(at, "Full") ||
                     esc_starts_with(at, "Degenerated");
        return known ? at : NULL;
    }
    if (!esc_scan_text(&at, "[GC") && !esc_scan_text(&at, "[Full GC")) return NULL;
    esc_scan_text(&at, "--");
    esc_scan_spaces(&at);
    bool opens = !*at || *at == '(' || *at == '[' || esc_is_digit(*at) || esc_starts_with(at, "pause") ||
                 esc_starts_with(at, "remark") || esc_starts_with(at, "cleanup");
    return opens ? at : NULL;
}

/* Reads backwards over "2014-05-07T00:40:00.123+0200: 10.498: #7: ". */
static esc_stamp read_stamp(const char *line, const char *at) {
    esc_stamp stamp = ESC_NO_STAMP;
    while (at - line > 2 && at[-1] == ' ' && at[-2] == ':') {
        const char *end = at - 2;
        for (at = end; at > line && (esc_is_digit(at[-1]) || strchr(".,:+-T#", at[-1]));) at--;
        const char *p = at;
        int64_t ns;
        if (esc_scan_date(&p, &stamp.date_ns)) break;
        if (end - at > 4 && !esc_is_digit(end[-4]) && esc_scan_time(&p, ESC_NS_PER_S, &ns) && p == end &&
            stamp.uptime_ns < 0)
            stamp.uptime_ns = ns;
    }
    return stamp;
}

static void read_cause(jdk8_state *state, const char *label) {
    esc_scan_text(&label, "pause ");
    size_t length = 0;
    for (int depth = 0; *label && length + 3 < sizeof state->cause; label++) {
        if (!depth && (esc_is_digit(*label) || strchr("[],-", *label))) break;
        if (*label == ')' && depth == 1 && label[1] != '(' && !esc_starts_with(label, ") (")) break;
        if (*label == '(' && !depth++) {
            while (length && state->cause[length - 1] == ' ') length--;
            if (length) length = (size_t)(stpcpy(state->cause + length, ", ") - state->cause);
        } else if (*label != ')' || !depth || --depth) {
            state->cause[length++] = *label;
        }
    }
    while (length && state->cause[length - 1] == ' ') length--;
    state->cause[length] = '\0';
}

static void open_pause(esc_log *log, jdk8_state *state, const char *line, const char *at, const char *label) {
    if (state->depth) esc_log_unreadable(log); /* the one before never closed */
    int64_t start_ns = esc_log_tick(log, read_stamp(line, at));
    /* Concurrent threads now and then write over a stamp: then the last one has to do. */
    if (start_ns < 0 && state->start_ns > 0) start_ns = state->start_ns;
    *state = (jdk8_state){1, ESC_GC_YOUNG, "", start_ns, ESC_NO_SIZES, ESC_NO_SIZES};
    read_cause(state, label);
    if (at[1] == 'F' || esc_starts_with(at, "[Pause Full"))
        state->kind = ESC_GC_FULL;
    else if (at[1] == 'P' || esc_starts_with(label, "remark") || esc_starts_with(label, "cleanup") ||
             esc_starts_with(label, "(CMS "))
        state->kind = ESC_GC_STEP;
}

static void open_inner(jdk8_state *state, const char *at) {
    if (esc_starts_with(at, "[0x")) return; /* an address range, which ends with ")" */
    state->depth++;
    if (esc_starts_with(at, "[ParNew") || esc_starts_with(at, "[DefNew") || esc_starts_with(at, "[PSYoungGen"))
        state->in_young = true;
    else if (esc_starts_with(at, "[Tenured") || (esc_scan_text(&at, "[CMS") && *at != '-' && *at != ' '))
        state->kind = ESC_GC_FULL;
    else if (esc_starts_with(at, "[1 CMS-") || esc_starts_with(at, "[YG occupancy"))
        state->kind = ESC_GC_STEP;
}

static int64_t freed_bytes(esc_sizes sizes) { return sizes.before_bytes - sizes.after_bytes; }

/* What left the young generation but not the heap. */
static void add_promotion(esc_gc_event *event, int64_t left_young_bytes) {
    if (event->kind == ESC_GC_YOUNG && event->before_bytes >= 0)
        event->promoted_bytes = MAX(0, left_young_bytes - (event->before_bytes - event->after_bytes));
}

static void close_pause(esc_log *log, const jdk8_state *state, const char *line, const char *end) {
    if (end - line >= 7 && esc_starts_with(end - 7, ", start")) return; /* Shenandoah announces its pauses */
    const char *at = end;
    while (at > line && (at[-1] == ' ' || (at[-1] >= 'a' && at[-1] <= 'z'))) at--;
    const char *unit = at;
    while (at > line && (esc_is_digit(at[-1]) || at[-1] == '.' || at[-1] == ',')) at--;
    int64_t pause_ns = ESC_UNMEASURED;
    bool in_ms = esc_starts_with(unit, " ms]");
    if ((!in_ms && !esc_starts_with(unit, " secs]")) || (at > line && at[-1] != ' ') ||
        !esc_scan_time(&at, in_ms ? ESC_NS_PER_MS : ESC_NS_PER_S, &pause_ns) || at != unit) {
        esc_log_unreadable(log);
        return;
    }
    esc_gc_event *event = esc_log_pause(log, state->kind, state->cause, state->start_ns, pause_ns, state->heap);
    if (event && state->young.before_bytes >= 0) add_promotion(event, freed_bytes(state->young));
}

static void read_sizes(jdk8_state *state, const char *line, const char *arrow) {
    while (arrow > line && arrow[-1] != ' ' && arrow[-1] != '>') arrow--;
    if (state->in_young || state->depth == 1) esc_scan_sizes(&arrow, state->in_young ? &state->young : &state->heap);
}

/* With details, G1 gives the sizes on a line after the pause. */
static void read_g1_sizes(esc_log *log, const char *at) {
    esc_gc_event *held = esc_log_held_pause(log);
    esc_sizes eden, survivors, heap;
    if (!held || !esc_scan_text(&at, "[Eden: ") || !esc_scan_sizes(&at, &eden) || !esc_scan_text(&at, " Survivors: ") ||
        !esc_scan_sizes(&at, &survivors) || !esc_scan_text(&at, " Heap: ") || !esc_scan_sizes(&at, &heap))
        return;
    held->before_bytes = heap.before_bytes;
    held->after_bytes = heap.after_bytes;
    held->capacity_bytes = heap.capacity_bytes;
    add_promotion(held, freed_bytes(eden) + freed_bytes(survivors));
}

static bool is_banner(const char *line) {
    return esc_starts_with(line, "CommandLine flags: -") ||
           ((esc_starts_with(line, "Java HotSpot") || esc_starts_with(line, "OpenJDK")) && strstr(line, " JRE ("));
}

/* "1:   90041   19260968  [B", whose brackets stand for arrays */
static bool is_class_histogram_row(const char *line) {
    uint64_t rank;
    return esc_scan_integer(&line, &rank) && esc_starts_with(line, ":  ");
}

static bool read_line(esc_log *log, void *opaque, const char *line) {
    jdk8_state *state = opaque;
    if (is_class_histogram_row(line)) return state->depth;
    bool ours = state->depth || (line[0] == '[' && line[1] >= 'A' && line[1] <= 'Z') || is_banner(line);
    for (const char *at = line; (at = state->depth ? strpbrk(at, "[]>") : strchr(at, '[')); at++) {
        const char *label = *at == '[' ? pause_label(at) : NULL;
        /* A remark may begin with a young collection of its own, which does not start a line with a new cause. */
        bool inside_remark = label && state->depth && state->kind == ESC_GC_STEP && at[1] == 'G' &&
                             (*label != '(' ? *label != 'p' : esc_starts_with(label, "(CMS Final"));
        if (label && !inside_remark) {
            open_pause(log, state, line, at, label);
            ours = true;
        } else if (!state->depth) {
            read_g1_sizes(log, at);
        } else if (*at == '[') {
            open_inner(state, at);
        } else if (*at == '>') {
            read_sizes(state, line, at);
        } else {
            state->in_young &= --state->depth > 1;
            if (!state->depth) close_pause(log, state, line, at);
        }
    }
    if (ours) esc_log_guess_collector(log, line);
    return ours;
}

static void finish(esc_log *log, void *opaque) {
    if (((jdk8_state *)opaque)->depth) esc_log_unreadable(log);
}

static bool recognises(const char *line) {
    bool in_other_text = false;
    for (const char *at = line; (at = strchr(at, '[')); at++) {
        if (!pause_label(at)) continue;
        if (at == line || at[-1] == ' ') return true;
        in_other_text = true;
    }
    return in_other_text ? strstr(line, " secs]") != NULL : is_banner(line);
}

const esc_log_format esc_jdk8_format = {"jdk8", sizeof(jdk8_state), recognises, read_line, finish};
