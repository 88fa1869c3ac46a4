/* gc/incremental/holes.c: old space's free memory: segregated fits, filled by bumping, and the sweep that finds them.
 * A hole is a run of unmarked words, so the sweep reads marks and no objects. Small holes share one list, in the order
 * of their addresses, which the processor can prefetch. Larger ones have four lists for each power of two. */
#include "gc/incremental/incremental.h"

#include <string.h>

enum {
    SMALL_HOLE_SHIFT = 9,
    SMALL_HOLE_BYTES = 1 << SMALL_HOLE_SHIFT,
    SUB_BIN_SHIFT = 2,
    MOST_TRIES = 4, /* in one list, so that no search depends on the heap's size */
    GROWTH_BYTES = 32 * ESC_KIB,
    PREFETCH_BYTES = 1024,

    /* Work, in rough nanoseconds. */
    BLOCK_WORK = 5,
    HOLE_WORK = 20,
    FAR_HOLE_WORK = 60, /* the first in its block, which no prefetch is likely to have reached */
};

static size_t bin_of(uint64_t bytes) {
    if (bytes < SMALL_HOLE_BYTES) return 0;
    size_t power = 63 - (size_t)__builtin_clzll(bytes);
    size_t part = bytes >> (power - SUB_BIN_SHIFT) & ((1 << SUB_BIN_SHIFT) - 1);
    return 1 + ((power - SMALL_HOLE_SHIFT) << SUB_BIN_SHIFT) + part;
}

ESC_INLINE void list_hole(esc_holes *holes, char *start, uint64_t bytes) {
    if (bytes < sizeof(esc_hole)) return;
    esc_hole **bin = &holes->bins[bin_of(bytes)], *hole = (esc_hole *)start;
    *hole = (esc_hole){*bin, bytes};
    *bin = hole;
    holes->listed_bytes += bytes;
}

static esc_hole *unlist(esc_holes *holes, esc_hole **link) {
    esc_hole *hole = *link;
    *link = hole->next;
    holes->listed_bytes -= hole->bytes;
    __builtin_prefetch(hole->next, 1);
    __builtin_prefetch((char *)hole + PREFETCH_BYTES, 1);
    return hole;
}

static esc_hole *find_hole(esc_holes *holes, uint64_t bytes) {
    size_t bin = bin_of(bytes);
    esc_hole **link = &holes->bins[bin];
    for (int tries = 0; *link && tries < MOST_TRIES; tries++) {
        if ((*link)->bytes >= bytes) return unlist(holes, link);
        if (bin == 0)
            holes->wasted_bytes += unlist(holes, link)->bytes; /* it would stand in every later search's way */
        else
            link = &(*link)->next;
    }
    while (++bin < ESC_HOLE_BINS)
        if (holes->bins[bin]) return unlist(holes, &holes->bins[bin]);
    return NULL;
}

static void blacken(esc_incremental *inc, const char *start, uint64_t bytes) {
    if (inc->phase == ESC_MARKING && bytes) esc_spaces_mark_words(&inc->spaces, start, bytes);
}

void esc_holes_settle(esc_incremental *inc) {
    esc_holes *holes = &inc->holes;
    uint64_t bytes = (uint64_t)(holes->buffer.top - holes->uncounted);
    blacken(inc, holes->uncounted, bytes);
    inc->old_bytes += bytes;
    inc->placed_bytes += bytes;
    holes->uncounted = holes->buffer.top;
}

static void set_buffer(esc_holes *holes, char *start, uint64_t bytes) {
    holes->buffer = (esc_buffer){start, start + bytes};
    holes->uncounted = start;
}

static void retire_buffer(esc_incremental *inc) {
    esc_holes *holes = &inc->holes;
    esc_holes_settle(inc);
    uint64_t rest = (uint64_t)(holes->buffer.limit - holes->buffer.top);
    if (holes->buffer.limit == inc->spaces.old.top)
        inc->spaces.old.top = holes->buffer.top;
    else if (rest >= SMALL_HOLE_BYTES)
        list_hole(holes, holes->buffer.top, rest);
    else
        holes->wasted_bytes += rest;
    set_buffer(holes, inc->spaces.old.start, 0);
}

bool esc_holes_refill(esc_spaces *spaces, uint64_t bytes) {
    esc_incremental *inc = (esc_incremental *)spaces;
    esc_holes *holes = &inc->holes;
    retire_buffer(inc);
    esc_hole *hole = find_hole(holes, bytes);
    if (hole) {
        set_buffer(holes, (char *)hole, hole->bytes);
        return true;
    }

    /* Growing in spite of this many holes could go on until the heap is full, with little of it live. */
    bool is_fragmented = holes->listed_bytes > 2 * inc->pacer.goal_bytes;
    uint64_t room = spaces->old.quota_bytes - esc_space_used(&spaces->old);
    if (is_fragmented || bytes > room) return false;
    set_buffer(holes, spaces->old.top, esc_min(room, esc_max(bytes, GROWTH_BYTES)));
    spaces->old.top = holes->buffer.limit;
    spaces->old.touched_bytes = esc_max(spaces->old.touched_bytes, esc_space_used(&spaces->old));
    uint64_t expected_bytes = esc_min(inc->pacer.goal_bytes + inc->pacer.runway_bytes, spaces->old.quota_bytes);
    esc_pager_follow(&inc->pager, spaces->old.start, spaces->old.touched_bytes, expected_bytes);
    return true;
}

char *esc_holes_take(esc_incremental *inc, uint64_t bytes) {
    esc_buffer *buffer = &inc->holes.buffer;
    if (bytes > (uint64_t)(buffer->limit - buffer->top) && !esc_holes_refill(&inc->spaces, bytes)) return NULL;
    char *memory = buffer->top;
    inc->holes.uncounted = buffer->top += bytes;
    blacken(inc, memory, bytes);
    return memory;
}

void esc_holes_forget(esc_incremental *inc) {
    inc->holes = (esc_holes){0};
    set_buffer(&inc->holes, inc->spaces.old.start, 0);
}

/* The holes that are left are unmarked, so the sweep finds them again, joined to their newly dead neighbours. */
void esc_holes_start_sweep(esc_incremental *inc) {
    retire_buffer(inc);
    esc_holes_forget(inc);
    inc->swept_to = inc->free_to = inc->spaces.old.top;
}

ESC_INLINE void free_run(esc_incremental *inc, char *start, char *end) {
    if (ESC_UNLIKELY(inc->spaces.heap.options.verify)) memset(start, ESC_POISON, (size_t)(end - start));
    if (ESC_UNLIKELY(end == inc->spaces.old.top))
        inc->spaces.old.top = start;
    else
        list_hole(&inc->holes, start, (uint64_t)(end - start));
}

/* Downward, so that each list comes out with its lowest hole first, and the top of old space tends to stay free. */
bool esc_holes_sweep(esc_incremental *inc, int64_t work) {
    esc_spaces *spaces = &inc->spaces;
    uint64_t block = esc_align(esc_spaces_word(spaces, inc->swept_to), ESC_BLOCK_WORDS) / ESC_BLOCK_WORDS;
    char *free_to = inc->free_to, *old_start = spaces->old.start;
    esc_mark_block *blocks = spaces->blocks;
    for (; block > 0 && work > 0; work -= BLOCK_WORK) {
        uint64_t marks = blocks[--block].marks;
        __builtin_prefetch((const void *)((uintptr_t)&blocks[block] - PREFETCH_BYTES), 1);
        char *base = old_start + block * ESC_BLOCK_BYTES;
        if (!marks) continue;
        blocks[block].marks = 0;
        if (marks == UINT64_MAX && free_to == base + ESC_BLOCK_BYTES) {
            free_to = base;
            continue;
        }

        /* Each turn takes the highest run of marked words, and frees what lies above it. */
        for (int64_t hole_work = FAR_HOLE_WORK; marks;) {
            size_t end = ESC_BLOCK_WORDS - (size_t)__builtin_clzll(marks);
            uint64_t gaps = ~marks & UINT64_MAX >> (ESC_BLOCK_WORDS - end);
            size_t start = gaps ? ESC_BLOCK_WORDS - (size_t)__builtin_clzll(gaps) : 0;
            if (base + end * ESC_WORD_BYTES < free_to) {
                __builtin_prefetch(base + end * ESC_WORD_BYTES - PREFETCH_BYTES, 1);
                free_run(inc, base + end * ESC_WORD_BYTES, free_to);
                work -= hole_work;
                hole_work = HOLE_WORK;
            }
            free_to = base + start * ESC_WORD_BYTES;
            marks &= (UINT64_C(1) << start) - 1;
        }
    }

    inc->swept_to = old_start + block * ESC_BLOCK_BYTES;

    /* A run that goes on below is kept whole, unless the next young pause would lack room. */
    bool is_wanted = block == 0 || inc->holes.listed_bytes < inc->pacer.nursery_bytes;
    if (is_wanted && inc->swept_to < free_to) {
        free_run(inc, inc->swept_to, free_to);
        free_to = inc->swept_to;
    }
    inc->free_to = free_to;
    return block == 0;
}
