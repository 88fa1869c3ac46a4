/* driver/fixes/trial.h: one trial: a fork of the warmed process that makes changes, runs, and counts. */
#ifndef ESC_DRIVER_FIXES_TRIAL_H
#define ESC_DRIVER_FIXES_TRIAL_H

#include "base/arena.h"
#include "vm/vm.h"

/* A case that has just been warmed up. */
typedef struct esc_trial_case {
    esc_vm *vm;
    esc_function *run;
    uint64_t done_ops;  /* by the warm-up */
    uint64_t given_ops; /* of all the rounds; 0 if the count is ours to choose */
    bool has_machine_code;
    void *context;
    bool (*operate)(void *context, esc_contents *result); /* once; false after a trap */
    /* Sets the case up and warms it under another model, and makes `subject` that. False if it fails. */
    bool (*restart)(struct esc_trial_case *subject, const char *model, bool wants_machine_code);
} esc_trial_case;

typedef struct {
    const esc_trial_change *changes;
    size_t change_count;
    const char *model;       /* under which the case starts again, or NULL */
    bool wants_machine_code; /* with no changes either, the code stays as the warm-up left it */
    uint64_t first_op;       /* counted from 0; it starts later if its warm-up is past that */
    uint64_t ops;
    /* Work is the branches that are interpreted, with a share for each operation and its bytes. 0 is no limit. */
    uint64_t enough_work; /* it ends early, at a power of two of operations */
    uint64_t most_work;   /* it is given up */
} esc_trial_plan;

/* What tells a site in one fork from the others, as hashes. */
typedef struct {
    uint64_t place; /* its line, its line in the library, and its type */
    uint64_t kind;  /* its line and its kind, which hold in another release with another library */
    uint64_t end;   /* its reason, and the line at which it leaves */
} esc_site_key;

typedef struct {
    esc_site_key key;
    uint64_t bytes, objects;
    esc_trial_change changes[ESC_MAX_SITE_CHANGES];
    size_t change_count;
} esc_trial_site;

typedef struct {
    enum { ESC_TRIAL_LOST, ESC_TRIAL_TRAPPED, ESC_TRIAL_OVERWORKED, ESC_TRIAL_FINISHED } end;
    uint64_t first_op, ops; /* that it completed */
    uint64_t work, bytes, digest;
    uint64_t period;     /* of the operations' bytes, if they went through it twice; or 0 */
    double bytes_per_op; /* in the long run, as far as these operations show that, */
    bool is_steady;      /* and whether they were enough to */
    bool has_changed_tiers;
    size_t site_count;
    esc_trial_site sites[]; /* that allocated */
} esc_trial;

esc_site_key esc_site_key_of(const esc_site_report *site);
/* A trial is lost if its process could not be started, or was killed. That shows nothing about the case. */
const esc_trial *esc_trial_run(const esc_trial_case *subject, esc_trial_plan plan, esc_arena *memory);

#endif
