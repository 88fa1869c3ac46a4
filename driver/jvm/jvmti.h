/* driver/jvm/jvmti.h: the little of JNI and JVMTI that the agent uses, so that the build needs no JDK.
 * Each interface is a table of functions, whose places and signatures their specifications fix. */
#ifndef ESC_DRIVER_JVM_JVMTI_H
#define ESC_DRIVER_JVM_JVMTI_H

#include <stdint.h>

typedef void (*const *jvm_table)(void);
typedef jvm_table *jvm_env; /* a JavaVM, a JNIEnv or a jvmtiEnv */
typedef void *jvm_object, *jvm_method;

typedef struct {
    jvm_method method;
    int64_t location;
} jvm_frame;

typedef struct {
    int64_t start;
    int32_t line;
} jvm_line;

enum {
    JVMTI_VERSION_11 = 0x300B0000,
    JVMTI_FIRST_EVENT = 50,
    JVMTI_COMPILED_METHOD_LOAD = 68,
    JVMTI_SAMPLED_OBJECT_ALLOC = 86,
    /* Bits of the capabilities. */
    JVMTI_CAN_GET_SOURCE_FILE_NAME = 11,
    JVMTI_CAN_GET_LINE_NUMBERS = 12,
    JVMTI_CAN_TELL_OF_COMPILED_METHODS = 27,
    JVMTI_CAN_SAMPLE_ALLOCATIONS = 43,
};

#define JVM_FUNCTION(env, place, result, ...) ((result(*)(jvm_env, ##__VA_ARGS__))(*(env))[place])
/* JVMTI's specification numbers its functions from 1. */
#define JVMTI_FUNCTION(env, number, ...) JVM_FUNCTION(env, (number)-1, int32_t, ##__VA_ARGS__)

#define GetEnv(vm, ...) JVM_FUNCTION(vm, 6, int32_t, jvm_env *, int32_t)(vm, __VA_ARGS__)
#define GetStringUTFChars(jni, ...) JVM_FUNCTION(jni, 169, const char *, jvm_object, void *)(jni, __VA_ARGS__)
#define ReleaseStringUTFChars(jni, ...) JVM_FUNCTION(jni, 170, void, jvm_object, const char *)(jni, __VA_ARGS__)
#define DeleteLocalRef(jni, ...) JVM_FUNCTION(jni, 23, void, jvm_object)(jni, __VA_ARGS__)

#define SetEventNotificationMode(ti, ...)                                                                              \
    ((int32_t(*)(jvm_env, int32_t, int32_t, jvm_object, ...))(*(ti))[1])(ti, __VA_ARGS__)
#define Deallocate(ti, ...) JVMTI_FUNCTION(ti, 47, void *)(ti, __VA_ARGS__)
#define GetClassSignature(ti, ...) JVMTI_FUNCTION(ti, 48, jvm_object, char **, char **)(ti, __VA_ARGS__)
#define GetSourceFileName(ti, ...) JVMTI_FUNCTION(ti, 50, jvm_object, char **)(ti, __VA_ARGS__)
#define GetMethodName(ti, ...) JVMTI_FUNCTION(ti, 64, jvm_method, char **, char **, char **)(ti, __VA_ARGS__)
#define GetMethodDeclaringClass(ti, ...) JVMTI_FUNCTION(ti, 65, jvm_method, jvm_object *)(ti, __VA_ARGS__)
#define GetLineNumberTable(ti, ...) JVMTI_FUNCTION(ti, 70, jvm_method, int32_t *, jvm_line **)(ti, __VA_ARGS__)
#define GetStackTrace(ti, ...)                                                                                         \
    JVMTI_FUNCTION(ti, 104, jvm_object, int32_t, int32_t, jvm_frame *, int32_t *)(ti, __VA_ARGS__)
#define ForceGarbageCollection(ti) JVMTI_FUNCTION(ti, 108)(ti)
#define SetEventCallbacks(ti, ...) JVMTI_FUNCTION(ti, 122, const void *, int32_t)(ti, __VA_ARGS__)
#define AddCapabilities(ti, ...) JVMTI_FUNCTION(ti, 142, const uint64_t *)(ti, __VA_ARGS__)
#define SetHeapSamplingInterval(ti, ...) JVMTI_FUNCTION(ti, 156, int32_t)(ti, __VA_ARGS__)

#endif
