#include "driver/measure/progress.h"

#include "gc/heap.h"
#include "report/draw/text.h"

#include <poll.h>

#define ERASE_LINE "\r\033[K"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

enum { FIRST_LINE_S = 5, MS_PER_S = 1000, NS_PER_S = 1000000000 };

esc_progress_line esc_progress_start(esc_progress_style style, const esc_matrix *matrix) {
    json_t *rows = json_array();
    for (size_t i = 0; i < matrix->count; i++) json_array_append(rows, matrix->rows[i].result);
    esc_progress_line line = {style, matrix, esc_rows_varying(rows)};
    json_decref(rows);
    return line;
}

static void show(const esc_progress_line *line, size_t index, const esc_row_state *state, int seconds) {
    bool in_place = line->style == ESC_PROGRESS_IN_PLACE;
    json_t *name = esc_row_name(line->matrix->rows[index].result, line->varying);
    fprintf(stderr, "%s[%zu/%zu] ", in_place ? ERASE_LINE WRAP_OFF : "escapement: ", index + 1, line->matrix->count);
    esc_text_print(stderr, json_string_value(name));
    if (seconds) fprintf(stderr, ": %d s so far, %s", seconds, state->stage);
    fputs(in_place ? WRAP_ON : "\n", stderr);
    json_decref(name);
}

void esc_progress_await(const esc_progress_line *line, size_t index, const esc_row_state *state, int channel) {
    if (line->style == ESC_PROGRESS_NONE) return;
    bool in_place = line->style == ESC_PROGRESS_IN_PLACE;
    int64_t started_ns = esc_clock_ns();
    int due_s = in_place ? 0 : FIRST_LINE_S;
    do {
        int seconds = (int)((esc_clock_ns() - started_ns) / NS_PER_S);
        if (seconds < due_s) continue;
        show(line, index, state, seconds);
        due_s = in_place ? seconds + 1 : 2 * seconds;
    } while (poll(&(struct pollfd){channel, POLLIN}, 1, MS_PER_S) == 0);
    if (in_place) fputs(ERASE_LINE, stderr);
}
