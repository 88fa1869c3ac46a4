/* vm/front/lua/watches.c: the script's values that compiled code has taken as constants. See watches.lua. */
#include "vm/front/lua/watches.h"

#include "vm/front/lua/script.h"

#include <lauxlib.h>

void esc_watch(esc_translator *t, const char *name) {
    esc_script *script = esc_script_of(t->program);
    lua_State *lua = script->lua;
    if (t->function->in_library) {
        lua_pop(lua, 2);
        return;
    }
    if (!script->watches) {
        lua_newtable(lua);
        script->watches = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    esc_declared_push_helper(t->program, "watch");
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script->watches);
    lua_pushlightuserdata(lua, t->function);
    for (int i = 0; i < 2; i++) lua_pushvalue(lua, -5);
    lua_pushstring(lua, name ? name : "an element");
    lua_call(lua, 5, 0);
    lua_pop(lua, 2);
}

/* The first function that `function` can reach among the keys of the table on top of the stack. Its value is pushed. */
static const esc_function *find_outdated(esc_program *program, esc_function *function) {
    lua_State *lua = esc_lua(program);
    if (function->visit == program->visit) return NULL;
    function->visit = program->visit;
    lua_pushlightuserdata(lua, function);
    lua_rawget(lua, -2);
    if (!lua_isnil(lua, -1) && !function->translation) return function;
    lua_pop(lua, 1);
    for (uint32_t id = 0; id < function->ir->value_count; id++) {
        esc_functions callees = esc_ins_callees(function->ir->values[id]);
        for (uint32_t i = 0; i < callees.count; i++) {
            const esc_function *found = find_outdated(program, callees.at[i]);
            if (found) return found;
        }
    }
    return NULL;
}

esc_status esc_check_watches(esc_program *program, esc_function *root, esc_error *err) {
    lua_State *lua = esc_lua(program);
    if (!esc_script_of(program)->watches) return ESC_OK;
    int top = lua_gettop(lua);
    esc_declared_push_helper(program, "outdated");
    lua_rawgeti(lua, LUA_REGISTRYINDEX, esc_script_of(program)->watches);
    lua_call(lua, 1, 1);
    program->visit++;
    const esc_function *found = lua_istable(lua, -1) ? find_outdated(program, root) : NULL;
    esc_status status = found ? esc_fail(err, ESC_E_INPUT,
                                         "%s:%d: '%s' has changed since this runtime compiled %s, which takes it as a "
                                         "constant: pass it as an argument",
                                         found->file, found->line, lua_tostring(lua, -1), found->name)
                              : ESC_OK;
    lua_settop(lua, top);
    return status;
}

/* Makes each function that `function` can reach a key of the table on top of the stack. */
static void add_reached(esc_program *program, esc_function *function) {
    lua_State *lua = esc_lua(program);
    if (function->visit == program->visit) return;
    function->visit = program->visit;
    lua_pushlightuserdata(lua, function);
    lua_pushboolean(lua, true);
    lua_rawset(lua, -3);
    for (uint32_t id = 0; id < function->ir->value_count; id++) {
        esc_functions callees = esc_ins_callees(function->ir->values[id]);
        for (uint32_t i = 0; i < callees.count; i++) add_reached(program, callees.at[i]);
    }
}

int esc_watches_push(esc_program *program, lua_State *lua, esc_function *root) {
    esc_script_of(program)->lua = lua;
    if (!esc_script_of(program)->watches) {
        lua_pushnil(lua);
        return 0;
    }
    esc_declared_push_helper(program, "watched_by");
    lua_rawgeti(lua, LUA_REGISTRYINDEX, esc_script_of(program)->watches);
    lua_newtable(lua);
    program->visit++;
    add_reached(program, root);
    lua_call(lua, 2, 2);
    int count = (int)lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    return count;
}
