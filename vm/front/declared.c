/* vm/front/declared.c: Lua values as types and constants. Each is read once, and anchored for the runtime's life.
 * The Lua side of a declaration is in language.lua. */
#include "vm/front/front.h"

#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>

enum { LUA_TYPE_CDATA = 10 };

static void push_anchors(esc_vm *vm) { lua_rawgeti(vm->program->lua, LUA_REGISTRYINDEX, vm->program->anchors); }

void esc_declared_push(esc_vm *vm, const esc_type *type) {
    lua_checkstack(vm->program->lua, LUA_MINSTACK);
    push_anchors(vm);
    lua_rawgeti(vm->program->lua, -1, type->anchor);
    lua_remove(vm->program->lua, -2);
}

void esc_declared_push_helper(esc_vm *vm, const char *name) {
    lua_State *lua = vm->program->lua;
    lua_checkstack(lua, LUA_MINSTACK);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, vm->program->helpers);
    lua_getfield(lua, -1, name);
    lua_remove(lua, -2);
}

bool esc_declared_call_at(esc_vm *vm, const esc_function *function, int line, int count) {
    lua_State *lua = vm->program->lua;
    esc_declared_push_helper(vm, "call_at");
    lua_insert(lua, -count - 2);
    lua_pushfstring(lua, "%s:%d", function->file, line);
    lua_insert(lua, -count - 2);
    return lua_pcall(lua, count + 2, 1, 0) == 0;
}

void esc_declared_warn(esc_vm *vm, const esc_function *function, int line, const char *message) {
    esc_declared_push_helper(vm, "warn");
    lua_pushstring(vm->program->lua, message);
    esc_declared_call_at(vm, function, line, 1);
    lua_pop(vm->program->lua, 1);
}

/* Pushes helpers[table][value on top]. */
static void push_listed(esc_vm *vm, const char *table) {
    esc_declared_push_helper(vm, table);
    lua_pushvalue(vm->program->lua, -2);
    lua_rawget(vm->program->lua, -2);
    lua_remove(vm->program->lua, -2);
}

/* Pushes helper(value on top). */
static void push_applied(esc_vm *vm, const char *helper) {
    esc_declared_push_helper(vm, helper);
    lua_pushvalue(vm->program->lua, -2);
    if (lua_pcall(vm->program->lua, 1, 1, 0) == 0) return;
    lua_pop(vm->program->lua, 1);
    lua_pushnil(vm->program->lua);
}

static const char *pop_text(esc_vm *vm) {
    const char *text = lua_tostring(vm->program->lua, -1);
    if (text) text = esc_arena_format(&vm->arena, "%s", text);
    lua_pop(vm->program->lua, 1);
    return text;
}

static bool pop_flag(esc_vm *vm) {
    bool flag = lua_toboolean(vm->program->lua, -1);
    lua_pop(vm->program->lua, 1);
    return flag;
}

static const char *text_field(esc_vm *vm, const char *key) {
    lua_getfield(vm->program->lua, -1, key);
    return pop_text(vm);
}

static esc_type *type_field(esc_vm *vm, const char *key) {
    lua_getfield(vm->program->lua, -1, key);
    return esc_declared_type(vm);
}

/* The type that is anchored under the value on top of the stack. */
static esc_type *known(esc_vm *vm) {
    lua_State *lua = vm->program->lua;
    lua_checkstack(lua, LUA_MINSTACK);
    push_anchors(vm);
    lua_pushvalue(lua, -2);
    lua_rawget(lua, -2);
    esc_type *type = lua_touserdata(lua, -1);
    lua_pop(lua, 2);
    return type;
}

static void anchor(esc_vm *vm, esc_type *type) {
    lua_State *lua = vm->program->lua;
    push_anchors(vm);
    lua_pushvalue(lua, -2);
    type->anchor = ++vm->program->anchor_count;
    lua_rawseti(lua, -2, type->anchor);
    lua_pushvalue(lua, -2);
    lua_pushlightuserdata(lua, type);
    lua_rawset(lua, -3);
    lua_pop(lua, 1);
}

static esc_type *new_declared(esc_vm *vm) {
    static const struct {
        const char *name;
        esc_type_kind kind;
    } kinds[] = {{"class", ESC_T_CLASS}, {"struct", ESC_T_STRUCT},   {"array", ESC_T_ARRAY},
                 {"func", ESC_T_FUNC},   {"statics", ESC_T_STATICS}, {"interface", ESC_T_INTERFACE}};
    const char *kind = text_field(vm, "kind"), *name = text_field(vm, "name");
    for (size_t i = 0; i < ESC_COUNT(kinds); i++)
        if (strcmp(kinds[i].name, kind) == 0) return esc_type_new(vm, kinds[i].kind, name);
    for (size_t i = 0; i < ESC_COUNT(vm->scalars); i++)
        if (strcmp(vm->scalars[i]->name, name) == 0) return vm->scalars[i];
    return NULL; /* a closure's type, from another runtime */
}

/* A declaration is the key of its type, so that the table itself is free to be the key of a constant. */
esc_type *esc_declared_type(esc_vm *vm) {
    lua_State *lua = vm->program->lua;
    push_applied(vm, "declaration");
    esc_type *type = lua_isnil(lua, -1) ? NULL : known(vm);
    if (!type && !lua_isnil(lua, -1) && (type = new_declared(vm))) {
        anchor(vm, type);
        push_anchors(vm);
        lua_pushvalue(lua, -3);
        lua_rawseti(lua, -2, type->anchor);
        lua_pop(lua, 1);
        if (type->kind == ESC_T_STRUCT) esc_declared_complete(vm, type);
    }
    lua_pop(lua, 2);
    return type;
}

void esc_declared_push_type(esc_vm *vm, esc_type *type) {
    lua_State *lua = vm->program->lua;
    if (type->kind == ESC_T_SELF) type = type->inner;
    if (type->is_long) type = vm->scalars[ESC_I64];
    if (type->kind != ESC_T_CLOSURE && type->kind != ESC_T_CONSTANT && type->anchor) {
        esc_declared_push(vm, type);
        return;
    }
    push_anchors(vm);
    lua_pushlightuserdata(lua, type);
    lua_rawget(lua, -2);
    if (lua_isnil(lua, -1)) {
        lua_pop(lua, 1);
        esc_declared_push_helper(vm, "declare");
        lua_pushstring(lua, type->kind == ESC_T_CLOSURE ? "closure" : "constant");
        lua_pushstring(lua, type->name);
        lua_call(lua, 2, 1);
        lua_pushlightuserdata(lua, type);
        lua_pushvalue(lua, -2);
        lua_rawset(lua, -4);
        lua_getmetatable(lua, -1);
        lua_pushlightuserdata(lua, type);
        lua_rawset(lua, -4);
    }
    lua_remove(lua, -2);
}

/* Calls `read` with each item of the list under `key` on top of the stack. */
static void each_item(esc_vm *vm, const char *key, void (*read)(esc_vm *, void *), void *into) {
    lua_State *lua = vm->program->lua;
    lua_getfield(lua, -1, key);
    for (int i = 1; lua_istable(lua, -1) && i <= (int)lua_objlen(lua, -1); i++) {
        lua_rawgeti(lua, -1, i);
        read(vm, into);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

static esc_type *or_nil(esc_vm *vm, esc_type *type) { return type ? type : vm->nil; }

static void read_field(esc_vm *vm, void *owner) {
    esc_type *type = or_nil(vm, type_field(vm, "type"));
    esc_type_add_field(vm, owner, text_field(vm, "name"), type);
}

static void read_param(esc_vm *vm, void *into) {
    esc_selector *selector = into;
    lua_pushvalue(vm->program->lua, -1);
    esc_type *type = or_nil(vm, esc_declared_type(vm));
    ESC_PUSH(&vm->arena, selector->params, type);
}

static void read_selector(esc_vm *vm, void *into) {
    esc_type *owner = into;
    esc_selector selector = {owner->kind == ESC_T_FUNC ? "call" : text_field(vm, "name"), owner};
    selector.result = or_nil(vm, type_field(vm, "result"));
    selector.by_class = ESC_NEW(&vm->arena, esc_function *, ESC_MAX_SHAPES);
    each_item(vm, "params", read_param, &selector);
    ESC_PUSH(&vm->arena, owner->selectors, selector);
}

void esc_declared_complete(esc_vm *vm, esc_type *type) {
    if (type->laid_out || !type->anchor || type->kind == ESC_T_CONSTANT || type->kind == ESC_T_CLOSURE) return;
    lua_State *lua = vm->program->lua;
    esc_declared_push(vm, type);
    lua_getmetatable(lua, -1);
    lua_getfield(lua, -1, "read_by");
    push_anchors(vm);
    lua_pushboolean(lua, true);
    lua_rawset(lua, -3);
    lua_pop(lua, 1);
    each_item(vm, "fields", read_field, type);
    each_item(vm, "methods", read_selector, type);
    if (type->kind == ESC_T_FUNC) read_selector(vm, type);
    lua_getfield(lua, -1, "is_enumerator");
    type->is_enumerator = pop_flag(vm);
    if (type->kind == ESC_T_ARRAY)
        esc_type_wrap(vm, type, "element", or_nil(vm, type_field(vm, "element")));
    else if (type->kind == ESC_T_STRUCT || type->kind == ESC_T_CLASS || type->kind == ESC_T_STATICS)
        esc_type_lay_out(vm, type);
    type->laid_out = true;
    lua_getfield(lua, -1, "initialise");
    esc_type *initialiser = esc_declared_value(vm, "the initialiser of statics", &(esc_word){0});
    if (initialiser->kind == ESC_T_CLOSURE && initialiser->lambda->proto)
        type->initialiser = esc_program_initialiser(vm, initialiser, type);
    lua_pop(lua, 2);
}

esc_type *esc_declared_closure(esc_vm *vm, esc_proto *proto, esc_type *script, const char *source, const char *name) {
    lua_State *lua = vm->program->lua;
    int line = proto ? proto->line : 0;
    esc_declared_push_helper(vm, "function_name");
    lua_pushstring(lua, source);
    lua_pushinteger(lua, line);
    bool is_read = lua_pcall(lua, 2, 1, 0) == 0;
    const char *written = pop_text(vm);
    if (is_read && written && !(name && strchr(name, ':'))) name = written;
    name = name ? esc_arena_format(&vm->arena, "%s", name) : esc_arena_format(&vm->arena, "function at line %d", line);
    esc_type *type = esc_type_new(vm, ESC_T_CLOSURE, esc_arena_format(&vm->arena, "closure of %s", name));
    type->lambda = ESC_NEW(&vm->arena, esc_lambda, 1);
    *type->lambda = (esc_lambda){proto, .script = script ? script : type, .source = source, .name = name};
    type->lambda->captures = ESC_NEW(&vm->arena, esc_capture, proto ? proto->upvalues.count : 0);
    return type;
}

static int append_dump(lua_State *lua, const void *bytes, size_t count, void *stream) {
    (void)lua;
    return fwrite(bytes, 1, count, stream) != count;
}

static esc_type *new_script_function(esc_vm *vm, const char *source, const char *name) {
    char *dump = NULL;
    size_t dump_bytes = 0;
    FILE *stream = esc_checked(open_memstream(&dump, &dump_bytes));
    lua_dump(vm->program->lua, append_dump, stream);
    fclose(stream);
    const char *refusal;
    esc_proto *proto = esc_proto_read(&vm->arena, dump, dump_bytes, &refusal);
    free(dump);

    esc_type *type = esc_declared_closure(vm, proto, NULL, esc_arena_format(&vm->arena, "%s", source), name);
    type->lambda->refusal = refusal;
    for (uint32_t i = 0; proto && i < proto->upvalues.count; i++) type->lambda->captures[i].upvalue = (int)i + 1;
    push_listed(vm, "marks");
    const char *mark = pop_text(vm);
    if (mark)
        type->lambda->mark = *mark == 'i' ? ESC_INLINE_ALWAYS : *mark == 'n' ? ESC_INLINE_NEVER : ESC_INLINE_SLOW_PATH;
    esc_type_lay_out(vm, type);
    return type;
}

static esc_type *new_constant(esc_vm *vm, const char *name) {
    lua_State *lua = vm->program->lua;
    const char *intrinsic = NULL;
    if (lua_isfunction(lua, -1)) {
        lua_Debug info;
        lua_pushvalue(lua, -1);
        lua_getinfo(lua, ">S", &info);
        push_listed(vm, "intrinsics");
        intrinsic = pop_text(vm);
        push_listed(vm, "generics");
        bool is_generic = pop_flag(vm);
        push_listed(vm, "body_only");
        if (!pop_flag(vm) && !is_generic && !intrinsic && info.linedefined >= 0)
            return new_script_function(vm, info.source, name);
    }
    push_applied(vm, "declaration");
    esc_type *type = esc_type_new(vm, ESC_T_CONSTANT, pop_flag(vm) ? "type" : luaL_typename(lua, -1));
    type->intrinsic = intrinsic;
    return type;
}

static esc_type *number_value(esc_vm *vm, double number, esc_word *word) {
    bool is_integer = number == floor(number) && fabs(number) < 0x1p53 && !(number == 0 && signbit(number));
    *word = is_integer ? (esc_word){.i = (int64_t)number} : (esc_word){.f = number};
    return vm->scalars[is_integer ? ESC_I64 : ESC_F64];
}

static esc_type *value_on_top(esc_vm *vm, const char *name, esc_word *word) {
    lua_State *lua = vm->program->lua;
    switch (lua_type(lua, -1)) {
    case LUA_TNIL: return vm->nil;
    case LUA_TBOOLEAN: word->i = lua_toboolean(lua, -1); return vm->scalars[ESC_BOOL];
    case LUA_TNUMBER: return number_value(vm, lua_tonumber(lua, -1), word);
    case LUA_TYPE_CDATA:
        push_applied(vm, "is_integer_cdata");
        if (!pop_flag(vm)) break;
        memcpy(word, lua_topointer(lua, -1), sizeof *word);
        return vm->program->long_integer;
    case LUA_TTABLE: {
        lua_pushvalue(lua, -1);
        esc_type *declared = esc_declared_type(vm);
        if (declared && declared->kind == ESC_T_STATICS) return declared;
        break;
    }
    default: break;
    }
    esc_type *type = known(vm);
    if (!type) anchor(vm, type = new_constant(vm, name));
    return type;
}

esc_type *esc_declared_value(esc_vm *vm, const char *name, esc_word *word) {
    esc_type *type = value_on_top(vm, name, word);
    lua_pop(vm->program->lua, 1);
    return type;
}

bool esc_declared_is_generic(esc_vm *vm, const esc_type *type) {
    esc_declared_push(vm, type);
    push_listed(vm, "generics");
    lua_remove(vm->program->lua, -2);
    return pop_flag(vm);
}

const char *esc_declared_text(esc_vm *vm, const esc_type *type) {
    if (!type || type->kind != ESC_T_CONSTANT) return NULL;
    esc_declared_push(vm, type);
    const char *text = lua_tostring(vm->program->lua, -1); /* the anchor keeps it */
    lua_pop(vm->program->lua, 1);
    return text;
}

static bool has_method_table(const esc_type *type) {
    return type->kind == ESC_T_CLASS || type->kind == ESC_T_STRUCT || type->kind == ESC_T_ARRAY;
}

esc_type *esc_declared_method(esc_vm *vm, esc_type *type, const char *name) {
    if (type->kind == ESC_T_BOX) type = type->inner;
    if (!has_method_table(type)) return NULL;
    lua_State *lua = vm->program->lua;
    char full_name[512];
    snprintf(full_name, sizeof full_name, "%s:%s", type->name, name);
    esc_declared_push(vm, type);
    lua_pushstring(lua, name);
    lua_rawget(lua, -2);
    lua_remove(lua, -2);
    esc_type *method = esc_declared_value(vm, full_name, &(esc_word){0});
    return method->kind == ESC_T_CLOSURE ? method : NULL;
}

static int by_name(const void *a, const void *b) { return strcmp(*(const char *const *)a, *(const char *const *)b); }

const char *esc_declared_members(esc_vm *vm, esc_type *type) {
    enum { MOST_SHOWN = 24 };
    lua_State *lua = vm->program->lua;
    ESC_LIST(const char *) names = {0};
    for (uint32_t i = 0; type->kind != ESC_T_ARRAY && i < type->fields.count; i++)
        ESC_PUSH(&vm->arena, names, type->fields.at[i].name);
    for (uint32_t i = 0; i < type->selectors.count; i++) ESC_PUSH(&vm->arena, names, type->selectors.at[i].name);
    if (has_method_table(type)) {
        esc_declared_push(vm, type);
        for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
            if (lua_type(lua, -2) == LUA_TSTRING)
                ESC_PUSH(&vm->arena, names, esc_arena_format(&vm->arena, "%s", lua_tostring(lua, -2)));
        lua_pop(lua, 1);
    }
    if (names.count == 0) return "none";
    qsort(names.at, names.count, sizeof(const char *), by_name);
    const char *text = names.at[0];
    for (uint32_t i = 1; i < names.count && i <= MOST_SHOWN; i++)
        text = esc_arena_format(&vm->arena, "%s, %s", text, i == MOST_SHOWN ? "..." : names.at[i]);
    return text;
}

esc_status esc_program_open(esc_vm *vm, lua_State *lua, esc_error *err) {
    lua_checkstack(lua, LUA_MINSTACK);
    lua_getfield(lua, LUA_REGISTRYINDEX, "_LOADED");
    lua_getfield(lua, -1, "escapement.front");
    bool is_loaded = lua_istable(lua, -1);
    if (is_loaded) {
        vm->program = ESC_NEW(&vm->arena, esc_program, 1);
        vm->program->lua = lua;
        vm->program->long_integer = esc_type_new(vm, ESC_T_INTEGER, "i64");
        vm->program->long_integer->storage = ESC_I64;
        vm->program->long_integer->is_long = true;
        vm->program->helpers = luaL_ref(lua, LUA_REGISTRYINDEX);
        lua_newtable(lua);
        vm->program->anchors = luaL_ref(lua, LUA_REGISTRYINDEX);
        esc_declared_push_helper(vm, "builtins");
        each_item(vm, "types", read_param, &(esc_selector){0});
    }
    lua_pop(lua, 2);
    return is_loaded ? ESC_OK : esc_fail(err, ESC_E_INPUT, "require \"escapement\" before opening a runtime");
}

void esc_program_close(esc_vm *vm, lua_State *lua) {
    if (!vm->program) return;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, vm->program->anchors);
    lua_pushboolean(lua, true);
    lua_rawseti(lua, -2, 0); /* no anchor has this number: it tells language.lua that the runtime is closed */
    lua_pop(lua, 1);
    luaL_unref(lua, LUA_REGISTRYINDEX, vm->program->anchors);
    luaL_unref(lua, LUA_REGISTRYINDEX, vm->program->helpers);
    for (uint32_t i = 0; i < vm->program->functions.count; i++) esc_ir_free(vm->program->functions.at[i]->ir);
}

esc_status esc_value_from_lua(esc_vm *vm, lua_State *lua, int index, esc_value **value, esc_error *err) {
    vm->program->lua = lua;
    esc_word word = {0};
    lua_pushvalue(lua, index);
    esc_type *type = esc_declared_value(vm, NULL, &word);
    if (esc_type_is_object(type)) {
        esc_declared_complete(vm, type);
        if (!esc_program_link_type(vm, type, true)) return esc_fail(err, ESC_E_INPUT, "%s", esc_too_many_classes);
        word.ref = type->instance;
    }
    *value = esc_value_new(vm, type, &word);
    return ESC_OK;
}

void esc_value_push_declaration(esc_vm *vm, lua_State *lua, const esc_value *value) {
    vm->program->lua = lua;
    if (value->type->kind == ESC_T_CONSTANT || value->type->kind == ESC_T_STATICS)
        esc_declared_push(vm, value->type);
    else
        esc_declared_push_type(vm, value->type);
}
