/* base/output.h: every file that Escapement writes is opened here, so that none takes the place of one that matters.
 *
 * An output never replaces a file that the command reads, or another of its outputs, under any name. Nor can the
 * command know of every file that matters: a script may load any module, and in `log --html *.log` the first log is no
 * input at all. So an output replaces only an empty file or one of its own kind, by its first bytes or its extension.
 */
#ifndef ESC_BASE_OUTPUT_H
#define ESC_BASE_OUTPUT_H

#include "base/error.h"

#include <limits.h>
#include <stdio.h>

typedef enum { ESC_OUTPUT_PAGE, ESC_OUTPUT_GC_LOG, ESC_OUTPUT_PROFILE } esc_output_kind;

/* The same text for every name of one file, whether or not it exists yet. */
typedef struct {
    char text[PATH_MAX];
} esc_file_identity;

esc_file_identity esc_output_identity(const char *path);

/* From now on, no output of this process may replace these files. "-" is standard input. */
void esc_output_spare_inputs(const char *const *paths, size_t count);
/* What the command prints goes to this descriptor, in place of standard output. */
void esc_output_spare_printed(int descriptor);
/* Checks the page's path, which may be NULL, and keeps GC logs off it from now on. */
esc_status esc_output_reserve_page(const char *path, esc_error *err);
/* Checks a log's path before any work is done, and keeps later logs off what is written there. */
esc_status esc_output_reserve_log(const char *path, esc_error *err);
/* The same for a profile, after the page. Its path may be NULL. */
esc_status esc_output_reserve_profile(const char *path, esc_error *err);

/* A log is written in place, so that it can be followed while it grows. Close it with fclose. */
esc_status esc_output_open_log(const char *path, FILE **file, esc_error *err);

/* A page is written beside its target and renamed when it is whole, so a failure leaves the earlier one. */
typedef struct {
    FILE *file;
    char *draft, *target; /* NULL for a pipe, a device or a descriptor, which is written directly */
    esc_output_kind kind;
} esc_output;

esc_status esc_output_open_page(const char *path, esc_output *page, esc_error *err);
/* A profile is written and closed as a page is. */
esc_status esc_output_open_profile(const char *path, esc_output *profile, esc_error *err);
esc_status esc_output_close_page(const char *path, esc_output *page, esc_error *err);

#endif
