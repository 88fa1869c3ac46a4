/* driver/measure/lua_json.c: conversions that lose nothing: no integer is rounded, and any bytes become valid text. */
#include "driver/measure/lua_json.h"

#include "report/document/document.h"
#include "report/draw/text.h"

#include <lauxlib.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#define EXACT_BELOW (INT64_C(1) << 53)

void esc_lua_push_integer(lua_State *lua, int64_t integer) {
    if (integer > -EXACT_BELOW && integer < EXACT_BELOW) {
        lua_pushnumber(lua, (double)integer);
        return;
    }
    /* The C API cannot make a 64-bit integer, but a literal can. */
    char literal[48];
    snprintf(literal, sizeof literal, "return 0x%llxLL", (unsigned long long)integer);
    luaL_loadstring(lua, literal);
    lua_call(lua, 0, 1);
}

void esc_lua_push_json(lua_State *lua, const json_t *value) {
    const char *key;
    size_t index;
    json_t *member;
    lua_checkstack(lua, 2);
    switch (value ? json_typeof(value) : JSON_NULL) {
    case JSON_OBJECT:
        lua_newtable(lua);
        json_object_foreach ((json_t *)value, key, member) {
            esc_lua_push_json(lua, member);
            lua_setfield(lua, -2, key);
        }
        break;
    case JSON_ARRAY:
        lua_newtable(lua);
        json_array_foreach (value, index, member) {
            esc_lua_push_json(lua, member);
            lua_rawseti(lua, -2, (int)index + 1);
        }
        break;
    case JSON_STRING: lua_pushstring(lua, json_string_value(value)); break;
    case JSON_INTEGER: esc_lua_push_integer(lua, json_integer_value(value)); break;
    case JSON_REAL: lua_pushnumber(lua, json_real_value(value)); break;
    case JSON_TRUE:
    case JSON_FALSE: lua_pushboolean(lua, json_is_true(value)); break;
    case JSON_NULL: lua_pushnil(lua); break;
    }
}

static json_t *table_to_json(lua_State *lua, int index) {
    json_t *unordered = json_object();
    lua_pushvalue(lua, index);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        json_t *key = esc_text_json(lua_tostring(lua, -2));
        json_object_set_new(unordered, json_string_value(key), esc_lua_to_json(lua, -1));
        json_decref(key);
    }
    lua_pop(lua, 1);
    char *text = esc_checked(json_dumps(unordered, JSON_SORT_KEYS)); /* Jansson sorts only as it writes */
    json_t *sorted = json_loads(text, 0, NULL);
    free(text);
    json_decref(unordered);
    return sorted;
}

json_t *esc_lua_to_json(lua_State *lua, int index) {
    switch (lua_type(lua, index)) {
    case LUA_TBOOLEAN: return json_boolean(lua_toboolean(lua, index));
    case LUA_TNUMBER: return esc_json_exact(lua_tonumber(lua, index));
    case LUA_TTABLE: return table_to_json(lua, index);
    default: return esc_text_json(lua_tostring(lua, index));
    }
}

void esc_lua_push_member(lua_State *lua, const char *module, const char *name) {
    lua_getfield(lua, LUA_REGISTRYINDEX, "_LOADED");
    lua_getfield(lua, -1, module);
    lua_getfield(lua, -1, name);
    lua_replace(lua, -3);
    lua_pop(lua, 1);
}

esc_status esc_lua_call(lua_State *lua, int arg_count, int result_count, esc_error *err) {
    if (lua_pcall(lua, arg_count, result_count, 0) == 0) return ESC_OK;
    if (lua_isstring(lua, -1))
        esc_fail(err, ESC_E_INPUT, "%s", lua_tostring(lua, -1));
    else
        esc_fail(err, ESC_E_INPUT, "the script raised a %s as its error", luaL_typename(lua, -1));
    lua_pop(lua, 1);
    return ESC_E_INPUT;
}

int esc_lua_failure(lua_State *lua, const esc_error *err) {
    lua_pushnil(lua);
    lua_pushstring(lua, err->message);
    return 2;
}
