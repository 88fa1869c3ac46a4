/* logs/input/order.h: puts the lines of a file that came newest first back in order.
 * The first lines are held back until they show which way the clock runs, and whether they name their processes.
 * Only a file that runs backwards is held whole. */
#ifndef ESC_LOGS_INPUT_ORDER_H
#define ESC_LOGS_INPUT_ORDER_H

#include "logs/input/processes.h"

/* Reads the rest of the input into the processes' logs. */
esc_status esc_order_read(esc_input *input, esc_processes *processes, esc_error *err);

/* What can tell where a file belongs in a rotated set; the best comes first. */
enum { ESC_LOG_BY_DATE, ESC_LOG_BY_UPTIME, ESC_LOG_BY_NUMBER, ESC_LOG_MEASURES };

/* Reads the start of the input. A measure that it lacks is ESC_UNMEASURED. Returns whether it is a log at all.
 * Sets `*has_strays` if a line looks like a collection but is of no format that is read. */
bool esc_order_find_beginning(esc_input *input, int64_t beginning[ESC_LOG_MEASURES], bool *has_strays);

#endif
