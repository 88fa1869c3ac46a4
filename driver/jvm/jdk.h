/* driver/jvm/jdk.h: finding the user's JDK, and the model that is nearest to it. */
#ifndef ESC_DRIVER_JVM_JDK_H
#define ESC_DRIVER_JVM_JDK_H

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *home, *java, *javac;
    const char *version; /* "21.0.10" */
    int release;
} esc_jdk;

/* At `given`, or else at JAVA_HOME, or else where the PATH's javac lies. */
esc_status esc_jdk_find(const char *given, esc_jdk *jdk, esc_arena *memory, esc_error *err);
/* The release that a model stands for, or 0 if it is no JDK's. */
int esc_jdk_release_of(const char *model);
bool esc_jdk_is_compact(const char *model);
/* The index of a model, for esc_model_name. */
size_t esc_jdk_nearest_model(const esc_jdk *jdk, bool has_compact_headers);

#endif
