/* vm/front/jvm/prepare.h: the front end for class files, as vm/vm.c sees it. */
#ifndef ESC_VM_FRONT_JVM_PREPARE_H
#define ESC_VM_FRONT_JVM_PREPARE_H

#include "vm/from_jvm.h"
#include "vm/run/runtime.h"

typedef struct esc_jvm esc_jvm;

/* It sets `*jvm` even if it fails, for that to be closed. */
esc_status esc_jvm_open(esc_runtime *runtime, const esc_java_options *options, esc_jvm **jvm, esc_error *err);
void esc_jvm_close(esc_jvm *jvm);
esc_status esc_jvm_prepare(esc_jvm *jvm, const char *class_name, const char *method, bool counts_calls,
                           esc_function **function, esc_error *err);
/* In place of esc_scheduler_run. It first initialises the library, and the class of `function`. */
esc_status esc_jvm_run(esc_jvm *jvm, esc_function *function, void (*body)(void *context), void *context,
                       esc_error *err);
/* The argument of a function that counts its calls, or NULL. */
int64_t *esc_jvm_call_count(esc_function *function);
bool esc_jvm_has_threads(const esc_jvm *jvm);
/* Lets them run, as they would have during an operation. */
void esc_jvm_give_way(esc_jvm *jvm);
const char *esc_jvm_unsupported(const esc_jvm *jvm);

#endif
