/* driver/measure/least.c: a search by doubling steps and then by halves.
 * Near its least heap a case does little but collect, so it cannot be run there for long. Instead one runtime is
 * brought to the case's peak in a roomy heap, and each size is tried briefly in a fork of that. A fresh runtime then
 * confirms that setup fits too. Boehm moves nothing, so what it needs depends on its past, and every try is fresh. */
#include "driver/measure/least.h"

#include "base/pages.h"

#include <string.h>

enum {
    SMALLEST_HEAP_BYTES = 16 * ESC_KIB,
    ROUNDED_BITS = 5,
    PROBED_SHARE = 8,    /* of the live bytes, which a try allocates */
    BOEHM_TURNOVERS = 8, /* times the live bytes, which a try under Boehm allocates, so that its blocks fragment */
    LEAST_PROBED_BYTES = 256 * ESC_KIB,
    MOST_PROBED_OPS = 100000,
};

/* A size is tried with a little less, so that it still runs when the live bytes wander. */
static const double tried_share = 0.985;
static const double moving_step = 1.04, boehm_step = 1.07;
static const double moving_guess = 1.1, boehm_guess = 1.35; /* times the live bytes */

uint64_t esc_least_round(double bytes) {
    uint64_t whole = esc_max(SMALLEST_HEAP_BYTES, (uint64_t)bytes);
    return esc_align(whole, esc_max(ESC_KIB, UINT64_C(1) << (63 - __builtin_clzll(whole) - ROUNDED_BITS)));
}

typedef struct {
    esc_runner *runner;
    esc_row row; /* for a try, but for its size */
    uint64_t most_bytes;
    double step;
} search;

static bool runs_in(const search *s, uint64_t bytes) {
    esc_row row = s->row;
    esc_error purpose = {""};
    esc_error_append(&purpose, "looking for the least heap under %s: %s", row.settings.gc, esc_size_text(bytes).text);
    row.purpose = purpose.message;
    row.settings.heap_bytes = (int64_t)esc_max(SMALLEST_HEAP_BYTES, (uint64_t)((double)bytes * tried_share));
    esc_row_summary summary;
    char *result = NULL;
    esc_runner_try(s->runner, &row, &summary, &result, &(esc_error){""});
    free(result);
    return result && summary.has_finished;
}

/* With `is_floor`, nothing below `guess` is tried. */
static uint64_t search_from(const search *s, uint64_t guess, bool is_floor) {
    uint64_t fails = 0, runs = 0, next = esc_min(guess, s->most_bytes);
    for (double stride = s->step; !esc_runner_is_stopped(); stride *= stride) {
        *(runs_in(s, next) ? &runs : &fails) = next;
        if (fails >= s->most_bytes) return 0;
        if (runs == SMALLEST_HEAP_BYTES || (runs && !fails && is_floor)) return runs;
        next = esc_min(s->most_bytes, esc_least_round(!runs    ? (double)fails * stride
                                                      : !fails ? (double)runs / stride / s->step
                                                               : sqrt((double)fails * (double)runs)));
        if (runs && (next >= runs || (double)runs <= (double)fails * s->step * 1.02)) return runs;
    }
    return 0;
}

static esc_row plain_row(const esc_row *row) {
    esc_row plain = {row->subject, row->settings, row->switches, .is_ours_alone = true};
    plain.settings.heap_bytes = MAX(row->settings.heap_bytes, esc_options_default().settings.heap_bytes);
    plain.settings.heap_times = 0;
    plain.settings.gc_log = NULL;
    plain.settings.explain = NULL;
    plain.settings.takes_census = plain.settings.latency = false;
    plain.settings.rate = 0;
    *plain.settings.sizes = '\0';
    return plain;
}

esc_status esc_least_survey(esc_runner *runner, const esc_row *row, esc_row_summary *survey, char **result,
                            esc_error *why_none, esc_error *err) {
    esc_row surveyed = plain_row(row);
    surveyed.settings.gc = "gen";
    surveyed.settings.given.max_pause_ns = false;
    surveyed.settings.takes_census = surveyed.awaits_collections = true;
    surveyed.purpose = "seeing how much it keeps";
    *why_none->message = '\0';
    esc_status status = esc_runner_try(runner, &surveyed, survey, result, err);
    if (!*result) return status;
    if (survey->growth_bytes_per_op > 0)
        esc_error_append(why_none,
                         "it has no least heap, because it leaks: its live bytes grow by %s B an operation. "
                         "`escapement heap` shows where",
                         esc_text_figure(esc_to_digits(survey->growth_bytes_per_op, 3), ESC_UNIT_COUNT).text);
    else if (!survey->has_finished)
        esc_error_append(why_none, "it has no least heap, because it does not run to its end in one of %s",
                         esc_size_text((uint64_t)surveyed.settings.heap_bytes).text);
    return status;
}

typedef struct {
    search search;
    const esc_row_summary *survey;
    uint64_t *least_bytes; /* shared with the process that asked */
    esc_least_sequel *sequel;
    void *context;
} errand;

static bool is_boehm(const esc_row *row) { return strncmp(row->settings.gc, "boehm", strlen("boehm")) == 0; }

static void search_warm(void *context) {
    errand *e = context;
    search *s = &e->search;
    esc_row roomy = s->row;
    esc_error purpose = {""};
    esc_error_append(&purpose, "compiling for %s", roomy.settings.gc);
    roomy.purpose = purpose.message;
    esc_runner_announce(s->runner, &roomy);
    esc_warm *warm = esc_harness_warm(&roomy, is_boehm(&roomy) ? 0 : e->survey->peak.op);
    if (!warm) return;
    if (!is_boehm(&roomy)) {
        s->row.warm = warm;
        uint64_t at_peak = search_from(s, esc_least_round((double)e->survey->peak.live_bytes * moving_guess), false);
        s->row.starts_afresh = true;
        *e->least_bytes = at_peak ? search_from(s, at_peak, true) : 0;
    }
    if (*e->least_bytes && e->sequel) e->sequel(s->runner, warm, *e->least_bytes, e->context);
    esc_harness_cool(warm);
}

uint64_t esc_least_find(esc_runner *runner, const esc_row *row, const esc_row_summary *survey, esc_least_sequel *sequel,
                        void *context) {
    errand e = {{runner, plain_row(row), .step = is_boehm(row) ? boehm_step : moving_step},
                survey,
                esc_checked(esc_pages_map_shared(sizeof(uint64_t))),
                sequel,
                context};
    esc_settings *settings = &e.search.row.settings;
    e.search.most_bytes = (uint64_t)settings->heap_bytes;
    double probed_bytes = fmax(LEAST_PROBED_BYTES, (double)survey->peak.live_bytes / PROBED_SHARE);
    settings->ops = (int64_t)fmin(MOST_PROBED_OPS, ceil(probed_bytes / fmax(1, survey->bytes_per_op)));
    settings->ops = MIN(settings->ops, (int64_t)survey->ops);
    settings->rounds = 1;
    settings->given.ops = settings->given.rounds = true;
    if (is_boehm(row)) {
        double turnover_ops = BOEHM_TURNOVERS * (double)survey->peak.live_bytes / fmax(1, survey->bytes_per_op);
        settings->ops = (int64_t)fmin((double)survey->ops, fmax((double)survey->peak.op, turnover_ops));
        settings->ops = MAX(settings->ops, (int64_t)MIN(survey->ops, MOST_PROBED_OPS / 10));
        *e.least_bytes = search_from(&e.search, esc_least_round((double)survey->peak.live_bytes * boehm_guess), false);
    }
    if (!is_boehm(row) || (sequel && *e.least_bytes)) esc_runner_apart(search_warm, &e);
    uint64_t least_bytes = *e.least_bytes;
    esc_pages_unmap(e.least_bytes, sizeof *e.least_bytes);
    return least_bytes;
}
