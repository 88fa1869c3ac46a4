/* vm/run/thread.h: the stacks that VM code runs on, which belong to whichever thread is running.
 *
 * Frames lie on a stack of their own, beside the C stack. A frame holds stack objects and references, and whenever it
 * is not the running one it ends in a pointer to its safepoint. A callee's frame starts where its caller's ends, so
 * nothing is linked or unlinked: the collector walks down from the top. */
#ifndef ESC_VM_RUN_THREAD_H
#define ESC_VM_RUN_THREAD_H

#include "base/error.h"
#include "vm/ir/function.h"

#include <setjmp.h>

/* The site that counts what a shared site of the library allocates during one call from the script. */
typedef struct esc_share {
    const struct esc_site *shared;
    struct esc_site *counted;
    const struct esc_share *next;
} esc_share;

typedef struct esc_safepoint {
    const esc_pos *pos; /* NULL when the frame above has taken over this call */
    uint32_t frame_bytes, root_count;
    const uint32_t *root_offsets;
    bool is_in_script; /* and lasts, so it remembers its shares */
    const esc_share *shares;
} esc_safepoint;

typedef struct {
    char *frames_start, *frames_limit;
    char *top;               /* of the frames, whenever the collector may run */
    uintptr_t c_stack_limit; /* VM code stops above it */
    bool has_small_c_stack;
    esc_word words[ESC_MAX_WORDS]; /* the arguments or results of the call that is being made */
    jmp_buf on_trap;
    esc_error *err; /* takes the trap's message */
} esc_thread;

/* A frame this small needs no check of its own: the C stack runs out first. */
enum { ESC_UNCHECKED_FRAME_BYTES = 256 };

static inline const esc_safepoint *esc_frame_below(const char *top) { return ((const esc_safepoint *const *)top)[-1]; }
static inline char *esc_frame_enter_safepoint(char *frame, const esc_safepoint *safepoint) {
    char *top = frame + safepoint->frame_bytes;
    ((const esc_safepoint **)top)[-1] = safepoint;
    return top;
}

#endif
