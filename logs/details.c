/* logs/details.c: where a log's memory and time went: its spaces, the phases of its pauses, and its CPU time. */
#include "logs/state.h"

void esc_log_tell_space(esc_log *log, esc_log_space space, int64_t bytes) {
    if (bytes < 0) return;
    log->details.next_spaces.told |= 1U << space;
    log->details.next_spaces.bytes[space] = bytes;
}

void esc_log_tell_old_space(esc_log *log, int64_t bytes, int64_t capacity_bytes) {
    esc_log_tell_space(log, ESC_SPACE_OLD, bytes);
    log->details.next_spaces.old_capacity_bytes = capacity_bytes;
}

/* Phases come in the same order in each pause, so the search starts after the last. Returns ESC_MAX_PHASES if full. */
static size_t find_phase(esc_log *log, const char *name, size_t length) {
    log_details *details = &log->details;
    for (size_t tried = 0, i = details->last_phase + 1; tried < details->phase_count; tried++, i++) {
        if (i >= details->phase_count) i = 0;
        if (details->phases[i].name_length == length && memcmp(details->phases[i].name, name, length) == 0) return i;
    }
    if (details->phase_count == ESC_MAX_PHASES) return ESC_MAX_PHASES;
    details->phases[details->phase_count] =
        (struct phase_total){esc_arena_format(&log->arena, "%.*s", (int)length, name), length, 0, ESC_UNMEASURED};
    return details->phase_count++;
}

static void add_phase(esc_log_phases *phases, struct esc_log_phase phase) {
    if (phases->count < ESC_MAX_PHASES_OF_PAUSE) phases->at[phases->count++] = phase;
}

void esc_log_tell_phase(esc_log *log, const char *name, size_t name_length, int64_t length_ns) {
    if (length_ns < 0 || length_ns > DAY_NS) return;
    size_t index = find_phase(log, name, MIN(name_length, ESC_CAUSE_BYTES));
    if (index == ESC_MAX_PHASES) return;
    log->details.last_phase = index;
    add_phase(&log->details.next_phases, (struct esc_log_phase){log->details.phases[index].name, length_ns, index});
}

void esc_details_attach(esc_log *log, esc_log_event *told) {
    log_details *details = &log->details;
    if (details->next_spaces.told) {
        details->held_spaces = details->next_spaces;
        told->spaces = &details->held_spaces;
        details->next_spaces.told = 0;
    }
    if (!details->next_phases.count) return;
    if (!told->phases) details->held_phases.count = 0;
    told->phases = &details->held_phases;
    for (size_t i = 0; i < details->next_phases.count; i++)
        add_phase(&details->held_phases, details->next_phases.at[i]);
    details->next_phases.count = 0;
}

void esc_log_amend(esc_log *log) {
    esc_details_attach(log, log->held.is_there ? &log->held.pause : &(esc_log_event){0});
}

static void count_spaces(log_details *details, const esc_log_spaces *spaces) {
    for (unsigned left = spaces->told; left; left &= left - 1) {
        int space = __builtin_ctz(left);
        struct space_total *total = &details->spaces[space];
        int64_t bytes = total->last_bytes = spaces->bytes[space];
        total->min_bytes = total->count++ ? MIN(total->min_bytes, bytes) : bytes;
        total->max_bytes = MAX(total->max_bytes, bytes);
        total->sum_bytes += (double)bytes;
    }
}

void esc_details_count(esc_log *log, const esc_log_event *told) {
    log_details *details = &log->details;
    if (told->spaces) count_spaces(details, told->spaces);
    for (size_t i = 0; told->phases && i < told->phases->count; i++) {
        struct esc_log_phase phase = told->phases->at[i];
        details->phases[phase.index].total_ns += (double)phase.length_ns;
        details->phases[phase.index].max_ns = MAX(details->phases[phase.index].max_ns, phase.length_ns);
    }
    if (told->user_ns < 0) return;
    details->cpu_ns += (double)told->user_ns + (double)told->system_ns;
    details->has_cpu = true;
}

/* Shenandoah tells the size of metaspace after its cycle, so no event follows the last. */
void esc_details_end_run(esc_log *log) {
    if (esc_clock_wants(log, log->clock.run.now_ns)) count_spaces(&log->details, &log->details.next_spaces);
    log->details.next_spaces.told = 0;
    log->details.next_phases.count = 0;
}

void esc_log_begin_ages(esc_log *log) { log->details.age_tables += esc_clock_wants(log, log->clock.run.now_ns); }

void esc_log_tell_age(esc_log *log, uint64_t age, uint64_t bytes) {
    if (age - 1 < ESC_MAX_AGE && bytes <= UINT64_C(1) << 50 && esc_clock_wants(log, log->clock.run.now_ns))
        log->details.age_bytes[age - 1] += (double)bytes;
}

void esc_log_tell_cpu(esc_log *log, int64_t start_ns, double cpu_ns) {
    if (!esc_clock_wants(log, start_ns)) return;
    log->details.cpu_ns += cpu_ns;
    log->details.has_cpu = true;
}

void esc_log_tell_processors(esc_log *log, uint64_t count) { log->details.processors = (double)count; }

static int by_cost(const void *left, const void *right) {
    const esc_phase_total *a = left, *b = right;
    return a->total_ms == b->total_ms ? strcmp(a->name, b->name) : a->total_ms < b->total_ms ? 1 : -1;
}

void esc_details_summarise(const esc_log *log, esc_log_summary *summary) {
    const log_details *details = &log->details;
    for (size_t i = 0; i < ESC_SPACES; i++) {
        struct space_total total = details->spaces[i];
        summary->spaces[i] =
            (esc_occupancy){total.count ? (double)total.min_bytes : NAN, round(total.sum_bytes / (double)total.count),
                            (double)total.max_bytes, (double)total.last_bytes, NAN};
    }
    for (const struct phase_total *phase = details->phases; phase < details->phases + details->phase_count; phase++)
        if (phase->max_ns >= 0)
            summary->phases.at[summary->phases.count++] =
                (esc_phase_total){phase->name, phase->total_ns / 1e6, esc_ms(phase->max_ns)};
    qsort(summary->phases.at, summary->phases.count, sizeof *summary->phases.at, by_cost);
    for (size_t i = 0; i < ESC_MAX_AGE && details->age_tables; i++)
        if (details->age_bytes[i])
            summary->ages.at[summary->ages.count++] =
                (esc_age_total){(double)i + 1, round(details->age_bytes[i] / details->age_tables)};
    double percent = details->cpu_ns / 1e4 / summary->pauses.elapsed_ms / details->processors;
    summary->gc_cpu_percent = details->has_cpu && isfinite(percent) ? fmin(100, fmax(0, percent)) : NAN;
}
