/* vm/front/lua/closures.h: function expressions, and the variables that they capture. */
#ifndef ESC_VM_FRONT_LUA_CLOSURES_H
#define ESC_VM_FRONT_LUA_CLOSURES_H

#include "vm/front/lua/scopes.h"
#include "vm/front/lua/values.h"

/* ---- closures.c ---- */

esc_arg esc_make_closure(esc_translator *t, esc_proto *child, int slot);
esc_arg esc_upvalue_read(esc_translator *t, int index);
void esc_upvalue_write(esc_translator *t, int index, esc_arg value);
void esc_check_capturable(esc_translator *t, esc_arg value, const char *name);
/* A local function that is only called, put together for one call. */
esc_arg esc_local_function(esc_translator *t, const esc_local *local);
/* For a built-in such as tostring, a function of `arity` parameters that calls it; any other value as it is. */
esc_arg esc_closure_if_intrinsic(esc_translator *t, esc_arg value, uint32_t arity);
/* A function that calls that method of its first argument. */
esc_arg esc_unbound_method(esc_translator *t, const esc_selector *selector);
esc_arg esc_bind(esc_translator *t, esc_arg receiver, const char *name);

/* ---- environments.c ---- */

/* Adds a field to a closure or environment, or changes its type, and asks for another round if that is a change. */
void esc_field_retype(esc_translator *t, esc_type *holder, const char *name, esc_type *type);
/* Starts an attempt at the function. */
void esc_environments_prepare(esc_translator *t);
/* Makes the environments, and declares the captured variables, whose scopes a step to `pc` enters. */
void esc_environments_enter(esc_translator *t, int pc);
/* NULL if the function being translated needs only constants from it, and so was not given it. */
esc_arg esc_environment_find(esc_translator *t, const struct esc_scope *scope);
/* The field of a closure that leads to this scope's environment. */
const char *esc_environment_field(esc_translator *t, const struct esc_scope *scope);
/* Whether the function that declares `local` reads it from its environment, and not from its slot. */
bool esc_environment_holds(const esc_translator *t, const esc_local *local);
bool esc_environment_holds_struct(const esc_translator *t, const esc_local *local);
esc_arg esc_environment_read(esc_translator *t, const esc_local *local);
void esc_environment_write(esc_translator *t, const esc_local *local, esc_arg value);

#endif
