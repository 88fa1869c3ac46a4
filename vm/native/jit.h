/* vm/native/jit.h: machine code for optimised IR. It changes how fast code runs, never what it allocates. */
#ifndef ESC_VM_NATIVE_JIT_H
#define ESC_VM_NATIVE_JIT_H

#include "vm/run/runtime.h"

/* Sets code->entry. Without LLVM it leaves the code to the interpreter. */
void esc_jit_compile(esc_vm *vm, esc_code *code);
void esc_jit_close(esc_vm *vm);

#endif
