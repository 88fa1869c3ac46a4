/* driver/measure/lua_json.h: values on their way between JSON and Lua, and calls into our Lua modules. */
#ifndef ESC_DRIVER_MEASURE_LUA_JSON_H
#define ESC_DRIVER_MEASURE_LUA_JSON_H

#include "base/error.h"

#include <jansson.h>
#include <lua.h>
#include <stdint.h>

/* A number where that is exact, otherwise an LL integer. */
void esc_lua_push_integer(lua_State *lua, int64_t integer);
/* null becomes nil. */
void esc_lua_push_json(lua_State *lua, const json_t *value);
/* For a boolean, a finite number, a string, or a table of those by name. Keys come out sorted. */
json_t *esc_lua_to_json(lua_State *lua, int index);

/* Pushes a member of one of our own Lua modules, which has been loaded. */
void esc_lua_push_member(lua_State *lua, const char *module, const char *name);
/* Calls the function under `arg_count` arguments. A Lua error becomes ESC_E_INPUT, and leaves no results. */
esc_status esc_lua_call(lua_State *lua, int arg_count, int result_count, esc_error *err);

/* For a C function to return: nil and the message. */
int esc_lua_failure(lua_State *lua, const esc_error *err);

#endif
