/* logs/summary.c: the end of a log: whether its figures can be trusted, and what the reader should know. */
#include "logs/state.h"

static bool found_pauses(const esc_log *log) {
    return esc_pauses_totals(log->figures.pauses).count || log->figures.skipped;
}

esc_status esc_log_end(esc_log *log, const char *name, esc_error *err) {
    if (log->lines.format->finish) log->lines.format->finish(log, log->lines.state);
    esc_clock_end_run(log);
    if (!found_pauses(log) && log->lines.unreadable.count && log->lines.unreadable.first.line != log->lines.at.line)
        return esc_fail(err, ESC_E_INPUT, "%s:%lld: this looks like a pause in the %s format, but none can be read",
                        log->lines.unreadable.first.file, (long long)log->lines.unreadable.first.line,
                        log->lines.format->name);
    if (log->clock.is_narrowed && (log->clock.lacks_stamps || log->clock.distrusted))
        return esc_fail(err, ESC_E_INPUT, "%s needs time stamps from one clock, which %s does not have",
                        esc_stretch_option(&log->clock.stretch), name);
    if (log->clock.lacks_dates)
        return esc_fail(err, ESC_E_INPUT, "%s has no dates, so give --from and --until as uptimes, such as 90s", name);
    return esc_clock_check_span(log, err);
}

void esc_log_note(esc_log *log, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *text = esc_arena_vformat(&log->arena, format, args);
    va_end(args);
    ESC_PUSH(&log->arena, log->labels.notes, text);
}

void esc_log_name_process(esc_log *log, const char *name, size_t ordinal, size_t count) {
    log->labels.process =
        *name ? esc_arena_format(&log->arena, "%s", name) : esc_arena_format(&log->arena, "#%zu", ordinal);
    esc_log_note(log, "this is %s, one of %zu processes in the file", log->labels.process, count);
}

void esc_log_name_collector(esc_log *log, const char *name) {
    if (strcmp(log->labels.last_collector, name) == 0) return;
    snprintf(log->labels.last_collector, sizeof log->labels.last_collector, "%s", name);
    size_t used = strlen(log->labels.collectors);
    const char *listed = strstr(log->labels.collectors, name);
    if (!listed || (listed[strlen(name)] != ',' && listed[strlen(name)] != '\0'))
        snprintf(log->labels.collectors + used, sizeof log->labels.collectors - used, "%s%s", used ? ", " : "", name);
}

const char *esc_log_collector(const esc_log *log) { return log->labels.last_collector; }

bool esc_log_guess_collector(esc_log *log, const char *line, const char *(*guess)(const char *line)) {
    enum { LINES_TO_GUESS_FROM = 500 }; /* a collector gives itself away in its first collections, or never */
    if (*log->labels.collectors || log->labels.guesses == LINES_TO_GUESS_FROM) return true;
    log->labels.guesses++;
    const char *name = guess(line);
    if (name) esc_log_name_collector(log, name);
    return name;
}

static void note_lines(esc_log *log, tally lines, const char *one, const char *many) {
    if (!lines.count) return;
    esc_log_note(log, "%lld %s (%s%s:%lld)", (long long)lines.count, lines.count == 1 ? one : many,
                 lines.count == 1 ? "" : "the first at ", lines.first.file, (long long)lines.first.line);
}

static void note_waits(esc_log *log) {
    struct total relocation = log->figures.totals[ESC_LOG_RELOCATION], pacing = log->figures.totals[ESC_LOG_PACING];
    if (relocation.count)
        esc_log_note(log, "%lld relocation stall%s, %.3f ms in all, longest %.3f ms: not among the allocation stalls",
                     (long long)relocation.count, relocation.count == 1 ? "" : "s", relocation.total_ns / 1e6,
                     relocation.max_ns / 1e6);
    if (log->figures.totals[ESC_LOG_MARKING].count)
        esc_log_note(
            log, "steps of incremental marking also stopped the thread, the longest for %.1f ms: not among the pauses",
            log->figures.totals[ESC_LOG_MARKING].max_ns / 1e6);
    if (log->figures.totals[ESC_LOG_INSPECTION].count)
        esc_log_note(
            log,
            "class histograms or heap dumps also stopped the program, the longest for %.1f ms: not among the pauses",
            log->figures.totals[ESC_LOG_INSPECTION].max_ns / 1e6);
    if (pacing.count)
        esc_log_note(log, "pacing held threads back for %.0f ms in all, in short waits that the log does not list",
                     pacing.total_ns / 1e6);
}

static void add_notes(esc_log *log, bool logged) {
    note_lines(log, log->lines.unreadable, "line looks like a pause but could not be read",
               "lines look like pauses but could not be read");
    note_lines(log, log->lines.foreign, "line of another log format was left out",
               "lines of another log format were left out");
    note_lines(log, log->figures.dropped, "message dropped by the runtime, so the figures may be too low",
               "messages dropped by the runtime, so the figures may be too low");
    note_lines(log, log->lines.repeated, "repeated line of a collection was counted once",
               "repeated lines of collections were counted once");
    note_waits(log);
    if (log->clock.runs > 1 && !log->clock.distrusted)
        esc_log_note(log, "holds %lld runs, which are counted together", (long long)log->clock.runs);
    if (log->figures.skipped && !esc_pauses_totals(log->figures.pauses).count) {
        const esc_stretch *stretch = &log->clock.stretch;
        esc_log_note(log, "%s%s left out every pause", esc_stretch_option(stretch),
                     stretch->until.kind && (stretch->skip_ns || stretch->from.kind) ? " and --until" : "");
    }
    if (log->clock.distrusted || log->clock.lacks_stamps)
        esc_log_note(log, "%s, so rates and shares of time are unknown",
                     log->clock.distrusted ? log->clock.distrusted : "lacks time stamps");
    if (!logged)
        esc_log_note(log, "pauses are not logged at this level: run with %s to log them",
                     strcmp(log->lines.format->name, "jdk8") == 0 ? "-XX:+PrintGCDetails" : "-Xlog:gc*");
}

/* There were collections but no lines for their pauses, so a count of 0 would be false. */
static void mark_not_logged(esc_log_summary *summary) {
    esc_pause_stats *stats = &summary->pauses;
    stats->young = stats->full = stats->promoted_bytes = stats->paused_percent = stats->promotion_bytes_per_s = NAN;
    stats->all = ESC_NO_DURATIONS;
    for (size_t kind = 0; kind < ESC_PAUSE_KINDS; kind++) stats->by_kind[kind] = ESC_NO_DURATIONS;
}

/* `always_logged` says that a log without any means that there were none. */
static esc_log_total total_of(const esc_log *log, esc_log_event_type type, bool always_logged) {
    struct total sum = log->figures.totals[type];
    if (!sum.count && !always_logged) return (esc_log_total){NAN, NAN, NAN};
    return (esc_log_total){(double)sum.count, sum.total_ns / 1e6, sum.max_ns / 1e6};
}

void esc_log_summarise(esc_log *log, const char *file, esc_log_summary *summary) {
    bool has_only_safepoints = log->figures.totals[ESC_LOG_SAFEPOINT].count && !*log->labels.collectors;
    bool logged = found_pauses(log) || (!log->gaps.has_collections && !has_only_safepoints);
    gap first = log->gaps.first;
    if (first.what && first.at.file)
        first.what = esc_arena_format(&log->arena, "%s (%s:%lld)", first.what, first.at.file, (long long)first.at.line);
    *summary = (esc_log_summary){
        .file = file,
        .process = log->labels.process,
        .format = log->lines.format->name,
        .collector = *log->labels.collectors ? log->labels.collectors : NULL,
        .incomplete = first.what,
        .pauses_logged = logged,
        .runs = (double)MAX(1, log->clock.runs),
        .unreadable_lines = (double)log->lines.unreadable.count,
        .skipped_pauses = (double)log->figures.skipped,
        .stalls = total_of(log, ESC_LOG_STALL, strstr(log->labels.collectors, "ZGC")),
        .safepoints = total_of(log, ESC_LOG_SAFEPOINT, false),
        .concurrent = total_of(log, ESC_LOG_CONCURRENT, false),
        .dropped_lines = (double)log->figures.dropped.count,
        .heap_limit_bytes = esc_quantity(log->figures.heap_limit_bytes),
        .heard = log->heard,
    };
    esc_pauses_conclude(log->figures.pauses, &summary->pauses);
    esc_details_summarise(log, summary);
    /* ZGC logs sizes only around whole cycles, which hides what was allocated during them. */
    if (log->figures.counted_ns > 0 || log->figures.hides_allocation || strstr(log->labels.collectors, "ZGC"))
        summary->pauses.allocation_bytes_per_s = log->figures.allocated_bytes / (log->figures.counted_ns / 1e9);
    if (log->figures.hides_allocation && log->figures.counted_ns / 1e6 < summary->pauses.elapsed_ms / 2)
        summary->pauses.allocation_bytes_per_s = NAN; /* too little of the time was counted to speak for the rest */
    if (log->clock.is_narrowed && log->figures.skipped && !summary->pauses.all.count &&
        !(summary->pauses.elapsed_ms > 0))
        summary->incomplete = "the stretch that was asked for lies outside the log";
    summary->pauses.worst_window.start_ms +=
        (double)log->clock.origin_ns / 1e6; /* so that it can be found in the file */
    add_notes(log, logged);
    assert(log->labels.notes.count <= ESC_MAX_NOTES);
    for (size_t i = 0; i < log->labels.notes.count; i++)
        summary->notes.at[summary->notes.count++] = log->labels.notes.at[i];
    if (!logged) mark_not_logged(summary);
}
