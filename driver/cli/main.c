/* driver/cli/main.c: the `escapement` command: finds the subcommand, reads its options and hands over. */
#include "driver/cli/run.h"
#include "report/document.h"
#include "report/page.h"
#include "vm/vm.h"

#include <luajit.h>
#include <stdlib.h>
#include <string.h>

static int read_logs(const esc_options *options, const char *const *operands, size_t count) {
    return esc_report_log(&(esc_log_options){
        .files = operands,
        .file_count = count,
        .events = esc_option_on(options, ESC_OPT_EVENTS),
        .merge = esc_option_on(options, ESC_OPT_MERGE),
        .skip_ns = esc_option_integer(options, ESC_OPT_SKIP, 0),
        .budget_ns = esc_option_integer(options, ESC_OPT_BUDGET, 0),
        .format = (esc_format)esc_option_ordinal(options, ESC_OPT_FORMAT),
        .html = esc_option_text(options, ESC_OPT_HTML),
    });
}

static int compare(const esc_options *options, const char *const *operands, size_t count) {
    const json_t *threshold = options->values[ESC_OPT_THRESHOLD], *ignored = options->values[ESC_OPT_IGNORE];
    const char **ignore = esc_checked(calloc(json_array_size(ignored) + 1, sizeof *ignore));
    for (size_t i = 0; i < json_array_size(ignored); i++) ignore[i] = json_string_value(json_array_get(ignored, i));
    int status = esc_report_compare(&(esc_compare_options){
        .before = operands[0],
        .after = operands[count - 1],
        .threshold_percent = threshold ? json_real_value(threshold) : ESC_DEFAULT_THRESHOLD_PERCENT,
        .ignore = ignore,
        .ignore_count = json_array_size(ignored),
        .skip_ns = esc_option_integer(options, ESC_OPT_SKIP, 0),
        .fail_on_regression = esc_option_on(options, ESC_OPT_FAIL_ON_REGRESSION),
        .format = (esc_format)esc_option_ordinal(options, ESC_OPT_FORMAT),
        .html = esc_option_text(options, ESC_OPT_HTML),
    });
    free(ignore);
    return status;
}

typedef struct {
    const char *name, *operands;
    size_t least, most; /* operands */
    esc_taker taker;
    esc_command *run;
    const char *summary, *details, *example;
} subcommand;

static const subcommand subcommands[] = {
    {"demo", "", 0, 0, ESC_FOR_RUN, esc_command_demo, "escaping against contained iterators; needs no file",
     "Sums one list five ways, shows what each allocates and what that costs in pauses, and ends with the\n"
     "source line of each escape.\n",
     "escapement demo --model native,net8"},
    {"run", "SCRIPT... ", 1, SIZE_MAX, ESC_FOR_RUN, esc_command_run, "measure the cases of Lua scripts",
     "Measures time, bytes and GC pauses, each row in a process of its own. A list of values makes a row for\n"
     "each. The smallest script:\n\n"
     "  local vm = require \"escapement\"\n"
     "  local Point = vm.class(\"Point\", { x = vm.i32 })\n"
     "  vm.case(\"point\", { run = function() return Point { x = 1 }.x end })\n\n"
     "Exit status: 2 bad usage, script or file; 3 a case trapped; 1 a missed `expect`; otherwise 0.\n",
     "escapement run sum.lua --case 'boxed*' --param size=8,1024 --gc gen,boehm --gc-log %case-%gc.log"},
    {"explain", "SCRIPT... ", 1, SIZE_MAX, ESC_FOR_EXPLAIN, esc_command_explain,
     "every allocation site: where it lives and why",
     "Runs the cases briefly, then shows each allocation at its line: its size, whether it became variables,\n"
     "lives on the stack or reaches the heap, the way by which it escapes and the change that would free it.\n",
     "escapement explain sum.lua --case boxed --model net8,net10,native"},
    {"log", "FILE... ", 1, SIZE_MAX, ESC_FOR_LOG, read_logs, "pause statistics of GC logs",
     "Reads our own logs, JDK unified and JDK 8 logs, Go's gctrace and Node's --trace-gc, plain or gzipped.\n"
     "\"-\" is standard input.\n",
     "escapement log gc.log* --merge --skip 30s --budget 10ms"},
    {"compare", "BEFORE AFTER ", 2, 2, ESC_FOR_COMPARE, compare,
     "two result files, two GC logs, or two folders of either",
     "Gives a verdict for each metric. Counts compare exactly; a time differs only when the change is both\n"
     "significant and past the threshold. A result file is what `run --format json` prints.\n",
     "escapement compare before.json after.json --fail-on-regression"},
};

static void print_overview(FILE *out) {
    fputs("Escapement shows what iterators allocate, and what that costs in GC pauses.\n\n", out);
    fputs("usage: escapement COMMAND [options]\n\n", out);
    for (const subcommand *command = subcommands; command < subcommands + ESC_COUNT(subcommands); command++)
        fprintf(out, "  %s %-*s %s\n", command->name, 21 - (int)strlen(command->name), command->operands,
                command->summary);
    fputs("\n`escapement COMMAND --help` lists its options; `escapement --version` describes this build.\n", out);
}

static int print_help(const subcommand *command) {
    printf("usage: escapement %s %s[options]\n\n%s\n", command->name, command->operands, command->details);
    esc_options_print_help(command->taker, stdout);
    printf("\nexample: %s\n", command->example);
    return EXIT_SUCCESS;
}

static int run_subcommand(const subcommand *command, int argc, char **argv) {
    esc_options options = {0};
    esc_error err;
    int first = argc, status;
    esc_status read = esc_options_read_flags(&options, command->taker, argc, argv, &first, &err);
    size_t count = (size_t)(argc - first);
    if (read != ESC_OK) {
        status = esc_page_complain(&err);
    } else if (esc_option_on(&options, ESC_OPT_HELP)) {
        status = print_help(command);
    } else if (count < command->least || count > command->most) {
        esc_fail(&err, ESC_E_INPUT, "too %s arguments; usage: escapement %s %s[options]",
                 count < command->least ? "few" : "many", command->name, command->operands);
        status = esc_page_complain(&err);
    } else {
        status = command->run(&options, (const char *const *)argv + first, count);
    }
    esc_options_release(&options);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return ESC_EXIT_INPUT;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("escapement %s (%s, %s)\n", ESC_VERSION, LUAJIT_VERSION,
               esc_vm_has_native_code() ? "native code by LLVM" : "no native code");
        return EXIT_SUCCESS;
    }
    bool wants_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0;
    if (wants_help && argc == 2) {
        print_overview(stdout);
        return EXIT_SUCCESS;
    }
    esc_error err;
    esc_fail(&err, ESC_E_INPUT, "unknown command '%s'; the commands are", argv[1 + wants_help]);
    for (const subcommand *command = subcommands; command < subcommands + ESC_COUNT(subcommands); command++) {
        if (strcmp(argv[1 + wants_help], command->name) == 0)
            return wants_help ? print_help(command) : run_subcommand(command, argc - 1, argv + 1);
        esc_error_append(&err, " %s", command->name);
    }
    return esc_page_complain(&err);
}
