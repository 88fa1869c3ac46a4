/* vm/front/lua/scopes.h: closure conversion with shared environments, as C# does it: which variables share an object,
 * and how each function reaches them. It is decided from bytecode alone, for a script's function and all that it
 * encloses.
 *
 *     function(turn)                              environment A { turn }, made on entry to the function
 *       for order in vm.each(orders) do           environment B { order, A }, made on every turn
 *         post(function() return order.id + turn end)    a delegate, whose target is B
 *
 * An environment that only local functions need, which are called and never passed on, stays in the frame. */
#ifndef ESC_VM_FRONT_LUA_SCOPES_H
#define ESC_VM_FRONT_LUA_SCOPES_H

#include "vm/front/lua/bytecode.h"

/* A block that declares captured variables. */
typedef struct esc_scope {
    esc_proto *proto;
    int start, end; /* as a local's */
    int slot;       /* past those of the bytecode: it holds the environment */
    uint32_t index; /* among its function's scopes, which come outer before inner */
    ESC_LIST(esc_local *) variables;
    bool is_on_heap;
    bool restarts;           /* its first instruction declares its variable, and a goto inside it leads back there */
    struct esc_scope *outer; /* the scope whose environment this one points at, if a lambda needs that */
} esc_scope;

/* Fills in the members that bytecode.h marks as coming from here. `outlives_calls` is for a function whose locals
 * outlast its frame, as a generator's do. */
void esc_scopes_analyse(esc_arena *arena, esc_proto *proto, bool outlives_calls);

/* A scope whose only variable is C#'s `this` has no object: that variable's value is its environment. */
bool esc_scope_is_this(const esc_scope *scope);

#endif
