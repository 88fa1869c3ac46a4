/* driver/lua/module.c: "escapement.core", the C half of the Lua API, and the loading of the Lua half.
 * Its functions return nil and a message on failure; the Lua half raises that at the user's line. */
#include "driver/lua/module.h"

#include "driver/lua/cases.h"
#include "driver/lua/embedded.h"
#include "driver/lua/handles.h"
#include "driver/lua/java.h"
#include "driver/lua/options.h"
#include "driver/lua/values.h"
#include "driver/measure/runner.h"
#include "vm/vm.h"

#include <lauxlib.h>
#include <signal.h>
#include <string.h>

#define DRIVEN "escapement.driven"

static void note_driven(lua_State *lua) {
    lua_pushboolean(lua, true);
    lua_setfield(lua, LUA_REGISTRYINDEX, DRIVEN);
}

bool esc_module_was_driven(lua_State *lua) {
    lua_getfield(lua, LUA_REGISTRYINDEX, DRIVEN);
    bool driven = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return driven;
}

/* (cases, glob, options) -> rows */
static int measure(lua_State *lua) {
    note_driven(lua);
    esc_error err;
    esc_options options = esc_options_default();
    const char *glob = lua_tostring(lua, 2);
    if (glob) ESC_PUSH(&options.memory, options.choices.cases, esc_arena_format(&options.memory, "%s", glob));
    esc_matrix matrix = {.options = &options};
    esc_run run = {.budget_ns = ESC_ROW_BUDGET_NS};
    esc_status status = esc_options_read_table(&options, ESC_FOR_MEASURE, lua, 3, &err);
    lua_settop(lua, 1);
    if (status == ESC_OK) status = esc_lua_add_cases(&matrix, lua, &err);
    if (status == ESC_OK) status = esc_matrix_check(&matrix, &err);
    if (status == ESC_OK) status = esc_runner_run(&matrix, &run, &err);
    esc_matrix_release(&matrix);
    esc_options_release(&options);

    esc_lua_push_results(lua, run.results.at, run.results.count);
    esc_runner_release(&run);
    if (run.signal) { /* it was meant for the host, whose own handler is back in place */
        fflush(NULL);
        raise(run.signal);
        status = esc_fail(&err, ESC_E_INPUT, "interrupted");
    }
    return status == ESC_OK ? 1 : esc_lua_failure(lua, &err);
}

static int open_runtime(lua_State *lua) {
    note_driven(lua);
    return esc_handles_open_runtime(lua);
}

static int open_core(lua_State *lua) {
    lua_newtable(lua);
    luaL_setfuncs(
        lua, (const luaL_Reg[]){{"measure", measure}, {"open", open_runtime}, {"java", esc_lua_compile_java}, {0}}, 0);
    lua_pushliteral(lua, ESC_VERSION);
    lua_setfield(lua, -2, "version");
    lua_newtable(lua);
    for (size_t i = 0; esc_model_name(i); i++) {
        lua_pushstring(lua, esc_model_name(i));
        lua_rawseti(lua, -2, (int)i + 1);
    }
    lua_setfield(lua, -2, "models");
    esc_handles_register(lua);
    return 1;
}

const esc_source *esc_sources_find(const char *module) {
    const esc_source *source = esc_embedded_sources;
    while (source->module && strcmp(source->module, module) != 0) source++;
    return source->module ? source : NULL;
}

/* (module) -> its value */
static int load_embedded(lua_State *lua) {
    const esc_source *source = esc_sources_find(luaL_checkstring(lua, 1));
    if (!source) return luaL_argerror(lua, 1, "not a module of Escapement");
    /* Parsing would be half of a short command's time. But a host's LuaJIT may refuse the bytecode of ours. */
    if (luaL_loadbuffer(lua, source->bytecode, source->bytecode_bytes, source->chunk) != 0 &&
        luaL_loadbuffer(lua, source->text, strlen(source->text), source->chunk) != 0)
        return lua_error(lua);
    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 1);
    return 1;
}

void esc_module_preload(lua_State *lua) {
    lua_getfield(lua, LUA_REGISTRYINDEX, "_PRELOAD");
    for (const esc_source *source = esc_embedded_sources; source->module; source++) {
        if (strcmp(source->module, ESC_DEMO_MODULE) == 0) continue;
        lua_pushcfunction(lua, load_embedded);
        lua_setfield(lua, -2, source->module);
    }
    lua_pushcfunction(lua, open_core);
    lua_setfield(lua, -2, "escapement.core");
    lua_pop(lua, 1);
}

int luaopen_escapement(lua_State *lua) {
    esc_module_preload(lua);
    return load_embedded(lua);
}

int luaopen_escapement_iterators(lua_State *lua) { return luaopen_escapement(lua); }
