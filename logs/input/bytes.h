/* logs/input/bytes.h: the bytes of a file, unpacked as they are read; or the members of an archive. */
#ifndef ESC_LOGS_INPUT_BYTES_H
#define ESC_LOGS_INPUT_BYTES_H

#include "base/error.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct esc_bytes esc_bytes;

/* Says whether to go on reading a growing file. `idle` means that nothing has come for a while. */
typedef bool esc_keep_following(void *context, bool idle);

/* "-" is standard input. The path must outlive the bytes. */
esc_status esc_bytes_open(const char *path, esc_bytes **bytes, esc_error *err);
/* Waits at the end of the file for more, and starts again if it is rotated or truncated. Nothing is unpacked. */
esc_status esc_bytes_follow(const char *path, esc_keep_following *keep, void *context, esc_bytes **bytes,
                            esc_error *err);
/* Fails if reading did. Packed data that merely stops early counts as a cut file. */
esc_status esc_bytes_close(esc_bytes *bytes, esc_error *err);

const char *esc_bytes_name(const esc_bytes *bytes);
/* Whether the file starts so. It reads nothing. */
bool esc_bytes_start_with(const esc_bytes *bytes, const char *magic, size_t length);
/* Returns 0 only at the end. */
size_t esc_bytes_read(esc_bytes *bytes, void *buffer, size_t capacity);
bool esc_bytes_were_cut(const esc_bytes *bytes);

bool esc_bytes_are_archive(const esc_bytes *bytes);
/* Unpacks the next member into a temporary file, which the caller closes; NULL after the last. The name lasts until
 * the next call. */
FILE *esc_bytes_unpack_member(esc_bytes *archive, const char **name);
/* Opens such a file from its start. What it unpacks to counts against the limit of `archive`, which must outlive it. */
esc_bytes *esc_bytes_open_member(esc_bytes *archive, FILE *member, const char *name);

#endif
