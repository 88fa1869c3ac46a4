/* vm/opt/mimic/scalar_limits.h: where a real JIT's scalar replacement stops short of what is sound, or where it removes
 * an object with no escape analysis at all. Each rule is a switch in esc_scalar_rules. */
#ifndef ESC_VM_OPT_MIMIC_SCALAR_LIMITS_H
#define ESC_VM_OPT_MIMIC_SCALAR_LIMITS_H

#include "vm/opt/escape/webs.h"

/* These two refuse the web if the model cannot follow its merges, or does not replace such objects. */
void esc_limit_merges(esc_optimiser *o, esc_web *web);
void esc_limit_objects(const esc_optimiser *o, esc_web *web);
/* Whether forwarding stores to loads leaves the object with no use, so that it is dead code. */
bool esc_is_dropped_unused(esc_optimiser *o, const esc_web *web);
/* Marks a refused array that is only copied into, for the sake of an exit, since a real compiler may drop it with its
 * stores. */
void esc_doubt_unread(const esc_optimiser *o, const esc_web *web);
bool esc_is_read_through(const esc_ir *ir, const esc_ins *holder, const esc_leaf *field);
/* The fresh object that it stores will stay, even once its holder has gone. */
void esc_pin_stored(const esc_ins *store, esc_reason why);
/* For what a merged object holds. It marks a box that is sometimes a cached one. */
void esc_doubt_held_box(const esc_ins *held);
/* Marks the objects that the webs about to be replaced hold, for the next round's esc_limit_merges. */
void esc_note_held_objects(const esc_optimiser *o, esc_web *const *webs);

#endif
