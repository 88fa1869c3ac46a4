/* vm/ir/strings.h: strings as they lie in memory, to and from the UTF-8 of Lua.
 * A string is an array of Latin-1 characters, or an object whose field `value` is one: the model says which. */
#ifndef ESC_VM_IR_STRINGS_H
#define ESC_VM_IR_STRINGS_H

#include "vm/ir/program.h"

/* The number of characters in the text, or -1 unless it is UTF-8 for characters of Latin-1. */
int64_t esc_text_length(const char *text, size_t bytes);
uint8_t esc_text_first_character(const char *text);
/* An immortal string of the type `string`, for text that has a length. NULL when there is no room for it. */
esc_object *esc_string_new_literal(esc_program *program, esc_type *string, const char *text, size_t bytes);
const char *esc_string_text(const esc_program *program, esc_object *string, esc_arena *arena, size_t *bytes);
/* Writes a character as UTF-8, without an end, and returns `text`. ESC_CHARACTER_BYTES leave room for one. */
enum { ESC_CHARACTER_BYTES = 4 };
const char *esc_character_text(uint16_t code, char *text);

#endif
