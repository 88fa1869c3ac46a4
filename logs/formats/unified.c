/* logs/formats/unified.c: the JDK's unified log (-Xlog:gc), which is also Escapement's own.
 *
 *     [0.151s][info][gc] GC(0) Pause Young (Allocation Failure) 6M->2M(23M) 5.912ms
 *
 * Any decorators may be missing, and a container may have put more before them. A pause is stamped with its end. */
#include "logs/formats/hotspot.h"

enum { KEPT_LABELS = 8 };

/* A log has few different labels, and comparing one is much quicker than reading it again. */
typedef struct {
    char text[ESC_CAUSE_BYTES], cause[ESC_CAUSE_BYTES];
    size_t length; /* of the text; 0 if it is not kept */
    esc_gc_kind kind;
    unsigned signs;
    bool starts_cycle;
} pause_label;

typedef struct {
    pause_label labels[KEPT_LABELS];
    size_t current_label, labels_read;
    uint64_t last_id;         /* of the latest pause */
    bool decorated;           /* so a pause quoted in the middle of other text is not the runtime's own */
    bool cpu_times_due;       /* the next "User=" line is about the held pause, not about a concurrent phase */
    bool has_phases;          /* so the length of a whole cycle would count its concurrent time twice */
    unsigned signs;           /* of the next pause */
    uint64_t fullest_percent; /* of ZGC's heap; above 100 once the log has stated the limit */
    bool in_pause, announces_pauses, has_collector;
    bool cycle_is_due; /* G1 has started one, and it has not shown its number yet */
    bool awaits_end;   /* of a log of our own */
    uint64_t begun_id;
    int64_t region_bytes, eden_bytes;
    bool in_z_generation; /* the rows are of one generation's table, not of the whole heap's */
    struct {
        bool known, exact;
        uint64_t id;
        esc_gc_event event;
    } ahead; /* what earlier lines told of a pause */
    struct {
        int64_t start_bytes, end_bytes, last_end_bytes, last_ns, marked_ns;
    } z_cycle;
    struct {
        bool is_whole;
        uint64_t id;
        int64_t bytes;
    } z_live;
    struct {
        uint64_t id;
        double bytes; /* 0 once it has been used */
    } garbage;        /* what Shenandoah's marking found */
} unified_state;

/* Finds "GC(n) ", and leaves *message after it. */
static const char *find_collection(const char *line, uint64_t *id, const char **message) {
    for (const char *at = line; (at = strchr(at, 'G')); at++) {
        const char *p = at;
        if (!esc_scan_text(&p, "GC(") || !esc_scan_integer(&p, id) || *p++ != ')') continue;
        esc_scan_spaces(&p);
        *message = p;
        return at;
    }
    return NULL;
}

static esc_stamp read_decorators(const char *at, const char *end, bool wants_date) {
    enum { LEAST_EPOCH_S = 1000000000 }; /* tells timemillis from uptimemillis */
    esc_stamp stamp = ESC_NO_STAMP;
    const char *date = NULL;
    bool in_ms = false;
    while (at < end && (*at == '[' || (at = memchr(at, '[', (size_t)(end - at))))) {
        const char *field = ++at;
        esc_decimal value;
        if (!esc_scan_decimal(&at, &value)) continue;
        if (esc_scan_text(&at, "s")) {
            stamp.uptime_ns = esc_decimal_ns(value, ESC_NS_PER_S);
            break;
        }
        if (esc_scan_text(&at, "ms")) {
            in_ms = value.whole / 1000 < LEAST_EPOCH_S;
            *(in_ms ? &stamp.uptime_ns : &stamp.date_ns) = esc_decimal_ns(value, ESC_NS_PER_MS);
        } else if (!in_ms &&
                   esc_scan_text(&at, "ns")) { /* it may be timenanos, which counts from the machine's start */
            stamp.uptime_ns = esc_decimal_ns(value, 1);
        } else if (*at == '-') {
            date = field;
        }
    }
    if (date && (stamp.uptime_ns < 0 || wants_date)) esc_scan_date(&date, &stamp.date_ns);
    return stamp;
}

/* The name and its bracketed remarks end at the first number outside brackets. */
static const char *skip_label(const char *at) {
    for (;;) {
        while (*at == ' ' || (unsigned char)((*at | 0x20) - 'a') < 26) at++;
        if (*at != '(' || esc_is_digit(at[1])) return at;
        at = strchrnul(at, ')');
        while (*at == ')') at++;
    }
}

/* "Young (Normal) (G1 Evacuation Pause)" has the cause "Normal, G1 Evacuation Pause"; other pauses keep their name. */
static void read_label(const char *at, const char *end, bool is_ours, pause_label *label) {
    const char *name = at;
    label->length = esc_is_digit(*end) && (size_t)(end - at) <= sizeof label->text ? (size_t)(end - at) : 0;
    memcpy(label->text, at, label->length);
    /* A slice has a name only for other viewers. Release 0.1.0 wrote the shorter one. */
    if (is_ours && !esc_scan_text(&at, "Initial Mark")) esc_scan_text(&at, "Init Mark");
    label->kind = esc_scan_text(&at, "Young") || esc_starts_with(at, "Mixed") ? ESC_GC_YOUNG
                  : esc_scan_text(&at, "Full")                                ? ESC_GC_FULL
                                                                              : ESC_GC_STEP;
    while (end > at && end[-1] == ' ') end--;
    bool unwrapped = at > name && end > at && end[-1] == ')' && esc_scan_text(&at, " (");
    char *to = label->cause;
    while (at < end - unwrapped && to + sizeof ", " <= label->cause + sizeof label->cause)
        if (unwrapped && esc_scan_text(&at, ") ("))
            to = stpcpy(to, ", ");
        else
            *to++ = *at++;
    *to = '\0';
    label->signs = esc_hotspot_signs(label->cause);
    label->starts_cycle = esc_find(label->cause, "Concurrent Start") || esc_starts_with(name, "Initial Mark (G1");
}

static bool scan_figures(const char **at, esc_sizes *sizes, int64_t *pause_ns) {
    if (esc_scan_sizes(at, sizes)) esc_scan_spaces(at);
    if (**at == '(') { /* early releases repeat the start and end times */
        *at = strchrnul(*at, ')');
        esc_scan_text(at, ") ");
    }
    if (!esc_scan_time(at, ESC_NS_PER_MS, pause_ns)) return false;
    esc_scan_spaces(at);
    return esc_scan_text(at, "ms");
}

static void add_pause(esc_log *log, unified_state *state, uint64_t id, int64_t end_ns, int64_t pause_ns,
                      esc_sizes sizes) {
    const pause_label *label = &state->labels[state->current_label];
    esc_gc_kind kind = label->kind;
    const esc_log_event *held = esc_log_held_pause(log);
    /* Older collectors log a full collection inside the young one that led to it: one pause, as long as the outer. */
    if (held && held->event.kind == ESC_GC_FULL && kind == ESC_GC_YOUNG && id + 1 == state->last_id) {
        kind = ESC_GC_FULL;
        state->signs |= held->signs;
        esc_log_drop_held_pause(log);
    } else if (held && kind == ESC_GC_STEP && strcmp(held->event.cause, "CMS Final Remark") == 0 &&
               esc_starts_with(label->cause, "Remark")) { /* CMS may begin its remark with a young collection */
        esc_log_drop_held_pause(log);
    }
    esc_log_account_for(log, id, kind != ESC_GC_STEP);
    state->cycle_is_due = label->starts_cycle || (state->cycle_is_due && kind != ESC_GC_STEP);
    if (kind == ESC_GC_YOUNG) esc_log_take_turn(log, id, id + 1);
    int64_t start_ns = end_ns < 0 ? ESC_UNMEASURED : MAX(0, end_ns - pause_ns);
    esc_log_event *pause = esc_log_pause(log, kind, label->cause, start_ns, pause_ns, sizes);
    if (!pause) return;
    pause->signs = label->signs | state->signs;
    if (kind == ESC_GC_FULL) esc_hotspot_mark_fallback(log, pause);
    state->signs = 0;
    state->cpu_times_due = true;
    esc_gc_event *event = &pause->event;
    const esc_gc_event *told = state->ahead.known && state->ahead.id == id ? &state->ahead.event : NULL;
    if (told && (state->ahead.exact || kind == ESC_GC_YOUNG)) event->promoted_bytes = told->promoted_bytes;
    if (told && state->ahead.exact) {
        pause->signs |= ESC_SIGN_SNUG;
        if (end_ns >= 0 && llabs(told->start_ns - start_ns) <= ESC_NS_PER_MS) event->start_ns = told->start_ns;
        event->before_bytes = told->before_bytes;
        event->after_bytes = told->after_bytes;
        event->young_before_bytes = told->young_before_bytes;
        event->survived_bytes = told->survived_bytes;
    }
    state->ahead.known = state->ahead.exact = false;
    state->last_id = id;
}

static int64_t scan_named_size(const char **at, const char *name) {
    int64_t bytes;
    return esc_scan_text(at, name) && esc_scan_size(at, &bytes) ? bytes : ESC_UNMEASURED;
}

/* Our own "Start 100207155ns Before 8388608B ...": see gc/log.h. */
static void read_exact(unified_state *state, uint64_t id, const char *at) {
    esc_gc_event *event = &state->ahead.event;
    if (!esc_scan_text(&at, "Start ") || !esc_scan_time(&at, 1, &event->start_ns) || !esc_scan_text(&at, "ns")) return;
    event->before_bytes = scan_named_size(&at, " Before ");
    event->after_bytes = scan_named_size(&at, " After ");
    event->young_before_bytes = scan_named_size(&at, " Young ");
    event->survived_bytes = scan_named_size(&at, " Survived ");
    event->promoted_bytes = scan_named_size(&at, " Promoted ");
    state->ahead.known = state->ahead.exact = true;
    state->ahead.id = id;
}

/* Our own "Elapsed 250113096ns Allocated 12582912B". */
static void read_exact_end(esc_log *log, unified_state *state, const char *at) {
    int64_t elapsed_ns, bytes;
    state->awaits_end |= esc_starts_with(at, "Pauses are written as by a JDK");
    if (!esc_scan_text(&at, "Elapsed ") || !esc_scan_time(&at, 1, &elapsed_ns) ||
        (bytes = scan_named_size(&at, "ns Allocated ")) < 0)
        return;
    state->awaits_end = false;
    esc_log_allocated(log, 0, esc_log_tick(log, (esc_stamp){elapsed_ns, ESC_UNMEASURED}), bytes);
}

/* ---- Spaces and phases ---- */

/* By how much the old generation grew. Our own log has told that exactly. */
static void note_promotion(unified_state *state, uint64_t id, esc_sizes old) {
    if (state->ahead.exact && state->ahead.id == id) return;
    state->ahead.known = true;
    state->ahead.exact = false;
    state->ahead.id = id;
    state->ahead.event.promoted_bytes = MAX(0, old.after_bytes - old.before_bytes);
}

/* G1's "7->9" */
static bool scan_regions(const unified_state *state, const char *at, esc_sizes *sizes) {
    uint64_t before, after;
    if (state->region_bytes <= 0 || state->region_bytes > INT32_MAX || !esc_scan_integer(&at, &before) ||
        !esc_scan_text(&at, "->") || !esc_scan_integer(&at, &after) || (before | after) > INT32_MAX)
        return false;
    *sizes = (esc_sizes){(int64_t)before * state->region_bytes, (int64_t)after * state->region_bytes, ESC_UNMEASURED};
    return true;
}

/* "Metaspace: 779K(960K)->779K(960K) ...", or ZGC's "Metaspace: 4M used, ..." */
static bool read_metaspace(esc_log *log, const char *at) {
    esc_sizes sizes;
    if (!esc_scan_text(&at, "Metaspace: ")) return false;
    if (esc_scan_sizes(&at, &sizes) || (esc_scan_size(&at, &sizes.after_bytes) && esc_starts_with(at, " used")))
        esc_log_tell_space(log, ESC_SPACE_METASPACE, sizes.after_bytes);
    return true;
}

/* "9791K(9792K)->1087K(9792K) Eden: 8704K(8704K)->0K(8704K) From: 1087K(1088K)->1087K(1088K)" */
static bool read_young(esc_log *log, const char *at) {
    esc_sizes sizes;
    if (!esc_scan_sizes(&at, &sizes)) return false;
    esc_log_tell_space(log, ESC_SPACE_YOUNG, sizes.after_bytes);
    if ((at = strchr(at, 'F')) && esc_scan_text(&at, "From: ") && esc_scan_sizes(&at, &sizes))
        esc_log_tell_space(log, ESC_SPACE_SURVIVOR, sizes.after_bytes);
    return true;
}

static bool read_space(esc_log *log, unified_state *state, uint64_t id, const char *at) {
    esc_sizes sizes;
    if (esc_scan_text(&at, "DefNew: ") || esc_scan_text(&at, "PSYoungGen: ") || esc_scan_text(&at, "ParNew: "))
        return read_young(log, at);
    if (esc_scan_text(&at, "Eden regions: ")) {
        state->eden_bytes = scan_regions(state, at, &sizes) ? sizes.after_bytes : 0;
    } else if (esc_scan_text(&at, "Survivor regions: ")) {
        if (!scan_regions(state, at, &sizes)) return true;
        esc_log_tell_space(log, ESC_SPACE_SURVIVOR, sizes.after_bytes);
        esc_log_tell_space(log, ESC_SPACE_YOUNG, state->eden_bytes + sizes.after_bytes);
    } else if (esc_scan_text(&at, "Humongous regions: ")) {
        if (scan_regions(state, at, &sizes)) esc_log_tell_space(log, ESC_SPACE_HUMONGOUS, sizes.after_bytes);
    } else if (esc_scan_text(&at, "Old regions: ")
                   ? scan_regions(state, at, &sizes)
                   : (esc_scan_text(&at, "Tenured: ") || esc_scan_text(&at, "ParOldGen: ") ||
                      esc_scan_text(&at, "PSOldGen: ") || esc_scan_text(&at, "CMS: ")) &&
                         esc_scan_sizes(&at, &sizes)) {
        esc_log_tell_old_space(log, sizes.after_bytes, sizes.capacity_bytes);
        note_promotion(state, id, sizes);
    } else {
        return read_metaspace(log, at);
    }
    return true;
}

/* "Merge Heap Roots: 0.02ms" or "Phase 1: Mark live objects 3.2ms". At debug level the parts of these are logged in the
 * same form, so only known names count. */
static bool read_phase(esc_log *log, const char *name) {
    const char *at = name;
    if (esc_scan_text(&at, "Phase ") && esc_is_digit(*at) && at[1] == ':')
        at = skip_label(at + 2);
    else if (!(esc_scan_text(&at, "Pre Evacuate Collection Set: ") || esc_scan_text(&at, "Merge Heap Roots: ") ||
               esc_scan_text(&at, "Evacuate Collection Set: ") || esc_scan_text(&at, "Other: ") ||
               esc_scan_text(&at, "Post Evacuate Collection Set: ") ||
               esc_scan_text(&at, "Merge Optional Heap Roots: ") ||
               esc_scan_text(&at, "Evacuate Optional Collection Set: ") || esc_scan_text(&at, "Marking Phase ") ||
               esc_scan_text(&at, "Summary Phase ") || esc_scan_text(&at, "Adjust Roots ") ||
               esc_scan_text(&at, "Forward ") || esc_scan_text(&at, "Adjust Pointers ") ||
               esc_scan_text(&at, "Compaction Phase ") || esc_scan_text(&at, "Post Compact ")))
        return false;
    const char *end = at - 1 - (at[-2] == ':');
    int64_t length_ns;
    if (!esc_scan_time(&at, ESC_NS_PER_MS, &length_ns) || !esc_starts_with(at, "ms")) return false;
    esc_log_tell_phase(log, name, (size_t)(end - name), length_ns);
    return true;
}

/* ---- ZGC and Shenandoah ---- */

/* The columns of ZGC's tables, which run from a cycle's start to its end. */
enum { MARK_START, MARK_END, RELOCATE_START, RELOCATE_END, Z_COLUMNS };

/* Of a row such as "-   4M (7%)   4M (7%)   8M (15%)". */
static bool scan_z_row(const char *at, int64_t bytes[Z_COLUMNS]) {
    for (int column = 0; column < Z_COLUMNS; column++) {
        esc_scan_spaces(&at);
        bytes[column] = 0;
        if (!esc_scan_text(&at, "-")) {
            if (!esc_scan_size(&at, &bytes[column]) || !(at = strchr(at, ')'))) return false;
            at++;
        }
    }
    return true;
}

/* With generations, "Allocated" also has the pages that the collector takes while it relocates, so only the time up to
 * the end of marking counts. And each cycle abandons some half-used pages, which would swamp a small figure. */
static void count_z_allocation(esc_log *log, unified_state *state, int64_t now_ns, char generation,
                               const int64_t allocated[Z_COLUMNS]) {
    const int64_t page_bytes = 2 << 20, least_pages = 16;
    int64_t bytes = MAX(0, state->z_cycle.start_bytes - state->z_cycle.last_end_bytes) +
                    allocated[generation ? MARK_END : RELOCATE_END];
    if (generation) esc_log_hides_allocation(log);
    if (state->z_cycle.last_ns > 0 && (!generation || bytes >= least_pages * page_bytes))
        esc_log_allocated(log, state->z_cycle.last_ns, generation ? state->z_cycle.marked_ns : now_ns, bytes);
    state->z_cycle.last_end_bytes = state->z_cycle.end_bytes;
    state->z_cycle.last_ns = now_ns;
}

/* ZGC's table for the young generation, or for the whole heap if there are no generations. */
static void read_z_table(esc_log *log, unified_state *state, int64_t now_ns, char generation, const char *at) {
    int64_t row[Z_COLUMNS];
    if (esc_scan_text(&at, "Used: ") && scan_z_row(at, row)) {
        state->z_cycle.start_bytes = row[MARK_START];
        state->z_cycle.end_bytes = row[RELOCATE_END];
    } else if (esc_scan_text(&at, "Allocated: ") && scan_z_row(at, row)) {
        count_z_allocation(log, state, now_ns, generation, row);
    } else if (esc_scan_text(&at, "Promoted: ") && scan_z_row(at, row) && esc_log_held_pause(log)) {
        esc_log_held_pause(log)->event.promoted_bytes = row[RELOCATE_END];
    }
}

/* A major collection has a row "Live:   -   20M (11%) ..." for the young generation ("Y: "), and then one for the old
 * ("O: "). Their first figures were marked from one moment, so they add up. A minor one's ("y: ") is of only a part. */
static void read_z_live(unified_state *state, uint64_t id, char generation, const char *at) {
    int64_t bytes;
    if (generation == 'y' || !esc_scan_text(&at, "Live: ")) return;
    at += strspn(at, " -");
    if (!esc_scan_size(&at, &bytes) || bytes < 0) return;
    bool follows_young = generation == 'O' && id == state->z_live.id && !state->z_live.is_whole;
    state->z_live.bytes = bytes + (follows_young ? state->z_live.bytes : 0);
    state->z_live.is_whole = !generation || follows_young;
    state->z_live.id = id;
}

/* A generation's own table follows the whole heap's, and has rows of the same names. */
static void read_z_generation(esc_log *log, unified_state *state, char generation, const char *at) {
    int64_t row[Z_COLUMNS];
    if (esc_starts_with(at, "Young Generation Statistics") || esc_starts_with(at, "Old Generation Statistics"))
        state->in_z_generation = true;
    if (!state->in_z_generation || !esc_scan_text(&at, "Used: ")) return;
    state->in_z_generation = false;
    if (!scan_z_row(at, row)) return;
    if (generation == 'O')
        esc_log_tell_old_space(log, row[RELOCATE_END], ESC_UNMEASURED);
    else
        esc_log_tell_space(log, ESC_SPACE_YOUNG, row[RELOCATE_END]);
}

static void read_heap_limit(esc_log *log, unified_state *state, const char *at) {
    int64_t bytes;
    esc_scan_text(&at, "Heap ");
    if (!esc_scan_text(&at, "Max Capacity: ") || !esc_scan_size(&at, &bytes)) return;
    esc_log_heap_limit(log, bytes);
    state->fullest_percent = UINT64_MAX;
}

/* Plain -Xlog:gc has ZGC's limit only in sizes such as "26M(81%)". The fuller the heap, the less the rounding matters.
 */
static void infer_heap_limit(esc_log *log, unified_state *state, const char *at) {
    enum { LEAST_PERCENT = 20 };
    int64_t bytes;
    uint64_t percent;
    if (!esc_scan_size(&at, &bytes) || !esc_scan_text(&at, "(") || !esc_scan_integer(&at, &percent) || *at != '%' ||
        percent < LEAST_PERCENT || percent > 100 || percent <= state->fullest_percent)
        return;
    state->fullest_percent = percent;
    esc_log_heap_limit(log, (int64_t)round((double)(bytes >> 20) * 100 / (double)percent) << 20);
}

/* ZGC's "Major Collection (Warmup) 8M(25%)->2M(6%) 0.009s" */
static void read_z_cycle(esc_log *log, unified_state *state, uint64_t id, int64_t now_ns, const char *at) {
    if (!esc_starts_with(at, "Garbage Collection") && !esc_starts_with(at, "Major Collection") &&
        !esc_starts_with(at, "Minor Collection"))
        return;
    esc_log_account_for(log, id, false);
    const char *figures = skip_label(at);
    char cause[ESC_CAUSE_BYTES];
    esc_copy_text(cause, sizeof cause, at, figures - 1);
    infer_heap_limit(log, state, figures);
    esc_sizes sizes;
    int64_t length_ns;
    if (!esc_scan_sizes(&figures, &sizes)) return;
    if (!state->has_phases && esc_scan_text(&figures, " ") && esc_scan_time(&figures, ESC_NS_PER_S, &length_ns) &&
        *figures == 's')
        esc_log_interval(log, ESC_LOG_CONCURRENT, cause, now_ns, length_ns);
    bool has_live = state->z_live.is_whole && state->z_live.id == id;
    esc_log_cycle(log, cause, esc_hotspot_signs(cause), now_ns, sizes, has_live ? state->z_live.bytes : ESC_UNMEASURED);
}

/* ZGC logs the parts of a phase in the same form as the whole, but with the thread that did each. */
static bool names_thread(const char *label) {
    for (const char *at = label; (at = strchr(at, '(')); at++)
        if (at[1] == 'Z' || esc_starts_with(at, "(XWorker") || esc_starts_with(at, "(XDriver") ||
            esc_starts_with(at, "(VM Thread") || esc_starts_with(at, "(RuntimeWorker"))
            return true;
    return false;
}

/* Generational ZGC logs these at debug level, and names no thread. */
static bool is_z_subphase(const char *label) {
    static const char *const names[] = {"Mark Roots", "Mark Follow", "Classes ", "References ", "Relocate Remset"};
    for (size_t i = 0; i < ESC_COUNT(names); i++)
        if (esc_starts_with(label + strlen("Concurrent "), names[i])) return true;
    return false;
}

/* Shenandoah's "Collectable Garbage: 19439K (59%)", where the percentage is of all the garbage that marking found. */
static void read_garbage(unified_state *state, uint64_t id, const char *at) {
    enum { LEAST_PERCENT = 10 }; /* below that, the rounding matters too much */
    int64_t bytes;
    uint64_t percent;
    if (!esc_scan_text(&at, "Collectable Garbage: ") || !esc_scan_size(&at, &bytes) || !esc_scan_text(&at, " (") ||
        !esc_scan_integer(&at, &percent) || percent < LEAST_PERCENT)
        return;
    state->garbage.id = id;
    state->garbage.bytes = (double)bytes * 100 / (double)percent;
}

/* Nothing is freed between marking and the first cleanup. A cleanup that names a generation is of only a part. */
static void add_cleanup(esc_log *log, unified_state *state, uint64_t id, int64_t now_ns, const char *name,
                        esc_sizes sizes) {
    double garbage_bytes = state->garbage.id == id ? state->garbage.bytes : 0;
    bool is_whole = !strchr(name, '(') || esc_find(name, "cleanup (unload classes)");
    bool has_live = is_whole && garbage_bytes > 0 && garbage_bytes < (double)sizes.before_bytes;
    esc_log_cycle(log, name, esc_hotspot_signs(name), now_ns, sizes,
                  has_live ? sizes.before_bytes - (int64_t)garbage_bytes : ESC_UNMEASURED);
    state->garbage.bytes = 0;
}

/* "Concurrent marking 8M->9M(32M) 1.382ms". Only the outermost phases count: for G1, that is the whole cycle. */
static void read_concurrent(esc_log *log, unified_state *state, uint64_t id, int64_t now_ns, const char *line,
                            const char *label) {
    const char *label_end = skip_label(label), *at = label_end;
    esc_sizes sizes = ESC_NO_SIZES;
    int64_t length_ns;
    state->cpu_times_due = false;
    if (!scan_figures(&at, &sizes, &length_ns) || names_thread(label) || is_z_subphase(label)) return;
    char name[ESC_CAUSE_BYTES];
    esc_copy_text(name, sizeof name, label, label_end - 1);
    bool is_g1 = strcmp(esc_log_collector(log), "G1") == 0 || esc_find(line, "[gc,marking");
    if (!is_g1 || esc_find(name, " Cycle")) esc_log_interval(log, ESC_LOG_CONCURRENT, name, now_ns, length_ns);
    state->has_phases = true;
    if (esc_starts_with(name, "Concurrent cleanup") && sizes.after_bytes >= 0)
        add_cleanup(log, state, id, now_ns, name, sizes);
}

/* It is cut inside the word "Pause", or other output stands before that. */
static bool is_garbled_pause(const char *message) {
    if (*message && esc_starts_with("Pause", message)) return true;
    const char *label = esc_find(message, "Pause ");
    if (!label) return false;
    const char *figures = skip_label(label);
    return scan_figures(&figures, &(esc_sizes){0}, &(int64_t){0}) && !*figures && !esc_find(label, "GC(");
}

/* A line about a collection that is not its pause. */
typedef struct {
    uint64_t id;
    int64_t now_ns;
    char generation; /* ZGC's letter for it, or 0 */
    const char *line;
} detail;

static void read_detail(esc_log *log, unified_state *state, detail d, const char *message) {
    if (esc_starts_with(message, "Concurrent ")) {
        esc_log_account_for(log, d.id, false);
        state->cycle_is_due = false;
        read_concurrent(log, state, d.id, d.now_ns, d.line, message);
        return;
    }
    if (esc_starts_with(message, "User=") && state->cpu_times_due && d.id == state->last_id)
        esc_hotspot_read_cpu_times(log, message);
    if (is_garbled_pause(message)) esc_log_unreadable(log);
    if (d.generation) esc_scan_spaces(&message);
    if (d.generation ? read_metaspace(log, message) : read_phase(log, message) || read_space(log, state, d.id, message))
        return;
    read_exact(state, d.id, message);
    read_garbage(state, d.id, message);
    read_z_cycle(log, state, d.id, d.now_ns, message);
    read_z_live(state, d.id, d.generation, message);
    if (d.generation) read_z_generation(log, state, d.generation, message);
    if (d.generation != 'O') read_z_table(log, state, d.now_ns, d.generation, message);
    /* Shenandoah's "Promotion failed, size 32, ..." is harmless: the object stays young. */
    if (esc_starts_with(message, "To-space exhausted") ||
        (esc_starts_with(message, "Promotion failed") && !esc_starts_with(message, "Promotion failed, size")))
        state->signs |= ESC_SIGN_EVACUATION_FAILURE;
    if (*message == '-' || *message == 'D') esc_hotspot_read_age(log, message);
    if (esc_starts_with(message, "GC Overhead")) esc_log_read_failure(log, message);
    read_heap_limit(log, state, message);
}

/* "Allocation Stall (main) 0.367ms", where the thread's name may hold anything. */
static void read_stall(esc_log *log, esc_log_event_type type, int64_t now_ns, const char *thread) {
    const char *end = strrchr(thread, ')'), *at = end;
    int64_t length_ns;
    if (end && (!end[1] || end[1] == '\\' || end[1] == '"')) return; /* at debug level, its start is logged too */
    if (!end || !esc_scan_text(&at, ") ") || !esc_scan_time(&at, ESC_NS_PER_MS, &length_ns) ||
        !esc_scan_text(&at, "ms")) {
        esc_log_unreadable(log);
        return;
    }
    char name[ESC_CAUSE_BYTES];
    esc_copy_text(name, sizeof name, thread, end);
    esc_log_interval(log, type, name, now_ns, length_ns);
}

/* Stalls, safepoints and dropped messages, which are known by their words, as they may have no tags. */
static bool read_incident(esc_log *log, const char *line) {
    const char *allocation = esc_find(line, "Allocation Stall ("), *safepoint = esc_hotspot_find_safepoint(line);
    const char *stall = allocation ? allocation : esc_find(line, "Relocation Stall (");
    const char *dropped =
        esc_find_by(line, " messages dropped due to async logging", strlen(" messages dropped due to as"));
    const char *message = stall ? stall : safepoint ? safepoint : dropped;
    if (!message) return false;
    int64_t now_ns = esc_log_tick(log, read_decorators(line, message, true));
    if (stall) {
        read_stall(log, allocation ? ESC_LOG_STALL : ESC_LOG_RELOCATION, now_ns, strchr(stall, '(') + 1);
    } else if (safepoint) {
        esc_hotspot_read_safepoint(log, now_ns, safepoint);
    } else {
        uint64_t count;
        while (dropped > line && esc_is_digit(dropped[-1])) dropped--;
        if (esc_scan_integer(&dropped, &count)) esc_log_dropped(log, now_ns, count);
    }
    return true;
}

/* Shenandoah's "39 of    43 ms ( 91.1%): <total>", under "Allocation pacing accrued:". */
static void read_pacing(esc_log *log, int64_t now_ns, const char *at) {
    int64_t length_ns;
    if (esc_scan_time(&at, ESC_NS_PER_MS, &length_ns) && length_ns && esc_scan_text(&at, " of ") &&
        esc_find(at, "%): <total>"))
        esc_log_interval(log, ESC_LOG_PACING, "", now_ns, length_ns);
}

/* A line that is about no one collection: its tags, or NULL, and its message. */
static const char *find_tags(const char *line, const char **message) {
    const char *tags = NULL;
    *message = line;
    for (const char *at = strchr(line, '['); at; at = strchr(at + 1, '[')) {
        if (at[1] == 'g' && at[2] == 'c' && at[3] && strchr(",] ", at[3])) tags = at + 1;
        at = strchr(at, ']');
        if (!at) break;
        if (at[1] == '[' || (!tags && (*line != '[' || esc_starts_with(at + 1, " [")))) continue;
        if (!tags && *message != line) continue;
        *message = at + 1;
        esc_scan_spaces(message);
        if (tags) return tags; /* or else these brackets may have been a prefix's */
    }
    return NULL;
}

/* NULL unless the message is the "Using G1" with which a runtime starts. */
static const char *announced_collector(const char *tags, const char *message) {
    static const char *const known[][2] = {
        {"Serial", "Serial"},         {"Parallel", "Parallel"},           {"G1", "G1"},
        {"Shenandoah", "Shenandoah"}, {"The Z Garbage Collector", "ZGC"}, {"Concurrent Mark Sweep", "CMS"},
        {"Epsilon", "Epsilon"},
    };
    if (!esc_scan_text(&message, "Using ")) return NULL;
    for (size_t i = 0; i < ESC_COUNT(known); i++) {
        const char *rest = message;
        if (!esc_scan_text(&rest, known[i][0])) continue;
        esc_scan_spaces(&rest);
        if (!*rest || *rest == '\\' || (tags && tags[2] != ',')) return known[i][1];
    }
    return tags && tags[2] != ',' && *message && !strchr(message, ' ') ? message : NULL;
}

static void check_end(esc_log *log, const unified_state *state) {
    if (state->awaits_end) esc_log_gap(log, "the log has no end, as when its process is killed");
}

/* "CPUs: 8 total, 2 available" */
static void read_processors(esc_log *log, const char *at) {
    uint64_t count;
    if (esc_scan_text(&at, "CPUs: ") && esc_scan_integer(&at, &count) && esc_scan_text(&at, " total, ") &&
        esc_scan_integer(&at, &count))
        esc_log_tell_processors(log, count);
}

static bool read_other(esc_log *log, unified_state *state, const char *line) {
    if (read_incident(log, line)) return true;
    const char *message, *tags = find_tags(line, &message), *collector = announced_collector(tags, message);
    if (esc_scan_text(&message, "Heap Region Size: ") || esc_scan_text(&message, "Heap region size: "))
        esc_scan_size(&message, &state->region_bytes);
    read_heap_limit(log, state, message);
    if (esc_starts_with(message, "Trigger")) state->signs |= esc_hotspot_signs(message); /* Shenandoah's cause */
    if (!tags && !collector) return false;
    read_processors(log, message);
    read_metaspace(log, message);
    if (tags && esc_starts_with(message, "Pause ") && esc_find(message, "->"))
        esc_log_unreadable(log); /* it has lost its number */
    esc_stamp stamp = read_decorators(line, message, esc_log_wants_date(log));
    if (collector) {
        check_end(log, state);
        esc_log_restart(log);
        esc_log_name_collector(log, collector);
        *state = (unified_state){.region_bytes = state->region_bytes};
    }
    /* By its date alone, a line that comes before the next run's "Using" would seem to prolong this one. */
    if (collector || stamp.uptime_ns >= 0 || memmem(tags, (size_t)(message - tags), "exit", 4))
        esc_log_tick(log, stamp);
    if (esc_is_digit(*message)) read_pacing(log, esc_log_tick(log, stamp), message);
    read_exact_end(log, state, message);
    if (!esc_starts_with(tags ? tags : "", "gc,stats")) esc_log_read_failure(log, message);
    esc_log_guess_collector(log, line, esc_hotspot_collector);
    return true;
}

/* Makes it the current one, if it is kept. The search starts at the last, which most often comes again. */
static bool recall_label(unified_state *state, const char *at) {
    for (size_t tried = 0; tried < KEPT_LABELS; tried++) {
        size_t i = (state->current_label + tried) % KEPT_LABELS, length = state->labels[i].length;
        if (!length || strncmp(at, state->labels[i].text, length) != 0 || !esc_is_digit(at[length])) continue;
        state->current_label = i;
        return true;
    }
    return false;
}

/* Of the number and the letters of the name. The remarks after the name may grow while the pause lasts. */
static uint64_t key_of(uint64_t id, const char *label) {
    for (; *label == ' ' || *label >= 'a' || (*label >= 'A' && *label <= 'Z'); label++)
        if (*label != ' ') id = id * 131 + (uint64_t)*label;
    return id;
}

/* Returns where to look for another message: a file cut in mid-line may have been joined to the next. */
static const char *read_pause(esc_log *log, unified_state *state, uint64_t id, int64_t now_ns, const char *label) {
    bool repeated = recall_label(state, label);
    size_t known = state->labels[state->current_label].length;
    const char *label_end = repeated ? label + known : skip_label(label), *at = label_end;
    state->in_pause = !*at || *at == '\\' || *at == '"'; /* the line only announces it */
    state->begun_id = id;
    if (!repeated && names_thread(label)) return strchr(at, '\0');
    if (state->in_pause) {
        state->announces_pauses = true;
        esc_log_pause_begins(log, key_of(id, label));
        return at;
    }
    esc_sizes sizes = ESC_NO_SIZES;
    int64_t pause_ns;
    if (!scan_figures(&at, &sizes, &pause_ns)) {
        esc_log_unreadable(log);
        return label_end;
    }
    if (!repeated) {
        state->current_label = state->labels_read++ % KEPT_LABELS;
        read_label(label, label_end, state->ahead.exact, &state->labels[state->current_label]);
    }
    if (state->announces_pauses) esc_log_pause_ends(log, key_of(id, label));
    add_pause(log, state, id, now_ns, pause_ns, sizes);
    return at;
}

/* A cycle that G1 abandons has no pause, so a log that was filtered down to its pauses lacks that cycle's number. */
static void pass_over_cycle(esc_log *log, unified_state *state) {
    esc_log_collection(log, state->last_id + 1);
    esc_log_account_for(log, state->last_id + 1, false);
    state->cycle_is_due = false;
}

static bool read_line(esc_log *log, void *opaque, const char *line) {
    unified_state *state = opaque;
    uint64_t id;
    const char *message, *marker = find_collection(line, &id, &message);
    if (!marker) return read_other(log, state, line);
    while (marker) {
        const char *before = marker;
        while (before > line && (before[-1] == ' ' || before[-1] == '\t')) before--;
        bool decorated = before > line && before[-1] == ']';
        char generation = *message && message[1] == ':' && message[2] == ' ' ? *message : 0; /* ZGC's "Y: " */
        if (generation) message += 3;
        bool is_pause = esc_scan_text(&message, "Pause ");
        if (before > line && !decorated && state->decorated) {
            if (is_pause) esc_log_unreadable(log);
            break;
        }
        state->decorated |= decorated;
        /* The other pauses of a concurrent cycle may come long after later collections. */
        if (is_pause && id == 0 && state->last_id > 1 &&
            (esc_starts_with(message, "Young") || esc_starts_with(message, "Full"))) {
            esc_log_restart(log);
            state->last_id = 0;
        }
        int64_t now_ns = esc_log_tick(log, read_decorators(line, marker, is_pause || esc_log_wants_date(log)));
        if (state->cycle_is_due && id == state->last_id + 2) pass_over_cycle(log, state);
        esc_log_collection(log, id);
        if (!state->has_collector) state->has_collector = esc_log_guess_collector(log, marker, esc_hotspot_collector);
        if (generation && generation != 'O' && is_pause && esc_starts_with(message, "Mark End"))
            state->z_cycle.marked_ns = now_ns;
        if (!is_pause) read_detail(log, state, (detail){id, now_ns, generation, line}, message);
        line = is_pause ? read_pause(log, state, id, now_ns, message) : message;
        marker = *line ? find_collection(line, &id, &message) : NULL;
        if (!marker && is_pause && *line) read_other(log, state, line);
    }
    return true;
}

static bool recognises(const char *line) {
    uint64_t id;
    const char *message, *marker = find_collection(line, &id, &message);
    if (marker) return marker == line || (marker - line > 1 && marker[-2] == ']') || esc_starts_with(message, "Pause ");
    const char *tags = find_tags(line, &message);
    if (esc_starts_with(message, "Safepoint \"") || esc_find(line, "][safepoint")) return true;
    return (tags && (tags[2] == ',' || (tags - line > 1 && tags[-2] == ']'))) || announced_collector(tags, message);
}

static void describe(const char *line, esc_line_facts *facts) {
    uint64_t id;
    const char *message, *marker = find_collection(line, &id, &message);
    if (marker) {
        facts->number = (int64_t)(id & INT64_MAX);
        facts->is_pause = esc_starts_with(message, "Pause Young") || esc_starts_with(message, "Pause Full");
        facts->may_recur = esc_find(message, "Pause Mark End"); /* ZGC tries again until marking is done */
    } else {
        const char *tags = find_tags(line, &message);
        facts->starts_run = announced_collector(tags, message);
    }
    facts->stamp = read_decorators(line, marker ? marker : message, true);
    facts->may_name_thread = true;
}

/* The last pause is often the one that matters, if the process was killed in it. */
static void finish(esc_log *log, void *opaque) {
    const unified_state *state = opaque;
    check_end(log, state);
    if (state->in_pause)
        esc_log_note(log, "ends inside the pause of GC(%llu), which is not counted",
                     (unsigned long long)state->begun_id);
}

const esc_log_format esc_unified_format = {"unified", sizeof(unified_state), recognises, describe, read_line, finish};
