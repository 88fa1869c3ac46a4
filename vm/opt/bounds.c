/* vm/opt/bounds.c: interval arithmetic on a short expression, so that a test which its constants decide can be folded.
 *
 *     k = and n, 7          0 to 7
 *     id = add 1000, k      1000 to 1007, so Integer.of(id) never looks in its cache
 *
 * Only intervals within 32 bits are followed, so no sum or product of two can overflow. */
#include "vm/opt/passes.h"

/* How many operations deep an expression is followed. Nothing is cached, so each level can double the work. This is
 * our choice, and enough for an index such as `(i & 7) * 4 + 1`. */
enum { MAX_DEPTH = 5 };

static const esc_bounds unknown = {INT64_MIN, INT64_MAX};

static bool is_known(esc_bounds bounds) { return bounds.low >= INT32_MIN && bounds.high <= INT32_MAX; }

static esc_bounds bounds_of(const esc_ins *value, int depth) {
    if (value->op == ESC_OP_CONST) return (esc_bounds){value->imm.i, value->imm.i};
    if (depth == 0 || !esc_op_is_arithmetic(value->op)) return unknown;
    esc_bounds a = bounds_of(value->args[0], depth - 1);
    esc_bounds b = value->arg_count > 1 ? bounds_of(value->args[1], depth - 1) : unknown;
    bool are_known = is_known(a) && is_known(b);
    switch (value->op) {
    case ESC_OP_TO_I32: return is_known(a) ? a : unknown;
    case ESC_OP_AND: return b.low >= 0 ? (esc_bounds){0, b.high} : a.low >= 0 ? (esc_bounds){0, a.high} : unknown;
    case ESC_OP_REM: return b.low > 0 ? (esc_bounds){a.low >= 0 ? 0 : 1 - b.high, b.high - 1} : unknown;
    case ESC_OP_ADD: return are_known ? (esc_bounds){a.low + b.low, a.high + b.high} : unknown;
    case ESC_OP_SUB: return are_known ? (esc_bounds){a.low - b.high, a.high - b.low} : unknown;
    case ESC_OP_MUL:
        return are_known && a.low >= 0 && b.low >= 0 ? (esc_bounds){a.low * b.low, a.high * b.high} : unknown;
    default: return unknown;
    }
}

esc_bounds esc_bounds_of(const esc_ins *value) { return bounds_of(value, MAX_DEPTH); }
