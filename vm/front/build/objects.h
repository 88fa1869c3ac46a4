/* vm/front/build/objects.h: making objects and arrays, and reading and writing their fields and elements.
 * A struct operand is a copy of its words, together with the home that a store or a method must act on. */
#ifndef ESC_VM_FRONT_BUILD_OBJECTS_H
#define ESC_VM_FRONT_BUILD_OBJECTS_H

#include "vm/front/build/translator.h"

/* `length` is NULL but for an array, and esc_new_array checks it. */
esc_ins *esc_new_object(esc_translator *t, esc_type *type, esc_ins *length);
esc_arg esc_new_array(esc_translator *t, esc_type *type, esc_ins *length);
/* An object that is in the frame at every tier, so nothing may keep it. */
esc_ins *esc_new_in_frame(esc_translator *t, esc_type *type);
/* The one object of a record of statics, or of a closure that captures nothing. */
esc_ins *esc_instance(esc_translator *t, esc_type *type);

/* These check nothing, and a value has the type of its field or element already. */
esc_arg esc_load_field(esc_translator *t, esc_ins *object, const esc_type *type, const esc_field *field);
void esc_store_field(esc_translator *t, esc_ins *object, const esc_type *type, const esc_field *field, esc_arg value);
esc_arg esc_load_element(esc_translator *t, esc_arg array, esc_ins *index);
void esc_store_element(esc_translator *t, esc_arg array, esc_ins *index, esc_arg value);
/* Traps on a null array or a bad index, and gives the index. */
esc_ins *esc_check_index(esc_translator *t, esc_arg array, esc_ins *index);

/* A struct as its home holds it now, and the other way round. */
esc_arg esc_struct_current(esc_translator *t, esc_arg value);
void esc_struct_update(esc_translator *t, esc_arg target, uint32_t first_word, esc_arg value);
esc_arg esc_struct_field(esc_translator *t, esc_arg base, const esc_field *field);
/* Notes that the references of `value` are put in a local struct, which keeps them on the heap in some models. */
void esc_struct_hold(esc_translator *t, esc_arg value);
/* A struct in memory as the `self` of its methods, and the other way round. */
esc_arg esc_struct_self(esc_translator *t, esc_arg value);
esc_arg esc_load_self(esc_translator *t, esc_arg self);

#endif
