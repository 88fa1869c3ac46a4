/* driver/cli/script.h: what a command is given to measure: Lua scripts, each in a state of its own, and Java. */
#ifndef ESC_DRIVER_CLI_SCRIPT_H
#define ESC_DRIVER_CLI_SCRIPT_H

#include "driver/jvm/cases.h"

#include <lua.h>

typedef struct {
    ESC_LIST(lua_State *) scripts; /* each with the list of its cases on its stack */
    esc_java_program *java;        /* all the .java files, which are compiled together; or NULL */
    esc_arena memory;
} esc_inputs;

/* Runs the scripts' bodies and compiles the Java. NULL paths are the demo. Close them even after a failure. */
esc_status esc_inputs_load(esc_inputs *inputs, const esc_options *options, const char *const *paths, size_t count,
                           esc_error *err);
/* The inputs must outlive the matrix. */
esc_status esc_inputs_add_cases(const esc_inputs *inputs, esc_matrix *matrix, esc_error *err);
void esc_inputs_close(esc_inputs *inputs);

#endif
