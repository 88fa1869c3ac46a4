/* report/views/log_page.h: the summaries of GC logs as tables, CSV, JSON or a page with charts. */
#ifndef ESC_REPORT_VIEWS_LOG_PAGE_H
#define ESC_REPORT_VIEWS_LOG_PAGE_H

#include "logs/log.h"
#include "report/draw/page.h"

typedef struct {
    json_t *summaries;
    esc_log **logs; /* one for each summary, which lists its pauses; NULL when those are not wanted */
} esc_log_report;

void esc_log_page_print(const esc_log_report *report, esc_format format, FILE *out);
/* Shows the findings of one summary, or says that there are none. */
void esc_log_page_show_findings(esc_page *page, const json_t *log);
/* Whether any stop was over the budget. Fails if none was, but a log would not have shown it. */
esc_status esc_log_page_check_budget(const esc_log_report *report, bool *is_over, esc_error *err);
esc_status esc_log_page_write_html(const esc_log_report *report, const char *path, esc_error *err);
/* Fails, in the name of the option `gate`, if the log may have had pauses that its summary lacks. */
esc_status esc_log_page_check_whole(const json_t *summary, const char *gate, esc_error *err);

/* A finding's code in words, for a page in HTML: "Out of memory", "GC CPU". */
esc_figure esc_log_page_title_of(const char *code);

#endif
