/* vm/records.h: what a runtime tells of its own work, as plain data: tier changes, sites and threads. */
#ifndef ESC_VM_RECORDS_H
#define ESC_VM_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t tier_changes; /* compilations and discarded code, so far */
    uint64_t ticks;        /* calls and loop turns that the profiling interpreter has run */
    int64_t compile_ns;    /* spent compiling, which measured times leave out */
} esc_progress;

typedef struct {
    const char *file; /* as the chunk was named, without the "@" */
    int line;
    const char *function;
    bool in_library; /* the chunk's name starts with "@escapement/" */
} esc_place;

typedef struct {
    esc_place place;
    const char *change;  /* "optimised", "baseline", "loop replaced" or "deoptimised" */
    uint64_t operation;  /* the call through esc_vm_call, counted from 1 by esc_vm_count_operations, that caused it */
    uint64_t calls;      /* of that function, as the interpreter counted them */
    uint64_t code_bytes; /* 0 without native code */
} esc_tier_change;

typedef struct {
    esc_place place;
    const char *step; /* "stored in the static `sink`" */
} esc_path_step;

typedef struct {
    const char *kind; /* a code for scripts to go by, such as "index_loop" */
    const char *text;
    const char *jvm_flags; /* that make the change on the real JVM, between spaces; or NULL */
} esc_advice;

typedef struct {
    const char *name; /* a field, "header", "length", "elements" or "padding" */
    const char *type; /* NULL unless a field or the elements */
    uint64_t offset, bytes;
} esc_size_part;

/* One thing that a trial can change. It points only at what warm-up had made, so it holds in every fork of a process.
 */
typedef struct {
    enum {
        ESC_CHANGE_NONE,
        ESC_CHANGE_INLINE,    /* the function is marked to be inlined */
        ESC_CHANGE_UNMARK,    /* it loses its mark against that */
        ESC_CHANGE_CONCRETE,  /* the receiver of the call `ins` has its class as its type */
        ESC_CHANGE_GUARD,     /* the call `ins` is skipped */
        ESC_CHANGE_BRANCH,    /* the branch `ins` never takes its edge `amount` */
        ESC_CHANGE_OUTLINE,   /* the loop whose header ends with `ins` has its body in another function */
        ESC_CHANGE_LENGTH,    /* the array `ins` has the length `amount` */
        ESC_CHANGE_SIZE,      /* the function has `amount` bytes of bytecode */
        ESC_CHANGE_CODE_SIZE, /* all machine code is `amount` percent of its estimate */
    } kind;
    struct esc_function *function;
    struct esc_ins *ins;
    uint64_t amount;
} esc_trial_change;

enum { ESC_MAX_SITE_CHANGES = 4, ESC_MAX_SITE_ADVICE = 2 };

typedef struct {
    esc_place place;      /* of the allocation itself */
    esc_place user_place; /* the nearest line outside the library that leads to it */
    const char *type;
    const char *what;      /* "object", "array", "box", "closure", "cell" or "delegate" */
    const char *placement; /* "heap", "stack", "scalar" or "partial" */
    const char *reason_code, *reason;
    bool is_true_escape;                            /* it outlives the operation */
    double escaping_share;                          /* of its objects, by the profile; 1 unless a branch spares some */
    const char *description;                        /* what the user wrote to get it */
    esc_advice advice[ESC_MAX_SITE_ADVICE];         /* rewrites that cannot be tried, best first; a text may be NULL */
    esc_trial_change changes[ESC_MAX_SITE_CHANGES]; /* that are worth a trial */
    size_t change_count;
    const esc_path_step *path;
    size_t path_count;
    uint64_t object_bytes; /* 0 for an array whose length is known only at run time */
    const esc_size_part *parts;
    size_t part_count;
    uint64_t bytes, objects; /* on the heap, since esc_vm_reset_sites */
} esc_site_report;

/* The threads that one line spawns. */
typedef struct {
    esc_place spawned_at; /* no file for the thread that runs calls from outside */
    uint64_t bytes;
} esc_thread_report;

#endif
