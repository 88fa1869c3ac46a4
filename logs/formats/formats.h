/* logs/formats/formats.h: every format that is read. logs/reader.h says what a reader has to do. */
#ifndef ESC_LOGS_FORMATS_FORMATS_H
#define ESC_LOGS_FORMATS_FORMATS_H

#include "logs/reader.h"

extern const esc_log_format esc_unified_format, esc_jdk8_format, esc_go_format, esc_v8_format, esc_hs_err_format;
extern const esc_log_format *const esc_line_formats[]; /* in the order in which they are tried; ends with NULL */

/* Returns false if no format recognises the line. */
bool esc_log_facts_of(const char *line, esc_line_facts *facts);

/* A format that is not made of lines is known by its first bytes, and reads them itself. A cut trace is read as far as
 * it goes. One that could not have shown a pause is an error, which names the likely setting. */
typedef esc_status esc_trace_reader(esc_bytes *bytes, esc_log *log, esc_error *err);
esc_trace_reader esc_nettrace_read, esc_recording_read;
/* NULL unless the bytes start as a trace does. */
esc_trace_reader *esc_trace_reader_of(const esc_bytes *bytes);

#endif
