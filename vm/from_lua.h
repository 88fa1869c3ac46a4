/* vm/from_lua.h: Lua as a runtime's language: its functions as code, and its values as the runtime's.
 * Nothing here raises a Lua error. A function that takes a stack index reads it from the `lua` passed with it, and
 * leaves that stack as it was. */
#ifndef ESC_VM_FROM_LUA_H
#define ESC_VM_FROM_LUA_H

#include "vm/vm.h"

#include <lua.h>

/* Gives a new runtime its language. The module "escapement.language" must have been loaded in `lua`. */
esc_status esc_vm_attach_lua(esc_vm *vm, lua_State *lua, esc_error *err);
/* Lets go of the script's values, before the runtime closes. It does nothing if none were attached. */
void esc_vm_detach_lua(esc_vm *vm, lua_State *lua);

/* A number (an integer if whole), an LL integer, a boolean or nil; a function; any other Lua value as a constant. */
esc_status esc_value_from_lua(esc_vm *vm, lua_State *lua, int index, esc_value **value, esc_error *err);
/* Pushes the text of a vm.string that is not null. False, pushing nothing, for a value of another type. */
bool esc_value_push_text(esc_vm *vm, lua_State *lua, const esc_value *value);
/* Pushes the Lua value behind a constant, or else the declaration of the value's static type. */
void esc_value_push_declaration(esc_vm *vm, lua_State *lua, const esc_value *value);

/* Lets the tables that the function at `first` makes learn their types from `second` too, before either is prepared.
 * They will be called as first(argument), and second(its result, argument). Errors are left for preparing to report. */
void esc_vm_infer_lua(esc_vm *vm, lua_State *lua, int first, int second, const esc_type *argument);
/* Type-checks and translates the Lua function at `index`, and all that it reaches, for these arguments. Runs nothing.
 * Asking again is a quick look-up. Fails with ESC_E_INPUT and "file:line: cause"; the runtime stays usable. */
esc_status esc_vm_prepare_lua(esc_vm *vm, lua_State *lua, int index, const esc_type *const *args, size_t arg_count,
                              esc_function **function, esc_error *err);
/* Asking again also fails if a value of the script that the code takes as a constant has changed. This pushes a list of
 * those, or nil, and returns their number. Each takes three items: a table and a key, or a function and the number of
 * an upvalue, and then the value. */
int esc_vm_push_constants(esc_vm *vm, lua_State *lua, esc_function *function);

#endif
