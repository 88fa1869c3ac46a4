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
    unsigned signs = 0;
    for (const char *at = text; *at; at++) {
        switch (*at) {
        case 'E': signs |= esc_starts_with(at, "Evacuation Failure") ? ESC_SIGN_EVACUATION_FAILURE : 0; break;
        case '-': signs |= esc_starts_with(at, "-space ") ? ESC_SIGN_EVACUATION_FAILURE : 0; break;
        case 'H': signs |= esc_starts_with(at, "Humongous Allocation") ? ESC_SIGN_HUMONGOUS : 0; break;
        case 'M': signs |= esc_starts_with(at, "Metadata GC") ? ESC_SIGN_METASPACE : 0; break;
        case 'L': signs |= esc_starts_with(at, "Last ditch") ? ESC_SIGN_METASPACE : 0; break;
        case 'S': signs |= esc_starts_with(at, "System") ? ESC_SIGN_EXPLICIT : 0; break;
        default: break;
        }
    }
    return signs;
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

const char *esc_hotspot_find_safepoint(const char *line) {
    const char *at = esc_find(line, "Safepoint ");
    return at && esc_find(at, "\", Time since last: ") ? at : esc_find(line, STOPPED);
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
