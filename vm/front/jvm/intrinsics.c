/* vm/front/jvm/intrinsics.c: the methods that are a few instructions of IR, which take the place of each call. */
#include "vm/front/jvm/emit.h"
#include "vm/front/jvm/host.h"

static esc_ins *constant(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    (void)args;
    return method->body->datum ? esc_emit_int(&t->b, method->body->datum) : jvm_emit_zero(t, method->result);
}

static esc_ins *operation(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    return jvm_op(t, (esc_op)method->body->datum, args[0], method->params.count > 1 ? args[1] : NULL);
}

static esc_ins *on_32_bits(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    esc_op op = (esc_op)method->body->datum;
    esc_ins *bits = jvm_op_int(t, ESC_OP_AND, args[0], UINT32_MAX);
    if (op == ESC_OP_TRAILING_ZEROS) bits = jvm_op_int(t, ESC_OP_OR, bits, INT64_C(1) << 32);
    return jvm_op_int(t, ESC_OP_ADD, jvm_op(t, op, bits, NULL), op == ESC_OP_LEADING_ZEROS ? -32 : 0);
}

static esc_ins *extreme(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    bool is_max = method->body->datum;
    return jvm_emit_select(t, jvm_op(t, ESC_OP_LT, args[0], args[1]), args[is_max], args[!is_max]);
}

/* Unlike C, Java has no power of 1 or -1 for an exponent that is not finite. */
static esc_ins *power(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    (void)method;
    esc_ins *one = esc_emit_const(&t->b, args[0]->type, (esc_word){.f = 1}),
            *nothing = jvm_op(t, ESC_OP_FSUB, args[1], args[1]);
    esc_ins *is_unit = jvm_op(t, ESC_OP_FEQ, jvm_op(t, ESC_OP_FABS, args[0], NULL), one);
    esc_ins *value = jvm_op(t, ESC_OP_FPOW, args[0], args[1]);
    return jvm_emit_select(t, is_unit, jvm_op(t, ESC_OP_FADD, value, nothing), value);
}

static esc_ins *class_of(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    (void)method;
    esc_ins *offset = jvm_op_int(t, ESC_OP_MUL, jvm_emit_class_id(t, args[0]), sizeof *t->vm->mirrors);
    esc_ins *mirror = jvm_emit_peek(t, t->vm->mirrors, offset, &t->vm->mirror_leaf);
    mirror->type = t->vm->class->type;
    return mirror;
}

static esc_ins *identity(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    (void)method;
    return esc_emit_identity(&t->b, jvm_word_type(t->vm, "I"), args[0]);
}

static esc_ins *consume(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    for (uint32_t i = !jvm_is_static(method->member); i < method->params.count; i++)
        ESC_EMIT(&t->b, ESC_OP_OPAQUE, args[i]->type, args[i]);
    return NULL;
}

static esc_ins *current_thread(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    static const jvm_body maker = {"java/lang/Thread", "(main thread)", jvm_make_main_thread,
                                   .descriptor = "()Ljava/lang/Thread;"};
    (void)args;
    esc_ins *thread = jvm_emit_peek(t, jvm_base(t->vm) + t->vm->thread_root, NULL, &t->vm->root_leaf);
    esc_block *join = jvm_join_new(t, jvm_word_type(t->vm, method->result)),
              *is_there = jvm_emit_if(t, jvm_emit_is_null(t, thread));
    jvm_join(t, join, jvm_emit_helper(t, &maker, NULL), is_there);
    return jvm_join(t, join, thread, join);
}

static esc_ins *refers_to(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    const jvm_field *referent = jvm_require_field(t->vm, method->owner, "referent");
    if (*method->result == 'Z') return jvm_op(t, ESC_OP_EQ, jvm_emit_get(t, args[0], referent), args[1]);
    if (*method->result != 'V') return jvm_emit_get(t, args[0], referent);
    jvm_emit_put(t, args[0], referent, jvm_emit_zero(t, "L"));
    return NULL;
}

static esc_ins *fence(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    (void)method, (void)args;
    jvm_emit_fence(t);
    return NULL;
}

#define CONSTANT(classes, names, value)                                                                                \
    { classes, names, .writer = constant, .datum = (value) }
#define NOTHING(classes, names) CONSTANT(classes, names, 0)
#define OPERATION(classes, names, op, type)                                                                            \
    { classes, names, .writer = operation, .datum = ESC_OP_##op, .descriptor = (type) }
#define MATH(names, op) OPERATION("java/lang/Math", names, op, "(D")

const jvm_body jvm_intrinsics[] = {
    {"java/lang/Object", "getClass", .writer = class_of},
    {"java/lang/Object java/lang/System", "hashCode identityHashCode", .writer = identity},
    {"java/lang/Thread", "currentThread currentCarrierThread", .writer = current_thread},
    {"java/lang/ref/Reference java/lang/ref/PhantomReference", "refersTo0 clear0 get0", .writer = refers_to},
    {"org/openjdk/jmh/infra/Blackhole", "consume", .writer = consume},

    OPERATION("java/lang/Double", "doubleToRawLongBits", BITS, NULL),
    OPERATION("java/lang/Double", "longBitsToDouble", FROM_BITS, NULL),
    OPERATION("java/lang/Float", "floatToRawIntBits", F32_BITS, NULL),
    OPERATION("java/lang/Float", "intBitsToFloat", F32_FROM_BITS, NULL),
    OPERATION("java/lang/Long", "bitCount", COUNT_ONES, NULL),
    OPERATION("java/lang/Long", "numberOfLeadingZeros", LEADING_ZEROS, NULL),
    OPERATION("java/lang/Long", "numberOfTrailingZeros", TRAILING_ZEROS, NULL),
    {"java/lang/Integer", "bitCount", .writer = on_32_bits, .datum = ESC_OP_COUNT_ONES},
    {"java/lang/Integer", "numberOfLeadingZeros", .writer = on_32_bits, .datum = ESC_OP_LEADING_ZEROS},
    {"java/lang/Integer", "numberOfTrailingZeros", .writer = on_32_bits, .datum = ESC_OP_TRAILING_ZEROS},
    {"java/lang/Math", "min", .writer = extreme, .datum = false, .descriptor = "(II"},
    {"java/lang/Math", "max", .writer = extreme, .datum = true, .descriptor = "(II"},
    OPERATION("java/lang/Math", "multiplyHigh", MUL_HIGH, NULL),
    OPERATION("java/lang/Math java/lang/StrictMath", "sqrt", FSQRT, NULL),
    /* HotSpot has code of its own for these too. Java lets it and libm differ in the last bit. */
    MATH("sin", FSIN),
    MATH("cos", FCOS),
    MATH("tan", FTAN),
    MATH("exp", FEXP),
    MATH("log", FLOG),
    MATH("log10", FLOG10),
    {"java/lang/Math", "pow", .writer = power},
    MATH("abs", FABS),
    MATH("floor", FFLOOR),
    MATH("ceil", FCEIL),
    MATH("rint", FRINT),

    /* One thread runs at a time, no class was archived, and nothing is secured or observed. */
    NOTHING("java/lang/Object", "<init>"),
    NOTHING("java/lang/Thread", "clearInterruptEvent setNativeName setPriority0 ensureMaterializedForStackWalk"),
    {"jdk/internal/misc/Unsafe java/lang/invoke/VarHandle",
     "fullFence loadFence storeFence storeStoreFence acquireFence releaseFence loadLoadFence", .writer = fence},
    {"java/* jdk/* sun/*", "registerNatives initIDs", .traits = JVM_ONLY_NATIVE, .writer = constant},
    {"java/lang/ProcessImpl java/net/Inet* sun/nio/fs/UnixNativeDispatcher", "init", .traits = JVM_ONLY_NATIVE,
     .writer = constant},
    CONSTANT("java/net/Inet*", "isIPv4Available isIPv6Supported", true),
    NOTHING("jdk/internal/misc/VM", "initialize initializeFromArchive"),
    NOTHING("jdk/internal/misc/CDS",
            "initializeFromArchive getCDSConfigStatus isDumpingArchive0 isDumpingClassList0 isSharingEnabled0"),
    /* It seeds the order of Set.of and Map.of, which would otherwise follow the clock. */
    CONSTANT("jdk/internal/misc/CDS", "getRandomSeedForDumping", 0x5DEECE66D),
    NOTHING("java/security/AccessController", "getStackAccessControlContext getInheritedAccessControlContext "
                                              "getProtectionDomain ensureMaterializedForStackWalk"),
    NOTHING("java/lang/Class", "desiredAssertionStatus"),
    NOTHING("java/lang/Thread", "scopedValueCache findScopedValueBindings"),
    NOTHING("jdk/internal/vm/ContinuationSupport", "isSupported0"),
    NOTHING("jdk/internal/misc/PreviewFeatures", "isPreviewEnabled"),
    NOTHING("java/lang/StringUTF16", "isBigEndian"),
    CONSTANT("java/util/concurrent/atomic/AtomicLong", "VMSupportsCS8", true),
    CONSTANT("java/lang/Runtime", "availableProcessors", 2),
    NOTHING("java/lang/ref/Reference java/lang/ref/Finalizer", "<clinit> reachabilityFence"),
    NOTHING("java/lang/invoke/MethodHandles java/lang/invoke/MethodHandles$Lookup java/lang/invoke/VarHandle "
            "java/lang/Class$Atomic java/lang/Module java/lang/ClassLoader java/util/ServiceLoader "
            "java/security/SecureClassLoader jdk/internal/loader/* java/lang/reflect/Proxy* "
            "java/lang/management/ManagementFactory",
            "<clinit>"),
    NOTHING("java/lang/StackTraceElement", "computeFormat"),
    NOTHING("java/util/logging/Level$KnownLevel", "<clinit> add"),
    NOTHING("jdk/internal/misc/Unsafe", "freeMemory0"),
    NOTHING("java/io/FileCleanable", "register unregister"),
    NOTHING("sun/reflect/misc/ReflectUtil", "ensureMemberAccess"),
    NOTHING("jdk/internal/loader/BootLoader", "loadLibrary"),
    NOTHING("sun/misc/Unsafe", "beforeMemoryAccess"),
    {0},
};
