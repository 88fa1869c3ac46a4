/* vm/front/operands.c: making operands and talking about them. An operand never changes once it is handed out. */
#include "vm/front/front.h"

#include <string.h>

esc_operand *esc_operand_new(esc_translator *t, esc_type *type) {
    esc_operand *operand = ESC_NEW(t->scratch, esc_operand, 1);
    operand->type = type ? esc_type_widened(t->program, type) : NULL;
    operand->narrow = operand->type != type ? type : NULL;
    operand->words = ESC_NEW(t->scratch, esc_ins *, type ? esc_type_width(type) : 0);
    return operand;
}

esc_operand *esc_operand_copy(esc_translator *t, esc_arg value) {
    return esc_arena_copy(t->scratch, value, sizeof *value);
}

esc_arg esc_operand_loose(esc_translator *t, esc_arg value) {
    if (value->home == ESC_LOOSE) return value;
    esc_operand *copy = esc_operand_copy(t, value);
    copy->home = ESC_LOOSE;
    return copy;
}

esc_arg esc_operand_word(esc_translator *t, esc_type *type, esc_ins *word) {
    esc_operand *operand = esc_operand_new(t, type);
    operand->words[0] = word;
    return operand;
}

esc_arg esc_operand_of(esc_translator *t, esc_ins *word) { return esc_operand_word(t, word->type, word); }

esc_arg esc_operand_zero(esc_translator *t, esc_type *type) {
    esc_operand *operand = esc_operand_new(t, type);
    for (uint32_t i = 0; i < esc_type_width(type); i++)
        operand->words[i] = esc_emit_zero(&t->b, esc_type_word(t->program, type, i));
    return operand;
}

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
    lua_State *lua = t->program->front->lua;
    const esc_type *type = esc_plain(t, value)->type;
    bool is_const = esc_type_width(type) == 1 && value->words[0]->op == ESC_OP_CONST;
    lua_checkstack(lua, 1);
    if (type->kind == ESC_T_NIL)
        lua_pushnil(lua);
    else if (type->kind == ESC_T_CONSTANT || (type->kind == ESC_T_CLOSURE && type->anchor))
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
    lua_State *lua = t->program->front->lua;
    switch (constant->kind) {
    case ESC_K_NIL: lua_pushnil(lua); break;
    case ESC_K_FALSE:
    case ESC_K_TRUE: lua_pushboolean(lua, constant->kind == ESC_K_TRUE); break;
    case ESC_K_NUMBER: lua_pushnumber(lua, constant->number); break;
    case ESC_K_STRING: lua_pushlstring(lua, constant->text, constant->length); break;
    case ESC_K_INTEGER:
        return esc_operand_word(
            t, constant->is_unsigned ? t->program->front->unsigned_integer : t->program->front->long_integer,
            esc_emit_int(&t->b, constant->integer));
    default: esc_refuse(t, "complex numbers are not supported in VM code: use a struct of two floats");
    }
    return esc_operand_from_lua(t, NULL);
}

esc_arg esc_plain(esc_translator *t, esc_arg value) {
    if (value->form == ESC_TABLE) esc_refuse(t, "%s", esc_no_tables);
    if (value->form == ESC_METHOD)
        esc_refuse(t, "'%s' is a method: call it with a colon, as in x:%s()", value->key, value->key);
    return value;
}

const char esc_no_tables[] = "Lua tables cannot be made in VM code: declare a type with vm.class, vm.struct or "
                             "vm.array, and write T { field = value } or A(length)";

const char *esc_describe(esc_translator *t, esc_arg value) {
    const esc_type *type = esc_plain(t, value)->type;
    const char *what =
        type->is_character            ? "a character"
        : type->kind == ESC_T_INTEGER ? "an integer"
        : type->kind == ESC_T_FLOAT   ? "a float"
        : type->kind == ESC_T_NIL     ? "nil"
        : type->kind == ESC_T_ANY
            ? "a vm.any"
            : esc_arena_format(t->scratch, "%s %s", strchr("AEIOaeio", *type->name) ? "an" : "a", type->name);
    return value->name ? esc_arena_format(t->scratch, "'%s' (%s)", value->name, what) : what;
}

esc_type *esc_as_type(esc_translator *t, esc_arg value) {
    if (esc_plain(t, value)->type->kind != ESC_T_CONSTANT) return NULL;
    esc_declared_push(t->program, value->type);
    return esc_declared_type(t->program);
}

esc_args esc_args_of(esc_translator *t, uint32_t count, const esc_arg *args) {
    return (esc_args){esc_arena_copy(t->scratch, args, count * sizeof(esc_arg)), count, count};
}

esc_arg esc_arg_at(esc_translator *t, esc_args args, uint32_t index) {
    return index < args.count ? esc_plain(t, args.at[index]) : esc_operand_new(t, t->program->nil);
}
