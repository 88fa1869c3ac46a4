/* vm/run/text.h: the TEXT operation: numbers as text and back, and printing. Each gives what LuaJIT does. */
#ifndef ESC_VM_RUN_TEXT_H
#define ESC_VM_RUN_TEXT_H

#include "vm/ir/program.h"

enum { ESC_PRINTED_LINES = 100, ESC_KEPT_NUMBERS = 4, ESC_NUMBER_BYTES = 512 /* "%.99f" of 1e308 takes 409 */ };

typedef struct {
    /* A number is measured before there is a string to write it in, so the latest few are kept. */
    struct esc_formatted {
        const char *format;
        uint64_t bits;
        size_t length;
        char text[ESC_NUMBER_BYTES];
    } numbers[ESC_KEPT_NUMBERS];
    uint32_t oldest_number;
    uint64_t printed_lines;
} esc_text_state;

uint64_t esc_text_serve(esc_text_state *state, const esc_program *program, const esc_ins *ins, esc_word value,
                        esc_object *buffer, uint64_t at);

#endif
