/* gc/space/cards.c: finding dirty cards, and the objects on them, in time that barely depends on the size of old space.
 * A card's entry in `card_starts` leads to the object that covers its first byte. Below ESC_CARD_WORDS it is the
 * number of words back to that object; ESC_CARD_WORDS + n says to ask again 2^n cards back. */
#include "gc/space/space.h"

#include <string.h>

void esc_spaces_cover_cards(esc_spaces *spaces, uint64_t offset, uint64_t bytes) {
    uint64_t first = esc_align(offset, ESC_CARD_BYTES) >> ESC_CARD_SHIFT;
    uint64_t count = (esc_align(offset + bytes, ESC_CARD_BYTES) >> ESC_CARD_SHIFT) - first;
    uint8_t *entries = spaces->card_starts + first;
    entries[0] = (uint8_t)(((first << ESC_CARD_SHIFT) - offset) / ESC_WORD_BYTES);
    int entry = ESC_CARD_WORDS;
    for (uint64_t back = 1; back < count; back *= 2) memset(entries + back, entry++, esc_min(back, count - back));
}

char *esc_spaces_card_object(const esc_spaces *spaces, uint64_t card) {
    while (spaces->card_starts[card] >= ESC_CARD_WORDS)
        card -= UINT64_C(1) << (spaces->card_starts[card] - ESC_CARD_WORDS);
    return spaces->old.start + (card << ESC_CARD_SHIFT) - (size_t)spaces->card_starts[card] * ESC_WORD_BYTES;
}

bool esc_spaces_take_dirty_groups(esc_spaces *spaces, const char *end,
                                  void (*visit)(void *context, uint64_t first_card), void *context) {
    uint8_t *groups = spaces->heap.mutator.barrier.card_groups;
    uint64_t count = esc_align((uint64_t)(end - spaces->old.start), 1 << ESC_CARD_GROUP_SHIFT) >> ESC_CARD_GROUP_SHIFT;
    bool any = false;
    for (uint8_t *group = groups; (group = memchr(group, 1, (size_t)(groups + count - group))); group++) {
        *group = 0;
        visit(context, (uint64_t)(group - groups) * ESC_GROUP_CARDS);
        any = true;
    }
    return any;
}

static void clean_group(void *cards, uint64_t first_card) { memset((uint8_t *)cards + first_card, 0, ESC_GROUP_CARDS); }

void esc_spaces_clean_cards(esc_spaces *spaces) {
    esc_spaces_take_dirty_groups(spaces, spaces->old.top + 1, clean_group, spaces->heap.mutator.barrier.cards);
}
