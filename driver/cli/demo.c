/* driver/cli/demo.c: `escapement demo`. */
#include "driver/cli/measuring.h"
#include "report/views/annotations.h"

static int run(const esc_options *options, const char *const *scripts, size_t count) {
    (void)scripts, (void)count;
    esc_measuring job = {
        NULL, 1, ESC_ROW_BUDGET_NS, options->output.format, esc_report_print, esc_annotations_print_escapes};
    return esc_measuring_run(&job, options);
}

const esc_command esc_command_demo = {
    "demo",
    "",
    0,
    0,
    ESC_FOR_RUN,
    run,
    "escaping against contained iterators; needs no file",
    "Sums one list five ways, shows what each allocates and what that costs in pauses, and ends with the\n"
    "source line of each escape.\n",
    "escapement demo --model native,net8"};
