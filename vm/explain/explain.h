/* vm/explain/explain.h: what the optimiser did to the code that `root` now runs. Nothing here decides anything. */
#ifndef ESC_VM_EXPLAIN_EXPLAIN_H
#define ESC_VM_EXPLAIN_EXPLAIN_H

#include "vm/ir/program.h"

/* Every site that has allocated, and those that were optimised away. The reports live as long as the program. */
const esc_site_report *esc_explain_sites(esc_function *root, size_t *count);
void esc_explain_code(esc_function *root, esc_listing listing, FILE *out);

#endif
