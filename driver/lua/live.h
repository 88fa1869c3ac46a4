/* driver/lua/live.h: what handles.c, calls.c, members.c and loops.c share.
 * A runtime and its handles share one environment table, whose `runtime` keeps it alive for them.
 * Closing releases every value at once, so a handle's value may be touched only while its runtime is open.
 * No Lua code of the user's runs during a call: collections are queued in the environment's `events`.
 *
 * runtime.lua decides what anything means, the first time. These files remember its answers, and repeat them.
 * LuaJIT leaves a compiled loop to call a lua_CFunction, but not for its FFI. So the plainest cases have a second way
 * in for that, which cannot touch Lua. */
#ifndef ESC_DRIVER_LUA_LIVE_H
#define ESC_DRIVER_LUA_LIVE_H

#include "driver/lua/interrupt.h"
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

/* A function that has been prepared for some types of arguments. */
struct esc_plan {
    esc_plan *next;
    const void *site;
    uint32_t constants; /* if any, these strings have to be constants, and the plan is the one for those */
    esc_function *function;
    uint32_t function_count;  /* the runtime's, when the watches were listed */
    int watches, watch_count; /* a registry reference to that list */
    bool is_brief, has_run;   /* since then */
    int arg_count, result_count;
    int given_count; /* of the results that Lua gets */
    esc_value **results;
    const esc_payload *last_number; /* the last result, if that is a number */
    bool is_float;
    bool changes_receiver; /* a method of a struct returns the changed struct first */
    const esc_type *types[];
};

typedef struct esc_accessor esc_accessor;

typedef struct {
    const char *mark; /* tells it from any other userdata */
    esc_monitor monitor;
    bool busy;           /* a finaliser can run Lua code while a function is being compiled */
    bool has_events;     /* that runtime.lua has yet to deliver */
    bool may_have_grown; /* its heap, in the latest call */
    int loop_count;      /* of those that it has to dispose of if they are left */
    bool has_threads, is_logging;
    uint32_t function_count;
    int handle_metatable;

    /* Reading the clock costs as much as a short call, so calls are timed in the processor's ticks. */
    int64_t opened_ns, compile_ns_at_start, uncounted_compile_ns;
    uint64_t opened_ticks, uncounted_ticks;
    uint64_t charged_bytes, charged_peak_bytes; /* the heap's figures when Lua's collector last heard of them */

    /* A call whose outcome Lua has yet to fetch. */
    const esc_plan *unfinished;
    esc_status unfinished_status;
    esc_error unfinished_error;

    esc_typed_value spare[ESC_MAX_ARGS][ESC_ARG_KINDS];
    esc_plan *plans[ESC_BUCKETS];
    esc_accessor *accessors[ESC_BUCKETS];
} esc_live;

typedef struct {
    const char *mark;
    esc_live *owner;
    esc_typed_value held;
    bool has_origin; /* see runtime.lua */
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

/* And Lua has nothing to do first. */
static inline bool esc_live_is_free(const esc_live *rt) {
    return esc_live_is_ready(rt) && !rt->loop_count && !rt->has_events && !esc_interrupt_take();
}

/* Such a call cannot pause or need to be interrupted, and takes less time than timing it would. */
static inline bool esc_plan_needs_no_clock(const esc_live *rt, const esc_plan *plan) {
    return plan->is_brief && plan->has_run && !rt->has_threads;
}

/* NaN if it is not a number of Lua's. */
static inline double esc_plan_last_number(const esc_plan *plan) {
    if (!plan->last_number) return NAN;
    return plan->is_float ? plan->last_number->number : esc_number_of_integer(plan->last_number->integer);
}

static inline size_t esc_bucket_of(const void *a, const void *b) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return ((uintptr_t)a ^ (uintptr_t)b << 1) * golden_ratio >> (64 - ESC_BUCKET_BITS);
}

/* Wherever these need the environment, the first value on the stack is the runtime or one of its handles. */

/* ---- handles.c ---- */

/* Says why `rt`, which may be NULL, is not ready. */
esc_status esc_live_refuse(const esc_live *rt, esc_error *err);
/* Around anything that may collect. */
uint64_t esc_live_start(esc_live *rt);
void esc_live_stop(esc_live *rt, uint64_t started);
/* After those: counts, logs and queues any pauses, and gives the status of the whole. */
esc_status esc_live_settle(lua_State *lua, esc_live *rt, esc_status status, esc_error *err);
/* Puts a userdata that holds the function's address in the table on top of the stack, for the FFI. */
typedef void esc_any_function(void);
void esc_live_offer(lua_State *lua, const char *name, esc_any_function *function);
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
/* The same for the call `unfinished`, after pushing its results. */
int esc_calls_resume(lua_State *lua, esc_live *rt, const esc_plan *unfinished, esc_value *const *results, int count);
/* For calling the function at that index with one handle. NULL after a failure. */
esc_plan *esc_calls_plan(lua_State *lua, const esc_handle *given, int function, esc_error *err);
bool esc_calls_is_current(lua_State *lua, esc_live *rt, const esc_plan *plan);
void esc_calls_release(lua_State *lua, esc_live *rt);
void esc_calls_register(lua_State *lua);

/* ---- members.c ---- */

void esc_members_release(lua_State *lua, esc_live *rt);
void esc_members_register(lua_State *lua);

/* ---- loops.c ---- */

void esc_loops_register(lua_State *lua);

#endif
