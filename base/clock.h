/* base/clock.h: the clock behind every measured time. It never goes back, and its zero means nothing. */
#ifndef ESC_BASE_CLOCK_H
#define ESC_BASE_CLOCK_H

#include <stdint.h>

int64_t esc_clock_ns(void);
/* How long this thread has had the processor. It costs a system call. */
int64_t esc_clock_cpu_ns(void);
/* Calls `handler`, as a signal's, each time that this process has had `period_us` of the processor. 0 stops it. */
void esc_clock_tick(void (*handler)(int signal), int64_t period_us);

#endif
