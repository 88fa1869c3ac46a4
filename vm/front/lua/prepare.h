/* vm/front/lua/prepare.h: the front end as the rest of the runtime sees it: from Lua values to types and IR.
 * A function that takes a Lua stack index reads it from the `lua` passed with it, and leaves that stack as it was. */
#ifndef ESC_VM_FRONT_LUA_PREPARE_H
#define ESC_VM_FRONT_LUA_PREPARE_H

#include "vm/ir/program.h"

#include <lua.h>

esc_status esc_front_open(esc_program *program, lua_State *lua, esc_error *err);
void esc_front_close(esc_program *program, lua_State *lua);

/* The static type of a Lua value, and its word if it has one. */
esc_status esc_front_read_value(esc_program *program, lua_State *lua, int index, esc_type **type, esc_word *word,
                                esc_error *err);
/* Pushes the Lua value behind a constant's type, or else the type's declaration. */
void esc_front_push_declaration(esc_program *program, lua_State *lua, esc_type *type);

/* Translates the Lua function at `index` for these arguments, with all that it reaches. Those that are new go in
 * `unlinked`, which lives in `scratch`. */
esc_status esc_front_translate(esc_program *program, lua_State *lua, int index, const esc_type *const *args,
                               size_t arg_count, esc_function **function, esc_functions *unlinked, esc_arena *scratch,
                               esc_error *err);
/* Warns if initialisers that the linked `function` needs can reach each other's statics. */
void esc_front_warn_of_cycle(esc_program *program, esc_function *function);

/* See esc_vm_infer_lua. */
void esc_front_infer(esc_program *program, lua_State *lua, int first, int second, esc_type *argument);

#endif
