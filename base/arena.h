/* base/arena.h: memory that is released all at once, and the lists and bit sets that live in it. */
#ifndef ESC_BASE_ARENA_H
#define ESC_BASE_ARENA_H

#include "base/arithmetic.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct esc_arena_chunk *chunks;
    char *next;
    size_t room_bytes;
} esc_arena;

void *esc_arena_take(esc_arena *arena, size_t bytes) __attribute__((returns_nonnull)); /* zeroed */
/* The same for a large table that stays mostly zero: only the pages that are written take memory. */
void *esc_arena_take_sparse(esc_arena *arena, size_t bytes) __attribute__((returns_nonnull));
void *esc_arena_copy(esc_arena *arena, const void *source, size_t bytes);
char *esc_arena_format(esc_arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *esc_arena_vformat(esc_arena *arena, const char *format, va_list args) __attribute__((nonnull));
void esc_arena_release(esc_arena *arena);

#define ESC_NEW(arena, type, count) ((type *)esc_arena_take(arena, sizeof(type) * (size_t)(count)))

#define ESC_LIST(type)                                                                                                 \
    struct {                                                                                                           \
        type *at;                                                                                                      \
        uint32_t count, room;                                                                                          \
    }

void *esc_list_grow(esc_arena *arena, void *items, uint32_t *room, size_t item_bytes);

/* The item must not be computed from the list's own count. */
#define ESC_PUSH(arena, list, ...)                                                                                     \
    ((list).count == (list).room                                                                                       \
         ? (void)((list).at = esc_list_grow(arena, (list).at, &(list).room, sizeof(__typeof__(*(list).at))))           \
         : (void)0,                                                                                                    \
     (list).at[(list).count] = (__VA_ARGS__), (list).count++)

typedef struct {
    uint64_t *words;
    uint32_t word_count;
} esc_bits;

esc_bits esc_bits_new(esc_arena *arena, uint32_t capacity);
void esc_bits_assign(esc_bits to, esc_bits from);
bool esc_bits_merge(esc_bits into, esc_bits from); /* true if it grew */
int esc_bits_next(esc_bits bits, int from);        /* -1 past the last */

static inline bool esc_bits_has(esc_bits bits, uint32_t bit) { return bits.words[bit / 64] >> (bit % 64) & 1; }
static inline void esc_bits_add(esc_bits bits, uint32_t bit) { bits.words[bit / 64] |= UINT64_C(1) << (bit % 64); }
static inline void esc_bits_remove(esc_bits bits, uint32_t bit) {
    bits.words[bit / 64] &= ~(UINT64_C(1) << (bit % 64));
}

#define ESC_EACH_BIT(bit, bits)                                                                                        \
    for (int bit = esc_bits_next(bits, 0); (bit) >= 0; (bit) = esc_bits_next(bits, (bit) + 1))

#endif
