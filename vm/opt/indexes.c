/* vm/opt/indexes.c: range check elimination. An index that moves with a loop's counter is checked only at its ends,
 * by predicates. With no way out but its own test, the loop can then become vector code.
 *
 *     for j = 0, n do                          if not (k >= 0 and n + k < #a) then exit end
 *         check j + k < #a; ...          =>    for j = 0, n do ...
 *
 * Further predicates keep the counter within 30 bits, and each index at its ends between 0 and 2^31. So nothing wraps
 * round on the way, even where it is cut to 32 bits, and a bound that holds at the nearer end holds throughout. */
#include "vm/opt/predicates.h"

enum { LEAST_TURNS = 8, MOST_STEP = 1024, COUNTER_LIMIT = 1 << 29 }; /* the first two are our choices */

/* The loop goes on while `counter + lead` is before `limit`, in the direction of `step`, or with `reaches` at it. */
typedef struct {
    esc_loop loop;
    esc_ins *first, *next, *limit; /* the counter's inputs, which every copy of it shares */
    int64_t step, lead;
    bool reaches, stops_only_at_limit;
    const esc_block *test;
    esc_values guards;
} counted_loop;

static bool is_invariant(const counted_loop *c, const esc_ins *value) {
    return !esc_bits_has(c->loop.body, value->block->id);
}

static bool is_counter(const counted_loop *c, const esc_ins *value) {
    return value->op == ESC_OP_PARAM && value->block == c->loop.header &&
           c->loop.entry->args.at[esc_param_index(value)] == c->first &&
           c->loop.back->args.at[esc_param_index(value)] == c->next;
}

/* What is left of `value` without the small constant that is added to it. */
static esc_ins *without_offset(esc_ins *value, int64_t *offset) {
    if (value->op == ESC_OP_TO_I32) value = value->args[0];
    *offset = 0;
    if ((value->op != ESC_OP_ADD && value->op != ESC_OP_SUB) || value->args[1]->op != ESC_OP_CONST ||
        value->args[1]->imm.u + MOST_STEP > 2 * (uint64_t)MOST_STEP)
        return value;
    *offset = value->op == ESC_OP_ADD ? value->args[1]->imm.i : -value->args[1]->imm.i;
    return value->args[0];
}

/* Whether the branch that ends `block` bounds a counter. */
static bool find_counter(counted_loop *c, const esc_block *block) {
    const esc_loop *l = &c->loop;
    bool goes_on = esc_bits_has(l->body, block->edges[0].to->id);
    if (block->edge_count != 2 || goes_on == esc_bits_has(l->body, block->edges[1].to->id) ||
        esc_ins_is_guard(block->last) || !esc_block_dominates(block, l->back->from))
        return false;
    const esc_ins *test = block->last->args[0];
    if (test->op == ESC_OP_NOT) test = test->args[0], goes_on = !goes_on;
    if (test->op != ESC_OP_LT && test->op != ESC_OP_LE && (test->op != ESC_OP_EQ || goes_on)) return false;

    bool is_on_right = is_invariant(c, test->args[0]);
    const esc_ins *counter = without_offset(test->args[is_on_right], &c->lead);
    if (counter->op != ESC_OP_PARAM || counter->block != l->header || counter->type->kind != ESC_T_INTEGER)
        return false;
    c->limit = test->args[!is_on_right];
    c->first = l->entry->args.at[esc_param_index(counter)];
    c->next = l->back->args.at[esc_param_index(counter)];
    c->test = block;
    c->stops_only_at_limit = test->op == ESC_OP_EQ;
    c->reaches = !c->stops_only_at_limit && goes_on == (test->op == ESC_OP_LE);
    if (!is_invariant(c, c->limit) || !is_counter(c, without_offset(c->next, &c->step)) || !c->step) return false;
    return c->stops_only_at_limit ? c->step == 1 || c->step == -1 : (c->step > 0) == (goes_on != is_on_right);
}

/* Which operand leads to the counter, if `value` is the counter plus invariants; or else -1. */
static int moving_operand(const counted_loop *c, const esc_ins *value) {
    if (value->op == ESC_OP_TO_I32) return 0;
    if (value->op != ESC_OP_ADD && value->op != ESC_OP_SUB) return -1;
    return is_invariant(c, value->args[1]) ? 0 : value->op == ESC_OP_ADD && is_invariant(c, value->args[0]) ? 1 : -1;
}

static bool is_index(const counted_loop *c, const esc_ins *value) {
    while (!is_invariant(c, value) && moving_operand(c, value) >= 0) value = value->args[moving_operand(c, value)];
    return is_counter(c, value);
}

/* The order of an index and an invariant that `ins` tests, or NULL. */
static const esc_ins *index_test(const counted_loop *c, const esc_ins *ins, bool *outcome) {
    if (ins->op != ESC_OP_CHECK && ins->op != ESC_OP_BRANCH) return NULL;
    const esc_ins *test = ins->args[0];
    *outcome = esc_guard_outcome(ins) != (test->op == ESC_OP_NOT);
    if (test->op == ESC_OP_NOT) test = test->args[0];
    if (test->op != ESC_OP_LT && test->op != ESC_OP_LE && test->op != ESC_OP_BELOW && test->op != ESC_OP_EQ)
        return NULL;
    bool is_on_right = is_invariant(c, test->args[0]);
    return is_invariant(c, test->args[!is_on_right]) && is_index(c, test->args[is_on_right]) ? test : NULL;
}

/* Whether every turn may reach the block, as far as the counter goes: `if j > 0 then a[j - 1]` is meant to skip an end.
 */
static bool is_for_every_turn(const counted_loop *c, const esc_block *block) {
    for (; block != c->loop.header && !esc_block_dominates(block, c->loop.back->from); block = block->dominator) {
        const esc_ins *branch = block->dominator->last;
        if (block->preds.count == 1 && block->preds.at[0]->is_cold) return false;
        if (index_test(c, branch, &(bool){0}) && !esc_ins_is_guard(branch)) return false;
    }
    return true;
}

static bool find_guards(esc_optimiser *o, counted_loop *c) {
    ESC_EACH_BIT (id, c->loop.body) {
        ESC_EACH_INS (ins, o->ir->blocks.at[id]) {
            const esc_ins *test = esc_ins_is_guard(ins) ? index_test(c, ins, &(bool){0}) : NULL;
            if (test && test->op != ESC_OP_EQ && is_for_every_turn(c, ins->block))
                ESC_PUSH(&o->scratch, c->guards, ins);
        }
    }
    return c->guards.count > 0;
}

static esc_ins *plus(esc_builder *b, esc_ins *value, int64_t number) {
    return esc_emit_op(b, ESC_OP_ADD, value, esc_emit_int(b, number));
}

static void require_below(esc_predicates *p, esc_ins *value, int64_t limit) {
    esc_predicates_require(p, esc_emit_op(&p->b, ESC_OP_BELOW, value, esc_emit_int(&p->b, limit)), true);
}

/* What the index is when the counter is `at`. */
static esc_ins *index_at(esc_builder *b, const counted_loop *c, const esc_ins *index, esc_ins *at) {
    if (index->op == ESC_OP_PARAM) return at;
    if (moving_operand(c, index) == 1)
        return esc_emit_op(b, index->op, index->args[0], index_at(b, c, index->args[1], at));
    esc_ins *moved = index_at(b, c, index->args[0], at);
    return esc_emit_op(b, index->op, moved, index->arg_count > 1 ? index->args[1] : NULL);
}

/* The counter in the last turn that can reach `block`. */
static esc_ins *last_at(esc_builder *b, const counted_loop *c, const esc_block *block) {
    bool follows_test = block != c->test && esc_block_dominates(c->test, block), goes_up = c->step > 0;
    int64_t gap = c->reaches ? 0 : goes_up ? -1 : 1;
    esc_ins *last = plus(b, c->limit, gap - c->lead + (follows_test ? 0 : c->step));
    esc_ins *is_before_first = esc_emit_op(b, ESC_OP_LT, goes_up ? last : c->first, goes_up ? c->first : last);
    if (c->step != 1 && c->step != -1) {
        esc_ins *distance = esc_emit_op(b, ESC_OP_SUB, last, c->first);
        last = esc_emit_op(b, ESC_OP_SUB, last, esc_emit_op(b, ESC_OP_REM, distance, esc_emit_int(b, c->step)));
    }
    return ESC_EMIT(b, ESC_OP_SELECT, last->type, is_before_first, c->first, last);
}

static void emit_predicates(esc_optimiser *o, const counted_loop *c, const esc_values tests, const bool *outcomes) {
    esc_predicates p = esc_predicates_open(o, &c->loop, ESC_PREDICATE_INDEX);
    require_below(&p, plus(&p.b, c->first, COUNTER_LIMIT), 2 * (int64_t)COUNTER_LIMIT);
    require_below(&p, plus(&p.b, c->limit, COUNTER_LIMIT), 2 * (int64_t)COUNTER_LIMIT);
    if (c->stops_only_at_limit) {
        esc_ins *tested = plus(&p.b, c->first, c->lead);
        esc_predicates_require(
            &p, esc_emit_op(&p.b, ESC_OP_LE, c->step > 0 ? tested : c->limit, c->step > 0 ? c->limit : tested), true);
    }
    for (uint32_t i = 0; i < 2 * tests.count; i++) {
        const esc_ins *test = tests.at[i / 2];
        bool is_on_right = is_invariant(c, test->args[0]), is_high_end = (i % 2 == 1) == (c->step > 0);
        esc_ins *args[] = {test->args[0], test->args[1]}, **index = &args[is_on_right];
        *index = index_at(&p.b, c, *index, i % 2 ? last_at(&p.b, c, c->guards.at[i / 2]->block) : c->first);
        require_below(&p, *index, (int64_t)INT32_MAX + 1);
        bool is_upper_bound = outcomes[i / 2] != is_on_right;
        if (is_high_end == is_upper_bound)
            esc_predicates_require(&p, esc_emit_op(&p.b, test->op, args[0], args[1]), outcomes[i / 2]);
    }
    esc_predicates_close(&p);
}

static void predicate(esc_optimiser *o, const counted_loop *c, esc_values *narrowings) {
    esc_values tests = {0};
    bool *outcomes = ESC_NEW(&o->scratch, bool, c->guards.count);
    for (uint32_t i = 0; i < c->guards.count; i++)
        ESC_PUSH(&o->scratch, tests, (esc_ins *)index_test(c, c->guards.at[i], &outcomes[i]));
    ESC_EACH_BIT (id, c->loop.body)
        ESC_EACH_INS (ins, o->ir->blocks.at[id])
            if (ins->op == ESC_OP_TO_I32 && is_counter(c, without_offset(ins, &(int64_t){0})))
                ESC_PUSH(&o->scratch, *narrowings, ins);
    emit_predicates(o, c, tests, outcomes);
}

bool esc_eliminate_range_checks(esc_optimiser *o) {
    if (!esc_may_predicate(o, ESC_PREDICATE_INDEX)) return false;
    ESC_LIST(counted_loop) chosen = {0};
    ESC_EACH_BLOCK (header, o->ir) {
        counted_loop c = {0};
        bool is_counted = false;
        if (header->preds.count != 2 || !esc_plain_loop_find(o, header, LEAST_TURNS, &c.loop)) continue;
        ESC_EACH_BIT (id, c.loop.body) is_counted = is_counted || find_counter(&c, o->ir->blocks.at[id]);
        if (is_counted && find_guards(o, &c)) ESC_PUSH(&o->scratch, chosen, c);
    }
    if (!chosen.count) return false;

    esc_values narrowings = {0};
    for (uint32_t i = 0; i < chosen.count; i++) predicate(o, &chosen.at[i], &narrowings);
    esc_predicates_make_exits(o);
    for (uint32_t i = 0; i < narrowings.count; i++) narrowings.at[i]->is_lossless = true;
    for (uint32_t i = 0; i < chosen.count; i++) {
        for (uint32_t k = 0; k < chosen.at[i].guards.count; k++) {
            esc_ins *guard = chosen.at[i].guards.at[k];
            esc_builder b = esc_build_before(o->ir, guard);
            guard->args[0] = esc_emit_const(&b, guard->args[0]->type, (esc_word){.i = esc_guard_outcome(guard)});
        }
    }
    return true;
}
