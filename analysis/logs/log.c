/* analysis/logs/log.c: what the formats share: runs, clocks, and the way into the statistics.
 * A log has one format: the first that finds a runtime's start or a collection in it. */
#include "analysis/logs/format.h"

#include "analysis/logs/hotspot.h"
#include "base/arena.h"

#include <search.h>
#include <stdlib.h>

#define DAY_NS (86400 * ESC_NS_PER_S)
#define MAX_PAUSE_NS DAY_NS
#define MAX_SILENCE_NS (366 * DAY_NS)
#define MAX_SPAN_NS (3660 * DAY_NS)

enum { LINES_TO_GUESS_FROM = 500, LINES_TO_ORDER_BY = 200 };

static const esc_log_format *const formats[] = {&esc_unified_format, &esc_jdk8_format, &esc_go_format, &esc_v8_format};

typedef struct {
    const char *file;
    int64_t line;
} place;

typedef struct {
    int64_t count;
    place first;
} tally;

typedef struct {
    int64_t count;
    double total_ns, max_ns;
} total;

struct esc_log {
    esc_log_listener listener;
    void *heard;
    total totals[ESC_LOG_EVENT_TYPES];
    int64_t heap_limit_bytes, paused_since_safepoint_ns;
    esc_pauses *pauses;
    const esc_log_format *format;
    void *state;
    place at;
    int64_t skip_ns, skipped, runs, span_ns, beginning[ESC_LOG_MEASURES];
    int64_t origin_ns;                  /* where the statistics' time 0 lies on the clock of the events */
    double allocated_bytes, counted_ns; /* as the runtime counted */
    tally unreadable, foreign, dropped;
    bool has_text, cut, distrusted, lacks_clock;
    char collector[96];
    char last_collector[16];
    int guesses;

    struct {
        bool busy; /* it has been counted */
        bool has_clock, has_date, by_date, resumed;
        int64_t first_ns, now_ns, date_of_zero_ns;
    } run;

    bool holding;
    esc_log_event held;
    char held_cause[ESC_CAUSE_BYTES];

    esc_arena notes;
    bool keeps_events;
    void *causes; /* a search tree of the strings that kept events point to */
    esc_log_event *events;
    size_t event_count, event_capacity;
};

esc_log *esc_log_new(const esc_log_options *options) {
    esc_log *log = esc_checked(calloc(1, sizeof *log));
    log->pauses = esc_pauses_new();
    log->skip_ns = MIN(options->skip_ns, MAX_SPAN_NS);
    log->origin_ns = log->heap_limit_bytes = ESC_UNMEASURED;
    log->keeps_events = options->keep_events;
    log->listener = options->listener;
    if (log->listener.open) log->heard = log->listener.open(log->listener.context);
    for (size_t i = 0; i < ESC_LOG_MEASURES; i++) log->beginning[i] = ESC_UNMEASURED;
    return log;
}

void esc_log_free(esc_log *log) {
    if (!log) return;
    if (log->listener.close) log->listener.close(log->heard);
    esc_pauses_free(log->pauses);
    tdestroy(log->causes, free);
    esc_arena_release(&log->notes);
    free(log->events);
    free(log->state);
    free(log);
}

/* ---- Runs and their clocks ---- */

static void count_run(esc_log *log) {
    log->runs += !log->run.busy;
    log->run.busy = true;
}

/* Put off until the first event, which may have started before the first stamp. */
static void resume(esc_log *log, int64_t start_ns) {
    if (log->run.resumed || !log->run.has_clock) return;
    if (start_ns >= 0) log->run.first_ns = MIN(log->run.first_ns, start_ns);
    esc_pauses_resume(log->pauses, log->run.first_ns + log->skip_ns);
    log->run.resumed = true;
    if (log->origin_ns < 0) log->origin_ns = (log->run.by_date ? 0 : log->run.first_ns) + log->skip_ns;
}

static bool is_wanted(const esc_log *log, int64_t start_ns) {
    return log->span_ns <= MAX_SPAN_NS && (!log->skip_ns || start_ns >= log->run.first_ns + log->skip_ns);
}

static bool admit(esc_log *log, int64_t start_ns) {
    count_run(log);
    resume(log, start_ns);
    log->lacks_clock |= start_ns < 0;
    return is_wanted(log, start_ns);
}

static int by_text(const void *left, const void *right) { return strcmp(left, right); }

static const char *intern_cause(esc_log *log, const char *cause) {
    const char **node = esc_checked(tsearch(cause, &log->causes, by_text));
    if (*node == cause) *node = esc_checked(strdup(cause));
    return *node;
}

static void keep_held(esc_log *log) {
    if (log->event_count == log->event_capacity) {
        log->event_capacity = MAX(1024, 2 * log->event_capacity);
        log->events = esc_checked(realloc(log->events, log->event_capacity * sizeof *log->events));
    }
    esc_log_event *kept = &log->events[log->event_count++];
    *kept = log->held;
    kept->event.cause = intern_cause(log, log->held_cause);
}

/* Completes the event, and passes it to the listener. */
static void tell(esc_log *log, esc_log_event *told) {
    told->run = log->runs + !log->run.busy;
    told->heap_limit_bytes = log->heap_limit_bytes;
    if (log->run.by_date && told->event.start_ns >= 0)
        told->event.start_ns = MAX(0, told->event.start_ns - log->run.first_ns);
    if (log->listener.hear) log->listener.hear(log->heard, told);
}

static void release(esc_log *log) {
    if (!log->holding) return;
    log->holding = false;
    esc_gc_event *pause = &log->held.event;
    if (!admit(log, pause->start_ns)) {
        log->skipped++;
        return;
    }
    if (log->distrusted) pause->start_ns = ESC_UNMEASURED;
    log->span_ns += pause->pause_ns;
    esc_pauses_add(log->pauses, pause);
    tell(log, &log->held);
    if (log->keeps_events) keep_held(log);
}

static void end_run(esc_log *log) {
    release(log);
    resume(log, ESC_UNMEASURED);
    if (log->span_ns <= MAX_SPAN_NS) esc_pauses_suspend(log->pauses, log->run.now_ns);
    memset(&log->run, 0, sizeof log->run);
}

void esc_log_restart(esc_log *log) {
    if (log->run.busy || log->holding) end_run(log);
    count_run(log);
}

bool esc_log_wants_date(const esc_log *log) { return log->beginning[ESC_LOG_BY_DATE] < 0; }

int64_t esc_log_tick(esc_log *log, esc_stamp stamp) {
    if (log->beginning[ESC_LOG_BY_DATE] < 0) log->beginning[ESC_LOG_BY_DATE] = stamp.date_ns;
    if (log->beginning[ESC_LOG_BY_UPTIME] < 0) log->beginning[ESC_LOG_BY_UPTIME] = stamp.uptime_ns;
    bool by_date = stamp.uptime_ns < 0;
    int64_t now_ns = by_date ? stamp.date_ns : stamp.uptime_ns, step_ns = now_ns - log->run.now_ns;
    if (now_ns < 0) return ESC_UNMEASURED;
    /* Threads log a little out of order, so a small step back is no restart. */
    if (log->run.has_clock && !log->distrusted &&
        (by_date != log->run.by_date || step_ns < -MIN(ESC_NS_PER_S, now_ns + ESC_NS_PER_MS)))
        end_run(log);
    if (log->run.has_clock && step_ns > MAX_SILENCE_NS) end_run(log);
    if (!log->run.has_clock) {
        log->run.has_clock = true;
        log->run.by_date = by_date;
        log->run.first_ns = log->run.now_ns = now_ns;
    } else if (step_ns > 0 && log->span_ns <= MAX_SPAN_NS) {
        log->span_ns += step_ns;
        log->run.now_ns = now_ns;
    }
    if (stamp.date_ns >= 0) {
        log->run.has_date = true;
        log->run.date_of_zero_ns = stamp.date_ns - now_ns;
    }
    return now_ns;
}

void esc_log_distrust_clock(esc_log *log) { log->distrusted = true; }

/* ---- What the formats report ---- */

static esc_log_event event_of(const esc_log *log, esc_log_event_type type, const char *cause, int64_t start_ns,
                              int64_t length_ns, esc_sizes sizes) {
    enum { NONE = ESC_UNMEASURED };
    bool dated = log->run.has_date && start_ns >= 0 && log->run.date_of_zero_ns < ESC_LATEST_NS - start_ns;
    return (esc_log_event){
        .type = type,
        .event = {ESC_GC_STEP, cause, start_ns, length_ns, sizes.before_bytes, sizes.after_bytes, sizes.capacity_bytes,
                  NONE, NONE, NONE},
        .file = log->at.file,
        .line = log->at.line,
        .date_ns = dated ? MAX(NONE, log->run.date_of_zero_ns + start_ns) : NONE,
        .user_ns = NONE,
        .system_ns = NONE,
        .real_ns = NONE,
        .reach_ns = NONE,
        .inner_pause_ns = NONE,
        .dropped_lines = NONE,
    };
}

static bool is_credible(esc_log *log, int64_t length_ns) {
    if (length_ns >= 0 && length_ns <= MAX_PAUSE_NS) return true;
    esc_log_unreadable(log);
    return false;
}

esc_log_event *esc_log_pause(esc_log *log, esc_gc_kind kind, const char *cause, int64_t start_ns, int64_t pause_ns,
                             esc_sizes sizes) {
    if (!is_credible(log, pause_ns)) return NULL;
    release(log);
    size_t length = strnlen(cause, ESC_CAUSE_BYTES - 1);
    memcpy(log->held_cause, cause, length);
    log->held_cause[length] = '\0';
    log->holding = true;
    log->held = event_of(log, ESC_LOG_PAUSE, log->held_cause, start_ns, pause_ns, sizes);
    log->held.event.kind = kind;
    log->paused_since_safepoint_ns = MIN(log->paused_since_safepoint_ns + pause_ns, MAX_PAUSE_NS);
    return &log->held;
}

esc_log_event *esc_log_held_pause(esc_log *log) { return log->holding ? &log->held : NULL; }

void esc_log_drop_held_pause(esc_log *log) {
    log->holding = false;
    log->paused_since_safepoint_ns = MAX(0, log->paused_since_safepoint_ns - log->held.event.pause_ns);
}

void esc_log_cycle(esc_log *log, const char *cause, int64_t end_ns, esc_sizes sizes) {
    release(log);
    if (!admit(log, end_ns)) return;
    esc_log_event cycle = event_of(log, ESC_LOG_CYCLE, cause, end_ns, 0, sizes);
    cycle.signs = esc_hotspot_signs(cause);
    esc_pauses_add_concurrent(log->pauses, &cycle.event);
    tell(log, &cycle);
}

static esc_log_event interval_of(const esc_log *log, esc_log_event_type type, const char *cause, int64_t end_ns,
                                 int64_t length_ns) {
    return event_of(log, type, cause, end_ns < 0 ? ESC_UNMEASURED : MAX(0, end_ns - length_ns), length_ns,
                    ESC_NO_SIZES);
}

static void add_interval(esc_log *log, esc_log_event *interval) {
    if (!is_credible(log, interval->event.pause_ns) || !is_wanted(log, interval->event.start_ns)) return;
    total *sum = &log->totals[interval->type];
    sum->count++;
    sum->total_ns += (double)interval->event.pause_ns;
    sum->max_ns = fmax(sum->max_ns, (double)interval->event.pause_ns);
    tell(log, interval);
}

void esc_log_interval(esc_log *log, esc_log_event_type type, const char *cause, int64_t end_ns, int64_t length_ns) {
    esc_log_event interval = interval_of(log, type, cause, end_ns, length_ns);
    add_interval(log, &interval);
}

void esc_log_safepoint(esc_log *log, const char *operation, int64_t end_ns, int64_t length_ns, int64_t reach_ns) {
    esc_log_event safepoint = interval_of(log, ESC_LOG_SAFEPOINT, operation, end_ns, length_ns);
    safepoint.reach_ns = reach_ns;
    safepoint.inner_pause_ns = MIN(log->paused_since_safepoint_ns, length_ns);
    log->paused_since_safepoint_ns = 0;
    add_interval(log, &safepoint);
}

void esc_log_dropped(esc_log *log, int64_t now_ns, uint64_t lines) {
    if (!lines || !is_wanted(log, now_ns)) return;
    esc_log_event gap = event_of(log, ESC_LOG_DROPPED, "", now_ns, 0, ESC_NO_SIZES);
    gap.dropped_lines = (int64_t)MIN(lines, UINT32_MAX);
    if (!log->dropped.count) log->dropped.first = log->at;
    log->dropped.count += gap.dropped_lines;
    tell(log, &gap);
}

void esc_log_heap_limit(esc_log *log, int64_t bytes) {
    if (bytes > 0) log->heap_limit_bytes = bytes;
}

void esc_log_allocated(esc_log *log, int64_t from_ns, int64_t to_ns, int64_t bytes) {
    if (!log->run.has_clock || from_ns < log->run.first_ns + log->skip_ns || to_ns < from_ns) return;
    log->allocated_bytes += (double)bytes;
    log->counted_ns += (double)(to_ns - from_ns);
}

void esc_log_collection(esc_log *log, uint64_t number) {
    if (log->beginning[ESC_LOG_BY_NUMBER] < 0) log->beginning[ESC_LOG_BY_NUMBER] = (int64_t)(number & INT64_MAX);
}

static void add_to_tally(tally *lines, place at) {
    if (!lines->count++) lines->first = at;
}

void esc_log_unreadable(esc_log *log) { add_to_tally(&log->unreadable, log->at); }

void esc_log_name_collector(esc_log *log, const char *name) {
    if (strcmp(log->last_collector, name) == 0) return;
    snprintf(log->last_collector, sizeof log->last_collector, "%s", name);
    size_t used = strlen(log->collector);
    const char *listed = strstr(log->collector, name);
    if (!listed || (listed[strlen(name)] != ',' && listed[strlen(name)] != '\0'))
        snprintf(log->collector + used, sizeof log->collector - used, "%s%s", used ? ", " : "", name);
}

const char *esc_log_collector(const esc_log *log) { return log->last_collector; }

void esc_log_guess_collector(esc_log *log, const char *line) {
    if (*log->collector || log->guesses == LINES_TO_GUESS_FROM) return;
    log->guesses++;
    const char *name = esc_hotspot_collector(line);
    if (name) esc_log_name_collector(log, name);
}

/* ---- Reading ---- */

static void read_line(esc_log *log, const char *line) {
    log->at.line++;
    while (*line && (signed char)*line <= ' ') line++; /* indentation, or a byte-order mark */
    if (!*line) return;
    log->has_text = true;
    if (log->format && log->format->read(log, log->state, line)) return;
    for (size_t i = 0; i < ESC_COUNT(formats); i++) {
        if (formats[i] == log->format || !formats[i]->recognises(line)) continue;
        if (log->runs || log->holding || log->beginning[ESC_LOG_BY_NUMBER] >= 0) {
            add_to_tally(&log->foreign, log->at);
        } else { /* what came before only looked like a log */
            free(log->state);
            log->unreadable.count = 0;
            log->format = formats[i];
            log->state = esc_checked(calloc(1, log->format->state_bytes + 1));
            log->format->read(log, log->state, line);
        }
        return;
    }
}

esc_status esc_log_read(esc_log *log, esc_input *input, esc_error *err) {
    log->at = (place){esc_input_name(input), 0};
    for (const char *line; log->span_ns <= MAX_SPAN_NS && (line = esc_input_line(input));) read_line(log, line);
    log->cut |= esc_input_was_cut(input);
    return esc_input_close(input, err);
}

static esc_status check(const esc_log *log, const char *name, bool found_pauses, esc_error *err) {
    if (!found_pauses && log->unreadable.count && log->unreadable.first.line != log->at.line)
        return esc_fail(err, ESC_E_INPUT, "%s:%lld: this looks like a pause in the %s format, but none can be read",
                        log->unreadable.first.file, (long long)log->unreadable.first.line, log->format->name);
    if (log->span_ns > MAX_SPAN_NS)
        return esc_fail(err, ESC_E_INPUT, "%s:%lld: the log's times pass the limit of ten years", log->at.file,
                        (long long)log->at.line);
    if (log->skip_ns && (log->lacks_clock || log->distrusted))
        return esc_fail(err, ESC_E_INPUT, "--skip needs time stamps from one clock, which %s does not have", name);
    return ESC_OK;
}

static void note(esc_log_summary *summary, const char *text) {
    assert(summary->notes.count < ESC_MAX_NOTES);
    summary->notes.at[summary->notes.count++] = text;
}

static void note_lines(esc_log *log, esc_log_summary *summary, tally lines, const char *one, const char *many) {
    if (!lines.count) return;
    note(summary,
         esc_arena_format(&log->notes, "%lld %s (%s%s:%lld)", (long long)lines.count, lines.count == 1 ? one : many,
                          lines.count == 1 ? "" : "the first at ", lines.first.file, (long long)lines.first.line));
}

static void add_notes(esc_log *log, esc_log_summary *summary) {
    note_lines(log, summary, log->unreadable, "line looks like a pause but could not be read",
               "lines look like pauses but could not be read");
    note_lines(log, summary, log->foreign, "line of another log format was left out",
               "lines of another log format were left out");
    note_lines(log, summary, log->dropped, "message dropped by the runtime, so the figures may be too low",
               "messages dropped by the runtime, so the figures may be too low");
    if (log->cut) note(summary, "the gzip data stops early; what came before was read");
    if (log->runs > 1)
        note(summary,
             esc_arena_format(&log->notes, "holds %lld runs, which are counted together", (long long)log->runs));
    if (log->skipped && !esc_pauses_totals(log->pauses).count) note(summary, "--skip left out every pause");
    if (log->distrusted)
        note(summary, "mixes several isolates, so rates and shares of time are unknown");
    else if (log->lacks_clock)
        note(summary, "lacks time stamps, so rates and shares of time are unknown");
}

/* There were collections but no lines for their pauses, so a count of 0 would be false. */
static void mark_not_logged(esc_log_summary *summary) {
    esc_pause_stats *stats = &summary->pauses;
    stats->young = stats->full = stats->promoted_bytes = stats->paused_percent = stats->promotion_bytes_per_s = NAN;
    stats->all = ESC_NO_DURATIONS;
    for (size_t kind = 0; kind < ESC_PAUSE_KINDS; kind++) stats->by_kind[kind] = ESC_NO_DURATIONS;
    note(summary, "pauses are not logged at this level: run with -Xlog:gc* to log them");
}

/* `always_logged` says that a log without any means that there were none. */
static esc_log_total total_of(const esc_log *log, esc_log_event_type type, bool always_logged) {
    total sum = log->totals[type];
    if (!sum.count && !always_logged) return (esc_log_total){NAN, NAN, NAN};
    return (esc_log_total){(double)sum.count, sum.total_ns / 1e6, sum.max_ns / 1e6};
}

esc_status esc_log_finish(esc_log *log, const char *name, int64_t budget_ns, esc_log_summary *summary, esc_error *err) {
    if (!log->format)
        return esc_fail(err, ESC_E_INPUT,
                        "%s is %s. The formats read, plain or gzipped, are Escapement's own logs, JDK unified logs "
                        "(-Xlog:gc), JDK 8 logs (-XX:+PrintGC), Go's GODEBUG=gctrace=1 and Node's --trace-gc",
                        name, log->has_text ? "not a GC log" : "empty, so it is not a GC log");
    if (log->format->finish) log->format->finish(log, log->state);
    end_run(log);
    bool found_pauses = esc_pauses_totals(log->pauses).count || log->skipped;
    esc_status status = check(log, name, found_pauses, err);
    if (status != ESC_OK) return status;
    bool logged = found_pauses || log->beginning[ESC_LOG_BY_NUMBER] < 0;
    *summary = (esc_log_summary){
        .file = name,
        .format = log->format->name,
        .collector = *log->collector ? log->collector : NULL,
        .pauses_logged = logged,
        .runs = (double)MAX(1, log->runs),
        .unreadable_lines = (double)log->unreadable.count,
        .skipped_pauses = (double)log->skipped,
        .over_budget = budget_ns && logged ? esc_pauses_over(log->pauses, budget_ns) : (esc_overrun){NAN, NAN, NAN},
        .stalls = total_of(log, ESC_LOG_STALL, strstr(log->collector, "ZGC")),
        .safepoints = total_of(log, ESC_LOG_SAFEPOINT, false),
        .concurrent = total_of(log, ESC_LOG_CONCURRENT, false),
        .dropped_lines = (double)log->dropped.count,
        .heap_limit_bytes = esc_quantity(log->heap_limit_bytes),
        .heard = log->heard,
    };
    esc_pauses_conclude(log->pauses, &summary->pauses);
    /* ZGC logs sizes only around whole cycles, which hides what was allocated during them. */
    if (log->counted_ns > 0 || strstr(log->collector, "ZGC"))
        summary->pauses.allocation_bytes_per_s = log->allocated_bytes / (log->counted_ns / 1e9);
    summary->pauses.worst_window.start_ms += (double)log->origin_ns / 1e6; /* so that it can be found in the file */
    add_notes(log, summary);
    if (!logged) mark_not_logged(summary);
    return ESC_OK;
}

const esc_log_event *esc_log_events(const esc_log *log, size_t *count) {
    *count = log->event_count;
    return log->events;
}

esc_status esc_log_find_beginning(esc_input *input, int64_t beginning[ESC_LOG_MEASURES], esc_error *err) {
    esc_log *log = esc_log_new(&(esc_log_options){0});
    const char *line;
    for (int lines = 0; lines < LINES_TO_ORDER_BY && (line = esc_input_line(input)); lines += log->runs > 0)
        read_line(log, line);
    memcpy(beginning, log->beginning, sizeof log->beginning);
    esc_log_free(log);
    return esc_input_close(input, err);
}
