/* driver/cli/run.c: `escapement run`. */
#include "driver/cli/measuring.h"

static int run(const esc_options *options, const char *const *scripts, size_t count) {
    esc_measuring job = {scripts, count, ESC_ROW_BUDGET_NS, options->output.format, .print_results = esc_report_print};
    return esc_measuring_run(&job, options);
}

const esc_command esc_command_run = {
    "run",
    "SCRIPT... ",
    0,
    SIZE_MAX,
    ESC_FOR_RUN,
    run,
    "measure the cases of Lua scripts, or Java benchmarks",
    "Measures time, bytes and GC pauses, each row in a process of its own. A list of values makes a row for\n"
    "each. The smallest script:\n\n"
    "  local vm = require \"escapement\"\n"
    "  local Point = vm.class(\"Point\", { x = vm.i32 })\n"
    "  vm.case(\"point\", { run = function() return Point { x = 1 }.x end })\n\n"
    "A SCRIPT may be a .java file with JMH benchmarks. Those are measured on the real JVM too.\n\n"
    "Exit status: 2 bad usage, script or file; 3 a case trapped; 1 a missed `expect`; otherwise 0.\n",
    "escapement run sum.lua --case 'boxed*' --param size=8,1024 --gc gen,boehm --gc-log %case-%gc.log"};
