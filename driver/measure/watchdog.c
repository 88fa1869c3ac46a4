#include "driver/measure/watchdog.h"

#include "base/clock.h"

#include <unistd.h>

enum { PATIENCE_S = 5, US_PER_S = 1000000 }; /* of the processor's time, so that a busy machine makes no difference */

static struct {
    const esc_vm *vm;
    esc_error *last_words;
    uint64_t stretch;
    int seconds;
} watched;

static void look(int signal) {
    (void)signal;
    esc_place spawned_at;
    uint64_t stretch = esc_vm_unjoined_stretch(watched.vm, &spawned_at);
    watched.seconds = stretch && stretch == watched.stretch ? watched.seconds + 1 : 0;
    watched.stretch = stretch;
    if (watched.seconds < PATIENCE_S || !spawned_at.file) return;
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): it only formats into the buffer */
    esc_fail(watched.last_words, ESC_E_TRAP,
             "the thread spawned at %s:%d was still running %d s after the operation had returned, so its bytes cannot "
             "be counted. Join it if it ends, or else have it wait in `receive` for each piece of work",
             spawned_at.file, spawned_at.line, PATIENCE_S);
    _exit(ESC_E_TRAP);
}

void esc_watchdog_start(const esc_vm *vm, esc_error *last_words) {
    watched.vm = vm;
    watched.last_words = last_words;
    esc_clock_tick(look, US_PER_S);
}

void esc_watchdog_stop(void) { esc_clock_tick(NULL, 0); }
