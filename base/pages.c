#include "base/pages.h"

#include "base/arithmetic.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

uint64_t esc_pages_size(void) { return (uint64_t)sysconf(_SC_PAGESIZE); }

/* A huge page covers what one page of a page table does: 2 MiB with 4 KiB pages, but 512 MiB with 64 KiB pages. One
 * touch of that would take far more memory than the heap has counted. */
void esc_pages_prefer_huge(void *start, uint64_t bytes, bool is_preferred) {
    uint64_t huge_bytes = esc_pages_size() / sizeof(void *) * esc_pages_size();
    madvise(start, bytes, is_preferred && huge_bytes <= ESC_GRAIN_BYTES ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

/* Where the system gives huge pages unasked, the first byte of each space and table would cost a whole one. */
static void *map(uintptr_t address, uint64_t bytes, int flags) {
    void *start = mmap((void *)address, bytes, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
    if (start == MAP_FAILED) return NULL;
    esc_pages_prefer_huge(start, bytes, false);
    return start;
}

void *esc_pages_map(uint64_t bytes) { return map(0, bytes, MAP_PRIVATE); }

void *esc_pages_map_at(uintptr_t address, uint64_t bytes) {
    return map(address, bytes, MAP_PRIVATE | MAP_FIXED_NOREPLACE);
}

void *esc_pages_map_shared(uint64_t bytes) { return map(0, bytes, MAP_SHARED); }

void esc_pages_unmap(void *start, uint64_t bytes) {
    if (start) munmap(start, bytes);
}

void *esc_pages_grow_unforked(void *start, uint64_t bytes, uint64_t new_bytes) {
    void *grown = start ? mremap(start, bytes, new_bytes, MREMAP_MAYMOVE) : esc_pages_map(new_bytes);
    if (!grown || grown == MAP_FAILED) return NULL;
    madvise(grown, new_bytes, MADV_DONTFORK);
    return grown;
}

void esc_pages_release(void *start, uint64_t bytes) {
    uint64_t page = esc_pages_size();
    uint64_t head = esc_min(bytes, esc_align((uintptr_t)start, page) - (uintptr_t)start);
    uint64_t whole = (bytes - head) / page * page;
    memset(start, 0, head);
    if (whole && madvise((char *)start + head, whole, MADV_DONTNEED) != 0) memset((char *)start + head, 0, whole);
    memset((char *)start + head + whole, 0, bytes - head - whole);
}

bool esc_pages_populate(void *start, uint64_t bytes) { return madvise(start, bytes, MADV_POPULATE_WRITE) == 0; }
