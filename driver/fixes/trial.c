/* driver/fixes/trial.c: every fork starts where the rounds will, so all cover the same operations. Counts decide how
 * far one goes. The fork reports through shared memory, and names a site by hashes, as its own memory ends with it. */
#include "driver/fixes/trial.h"

#include "base/clock.h"
#include "base/pages.h"
#include "base/process.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_SITES = 1 << 16,
    OPERATION_WORK = 4,    /* entering one takes as long as a few branches do, */
    BYTES_FOR_WORK = 32,   /* and allocating this much as long as one */
    WATCH_US = 50000,      /* between looks at the work of an operation that has not returned */
    MAX_CPU_SECONDS = 120, /* for machine code, whose work nothing counts */
    BATCHES = 16,
};

/* The standard error, as a share of the mean, up to which bytes that do not repeat still make a figure. */
static const double steady_error = 0.02;

/* ---- Hashes ---- */

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15); /* 2^64 over the golden ratio */
    return (hash ^ hash >> 32) + 1;
}

static uint64_t mix_text(uint64_t hash, const char *text) {
    while (*text) hash = mix(hash, (unsigned char)*text++);
    return mix(hash, 0);
}

esc_site_key esc_site_key_of(const esc_site_report *site) {
    uint64_t line = mix_text((uint64_t)site->user_place.line, site->user_place.file);
    int last_line = site->path_count ? site->path[site->path_count - 1].place.line : 0;
    return (esc_site_key){mix_text(mix_text(mix(line, (uint64_t)site->place.line), site->place.file), site->type),
                          mix_text(line, site->what), mix_text((uint64_t)last_line, site->reason_code)};
}

/* ---- The bytes of an operation in the long run ---- */

/* The least period, by the failure function of Knuth, Morris and Pratt; 0 unless the values go through it twice. */
static uint64_t period_of(const uint64_t *values, uint64_t count) {
    if (count < 2) return count;
    uint64_t *border = esc_checked(calloc(count, sizeof *border));
    for (uint64_t i = 1, length = 0; i < count; i++) {
        while (length && values[i] != values[length]) length = border[length - 1];
        length += values[i] == values[length];
        border[i] = length;
    }
    uint64_t period = count - border[count - 1];
    free(border);
    return period <= count / 2 ? period : 0;
}

static double mean_of(const uint64_t *values, uint64_t count) {
    uint64_t sum = 0;
    for (uint64_t i = 0; i < count; i++) sum += values[i];
    return (double)sum / (double)count;
}

/* By the method of batch means, which allows for operations that depend on their neighbours. */
static bool is_mean_steady(const uint64_t *values, uint64_t count) {
    uint64_t batches = esc_min(count, BATCHES);
    double mean = mean_of(values, count), squares = 0;
    for (uint64_t i = 0; i < batches; i++) {
        uint64_t from = count * i / batches, to = count * (i + 1) / batches;
        squares += pow(mean_of(values + from, to - from) - mean, 2);
    }
    return sqrt(squares / (double)(batches * (batches - 1))) <= steady_error * mean;
}

static uint64_t most_of(const uint64_t *values, uint64_t count) {
    uint64_t most = 0;
    for (uint64_t i = 0; i < count; i++) most = esc_max(most, values[i]);
    return most;
}

/* Code that was thrown away and compiled again allocated more in between, which a long run would not notice. That
 * stretch is left out, unless it has an operation that costs more than the interpreter and any later one explain. */
static void find_long_run(esc_vm *vm, const uint64_t *bytes, esc_trial *out) {
    uint64_t count = out->ops, period = out->period = period_of(bytes, count);
    size_t change_count;
    const esc_tier_change *changes = esc_vm_tier_changes(vm, &change_count);
    uint64_t last_change = change_count ? changes[change_count - 1].operation : 0;
    uint64_t unsettled = last_change - esc_min(last_change, out->first_op);
    out->has_changed_tiers = unsettled > 1; /* loops are replaced anew in the first */
    if (!period && unsettled > 1 && unsettled <= count / 2 &&
        most_of(bytes, unsettled) <= most_of(bytes + unsettled, count - unsettled) + bytes[unsettled - 2]) {
        bytes += unsettled;
        count -= unsettled;
        period = period_of(bytes, count);
    }
    out->bytes_per_op = mean_of(bytes, period ? period : count);
    out->is_steady = period || is_mean_steady(bytes, count);
}

/* ---- In the fork ---- */

static struct {
    esc_vm *vm;
    uint64_t first_branches, most_work;
    esc_trial *out;
} watched;

static uint64_t branches_so_far(void) { return esc_vm_branches(watched.vm) - watched.first_branches; }

/* The timer decides only how soon we notice. A trial that ends by itself is held to the same count. */
static void watch_work(int signal) {
    (void)signal;
    // NOLINTNEXTLINE(bugprone-signal-handler,cert-msc54-cpp,cert-sig30-c): it only reads counters
    if (branches_so_far() <= watched.most_work) return;
    watched.out->end = ESC_TRIAL_OVERWORKED;
    _exit(0);
}

static void watch(esc_vm *vm, uint64_t most_work, esc_trial *out) {
    watched.vm = vm;
    watched.first_branches = esc_vm_branches(vm);
    watched.most_work = most_work;
    watched.out = out;
    if (most_work) esc_clock_tick(watch_work, WATCH_US);
}

static uint64_t work_of(const esc_trial *out) {
    return branches_so_far() + out->ops * OPERATION_WORK + out->bytes / BYTES_FOR_WORK;
}

static void copy_sites(esc_function *run, esc_trial *out) {
    size_t count;
    const esc_site_report *sites = esc_vm_sites(run, &count);
    for (const esc_site_report *site = sites; site < sites + count && out->site_count < MAX_SITES; site++) {
        if (!site->bytes) continue;
        esc_trial_site *copy = &out->sites[out->site_count++];
        *copy = (esc_trial_site){esc_site_key_of(site), site->bytes, site->objects, .change_count = site->change_count};
        memcpy(copy->changes, site->changes, sizeof copy->changes);
    }
}

/* Fills in each operation's `bytes`. False after a trap. */
static bool count_operations(const esc_trial_case *subject, const esc_trial_plan *plan, uint64_t *bytes,
                             esc_trial *out) {
    esc_heap *heap = esc_vm_heap(subject->vm);
    uint64_t before = esc_heap_measure(heap).allocated_bytes;
    while (out->ops < plan->ops) {
        esc_contents result;
        if (!subject->operate(subject->context, &result)) return false;
        uint64_t bits, all_bytes = esc_heap_measure(heap).allocated_bytes - before;
        memcpy(&bits, &result.number, sizeof bits);
        out->digest = mix(out->digest, result.kind == ESC_IS_FLOAT ? bits : (uint64_t)result.integer);
        bytes[out->ops++] = all_bytes - out->bytes;
        out->bytes = all_bytes;
        bool is_power_of_two = !(out->ops & (out->ops - 1));
        if (plan->enough_work && is_power_of_two && 2 * work_of(out) > plan->enough_work) break;
    }
    return true;
}

static void be_trial(esc_trial_case subject, const esc_trial_plan *plan, esc_trial *out) {
    bool is_running = !plan->model || subject.restart(&subject, plan->model, plan->wants_machine_code);
    if (!plan->model && (plan->change_count || !plan->wants_machine_code))
        esc_vm_make_changes(subject.vm, plan->changes, plan->change_count, plan->wants_machine_code);
    for (out->first_op = subject.done_ops; is_running && out->first_op < plan->first_op; out->first_op++)
        is_running = subject.operate(subject.context, &(esc_contents){0});

    uint64_t *bytes = esc_checked(calloc(plan->ops, sizeof *bytes));
    if (is_running) {
        esc_vm_reset_sites(subject.vm);
        watch(subject.vm, plan->most_work, out);
        is_running = count_operations(&subject, plan, bytes, out);
        esc_clock_tick(NULL, 0);
        if (plan->most_work) watch_work(0);
    }
    if (is_running) {
        out->work = work_of(out);
        find_long_run(subject.vm, bytes, out);
        copy_sites(subject.run, out);
    }
    free(bytes);
    out->end = is_running ? ESC_TRIAL_FINISHED : ESC_TRIAL_TRAPPED;
}

const esc_trial *esc_trial_run(const esc_trial_case *subject, esc_trial_plan plan, esc_arena *memory) {
    size_t room = sizeof(esc_trial) + MAX_SITES * sizeof(esc_trial_site);
    esc_trial *shared = esc_pages_map_shared(room);
    if (!shared) return ESC_NEW(memory, esc_trial, 1);
    pid_t child = esc_process_fork(SIGKILL);
    if (child == 0) {
        esc_process_limit_cpu(MAX_CPU_SECONDS);
        be_trial(*subject, &plan, shared);
        _exit(0);
    }
    if (child > 0) esc_process_wait(child);
    const esc_trial *out = esc_arena_copy(memory, shared, sizeof *out + shared->site_count * sizeof *out->sites);
    esc_pages_unmap(shared, room);
    return out;
}
