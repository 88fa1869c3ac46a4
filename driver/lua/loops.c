/* driver/lua/loops.c: the steps of rt:each. */
#include "driver/lua/live.h"

#include <lauxlib.h>
#include <string.h>

typedef struct {
    esc_handle *cursor;
    esc_plan *plan;          /* it returns the cursor, whether there is an element, and that element */
    const esc_payload *more; /* the second of those */
    bool is_for;
    int loop_count;   /* 1 if this loop is among the runtime's */
    bool has_stepped; /* and the outcome has yet to reach Lua */
} loop;

/* The arguments of next_element. As upvalues they would make LuaJIT compile each loop again for every iterator. */
enum { CURSOR = 1, LOOP, PREVIOUS, BEFORE_STEP, AFTER_LAST };

/* (cursor, function) -> whether calling it with the cursor would do nothing */
static int is_inert(lua_State *lua) {
    esc_error err;
    const esc_plan *plan = esc_calls_plan(lua, luaL_checkudata(lua, 1, ESC_HANDLE), 2, &err);
    lua_pushboolean(lua, plan && !plan->watch_count && esc_function_is_inert(plan->function));
    return 1;
}

static inline bool is_prepared(const loop *self) {
    const esc_live *rt = self->cursor->owner;
    return self->plan && esc_live_is_ready(rt) && rt->loop_count == self->loop_count &&
           self->plan->function_count == rt->function_count;
}

/* A `for` passes the previous element, which is never nil. So a call that has one shows that the loop goes on. */
static bool can_step(lua_State *lua, const loop *self) {
    return is_prepared(self) && (!self->is_for || !lua_isnil(lua, PREVIOUS)) &&
           esc_calls_is_current(lua, self->cursor->owner, self->plan);
}

static inline bool has_element(const loop *self) {
    return self->cursor->owner->unfinished_status == ESC_OK && self->more->integer;
}

/* It does not touch Lua. */
static inline __attribute__((always_inline)) void step(loop *self) {
    esc_live *rt = self->cursor->owner;
    esc_plan *plan = self->plan;
    bool is_timed = !esc_plan_needs_no_clock(rt, plan);
    uint64_t started = is_timed ? esc_live_start(rt) : 0;
    plan->results[0] = self->cursor->held.value;
    rt->unfinished = plan;
    rt->unfinished_status =
        esc_vm_call_into(rt->monitor.vm, plan->function, plan->results, plan->results, &rt->unfinished_error);
    plan->has_run = rt->unfinished_status == ESC_OK;
    if (is_timed) esc_live_stop(rt, started);
}

/* For the FFI. It gives the next element of a `for` if that is a plain number, and nothing else has to be done.
 * Otherwise it gives NaN, and next_element has to be called. */
static double next_number(loop *self) {
    const esc_live *rt = self->cursor->owner;
    if (!is_prepared(self) || self->plan->watch_count || rt->has_events || rt->monitor.log || esc_interrupt_take())
        return NAN;
    step(self);
    double number = has_element(self) && !rt->monitor.event_count ? esc_plan_last_number(self->plan) : NAN;
    self->has_stepped = isnan(number);
    return number;
}

/* False if the loop is over. */
static bool ask_before_step(lua_State *lua, loop *self) {
    enum { STEP = AFTER_LAST + 1, IS_FOR, IS_COUNTED };
    esc_error err;
    lua_pushvalue(lua, BEFORE_STEP);
    lua_call(lua, 0, IS_COUNTED - AFTER_LAST);
    if (lua_isnil(lua, STEP)) return false;
    self->is_for = lua_toboolean(lua, IS_FOR);
    self->loop_count = lua_toboolean(lua, IS_COUNTED);
    self->plan = esc_calls_plan(lua, self->cursor, STEP, &err);
    if (!self->plan) {
        lua_pushstring(lua, err.message);
        esc_calls_finish(lua, self->cursor->owner, ESC_CALL_FAILED);
    }
    if (self->plan && self->plan->result_count) self->more = esc_value_payload(self->plan->results[1]);
    return self->plan != NULL;
}

static int next_element(lua_State *lua) {
    loop *self = lua_touserdata(lua, LOOP);
    if (!self->has_stepped && !can_step(lua, self) && !ask_before_step(lua, self)) {
        lua_pushnil(lua);
        return 1;
    }

    esc_live *rt = self->cursor->owner;
    if (!self->has_stepped) step(self);
    self->has_stepped = false;
    const esc_plan *plan = esc_live_is_ready(rt) ? self->plan : NULL;
    bool is_over = !plan || !has_element(self);
    esc_calls_resume(lua, rt, plan, plan ? plan->results + plan->result_count - !is_over : NULL, !is_over);
    if (is_over) {
        lua_pushvalue(lua, AFTER_LAST);
        lua_call(lua, 0, 1);
    } else if (lua_isnil(lua, -1)) {
        lua_pushboolean(lua, false);
    }
    return 1;
}

/* (cursor) -> loop, which the caller must not keep for longer than the cursor */
static int new_loop(lua_State *lua) {
    esc_handle *cursor = luaL_checkudata(lua, 1, ESC_HANDLE);
    *(loop *)lua_newuserdata(lua, sizeof(loop)) = (loop){cursor};
    return 1;
}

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

void esc_loops_register(lua_State *lua) {
    static const luaL_Reg functions[] = {{"loop", new_loop},   {"next_element", next_element}, {"is_inert", is_inert},
                                         {"running", running}, {"is_in_loop", is_in_loop},     {0}};
    luaL_setfuncs(lua, functions, 0);
    esc_live_offer(lua, "next_number", (esc_any_function *)next_number);
}
