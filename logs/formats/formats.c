#include "logs/formats/formats.h"

const esc_log_format *const esc_line_formats[] = {&esc_unified_format, &esc_jdk8_format, &esc_go_format, &esc_v8_format,
                                                  NULL};

bool esc_log_facts_of(const char *line, esc_line_facts *facts) {
    *facts = (esc_line_facts){.stamp = ESC_NO_STAMP, .number = ESC_UNMEASURED};
    for (const esc_log_format *const *format = esc_line_formats; *format; format++) {
        if (!(*format)->recognises(line)) continue;
        (*format)->describe(line, facts);
        return true;
    }
    return false;
}
