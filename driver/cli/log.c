/* driver/cli/log.c: `escapement log`. One unreadable file does not keep the others from being shown. */
#include "driver/cli/command.h"
#include "logs/findings/review.h"
#include "logs/loader.h"
#include "report/document/document.h"
#include "report/document/figures.h"
#include "report/document/keys.h"
#include "report/views/log_page.h"

#include <signal.h>
#include <string.h>

typedef struct {
    const esc_options *options;
    esc_log_report *report;
    const char **merged; /* the paths, in their order in time */
    size_t merged_count;
} gathering;

static void gather(void *context, esc_log *log, const esc_log_summary *summary) {
    const gathering *g = context;
    esc_log_report *report = g->report;
    json_t *described = esc_figures_of_log(summary);
    for (size_t i = 0; i < g->merged_count; i++) esc_json_push(described, "files", esc_text_json(g->merged[i]));
    size_t index = json_array_size(report->summaries);
    json_array_append_new(report->summaries, described);
    if (!g->options->log.events) {
        esc_log_free(log);
        return;
    }
    report->logs = esc_checked(realloc(report->logs, (index + 1) * sizeof(esc_log *)));
    report->logs[index] = log;
}

/* ---- --follow ---- */

static volatile sig_atomic_t interrupted;

static void interrupt(int signal) { interrupted = signal; }

static bool is_interrupted(void) { return interrupted; }

static void show_pause(const void *context, const esc_log_event *pause) {
    const esc_options *options = context;
    const esc_gc_event *event = &pause->event;
    /* Standard output has to stay one document in the other formats. */
    FILE *out = options->output.format == ESC_FORMAT_TABLE ? stdout : stderr;
    if (event->start_ns >= 0) fprintf(out, "%10.3f s  ", (double)event->start_ns / 1e9);
    fprintf(out, "%-5s %9.3f ms  ", esc_pause_kind_names[event->kind], esc_ms(event->pause_ns));
    if (event->before_bytes >= 0 && event->after_bytes >= 0)
        fprintf(out, "%s -> %s  ", esc_text_figure((double)event->before_bytes, ESC_UNIT_BYTES).text,
                esc_text_figure((double)event->after_bytes, ESC_UNIT_BYTES).text);
    esc_text_print(out, event->cause);
    fputs(options->log.budget_ns && event->pause_ns > options->log.budget_ns ? "  (over budget)\n" : "\n", out);
    fflush(out);
}

static esc_status follow(esc_loader loader, const esc_options *options, const char *path, esc_error *err) {
    /* A second signal ends the command as usual. */
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    loader.options.show_pause = show_pause;
    loader.options.show_context = options;
    esc_status status = esc_load_growing_file(&loader, path, is_interrupted, err);
    if (options->output.format == ESC_FORMAT_TABLE) putchar('\n');
    return status;
}

/* ---- The command ---- */

/* Returns the exit status so far. */
static int read_logs(const esc_options *options, const char *const *files, size_t count, esc_log_report *report) {
    esc_review_options review = {options->log.budget_ns, options->output.html != NULL};
    const char **paths = memcpy(esc_checked(calloc(count, sizeof *paths)), files, count * sizeof *paths);
    gathering g = {options, report, paths, options->log.merge ? count : 0};
    esc_loader loader = {
        .options = {.stretch = {options->log.skip_ns, options->log.from, options->log.until},
                    .keep_events = options->log.events,
                    .listener = esc_review_listener(&review)},
        .merge = options->log.merge,
        .deliver = gather,
        .context = &g,
    };
    int exit_status = EXIT_SUCCESS;
    size_t at_once = options->log.merge ? count : 1;
    for (size_t i = 0; i < count; i += at_once) {
        esc_error err;
        esc_status status = options->log.follow ? follow(loader, options, paths[i], &err)
                                                : esc_load_files(&loader, paths + i, at_once, &err);
        if (status != ESC_OK) exit_status = esc_page_complain(&err);
    }
    free(paths);
    return exit_status;
}

static esc_status check_options(const esc_options *options, const char *const *files, size_t count, esc_error *err) {
    if (options->log.fail_over_budget && !options->log.budget_ns)
        return esc_fail(err, ESC_E_INPUT, "--fail-over-budget needs a --budget, as in --budget 10ms");
    if (options->log.follow && count > 1)
        return esc_fail(err, ESC_E_INPUT, "--follow reads one file, but was given %zu", count);
    esc_status status =
        esc_stretch_check(&(esc_stretch){options->log.skip_ns, options->log.from, options->log.until}, err);
    esc_output_spare_inputs(files, count);
    return status == ESC_OK ? esc_output_reserve_page(options->output.html, err) : status;
}

static int run(const esc_options *options, const char *const *files, size_t count) {
    esc_error err;
    if (check_options(options, files, count, &err) != ESC_OK) return esc_page_complain(&err);
    esc_log_report report = {json_array()};
    int exit_status = read_logs(options, files, count, &report);

    if (json_array_size(report.summaries)) {
        esc_log_page_print(&report, options->output.format, stdout);
        if (esc_page_flush(stdout, &err) != ESC_OK) exit_status = esc_page_complain(&err);
        if (options->output.html && esc_log_page_write_html(&report, options->output.html, &err) != ESC_OK)
            exit_status = esc_page_complain(&err);
    }
    bool is_over = false;
    if (options->log.fail_over_budget && esc_log_page_check_budget(&report, &is_over, &err) != ESC_OK)
        exit_status = esc_page_complain(&err);
    if (is_over && exit_status == EXIT_SUCCESS) exit_status = ESC_EXIT_MISS;
    for (size_t i = 0; i < json_array_size(report.summaries) && report.logs; i++) esc_log_free(report.logs[i]);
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
    "Reads our own logs, JDK unified and JDK 8 logs, flight recordings, hs_err files, .NET's .nettrace,\n"
    "Go's gctrace and Node's --trace-gc: plain, compressed, in archives, or in the JSON of containers and\n"
    "log stores. \"-\" is standard input.\n",
    "escapement log gc.log* --merge --skip 30s --budget 10ms"};
