/* driver/cli/script.h: runs the body of a script, in a Lua state of its own. */
#ifndef ESC_DRIVER_CLI_SCRIPT_H
#define ESC_DRIVER_CLI_SCRIPT_H

#include "base/error.h"

#include <lua.h>

/* A NULL path is the demo. Leaves the list of its cases on the stack. Close `*lua` even after a failure. */
esc_status esc_script_run(const char *path, lua_State **lua, esc_error *err);

#endif
