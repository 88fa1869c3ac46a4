/* driver/cli/command.h: what main.c needs to know of a command. Each has a file of its own. */
#ifndef ESC_DRIVER_CLI_COMMAND_H
#define ESC_DRIVER_CLI_COMMAND_H

#include "driver/measure/options.h"

enum { ESC_EXIT_MISS = 1, ESC_EXIT_INPUT = 2, ESC_EXIT_TRAP = 3, ESC_EXIT_SIGNAL = 128 /* plus its number */ };

typedef struct {
    const char *name, *operands;
    size_t least, most; /* operands */
    esc_taker taker;
    /* Prints to standard output, complains on standard error, and returns the exit status. */
    int (*run)(const esc_options *options, const char *const *operands, size_t count);
    const char *summary, *details, *example;
} esc_command;

extern const esc_command esc_command_demo, esc_command_run, esc_command_explain, esc_command_heap, esc_command_tune,
    esc_command_log, esc_command_compare;

#endif
