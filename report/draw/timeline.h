/* report/draw/timeline.h: pauses and heap over time, drawn from the tracks that logs/findings/review.h lists.
 * For a log with time stamps, web/timeline.js draws them with dygraphs, with zoom and tooltips. A still chart of the
 * same tracks stands in where dygraphs or scripts are missing, and serves all other subjects. */
#ifndef ESC_REPORT_DRAW_TIMELINE_H
#define ESC_REPORT_DRAW_TIMELINE_H

#include "report/draw/page.h"

/* Of a log's summary or a row of results. `peers` has every subject that it shares its scales with, or is NULL. */
void esc_timeline_write(esc_page *page, const json_t *log, const json_t *peers);
/* "line", or "event" for a trace or a recording, which has no lines. */
const char *esc_timeline_place_word(const json_t *log);
/* Comes once, after the last timeline. */
void esc_timeline_write_script(esc_page *page);

extern const unsigned char esc_timeline_script[]; /* empty in a build without dygraphs */

#endif
