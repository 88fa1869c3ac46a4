/* vm/opt/escape/wording.c: how a store or a call reads as a step on an object's way out. */
#include "vm/opt/escape/points_to.h"

const char *esc_store_wording(const esc_graph *graph, const esc_ins *store) {
    const esc_type *holder = store->args[0]->type;
    const char *name = store->leaf->name;
    if (holder->is_delegate) return "held by its delegate";
    switch (holder->kind) {
    case ESC_T_STATICS: return esc_arena_format(graph->scratch, "stored in the static `%s`", name);
    case ESC_T_ARRAY: return esc_arena_format(graph->scratch, "stored in an element of %s", holder->name);
    case ESC_T_CLOSURE: return esc_arena_format(graph->scratch, "captured as `%s` by the %s", name, holder->name);
    case ESC_T_CELL:
        /* A name in brackets is no variable of the user's: it keeps a delegate, or else leads to the outer block. */
        if (*name == '(' && store->leaf->type->kind != ESC_T_CLOSURE && store->leaf->type->kind != ESC_T_FUNC)
            return "held by the closure of an inner block";
        return esc_arena_format(graph->scratch, "stored in the captured variable `%s`", name);
    default:
        return esc_arena_format(graph->scratch, "stored in field `%s` of %s", name,
                                esc_type_is_object(holder) ? holder->name : "an object");
    }
}

const char *esc_call_wording(const esc_graph *graph, const esc_ins *call) {
    if (call->op == ESC_OP_CALL && graph->is_summary)
        return esc_arena_format(graph->scratch, "passed to %s", call->callee->name);
    if (call->op == ESC_OP_CALL)
        return esc_arena_format(graph->scratch, "passed to %s, which is not inlined: %s", call->callee->name,
                                call->call.refusal ? call->call.refusal : "its target was found too late");
    return esc_arena_format(graph->scratch, "passed to the virtual call %s:%s%s", call->selector->owner->name,
                            call->selector->name,
                            call->call.guessed ? ", which runs if the guess of the class is wrong" : "");
}
