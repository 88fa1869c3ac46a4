/* driver/cli/main.c: the `escapement` command: finds the command, reads its options and hands over. */
#include "driver/cli/command.h"
#include "report/draw/page.h"
#include "vm/vm.h"

#include <luajit.h>
#include <stdlib.h>
#include <string.h>

static const esc_command *const commands[] = {&esc_command_demo,   &esc_command_run,  &esc_command_explain,
                                              &esc_command_heap,   &esc_command_tune, &esc_command_log,
                                              &esc_command_compare};

static void print_overview(FILE *out) {
    fputs("Escapement shows what iterators allocate, and what that costs in GC pauses.\n\n", out);
    fputs("usage: escapement COMMAND [options]\n\n", out);
    for (size_t i = 0; i < ESC_COUNT(commands); i++)
        fprintf(out, "  %s %-*s %s\n", commands[i]->name, 21 - (int)strlen(commands[i]->name), commands[i]->operands,
                commands[i]->summary);
    fputs("\n`escapement COMMAND --help` lists its options; `escapement --version` describes this build.\n", out);
}

static int print_help(const esc_command *command) {
    printf("usage: escapement %s %s[options]\n\n%s\n", command->name, command->operands, command->details);
    esc_options_print_help(command->taker, stdout);
    printf("\nexample: %s\n", command->example);
    return EXIT_SUCCESS;
}

static int run_command(const esc_command *command, int argc, char **argv) {
    esc_options options = esc_options_default();
    esc_error err;
    int first = argc, status;
    esc_status read = esc_options_read_flags(&options, command->taker, argc, argv, &first, &err);
    size_t count = (size_t)(argc - first);
    if (read != ESC_OK) {
        status = esc_page_complain(&err);
    } else if (options.output.help) {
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
    for (size_t i = 0; i < ESC_COUNT(commands); i++) {
        const esc_command *command = commands[i];
        if (strcmp(argv[1 + wants_help], command->name) == 0)
            return wants_help ? print_help(command) : run_command(command, argc - 1, argv + 1);
        esc_error_append(&err, " %s", command->name);
    }
    return esc_page_complain(&err);
}
