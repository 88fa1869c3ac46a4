/* logs/formats/hs_err.c: the heap's history in HotSpot's crash report, which `jcmd PID VM.info` prints too.
 *
 *     Event: 8.475 GC heap before
 *     {Heap before GC invocations=22 (full 2):
 *      garbage-first heap   total 98304K, used 91270K [0x00000000fa000000, 0x0000000100000000)
 *     }
 *     Event: 8.478 GC heap after
 *
 * JDK 25 starts a record with "Event: 8.475 {heap Before GC invocations=22 (full 2):". A record that is too long for
 * its buffer is cut, and the next starts on the same line. */
#include "logs/formats/hotspot.h"

typedef struct {
    enum { NO_RECORD, BEFORE, AFTER } side;
    int64_t at_ns;
    uint64_t collections, full_collections;
    int64_t used_bytes, capacity_bytes; /* of the whole heap */
    int64_t young_bytes, young_capacity_bytes, survivor_bytes, old_capacity_bytes, metaspace_bytes;
} record;

typedef struct {
    record open, before, last_after;
    bool is_concurrent, has_history, has_title;
} hs_err_state;

/* ---- A record's lines ---- */

static int64_t size_after(const char *line, const char *label) {
    const char *at = strstr(line, label);
    int64_t bytes;
    if (at) at += strlen(label);
    return at && esc_scan_size(&at, &bytes) ? bytes : ESC_UNMEASURED;
}

static int64_t size_before(const char *line, const char *label) {
    const char *at = strstr(line, label);
    int64_t bytes;
    while (at && at > line && at[-1] != ' ') at--;
    return at && esc_scan_size(&at, &bytes) ? bytes : ESC_UNMEASURED;
}

typedef enum { WHOLE_HEAP, YOUNG, OLD } part;

static void read_heap(esc_log *log, record *r, const char *line, part which, const char *collector) {
    int64_t used_bytes = size_after(line, " used ");
    int64_t capacity_bytes =
        MAX(size_after(line, " total "), MAX(size_after(line, " committed "), size_after(line, ", capacity ")));
    if (collector) esc_log_name_collector(log, collector);
    if (which == YOUNG) {
        r->young_bytes = used_bytes;
        r->young_capacity_bytes = capacity_bytes;
    } else if (used_bytes >= 0 && (which == WHOLE_HEAP || r->young_bytes >= 0)) {
        r->used_bytes = used_bytes + (which == OLD ? r->young_bytes : 0);
        r->capacity_bytes = capacity_bytes + (which == OLD ? r->young_capacity_bytes : 0);
        r->old_capacity_bytes = which == OLD ? capacity_bytes : ESC_UNMEASURED;
    }
}

static void read_sizes(esc_log *log, hs_err_state *state, const char *line) {
    static const struct {
        const char *name;
        part which;
        const char *collector;
    } parts[] = {
        {"garbage-first heap ", WHOLE_HEAP, "G1"},
        {"ZHeap ", WHOLE_HEAP, "ZGC"},
        {"PSYoungGen ", YOUNG, "Parallel"},
        {"def new generation ", YOUNG},
        {"DefNew ", YOUNG},
        {"par new generation ", YOUNG},
        {"ParOldGen ", OLD},
        {"PSOldGen ", OLD},
        {"tenured generation ", OLD, "Serial"},
        {"Tenured ", OLD, "Serial"},
        {"concurrent mark-sweep generation ", OLD, "CMS"},
    };
    record *r = &state->open;
    for (size_t i = 0; i < ESC_COUNT(parts); i++)
        if (esc_starts_with(line, parts[i].name)) read_heap(log, r, line, parts[i].which, parts[i].collector);
    if (esc_starts_with(line, "Shenandoah Heap")) esc_log_name_collector(log, "Shenandoah");
    state->is_concurrent |= esc_starts_with(line, "Shenandoah Heap") || esc_starts_with(line, "ZHeap ");
    if (esc_is_digit(*line) &&
        strstr(line, " committed, ")) { /* Shenandoah's "160M max, ..., 50M committed, 40M used" */
        r->used_bytes = size_before(line, " used");
        r->capacity_bytes = size_before(line, " committed");
    } else if (esc_starts_with(line, "region size ")) {
        r->survivor_bytes = MAX(size_after(line, " survivors ("), size_after(line, " survivor ("));
        r->young_bytes =
            strstr(line, " eden (") ? size_after(line, " eden (") + r->survivor_bytes : size_after(line, " young (");
    } else if (esc_starts_with(line, "Metaspace ")) {
        r->metaspace_bytes = size_after(line, " used ");
    }
}

/* ---- Records ---- */

/* A young collection leaves some survivors but empties eden, and frees nothing that is old. */
static bool looks_young(const record *before, const record *after) {
    return after->young_bytes > 0 && after->young_bytes < after->young_capacity_bytes / 2 &&
           after->used_bytes - after->young_bytes >= before->used_bytes - before->young_bytes;
}

/* Parallel counts a collection before its first record, and the others between the two. */
static esc_gc_kind kind_of(const esc_log *log, const hs_err_state *state) {
    const record *before = &state->before, *after = &state->open;
    bool is_full = after->full_collections > before->full_collections;
    if (after->collections == before->collections && strcmp(esc_log_collector(log), "Parallel") == 0)
        is_full = state->last_after.side ? after->full_collections > state->last_after.full_collections
                                         : after->full_collections && !looks_young(before, after);
    return is_full ? ESC_GC_FULL : ESC_GC_YOUNG;
}

static void add_collection(esc_log *log, const hs_err_state *state) {
    const record *before = &state->before, *after = &state->open;
    bool has_sizes = before->used_bytes >= 0 && after->used_bytes >= 0;
    esc_sizes sizes =
        has_sizes ? (esc_sizes){before->used_bytes, after->used_bytes, after->capacity_bytes} : ESC_NO_SIZES;
    esc_log_tell_space(log, ESC_SPACE_YOUNG, after->young_bytes);
    esc_log_tell_space(log, ESC_SPACE_SURVIVOR, after->survivor_bytes);
    esc_log_tell_space(log, ESC_SPACE_METASPACE, after->metaspace_bytes);
    if (has_sizes && after->young_bytes >= 0)
        esc_log_tell_old_space(log, after->used_bytes - after->young_bytes, after->old_capacity_bytes);
    if (!state->is_concurrent) {
        esc_log_pause(log, kind_of(log, state), "", before->at_ns, after->at_ns - before->at_ns, sizes);
        return;
    }
    /* These collectors write their records around a whole cycle, whose pauses the file does not give. */
    esc_log_collection(log, 0);
    esc_log_hides_allocation(log);
    esc_log_interval(log, ESC_LOG_CONCURRENT, "cycle", after->at_ns, after->at_ns - before->at_ns);
    esc_log_cycle(log, "cycle", 0, after->at_ns, sizes, ESC_UNMEASURED);
}

/* The history is a ring, so it may begin with an "after". */
static void close_record(esc_log *log, hs_err_state *state) {
    if (state->open.side == BEFORE) state->before = state->open;
    if (state->open.side == AFTER) {
        if (state->before.side) add_collection(log, state);
        state->before.side = NO_RECORD;
        state->last_after = state->open;
    }
    state->open.side = NO_RECORD;
}

/* Of "Event: 8.475 GC heap before". Leaves *at after the stamp. */
static bool scan_opening(const char **at, record *opened) {
    *opened = (record){NO_RECORD,
                       0,
                       0,
                       0,
                       ESC_UNMEASURED,
                       ESC_UNMEASURED,
                       ESC_UNMEASURED,
                       ESC_UNMEASURED,
                       ESC_UNMEASURED,
                       ESC_UNMEASURED,
                       ESC_UNMEASURED};
    if (!esc_scan_text(at, "Event: ") || !esc_scan_time(at, ESC_NS_PER_S, &opened->at_ns)) return false;
    if (esc_starts_with(*at, " GC heap before") || esc_starts_with(*at, " {heap Before GC")) opened->side = BEFORE;
    if (esc_starts_with(*at, " GC heap after") || esc_starts_with(*at, " {heap After GC")) opened->side = AFTER;
    return opened->side;
}

static void read_counts(record *r, const char *line) {
    const char *at = strstr(line, " GC invocations=");
    if (at && esc_scan_text(&at, " GC invocations=") && esc_scan_integer(&at, &r->collections) &&
        esc_scan_text(&at, " (full "))
        esc_scan_integer(&at, &r->full_collections);
}

static void read_event(esc_log *log, hs_err_state *state, const char *at) {
    close_record(log, state);
    if (!scan_opening(&at, &state->open)) return;
    if (!state->has_history) esc_log_note(log, "a JVM keeps only its last few collections for this report");
    state->has_history = true;
    if (state->open.side == BEFORE && state->before.side && !state->is_concurrent) esc_log_unreadable(log);
    esc_log_tick(log, (esc_stamp){state->open.at_ns, ESC_UNMEASURED});
    read_counts(&state->open, at);
}

static bool is_title(const char *line) {
    return esc_starts_with(line, "GC Heap History (") || esc_starts_with(line, "GC Heap Usage History (");
}

static bool is_head(const char *line) {
    return esc_starts_with(line, "# A fatal error has been detected by the Java Runtime") ||
           esc_starts_with(line, "# There is insufficient memory for the Java Runtime") ||
           esc_starts_with(line, "# JRE version: ");
}

static bool read_line(esc_log *log, void *opaque, const char *line) {
    hs_err_state *state = opaque;
    const char *event = esc_find(line, "Event: ");
    if (state->open.side && !esc_starts_with(line, "Event: ")) {
        read_counts(&state->open, line);
        read_sizes(log, state, line);
    }
    if (event) {
        read_event(log, state, event);
    } else if (*line == '}' || esc_find(line, " events):")) {
        close_record(log, state);
        state->has_title |= is_title(line);
    } else if (esc_starts_with(line, "Heap Max Capacity: ")) {
        esc_log_heap_limit(log, size_after(line, ": "));
    } else if (esc_starts_with(line, "ZHeap ") || esc_starts_with(line, "Shenandoah Heap")) {
        state->is_concurrent = true;
        esc_log_name_collector(log, *line == 'Z' ? "ZGC" : "Shenandoah");
    } else if (!state->open.side && !esc_log_read_failure(log, line)) {
        /* The rest of the report may quote anything. But a log may follow the head alone, on a JVM's own output. */
        return is_head(line) || (state->has_title && !esc_looks_like_collection(line));
    }
    return true;
}

static void finish(esc_log *log, void *opaque) {
    hs_err_state *state = opaque;
    close_record(log, state);
    if (state->is_concurrent) esc_log_collection(log, 0);
    if (!state->has_title && !state->has_history) esc_log_gap(log, "the report lacks the heap's history");
    if (!state->before.side || state->is_concurrent) return;
    esc_log_note(log, "ends inside a collection that began at %.3f s, which is not counted",
                 (double)state->before.at_ns / 1e9);
    esc_log_gap(log, "a pause begins and never ends");
}

static bool recognises(const char *line) {
    return is_head(line) || is_title(line) || scan_opening(&line, &(record){0});
}

static void describe(const char *line, esc_line_facts *facts) {
    record opened;
    if (scan_opening(&line, &opened)) facts->stamp.uptime_ns = opened.at_ns;
}

const esc_log_format esc_hs_err_format = {"hs_err", sizeof(hs_err_state), recognises, describe, read_line, finish};
