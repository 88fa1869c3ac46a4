/* driver/lua/handles.c: the lives of runtimes and handles, and a runtime's clock. See live.h. */
#include "driver/lua/handles.h"

#include "base/output.h"
#include "driver/lua/interrupt.h"
#include "driver/lua/live.h"
#include "driver/lua/options.h"
#include "driver/lua/values.h"
#include "vm/from_lua.h"

#include <lauxlib.h>
#include <limits.h>

enum { EMPTY_RUNTIME_BYTES = 1 << 20 };
/* A call that is shorter, about two microseconds, cannot have grown the heap by much. */
enum { LONG_CALL_TICKS = 5000 };

const char esc_live_mark = 'r', esc_handle_mark = 'h';

static uint64_t ticks(void) {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return (uint64_t)esc_clock_ns();
#endif
}

/* Runtimes and handles look tiny to Lua's collector, which would let dropped ones pile up. */
static void charge_to_lua(lua_State *lua, uint64_t bytes) {
    if (bytes >> 10) lua_gc(lua, LUA_GCSTEP, (int)MIN(bytes >> 10, INT_MAX >> 10));
}

void esc_live_charge(lua_State *lua, esc_live *rt, bool made_handle) {
    esc_heap_stats heap = esc_monitor_heap(&rt->monitor);
    rt->may_have_grown = false;
    uint64_t bytes = heap.peak_footprint_bytes - rt->charged_peak_bytes;
    rt->charged_peak_bytes = heap.peak_footprint_bytes;
    if (made_handle) {
        bytes = heap.allocated_bytes - rt->charged_bytes;
        rt->charged_bytes = heap.allocated_bytes;
    }
    charge_to_lua(lua, bytes);
}

void esc_live_ask(lua_State *lua, const char *name, int count, int result_count) {
    luaL_checkstack(lua, count + LUA_MINSTACK, "for the arguments");
    esc_lua_push_member(lua, "escapement.runtime", name);
    for (int i = 1; i <= count; i++) lua_pushvalue(lua, i);
    lua_call(lua, count, result_count);
}

void esc_live_offer(lua_State *lua, const char *name, esc_any_function *function) {
    *(esc_any_function **)lua_newuserdata(lua, sizeof function) = function;
    lua_setfield(lua, -2, name);
}

/* Detaching can run finalisers, which must find the runtime closed already. */
static void close_monitor(esc_live *rt, lua_State *lua) {
    esc_monitor closing = rt->monitor;
    rt->monitor = (esc_monitor){0};
    rt->unfinished = NULL;
    esc_calls_release(lua, rt);
    esc_members_release(lua, rt);
    luaL_unref(lua, LUA_REGISTRYINDEX, rt->handle_metatable);
    rt->handle_metatable = LUA_NOREF;
    if (closing.vm) esc_vm_detach_lua(closing.vm, lua);
    esc_monitor_close(&closing);
}

int esc_handles_open_runtime(lua_State *lua) {
    lua_settop(lua, 1);
    charge_to_lua(lua, EMPTY_RUNTIME_BYTES);
    esc_live *rt = lua_newuserdata(lua, sizeof *rt);
    luaL_getmetatable(lua, ESC_HANDLE);
    *rt = (esc_live){&esc_live_mark, .handle_metatable = luaL_ref(lua, LUA_REGISTRYINDEX), .opened_ns = esc_clock_ns(),
                     .opened_ticks = ticks()};
    luaL_setmetatable(lua, ESC_RUNTIME);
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
    if (status == ESC_OK && !rt->monitor.log) esc_monitor_resume(&rt->monitor);
    if (status == ESC_OK) rt->charged_peak_bytes = esc_monitor_heap(&rt->monitor).peak_footprint_bytes;
    if (status == ESC_OK) return 1;
    close_monitor(rt, lua);
    return esc_lua_failure(lua, &err);
}

esc_status esc_live_refuse(const esc_live *rt, esc_error *err) {
    return esc_fail(err, ESC_E_INPUT,
                    !rt        ? "write a colon, as in rt:call(f)"
                    : rt->busy ? "the runtime is in the middle of a call"
                               : "the runtime is closed, and its handles with it");
}

/* The first argument, if it is a runtime that is not in the middle of a call. */
static esc_live *idle_runtime(lua_State *lua, esc_error *err) {
    esc_live *rt = esc_live_at(lua, 1);
    if (rt && !rt->busy) return rt;
    esc_live_refuse(rt, err);
    return NULL;
}

static esc_live *open_runtime(lua_State *lua, esc_error *err) {
    esc_live *rt = esc_live_at(lua, 1);
    if (rt && esc_live_is_ready(rt)) return rt;
    esc_live_refuse(rt, err);
    return NULL;
}

/* (runtime) -> true */
static int close_runtime(lua_State *lua) {
    esc_error err;
    esc_live *rt = idle_runtime(lua, &err);
    if (!rt) return esc_lua_failure(lua, &err);
    esc_status status = esc_monitor_end_log(&rt->monitor, &err);
    rt->busy = true;
    close_monitor(rt, lua);
    rt->busy = false;
    lua_pushboolean(lua, true);
    return status == ESC_OK ? 1 : esc_lua_failure(lua, &err);
}

/* ---- The clock, and collections ---- */

/* A runtime with a log has a stretch of the monitor's for each call, since a signal may write the log at any moment.
 * Any other leaves one stretch running, and takes out the time between calls when somebody needs the figures.
 * That is at once after a pause, so all of the stretch's pauses lie in the call that has just ended. */
static void take_out_idle_time(esc_live *rt) {
    esc_monitor *monitor = &rt->monitor;
    double tick_ns = (double)(esc_clock_ns() - rt->opened_ns) / (double)MAX(ticks() - rt->opened_ticks, 1);
    int64_t ran_ns = (int64_t)((double)rt->uncounted_ticks * tick_ns) - rt->uncounted_compile_ns;
    int64_t origin_ns = esc_monitor_clock_ns(monitor) - monitor->elapsed_ns - MAX(ran_ns, 0);
    for (esc_gc_event *event = monitor->events; event && event < monitor->events + monitor->event_count; event++)
        event->start_ns = MAX(monitor->elapsed_ns, event->start_ns + monitor->origin_ns - origin_ns);
    monitor->origin_ns = origin_ns;
    rt->uncounted_compile_ns = 0;
    rt->uncounted_ticks = 0;
}

/* There is a queue only while someone listens. */
static esc_status end_stretch(lua_State *lua, esc_live *rt, esc_status status, esc_error *err) {
    if (!rt->monitor.log) take_out_idle_time(rt);
    if (esc_monitor_suspend(&rt->monitor, err) != ESC_OK) status = ESC_E_INPUT;
    lua_getfenv(lua, 1);
    lua_getfield(lua, -1, "events");
    for (size_t i = 0; lua_istable(lua, -1) && i < rt->monitor.event_count; i++) {
        esc_lua_push_event(lua, &rt->monitor.events[i]);
        lua_rawseti(lua, -2, (int)lua_objlen(lua, -2) + 1);
        rt->has_events = true;
    }
    lua_pop(lua, 2);
    if (!rt->monitor.log) esc_monitor_resume(&rt->monitor);
    return status;
}

uint64_t esc_live_start(esc_live *rt) {
    uint64_t now = ticks();
    esc_interrupt_watch(now);
    rt->compile_ns_at_start = esc_vm_progress(rt->monitor.vm).compile_ns;
    rt->is_logging = rt->monitor.log != NULL;
    if (rt->is_logging) esc_monitor_resume(&rt->monitor);
    return now;
}

void esc_live_stop(esc_live *rt, uint64_t started) {
    int64_t taken = (int64_t)(ticks() - started);
    esc_interrupt_unwatch();
    rt->uncounted_ticks += (uint64_t)MAX(taken, 0);
    rt->uncounted_compile_ns += esc_vm_progress(rt->monitor.vm).compile_ns - rt->compile_ns_at_start;
    rt->has_threads = esc_vm_has_threads(rt->monitor.vm);
    rt->may_have_grown = taken > LONG_CALL_TICKS;
}

esc_status esc_live_settle(lua_State *lua, esc_live *rt, esc_status status, esc_error *err) {
    bool has_stretch = rt->monitor.log ? rt->is_logging : rt->monitor.event_count > 0;
    rt->is_logging = false;
    return has_stretch ? end_stretch(lua, rt, status, err) : status;
}

/* (runtime, is_full) -> true */
static int collect(lua_State *lua) {
    esc_error err;
    esc_live *rt = open_runtime(lua, &err);
    if (!rt) return esc_lua_failure(lua, &err);
    esc_gc_kind kind = lua_toboolean(lua, 2) ? ESC_GC_FULL : ESC_GC_YOUNG;
    rt->busy = true;
    uint64_t started = esc_live_start(rt);
    esc_status status = esc_heap_collect(esc_vm_heap(rt->monitor.vm), kind, &err);
    esc_live_stop(rt, started);
    status = esc_live_settle(lua, rt, status, &err);
    rt->busy = false;
    lua_pushboolean(lua, true);
    return status == ESC_OK ? 1 : esc_lua_failure(lua, &err);
}

/* (runtime) -> table */
static int stats(lua_State *lua) {
    esc_error err;
    esc_live *rt = open_runtime(lua, &err);
    if (!rt) return esc_lua_failure(lua, &err);
    if (!rt->monitor.log) end_stretch(lua, rt, ESC_OK, &err);
    esc_heap_stats heap = esc_monitor_heap(&rt->monitor);
    esc_pause_stats pauses;
    esc_pauses_summarise(rt->monitor.pauses, (int64_t)heap.allocated_bytes, &pauses);
    esc_lua_push_stats(lua, &heap, &pauses);
    return 1;
}

/* (runtime, loop_count, has_events) */
static int note_pending(lua_State *lua) {
    esc_live *rt = luaL_checkudata(lua, 1, ESC_RUNTIME);
    rt->loop_count = (int)lua_tointeger(lua, 2);
    rt->has_events = lua_toboolean(lua, 3);
    return 0;
}

/* ---- Handles ---- */

static int release_handle(lua_State *lua) {
    esc_handle *dropped = esc_handle_at(lua, 1);
    if (!dropped) return 0;
    if (dropped->owner->monitor.vm) esc_value_release(dropped->owner->monitor.vm, dropped->held.value);
    /* Another object's finaliser may still hold it: from now on it belongs to a runtime that is closed. */
    static esc_live closed;
    dropped->owner = &closed;
    return 0;
}

/* (handle) -> the declaration of its static type, or nothing once its runtime is closed */
static int declaration(lua_State *lua) {
    const esc_handle *given = luaL_checkudata(lua, 1, ESC_HANDLE);
    if (!given->owner->monitor.vm) return 0;
    esc_value_push_declaration(given->owner->monitor.vm, lua, given->held.value);
    return 1;
}

/* (handle, handle): a struct is changed by exchanging it with its changed copy. */
static int exchange(lua_State *lua) {
    esc_handle *first = luaL_checkudata(lua, 1, ESC_HANDLE), *second = luaL_checkudata(lua, 2, ESC_HANDLE);
    esc_typed_value kept = first->held;
    first->held = second->held;
    second->held = kept;
    return 0;
}

/* (handle): the struct has to be written back to where it was read from. */
static int note_origin(lua_State *lua) {
    ((esc_handle *)luaL_checkudata(lua, 1, ESC_HANDLE))->has_origin = true;
    return 0;
}

static void add_metatable(lua_State *lua, const char *name, lua_CFunction finalise, const char *field) {
    luaL_newmetatable(lua, name);
    lua_pushcfunction(lua, finalise);
    lua_setfield(lua, -2, "__gc");
    lua_setfield(lua, -2, field);
}

void esc_handles_register(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"close", close_runtime},       {"collect", collect},         {"stats", stats},
        {"note_pending", note_pending}, {"release", release_handle},  {"declaration", declaration},
        {"exchange", exchange},         {"note_origin", note_origin}, {0}};
    luaL_setfuncs(lua, functions, 0);
    add_metatable(lua, ESC_RUNTIME, close_runtime, "Runtime");
    add_metatable(lua, ESC_HANDLE, release_handle, "Handle");
    esc_calls_register(lua);
    esc_members_register(lua);
    esc_loops_register(lua);
}
