/* driver/cli/run.c: `demo`, `run` and `explain` differ only in how they show one document.
 * Rows that finished are always shown, whatever stopped the rest. */
#include "driver/cli/run.h"

#include "driver/cli/script.h"
#include "driver/measure/runner.h"
#include "driver/measure/sources.h"
#include "report/document.h"
#include "report/explain.h"
#include "report/page.h"
#include "vm/vm.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

typedef enum { DEMO, RUN, EXPLAIN } purpose;

static json_t *processor_name(void) {
    FILE *in = fopen("/proc/cpuinfo", "r");
    char line[256], name[256];
    bool found = false;
    while (in && !found && fgets(line, sizeof line, in)) found = sscanf(line, "model name : %255[^\n]", name) == 1;
    if (in) fclose(in);
    return esc_text_json(found ? name : NULL);
}

/* Takes over `results`. */
static json_t *new_document(json_t *results) {
    struct utsname system = {0};
    uname(&system);
    json_t *document =
        json_pack("{si ss s{so so so si} sb so}", "format", ESC_DOCUMENT_FORMAT, "version", ESC_VERSION, "machine",
                  "os", esc_text_jsonf("%s %s", system.sysname, system.release), "arch", esc_text_json(system.machine),
                  "cpu", processor_name(), "cores", (int)sysconf(_SC_NPROCESSORS_ONLN), "native_code",
                  esc_vm_has_native_code(), "results", results);
    if (!esc_vm_has_native_code())
        esc_json_push(document, "notes",
                      json_string("Built without LLVM: times are an interpreter's. Bytes are the same as with it."));
    esc_report_add_costs(document);
    return document;
}

static bool same_file(int first, int second) {
    struct stat a, b;
    return fstat(first, &a) == 0 && fstat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static void complain_of(const json_t *row, esc_varying varying, const json_t *problem) {
    json_t *name = esc_row_name(row, varying);
    fputs("escapement: ", stderr);
    esc_text_print(stderr, json_string_value(name));
    fputs(": ", stderr);
    esc_text_print_lines(stderr, json_string_value(problem));
    fputc('\n', stderr);
    json_decref(name);
}

static int status_of(const json_t *rows, bool complain) {
    int status = EXIT_SUCCESS;
    esc_varying varying = esc_rows_varying(rows);
    size_t i, j;
    json_t *row, *miss;
    json_array_foreach (rows, i, row) {
        const json_t *error = json_object_get(row, "error");
        if (error) status = ESC_EXIT_TRAP;
        if (error && complain) complain_of(row, varying, error);
        json_array_foreach (json_object_get(row, "misses"), j, miss) {
            if (status == EXIT_SUCCESS) status = ESC_EXIT_MISS;
            if (complain) complain_of(row, varying, miss);
        }
    }
    return status;
}

static esc_status show(json_t *document, purpose wanted, esc_format format, const char *html, FILE *out,
                       esc_error *err) {
    if (wanted != EXPLAIN) esc_report_print(document, format, out);
    /* Only now, so that a result file holds no source code. */
    json_object_set_new(document, "sources", esc_sources_of(json_object_get(document, "results"), wanted == DEMO));
    if (wanted == DEMO) esc_report_print_escapes(document, format, out);
    if (wanted == EXPLAIN) esc_explain_print(document, format, out);
    if (html && esc_report_write_html(document, html, err) != ESC_OK) return ESC_E_INPUT;
    return esc_page_flush(out, err);
}

static esc_progress_style progress_style(FILE *out) {
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO)) return same_file(fileno(out), STDERR_FILENO) ? ESC_PROGRESS_NONE : ESC_PROGRESS_LINES;
    return terminal && strcmp(terminal, "dumb") == 0 ? ESC_PROGRESS_LINES : ESC_PROGRESS_IN_PLACE;
}

static int run_and_show(esc_matrix *matrix, purpose wanted, esc_format format, FILE *out) {
    esc_run run = {.budget_ns = wanted == EXPLAIN ? ESC_ROW_BUDGET_NS / 10 : ESC_ROW_BUDGET_NS, /* it shows no times */
                   .progress = progress_style(out)};
    esc_error run_err, show_err;
    esc_status ran = esc_runner_run(matrix, &run, &run_err), shown = ESC_OK;
    size_t finished = json_array_size(run.results);
    json_t *document = new_document(run.results);
    if (run.signal)
        esc_json_push(document, "notes", esc_text_jsonf("Interrupted after %zu of %zu rows.", finished, matrix->count));
    if (finished || (ran == ESC_OK && format != ESC_FORMAT_TABLE))
        shown = show(document, wanted, format, esc_option_text(matrix->options, ESC_OPT_HTML), out, &show_err);

    bool seen_in_table = format == ESC_FORMAT_TABLE && same_file(fileno(out), STDERR_FILENO);
    int status = status_of(run.results, !seen_in_table);
    json_decref(document);
    if (ran != ESC_OK) status = esc_page_complain(&run_err);
    if (shown != ESC_OK) status = esc_page_complain(&show_err);
    return run.signal ? ESC_EXIT_SIGNAL + run.signal : status;
}

static esc_status spare_scripts(const esc_options *options, const char *const *paths, size_t count, esc_error *err) {
    if (esc_page_spare_inputs(esc_option_text(options, ESC_OPT_HTML), paths, count, err) != ESC_OK) return ESC_E_INPUT;
    const char *log = esc_option_text(options, ESC_OPT_GC_LOG);
    if (esc_page_spare_inputs(log, paths, count, err) == ESC_OK) return ESC_OK;
    return esc_fail(err, ESC_E_INPUT, "--gc-log would overwrite the script %s", log);
}

/* What a script prints must not end up inside a format that programs read, so it goes to standard error. */
static FILE *take_standard_output(esc_format format) {
    FILE *out = format == ESC_FORMAT_TABLE ? NULL : fdopen(dup(STDOUT_FILENO), "w");
    if (out) dup2(STDERR_FILENO, STDOUT_FILENO);
    return out ? out : stdout;
}

static int run_scripts(purpose wanted, const esc_options *options, const char *const *paths, size_t count) {
    esc_format format =
        (esc_format)esc_option_ordinal(options, wanted == EXPLAIN ? ESC_OPT_EXPLAIN_FORMAT : ESC_OPT_FORMAT);
    FILE *out = take_standard_output(format);
    lua_State **scripts = esc_checked(calloc(count, sizeof *scripts));
    esc_matrix matrix = {.options = options};
    esc_error err;
    esc_status status = wanted == DEMO ? ESC_OK : spare_scripts(options, paths, count, &err);
    for (size_t i = 0; status == ESC_OK && i < count; i++) {
        status = esc_script_run(paths[i], &scripts[i], &err);
        if (status == ESC_OK) status = esc_matrix_add(&matrix, scripts[i], &err);
    }
    if (status == ESC_OK) status = esc_matrix_check(&matrix, &err);
    fflush(stdout);
    int exit_status = status == ESC_OK ? run_and_show(&matrix, wanted, format, out) : esc_page_complain(&err);

    esc_matrix_release(&matrix);
    for (size_t i = 0; i < count && scripts[i]; i++) lua_close(scripts[i]);
    free(scripts);
    if (out != stdout) fclose(out);
    return exit_status;
}

int esc_command_demo(const esc_options *options, const char *const *operands, size_t count) {
    (void)operands, (void)count;
    return run_scripts(DEMO, options, (const char *const[]){NULL}, 1);
}

int esc_command_run(const esc_options *options, const char *const *operands, size_t count) {
    return run_scripts(RUN, options, operands, count);
}

int esc_command_explain(const esc_options *options, const char *const *operands, size_t count) {
    esc_options tracing = *options;
    tracing.traces_callers = !esc_option_on(options, ESC_OPT_ASM); /* it would show in the machine code */
    return run_scripts(EXPLAIN, &tracing, operands, count);
}
