/* driver/measure/matrix.h: the rows that cases and options ask for, checked before any of them runs. */
#ifndef ESC_DRIVER_MEASURE_MATRIX_H
#define ESC_DRIVER_MEASURE_MATRIX_H

#include "driver/measure/harness.h"

enum { ESC_MAX_ROWS = 10000 };

/* Names, each once, in the order in which they came. */
typedef struct {
    esc_words list;
    void *tree; /* tsearch's */
} esc_names;

typedef struct {
    const esc_options *options;
    esc_row *rows;
    size_t count;
    esc_names cases;  /* every case met so far, chosen or not, with its place */
    esc_arena memory; /* for what the rows point to */
} esc_matrix;

/* A language tells of each of its cases, and learns whether the options choose it. */
esc_status esc_matrix_meet(esc_matrix *matrix, const char *name, const char *place, bool *is_chosen, esc_error *err);
/* Adds a row for each variant of `options`, which are the matrix's own with what the case adds to them.
 * Takes over `subject`, whose strings must last as long as the matrix. A case's combinations come one after another. */
esc_status esc_matrix_add(esc_matrix *matrix, esc_case subject, const esc_options *options, esc_error *err);
/* After the last addition: every option found something to apply to, logs do not collide, and all code compiles. */
esc_status esc_matrix_check(esc_matrix *matrix, esc_error *err);
void esc_matrix_release(esc_matrix *matrix);

#endif
