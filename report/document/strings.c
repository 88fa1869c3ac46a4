#include "report/document/strings.h"

#include "base/error.h"

#include <locale.h>
#include <string.h>

#define REPLACEMENT "\xEF\xBF\xBD"

/* Scripts and logs are UTF-8 whatever the user's locale is. */
static locale_t utf8_locale(void) {
    static locale_t locale;
    if (!locale) locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    return locale;
}

esc_character esc_text_next(const char **text) {
    esc_character c = {(unsigned char)**text, 1, {**text}};
    size_t length = 1;
    if (c.code >= 0x80) {
        locale_t outer = uselocale(utf8_locale());
        length = mbrtowc(&c.code, *text, strnlen(*text, 4), &(mbstate_t){0});
        if (length > 4 || c.code > 0x10FFFF) {
            c = (esc_character){0xFFFD, 1, REPLACEMENT};
            length = 1;
        } else {
            memcpy(c.bytes, *text, length);
            c.width = abs(wcwidth(c.code));
        }
        uselocale(outer);
    }
    *text += length;
    return c;
}

json_t *esc_text_json(const char *text) {
    if (!text) return json_null();
    char *valid = esc_checked(calloc(strlen(text) + 1, sizeof REPLACEMENT));
    for (char *end = valid; *text;) end = stpcpy(end, esc_text_next(&text).bytes);
    json_t *string = json_string_nocheck(valid);
    free(valid);
    return string;
}

json_t *esc_text_jsonf(const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text;
    int length = vasprintf(&text, format, args);
    va_end(args);
    json_t *string = esc_text_json(esc_checked(length < 0 ? NULL : text));
    free(text);
    return string;
}

/* `names` go up by `step` and end with NULL. The bounds are where three digits would round up to four: 999.5 ms is
 * shown as 1.00 s, and 9.996 ms as 10.0 ms. */
static esc_figure scaled(double value, double step, const char *const *names, const char *suffix) {
    for (; fabs(value) >= 999.5 && names[1]; names++) value /= step;
    esc_figure figure;
    int decimals = value == 0 || fabs(value) >= 99.95 || strcmp(*names, " B") == 0 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    snprintf(figure.text, sizeof figure.text, "%.*f%s%s", decimals, value, *names, suffix);
    return figure;
}

/* "1,234,567". The commas are put in by hand, so that no output depends on the locale. */
static esc_figure grouped(double value) {
    esc_figure figure = {""};
    char plain[32];
    if (fabs(value) < 1 || fabs(value) >= 1e18) {
        snprintf(figure.text, sizeof figure.text, "%.3g", value);
        return figure;
    }
    snprintf(plain, sizeof plain, "%.*f", value == floor(value) ? 0 : 2, fabs(value));
    size_t digits = strcspn(plain, "."), length = 0;
    if (value < 0) figure.text[length++] = '-';
    for (size_t i = 0; plain[i]; i++) {
        if (i && i < digits && (digits - i) % 3 == 0) figure.text[length++] = ',';
        figure.text[length++] = plain[i];
    }
    return figure;
}

esc_figure esc_text_figure(double value, esc_unit unit) {
    static const char *const times[] = {" ns", " µs", " ms", " s", NULL};
    static const char *const sizes[] = {" B", " KiB", " MiB", " GiB", " TiB", NULL};
    static const char *const multiples[] = {"", "k", "M", "G", NULL};
    static const char *const percent[] = {"%", NULL};
    esc_figure figure = {"-"};
    if (!isfinite(value)) return figure;
    switch (unit) {
    case ESC_UNIT_TEXT:
    case ESC_UNIT_COUNT: return grouped(value);
    case ESC_UNIT_NS: return scaled(value, 1000, times, "");
    case ESC_UNIT_MS: return value == 0 ? (esc_figure){"0 ms"} : scaled(value * 1e6, 1000, times, "");
    case ESC_UNIT_BYTES: return scaled(value, 1024, sizes, "");
    case ESC_UNIT_BYTES_PER_S: return scaled(value, 1024, sizes, "/s");
    case ESC_UNIT_PER_S: return scaled(value, 1000, multiples, "/s");
    case ESC_UNIT_PERCENT: return value > 0 && value < 0.005 ? (esc_figure){"<0.01%"} : scaled(value, 1, percent, "");
    case ESC_UNIT_CHANGE: snprintf(figure.text, sizeof figure.text, "%+.*f%%", fabs(value) < 99.95, value); break;
    }
    return figure;
}
