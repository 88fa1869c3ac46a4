/* driver/cli/heap.c: `escapement heap`. It is `run` with a census. */
#include "report/views/heap.h"
#include "driver/cli/measuring.h"

static int run(const esc_options *options, const char *const *scripts, size_t count) {
    esc_options counting = *options;
    counting.settings.takes_census = true;
    esc_measuring job = {scripts,
                         count,
                         ESC_ROW_BUDGET_NS,
                         options->output.format,
                         .print_results = esc_heap_print,
                         .write_html = esc_heap_write_html};
    return esc_measuring_run(&job, &counting);
}

const esc_command esc_command_heap = {
    "heap",
    "SCRIPT... ",
    0,
    SIZE_MAX,
    ESC_FOR_HEAP,
    run,
    "what lives, what leaks, and what causes the pauses",
    "Runs the cases as `run` does, and keeps each object's line and birth. Then shows, the costliest first, what\n"
    "grows, what survives the nursery and what is alive, with the way from a root that holds it.\n"
    "Without --ops, a case whose heap is growing runs for up to 5 seconds, to let a cache fill.\n",
    "escapement heap server.lua --html heap.html --pprof heap.pb.gz"};
