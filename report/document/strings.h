/* report/document/strings.h: a document's strings: users' text, which may be any bytes, and figures with their units.
 */
#ifndef ESC_REPORT_DOCUMENT_STRINGS_H
#define ESC_REPORT_DOCUMENT_STRINGS_H

#include "analysis/units.h"

#include <jansson.h>
#include <wchar.h>

typedef struct {
    wchar_t code;
    int width; /* in a terminal's columns */
    char bytes[8];
} esc_character;

/* Takes one character off the text. A byte that is not UTF-8 becomes U+FFFD. */
esc_character esc_text_next(const char **text);

/* Unlike json_string, never fails; NULL gives null. */
json_t *esc_text_json(const char *text);
json_t *esc_text_jsonf(const char *format, ...) __attribute__((format(printf, 1, 2)));

typedef struct {
    char text[48];
} esc_figure;

/* Three significant digits and a unit that suits them, as in "4.21 µs"; "-" for NaN. */
esc_figure esc_text_figure(double value, esc_unit unit);

#endif
