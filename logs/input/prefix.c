#include "logs/input/prefix.h"

#include "logs/scan.h"

#include <ctype.h>

static void add_name(esc_log_owner *owner, const char *name, const char *end) {
    size_t used = strlen(owner->source);
    if (used && used + 1 < sizeof owner->source) owner->source[used++] = ' ';
    esc_copy_text(owner->source + used, sizeof owner->source - used, name, end);
}

static void scan_pod(const char **at, esc_log_owner *owner) {
    const char *end = esc_starts_with(*at, "[pod/") ? strchr(*at, ']') : NULL;
    if (!end) return;
    add_name(owner, *at + 1, end);
    *at = end + 1;
    esc_scan_text(at, " ");
}

/* "api-7d9f app [0.5s]" or "[api-7d9f] [0.5s]". Such words could be anything, so the runtime's stamp has to follow. */
static void scan_bare_pod(const char **at, esc_log_owner *owner) {
    const char *name = *at + (**at == '['), *end = name;
    if (!islower((unsigned char)*name)) return;
    end += strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-/. ");
    const char *rest = end;
    if (name == *at ? end[-1] != ' ' : !esc_scan_text(&rest, "] ")) return;
    if (name == *at) end--;
    if (*rest != '[' || !esc_is_digit(rest[1]) || !memchr(name, '-', (size_t)(end - name))) return;
    add_name(owner, name, end);
    *at = rest;
}

static void scan_service(const char **at, esc_log_owner *owner) {
    const char *end = *at;
    if (!isalpha((unsigned char)*end)) return;
    while (isalnum((unsigned char)*end) || (*end && strchr("-_.@", *end))) end++;
    const char *bar = end;
    esc_scan_spaces(&bar);
    if (bar == end || !esc_scan_text(&bar, "|")) return;
    add_name(owner, *at, end);
    esc_scan_text(&bar, " ");
    *at = bar;
}

/* JDK 8's own dates end with a colon, and so are left alone. */
static bool scan_stamp(const char **at) {
    static const char syslog[] = "Aaa 00 00:00:00";
    const char *p = *at;
    int64_t ns;
    if (esc_scan_date(&p, &ns)) {
        esc_scan_text(&p, "Z");
    } else {
        if (!isupper((unsigned char)*p) || strnlen(p, sizeof syslog) < sizeof syslog || p[3] != ' ' || p[6] != ' ' ||
            p[9] != ':' || p[12] != ':')
            return false;
        p += strlen(syslog);
        p += strspn(p, ".0123456789");
    }
    if (*p != ' ' && *p != '\t') return false;
    *at = p + 1;
    return true;
}

/* "host java[812]: ", or Heroku's "app[web.1]: " */
static void scan_program(const char **at, esc_log_owner *owner) {
    const char *end = *at;
    for (int words = 0; words < 2 && isalnum((unsigned char)*end); words++) {
        end += strcspn(end, " [");
        if (*end == '[') {
            end += strcspn(end, " ]");
            if (!esc_starts_with(end, "]:")) return;
            add_name(owner, *at, end + 1);
            *at = end + 2;
            esc_scan_text(at, " ");
            return;
        }
        esc_scan_text(&end, " ");
    }
}

/* The first decorator that is a bare number, or the start of V8's "[8051:0x37ea7710]". */
static int64_t find_pid(const char *text, esc_log_owner *owner) {
    for (const char *at = *text == '[' ? text : strchrnul(text, '['); *at == '[';
         at = strchrnul(at, ']'), esc_scan_text(&at, "]")) {
        const char *p = at + 1;
        uint64_t pid;
        if (!esc_scan_integer(&p, &pid) || pid > INT32_MAX) continue;
        esc_scan_spaces(&p);
        owner->tag = at;
        if (*p == ']') return (int64_t)pid;
        if (*p != ':' || p[1] != '0' || (p[2] != 'x' && p[2] != '0') || !isxdigit((unsigned char)p[3])) continue;
        for (p += 3; *p >= '0' && *p != ':' && *p != ']'; p++) /* strtoull would add a tenth to the time for a line */
            owner->isolate = owner->isolate << 4 | (uint64_t)((*p & 15) + (*p > '9' ? 9 : 0));
        return (int64_t)pid;
    }
    owner->tag = NULL;
    return ESC_UNMEASURED;
}

const char *esc_prefix_read(const esc_line *line, esc_log_owner *owner) {
    const char *at = line->text;
    *owner->source = '\0';
    if (*line->source) add_name(owner, line->source, strchr(line->source, '\0'));
    if (*at != '[' || !esc_is_digit(at[1])) { /* or else it starts with the runtime's own stamp */
        scan_pod(&at, owner);
        scan_bare_pod(&at, owner);
        scan_service(&at, owner);
    }
    if (*at != '[' && scan_stamp(&at) && !esc_scan_text(&at, "stdout F ") && !esc_scan_text(&at, "stderr F "))
        scan_program(&at, owner);
    owner->isolate = 0;
    owner->pid = find_pid(at, owner);
    return at;
}
