/* vm/front/lua/instructions.c: what each LuaJIT instruction does to the slots. */
#include "vm/front/build/objects.h"
#include "vm/front/lua/calls.h"
#include "vm/front/lua/closures.h"
#include "vm/front/lua/walk.h"

#include <string.h>

static esc_arg primitive(esc_translator *t, int code) { return esc_operand_constant(t, &(esc_constant){code}); }

static esc_arg number(esc_translator *t, double value) {
    return esc_operand_constant(t, &(esc_constant){ESC_K_NUMBER, value});
}

/* A number in the bytecode, which LuaJIT may have folded from several literals. See literals.lua. */
static esc_arg literal(esc_translator *t, double folded) {
    if (t->function->in_library) return number(t, folded);
    lua_State *lua = esc_lua(t->program);
    esc_declared_push_helper(t->program, "unfold");
    lua_pushnumber(lua, folded);
    lua_pushstring(lua, esc_body_of(t->function->closure->lambda)->source);
    lua_pushinteger(lua, esc_proto_of(t)->line);
    lua_pushinteger(lua, esc_proto_of(t)->last_line);
    if (lua_pcall(lua, 4, 2, 0) != 0) esc_refuse(t, "%s", lua_tostring(lua, -1));
    if (lua_isnil(lua, -2)) {
        esc_at_line(t, (int)lua_tointeger(lua, -1));
        esc_refuse(t,
                   "LuaJIT works out this line's literals in floats, and gets %.17g, which is not exact: put one of "
                   "them in a local, or write it with LL",
                   folded);
    }
    lua_pop(lua, 1);
    esc_arg exact = esc_operand_from_lua(t, NULL);
    return esc_operand_of(t, exact->words[0]); /* it was written without LL */
}

static esc_arg constant(esc_translator *t, const esc_constant *value) {
    return value->kind == ESC_K_NUMBER ? literal(t, value->number) : esc_operand_constant(t, value);
}

static esc_arg object(esc_translator *t, int index) {
    return esc_operand_constant(t, &esc_proto_of(t)->objects[index]);
}

/* The D operand of the families that come as slot, string, number and primitive. */
static esc_arg operand_by_form(esc_translator *t, int form, int d) {
    return form == 0   ? esc_slot_read(t, d)
           : form == 1 ? object(t, d)
           : form == 2 ? literal(t, esc_proto_of(t)->numbers[d])
                       : primitive(t, d);
}

static void test_side(esc_translator *t, bool holds) {
    const esc_bytecode *bc = &esc_proto_of(t)->code[t->pc];
    bool jumps = holds == (bc->op % 2 == 0); /* every second test is the negation of the one before it */
    if (jumps && (bc->op == BC_ISTC || bc->op == BC_ISFC)) {
        esc_arg value = esc_slot_read(t, bc->d);
        esc_slot_write(t, bc->a, !holds && esc_type_is_reference(value->type) ? primitive(t, ESC_K_NIL) : value);
    }
    esc_path_advance(t, jumps ? bc->target : t->pc + 2);
}

static esc_ins *test_condition(esc_translator *t, const esc_bytecode *bc) {
    if (bc->op >= BC_ISTC) return esc_truth(t, esc_slot_read(t, bc->d));
    esc_arg left = esc_slot_read(t, bc->a);
    if (bc->op <= BC_ISGT) return esc_order(t, left, esc_slot_read(t, bc->d), bc->op >= BC_ISLE);
    return esc_equal(t, left, operand_by_form(t, (int)(bc->op - BC_ISEQV) / 2, bc->d));
}

static esc_arg arithmetic(esc_translator *t, const esc_bytecode *bc) {
    static const char symbols[] = "+-*/%";
    int index = (int)(bc->op - BC_ADDVN), form = index / 5;
    esc_arg variable = esc_slot_read(t, bc->b),
            other = form >= 2 ? esc_slot_read(t, bc->c) : literal(t, esc_proto_of(t)->numbers[bc->c]);
    if (bc->op == BC_POW) return esc_arithmetic(t, '^', variable, other);
    return form == 1 ? esc_arithmetic(t, symbols[index % 5], other, variable)
                     : esc_arithmetic(t, symbols[index % 5], variable, other);
}

static esc_arg bit_operator(esc_translator *t, const esc_bytecode *bc) {
    static const char *const names[] = {"bit.bnot",   "bit.band",   "bit.bor",    "bit.bxor",
                                        "bit.lshift", "bit.rshift", "bit.arshift"};
    esc_args args = bc->op == BC_BNOT ? ESC_ARGS(t, esc_slot_read(t, bc->d))
                                      : ESC_ARGS(t, esc_slot_read(t, bc->b), esc_slot_read(t, bc->c));
    return esc_call_intrinsic(t, names[bc->op - BC_BNOT], args).at[0];
}

static esc_arg negate(esc_translator *t, esc_arg value) {
    if (esc_number(t, value, "'-'")->type->kind == ESC_T_INTEGER) return esc_arithmetic(t, '-', number(t, 0), value);
    return esc_operand_of(t, esc_emit_op(&t->b, ESC_OP_FNEG, value->words[0], NULL));
}

static esc_arg length(esc_translator *t, esc_arg value) {
    lua_State *lua = esc_lua(t->program);
    if (esc_plain(t, value)->type->kind == ESC_T_ARRAY) {
        esc_check_null(t, value, "taking the length of");
        return esc_operand_of(t, ESC_EMIT(&t->b, ESC_OP_LENGTH, t->program->scalars[ESC_I64], value->words[0]));
    }
    if (value->type->kind == ESC_T_NIL) esc_trap(t, "nil reference: taking the length of nil", 0, NULL);
    if (esc_is_text(value->type)) return esc_string_length(t, value);
    if (!esc_operand_to_lua(t, value) || !lua_istable(lua, -1))
        esc_refuse(t, "# needs an array, not %s: a collection has :count()", esc_describe(t, value));
    size_t count = lua_objlen(lua, -1);
    lua_pop(lua, 1);
    return number(t, (double)count);
}

/* .NET removes fewer boxes once they are in variables: see vm/opt/mimic/boxes.c. */
static esc_arg count_read(esc_arg value) {
    const esc_ins *object = value->name && value->type && esc_type_is_reference(value->type) ? value->words[0] : NULL;
    if (object && object->op == ESC_OP_NEW && object->site) object->site->variable_reads++;
    return value;
}

static esc_arg global(esc_translator *t, const char *name) {
    lua_State *lua = esc_lua(t->program);
    esc_declared_push_helper(t->program, "index");
    esc_declared_push(t->program, esc_body_of(t->function->closure->lambda)->script);
    lua_getfenv(lua, -1);
    lua_remove(lua, -2);
    lua_pushstring(lua, name);
    if (lua_pcall(lua, 2, 1, 0) != 0 || lua_isnil(lua, -1))
        esc_refuse(t, "'%s' is not defined: check its spelling, and declare a local before the code that uses it",
                   name);
    if (!lua_isfunction(lua, -1) && !lua_istable(lua, -1)) {
        esc_declared_push(t->program, esc_body_of(t->function->closure->lambda)->script);
        lua_getfenv(lua, -1);
        lua_remove(lua, -2);
        lua_pushstring(lua, name);
        esc_watch(t, name);
    }
    return esc_operand_from_lua(t, name);
}

static void refuse_last_nil(esc_translator *t, int line) {
    lua_State *lua = esc_lua(t->program);
    esc_declared_push_helper(t->program, "ends_in_nil");
    lua_pushstring(lua, esc_body_of(t->function->closure->lambda)->source);
    lua_pushinteger(lua, line);
    if (lua_pcall(lua, 2, 1, 0) == 0 && lua_toboolean(lua, -1))
        esc_refuse(t, "LuaJIT drops a nil at the end of an array literal: write vm.zero(T) for that element");
    lua_pop(lua, 1);
}

/* A table constructor is allowed only as the argument of a type, or as the parameters of vm.func. */
static esc_arg table(esc_translator *t, const esc_bytecode *bc) {
    esc_proto *proto = esc_proto_of(t);
    int callee_slot = bc->a - proto->call_gap;
    esc_arg callee = callee_slot >= 0 && !esc_proto_local(proto, callee_slot, t->pc) ? t->slots[callee_slot] : NULL;
    if (!callee || !callee->type || !esc_bits_has(proto->live[t->pc], (uint32_t)callee_slot))
        esc_refuse(t, "%s", esc_no_tables);
    esc_check_takes_table(t, callee);
    const esc_type *made_type = esc_as_type(t, callee);
    if (bc->op == BC_TDUP && made_type && made_type->kind == ESC_T_ARRAY) refuse_last_nil(t, bc->line);
    esc_arg made = esc_with_syntax(t, NULL, (esc_syntax){ESC_TABLE});
    const esc_constant *template = bc->op == BC_TDUP ? &proto->objects[bc->d] : &(esc_constant){0};
    for (uint32_t i = 0; i < template->length; i += 2)
        made = esc_table_with(t, made, constant(t, &template->entries[i]), constant(t, &template->entries[i + 1]));
    return made;
}

static esc_arg key_of(esc_translator *t, const esc_bytecode *bc, int form) {
    return form == 0 ? esc_slot_read(t, bc->c) : form == 1 ? object(t, bc->c) : literal(t, bc->c);
}

static esc_arg get(esc_translator *t, const esc_bytecode *bc) {
    esc_arg base = esc_slot_read(t, bc->b), key = esc_plain(t, key_of(t, bc, (int)(bc->op - BC_TGETV)));
    const char *name = esc_declared_text(t->program, key->type);
    if (bc->op == BC_TGETV) base = esc_struct_current(t, base); /* computing the key may have changed it */
    return name ? esc_member(t, base, name, esc_bytecode_fetches_method(esc_proto_of(t), t->pc))
                : esc_index(t, base, key);
}

/* A loop's variable is a copy of a struct, so setting a field of it does nothing unless the body goes on to read it. */
static void check_write_is_seen(esc_translator *t, esc_arg base) {
    esc_proto *proto = esc_proto_of(t);
    if (base->home != ESC_IN_SLOT || esc_bits_has(proto->live[t->pc + 1], (uint32_t)base->slot)) return;
    for (uint32_t i = 0; i < proto->each.count; i++) {
        esc_each_loop loop = proto->each.at[i];
        if (t->pc >= loop.body && t->pc < loop.test && proto->code[loop.test].a == base->slot &&
            !esc_loop_is_using(t, loop))
            esc_refuse(t,
                       "'%s' is a copy of an element, so this write would be lost: loop over the indices, and set "
                       "array[i].field",
                       esc_proto_local(proto, base->slot, t->pc)->name);
    }
}

static void set(esc_translator *t, const esc_bytecode *bc) {
    esc_arg base = esc_slot_read(t, bc->b), key = key_of(t, bc, (int)(bc->op - BC_TSETV)),
            value = esc_slot_read(t, bc->a);
    check_write_is_seen(t, base);
    if (esc_syntax_of(base)->form == ESC_TABLE)
        t->slots[bc->b] = esc_table_with(t, base, key, value);
    else
        esc_assign(t, base, key, value);
}

/* A call that ends a constructor gives one element. Its position is in the low bits of a constant. */
static void set_last(esc_translator *t, const esc_bytecode *bc) {
    esc_arg position = number(t, esc_proto_of(t)->numbers[bc->d] - 0x1p52);
    t->slots[bc->a - 1] = esc_table_with(t, t->slots[bc->a - 1], position, esc_arg_at(t, esc_walk_of(t)->multiple, 0));
}

static esc_args gather(esc_translator *t, int first, int count, bool with_multiple) {
    esc_args values = {0};
    for (int i = 0; i < count; i++) ESC_PUSH(t->scratch, values, esc_slot_read(t, first + i));
    for (uint32_t i = 0; with_multiple && i < esc_walk_of(t)->multiple.count; i++)
        ESC_PUSH(t->scratch, values, esc_walk_of(t)->multiple.at[i]);
    return values;
}

static esc_args call(esc_translator *t, const esc_bytecode *bc) {
    bool is_open = bc->op == BC_CALLM || bc->op == BC_CALLMT;
    esc_args args = gather(t, bc->a + esc_proto_of(t)->call_gap, bc->c - !is_open, is_open);
    args = esc_check_arguments(t, t->slots[bc->a], args, MIN(args.count, (uint32_t)(is_open ? bc->c + 1 : bc->c - 1)));
    return esc_call_value(t, t->slots[bc->a], args);
}

/* The value of an instruction that only sets slot A. */
static esc_arg value_of(esc_translator *t, const esc_bytecode *bc) {
    esc_proto *proto = esc_proto_of(t);
    if (bc->op >= BC_ADDVN && bc->op <= BC_POW) return arithmetic(t, bc);
    if (bc->op >= BC_BNOT && bc->op <= BC_BSAR) return bit_operator(t, bc);
    switch (bc->op) {
    case BC_MOV: return count_read(esc_slot_read(t, bc->d));
    case BC_NOT: return esc_operand_of(t, esc_emit_op(&t->b, ESC_OP_NOT, esc_truth(t, esc_slot_read(t, bc->d)), NULL));
    case BC_UNM: return negate(t, esc_slot_read(t, bc->d));
    case BC_LEN: return length(t, esc_slot_read(t, bc->d));
    case BC_KSTR:
    case BC_KCDATA: return object(t, bc->d);
    case BC_KSHORT: return literal(t, (int16_t)bc->d);
    case BC_KNUM: return literal(t, proto->numbers[bc->d]);
    case BC_KPRI: return primitive(t, bc->d);
    case BC_UGET: return esc_upvalue_read(t, bc->d);
    case BC_FNEW: esc_cell_open_own(t, bc->a); return esc_make_closure(t, proto->objects[bc->d].proto, bc->a);
    case BC_TNEW:
    case BC_TDUP: return table(t, bc);
    case BC_GGET: return global(t, proto->objects[bc->d].text);
    case BC_TGETV:
    case BC_TGETS:
    case BC_TGETB: return get(t, bc);
    case BC_CAT: return esc_string_join(t, gather(t, bc->b, bc->c - bc->b + 1, false));
    case BC_GSET:
        esc_refuse(t, "'%s' is a global, which VM code cannot set: declare it local, or keep it in vm.statics",
                   proto->objects[bc->d].text);
    default:
        esc_refuse(t, "this LuaJIT has an opcode (%d) that Escapement does not know: use LuaJIT 2.1",
                   bc->op == BC_UNKNOWN ? bc->d : (int)bc->op);
    }
}

static bool ends_block(esc_translator *t, const esc_bytecode *bc) {
    switch (bc->op) {
    case BC_JMP: esc_path_advance(t, bc->target); break;
    case BC_FORI:
    case BC_FORL: esc_translate_for(t); break;
    case BC_ITERC: esc_translate_each(t); break;
    case BC_CALLT:
    case BC_CALLMT: esc_path_return(t, call(t, bc)); break;
    case BC_RETM: esc_path_return(t, gather(t, bc->a, bc->d, true)); break;
    case BC_RET:
    case BC_RET0:
    case BC_RET1: esc_path_return(t, gather(t, bc->a, bc->d - 1, false)); break;
    default:
        if (!esc_opcode_is_test(bc->op)) return false;
        esc_path_fork(t, test_condition(t, bc), test_side);
    }
    return true;
}

bool esc_translate_instruction(esc_translator *t) {
    const esc_bytecode *bc = &esc_proto_of(t)->code[t->pc];
    /* An ITERC has the line of the loop's end, and its ITERL that of the `for`. */
    esc_at_line(t, bc->op == BC_ITERC ? bc[1].line : bc->line);
    if (ends_block(t, bc)) return false;
    switch (bc->op) {
    case BC_LOOP: break;
    case BC_KNIL:
        for (int slot = bc->a; slot <= bc->d; slot++) esc_slot_write(t, slot, primitive(t, ESC_K_NIL));
        break;
    case BC_USETV:
    case BC_USETS:
    case BC_USETN:
    case BC_USETP: esc_upvalue_write(t, bc->a, operand_by_form(t, (int)(bc->op - BC_USETV), bc->d)); break;
    case BC_TSETV:
    case BC_TSETS:
    case BC_TSETB: set(t, bc); break;
    case BC_TSETM: set_last(t, bc); break;
    case BC_CALL:
    case BC_CALLM:
        esc_walk_of(t)->multiple = call(t, bc);
        for (int i = 0; i < bc->b - 1; i++) t->slots[bc->a + i] = esc_arg_at(t, esc_walk_of(t)->multiple, (uint32_t)i);
        break;
    default: esc_slot_write(t, bc->a, value_of(t, bc));
    }
    return esc_path_advance(t, t->pc + 1);
}
