/* vm/opt/escape/points_to.c: the analysis, and the summaries that carry it across calls. Every escape records its
 * trail. Invariant for its users: a heap object never points to one that does not escape. */
#include "vm/opt/escape/points_to.h"

/* Node 0 is every object that this code did not make. A summary has two more for each parameter word: the object in
 * it, and everything reachable from that. */
enum { UNKNOWN };
static uint32_t param_node(uint32_t word) { return 1 + 2 * word; }
static uint32_t contents_node(uint32_t node) { return node + node % 2; }

static void add(esc_flow *flow, esc_bits set, uint32_t node) {
    flow->changed |= !esc_bits_has(set, node);
    esc_bits_add(set, node);
}

static void mark(esc_flow *flow, const esc_trail **field, const esc_trail *trail) {
    if (*field) return;
    *field = trail;
    flow->changed = true;
}

static void set_flag(esc_flow *flow, bool *flag) {
    flow->changed |= !*flag;
    *flag = true;
}

static bool all_escape(const esc_flow *flow, const esc_ins *value) {
    ESC_EACH_BIT (node, flow->points_to[value->id])
        if (node != UNKNOWN && !flow->nodes.at[node].escapes) return false;
    return true;
}

static void escape(esc_flow *flow, const esc_ins *value, const esc_trail *trail) {
    ESC_EACH_BIT (node, flow->points_to[value->id]) mark(flow, &flow->nodes.at[node].escapes, trail);
}

/* The trail is made only if it will be used. */
#define ESCAPE(flow, value, reason, ins, next, ...)                                                                    \
    (all_escape(flow, value)                                                                                           \
         ? (void)0                                                                                                     \
         : escape(flow, value, esc_trail_new((flow)->program, reason, (ins)->pos, next, __VA_ARGS__)))

static const char *slot_text(esc_flow *flow, const esc_ins *store) {
    const esc_type *holder = store->args[0]->type;
    const char *name = store->leaf->name;
    switch (holder->kind) {
    case ESC_T_STATICS: return esc_arena_format(flow->scratch, "stored in the static `%s`", name);
    case ESC_T_ARRAY: return esc_arena_format(flow->scratch, "stored in an element of %s", holder->name);
    case ESC_T_CLOSURE: return esc_arena_format(flow->scratch, "captured as `%s` by the %s", name, holder->name);
    case ESC_T_CELL: return esc_arena_format(flow->scratch, "stored in the captured variable `%s`", name);
    case ESC_T_DELEGATE: return "held by its delegate";
    default:
        return esc_arena_format(flow->scratch, "stored in field `%s` of %s", name,
                                esc_type_is_object(holder) ? holder->name : "an object");
    }
}

static void hold(esc_flow *flow, esc_node *holder, uint32_t node, const esc_ins *store) {
    for (uint32_t i = 0; i < holder->holds.count; i++)
        if (holder->holds.at[i].node == node && holder->holds.at[i].store == store) return;
    ESC_PUSH(flow->scratch, holder->holds, (esc_held){node, store});
    flow->changed = true;
}

/* Whether `objects` all came out of `node`, which is the object in a parameter, or are on the heap anyway. */
static bool are_own_contents(uint32_t node, esc_bits objects) {
    ESC_EACH_BIT (object, objects)
        if (object != UNKNOWN && (uint32_t)object != node + 1) return false;
    return node % 2 == 1;
}

static void visit_store(esc_flow *flow, const esc_ins *store) {
    const esc_ins *value = store->args[1];
    ESC_EACH_BIT (base, flow->points_to[store->args[0]->id]) {
        esc_node *holder = &flow->nodes.at[base];
        const esc_trail *onward = holder->escapes ? holder->escapes : holder->contents_escape;
        bool is_object = holder->allocation && holder->allocation->site;
        if (holder->allocation)
            ESC_EACH_BIT (node, flow->points_to[value->id]) hold(flow, holder, (uint32_t)node, store);
        if (!holder->allocation && are_own_contents((uint32_t)base, flow->points_to[value->id]))
            set_flag(flow, &holder->is_rearranged);
        else if (!holder->allocation)
            ESCAPE(flow, value, store->args[0]->type->kind == ESC_T_STATICS ? ESC_WHY_STATIC : ESC_WHY_HEAP_OBJECT,
                   store, NULL, "%s", slot_text(flow, store));
        else if (onward)
            ESCAPE(flow, value, onward->reason, store, onward, "%s", slot_text(flow, store));
        /* A summary has to hold for the interpreter too, where every object is on the heap. */
        else if (is_object && (flow->is_summary || !flow->program->model.stack.held_by_objects))
            ESCAPE(flow, value, flow->is_summary ? ESC_WHY_HEAP_OBJECT : ESC_WHY_HELD, store, NULL, "%s",
                   slot_text(flow, store));
    }
}

/* What `from` may hold: under one alias, or with no `load`, at any depth. */
static void add_contents(esc_flow *flow, esc_bits set, uint32_t from, const esc_ins *load) {
    const esc_node *node = &flow->nodes.at[from];
    if (!node->allocation || node->escapes || node->is_exposed) add(flow, set, UNKNOWN);
    if (!node->allocation) add(flow, set, contents_node(from));
    for (uint32_t i = 0; i < node->holds.count; i++) {
        esc_held held = node->holds.at[i];
        if (esc_bits_has(set, held.node) ||
            (load && held.store->op == ESC_OP_STORE && held.store->leaf->alias != load->leaf->alias))
            continue;
        add(flow, set, held.node);
        if (!load) add_contents(flow, set, held.node, NULL);
    }
}

static esc_summary summary_of(const esc_ins *call, uint32_t operand) {
    esc_summary all = {0};
    esc_functions callees = esc_ins_callees(call);
    for (uint32_t i = 0; i < callees.count; i++) {
        const esc_summary *one = &callees.at[i]->summaries[operand];
        if (!all.escapes) all.escapes = one->escapes;
        if (!all.contents_escape) all.contents_escape = one->contents_escape;
        all.returned |= one->returned;
        all.rearranged |= one->rearranged;
        all.contents_returned |= one->contents_returned;
    }
    return all;
}

static const char *call_text(esc_flow *flow, const esc_ins *call) {
    if (call->op == ESC_OP_CALL && flow->is_summary)
        return esc_arena_format(flow->scratch, "passed to %s", call->callee->name);
    if (call->op == ESC_OP_CALL)
        return esc_arena_format(flow->scratch, "passed to %s, which is not inlined: %s", call->callee->name,
                                call->call.refusal ? call->call.refusal : "its target was found too late");
    return esc_arena_format(flow->scratch, "passed to the virtual call %s:%s%s", call->selector->owner->name,
                            call->selector->name,
                            call->call.guessed ? ", which runs if the guess of the class is wrong" : "");
}

static bool invokes_delegate(const esc_flow *flow, const esc_ins *call) {
    const esc_selector *selector = call->op == ESC_OP_CALL ? call->callee->selector : call->selector;
    return flow->program->model.delegate_bytes && flow->program->model.stack.delegates && selector &&
           selector->owner->kind == ESC_T_FUNC;
}

static esc_bits reachable_from(esc_flow *flow, uint32_t node) {
    esc_bits reachable = esc_bits_new(flow->scratch, flow->nodes.count);
    add_contents(&(esc_flow){.nodes = flow->nodes}, reachable, node, NULL);
    return reachable;
}

/* If the object escapes, all that was reachable from it does so too, and there is nothing more to say. */
static void rearrange(esc_flow *flow, const esc_ins *call, uint32_t id) {
    esc_node *node = &flow->nodes.at[id];
    if (!node->allocation) {
        if (id % 2)
            set_flag(flow, &node->is_rearranged);
        else if (id != UNKNOWN && !node->escapes)
            mark(flow, &node->escapes,
                 esc_trail_new(flow->program, ESC_WHY_HEAP_OBJECT, call->pos, NULL, "%s", call_text(flow, call)));
        return;
    }
    esc_bits reachable = reachable_from(flow, id);
    ESC_EACH_BIT (held, reachable) hold(flow, node, (uint32_t)held, call);
}

static void pass_summarised(esc_flow *flow, const esc_ins *call, const esc_ins *arg, esc_summary summary) {
    if (summary.escapes) ESCAPE(flow, arg, summary.escapes->reason, call, summary.escapes, "%s", call_text(flow, call));
    ESC_EACH_BIT (id, flow->points_to[arg->id]) {
        esc_node *node = &flow->nodes.at[id];
        set_flag(flow, &node->is_exposed);
        if (summary.rearranged) rearrange(flow, call, (uint32_t)id);
        const esc_trail **contents =
            node->allocation ? &node->contents_escape : &flow->nodes.at[contents_node((uint32_t)id)].escapes;
        if (summary.contents_escape && id != UNKNOWN && !*contents)
            mark(flow, contents,
                 esc_trail_new(flow->program, summary.contents_escape->reason, call->pos, summary.contents_escape,
                               "its holder is %s", call_text(flow, call)));
    }
    for (const esc_ins *result = call; result == call || result->op == ESC_OP_RESULT; result = result->next) {
        if (!esc_ins_is_ref(result)) continue;
        if (summary.returned) flow->changed |= esc_bits_merge(flow->points_to[result->id], flow->points_to[arg->id]);
        if (!summary.contents_returned) continue;
        ESC_EACH_BIT (id, flow->points_to[arg->id])
            flow->changed |= esc_bits_merge(flow->points_to[result->id], reachable_from(flow, (uint32_t)id));
    }
}

static void visit_call(esc_flow *flow, const esc_ins *call) {
    for (uint32_t i = 0; i < call->arg_count; i++) {
        const esc_ins *arg = call->args[i];
        if (!esc_ins_is_ref(arg) || (i == 0 && invokes_delegate(flow, call))) continue;
        if (flow->program->model.stack.summaries)
            pass_summarised(flow, call, arg, summary_of(call, i));
        else
            ESCAPE(flow, arg, call->op == ESC_OP_CALL ? ESC_WHY_PASSED : ESC_WHY_VIRTUAL, call, NULL, "%s",
                   call_text(flow, call));
    }
}

static void visit_use(esc_flow *flow, const esc_ins *ins, const esc_ins *value) {
    esc_bits objects = flow->points_to[value->id];
    switch (ins->op) {
    case ESC_OP_SELECT:
    case ESC_OP_WIDEN: flow->changed |= esc_bits_merge(flow->points_to[ins->id], objects); break;
    case ESC_OP_LOAD:
        if (esc_ins_is_ref(ins))
            ESC_EACH_BIT (node, objects) add_contents(flow, flow->points_to[ins->id], (uint32_t)node, ins);
        break;
    case ESC_OP_CLONE:
        ESC_EACH_BIT (node, objects) mark(flow, &flow->nodes.at[node].contents_escape, ins->site->trail);
        break;
    case ESC_OP_OPAQUE: ESCAPE(flow, value, ESC_WHY_OPAQUE, ins, NULL, "passed to vm.opaque"); break;
    case ESC_OP_HOLD:
        ESCAPE(flow, value, ESC_WHY_HELD_BY_STRUCT, ins, NULL, "stored in a field of a local struct");
        break;
    case ESC_OP_RETURN:
        if (flow->is_summary)
            ESC_EACH_BIT (node, objects) set_flag(flow, &flow->nodes.at[node].is_returned);
        else
            ESCAPE(flow, value, ESC_WHY_RETURNED, ins, NULL, "returned from %s, which its caller did not inline",
                   flow->ir->function->name);
        break;
    default: break;
    }
}

static void visit(esc_flow *flow, const esc_ins *ins) {
    if (esc_ins_is_call(ins)) visit_call(flow, ins);
    if (ins->op == ESC_OP_STORE && esc_ins_is_ref(ins->args[1])) visit_store(flow, ins);
    for (uint32_t i = 0; i < ins->arg_count; i++)
        if (esc_ins_is_ref(ins->args[i])) visit_use(flow, ins, ins->args[i]);
}

void esc_flow_solve(esc_flow *flow) {
    do {
        flow->changed = false;
        ESC_EACH_BLOCK (block, flow->ir) {
            if (esc_block_is_exit(block)) continue;
            ESC_EACH_INS (ins, block) visit(flow, ins);
            ESC_EACH_EDGE (edge, block)
                for (uint32_t i = 0; i < edge->args.count; i++)
                    if (esc_ins_is_ref(edge->args.at[i]))
                        flow->changed |= esc_bits_merge(flow->points_to[edge->to->params.at[i]->id],
                                                        flow->points_to[edge->args.at[i]->id]);
        }
    } while (flow->changed);
}

static bool comes_from_outside(const esc_ins *ins) {
    return esc_ins_is_call(ins) || ins->op == ESC_OP_RESULT || ins->op == ESC_OP_INSTANCE || ins->op == ESC_OP_OPAQUE ||
           ins->op == ESC_OP_CLONE;
}

static esc_flow *analyse(esc_ir *ir, esc_arena *scratch, bool is_summary) {
    esc_flow *flow = ESC_NEW(scratch, esc_flow, 1);
    *flow = (esc_flow){ir->program,
                       ir,
                       scratch,
                       is_summary,
                       .node_of = ESC_NEW(scratch, uint32_t, ir->value_count),
                       .points_to = ESC_NEW(scratch, esc_bits, ir->value_count)};
    uint32_t param_count = ir->blocks.at[0]->params.count;
    do ESC_PUSH(scratch, flow->nodes, (esc_node){0});
    while (flow->nodes.count < param_node(is_summary ? param_count : 0));
    for (uint32_t id = 0; id < ir->value_count; id++)
        if (ir->values[id]->op == ESC_OP_NEW && !esc_block_is_exit(ir->values[id]->block))
            flow->node_of[id] = ESC_PUSH(scratch, flow->nodes, (esc_node){ir->values[id]});
    for (uint32_t id = 0; id < ir->value_count; id++) {
        const esc_ins *ins = ir->values[id];
        if (!esc_ins_is_ref(ins)) continue;
        flow->points_to[id] = esc_bits_new(scratch, flow->nodes.count);
        if (id < param_count)
            esc_bits_add(flow->points_to[id], is_summary ? param_node(id) : UNKNOWN);
        else if (ins->op == ESC_OP_NEW || comes_from_outside(ins))
            esc_bits_add(flow->points_to[id], flow->node_of[id]);
    }
    esc_flow_solve(flow);
    return flow;
}

/* True if the summary grew. */
static bool summarise(esc_function *function) {
    esc_arena scratch = {0};
    esc_flow *flow = analyse(function->ir, &scratch, true);
    flow->changed = false;
    for (uint32_t i = 0; i < function->param_words; i++) {
        const esc_node *object = &flow->nodes.at[param_node(i)], *contents = object + 1;
        esc_summary *summary = &function->summaries[i];
        if (object->escapes) mark(flow, &summary->escapes, object->escapes);
        if (object->escapes || contents->escapes)
            mark(flow, &summary->contents_escape, contents->escapes ? contents->escapes : object->escapes);
        if (object->is_rearranged) set_flag(flow, &summary->rearranged);
        if (object->is_returned) set_flag(flow, &summary->returned);
        if (contents->is_returned) set_flag(flow, &summary->contents_returned);
    }
    bool grew = flow->changed;
    esc_arena_release(&scratch);
    return grew;
}

static void summarise_program(esc_program *program) {
    if (program->summaries_are_current || !program->model.stack.summaries) return;
    program->summaries_are_current = true;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        esc_function *function = program->functions.at[i];
        if (!function->summaries) function->summaries = ESC_NEW(&program->arena, esc_summary, function->param_words);
    }
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = program->functions.count; i-- > 0;) grew |= summarise(program->functions.at[i]);
    }
}

esc_flow *esc_flow_analyse(esc_ir *ir, esc_arena *scratch) {
    summarise_program(ir->program);
    return analyse(ir, scratch, false);
}

bool esc_call_keeps(esc_program *program, const esc_ins *call, uint32_t operand) {
    if (!program->model.stack.summaries) return true;
    esc_summary summary = summary_of(call, operand);
    return summary.escapes || summary.returned;
}
