/* vm/from_jvm.h: class files as a runtime's language: the user's classes, their jars, and the JDK's own library.
 * Code is translated as it first runs, so most failures come from esc_vm_call:
 *
 *     ESC_E_TRAP     an exception that nothing caught, as "java.lang.IllegalStateException: message" and its lines;
 *                    or something that we lack, and then esc_vm_java_unsupported names it
 *     ESC_E_INPUT    a class file, jar or image that cannot be read */
#ifndef ESC_VM_FROM_JVM_H
#define ESC_VM_FROM_JVM_H

#include "vm/vm.h"

typedef struct {
    const char *java_home;         /* its lib/modules has the library */
    const char *const *class_path; /* folders and jars. Code from a jar counts as a library's, like the JDK's */
    size_t class_path_count;
    const char *const *never_inlined, *const *always_inlined; /* methods, as "a.b.Class.method"; each list may be NULL,
                                                                 and otherwise ends with it */
} esc_java_options;

/* Gives a new runtime its language. The runtime keeps copies of the options, and lets go of all when it closes. */
esc_status esc_vm_attach_java(esc_vm *vm, const esc_java_options *options, esc_error *err);

/* The only static method of that name in the class, which is written as in "a.b.Outer$Inner". It runs nothing.
 * A method takes its arguments from esc_call. But if it has just one int or long and `counts_calls` is set, the
 * function takes none, and passes 0, 1, 2 and so on. An int, long, short, byte or char comes back as an integer. */
esc_status esc_vm_prepare_java(esc_vm *vm, const char *class_name, const char *method, bool counts_calls,
                               esc_function **function, esc_error *err);

/* After a failure: the method or feature that we lack, as "java.lang.Class.getDeclaredMethods0"; otherwise NULL. */
const char *esc_vm_java_unsupported(const esc_vm *vm);

#endif
