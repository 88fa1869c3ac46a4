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
    if (!log->gaps.run.is_past_stretch) keep_first(&log->gaps.run.first, what, log->lines.at);
}

void esc_log_gap_somewhere(esc_log *log, const char *what) { keep_first(&log->gaps.first, what, (place){0}); }

void esc_log_pause_begins(esc_log *log, uint64_t key) {
    struct run_gaps *gaps = &log->gaps.run;
    if (gaps->is_past_stretch || gaps->open_count == ESC_MAX_OPEN_PAUSES) return;
    gaps->open[gaps->open_count].key = key;
    gaps->open[gaps->open_count++].at = log->lines.at;
}

void esc_log_pause_ends(esc_log *log, uint64_t key) {
    struct run_gaps *gaps = &log->gaps.run;
    for (size_t i = gaps->open_count; i--;)
        if (gaps->open[i].key == key) gaps->open[i] = gaps->open[--gaps->open_count];
}

void esc_gaps_hear_pause(esc_log *log, bool is_early, bool is_late) {
    struct run_gaps *gaps = &log->gaps.run;
    gaps->is_past_stretch = is_late;
    if (!is_early) return;
    gaps->first.what = NULL;
    gaps->awaited = gaps->open_count = 0;
}

/* Concurrent cycles are logged a little out of turn, so a number is lost only when many more have come. */
void esc_log_collection(esc_log *log, uint64_t number) {
    struct run_gaps *gaps = &log->gaps.run;
    log->gaps.has_collections = true;
    if (log->clock.run.by_jump) esc_clock_hear_number(log, number);
    if ((number & INT64_MAX) < gaps->next_number) return;
    uint64_t count = (number & INT64_MAX) + 1 - gaps->next_number;
    gaps->next_number += count;
    if (!gaps->is_numbered) return;
    if (!gaps->awaited) gaps->awaited_at = log->lines.at;
    if (count >= RECENT_NUMBERS || gaps->awaited >> (RECENT_NUMBERS - count)) {
        if (gaps->awaited || !gaps->is_past_stretch) keep_first(&gaps->first, missing_collection, gaps->awaited_at);
        gaps->awaited = 0;
        return;
    }
    gaps->awaited = gaps->awaited << count | (gaps->is_past_stretch ? 0 : (UINT64_C(1) << count) - 1);
}

void esc_log_account_for(esc_log *log, uint64_t number, bool is_latest) {
    uint64_t age = log->gaps.run.next_number - 1 - number;
    if (age < RECENT_NUMBERS) log->gaps.run.awaited &= ~(UINT64_C(1) << age);
    /* A log may start in a long concurrent cycle, after the collections that followed that cycle's start. */
    log->gaps.run.is_numbered |=
        is_latest || number == 0 || (log->gaps.run.has_number && number > log->gaps.run.number);
    log->gaps.run.has_number = true;
    log->gaps.run.number = number;
}

void esc_gaps_end_run(esc_log *log) {
    const struct run_gaps *gaps = &log->gaps.run;
    keep_first(&log->gaps.first, gaps->first.what, gaps->first.at);
    if (gaps->open_count) keep_first(&log->gaps.first, "a pause begins and never ends", gaps->open[0].at);
    if (gaps->awaited) keep_first(&log->gaps.first, missing_collection, gaps->awaited_at);
    memset(&log->gaps.run, 0, sizeof log->gaps.run);
}
