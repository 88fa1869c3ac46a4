/* vm/front/lua/typed.c: declared types and widths: the signatures of vm.typed, and the locals of vm.var.
 * Arithmetic is 64-bit, so a narrow number is an operand of the wide type that remembers, in `narrow`, the storage
 * type that it is known to fit. That costs no instruction, and decides only what a capture or a stage stores.
 *
 *     local id = order.id        id fits i32
 *     local next = id + 1        next is 8 bytes
 *     local n = vm.var(i32, 0)   every store to n wraps, so every read of it fits i32
 */
#include "vm/front/build/convert.h"
#include "vm/front/build/objects.h"
#include "vm/front/lua/calls.h"
#include "vm/front/lua/walk.h"

#include <string.h>

esc_type *esc_stored_type(esc_arg value) { return value->narrow ? value->narrow : value->type; }

esc_arg esc_with_width(esc_translator *t, esc_arg value, esc_type *narrow) {
    if (value->narrow == narrow) return value;
    esc_operand *copy = esc_operand_copy(t, value);
    copy->narrow = narrow;
    return copy;
}

esc_arg esc_convert_declared(esc_translator *t, esc_arg value, esc_type *to, const char *role) {
    esc_declared_complete(t->program, to);
    return esc_stored_type(esc_plain(t, value)) == to ? value : esc_convert(t, value, to, role);
}

/* ---- Signatures ---- */

static const esc_selector *own_signature(const esc_translator *t) {
    return esc_proto_of(t) ? t->function->closure->lambda->signature : NULL;
}

static bool is_self_of(const esc_type *type, const esc_type *declared) {
    return type->kind == ESC_T_SELF && type->inner == declared;
}

esc_arg esc_typed_argument(esc_translator *t, const esc_lambda *lambda, uint32_t index, esc_arg value) {
    esc_type *declared = lambda->signature->params.at[index];
    if (is_self_of(value->type, declared)) return value;
    if (value->type->kind == ESC_T_SELF) value = esc_load_self(t, value);
    const char *role = esc_arena_format(t->scratch, "parameter '%s' of %s",
                                        esc_body_of(lambda)->proto->locals.at[index].name, lambda->name);
    return esc_convert_declared(t, value, declared, role);
}

esc_args esc_typed_results(esc_translator *t, esc_args results) {
    const esc_selector *signature = own_signature(t);
    if (!signature) return results;
    if (signature->result == t->program->nil) return (esc_args){0};
    const char *role = esc_arena_format(t->scratch, "the result of %s", t->function->name);
    esc_args converted = ESC_ARGS(t, esc_convert_declared(t, esc_arg_at(t, results, 0), signature->result, role));
    for (uint32_t i = 1; i < results.count; i++) ESC_PUSH(t->scratch, converted, results.at[i]);
    return converted;
}

bool esc_asks_for_widths(const esc_proto *proto) {
    for (const esc_bytecode *bc = proto->code + 1; bc <= proto->code + proto->length; bc++)
        if (bc->op == BC_TGETS && strcmp(proto->objects[bc->c].text, "stored_type") == 0) return true;
    return false;
}

/* Only a function that captures or returns the parameter in `slot`, or uses vm.stored_type, shows its width. */
static bool shows_width(const esc_proto *proto, int slot) {
    if (esc_asks_for_widths(proto)) return true;
    for (const esc_bytecode *bc = proto->code + 1; bc <= proto->code + proto->length; bc++) {
        if (bc->op == BC_RET1 && bc->a == slot) return true;
        const esc_proto *child = bc->op == BC_FNEW ? proto->objects[bc->d].proto : NULL;
        for (uint32_t i = 0; child && i < child->upvalues.count; i++)
            if (child->upvalues.at[i].from_slot && child->upvalues.at[i].index == slot) return true;
    }
    return false;
}

esc_type *esc_parameter_type(esc_translator *t, const esc_lambda *lambda, uint32_t index, esc_type *given) {
    if (lambda->signature && index < lambda->signature->params.count) {
        esc_type *declared = lambda->signature->params.at[index];
        return is_self_of(given, declared) ? given : declared;
    }
    esc_type *wide = esc_type_widened(t->program, given);
    return wide != given && esc_body_of(lambda)->proto && shows_width(esc_body_of(lambda)->proto, (int)index) ? given
                                                                                                              : wide;
}

void esc_narrow_results(esc_translator *t, esc_types *types) {
    esc_walk *walk = esc_walk_of(t);
    for (uint32_t i = 0; i < types->count; i++) {
        esc_type *narrow = esc_arg_at(t, walk->returns.at[0].results, i)->narrow;
        for (uint32_t r = 1; r < walk->returns.count; r++)
            if (esc_arg_at(t, walk->returns.at[r].results, i)->narrow != narrow) narrow = NULL;
        if (narrow) types->at[i] = narrow;
    }
}

/* ---- Locals ---- */

esc_type *esc_local_type(const esc_translator *t, const esc_local *local) {
    const esc_selector *signature = own_signature(t);
    uint32_t index = (uint32_t)(local - esc_proto_of(t)->locals.at);
    return signature && index < signature->params.count ? signature->params.at[index]
                                                        : esc_settled_of(t)->local_types[index];
}

/* The local whose first value is the result of the call being translated, or NULL. LuaJIT computes a local's first
 * value in the local's own slot, and nothing else writes that slot before its scope starts. */
static const esc_local *initialised_local(const esc_translator *t) {
    const esc_proto *proto = esc_proto_of(t);
    const esc_bytecode *call = &proto->code[t->pc];
    if ((call->op != BC_CALL && call->op != BC_CALLM) || call->b < 2) return NULL;
    for (int pc = t->pc + 1; pc <= proto->length; pc++) {
        for (const esc_local *local = proto->locals.at; local && local < proto->locals.at + proto->locals.count;
             local++)
            if (local->start == pc && local->slot == call->a && *local->name != '(') return local;
        for (const esc_local *local = proto->locals.at; local && local < proto->locals.at + proto->locals.count;
             local++)
            if (local->start == pc && local->end == pc) return local; /* an empty scope does not tell its slot */
        if (esc_bytecode_writes(&proto->code[pc], call->a)) break;
    }
    return NULL;
}

esc_arg esc_declare_local(esc_translator *t, esc_type *type, esc_arg value) {
    const esc_local *local = initialised_local(t);
    if (!local) esc_refuse(t, "vm.var declares a local: write local n = vm.var(T, value), or convert with vm.as");
    esc_settled_of(t)->local_types[local - esc_proto_of(t)->locals.at] = type;
    esc_declared_complete(t->program, type);
    if (!value) return esc_operand_zero(t, type);
    return esc_convert_declared(t, value, type, esc_arena_format(t->scratch, "'%s'", local->name));
}
