/* vm/opt/loops.c: copies the start of a loop in front of it.
 * Unrolling peels a short loop of constant length a turn at a time, where that can free an object: each turn then has
 * allocations of its own, and indexes arrays by constants. Rotating peels only the test, which leaves LLVM a loop with
 * one way back and whose first loads are sure to run. */
#include "vm/opt/passes.h"

enum { MAX_UNROLLED_SIZE = 1200, MAX_ROTATED_SIZE = 16 };
enum { CALL_WEIGHT = 250, ALLOCATION_WEIGHT = 40, BARRIER_WEIGHT = 20 };

typedef struct {
    esc_block *header;
    esc_edge *entry, *back; /* the first and the last edge into it */
    esc_bits body;
} loop;

static bool find_loop(esc_optimiser *o, esc_block *header, loop *found) {
    if (!esc_block_is_loop_header(header)) return false;
    *found = (loop){header, header->preds.at[0], header->preds.at[header->preds.count - 1],
                    esc_bits_new(&o->scratch, o->ir->blocks.count)};
    esc_bits_add(found->body, header->id);
    esc_blocks stack = {0};
    for (uint32_t p = 0; p < header->preds.count; p++)
        if (esc_edge_is_backward(header->preds.at[p])) ESC_PUSH(&o->scratch, stack, header->preds.at[p]->from);
    while (stack.count) {
        const esc_block *block = stack.at[--stack.count];
        if (esc_bits_has(found->body, block->id)) continue;
        if (!esc_block_dominates(header, block)) return false;
        esc_bits_add(found->body, block->id);
        for (uint32_t p = 0; p < block->preds.count; p++) ESC_PUSH(&o->scratch, stack, block->preds.at[p]->from);
    }
    return true;
}

static void peel(esc_optimiser *o, esc_block *header, esc_bits region) {
    bool *enters = ESC_NEW(&o->scratch, bool, header->preds.count);
    for (uint32_t p = 0; p < header->preds.count; p++) enters[p] = !esc_edge_is_backward(header->preds.at[p]);
    esc_copy_for_edges(o, header, region, enters);
}

static bool would_gain(const esc_optimiser *o, const loop *l, const esc_ins *ins) {
    for (uint32_t i = 0; ins->op == ESC_OP_NEW && i < l->back->args.count; i++)
        if (l->back->args.at[i] == ins && ins->site && o->model->scalars.merges != ESC_MERGE_ANY) return true;
    if (ins->op != ESC_OP_LOAD && ins->op != ESC_OP_STORE) return false;
    const esc_ins *base = ins->args[0], *stored = ins->op == ESC_OP_STORE ? ins->args[1] : base;
    if (!esc_ins_offset(ins)) return false;
    if (base->op == ESC_OP_NEW && base->site && base->site->length >= 0 &&
        base->site->length <= o->model->scalars.array_length)
        return true;
    return stored->op == ESC_OP_NEW && base->op == ESC_OP_PARAM && base->block->id &&
           esc_bits_has(l->body, stored->block->id);
}

typedef struct {
    esc_word *words; /* by value id */
    bool *is_known;
} trial;

static void take(trial *t, const esc_ins *to, const esc_ins *from, const trial *source) {
    t->is_known[to->id] = from->op == ESC_OP_CONST || source->is_known[from->id];
    t->words[to->id] = from->op == ESC_OP_CONST ? from->imm : source->words[from->id];
}

/* Works out what it can of one turn. True if the turn is sure to leave the loop. */
static bool run_turn(const esc_optimiser *o, const loop *l, trial *t) {
    ESC_EACH_BIT (id, l->body) {
        const esc_block *block = o->ir->blocks.at[id];
        ESC_EACH_INS (ins, block) {
            if (!esc_op_is_arithmetic(ins->op)) continue;
            const esc_ins *a = ins->args[0], *b = ins->args[ins->arg_count - 1];
            take(t, a, a, t);
            take(t, b, b, t);
            t->is_known[ins->id] = t->is_known[a->id] && t->is_known[b->id];
            t->words[ins->id] = esc_op_evaluate(ins->op, t->words[a->id], t->words[b->id]);
        }
        const esc_ins *condition = block->edge_count == 2 ? block->last->args[0] : NULL;
        if (condition && t->is_known[condition->id] && esc_block_dominates(block, l->back->from) &&
            !esc_bits_has(l->body, block->edges[!t->words[condition->id].i].to->id))
            return true;
    }
    return false;
}

/* What an instruction adds to a loop beyond its size, once it has been expanded. */
static uint32_t extra_weight(const esc_ins *ins) {
    if (ins->op == ESC_OP_STORE) return esc_ins_is_ref(ins->args[1]) ? BARRIER_WEIGHT : 0;
    return esc_ins_is_call(ins) ? CALL_WEIGHT : ins->op == ESC_OP_NEW ? ALLOCATION_WEIGHT : 0;
}

static bool ends_within(esc_optimiser *o, const loop *l, uint32_t most_turns) {
    trial turns[2];
    for (int i = 0; i < 2; i++)
        turns[i] =
            (trial){ESC_NEW(&o->scratch, esc_word, o->ir->value_count), ESC_NEW(&o->scratch, bool, o->ir->value_count)};
    for (uint32_t turn = 0; turn < most_turns; turn++) {
        const esc_edge *edge = turn ? l->back : l->entry;
        for (uint32_t i = 0; i < edge->args.count; i++)
            take(&turns[turn % 2], l->header->params.at[i], edge->args.at[i], &turns[!(turn % 2)]);
        if (run_turn(o, l, &turns[turn % 2])) return true;
    }
    return false;
}

bool esc_unroll_loops(esc_optimiser *o) {
    const esc_scalar_rules *rules = &o->model->scalars;
    if (!rules->unrolled_turns || esc_ir_size(o->ir) > ESC_MAX_GROWN_SIZE) return false;
    ESC_EACH_BLOCK (header, o->ir) {
        loop l;
        if (header->preds.count != 2 || !find_loop(o, header, &l)) continue;
        bool gains = false;
        uint32_t size = 0, extra = 0;
        ESC_EACH_BIT (id, l.body) {
            size += esc_block_size(o->ir->blocks.at[id]);
            ESC_EACH_INS (ins, o->ir->blocks.at[id]) {
                gains |= would_gain(o, &l, ins);
                extra += extra_weight(ins);
            }
        }
        if (!gains) continue;
        uint32_t turns = MIN(MAX_UNROLLED_SIZE / size, rules->unrolled_weight / (size + extra));
        if (!ends_within(o, &l, MIN(turns, rules->unrolled_turns))) continue;
        peel(o, header, l.body);
        return true;
    }
    return false;
}

/* By a branch to code that goes on, rather than to a trap or an exit. */
static bool leaves(const loop *l, esc_block *block) {
    ESC_EACH_EDGE (edge, block)
        if (!esc_bits_has(l->body, edge->to->id) && !esc_block_is_dead_end(edge->to)) return true;
    return false;
}

static bool is_invariant(const loop *l, const esc_ins *value) {
    bool is_computed = esc_ins_has(value, ESC_FX_PURE) && value->block == l->header;
    for (uint32_t i = 0; is_computed && i < value->arg_count; i++) is_computed = is_invariant(l, value->args[i]);
    return is_computed || !esc_bits_has(l->body, value->block->id);
}

static bool is_worth_rotating(const loop *l) {
    esc_block *header = l->header;
    if (header->edge_count != 2) return false;
    /* A guess that cannot change is then made once, and folded away in the loop. */
    if (is_invariant(l, header->last->args[0])) return esc_block_is_dead_end(header->edges[1].to);
    for (uint32_t p = 0; p < header->preds.count; p++)
        if (esc_edge_is_backward(header->preds.at[p]) && leaves(l, header->preds.at[p]->from)) return false;
    return leaves(l, header);
}

bool esc_rotate_loops(esc_optimiser *o) {
    ESC_EACH_BLOCK (header, o->ir) {
        loop l;
        if (esc_block_size(header) > MAX_ROTATED_SIZE || esc_block_has_safepoint(header) || !find_loop(o, header, &l) ||
            !is_worth_rotating(&l))
            continue;
        esc_bits region = esc_bits_new(&o->scratch, o->ir->blocks.count);
        esc_bits_add(region, header->id);
        peel(o, header, region);
        return true;
    }
    return false;
}
