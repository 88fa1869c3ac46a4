#include "driver/measure/progress.h"

#include "gc/heap.h"
#include "report/draw/text.h"

#include <poll.h>

#define ERASE_LINE "\r\033[K"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

enum { FIRST_LINE_S = 5, MS_PER_S = 1000, NS_PER_S = 1000000000 };

esc_progress_line esc_progress_start(esc_progress_style style, const esc_matrix *matrix) {
    esc_progress_line line = {style, matrix};
    for (size_t i = 1; i < matrix->count; i++) {
        const esc_settings *first = &matrix->rows[0].settings, *other = &matrix->rows[i].settings;
        line.varying.model |= other->model != first->model;
        line.varying.gc |= other->gc != first->gc;
        line.varying.tier |= other->tier != first->tier;
    }
    return line;
}

static void show(const esc_progress_line *line, size_t index, const esc_row *row, const esc_row_state *state,
                 int seconds) {
    bool in_place = line->style == ESC_PROGRESS_IN_PLACE;
    fputs(in_place ? ERASE_LINE WRAP_OFF : "escapement: ", stderr);
    if (!row->purpose) fprintf(stderr, "[%zu/%zu] ", index + 1, line->matrix->count);
    esc_result blank = esc_harness_identify(row);
    esc_text_print(stderr, row->purpose ? row->subject->name : esc_result_name(&blank, line->varying));
    esc_arena_release(&blank.memory);
    if (row->purpose) fprintf(stderr, ": %s", row->purpose);
    if (seconds) fprintf(stderr, ": %d s so far, %s", seconds, state->stage);
    fputs(in_place ? WRAP_ON : "\n", stderr);
}

void esc_progress_tell(const esc_progress_line *line, const esc_row *row) {
    if (line->style == ESC_PROGRESS_IN_PLACE || (line->style == ESC_PROGRESS_LINES && line->tells_purposes))
        show(line, 0, row, NULL, 0);
}

void esc_progress_await(const esc_progress_line *line, size_t index, const esc_row *row, const esc_row_state *state,
                        int channel) {
    if (line->style == ESC_PROGRESS_NONE) return;
    bool in_place = line->style == ESC_PROGRESS_IN_PLACE;
    int64_t started_ns = esc_clock_ns();
    if (!in_place && row->purpose) esc_progress_tell(line, row);
    int due_s = in_place ? 0 : FIRST_LINE_S;
    do {
        int seconds = (int)((esc_clock_ns() - started_ns) / NS_PER_S);
        if (seconds < due_s) continue;
        show(line, index, row, state, seconds);
        due_s = in_place ? seconds + 1 : 2 * seconds;
    } while (poll(&(struct pollfd){channel, POLLIN}, 1, MS_PER_S) == 0);
    if (in_place) fputs(ERASE_LINE, stderr);
}
