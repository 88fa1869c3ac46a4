/* logs/lines.c: hands each line to the reader of the log's format, and keeps count of those that give no figures.
 * A log has one format: the first that finds a runtime's start or a collection in it. */
#include "logs/state.h"

enum { LINES_TO_KNOW_A_LOOKALIKE_BY = 100 };

static void add_to_tally(tally *lines, place at) {
    if (!lines->count++) lines->first = at;
}

void esc_log_unreadable(esc_log *log) {
    add_to_tally(&log->lines.unreadable, log->lines.at);
    esc_log_gap(log, "a pause is garbled or cut short");
}

void esc_log_adopt(esc_log *log, const esc_log_format *format) {
    free(log->lines.state);
    log->lines.unreadable.count = 0;
    log->lines.format = format;
    log->lines.state = esc_checked(calloc(1, format->state_bytes + 1));
}

void esc_log_move_to(esc_log *log, const char *file, int64_t line) {
    if (file != log->lines.given_file) log->lines.at.file = esc_arena_format(&log->arena, "%s", file);
    log->lines.given_file = file;
    log->lines.at.line = line;
}

/* A line that the log's own format, if it has one yet, makes nothing of. */
__attribute__((noinline)) static void read_stranger(esc_log *log, const char *line) {
    if (log->lines.format && esc_log_read_failure(log, line)) return;
    for (const esc_log_format *const *format = log->lines.formats; *format; format++) {
        if (*format == log->lines.format || !(*format)->recognises(line)) continue;
        if (log->clock.runs || log->held.is_there || log->gaps.has_collections) {
            if (*line == '#') return; /* a JVM that crashes also prints the head of its hs_err file */
            add_to_tally(&log->lines.foreign, log->lines.at);
            esc_log_gap(log, "a line of another log format was left out");
        } else { /* what came before only looked like a log */
            esc_log_adopt(log, *format);
            log->lines.format->read(log, log->lines.state, line);
        }
        return;
    }
    if (esc_looks_like_collection(line)) esc_log_unreadable(log);
}

/* Whether a line that has come before is another pause after all: the clock has not moved since, and the lines just
 * before it were no repeats. */
__attribute__((noinline)) static bool recurs(const esc_log *log, const char *text) {
    enum { LINES_OF_DOUBT = 3 };
    esc_line_facts facts = {.stamp = ESC_NO_STAMP};
    if (!log->lines.format || log->lines.taken - log->lines.last_repeat < LINES_OF_DOUBT ||
        !log->lines.format->recognises(text))
        return false;
    log->lines.format->describe(text, &facts);
    int64_t stamp_ns = facts.stamp.uptime_ns >= 0 ? facts.stamp.uptime_ns : facts.stamp.date_ns;
    return facts.may_recur && (stamp_ns < 0 || stamp_ns == log->clock.run.now_ns);
}

esc_status esc_log_read_line(esc_log *log, const esc_line *line, esc_error *err) {
    const char *text = line->text;
    while (*text && (signed char)*text <= ' ') text++; /* indentation, or a byte-order mark */
    esc_log_move_to(log, line->file, line->number);
    if (!*text) return ESC_OK;
    const char *lookalike = log->lines.taken++ < LINES_TO_KNOW_A_LOOKALIKE_BY ? esc_lookalike_runtime(text) : NULL;
    if (lookalike) return esc_fail(err, ESC_E_INPUT, "%s is %s, which is not read", line->file, lookalike);
    uint64_t run = log->clock.run.has_paused ? (uint64_t)log->clock.ended_runs + 1 : 0;
    if (esc_line_is_repeat(&log->lines.seen, text, line->length - (size_t)(text - line->text), run) &&
        !recurs(log, text)) {
        log->lines.last_repeat = log->lines.taken;
        if (esc_looks_like_collection(text)) add_to_tally(&log->lines.repeated, log->lines.at);
        return ESC_OK;
    }

    if (log->clock.is_narrowed && (log->clock.stretch.from.kind == ESC_MOMENT_LOCAL_DATE ||
                                   log->clock.stretch.until.kind == ESC_MOMENT_LOCAL_DATE))
        esc_find_zone(text, &log->lines.zone_ns);
    if (!log->lines.format || !log->lines.format->read(log, log->lines.state, text)) read_stranger(log, text);
    return log->clock.span_ns <= MAX_SPAN_NS ? ESC_OK : esc_clock_check_span(log, err);
}
