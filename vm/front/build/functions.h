/* vm/front/build/functions.h: functions, and the rounds in which a program of them is translated. */
#ifndef ESC_VM_FRONT_BUILD_FUNCTIONS_H
#define ESC_VM_FRONT_BUILD_FUNCTIONS_H

#include "vm/front/build/translator.h"

/* The overload that a call with `count` arguments reaches, or the nearest to it; a closure without any as it is. */
esc_type *esc_overload(esc_type *closure, uint32_t count);
/* The instance of `closure` for these argument types, after dropping surplus ones and adding nils. */
esc_function *esc_front_instance(esc_program *program, esc_type *closure, esc_type *const *args, uint32_t count);
/* What else can tell two instances apart. */
typedef struct {
    bool throws;
    const void *context;
} esc_variant;

esc_function *esc_front_variant(esc_program *program, esc_type *closure, esc_type *const *args, uint32_t count,
                                esc_variant variant);
/* An instance that no call shares, such as an initialiser's, so that what it stores is known to be stored by it alone.
 */
esc_function *esc_front_new_instance(esc_program *program, esc_type *closure, esc_type *const *args, uint32_t count);
/* What a call of `selector` reaches on an object of `class`. The language writes it. */
esc_function *esc_front_adapter(esc_program *program, esc_type *class, esc_selector *selector);
/* Translates `function` unless this round has, or is doing so further up. */
void esc_front_require(esc_program *program, esc_function *function);
/* Translates `root` and all that it reaches. Those that are new go in `unlinked`, which lives in `scratch`, and
 * have to be linked next. Without that list it only infers types. */
esc_status esc_front_settle(esc_program *program, esc_function *root, esc_functions *unlinked, esc_arena *scratch,
                            esc_error *err);

#endif
