/* driver/lua/live.h: what handles.c, calls.c and members.c share.
 * A runtime and its handles share one environment table, whose `runtime` keeps it alive for them.
 * Closing releases every value at once, so a handle's value may be touched only while its runtime is open.
 * No Lua code of the user's runs during a call: collections are queued in the environment's `events`.
 *
 * runtime.lua decides what anything means, the first time. These files remember its answers, and repeat them. */
#ifndef ESC_DRIVER_LUA_LIVE_H
#define ESC_DRIVER_LUA_LIVE_H

#include "driver/measure/monitor.h"
#include "vm/from_host.h"

#include <lua.h>

#define ESC_RUNTIME "escapement.Runtime"
#define ESC_HANDLE "escapement.Handle"

enum { ESC_MAX_ARGS = 32, ESC_BUCKET_BITS = 9, ESC_BUCKETS = 1 << ESC_BUCKET_BITS };

/* The arguments that need no new value for each call. */
typedef enum { ESC_ARG_NIL, ESC_ARG_BOOL, ESC_ARG_INTEGER, ESC_ARG_FLOAT, ESC_ARG_TEXT, ESC_ARG_KINDS } esc_arg_kind;

typedef struct {
    esc_value *value;
    const esc_type *type;
    esc_payload *payload; /* of a spare */
} esc_typed_value;

typedef struct esc_plan esc_plan;
typedef struct esc_accessor esc_accessor;

typedef struct {
    const char *mark; /* tells it from any other userdata */
    esc_monitor monitor;
    bool busy;           /* a finaliser can run Lua code while a function is being compiled */
    bool has_events;     /* that runtime.lua has yet to deliver */
    bool may_have_grown; /* its heap, in the latest call */
    int loop_count;      /* of those that it has to dispose of if they are left */
    bool has_threads;
    uint32_t function_count;
    int handle_metatable;

    /* Reading the clock costs as much as a short call, so calls are timed in the processor's ticks. */
    int64_t opened_ns, compile_ns_at_start, uncounted_compile_ns;
    uint64_t opened_ticks, uncounted_ticks;
    uint64_t charged_bytes, charged_peak_bytes; /* the heap's figures when Lua's collector last heard of them */

    esc_error step_error; /* of an iterator, until Lua hears of it */
    esc_typed_value spare[ESC_MAX_ARGS][ESC_ARG_KINDS];
    esc_plan *plans[ESC_BUCKETS];
    esc_accessor *accessors[ESC_BUCKETS];
} esc_live;

typedef struct {
    const char *mark;
    esc_live *owner;
    esc_typed_value held;
} esc_handle;

extern const char esc_live_mark, esc_handle_mark;

static inline void *esc_marked_at(lua_State *lua, int index, const char *mark, size_t bytes) {
    const char **data = lua_touserdata(lua, index);
    return data && lua_objlen(lua, index) == bytes && *data == mark ? data : NULL;
}

static inline esc_live *esc_live_at(lua_State *lua, int index) {
    return esc_marked_at(lua, index, &esc_live_mark, sizeof(esc_live));
}

static inline esc_handle *esc_handle_at(lua_State *lua, int index) {
    return esc_marked_at(lua, index, &esc_handle_mark, sizeof(esc_handle));
}

static inline bool esc_live_is_ready(const esc_live *rt) { return rt->monitor.vm && !rt->busy; }

static inline size_t esc_bucket_of(const void *a, const void *b) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return ((uintptr_t)a ^ (uintptr_t)b << 1) * golden_ratio >> (64 - ESC_BUCKET_BITS);
}

/* Wherever these need the environment, the first value on the stack is the runtime or one of its handles. */

/* ---- handles.c ---- */

/* Says why `rt`, which may be NULL, is not ready. */
esc_status esc_live_refuse(const esc_live *rt, esc_error *err);
/* Around anything that may collect. The second gives the status of the whole, and needs `lua` and `err` only if there
 * is a log or there has been a pause. */
uint64_t esc_live_start(esc_live *rt);
esc_status esc_live_stop(lua_State *lua, esc_live *rt, uint64_t started, esc_status status, esc_error *err);
/* Tells Lua's collector how much the heap has grown. That may run finalisers, so it ends a call. */
void esc_live_charge(lua_State *lua, esc_live *rt, bool made_handle);
/* Calls a function of runtime.lua with copies of the first `count` values on the stack. */
void esc_live_ask(lua_State *lua, const char *name, int count, int result_count);

/* ---- calls.c ---- */

enum { ESC_CALL_UNKNOWN = -1, ESC_CALL_FAILED = -2 };

/* Calls the function at the index `function` with `count` values from `first` on, and remembers it for `site` and
 * their types. With 0 it calls what it remembers, if anything. The caller keeps `site` from being collected.
 * Returns how many results it pushed. After a failure it has pushed the message. */
int esc_calls_try(lua_State *lua, esc_live *rt, const void *site, int function, int first, int count);
/* Delivers events and raises a failure. Returns what a lua_CFunction should. */
int esc_calls_finish(lua_State *lua, const esc_live *rt, int outcome);
void esc_calls_release(lua_State *lua, esc_live *rt);
void esc_calls_register(lua_State *lua);

/* ---- members.c ---- */

void esc_members_release(lua_State *lua, esc_live *rt);
void esc_members_register(lua_State *lua);

#endif
