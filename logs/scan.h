/* logs/scan.h: the words and numbers that GC logs share.
 * Each function reads at *at, and moves it on only if it succeeds. A decimal comma equals a point. */
#ifndef ESC_LOGS_SCAN_H
#define ESC_LOGS_SCAN_H

#include "analysis/units.h"
#include "gc/heap.h"

#include <string.h>

#define ESC_NS_PER_MS INT64_C(1000000)
#define ESC_NS_PER_S INT64_C(1000000000)
#define ESC_LATEST_NS INT64_C(8000000000000000000) /* leaves room to add durations */

typedef struct {
    uint64_t whole, billionths;
} esc_decimal;

static inline bool esc_is_digit(char c) { return (unsigned char)(c - '0') < 10; }

/* Most calls fail at once. Where the text is a constant, the rest becomes a comparison for each character. */
__attribute__((always_inline)) static inline bool esc_scan_text(const char **at, const char *text) {
    if (**at != *text) return false;
    size_t i = 1;
    if (__builtin_constant_p(strlen(text))) {
#pragma GCC unroll 16
        for (size_t length = strlen(text); i < length; i++)
            if ((*at)[i] != text[i]) return false;
    } else {
        for (; text[i]; i++)
            if ((*at)[i] != text[i]) return false;
    }
    *at += i;
    return true;
}

__attribute__((always_inline)) static inline bool esc_starts_with(const char *at, const char *text) {
    return esc_scan_text(&at, text);
}

/* strstr, but several times quicker on a short line if the first character is rare. */
static inline const char *esc_find(const char *text, const char *words) {
    while ((text = strchr(text, *words)) && !esc_starts_with(text, words)) text++;
    return text;
}

/* The same, where the rare character is the one at `rare`. */
static inline const char *esc_find_by(const char *text, const char *words, size_t rare) {
    for (const char *at = text; (at = strchr(at, words[rare])); at++)
        if ((size_t)(at - text) >= rare && esc_starts_with(at - rare, words)) return at - rare;
    return NULL;
}

/* As much as fits of the text from `from` to `end`. */
static inline void esc_copy_text(char *to, size_t capacity, const char *from, const char *end) {
    *(char *)mempcpy(to, from, MIN((size_t)(end - from), capacity - 1)) = '\0';
}

static inline void esc_scan_spaces(const char **at) {
    while (**at == ' ' || **at == '\t') ++*at;
}

static inline bool esc_scan_integer(const char **at, uint64_t *value) {
    const char *p = *at;
    uint64_t sum = 0;
    for (uint64_t digit; (digit = (uint64_t)(unsigned char)*p - '0') < 10; p++) sum = sum * 10 + digit;
    if ((size_t)(p - *at) - 1 >= 19) return false;
    *value = sum;
    *at = p;
    return true;
}

__attribute__((always_inline)) static inline bool esc_scan_decimal(const char **at, esc_decimal *value) {
    static const uint32_t scale[] = {0, 100000000, 10000000, 1000000, 100000, 10000, 1000, 100, 10, 1};
    if (!esc_scan_integer(at, &value->whole)) return false;
    value->billionths = 0;
    if ((**at != '.' && **at != ',') || !esc_is_digit((*at)[1])) return true;
    const char *p = *at + 1;
    uint64_t sum = 0;
    int places = 0;
#pragma GCC unroll 9
    for (; places < 9; places++) {
        uint64_t digit = (uint64_t)(unsigned char)p[places] - '0';
        if (digit >= 10) break;
        sum = sum * 10 + digit;
    }
    value->billionths = sum * scale[places];
    p += places;
    while (places == 9 && esc_is_digit(*p)) p++;
    *at = p;
    return true;
}

/* `unit_ns` divides a second. ESC_UNMEASURED if the time is absurdly large. */
static inline int64_t esc_decimal_ns(esc_decimal value, int64_t unit_ns) {
    if (value.whole >= (uint64_t)(ESC_LATEST_NS / unit_ns)) return ESC_UNMEASURED;
    return (int64_t)value.whole * unit_ns + (int64_t)(value.billionths / (uint64_t)(ESC_NS_PER_S / unit_ns));
}

__attribute__((always_inline)) static inline bool esc_scan_time(const char **at, int64_t unit_ns, int64_t *ns) {
    esc_decimal value;
    const char *p = *at;
    if (!esc_scan_decimal(&p, &value) || esc_decimal_ns(value, unit_ns) < 0) return false;
    *ns = esc_decimal_ns(value, unit_ns);
    *at = p;
    return true;
}

/* In units of 2^shift bytes, up to a gigabyte. */
static inline int64_t esc_decimal_bytes(esc_decimal value, unsigned shift) {
    if (value.whole >> (60 - shift)) return ESC_UNMEASURED;
    return (int64_t)((value.whole << shift) + (value.billionths ? (value.billionths << shift) / 1000000000 : 0));
}

/* "96K", "71.1M" */
static inline bool esc_scan_size(const char **at, int64_t *bytes) {
    esc_decimal value;
    const char *p = *at;
    if (!esc_scan_integer(&p, &value.whole)) return false;
    if ((*p == 'M' || *p == 'K') && value.whole <= UINT32_MAX) { /* nearly all are */
        *bytes = (int64_t)(value.whole << (*p == 'M' ? 20 : 10));
        *at = p + 1;
        return true;
    }
    p = *at;
    if (!esc_scan_decimal(&p, &value) || (*p != 'M' && *p != 'K' && *p != 'G' && *p != 'B')) return false;
    *bytes = esc_decimal_bytes(value, *p == 'M' ? 20 : *p == 'K' ? 10 : *p == 'G' ? 30 : 0);
    *at = p + 1;
    return true;
}

typedef struct {
    int64_t before_bytes, after_bytes, capacity_bytes;
} esc_sizes;

#define ESC_NO_SIZES ((esc_sizes){ESC_UNMEASURED, ESC_UNMEASURED, ESC_UNMEASURED})

/* "8M->2M(32M)", "8M(32M)->2M(32M)" or "8M(25%)->2M(6%)" */
bool esc_scan_sizes(const char **at, esc_sizes *sizes);
/* Whether the text has the figures of a collection in any runtime's words, whether or not they can be read. */
bool esc_looks_like_collection(const char *text);
/* "an Android log" or the like, if the line is of a runtime whose log is not read; or else NULL. */
const char *esc_unread_runtime(const char *text);
/* The same, of only those whose lines could be mistaken for HotSpot's. */
const char *esc_lookalike_runtime(const char *text);
/* "2024-05-01T12:00:00.123+0200", as nanoseconds since 1970 */
bool esc_scan_date(const char **at, int64_t *ns);
/* How far the first date in the text is ahead of UTC. Returns false if there is none. */
bool esc_find_zone(const char *text, int64_t *zone_ns);

#endif
