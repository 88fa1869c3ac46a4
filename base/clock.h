/* base/clock.h: the clock behind every measured time. It never goes back, and its zero means nothing. */
#ifndef ESC_BASE_CLOCK_H
#define ESC_BASE_CLOCK_H

#include <stdint.h>

int64_t esc_clock_ns(void);

#endif
