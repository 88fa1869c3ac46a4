/* logs/log.c: what the formats share: runs, clocks, and the way into the statistics.
 * A log has one format: the first that finds a runtime's start or a collection in it. */
#include "logs/state.h"

#include "logs/formats/hotspot.h"

#include <search.h>
#include <stdlib.h>

#define DAY_NS (86400 * ESC_NS_PER_S)
#define MAX_PAUSE_NS DAY_NS
#define MAX_SILENCE_NS (366 * DAY_NS)
#define MAX_SPAN_NS (3660 * DAY_NS)

enum { LINES_TO_GUESS_FROM = 500, OUT_OF_TURN_TO_DISTRUST = 4 };

static const esc_log_format *const formats[] = {&esc_unified_format, &esc_jdk8_format, &esc_go_format, &esc_v8_format};

esc_log *esc_log_new(const esc_log_options *options) {
    esc_log *log = esc_checked(calloc(1, sizeof *log));
    log->pauses = esc_pauses_new();
    log->options = *options;
    log->options.stretch.skip_ns = MIN(options->stretch.skip_ns, MAX_SPAN_NS);
    log->narrowed = esc_stretch_option(&options->stretch);
    log->origin_ns = log->heap_limit_bytes = ESC_UNMEASURED;
    if (log->options.listener.open) log->heard = log->options.listener.open(log->options.listener.context);
    return log;
}

void esc_log_free(esc_log *log) {
    if (!log) return;
    if (log->options.listener.close) log->options.listener.close(log->heard);
    esc_pauses_free(log->pauses);
    tdestroy(log->causes, free);
    esc_arena_release(&log->arena);
    free(log->events);
    free(log->state);
    free(log);
}

/* ---- Runs and their clocks ---- */

static void count_run(esc_log *log) {
    log->runs += !log->run.busy;
    log->run.busy = true;
}

/* The reading of this run's clock at that moment. */
static int64_t clock_at(esc_log *log, esc_moment moment) {
    if (moment.kind == ESC_MOMENT_UPTIME) return moment.ns + (log->run.by_date ? log->run.first_ns : 0);
    log->lacks_dates |= !log->run.has_date;
    int64_t date_ns = moment.ns - (moment.kind == ESC_MOMENT_LOCAL_DATE ? log->zone_ns : 0);
    return date_ns - MAX(0, log->run.date_of_zero_ns);
}

static int64_t wanted_from_ns(esc_log *log) {
    const esc_stretch *stretch = &log->options.stretch;
    return MAX(log->run.first_ns + stretch->skip_ns, stretch->from.kind ? clock_at(log, stretch->from) : 0);
}

static int64_t wanted_until_ns(esc_log *log) {
    return log->options.stretch.until.kind ? MAX(-1, clock_at(log, log->options.stretch.until)) : INT64_MAX;
}

static bool is_wanted(esc_log *log, int64_t start_ns) {
    return log->span_ns <= MAX_SPAN_NS &&
           (!log->narrowed || (start_ns >= wanted_from_ns(log) && start_ns <= wanted_until_ns(log)));
}

/* Put off until the first event, which may have started before the first stamp. */
static void resume(esc_log *log, int64_t start_ns) {
    if (log->run.resumed || !log->run.has_clock) return;
    if (start_ns >= 0) log->run.first_ns = MIN(log->run.first_ns, start_ns);
    log->run.resumed = true;
    log->run.from_ns = wanted_from_ns(log);
    esc_pauses_resume(log->pauses, log->run.from_ns);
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
    if (log->options.listener.hear) log->options.listener.hear(log->heard, told);
}

void esc_log_release_pause(esc_log *log) {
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
    if (log->options.show_pause) log->options.show_pause(log->options.show_context, &log->held);
    if (log->options.keep_events) keep_held(log);
}

void esc_log_end_run(esc_log *log) {
    esc_log_release_pause(log);
    resume(log, ESC_UNMEASURED);
    int64_t end_ns = log->run.has_clock ? MIN(log->run.now_ns, wanted_until_ns(log)) : 0;
    if (log->span_ns <= MAX_SPAN_NS) esc_pauses_suspend(log->pauses, MAX(end_ns, log->run.from_ns));
    if (log->origin_ns < 0 && log->run.has_clock && end_ns >= log->run.from_ns)
        log->origin_ns = log->run.from_ns - (log->run.by_date ? log->run.first_ns : 0);
    esc_gaps_end_run(log);
    log->ended_runs++;
    memset(&log->run, 0, sizeof log->run);
}

void esc_log_restart(esc_log *log) {
    if (log->run.busy || log->holding) esc_log_end_run(log);
    count_run(log);
    log->run.by_jump = false;
}

bool esc_log_wants_date(const esc_log *log) { return !log->run.has_date; }

int64_t esc_log_tick(esc_log *log, esc_stamp stamp) {
    bool by_date = stamp.uptime_ns < 0;
    int64_t now_ns = by_date ? stamp.date_ns : stamp.uptime_ns, step_ns = now_ns - log->run.now_ns;
    if (now_ns < 0) return ESC_UNMEASURED;
    /* Threads log a little out of order, so a small step back is no restart. */
    if (log->run.has_clock && !log->distrusted &&
        (by_date != log->run.by_date || step_ns < -MIN(ESC_NS_PER_S, now_ns + ESC_NS_PER_MS))) {
        esc_log_end_run(log);
        log->run.by_jump = true;
    }
    if (log->run.has_clock && step_ns > MAX_SILENCE_NS) esc_log_end_run(log);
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

void esc_log_distrust_clock(esc_log *log, const char *why) { log->distrusted = why; }

bool esc_log_carries_on(const esc_log *log, const esc_line_facts *facts) {
    enum { OUT_OF_TURN_MS = 50, NUMBERS_OUT_OF_TURN = 2 };
    int64_t birth_ns = esc_birth_ns(facts->stamp), uptime_ns = facts->stamp.uptime_ns;
    if (facts->starts_run ||
        (birth_ns >= 0 && log->run.has_date && !esc_is_same_birth(birth_ns, MAX(0, log->run.date_of_zero_ns))) ||
        (uptime_ns >= 0 && uptime_ns < log->run.now_ns - OUT_OF_TURN_MS * ESC_NS_PER_MS))
        return false;
    /* A concurrent cycle may be far older than the latest collection. */
    uint64_t number = (uint64_t)facts->number, next = log->run.next_number;
    return facts->number < 0 ||
           (number <= next + NUMBERS_OUT_OF_TURN && (!facts->is_pause || number + NUMBERS_OUT_OF_TURN >= next));
}

/* ---- What the formats report ---- */

/* Member by member, because zeroing and copying the whole takes a tenth of the time that a log is read in. */
static void start_event(const esc_log *log, esc_log_event *told, esc_log_event_type type, const char *cause,
                        int64_t start_ns, int64_t length_ns) {
    esc_gc_event *event = &told->event;
    event->kind = ESC_GC_STEP;
    event->cause = cause;
    event->start_ns = start_ns;
    event->pause_ns = length_ns;
    event->before_bytes = event->after_bytes = event->capacity_bytes = ESC_UNMEASURED;
    event->young_before_bytes = event->survived_bytes = event->promoted_bytes = ESC_UNMEASURED;

    bool dated = log->run.has_date && start_ns >= 0 && log->run.date_of_zero_ns < ESC_LATEST_NS - start_ns;
    told->type = type;
    told->signs = 0;
    told->file = log->at.file;
    told->line = log->at.line;
    told->date_ns = dated ? MAX(ESC_UNMEASURED, log->run.date_of_zero_ns + start_ns) : ESC_UNMEASURED;
    told->live_bytes = told->user_ns = told->system_ns = told->real_ns = ESC_UNMEASURED;
    told->reach_ns = told->inner_pause_ns = told->dropped_lines = ESC_UNMEASURED;
}

static void set_sizes(esc_gc_event *event, const esc_sizes *sizes) {
    event->before_bytes = sizes->before_bytes;
    event->after_bytes = sizes->after_bytes;
    event->capacity_bytes = sizes->capacity_bytes;
}

static bool is_credible(esc_log *log, int64_t length_ns) {
    if (length_ns >= 0 && length_ns <= MAX_PAUSE_NS) return true;
    esc_log_unreadable(log);
    return false;
}

esc_log_event *esc_log_pause(esc_log *log, esc_gc_kind kind, const char *cause, int64_t start_ns, int64_t pause_ns,
                             esc_sizes sizes) {
    if (!is_credible(log, pause_ns)) return NULL;
    esc_log_release_pause(log);
    if (log->narrowed && start_ns >= 0) {
        resume(log, start_ns);
        esc_gaps_hear_pause(log, start_ns < wanted_from_ns(log), wanted_until_ns(log) < start_ns);
    }
    esc_copy_text(log->held_cause, sizeof log->held_cause, cause, strchr(cause, '\0'));
    log->holding = log->run.has_paused = true;
    start_event(log, &log->held, ESC_LOG_PAUSE, log->held_cause, start_ns, pause_ns);
    set_sizes(&log->held.event, &sizes);
    log->held.event.kind = kind;
    log->paused_since_safepoint_ns = MIN(log->paused_since_safepoint_ns + pause_ns, MAX_PAUSE_NS);
    return &log->held;
}

esc_log_event *esc_log_held_pause(esc_log *log) { return log->holding ? &log->held : NULL; }

void esc_log_drop_held_pause(esc_log *log) {
    log->holding = false;
    log->paused_since_safepoint_ns = MAX(0, log->paused_since_safepoint_ns - log->held.event.pause_ns);
}

void esc_log_cycle(esc_log *log, const char *cause, int64_t end_ns, esc_sizes sizes, int64_t live_bytes) {
    esc_log_release_pause(log);
    if (!admit(log, end_ns)) return;
    esc_log_event cycle;
    start_event(log, &cycle, ESC_LOG_CYCLE, cause, end_ns, 0);
    set_sizes(&cycle.event, &sizes);
    cycle.live_bytes = live_bytes;
    cycle.signs = esc_hotspot_signs(cause);
    esc_pauses_add_concurrent(log->pauses, &cycle.event);
    tell(log, &cycle);
}

static esc_log_event interval_of(const esc_log *log, esc_log_event_type type, const char *cause, int64_t end_ns,
                                 int64_t length_ns) {
    esc_log_event interval;
    start_event(log, &interval, type, cause, end_ns < 0 ? ESC_UNMEASURED : MAX(0, end_ns - length_ns), length_ns);
    return interval;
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
    if (lines) esc_log_gap(log, "the runtime dropped messages");
    if (!lines || !is_wanted(log, now_ns)) return;
    esc_log_event loss = interval_of(log, ESC_LOG_DROPPED, "", now_ns, 0);
    loss.dropped_lines = (int64_t)MIN(lines, UINT32_MAX);
    if (!log->dropped.count) log->dropped.first = log->at;
    log->dropped.count += loss.dropped_lines;
    tell(log, &loss);
}

void esc_log_heap_limit(esc_log *log, int64_t bytes) {
    if (bytes > 0) log->heap_limit_bytes = bytes;
}

void esc_log_allocated(esc_log *log, int64_t from_ns, int64_t to_ns, int64_t bytes) {
    if (!log->run.has_clock || from_ns < wanted_from_ns(log) || to_ns > wanted_until_ns(log) || to_ns < from_ns) return;
    log->allocated_bytes += (double)bytes;
    log->counted_ns += (double)(to_ns - from_ns);
}

/* Rotated files joined in the wrong order do this a few times at most. */
void esc_log_out_of_turn(esc_log *log) {
    if (++log->out_of_turn == OUT_OF_TURN_TO_DISTRUST)
        esc_log_distrust_clock(log, "has lines out of order, or mixes processes that it does not tell apart (-Xlog's "
                                    "pid decorator would) and whose pauses are added up");
}

void esc_log_take_turn(esc_log *log, uint64_t from, uint64_t to) {
    if (from < log->run.next_turn) esc_log_out_of_turn(log);
    log->run.next_turn = to;
}

void esc_log_collection(esc_log *log, uint64_t number) {
    log->has_collections = true;
    uint64_t next_number = (number & INT64_MAX) + 1;
    if (next_number > log->run.next_number) esc_gaps_hear_numbers(log, next_number - log->run.next_number);
    log->run.next_number = MAX(log->run.next_number, next_number);
    if (log->run.by_jump && number > 0) esc_log_out_of_turn(log); /* a restart would count from 0 again */
    log->run.by_jump = false;
}

static void add_to_tally(tally *lines, place at) {
    if (!lines->count++) lines->first = at;
}

void esc_log_unreadable(esc_log *log) {
    add_to_tally(&log->unreadable, log->at);
    esc_log_gap(log, "a pause is garbled or cut short");
}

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

bool esc_log_facts_of(const char *line, esc_line_facts *facts) {
    *facts = (esc_line_facts){.stamp = ESC_NO_STAMP, .number = ESC_UNMEASURED};
    for (size_t i = 0; i < ESC_COUNT(formats); i++) {
        if (!formats[i]->recognises(line)) continue;
        formats[i]->describe(line, facts);
        return true;
    }
    return false;
}

void esc_log_adopt(esc_log *log, const esc_log_format *format) {
    free(log->state);
    log->unreadable.count = 0;
    log->format = format;
    log->state = esc_checked(calloc(1, format->state_bytes + 1));
}

void esc_log_move_to(esc_log *log, const char *file, int64_t line) {
    if (file != log->given_file) log->at.file = esc_arena_format(&log->arena, "%s", file);
    log->given_file = file;
    log->at.line = line;
}

/* A line that the log's own format, if it has one yet, makes nothing of. */
static void read_stranger(esc_log *log, const char *line) {
    for (size_t i = 0; i < ESC_COUNT(formats); i++) {
        if (formats[i] == log->format || !formats[i]->recognises(line)) continue;
        if (log->runs || log->holding || log->has_collections) {
            add_to_tally(&log->foreign, log->at);
            esc_log_gap(log, "a line of another log format was left out");
        } else { /* what came before only looked like a log */
            esc_log_adopt(log, formats[i]);
            log->format->read(log, log->state, line);
        }
        return;
    }
    if (esc_looks_like_collection(line)) esc_log_unreadable(log);
}

esc_status esc_log_check_span(const esc_log *log, esc_error *err) {
    if (log->span_ns <= MAX_SPAN_NS) return ESC_OK;
    return esc_fail(err, ESC_E_INPUT, "%s:%lld: the log's times pass the limit of ten years", log->at.file,
                    (long long)log->at.line);
}

esc_status esc_log_read_line(esc_log *log, const esc_line *line, esc_error *err) {
    const char *text = line->text;
    while (*text && (signed char)*text <= ' ') text++; /* indentation, or a byte-order mark */
    esc_log_move_to(log, line->file, line->number);
    if (!*text) return ESC_OK;
    uint64_t run = log->run.has_paused ? (uint64_t)log->ended_runs + 1 : 0;
    if (esc_line_is_repeat(&log->lines, text, line->length - (size_t)(text - line->text), run)) {
        if (esc_looks_like_collection(text)) add_to_tally(&log->repeated, log->at);
        return ESC_OK;
    }

    if (log->narrowed && (log->options.stretch.from.kind == ESC_MOMENT_LOCAL_DATE ||
                          log->options.stretch.until.kind == ESC_MOMENT_LOCAL_DATE))
        esc_find_zone(text, &log->zone_ns);
    if (!log->format || !log->format->read(log, log->state, text)) read_stranger(log, text);
    return esc_log_check_span(log, err);
}

const esc_log_event *esc_log_events(const esc_log *log, size_t *count) {
    *count = log->event_count;
    return log->events;
}
