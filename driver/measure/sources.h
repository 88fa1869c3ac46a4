/* driver/measure/sources.h: the Lua text built into the program, and the lines of any script for a report. */
#ifndef ESC_DRIVER_MEASURE_SOURCES_H
#define ESC_DRIVER_MEASURE_SOURCES_H

#include <jansson.h>
#include <stdbool.h>

#define ESC_DEMO_MODULE "scripts.demo"

typedef struct {
    const char *module;
    const char *chunk; /* "@escapement/iterators/list.lua" */
    const char *text;
} esc_source;

extern const esc_source esc_embedded_sources[]; /* ends with zeros */

const esc_source *esc_sources_find(const char *module);

/* { file: [ lines ] } for every file that the sites of these rows mention. The demo's script is built in. */
json_t *esc_sources_of(const json_t *rows, bool is_demo);

#endif
