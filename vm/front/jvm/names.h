/* vm/front/jvm/names.h: a hash table from texts to pointers, in an arena. It starts as zeros. */
#ifndef ESC_VM_FRONT_JVM_NAMES_H
#define ESC_VM_FRONT_JVM_NAMES_H

#include "base/arena.h"

typedef struct {
    struct jvm_name **buckets;
    uint32_t count, bucket_count;
} jvm_names;

void *jvm_names_find(const jvm_names *names, const char *name); /* NULL if it is not there */
/* The name is not copied. A later value hides an earlier one. */
void jvm_names_set(jvm_names *names, esc_arena *arena, const char *name, void *value);

#endif
