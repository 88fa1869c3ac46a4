#include "vm/run/frames.h"
#include "vm/run/slow_paths.h"

#include <stdlib.h>
#include <string.h>

/* A spawned thread can outlive a call from outside, and the next may come from deeper in the C stack. So its part of
 * that stack starts this far down, and has to stay clear of the dispatcher's own frames. */
enum { HEADROOM_BYTES = 32 * 1024, DISPATCH_BYTES = 4096, MAX_CITED_LINES = 20 };
/* Threads that have woken each other this often, with nobody waiting for them, are taken to go on for ever. */
enum { MAX_UNJOINED_TURNS = 10000000 };

/* ---- Lines of tasks, first in and first out ---- */

static void append(esc_task_line *line, esc_task *task) {
    task->next_in_line = NULL;
    *(line->first ? &line->last->next_in_line : &line->first) = task;
    line->last = task;
}

/* Removes the first task that waits on `queue`, or else `wanted` itself if it is given. */
static esc_task *take(esc_task_line *line, uint64_t queue, const esc_task *wanted) {
    for (esc_task *task = line->first, *before = NULL; task; before = task, task = task->next_in_line) {
        if (wanted ? task != wanted : task->queue != queue) continue;
        *(before ? &before->next_in_line : &line->first) = task->next_in_line;
        if (line->last == task) line->last = before;
        return task;
    }
    return NULL;
}

static esc_task_line *line_for(esc_scheduler *scheduler, uint64_t queue) {
    return queue ? &scheduler->waiting[queue % ESC_WAIT_LISTS] : &scheduler->ready;
}

static bool wake(esc_scheduler *scheduler, uint64_t queue) {
    esc_task *task = take(line_for(scheduler, queue), queue, NULL);
    if (!task) return false;
    task->queue = 0;
    append(&scheduler->ready, task);
    return true;
}

/* ---- Accounts ---- */

void esc_scheduler_charge(esc_runtime *runtime) {
    esc_scheduler *scheduler = &runtime->scheduler;
    if (!scheduler->accounts.count) ESC_PUSH(&runtime->program->arena, scheduler->accounts, (esc_thread_report){0});
    uint64_t allocated_bytes = esc_heap_measure(runtime->program->heap).allocated_bytes;
    scheduler->accounts.at[scheduler->running ? scheduler->running->account : 0].bytes +=
        allocated_bytes - scheduler->charged_bytes;
    scheduler->charged_bytes = allocated_bytes;
}

static bool is_same_line(esc_place a, esc_place b) { return a.line == b.line && strcmp(a.file, b.file) == 0; }

/* An operation may spawn a thread each time, so those of one line share an account. */
static uint32_t account_for(esc_runtime *runtime, esc_place spawned_at) {
    esc_scheduler *scheduler = &runtime->scheduler;
    esc_scheduler_charge(runtime);
    for (uint32_t i = 1; i < scheduler->accounts.count; i++)
        if (is_same_line(scheduler->accounts.at[i].spawned_at, spawned_at)) return i;
    return ESC_PUSH(&runtime->program->arena, scheduler->accounts, (esc_thread_report){spawned_at});
}

/* ---- Where a thread is ---- */

/* The innermost line of the script, in frames that may have been saved. */
static esc_place place_in(const esc_stack_copy *saved, const char *frames_start, const char *top) {
    const esc_pos *innermost = esc_stack_copy_frame_below(saved, top)->pos, *pos = NULL;
    for (; !pos && top > frames_start; top -= esc_stack_copy_frame_below(saved, top)->frame_bytes)
        pos = esc_pos_in_script(esc_stack_copy_frame_below(saved, top)->pos);
    return esc_pos_place(pos ? pos : innermost);
}

static esc_place waiting_place(const esc_task *task) {
    const esc_stack_copy *saved = &task->coroutine.frames;
    return place_in(saved, saved->start, saved->start + saved->bytes);
}

static void append_waiters(esc_error *err, const esc_scheduler *scheduler) {
    struct {
        esc_place place;
        uint32_t count;
    } lines[MAX_CITED_LINES];
    uint32_t line_count = 0, uncited = 0;
    for (const esc_task *task = scheduler->spawned; task; task = task->next) {
        esc_place place = waiting_place(task);
        uint32_t i = 0;
        while (i < line_count && !is_same_line(lines[i].place, place)) i++;
        if (i == line_count && i < MAX_CITED_LINES) lines[line_count].place = place, lines[line_count++].count = 0;
        ++*(i < line_count ? &lines[i].count : &uncited);
    }

    for (uint32_t i = line_count; i-- > 0;)
        esc_error_append(err, "\n  %u other thread%s at %s:%d in %s", lines[i].count,
                         lines[i].count == 1 ? " waits" : "s wait", lines[i].place.file, lines[i].place.line,
                         lines[i].place.function);
    if (uncited) esc_error_append(err, "\n  ... and %u more", uncited);
}

static _Noreturn void trap_on_deadlock(esc_runtime *runtime) {
    esc_place place = waiting_place(&runtime->scheduler.caller);
    esc_fail(runtime->thread.err, ESC_E_TRAP,
             "deadlock: every thread is waiting; each receive needs a send, and each join a thread that ends"
             "\n  the main thread waits at %s:%d in %s",
             place.file, place.line, place.function);
    append_waiters(runtime->thread.err, &runtime->scheduler);
    longjmp(runtime->thread.on_trap, 1);
}

/* A frame without a position has handed its call over to optimised code, or to an exit's copy of it. */
static bool is_in_optimised_code(const esc_stack_copy *saved) {
    for (const char *top = saved->start + saved->bytes; top > saved->start;) {
        const esc_safepoint *safepoint = esc_stack_copy_frame_below(saved, top);
        const esc_pos *pos = safepoint->pos;
        while (pos && pos->caller) pos = pos->caller;
        if (!pos || pos->function->tier.code || pos->function->tier.deoptimisations) return true;
        top -= safepoint->frame_bytes;
    }
    return false;
}

void esc_scheduler_forbid_optimised_code(esc_runtime *runtime) {
    for (esc_task *task = runtime->scheduler.spawned; task; task = task->next)
        task->is_stale |= is_in_optimised_code(&task->coroutine.frames);
}

/* ---- A thread's life ---- */

static void note_recent(esc_scheduler *scheduler, esc_task *task) {
    if (task->recent_link || task == &scheduler->caller) return;
    task->next_recent = scheduler->recent;
    task->recent_link = &scheduler->recent;
    if (task->next_recent) task->next_recent->recent_link = &task->next_recent;
    scheduler->recent = task;
}

void esc_scheduler_forget_recent(esc_task *task) {
    if (!task->recent_link) return;
    *task->recent_link = task->next_recent;
    if (task->next_recent) task->next_recent->recent_link = task->recent_link;
    task->recent_link = NULL;
}

static void spawn(esc_runtime *runtime, char *top, esc_function *entry, esc_object *argument) {
    esc_scheduler *scheduler = &runtime->scheduler;
    if (scheduler->spawned_count == ESC_MAX_THREADS) {
        esc_fail(runtime->thread.err, ESC_E_TRAP,
                 "too many threads: the limit is %d that have not ended. A thread runs only while the others wait, so "
                 "join it",
                 ESC_MAX_THREADS);
        esc_runtime_unwind(runtime, top, NULL);
    }
    esc_task *task = esc_checked(malloc(sizeof *task));
    esc_place place = place_in(&(esc_stack_copy){0}, runtime->thread.frames_start, top);
    *task = (esc_task){.entry = entry, .argument = argument, .account = account_for(runtime, place)};
    task->number = ++scheduler->last_number;

    task->next = scheduler->spawned;
    task->link = &scheduler->spawned;
    if (task->next) task->next->link = &task->next;
    scheduler->spawned = task;
    scheduler->spawned_count++;
    scheduler->unstarted_count++;
    note_recent(scheduler, task);
    append(&scheduler->ready, task);
}

static void drop(esc_scheduler *scheduler, esc_task *task) {
    *task->link = task->next;
    if (task->next) task->next->link = task->link;
    if (scheduler->postponed == task) scheduler->postponed = task->next;
    esc_scheduler_forget_recent(task);
    scheduler->spawned_count--;
    scheduler->unstarted_count -= task->entry != NULL;
    esc_coroutine_release(&task->coroutine);
    free(task);
}

static void run_spawned(void *context) {
    esc_runtime *runtime = context;
    esc_scheduler *scheduler = &runtime->scheduler;
    esc_task *task = scheduler->running;
    esc_function *entry = task->entry;
    esc_word argument = {.ref = task->argument};
    task->entry = NULL;
    scheduler->unstarted_count--;
    task->argument = NULL;
    entry->entry(runtime->thread.frames_start, entry, argument.u, 0, 0, 0);

    esc_scheduler_charge(runtime);
    scheduler->running = NULL;
    drop(scheduler, task);
    longjmp(scheduler->dispatch, 1);
}

static void wait_on(esc_runtime *runtime, char *top, uint64_t queue) {
    esc_scheduler *scheduler = &runtime->scheduler;
    esc_task *task = scheduler->running;
    task->queue = queue;
    note_recent(scheduler, task);
    append(line_for(scheduler, queue), task);
    esc_scheduler_charge(runtime);
    esc_coroutine_suspend(&task->coroutine, runtime->thread.frames_start, top, scheduler->dispatch);

    if (!task->is_stale) return;
    esc_fail(runtime->thread.err, ESC_E_TRAP,
             "this thread was waiting in optimised code when a later call brought in new classes or stores to statics, "
             "which that code had ruled out: make that call once before spawning the thread");
    esc_runtime_unwind(runtime, top, NULL);
}

uint64_t esc_scheduler_serve(esc_runtime *runtime, char *top, const esc_ins *request, esc_word operand) {
    esc_scheduler *scheduler = &runtime->scheduler;
    switch ((esc_thread_request)request->request) {
    case ESC_THREAD_SPAWN: spawn(runtime, top, request->callee, operand.ref); break;
    case ESC_THREAD_NEW_QUEUE: return ++scheduler->queue_count;
    case ESC_THREAD_NUMBER: return scheduler->running->number;
    case ESC_THREAD_WAIT: wait_on(runtime, top, operand.u); break;
    case ESC_THREAD_WAKE: return wake(scheduler, operand.u);
    }
    return 0;
}

/* ---- Taking turns ---- */

static _Noreturn void dispatch(esc_runtime *runtime) {
    esc_scheduler *scheduler = &runtime->scheduler;
    esc_task *task = scheduler->running = take(&scheduler->ready, 0, NULL);
    if (!task) trap_on_deadlock(runtime);
    scheduler->turns++;
    if (task->snapshot != scheduler->snapshots) esc_frames_log_postponed(runtime, task);

    if (task->entry) {
        task->coroutine.c_stack_base = scheduler->stack_base - HEADROOM_BYTES;
        esc_coroutine_start(&task->coroutine, run_spawned, runtime);
    }
    if (task == &scheduler->caller || task->coroutine.c_stack_base + DISPATCH_BYTES <= scheduler->stack_base)
        esc_coroutine_resume(&task->coroutine);
    esc_fail(runtime->thread.err, ESC_E_TRAP,
             "this call is made from over %d KiB deeper in the C stack than the one that started the thread",
             (HEADROOM_BYTES - DISPATCH_BYTES) / 1024);
    longjmp(runtime->thread.on_trap, 1);
}

/* They are dropped, or every later call would trap too. */
static _Noreturn void trap_on_endless_turns(esc_runtime *runtime) {
    esc_scheduler *scheduler = &runtime->scheduler;
    esc_place place = scheduler->accounts.at[scheduler->ready.first->account].spawned_at;
    esc_fail(runtime->thread.err, ESC_E_TRAP,
             "threads were still waking each other %d turns after the operation had returned, so their bytes cannot be "
             "counted. Join them if they end, or else have them wait in `receive` for each piece of work"
             "\n  one of them was spawned at %s:%d",
             MAX_UNJOINED_TURNS, place.file, place.line);
    for (esc_task *task; (task = take(&scheduler->ready, 0, NULL));) drop(scheduler, task);
    longjmp(runtime->thread.on_trap, 1);
}

void esc_scheduler_give_way(esc_runtime *runtime) {
    esc_scheduler *scheduler = &runtime->scheduler;
    scheduler->stretches++;
    scheduler->is_giving_way = true;
    /* The caller's own turns do not count. */
    for (uint64_t limit = scheduler->turns + MAX_UNJOINED_TURNS; scheduler->ready.first; limit++) {
        if (scheduler->turns > limit) trap_on_endless_turns(runtime);
        wait_on(runtime, runtime->thread.frames_start, 0);
    }
    scheduler->is_giving_way = false;
}

/* The thread that trapped is gone, and the caller's wait is over. The others can go on in a later call. */
static void recover(esc_runtime *runtime) {
    esc_scheduler *scheduler = &runtime->scheduler;
    esc_task *trapped = scheduler->running, *caller = &scheduler->caller;
    esc_scheduler_charge(runtime);
    if (trapped && trapped != caller) {
        esc_place place = scheduler->accounts.at[trapped->account].spawned_at;
        esc_error_append(runtime->thread.err, "\n  in the thread spawned at %s:%d", place.file, place.line);
        drop(scheduler, trapped);
    }
    take(line_for(scheduler, caller->queue), 0, caller);
    caller->queue = caller->coroutine.frames.bytes = 0;
}

esc_status esc_scheduler_run(esc_runtime *runtime, void (*body)(void *context), void *context, esc_error *err) {
    esc_scheduler *scheduler = &runtime->scheduler;
    runtime->thread.err = err;
    scheduler->running = &scheduler->caller;
    scheduler->stack_base = scheduler->caller.coroutine.c_stack_base = __builtin_frame_address(0);

    volatile esc_status status = ESC_E_TRAP;
    if (setjmp(runtime->thread.on_trap)) {
        recover(runtime);
    } else if (setjmp(scheduler->dispatch)) {
        dispatch(runtime);
    } else {
        body(context);
        status = ESC_OK;
    }
    scheduler->running = NULL;
    scheduler->is_giving_way = false;
    runtime->thread.top = runtime->thread.frames_start;
    return status;
}

void esc_scheduler_release(esc_scheduler *scheduler) {
    for (esc_task *task = scheduler->spawned, *next; task; task = next) {
        next = task->next;
        drop(scheduler, task);
    }
    esc_coroutine_release(&scheduler->caller.coroutine);
}
