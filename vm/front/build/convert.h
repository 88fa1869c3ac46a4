/* vm/front/build/convert.h: conversions, boxes and checked casts. Interfaces are structural, and a function type is an
 * interface with one method. Whatever a class is converted to gets its adapters compiled before anything runs. */
#ifndef ESC_VM_FRONT_BUILD_CONVERT_H
#define ESC_VM_FRONT_BUILD_CONVERT_H

#include "vm/front/build/translator.h"

/* `role` names the target in messages. Only an explicit conversion casts down. */
esc_arg esc_convert(esc_translator *t, esc_arg value, esc_type *to, const char *role);
esc_arg esc_cast(esc_translator *t, esc_arg value, esc_type *to, const char *role);
esc_ins *esc_is(esc_translator *t, esc_arg value, esc_type *type);
/* `value` has that type already. */
esc_arg esc_box(esc_translator *t, esc_arg value, esc_type *type);
esc_arg esc_unbox(esc_translator *t, esc_arg value, esc_type *type);
/* The first method of `interface` that `class` lacks, or NULL. */
const esc_selector *esc_missing_method(esc_program *program, esc_type *class, esc_type *interface);

static inline bool esc_has_methods(esc_program *program, esc_type *class, esc_type *interface) {
    return !esc_missing_method(program, class, interface);
}

/* A reference that may be of any class: `any`, an interface or a function type. */
static inline bool esc_type_is_open(const esc_type *type) {
    return esc_type_is_reference(type) && !esc_type_is_object(type);
}

#endif
