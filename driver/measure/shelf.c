#include "driver/measure/shelf.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void grow(esc_shelf *shelf, size_t bytes) {
    void *text = shelf->text ? mremap(shelf->text, shelf->mapped_bytes, bytes, MREMAP_MAYMOVE)
                             : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    shelf->text = esc_checked(text == MAP_FAILED ? NULL : text);
    shelf->mapped_bytes = bytes;
    madvise(text, bytes, MADV_DONTFORK);
}

void esc_shelf_put(esc_shelf *shelf, json_t *value) {
    char *text = esc_checked(json_dumps(value, JSON_COMPACT));
    size_t bytes = strlen(text) + 1;
    if (shelf->used_bytes + bytes > shelf->mapped_bytes) grow(shelf, 2 * (shelf->used_bytes + bytes));
    memcpy(shelf->text + shelf->used_bytes, text, bytes);
    shelf->used_bytes += bytes;
    free(text);
    json_decref(value);
}

json_t *esc_shelf_take(esc_shelf *shelf) {
    if (shelf->read_bytes == shelf->used_bytes) return NULL;
    const char *text = shelf->text + shelf->read_bytes;
    shelf->read_bytes += strlen(text) + 1;
    return esc_checked(json_loads(text, 0, NULL));
}

void esc_shelf_release(esc_shelf *shelf) {
    if (shelf->text) munmap(shelf->text, shelf->mapped_bytes);
}
