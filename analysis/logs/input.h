/* analysis/logs/input.h: the lines of a file, plain or gzipped, in constant memory.
 * LF, CRLF and CR all end a line. NUL bytes, which truncating a live log leaves behind, are dropped.
 * A line comes without what terminals and web pages add: colour codes, no-break spaces, and spaces at its end.
 * Of an overlong line only the end is kept, which is where a runtime's own message lands. */
#ifndef ESC_ANALYSIS_LOGS_INPUT_H
#define ESC_ANALYSIS_LOGS_INPUT_H

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct esc_input esc_input;

/* "-" is standard input. The path must outlive the input. */
esc_status esc_input_open(const char *path, esc_input **input, esc_error *err);
/* Fails if reading did. A gzip stream that merely stops early counts as a cut file. */
esc_status esc_input_close(esc_input *input, esc_error *err);

const char *esc_input_name(const esc_input *input);
/* What is buffered and not yet taken, as a string; empty only at the end. */
const char *esc_input_peek(esc_input *input);
void esc_input_take(esc_input *input, size_t bytes);
/* Valid until the next call; NULL at the end. */
const char *esc_input_line(esc_input *input);
bool esc_input_was_cut(const esc_input *input);

#endif
