#include "driver/interrupt.h"

#include <signal.h>
#include <stdio.h>
#include <time.h>

enum { GRACE_NS = 250000000 };

static struct sigaction host;
static timer_t second_interrupt;
static volatile sig_atomic_t is_watching, has_timer;

static void pass_on(int signal) {
    is_watching = 0;
    sigaction(signal, &host, NULL);
    raise(signal);

    struct sigaction now;
    sigaction(signal, NULL, &now);
    if (now.sa_handler != SIG_DFL) return;
    fflush(stdout); /* safe here, because VM code never uses it */
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal};
    has_timer = timer_create(CLOCK_MONOTONIC, &event, &second_interrupt) == 0;
    if (has_timer) timer_settime(second_interrupt, 0, &(struct itimerspec){.it_value.tv_nsec = GRACE_NS}, NULL);
}

void esc_interrupt_watch(void) {
    is_watching = 1;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = pass_on, .sa_flags = SA_NODEFER | SA_RESTART}, &host);
}

void esc_interrupt_unwatch(void) {
    if (is_watching) sigaction(SIGINT, &host, NULL);
    if (has_timer) timer_delete(second_interrupt);
    is_watching = has_timer = 0;
}
