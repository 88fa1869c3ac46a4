/* vm/ir/statics.h: the order in which statics are initialised. */
#ifndef ESC_VM_IR_STATICS_H
#define ESC_VM_IR_STATICS_H

#include "vm/ir/program.h"

typedef struct {
    esc_types order;        /* the records whose initialisers have yet to run */
    esc_type *early, *late; /* of the first cycle: the initialiser of `early` can see `late` still zero */
} esc_statics_plan;

esc_statics_plan esc_statics_plan_for(esc_function *function, esc_arena *scratch);

#endif
