#include "logs/stretch.h"

#include "logs/scan.h"

#include <time.h>

bool esc_moment_of_date(const char *text, esc_moment *moment) {
    static const char *const forms[] = {"%Y-%m-%dT%T", "%Y-%m-%d %T", "%Y-%m-%dT%R", "%Y-%m-%d %R", "%Y-%m-%d"};
    struct tm date;
    const char *rest = NULL;
    for (size_t i = 0; i < ESC_COUNT(forms) && !rest; i++)
        rest = strptime(text, forms[i], memset(&date, 0, sizeof date));
    if (!rest) return false;

    int64_t fraction_ns = 0;
    if (*rest == '.' || *rest == ',')
        for (int64_t place_ns = ESC_NS_PER_S / 10; esc_is_digit(*++rest); place_ns /= 10)
            fraction_ns += (*rest - '0') * place_ns;
    bool has_zone = *rest;
    struct tm zone = {0};
    if (has_zone && (!(rest = strptime(rest, "%z", &zone)) || *rest)) return false;

    int day = date.tm_mday;
    int64_t seconds = timegm(&date) - zone.tm_gmtoff;
    *moment = (esc_moment){has_zone ? ESC_MOMENT_DATE : ESC_MOMENT_LOCAL_DATE};
    if (seconds < 0 || seconds >= ESC_LATEST_NS / ESC_NS_PER_S || date.tm_mday != day) return false; /* 30 February */
    moment->ns = seconds * ESC_NS_PER_S + fraction_ns;
    return true;
}

esc_status esc_stretch_check(const esc_stretch *stretch, esc_error *err) {
    if (!stretch->from.kind || stretch->from.kind != stretch->until.kind || stretch->from.ns < stretch->until.ns)
        return ESC_OK;
    return esc_fail(err, ESC_E_INPUT, "--from must be earlier than --until");
}
