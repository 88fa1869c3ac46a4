/* driver/lua/handles.c: a runtime and its handles share one environment table, whose `runtime` keeps it alive for them.
 * Closing releases every value at once, so a handle's value may be touched only while its runtime is open.
 * No Lua code of the user's runs during a call: collections are queued in the environment's `events`. */
#include "driver/lua/handles.h"

#include "base/output.h"
#include "driver/lua/interrupt.h"
#include "driver/lua/options.h"
#include "driver/lua/values.h"
#include "driver/measure/monitor.h"
#include "vm/from_lua.h"

#include <lauxlib.h>
#include <limits.h>
#include <string.h>

#define RUNTIME "escapement.Runtime"
#define HANDLE "escapement.Handle"

enum { MAX_ARGS = 32, EMPTY_RUNTIME_BYTES = 1 << 20 };

typedef struct {
    esc_monitor monitor;
    bool busy; /* a finaliser can run Lua code while a function is being compiled */
} runtime;

typedef struct {
    runtime *owner;
    esc_value *value;
} handle;

/* Runtimes and handles look tiny to Lua's collector, which would let dropped ones pile up. */
static void charge_to_lua(lua_State *lua, uint64_t bytes) {
    if (bytes >> 10) lua_gc(lua, LUA_GCSTEP, (int)MIN(bytes >> 10, INT_MAX >> 10));
}

/* Detaching can run finalisers, which must find the runtime closed already. */
static void close_monitor(runtime *rt, lua_State *lua) {
    esc_monitor closing = rt->monitor;
    rt->monitor = (esc_monitor){0};
    if (closing.vm) esc_vm_detach_lua(closing.vm, lua);
    esc_monitor_close(&closing);
}

int esc_handles_open_runtime(lua_State *lua) {
    lua_settop(lua, 1);
    charge_to_lua(lua, EMPTY_RUNTIME_BYTES);
    runtime *rt = lua_newuserdata(lua, sizeof *rt);
    *rt = (runtime){0};
    luaL_setmetatable(lua, RUNTIME);
    lua_newtable(lua);
    lua_pushvalue(lua, 2);
    lua_setfield(lua, -2, "runtime");
    lua_setfenv(lua, 2);

    esc_error err;
    esc_options options = esc_options_default();
    esc_status status = esc_options_read_table(&options, ESC_FOR_RUNTIME, lua, 1, &err);
    const char *several = options.choices.model.count > 1  ? "model"
                          : options.choices.gc.count > 1   ? "gc"
                          : options.choices.tier.count > 1 ? "tier"
                                                           : NULL;
    if (status == ESC_OK && several)
        status = esc_fail(&err, ESC_E_INPUT, "a runtime has one %s; open one for each", several);
    esc_settings settings = status == ESC_OK ? esc_options_variant(&options, 0) : options.settings;
    if (status == ESC_OK && settings.gc_log) status = esc_output_reserve_log(settings.gc_log, &err);
    if (status == ESC_OK) status = esc_monitor_open(&rt->monitor, &settings, &err);
    if (status == ESC_OK) status = esc_vm_attach_lua(rt->monitor.vm, lua, &err);
    if (status == ESC_OK) status = esc_monitor_start_log(&rt->monitor, &settings, &err);
    esc_options_release(&options);
    if (status == ESC_OK) return 1;
    close_monitor(rt, lua);
    return esc_lua_failure(lua, &err);
}

/* The first argument, if it is a runtime that is not in the middle of a call. */
static runtime *idle_runtime(lua_State *lua, esc_error *err) {
    runtime *rt = luaL_testudata(lua, 1, RUNTIME);
    if (rt && !rt->busy) return rt;
    esc_fail(err, ESC_E_INPUT, rt ? "the runtime is in the middle of a call" : "write a colon, as in rt:call(f)");
    return NULL;
}

static runtime *open_runtime(lua_State *lua, esc_error *err) {
    runtime *rt = idle_runtime(lua, err);
    if (!rt || rt->monitor.vm) return rt;
    esc_fail(err, ESC_E_INPUT, "the runtime is closed, and its handles with it");
    return NULL;
}

/* (runtime) -> true */
static int close_runtime(lua_State *lua) {
    esc_error err;
    runtime *rt = idle_runtime(lua, &err);
    if (!rt) return esc_lua_failure(lua, &err);
    esc_status status = esc_monitor_end_log(&rt->monitor, &err);
    rt->busy = true;
    close_monitor(rt, lua);
    rt->busy = false;
    lua_pushboolean(lua, true);
    return status == ESC_OK ? 1 : esc_lua_failure(lua, &err);
}

/* ---- Collections ---- */

/* Ends a stretch of work that came to `status`. There is a queue only while someone listens. */
static esc_status suspend(lua_State *lua, runtime *rt, esc_status status, esc_error *err) {
    if (esc_monitor_suspend(&rt->monitor, err) != ESC_OK) status = ESC_E_INPUT;
    lua_getfenv(lua, 1);
    lua_getfield(lua, -1, "events");
    for (size_t i = 0; lua_istable(lua, -1) && i < rt->monitor.event_count; i++) {
        esc_lua_push_event(lua, &rt->monitor.events[i]);
        lua_rawseti(lua, -2, (int)lua_objlen(lua, -2) + 1);
    }
    lua_pop(lua, 2);
    return status;
}

/* (runtime, is_full) -> true */
static int collect(lua_State *lua) {
    esc_error err;
    runtime *rt = open_runtime(lua, &err);
    if (!rt) return esc_lua_failure(lua, &err);
    esc_gc_kind kind = lua_toboolean(lua, 2) ? ESC_GC_FULL : ESC_GC_YOUNG;
    rt->busy = true;
    esc_monitor_resume(&rt->monitor);
    esc_status status = suspend(lua, rt, esc_heap_collect(esc_vm_heap(rt->monitor.vm), kind, &err), &err);
    rt->busy = false;
    lua_pushboolean(lua, true);
    return status == ESC_OK ? 1 : esc_lua_failure(lua, &err);
}

/* (runtime) -> table */
static int stats(lua_State *lua) {
    esc_error err;
    const runtime *rt = open_runtime(lua, &err);
    if (!rt) return esc_lua_failure(lua, &err);
    esc_heap_stats heap = esc_monitor_heap(&rt->monitor);
    esc_pause_stats pauses;
    esc_pauses_summarise(rt->monitor.pauses, (int64_t)heap.allocated_bytes, &pauses);
    esc_lua_push_stats(lua, &heap, &pauses);
    return 1;
}

/* ---- Calls ---- */

/* Takes over the value. True if it became a handle. */
static bool push_result(lua_State *lua, runtime *rt, esc_value *value) {
    esc_contents contents = esc_value_contents(value);
    switch (contents.kind) {
    case ESC_IS_NIL: lua_pushnil(lua); break;
    case ESC_IS_BOOL: lua_pushboolean(lua, contents.integer != 0); break;
    case ESC_IS_INTEGER: esc_lua_push_integer(lua, contents.integer); break;
    case ESC_IS_FLOAT: lua_pushnumber(lua, contents.number); break;
    case ESC_IS_CONSTANT: esc_value_push_declaration(rt->monitor.vm, lua, value); break;
    case ESC_IS_OBJECT:
    case ESC_IS_STRUCT:
        if (esc_value_push_text(rt->monitor.vm, lua, value)) break;
        *(handle *)lua_newuserdata(lua, sizeof(handle)) = (handle){rt, value};
        luaL_setmetatable(lua, HANDLE);
        lua_getfenv(lua, 1);
        lua_setfenv(lua, -2);
        return true;
    }
    esc_value_release(rt->monitor.vm, value);
    return false;
}

/* The function is the second value on the stack, and its arguments follow. */
static esc_status invoke(lua_State *lua, runtime *rt, esc_call *call, esc_error *err) {
    enum { FIRST_ARG = 3 };
    esc_vm *vm = rt->monitor.vm;
    int count = lua_gettop(lua) - FIRST_ARG + 1, ready = 0;
    if (!lua_isfunction(lua, 2))
        return esc_fail(err, ESC_E_INPUT, "rt:call takes a function, not a %s", luaL_typename(lua, 2));
    if (count > MAX_ARGS) return esc_fail(err, ESC_E_INPUT, "rt:call takes at most %d arguments", MAX_ARGS);

    esc_value *args[MAX_ARGS] = {0};
    const esc_type *types[MAX_ARGS];
    esc_status status = ESC_OK;
    for (; ready < count; ready++) {
        const handle *given = luaL_testudata(lua, FIRST_ARG + ready, HANDLE);
        if (!given)
            status = esc_value_from_lua(vm, lua, FIRST_ARG + ready, &args[ready], err);
        else if (given->owner != rt)
            status = esc_fail(err, ESC_E_INPUT, "that handle belongs to a %s runtime",
                              given->owner->monitor.vm ? "different" : "closed");
        else
            args[ready] = given->value;
        if (status != ESC_OK) break;
        types[ready] = esc_value_type(args[ready]);
    }
    if (status == ESC_OK) status = esc_vm_prepare_lua(vm, lua, 2, types, (size_t)count, &call->function, err);
    if (status == ESC_OK) {
        call->args = args;
        esc_interrupt_watch();
        esc_monitor_resume(&rt->monitor);
        status = esc_vm_call(vm, call, err);
        esc_interrupt_unwatch();
        status = suspend(lua, rt, status, err);
        call->args = NULL;
    }
    for (int i = 0; i < ready; i++)
        if (!luaL_testudata(lua, FIRST_ARG + i, HANDLE)) esc_value_release(vm, args[i]);
    return status;
}

/* (runtime, function, ...) -> true, ... */
static int call(lua_State *lua) {
    esc_error err;
    runtime *rt = open_runtime(lua, &err);
    if (!rt) return esc_lua_failure(lua, &err);
    luaL_checkstack(lua, ESC_MAX_RESULTS + LUA_MINSTACK, "for the results");
    esc_heap_stats before = esc_monitor_heap(&rt->monitor);
    esc_call made = {.times = 1};
    rt->busy = true;
    esc_status status = invoke(lua, rt, &made, &err);
    esc_heap_stats after = esc_monitor_heap(&rt->monitor);
    bool made_handle = false;
    lua_pushboolean(lua, true);
    for (size_t i = 0; status == ESC_OK && i < made.result_count; i++)
        made_handle |= push_result(lua, rt, made.results[i]);
    rt->busy = false;
    charge_to_lua(lua, made_handle ? after.allocated_bytes - before.allocated_bytes
                                   : after.peak_footprint_bytes - before.peak_footprint_bytes);
    return status == ESC_OK ? 1 + (int)made.result_count : esc_lua_failure(lua, &err);
}

/* ---- Handles ---- */

static int release_handle(lua_State *lua) {
    handle *dropped = luaL_checkudata(lua, 1, HANDLE);
    if (dropped->owner->monitor.vm) esc_value_release(dropped->owner->monitor.vm, dropped->value);
    /* Another object's finaliser may still hold it: from now on it belongs to a runtime that is closed. */
    static runtime closed;
    dropped->owner = &closed;
    return 0;
}

/* (handle) -> the declaration of its static type, or nothing once its runtime is closed */
static int declaration(lua_State *lua) {
    const handle *given = luaL_checkudata(lua, 1, HANDLE);
    if (!given->owner->monitor.vm) return 0;
    esc_value_push_declaration(given->owner->monitor.vm, lua, given->value);
    return 1;
}

/* (handle, handle): a struct is changed by exchanging it with its changed copy. */
static int exchange(lua_State *lua) {
    handle *first = luaL_checkudata(lua, 1, HANDLE), *second = luaL_checkudata(lua, 2, HANDLE), kept = *first;
    *first = *second;
    *second = kept;
    return 0;
}

/* ---- Loops ---- */

/* () -> the coroutine that is running, which may be the main one */
static int running(lua_State *lua) {
    lua_pushthread(lua);
    return 1;
}

/* (coroutine, iterator) -> whether it is inside a `for` over that iterator, which Lua keeps in a hidden variable */
static int is_in_loop(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTHREAD);
    lua_State *thread = lua_tothread(lua, 1);
    const void *iterator = lua_topointer(lua, 2);
    bool found = false, has_failed = lua_status(thread) > LUA_YIELD; /* and has kept its stack */
    lua_Debug frame;
    for (int level = 0; !has_failed && !found && lua_getstack(thread, level, &frame); level++) {
        const char *name;
        for (int i = 1; !found && (name = lua_getlocal(thread, &frame, i)); i++) {
            found = lua_topointer(thread, -1) == iterator && strcmp(name, "(for generator)") == 0;
            lua_pop(thread, 1);
        }
    }
    lua_pushboolean(lua, found);
    return 1;
}

static void add_metatable(lua_State *lua, const char *name, lua_CFunction finalise, const char *field) {
    luaL_newmetatable(lua, name);
    lua_pushcfunction(lua, finalise);
    lua_setfield(lua, -2, "__gc");
    lua_setfield(lua, -2, field);
}

void esc_handles_register(lua_State *lua) {
    static const luaL_Reg functions[] = {{"close", close_runtime}, {"collect", collect},         {"stats", stats},
                                         {"call", call},           {"declaration", declaration}, {"exchange", exchange},
                                         {"running", running},     {"is_in_loop", is_in_loop},   {0}};
    luaL_setfuncs(lua, functions, 0);
    add_metatable(lua, RUNTIME, close_runtime, "Runtime");
    add_metatable(lua, HANDLE, release_handle, "Handle");
}
