/* driver/measure/matrix.h: the rows that cases and options ask for, checked before any of them runs. */
#ifndef ESC_DRIVER_MEASURE_MATRIX_H
#define ESC_DRIVER_MEASURE_MATRIX_H

#include "driver/measure/harness.h"

enum { ESC_MAX_ROWS = 10000 };

typedef struct {
    const esc_options *options;
    esc_row *rows;
    size_t count;
    json_t *places; /* of every case met so far, chosen or not, by name */
    esc_arena log_names;
} esc_matrix;

/* Adds the rows of the chosen cases in the list at the top of the stack. `lua` must outlive the matrix. */
esc_status esc_matrix_add(esc_matrix *matrix, lua_State *lua, esc_error *err);
/* After the last addition: every option found something to apply to, logs do not collide, and all code compiles. */
esc_status esc_matrix_check(esc_matrix *matrix, esc_error *err);
void esc_matrix_release(esc_matrix *matrix);

#endif
