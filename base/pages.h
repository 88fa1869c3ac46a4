/* base/pages.h: memory that comes straight from the operating system. It is zero, and costs nothing until touched.
 * Pages are 4 KiB on x86-64, and 4, 16 or 64 KiB on arm64, so no caller may assume their size. */
#ifndef ESC_BASE_PAGES_H
#define ESC_BASE_PAGES_H

#include <stdbool.h>
#include <stdint.h>

/* Heaps are laid out in grains, so that their figures are the same on every machine. A grain is a whole number of
 * pages anywhere, and one huge page where pages are 4 KiB. */
enum { ESC_KIB = 1 << 10, ESC_MIB = 1 << 20, ESC_GRAIN_BYTES = 2 * ESC_MIB };

uint64_t esc_pages_size(void);

/* Each of these gives NULL, and sets errno, when it cannot. */
void *esc_pages_map(uint64_t bytes);
void *esc_pages_map_at(uintptr_t address, uint64_t bytes);
/* What a forked child writes here, its parent sees. */
void *esc_pages_map_shared(uint64_t bytes);
void esc_pages_unmap(void *start, uint64_t bytes); /* `start` may be NULL */

/* Memory that a forked child lacks, so that it does not slow a fork. `start` is NULL at first, and the result may lie
 * elsewhere. */
void *esc_pages_grow_unforked(void *start, uint64_t bytes, uint64_t new_bytes);

/* Zeroes a range, and gives the whole pages in it back to the system. */
void esc_pages_release(void *start, uint64_t bytes);
/* A mapping starts with small pages. It never gets huge ones that are larger than a grain. */
void esc_pages_prefer_huge(void *start, uint64_t bytes, bool is_preferred);
/* Has the system make the pages now, and not at their first touch. False if it cannot. */
bool esc_pages_populate(void *start, uint64_t bytes);

#endif
