#include "analysis/logs/rotation.h"

#include "analysis/logs/log.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    const char *path;
    struct stat file;
    int64_t beginning[ESC_LOG_MEASURES];
} part;

static esc_status find_beginning(part *p, esc_error *err) {
    if (strcmp(p->path, "-") == 0 || (stat(p->path, &p->file) == 0 && S_ISFIFO(p->file.st_mode)))
        return esc_fail(err, ESC_E_INPUT, "--merge reads each file twice to order them, so %s cannot be a pipe",
                        p->path);
    esc_input *input;
    esc_status status = esc_input_open(p->path, &input, err);
    return status == ESC_OK ? esc_log_find_beginning(input, p->beginning, err) : status;
}

static int by_beginning(const void *left, const void *right) {
    const part *a = left, *b = right;
    for (size_t i = 0; i < ESC_LOG_MEASURES; i++)
        if (a->beginning[i] != b->beginning[i]) return a->beginning[i] < b->beginning[i] ? -1 : 1;
    return strverscmp(a->path, b->path);
}

esc_status esc_rotation_order(const char **paths, size_t count, esc_error *err) {
    part *parts = esc_checked(calloc(count, sizeof *parts));
    esc_status status = ESC_OK;
    for (size_t i = 0; i < count && status == ESC_OK; i++) {
        parts[i].path = paths[i];
        status = find_beginning(&parts[i], err);
        for (size_t j = 0; j < i && status == ESC_OK; j++)
            if (parts[i].file.st_dev == parts[j].file.st_dev && parts[i].file.st_ino == parts[j].file.st_ino)
                status = esc_fail(err, ESC_E_INPUT, "--merge was given %s twice", paths[i]);
    }
    if (status == ESC_OK) {
        qsort(parts, count, sizeof *parts, by_beginning);
        for (size_t i = 0; i < count; i++) paths[i] = parts[i].path;
    }
    free(parts);
    return status;
}
