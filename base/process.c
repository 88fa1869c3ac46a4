#include "base/process.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

pid_t esc_process_fork(int orphan_signal) {
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
    if (child != 0) return child;
    prctl(PR_SET_PDEATHSIG, orphan_signal);
    if (getppid() != parent) raise(SIGKILL); /* it ended before we asked */
    return 0;
}

int esc_process_wait(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    return status;
}

void esc_process_limit_cpu(unsigned seconds) { setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds}); }

uint64_t esc_process_address_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

size_t esc_process_stack(void **lowest) {
    pthread_attr_t attributes;
    size_t bytes = SIZE_MAX;
    *lowest = NULL;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return bytes;
    pthread_attr_getstack(&attributes, lowest, &bytes);
    pthread_attr_destroy(&attributes);
    return bytes;
}
