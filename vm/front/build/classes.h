/* vm/front/build/classes.h: which classes there are, which methods they answer, and which casts they pass. */
#ifndef ESC_VM_FRONT_BUILD_CLASSES_H
#define ESC_VM_FRONT_BUILD_CLASSES_H

#include "vm/front/build/translator.h"

/* ---- inheritance.c ---- */

/* Numbers the class if need be, and gives that number as a constant. */
esc_ins *esc_class_id(esc_translator *t, esc_type *class);
/* For reading a declaration: allows for subclasses of `class`, and gives it the virtual methods of its base. */
void esc_class_open(esc_program *program, esc_type *class);
void esc_class_inherit(esc_program *program, esc_type *class);
/* Whether it has no subclasses. The function being translated may then rely on that. */
bool esc_class_is_leaf(esc_translator *t, esc_type *class);
bool esc_class_is_abstract(esc_program *program, esc_type *class);
/* Whether an override may have the result `given`. */
bool esc_result_fits(const esc_type *given, const esc_type *declared);
/* The arguments for a call of the method `name` of `class`, whose `self` has the type of the class that defines it. */
esc_args esc_class_pass_self(esc_translator *t, esc_type *class, const char *name, esc_args args);
/* These note that `selector` may be called on a `class` or any subclass, and that an object of `class` is made. */
void esc_class_dispatch(esc_translator *t, esc_type *class, esc_selector *selector);
void esc_class_make(esc_translator *t, esc_type *class);

/* ---- casts.c ---- */

/* Notes that an object of `class` may have lost its static type. */
void esc_note_dynamic(esc_program *program, esc_type *class);
/* Notes that values of the static type `from` become a `to`: all of them, or those that pass a check. */
void esc_note_conversion(esc_program *program, esc_type *from, esc_type *to, bool is_checked);
typedef bool esc_trial(void *context, esc_type *class, esc_type *interface);
/* Asks `passes` about each class that a check can meet. It may note further conversions, which are followed too. */
void esc_follow_conversions(esc_program *program, esc_trial *passes, void *context);

#endif
