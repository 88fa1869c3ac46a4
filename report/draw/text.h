/* report/draw/text.h: users' text, made fit to show in each medium.
 * Text may be any bytes: what is not UTF-8 becomes U+FFFD, and nothing in it can steer a terminal or a page. */
#ifndef ESC_REPORT_DRAW_TEXT_H
#define ESC_REPORT_DRAW_TEXT_H

#include "report/document/strings.h"

/* Control characters are spelled out, as in \x1b. */
void esc_text_print(FILE *out, const char *text);
/* The same, but keeps line breaks: for messages with a backtrace. */
void esc_text_print_lines(FILE *out, const char *text);
/* The terminal columns that esc_text_print fills. */
int esc_text_width(const char *text);
void esc_text_print_html(FILE *out, const char *text);
void esc_text_print_markdown(FILE *out, const char *text);
void esc_text_print_csv(FILE *out, const char *text);

#endif
