/* report/draw/text.h: users' text and figures, made fit to show.
 * Text may be any bytes: what is not UTF-8 becomes U+FFFD, and nothing in it can steer a terminal or a page. */
#ifndef ESC_REPORT_DRAW_TEXT_H
#define ESC_REPORT_DRAW_TEXT_H

#include "analysis/units.h"

#include <jansson.h>
#include <stdio.h>

/* Control characters are spelled out, as in \x1b. */
void esc_text_print(FILE *out, const char *text);
/* The same, but keeps line breaks: for messages with a backtrace. */
void esc_text_print_lines(FILE *out, const char *text);
/* The terminal columns that esc_text_print fills. */
int esc_text_width(const char *text);
void esc_text_print_html(FILE *out, const char *text);
void esc_text_print_markdown(FILE *out, const char *text);
void esc_text_print_csv(FILE *out, const char *text);

/* Unlike json_string, never fails; NULL gives null. */
json_t *esc_text_json(const char *text);
json_t *esc_text_jsonf(const char *format, ...) __attribute__((format(printf, 1, 2)));

typedef struct {
    char text[48];
} esc_figure;

/* Three significant digits and a unit that suits them, as in "4.21 µs"; "-" for NaN. */
esc_figure esc_text_figure(double value, esc_unit unit);

#endif
