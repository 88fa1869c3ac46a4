/* vm/opt/escape/stack.c: puts objects that do not escape in the frame, and gives every other allocation its reason.
 * In a loop an allocation reuses its slot, so the object of an earlier turn must be dead, or be held only by values
 * that the allocation can test: it then takes a slot that none of them is using. */
#include "vm/opt/escape/points_to.h"

enum { MAX_SLOTS = 4 };

typedef struct {
    esc_optimiser *o;
    esc_flow *flow;
    const esc_values *live; /* by value id: the references that are live across each allocation */
    esc_values *carriers;   /* by node: the stores whose fields may still hold an earlier object */
    uint32_t frame_bytes;
} placer;

/* Whether `to` can run after `from` without `barrier` running in between. */
static bool reaches(const placer *p, const esc_ins *from, const esc_ins *to, const esc_ins *barrier) {
    esc_arena scratch = {0};
    bool *seen = ESC_NEW(&scratch, bool, p->o->ir->blocks.count), found = false;
    const esc_ins **starts = ESC_NEW(&scratch, const esc_ins *, p->o->ir->blocks.count + 1);
    uint32_t depth = 0;
    for (starts[depth++] = from->next; depth && !found;) {
        const esc_ins *start = starts[--depth];
        esc_block *block = start->block;
        bool is_barred = barrier && barrier->block == block && barrier->id >= start->id;
        found = to->block == block && to->id >= start->id && !(is_barred && barrier->id < to->id);
        ESC_EACH_EDGE (edge, block) {
            if (is_barred || seen[edge->to->id]) continue;
            seen[edge->to->id] = true;
            starts[depth++] = edge->to->first;
        }
    }
    esc_arena_release(&scratch);
    return found;
}

static esc_values occupants_of(const placer *p, const esc_ins *allocation) {
    esc_values live = p->live[allocation->id], occupants = {0};
    for (uint32_t i = 0; i < live.count; i++)
        if (esc_bits_has(p->flow->points_to[live.at[i]->id], p->flow->node_of[allocation->id]))
            ESC_PUSH(&p->o->scratch, occupants, live.at[i]);
    return occupants;
}

/* Whether the field that `store` sets can be read at `allocation`, to see which slot it is using. */
static bool can_read_back(const placer *p, const esc_ins *store, const esc_ins *allocation) {
    const esc_ins *holder = store->args[0];
    if (store->op != ESC_OP_STORE || esc_ins_offset(store) || holder->op != ESC_OP_NEW) return false;
    esc_values live = p->live[allocation->id];
    uint32_t i = 0;
    while (i < live.count && live.at[i] != holder) i++;
    return i < live.count && !reaches(p, holder, holder, NULL);
}

static void add_carrier(const placer *p, const esc_ins *store, const esc_ins *allocation) {
    esc_values *carriers = &p->carriers[p->flow->node_of[allocation->id]];
    for (uint32_t i = 0; i < carriers->count; i++)
        if (carriers->at[i]->args[0] == store->args[0] && carriers->at[i]->imm.i == store->imm.i) return;
    ESC_PUSH(&p->o->scratch, *carriers, (esc_ins *)store);
}

/* The store through which a live object may still hold an earlier object of `allocation`, if there is one.
 * A holder that has been made again since the store holds nothing from before. */
static const esc_ins *earlier_object_is_held(const placer *p, const esc_ins *allocation) {
    const esc_flow *flow = p->flow;
    esc_bits reachable = esc_bits_new(&p->o->scratch, flow->nodes.count),
             done = esc_bits_new(&p->o->scratch, flow->nodes.count);
    esc_values live = p->live[allocation->id];
    for (uint32_t i = 0; i < live.count; i++) esc_bits_merge(reachable, flow->points_to[live.at[i]->id]);
    for (int node = 0; (node = esc_bits_next(reachable, node)) >= 0;) {
        if (esc_bits_has(done, (uint32_t)node++)) continue;
        const esc_node *holder = &flow->nodes.at[node - 1];
        esc_bits_add(done, (uint32_t)node - 1);
        bool is_remade = holder->holds.count && occupants_of(p, holder->allocation).count == 0;
        for (uint32_t i = 0; i < holder->holds.count; i++) {
            esc_held held = holder->holds.at[i];
            if (!reaches(p, held.store, allocation, is_remade ? holder->allocation : NULL)) continue;
            if (held.node == flow->node_of[allocation->id]) {
                if (!can_read_back(p, held.store, allocation)) return held.store;
                add_carrier(p, held.store, allocation);
            }
            esc_bits_add(reachable, held.node);
            node = 0;
        }
    }
    return NULL;
}

static bool kind_may_be_on_stack(const esc_stack_rules *rules, const esc_type *type) {
    return type->kind == ESC_T_ARRAY ? rules->arrays : type->kind == ESC_T_DELEGATE ? rules->delegates : rules->objects;
}

/* ESC_WHY_STACK, with the slots set, or what stands in the way and where. */
static esc_reason judge(placer *p, esc_ins *allocation, const esc_pos **where) {
    const esc_stack_rules *rules = &p->o->model->stack;
    const esc_site *site = allocation->site;
    if (!kind_may_be_on_stack(rules, site->type)) return ESC_WHY_KIND;
    if (site->length < 0 && !rules->variable_arrays) return ESC_WHY_VARIABLE_LENGTH;
    uint64_t bytes = esc_shape_bytes(&site->type->shape, site->length < 0 ? 0 : (uint64_t)site->length);
    if (bytes > rules->object_bytes + rules->uncounted_bytes) return ESC_WHY_TOO_LARGE;
    if (site->length < 0) bytes = rules->object_bytes + rules->uncounted_bytes;
    uint32_t slots = 1;
    if (reaches(p, allocation, allocation, NULL)) {
        if (!rules->in_loops) return ESC_WHY_IN_LOOP;
        const esc_ins *store = earlier_object_is_held(p, allocation);
        slots += occupants_of(p, allocation).count + p->carriers[p->flow->node_of[allocation->id]].count;
        if (store) *where = store->pos;
        if (store || slots > MAX_SLOTS) return ESC_WHY_LOOP_CARRIED;
    }
    bytes -= bytes % ESC_OBJECT_ALIGN;
    if (bytes > rules->frame_bytes || p->frame_bytes + bytes * slots > rules->frame_bytes) return ESC_WHY_FRAME_FULL;
    allocation->frame.bytes = (uint32_t)bytes;
    allocation->frame.slots = slots;
    p->frame_bytes += (uint32_t)bytes * slots;
    return ESC_WHY_STACK;
}

static void keep_on_heap(placer *p, esc_node *node, esc_reason reason, const esc_pos *where) {
    esc_program *program = p->o->program;
    esc_site *site = node->allocation->site;
    /* Without a stack for it, the reason is whatever kept it from being replaced. */
    if (reason == ESC_WHY_KIND && p->o->model->is_switched_off)
        reason = program->options.tier == ESC_TIER_BASELINE ? ESC_WHY_BASELINE : ESC_WHY_SWITCHED_OFF;
    if (reason == ESC_WHY_KIND && site->reason && !p->o->model->scalars.only_stack_objects)
        reason = site->reason, where = site->blocked_at;
    site->reason = reason;
    site->trail = esc_trail_new(program, reason, where, NULL, "%s", esc_reasons[reason].reason);
    node->escapes = esc_trail_new(program, ESC_WHY_CYCLE, where, NULL, "that %s stays on the heap: %s",
                                  site->type->name, esc_reasons[reason].reason);
}

static void place(placer *p, esc_ins *allocation) {
    esc_values operands = {0}, occupants = allocation->frame.slots > 1 ? occupants_of(p, allocation) : (esc_values){0};
    if (allocation->arg_count) ESC_PUSH(&p->o->ir->arena, operands, allocation->args[0]);
    for (uint32_t i = 0; i < occupants.count; i++) ESC_PUSH(&p->o->ir->arena, operands, occupants.at[i]);
    esc_builder b = esc_build_before(p->o->ir, allocation);
    esc_values carriers = p->carriers[p->flow->node_of[allocation->id]];
    for (uint32_t i = 0; i < carriers.count; i++) {
        const esc_ins *store = carriers.at[i];
        ESC_PUSH(&p->o->ir->arena, operands,
                 esc_emit_load(&b, store->args[0], NULL, store->imm.i - store->leaf->offset, store->leaf));
    }
    allocation->args = operands.at;
    allocation->arg_count = operands.count;
    allocation->in_frame = true;
    *allocation->site = (esc_site){.type = allocation->type,
                                   .pos = allocation->site->pos,
                                   .origin = allocation->site->origin,
                                   .user_pos = allocation->site->user_pos,
                                   .code = p->o->ir->code,
                                   .length = allocation->site->length,
                                   .placement = ESC_ON_STACK,
                                   .reason = ESC_WHY_STACK};
}

static void record_escape(const placer *p, const esc_node *node) {
    const esc_model *model = p->o->model;
    esc_site *site = node->allocation->site;
    bool has_no_chance = model->scalars.only_stack_objects && !model->is_switched_off &&
                         !kind_may_be_on_stack(&model->stack, site->type);
    site->reason = has_no_chance ? ESC_WHY_KIND : site->is_sunk ? ESC_WHY_PARTIAL : node->escapes->reason;
    site->trail = node->escapes;
    if (site->obstacle && site->reason == ESC_WHY_VIRTUAL)
        site->trail =
            esc_trail_new(p->o->program, site->reason, site->obstacle->pos, site->trail, "%s", site->obstacle->step);
}

bool esc_place_on_stack(esc_optimiser *o) {
    placer p = {o, esc_flow_analyse(o->ir, &o->scratch), esc_ir_roots(o->ir, &o->scratch)};
    esc_node *nodes = p.flow->nodes.at, *end = nodes + p.flow->nodes.count;
    bool *is_refused = ESC_NEW(&o->scratch, bool, p.flow->nodes.count);
    p.carriers = ESC_NEW(&o->scratch, esc_values, p.flow->nodes.count);
    o->has_placed_stack_objects = true;
    for (esc_node *node = nodes + 1; node < end; node++) {
        esc_ins *allocation = node->allocation;
        if (!allocation->site || node->escapes) continue;
        const esc_pos *where = allocation->pos;
        esc_reason reason = judge(&p, allocation, &where);
        is_refused[node - nodes] = reason != ESC_WHY_STACK;
        if (reason != ESC_WHY_STACK)
            keep_on_heap(&p, node, reason, where);
        else if (p.carriers[node - nodes].count && !node->contents_escape)
            node->contents_escape = esc_trail_new(o->program, ESC_WHY_LOOP_CARRIED, where, NULL,
                                                  "that object is carried round a loop in a field");
        else if (allocation->site->length < 0 && !node->contents_escape)
            node->contents_escape =
                esc_trail_new(o->program, ESC_WHY_CYCLE, where, NULL, "that array goes to the heap when it is long");
    }
    esc_flow_solve(p.flow);
    for (esc_node *node = nodes + 1; node < end; node++) {
        if (!node->allocation->site || is_refused[node - nodes]) continue;
        if (node->escapes)
            record_escape(&p, node);
        else
            place(&p, node->allocation);
    }
    esc_ir_tidy(o->ir);
    return false; /* there is nothing new to simplify */
}
