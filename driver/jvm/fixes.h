/* driver/jvm/fixes.h: trying fixes on the real JVM, where a flag can make them. */
#ifndef ESC_DRIVER_JVM_FIXES_H
#define ESC_DRIVER_JVM_FIXES_H

#include "driver/jvm/real.h"

/* `plan` and `run` are the row's own, with which the result's sites have been compared. */
void esc_java_try_fixes(const esc_java_subject *subject, esc_jvm_plan plan, const esc_jvm_run *run, esc_result *result);

#endif
