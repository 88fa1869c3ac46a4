#include "vm/opt/escape/slots.h"

/* Within a block, ids follow the order. */
static bool runs_between(const esc_ins *ins, const esc_block *block, uint32_t after, uint32_t before) {
    return ins && ins->block == block && ins->id > after && ins->id < before;
}

/* The blocks after whose end `to` can run without `barrier` running in between. */
static esc_bits leading_to(const esc_ir *ir, const esc_ins *to, const esc_ins *barrier, esc_arena *scratch) {
    esc_bits leading = esc_bits_new(scratch, ir->blocks.count);
    esc_blocks entered = {0};
    if (!barrier || barrier->block != to->block || barrier->id >= to->id) ESC_PUSH(scratch, entered, to->block);
    while (entered.count) {
        const esc_block *block = entered.at[--entered.count];
        for (uint32_t p = 0; p < block->preds.count; p++) {
            esc_block *from = block->preds.at[p]->from;
            if (esc_bits_has(leading, from->id)) continue;
            esc_bits_add(leading, from->id);
            if (!barrier || barrier->block != from) ESC_PUSH(scratch, entered, from);
        }
    }
    return leading;
}

/* Whether `to` can run after `from` without `barrier` running in between, given the blocks that lead to it. */
static bool reaches(const esc_ins *from, const esc_ins *to, const esc_ins *barrier, esc_bits leading) {
    if (to->block == from->block && to->id > from->id) return !runs_between(barrier, from->block, from->id, to->id);
    return esc_bits_has(leading, from->block->id) && !runs_between(barrier, from->block, from->id, UINT32_MAX);
}

bool esc_runs_repeatedly(const esc_ir *ir, const esc_ins *ins) {
    esc_arena scratch = {0};
    bool repeats = esc_bits_has(leading_to(ir, ins, NULL, &scratch), ins->block->id);
    esc_arena_release(&scratch);
    return repeats;
}

static esc_values surviving_values(const esc_graph *graph, const esc_values *live, const esc_ins *allocation) {
    esc_values across = live[allocation->id], values = {0};
    for (uint32_t i = 0; i < across.count; i++)
        if (esc_bits_has(graph->points_to[across.at[i]->id], graph->node_of[allocation->id]))
            ESC_PUSH(graph->scratch, values, across.at[i]);
    return values;
}

/* Whether `store` sets one known field of one known object, which is at hand among the `live` values. */
static bool can_read_back(const esc_ir *ir, const esc_ins *store, esc_values live) {
    const esc_ins *holder = store->args[0];
    if (store->op != ESC_OP_STORE || esc_ins_offset(store) || holder->op != ESC_OP_NEW) return false;
    for (uint32_t i = 0; i < live.count; i++)
        if (live.at[i] == holder) return !esc_runs_repeatedly(ir, holder);
    return false;
}

static void add_field(esc_values *fields, const esc_ins *store, esc_arena *scratch) {
    for (uint32_t i = 0; i < fields->count; i++)
        if (fields->at[i]->args[0] == store->args[0] && fields->at[i]->displacement == store->displacement) return;
    ESC_PUSH(scratch, *fields, (esc_ins *)store);
}

static bool holds_any(const esc_node *holder, esc_bits nodes) {
    for (uint32_t i = 0; i < holder->holds.count; i++)
        for (uint32_t word = 0; word < nodes.word_count; word++)
            if (holder->holds.at[i].nodes.words[word] & nodes.words[word]) return true;
    return false;
}

/* The node, and those that may hold it at any depth. */
static esc_bits with_its_holders(const esc_graph *graph, uint32_t node) {
    esc_bits found = esc_bits_new(graph->scratch, graph->nodes.count);
    esc_bits_add(found, node);
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t id = 0; id < graph->nodes.count; id++)
            if (!esc_bits_has(found, id) && holds_any(&graph->nodes.at[id], found))
                esc_bits_add(found, id), grew = true;
    }
    return found;
}

/* Searches the graph from what is live at the allocation, along the stores that can have run before it. */
esc_survivors esc_find_survivors(const esc_graph *graph, const esc_values *live, const esc_ins *allocation) {
    esc_survivors survivors = {.values = surviving_values(graph, live, allocation)};
    esc_values across = live[allocation->id];
    esc_bits pending = esc_bits_new(graph->scratch, graph->nodes.count);
    esc_bits visited = esc_bits_new(graph->scratch, graph->nodes.count);
    for (uint32_t i = 0; i < across.count; i++) esc_bits_merge(pending, graph->points_to[across.at[i]->id]);

    uint32_t own = graph->node_of[allocation->id];
    esc_bits holders = with_its_holders(graph, own);
    for (int node; (node = esc_bits_next(pending, 0)) >= 0;) {
        esc_bits_add(visited, (uint32_t)node);
        const esc_node *holder = &graph->nodes.at[node];
        if (esc_bits_has(holders, (uint32_t)node) && holder->stores.count) {
            /* If no earlier object of the holder survives its making, then making it undoes every store before. */
            const esc_ins *reset = surviving_values(graph, live, holder->allocation).count ? NULL : holder->allocation;
            esc_bits leading = leading_to(graph->ir, allocation, reset, graph->scratch);

            for (uint32_t i = 0; i < holder->stores.count; i++) {
                const esc_ins *store = holder->stores.at[i];
                if (!reaches(store, allocation, reset, leading)) continue;
                esc_bits stored = esc_graph_stored(graph, holder, store);
                esc_bits_merge(pending, stored);
                if (!esc_bits_has(stored, own)) continue;

                if (!can_read_back(graph->ir, store, across)) return (esc_survivors){.unbounded = store};
                add_field(&survivors.fields, store, graph->scratch);
            }
        }
        for (uint32_t word = 0; word < pending.word_count; word++) pending.words[word] &= ~visited.words[word];
    }
    return survivors;
}
