/* vm/opt/mimic/reveal.c: removes WIDEN, HOLD, HANDLER and FENCE, once the escape analysis is over.
 * They do nothing at run time. They are there to keep our analysis as blind as a real JIT's: WIDEN hides which
 * object a reference is, and its class, and HOLD stands for a store into a struct that has since become plain values.
 *
 *     c = widen a          x = load a.x
 *     hold c          =>
 *     x = load c.x
 */
#include "vm/opt/passes.h"

bool esc_reveal_references(esc_optimiser *o) {
    bool changed = false;
    ESC_EACH_VALUE (ins, o->ir) {
        if (ins->op == ESC_OP_FENCE)
            esc_ins_remove(ins);
        else if (ins->op == ESC_OP_WIDEN || ins->op == ESC_OP_HOLD || ins->op == ESC_OP_HANDLER)
            esc_ins_replace(ins, ins->args[0]);
        else
            continue;
        changed = true;
    }
    return changed;
}
