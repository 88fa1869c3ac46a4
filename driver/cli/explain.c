/* driver/cli/explain.c: `escapement explain`. It shows no times, so its rows are brief, and may try fixes. */
#include "report/views/explain.h"
#include "driver/cli/measuring.h"

static int run(const esc_options *options, const char *const *scripts, size_t count) {
    esc_options trying = *options;
    trying.output.html = options->output.source_html;
    trying.settings.explain = &options->explain;
    esc_measuring job = {scripts,
                         count,
                         ESC_ROW_BUDGET_NS / 10,
                         options->output.explain_format,
                         .print_with_sources = options->explain.all ? esc_explain_print_all : esc_explain_print,
                         .write_html = esc_explain_write_html};
    return esc_measuring_run(&job, &trying);
}

const esc_command esc_command_explain = {
    "explain",
    "SCRIPT... ",
    0,
    SIZE_MAX,
    ESC_FOR_EXPLAIN,
    run,
    "what allocates, why, and what would stop it",
    "Runs the cases briefly, then shows what reaches the heap, the costliest first: its line, its size, the way by\n"
    "which it escapes, and fixes. A tried fix was made in the model, and the bytes that it left were counted.\n"
    "A SCRIPT may be a .java file with JMH benchmarks. Each line is then checked against the real JVM.\n",
    "escapement explain sum.lua --case boxed --model net8,net10,native"};
