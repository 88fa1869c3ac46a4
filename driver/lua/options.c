#include "driver/lua/options.h"

static esc_status set_from_scalar(esc_options *options, const esc_option *option, const char *prefix, lua_State *lua,
                                  esc_error *err) {
    char number[32];
    const char *text = number;
    switch (lua_type(lua, -1)) {
    case LUA_TNUMBER: snprintf(number, sizeof number, "%.17g", lua_tonumber(lua, -1)); break;
    case LUA_TBOOLEAN: text = lua_toboolean(lua, -1) ? "true" : "false"; break;
    case LUA_TSTRING: text = lua_tostring(lua, -1); break;
    default:
        return esc_fail(err, ESC_E_INPUT, "%s takes %s, not a %s", option->key, option->argument,
                        lua_typename(lua, lua_type(lua, -1)));
    }
    esc_status status = esc_options_set(options, option, lua_pushfstring(lua, "%s%s", prefix, text), err);
    lua_pop(lua, 1);
    return status;
}

/* Puts the text of a list of sizes or times in the place of that list, at the top of the stack. */
static esc_status join_with_commas(const esc_option *option, lua_State *lua, esc_error *err) {
    lua_pushliteral(lua, "");
    for (int i = 1; i <= (int)lua_objlen(lua, -2); i++) {
        lua_pushstring(lua, i > 1 ? "," : "");
        lua_rawgeti(lua, -3, i);
        if (!lua_isstring(lua, -1))
            return esc_fail(err, ESC_E_INPUT, "%s takes %s, not a list with a %s", option->key, option->argument,
                            lua_typename(lua, lua_type(lua, -1)));
        lua_concat(lua, 3);
    }
    lua_replace(lua, -2);
    return ESC_OK;
}

/* A list is like a repeated flag, and `{ size = { 8, 16 } }` is like size=8,16. Reads the top of the stack. */
static esc_status set_from_lua(esc_options *options, const esc_option *option, const char *prefix, lua_State *lua,
                               esc_error *err) {
    if (!option->takes_list || !lua_istable(lua, -1)) return set_from_scalar(options, option, prefix, lua, err);
    int top = lua_gettop(lua);
    esc_status status = ESC_OK;
    for (lua_pushnil(lua); status == ESC_OK && lua_next(lua, top); lua_settop(lua, top + 1)) {
        if (lua_type(lua, -2) == LUA_TSTRING && !*prefix) {
            const char *name = lua_pushfstring(lua, "%s=", lua_tostring(lua, -2));
            lua_insert(lua, -2);
            status = set_from_lua(options, option, name, lua, err);
        } else {
            status = set_from_scalar(options, option, prefix, lua, err);
        }
    }
    lua_settop(lua, top);
    return status;
}

/* The key and the value are at the top of the stack. */
static esc_status read_entry(esc_options *options, esc_taker taker, lua_State *lua, esc_error *err) {
    if (lua_type(lua, -2) != LUA_TSTRING)
        return esc_fail(err, ESC_E_INPUT, "options go by name, as in { model = \"net10\" }");
    const esc_option *option;
    if (esc_options_find(lua_tostring(lua, -2), taker, &option, err) != ESC_OK) return ESC_E_INPUT;
    if (!option->argument && !lua_isboolean(lua, -1))
        return esc_fail(err, ESC_E_INPUT, "%s takes true or false", option->key);
    if (option->takes_commas && lua_istable(lua, -1) && lua_objlen(lua, -1) &&
        join_with_commas(option, lua, err) != ESC_OK)
        return ESC_E_INPUT;
    return set_from_lua(options, option, "", lua, err);
}

esc_status esc_options_read_table(esc_options *options, esc_taker taker, lua_State *lua, int index, esc_error *err) {
    if (lua_isnoneornil(lua, index)) return ESC_OK;
    if (!lua_istable(lua, index))
        return esc_fail(err, ESC_E_INPUT, "options come in a table, not a %s", lua_typename(lua, lua_type(lua, index)));
    int top = lua_gettop(lua);
    esc_status status = ESC_OK;
    for (lua_pushnil(lua); status == ESC_OK && lua_next(lua, index); lua_pop(lua, 1))
        if ((status = read_entry(options, taker, lua, err)) != ESC_OK) break;
    lua_settop(lua, top);
    if (status == ESC_OK && taker == ESC_FOR_RUNTIME && *esc_options_variant(options, 0).sizes)
        return esc_fail(err, ESC_E_INPUT,
                        "a runtime has one heap, nursery and max_pause, and no case whose least heap "
                        "could be multiplied; give plain values, and open one for each");
    return status;
}
