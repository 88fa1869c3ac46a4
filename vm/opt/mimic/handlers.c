/* vm/opt/mimic/handlers.c: the exception handler of a try-with-resources, which JDK 21 compiles although it never runs.
 *
 * The handler calls close(), and a call that has never run is not inlined, so the resource escapes. Only a real call
 * can reach the handler: a failed check deoptimises instead.
 *
 *     span = new Span
 *     call query                 with this call, the HANDLER stays, and is an escape
 *     handler span               without it, the HANDLER goes
 */
#include "vm/opt/mimic/forwarding.h"

bool esc_drop_handlers(esc_optimiser *o) {
    bool changed = false;
    ESC_EACH_VALUE (handler, o->ir) {
        if (handler->op != ESC_OP_HANDLER || esc_call_since(o, handler->args[0], handler)) continue;
        esc_ins_remove(handler);
        changed = true;
    }
    return changed;
}
