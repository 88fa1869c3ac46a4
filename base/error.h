/* base/error.h: the one error policy. Bad input returns a status and a message
 * that says what was wanted and what was found; a broken invariant asserts. */
#ifndef ESC_BASE_ERROR_H
#define ESC_BASE_ERROR_H

#include <stddef.h>

typedef enum {
    ESC_OK,
    ESC_E_INPUT, /* an option, script or file that the user has to mend */
    ESC_E_TRAP,  /* the workload failed while it ran */
} esc_status;

typedef struct {
    char message[4096];
} esc_error;

/* Sets the message and returns `status`. */
esc_status esc_fail(esc_error *err, esc_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));
void esc_error_append(esc_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Passes on the result of malloc and its kin. The process cannot go on without its own bookkeeping, so NULL ends it. */
void *esc_checked(void *allocated) __attribute__((returns_nonnull));

#endif
