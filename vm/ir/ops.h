/* vm/ir/ops.h: the IR's operations, listed once. The interpreter and the constant folder expand the same expressions.
 */
#ifndef ESC_VM_IR_OPS_H
#define ESC_VM_IR_OPS_H

#include "vm/ir/type.h"

#include <math.h>

typedef union {
    int64_t i; /* also a boolean, as 0 or 1 */
    uint64_t u;
    double f;
    esc_object *ref;
} esc_word;

/* A check has refused 0. The least integer over -1 wraps, as in Java, where C would overflow. */
static inline int64_t esc_truncated_div(int64_t a, int64_t b) {
    return b == 0 || b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
}

static inline int64_t esc_truncated_rem(int64_t a, int64_t b) { return b == 0 || b == -1 ? 0 : a % b; }

static inline int64_t esc_floor_mod(int64_t a, int64_t b) {
    int64_t rest = esc_truncated_rem(a, b);
    return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
}

/* As LuaJIT has it, which rounds otherwise than fmod. */
static inline double esc_floor_fmod(double a, double b) {
    double multiple = floor(a / b) * b; /* a statement of its own, so that it is not fused with the subtraction */
    return a - multiple;
}

/* As Java converts: towards zero, the nearer limit for a number beyond them, and 0 for NaN. `least` is -2^n. */
static inline int64_t esc_saturate(double a, int64_t least) {
    return a != a ? 0 : a <= (double)least ? least : a >= -(double)least ? ~least : (int64_t)a;
}

typedef union {
    float f;
    int32_t i;
} esc_half_word;

/* clang-format off */
/* The pure operations that are a function of libm, in every tier. */
#define ESC_LIBM_OPS(X) \
    X(FREM,     2, ESC_F64,  f, fmod(a.f, b.f)) \
    X(FPOW,     2, ESC_F64,  f, pow(a.f, b.f)) \
    X(FATAN2,   2, ESC_F64,  f, atan2(a.f, b.f)) \
    X(FHYPOT,   2, ESC_F64,  f, hypot(a.f, b.f)) \
    X(FREMAINDER, 2, ESC_F64, f, remainder(a.f, b.f)) \
    X(FSIN,     1, ESC_F64,  f, sin(a.f)) \
    X(FCOS,     1, ESC_F64,  f, cos(a.f)) \
    X(FTAN,     1, ESC_F64,  f, tan(a.f)) \
    X(FASIN,    1, ESC_F64,  f, asin(a.f)) \
    X(FACOS,    1, ESC_F64,  f, acos(a.f)) \
    X(FATAN,    1, ESC_F64,  f, atan(a.f)) \
    X(FSINH,    1, ESC_F64,  f, sinh(a.f)) \
    X(FCOSH,    1, ESC_F64,  f, cosh(a.f)) \
    X(FTANH,    1, ESC_F64,  f, tanh(a.f)) \
    X(FEXP,     1, ESC_F64,  f, exp(a.f)) \
    X(FEXPM1,   1, ESC_F64,  f, expm1(a.f)) \
    X(FLOG,     1, ESC_F64,  f, log(a.f)) \
    X(FLOG2,    1, ESC_F64,  f, log2(a.f)) \
    X(FLOG10,   1, ESC_F64,  f, log10(a.f)) \
    X(FLOG1P,   1, ESC_F64,  f, log1p(a.f)) \
    X(FCBRT,    1, ESC_F64,  f, cbrt(a.f))

/* Operations that depend on their operands alone: name, operands, result, the member set, and its value. */
#define ESC_PURE_OPS(X) \
    X(ADD,      2, ESC_I64,  u, a.u + b.u) \
    X(SUB,      2, ESC_I64,  u, a.u - b.u) \
    X(MUL,      2, ESC_I64,  u, a.u * b.u) \
    X(MOD,      2, ESC_I64,  i, esc_floor_mod(a.i, b.i)) \
    X(DIV,      2, ESC_I64,  i, esc_truncated_div(a.i, b.i)) \
    X(REM,      2, ESC_I64,  i, esc_truncated_rem(a.i, b.i)) \
    X(AND,      2, ESC_I64,  u, a.u & b.u) \
    X(OR,       2, ESC_I64,  u, a.u | b.u) \
    X(XOR,      2, ESC_I64,  u, a.u ^ b.u) \
    X(SHL,      2, ESC_I64,  u, a.u << (b.u & 63)) \
    X(SAR,      2, ESC_I64,  i, a.i >> (b.u & 63)) \
    X(SHR,      2, ESC_I64,  u, a.u >> (b.u & 63)) \
    X(MUL_HIGH, 2, ESC_I64,  i, (int64_t)(__extension__(__int128)a.i * b.i >> 64)) \
    X(COUNT_ONES,     1, ESC_I64, i, __builtin_popcountll(a.u)) \
    X(LEADING_ZEROS,  1, ESC_I64, i, a.u ? __builtin_clzll(a.u) : 64) \
    X(TRAILING_ZEROS, 1, ESC_I64, i, a.u ? __builtin_ctzll(a.u) : 64) \
    X(TO_U8,    1, ESC_I64,  i, (uint8_t)a.u) \
    X(TO_I8,    1, ESC_I64,  i, (int64_t)(int8_t)a.u) \
    X(TO_U16,   1, ESC_I64,  i, (uint16_t)a.u) \
    X(TO_I16,   1, ESC_I64,  i, (int16_t)a.u) \
    X(TO_I32,   1, ESC_I64,  i, (int32_t)a.u) \
    X(TO_INT,   1, ESC_I64,  i, a.f >= -0x1p63 && a.f < 0x1p63 ? (int64_t)a.f : INT64_MIN) \
    X(BITS,     1, ESC_I64,  u, a.u) \
    X(SATURATE_I64,  1, ESC_I64, i, esc_saturate(a.f, INT64_MIN)) \
    X(SATURATE_I32,  1, ESC_I64, i, esc_saturate(a.f, INT32_MIN)) \
    X(F32_BITS,      1, ESC_I64, i, (esc_half_word){.f = (float)a.f}.i) \
    X(F32_FROM_BITS, 1, ESC_F64, f, (esc_half_word){.i = (int32_t)a.u}.f) \
    X(FROM_BITS,     1, ESC_F64, u, a.u) \
    X(INT_TO_F32,    1, ESC_F64, f, (float)a.i) \
    X(TO_FLOAT, 1, ESC_F64,  f, (double)a.i) \
    X(TO_F32,   1, ESC_F64,  f, (float)a.f) \
    X(FADD,     2, ESC_F64,  f, a.f + b.f) \
    X(FSUB,     2, ESC_F64,  f, a.f - b.f) \
    X(FMUL,     2, ESC_F64,  f, a.f * b.f) \
    X(FDIV,     2, ESC_F64,  f, a.f / b.f) \
    X(FMOD,     2, ESC_F64,  f, esc_floor_fmod(a.f, b.f)) \
    ESC_LIBM_OPS(X) \
    X(FNEG,     1, ESC_F64,  f, -a.f) \
    X(FABS,     1, ESC_F64,  f, fabs(a.f)) \
    X(FSQRT,    1, ESC_F64,  f, sqrt(a.f)) \
    X(FFLOOR,   1, ESC_F64,  f, floor(a.f)) \
    X(FCEIL,    1, ESC_F64,  f, ceil(a.f)) \
    X(FRINT,    1, ESC_F64,  f, rint(a.f)) \
    X(FTRUNC,   1, ESC_F64,  f, trunc(a.f)) \
    X(NOT,      1, ESC_BOOL, i, !a.i) \
    X(EQ,       2, ESC_BOOL, i, a.u == b.u) \
    X(LT,       2, ESC_BOOL, i, a.i < b.i) \
    X(LE,       2, ESC_BOOL, i, a.i <= b.i) \
    X(BELOW,    2, ESC_BOOL, i, a.u < b.u) \
    X(FEQ,      2, ESC_BOOL, i, a.f == b.f) \
    X(FLT,      2, ESC_BOOL, i, a.f < b.f) \
    X(FLE,      2, ESC_BOOL, i, a.f <= b.f)

enum {
    ESC_FX_PURE = 1,    /* the same operands give the same result */
    ESC_FX_EFFECT = 2,  /* stays even when its result is unused */
    ESC_FX_SAFEPOINT = 4,  /* may leave the frame for a callee or the collector */
    ESC_FX_ENDS = 8,    /* ends its block */
};

/* The rest: name and effects, then operands [optional] and the fields of esc_ins that it reads. */
#define ESC_OTHER_OPS(X) \
    X(PARAM,        0)                              /* of a block */ \
    X(CONST,        ESC_FX_PURE)                    /* imm; the only constant reference is null */ \
    X(INSTANCE,     ESC_FX_PURE)                    /* type->state.instance, or in imm a string's literal */ \
    X(SELECT,       ESC_FX_PURE)                    /* condition, if true, if false */ \
    X(CLASS_ID,     ESC_FX_PURE)                    /* reference; 0 for null, unless is_of_non_null */ \
    X(IDENTITY,     ESC_FX_EFFECT)                  /* reference that has escaped; its identity hash, or 0 for null */ \
    X(IMPLEMENTS,   ESC_FX_PURE)                    /* class id; interface */ \
    X(LENGTH,       ESC_FX_PURE)                    /* array */ \
    X(LOAD,         0)                              /* base [offset]; displacement, leaf */ \
    X(STORE,        ESC_FX_EFFECT)                  /* base, value [offset]; displacement, leaf */ \
    X(COPY,         ESC_FX_EFFECT)                  /* these seven are the bulk operations: see esc_bulk */ \
    X(FILL,         ESC_FX_EFFECT) \
    X(SORT,         ESC_FX_EFFECT) \
    X(MISMATCH,     0) \
    X(SEARCH,       0) \
    X(SEARCH_RUN,   0) \
    X(HASH,         0) \
    X(NEW,          ESC_FX_EFFECT | ESC_FX_SAFEPOINT)  /* [length]; site, or none for a struct in the frame */ \
    X(CLONE,        ESC_FX_EFFECT | ESC_FX_SAFEPOINT)  /* object, copied to the heap unless it is there; site */ \
    X(CHECK,        ESC_FX_EFFECT)                  /* condition [numbers]; message */ \
    X(CHECK_NULL,   ESC_FX_EFFECT)                  /* reference; message */ \
    X(CALL,         ESC_FX_EFFECT | ESC_FX_SAFEPOINT)  /* arguments; callee, call. Its value is the first result word */ \
    X(CALL_VIRTUAL, ESC_FX_EFFECT | ESC_FX_SAFEPOINT)  /* the same; selector, call */ \
    X(RESULT,       0)                              /* word result_index of the call that it directly follows */ \
    X(COLLECT,      ESC_FX_EFFECT | ESC_FX_SAFEPOINT)  /* gc_kind */ \
    X(THREAD,       ESC_FX_EFFECT | ESC_FX_SAFEPOINT)  /* queue, or the argument of a new thread; request, its callee */ \
    X(TEXT,         ESC_FX_EFFECT)                  /* see esc_text_request; request, message */ \
    X(SHARE,        ESC_FX_EFFECT)                  /* reference, handed to another thread; does nothing */ \
    X(OPAQUE,       ESC_FX_EFFECT)                  /* value, about which nothing may be assumed */ \
    X(WIDEN,        0)                              /* reference [others that it is not told apart from]; see vm/opt/mimic/reveal.c */ \
    X(HOLD,         ESC_FX_EFFECT)                  /* reference, put in a local struct; does nothing */ \
    X(HANDLER,      ESC_FX_EFFECT)                  /* the resource of a vm.using; see vm/opt/mimic/handlers.c */ \
    X(FENCE,        ESC_FX_EFFECT)                  /* a real JIT moves no load across it; does nothing */ \
    X(GET,          0)                              /* variable; see vm/ir/variables.c */ \
    X(SET,          ESC_FX_EFFECT)                  /* value; variable */ \
    X(JUMP,         ESC_FX_EFFECT | ESC_FX_ENDS) \
    X(BRANCH,       ESC_FX_EFFECT | ESC_FX_ENDS)    /* condition; the first edge is for true */ \
    X(RETURN,       ESC_FX_EFFECT | ESC_FX_ENDS)    /* words */ \
    X(TRAP,         ESC_FX_EFFECT | ESC_FX_ENDS)    /* [numbers]; message */ \
    X(EXIT,         ESC_FX_EFFECT | ESC_FX_ENDS)    /* live values; exit */ \
    X(UNREACHABLE,  ESC_FX_EFFECT | ESC_FX_ENDS)    /* after a call that never returns */
/* clang-format on */

typedef enum {
    ESC_THREAD_SPAWN,
    ESC_THREAD_NEW_QUEUE,
    ESC_THREAD_WAIT,
    ESC_THREAD_WAKE,
    ESC_THREAD_NUMBER
} esc_thread_request;

/* A number's format is C's, with `ll` for an integer. Characters are an array of them, or a string that is one. */
typedef enum {
    ESC_TEXT_MEASURE,         /* number; its length in the format `message` */
    ESC_TEXT_WRITE,           /* number, characters, index; the index after it */
    ESC_TEXT_PARSE,           /* characters; the bits of their float, or ESC_NO_NUMBER */
    ESC_TEXT_PRINT,           /* `message` itself */
    ESC_TEXT_PRINT_NUMBER,    /* number, in the format `message` */
    ESC_TEXT_PRINT_TRUTH,     /* boolean */
    ESC_TEXT_PRINT_CHARACTER, /* its code */
    ESC_TEXT_PRINT_STRING,    /* characters, or null */
    ESC_TEXT_PRINT_CLASS,     /* class id */
    ESC_TEXT_PRINT_LINE_END,
} esc_text_request;

#define ESC_NO_NUMBER UINT64_MAX /* a NaN that no text gives */

#define ESC_OP_ENUM(name, ...) ESC_OP_##name,
typedef enum { ESC_PURE_OPS(ESC_OP_ENUM) ESC_OTHER_OPS(ESC_OP_ENUM) } esc_op;

typedef struct {
    const char *name;
    unsigned effects;
    uint32_t operands;  /* of the pure operations only, */
    esc_storage result; /* like this */
} esc_op_info;

extern const esc_op_info esc_ops[];

static inline bool esc_op_is_arithmetic(esc_op op) { return op < ESC_OP_PARAM; }
static inline bool esc_op_is_bulk(esc_op op) { return op >= ESC_OP_COPY && op <= ESC_OP_HASH; }
esc_word esc_op_evaluate(esc_op op, esc_word a, esc_word b);

#endif
