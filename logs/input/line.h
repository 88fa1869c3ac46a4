/* logs/input/line.h: a line on its way to a log. It passes through json.h, order.h and processes.h, in that order.
 */
#ifndef ESC_LOGS_INPUT_LINE_H
#define ESC_LOGS_INPUT_LINE_H

#include "base/error.h"

#include <stdint.h>

typedef struct {
    const char *text;
    size_t length;
    const char *source; /* the pod or stream that its wrapping names; empty if none */
    const char *file;   /* lasts as long as the reading does */
    int64_t number;
} esc_line;

typedef struct {
    esc_status (*take)(void *context, const esc_line *line, esc_error *err);
    void *context;
} esc_line_sink;

#endif
