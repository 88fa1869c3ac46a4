/* gc/space/space.c: the memory of the spaces and their side tables, and what the verifiers have in common. */
#include "gc/space/space.h"

#include <inttypes.h>
#include <stdlib.h>

/* Mark blocks take 1/32 of what they cover, and cards and card starts 1/128 each: under 1/21 in all. */
enum { TABLES_SHARE = 21 };

uint64_t esc_spaces_usable_bytes(const esc_heap_options *options) {
    return options->heap_bytes / (TABLES_SHARE + 1) * TABLES_SHARE;
}

uint64_t esc_spaces_with_tables(uint64_t space_bytes) { return space_bytes + space_bytes / TABLES_SHARE; }

esc_status esc_spaces_refuse_nursery(const esc_heap_options *options, uint64_t most_bytes, esc_error *err) {
    return esc_fail(err, ESC_E_INPUT,
                    "--nursery must be between %d and %" PRIu64 " bytes to fit in a --heap of %" PRIu64
                    ", not %" PRIu64,
                    ESC_INLINE_MAX_BYTES, most_bytes, options->heap_bytes, options->nursery_bytes);
}

uint64_t esc_spaces_reservation_for(uint64_t space_bytes) {
    return esc_align(space_bytes + ESC_BLOCK_BYTES, ESC_GRAIN_BYTES);
}

esc_status esc_spaces_reserve(esc_spaces *spaces, uint64_t bytes, esc_error *err) {
    esc_status status = esc_heap_reserve(&spaces->heap, bytes, &spaces->old.start, err);
    if (status != ESC_OK) return status;
    spaces->old.top = spaces->old.start;

    uint64_t blocks_bytes = bytes / ESC_BLOCK_BYTES * sizeof(esc_mark_block), cards = bytes / ESC_CARD_BYTES;
    spaces->tables_bytes = blocks_bytes + 2 * cards + cards / ESC_GROUP_CARDS;
    spaces->tables = esc_pages_map(spaces->tables_bytes);
    if (!spaces->tables)
        return esc_fail(err, ESC_E_INPUT, "cannot reserve the heap's side tables; try a smaller --heap");
    spaces->blocks = (esc_mark_block *)spaces->tables;
    spaces->card_starts = (uint8_t *)spaces->tables + blocks_bytes;
    spaces->heap.mutator.barrier.cards = spaces->card_starts + cards;
    spaces->heap.mutator.barrier.card_groups = spaces->heap.mutator.barrier.cards + cards;
    return ESC_OK;
}

void esc_spaces_start_afresh(esc_spaces *spaces) {
    esc_spaces_trim(spaces, &spaces->old, esc_space_used(&spaces->old));
    esc_pages_populate(spaces->old.start, esc_space_used(&spaces->old));
    spaces->peak_footprint_bytes = 0;
}

void esc_spaces_close(esc_heap *heap) {
    esc_spaces *spaces = (esc_spaces *)heap;
    esc_pages_unmap(spaces->tables, spaces->tables_bytes);
    free(spaces->ages);
}

void esc_spaces_trim(esc_spaces *spaces, esc_space *space, uint64_t kept_bytes) {
    if (space->touched_bytes <= kept_bytes) return;
    char *from = esc_spaces_base(spaces, space) + kept_bytes;
    uint64_t bytes = space->touched_bytes - kept_bytes;
    esc_pages_release(from, bytes);
    space->touched_bytes = kept_bytes;

    uint64_t offset = esc_align((uint64_t)(from - spaces->old.start), ESC_BLOCK_BYTES);
    esc_pages_release(spaces->blocks + offset / ESC_BLOCK_BYTES, bytes / ESC_BLOCK_BYTES * sizeof(esc_mark_block));
    esc_pages_release(spaces->heap.mutator.barrier.cards + offset / ESC_CARD_BYTES, bytes / ESC_CARD_BYTES);
    esc_pages_release(spaces->card_starts + offset / ESC_CARD_BYTES, bytes / ESC_CARD_BYTES);
}

bool esc_expect(esc_flaw *first, bool holds, const char *problem, const void *address) {
    if (!holds && !first->problem) *first = (esc_flaw){problem, address};
    return holds;
}

esc_status esc_flaw_report(esc_flaw flaw, const char *when, esc_error *err) {
    if (!flaw.problem) return ESC_OK;
    return esc_fail(err, ESC_E_TRAP, "heap verification failed %s a collection: %s, at %p", when, flaw.problem,
                    flaw.address);
}
