#include "logs/findings/review.h"

enum { CHART_POINTS = 8192, SPACE_POINTS = 1024 }; /* a space is drawn as a line, which needs fewer */

static void *open_review(const void *options) {
    esc_review *review = esc_checked(calloc(1, sizeof *review));
    review->options = *(const esc_review_options *)options;
    review->budget.budget_ns = review->options.budget_ns;
    review->watch = esc_leak_watch_new();
    review->first_date_ns = review->last_date_ns = review->max_capacity_bytes = ESC_UNMEASURED;
    for (size_t i = 0; i < ESC_TRACKS; i++)
        review->tracks[i] = (esc_readings){i < ESC_TRACK_SPACES || i == ESC_TRACK_RUNS ? CHART_POINTS : SPACE_POINTS,
                                           i == ESC_TRACK_AFTER};
    return review;
}

void esc_review_conclude(esc_review *review) {
    esc_leak metaspace = esc_leak_judge_metaspace(&review->watch, review->symptoms.of[ESC_OUT_OF_MEMORY].count);
    if (metaspace.course >= review->metaspace_leak.course) review->metaspace_leak = metaspace;
    esc_leak leak = esc_leak_conclude(&review->watch, esc_symptoms_end_run(&review->symptoms));
    if (leak.course >= review->leak.course) review->leak = leak;
    review->run_start_s = review->latest_s;
}

static void close_review(void *state) {
    esc_review *review = state;
    esc_review_conclude(review);
    for (size_t i = 0; i < ESC_TRACKS; i++) esc_readings_clear(&review->tracks[i]);
    free(review);
}

static void rank_pause(esc_review *review, const esc_log_event *pause) {
    size_t place = review->worst_count;
    for (; place && review->worst[place - 1].told.event.pause_ns < pause->event.pause_ns; place--)
        if (place < ESC_WORST_PAUSES) review->worst[place] = review->worst[place - 1];
    if (place == ESC_WORST_PAUSES) return;
    esc_event_keep(&review->worst[place], pause);
    review->worst_count = MIN(review->worst_count + 1, ESC_WORST_PAUSES);
}

static void plot(esc_review *review, size_t track, esc_reading where, double value) {
    where.value = value;
    if (!isnan(value)) esc_readings_add(&review->tracks[track], where);
}

static void chart(esc_review *review, const esc_log_event *told) {
    const esc_gc_event *event = &told->event;
    review->lacks_clock |= event->start_ns < 0;
    esc_reading where = {review->run_start_s + (double)event->start_ns / 1e9, 0, told->file, told->line};
    review->latest_s = fmax(review->latest_s, where.time_s + (double)event->pause_ns / 1e9);
    if (told->type == ESC_LOG_PAUSE) plot(review, event->kind, where, esc_ms(event->pause_ns));
    if (told->type == ESC_LOG_STALL || told->type == ESC_LOG_RELOCATION || told->type == ESC_LOG_MARKING)
        plot(review, ESC_TRACK_STALLS, where, esc_ms(event->pause_ns));
    /* A safepoint that is little more than its pause would only hide that pause's dot. */
    if (told->type == ESC_LOG_SAFEPOINT && event->pause_ns - event->pause_ns / 10 > told->inner_pause_ns)
        plot(review, ESC_TRACK_SAFEPOINTS, where, esc_ms(event->pause_ns));
    if (esc_log_stop_ns(told) > event->pause_ns)
        plot(review, ESC_TRACK_SAFEPOINTS, where, esc_ms(esc_log_stop_ns(told)));
    for (size_t space = 0; told->spaces && space < ESC_SPACES; space++)
        if (told->spaces->told >> space & 1)
            plot(review, ESC_TRACK_SPACES + space, where, (double)told->spaces->bytes[space]);
    plot(review, ESC_TRACK_BEFORE, where, esc_quantity(event->before_bytes));
    plot(review, ESC_TRACK_AFTER, where, esc_quantity(event->after_bytes));

    double date_of_zero_ms = esc_ms(told->date_ns) - 1000 * where.time_s;
    if (fabs(date_of_zero_ms - review->date_of_zero_ms) > 100) /* the two clocks have drifted, or it is a new run */
        plot(review, ESC_TRACK_DATES, where, review->date_of_zero_ms = date_of_zero_ms);
}

static void hear(void *state, const esc_log_event *told) {
    esc_review *review = state;
    /* A process's last words may come after its run has ended, and start no other. */
    if (told->run > review->run && told->type != ESC_LOG_FAILURE) {
        esc_review_conclude(review);
        review->run = told->run;
        if (review->options.charted)
            plot(review, ESC_TRACK_RUNS, (esc_reading){review->run_start_s}, (double)told->run);
    }
    if (told->date_ns >= 0) {
        if (review->first_date_ns < 0 || told->date_ns < review->first_date_ns) review->first_date_ns = told->date_ns;
        review->last_date_ns = MAX(review->last_date_ns, told->date_ns);
    }
    review->max_capacity_bytes = MAX(review->max_capacity_bytes, told->event.capacity_bytes);
    if (review->options.budget_ns) esc_budget_hear(&review->budget, told);
    if (told->type == ESC_LOG_PAUSE || told->type == ESC_LOG_CYCLE) {
        esc_reach reach = esc_reach_of(told);
        esc_symptoms_hear_collection(&review->symptoms, told, reach);
        esc_leak_hear(&review->watch, told, reach);
    } else {
        esc_symptoms_hear(&review->symptoms, told);
    }
    if (told->type == ESC_LOG_PAUSE) rank_pause(review, told);
    if (review->options.charted) chart(review, told);
}

esc_log_listener esc_review_listener(const esc_review_options *options) {
    return (esc_log_listener){open_review, hear, close_review, options};
}
