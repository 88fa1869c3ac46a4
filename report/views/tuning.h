/* report/views/tuning.h: what `tune` shows. */
#ifndef ESC_REPORT_VIEWS_TUNING_H
#define ESC_REPORT_VIEWS_TUNING_H

#include "base/arena.h"
#include "report/draw/page.h"

void esc_tuning_print(const json_t *document, esc_format format, FILE *out);
esc_status esc_tuning_write_html(const json_t *document, const char *path, esc_error *err);
/* The rows that failed whatever their sizes. */
json_t *esc_tuning_failures(const json_t *rows);

#endif
