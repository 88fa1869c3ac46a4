/* vm/opt/mimic/doubts.h: the "may be wrong" notes for shapes on which a model is known to miss. The pass that meets
 * such a shape marks the site with one of ESC_DOUBTS. */
#ifndef ESC_VM_OPT_MIMIC_DOUBTS_H
#define ESC_VM_OPT_MIMIC_DOUBTS_H

#include "vm/ir/program.h"

/* A note for each kind of doubt that bears on the counted operations, and then NULL. They live as long as the program.
 * `running` has the functions that those operations call. */
const char *const *esc_doubts_of(esc_program *program, esc_functions running);

#endif
