/* report/views/findings.h: what is wrong in a log, in plain words: the trouble, its evidence, and what to try. */
#ifndef ESC_REPORT_VIEWS_FINDINGS_H
#define ESC_REPORT_VIEWS_FINDINGS_H

#include "logs/findings/review.h"
#include "logs/log.h"
#include "report/draw/page.h"

/* Adds `findings` and `leak_check` to a log's object. */
void esc_findings_write(const esc_log_summary *summary, const esc_review *review, json_t *log);
/* Shows them, or says that there are none. */
void esc_findings_show(esc_page *page, const json_t *log);

#endif
