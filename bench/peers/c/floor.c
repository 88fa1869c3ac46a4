/* The floor for the iterator cases: the same checks a managed runtime makes, in plain C.
 * "foreach" keeps the cursor in registers. "escape_static" bump-allocates it, 32 bytes,
 * in a 256 KiB nursery whose collection costs nothing, and stores it to a global. */
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    uint64_t header;
    int32_t value;
} Integer;
typedef struct {
    uint64_t header;
    int64_t length;
    Integer *at[];
} Items;
typedef struct {
    uint64_t header;
    int32_t size, version;
    Items *items;
} List;
typedef struct {
    uint64_t header;
    int32_t cursor, last, version;
    List *list;
} Cursor;

enum { NURSERY = 256 * 1024, ROUNDS = 9, ELEMENTS_PER_ROUND = 100000000 };
static _Alignas(64) char nursery[NURSERY];
static char *top = nursery;
Cursor *escaped;

static inline int64_t drain(Cursor *it) {
    int64_t sum = 0;
    while (it->cursor != it->list->size) {
        const List *list = it->list;
        int32_t i = it->cursor;
        if (list->version != it->version || i >= list->size || i >= list->items->length) abort();
        if (!list->items->at[i]) abort();
        it->cursor = i + 1;
        it->last = i;
        sum += list->items->at[i]->value;
    }
    return sum;
}

__attribute__((noipa)) static int64_t foreach(List *list) {
    Cursor it = {1, 0, -1, list->version, list};
    return drain(&it);
}

__attribute__((noipa)) static int64_t escape_static(List *list) {
    if (top + sizeof(Cursor) > nursery + NURSERY) top = nursery;
    Cursor *it = (Cursor *)top;
    top += sizeof(Cursor);
    *it = (Cursor){1, 0, -1, list->version, list};
    escaped = it;
    return drain(it);
}

static double now_ns(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec * 1e9 + (double)t.tv_nsec;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    int64_t (*op)(List *) = NULL;
    if (argc > 1 && strcmp(argv[1], "foreach") == 0) op = foreach;
    if (argc > 1 && strcmp(argv[1], "escape_static") == 0) op = escape_static;
    int size = argc > 2 ? atoi(argv[2]) : 8;
    if (!op || size < 1 || size > ELEMENTS_PER_ROUND) {
        fputs("usage: floor foreach|escape_static [SIZE]\n", stderr);
        return 2;
    }
    Items *items = malloc(sizeof *items + (size_t)size * sizeof(Integer *));
    Integer *cache = calloc(8, sizeof *cache);
    if (!items || !cache) return 1;
    items->length = size;
    for (int i = 0; i < size; i++) {
        cache[i % 8].value = i % 8;
        items->at[i] = &cache[i % 8];
    }
    List list = {1, size, size, items};

    long ops = ELEMENTS_PER_ROUND / size;
    double ns[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();
        for (long i = 0; i < ops; i++) op(&list);
        ns[round] = (now_ns() - start) / (double)ops;
    }
    qsort(ns, ROUNDS, sizeof *ns, ascending);
    printf("{\"case\":\"%s\",\"runtime\":\"c\",\"ns_per_op\":%.3f,\"checksum\":%lld}\n", argv[1], ns[ROUNDS / 2],
           (long long)op(&list));
    return 0;
}
