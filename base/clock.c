#include "base/clock.h"

#include <signal.h>
#include <sys/time.h>
#include <time.h>

enum { US_PER_S = 1000000 };

static int64_t read_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int64_t esc_clock_ns(void) { return read_ns(CLOCK_MONOTONIC); }
int64_t esc_clock_cpu_ns(void) { return read_ns(CLOCK_THREAD_CPUTIME_ID); }

void esc_clock_tick(void (*handler)(int signal), int64_t period_us) {
    struct timeval period = {period_us / US_PER_S, period_us % US_PER_S};
    if (period_us) sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
}
