/* logs/input/input.h: the lines of a file, in constant memory.
 * LF, CRLF and CR all end a line. NUL bytes, which truncating a live log leaves behind, are dropped.
 * A line comes without what terminals and web pages add: colour codes, no-break spaces, and spaces at its end.
 * Of an overlong line only the end is kept, which is where a runtime's own message lands. */
#ifndef ESC_LOGS_INPUT_INPUT_H
#define ESC_LOGS_INPUT_INPUT_H

#include "logs/input/bytes.h"

#include <stdint.h>

enum { ESC_MAX_LINE_BYTES = 128 * 1024 };

typedef struct esc_input esc_input;

/* A line on its way to a log. It passes through json.h, logs/order.c and logs/processes.c, in that order. */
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

/* "-" is standard input. The path must outlive the input. */
esc_status esc_input_open(const char *path, esc_input **input, esc_error *err);
/* Takes the bytes over. */
esc_input *esc_input_over(esc_bytes *bytes);
/* Fails if reading did. */
esc_status esc_input_close(esc_input *input, esc_error *err);

esc_bytes *esc_input_bytes(const esc_input *input);
const char *esc_input_name(const esc_input *input);
/* What is buffered and not yet taken, as a string; empty only at the end. */
const char *esc_input_peek(esc_input *input);
/* The same, but with at least half a buffer unless the file ends first. */
const char *esc_input_peek_far(esc_input *input);
void esc_input_take(esc_input *input, size_t bytes);
/* Valid until the next call; NULL at the end. Adds to `number` the lines of the file that it was made of. */
const char *esc_input_line(esc_input *input, size_t *length, int64_t *number);
/* Whether what was lost of overlong lines looked like collections. */
bool esc_input_lost_collections(const esc_input *input);
/* Whether packed data stood among the lines, as after `cat gc.log gc.log.1.gz`. */
bool esc_input_has_gzip(const esc_input *input);

/* Does to a line from elsewhere what is done to these, and returns its new length. */
size_t esc_input_tidy(char *line);

#endif
