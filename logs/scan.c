#include "logs/scan.h"

static inline bool scan_size_and_capacity(const char **at, int64_t *bytes, int64_t *capacity_bytes) {
    if (!esc_scan_size(at, bytes)) return false;
    const char *p = *at;
    uint64_t percent;
    if (*p++ == '(' && (esc_scan_size(&p, capacity_bytes) || (esc_scan_integer(&p, &percent) && *p++ == '%')) &&
        *p == ')')
        *at = p + 1;
    return true;
}

bool esc_scan_sizes(const char **at, esc_sizes *sizes) {
    const char *p = *at;
    esc_sizes found = ESC_NO_SIZES;
    if (!scan_size_and_capacity(&p, &found.before_bytes, &found.capacity_bytes) ||
        !(esc_scan_text(&p, "->") || esc_scan_text(&p, "-\\u003e")) || /* in JSON that was cut, and so not unwrapped */
        !scan_size_and_capacity(&p, &found.after_bytes, &found.capacity_bytes))
        return false;
    *sizes = found;
    *at = p;
    return true;
}

static inline bool scan_two_digits(const char **at, int64_t *value) {
    if (!esc_is_digit((*at)[0]) || !esc_is_digit((*at)[1])) return false;
    *value = ((*at)[0] - '0') * 10 + (*at)[1] - '0';
    *at += 2;
    return true;
}

/* timegm would take several times as long as the rest of a line. Years start in March, so a leap day comes last. */
static int64_t days_since_1970(int64_t year, int64_t month, int64_t day) {
    year -= month <= 2;
    return year * 365 + year / 4 - year / 100 + year / 400 + ((month + 9) % 12 * 153 + 2) / 5 + day - 719469;
}

static bool scan_date_and_zone(const char **at, int64_t *ns, int64_t *zone_ns) {
    const char *p = *at;
    int64_t century, year, month, day, hour, minute, second_ns, zone_hours = 0, zone_minutes = 0;
    if (!scan_two_digits(&p, &century) || !scan_two_digits(&p, &year) || *p++ != '-' || !scan_two_digits(&p, &month) ||
        *p++ != '-' || !scan_two_digits(&p, &day) || *p++ != 'T' || !scan_two_digits(&p, &hour) || *p++ != ':' ||
        !scan_two_digits(&p, &minute) || *p++ != ':' || !esc_scan_time(&p, ESC_NS_PER_S, &second_ns))
        return false;
    char sign = *p;
    if (sign == '+' || sign == '-') {
        p++;
        if (!scan_two_digits(&p, &zone_hours)) return false;
        esc_scan_text(&p, ":");
        if (!scan_two_digits(&p, &zone_minutes)) return false;
    }
    int64_t ahead_minutes = (sign == '-' ? -1 : 1) * (zone_hours * 60 + zone_minutes);
    int64_t minutes = (days_since_1970(century * 100 + year, month, day) * 24 + hour) * 60 + minute - ahead_minutes;
    if (minutes < 0 || minutes >= ESC_LATEST_NS / ESC_NS_PER_S / 60 || second_ns > 61 * ESC_NS_PER_S) return false;
    *zone_ns = ahead_minutes * 60 * ESC_NS_PER_S;
    *ns = minutes * 60 * ESC_NS_PER_S + second_ns;
    *at = p;
    return true;
}

bool esc_scan_date(const char **at, int64_t *ns) { return scan_date_and_zone(at, ns, &(int64_t){0}); }

bool esc_find_zone(const char *text, int64_t *zone_ns) {
    int64_t ns;
    for (const char *time = text; (time = strchr(time, 'T')); time++) {
        const char *date = time - MIN(time - text, (ptrdiff_t)strlen("2024-05-01"));
        if (scan_date_and_zone(&date, &ns, zone_ns)) return true;
    }
    return false;
}

bool esc_is_android_collection(const char *text) {
    const char *freed = esc_find(text, "freed ");
    return freed && esc_find(freed, "% free") && esc_find(freed, "paused ");
}

bool esc_is_openj9_line(const char *text) {
    return strstr(text, "<verbosegc") || strstr(text, "<gc-start ") || strstr(text, "<exclusive-start ");
}

bool esc_looks_like_collection(const char *text) {
    /* Each starts with a rare character, which is quick to look for. */
    static const char *const pairs[][2] = {
        {"Pause Young", "ms"}, {"Pause Full", "ms"}, {"Pause Remark", "ms"}, {") Pause ", "ms"}, {"GC", " secs]"},
        {"K->", " secs]"},     {"%: ", " ms clock"}, {"Scavenge ", ") MB"},  {"Mark-", ") MB"},
    };
    for (size_t i = 0; i < ESC_COUNT(pairs); i++) {
        const char *first = esc_find(text, pairs[i][0]);
        if (first && esc_find(first, pairs[i][1])) return true;
    }
    return strchr(text, '%') && esc_is_android_collection(text);
}
