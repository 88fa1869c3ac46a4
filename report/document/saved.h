/* report/document/saved.h: loads one side of a comparison: a result file, a GC log, or a folder of either. */
#ifndef ESC_REPORT_DOCUMENT_SAVED_H
#define ESC_REPORT_DOCUMENT_SAVED_H

#include "logs/findings/review.h"
#include "logs/stretch.h"
#include "report/document/document.h"

typedef struct {
    bool are_logs;
    json_t *runs; /* each a log's summary, or a result file with its name as `file` */
} esc_saved;

typedef struct {
    esc_stretch stretch;
    bool merge; /* a folder is one rotated log */
    esc_review_options review;
} esc_saved_options;

/* A log becomes the summary that `log --format json` would save, so that the two compare alike.
 * The caller releases `runs`, even after a failure. */
esc_status esc_saved_load(const char *path, const esc_saved_options *options, esc_saved *runs, esc_error *err);

#endif
