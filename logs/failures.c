/* logs/failures.c: the lines in which a runtime says that an allocation failed. Most stand on standard error, between
 * the lines of the log proper. */
#include "logs/reader.h"

/* A JVM throws the same error for threads, direct buffers and overlong arrays, which no collector could help. */
static const char *jvm_shortage(const char *at) {
    static const char *const shortages[] = {"Java heap space", "Metaspace", "Compressed class space",
                                            "GC overhead limit exceeded", "PermGen space"};
    for (size_t i = 0; i < ESC_COUNT(shortages); i++)
        if (esc_starts_with(at, shortages[i])) return shortages[i];
    return NULL;
}

static bool read_jvm_error(esc_log *log, const char *line) {
    const char *at = esc_find(line, "OutOfMemory");
    if (!at || (!esc_scan_text(&at, "OutOfMemoryError: ") && !esc_scan_text(&at, "OutOfMemory encountered: ")) ||
        !jvm_shortage(at))
        return false;
    char cause[ESC_CAUSE_BYTES];
    snprintf(cause, sizeof cause, "OutOfMemoryError: %s", jvm_shortage(at));
    esc_log_failure(log, cause, 0);
    return true;
}

static bool report(esc_log *log, const char *const saying[2]) {
    esc_log_failure(log, saying[saying[1] != NULL], 0);
    return true;
}

bool esc_log_read_failure(esc_log *log, const char *line) {
    /* The words, and what to quote if not those. */
    static const char *const sayings[][2] = {
        {"OutOfMemoryError thrown from the UncaughtExceptionHandler", "OutOfMemoryError"},
        {"OutOfMemoryError java_heap_errors=", "OutOfMemoryError: Java heap space"},
        {"OutOfMemoryError metaspace_errors=", "OutOfMemoryError: Metaspace"},
        {"OutOfMemoryError class_metaspace_errors=", "OutOfMemoryError: Compressed class space"},
        {"There is insufficient memory for the Java Runtime", "insufficient native memory"},
        {"Out Of Memory (", "Out Of Memory"}, /* ZGC */
        {"JavaScript heap out of memory"},
        {"JS heap out of memory"}, /* of a worker */
        {"Fatal JavaScript out of memory"},
        {"fatal error: runtime: out of memory"},
        {"fatal error: runtime: cannot allocate memory"},
        {"fatal error: out of memory"},
    };
    static const char *const logged[][2] = {
        {"Metaspace (data) allocation failed", "Metaspace allocation failed"},
        {"Metaspace (class) allocation failed", "Metaspace allocation failed"},
        {"GC Overhead Limit exceeded too often", "GC overhead limit exceeded"},
        {"GC time is exceeding GCTimeLimit", "GC overhead limit exceeded"},
    };
    /* Most lines have neither, and each is found quickly. */
    if (esc_find_by(line, "emory", strlen("emor"))) {
        if (read_jvm_error(log, line)) return true;
        for (size_t i = 0; i < ESC_COUNT(sayings); i++)
            if (strstr(line, sayings[i][0])) return report(log, sayings[i]);
    }
    if (!esc_find(line, "GC") && !esc_find(line, "Metaspace (")) return false;
    for (size_t i = 0; i < ESC_COUNT(logged); i++)
        if (esc_find(line, logged[i][0])) return report(log, logged[i]);
    if (!esc_find(line, "Retried waiting for GCLocker too often")) return false;
    esc_log_failure(log, "Retried waiting for GCLocker too often", ESC_SIGN_GC_LOCKER);
    return true;
}
