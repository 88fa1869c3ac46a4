/* base/arithmetic.h: small sums on sizes and counts. */
#ifndef ESC_BASE_ARITHMETIC_H
#define ESC_BASE_ARITHMETIC_H

#include <stdint.h>
#include <sys/param.h> /* MIN and MAX, for any type of number */

#define ESC_COUNT(array) (sizeof(array) / sizeof *(array))

static inline uint64_t esc_min(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t esc_max(uint64_t a, uint64_t b) { return a > b ? a : b; }
/* Subtraction that stops at zero. */
static inline uint64_t esc_less(uint64_t a, uint64_t b) { return a > b ? a - b : 0; }
/* Rounds up to a power of two. */
static inline uint64_t esc_align(uint64_t n, uint64_t unit) { return (n + unit - 1) & ~(unit - 1); }

#endif
