#include "driver/lua/interrupt.h"

#include "driver/measure/monitor.h"

#include <signal.h>
#include <stdio.h>
#include <time.h>

enum { GRACE_NS = 250000000, RECHECK_TICKS = 10000000 };

volatile sig_atomic_t esc_interrupt_has_come;

static struct sigaction host;
static uint64_t checked_at_ticks;
static timer_t second_interrupt;
static volatile sig_atomic_t is_watching, is_passing_on, has_timer;

static void pass_on(int signal) {
    if (is_passing_on) return; /* the host's handler calls the one that it replaced */
    is_passing_on = esc_interrupt_has_come = 1;
    sigaction(signal, &host, NULL);
    raise(signal);
    is_passing_on = 0;

    struct sigaction now;
    sigaction(signal, NULL, &now);
    if (!is_watching || now.sa_handler != SIG_DFL) return;
    fflush(stdout); /* safe here, because VM code never uses it */
    esc_monitor_save_log();
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal};
    has_timer = timer_create(CLOCK_MONOTONIC, &event, &second_interrupt) == 0;
    if (has_timer) timer_settime(second_interrupt, 0, &(struct itimerspec){.it_value.tv_nsec = GRACE_NS}, NULL);
}

static void stand_before_host(void) {
    struct sigaction now;
    sigaction(SIGINT, NULL, &now);
    if (now.sa_handler == pass_on || now.sa_handler == SIG_DFL || now.sa_handler == SIG_IGN) return;
    host = now;
    struct sigaction ours = {.sa_handler = pass_on, .sa_flags = SA_NODEFER | (host.sa_flags & SA_RESTART)};
    sigaction(SIGINT, &ours, NULL);
}

/* A system call costs more than a short call of VM code. So our handler stays in place between calls, and we look
 * only now and then whether the host has replaced it, as luajit does for each line that is typed. */
void esc_interrupt_watch(uint64_t now_ticks) {
    if (now_ticks - checked_at_ticks >= RECHECK_TICKS) {
        stand_before_host();
        checked_at_ticks = now_ticks;
    }
    is_watching = 1;
}

void esc_interrupt_unwatch(void) {
    is_watching = 0;
    if (has_timer) timer_delete(second_interrupt);
    has_timer = 0;
}
