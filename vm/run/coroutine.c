#include "vm/run/coroutine.h"

#include <alloca.h>
#include <stdlib.h>
#include <string.h>

/* ASan guards the locals in a frame, which a copy of the whole stack has to read and write. */
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif
#define OWN_FRAME __attribute__((noinline, no_sanitize("address")))

static void save(esc_stack_copy *saved, char *start, size_t bytes) {
    if (bytes > saved->room) saved->copy = esc_checked(realloc(saved->copy, saved->room = bytes));
    saved->start = start;
    saved->bytes = bytes;
    ASAN_UNPOISON_MEMORY_REGION(start, bytes);
    if (bytes) memcpy(saved->copy, start, bytes);
}

static void restore(esc_stack_copy *saved) {
    ASAN_UNPOISON_MEMORY_REGION(saved->start, saved->bytes);
    if (saved->bytes) memcpy(saved->start, saved->copy, saved->bytes);
    saved->bytes = 0;
}

/* Its own frame is the first below all that has to be kept. */
static OWN_FRAME void save_c_stack(esc_coroutine *coroutine) {
    char *deepest = __builtin_frame_address(0);
    save(&coroutine->c_stack, deepest, (size_t)(coroutine->c_stack_base - deepest));
}

void esc_coroutine_suspend(esc_coroutine *coroutine, char *frames_start, const char *top, jmp_buf away) {
    if (setjmp(coroutine->resume)) return;
    save(&coroutine->frames, frames_start, (size_t)(top - frames_start));
    save_c_stack(coroutine);
    longjmp(away, 1);
}

/* Calls `function` with the stack pointer below `address`, which is how C moves it. */
static OWN_FRAME _Noreturn void call_below(const char *address, void (*function)(void *context), void *context) {
    const char *here = __builtin_frame_address(0);
    void *gap = alloca(here > address ? (size_t)(here - address) : 1);
    __asm__ volatile("" : : "r"(gap) : "memory");
    function(context);
    abort();
}

void esc_coroutine_start(esc_coroutine *coroutine, void (*body)(void *context), void *context) {
    call_below(coroutine->c_stack_base, body, context);
}

/* It overwrites the frames of its callers, so it must lie below what it restores, and never return. */
static OWN_FRAME void restore_and_jump(void *context) {
    esc_coroutine *coroutine = context;
    restore(&coroutine->frames);
    restore(&coroutine->c_stack);
    longjmp(coroutine->resume, 1);
}

void esc_coroutine_resume(esc_coroutine *coroutine) {
    call_below(coroutine->c_stack.start, restore_and_jump, coroutine);
}

void esc_coroutine_release(esc_coroutine *coroutine) {
    free(coroutine->c_stack.copy);
    free(coroutine->frames.copy);
}
