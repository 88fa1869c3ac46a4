/* vm/opt/escape/slots.h: when an allocation in a loop may reuse its place in the frame.
 *
 * Each turn makes an object, but a frame has a fixed size. One slot is enough if the object of the turn before is dead
 * by then. If some value may still point to it, the allocation gets one more slot for each such value, and at run time
 * takes a slot that none of them is using:
 *
 *     best = nil
 *     for ... do
 *       next = new Point        `best` may be an earlier Point, so there are two slots, and this takes the other one
 *       if closer(next) then best = next end
 *     end
 *
 * An earlier object may also be held in a field. That is fine if the field can be read at the allocation, to see which
 * slot it is using. Otherwise, as when the loop builds a list, any number of them may be alive. */
#ifndef ESC_VM_OPT_ESCAPE_SLOTS_H
#define ESC_VM_OPT_ESCAPE_SLOTS_H

#include "vm/opt/escape/points_to.h"

/* The ways in which an allocation's earlier objects may be alive when it runs again. */
typedef struct {
    esc_values values;        /* live values that may point to one */
    esc_values fields;        /* a store for each field that may hold one, and can be read back */
    const esc_ins *unbounded; /* a store or call after which there is no telling, or NULL */
} esc_survivors;

bool esc_runs_repeatedly(const esc_ir *ir, const esc_ins *ins);
/* `live` is the result of esc_ir_roots. */
esc_survivors esc_find_survivors(const esc_graph *graph, const esc_values *live, const esc_ins *allocation);

#endif
