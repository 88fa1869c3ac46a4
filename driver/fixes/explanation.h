/* driver/fixes/explanation.h: what the optimiser did, as parts of a result. They borrow from the runtime. */
#ifndef ESC_DRIVER_FIXES_EXPLANATION_H
#define ESC_DRIVER_FIXES_EXPLANATION_H

#include "driver/fixes/trials.h"

/* Both are for the `ops` operations since the sites were reset. `trials` may be NULL. */
void esc_explanation_add_sites(esc_function *run, uint64_t ops, const esc_trials *trials, esc_result *result);
void esc_explanation_add_threads(esc_vm *vm, uint64_t ops, esc_result *result);
/* The code that `run` now runs, as text. */
const char *esc_explanation_code(esc_function *run, esc_listing listing, esc_arena *memory);

#endif
