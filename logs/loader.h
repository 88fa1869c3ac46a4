/* logs/loader.h: reads files of any kind into logs, one for each process that wrote them. */
#ifndef ESC_LOGS_LOADER_H
#define ESC_LOGS_LOADER_H

#include "logs/log.h"

typedef struct {
    esc_log_options options;
    bool merge; /* all the files, and all the members of archives, are one rotated log */
    /* Gets each finished log, and frees it. Nothing is delivered unless everything could be read. */
    void (*deliver)(void *context, esc_log *log, const esc_log_summary *summary);
    void *context;
} esc_loader;

/* Several files are one rotated set. Its suffixes wrap round and say nothing of the order, so the paths are first
 * sorted by what the files hold. */
esc_status esc_load_files(const esc_loader *loader, const char **paths, size_t count, esc_error *err);
/* Reads the rest of the input, and closes it. `path` is what the summaries are named. */
esc_status esc_load_input(const esc_loader *loader, esc_input *input, const char *path, esc_error *err);
/* Reads a growing file until `stopped` says to end. */
esc_status esc_load_growing_file(const esc_loader *loader, const char *path, bool (*stopped)(void), esc_error *err);

#endif
