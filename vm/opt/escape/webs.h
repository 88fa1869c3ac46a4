/* vm/opt/escape/webs.h: which allocations can become plain variables.
 * A web is the allocations and parameters that edges connect. It is replaced as a whole or not at all. */
#ifndef ESC_VM_OPT_ESCAPE_WEBS_H
#define ESC_VM_OPT_ESCAPE_WEBS_H

#include "vm/opt/passes.h"

/* A scalar in the object that some load or store touches. */
typedef struct {
    int64_t offset;
    const esc_leaf *leaf;
} esc_cell;

typedef struct {
    esc_values members;
    esc_ins *allocation; /* the first */
    ESC_LIST(esc_cell) cells;
    bool may_be_null;
    bool is_refused;
    esc_reason reason; /* for or against */
    const esc_ins *culprit;
} esc_web;

/* By value id: the web that is to be replaced, or NULL. Sites are told why the others stay. */
esc_web **esc_find_replaceable_webs(esc_optimiser *o, bool only_structs);
uint32_t esc_web_cell(const esc_web *web, int64_t offset); /* cells.count if there is none */

/* ---- forwarding.c ---- */

/* A call, or a store to the same field, that can run between the merge that `load` reads from and the load. */
const esc_ins *esc_read_disturbance(esc_optimiser *o, const esc_ins *load);
/* Whether `use` is gone once loads have been given what was stored: it reads, or sets a field from the start. */
bool esc_use_folds_away(esc_optimiser *o, const esc_ins *value, const esc_ins *use);

#endif
