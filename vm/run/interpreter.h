/* vm/run/interpreter.h: running IR, from its entry or from where optimised code left off. */
#ifndef ESC_VM_RUN_INTERPRETER_H
#define ESC_VM_RUN_INTERPRETER_H

#include "vm/run/runtime.h"

/* Leaves `ir` for the interpreter, and returns what the call returns. The operands of `exit` follow the frame's
 * objects. */
uint64_t esc_exit_take(esc_ir *ir, char *frame, const esc_ins *exit);

/* Runs `ir` from its entry, with the words that an esc_entry is given. */
uint64_t esc_interpret(esc_ir *ir, char *frame, uint64_t a, uint64_t b, uint64_t c, uint64_t d);
/* `values` lie below `frame`. */
uint64_t esc_interpret_exit(const esc_exit *exit, char *frame, const esc_word *values);

#endif
