/* vm/opt/mimic/machine_size.c: an estimate of the machine code that a real JIT makes of optimised IR. HotSpot does not
 * inline a method that it has already compiled to much of it. Our own code's size would tie decisions to LLVM. */
#include "vm/opt/passes.h"

static uint32_t bytes_of(const esc_machine_sizes *sizes, const esc_ins *ins) {
    if (esc_ins_is_constant(ins) || ins->op == ESC_OP_JUMP) return 0;
    if (ins->op == ESC_OP_NEW) return sizes->allocation;
    if (ins->op == ESC_OP_STORE && esc_ins_is_ref(ins->args[1]) && ins->args[0]->op != ESC_OP_NEW)
        return sizes->reference_store;
    bool leaves = ins->op == ESC_OP_CHECK || ins->op == ESC_OP_CHECK_NULL || ins->op == ESC_OP_TRAP ||
                  ins->op == ESC_OP_EXIT || esc_ins_is_call(ins);
    return leaves ? sizes->call : sizes->instruction;
}

/* A loop counts twice, for the turn that is peeled. In reverse postorder it lies between its header and its last jump.
 */
uint32_t esc_machine_size(const esc_ir *ir) {
    uint32_t bytes = 0, loops_end = 0;
    ESC_EACH_BLOCK (block, ir) {
        if (esc_block_is_loop_header(block))
            loops_end = MAX(loops_end, block->preds.at[block->preds.count - 1]->from->id + 1);
        ESC_EACH_INS (ins, block)
            bytes += bytes_of(&ir->program->model.inlining.machine, ins) * (block->id < loops_end ? 2 : 1);
    }
    return bytes;
}
