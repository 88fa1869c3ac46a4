/* vm/front/lua/primitives.h: the operations that only the library calls. iterators/core/bulk.lua lists most. */
#ifndef ESC_VM_FRONT_LUA_PRIMITIVES_H
#define ESC_VM_FRONT_LUA_PRIMITIVES_H

#include "vm/front/lua/calls.h"

typedef struct esc_primitive {
    const char *name;
    esc_arity arity;
    esc_args (*translate)(esc_translator *t, const struct esc_primitive *which, esc_args args);
    esc_op op;
} esc_primitive;

/* NULL if the intrinsic of that name is none of these. */
const esc_primitive *esc_find_primitive(const char *name);

#endif
