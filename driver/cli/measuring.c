/* driver/cli/measuring.c: rows that finished are always shown, whatever stopped the rest. */
#include "driver/cli/measuring.h"

#include "base/machine.h"
#include "driver/cli/script.h"
#include "driver/lua/embedded.h"
#include "report/document/document.h"
#include "report/document/sources.h"
#include "report/draw/page.h"
#include "report/views/profile.h"
#include "report/views/tuning.h"
#include "vm/vm.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Takes over `results`. */
static json_t *new_document(json_t *results) {
    const esc_machine *machine = esc_machine_this();
    json_t *document = json_pack("{si ss s{so so so si} sb so}", "format", ESC_DOCUMENT_FORMAT, "version", ESC_VERSION,
                                 "machine", "os", esc_text_json(machine->os), "arch", esc_text_json(machine->arch),
                                 "cpu", esc_text_json(*machine->cpu ? machine->cpu : NULL), "cores", machine->cores,
                                 "native_code", esc_vm_has_native_code(), "results", results);
    if (!esc_vm_has_native_code())
        esc_json_push(document, "notes",
                      json_string("Built without LLVM: times are an interpreter's. Bytes are the same as with it."));
    esc_report_add_costs(results);
    return document;
}

static bool same_file(int first, int second) {
    struct stat a, b;
    return fstat(first, &a) == 0 && fstat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static void complain_of(const json_t *row, esc_varying varying, const json_t *problem) {
    json_auto_t *name = esc_row_name(row, varying);
    fputs("escapement: ", stderr);
    esc_text_print(stderr, json_string_value(name));
    fputs(": ", stderr);
    esc_text_print_lines(stderr, json_string_value(problem));
    fputc('\n', stderr);
}

static int status_of(const json_t *rows, bool tell_traps, bool tell_misses) {
    int status = EXIT_SUCCESS;
    esc_varying varying = esc_rows_varying(rows);
    ESC_JSON_EACH (rows, i, row) {
        const json_t *error = esc_json_at(row, "error");
        if (error) status = ESC_EXIT_TRAP;
        if (error && tell_traps) complain_of(row, varying, error);
        ESC_JSON_EACH (esc_json_at(row, "misses"), j, miss) {
            if (status == EXIT_SUCCESS) status = ESC_EXIT_MISS;
            if (tell_misses) complain_of(row, varying, miss);
        }
    }
    return status;
}

static const char *built_in_text(const char *file) {
    const esc_source *source = esc_embedded_sources;
    while (source->module && strcmp(source->chunk + 1, file) != 0) source++;
    return source->text;
}

/* A user's own script may have the name of the demo's. */
static const char *library_text(const char *file) {
    return strcmp(file, esc_sources_find(ESC_DEMO_MODULE)->chunk + 1) == 0 ? NULL : built_in_text(file);
}

static esc_status show(json_t *document, const esc_measuring *job, const char *html, FILE *out, esc_error *err) {
    if (job->print_results) job->print_results(document, job->format, out);
    json_object_set_new(document, "sources",
                        esc_sources_of(esc_json_at(document, "results"), job->scripts ? library_text : built_in_text));
    if (job->print_with_sources) job->print_with_sources(document, job->format, out);
    if (html && (job->write_html ? job->write_html : esc_report_write_html)(document, html, err) != ESC_OK)
        return ESC_E_INPUT;
    return esc_page_flush(out, err);
}

static esc_progress_style progress_style(FILE *out) {
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO)) return same_file(fileno(out), STDERR_FILENO) ? ESC_PROGRESS_NONE : ESC_PROGRESS_LINES;
    return terminal && strcmp(terminal, "dumb") == 0 ? ESC_PROGRESS_LINES : ESC_PROGRESS_IN_PLACE;
}

static int run_and_show(esc_matrix *matrix, const esc_measuring *job, FILE *out) {
    esc_run run = {.budget_ns = job->row_budget_ns, .progress = progress_style(out), job->work};
    esc_error run_err, show_err;
    esc_status ran = esc_runner_run(matrix, &run, &run_err), shown = ESC_OK;
    size_t finished = run.results.count;
    json_t *rows = esc_results_read(run.results.at, finished);
    json_auto_t *document = new_document(rows);
    if (job->work) json_object_set_new(document, "choices", esc_choices_write(run.choices.at, run.choices.count));
    esc_runner_release(&run);
    if (run.signal)
        esc_json_push(document, "notes",
                      job->work ? json_string("Interrupted.")
                                : esc_text_jsonf("Interrupted after %zu of %zu rows.", finished, matrix->count));
    if (finished || (ran == ESC_OK && job->format != ESC_FORMAT_TABLE))
        shown = show(document, job, matrix->options->output.html, out, &show_err);
    if (finished && shown == ESC_OK && matrix->options->heap.pprof)
        shown = esc_profile_write(document, matrix->options->heap.pprof, &show_err);

    bool seen_in_table = job->format == ESC_FORMAT_TABLE && same_file(fileno(out), STDERR_FILENO);
    /* The tables of `run` and `demo` have the traps, so those are repeated only for a watcher who cannot see them. */
    bool has_traps = job->format == ESC_FORMAT_TABLE && (job->print_results || !job->scripts);
    bool is_watched = isatty(STDERR_FILENO) && !seen_in_table;
    /* A size that is too small is an answer of `tune`'s, and no failure. */
    json_auto_t *judged = job->work ? esc_tuning_failures(rows) : json_incref(rows);
    int status = status_of(judged, !has_traps || is_watched, !seen_in_table);
    if (ran != ESC_OK) status = esc_page_complain(&run_err);
    if (shown != ESC_OK) status = esc_page_complain(&show_err);
    return run.signal ? ESC_EXIT_SIGNAL + run.signal : status;
}

/* What a script prints must not end up inside a format that programs read, so it goes to standard error. */
static FILE *take_standard_output(esc_format format) {
    FILE *out = format == ESC_FORMAT_TABLE ? NULL : fdopen(dup(STDOUT_FILENO), "w");
    if (out) dup2(STDERR_FILENO, STDOUT_FILENO);
    return out ? out : stdout;
}

int esc_measuring_run(const esc_measuring *job, const esc_options *options) {
    FILE *out = take_standard_output(job->format);
    size_t count = job->script_count;
    esc_inputs inputs = {0};
    esc_matrix matrix = {.options = options};
    esc_error err;
    esc_output_spare_printed(fileno(out));
    if (job->scripts) esc_output_spare_inputs(job->scripts, count);
    esc_status status = esc_output_reserve_page(options->output.html, &err);
    if (status == ESC_OK) status = esc_output_reserve_profile(options->heap.pprof, &err);
    if (status == ESC_OK) status = esc_inputs_load(&inputs, options, job->scripts, count, &err);
    if (status == ESC_OK) status = esc_inputs_add_cases(&inputs, &matrix, &err);
    if (status == ESC_OK) status = esc_matrix_check(&matrix, &err);
    fflush(stdout);
    int exit_status = status == ESC_OK ? run_and_show(&matrix, job, out) : esc_page_complain(&err);

    esc_matrix_release(&matrix);
    esc_inputs_close(&inputs);
    if (out != stdout) fclose(out);
    return exit_status;
}
