/* driver/measure/tuning.c: sizes are tried in forks of one compiled runtime for each collector. The choice among them
 * is then run afresh, as the user will run it, and that result takes the place of the fork's. */
#include "driver/measure/tuning.h"

#include "base/pages.h"
#include "driver/measure/least.h"

#include <string.h>

enum {
    MAX_TRIES = 512, /* for one case */
    TEXT_BYTES = 64 * ESC_MIB,
    TRY_PATIENCE_NS = 1000000000,
    CONFIRMING_NS = 1000000000,
    CLOSE_CALL_RUNS = 3,
    /* A heap of so few bytes says little of a case that keeps next to nothing, so these are tried too. */
    ROOMY_HEAP_BYTES = 8 * ESC_MIB,
    NS_FOR_NURSERY_BYTE = 4, /* a young pause in which everything survives */
    LEAST_NURSERY_BYTES = 16 * ESC_KIB,
    LEAST_AIM_NS = 1000,
    MOST_AIM_NS = 10000000,
};

static const double multiples[] = {1, 1.25, 1.5, 2, 3, 6}; /* of the least heap */
static const double close_call = 0.75;                     /* of the budget */

typedef struct {
    esc_row row;
    double tail_pause_ms; /* NaN if it did not finish, or its pauses are unknown */
    size_t text_offset;
    bool has_finished;
    int fresh_runs;
} try;

/* In memory that the collectors' processes share. */
typedef struct {
    size_t count, text_bytes;
    try at[MAX_TRIES];
    bool is_full;
    esc_error refusal; /* of settings that the user gave */
    char texts[TEXT_BYTES];
} ledger;

typedef struct {
    const esc_row *rows; /* of one case, model and tier */
    size_t count;
    const char *gc; /* that is being tried */
    int64_t budget_ns;
    uint64_t gen_least_bytes;
    ledger *tries;
} tuning;

static bool meets(const tuning *t, const try *tried) { return tried->tail_pause_ms <= esc_ms(t->budget_ns); }

static void label(esc_settings *settings) {
    *settings->sizes = '\0';
    esc_settings_label(settings, "heap", esc_size_text((uint64_t)settings->heap_bytes).text);
    if (settings->given.nursery_bytes)
        esc_settings_label(settings, "nursery", esc_size_text((uint64_t)settings->nursery_bytes).text);
    if (settings->given.max_pause_ns)
        esc_settings_label(settings, "max_pause", esc_time_text(settings->max_pause_ns).text);
}

/* Keeps the result if it is the first, the first fresh one, or worse than the others. Says whether there was one. */
static bool run_try(esc_runner *runner, tuning *t, try *tried, const char *verb, esc_error *err) {
    esc_error purpose = {""};
    esc_error_append(&purpose, "%s %s, %s", verb, tried->row.settings.gc, tried->row.settings.sizes);
    esc_row row = tried->row;
    row.purpose = purpose.message;
    esc_row_summary summary;
    char *result = NULL;
    esc_runner_try(runner, &row, &summary, &result, err);
    if (!result) return false;
    size_t bytes = strlen(result) + 1;
    double tail_ms = summary.has_finished ? summary.tail_pause_ms : NAN;
    t->tries->is_full |= t->tries->text_bytes + bytes > TEXT_BYTES;
    if (!t->tries->is_full && (!tried->fresh_runs || !(tail_ms <= tried->tail_pause_ms))) {
        tried->tail_pause_ms = tail_ms;
        tried->has_finished = summary.has_finished;
        tried->text_offset = t->tries->text_bytes;
        memcpy(t->tries->texts + tried->text_offset, result, bytes);
        t->tries->text_bytes += bytes;
    }
    free(result);
    return !t->tries->is_full;
}

static void try_size(esc_runner *runner, tuning *t, esc_row row, uint64_t heap_bytes) {
    ledger *tries = t->tries;
    esc_error err = {""};
    bool is_users = row.settings.given.heap_bytes;
    uint64_t most_bytes = (uint64_t)MAX(row.settings.heap_bytes, esc_options_default().settings.heap_bytes);
    row.settings.heap_bytes = (int64_t)heap_bytes;
    label(&row.settings);
    for (size_t i = 0; i < tries->count; i++) {
        const esc_settings *earlier = &tries->at[i].row.settings;
        if (earlier->gc == row.settings.gc && strcmp(earlier->sizes, row.settings.sizes) == 0) return;
    }
    tries->is_full |= tries->count == MAX_TRIES;
    if (tries->is_full || (!is_users && heap_bytes > most_bytes)) return;
    tries->at[tries->count] = (try){row};
    if (run_try(runner, t, &tries->at[tries->count], "trying", &err))
        tries->count++;
    else if (is_users && *err.message)
        tries->refusal = err;
}

static void try_sizes(esc_runner *runner, tuning *t, esc_row row, uint64_t least_bytes, size_t first_multiple) {
    const esc_settings *settings = &row.settings;
    if (settings->given.heap_bytes) {
        double times_least = settings->heap_times * (double)t->gen_least_bytes;
        try_size(runner, t, row, times_least > 0 ? (uint64_t)times_least : (uint64_t)settings->heap_bytes);
        return;
    }
    for (size_t i = first_multiple; i < ESC_COUNT(multiples); i += 1 + (first_multiple > 0))
        try_size(runner, t, row, esc_least_round((double)least_bytes * multiples[i]));
    if ((double)least_bytes * multiples[ESC_COUNT(multiples) - 1] < ROOMY_HEAP_BYTES)
        try_size(runner, t, row, ROOMY_HEAP_BYTES);
}

static bool has_met(const tuning *t, size_t from) {
    for (size_t i = from; i < t->tries->count; i++)
        if (meets(t, &t->tries->at[i])) return true;
    return false;
}

/* A collector whose usual settings miss the budget at every size gets a second chance with a tighter one. */
static void try_collector(esc_runner *runner, const esc_warm *warm, uint64_t least_bytes, void *context) {
    tuning *t = context;
    bool is_gen = strcmp(t->gc, "gen") == 0, has_aim = strcmp(t->gc, "incremental") == 0;
    if (is_gen) t->gen_least_bytes = least_bytes;
    for (const esc_row *given = t->rows; given < t->rows + t->count; given++) {
        if (given->settings.gc != t->gc) continue;
        esc_row row = {given->subject,
                       given->settings,
                       given->switches,
                       .awaits_collections = true,
                       .is_ours_alone = true,
                       .warm = warm,
                       .patience_ns = TRY_PATIENCE_NS};
        esc_settings *settings = &row.settings;
        bool chooses_aim = has_aim && !settings->given.max_pause_ns;
        if (chooses_aim) settings->max_pause_ns = MIN(MAX(t->budget_ns / 2, LEAST_AIM_NS), MOST_AIM_NS);
        settings->given.max_pause_ns = has_aim;
        size_t first = t->tries->count;
        try_sizes(runner, t, row, least_bytes, 0);
        if (has_met(t, first)) continue;
        if (chooses_aim) {
            settings->max_pause_ns = MAX(settings->max_pause_ns / 4, LEAST_AIM_NS);
        } else if (is_gen && !settings->given.nursery_bytes && !settings->given.heap_bytes) {
            double bytes = fmin((double)t->budget_ns / NS_FOR_NURSERY_BYTE, (double)least_bytes / 8);
            settings->nursery_bytes = (int64_t)esc_least_round(fmax(bytes, LEAST_NURSERY_BYTES));
            settings->given.nursery_bytes = true;
        }
        try_sizes(runner, t, row, least_bytes, 1);
    }
}

static try *smallest_that_meets(const tuning *t) {
    try *best = NULL;
    for (try *tried = t->tries->at; tried < t->tries->at + t->tries->count; tried++)
        if (meets(t, tried) && (!best || tried->row.settings.heap_bytes < best->row.settings.heap_bytes)) best = tried;
    return best;
}

/* A close call is run several times, and stands by its worst. */
static const try *confirm(esc_runner *runner, tuning *t) {
    /* Under Boehm a fork inherits the scattered blocks of a roomy heap, so that its running out proves nothing. */
    for (try *tried = t->tries->at; tried < t->tries->at + t->tries->count; tried++) {
        tried->row.warm = NULL;
        if (!tried->has_finished && strncmp(tried->row.settings.gc, "boehm", strlen("boehm")) == 0)
            tried->fresh_runs += run_try(runner, t, tried, "trying afresh", &(esc_error){""});
    }
    for (try *best; (best = smallest_that_meets(t)); best->fresh_runs++) {
        bool is_close = best->tail_pause_ms > close_call * esc_ms(t->budget_ns);
        if (best->fresh_runs >= (is_close ? CLOSE_CALL_RUNS : 1)) return best;
        best->row.patience_ns = 0;
        best->row.budget_ns = CONFIRMING_NS;
        if (!run_try(runner, t, best, "confirming", &(esc_error){""})) break;
    }
    return NULL;
}

static void add_flag(esc_choice *choice, esc_arena *memory, const char *flag, const char *value) {
    ESC_PUSH(memory, choice->flags, flag);
    ESC_PUSH(memory, choice->flags, esc_arena_format(memory, "%s", value));
}

static void write_flags(const esc_options *options, const esc_settings *chosen, esc_choice *choice, esc_arena *memory) {
    if (options->choices.given.model) add_flag(choice, memory, "--model", chosen->model);
    if (options->choices.given.tier) add_flag(choice, memory, "--tier", esc_tier_names[chosen->tier]);
    add_flag(choice, memory, "--gc", chosen->gc);
    add_flag(choice, memory, "--heap", esc_size_text((uint64_t)chosen->heap_bytes).text);
    if (chosen->given.nursery_bytes)
        add_flag(choice, memory, "--nursery", esc_size_text((uint64_t)chosen->nursery_bytes).text);
    if (chosen->given.max_pause_ns) add_flag(choice, memory, "--max-pause", esc_time_text(chosen->max_pause_ns).text);
    if (chosen->given.tenure) add_flag(choice, memory, "--tenure", esc_arena_format(memory, "%d", (int)chosen->tenure));
}

static const char *remark_on(const tuning *t, const esc_row_summary *survey, bool has_choice, esc_arena *memory) {
    const try *best = NULL;
    for (const try *tried = t->tries->at; tried < t->tries->at + t->tries->count; tried++)
        if (best ? tried->tail_pause_ms < best->tail_pause_ms : !isnan(tried->tail_pause_ms)) best = tried;
    if (!has_choice && !best) return "no size that was tried both ran and showed its pauses";
    if (!has_choice)
        return esc_arena_format(
            memory, "nothing meets the budget of %s; the shortest p99.9 pause was %s, under %s with %s",
            esc_time_text(t->budget_ns).text, esc_text_figure(best->tail_pause_ms, ESC_UNIT_MS).text,
            best->row.settings.gc, best->row.settings.sizes);
    if (survey->bytes_per_op == 0)
        return "its operations allocate nothing, so it never collects, and any heap that holds it will do";
    return survey->is_unsettled ? "its live bytes had not quite settled, so a longer run may need a larger heap" : NULL;
}

static void try_collectors(esc_runner *runner, tuning *t, const esc_row_summary *survey, esc_choice *choice,
                           esc_arena *memory) {
    bool wants_gen = false;
    for (size_t i = 0; i < t->count; i++) wants_gen |= t->rows[i].settings.heap_times > 0;
    for (const char *const *gc = esc_collector_names; *gc && !esc_runner_is_stopped(); gc++) {
        const esc_row *row = NULL; /* with the smallest nursery */
        int64_t largest_bytes = 0;
        for (const esc_row *other = t->rows; other < t->rows + t->count; other++)
            if (other->settings.gc == *gc && (!row || other->settings.nursery_bytes < row->settings.nursery_bytes))
                row = other;
        for (size_t i = 0; i < t->count; i++) largest_bytes = MAX(largest_bytes, t->rows[i].settings.heap_bytes);
        bool is_gen = gc == esc_collector_names;
        if (!row && !(is_gen && wants_gen)) continue;
        esc_row base = row ? *row : *t->rows;
        t->gc = base.settings.gc = *gc;
        base.settings.heap_bytes = largest_bytes; /* a fork can only shrink its heap */
        uint64_t least_bytes = esc_least_find(runner, &base, survey, try_collector, t);
        if (is_gen) t->gen_least_bytes = least_bytes;
        ESC_PUSH(memory, choice->least_heaps, (esc_least_heap){*gc, least_bytes});
    }
}

static esc_status tune(esc_runner *runner, const esc_options *options, tuning *t, esc_run *run, esc_error *err) {
    const esc_row *first = t->rows;
    esc_choice choice = {first->subject->name, first->subject->params, first->settings.model,
                         esc_tier_names[first->settings.tier], esc_ms(t->budget_ns)};
    esc_row_summary survey;
    esc_error why_none;
    char *surveyed = NULL;
    esc_status status = esc_least_survey(runner, first, &survey, &surveyed, &why_none, err);
    if (!surveyed) return status;
    if (*why_none.message) {
        choice.note = esc_arena_format(&run->memory, "%s", why_none.message);
        esc_runner_keep(runner, surveyed);
        for (const esc_row *row = first; row < first + t->count; row++)
            if (row == first || row->settings.gc != row[-1].settings.gc)
                ESC_PUSH(&run->memory, choice.least_heaps, (esc_least_heap){row->settings.gc});
    } else {
        try_collectors(runner, t, &survey, &choice, &run->memory);
        const try *chosen = confirm(runner, t);
        if (chosen) write_flags(options, &chosen->row.settings, &choice, &run->memory);
        choice.note = remark_on(t, &survey, chosen, &run->memory);
    }
    free(surveyed);
    for (size_t i = 0; i < t->tries->count; i++) esc_runner_keep(runner, t->tries->texts + t->tries->at[i].text_offset);
    if (t->tries->is_full)
        return esc_fail(err, ESC_E_INPUT, "that makes too many rows to tune one case; give shorter lists");
    if (*t->tries->refusal.message) return esc_fail(err, ESC_E_INPUT, "%s", t->tries->refusal.message);
    if (!esc_runner_is_stopped()) ESC_PUSH(&run->memory, run->choices, choice);
    return ESC_OK;
}

static bool are_tuned_together(const esc_row *a, const esc_row *b) {
    return a->subject == b->subject && a->settings.model == b->settings.model && a->settings.tier == b->settings.tier;
}

esc_status esc_tuning_work(esc_runner *runner, esc_matrix *matrix, esc_run *run, esc_error *err) {
    for (esc_row *row = matrix->rows; row < matrix->rows + matrix->count; row++) {
        if (strcmp(row->settings.gc, "none") == 0)
            return esc_fail(err, ESC_E_INPUT, "--gc none frees nothing, so it has no least heap to tune from");
        row->settings.given.heap_bytes = matrix->options->choices.given.heap; /* a case's own is what is to be tuned */
    }
    esc_status status = ESC_OK;
    for (size_t first = 0, end = 0; status == ESC_OK && end < matrix->count && !esc_runner_is_stopped(); first = end) {
        while (end < matrix->count && are_tuned_together(&matrix->rows[first], &matrix->rows[end])) end++;
        tuning t = {matrix->rows + first, end - first, .budget_ns = matrix->options->heap.budget_ns,
                    .tries = esc_checked(esc_pages_map_shared(sizeof(ledger)))};
        status = tune(runner, matrix->options, &t, run, err);
        esc_pages_unmap(t.tries, sizeof(ledger));
    }
    return status;
}
