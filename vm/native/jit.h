/* vm/native/jit.h: machine code for optimised IR. It changes how fast code runs, never what it allocates. */
#ifndef ESC_VM_NATIVE_JIT_H
#define ESC_VM_NATIVE_JIT_H

#include "vm/run/runtime.h"

typedef struct esc_jit esc_jit;

bool esc_jit_is_built_in(void);
esc_status esc_jit_load(esc_error *err); /* sooner than the first compilation would */
/* Becomes the runtime's back end. In a build without LLVM it does nothing, and returns NULL. */
esc_jit *esc_jit_open(esc_runtime *runtime);
void esc_jit_close(esc_jit *jit); /* takes NULL too */

#endif
