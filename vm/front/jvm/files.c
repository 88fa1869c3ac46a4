/* vm/front/jvm/files.c: reading files, such as that of the time zones. What is printed is dropped, and no file can be
 * opened for writing. */
#include "vm/front/jvm/host.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_FILE = 3 };

static FILE **file_of(jvm_call *c, esc_object *descriptor) {
    uint64_t index = jvm_get(c->vm, descriptor, "fd").u - FIRST_FILE;
    return index < c->vm->files.count && c->vm->files.at[index] ? &c->vm->files.at[index] : NULL;
}

static esc_word open_file(jvm_call *c) {
    esc_jvm *vm = c->vm;
    const char *path = jvm_text(vm, c->args[1].ref);
    /* SecureRandom hashes what it reads from these, so zeros give numbers that look random, and repeat. */
    FILE *file = fopen(jvm_matches("/dev/random /dev/urandom", path) ? "/dev/zero" : path, "rbe");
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

enum { EXISTS = 1, IS_REGULAR = 2, IS_DIRECTORY = 4 }; /* as in java.io.FileSystem */

static int attributes_of(const jvm_call *c, esc_word name) {
    struct stat about;
    if (stat(jvm_text(c->vm, name.ref), &about) != 0) return 0;
    return EXISTS | (S_ISREG(about.st_mode) ? IS_REGULAR : 0) | (S_ISDIR(about.st_mode) ? IS_DIRECTORY : 0);
}

static esc_word name_of_file(const jvm_call *c) { return jvm_get(c->vm, c->args[1].ref, "path"); }
static esc_word file_attributes(jvm_call *c) { return jvm_int(attributes_of(c, name_of_file(c))); }

/* Java's bits for reading, writing and executing are the system's. */
static esc_word may_access(jvm_call *c) {
    return jvm_int(access(jvm_text(c->vm, name_of_file(c).ref), (int)c->args[2].i) == 0);
}

static esc_word canonical_name(jvm_call *c) {
    char name[PATH_MAX];
    if (!realpath(jvm_text(c->vm, c->args[1].ref), name))
        jvm_unsupported(c->vm, "%s of a missing file", c->method->title);
    return jvm_ref(jvm_new_string(c, name));
}

/* ---- Paths. The JDK reads its settings for security by them. ---- */

/* It agrees with the property user.dir. */
static esc_word working_folder(jvm_call *c) { return jvm_ref(jvm_new_bytes(c, (jvm_bytes){(const uint8_t *)"/", 1})); }

static esc_word name_of_path(jvm_call *c) {
    return jvm_invoke(c, jvm_require_method(c->vm, "sun/nio/fs/UnixPath", "toString", NULL), c->args);
}

static esc_word path_has(jvm_call *c) {
    return jvm_int((attributes_of(c, name_of_path(c)) & c->method->body->datum) != 0);
}
static esc_word same_path(jvm_call *c) { return c->args[0]; }

static esc_word open_path(jvm_call *c) {
    return jvm_ref(jvm_construct_from(c, "java/io/FileInputStream", "(Ljava/lang/String;)V", name_of_path(c).ref));
}

const jvm_body jvm_files[] = {
    {"java/io/FileInputStream", "open0", open_file, JVM_THROWS},
    {"java/io/FileInputStream", "read0", read_file, JVM_THROWS, .datum = READ_ONE},
    {"java/io/FileInputStream", "readBytes", read_file, JVM_THROWS, .datum = READ_MANY},
    {"java/io/FileInputStream", "available0", read_file, JVM_THROWS, .datum = BYTES_LEFT},
    {"java/io/FileOutputStream", "write writeBytes", jvm_give_datum, JVM_IS_LEAF | JVM_ONLY_NATIVE},
    {"java/io/FileDescriptor", "close0", close_file},
    {"java/io/FileDescriptor", "getHandle", jvm_give_datum, JVM_IS_LEAF, .datum = -1},
    {"java/io/FileDescriptor", "getAppend", jvm_give_datum, JVM_IS_LEAF, .datum = false},
    {"java/io/UnixFileSystem", "getBooleanAttributes0", file_attributes},
    {"java/io/UnixFileSystem", "checkAccess checkAccess0", may_access, JVM_ONLY_NATIVE},
    {"java/io/UnixFileSystem", "canonicalize0", canonical_name},
    {"sun/nio/fs/UnixNativeDispatcher", "getcwd", working_folder},
    {"java/nio/file/Files", "newInputStream", open_path, JVM_FOR_THE_JDK | JVM_SELDOM},
    {"java/nio/file/Files", "exists", path_has, JVM_FOR_THE_JDK | JVM_SELDOM, .datum = EXISTS},
    {"java/nio/file/Files", "isRegularFile", path_has, JVM_FOR_THE_JDK | JVM_SELDOM, .datum = IS_REGULAR},
    {"sun/nio/fs/UnixPath", "toRealPath", same_path, JVM_FOR_THE_JDK | JVM_SELDOM},
    {0},
};
