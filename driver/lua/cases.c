/* driver/lua/cases.c: a case's program is its lua_State. Its handle refers, in the registry, to one of the
 * combinations that cases.lua lists: { case, p, labels, names }. */
#include "driver/lua/cases.h"

#include "driver/lua/java.h"
#include "driver/lua/options.h"
#include "driver/lua/values.h"
#include "vm/from_lua.h"

#include <lauxlib.h>

/* Leaves the combination and its case below the field. */
static void push_case_field(const esc_case *subject, const char *field) {
    lua_rawgeti(subject->program, LUA_REGISTRYINDEX, subject->handle);
    lua_getfield(subject->program, -1, "case");
    lua_getfield(subject->program, -1, field);
}

/* Copies the list of strings at the top of the stack, and pops it. */
static esc_words pop_words(lua_State *lua, esc_arena *memory) {
    esc_words words = {0};
    for (int i = 1; i <= (int)lua_objlen(lua, -1); i++) {
        lua_rawgeti(lua, -1, i);
        ESC_PUSH(memory, words, esc_arena_format(memory, "%s", lua_tostring(lua, -1)));
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    return words;
}

/* Leaves values on the stack. */
static esc_status translate(const esc_case *subject, esc_vm *vm, esc_case_code *code, esc_error *err) {
    lua_State *lua = subject->program;
    push_case_field(subject, "setup");
    int setup = lua_gettop(lua), run = setup + 1, p = setup + 2, nil = setup + 3;
    lua_getfield(lua, setup - 1, "run");
    lua_getfield(lua, setup - 2, "p");
    lua_pushnil(lua);
    esc_status status = esc_value_from_lua(vm, lua, p, &code->p, err);
    if (status != ESC_OK) return status;

    const esc_type *args[] = {NULL, esc_value_type(code->p)};
    esc_vm_infer_lua(vm, lua, setup, run, args[1]);
    status = esc_vm_prepare_lua(vm, lua, setup, &args[1], 1, &code->setup, err);
    if (status != ESC_OK) return status;
    args[0] = esc_function_result(vm, code->setup, 0);
    status = esc_vm_prepare_lua(vm, lua, run, args, 2, &code->run, err);
    if (status != ESC_OK) return status;
    const esc_type *result = esc_function_result(vm, code->run, 0);
    if (esc_type_is_number_or_nil(result)) return esc_value_from_lua(vm, lua, nil, &code->no_state, err);

    lua_Debug info;
    lua_pushvalue(lua, run);
    lua_getinfo(lua, ">S", &info);
    return esc_fail(err, ESC_E_INPUT,
                    "%s:%d: `run` returns %s; return a number or nothing, and keep an object alive in vm.statics",
                    info.source[0] == '@' ? info.source + 1 : info.short_src, info.linedefined, esc_type_name(result));
}

static esc_status prepare(const esc_case *subject, esc_vm *vm, esc_case_code *code, esc_error *err) {
    int top = lua_gettop(subject->program);
    esc_status status = esc_vm_attach_lua(vm, subject->program, err);
    if (status == ESC_OK) status = translate(subject, vm, code, err);
    lua_settop(subject->program, top);
    return status;
}

static void detach(const esc_case *subject, esc_vm *vm) { esc_vm_detach_lua(vm, subject->program); }

static esc_words warnings(const esc_case *subject, esc_arena *memory) {
    esc_lua_push_member(subject->program, "escapement.front", "warnings");
    return pop_words(subject->program, memory);
}

static esc_status judge(const esc_case *subject, const char *result, esc_judgement *out, esc_arena *memory,
                        esc_error *err) {
    lua_State *lua = subject->program;
    push_case_field(subject, "expect");
    bool expects_nothing = lua_isnil(lua, -1);
    lua_pop(lua, 3);
    if (expects_nothing) return ESC_OK;
    esc_lua_push_member(lua, "escapement.cases", "misses");
    lua_rawgeti(lua, LUA_REGISTRYINDEX, subject->handle);
    esc_lua_push_result(lua, result);
    if (esc_lua_call(lua, 2, 3, err) != ESC_OK) return ESC_E_INPUT;
    out->needs_pauses = lua_toboolean(lua, -2);
    out->needs_growth = lua_toboolean(lua, -1);
    lua_pop(lua, 2);
    out->misses = pop_words(lua, memory);
    return ESC_OK;
}

static void release(const esc_case *subject) { luaL_unref(subject->program, LUA_REGISTRYINDEX, subject->handle); }

static const esc_case_language lua_language = {prepare, detach, warnings, judge, release};

/* ---- From a script's list to rows ---- */

/* Of the combination at the top of the stack, which keeps the labels' strings alive. */
static esc_params read_params(lua_State *lua, esc_arena *memory) {
    esc_params params = {0};
    lua_getfield(lua, -1, "names");
    esc_words names = pop_words(lua, memory);
    lua_getfield(lua, -1, "labels");
    for (size_t i = 0; i < names.count; i++) {
        lua_rawgeti(lua, -1, (int)i + 1);
        esc_scalar label = lua_isboolean(lua, -1) ? esc_scalar_bool(lua_toboolean(lua, -1))
                           : lua_type(lua, -1) == LUA_TNUMBER
                               ? (esc_scalar){ESC_SCALAR_NUMBER, .number = lua_tonumber(lua, -1)}
                               : (esc_scalar){ESC_SCALAR_TEXT, .text = lua_tostring(lua, -1)};
        const char *name = esc_scalar_text((esc_scalar){ESC_SCALAR_TEXT, .text = names.at[i]}, memory);
        ESC_PUSH(memory, params, (esc_param){name, label});
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    return params;
}

/* { name = { text, ... } } */
static void push_overrides(lua_State *lua, esc_overrides overrides) {
    lua_newtable(lua);
    for (size_t i = 0; i < overrides.count; i++) {
        lua_newtable(lua);
        for (size_t j = 0; j < overrides.at[i].values.count; j++) {
            lua_pushstring(lua, overrides.at[i].values.at[j]);
            lua_rawseti(lua, -2, (int)j + 1);
        }
        lua_setfield(lua, -2, overrides.at[i].name);
    }
}

/* Leaves values on the stack. */
static esc_status add_case(esc_matrix *matrix, lua_State *lua, int case_index, esc_error *err) {
    lua_getfield(lua, case_index, "name");
    lua_getfield(lua, case_index, "place");
    const char *name = lua_tostring(lua, -2), *place = lua_tostring(lua, -1);
    lua_getfield(lua, case_index, "java");
    if (lua_isuserdata(lua, -1)) return esc_java_add_cases(matrix, lua_touserdata(lua, -1), name, err);
    bool is_chosen;
    esc_status status = esc_matrix_meet(matrix, name, place, &is_chosen, err);
    if (status != ESC_OK || !is_chosen) return status;

    /* A flag wins over the case's own `options`. Those hold no strings or lists, so nothing is borrowed from them. */
    esc_options options = *matrix->options, own = esc_options_default();
    esc_error cause;
    lua_getfield(lua, case_index, "options");
    status = esc_options_read_table(&own, ESC_FOR_CASE, lua, lua_gettop(lua), &cause);
    esc_options_inherit(&options, &own);
    esc_options_release(&own);
    if (status != ESC_OK) return esc_fail(err, ESC_E_INPUT, "%s: %s", place, cause.message);

    esc_lua_push_member(lua, "escapement.cases", "combinations");
    lua_pushvalue(lua, case_index);
    push_overrides(lua, options.choices.params);
    status = esc_lua_call(lua, 2, 1, err);
    for (int i = 1; status == ESC_OK && i <= (int)lua_objlen(lua, -1); i++) {
        lua_rawgeti(lua, -1, i);
        esc_params params = read_params(lua, &matrix->memory);
        status = esc_matrix_add(matrix, (esc_case){&lua_language, lua, luaL_ref(lua, LUA_REGISTRYINDEX), name, params},
                                &options, err);
    }
    return status;
}

esc_status esc_lua_add_cases(esc_matrix *matrix, lua_State *lua, esc_error *err) {
    int list = lua_gettop(lua);
    esc_status status = ESC_OK;
    for (int i = 1; status == ESC_OK && i <= (int)lua_objlen(lua, list); i++) {
        lua_rawgeti(lua, list, i);
        status = add_case(matrix, lua, list + 1, err);
        lua_settop(lua, list);
    }
    return status;
}
