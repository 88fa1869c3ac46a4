/* logs/formats/formats.h: every format that is read. logs/reader.h says what a reader has to do. */
#ifndef ESC_LOGS_FORMATS_FORMATS_H
#define ESC_LOGS_FORMATS_FORMATS_H

#include "logs/reader.h"

extern const esc_log_format esc_unified_format, esc_jdk8_format, esc_go_format, esc_v8_format;
extern const esc_log_format *const esc_line_formats[]; /* in the order in which they are tried; ends with NULL */

/* Returns false if no format recognises the line. */
bool esc_log_facts_of(const char *line, esc_line_facts *facts);

/* A format that is not made of lines is known by its first bytes, and reads them itself. */
bool esc_nettrace_starts(const esc_bytes *bytes);
/* A cut trace is read as far as it goes. One without a pause is an error, which names the likely setting. */
esc_status esc_nettrace_read(esc_bytes *bytes, esc_log *log, esc_error *err);

#endif
