/* vm/explain/explain.h: what the optimiser did to the code that `root` now runs, and what might change that. */
#ifndef ESC_VM_EXPLAIN_EXPLAIN_H
#define ESC_VM_EXPLAIN_EXPLAIN_H

#include "vm/ir/program.h"

/* Every site that has allocated, and those that were optimised away. The reports live as long as the program. */
const esc_site_report *esc_explain_sites(esc_function *root, size_t *count);
void esc_explain_code(esc_function *root, esc_listing listing, FILE *out);

/* As their namesakes in vm/vm.h. */
const esc_trial_change *esc_explain_estimates(esc_program *program, size_t *count);
void esc_explain_make_change(esc_program *program, const esc_trial_change *change);
esc_advice esc_explain_describe_change(esc_program *program, const esc_trial_change *change);

#endif
