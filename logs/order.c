/* logs/order.c: puts the lines of a file that came newest first back in order.
 * The first lines are held back until they show which way the clock runs, and whether they name their processes.
 * Only a file that runs backwards is held whole. */
#include "logs/processes.h"

#include "base/arena.h"
#include "logs/formats/formats.h"
#include "logs/input/json.h"
#include "logs/input/prefix.h"

enum { STEPS_TO_JUDGE_BY = 200, MAX_SURVEY_BYTES = 1 << 20, MAX_REVERSED_MIB = 256, LINES_TO_BEGIN_WITH = 200 };

/* What the first lines of a file show. */
typedef struct {
    bool has_log;
    int lines, forwards, backwards;
    esc_line_facts last;
    esc_log_owner last_owner;
    int64_t births_ns[2]; /* of the latest process, and of the one before it */
    bool births_alternate, went_back;
    esc_splitting splitting;
} survey;

typedef struct held_line {
    esc_line line;
    struct held_line *previous, *next;
} held_line;

typedef struct {
    esc_processes *processes;
    enum { SURVEYING, OLDEST_FIRST, NEWEST_FIRST } order;
    survey seen;
    esc_arena arena;
    held_line *first, *last;
    size_t held_bytes;
} ordering;

static int64_t step_between(esc_line_facts from, esc_line_facts to) {
    if (from.stamp.date_ns >= 0 && to.stamp.date_ns >= 0) return to.stamp.date_ns - from.stamp.date_ns;
    if (from.stamp.uptime_ns >= 0 && to.stamp.uptime_ns >= 0) return to.stamp.uptime_ns - from.stamp.uptime_ns;
    return from.number >= 0 && to.number >= 0 ? to.number - from.number : 0;
}

/* A restart has a new birth too, but only processes that run side by side come back to an earlier one. */
static void survey_birth(survey *seen, esc_stamp stamp) {
    int64_t birth_ns = esc_birth_ns(stamp);
    if (birth_ns < 0 || esc_is_same_birth(birth_ns, seen->births_ns[0])) return;
    seen->births_alternate |= esc_is_same_birth(birth_ns, seen->births_ns[1]);
    seen->births_ns[1] = seen->births_ns[0];
    seen->births_ns[0] = birth_ns;
}

static void survey_line(survey *seen, const esc_line *line) {
    esc_log_owner owner;
    const char *text = esc_prefix_read(line, &owner);
    esc_line_facts facts;
    if (!esc_log_facts_of(text, &facts)) return;
    seen->has_log = true;
    seen->splitting.by_owner |= text != line->text || *owner.source || owner.pid >= 0;
    bool has_owner = *owner.source || owner.pid >= 0;
    if (!has_owner) survey_birth(seen, facts.stamp);
    if (facts.stamp.uptime_ns < 0 && facts.stamp.date_ns < 0 && facts.number < 0) return;
    /* Each process has its own uptime, so a step from one to another shows nothing without dates. */
    bool comparable =
        facts.stamp.date_ns >= 0 || (owner.pid == seen->last_owner.pid && owner.isolate == seen->last_owner.isolate &&
                                     strcmp(owner.source, seen->last_owner.source) == 0);
    /* A date that is corrected to and fro also makes births alternate, but then the process's own counts only rise. */
    seen->went_back |=
        seen->lines &&
        (facts.starts_run || (facts.stamp.uptime_ns >= 0 && facts.stamp.uptime_ns < seen->last.stamp.uptime_ns) ||
         (facts.is_pause && facts.number < seen->last.number));
    seen->splitting.by_birth = seen->births_alternate && seen->went_back;
    int64_t step = seen->lines++ && comparable ? step_between(seen->last, facts) : 0;
    seen->forwards += step > 0;
    seen->backwards += step < 0;
    seen->last = facts;
    seen->last_owner = owner;
}

static void hold(ordering *o, const esc_line *line) {
    held_line *held = ESC_NEW(&o->arena, held_line, 1);
    size_t source_bytes = strlen(line->source) + 1;
    *held = (held_line){*line, o->last, NULL};
    held->line.text = esc_arena_copy(&o->arena, line->text, line->length + 1);
    held->line.source = *line->source ? esc_arena_copy(&o->arena, line->source, source_bytes) : "";
    *(o->last ? &o->last->next : &o->first) = held;
    o->last = held;
    o->held_bytes += sizeof *held + line->length + source_bytes;
}

static esc_status pass_on_held(ordering *o, esc_error *err) {
    bool backwards = o->order == NEWEST_FIRST;
    esc_status status = ESC_OK;
    for (held_line *held = backwards ? o->last : o->first; held && status == ESC_OK;
         held = backwards ? held->previous : held->next)
        status = esc_processes_take(o->processes, &held->line, err);
    esc_arena_release(&o->arena);
    o->arena = (esc_arena){0};
    o->first = o->last = NULL;
    o->held_bytes = 0;
    return status;
}

/* One step back may be a restart, and one in every few lines is threads that log out of turn. */
static void judge(ordering *o) {
    o->order = o->seen.backwards > 2 * o->seen.forwards + 1 ? NEWEST_FIRST : OLDEST_FIRST;
    esc_processes_split(o->processes, o->seen.splitting);
}

__attribute__((noinline)) static esc_status take_unordered(ordering *o, const esc_line *line, esc_error *err) {
    hold(o, line);
    if (o->order == NEWEST_FIRST) {
        if (o->held_bytes >> 20 < MAX_REVERSED_MIB) return ESC_OK;
        return esc_fail(err, ESC_E_INPUT,
                        "%s runs newest first, and passes the limit of %d MiB for that; reverse it with `tac`",
                        line->file, MAX_REVERSED_MIB);
    }

    survey_line(&o->seen, line);
    if (o->seen.forwards + o->seen.backwards < STEPS_TO_JUDGE_BY && o->held_bytes < MAX_SURVEY_BYTES) return ESC_OK;
    judge(o);
    if (o->order == NEWEST_FIRST) return ESC_OK;
    if (!o->seen.has_log) o->order = SURVEYING; /* so far there was only the application's own output */
    return pass_on_held(o, err);
}

/* Every line passes through here, so the rare work is kept out of line. */
static esc_status take(void *context, const esc_line *line, esc_error *err) {
    ordering *o = context;
    return o->order == OLDEST_FIRST ? esc_processes_take(o->processes, line, err) : take_unordered(o, line, err);
}

esc_status esc_order_read(esc_input *input, esc_processes *processes, esc_error *err) {
    ordering o = {.processes = processes};
    esc_status status = esc_json_unwrap_lines(input, true, (esc_line_sink){take, &o}, err);
    if (status == ESC_OK && o.order == SURVEYING) judge(&o);
    if (status == ESC_OK) status = pass_on_held(&o, err);
    esc_arena_release(&o.arena);
    return status;
}

typedef struct {
    int64_t *beginning;
    int lines;
    bool has_strays;
} search;

static esc_status take_beginning(void *context, const esc_line *line, esc_error *err) {
    (void)err;
    search *s = context;
    esc_log_owner owner;
    esc_line_facts facts;
    if (!esc_log_facts_of(esc_prefix_read(line, &owner), &facts)) {
        s->has_strays = s->has_strays || esc_looks_like_collection(line->text) || esc_unread_runtime(line->text);
        return ESC_OK;
    }
    int64_t found[ESC_LOG_MEASURES] = {facts.stamp.date_ns, facts.stamp.uptime_ns, facts.number};
    for (size_t i = 0; i < ESC_LOG_MEASURES; i++)
        if (s->beginning[i] < 0) s->beginning[i] = found[i];
    return ++s->lines < LINES_TO_BEGIN_WITH ? ESC_OK : ESC_E_INPUT; /* which ends the reading */
}

bool esc_order_find_beginning(esc_input *input, int64_t beginning[ESC_LOG_MEASURES], bool *has_strays) {
    for (size_t i = 0; i < ESC_LOG_MEASURES; i++) beginning[i] = ESC_UNMEASURED;
    search s = {beginning, 0};
    esc_error unused;
    /* A document that fails here is left for the real reading to complain of. */
    esc_status status = esc_json_unwrap_lines(input, true, (esc_line_sink){take_beginning, &s}, &unused);
    *has_strays = s.has_strays;
    return status != ESC_OK || s.lines > 0;
}
