/* vm/front/lua/watches.h: the script's values that one function depends on, for a caller that checks them itself. */
#ifndef ESC_VM_FRONT_LUA_WATCHES_H
#define ESC_VM_FRONT_LUA_WATCHES_H

#include "vm/ir/program.h"

#include <lua.h>

/* See esc_vm_push_constants. */
int esc_watches_push(esc_program *program, lua_State *lua, esc_function *root);

#endif
