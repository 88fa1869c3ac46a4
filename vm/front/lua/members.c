/* vm/front/lua/members.c: the names that a type does have, for the message about one that it lacks. */
#include "vm/front/lua/calls.h"

#include <assert.h>

static void add_name(lua_State *lua, const char *name) {
    lua_pushboolean(lua, true);
    lua_setfield(lua, -2, name);
}

/* Pops the `count` arguments of a helper that gives the names as text. */
static const char *names_from(esc_translator *t, const char *helper, int count) {
    lua_State *lua = esc_lua(t->program);
    esc_declared_push_helper(t->program, helper);
    lua_insert(lua, -count - 1);
    esc_call_in_lua(t, count);
    const char *names = esc_arena_format(t->scratch, "%s", lua_tostring(lua, -1));
    lua_pop(lua, 1);
    return names;
}

const char *esc_field_names(esc_translator *t, const esc_type *type) {
    lua_State *lua = esc_lua(t->program);
    lua_newtable(lua);
    for (uint32_t i = 0; i < type->fields.count; i++) add_name(lua, type->fields.at[i].name);
    return names_from(t, "names_in", 1);
}

/* Adds the type's own tables to the list of method tables on top of the stack. */
static const char *callable_names(esc_translator *t, esc_type *type, bool with_functions) {
    lua_State *lua = esc_lua(t->program);
    assert(type);
    for (const esc_type *view = type; view && esc_has_method_table(view); view = view->base) {
        esc_declared_push(t->program, view);
        lua_rawseti(lua, -2, (int)lua_objlen(lua, -2) + 1);
    }
    lua_newtable(lua);
    for (uint32_t i = 0; i < type->selectors.count; i++) add_name(lua, type->selectors.at[i].name);
    lua_pushboolean(lua, with_functions);
    return names_from(t, "callable_names", 3);
}

const char *esc_method_names(esc_translator *t, esc_type *type) {
    esc_push_extensions(t, type);
    return callable_names(t, type, false);
}

const char *esc_function_names(esc_translator *t, esc_type *type) {
    lua_newtable(esc_lua(t->program));
    return callable_names(t, type, true);
}
