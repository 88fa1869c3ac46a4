/* driver/cli/measuring.h: what the commands that measure share. They differ mostly in how they show one document. */
#ifndef ESC_DRIVER_CLI_MEASURING_H
#define ESC_DRIVER_CLI_MEASURING_H

#include "driver/cli/command.h"
#include "driver/measure/runner.h"
#include "report/views/results.h"

typedef struct {
    const char *const *scripts; /* NULL for the demo's, which is built in */
    size_t script_count;
    int64_t row_budget_ns;
    esc_format format;
    /* Either may be NULL. The document gains its `sources` between the two, so that a result file holds no code. */
    void (*print_results)(const json_t *document, esc_format format, FILE *out);
    void (*print_with_sources)(json_t *document, esc_format format, FILE *out);
    esc_status (*write_html)(const json_t *document, const char *path, esc_error *err); /* NULL for the usual page */
    esc_runner_work *work; /* may be NULL; the document then has no `choices` */
} esc_measuring;

/* Returns the exit status. */
int esc_measuring_run(const esc_measuring *job, const esc_options *options);

#endif
