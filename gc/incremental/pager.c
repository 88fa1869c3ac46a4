/* gc/incremental/pager.c: making huge pages ahead of old space. */
#include "gc/incremental/pager.h"

#include "base/machine.h"
#include "gc/collector.h"

#include <signal.h>
#include <unistd.h>

enum {
    FIRST_BYTES = 4 * ESC_MIB, /* a smaller heap fits the TLB, and gets no thread */
    LEAST_LEAD_BYTES = 12 * ESC_MIB,
    MOST_LEAD_BYTES = 64 * ESC_MIB,
};

static bool make_page(char *page) {
    esc_pages_prefer_huge(page, ESC_GRAIN_BYTES, true);
    if (esc_pages_populate(page, ESC_GRAIN_BYTES)) return true;
    esc_pages_prefer_huge(page, ESC_GRAIN_BYTES, false); /* or the program would be the first to touch it */
    return false;
}

static void *make_pages(void *context) {
    esc_pager *pager = context;
    uint64_t next = 0;
    pthread_mutex_lock(&pager->lock);
    for (bool is_able = true; is_able && !pager->must_stop;) {
        next = esc_max(next, esc_align(pager->touched_bytes + LEAST_LEAD_BYTES, ESC_GRAIN_BYTES));
        if (next >= pager->wanted_bytes) {
            pthread_cond_wait(&pager->has_news, &pager->lock);
            continue;
        }
        pthread_mutex_unlock(&pager->lock);
        is_able = make_page(pager->start + next);
        next += ESC_GRAIN_BYTES;
        pthread_mutex_lock(&pager->lock);
    }
    pthread_mutex_unlock(&pager->lock);
    return NULL;
}

/* With one processor the thread's time would be the program's. Signals are left to the threads that expect them. */
static bool start_thread(esc_pager *pager) {
    if (esc_machine_this()->cores < 2) return false;
    pager->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pager->has_news = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&pager->thread, NULL, make_pages, pager) == 0) pager->owner = getpid();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return pager->owner == getpid();
}

static void tell_thread(esc_pager *pager, uint64_t wanted_bytes, bool must_stop) {
    pthread_mutex_lock(&pager->lock);
    pager->wanted_bytes = wanted_bytes;
    pager->must_stop = must_stop;
    pthread_mutex_unlock(&pager->lock);
    pthread_cond_signal(&pager->has_news);
}

void esc_pager_follow(esc_pager *pager, char *start, uint64_t touched_bytes, uint64_t most_bytes) {
    atomic_store_explicit(&pager->touched_bytes, touched_bytes, memory_order_relaxed);
    uint64_t wanted = esc_min(touched_bytes + MOST_LEAD_BYTES, most_bytes) / ESC_GRAIN_BYTES * ESC_GRAIN_BYTES;
    if (touched_bytes < FIRST_BYTES || wanted <= esc_max(pager->wanted_bytes, touched_bytes + LEAST_LEAD_BYTES)) return;
    if (!pager->start) pager->start = start;
    if (pager->owner == getpid() || start_thread(pager))
        tell_thread(pager, wanted, false);
    else
        pager->wanted_bytes = wanted; /* so that the footprint is the same on any machine */
}

void esc_pager_stop(esc_pager *pager, uint64_t kept_bytes) {
    if (pager->owner && pager->owner == getpid()) {
        tell_thread(pager, pager->wanted_bytes, true);
        pthread_join(pager->thread, NULL);
    }
    uint64_t from = esc_align(kept_bytes, esc_pages_size());
    if (from < pager->wanted_bytes) {
        esc_pages_prefer_huge(pager->start + from, pager->wanted_bytes - from, false);
        esc_pages_release(pager->start + from, pager->wanted_bytes - from);
    }
    *pager = (esc_pager){0};
}
