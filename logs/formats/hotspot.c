#include "logs/formats/hotspot.h"

#define STOPPED "Total time for which application threads were stopped: "

const char *esc_hotspot_collector(const char *line) {
    static const char *const clues[][2] = {
        {"(G1 ", "G1"},
        {"+UseG1GC", "G1"},
        {"Eden regions", "G1"},
        {"[GC pause", "G1"},
        {"+UseConcMarkSweepGC", "CMS"},
        {"ParNew", "CMS"},
        {"CMS", "CMS"},
        {"+UseParallel", "Parallel"},
        {"PSYoungGen", "Parallel"},
        {"(Ergonomics)", "Parallel"},
        {"+UseSerialGC", "Serial"},
        {"DefNew", "Serial"},
        {"Pause Init Mark", "Shenandoah"},
        {"Pause Final ", "Shenandoah"},
        {"Pause Degenerated", "Shenandoah"},
        {"] Cancelling ", "Shenandoah"},
        {"Pause Mark ", "ZGC"},
        {"%)->", "ZGC"},
    };
    for (size_t i = 0; i < ESC_COUNT(clues); i++)
        if (esc_find(line, clues[i][0])) return clues[i][1];
    return NULL;
}

unsigned esc_hotspot_signs(const char *text) {
    static const struct {
        const char *words;
        unsigned sign;
    } signs[] = {
        {"Evacuation Failure: Pinned", 0}, /* a JNI critical region kept an object in place; there was room */
        {"Evacuation Failure", ESC_SIGN_EVACUATION_FAILURE},
        {"-space ", ESC_SIGN_EVACUATION_FAILURE},
        {"Humongous Allocation", ESC_SIGN_HUMONGOUS},
        {"Metadata GC", ESC_SIGN_METASPACE},
        {"Last ditch", ESC_SIGN_METASPACE},
        {"System", ESC_SIGN_EXPLICIT},
        {"Heap Inspection", ESC_SIGN_TOOL},
        {"Heap Dump", ESC_SIGN_TOOL},
        {"Diagnostic Command", ESC_SIGN_TOOL},
        {"JvmtiEnv", ESC_SIGN_TOOL},
        {"WhiteBox", ESC_SIGN_TOOL},
        {"CodeCache GC", ESC_SIGN_UNPROMPTED},
        {"G1 Periodic", ESC_SIGN_UNPROMPTED},
        {"GCLocker Initiated", ESC_SIGN_GC_LOCKER},
    };
    unsigned found = 0;
    for (const char *at = text; *at; at++) {
        if (*at >= 'a' || *at == ' ') continue;
        size_t i = 0;
        while (i < ESC_COUNT(signs) && !esc_starts_with(at, signs[i].words)) i++;
        if (i < ESC_COUNT(signs)) found |= signs[i].sign;
    }
    return found;
}

void esc_hotspot_mark_fallback(const esc_log *log, esc_log_event *pause) {
    if (pause->event.kind != ESC_GC_FULL || pause->signs & ESC_SIGNS_NOT_FOR_ROOM) return;
    const char *collector = esc_log_collector(log);
    if (strcmp(collector, "G1") == 0 || strcmp(collector, "CMS") == 0 || strcmp(collector, "Shenandoah") == 0)
        pause->signs |= ESC_SIGN_FALLBACK;
}

void esc_hotspot_read_age(esc_log *log, const char *at) {
    uint64_t age, bytes;
    if (esc_starts_with(at, "Desired survivor size ")) esc_log_begin_ages(log);
    if (!esc_scan_text(&at, "- age ")) return;
    esc_scan_spaces(&at);
    if (!esc_scan_integer(&at, &age) || !esc_scan_text(&at, ":")) return;
    esc_scan_spaces(&at);
    if (esc_scan_integer(&at, &bytes)) esc_log_tell_age(log, age, bytes);
}

static bool scan_seconds_after_equals(const char **at, int64_t *ns) {
    *at = strchrnul(*at, '=');
    return esc_scan_text(at, "=") && esc_scan_time(at, ESC_NS_PER_S, ns);
}

void esc_hotspot_read_cpu_times(esc_log *log, const char *at) {
    esc_log_event *held = esc_log_held_pause(log);
    int64_t user_ns, system_ns, real_ns;
    if (!held || held->real_ns >= 0 || !scan_seconds_after_equals(&at, &user_ns) ||
        !scan_seconds_after_equals(&at, &system_ns) || !scan_seconds_after_equals(&at, &real_ns))
        return;
    held->user_ns = user_ns;
    held->system_ns = system_ns;
    held->real_ns = real_ns;
}

const char *esc_hotspot_find_stop(const char *line) { return esc_find(line, STOPPED); }

const char *esc_hotspot_find_safepoint(const char *line) {
    const char *at = esc_find(line, "Safepoint ");
    return at && esc_find(at, "\", Time since last: ") ? at : esc_hotspot_find_stop(line);
}

static int64_t time_after(const char *line, const char *label, int64_t unit_ns, const char *unit) {
    const char *at = esc_find(line, label);
    int64_t ns;
    if (at) at += strlen(label);
    return at && esc_scan_time(&at, unit_ns, &ns) && esc_starts_with(at, unit) ? ns : ESC_UNMEASURED;
}

void esc_hotspot_read_safepoint(esc_log *log, int64_t now_ns, const char *at) {
    if (!esc_scan_text(&at, "Safepoint ")) { /* up to JDK 12 */
        esc_log_safepoint(log, "", now_ns, time_after(at, STOPPED, ESC_NS_PER_S, " seconds"),
                          time_after(at, "Stopping threads took: ", ESC_NS_PER_S, " seconds"));
        return;
    }
    char operation[ESC_CAUSE_BYTES];
    at += strspn(at, "\\\""); /* CSV and logfmt escape the quotes */
    esc_copy_text(operation, sizeof operation, at, at + strcspn(at, "\\\""));
    esc_log_safepoint(log, operation, now_ns, time_after(at, "Total: ", 1, " ns"),
                      time_after(at, "Reaching safepoint: ", 1, " ns"));
}
