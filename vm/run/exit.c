/* vm/run/exit.c: leaving optimised code by a path that it left out.
 * The interpreter finishes the call on top of the old frame. That path was not analysed, so anything may escape on it:
 * the frame's live stack objects move to the heap first. Structs stay where they are. */
#include "vm/run/frames.h"
#include "vm/run/interpreter.h"
#include "vm/run/slow_paths.h"

#include <string.h>

/* Its arrays lie in the frame, so that a trap on the way leaks nothing. */
typedef struct {
    esc_runtime *runtime;
    const esc_ir *ir;
    char *frame;
    esc_object **found, **copies;
    uint32_t count;
} evacuation;

static bool is_in_frame(const evacuation *e, const esc_object *object) {
    return (uintptr_t)object - (uintptr_t)e->frame < e->ir->object_bytes;
}

static esc_object **copy_of(evacuation *e, esc_object *object) {
    uint32_t i = 0;
    while (i < e->count && e->found[i] != object) i++;
    if (i == e->count) e->found[e->count++] = object;
    return &e->copies[i];
}

static esc_object *moved(evacuation *e, esc_object *object) {
    return is_in_frame(e, object) && *copy_of(e, object) ? *copy_of(e, object) : object;
}

/* Until there are copies this only finds objects. */
static void move_slot(void *context, char *slot) {
    evacuation *e = context;
    esc_mutator_store(e->runtime->program->mutator, slot,
                      moved(e, esc_mutator_load(e->runtime->program->mutator, slot)));
}

static void move_all(evacuation *e, const esc_ins *exit, esc_word *values) {
    for (uint32_t i = 0; i < exit->arg_count; i++)
        if (esc_ins_is_ref(exit->args[i])) values[i].ref = moved(e, values[i].ref);
    for (uint32_t i = 0; i < e->count; i++) esc_frames_each_slot(e->runtime, e->found[i], move_slot, e);
}

static esc_site *site_of(const evacuation *e, const esc_object *object) {
    uint32_t i = e->ir->frame_objects.count - 1;
    while (e->frame + e->ir->frame_objects.at[i]->frame.offset > (const char *)object) i--;
    return e->ir->frame_objects.at[i]->site;
}

/* Returns the top of the frame. */
static char *evacuate(esc_ir *ir, char *frame, const esc_ins *exit, esc_word *values) {
    uint32_t most = 0;
    for (uint32_t i = 0; i < ir->frame_objects.count; i++) most += ir->frame_objects.at[i]->frame.slots;
    evacuation e = {esc_runtime_of(ir), ir, frame, (esc_object **)(values + exit->arg_count)};
    e.copies = memset(e.found + most, 0, most * sizeof(esc_object *));
    uint32_t *offsets = (uint32_t *)(e.copies + most), root_count = 0;
    for (uint32_t i = 0; i < exit->arg_count; i++)
        if (esc_ins_is_ref(exit->args[i])) offsets[root_count++] = (uint32_t)((char *)&values[i] - frame);
    for (uint32_t i = 0; i < most; i++) offsets[root_count++] = (uint32_t)((char *)&e.copies[i] - frame);
    esc_safepoint *safepoint = (esc_safepoint *)(offsets + esc_align(root_count, 2));
    *safepoint =
        (esc_safepoint){exit->pos, (uint32_t)((char *)(safepoint + 1) + sizeof(void *) - frame), root_count, offsets};
    char *top = esc_frame_enter_safepoint(frame, safepoint);

    move_all(&e, exit, values);
    for (uint32_t i = 0; i < e.count; i++) {
        esc_site *site = site_of(&e, e.found[i]);
        if (!site) continue;
        site = esc_site_copy(e.runtime->program, site, site->pos);
        site->reason = ESC_WHY_COLD_PATH;
        e.copies[i] = esc_runtime_allocate(e.runtime, top, site, esc_program_length_of(e.runtime->program, e.found[i]));
    }
    move_all(&e, exit, values);
    for (uint32_t i = 0; i < e.count; i++)
        if (e.copies[i]) esc_runtime_copy(e.runtime, e.copies[i], e.found[i]);
    *safepoint = (esc_safepoint){.frame_bytes = safepoint->frame_bytes};
    return top;
}

uint64_t esc_exit_take(esc_ir *ir, char *frame, const esc_ins *exit) {
    esc_word *values = (esc_word *)(frame + ir->object_bytes);
    if (exit->exit->taken) ++*exit->exit->taken;
    if (ir->code) esc_tiers_discard(ir->code, exit->pos);
    return esc_interpret_exit(exit->exit, evacuate(ir, frame, exit, values), values);
}
