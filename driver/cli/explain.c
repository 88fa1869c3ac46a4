/* driver/cli/explain.c: `escapement explain`. It shows no times, so its rows are brief and may trace callers. */
#include "report/explain.h"
#include "driver/cli/measuring.h"

static int run(const esc_options *options, const char *const *scripts, size_t count) {
    esc_options tracing = *options;
    tracing.traces_callers = !options->assembly; /* it would show in the machine code */
    esc_measuring job = {scripts, count, ESC_ROW_BUDGET_NS / 10, options->explain_format,
                         .print_with_sources = esc_explain_print};
    return esc_measuring_run(&job, &tracing);
}

const esc_command esc_command_explain = {
    "explain",
    "SCRIPT... ",
    1,
    SIZE_MAX,
    ESC_FOR_EXPLAIN,
    run,
    "every allocation site: where it lives and why",
    "Runs the cases briefly, then shows each allocation at its line: its size, whether it became variables,\n"
    "lives on the stack or reaches the heap, the way by which it escapes and the change that would free it.\n",
    "escapement explain sum.lua --case boxed --model net8,net10,native"};
