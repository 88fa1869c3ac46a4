/* vm/opt/mimic/forwarding.h: whether a real compiler could give a load the value that was stored, without escape
 * analysis. That depends on what can run in between:
 *
 *     p = new Point; p.x = 1; return p.x          the load becomes 1, and the object is dead
 *     p = new Point; p.x = 1; f(); return p.x     the call is a safepoint, where the object has to exist
 *
 * It only answers, and leaves the IR untouched. */
#ifndef ESC_VM_OPT_MIMIC_FORWARDING_H
#define ESC_VM_OPT_MIMIC_FORWARDING_H

#include "vm/opt/passes.h"

/* What keeps `load` from moving up to the merge that it reads from: a call, a fence, a copy between arrays, a store to
 * the same field, or the making of an object. */
const esc_ins *esc_read_disturbance(esc_optimiser *o, const esc_ins *load);
/* What may keep `load` below its merge although nothing lasting is made on the way. ESC_DOUBT_CROSSED_MERGE mostly
 * does: a loop constructs an object with a final field there, and merges it with more than a constant. Outside a loop,
 * C2 removes that constructor's barrier and then tries the load again. */
esc_doubt esc_doubt_of_read(esc_optimiser *o, const esc_ins *load);
/* Whether `use` is gone once loads have been given what was stored: it reads, or sets a field from the start. */
bool esc_use_folds_away(esc_optimiser *o, const esc_ins *value, const esc_ins *use);
/* A call that can run after `value` is made and before `use`, or NULL. */
const esc_ins *esc_call_since(esc_optimiser *o, const esc_ins *value, const esc_ins *use);
/* The same, or an allocation that is sure to stay. */
const esc_ins *esc_collection_point_since(esc_optimiser *o, const esc_ins *value, const esc_ins *use);
/* The same for an access by a variable index, which Java checks even where our loop over an array need not. */
const esc_ins *esc_index_since(esc_optimiser *o, const esc_ins *value, const esc_ins *use);
/* Whether the object is stored, passed, returned or merged, other than by an exit. */
bool esc_is_handed_on(const esc_optimiser *o, const esc_ins *object);
/* Whether `box` is a vm.autobox that reaches `use` past nothing that could deoptimise. HotSpot then needs only its
 * value, whatever it was merged with. */
bool esc_is_unboxed_at_once(esc_optimiser *o, const esc_ins *box, const esc_ins *use);

#endif
