/* driver/cli/script.c: LuaJIT's own loader reads the script, and with it any BOM, shebang or line ending. */
#include "driver/cli/script.h"

#include "driver/lua/module.h"
#include "driver/measure/lua_json.h"
#include "driver/measure/sources.h"

#include <lauxlib.h>
#include <lualib.h>
#include <string.h>
#include <sys/stat.h>

static void search_beside(lua_State *lua, const char *path) {
    const char *slash = strrchr(path, '/');
    lua_pushlstring(lua, path, slash ? (size_t)(slash + 1 - path) : 0);
    const char *folder = lua_tostring(lua, -1);
    lua_getglobal(lua, "package");
    lua_getfield(lua, -1, "path");
    lua_pushfstring(lua, "%s?.lua;%s?/init.lua;%s", folder, folder, lua_tostring(lua, -1));
    lua_setfield(lua, -3, "path");
    lua_pop(lua, 3);
}

/* UTF-16 is full of them, and LuaJIT's complaint about the first would name no cause. */
static bool has_zero_bytes(const char *path) {
    struct stat status; /* a pipe has been read already */
    FILE *in = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!in) return false;
    int byte;
    do byte = fgetc(in);
    while (byte > 0);
    fclose(in);
    return byte == 0;
}

static int load(lua_State *lua, const char *path) {
    if (!path) {
        const esc_source *demo = esc_sources_find(ESC_DEMO_MODULE);
        return luaL_loadbuffer(lua, demo->text, strlen(demo->text), demo->chunk);
    }
    search_beside(lua, path);
    lua_newtable(lua);
    lua_pushstring(lua, path);
    lua_rawseti(lua, -2, 0);
    lua_setglobal(lua, "arg");
    bool is_stdin = strcmp(path, "-") == 0;
    int status = luaL_loadfilex(lua, is_stdin ? NULL : path, "t");
    if (status == LUA_ERRSYNTAX && has_zero_bytes(is_stdin ? "/dev/stdin" : path))
        lua_pushfstring(lua, "%s; the file has zero bytes, as UTF-16 does, and a script must be UTF-8 text",
                        lua_tostring(lua, -1));
    return status;
}

/* (path) -> cases */
static int run_protected(lua_State *lua) {
    const char *path = lua_tostring(lua, 1);
    lua_getglobal(lua, "require");
    lua_pushliteral(lua, "escapement");
    lua_call(lua, 1, 0);
    if (load(lua, path) != 0) return lua_error(lua);
    lua_call(lua, 0, 0);
    esc_lua_push_member(lua, "escapement.cases", "registered");
    return 1;
}

esc_status esc_script_run(const char *path, lua_State **opened, esc_error *err) {
    lua_State *lua = *opened = esc_checked(luaL_newstate());
    luaL_openlibs(lua);
    esc_module_preload(lua);
    lua_pushcfunction(lua, run_protected);
    lua_pushstring(lua, path);
    if (esc_lua_call(lua, 1, 1, err) != ESC_OK) return ESC_E_INPUT;
    if (lua_objlen(lua, -1) || esc_module_was_driven(lua)) return ESC_OK;
    return esc_fail(err, ESC_E_INPUT,
                    "%s:1: the script has no cases; add one, as in vm.case(\"name\", { run = function() ... end })",
                    path);
}
