/* report/document/keys.h: structs to JSON and back, by a table with a row for each member.
 * One table serves both ways, so a key cannot be written under one name and read under another. */
#ifndef ESC_REPORT_DOCUMENT_KEYS_H
#define ESC_REPORT_DOCUMENT_KEYS_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum {
    /* Doubles. NaN is null. */
    ESC_JSON_WHOLE,
    ESC_JSON_REAL,
    ESC_JSON_ROUNDED, /* to six digits */
    ESC_JSON_NUMBER,  /* an integer if it is whole */
    ESC_JSON_KIND,    /* an esc_gc_kind, by its name */

    ESC_JSON_BOOL,
    ESC_JSON_TEXT, /* a `const char *`; NULL is null */

    /* Structs. One counts as not measured when its first key is NaN or an empty list. */
    ESC_JSON_OBJECT,
    ESC_JSON_OBJECT_OR_NULL,
    ESC_JSON_OBJECT_OR_ABSENT,
} esc_key_form;

/* A table ends with a row of zeros, and its order is that of the keys. */
typedef struct esc_key {
    const char *name;
    size_t offset;
    esc_key_form form;
    const struct esc_key *members; /* of an object */
    size_t capacity, item_bytes;   /* of a list, which is a struct { size_t count; T at[capacity]; } */
} esc_key;

void esc_keys_write(const esc_key *keys, const void *record, json_t *object);
/* What is missing or of the wrong type reads as not measured. Strings point into `object`. */
void esc_keys_read(const esc_key *keys, const json_t *object, void *record);
/* Whether the key is in the table, at any depth. */
bool esc_keys_have(const esc_key *keys, const char *name);

extern const char *const esc_pause_kind_names[]; /* by esc_gc_kind */

#endif
