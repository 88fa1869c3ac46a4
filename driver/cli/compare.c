/* driver/cli/compare.c: `escapement compare`. */
#include "driver/cli/command.h"
#include "report/draw/page.h"
#include "report/views/comparison.h"

static int run(const esc_options *options, const char *const *paths, size_t count) {
    esc_error err;
    esc_output_spare_inputs(paths, count);
    if (esc_output_reserve_page(options->output.html, &err) != ESC_OK) return esc_page_complain(&err);
    esc_comparison_options wanted = {
        .paths = paths,
        .side_count = count,
        .threshold_percent = options->compare.threshold_percent,
        .ignore = options->compare.ignore.at,
        .ignore_count = options->compare.ignore.count,
        .logs = {{options->log.skip_ns, options->log.from, options->log.until},
                 options->log.merge,
                 {.charted = options->output.html != NULL}},
    };
    esc_comparison comparison;
    esc_status status = esc_comparison_make(&comparison, &wanted, &err);
    if (status == ESC_OK) esc_comparison_print(&comparison, options->output.format, stdout);
    if (status == ESC_OK) status = esc_page_flush(stdout, &err);
    if (status == ESC_OK && options->output.html)
        status = esc_comparison_write_html(&comparison, options->output.html, &err);
    if (status == ESC_OK && options->compare.fail_on_regression) status = esc_comparison_check(&comparison, &err);
    bool regressed = options->compare.fail_on_regression && comparison.regressions;
    esc_comparison_release(&comparison);
    if (status != ESC_OK) return esc_page_complain(&err);
    return regressed ? ESC_EXIT_MISS : EXIT_SUCCESS;
}

const esc_command esc_command_compare = {
    "compare",
    "BEFORE AFTER... ",
    2,
    ESC_MAX_SIDES,
    ESC_FOR_COMPARE,
    run,
    "two or more result files, GC logs, or folders of either",
    "Gives a verdict for each metric. Counts compare exactly; a time differs only when the change is both\n"
    "significant and past the threshold. A result file is what `run --format json` prints.\n"
    "Up to eight sides go in one table, each set against the first.\n",
    "escapement compare before.json after.json --fail-on-regression"};
