/* vm/opt/peel.c: peels the first turn of a long inner loop, so that its invariant checks are made only there.
 *
 *     for j = 0, n do                        check j, a; check_null self.b; ...        the first turn
 *       check j, a                     =>    for j = 1, n do
 *       check_null self.b; ...                 check j, a; ...
 *
 * A check cannot move above another that may fail first, so LLVM hoists only those at the very top of a loop. But it
 * does remove the loads and checks that the peeled turn has already made. It frees no object. */
#include "vm/opt/loops.h"

/* Peeling has to save this many checks, in a loop that leaves in at most one turn of so many. Both are our choices. */
enum { LEAST_CHECKS = 2, LEAST_TURNS = 8 };

/* The alias classes that the loop writes. False if it has a loop inside, or anything that may move objects. */
static bool find_writes(const esc_ir *ir, const esc_loop *l, esc_bits written) {
    ESC_EACH_BIT (id, l->body) {
        const esc_block *block = ir->blocks.at[id];
        if (esc_block_has_safepoint(block) || (block != l->header && esc_block_is_loop_header(block))) return false;
        ESC_EACH_INS (ins, block) {
            if (esc_op_is_bulk(ins->op) && esc_ins_has(ins, ESC_FX_EFFECT)) return false;
            if (ins->op == ESC_OP_STORE) esc_bits_add(written, ins->leaf->alias);
        }
    }
    return true;
}

/* A branch to a trap or an exit counts too. */
static bool is_check(const esc_ins *ins) {
    const esc_edge *edges = ins->block->edges;
    bool is_guard =
        ins->op == ESC_OP_BRANCH && (esc_block_is_dead_end(edges[0].to) || esc_block_is_dead_end(edges[1].to));
    return is_guard || ins->op == ESC_OP_CHECK || ins->op == ESC_OP_CHECK_NULL;
}

/* Those that every turn makes with the same outcome, but only after something that varies. */
static uint32_t stuck_checks(esc_optimiser *o, const esc_loop *l, esc_bits written) {
    esc_bits varying = esc_bits_new(&o->scratch, o->ir->value_count);
    uint32_t count = 0;
    bool is_at_top = true;
    ESC_EACH_BIT (id, l->body) {
        const esc_block *block = o->ir->blocks.at[id];
        for (uint32_t i = 0; i < block->params.count; i++) esc_bits_add(varying, block->params.at[i]->id);
        ESC_EACH_INS (ins, block) {
            bool varies = ins->op == ESC_OP_LOAD ? esc_bits_has(written, ins->leaf->alias)
                                                 : !esc_ins_has(ins, ESC_FX_PURE) && !is_check(ins);
            for (uint32_t i = 0; i < ins->arg_count; i++) varies |= esc_bits_has(varying, ins->args[i]->id);
            if (varies) esc_bits_add(varying, ins->id);
            if (varies && esc_ins_has(ins, ESC_FX_EFFECT)) is_at_top = false;
            count += !varies && !is_at_top && is_check(ins) && esc_block_dominates(block, l->back->from);
        }
    }
    return count;
}

static bool is_long(const esc_ir *ir, const esc_loop *l) {
    bool has_profile = false;
    ESC_EACH_BIT (id, l->body) {
        ESC_EACH_EDGE (edge, ir->blocks.at[id]) {
            if (esc_bits_has(l->body, edge->to->id) || esc_block_is_dead_end(edge->to)) continue;
            if (edge->likelihood * LEAST_TURNS > 1) return false;
            has_profile = true;
        }
    }
    return has_profile;
}

bool esc_peel_loops(esc_optimiser *o) {
    uint32_t room = o->model->budget.peeled_size;
    esc_blocks chosen = {0};
    ESC_EACH_BLOCK (header, o->ir) {
        esc_loop l;
        if (!room || header->preds.count != 2 || !esc_loop_find(o, header, &l) || !is_long(o->ir, &l)) continue;
        uint32_t size = 0;
        ESC_EACH_BIT (id, l.body) size += esc_block_size(o->ir->blocks.at[id]);
        esc_bits written = esc_bits_new(&o->scratch, o->program->alias_count);
        if (size > room || !find_writes(o->ir, &l, written) || stuck_checks(o, &l, written) < LEAST_CHECKS) continue;
        room -= size;
        ESC_PUSH(&o->scratch, chosen, header);
    }

    /* Peeling numbers the blocks anew, so each body is found again. */
    for (uint32_t i = 0; i < chosen.count; i++) {
        esc_loop l;
        if (esc_loop_find(o, chosen.at[i], &l)) esc_loop_peel(o, l.header, l.body);
    }
    return chosen.count > 0;
}
