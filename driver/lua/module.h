/* driver/lua/module.h: the Lua modules, as the command and a stock luajit both load them. */
#ifndef ESC_DRIVER_LUA_MODULE_H
#define ESC_DRIVER_LUA_MODULE_H

#include <lua.h>
#include <stdbool.h>

/* Lets `require` find every built-in module. */
void esc_module_preload(lua_State *lua);
/* Whether Lua code has called vm.measure or vm.runtime. */
bool esc_module_was_driven(lua_State *lua);

/* `require` looks for these in escapement.so. */
__attribute__((visibility("default"))) int luaopen_escapement(lua_State *lua);
__attribute__((visibility("default"))) int luaopen_escapement_iterators(lua_State *lua);

#endif
