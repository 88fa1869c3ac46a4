/* driver/cli/tune.c: `escapement tune`. */
#include "driver/cli/measuring.h"
#include "driver/measure/tuning.h"
#include "report/draw/page.h"
#include "report/views/tuning.h"

static int run(const esc_options *options, const char *const *scripts, size_t count) {
    esc_error err;
    if (!options->heap.budget_ns) {
        esc_fail(&err, ESC_E_INPUT, "tune needs --budget, the longest p99.9 pause to allow, as in --budget 2ms");
        return esc_page_complain(&err);
    }
    esc_options tuning = *options;
    tuning.memory = (esc_arena){0};
    tuning.java.no_jvm = true;
    const esc_option *gc;
    if (!options->choices.given.gc && esc_options_find("gc", ESC_FOR_TUNE, &gc, &err) == ESC_OK)
        esc_options_set(&tuning, gc, "gen,incremental,boehm", &err);
    esc_measuring job = {scripts,
                         count,
                         ESC_ROW_BUDGET_NS,
                         options->output.format,
                         .print_results = esc_tuning_print,
                         .write_html = esc_tuning_write_html,
                         .work = esc_tuning_work};
    int status = esc_measuring_run(&job, &tuning);
    esc_options_release(&tuning);
    return status;
}

const esc_command esc_command_tune = {
    "tune",
    "SCRIPT... ",
    0,
    SIZE_MAX,
    ESC_FOR_TUNE,
    run,
    "which collector and sizes meet a budget for pauses",
    "Finds the least heap under gen, incremental and boehm, or under those of --gc, and tries sizes above it. Shows\n"
    "the rows that no other beats in memory, time and pause together, and the flags of the smallest whose p99.9\n"
    "pause meets --budget by the CPU clock. Sizes that you give are tried in place of its own.\n",
    "escapement tune server.lua --budget 2ms --html tune.html"};
