#include "vm/opt/predicates.h"

bool esc_may_predicate(const esc_optimiser *o, esc_predicate_kind kind) {
    return o->model->budget.predicates && o->leaves_out_cold_paths && !o->ir->function->tier.failed_predicates[kind];
}

/* In one turn, by any way out that has been taken: without a profile, a likelihood is only a guess. Each block comes
 * after all that lead to it in that turn. */
static float likelihood_of_leaving(esc_optimiser *o, const esc_loop *l) {
    float *reached = ESC_NEW(&o->scratch, float, o->ir->blocks.count), leaving = 0;
    reached[l->header->id] = 1;
    ESC_EACH_BIT (id, l->body) {
        esc_block *block = o->ir->blocks.at[id];
        ESC_EACH_EDGE (edge, block) {
            float taken = reached[id] * edge->likelihood;
            if (esc_bits_has(l->body, edge->to->id))
                reached[edge->to->id] += edge->to == l->header ? 0 : taken;
            else if (edge->count && *edge->count)
                leaving += taken;
        }
    }
    return leaving;
}

bool esc_plain_loop_find(esc_optimiser *o, esc_block *header, float least_turns, esc_loop *found) {
    if (!esc_loop_find(o, header, found) || !esc_edge_is_backward(header->preds.at[1])) return false;
    ESC_EACH_BIT (id, found->body) {
        esc_block *block = o->ir->blocks.at[id];
        if (block != header && esc_block_is_loop_header(block)) return false;
        ESC_EACH_INS (ins, block)
            if (esc_ins_has(ins, ESC_FX_EFFECT) && ins->op != ESC_OP_STORE && ins != block->last &&
                !esc_ins_is_check(ins))
                return false;
    }
    return likelihood_of_leaving(o, found) * least_turns <= 1;
}

esc_predicates esc_predicates_open(esc_optimiser *o, const esc_loop *l, esc_predicate_kind kind) {
    esc_predicates p = {
        {o->ir, esc_block_new(o->ir), .pos = l->header->last->pos}, l->header, esc_block_new(o->ir), l->entry->args};
    l->entry->to = p.b.block;
    l->entry->args = (esc_values){0};
    esc_edge *exit = esc_emit_jump(&(esc_builder){o->ir, p.failed, .pos = p.b.pos}, l->header);
    exit->count = &o->ir->function->tier.failed_predicates[kind];
    for (uint32_t i = 0; i < p.inputs.count; i++) ESC_PUSH(&o->ir->arena, exit->args, p.inputs.at[i]);
    return p;
}

void esc_predicates_require(esc_predicates *p, esc_ins *condition, bool outcome) {
    esc_block *next = esc_block_new(p->b.ir);
    esc_edge *edges = p->b.block->edges;
    esc_emit_branch(&p->b, condition, outcome ? next : p->failed, outcome ? p->failed : next);
    edges[!outcome].likelihood = 1;
    edges[outcome].likelihood = 0;
    p->b.block = next;
}

void esc_predicates_close(esc_predicates *p) { esc_emit_jump(&p->b, p->header)->args = p->inputs; }

static bool leaves_predicates(const esc_ir *ir, const esc_edge *edge) {
    for (int kind = 0; kind < ESC_PREDICATE_KINDS; kind++)
        if (edge->count == &ir->function->tier.failed_predicates[kind]) return !esc_block_is_exit(edge->to);
    return false;
}

void esc_predicates_make_exits(esc_optimiser *o) {
    esc_ir_tidy(o->ir);
    esc_prune_edges(o, leaves_predicates);
}
