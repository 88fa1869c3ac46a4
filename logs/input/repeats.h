/* logs/input/repeats.h: finds the lines that were delivered twice, singly or in batches.
 *
 * A line with a time stamp or a collection's number cannot honestly come twice in a run. Lines without, such as the
 * inner lines of a JDK 8 pause, can: they are repeats only if the last line that had one was too.
 * Only hashes are kept, and a newer one displaces an older, so memory is constant. */
#ifndef ESC_LOGS_INPUT_REPEATS_H
#define ESC_LOGS_INPUT_REPEATS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ESC_REPEAT_SETS = 1024, ESC_REPEAT_WAYS = 4 };

/* It starts zeroed. */
typedef struct {
    uint64_t previous, seen[ESC_REPEAT_SETS][ESC_REPEAT_WAYS];
    enum { ESC_NO_REPEAT, ESC_LINE_REPEATED, ESC_BATCH_REPEATED } last;
} esc_repeated_lines;

/* `run` tells the runs apart, and is 0 until this one has had a pause: a restart may well begin with the same lines,
 * to the millisecond, so those are repeats only side by side. */
bool esc_line_is_repeat(esc_repeated_lines *lines, const char *text, size_t length, uint64_t run);

#endif
