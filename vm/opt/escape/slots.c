#include "vm/opt/escape/slots.h"

/* Whether `to` can run after `from` without `barrier` running in between. Within a block, ids follow the order. */
static bool reaches(const esc_ir *ir, const esc_ins *from, const esc_ins *to, const esc_ins *barrier) {
    esc_arena scratch = {0};
    bool *seen = ESC_NEW(&scratch, bool, ir->blocks.count), found = false;
    esc_values starts = {0};
    ESC_PUSH(&scratch, starts, from->next);

    while (starts.count && !found) {
        const esc_ins *start = starts.at[--starts.count];
        esc_block *block = start->block;
        bool meets_barrier = barrier && barrier->block == block && barrier->id >= start->id;
        bool meets_target = to->block == block && to->id >= start->id;
        found = meets_target && !(meets_barrier && barrier->id < to->id);
        if (meets_barrier) continue;

        ESC_EACH_EDGE (edge, block) {
            if (!seen[edge->to->id]) ESC_PUSH(&scratch, starts, edge->to->first);
            seen[edge->to->id] = true;
        }
    }
    esc_arena_release(&scratch);
    return found;
}

bool esc_runs_repeatedly(const esc_ir *ir, const esc_ins *ins) { return reaches(ir, ins, ins, NULL); }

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

/* Searches the graph from what is live at the allocation, along the stores that can have run before it. */
esc_survivors esc_find_survivors(const esc_graph *graph, const esc_values *live, const esc_ins *allocation) {
    esc_survivors survivors = {.values = surviving_values(graph, live, allocation)};
    esc_values across = live[allocation->id];
    esc_bits pending = esc_bits_new(graph->scratch, graph->nodes.count);
    esc_bits visited = esc_bits_new(graph->scratch, graph->nodes.count);
    for (uint32_t i = 0; i < across.count; i++) esc_bits_merge(pending, graph->points_to[across.at[i]->id]);

    for (int node; (node = esc_bits_next(pending, 0)) >= 0;) {
        esc_bits_remove(pending, (uint32_t)node);
        esc_bits_add(visited, (uint32_t)node);
        const esc_node *holder = &graph->nodes.at[node];
        if (!holder->holds.count) continue;

        /* If no earlier object of the holder survives its making, then making it undoes every store before. */
        const esc_ins *reset = surviving_values(graph, live, holder->allocation).count ? NULL : holder->allocation;

        for (uint32_t i = 0; i < holder->holds.count; i++) {
            esc_held held = holder->holds.at[i];
            if (!reaches(graph->ir, held.store, allocation, reset)) continue;
            if (!esc_bits_has(visited, held.node)) esc_bits_add(pending, held.node);
            if (held.node != graph->node_of[allocation->id]) continue;

            if (!can_read_back(graph->ir, held.store, across)) return (esc_survivors){.unbounded = held.store};
            add_field(&survivors.fields, held.store, graph->scratch);
        }
    }
    return survivors;
}
