/* vm/front/lua/unions.h: a reference that is of one of a few known classes: a function that is one of several, or what
 * pcall has caught. To use one is to test its class, and to translate the use once for each. */
#ifndef ESC_VM_FRONT_LUA_UNIONS_H
#define ESC_VM_FRONT_LUA_UNIONS_H

#include "vm/front/lua/values.h"

typedef struct {
    esc_type *class;
    uint32_t round; /* the last that converted one to the union */
    bool is_permanent;
} esc_member_class;

typedef struct esc_union {
    esc_type *type;
    struct esc_union *merged_into;
    ESC_LIST(esc_member_class) members;
} esc_union;

/* NULL unless the type is a union's. */
esc_union *esc_union_of(const esc_type *type);
bool esc_is_function(const esc_program *program, const esc_type *type);
/* The union that holds both types of function. Without `may_merge`, NULL unless there already is one. */
esc_type *esc_union_of_functions(esc_translator *t, esc_type *a, esc_type *b, bool may_merge);
/* A function that captures nothing is one shared object, unless the program can tell by comparing it or by taking it as
 * a key. This notes that it can, for a closure or for each of a union's. */
void esc_note_identity(esc_translator *t, esc_type *type);
esc_union *esc_union_of_errors(esc_translator *t);
esc_arg esc_union_admit(esc_translator *t, esc_union *all, esc_arg value);
void esc_unions_end_round(esc_program *program);

typedef esc_args esc_use(esc_translator *t, esc_arg member, const void *context);
/* Calls `use` with `value` as each of its classes, and joins the results. `doing` is as for esc_check_null. */
esc_args esc_dispatch(esc_translator *t, esc_arg value, const char *doing, esc_use *use, const void *context);

#endif
