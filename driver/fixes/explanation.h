/* driver/fixes/explanation.h: what the optimiser did, as parts of a row. */
#ifndef ESC_DRIVER_FIXES_EXPLANATION_H
#define ESC_DRIVER_FIXES_EXPLANATION_H

#include "driver/fixes/trials.h"
#include "driver/measure/options.h"
#include "vm/vm.h"

#include <jansson.h>

/* Sets `sites` and `objects_per_op`, for the `ops` operations since the sites were reset. `trials` may be NULL. */
void esc_explanation_add_sites(esc_function *run, uint64_t ops, const esc_trials *trials, json_t *row);
void esc_explanation_add_threads(esc_vm *vm, uint64_t ops, json_t *row);
/* Sets `tier_changes`, and `ir`, `ir_after` and `asm` if the options ask for them. */
void esc_explanation_add_code(esc_vm *vm, esc_function *run, const esc_options *options, json_t *row);

#endif
