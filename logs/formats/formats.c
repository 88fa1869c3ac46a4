#include "logs/formats/formats.h"

const esc_log_format *const esc_line_formats[] = {&esc_unified_format, &esc_jdk8_format,   &esc_go_format,
                                                  &esc_v8_format,      &esc_hs_err_format, NULL};

esc_trace_reader *esc_trace_reader_of(const esc_bytes *bytes) {
    if (esc_bytes_start_with(bytes, "Nettrace", strlen("Nettrace"))) return esc_nettrace_read;
    return esc_bytes_start_with(bytes, "FLR", sizeof "FLR") ? esc_recording_read : NULL;
}

bool esc_log_facts_of(const char *line, esc_line_facts *facts) {
    *facts = (esc_line_facts){.stamp = ESC_NO_STAMP, .number = ESC_UNMEASURED};
    for (const esc_log_format *const *format = esc_line_formats; *format; format++) {
        if (!(*format)->recognises(line)) continue;
        (*format)->describe(line, facts);
        return true;
    }
    return false;
}
