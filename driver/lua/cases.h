/* driver/lua/cases.h: a script's cases, as the harness takes them. */
#ifndef ESC_DRIVER_LUA_CASES_H
#define ESC_DRIVER_LUA_CASES_H

#include "driver/measure/matrix.h"

#include <lua.h>

/* Adds the rows of the chosen cases in the list at the top of the stack. `lua` must outlive the matrix. */
esc_status esc_lua_add_cases(esc_matrix *matrix, lua_State *lua, esc_error *err);

#endif
