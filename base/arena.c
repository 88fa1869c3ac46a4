#include "base/arena.h"

#include "base/error.h"
#include "base/pages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Chunks start small and grow with the arena, because each function of a program has one, and most are short. */
enum { LEAST_CHUNK_BYTES = 1024, CHUNK_BYTES = 16 * 1024 };

struct esc_arena_chunk {
    struct esc_arena_chunk *next;
    size_t bytes_so_far; /* in this chunk and the earlier ones */
    size_t mapped_bytes; /* 0 if it is from calloc */
    uint64_t memory[];
};

void *esc_arena_take(esc_arena *arena, size_t bytes) {
    bytes = esc_align(bytes ? bytes : 1, sizeof(uint64_t));
    if (bytes > arena->room_bytes) {
        bool alone = bytes > CHUNK_BYTES / 4;
        size_t so_far = arena->chunks ? arena->chunks->bytes_so_far : 0;
        size_t chunk_bytes =
            alone ? bytes : MAX(bytes, MIN(MAX(so_far / 8, (size_t)LEAST_CHUNK_BYTES), (size_t)CHUNK_BYTES));
        struct esc_arena_chunk *chunk = esc_checked(calloc(1, sizeof *chunk + chunk_bytes));
        chunk->next = arena->chunks;
        chunk->bytes_so_far = so_far + chunk_bytes;
        arena->chunks = chunk;
        if (alone) return chunk->memory;
        arena->next = (char *)chunk->memory;
        arena->room_bytes = chunk_bytes;
    }
    arena->room_bytes -= bytes;
    arena->next += bytes;
    return arena->next - bytes;
}

void *esc_arena_take_sparse(esc_arena *arena, size_t bytes) {
    size_t mapped_bytes = sizeof(struct esc_arena_chunk) + bytes;
    struct esc_arena_chunk *chunk = esc_checked(esc_pages_map(mapped_bytes));
    *chunk = (struct esc_arena_chunk){arena->chunks, arena->chunks ? arena->chunks->bytes_so_far : 0, mapped_bytes};
    arena->chunks = chunk;
    return chunk->memory;
}

void *esc_arena_copy(esc_arena *arena, const void *source, size_t bytes) {
    void *copy = esc_arena_take(arena, bytes);
    return bytes ? memcpy(copy, source, bytes) : copy;
}

char *esc_arena_vformat(esc_arena *arena, const char *format, va_list args) {
    va_list again;
    va_copy(again, args);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    char *text = esc_arena_take(arena, bytes);
    vsnprintf(text, bytes, format, again);
    va_end(again);
    return text;
}

char *esc_arena_format(esc_arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = esc_arena_vformat(arena, format, args);
    va_end(args);
    return text;
}

void esc_arena_release(esc_arena *arena) {
    for (struct esc_arena_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        if (chunk->mapped_bytes)
            esc_pages_unmap(chunk, chunk->mapped_bytes);
        else
            free(chunk);
    }
    *arena = (esc_arena){0};
}

void *esc_list_grow(esc_arena *arena, void *items, uint32_t *room, size_t item_bytes) {
    size_t used_bytes = *room * item_bytes;
    *room = *room ? *room * 2 : 2;
    void *grown = esc_arena_take(arena, *room * item_bytes);
    return used_bytes ? memcpy(grown, items, used_bytes) : grown;
}

esc_bits esc_bits_new(esc_arena *arena, uint32_t capacity) {
    uint32_t word_count = capacity / 64 + 1;
    return (esc_bits){ESC_NEW(arena, uint64_t, word_count), word_count};
}

void esc_bits_assign(esc_bits to, esc_bits from) { memcpy(to.words, from.words, to.word_count * sizeof *to.words); }

bool esc_bits_merge(esc_bits into, esc_bits from) {
    uint64_t added = 0;
    for (uint32_t i = 0; i < into.word_count; i++) {
        added |= from.words[i] & ~into.words[i];
        into.words[i] |= from.words[i];
    }
    return added != 0;
}

int esc_bits_next(esc_bits bits, int from) {
    uint64_t mask = ~UINT64_C(0) << (from % 64);
    for (uint32_t i = (uint32_t)from / 64; i < bits.word_count; i++, mask = ~UINT64_C(0))
        if (bits.words[i] & mask) return (int)i * 64 + __builtin_ctzll(bits.words[i] & mask);
    return -1;
}
