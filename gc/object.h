/* gc/object.h: what an object looks like in memory.
 * Every object starts with a 64-bit header, whatever its layout pads that to.
 * Whenever the program runs, the low 16 bits are its shape's id, and the next 16 its identity hash, which is 0 until it
 * is asked for. The high 32 belong to the collector. */
#ifndef ESC_GC_OBJECT_H
#define ESC_GC_OBJECT_H

#include <stdint.h>

enum { ESC_OBJECT_ALIGN = 8, ESC_MAX_SHAPES = 4096, ESC_MAX_ARRAY_LENGTH = INT32_MAX, ESC_MAX_LITERAL_BYTES = 1 << 20 };

typedef struct esc_object {
    uint64_t header;
} esc_object;

typedef struct {
    uint32_t header_bytes;
    uint32_t array_header_bytes; /* the elements start at the next offset that suits their alignment */
    uint32_t length_offset;      /* of an array's 32-bit length */
    uint32_t ref_bytes;          /* 4 or 8 */
    uint32_t min_object_bytes;
} esc_layout;

extern const esc_layout esc_layout_native, esc_layout_jdk, esc_layout_jdk_compact, esc_layout_net;

typedef struct {
    uint32_t id;            /* from 1, below ESC_MAX_SHAPES */
    uint32_t bytes;         /* of the whole object, aligned; for an array, of its header */
    uint32_t element_bytes; /* 0 unless an array */
    uint32_t ref_count;
    const uint32_t *ref_offsets; /* ascending, from the start of the object or of each element */
    uint64_t header;             /* what a new object starts with; set by esc_heap_add_shape */
} esc_shape;

static inline uint32_t esc_object_shape_id(const esc_object *object) { return (uint16_t)object->header; }

enum { ESC_IDENTITY_SHIFT = 16 };
static inline uint64_t esc_object_identity(const esc_object *object) {
    return (uint16_t)(object->header >> ESC_IDENTITY_SHIFT);
}

static inline uint32_t *esc_array_length(const esc_layout *layout, esc_object *array) {
    return (uint32_t *)((char *)array + layout->length_offset);
}

static inline uint64_t esc_shape_bytes(const esc_shape *shape, uint64_t length) {
    return (shape->bytes + shape->element_bytes * length + ESC_OBJECT_ALIGN - 1) & ~(uint64_t)(ESC_OBJECT_ALIGN - 1);
}

#endif
