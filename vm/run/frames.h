/* vm/run/frames.h: the memory outside the heap, and the roots in it. */
#ifndef ESC_VM_RUN_FRAMES_H
#define ESC_VM_RUN_FRAMES_H

#include "vm/run/runtime.h"

esc_status esc_frames_open(esc_runtime *runtime, esc_error *err);
void esc_frames_close(esc_runtime *runtime);
esc_root_source esc_frames_visit_roots;
/* Before a thread runs: hands its roots to a marking that has not reached it yet. */
void esc_frames_log_postponed(esc_runtime *runtime, esc_task *task);
static inline bool esc_frames_hold(const esc_runtime *runtime, const void *object) {
    return (uintptr_t)object - (uintptr_t)runtime->statics_start < runtime->mapped_bytes;
}
/* Calls `visit` with the address of each reference in an object outside the heap. */
void esc_frames_each_slot(esc_runtime *runtime, esc_object *object, void (*visit)(void *context, char *slot),
                          void *context);
/* Gives each stack object its place in the frame. */
void esc_frames_place_objects(esc_ir *ir);

#endif
