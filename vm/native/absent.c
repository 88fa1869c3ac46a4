/* vm/native/absent.c: a build without LLVM, where the interpreter runs the optimised IR. */
#include "vm/native/jit.h"

bool esc_jit_is_built_in(void) { return false; }

esc_status esc_jit_load(esc_error *err) {
    (void)err;
    return ESC_OK;
}

esc_jit *esc_jit_open(esc_runtime *runtime) {
    (void)runtime;
    return NULL;
}

void esc_jit_close(esc_jit *jit) { (void)jit; }
