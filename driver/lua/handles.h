/* driver/lua/handles.h: live runtimes and handles as Lua values. lua/runtime.lua gives them their methods. */
#ifndef ESC_DRIVER_LUA_HANDLES_H
#define ESC_DRIVER_LUA_HANDLES_H

#include <lua.h>

/* Adds its functions, and the metatables `Runtime` and `Handle`, to the table at the top of the stack. */
void esc_handles_register(lua_State *lua);
/* (options) -> runtime */
int esc_handles_open_runtime(lua_State *lua);

#endif
