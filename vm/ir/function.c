#include "vm/ir/function.h"
#include "vm/ir/site.h"

esc_functions esc_ins_callees(const esc_ins *ins) {
    if (ins->op == ESC_OP_CALL_VIRTUAL) return ins->selector->targets;
    bool has_callee = ins->op == ESC_OP_CALL || (ins->op == ESC_OP_THREAD && ins->request == ESC_THREAD_SPAWN);
    return (esc_functions){(esc_function **)&ins->callee, has_callee};
}

bool esc_ins_may_collect(const esc_ins *ins) {
    if (ins->op == ESC_OP_THREAD) return ins->request == ESC_THREAD_WAIT; /* only then do others run */
    esc_functions callees = esc_ins_callees(ins);
    for (uint32_t i = 0; i < callees.count; i++)
        if (callees.at[i]->traits.may_collect) return true;
    if (ins->op == ESC_OP_NEW) return ins->site && (!ins->in_frame || ins->site->length < 0);
    return ins->op == ESC_OP_CLONE || ins->op == ESC_OP_COLLECT;
}
