/* driver/lua/interrupt.h: lets one Ctrl-C stop VM code that a Lua host has called.
 * A stock luajit answers the first Ctrl-C with an error at the next Lua instruction, and leaves a second to end the
 * process. VM code may never come back to Lua, so if it has not done so shortly afterwards we send that second one.
 * A host that keeps its handler, or ignores the signal, sees no difference. */
#ifndef ESC_DRIVER_LUA_INTERRUPT_H
#define ESC_DRIVER_LUA_INTERRUPT_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Around VM code. They do not nest. A tick is a nanosecond or a cycle. */
void esc_interrupt_watch(uint64_t now_ticks);
void esc_interrupt_unwatch(void);

extern volatile sig_atomic_t esc_interrupt_has_come;

/* True once after each Ctrl-C. A loop that LuaJIT has compiled does not notice one until it leaves its trace. */
static inline bool esc_interrupt_take(void) {
    if (!esc_interrupt_has_come) return false;
    esc_interrupt_has_come = 0;
    return true;
}

#endif
