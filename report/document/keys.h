/* report/document/keys.h: structs to JSON and back, by a table with a row for each member.
 * One table serves both ways, so a key cannot be written under one name and read under another. */
#ifndef ESC_REPORT_DOCUMENT_KEYS_H
#define ESC_REPORT_DOCUMENT_KEYS_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A value whose type the user's program chooses. */
typedef struct {
    enum { ESC_SCALAR_NONE, ESC_SCALAR_BOOL, ESC_SCALAR_INTEGER, ESC_SCALAR_NUMBER, ESC_SCALAR_TEXT } kind;
    int64_t integer; /* also a boolean, as 0 or 1 */
    double number;
    const char *text;
} esc_scalar;

static inline esc_scalar esc_scalar_bool(bool value) { return (esc_scalar){ESC_SCALAR_BOOL, value}; }
bool esc_scalar_equal(esc_scalar a, esc_scalar b);
json_t *esc_scalar_json(esc_scalar value);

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

    /* These are only written. */
    ESC_JSON_INT,
    ESC_JSON_COUNT,         /* a uint64_t */
    ESC_JSON_COUNT_OR_NULL, /* in which 0 is null */
    ESC_JSON_SCALAR,
    ESC_JSON_BLANK, /* null, to hold a place in the order for a key that a later table may fill */
} esc_key_form;

/* A table ends with a row of zeros, and its order is that of the keys. */
typedef struct esc_key {
    const char *name;
    size_t offset;
    esc_key_form form;
    const struct esc_key *members;    /* of an object */
    bool is_optional;                 /* left out if it is NaN, NULL, false, or a list that was never made */
    size_t item_bytes;                /* of any list */
    size_t capacity;                  /* of one that lies in place, as a struct { size_t count; T at[capacity]; } */
    size_t count_offset, count_bytes; /* of one that is pointed to, which is only written */
} esc_key;

/* The rows of a table. After the member comes its form, without ESC_JSON_, and then any later members of esc_key. */
/* clang-format off */
#define ESC_KEY(key, type, member, ...) {.name = key, offsetof(type, member), ESC_JSON_##__VA_ARGS__}
#define ESC_BLANK_KEY(key) {key, 0, ESC_JSON_BLANK}
#define ESC_ARRAY_KEY(key, type, items, count, ...) \
    ESC_KEY(key, type, items, __VA_ARGS__, .item_bytes = sizeof *((type *)0)->items, \
            .count_offset = offsetof(type, count), sizeof ((type *)0)->count)
#define ESC_LIST_KEY(key, type, list, ...) ESC_ARRAY_KEY(key, type, list.at, list.count, __VA_ARGS__)
#define ESC_BOUNDED_KEY(key, type, list, ...) \
    ESC_KEY(key, type, list, __VA_ARGS__, .item_bytes = sizeof *((type *)0)->list.at, ESC_COUNT(((type *)0)->list.at))
/* clang-format on */

void esc_keys_write(const esc_key *keys, const void *record, json_t *object);
/* What is missing or of the wrong type reads as not measured. Strings point into `object`. */
void esc_keys_read(const esc_key *keys, const json_t *object, void *record);
/* Whether the key is in the table, at any depth. */
bool esc_keys_have(const esc_key *keys, const char *name);

extern const char *const esc_pause_kind_names[]; /* by esc_gc_kind */

#endif
