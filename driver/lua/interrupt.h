/* driver/lua/interrupt.h: lets one Ctrl-C stop VM code that a Lua host has called.
 * A stock luajit answers the first Ctrl-C with an error at the next Lua instruction, and leaves a second to end the
 * process. VM code may never come back to Lua, so if it has not done so shortly afterwards we send that second one.
 * A host that keeps its handler, or ignores the signal, sees no difference. */
#ifndef ESC_DRIVER_LUA_INTERRUPT_H
#define ESC_DRIVER_LUA_INTERRUPT_H

#include <stdint.h>

/* Around VM code. They do not nest. A tick is a nanosecond or a cycle. */
void esc_interrupt_watch(uint64_t now_ticks);
void esc_interrupt_unwatch(void);

#endif
