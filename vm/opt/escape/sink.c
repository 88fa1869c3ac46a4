/* vm/opt/escape/sink.c: partial escape analysis, done by sinking the allocation to where the object escapes.
 *
 *     p = new Point                       p = new Point
 *     if rare then G.last = p end   ->    if rare then q = clone p; G.last = q; return q.x end
 *     return p.x                          return p.x
 *
 * The object is copied to the heap just before each escape, and the copy is used from then on. What is left of the
 * original no longer escapes, so other passes make it scalars or a stack object. It is worth it only if some path has
 * no escape. The code after an escape is duplicated if it is small, so that the original and the copy never merge. */
#include "vm/opt/escape/points_to.h"

/* A merge counts, because the object has another name after it, which this pass does not follow. */
static bool may_escape_at(const esc_optimiser *o, const esc_ins *ins, const esc_ins *object) {
    ESC_EACH_USE (use, ins) {
        if (*use != object) continue;
        if (esc_ins_has(ins, ESC_FX_ENDS)) return true;
        uint32_t operand = (uint32_t)(use - ins->args);
        if (esc_ins_is_call(ins) ? esc_call_keeps(o->program, ins, operand)
            : ins->op == ESC_OP_STORE || ins->op == ESC_OP_FILL
                ? operand == 1
                : ins->op == ESC_OP_OPAQUE || ins->op == ESC_OP_SHARE || ins->op == ESC_OP_SELECT ||
                      ins->op == ESC_OP_CLONE)
            return true;
    }
    return false;
}

static bool passes(const esc_edge *edge, const esc_ins *object) {
    for (uint32_t i = 0; i < edge->args.count; i++)
        if (edge->args.at[i] == object) return true;
    return false;
}

/* Whether the object can reach its next making, or a return, without having escaped. */
static bool has_path_without_escape(esc_optimiser *o, const esc_ins *object, esc_bits escaping_blocks) {
    esc_bits seen = esc_bits_new(&o->scratch, o->ir->blocks.count);
    esc_blocks stack = {0};
    ESC_PUSH(&o->scratch, stack, object->block);
    while (stack.count) {
        esc_block *block = stack.at[--stack.count];
        if (esc_bits_has(escaping_blocks, block->id)) continue;
        if (block->last->op == ESC_OP_RETURN) return true;
        ESC_EACH_EDGE (edge, block) {
            if (passes(edge, object)) continue;
            if (edge->to == object->block) return true;
            if (esc_bits_has(seen, edge->to->id)) continue;
            esc_bits_add(seen, edge->to->id);
            ESC_PUSH(&o->scratch, stack, edge->to);
        }
    }
    return false;
}

/* Splits each edge of a branch that passes the object on, so that the copy is not made for the other edge too. */
static void split_passing_edges(esc_ir *ir, const esc_ins *object) {
    ESC_EACH_BLOCK (block, ir) {
        ESC_EACH_EDGE (edge, block) {
            if (block->edge_count < 2 || !passes(edge, object)) continue;
            esc_builder b = {ir, esc_block_new(ir), .pos = block->last->pos};
            esc_emit_jump(&b, edge->to)->args = edge->args;
            edge->to = b.block;
            edge->args = (esc_values){0};
        }
    }
    esc_ir_tidy(ir);
}

/* The blocks that can run after an escape while the object is still in use. */
static esc_bits after_escapes(esc_optimiser *o, const esc_ins *object, esc_blocks starts, uint32_t *size) {
    const esc_bits *live_in = esc_ir_liveness(o->ir, &o->scratch);
    esc_bits region = esc_bits_new(&o->scratch, o->ir->blocks.count);
    esc_blocks stack = {0};
    for (uint32_t i = 0; i < starts.count; i++) ESC_PUSH(&o->scratch, stack, starts.at[i]);
    while (stack.count) {
        esc_block *block = stack.at[--stack.count];
        if (esc_bits_has(region, block->id) || !esc_bits_has(live_in[block->id], object->id)) continue;
        esc_bits_add(region, block->id);
        *size += esc_block_size(block);
        ESC_EACH_EDGE (edge, block) ESC_PUSH(&o->scratch, stack, edge->to);
    }
    return region;
}

static void sink(esc_optimiser *o, esc_ins *object, esc_values firsts, const esc_node *origin) {
    esc_ir *ir = o->ir;
    /* Each escape starts a block, which is reached by one jump. */
    esc_blocks starts = {0}, before = {0};
    for (uint32_t i = firsts.count; i-- > 0;) {
        esc_builder b = {ir, firsts.at[i]->block, .pos = firsts.at[i]->pos};
        ESC_PUSH(&o->scratch, starts, esc_block_new(ir));
        esc_block_move_tail(firsts.at[i], starts.at[starts.count - 1]);
        esc_emit_jump(&b, starts.at[starts.count - 1]);
    }
    esc_ir_tidy(ir);
    for (uint32_t i = 0; i < starts.count; i++) ESC_PUSH(&o->scratch, before, starts.at[i]->preds.at[0]->from);

    uint32_t size = 0, variable = esc_variable_new(ir, object->type);
    esc_bits region = after_escapes(o, object, starts, &size);
    esc_block **copies = size <= o->model->guessing.split_size ? esc_copy_region(ir, region, &o->scratch).blocks : NULL;

    /* Every use reads a variable, which holds the original until an escape puts the copy in it. */
    ESC_EACH_BLOCK (block, ir) {
        ESC_EACH_INS (ins, block) {
            esc_builder b = esc_build_before(ir, ins);
            ESC_EACH_USE (use, ins)
                if (*use == object) *use = esc_variable_get(&b, variable);
        }
    }
    esc_builder b = esc_build_before(ir, object->op == ESC_OP_PARAM ? object->block->first : object->next);
    esc_variable_set(&b, variable, object);

    for (uint32_t i = 0; i < starts.count; i++) {
        b = esc_build_before(ir, before.at[i]->last);
        esc_ins *copy = ESC_EMIT(&b, ESC_OP_CLONE, object->type, esc_variable_get(&b, variable));
        copy->site = esc_site_copy(o->program, origin->allocation->site, origin->allocation->site->pos);
        copy->site->is_sunk = true;
        copy->site->reason = ESC_WHY_PARTIAL;
        copy->site->trail = origin->escapes;
        esc_variable_set(&b, variable, copy);
        if (copies) before.at[i]->edges[0].to = copies[starts.at[i]->id];
    }
    esc_variables_promote(ir);
    o->copies++;
}

typedef struct {
    esc_values firsts; /* the first escape in each block that has one */
    esc_bits blocks;
    bool by_branch; /* it is also passed on by an edge of a branch */
    bool is_sunk;   /* this has been done to it before */
} escapes;

static escapes find_escapes(esc_optimiser *o, const esc_ins *object) {
    escapes found = {.blocks = esc_bits_new(&o->scratch, o->ir->blocks.count)};
    for (uint32_t id = object->id; id < o->ir->value_count; id++) {
        esc_ins *ins = o->ir->values[id];
        if (esc_block_is_exit(ins->block) || esc_bits_has(found.blocks, ins->block->id)) continue;
        if (!may_escape_at(o, ins, object)) continue;
        found.is_sunk |= ins->op == ESC_OP_CLONE;
        found.by_branch |= ins->op == ESC_OP_BRANCH;
        if (ins->op == ESC_OP_BRANCH) continue;
        ESC_PUSH(&o->scratch, found.firsts, ins);
        esc_bits_add(found.blocks, ins->block->id);
    }
    return found;
}

static bool try_sinking(esc_optimiser *o, esc_ins *object, const esc_node *origin) {
    escapes found = find_escapes(o, object);
    if (found.is_sunk || (!found.firsts.count && !found.by_branch)) return false;
    if (!has_path_without_escape(o, object, found.blocks)) return false;

    split_passing_edges(o->ir, object);
    sink(o, object, find_escapes(o, object).firsts, origin);
    return true;
}

/* The block parameter that takes over as the only name of `object`, if all that it merges are fresh objects of that
 * class. It is then sunk in their place, as in `p = c and Point(1) or Point(2)`. */
static esc_ins *merge_of_fresh(esc_optimiser *o, const esc_ins *object) {
    const esc_edge *onward = object->block->edge_count == 1 ? object->block->edges : NULL;
    uint32_t index = 0;
    while (onward && index < onward->args.count && onward->args.at[index] != object) index++;
    if (!onward || index == onward->args.count) return NULL;

    for (uint32_t p = 0; p < onward->to->preds.count; p++) {
        const esc_edge *edge = onward->to->preds.at[p];
        const esc_ins *input = edge->args.at[index];
        if (input->op != ESC_OP_NEW || input->type != object->type || input->site->length != object->site->length ||
            input->block != edge->from || edge->from->edge_count != 1 || esc_edge_is_backward(edge))
            return NULL;
        for (uint32_t i = 0; i < edge->args.count; i++)
            if (i != index && edge->args.at[i] == input) return NULL;
        for (const esc_ins *ins = input; ins != edge->from->last; ins = ins->next)
            if (may_escape_at(o, ins, input)) return NULL;
    }
    return onward->to->preds.count > 1 ? onward->to->params.at[index] : NULL;
}

bool esc_sink_allocations(esc_optimiser *o) {
    if (!o->model->scalars.partial || o->copies >= ESC_MAX_COPIES || esc_ir_size(o->ir) > ESC_MAX_GROWN_SIZE)
        return false;
    const esc_graph *graph = esc_escape_analyse(o->ir, &o->scratch);

    /* Backwards, since a holder is usually made after what it holds, and has to be sunk first. */
    for (uint32_t i = graph->nodes.count; i-- > 0;) {
        const esc_node *node = &graph->nodes.at[i];
        if (node->kind != ESC_NODE_ALLOCATION || !node->allocation->site || !node->escapes) continue;
        esc_ins *merged = merge_of_fresh(o, node->allocation);
        if (try_sinking(o, merged ? merged : node->allocation, node)) return true;
    }
    return false;
}
