/* report/document/findings.h: what is wrong in a log, in plain words: the trouble, its evidence, and what to try. */
#ifndef ESC_REPORT_DOCUMENT_FINDINGS_H
#define ESC_REPORT_DOCUMENT_FINDINGS_H

#include "logs/findings/review.h"
#include "logs/log.h"

#include <jansson.h>

/* Adds `findings` and `leak_check` to a log's object. */
void esc_findings_write(const esc_log_summary *summary, const esc_review *review, json_t *log);

#endif
