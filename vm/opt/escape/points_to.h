/* vm/opt/escape/points_to.h: escape analysis, as a points-to analysis in Andersen's style.
 *
 * Each allocation is a node, which stands for every object that it makes. Each reference has the set of nodes that it
 * may point to, and each node knows which others it holds. The rules are applied until nothing grows:
 *
 *     a = new A        a -> {1}
 *     b = new B        b -> {2}
 *     a.f = b          1 holds 2
 *     c = a.f          c -> {2}
 *     G.x = a          1 escapes, and so does all that it holds
 *
 * An object escapes if it is stored in one that escapes or that this code did not make, is returned, or is passed to a
 * call that may keep it. The analysis is flow-insensitive: it ignores the order of instructions. It also ignores exits,
 * which move whatever is live to the heap.
 *
 * All that an escaped object holds has escaped too, so its fields are not followed: a load gives the unknown node.
 *
 * Invariant for its users: a heap object never points to one that does not escape. */
#ifndef ESC_VM_OPT_ESCAPE_POINTS_TO_H
#define ESC_VM_OPT_ESCAPE_POINTS_TO_H

#include "vm/opt/passes.h"

/* What a function does with the object in one argument word, and with the objects reachable from it. */
typedef struct esc_summary {
    const esc_trail *escapes, *contents_escape;
    bool returned, contents_returned;
    bool rearranged; /* the object is given others that were reachable from it */
} esc_summary;

/* The nodes that one field of a node may point to. A callee may store them in any field, which has no leaf. */
typedef struct {
    const esc_leaf *leaf;
    esc_bits nodes;
} esc_held;

typedef struct {
    enum {
        ESC_NODE_UNKNOWN,    /* every object that came from elsewhere, and is on the heap for all we know */
        ESC_NODE_PARAMETER,  /* in a summary: the object that the caller passed */
        ESC_NODE_CONTENTS,   /* in a summary: everything reachable from that object */
        ESC_NODE_ALLOCATION, /* the objects that `allocation` makes */
    } kind;
    esc_ins *allocation;
    ESC_LIST(esc_held) holds; /* of an allocation, until it escapes */
    esc_values stores;        /* and the stores and calls that put them there */
    uint32_t contents;        /* of any other kind: the node that a load from it gives */

    const esc_trail *escapes;         /* NULL until it is found to; the first way found is kept */
    const esc_trail *contents_escape; /* whatever is stored in it escapes, though it may not itself */
    bool is_exposed;                  /* a callee may have stored into it */
    bool is_returned, is_rearranged;  /* as in esc_summary */
} esc_node;

typedef struct {
    esc_program *program;
    esc_ir *ir;
    esc_arena *scratch;
    bool is_summary, changed;
    ESC_LIST(esc_node) nodes; /* the unknown node, the parameters' nodes, then the allocations in their order */
    uint32_t *node_of;        /* by value id, for allocations and a summary's parameters */
    esc_bits *points_to;      /* by value id, for references */
    esc_bits *stored_in;      /* by value id: the nodes that have it among their `stores` */
} esc_graph;

/* For a summary, the parameters get nodes of their own, and a return is noted instead of being an escape.
 * Where the model uses summaries, the callees' must exist. */
esc_graph *esc_graph_build(esc_ir *ir, bool is_summary, esc_arena *scratch);
/* Draws the consequences of trails that the caller has set. */
void esc_graph_solve(esc_graph *graph);
/* What one of the holder's `stores` may put in it. */
esc_bits esc_graph_stored(const esc_graph *graph, const esc_node *holder, const esc_ins *store);
/* What any of the possible callees does with that operand. */
esc_summary esc_call_summary(const esc_ins *call, uint32_t operand);

/* ---- summaries.c ---- */

/* The solved graph of code that is being optimised. */
esc_graph *esc_escape_analyse(esc_ir *ir, esc_arena *scratch);
/* Whether a call lets the object in that operand, itself, get away or come back. */
bool esc_call_keeps(const esc_program *program, const esc_ins *call, uint32_t operand);

/* ---- wording.c: the steps of a trail, in the script's own names. ---- */

const char *esc_store_wording(const esc_graph *graph, const esc_ins *store);
const char *esc_call_wording(const esc_graph *graph, const esc_ins *call);

#endif
