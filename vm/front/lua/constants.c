/* vm/front/lua/constants.c: Lua's values as operands, and the parts of an expression that are no values. */
#include "vm/front/build/objects.h"
#include "vm/front/lua/values.h"
#include "vm/front/lua/walk.h"

esc_arg esc_operand_from_lua(esc_translator *t, const char *name) {
    esc_word word = {0};
    esc_type *type = esc_declared_value(t->program, name, &word);
    esc_operand *operand = esc_operand_new(t, type);
    operand->name = name;
    if (esc_type_is_object(type))
        operand->words[0] = esc_instance(t, type);
    else if (esc_type_width(type))
        operand->words[0] = esc_emit_const(&t->b, esc_type_word(t->program, type, 0), word);
    return operand;
}

bool esc_operand_to_lua(esc_translator *t, esc_arg value) {
    lua_State *lua = esc_lua(t->program);
    const esc_type *type = esc_plain(t, value)->type;
    bool is_const = esc_type_width(type) == 1 && value->words[0]->op == ESC_OP_CONST;
    lua_checkstack(lua, 1);
    if (type->kind == ESC_T_NIL)
        lua_pushnil(lua);
    else if (type->kind == ESC_T_CONSTANT || (type->kind == ESC_T_CLOSURE && esc_origin_of(type).anchor))
        esc_declared_push(t->program, type);
    else if (is_const && type->kind == ESC_T_BOOL)
        lua_pushboolean(lua, (int)value->words[0]->imm.i);
    else if (is_const && type->kind == ESC_T_INTEGER)
        lua_pushnumber(lua, (double)value->words[0]->imm.i);
    else if (is_const && type->kind == ESC_T_FLOAT)
        lua_pushnumber(lua, value->words[0]->imm.f);
    else
        return false;
    return true;
}

esc_arg esc_operand_constant(esc_translator *t, const esc_constant *constant) {
    lua_State *lua = esc_lua(t->program);
    switch (constant->kind) {
    case ESC_K_NIL: lua_pushnil(lua); break;
    case ESC_K_FALSE:
    case ESC_K_TRUE: lua_pushboolean(lua, constant->kind == ESC_K_TRUE); break;
    case ESC_K_NUMBER: lua_pushnumber(lua, constant->number); break;
    case ESC_K_STRING: lua_pushlstring(lua, constant->text, constant->length); break;
    case ESC_K_INTEGER:
        return esc_operand_word(t,
                                constant->is_unsigned ? esc_script_of(t->program)->unsigned_integer
                                                      : esc_script_of(t->program)->long_integer,
                                esc_emit_int(&t->b, constant->integer));
    default: esc_refuse(t, "complex numbers are not supported in VM code: use a struct of two floats");
    }
    return esc_operand_from_lua(t, NULL);
}

/* A name that a table of the script lacks reads as nil, which a branch may test. To use it as more is to misspell it.
 */
void esc_refuse_if_lacked(esc_translator *t, esc_arg value) {
    lua_State *lua = esc_lua(t->program);
    if (!esc_syntax_of(value)->lacked_by || t->function->in_library) return;
    esc_declared_push_helper(t->program, "describe_missing");
    esc_declared_push(t->program, esc_syntax_of(value)->lacked_by->type);
    lua_pushstring(lua, esc_syntax_of(value)->key);
    lua_pushstring(lua, esc_syntax_of(value)->lacked_by->name);
    lua_call(lua, 3, 1);
    esc_refuse(t, "%s", lua_tostring(lua, -1));
}

/* What is read from a table is nil until a store has been translated, and stays nil if the program has none. */
void esc_refuse_nil(esc_translator *t, esc_arg value, const char *use) {
    const char *message = esc_arena_format(t->scratch, "%s needs a value, not %s", use, esc_describe(t, value));
    esc_refuse_if_lacked(t, value);
    if (!esc_script_of(t->program)->table_count && !t->on_throw) esc_refuse(t, "%s", message);
    esc_trap(t, esc_message_of(t, message), 0, NULL);
}

esc_type *esc_as_type(esc_translator *t, esc_arg value) {
    if (esc_plain(t, value)->type->kind != ESC_T_CONSTANT) return NULL;
    esc_declared_push(t->program, value->type);
    return esc_declared_type(t->program);
}

esc_arg esc_with_syntax(esc_translator *t, esc_arg value, esc_syntax syntax) {
    esc_operand *copy = value ? esc_operand_copy(t, value) : esc_operand_new(t, NULL);
    copy->syntax = esc_arena_copy(t->scratch, &syntax, sizeof syntax);
    return copy;
}

esc_arg esc_refuse_part(esc_translator *t, esc_arg part) {
    if (esc_syntax_of(part)->form == ESC_REFUSED) {
        esc_walk_of(t)->has_refused = true;
        esc_abandon(t);
    }
    if (esc_syntax_of(part)->form == ESC_TABLE)
        esc_refuse(t, "a table that is given to a type is its list of fields: write T { field = value }");
    esc_refuse(t, "'%s' is a method: call it with a colon, as in x:%s()", esc_syntax_of(part)->key,
               esc_syntax_of(part)->key);
}
