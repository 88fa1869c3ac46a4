/* driver/fixes/trials.c: the search for fixes, and for estimates that the bytes depend on.
 *
 *     the gauge     interprets a few operations, and counts their work
 *     the survey    runs the code as it is for many more, and finds the sites and the period of the bytes
 *     the control   interprets a window of the survey's operations, with nothing changed
 *
 * A change has helped if the window's operations return what the control's did, and both the site and the whole case
 * allocate less. If it has not, its trial tells what stands in the site's way now, and the next one changes that too:
 *
 *     inline draw                 the Point is now passed to `clip`
 *     inline draw, inline clip    0 B: a fix
 *
 * The window gives a fix its figure if it is a whole number of periods. Otherwise, and for a change that rests on
 * something never happening, the fix is run for all of the survey's operations. */
#include "driver/fixes/trials.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Work is as driver/fixes/trial.h counts it. A million of it is interpreted in some tens of milliseconds. */
enum {
    MAX_CHAIN = 4,
    MAX_FIX_TRIALS = 24,
    MAX_DOUBT_TRIALS = 8,
    USUAL_WINDOW_OPS = 1024, /* a power of two, as the cycle of a case's inputs often is */
    USUAL_WINDOW_WORK = 400000,
    MAX_INTERPRETED_WORK = 4000000, /* of a window that is stretched; beyond it, machine code repays its making */
    SURVEY_OPS = 1 << 17,
    SURVEY_WORK = 64000000,
    MAX_GIVEN_OPS = 1 << 22, /* over more than these, the long run is what `run` shows */
    MAX_OP_WORK = 32000000,
    SEARCH_WORK = 320000000,   /* for the fixes, and again for the doubts */
    RUNAWAY_FACTOR = 4,        /* of the control's work, at which a changed program is given up */
    NATIVE_WARMUP_WORK = 1000, /* of an operation, from which a second warm-up is quicker with machine code */
};

/* How far a figure may be off for bytes that only the rounds came to: a share of it, or too little to be printed. */
static const double unseen_share = 0.02, unseen_least_bytes = 0.005;

typedef struct {
    esc_trial_change at[MAX_CHAIN];
    size_t count;
} chain;

typedef struct {
    chain changes;
    uint64_t ops;
    const esc_trial *trial;
} known_trial;

typedef struct {
    esc_site_key site;
    esc_advice advice;
    double bytes; /* an operation; NAN if the change helped, but we have no figure for it */
} fix;

struct esc_trials {
    const esc_trial_case *subject;
    esc_result *result;
    bool is_given; /* the survey's operations are exactly those of the rounds */
    uint64_t op_work;
    const esc_trial *survey, *control;
    ESC_LIST(known_trial) known;
    size_t searches_left;
    bool ran_out, lost_one;
    ESC_LIST(fix) fixes;
    esc_arena memory;
};

/* ---- Running and reading trials ---- */

static const esc_trial *run(esc_trials *s, esc_trial_plan plan) {
    const esc_trial *trial = esc_trial_run(s->subject, plan, &s->memory);
    s->lost_one |= trial->end == ESC_TRIAL_LOST;
    return trial;
}

static bool is_long(const esc_trials *s, uint64_t ops) {
    return ops > s->control->ops && ops * s->op_work > MAX_INTERPRETED_WORK;
}

static const esc_trial *run_changes(esc_trials *s, const esc_trial_change *changes, size_t count, uint64_t ops) {
    uint64_t most_work = ops == s->control->ops ? RUNAWAY_FACTOR * s->control->work + MAX_INTERPRETED_WORK : 0;
    return run(
        s, (esc_trial_plan){changes, count, .wants_machine_code = is_long(s, ops), .ops = ops, .most_work = most_work});
}

static bool is_sound(const esc_trial *trial, const esc_trial *control) {
    return trial && trial->end == ESC_TRIAL_FINISHED && control->end == ESC_TRIAL_FINISHED &&
           trial->digest == control->digest;
}

/* Whether the window's bytes an operation are the survey's. Code that is compiled later may do better or worse. */
static bool is_window_typical(const esc_trials *s) {
    uint64_t period = s->survey->period;
    return s->control->ops == s->survey->ops ||
           (period && !s->survey->has_changed_tiers && s->control->ops % period == 0 &&
            (!s->is_given || s->survey->ops % period == 0));
}

static bool is_plain_mean(const esc_trials *s, const esc_trial *trial) {
    return s->is_given || trial->ops < s->survey->ops;
}

static double bytes_per_op(const esc_trials *s, const esc_trial *trial) {
    return is_plain_mean(s, trial) ? (double)trial->bytes / (double)trial->ops : trial->bytes_per_op;
}

static double figure_of(const esc_trials *s, const esc_trial *trial) {
    return is_plain_mean(s, trial) || trial->is_steady ? bytes_per_op(s, trial) : NAN;
}

/* Of the sites that agree with `key` in those of its parts that are not 0. */
static uint64_t bytes_at(const esc_trial *trial, esc_site_key key) {
    uint64_t bytes = 0;
    for (const esc_trial_site *site = trial->sites; site < trial->sites + trial->site_count; site++)
        if ((!key.place || key.place == site->key.place) && (!key.kind || key.kind == site->key.kind) &&
            (!key.end || key.end == site->key.end))
            bytes += site->bytes;
    return bytes;
}

/* ---- Choosing the operations ---- */

static const esc_trial *run_survey(esc_trials *s, const esc_trial *gauge) {
    uint64_t work = s->subject->has_machine_code ? SURVEY_WORK : MAX_INTERPRETED_WORK;
    uint64_t ops = s->is_given ? s->subject->given_ops : esc_max(gauge->ops, esc_min(SURVEY_OPS, work / s->op_work));
    if (ops == gauge->ops) return gauge;
    const esc_trial *survey = run(s, (esc_trial_plan){.wants_machine_code = true, .ops = ops});
    /* The rounds stop short of filling a heap that is never collected, and so do we. */
    if (survey->end != ESC_TRIAL_TRAPPED || s->is_given) return survey;
    return run(s, (esc_trial_plan){.wants_machine_code = true, .ops = esc_max(gauge->ops, survey->ops / 2)});
}

/* Whole periods, or else enough for every site that has a change to try, as far as that can be interpreted. */
static uint64_t window_ops(const esc_trials *s, const esc_trial *gauge) {
    const esc_trial *survey = s->survey;
    uint64_t ops = gauge->ops, period = survey->period;
    for (size_t i = 0; (!period || survey->has_changed_tiers) && i < survey->site_count; i++)
        if (survey->sites[i].change_count && !bytes_at(gauge, survey->sites[i].key)) ops = survey->ops;
    if (period) ops = (ops + period - 1) / period * period;
    return esc_max(gauge->ops, esc_min(ops, esc_min(survey->ops, MAX_INTERPRETED_WORK / s->op_work)));
}

/* Returns why nothing can be tried, or NULL. */
static const char *prepare(esc_trials *s) {
    uint64_t given_ops = s->subject->given_ops;
    s->is_given = given_ops && given_ops <= MAX_GIVEN_OPS;
    const esc_trial *last =
        run(s, (esc_trial_plan){.ops = esc_min(USUAL_WINDOW_OPS, given_ops ? given_ops : SURVEY_OPS),
                                .enough_work = USUAL_WINDOW_WORK,
                                .most_work = MAX_OP_WORK});
    if (last->end == ESC_TRIAL_FINISHED) {
        s->control = last;
        s->op_work = last->work / last->ops;
        last = s->survey = run_survey(s, last);
    }
    if (last->end == ESC_TRIAL_FINISHED && window_ops(s, s->control) != s->control->ops)
        last = s->control = run(s, (esc_trial_plan){.ops = window_ops(s, s->control)});
    if (last->end == ESC_TRIAL_FINISHED) return NULL;
    s->survey = NULL;
    return last->end == ESC_TRIAL_LOST      ? "no fix or estimate was tried: a trial's process could not be run"
           : last->end == ESC_TRIAL_TRAPPED ? "no fix or estimate was tried: the case traps after its warm-up"
                                            : "no fix or estimate was tried: an operation does too much work";
}

/* ---- Fixes ---- */

static bool has_change(const chain *changes, esc_trial_change change) {
    for (const esc_trial_change *other = changes->at; other < changes->at + changes->count; other++)
        if (other->kind == change.kind && other->function == change.function && other->ins == change.ins &&
            other->amount == change.amount)
            return true;
    return false;
}

/* Sites often share an obstacle, so no chain is tried twice. NULL once the search has used up its trials. */
static const esc_trial *try_chain(esc_trials *s, const chain *changes, uint64_t ops) {
    for (const known_trial *known = s->known.at; known < s->known.at + s->known.count; known++) {
        size_t shared = 0;
        while (shared < changes->count && has_change(&known->changes, changes->at[shared])) shared++;
        if (known->ops == ops && shared == changes->count && shared == known->changes.count) return known->trial;
    }
    if (ops == s->control->ops) {
        s->ran_out = !s->searches_left;
        if (s->ran_out) return NULL;
        s->searches_left--;
    }
    const esc_trial *trial = run_changes(s, changes->at, changes->count, ops);
    ESC_PUSH(&s->memory, s->known, (known_trial){*changes, ops, trial});
    return trial;
}

static bool helps(const esc_trial *trial, const esc_trial *control, esc_site_key site) {
    if (!is_sound(trial, control) || trial->bytes >= control->bytes) return false;
    esc_site_key anywhere = {.place = site.place};
    return bytes_at(trial, anywhere) < bytes_at(control, anywhere) &&
           (!bytes_at(control, site) || bytes_at(trial, site) < bytes_at(control, site));
}

/* What stands in the site's way in a trial. The same factory's other objects have obstacles of their own. */
static esc_trial_change next_change(const esc_trials *s, const esc_trial *trial, esc_site_key site) {
    const esc_trial_site *most = NULL;
    for (const esc_trial_site *now = trial->sites; now < trial->sites + trial->site_count; now++) {
        bool is_sibling = now->key.end != site.end && bytes_at(s->survey, now->key);
        if (now->key.place == site.place && now->change_count && !is_sibling && (!most || now->bytes > most->bytes))
            most = now;
    }
    return most ? most->changes[most->change_count - 1] : (esc_trial_change){0};
}

/* The last change may have made an earlier one needless. */
static const esc_trial *shorten_chain(esc_trials *s, esc_site_key site, chain *changes, const esc_trial *best) {
    for (size_t left_out = changes->count - 1; left_out-- > 0;) {
        chain shorter = {0};
        for (size_t i = 0; i < changes->count; i++)
            if (i != left_out) shorter.at[shorter.count++] = changes->at[i];
        const esc_trial *trial = try_chain(s, &shorter, s->control->ops);
        if (!helps(trial, s->control, site) || trial->bytes > best->bytes) continue;
        *changes = shorter;
        best = trial;
    }
    return best;
}

static esc_advice describe_chain(esc_trials *s, const chain *changes) {
    esc_advice all = esc_vm_describe_change(s->subject->vm, &changes->at[0]);
    for (size_t i = 1; i < changes->count; i++) {
        esc_advice next = esc_vm_describe_change(s->subject->vm, &changes->at[i]);
        all = (esc_advice){esc_arena_format(&s->memory, "%s+%s", all.kind, next.kind),
                           esc_arena_format(&s->memory, "%s; and %s", all.text, next.text),
                           all.jvm_flags && next.jvm_flags
                               ? esc_arena_format(&s->memory, "%s %s", all.jvm_flags, next.jvm_flags)
                               : NULL};
    }
    return all;
}

/* Whether the change is right only while the case does no more than its profile has seen. */
static bool is_a_bet(const esc_trial_change *change) {
    return change->kind != ESC_CHANGE_INLINE && change->kind != ESC_CHANGE_UNMARK && change->kind != ESC_CHANGE_OUTLINE;
}

/* Whether, made by hand, it is still right when its bet is lost: the rare operations then allocate as before. */
static bool survives_losing(const esc_trial_change *change) {
    return change->kind == ESC_CHANGE_GUARD || change->kind == ESC_CHANGE_BRANCH;
}

static void offer_chain(esc_trials *s, esc_site_key site, const chain *changes, const esc_trial *trial) {
    bool has_bet = false, may_lose = true;
    for (const esc_trial_change *change = changes->at; change < changes->at + changes->count; change++) {
        has_bet |= is_a_bet(change);
        may_lose &= !is_a_bet(change) || survives_losing(change);
    }
    if (has_bet || trial->has_changed_tiers || !is_window_typical(s)) trial = try_chain(s, changes, s->survey->ops);
    bool has_lost = has_bet && may_lose && trial->end == ESC_TRIAL_TRAPPED;
    if (!has_lost && trial->ops != s->control->ops && !helps(trial, s->survey, site)) return;
    if (!has_lost && trial->end != ESC_TRIAL_FINISHED) return;
    /* Code that is optimised again can come out better than the warm-up's, with no change at all. */
    if (!has_lost && bytes_per_op(s, trial) >= bytes_per_op(s, s->survey)) return;
    ESC_PUSH(&s->memory, s->fixes, (fix){site, describe_chain(s, changes), has_lost ? NAN : figure_of(s, trial)});
}

static void grow_chain(esc_trials *s, esc_site_key site, esc_trial_change change) {
    chain changes = {0};
    while (change.kind && changes.count < MAX_CHAIN && !has_change(&changes, change)) {
        changes.at[changes.count++] = change;
        const esc_trial *trial = try_chain(s, &changes, s->control->ops);
        if (!is_sound(trial, s->control)) return;
        if (helps(trial, s->control, site)) {
            trial = shorten_chain(s, site, &changes, trial);
            offer_chain(s, site, &changes, trial);
            return;
        }
        change = next_change(s, trial, site);
    }
}

static int costliest_first(const void *left, const void *right) {
    const esc_trial_site *a = *(const esc_trial_site *const *)left, *b = *(const esc_trial_site *const *)right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes ? 1 : -1) : a < b ? -1 : 1;
}

static size_t affordable(const esc_trials *s, size_t trials) { return esc_min(trials, SEARCH_WORK / s->control->work); }

static void try_changes(esc_trials *s) {
    size_t count = s->survey->site_count;
    const esc_trial_site **order = ESC_NEW(&s->memory, const esc_trial_site *, count);
    for (size_t i = 0; i < count; i++) order[i] = &s->survey->sites[i];
    qsort(order, count, sizeof *order, costliest_first);
    s->searches_left = affordable(s, MAX_FIX_TRIALS);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < order[i]->change_count; k++) grow_chain(s, order[i]->key, order[i]->changes[k]);
}

static void try_latest_release(esc_trials *s) {
    const char *model = esc_vm_latest_model(s->subject->vm);
    /* A second runtime cannot share the collector that needs wider references, and would look better for that alone. */
    if (!model || !s->survey->bytes || esc_vm_has_wider_references(s->subject->vm)) return;
    const esc_trial *control = is_window_typical(s) ? s->control : s->survey;
    esc_trial_plan plan = {.model = model,
                           .wants_machine_code = s->op_work >= NATIVE_WARMUP_WORK || is_long(s, control->ops),
                           .first_op = control->first_op,
                           .ops = control->ops};
    const esc_trial *trial = run(s, plan);
    if (trial->end != ESC_TRIAL_FINISHED) return;
    if (trial->first_op != control->first_op) /* its warm-up was longer */
        control = run(s, (esc_trial_plan){.wants_machine_code = true, .first_op = trial->first_op, .ops = plan.ops});
    if (!is_sound(trial, control) || trial->bytes >= control->bytes) return;
    esc_advice advice = {"newer_runtime", esc_arena_format(&s->memory, "move to a newer runtime (--model %s)", model)};
    for (const esc_trial_site *site = s->survey->sites; site < s->survey->sites + s->survey->site_count; site++) {
        esc_site_key kind = {.kind = site->key.kind};
        if (bytes_at(trial, kind) < bytes_at(control, kind))
            ESC_PUSH(&s->memory, s->fixes, (fix){site->key, advice, figure_of(s, trial)});
    }
}

/* ---- Doubts ---- */

/* The one that would change the most comes first. */
static void add_doubt(esc_trials *s, const esc_trial_change *estimate, double bytes) {
    esc_doubt doubt = {esc_vm_describe_change(s->subject->vm, estimate).text, bytes};
    double now = bytes_per_op(s, s->survey);
    size_t at = ESC_PUSH(&s->result->memory, s->result->doubts, doubt);
    esc_doubt *doubts = s->result->doubts.at;
    for (; at && fabs(doubts[at - 1].bytes_per_op - now) < fabs(bytes - now); at--) doubts[at] = doubts[at - 1];
    doubts[at] = doubt;
}

/* Bisection: most estimates decide nothing, and one trial clears them all. */
static void find_doubts(esc_trials *s, const esc_trial_change *estimates, size_t count, int *trials_left) {
    if (!count || (*trials_left)-- <= 0) return;
    const esc_trial *trial = run_changes(s, estimates, count, s->control->ops);
    if (!is_sound(trial, s->control) || trial->bytes == s->control->bytes) return;
    if (count > 1) {
        find_doubts(s, estimates, count / 2, trials_left);
        find_doubts(s, estimates + count / 2, count - count / 2, trials_left);
        return;
    }
    if (!is_window_typical(s)) trial = run_changes(s, estimates, 1, s->survey->ops);
    if (trial->end == ESC_TRIAL_FINISHED) add_doubt(s, estimates, bytes_per_op(s, trial));
}

/* Those of the machine code come last, and would undo each other. */
static void try_estimates(esc_trials *s) {
    size_t count, sizes = 0;
    const esc_trial_change *estimates = esc_vm_close_estimates(s->subject->vm, &count);
    while (sizes < count && estimates[sizes].kind == ESC_CHANGE_SIZE) sizes++;
    int trials_left = (int)affordable(s, MAX_DOUBT_TRIALS);
    find_doubts(s, estimates, sizes, &trials_left);
    bool has_skipped = trials_left < 0;
    trials_left = (int)affordable(s, count - sizes);
    for (size_t i = sizes; i < count; i++) find_doubts(s, &estimates[i], 1, &trials_left);
    if (has_skipped || trials_left < 0) esc_result_note(s->result, "not every estimate near a limit was tried");
}

esc_trials *esc_trials_run(const esc_trial_case *subject, esc_result *result) {
    esc_trials *s = esc_checked(calloc(1, sizeof *s));
    *s = (esc_trials){subject, result};
    const char *note = prepare(s);
    if (!note) {
        try_changes(s);
        try_latest_release(s);
        try_estimates(s);
        if (s->ran_out) note = "fixes were tried for the costliest sites only";
        if (s->lost_one) note = "not every fix and estimate was tried: a trial's process could not be run";
    }
    if (note) esc_result_note(result, "%s", note);
    s->subject = NULL;
    return s;
}

/* ---- The fixes of the rounds' sites ---- */

/* After those that leave no more bytes, and last if it has no figure. Two chains may have been shortened to one. */
static void add_fix(esc_fixes *fixes, esc_advice advice, double bytes, esc_arena *memory) {
    for (size_t i = 0; i < fixes->count; i++)
        if (strcmp(fixes->at[i].advice.text, advice.text) == 0) return;
    esc_fix added = {advice, !isnan(bytes), bytes, isnan(bytes) ? NULL : "model"};
    size_t at = ESC_PUSH(memory, *fixes, added);
    for (; at && added.was_tried && !(fixes->at[at - 1].bytes_per_op <= bytes); at--) fixes->at[at] = fixes->at[at - 1];
    fixes->at[at] = added;
}

void esc_trials_add_fixes(const esc_trials *trials, esc_result *result) {
    /* The rounds may have gone on for longer than any trial, and come to bytes that no figure has in it. */
    double unseen_bytes = 0;
    for (size_t i = 0; trials->survey && i < result->sites.count; i++)
        if (!bytes_at(trials->survey, (esc_site_key){.place = esc_site_key_of(&result->sites.at[i].report).place}))
            unseen_bytes += result->sites.at[i].bytes_per_op;

    for (size_t i = 0; i < result->sites.count; i++) {
        esc_result_site *site = &result->sites.at[i];
        esc_site_key key = esc_site_key_of(&site->report);
        for (const fix *found = trials->fixes.at; found < trials->fixes.at + trials->fixes.count; found++) {
            if (!site->report.bytes || found->site.place != key.place || found->site.end != key.end) continue;
            bool is_off = unseen_bytes > fmax(unseen_least_bytes, unseen_share * found->bytes);
            add_fix(&site->fixes, found->advice, is_off ? NAN : found->bytes, &result->memory);
        }
    }
}

void esc_trials_free(esc_trials *trials) {
    if (trials) esc_arena_release(&trials->memory);
    free(trials);
}
