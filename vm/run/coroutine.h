/* vm/run/coroutine.h: suspending VM code, by stack copying. Every thread runs on the same two stacks. When one stops,
 * the parts that it was using are copied away, and they go back to the same addresses before it resumes.
 *
 * So machine code can hold the stacks' limits as constants, each thread may recurse as deeply as the first, one that
 * waits costs only what it uses, and Boehm sees one C stack. The price is that a switch takes time in proportion to the
 * depth.
 *
 * Invariant: nothing outside a thread points into its stacks, since whatever is handed to another thread escapes. */
#ifndef ESC_VM_RUN_COROUTINE_H
#define ESC_VM_RUN_COROUTINE_H

#include "vm/run/thread.h"

typedef struct {
    char *start; /* where it belongs */
    char *copy;
    size_t bytes, room;
} esc_stack_copy;

typedef struct {
    char *c_stack_base; /* its part of the C stack lies below this */
    esc_stack_copy c_stack, frames;
    jmp_buf resume;
} esc_coroutine;

/* Saves the frames from `frames_start` to `top` and the C stack, and jumps to `away`. Returns once it is resumed. */
void esc_coroutine_suspend(esc_coroutine *coroutine, char *frames_start, const char *top, jmp_buf away);
/* These two must be called from above the coroutine's base. `body` must not return. */
_Noreturn void esc_coroutine_start(esc_coroutine *coroutine, void (*body)(void *context), void *context);
_Noreturn void esc_coroutine_resume(esc_coroutine *coroutine);
void esc_coroutine_release(esc_coroutine *coroutine);

/* Where something is now: in the copy if it lay in the frames that were saved, and otherwise where it was. */
static inline void *esc_stack_copy_find(const esc_stack_copy *saved, const void *address) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)saved->start;
    return offset < saved->bytes ? saved->copy + offset : (void *)address;
}

/* The safepoint of the frame that ends at `top`. That of an exit lies in the frame itself. */
static inline const esc_safepoint *esc_stack_copy_frame_below(const esc_stack_copy *saved, const char *top) {
    return esc_stack_copy_find(saved, *(void **)esc_stack_copy_find(saved, top - sizeof(void *)));
}

#endif
