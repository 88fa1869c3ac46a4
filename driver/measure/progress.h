/* driver/measure/progress.h: tells standard error which row is running, and how a slow one is getting on. */
#ifndef ESC_DRIVER_MEASURE_PROGRESS_H
#define ESC_DRIVER_MEASURE_PROGRESS_H

#include "driver/measure/matrix.h"
#include "report/document/document.h"

typedef enum {
    ESC_PROGRESS_NONE,
    ESC_PROGRESS_LINES,    /* for a file or a pipe: only of slow rows, and ever more rarely */
    ESC_PROGRESS_IN_PLACE, /* for a terminal: one line, which is rewritten and then erased */
} esc_progress_style;

typedef struct {
    esc_progress_style style;
    const esc_matrix *matrix;
    esc_varying varying;
    bool tells_purposes; /* of every row, at once, even to a file */
} esc_progress_line;

esc_progress_line esc_progress_start(esc_progress_style style, const esc_matrix *matrix);
/* Reports on a row until `channel` can be read. It is the matrix's at `index`, or one that has a purpose. */
void esc_progress_await(const esc_progress_line *line, size_t index, const esc_row *row, const esc_row_state *state,
                        int channel);
/* Tells of a row with a purpose that runs in this process. */
void esc_progress_tell(const esc_progress_line *line, const esc_row *row);

#endif
