/* driver/lua/members.c: `h.name`, `h[i]` and `#h`. A number or a boolean is read and written in place. */
#include "driver/lua/live.h"

#include <lauxlib.h>
#include <stdlib.h>

typedef enum { METHOD, GETTER, SETTER, USES } use;

/* What a name means for one type. Without a name, it is for the elements. */
struct esc_accessor {
    esc_accessor *next;
    const esc_type *type;
    const char *name; /* Lua interns its strings, and the environment keeps this one */
    esc_location location;
    int functions[USES]; /* registry references, or 0 */
    const void *sites[USES];
};

/* Leaves the index in `*index`. Any other key has a name that no accessor has. */
static inline const char *read_key(lua_State *lua, int64_t *index) {
    int type = lua_type(lua, 2);
    *index = 0;
    if (type == LUA_TSTRING) return lua_tostring(lua, 2);
    double number = type == LUA_TNUMBER ? lua_tonumber(lua, 2) : NAN;
    if (!esc_number_is_integer(number)) return &esc_handle_mark;
    *index = (int64_t)number;
    return NULL;
}

static inline esc_accessor *find(const esc_handle *self, const char *name) {
    esc_accessor *found = self->owner->accessors[esc_bucket_of(self->held.type, name)];
    while (found && (found->type != self->held.type || found->name != name)) found = found->next;
    return found;
}

/* (handle, key, use, function). A getter or a setter is VM code that takes the handle, any index, and any value. */
static int remember(lua_State *lua) {
    const esc_handle *self = luaL_checkudata(lua, 1, ESC_HANDLE);
    use how = (use)luaL_checkoption(lua, 3, NULL, (const char *const[]){"method", "getter", "setter", NULL});
    const char *name = read_key(lua, &(int64_t){0});
    if (!esc_live_is_ready(self->owner) || name == &esc_handle_mark) return 0;
    esc_accessor *accessor = find(self, name);
    if (!accessor) {
        esc_accessor **bucket = &self->owner->accessors[esc_bucket_of(self->held.type, name)];
        accessor = esc_checked(malloc(sizeof *accessor));
        *accessor = (esc_accessor){*bucket, self->held.type, name, esc_type_location(self->held.type, name)};
        *bucket = accessor;
    }
    if (accessor->functions[how]) return 0;
    lua_settop(lua, 4);
    lua_getfenv(lua, 1);
    lua_pushlightuserdata(lua, accessor);
    lua_pushvalue(lua, 2);
    lua_rawset(lua, -3);
    lua_pop(lua, 1);
    accessor->sites[how] = lua_topointer(lua, 4);
    accessor->functions[how] = luaL_ref(lua, LUA_REGISTRYINDEX);
    return 0;
}

void esc_members_release(lua_State *lua, esc_live *rt) {
    for (int i = 0; i < ESC_BUCKETS; i++)
        for (esc_accessor *accessor; (accessor = rt->accessors[i]); free(accessor)) {
            rt->accessors[i] = accessor->next;
            for (int how = 0; how < USES; how++)
                if (accessor->functions[how]) luaL_unref(lua, LUA_REGISTRYINDEX, accessor->functions[how]);
        }
}

/* The metatable is hidden, so only its own functions call what follows, and the first argument is a handle. */

static inline const esc_accessor *find_plain(const esc_handle *self, const char *name, double index, use how) {
    if (!esc_live_is_free(self->owner) || !(name || esc_number_is_integer(index))) return NULL;
    const esc_accessor *found = find(self, name);
    return found && found->functions[how] && found->location.type && !found->location.is_bool ? found : NULL;
}

/* These three are for the FFI, which passes a Lua string as it is. The first gives NaN where `get` is needed. */
static double read_number(const esc_handle *self, const char *name, double index) {
    const esc_accessor *found = find_plain(self, name, index, GETTER);
    return found ? esc_location_read(self->owner->monitor.vm, &found->location, self->held.value, (int64_t)index) : NAN;
}

static bool write_number(const esc_handle *self, const char *name, double index, double number) {
    const esc_accessor *found = find_plain(self, name, index, SETTER);
    return found &&
           esc_location_write(self->owner->monitor.vm, &found->location, self->held.value, (int64_t)index, number);
}

static bool has_method(const esc_handle *self, const char *name) {
    const esc_accessor *found = esc_live_is_ready(self->owner) ? find(self, name) : NULL;
    return found && found->functions[METHOD];
}

static inline const esc_accessor *accessor_for(lua_State *lua, const esc_handle *self, int64_t *index) {
    if (self->owner->loop_count) esc_live_ask(lua, "end_left_loops", 1, 0);
    return esc_live_is_ready(self->owner) ? find(self, read_key(lua, index)) : NULL;
}

static int run_accessor(lua_State *lua, esc_live *rt, const esc_accessor *accessor, use how) {
    if (accessor->name) lua_remove(lua, 2);
    int count = lua_gettop(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, accessor->functions[how]);
    return esc_calls_finish(lua, rt, esc_calls_try(lua, rt, accessor->sites[how], count + 1, 1, count));
}

static int get(lua_State *lua) {
    const esc_handle *self = lua_touserdata(lua, 1);
    int64_t index;
    const esc_accessor *accessor = accessor_for(lua, self, &index);
    if (accessor && accessor->functions[METHOD]) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, accessor->functions[METHOD]);
    } else if (accessor && accessor->functions[GETTER]) {
        if (!accessor->location.type) return run_accessor(lua, self->owner, accessor, GETTER);
        double number = esc_location_read(self->owner->monitor.vm, &accessor->location, self->held.value, index);
        if (isnan(number)) return run_accessor(lua, self->owner, accessor, GETTER);
        if (accessor->location.is_bool)
            lua_pushboolean(lua, number != 0);
        else
            lua_pushnumber(lua, number);
    } else {
        esc_live_ask(lua, "get", 2, 1);
    }
    return 1;
}

static int set(lua_State *lua) {
    const esc_handle *self = lua_touserdata(lua, 1);
    int64_t index;
    const esc_accessor *accessor = accessor_for(lua, self, &index);
    if (!accessor || !accessor->functions[SETTER]) {
        esc_live_ask(lua, "set", 3, 0);
        return 0;
    }
    const esc_location *location = &accessor->location;
    if (location->type && lua_type(lua, 3) == (location->is_bool ? LUA_TBOOLEAN : LUA_TNUMBER)) {
        double number = location->is_bool ? lua_toboolean(lua, 3) : lua_tonumber(lua, 3);
        if (esc_location_write(self->owner->monitor.vm, location, self->held.value, index, number)) return 0;
    }
    return run_accessor(lua, self->owner, accessor, SETTER);
}

static int length(lua_State *lua) {
    const esc_handle *self = lua_touserdata(lua, 1);
    int64_t count = esc_live_is_ready(self->owner) ? esc_value_length(self->owner->monitor.vm, self->held.value) : -1;
    if (count < 0 || self->owner->loop_count)
        esc_live_ask(lua, "length", 1, 1);
    else
        lua_pushnumber(lua, (double)count);
    return 1;
}

/* (handle) -> the names of its fields, and whether it has entries too. */
static int field_names(lua_State *lua) {
    const esc_handle *self = luaL_checkudata(lua, 1, ESC_HANDLE);
    lua_newtable(lua);
    const char *name;
    for (int i = 0; self->owner->monitor.vm && (name = esc_type_field_name(self->held.type, (size_t)i)); i++) {
        lua_pushstring(lua, name);
        lua_rawseti(lua, -2, i + 1);
    }
    lua_pushboolean(lua, self->owner->monitor.vm && esc_type_has_entries(self->held.type));
    return 2;
}

void esc_members_register(lua_State *lua) {
    luaL_setfuncs(
        lua,
        (const luaL_Reg[]){
            {"remember", remember}, {"field_names", field_names}, {"get", get}, {"set", set}, {"length", length}, {0}},
        0);
    esc_live_offer(lua, "read_number", (esc_any_function *)read_number);
    esc_live_offer(lua, "write_number", (esc_any_function *)write_number);
    esc_live_offer(lua, "has_method", (esc_any_function *)has_method);
}
