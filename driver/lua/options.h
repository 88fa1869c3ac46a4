/* driver/lua/options.h: options from a Lua table. */
#ifndef ESC_DRIVER_LUA_OPTIONS_H
#define ESC_DRIVER_LUA_OPTIONS_H

#include "driver/measure/options.h"

#include <lua.h>

/* Reads the table, or nil, at the positive `index`. */
esc_status esc_options_read_table(esc_options *options, esc_taker taker, lua_State *lua, int index, esc_error *err);

#endif
