/* base/process.h: child processes, and the limits of this one. */
#ifndef ESC_BASE_PROCESS_H
#define ESC_BASE_PROCESS_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/wait.h> /* WIFEXITED and its kin */

/* As fork, but buffered output is written only once, and the child is sent `orphan_signal` when its parent ends. */
pid_t esc_process_fork(int orphan_signal);
/* Returns the child's wait status. */
int esc_process_wait(pid_t child);

/* The system kills this process once it has had so much of the processor's time. */
void esc_process_limit_cpu(unsigned seconds);
/* `ulimit -v`, or UINT64_MAX. */
uint64_t esc_process_address_limit(void);
/* The size of this thread's stack and its lowest address; SIZE_MAX and NULL if they are unknown. */
size_t esc_process_stack(void **lowest);

#endif
