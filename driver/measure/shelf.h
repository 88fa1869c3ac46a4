/* driver/measure/shelf.h: JSON values put away, as text, in memory that a forked child does not get.
 * A fork takes time in proportion to the memory that it does get, so this keeps many rows as cheap to start as few. */
#ifndef ESC_DRIVER_MEASURE_SHELF_H
#define ESC_DRIVER_MEASURE_SHELF_H

#include <jansson.h>

typedef struct {
    char *text;
    size_t used_bytes, mapped_bytes, read_bytes;
} esc_shelf;

/* Takes over `value`. */
void esc_shelf_put(esc_shelf *shelf, json_t *value);
/* The oldest value that has not been taken, or NULL. */
json_t *esc_shelf_take(esc_shelf *shelf);
void esc_shelf_release(esc_shelf *shelf);

#endif
