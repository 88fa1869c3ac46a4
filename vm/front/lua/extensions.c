/* vm/front/lua/extensions.c: methods that a type has only in some views of it, as in C#.
 * vm.explicit gives one to the callers of an interface, and vm.extend offers one to a type from outside.
 *
 *     vm.extend({ "iterator" }, { sum = sum })      list:sum() is now sum(list), for any type with an iterator()
 *
 * An extension is chosen by static type, and only when the type has no member of that name. */
#include "vm/front/build/calls.h"
#include "vm/front/lua/calls.h"

/* Whether the offer on top of the Lua stack is for `type`, seen as `view`, which is itself or a base. An offer
 * for a list of methods waits for the last view, so that those for a class come first. */
static bool is_offered_to(esc_translator *t, esc_type *type, const esc_type *view) {
    lua_State *lua = esc_lua(t->program);
    lua_getfield(lua, -1, "type");
    const esc_type *only = esc_declared_type(t->program);
    bool fits = only ? only == view : !view->base;
    lua_getfield(lua, -1, "needs");
    for (int i = 1; fits && i <= (int)lua_objlen(lua, -1); i++) {
        lua_rawgeti(lua, -1, i);
        fits = esc_has_method(t, type, lua_tostring(lua, -1));
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    return fits;
}

static esc_arg extension_for(esc_translator *t, esc_type *type, const esc_type *view, const char *name) {
    lua_State *lua = esc_lua(t->program);
    esc_arg method = NULL;
    esc_declared_push_helper(t->program, "extensions");
    for (int i = 1; !method && i <= (int)lua_objlen(lua, -1); i++) {
        lua_rawgeti(lua, -1, i);
        if (is_offered_to(t, type, view)) {
            /* The table may load its methods when asked, which can fail. */
            esc_declared_push_helper(t->program, "index");
            lua_getfield(lua, -2, "methods");
            lua_pushstring(lua, name);
            esc_call_in_lua(t, 2);
            if (lua_isfunction(lua, -1))
                method = esc_operand_from_lua(t, name);
            else
                lua_pop(lua, 1);
        }
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    return method;
}

esc_arg esc_extension(esc_translator *t, esc_type *type, const char *name) {
    esc_arg method = NULL;
    for (const esc_type *view = type; view && !method; view = view->base) method = extension_for(t, type, view, name);
    return method;
}

void esc_push_extensions(esc_translator *t, esc_type *type) {
    lua_State *lua = esc_lua(t->program);
    lua_newtable(lua);
    esc_declared_push_helper(t->program, "extensions");
    for (int i = 1; i <= (int)lua_objlen(lua, -1); i++) {
        lua_rawgeti(lua, -1, i);
        for (const esc_type *view = type; view; view = view->base) {
            if (!is_offered_to(t, type, view)) continue;
            lua_getfield(lua, -1, "methods");
            lua_rawseti(lua, -4, (int)lua_objlen(lua, -4) + 1);
        }
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

const char *esc_implementation_name(esc_translator *t, esc_type *class, const esc_selector *selector) {
    const char *name = esc_arena_format(t->scratch, "explicit %s", selector->name);
    const esc_type *method = esc_declared_method(t->program, class, name);
    const esc_selector *signature = method ? method->lambda->signature : NULL;
    return signature && signature->result == selector->result ? name : selector->name;
}
