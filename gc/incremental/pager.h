/* gc/incremental/pager.h: a thread that has the kernel make huge pages before old space grows into them.
 * Huge pages spare a large heap most of its TLB misses, but under a hypervisor the first touch of one can take
 * milliseconds, which no operation should wait for. The thread reads and writes no object, so it changes no count.
 *
 *     touched by the program | small pages, or ready | next page | ... wanted
 *                            |<---- a safe lead ---->|
 *
 * Where the program grows faster than pages are made, the thread skips ahead and that stretch keeps small pages. */
#ifndef ESC_GC_INCREMENTAL_PAGER_H
#define ESC_GC_INCREMENTAL_PAGER_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* All zero is a pager that has not started. Sizes are offsets from `start`. */
typedef struct {
    char *start;
    _Atomic uint64_t touched_bytes;
    uint64_t wanted_bytes; /* no page beyond this is made */
    pid_t owner;           /* the process that has the thread, or 0: a forked child has neither it nor a usable lock */
    bool must_stop;
    pthread_t thread;
    pthread_mutex_t lock; /* guards `wanted_bytes` and `must_stop` */
    pthread_cond_t has_news;
} esc_pager;

/* The program has reached `touched_bytes` of the space at `start`, and is not expected to pass `most_bytes`. */
void esc_pager_follow(esc_pager *pager, char *start, uint64_t touched_bytes, uint64_t most_bytes);
/* Waits for the thread to end, and gives back the pages that it made beyond `kept_bytes`. */
void esc_pager_stop(esc_pager *pager, uint64_t kept_bytes);

#endif
