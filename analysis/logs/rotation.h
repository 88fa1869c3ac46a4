/* analysis/logs/rotation.h: the order of a rotated set, whose suffixes wrap round and so say nothing of it. */
#ifndef ESC_ANALYSIS_LOGS_ROTATION_H
#define ESC_ANALYSIS_LOGS_ROTATION_H

#include "base/error.h"

#include <stddef.h>

/* Puts the files in the order in which they were written, going by what they hold. */
esc_status esc_rotation_order(const char **paths, size_t count, esc_error *err);

#endif
