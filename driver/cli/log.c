/* driver/cli/log.c: `escapement log`. One unreadable file does not keep the others from being shown. */
#include "analysis/logs/rotation.h"
#include "analysis/review.h"
#include "driver/cli/command.h"
#include "report/document.h"
#include "report/figures.h"
#include "report/log_page.h"

#include <string.h>

/* Reads the files as one log, and adds it to the report. */
static esc_status read_files(const esc_options *options, const char *const *paths, size_t count, esc_log_report *report,
                             esc_error *err) {
    esc_review_options review = {options->budget_ns, options->html != NULL};
    esc_log *log = esc_log_new(&(esc_log_options){
        .skip_ns = options->skip_ns, .keep_events = options->events, .listener = esc_review_listener(&review)});
    const char *name = paths[0];
    esc_status status = ESC_OK;
    for (size_t i = 0; i < count && status == ESC_OK; i++) {
        esc_input *input;
        status = esc_input_open(paths[i], &input, err);
        if (status != ESC_OK) break;
        name = esc_input_name(input);
        status = esc_log_read(log, input, err);
    }
    esc_log_summary summary;
    if (status == ESC_OK) status = esc_log_finish(log, name, options->budget_ns, &summary, err);
    if (status == ESC_OK) {
        summary.file = paths[count - 1];
        json_t *described = esc_figures_of_log(&summary);
        for (size_t i = 0; i < count && options->merge; i++) esc_json_push(described, "files", esc_text_json(paths[i]));
        if (report->logs) report->logs[json_array_size(report->summaries)] = log;
        json_array_append_new(report->summaries, described);
    }
    if (status != ESC_OK || !report->logs) esc_log_free(log);
    return status;
}

static esc_status read_merged(const esc_options *options, const char *const *files, size_t count,
                              esc_log_report *report, esc_error *err) {
    const char **paths = esc_checked(calloc(count, sizeof *paths));
    memcpy(paths, files, count * sizeof *paths);
    esc_status status = count > 1 ? esc_rotation_order(paths, count, err) : ESC_OK;
    if (status == ESC_OK) status = read_files(options, paths, count, report, err);
    free(paths);
    return status;
}

static int run(const esc_options *options, const char *const *files, size_t count) {
    esc_error err;
    if (esc_page_spare_inputs(options->html, files, count, &err) != ESC_OK) return esc_page_complain(&err);
    if (options->fail_over_budget && !options->budget_ns) {
        esc_fail(&err, ESC_E_INPUT, "--fail-over-budget needs a --budget, as in --budget 10ms");
        return esc_page_complain(&err);
    }
    esc_log_report report = {json_array(), options->events ? esc_checked(calloc(count, sizeof(esc_log *))) : NULL};
    int exit_status = EXIT_SUCCESS;
    if (options->merge && read_merged(options, files, count, &report, &err) != ESC_OK)
        exit_status = esc_page_complain(&err);
    for (size_t i = 0; i < count && !options->merge; i++)
        if (read_files(options, &files[i], 1, &report, &err) != ESC_OK) exit_status = esc_page_complain(&err);

    if (json_array_size(report.summaries)) {
        esc_log_page_print(&report, options->format, stdout);
        if (esc_page_flush(stdout, &err) != ESC_OK) exit_status = esc_page_complain(&err);
        if (options->html && esc_log_page_write_html(&report, options->html, &err) != ESC_OK)
            exit_status = esc_page_complain(&err);
    }
    bool is_over = false;
    if (options->fail_over_budget && esc_log_page_check_budget(&report, &is_over, &err) != ESC_OK)
        exit_status = esc_page_complain(&err);
    if (is_over && exit_status == EXIT_SUCCESS) exit_status = ESC_EXIT_MISS;
    for (size_t i = 0; i < count && report.logs; i++) esc_log_free(report.logs[i]);
    free(report.logs);
    json_decref(report.summaries);
    return exit_status;
}

const esc_command esc_command_log = {
    "log",
    "FILE... ",
    1,
    SIZE_MAX,
    ESC_FOR_LOG,
    run,
    "findings and pause statistics of GC logs",
    "Reads our own logs, JDK unified and JDK 8 logs, Go's gctrace and Node's --trace-gc, plain or gzipped.\n"
    "\"-\" is standard input.\n",
    "escapement log gc.log* --merge --skip 30s --budget 10ms"};
