/* vm/front/lua/errors.h: Lua's error and pcall, on the builder's exceptions. */
#ifndef ESC_VM_FRONT_LUA_ERRORS_H
#define ESC_VM_FRONT_LUA_ERRORS_H

#include "vm/front/lua/values.h"

/* The `on_throw` of a function that throws: it disposes of what its loops hold, and leaves. */
void esc_unwind(esc_translator *t, esc_arg error);
esc_arg esc_error_of_check(esc_translator *t, const char *message, uint32_t count, esc_ins *const *numbers);
/* Throws text or an object, where t->on_throw is set. Text starts with the position that `level` asks for. */
_Noreturn void esc_raise(esc_translator *t, esc_arg error, int64_t level);
/* Whether the function may name its caller's position in an error, and so needs an instance for each call. */
bool esc_blames_caller(const esc_proto *proto);
/* "file:line: " for the call being translated, "" if pcall makes it, or NULL for a tail call. */
const char *esc_position_of_call(esc_translator *t);
/* pcall, or xpcall if there is an `on_error`. */
esc_args esc_protected_call(esc_translator *t, esc_arg function, esc_args args, esc_arg on_error);
/* What was caught, as a string, after a check that it is one; any other value as it is. */
esc_arg esc_string_if_error(esc_translator *t, esc_arg value);

#endif
