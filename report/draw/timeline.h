/* report/draw/timeline.h: a log's pauses and heap over time, across the whole page, with zoom and tooltips.
 * web/timeline.js draws it with dygraphs. Without dygraphs, scripts or time stamps, charts.h draws a still one. */
#ifndef ESC_REPORT_DRAW_TIMELINE_H
#define ESC_REPORT_DRAW_TIMELINE_H

#include "report/draw/page.h"

/* Of a log's summary. `peers` has every log that it shares its scales with, or is NULL. */
void esc_timeline_write(esc_page *page, const json_t *log, const json_t *peers);
/* Comes once, after the last timeline. */
void esc_timeline_write_script(esc_page *page);

extern const unsigned char esc_timeline_script[]; /* empty in a build without dygraphs */

#endif
