/* logs/reader.h: what the reader of one format offers, and what it may ask of the log.
 * The latest pause is held back, because the lines after it may still amend it. */
#ifndef ESC_LOGS_READER_H
#define ESC_LOGS_READER_H

#include "logs/log.h"
#include "logs/scan.h"

typedef struct {
    int64_t uptime_ns, date_ns; /* either may be ESC_UNMEASURED */
} esc_stamp;

#define ESC_NO_STAMP ((esc_stamp){ESC_UNMEASURED, ESC_UNMEASURED})

/* When the process started, or ESC_UNMEASURED. */
static inline int64_t esc_birth_ns(esc_stamp stamp) {
    return stamp.uptime_ns >= 0 && stamp.date_ns > stamp.uptime_ns ? stamp.date_ns - stamp.uptime_ns : ESC_UNMEASURED;
}

/* A line's two clocks are read one after the other, and its thread may be put off between them. */
static inline bool esc_is_same_birth(int64_t a_ns, int64_t b_ns) { return llabs(a_ns - b_ns) < 50 * ESC_NS_PER_MS; }

/* What a line tells of where it belongs, without the lines around it. */
typedef struct {
    esc_stamp stamp;
    int64_t number; /* of its collection, or ESC_UNMEASURED */
    bool is_pause, starts_run;
    bool may_name_thread; /* where a pid would stand */
    bool may_recur;       /* it is of a pause so short that another could have the same stamp and the same text */
} esc_line_facts;

struct esc_log_format {
    const char *name;
    size_t state_bytes; /* zeroed before the first line */
    /* Whether the line is unmistakably of this format. */
    bool (*recognises)(const char *line);
    /* Fills in what it can, for a line that it recognises. */
    void (*describe)(const char *line, esc_line_facts *facts);
    /* Returns false for a line that means nothing to it. */
    bool (*read)(esc_log *log, void *state, const char *line);
    void (*finish)(esc_log *log, void *state); /* optional */
};

enum { ESC_CAUSE_BYTES = 128 };

/* Whether the same process could have written this line next. */
bool esc_log_carries_on(const esc_log *log, const esc_line_facts *facts);

/* For a format that is not made of lines. The file's name must last as long as the reading does. */
void esc_log_adopt(esc_log *log, const esc_log_format *format);
void esc_log_move_to(esc_log *log, const char *file, int64_t line);

/* Moves the log's clock and returns its reading, if the stamp has one. A clock that jumps back means a restart. */
int64_t esc_log_tick(esc_log *log, esc_stamp stamp);
/* Whether a stamp needs its date although it has an uptime. */
bool esc_log_wants_date(const esc_log *log);
/* Several clocks are interleaved, so no figure can rest on them. `why` is a static string for the note. */
void esc_log_distrust_clock(esc_log *log, const char *why);
/* Whether only a stretch of the log is wanted. */
bool esc_log_is_narrowed(const esc_log *log);
/* A new process starts here. */
void esc_log_restart(esc_log *log);

/* The pause to fill in further, or NULL if it is too long to be true. `start_ns` is a reading of the clock. */
esc_log_event *esc_log_pause(esc_log *log, esc_gc_kind kind, const char *cause, int64_t start_ns, int64_t pause_ns,
                             esc_sizes sizes);
esc_log_event *esc_log_held_pause(esc_log *log); /* or NULL */
void esc_log_drop_held_pause(esc_log *log);
/* A collection ended while the program ran. The `live` bytes may be ESC_UNMEASURED. */
void esc_log_cycle(esc_log *log, const char *cause, unsigned signs, int64_t end_ns, esc_sizes sizes, int64_t live);
/* A stall or a concurrent phase. */
void esc_log_interval(esc_log *log, esc_log_event_type type, const char *cause, int64_t end_ns, int64_t length_ns);
void esc_log_safepoint(esc_log *log, const char *operation, int64_t end_ns, int64_t length_ns, int64_t reach_ns);
void esc_log_dropped(esc_log *log, int64_t now_ns, uint64_t lines);
void esc_log_heap_limit(esc_log *log, int64_t bytes);
/* The runtime itself counted this much allocation between two readings of the clock. */
void esc_log_allocated(esc_log *log, int64_t from_ns, int64_t to_ns, int64_t bytes);
/* The heap's growth between collections would give a false rate of allocation, so only what is counted does. */
void esc_log_hides_allocation(esc_log *log);
/* Shows that there are collections, even if no pause is ever logged. */
void esc_log_collection(esc_log *log, uint64_t number);
/* One process's collections follow one another: this one lies between two of its numbers, or two of its times. */
void esc_log_take_turn(esc_log *log, uint64_t from, uint64_t to);
/* One process could not have written this line next. After a few of those, the clock is distrusted. */
void esc_log_out_of_turn(esc_log *log);
/* This line looks like a pause but cannot be read. */
void esc_log_unreadable(esc_log *log);
/* Pauses may be missing here. `what` is a static string that says why. */
void esc_log_gap(esc_log *log, const char *what);
/* A pause is announced, and a later line has to end it under the same key. */
void esc_log_pause_begins(esc_log *log, uint64_t key);
void esc_log_pause_ends(esc_log *log, uint64_t key);
/* After esc_log_collection: this line has a pause of that collection, or shows it to be concurrent. Every number needs
 * such a line. `is_latest` says that no later collection can have begun. */
void esc_log_account_for(esc_log *log, uint64_t number, bool is_latest);

/* An allocation failed at the clock's latest reading. Without ESC_SIGN_GC_LOCKER, memory ran out. */
void esc_log_failure(esc_log *log, const char *cause, unsigned signs);
/* Reports that if the line says so, in any runtime's words. Returns whether it did. */
bool esc_log_read_failure(esc_log *log, const char *line);

/* Spaces and phases belong to the next pause or cycle, unless esc_log_amend gives them to the held pause first. */
void esc_log_tell_space(esc_log *log, esc_log_space space, int64_t bytes);
void esc_log_tell_old_space(esc_log *log, int64_t bytes, int64_t capacity_bytes);
void esc_log_tell_phase(esc_log *log, const char *name, size_t name_length, int64_t length_ns);
void esc_log_amend(esc_log *log);
/* A table of the survivors' ages begins, and has a row. */
void esc_log_begin_ages(esc_log *log);
void esc_log_tell_age(esc_log *log, uint64_t age, uint64_t bytes);
/* The collector used this much CPU time, beside any that its pauses tell, in work that began at `start_ns`. */
void esc_log_tell_cpu(esc_log *log, int64_t start_ns, double cpu_ns);
void esc_log_tell_processors(esc_log *log, uint64_t count);

void esc_log_name_collector(esc_log *log, const char *name);
const char *esc_log_collector(const esc_log *log); /* of this run; empty if unknown */
/* For a log that does not name its collector. `guess` gives the one that the line gives away, or NULL.
 * Returns whether the guessing is over. */
bool esc_log_guess_collector(esc_log *log, const char *line, const char *(*guess)(const char *line));

#endif
