/* vm/opt/escape/stack.c: stack allocation. It puts the objects that do not escape in the frame, and gives every other
 * allocation its reason.
 *
 *     a = new Buffer           does not escape: goes in the frame
 *     a.items = new i32[5000]  does not escape, but is over the size limit: stays on the heap
 *
 * An object that stays on the heap must not point into the frame. So the pass first judges each allocation by itself,
 * then counts the refused ones as escapes and solves the graph again, and only then rewrites what is left. */
#include "vm/opt/escape/slots.h"

/* How many objects of one allocation in a loop may be alive at once. Each needs its own room in the frame, and
 * a test at run time of whether it is free. It is our choice: a loop that keeps its last object needs two. */
enum { MAX_SLOTS = 4 };

/* Beyond this many fields, a call of the runtime copies an object in less code. It is our choice. */
enum { MAX_COPIED_FIELDS = 16 };

/* What is decided for one allocation before the graph is solved again. */
typedef struct {
    bool is_refused;
    uint32_t bytes, slots;
    esc_survivors survivors;
} plan;

typedef struct {
    esc_optimiser *o;
    esc_graph *graph;
    const esc_values *live; /* by value id: the references that are live across each allocation */
    uint32_t frame_bytes;
} placer;

static bool kind_may_be_on_stack(const esc_stack_rules *rules, const esc_type *type) {
    return type->kind == ESC_T_ARRAY ? rules->arrays : type->is_delegate ? rules->delegates : rules->objects;
}

/* ESC_WHY_STACK, with the plan filled in, or what stands in the way. */
static esc_reason judge(placer *p, const esc_ins *allocation, plan *planned) {
    const esc_stack_rules *rules = &p->o->model->stack;
    const esc_site *site = allocation->site;
    if (!kind_may_be_on_stack(rules, site->type)) return ESC_WHY_KIND;
    if (site->length < 0 && !rules->variable_arrays) return ESC_WHY_VARIABLE_LENGTH;

    /* An array of unknown length gets the largest slot, and goes to the heap at run time if it does not fit. */
    uint64_t most_bytes = rules->object_bytes + rules->uncounted_bytes;
    uint64_t bytes = esc_shape_bytes(&site->type->shape, site->length < 0 ? 0 : (uint64_t)site->length);
    if (bytes > most_bytes) return ESC_WHY_TOO_LARGE;
    if (site->length < 0) bytes = most_bytes - most_bytes % ESC_OBJECT_ALIGN;

    planned->slots = 1;
    if (esc_runs_repeatedly(p->o->ir, allocation)) {
        if (!rules->in_loops && !esc_site_is_outlined(p->o->program, site)) return ESC_WHY_IN_LOOP;
        planned->survivors = esc_find_survivors(p->graph, p->live, allocation);
        planned->slots += planned->survivors.values.count + planned->survivors.fields.count;
        if (planned->survivors.unbounded || planned->slots > MAX_SLOTS) return ESC_WHY_LOOP_CARRIED;
    }

    if (bytes > rules->frame_bytes || p->frame_bytes + bytes * planned->slots > rules->frame_bytes)
        return ESC_WHY_FRAME_FULL;
    planned->bytes = (uint32_t)bytes;
    p->frame_bytes += planned->bytes * planned->slots;
    return ESC_WHY_STACK;
}

static void keep_on_heap(const placer *p, esc_node *node, esc_reason reason, const esc_pos *where) {
    esc_program *program = p->o->program;
    const esc_model *model = p->o->model;
    esc_site *site = node->allocation->site;

    /* A model that has no stack for it could only have replaced it, so the reason is whatever kept it from that. */
    if (reason == ESC_WHY_KIND && model->is_switched_off) {
        reason = program->options.tier == ESC_TIER_BASELINE ? ESC_WHY_BASELINE : ESC_WHY_SWITCHED_OFF;
    } else if (reason == ESC_WHY_KIND && site->reason && !model->scalars.only_stack_objects) {
        reason = site->reason;
        where = site->blocked_at;
    }

    const char *text = esc_reasons[reason].reason;
    site->reason = reason;
    site->trail = esc_trail_new(program, reason, where, NULL, "%s", text);
    /* This is the trail of the objects that it holds. */
    node->escapes =
        esc_trail_new(program, ESC_WHY_CYCLE, where, NULL, "that %s stays on the heap: %s", site->type->name, text);
}

static void decide(placer *p, esc_node *node, plan *planned) {
    const esc_ins *allocation = node->allocation;
    esc_reason reason = judge(p, allocation, planned);
    const esc_pos *where = (planned->survivors.unbounded ? planned->survivors.unbounded : allocation)->pos;
    planned->is_refused = reason != ESC_WHY_STACK;
    if (planned->is_refused) keep_on_heap(p, node, reason, where);
    if (planned->is_refused || node->contents_escape) return;

    /* In these two cases the object is in the frame, but what it holds cannot be. */
    if (planned->survivors.fields.count)
        node->contents_escape = esc_trail_new(p->o->program, ESC_WHY_LOOP_CARRIED, where, NULL,
                                              "that object is carried round a loop in a field");
    else if (allocation->site->length < 0)
        node->contents_escape =
            esc_trail_new(p->o->program, ESC_WHY_CYCLE, where, NULL, "that array goes to the heap when it is long");
}

/* The survivors become further operands of the allocation, which then takes a slot that none of them is in. */
static void place(const placer *p, esc_ins *allocation, const plan *planned) {
    esc_ir *ir = p->o->ir;
    esc_builder b = esc_build_before(ir, allocation);
    esc_values operands = {0}, values = planned->survivors.values, fields = planned->survivors.fields;
    if (allocation->arg_count) ESC_PUSH(&ir->arena, operands, allocation->args[0]);
    for (uint32_t i = 0; i < values.count; i++) ESC_PUSH(&ir->arena, operands, values.at[i]);
    for (uint32_t i = 0; i < fields.count; i++) {
        const esc_ins *store = fields.at[i];
        ESC_PUSH(&ir->arena, operands,
                 esc_emit_load(&b, store->args[0], NULL, store->displacement - store->leaf->offset, store->leaf));
    }
    allocation->args = operands.at;
    allocation->arg_count = operands.count;
    allocation->in_frame = true;
    allocation->frame.bytes = planned->bytes;
    allocation->frame.slots = planned->slots;

    /* What earlier passes held against it no longer matters. */
    esc_site *site = allocation->site;
    *site = (esc_site){.type = allocation->type,
                       .pos = site->pos,
                       .origin = site->origin,
                       .user_pos = site->user_pos,
                       .code = ir->code,
                       .length = site->length,
                       .doubt = site->doubt,
                       .placement = ESC_ON_STACK,
                       .reason = ESC_WHY_STACK};
}

static void record_escape(const placer *p, const esc_node *node) {
    const esc_model *model = p->o->model;
    esc_site *site = node->allocation->site;

    /* Stopping the escape would not help if the model keeps every such object on the heap. */
    bool has_no_chance = model->scalars.only_stack_objects && !model->is_switched_off &&
                         !kind_may_be_on_stack(&model->stack, site->type);
    site->reason = has_no_chance ? ESC_WHY_KIND : site->is_sunk ? ESC_WHY_PARTIAL : node->escapes->reason;
    site->trail = node->escapes;
    if (site->obstacle && site->reason == ESC_WHY_VIRTUAL)
        site->trail =
            esc_trail_new(p->o->program, site->reason, site->obstacle->pos, site->trail, "%s", site->obstacle->step);
}

/* A sunk object that is known to be in the frame is copied by plain loads and stores, and not by the runtime. */
static void expand_clone(esc_ir *ir, esc_ins *clone) {
    esc_ins *original = clone->args[0];
    esc_type *type = original->type;
    if (original->op != ESC_OP_NEW || !original->in_frame || type->kind == ESC_T_ARRAY ||
        type->leaves.count > MAX_COPIED_FIELDS)
        return;
    esc_builder b = esc_build_before(ir, clone);
    esc_ins *copy = esc_emit(&b, ESC_OP_NEW, type, 0, NULL);
    copy->site = clone->site;
    for (uint32_t i = 0; i < type->leaves.count; i++) {
        const esc_leaf *leaf = &type->leaves.at[i];
        esc_emit_store(&b, copy, NULL, 0, leaf, esc_emit_load(&b, original, NULL, 0, leaf));
    }
    esc_ins_replace(clone, copy);
}

/* A struct has a node too, but no site: it is in the frame already. */
static bool is_object(const esc_node *node) { return node->kind == ESC_NODE_ALLOCATION && node->allocation->site; }

bool esc_place_on_stack(esc_optimiser *o) {
    placer p = {o, esc_escape_analyse(o->ir, &o->scratch), esc_ir_roots(o->ir, &o->scratch)};
    esc_node *nodes = p.graph->nodes.at;
    plan *plans = ESC_NEW(&o->scratch, plan, p.graph->nodes.count);
    o->has_placed_stack_objects = true;

    for (uint32_t i = 0; i < p.graph->nodes.count; i++)
        if (is_object(&nodes[i]) && !nodes[i].escapes) decide(&p, &nodes[i], &plans[i]);
    esc_graph_solve(p.graph);

    bool changed = false;
    uint32_t value_count = o->ir->value_count;
    for (uint32_t i = 0; i < p.graph->nodes.count; i++) {
        if (!is_object(&nodes[i]) || plans[i].is_refused) continue;
        if (nodes[i].escapes)
            record_escape(&p, &nodes[i]);
        else
            place(&p, nodes[i].allocation, &plans[i]);
        changed |= !nodes[i].escapes;
    }

    for (uint32_t id = 0; id < value_count; id++)
        if (o->ir->values[id]->op == ESC_OP_CLONE) expand_clone(o->ir, o->ir->values[id]);
    return changed;
}
