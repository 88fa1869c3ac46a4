/* vm/opt/escape/points_to.h: escape analysis: which objects each reference may point to, and which of them get away.
 * It ignores the order of instructions, and whatever happens in exits. */
#ifndef ESC_VM_OPT_ESCAPE_POINTS_TO_H
#define ESC_VM_OPT_ESCAPE_POINTS_TO_H

#include "vm/opt/passes.h"

/* What a function does with the object in one argument word, and with the objects reachable from it. */
typedef struct esc_summary {
    const esc_trail *escapes, *contents_escape;
    bool returned, contents_returned;
    bool rearranged; /* the object is given others that were reachable from it */
} esc_summary;

typedef struct {
    uint32_t node;
    const esc_ins *store; /* or a call that may have stored it anywhere in the holder */
} esc_held;

/* An allocation, or one of the objects that come from outside. */
typedef struct {
    esc_ins *allocation;
    const esc_trail *escapes, *contents_escape;
    bool is_exposed;                 /* other code may store into it */
    bool is_returned, is_rearranged; /* as in esc_summary, and only for one */
    ESC_LIST(esc_held) holds;
} esc_node;

typedef struct {
    esc_program *program;
    esc_ir *ir;
    esc_arena *scratch;
    bool is_summary, changed;
    ESC_LIST(esc_node) nodes;
    uint32_t *node_of;   /* by value id, for allocations */
    esc_bits *points_to; /* by value id, for references */
} esc_flow;

esc_flow *esc_flow_analyse(esc_ir *ir, esc_arena *scratch);
/* Draws the consequences of trails that the caller has set. */
void esc_flow_solve(esc_flow *flow);
/* Whether a call lets the object in that operand, itself, get away or come back. */
bool esc_call_keeps(esc_program *program, const esc_ins *call, uint32_t operand);

#endif
