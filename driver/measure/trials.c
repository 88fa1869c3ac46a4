/* driver/measure/trials.c: each trial is a fork of the warmed process. It makes its changes, optimises the code again
 * from the same profiles, runs a few operations, and counts what they allocate.
 *
 * A first trial changes nothing, and is the control. Every fork starts from the same state, so a change has helped if
 * its operations return what the control's did, and both the site and the whole case allocate less. If it has not, the
 * trial tells what stands in the site's way now, and the next one changes that too:
 *
 *     inline draw                 the Point is now passed to `clip`
 *     inline draw, inline clip    0 B: a fix */
#include "driver/measure/trials.h"

#include "base/arena.h"
#include "report/document.h"
#include "report/text.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_CHAIN = 4,
    MAX_FIX_TRIALS = 24,
    MAX_DOUBT_TRIALS = 8,
    MAX_OP_NS = 50000000,   /* trials are interpreted, and take some twenty times as long */
    TRIAL_CPU_SECONDS = 10, /* for one; once they have taken as much together, no search goes on */
};

typedef struct {
    esc_trial_change at[MAX_CHAIN];
    size_t count;
} chain;

typedef struct {
    uint64_t bytes;           /* of its allocation, wherever that goes now */
    uint64_t unchanged_bytes; /* that still go the same way */
    esc_trial_change next;
} site_outcome;

/* It lies in memory that the fork shares. */
typedef struct {
    bool has_finished;
    uint64_t bytes, digest; /* of all the operations, and of their results */
    site_outcome sites[];
} outcome;

typedef struct {
    chain changes;
    const outcome *outcome;
} trial;

typedef struct {
    const esc_trial_case *subject;
    const esc_site_report *sites;
    size_t site_count;
    double measured_bytes; /* an operation */
    const outcome *control;
    ESC_LIST(trial) trials;
    bool ran_out;
    esc_arena memory;
} search;

/* ---- One trial ---- */

/* Another release has another library, and types with other names. There, a site is known by its line and its kind. */
static bool is_same_site(const esc_site_report *a, const esc_site_report *b, bool is_same_program) {
    if (a->user_place.line != b->user_place.line) return false;
    if (!is_same_program) return strcmp(a->what, b->what) == 0;
    return a->place.line == b->place.line && strcmp(a->place.file, b->place.file) == 0 && strcmp(a->type, b->type) == 0;
}

static bool ends_alike(const esc_site_report *a, const esc_site_report *b) {
    if (!a->path_count || !b->path_count || strcmp(a->reason_code, b->reason_code) != 0) return false;
    return a->path[a->path_count - 1].place.line == b->path[b->path_count - 1].place.line;
}

/* Whether a site of the trial is one that the case had anyway, for another of the same factory's reasons. */
static bool is_sibling(const search *s, const esc_site_report *site, size_t of) {
    for (size_t i = 0; i < s->site_count; i++)
        if (is_same_site(site, &s->sites[i], true) && ends_alike(site, &s->sites[i]))
            return !ends_alike(site, &s->sites[of]);
    return false;
}

static void follow_sites(const search *s, esc_function *run, outcome *out) {
    size_t count;
    const esc_site_report *now = esc_vm_sites(run, &count);
    for (size_t i = 0; i < s->site_count; i++) {
        uint64_t most_bytes = 0;
        for (const esc_site_report *site = now; site < now + count; site++) {
            if (!is_same_site(site, &s->sites[i], run == s->subject->run)) continue;
            out->sites[i].bytes += site->bytes;
            if (ends_alike(site, &s->sites[i])) out->sites[i].unchanged_bytes += site->bytes;
            if (!site->change_count || site->bytes <= most_bytes || is_sibling(s, site, i)) continue;
            most_bytes = site->bytes;
            out->sites[i].next = site->changes[site->change_count - 1];
        }
    }
}

static void be_trial(const search *s, const esc_trial_change *changes, size_t count, const char *model, outcome *out) {
    const esc_trial_case *subject = s->subject;
    esc_vm *vm = subject->vm;
    esc_function *run = subject->run;
    if (model && !subject->restart(subject->context, model, &vm, &run)) return;
    if (!model) esc_vm_make_changes(vm, changes, count);
    esc_vm_reset_sites(vm);
    uint64_t before = esc_heap_measure(esc_vm_heap(vm)).allocated_bytes;
    for (uint64_t op = 0; op < subject->ops; op++) {
        esc_contents result;
        if (!subject->operate(subject->context, &result)) return;
        uint64_t bits;
        memcpy(&bits, &result.number, sizeof bits);
        out->digest =
            out->digest * UINT64_C(0x100000001b3) + (result.kind == ESC_IS_FLOAT ? bits : (uint64_t)result.integer);
    }
    out->bytes = esc_heap_measure(esc_vm_heap(vm)).allocated_bytes - before;
    follow_sites(s, run, out);
    out->has_finished = true;
}

/* A trial that traps, crashes or runs on without end has not finished, and shows nothing. */
static const outcome *run_trial(search *s, const esc_trial_change *changes, size_t count, const char *model) {
    size_t bytes = sizeof(outcome) + s->site_count * sizeof(site_outcome);
    void *shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    esc_checked(shared == MAP_FAILED ? NULL : shared);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setrlimit(RLIMIT_CPU, &(struct rlimit){TRIAL_CPU_SECONDS, TRIAL_CPU_SECONDS});
        be_trial(s, changes, count, model, shared);
        _exit(0);
    }
    if (child > 0) waitpid(child, NULL, 0);
    const outcome *out = esc_arena_copy(&s->memory, shared, bytes);
    munmap(shared, bytes);
    return out;
}

static bool is_out_of_time(void) {
    struct rusage usage;
    return getrusage(RUSAGE_CHILDREN, &usage) == 0 && usage.ru_utime.tv_sec >= TRIAL_CPU_SECONDS;
}

static bool is_sound(const search *s, const outcome *out) {
    return out && out->has_finished && out->digest == s->control->digest;
}

static double bytes_per_op(const search *s, const outcome *out) { return (double)out->bytes / (double)s->subject->ops; }

static bool saves_bytes(const search *s, const outcome *out) {
    return out->bytes < s->control->bytes && bytes_per_op(s, out) < s->measured_bytes;
}

/* ---- Fixes ---- */

static bool has_change(const chain *changes, esc_trial_change change) {
    for (const esc_trial_change *other = changes->at; other < changes->at + changes->count; other++)
        if (other->kind == change.kind && other->function == change.function && other->ins == change.ins &&
            other->amount == change.amount)
            return true;
    return false;
}

/* Sites often share an obstacle, so no chain is tried twice. NULL once the trials are used up. */
static const outcome *try_chain(search *s, const chain *changes) {
    for (const trial *known = s->trials.at; known < s->trials.at + s->trials.count; known++) {
        size_t shared = 0;
        while (shared < changes->count && has_change(&known->changes, changes->at[shared])) shared++;
        if (shared == changes->count && shared == known->changes.count) return known->outcome;
    }
    s->ran_out = s->trials.count == MAX_FIX_TRIALS || is_out_of_time();
    if (s->ran_out) return NULL;
    const outcome *out = run_trial(s, changes->at, changes->count, NULL);
    ESC_PUSH(&s->memory, s->trials, (trial){*changes, out});
    return out;
}

/* After those that leave no more bytes. Two chains may have been shortened to the same one. */
static void add_fix(json_t *fixes, esc_advice fix, double bytes) {
    size_t at = 0;
    for (; at < json_array_size(fixes) && esc_json_number_at(json_array_get(fixes, at), "bytes_per_op") <= bytes; at++)
        if (strcmp(esc_json_string_at(json_array_get(fixes, at), "text"), fix.text) == 0) return;
    json_array_insert_new(fixes, at,
                          json_pack("{ss so sb so}", "kind", fix.kind, "text", esc_text_json(fix.text), "tried", true,
                                    "bytes_per_op", esc_json_exact(bytes)));
}

static esc_advice describe_chain(search *s, const chain *changes) {
    esc_advice all = esc_vm_describe_change(s->subject->vm, &changes->at[0]);
    for (size_t i = 1; i < changes->count; i++) {
        esc_advice next = esc_vm_describe_change(s->subject->vm, &changes->at[i]);
        all = (esc_advice){esc_arena_format(&s->memory, "%s+%s", all.kind, next.kind),
                           esc_arena_format(&s->memory, "%s; and %s", all.text, next.text)};
    }
    return all;
}

static bool helps(const search *s, size_t site, const outcome *out) {
    if (!is_sound(s, out) || !saves_bytes(s, out)) return false;
    const site_outcome *after = &out->sites[site], *before = &s->control->sites[site];
    return after->bytes < before->bytes &&
           (!before->unchanged_bytes || after->unchanged_bytes < before->unchanged_bytes);
}

/* The last change may have made an earlier one needless. */
static const outcome *shorten_chain(search *s, size_t site, chain *changes, const outcome *best) {
    for (size_t left_out = changes->count - 1; left_out-- > 0;) {
        chain shorter = {0};
        for (size_t i = 0; i < changes->count; i++)
            if (i != left_out) shorter.at[shorter.count++] = changes->at[i];
        const outcome *out = try_chain(s, &shorter);
        if (!helps(s, site, out) || out->bytes > best->bytes) continue;
        *changes = shorter;
        best = out;
    }
    return best;
}

static void grow_chain(search *s, size_t site, esc_trial_change change, json_t *fixes) {
    chain changes = {0};
    while (change.kind && changes.count < MAX_CHAIN && !has_change(&changes, change)) {
        changes.at[changes.count++] = change;
        const outcome *out = try_chain(s, &changes);
        if (!is_sound(s, out)) return;
        if (helps(s, site, out)) {
            out = shorten_chain(s, site, &changes, out);
            add_fix(fixes, describe_chain(s, &changes), bytes_per_op(s, out));
            return;
        }
        change = out->sites[site].next;
    }
}

static int costliest_first(const void *left, const void *right) {
    const esc_site_report *a = *(const esc_site_report *const *)left, *b = *(const esc_site_report *const *)right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes ? 1 : -1) : a < b ? -1 : 1;
}

static void try_changes(search *s, json_t *fixes) {
    const esc_site_report **order = ESC_NEW(&s->memory, const esc_site_report *, s->site_count);
    for (size_t i = 0; i < s->site_count; i++) order[i] = &s->sites[i];
    qsort(order, s->site_count, sizeof *order, costliest_first);
    for (size_t i = 0; i < s->site_count; i++) {
        size_t site = (size_t)(order[i] - s->sites);
        for (size_t k = 0; k < order[i]->change_count; k++)
            grow_chain(s, site, order[i]->changes[k], json_array_get(fixes, site));
    }
}

static void try_latest_release(search *s, json_t *fixes) {
    const char *model = esc_vm_latest_model(s->subject->vm);
    const outcome *out = model && s->measured_bytes > 0 ? run_trial(s, NULL, 0, model) : NULL;
    if (!out || !out->has_finished || !saves_bytes(s, out)) return;
    const char *text = esc_arena_format(&s->memory, "move to a newer runtime (--model %s)", model);
    for (size_t i = 0; i < s->site_count; i++)
        if (s->sites[i].bytes && out->sites[i].bytes < s->control->sites[i].bytes)
            add_fix(json_array_get(fixes, i), (esc_advice){"newer_runtime", text}, bytes_per_op(s, out));
}

/* ---- Doubts ---- */

/* Bisection: most estimates decide nothing, and one trial clears them all. */
static void find_doubts(search *s, const esc_trial_change *estimates, size_t count, int *trials_left, json_t *row) {
    if (count && is_out_of_time()) *trials_left = 0;
    if (!count || (*trials_left)-- <= 0) return;
    const outcome *out = run_trial(s, estimates, count, NULL);
    if (!is_sound(s, out) || out->bytes == s->control->bytes) return;
    if (count > 1) {
        find_doubts(s, estimates, count / 2, trials_left, row);
        find_doubts(s, estimates + count / 2, count - count / 2, trials_left, row);
        return;
    }
    /* The one that would change the most comes first. */
    if (!json_object_get(row, "doubts")) json_object_set_new(row, "doubts", json_array());
    json_t *doubts = json_object_get(row, "doubts");
    double bytes = bytes_per_op(s, out), change = fabs(bytes - s->measured_bytes);
    size_t at = 0;
    while (at < json_array_size(doubts) &&
           fabs(esc_json_number_at(json_array_get(doubts, at), "bytes_per_op") - s->measured_bytes) >= change)
        at++;
    const char *text = esc_vm_describe_change(s->subject->vm, estimates).text;
    json_array_insert_new(doubts, at,
                          json_pack("{so so}", "text", esc_text_json(text), "bytes_per_op", esc_json_exact(bytes)));
}

/* Those of the machine code come last, and would undo each other. */
static void try_estimates(search *s, const esc_trial_change *estimates, size_t count, json_t *row) {
    size_t sizes = 0;
    while (sizes < count && estimates[sizes].kind == ESC_CHANGE_SIZE) sizes++;
    int trials_left = MAX_DOUBT_TRIALS;
    find_doubts(s, estimates, sizes, &trials_left, row);
    bool has_skipped = trials_left < 0;
    trials_left = (int)(count - sizes);
    for (size_t i = sizes; i < count; i++) find_doubts(s, &estimates[i], 1, &trials_left, row);
    if (has_skipped || trials_left < 0)
        esc_json_push(row, "notes", json_string("not every estimate near a limit was tried"));
}

json_t *esc_trials_run(const esc_trial_case *subject, const esc_site_report *sites, size_t count, json_t *row) {
    search s = {subject, sites, count, esc_json_number_at(row, "bytes_per_op")};
    json_t *fixes = json_array();
    for (size_t i = 0; i < count; i++) json_array_append_new(fixes, json_array());
    size_t estimate_count;
    const esc_trial_change *estimates = esc_vm_close_estimates(subject->vm, &estimate_count);
    if (!estimate_count && s.measured_bytes == 0) return fixes;

    const char *note = "no fix or estimate was tried: an operation takes too long";
    if (esc_json_number_at(row, "ns_per_op") <= MAX_OP_NS) {
        s.control = run_trial(&s, NULL, 0, NULL);
        note = s.control->has_finished ? NULL : "no fix or estimate was tried: the case fails if it runs for longer";
    }
    if (!note) {
        try_changes(&s, fixes);
        try_latest_release(&s, fixes);
        try_estimates(&s, estimates, estimate_count, row);
        if (s.ran_out) note = "fixes were tried for the costliest sites only";
    }
    if (note) esc_json_push(row, "notes", json_string(note));
    esc_arena_release(&s.memory);
    return fixes;
}
