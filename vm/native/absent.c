/* vm/native/absent.c: a build without LLVM, where the interpreter runs the optimised IR. */
#include "vm/native/jit.h"

bool esc_vm_has_native_code(void) { return false; }

void esc_jit_compile(esc_vm *vm, esc_code *code) { (void)vm, (void)code; }

void esc_jit_close(esc_vm *vm) { (void)vm; }
