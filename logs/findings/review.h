/* logs/findings/review.h: listens to a log as it is read, and keeps what its findings, its budget and its chart need.
 * Its memory is bounded, however long the log is. */
#ifndef ESC_LOGS_FINDINGS_REVIEW_H
#define ESC_LOGS_FINDINGS_REVIEW_H

#include "analysis/pauses.h"
#include "logs/findings/budget.h"
#include "logs/findings/leak.h"
#include "logs/findings/symptoms.h"

typedef struct {
    int64_t budget_ns; /* 0 for none */
    bool charted;
} esc_review_options;

enum { ESC_WORST_PAUSES = 10 };

/* The first three are the kinds of pause, in the order of esc_gc_kind. */
typedef enum {
    ESC_TRACK_STALLS = ESC_PAUSE_KINDS,
    ESC_TRACK_SAFEPOINTS,
    ESC_TRACK_BEFORE,
    ESC_TRACK_AFTER,
    ESC_TRACK_DATES,  /* the date at time 0, in ms since 1970, from each point on */
    ESC_TRACK_SPACES, /* the first of ESC_SPACES, in the order of esc_log_space: the bytes in each after a collection */
    ESC_TRACK_RUNS = ESC_TRACK_SPACES + ESC_SPACES, /* each run's number, at its time 0 */
    ESC_TRACKS
} esc_track;

typedef struct {
    esc_review_options options;
    esc_budget budget;
    esc_symptoms symptoms;
    esc_leak_watch watch;
    esc_leak leak, metaspace_leak; /* each of the run that tells most */
    int64_t run, first_date_ns, last_date_ns, max_capacity_bytes;
    esc_kept_event worst[ESC_WORST_PAUSES]; /* the longest first */
    size_t worst_count;

    /* For the chart, in ms and bytes. Each run's time goes on from where the one before it ended. */
    esc_readings tracks[ESC_TRACKS];
    double run_start_s, latest_s, date_of_zero_ms;
    bool lacks_clock;
} esc_review;

/* Its state, a summary's `heard`, is an esc_review. The options must last until the log has been read. */
esc_log_listener esc_review_listener(const esc_review_options *options);
/* Call it once the log has ended, before reading the review. */
void esc_review_conclude(esc_review *review);

#endif
