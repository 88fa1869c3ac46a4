/* vm/front/jvm/system.c: the world around the library. A JVM runs much of java.base before main; we start from nothing,
 * and set what that would have set when it is first read. The world is fixed, so that runs repeat: its language is
 * English, its zone is UTC, and its clock moves only by being read, or as threads.c says. */
#include "vm/front/jvm/host.h"

#include "vm/run/slow_paths.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define CLOCK_START_NS INT64_C(1735689600000000000) /* the first of January 2025 */
enum { CLOCK_STEP_NS = 1000, NS_A_MS = 1000000, NS_A_SECOND = 1000000000 };
enum { BOOTED = 4, MAX_SYMBOLS = 16, PAGE_BYTES = 4096, FIRST_FILE = 3 };

static void set_static(esc_jvm *vm, const jvm_class *class, const char *name, esc_word value) {
    jvm_set_field(vm, NULL, jvm_require_field(vm, class, name), value);
}

static esc_word text(esc_jvm *vm, const char *literal) { return jvm_ref(jvm_literal_now(vm, literal)); }

/* ---- Starting ---- */

void jvm_finish_class(jvm_call *c, jvm_class *class) {
    esc_jvm *vm = c->vm;
    if (strcmp(class->name, "jdk/internal/misc/UnsafeConstants") == 0) {
        set_static(vm, class, "ADDRESS_SIZE0", jvm_int(sizeof(void *)));
        set_static(vm, class, "PAGE_SIZE", jvm_int(PAGE_BYTES));
        set_static(vm, class, "UNALIGNED_ACCESS", jvm_int(true));
    }
    if (strcmp(class->name, "jdk/internal/misc/VM") == 0) {
        set_static(vm, class, "initLevel", jvm_int(BOOTED));
        set_static(vm, class, "directMemory", jvm_int(INT64_MAX)); /* the limit is in unsafe.c */
    }
    if (strcmp(class->name, "java/lang/System") == 0) set_static(vm, class, "lineSeparator", text(vm, "\n"));
}

esc_word jvm_start_library(jvm_call *c) {
    c->vm->clock_ns = CLOCK_START_NS;
    jvm_initialise(c, c->vm->string);
    jvm_initialise(c, c->vm->class);
    jvm_invoke_static(c, "java/lang/System", "setJavaLangAccess", "()V");
    return jvm_int(0);
}

static esc_word make_properties(jvm_call *c) {
    esc_jvm *vm = c->vm;
    const char *image = vm->path.image.path, *release = esc_arena_format(vm->arena, "%u", vm->path.release);
    const char *home = esc_arena_format(vm->arena, "%.*s", (int)(strlen(image) - strlen("/lib/modules")), image);
    const char *const pairs[][2] = {
        {"java.home", home},
        {"java.version", release},
        {"java.specification.version", release},
        {"user.language", "en"},
        {"user.timezone", "UTC"},
        {"user.name", "user"},
        {"user.home", "/"},
        {"user.dir", "/"},
        {"java.io.tmpdir", "/tmp"},
        {"os.name", "Linux"},
        {"os.arch", "amd64"},
        {"os.version", "0"},
        {"file.separator", "/"},
        {"path.separator", ":"},
        {"line.separator", "\n"},
        {"file.encoding", "UTF-8"},
        {"native.encoding", "UTF-8"},
        {"sun.jnu.encoding", "UTF-8"},
        {"stdin.encoding", "UTF-8"},
        {"stdout.encoding", "UTF-8"},
        {"stderr.encoding", "UTF-8"},
    };
    esc_object **properties = jvm_hold(c, jvm_construct(c, "java/util/Properties"));
    jvm_method *put = jvm_require_method(vm, "java/util/Properties", "put", NULL);
    for (size_t i = 0; i < ESC_COUNT(pairs); i++)
        jvm_invoke(c, put, (esc_word[]){jvm_ref(*properties), text(vm, pairs[i][0]), text(vm, pairs[i][1])});
    set_static(vm, c->method->owner, "props", jvm_ref(*properties));
    return jvm_int(0);
}

static esc_word save_no_properties(jvm_call *c) {
    set_static(c->vm, c->method->owner, "savedProps", jvm_ref(jvm_construct(c, "java/util/HashMap")));
    return jvm_int(0);
}

static esc_word open_reflection(jvm_call *c) {
    jvm_initialise(c, jvm_require(c->vm, "java/lang/reflect/AccessibleObject"));
    return jvm_int(0);
}

const jvm_body *jvm_late_static(const jvm_field *field) {
    static const jvm_body fillers[] = {
        {"java/lang/System", "props", make_properties, .descriptor = "()V"},
        {"jdk/internal/misc/VM", "savedProps", save_no_properties, .descriptor = "()V"},
        {"jdk/internal/access/SharedSecrets", "javaLangReflectAccess", open_reflection, .descriptor = "()V"},
        {"java/lang/System", "in out err bootLayer initialIn initialErr initialErrStream"},
    };
    for (size_t i = 0; jvm_is_static(field->member) && i < ESC_COUNT(fillers); i++)
        if (strcmp(fillers[i].classes, field->owner->name) == 0 && jvm_matches(fillers[i].names, field->member->name))
            return &fillers[i];
    return NULL;
}

/* ---- The clock, numbers, strings and the collector ---- */

static int64_t now_ns(const jvm_call *c) { return c->vm->clock_ns += CLOCK_STEP_NS; }
static esc_word clock_in_units(jvm_call *c) { return jvm_int(now_ns(c) / c->method->body->datum); }

/* -1 asks for a nearer offset. */
static esc_word time_since(jvm_call *c) {
    int64_t now = now_ns(c), seconds = now / NS_A_SECOND - c->args[0].i;
    return jvm_int(seconds > UINT32_MAX || -seconds > UINT32_MAX ? -1 : seconds * NS_A_SECOND + now % NS_A_SECOND);
}

/* Its bytecode allocates, which HotSpot never runs on a processor that has the instruction. */
static esc_word fused_multiply_add(jvm_call *c) {
    const esc_word *x = c->args;
    return (esc_word){.f = *c->method->result == 'D' ? fma(x[0].f, x[1].f, x[2].f)
                                                     : fmaf((float)x[0].f, (float)x[1].f, (float)x[2].f)};
}

static esc_word intern(jvm_call *c) { return jvm_ref(jvm_intern(c->vm, c->args[0].ref)); }

/* Our weak references are strong, and a program that collects may count on their being cleared. */
static esc_word collect(jvm_call *c) {
    const jvm_class *weak = jvm_require(c->vm, "java/lang/ref/WeakReference"),
                    *phantom = jvm_require(c->vm, "java/lang/ref/PhantomReference");
    if (weak->has_started.is_set || phantom->has_started.is_set)
        jvm_unsupported(c->vm, "System.gc with weak references");
    esc_runtime_collect(c->vm->runtime, c->top, ESC_GC_FULL);
    return jvm_int(0);
}

/* ---- What would need class loaders ---- */

static esc_word english_symbols(jvm_call *c) {
    static const struct {
        const char *field;
        char value;
    } characters[] = {
        {"zeroDigit", '0'},   {"groupingSeparator", ','},        {"decimalSeparator", '.'}, {"percent", '%'},
        {"digit", '#'},       {"patternSeparator", ';'},         {"minusSign", '-'},        {"monetarySeparator", '.'},
        {"exponential", 'E'}, {"monetaryGroupingSeparator", ','}};
    static const char *const texts[][2] = {{"infinity", "\u221E"},        {"NaN", "NaN"},
                                           {"exponentialSeparator", "E"}, {"perMillText", "\u2030"},
                                           {"percentText", "%"},          {"minusSignText", "-"}};
    esc_jvm *vm = c->vm;
    if (!c->args[0].ref) return jvm_throw_null(c);
    /* The real method allocates far more, which matters unless its result is kept, as it is from JDK 19. */
    if (++vm->symbols_made > MAX_SYMBOLS) jvm_unsupported(vm, "%s in every operation", c->method->title);
    const char *name =
        jvm_text(vm, jvm_invoke(c, jvm_require_method(vm, "java/util/Locale", "toString", NULL), c->args).ref);
    if (*name && !jvm_matches("en en_US en_GB", name))
        jvm_unsupported(vm, "formatting numbers for the locale %s", name);
    esc_object *symbols = jvm_new(c, c->method->owner, 0);
    for (size_t i = 0; i < ESC_COUNT(characters); i++)
        jvm_set(vm, symbols, characters[i].field, jvm_int(characters[i].value));
    for (size_t i = 0; i < ESC_COUNT(texts); i++) jvm_set(vm, symbols, texts[i][0], text(vm, texts[i][1]));
    jvm_set(vm, symbols, "perMill", jvm_int(u'\u2030'));
    jvm_set(vm, symbols, "locale", c->args[0]);
    return jvm_ref(symbols);
}

/* The JDK asks for providers of time zones besides its own, and has none. */
static esc_word load_service(jvm_call *c) {
    if (!c->args[0].ref || strcmp(jvm_mirrored(c->vm, c->args[0].ref)->name, "java/time/zone/ZoneRulesProvider") != 0)
        jvm_unsupported(c->vm, "%s", c->method->title);
    return jvm_ref(jvm_new(c, c->method->owner, 0));
}

static esc_word no_providers(jvm_call *c) {
    return jvm_invoke_static(c, "java/util/Collections", "emptyIterator", NULL);
}

/* A logger at the default level, with no parent. It has no handlers either, so writing a record is unsupported. */
static esc_word logger(jvm_call *c) {
    esc_jvm *vm = c->vm;
    if (!c->args[0].ref) return jvm_throw_null(c);
    uint32_t *root = jvm_names_find(&vm->loggers, jvm_text(vm, c->args[0].ref));
    if (!root) {
        root = esc_arena_copy(vm->arena, &(uint32_t){jvm_add_roots(vm, 1)}, sizeof *root);
        jvm_names_set(&vm->loggers, vm->arena, esc_arena_format(vm->arena, "%s", jvm_text(vm, c->args[0].ref)), root);
        esc_word made = jvm_ref(jvm_new(c, c->method->owner, 0));
        jvm_write(vm, jvm_base(vm) + *root, 'L', made);
        jvm_invoke(c, jvm_require_method(vm, c->method->owner->name, "<init>", "(Ljava/lang/String;)V"),
                   (esc_word[]){made, c->args[0]});
    }
    return jvm_read(vm, jvm_base(vm) + *root, 'L');
}

/* ---- Reading files, such as that of the time zones ---- */

static FILE **file_of(jvm_call *c, esc_object *descriptor) {
    uint64_t index = jvm_get(c->vm, descriptor, "fd").u - FIRST_FILE;
    return index < c->vm->files.count && c->vm->files.at[index] ? &c->vm->files.at[index] : NULL;
}

static esc_word open_file(jvm_call *c) {
    esc_jvm *vm = c->vm;
    const char *path = jvm_text(vm, c->args[1].ref);
    FILE *file = fopen(path, "rbe");
    if (!file) return jvm_throw(c, "java/io/FileNotFoundException", "%s (%s)", path, strerror(errno));
    jvm_set(vm, jvm_get(vm, c->args[0].ref, "fd").ref, "fd",
            jvm_int(FIRST_FILE + ESC_PUSH(vm->arena, vm->files, file)));
    return jvm_int(0);
}

static esc_word close_file(jvm_call *c) {
    FILE **file = file_of(c, c->args[0].ref);
    if (file) fclose(*file), *file = NULL;
    jvm_set(c->vm, c->args[0].ref, "fd", jvm_int(-1));
    return jvm_int(0);
}

enum { READ_ONE, READ_MANY, BYTES_LEFT };

static esc_word read_file(jvm_call *c) {
    FILE **file = file_of(c, jvm_get(c->vm, c->args[0].ref, "fd").ref);
    if (!file) return jvm_throw(c, "java/io/IOException", "Stream Closed");
    struct stat about;
    if (c->method->body->datum == READ_ONE) return jvm_int(fgetc(*file));
    if (c->method->body->datum == BYTES_LEFT)
        return jvm_int(fstat(fileno(*file), &about) == 0 ? MIN(about.st_size - ftell(*file), INT32_MAX) : 0);
    int64_t at = c->args[2].i, count = c->args[3].i;
    if (!c->args[1].ref) return jvm_throw_null(c);
    if (at < 0 || count < 0 || at + count > jvm_length(c->vm, c->args[1].ref))
        return jvm_throw(c, "java/lang/IndexOutOfBoundsException", "%s", "");
    size_t got = fread(jvm_element(c->vm, c->args[1].ref, at), 1, (size_t)count, *file);
    if (ferror(*file)) return jvm_throw(c, "java/io/IOException", "%s", strerror(errno));
    return jvm_int(got || !count ? (int64_t)got : -1);
}

static esc_word constant(jvm_call *c) { return jvm_int(c->method->body->datum); }

const jvm_body jvm_system[] = {
    {"java/lang/System", "nanoTime", clock_in_units, JVM_IS_LEAF, .datum = 1},
    {"java/lang/System", "currentTimeMillis", clock_in_units, JVM_IS_LEAF, .datum = NS_A_MS},
    {"jdk/internal/misc/VM", "getNanoTimeAdjustment", time_since, JVM_IS_LEAF},

    {"java/lang/String", "intern", intern},
    {"java/lang/Runtime", "gc", collect},
    {"java/text/DecimalFormatSymbols", "getInstance", english_symbols, JVM_THROWS | JVM_FOR_THE_JDK,
     .descriptor = "(Ljava/util/Locale;)"},
    {"java/util/ServiceLoader", "load", load_service, .descriptor = "(Ljava/lang/Class;"},
    {"java/util/ServiceLoader", "iterator", no_providers},
    {"java/util/logging/Logger", "getLogger", logger, JVM_THROWS, .descriptor = "(Ljava/lang/String;)"},
    {"java/util/logging/Logger", "doLog getParent getHandlers addHandler setLevel"},
    {"java/util/logging/Level$KnownLevel java/util/logging/LogRecord java/util/logging/LogManager", "*"},
    {"java/lang/Math", "fma", fused_multiply_add, JVM_IS_LEAF},
    {"java/io/FileInputStream", "open0", open_file, JVM_THROWS},
    {"java/io/FileInputStream", "read0", read_file, JVM_THROWS, .datum = READ_ONE},
    {"java/io/FileInputStream", "readBytes", read_file, JVM_THROWS, .datum = READ_MANY},
    {"java/io/FileInputStream", "available0", read_file, JVM_THROWS, .datum = BYTES_LEFT},
    {"java/io/FileDescriptor", "close0", close_file},
    {"java/io/FileDescriptor", "getHandle", constant, JVM_IS_LEAF, .datum = -1},
    {"java/io/FileDescriptor", "getAppend", constant, JVM_IS_LEAF, .datum = false},
    {0},
};
