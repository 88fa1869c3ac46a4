/* vm/opt/webs.h: which allocations can become plain variables.
 * A web is the allocations and parameters that edges connect. It is replaced as a whole or not at all. */
#ifndef ESC_VM_OPT_WEBS_H
#define ESC_VM_OPT_WEBS_H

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
/* A call, or a store to the same field, that can run between the merge that `load` reads from and the load. */
const esc_ins *esc_read_disturbance(esc_optimiser *o, const esc_ins *load);
uint32_t esc_web_cell(const esc_web *web, int64_t offset); /* cells.count if there is none */

#endif
