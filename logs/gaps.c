/* logs/gaps.c: the signs that a log had pauses which are not in its figures. A gate must not pass such a log.
 *
 * A gap has no time of its own, but lies between two pauses. So it is outside the wanted stretch only if the pause
 * after it started too early, or the one before it too late. */
#include "logs/state.h"

enum { RECENT_NUMBERS = 64 }; /* the bits of `awaited` */

static const char missing_collection[] = "a collection is missing, or has no pause that can be read";

static void keep_first(gap *first, const char *what, place at) {
    if (!first->what) *first = (gap){what, at};
}

void esc_log_gap(esc_log *log, const char *what) {
    if (!log->run.gaps.is_past_stretch) keep_first(&log->run.gaps.first, what, log->at);
}

void esc_log_gap_somewhere(esc_log *log, const char *what) { keep_first(&log->gap, what, (place){0}); }

void esc_log_pause_begins(esc_log *log, uint64_t key) {
    run_gaps *gaps = &log->run.gaps;
    if (gaps->is_past_stretch || gaps->open_count == ESC_MAX_OPEN_PAUSES) return;
    gaps->open[gaps->open_count].key = key;
    gaps->open[gaps->open_count++].at = log->at;
}

void esc_log_pause_ends(esc_log *log, uint64_t key) {
    run_gaps *gaps = &log->run.gaps;
    for (size_t i = gaps->open_count; i--;)
        if (gaps->open[i].key == key) gaps->open[i] = gaps->open[--gaps->open_count];
}

void esc_gaps_hear_pause(esc_log *log, bool is_early, bool is_late) {
    run_gaps *gaps = &log->run.gaps;
    gaps->is_past_stretch = is_late;
    if (!is_early) return;
    gaps->first.what = NULL;
    gaps->awaited = gaps->open_count = 0;
}

/* Concurrent cycles are logged a little out of turn, so a number is lost only when many more have come. */
void esc_gaps_hear_numbers(esc_log *log, uint64_t count) {
    run_gaps *gaps = &log->run.gaps;
    if (!gaps->is_numbered) return;
    if (!gaps->awaited) gaps->awaited_at = log->at;
    if (count >= RECENT_NUMBERS || gaps->awaited >> (RECENT_NUMBERS - count)) {
        if (gaps->awaited || !gaps->is_past_stretch) keep_first(&gaps->first, missing_collection, gaps->awaited_at);
        gaps->awaited = 0;
        return;
    }
    gaps->awaited = gaps->awaited << count | (gaps->is_past_stretch ? 0 : (UINT64_C(1) << count) - 1);
}

void esc_log_account_for(esc_log *log, uint64_t number, bool is_latest) {
    uint64_t age = log->run.next_number - 1 - number;
    if (age < RECENT_NUMBERS) log->run.gaps.awaited &= ~(UINT64_C(1) << age);
    /* A log may start in a long concurrent cycle, after the collections that followed that cycle's start. */
    log->run.gaps.is_numbered |=
        is_latest || number == 0 || (log->run.gaps.has_number && number > log->run.gaps.number);
    log->run.gaps.has_number = true;
    log->run.gaps.number = number;
}

void esc_gaps_end_run(esc_log *log) {
    const run_gaps *gaps = &log->run.gaps;
    keep_first(&log->gap, gaps->first.what, gaps->first.at);
    if (gaps->open_count) keep_first(&log->gap, "a pause begins and never ends", gaps->open[0].at);
    if (gaps->awaited) keep_first(&log->gap, missing_collection, gaps->awaited_at);
}

const char *esc_gaps_describe(esc_log *log) {
    gap first = log->gap;
    if (!first.what || !first.at.file) return first.what;
    return esc_arena_format(&log->arena, "%s (%s:%lld)", first.what, first.at.file, (long long)first.at.line);
}
