/* driver/lua/values.h: our figures as Lua values, under the keys that a document has, and calls into our Lua modules.
 */
#ifndef ESC_DRIVER_LUA_VALUES_H
#define ESC_DRIVER_LUA_VALUES_H

#include "base/error.h"
#include "report/document/result.h"

#include <lua.h>
#include <stdint.h>

/* A number where that is exact, otherwise an LL integer. */
void esc_lua_push_integer(lua_State *lua, int64_t integer);
/* In these tables, what was not measured is nil. */
void esc_lua_push_result(lua_State *lua, const char *text); /* as a row's process sent it */
void esc_lua_push_results(lua_State *lua, const esc_sent_result *sent, size_t count);
void esc_lua_push_event(lua_State *lua, const esc_gc_event *event);
void esc_lua_push_stats(lua_State *lua, const esc_heap_stats *heap, const esc_pause_stats *pauses);

/* Pushes a member of one of our own Lua modules, which has been loaded. */
void esc_lua_push_member(lua_State *lua, const char *module, const char *name);
/* Calls the function under `arg_count` arguments. A Lua error becomes ESC_E_INPUT, and leaves no results. */
esc_status esc_lua_call(lua_State *lua, int arg_count, int result_count, esc_error *err);

/* For a C function to return: nil and the message. */
int esc_lua_failure(lua_State *lua, const esc_error *err);

#endif
