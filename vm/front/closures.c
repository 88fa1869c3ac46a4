/* vm/front/closures.c: function expressions and their captures. A capture is a field of the closure, a constant of
 * the script, or the closure itself; a variable that is ever reassigned is captured by its cell. */
#include "vm/front/front.h"

static bool same_captures(const esc_lambda *lambda, const esc_proto *proto, const esc_capture *captures) {
    if (lambda->proto != proto) return false;
    for (uint32_t i = 0; i < proto->upvalues.count; i++)
        if (lambda->captures[i].kind != captures[i].kind || lambda->captures[i].type != captures[i].type) return false;
    return true;
}

static esc_type *closure_type(esc_translator *t, esc_proto *child, esc_capture *captures) {
    const esc_lambda *outer = t->function->closure->lambda;
    esc_types *nested = &outer->script->lambda->nested;
    for (uint32_t i = 0; i < nested->count; i++)
        if (same_captures(nested->at[i]->lambda, child, captures)) return nested->at[i];
    esc_type *type = esc_declared_closure(t->program, child, outer->script, outer->source, NULL);
    for (uint32_t i = 0; i < child->upvalues.count; i++) {
        type->lambda->captures[i] = captures[i];
        if (captures[i].kind == ESC_CAPTURE_FIELD)
            esc_type_add_field(t->program, type, child->upvalues.at[i].name, captures[i].type);
    }
    esc_type_lay_out(t->program, type);
    ESC_PUSH(&t->program->arena, *nested, type);
    return type;
}

/* As it is held: a cell is not opened. */
static esc_arg captured(esc_translator *t, int index) {
    esc_type *type = t->function->closure;
    if (type->lambda->captures[index].kind == ESC_CAPTURE_ITSELF)
        return esc_operand_word(t, type, t->closure ? t->closure : esc_instance(t, type));
    return esc_load_field(t, t->closure, type, esc_type_field(type, t->proto->upvalues.at[index].name));
}

esc_arg esc_make_closure(esc_translator *t, esc_proto *child, int slot) {
    const esc_capture *own = t->function->closure->lambda->captures;
    esc_capture *captures = ESC_NEW(t->scratch, esc_capture, child->upvalues.count);
    esc_arg *values = ESC_NEW(t->scratch, esc_arg, child->upvalues.count);
    for (uint32_t i = 0; i < child->upvalues.count; i++) {
        const esc_upvalue *upvalue = &child->upvalues.at[i];
        if (!upvalue->from_slot && own[upvalue->index].kind == ESC_CAPTURE_SCRIPT) {
            captures[i] = own[upvalue->index];
        } else if (upvalue->from_slot && upvalue->index == slot && !esc_proto_local(t->proto, slot, t->pc)) {
            captures[i].kind = ESC_CAPTURE_ITSELF;
        } else {
            values[i] = upvalue->from_slot ? t->slots[upvalue->index] : captured(t, upvalue->index);
            if (esc_plain(t, values[i])->type->kind == ESC_T_SELF)
                esc_refuse(t,
                           "a closure cannot capture the struct '%s', which may not outlive this call: capture a copy "
                           "(local copy = %s), or make %s a class",
                           upvalue->name, upvalue->name, values[i]->type->name);
            captures[i] = (esc_capture){ESC_CAPTURE_FIELD, .type = values[i]->type};
        }
    }
    esc_type *type = closure_type(t, child, captures);
    if (type->leaves.count == 0) return esc_operand_of(t, esc_instance(t, type));
    esc_ins *closure = esc_new_object(t, type, NULL);
    for (uint32_t i = 0; i < child->upvalues.count; i++)
        if (values[i]) esc_store_field(t, closure, type, esc_type_field(type, child->upvalues.at[i].name), values[i]);
    return esc_operand_of(t, closure);
}

esc_arg esc_upvalue_read(esc_translator *t, int index) {
    const esc_lambda *lambda = t->function->closure->lambda;
    const char *name = t->proto->upvalues.at[index].name;
    if (lambda->captures[index].kind == ESC_CAPTURE_SCRIPT) {
        lua_State *lua = t->program->front->lua;
        esc_declared_push(t->program, lambda->script);
        lua_getupvalue(lua, -1, lambda->captures[index].upvalue);
        lua_remove(lua, -2);
        return esc_operand_from_lua(t, name);
    }
    esc_arg held = captured(t, index);
    esc_type *type = held->type;
    esc_operand *value =
        esc_operand_copy(t, type->kind == ESC_T_CELL ? esc_load_field(t, held->words[0], type, type->fields.at) : held);
    value->name = name;
    return value;
}

void esc_upvalue_write(esc_translator *t, int index, esc_arg value) {
    const char *name = t->proto->upvalues.at[index].name;
    if (t->function->closure->lambda->captures[index].kind == ESC_CAPTURE_SCRIPT)
        esc_refuse(t, "'%s' is a local of the script, and so a constant in VM code: keep it in vm.statics { %s = T }",
                   name, name);
    esc_cell_store(t, captured(t, index), value, name);
}
