/* vm/opt/escape/summaries.c: interprocedural escape analysis, by a summary for each parameter of each function.
 *
 *     function first(pair) return pair.left end      pair: its contents are returned
 *     function keep(x) G.last = x end                x: escapes
 *
 *     keep(first(new Pair { left = new A }))         the A escapes, and the Pair does not
 *
 * A summary comes from the function's unoptimised code, so it holds whichever tier runs the callee. Every summary
 * starts by saying that nothing happens, and is recomputed whenever a callee's has grown. That gives recursion its
 * least fixed point. */
#include "vm/opt/escape/points_to.h"

static bool adopt_trail(const esc_trail **known, const esc_trail *found) {
    if (*known || !found) return false;
    *known = found;
    return true;
}

static bool adopt_flag(bool *known, bool found) {
    if (*known || !found) return false;
    return *known = true;
}

/* True if a summary grew. */
static bool summarise(esc_function *function) {
    esc_arena scratch = {0};
    const esc_graph *graph = esc_graph_build(function->ir, true, &scratch);
    bool grew = false;
    for (uint32_t i = 0; i < function->param_words; i++) {
        const esc_node *object = &graph->nodes.at[graph->node_of[i]], *contents = &graph->nodes.at[object->contents];
        esc_summary *summary = &function->summaries[i];
        grew |= adopt_trail(&summary->escapes, object->escapes);
        grew |= adopt_trail(&summary->contents_escape, contents->escapes ? contents->escapes : object->escapes);
        grew |= adopt_flag(&summary->rearranged, object->is_rearranged);
        grew |= adopt_flag(&summary->returned, object->is_returned);
        grew |= adopt_flag(&summary->contents_returned, contents->is_returned);
    }
    esc_arena_release(&scratch);
    return grew;
}

static bool has_callee_grown_since(const esc_function *function, uint32_t visit) {
    ESC_EACH_VALUE (call, function->ir) {
        esc_functions callees = esc_ins_is_call(call) ? esc_ins_callees(call) : (esc_functions){0};
        for (uint32_t i = 0; i < callees.count; i++)
            if (callees.at[i]->visit > visit) return true;
    }
    return false;
}

static void summarise_program(esc_program *program) {
    esc_functions functions = program->functions;
    for (uint32_t i = 0; i < functions.count; i++)
        if (!functions.at[i]->summaries)
            functions.at[i]->summaries = ESC_NEW(&program->arena, esc_summary, functions.at[i]->param_words);

    /* A function's visit says when its summary last grew. Callees were mostly linked after their callers, so going
     * backwards takes the fewest rounds. */
    esc_arena scratch = {0};
    uint32_t *summarised_at = ESC_NEW(&scratch, uint32_t, functions.count);
    program->visit++;
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = functions.count; i-- > 0;) {
            if (summarised_at[i] && !has_callee_grown_since(functions.at[i], summarised_at[i])) continue;
            summarised_at[i] = program->visit;
            if (summarise(functions.at[i])) functions.at[i]->visit = ++program->visit, grew = true;
        }
    }
    esc_arena_release(&scratch);
    program->summaries_are_current = true;
}

esc_graph *esc_escape_analyse(esc_ir *ir, esc_arena *scratch) {
    if (ir->program->model.stack.summaries && !ir->program->summaries_are_current) summarise_program(ir->program);
    return esc_graph_build(ir, false, scratch);
}

bool esc_call_keeps(const esc_program *program, const esc_ins *call, uint32_t operand) {
    if (!program->model.stack.summaries) return true;
    esc_summary summary = esc_call_summary(call, operand);
    return summary.escapes || summary.returned;
}
