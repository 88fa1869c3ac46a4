/* logs/formats/hotspot.h: what HotSpot says in the same words in its unified log and in JDK 8's. */
#ifndef ESC_LOGS_FORMATS_HOTSPOT_H
#define ESC_LOGS_FORMATS_HOTSPOT_H

#include "logs/formats/formats.h"

/* The collector that the line gives away, or NULL. */
const char *esc_hotspot_collector(const char *line);
/* The ESC_SIGN_ bits that a cause or a remark shows. */
unsigned esc_hotspot_signs(const char *text);
/* Adds ESC_SIGN_FALLBACK to a pause that has its other signs, if that is what it was. */
void esc_hotspot_mark_fallback(const esc_log *log, esc_log_event *pause);
/* Reads a line of the table of the survivors' ages, if it is one. */
void esc_hotspot_read_age(esc_log *log, const char *at);
/* Reads "User=0.01s Sys=0.00s Real=0.01s" or "user=0.01 sys=0.00, real=0.01" into the held pause. */
void esc_hotspot_read_cpu_times(esc_log *log, const char *at);

/* Where a safepoint's report starts in the line, or NULL. */
const char *esc_hotspot_find_safepoint(const char *line);
/* The same, of only the report that releases up to JDK 12 write. */
const char *esc_hotspot_find_stop(const char *line);
/* Reads that report, and adds the safepoint to the log. */
void esc_hotspot_read_safepoint(esc_log *log, int64_t now_ns, const char *at);

#endif
