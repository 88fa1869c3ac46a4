/* base/machine.h: what the machine is, and how much of it this process may use. */
#ifndef ESC_BASE_MACHINE_H
#define ESC_BASE_MACHINE_H

#include <stdint.h>

enum { ESC_MACHINE_TEXT_BYTES = 256 };

typedef struct {
    char os[ESC_MACHINE_TEXT_BYTES], arch[ESC_MACHINE_TEXT_BYTES];
    char cpu[ESC_MACHINE_TEXT_BYTES]; /* empty if it is unknown */
    int cores;                        /* that we may run on, or a container's quota rounded up if that is less */
    uint64_t memory_limit_bytes;      /* a container's; vast if there is none */
    uint64_t most_mappings;           /* that one process may have */
} esc_machine;

/* It is read once, at the first call. */
const esc_machine *esc_machine_this(void);
/* Reads /proc and /sys under the folder `root`. */
esc_machine esc_machine_read(const char *root);

#endif
