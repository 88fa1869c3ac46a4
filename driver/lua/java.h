/* driver/lua/java.h: vm.java. A compiled program is a userdata, which each of its registered cases refers to. */
#ifndef ESC_DRIVER_LUA_JAVA_H
#define ESC_DRIVER_LUA_JAVA_H

#include "driver/jvm/cases.h"

#include <lua.h>

/* (files, options) -> the program and a list of its cases' names, or nil and a message */
int esc_lua_compile_java(lua_State *lua);

#endif
