#include "report/draw/text.h"

#include <string.h>

/* Control characters, line separators, and the marks that reverse the direction of text. */
static bool steers(wchar_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

static esc_character next_visible(const char **text) {
    esc_character c = esc_text_next(text);
    if (steers(c.code))
        c.width = snprintf(c.bytes, sizeof c.bytes, c.code < 0x100 ? "\\x%02x" : "\\u%04x", (uint16_t)c.code);
    return c;
}

/* Takes one character off the text and prints it: as it is if it is among the `plain`, and else made visible. */
static void print_next(FILE *out, const char **text, const char *plain) {
    *plain &&strchr(plain, **text) ? fputc(*(*text)++, out) : fputs(next_visible(text).bytes, out);
}

void esc_text_print(FILE *out, const char *text) {
    while (*text) print_next(out, &text, "");
}

void esc_text_print_lines(FILE *out, const char *text) {
    while (*text) print_next(out, &text, "\n\t");
}

int esc_text_width(const char *text) {
    int width = 0;
    while (*text) width += next_visible(&text).width;
    return width;
}

void esc_text_print_html(FILE *out, const char *text) {
    while (*text) {
        if (strchr("<>&\"'\n\t", *text))
            fprintf(out, "&#%d;", *text++);
        else
            fputs(next_visible(&text).bytes, out);
    }
}

static bool is_word_character(char c) { return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); }

/* Markdown takes an underscore inside a word as it is, so a name such as bytes_per_op is left readable. */
void esc_text_print_markdown(FILE *out, const char *text) {
    for (const char *at = text; *at;) {
        bool inside_word = at > text && is_word_character(at[-1]) && is_word_character(at[1]);
        if (strchr("<>&", *at)) {
            fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", out);
            at++;
            continue;
        }
        if (strchr("\\`*[]|~#$", *at) || (*at == '_' && !inside_word)) fputc('\\', out);
        fputs(next_visible(&at).bytes, out);
    }
}

void esc_text_print_csv(FILE *out, const char *text) {
    bool quoted = strpbrk(text, ",;\"\n\t");
    char first = text[strspn(text, " \n\t")];
    if (quoted) fputc('"', out);
    if (first && strchr("=+-@", first)) fputc('\'', out); /* or a spreadsheet would take it for a formula */
    while (*text) {
        if (*text == '"') fputc('"', out);
        print_next(out, &text, "\n");
    }
    if (quoted) fputc('"', out);
}
