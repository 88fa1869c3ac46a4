/* report/document/document.h: reading and building the JSON documents.
 * What was not measured is null in a document and NaN in arithmetic, so it spreads to all that depends on it.
 * Reading tolerates any shape, since a document may come from a file. */
#ifndef ESC_REPORT_DOCUMENT_DOCUMENT_H
#define ESC_REPORT_DOCUMENT_DOCUMENT_H

#include "report/document/strings.h"

enum { ESC_DOCUMENT_FORMAT = 1 };

typedef enum { ESC_FORMAT_TABLE, ESC_FORMAT_JSON, ESC_FORMAT_CSV, ESC_FORMAT_MARKDOWN } esc_format;

extern const char *const esc_format_names[]; /* by esc_format; ends with NULL */

/* As json_array_foreach, but it declares `index` and `item`. The outer loop runs once, only to declare the item. */
#define ESC_JSON_EACH(array, index, item)                                                                              \
    for (json_t * item, *item##_once = json_true(); item##_once; item##_once = NULL)                                   \
        for (size_t index = 0; (item = json_array_get(array, index)); index++)

/* The member at a path such as "pause_ms.p50", or NULL. A missing key must be one that a document may lack
 * (esc_figures_may_lack). Any other is a misspelling, and ends the program instead of passing for "not measured". */
json_t *esc_json_at(const json_t *object, const char *path);
double esc_json_number(const json_t *value);
double esc_json_number_at(const json_t *object, const char *path);
const char *esc_json_string_at(const json_t *object, const char *path); /* "" if there is none */

/* An integer if it is whole; "inf", "-inf" or "nan" where JSON has no number. */
json_t *esc_json_exact(double number);
json_t *esc_json_real(double value);      /* null unless finite */
json_t *esc_json_ms(int64_t ns);          /* null if negative */
json_t *esc_json_quantity(int64_t count); /* null if negative */
json_t *esc_json_rounded(double value);   /* to six digits; null unless finite */

/* Appends to the array `key`, which is made if missing. Takes over `value`. */
void esc_json_push(json_t *object, const char *key, json_t *value);

/* Rows are made on demand, so that a million of them need not exist at once. */
typedef struct {
    size_t count;
    json_t *(*make)(const void *context, size_t index);
    const void *context;
} esc_rows;

/* A string as it is and any other value as JSON. */
json_t *esc_json_as_text(const json_t *value);
/* "size=8 kind=list" */
json_t *esc_row_params(const json_t *row);

/* The settings that are not the same in all rows. Finding them reads every row, so do it once for a report. */
typedef struct {
    bool model, gc, tier;
} esc_varying;

bool esc_rows_vary(const json_t *rows, const char *key);
esc_varying esc_rows_varying(const json_t *rows);
/* The case and its parameters, then the settings that vary. */
json_t *esc_row_name(const json_t *row, esc_varying varying);

void esc_document_print(const json_t *document, FILE *out);

#endif
