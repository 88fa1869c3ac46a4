/* vm/opt/ranges.c: value range analysis, just enough to mark the narrowings that lose nothing.
 *
 * A cursor keeps its index in 32 bits, so each step is followed by a TO_I32, and LLVM has to assume that it may wrap.
 *
 *     i = load cursor.index         i is within 32 bits, by its field
 *     if i < size then              i is at most 2^31 - 2, since size is within 32 bits too
 *         j = to_i32 (add i, 1)     so this is lossless
 *
 * Without the narrowing LLVM sees a plain counted loop, whose checks it can hoist and whose sums it can vectorise. */
#include "vm/opt/passes.h"

typedef struct {
    int64_t low, high;
} range;

static const range everything = {INT64_MIN, INT64_MAX}, word_32 = {INT32_MIN, INT32_MAX};

static bool is_within(range inner, range outer) { return inner.low >= outer.low && inner.high <= outer.high; }

/* What the definition alone says. `is_narrow` is by value id, for parameters. */
static range declared_range(const esc_ins *value, const bool *is_narrow) {
    switch (value->op) {
    case ESC_OP_CONST: return (range){value->imm.i, value->imm.i};
    case ESC_OP_LENGTH: return (range){0, ESC_MAX_ARRAY_LENGTH};
    case ESC_OP_TO_U8:
    case ESC_OP_TO_I8:
    case ESC_OP_TO_U16:
    case ESC_OP_TO_I16:
    case ESC_OP_TO_I32: return word_32;
    case ESC_OP_LOAD: return value->leaf->type->storage <= ESC_I32 ? word_32 : everything;
    case ESC_OP_PARAM: return is_narrow[value->id] ? word_32 : everything;
    default: return everything;
    }
}

/* Narrows what is known of `value`, given that `test` came out as `holds`. */
static range tested(range known, const esc_ins *value, const esc_ins *test, bool holds, const bool *is_narrow) {
    if (test->op == ESC_OP_NOT) return tested(known, value, test->args[0], !holds, is_narrow);
    if (test->op != ESC_OP_LT && test->op != ESC_OP_LE && (test->op != ESC_OP_BELOW || !holds)) return known;

    /* The order is strict for a true < and for a false <=. */
    const esc_ins *lesser = test->args[!holds], *greater = test->args[holds];
    int64_t gap = holds != (test->op == ESC_OP_LE);
    range below = declared_range(lesser, is_narrow), above = declared_range(greater, is_narrow);

    /* BELOW is unsigned, and says nothing of signed order unless its limit is not negative. */
    if (test->op == ESC_OP_BELOW && (above.low < 0 || lesser != value)) return known;
    if (test->op == ESC_OP_BELOW) known.low = MAX(known.low, 0);
    if (lesser == value && above.high > INT64_MIN) known.high = MIN(known.high, above.high - gap);
    if (greater == value && below.low < INT64_MAX) known.low = MAX(known.low, below.low + gap);
    return known;
}

static range tested_by_edge(range known, const esc_ins *value, const esc_edge *edge, const bool *is_narrow) {
    if (!edge || edge->from->edge_count != 2) return known;
    return tested(known, value, edge->from->last->args[0], edge == edge->from->edges, is_narrow);
}

/* How many instructions back a test is looked for. It is our own guard, which keeps the pass linear. */
enum { MAX_STEPS = 200 };

/* The range of `value` when `at` runs, or once it has taken `edge`. */
static range range_at(const esc_ins *value, const esc_ins *at, const esc_edge *edge, const bool *is_narrow) {
    range known = declared_range(value, is_narrow);
    bool is_step = (value->op == ESC_OP_ADD || value->op == ESC_OP_SUB) && value->args[1]->op == ESC_OP_CONST;
    if (is_step && value->args[0]->op != ESC_OP_ADD && value->args[0]->op != ESC_OP_SUB) {
        range left = range_at(value->args[0], at, edge, is_narrow);
        int64_t step = value->args[1]->imm.i;
        if (is_within(left, word_32) && is_within((range){step, step}, word_32) && left.low <= left.high) {
            if (value->op == ESC_OP_SUB) step = -step;
            known = (range){left.low + step, left.high + step};
        }
    }
    known = tested_by_edge(known, value, edge, is_narrow);

    /* Every check and branch on the way up the dominator tree, as far as the definition, has been passed. */
    uint32_t steps = 0;
    for (const esc_block *block = at->block; block && block->id >= value->block->id; block = block->dominator) {
        for (const esc_ins *ins = block == at->block ? at : block->last; ins; ins = ins->previous) {
            if (++steps > MAX_STEPS) return known;
            if (ins->op == ESC_OP_CHECK) known = tested(known, value, ins->args[0], true, is_narrow);
        }
        known = tested_by_edge(known, value, block->preds.count == 1 ? block->preds.at[0] : NULL, is_narrow);
    }
    return known;
}

static bool passes_narrow(const esc_edge *edge, const esc_ins *arg, const bool *is_narrow) {
    if (is_within(declared_range(arg, is_narrow), word_32)) return true;
    return arg->type->kind == ESC_T_INTEGER && is_within(range_at(arg, edge->from->last, edge, is_narrow), word_32);
}

/* By value id: whether a parameter always fits in 32 bits. It assumes that all do but the function's own, and takes
 * that back to a fixed point, so that a counter carried round a loop stays narrow. */
static bool *narrow_params(const esc_ir *ir, esc_arena *scratch) {
    bool *is_narrow = ESC_NEW(scratch, bool, ir->value_count);
    for (uint32_t id = ir->blocks.at[0]->params.count; id < ir->value_count; id++) is_narrow[id] = true;
    for (bool changed = true; changed;) {
        changed = false;
        ESC_EACH_BLOCK (block, ir) {
            ESC_EACH_EDGE (edge, block) {
                for (uint32_t i = 0; i < edge->args.count; i++) {
                    bool *param = &is_narrow[edge->to->params.at[i]->id];
                    if (*param && !passes_narrow(edge, edge->args.at[i], is_narrow)) *param = false, changed = true;
                }
            }
        }
    }
    return is_narrow;
}

bool esc_mark_lossless(esc_optimiser *o) {
    const bool *is_narrow = narrow_params(o->ir, &o->scratch);
    bool changed = false;
    ESC_EACH_VALUE (ins, o->ir) {
        if (ins->op != ESC_OP_TO_I32 || ins->is_lossless) continue;
        ins->is_lossless = is_within(range_at(ins->args[0], ins, NULL, is_narrow), word_32);
        changed |= ins->is_lossless;
    }
    return changed;
}
