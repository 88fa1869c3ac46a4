/* logs/formats/nettrace.h: the container of .NET's EventPipe traces, in format versions 4 and 5.
 *
 * A header is followed by named objects. A "Trace" gives the clock, a "MetadataBlock" says which provider's event each
 * number stands for, and an "EventBlock" holds the events, whose headers list only what differs from the one before. */
#ifndef ESC_LOGS_FORMATS_NETTRACE_H
#define ESC_LOGS_FORMATS_NETTRACE_H

#include "logs/input/bytes.h"
#include "logs/log.h"

bool esc_nettrace_starts(const esc_bytes *bytes);
/* A cut trace is read as far as it goes. One without a pause is an error, which names the likely setting. */
esc_status esc_nettrace_read(esc_bytes *bytes, esc_log *log, esc_error *err);

#endif
