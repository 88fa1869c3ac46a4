/* driver/lua/values.c: no integer is rounded on its way to Lua. */
#include "driver/lua/values.h"

#include "report/document/figures.h"
#include "report/views/results.h"

#include <lauxlib.h>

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

static void push_json(lua_State *lua, const json_t *value) {
    const char *key;
    json_t *member;
    lua_checkstack(lua, 2);
    switch (value ? json_typeof(value) : JSON_NULL) {
    case JSON_OBJECT:
        lua_newtable(lua);
        json_object_foreach ((json_t *)value, key, member) {
            push_json(lua, member);
            lua_setfield(lua, -2, key);
        }
        break;
    case JSON_ARRAY:
        lua_newtable(lua);
        ESC_JSON_EACH (value, index, item) {
            push_json(lua, item);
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

static void push_and_release(lua_State *lua, json_t *value) {
    push_json(lua, value);
    json_decref(value);
}

void esc_lua_push_result(lua_State *lua, const char *text) { push_and_release(lua, json_loads(text, 0, NULL)); }

void esc_lua_push_results(lua_State *lua, const esc_sent_result *sent, size_t count) {
    json_t *rows = esc_results_read(sent, count);
    esc_report_add_costs(rows);
    push_and_release(lua, rows);
}

void esc_lua_push_event(lua_State *lua, const esc_gc_event *event) {
    push_and_release(lua, esc_figures_of_event(event));
}

void esc_lua_push_stats(lua_State *lua, const esc_heap_stats *heap, const esc_pause_stats *pauses) {
    static const esc_key heap_keys[] = {ESC_KEY("bytes", esc_heap_stats, allocated_bytes, COUNT),
                                        ESC_KEY("used_bytes", esc_heap_stats, used_bytes, COUNT),
                                        ESC_KEY("footprint_bytes", esc_heap_stats, footprint_bytes, COUNT),
                                        ESC_KEY("peak_footprint_bytes", esc_heap_stats, peak_footprint_bytes, COUNT),
                                        ESC_KEY("incremental", esc_heap_stats, is_incremental, BOOL),
                                        {0}};
    json_t *figures = json_object();
    esc_keys_write(heap_keys, heap, figures);
    esc_keys_write(esc_pause_keys, pauses, figures);
    push_and_release(lua, figures);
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
