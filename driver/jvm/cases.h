/* driver/jvm/cases.h: Java's cases as rows. Each runs on the real JVM and on our own VM, and the two are compared. */
#ifndef ESC_DRIVER_JVM_CASES_H
#define ESC_DRIVER_JVM_CASES_H

#include "driver/jvm/program.h"
#include "driver/measure/matrix.h"

/* Adds the chosen cases, or if `only` is given, those of that name. The program must outlive the matrix. */
esc_status esc_java_add_cases(esc_matrix *matrix, esc_java_program *program, const char *only, esc_error *err);

#endif
