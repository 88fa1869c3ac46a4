/* vm/run/scheduler.h: threads that take turns. One runs until it has to wait or ends, and then the one that has been
 * ready for longest does. Nothing depends on the clock, so a program switches at the same points in every run.
 *
 * The caller also gives way to those that are ready before its call from outside returns, so none is left undone.
 *
 * A thread waits on a queue, which is just a number, until another wakes that queue. Channels and `join` are built from
 * that in iterators/core/threads.lua. */
#ifndef ESC_VM_RUN_SCHEDULER_H
#define ESC_VM_RUN_SCHEDULER_H

#include "vm/records.h"
#include "vm/run/coroutine.h"

enum { ESC_MAX_THREADS = 100000, ESC_WAIT_LISTS = 1024 };

typedef struct esc_runtime esc_runtime;

typedef struct esc_task {
    esc_coroutine coroutine;
    esc_function *entry;  /* until it starts, */
    esc_object *argument; /* and what that is called with */
    uint32_t account;     /* which takes its bytes */
    uint32_t number;      /* 0 for the caller */
    uint64_t queue;       /* that it waits on; 0 if it is ready */
    bool is_stale;        /* its optimised code was discarded while it waited */
    uint64_t snapshot;    /* the last whose marking has had its roots */
    struct esc_task *next_in_line, *next, **link;
    struct esc_task *next_recent, **recent_link; /* the link is NULL unless it is among the recent ones */
} esc_task;

typedef struct {
    esc_task *first, *last;
} esc_task_line;

typedef struct {
    esc_task caller; /* runs the call from outside */
    esc_task *running, *spawned;
    /* The spawned threads that may hold young objects. One that waits cannot come by any, so a young collection that
     * leaves it with none takes it off this list. */
    esc_task *recent;
    /* Marking in slices takes the threads a few at a time, from here on, or else each just before it runs. */
    esc_task *postponed;
    uint64_t snapshots;
    uint32_t spawned_count, unstarted_count, last_number;
    esc_task_line ready, waiting[ESC_WAIT_LISTS]; /* those that wait, hashed by queue */
    uint64_t queue_count, turns;
    uint64_t stretches; /* for which the caller has given way, */
    bool is_giving_way; /* and whether one is under way */

    ESC_LIST(esc_thread_report) accounts; /* the caller's, then one for each line that spawns */
    uint64_t charged_bytes;               /* what the heap had allocated when the last was brought up to date */

    jmp_buf dispatch;
    char *stack_base; /* of the C stack, for this call from outside */
} esc_scheduler;

/* Runs `body` on the caller's thread, and the others whenever that waits. A trap on any of them ends it. */
esc_status esc_scheduler_run(esc_runtime *runtime, void (*body)(void *context), void *context, esc_error *err);
/* For `body`, while it has no frames: runs the other threads until none is ready. It traps if that never comes. */
void esc_scheduler_give_way(esc_runtime *runtime);
void esc_scheduler_release(esc_scheduler *scheduler);

void esc_scheduler_forget_recent(esc_task *task);

/* The slow path of ESC_OP_THREAD. */
uint64_t esc_scheduler_serve(esc_runtime *runtime, char *top, const esc_ins *request, esc_word operand);

/* Waiting threads cannot leave the code that they are in, so those in optimised code trap if they go on. */
void esc_scheduler_forbid_optimised_code(esc_runtime *runtime);

/* Brings the running thread's account up to date. */
void esc_scheduler_charge(esc_runtime *runtime);

#endif
