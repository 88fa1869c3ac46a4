/* vm/front/lua/variables.h: two kinds of local that have different types on different paths, and still need no tag.
 *
 *     local ok, value = pcall(f)      Where paths with both outcomes meet, `value` keeps the result, and the slot of
 * `ok` keeps the error, or nil. A test of `ok` puts them back. local found = false             It is nil inside. Only a
 * test of its truth can take it while it is. */
#ifndef ESC_VM_FRONT_LUA_VARIABLES_H
#define ESC_VM_FRONT_LUA_VARIABLES_H

#include "vm/front/lua/walk.h"

/* Notes the locals, if any, that the pcall being translated gives its results to. */
void esc_note_outcome(esc_translator *t);
/* Readies the slots of paths that are to meet at `pc`. `header` has the slots of a loop that they come round, or is
 * NULL. */
void esc_align_variables(esc_translator *t, int pc, const esc_path *paths, uint32_t count, const esc_arg *header);
/* After that meeting: an outcome that was the same on every path is still known. */
void esc_keep_outcomes(esc_translator *t, const esc_path *paths, uint32_t count);
void esc_learn_from_test(esc_translator *t, int slot, bool holds);
/* The value of such a local, or NULL if its slot holds that as usual. */
esc_arg esc_read_variable(esc_translator *t, const esc_local *local);
/* Asks for another attempt if a boolean and another type are about to meet in a local. */
void esc_allow_false(esc_translator *t, int pc, int slot, esc_type *a, esc_type *b);

#endif
