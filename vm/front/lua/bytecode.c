/* vm/front/lua/bytecode.c: reads version 2 of LuaJIT's dump. The dump comes from the running LuaJIT, so it is well
 * formed.
 */
#include "vm/front/lua/bytecode.h"

#include <assert.h>
#include <string.h>

enum { DUMP_VERSION = 2, DUMP_STRIPPED = 2, DUMP_WIDE_FRAMES = 8, PROTO_VARARG = 2 };
enum {
    UPVALUE_FROM_SLOT = 0x8000,
    UPVALUE_IMMUTABLE = 0x4000,
    JUMP_BIAS = 0x8000,
    FIRST_STRING_TAG = 5,
    HIDDEN_NAMES = 7
};

typedef struct {
    esc_arena *arena;
    const uint8_t *at;
    uint32_t flags;
    ESC_LIST(esc_proto *) finished; /* children come before their parent */
} reader;

static uint32_t read_varint(reader *r) {
    uint32_t value = 0;
    for (int shift = 0;; shift += 7) {
        value |= (uint32_t)(*r->at & 0x7f) << shift;
        if (*r->at++ < 0x80) return value;
    }
}

static uint32_t read_fixed(reader *r, int bytes) {
    uint32_t value = 0;
    for (int i = 0; i < bytes; i++) value |= (uint32_t)*r->at++ << (8 * i);
    return value;
}

static uint64_t read_high_half(reader *r, uint32_t low) { return (uint64_t)read_varint(r) << 32 | low; }

static double as_double(uint64_t bits) {
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static const char *read_text(reader *r, size_t length) {
    char *text = memcpy(esc_arena_take(r->arena, length + 1), r->at, length);
    r->at += length;
    return text;
}

static const char *read_name(reader *r) { return read_text(r, strlen((const char *)r->at) + 1); }

static esc_constant read_string(reader *r, uint32_t tag) {
    uint32_t length = tag - FIRST_STRING_TAG;
    return (esc_constant){ESC_K_STRING, .text = read_text(r, length), .length = length};
}

static esc_constant read_table_item(reader *r) {
    uint32_t tag = read_varint(r);
    switch (tag) {
    case 0: return (esc_constant){ESC_K_NIL};
    case 1: return (esc_constant){ESC_K_FALSE};
    case 2: return (esc_constant){ESC_K_TRUE};
    case 3: return (esc_constant){ESC_K_NUMBER, (int32_t)read_varint(r)};
    case 4: return (esc_constant){ESC_K_NUMBER, as_double(read_high_half(r, read_varint(r)))};
    default: return read_string(r, tag);
    }
}

static esc_constant read_table(reader *r) {
    uint32_t listed = read_varint(r), keyed = read_varint(r);
    esc_constant table = {ESC_K_TABLE, .entries = ESC_NEW(r->arena, esc_constant, 2 * (listed + keyed))};
    for (uint32_t i = 0; i < listed + keyed; i++) {
        esc_constant key = i < listed ? (esc_constant){ESC_K_NUMBER, i} : read_table_item(r),
                     value = read_table_item(r);
        if (value.kind == ESC_K_NIL) continue; /* a placeholder for a value that is stored later */
        table.entries[table.length++] = key;
        table.entries[table.length++] = value;
    }
    return table;
}

static esc_constant read_object(reader *r) {
    uint32_t tag = read_varint(r);
    switch (tag) {
    case 0:
        assert(r->finished.at); /* a dump has children before their parent */
        return (esc_constant){ESC_K_FUNCTION, .proto = r->finished.at[--r->finished.count]};
    case 1: return read_table(r);
    case 2:
    case 3:
        return (esc_constant){ESC_K_INTEGER, .integer = (int64_t)read_high_half(r, read_varint(r)),
                              .is_unsigned = tag == 3};
    case 4: /* a complex number */
        for (int i = 0; i < 4; i++) read_varint(r);
        return (esc_constant){ESC_K_OTHER};
    default: return read_string(r, tag);
    }
}

/* A 33-bit varint, whose lowest bit tells a double from an integer. */
static double read_number(reader *r) {
    uint8_t first = *r->at++;
    uint32_t low = first >> 1 & 0x3f;
    if (first >= 0x80) low |= read_varint(r) << 6;
    return first & 1 ? as_double(read_high_half(r, low)) : (int32_t)low;
}

static void read_code(reader *r, esc_proto *proto) {
    proto->code = ESC_NEW(r->arena, esc_bytecode, proto->length + 2);
    for (int pc = 1; pc <= proto->length; pc++) {
        uint32_t word = read_fixed(r, 4);
        esc_bytecode *bc = &proto->code[pc];
        *bc = (esc_bytecode){word & 0xff, (int)(word >> 8 & 0xff), (int)(word >> 24), (int)(word >> 16 & 0xff),
                             (int)(word >> 16)};
        bc->target = pc + 1 + bc->d - JUMP_BIAS;
        if (bc->op >= BC_UNKNOWN) *bc = (esc_bytecode){BC_UNKNOWN, .d = (int)bc->op};
        /* LuaJIT's guess that a loop is over `pairs` stays in the dump. */
        if (bc->op == BC_ISNEXT) bc->op = BC_JMP;
        if (bc->op == BC_ITERN) bc->op = BC_ITERC;
    }
}

static void read_locals(reader *r, esc_proto *proto) {
    ESC_LIST(int) scope_ends = {0};
    for (int start = 0; *r->at;) {
        esc_local local = {*r->at < HIDDEN_NAMES ? (r->at++, "(for)") : read_name(r)};
        local.start = start += (int)read_varint(r);
        local.end = start + (int)read_varint(r);
        while (scope_ends.count && scope_ends.at[scope_ends.count - 1] <= start) scope_ends.count--;
        local.slot = (int)ESC_PUSH(r->arena, scope_ends, local.end);
        ESC_PUSH(r->arena, proto->locals, local);
    }
    r->at++;
}

static void read_debug(reader *r, esc_proto *proto, uint32_t line_count) {
    int line_bytes = line_count < 0x100 ? 1 : line_count < 0x10000 ? 2 : 4;
    for (int pc = 1; pc <= proto->length; pc++) proto->code[pc].line = proto->line + (int)read_fixed(r, line_bytes);
    for (uint32_t i = 0; i < proto->upvalues.count; i++) proto->upvalues.at[i].name = read_name(r);
    read_locals(r, proto);
}

static esc_proto *read_proto(reader *r) {
    esc_proto *proto = ESC_NEW(r->arena, esc_proto, 1);
    proto->is_vararg = *r->at++ & PROTO_VARARG;
    proto->param_count = *r->at++;
    proto->slot_count = *r->at++;
    proto->call_gap = r->flags & DUMP_WIDE_FRAMES ? 2 : 1;
    uint32_t upvalue_count = *r->at++, object_count = read_varint(r), number_count = read_varint(r);
    proto->length = (int)read_varint(r);
    if (read_varint(r) == 0) return NULL; /* no debug information */
    proto->line = (int)read_varint(r);
    uint32_t line_count = read_varint(r);
    proto->last_line = proto->line + (int)line_count;
    read_code(r, proto);
    for (uint32_t i = 0; i < upvalue_count; i++) {
        uint32_t bits = read_fixed(r, 2);
        ESC_PUSH(r->arena, proto->upvalues,
                 (esc_upvalue){NULL, (int)(bits & 0xff), bits & UPVALUE_FROM_SLOT, bits & UPVALUE_IMMUTABLE});
    }
    proto->objects = ESC_NEW(r->arena, esc_constant, object_count);
    for (uint32_t i = object_count; i-- > 0;) proto->objects[i] = read_object(r);
    proto->numbers = ESC_NEW(r->arena, double, number_count);
    for (uint32_t i = 0; i < number_count; i++) proto->numbers[i] = read_number(r);
    read_debug(r, proto, line_count);
    return proto;
}

esc_proto *esc_proto_read(esc_arena *arena, const char *dump, size_t bytes, const char **reason) {
    *reason = "this LuaJIT's bytecode format is not version 2: use LuaJIT 2.1";
    if (bytes < 5 || memcmp(dump, "\033LJ", 3) != 0 || dump[3] != DUMP_VERSION) return NULL;
    reader r = {arena, (const uint8_t *)dump + 4};
    r.flags = read_varint(&r);
    *reason = "it has no source lines or local names: it is a library function, or was loaded from stripped bytecode";
    if (r.flags & DUMP_STRIPPED) return NULL;
    uint32_t name_bytes = read_varint(&r);
    r.at += name_bytes;
    while (read_varint(&r)) {
        esc_proto *proto = read_proto(&r);
        if (!proto) return NULL;
        ESC_PUSH(arena, r.finished, proto);
    }
    assert(r.finished.count == 1);
    return r.finished.at[0];
}
