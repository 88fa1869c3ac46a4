/* vm/front/lua/bytecode.h: a LuaJIT function, as string.dump gives it, and its control flow.
 * Only the dump undoes the JIT's patches and has the names and ranges of locals. */
#ifndef ESC_VM_FRONT_LUA_BYTECODE_H
#define ESC_VM_FRONT_LUA_BYTECODE_H

#include "base/arena.h"

/* clang-format off */
/* In LuaJIT's order: name, then the slots that it reads and writes, where the operands alone decide that. */
enum { ESC_READS_A = 1, ESC_READS_B = 2, ESC_READS_C = 4, ESC_READS_D = 8, ESC_WRITES_A = 16 };
#define ESC_BC_TEST(X, name) X(name, ESC_READS_A | ESC_READS_D)
#define ESC_BC_ARITHMETIC(X, form, slots) \
    X(ADD##form, slots) X(SUB##form, slots) X(MUL##form, slots) X(DIV##form, slots) X(MOD##form, slots)
#define ESC_BC_UNARY (ESC_WRITES_A | ESC_READS_D)
#define ESC_BC_BINARY (ESC_WRITES_A | ESC_READS_B | ESC_READS_C)
#define ESC_BYTECODES(X) \
    ESC_BC_TEST(X, ISLT) ESC_BC_TEST(X, ISGE) ESC_BC_TEST(X, ISLE) ESC_BC_TEST(X, ISGT) \
    ESC_BC_TEST(X, ISEQV) ESC_BC_TEST(X, ISNEV) \
    X(ISEQS, ESC_READS_A) X(ISNES, ESC_READS_A) X(ISEQN, ESC_READS_A) X(ISNEN, ESC_READS_A) \
    X(ISEQP, ESC_READS_A) X(ISNEP, ESC_READS_A) \
    X(ISTC, ESC_READS_D) X(ISFC, ESC_READS_D) X(IST, ESC_READS_D) X(ISF, ESC_READS_D) X(ISTYPE, 0) X(ISNUM, 0) \
    X(MOV, ESC_BC_UNARY) X(NOT, ESC_BC_UNARY) X(UNM, ESC_BC_UNARY) X(LEN, ESC_BC_UNARY) \
    ESC_BC_ARITHMETIC(X, VN, ESC_WRITES_A | ESC_READS_B) ESC_BC_ARITHMETIC(X, NV, ESC_WRITES_A | ESC_READS_B) \
    ESC_BC_ARITHMETIC(X, VV, ESC_BC_BINARY) X(POW, ESC_BC_BINARY) X(CAT, ESC_WRITES_A) \
    X(KSTR, ESC_WRITES_A) X(KCDATA, ESC_WRITES_A) X(KSHORT, ESC_WRITES_A) X(KNUM, ESC_WRITES_A) X(KPRI, ESC_WRITES_A) \
    X(KNIL, 0) X(UGET, ESC_WRITES_A) X(USETV, ESC_READS_D) X(USETS, 0) X(USETN, 0) X(USETP, 0) X(UCLO, 0) \
    X(FNEW, ESC_WRITES_A) X(TNEW, ESC_WRITES_A) X(TDUP, ESC_WRITES_A) X(GGET, ESC_WRITES_A) X(GSET, ESC_READS_A) \
    X(TGETV, ESC_BC_BINARY) X(TGETS, ESC_WRITES_A | ESC_READS_B) X(TGETB, ESC_WRITES_A | ESC_READS_B) X(TGETR, 0) \
    X(TSETV, ESC_READS_A | ESC_READS_B | ESC_READS_C) X(TSETS, ESC_READS_A | ESC_READS_B) \
    X(TSETB, ESC_READS_A | ESC_READS_B) X(TSETM, 0) X(TSETR, 0) \
    X(CALLM, ESC_READS_A) X(CALL, ESC_READS_A) X(CALLMT, ESC_READS_A) X(CALLT, ESC_READS_A) \
    X(ITERC, 0) X(ITERN, 0) X(VARG, 0) X(ISNEXT, 0) X(RETM, 0) X(RET, 0) X(RET0, 0) X(RET1, 0) \
    X(FORI, 0) X(JFORI, 0) X(FORL, 0) X(IFORL, 0) X(JFORL, 0) X(ITERL, 0) X(IITERL, 0) X(JITERL, 0) \
    X(LOOP, 0) X(ILOOP, 0) X(JLOOP, 0) X(JMP, 0) \
    X(BNOT, ESC_BC_UNARY) X(BAND, ESC_BC_BINARY) X(BOR, ESC_BC_BINARY) X(BXOR, ESC_BC_BINARY) \
    X(BSHL, ESC_BC_BINARY) X(BSHR, ESC_BC_BINARY) X(BSAR, ESC_BC_BINARY)
/* clang-format on */

#define ESC_BC_ENUM(name, slots) BC_##name,
typedef enum { ESC_BYTECODES(ESC_BC_ENUM) BC_UNKNOWN } esc_opcode;

/* LuaJIT has under 256 slots, and each of a function's 200 locals can add one for an environment. */
enum { ESC_MAX_BYTECODES = 20000, ESC_MAX_SLOTS = 512 };
/* Our estimate of the JVM or IL code that one instruction stands for. */
enum { ESC_BYTES_PER_INSTRUCTION = 3 };

typedef struct {
    esc_opcode op;
    int a, b, c, d;
    int target; /* where it jumps; for a test, where the JMP after it does */
    int line;
} esc_bytecode;

typedef struct esc_constant {
    enum {
        ESC_K_NIL,
        ESC_K_FALSE,
        ESC_K_TRUE,
        ESC_K_NUMBER,
        ESC_K_INTEGER,
        ESC_K_STRING,
        ESC_K_TABLE,
        ESC_K_FUNCTION,
        ESC_K_OTHER
    } kind;
    double number;
    int64_t integer;
    bool is_unsigned;
    const char *text;
    uint32_t length;              /* of a string, or a table's keys and values */
    struct esc_constant *entries; /* key, value, key, ...; a list has a key that is no string */
    struct esc_proto *proto;
} esc_constant;

typedef struct {
    const char *name;
    int slot, start, end; /* it is in scope from `start` up to `end` */
    bool is_reassigned, is_captured;
    bool is_shared;           /* reassigned and captured, so it lives in a cell */
    bool may_change_in_place; /* it is captured, and if it is a struct, some function may change it without assigning it
                               */
    bool captures_itself;     /* a shared `local function`, whose scope starts at the FNEW that needs its cell */

    /* From esc_scopes_analyse, under a model that shares environments. */
    struct esc_proto *function; /* its only value, if it is only ever called; it then needs no field */
    struct esc_scope *scope;    /* of a captured variable, */
    const char *field;          /* and its name in that environment */
    bool has_declared_type;     /* noted by translation: no store widens that field */
} esc_local;

typedef struct {
    const char *name;
    int index; /* a slot of the enclosing function, or one of its upvalues */
    bool from_slot, is_immutable;

    /* From esc_scopes_analyse: the variable, in whichever function declares it, or else the script's upvalue. */
    esc_local *local;
    int of_script;
} esc_upvalue;

typedef struct {
    int body, test; /* of a generic for: the first instruction, and the ITERC */
} esc_each_loop;

typedef struct esc_proto {
    int line, last_line, param_count, slot_count;
    int call_gap; /* from a callee's slot to its first argument's */
    bool is_vararg;
    bool is_given_padding;  /* some call ends its `...` with nils that Lua would not pass */
    bool blames_caller;     /* in the position of an error, so that it needs an instance for each call */
    bool resumes_coroutine; /* it is the function that coroutine.wrap gives */
    int length;             /* instructions count from 1, as in LuaJIT */
    esc_bytecode *code;
    esc_constant *objects;
    double *numbers;
    ESC_LIST(esc_upvalue) upvalues;
    ESC_LIST(esc_local) locals;

    /* From esc_proto_analyse. */
    ESC_LIST(int) leaders;        /* the reachable starts of blocks, in reverse postorder */
    int *rank;                    /* by pc: 1 + its place among those, or 0 */
    bool *is_loop_header;         /* by pc */
    int *chosen_slot;             /* by pc: the result of an `and` or `or` that ends there, or -1 */
    esc_bits *live;               /* by pc: the slots that are read later */
    ESC_LIST(esc_each_loop) each; /* inner before outer */

    /* From esc_scopes_analyse. */
    bool shares_environments, outlives_calls;
    bool is_only_called, outlives_frame; /* a local function outlives its frame if a lambda calls it */
    uint32_t order;                      /* outer functions come before inner ones */
    ESC_LIST(struct esc_scope *) scopes, needs;
    struct esc_scope *target;
} esc_proto;

/* NULL, with a reason, if the dump is of a kind that we cannot read. */
esc_proto *esc_proto_read(esc_arena *arena, const char *dump, size_t bytes, const char **reason);
void esc_proto_analyse(esc_arena *arena, esc_proto *proto);
esc_local *esc_proto_local(const esc_proto *proto, int slot, int pc);
bool esc_bytecode_reads(const esc_proto *proto, const esc_bytecode *bc, int slot);
bool esc_bytecode_writes(const esc_bytecode *bc, int slot);
/* Whether the instruction at `pc` looks up the `m` of `o:m()`. */
bool esc_bytecode_fetches_method(const esc_proto *proto, int pc);
/* Whether the instruction at `pc` fetches a value for nothing but calling it. */
bool esc_bytecode_fetches_callee(const esc_proto *proto, int pc);

static inline bool esc_opcode_is_test(esc_opcode op) { return op <= BC_ISF; }
static inline bool esc_opcode_returns(esc_opcode op) {
    return op == BC_CALLMT || op == BC_CALLT || (op >= BC_RETM && op <= BC_RET1);
}

#endif
