/* driver/cli/run.h: the commands that run scripts. Each returns the exit status. */
#ifndef ESC_DRIVER_CLI_RUN_H
#define ESC_DRIVER_CLI_RUN_H

#include "driver/measure/options.h"

enum { ESC_EXIT_MISS = 1, ESC_EXIT_INPUT = 2, ESC_EXIT_TRAP = 3, ESC_EXIT_SIGNAL = 128 /* plus its number */ };

typedef int esc_command(const esc_options *options, const char *const *operands, size_t count);

esc_command esc_command_demo, esc_command_run, esc_command_explain;

#endif
