/* gc/tenuring.c: sampling survival, and granting leases. */
#include "gc/collector.h"

enum { LEAST_SAMPLES = 8, DEATH_WEIGHT = 8, LEASE_NURSERIES = 32 };

void esc_tenuring_sample(esc_heap *heap, esc_object *object, esc_survival *site) {
    esc_tenuring *tenuring = &heap->tenuring;
    if ((char *)object < tenuring->next_sample_at || tenuring->count == ESC_TENURING_SAMPLES) return;
    tenuring->samples[tenuring->count].object = object;
    tenuring->samples[tenuring->count++].site = site;
    tenuring->next_sample_at = (char *)object + esc_heap_measure(heap).nursery_bytes / ESC_TENURING_SAMPLES;
}

void esc_tenuring_learn(esc_heap *heap, esc_object_test *has_survived) {
    if (heap->options.nursery_bytes) return;
    esc_tenuring *tenuring = &heap->tenuring;
    for (uint32_t i = 0; i < tenuring->count; i++)
        tenuring->samples[i].site->score += has_survived(heap, tenuring->samples[i].object) ? 1 : -DEATH_WEIGHT;
    for (uint32_t i = 0; i < tenuring->count; i++) {
        esc_survival *site = tenuring->samples[i].site;
        if (site->score >= LEAST_SAMPLES) site->lease_bytes = LEASE_NURSERIES * esc_heap_measure(heap).nursery_bytes;
        if (site->score >= LEAST_SAMPLES || site->score < 0) site->score = 0;
    }
}

void esc_tenuring_forget(esc_tenuring *tenuring) {
    tenuring->count = 0;
    tenuring->next_sample_at = NULL;
}
