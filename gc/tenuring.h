/* gc/tenuring.h: pretenuring: a site whose objects have been surviving allocates straight into old space for a while.
 * Only objects that take the slow path anyway are considered. They are the dear ones to copy, and compiled code, which
 * fills a small object without the barrier, relies on its being young.
 *
 * Young objects are sampled, evenly through the nursery. A site nearly all of whose samples survive a collection
 * gets a lease of some bytes. When that runs out its objects are young again, so a site that changes is noticed. */
#ifndef ESC_GC_TENURING_H
#define ESC_GC_TENURING_H

#include "gc/heap.h"

enum { ESC_TENURING_SAMPLES = 64 };

typedef struct {
    struct {
        esc_object *object;
        esc_survival *site;
    } samples[ESC_TENURING_SAMPLES];
    uint32_t count;
    const char *next_sample_at;
} esc_tenuring;

void esc_tenuring_sample(esc_heap *heap, esc_object *object, esc_survival *site);

typedef bool esc_object_test(const esc_heap *heap, esc_object *object);

/* In a collection, once it is known what survives. It does nothing under --nursery, which promises a young collection
 * for every so many bytes. */
void esc_tenuring_learn(esc_heap *heap, esc_object_test *has_survived);
/* Whenever the nursery is emptied. */
void esc_tenuring_forget(esc_tenuring *tenuring);

#endif
