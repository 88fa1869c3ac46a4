/* vm/run/exit.c: deoptimisation: leaving optimised code by a path that it left out.
 * That path was not analysed, so anything may escape on it. The frame's live stack objects therefore move to the heap,
 * while its structs stay where they are. The interpreter then finishes the call on top of the old frame.
 *
 * Moving an object allocates, which may collect or trap. So the bookkeeping lies in the frame, where the collector
 * finds its roots and a trap leaks nothing:
 *
 *     | stack objects | the exit's operands | moves | root offsets | safepoint | pointer to the safepoint | */
#include "vm/run/frames.h"
#include "vm/run/interpreter.h"
#include "vm/run/slow_paths.h"

#include <string.h>

typedef struct {
    esc_object *original, *copy; /* no copy yet, or none at all of a struct */
} move;

typedef struct {
    esc_runtime *runtime;
    const esc_ir *ir;
    const esc_ins *exit;
    char *frame, *top;
    esc_word *operands;
    move *moves;
    uint32_t move_count;
} evacuation;

static void *extend_frame(evacuation *e, size_t bytes) {
    void *start = memset(e->top, 0, bytes);
    e->top += esc_align(bytes, sizeof(esc_word));
    return start;
}

static uint32_t offset_in_frame(const evacuation *e, const void *address) {
    return (uint32_t)((const char *)address - e->frame);
}

/* Makes room for a move of every stack object, and makes roots of the operands and the copies. */
static esc_safepoint *enter_safepoint(evacuation *e) {
    uint32_t most_moves = 0, root_count = 0;
    for (uint32_t i = 0; i < e->ir->frame_objects.count; i++) most_moves += e->ir->frame_objects.at[i]->frame.slots;
    e->moves = extend_frame(e, most_moves * sizeof(move));

    uint32_t *roots = extend_frame(e, (e->exit->arg_count + most_moves) * sizeof *roots);
    for (uint32_t i = 0; i < e->exit->arg_count; i++)
        if (esc_ins_is_ref(e->exit->args[i])) roots[root_count++] = offset_in_frame(e, &e->operands[i]);
    for (uint32_t i = 0; i < most_moves; i++) roots[root_count++] = offset_in_frame(e, &e->moves[i].copy);

    esc_safepoint *safepoint = extend_frame(e, sizeof *safepoint);
    extend_frame(e, sizeof safepoint);
    *safepoint = (esc_safepoint){e->exit->pos, offset_in_frame(e, e->top), root_count, roots};
    esc_frame_enter_safepoint(e->frame, safepoint);
    return safepoint;
}

static bool is_in_frame(const evacuation *e, const esc_object *object) {
    return (uintptr_t)object - (uintptr_t)e->frame < e->ir->object_bytes;
}

/* The object's copy if it has one, or else the object. A stack object is listed among the moves when first seen. */
static esc_object *forward(evacuation *e, esc_object *object) {
    if (!is_in_frame(e, object)) return object;
    uint32_t i = 0;
    while (i < e->move_count && e->moves[i].original != object) i++;
    if (i == e->move_count) e->moves[e->move_count++].original = object;
    return e->moves[i].copy ? e->moves[i].copy : object;
}

static void forward_slot(void *context, char *slot) {
    evacuation *e = context;
    esc_mutator *mutator = e->runtime->program->mutator;
    esc_mutator_store(mutator, slot, forward(e, esc_mutator_load(mutator, slot)));
}

/* A breadth-first walk from the operands, with the list of moves as its queue. */
static void forward_all(evacuation *e) {
    for (uint32_t i = 0; i < e->exit->arg_count; i++)
        if (esc_ins_is_ref(e->exit->args[i])) e->operands[i].ref = forward(e, e->operands[i].ref);
    for (uint32_t i = 0; i < e->move_count; i++)
        esc_frames_each_slot(e->runtime, e->moves[i].original, forward_slot, e);
}

static esc_site *site_of(const evacuation *e, const esc_object *object) {
    uint32_t i = e->ir->frame_objects.count - 1;
    while (e->frame + e->ir->frame_objects.at[i]->frame.offset > (const char *)object) i--;
    return e->ir->frame_objects.at[i]->site;
}

static void evacuate(evacuation *e) {
    esc_program *program = e->runtime->program;
    esc_safepoint *safepoint = enter_safepoint(e);

    /* With no copies yet, the first walk only finds the live objects. */
    forward_all(e);
    for (move *m = e->moves; m < e->moves + e->move_count; m++) {
        esc_site *site = site_of(e, m->original);
        if (!site) continue;
        site = esc_site_copy(program, site, site->pos);
        site->reason = ESC_WHY_COLD_PATH;
        m->copy = esc_runtime_allocate(e->runtime, e->top, site, esc_program_length_of(program, m->original));
    }

    /* The originals are redirected before they are copied, so that no heap object ever points into the frame. */
    forward_all(e);
    for (const move *m = e->moves; m < e->moves + e->move_count; m++)
        if (m->copy) esc_runtime_copy(e->runtime, m->copy, m->original);

    /* The interpreter's frame takes over the roots, and the place in a backtrace. */
    *safepoint = (esc_safepoint){.frame_bytes = safepoint->frame_bytes};
}

uint64_t esc_exit_take(esc_ir *ir, char *frame, const esc_ins *exit) {
    if (exit->exit->taken) ++*exit->exit->taken;
    if (ir->code) esc_tiers_discard(ir->code, exit->pos);

    esc_word *operands = (esc_word *)(frame + ir->object_bytes);
    evacuation e = {esc_runtime_of(ir),  ir, exit, frame, .top = (char *)&operands[exit->arg_count],
                    .operands = operands};
    evacuate(&e);
    return esc_interpret_exit(exit->exit, e.top, operands);
}
