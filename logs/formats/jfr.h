/* logs/formats/jfr.h: the container of the JVM's flight recordings, in format version 2 (JDK 11 and later, and 8u262).
 *
 * A recording is a series of chunks, each complete in itself. A chunk's metadata describes every type field by field,
 * and those differ between JDKs, so a value is only ever asked for by its field's name. */
#ifndef ESC_LOGS_FORMATS_JFR_H
#define ESC_LOGS_FORMATS_JFR_H

#include "logs/formats/formats.h"

typedef struct esc_jfr esc_jfr;

/* An event, or a part of one. It lasts until the next chunk is read. One that is missing has no type. */
typedef struct {
    esc_jfr *recording;
    const struct esc_jfr_type *type;
    size_t offset;
    double unit_ns; /* if it is a time */
} esc_jfr_value;

typedef struct {
    int64_t start_ns, end_ns; /* since the JVM started */
    int64_t date_ns;          /* of the start */
} esc_jfr_chunk;

esc_jfr *esc_jfr_open(esc_bytes *bytes);
/* Fails if the recording was damaged or passed a limit. */
esc_status esc_jfr_close(esc_jfr *recording, esc_error *err);
/* Whether it stops early, or its JVM was still writing it. */
bool esc_jfr_is_unfinished(const esc_jfr *recording);

/* Each returns false after the last. The events of a chunk are not in order of time. */
bool esc_jfr_next_chunk(esc_jfr *recording, esc_jfr_chunk *chunk);
/* Gives only events whose types are among the `names`, which end with NULL; `*which` is the index of its own. */
bool esc_jfr_next_event(esc_jfr *recording, const char *const *names, size_t *which, esc_jfr_value *event);
/* The number by which settings refer to a type, or ESC_UNMEASURED. */
int64_t esc_jfr_type_id(const esc_jfr *recording, const char *name);

esc_jfr_value esc_jfr_field(esc_jfr_value value, const char *name);
/* These give ESC_UNMEASURED for a field that is missing, negative or absurd. */
int64_t esc_jfr_number(esc_jfr_value value, const char *name);
int64_t esc_jfr_ns(esc_jfr_value value, const char *name);
/* A string, or the first field of a constant that has one, such as a collector's name. Empty if there is none. */
void esc_jfr_text(esc_jfr_value value, const char *name, char text[ESC_CAUSE_BYTES]);

#endif
