/* driver/measure/watchdog.h: ends a row's process when a thread that nobody joins never waits.
 * VM code cannot be stopped part of the way, and no count is kept of optimised loops, so only a clock can tell. */
#ifndef ESC_DRIVER_MEASURE_WATCHDOG_H
#define ESC_DRIVER_MEASURE_WATCHDOG_H

#include "vm/vm.h"

/* Until it is stopped, the process may exit with ESC_E_TRAP, having put the reason in `last_words`. */
void esc_watchdog_start(const esc_vm *vm, esc_error *last_words);
void esc_watchdog_stop(void);

#endif
