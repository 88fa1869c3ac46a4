#include "driver/jvm/jdk.h"

#include "vm/vm.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OLDEST_RELEASE = 17 };

static const char *home_on_path(esc_arena *memory) {
    const char *path = getenv("PATH");
    char *rest = esc_arena_format(memory, "%s", path ? path : ""), real[PATH_MAX];
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *javac = esc_arena_format(memory, "%s/javac", *folder ? folder : ".");
        if (access(javac, X_OK) != 0 || !realpath(javac, real)) continue;
        for (int up = 0; up < 2 && strrchr(real, '/'); up++) *strrchr(real, '/') = '\0';
        return esc_arena_format(memory, "%s", real);
    }
    return NULL;
}

static const char *read_version(const char *home, esc_arena *memory) {
    FILE *in = fopen(esc_arena_format(memory, "%s/release", home), "re");
    char line[BUFSIZ], version[64] = "";
    while (in && !*version && fgets(line, sizeof line, in)) sscanf(line, "JAVA_VERSION=\"%63[^\"]", version);
    if (in) fclose(in);
    return *version ? esc_arena_format(memory, "%s", version) : NULL;
}

esc_status esc_jdk_find(const char *given, esc_jdk *jdk, esc_arena *memory, esc_error *err) {
    const char *variable = getenv("JAVA_HOME");
    bool has_variable = variable && *variable;
    const char *source = given ? "--java-home" : has_variable ? "JAVA_HOME" : "the PATH's javac";
    const char *home = given ? given : has_variable ? variable : home_on_path(memory);
    if (!home)
        return esc_fail(err, ESC_E_INPUT,
                        "Java needs a JDK, %d or later, and no javac is on the PATH; install one, or name it with "
                        "--java-home or JAVA_HOME",
                        OLDEST_RELEASE);
    *jdk = (esc_jdk){esc_arena_format(memory, "%s", home), esc_arena_format(memory, "%s/bin/java", home),
                     esc_arena_format(memory, "%s/bin/javac", home), read_version(home, memory)};
    const char *lacking = access(jdk->java, X_OK) != 0    ? "bin/java"
                          : access(jdk->javac, X_OK) != 0 ? "bin/javac"
                          : !jdk->version                 ? "`release` file with its version"
                                                          : NULL;
    if (lacking)
        return esc_fail(err, ESC_E_INPUT,
                        "there is no JDK at %s, where %s leads: it has no %s; name one with --java-home", home, source,
                        lacking);
    jdk->release = (int)strtol(jdk->version, NULL, 10);
    if (jdk->release >= OLDEST_RELEASE) return ESC_OK;
    return esc_fail(err, ESC_E_INPUT, "the JDK at %s is %s, and Java needs %d or later; name one with --java-home",
                    home, jdk->version, OLDEST_RELEASE);
}

int esc_jdk_release_of(const char *model) {
    return strncmp(model, "jdk", strlen("jdk")) == 0 ? (int)strtol(model + strlen("jdk"), NULL, 10) : 0;
}

bool esc_jdk_is_compact(const char *model) { return strstr(model, "-compact"); }

size_t esc_jdk_nearest_model(const esc_jdk *jdk, bool has_compact_headers) {
    size_t nearest = 0;
    int least = INT_MAX;
    for (size_t i = 0; esc_model_name(i); i++) {
        int release = esc_jdk_release_of(esc_model_name(i));
        if (!release || esc_jdk_is_compact(esc_model_name(i)) != has_compact_headers) continue;
        if (abs(release - jdk->release) <= least) least = abs(release - jdk->release), nearest = i;
    }
    return nearest;
}
