/* report/document/sources.h: the lines of the scripts that a report quotes. */
#ifndef ESC_REPORT_DOCUMENT_SOURCES_H
#define ESC_REPORT_DOCUMENT_SOURCES_H

#include <jansson.h>

/* The text of a file that is built into the program, or NULL. */
typedef const char *esc_built_in_text(const char *file);

/* { file: [ lines ] } for every file that the sites of these rows mention. */
json_t *esc_sources_of(const json_t *rows, esc_built_in_text *built_in);

#endif
