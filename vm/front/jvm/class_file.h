/* vm/front/jvm/class_file.h: a class file, as chapter 4 of the JVM specification has it.
 * Reading checks its structure, and that each constant refers to others of the right kind. It does not verify code. */
#ifndef ESC_VM_FRONT_JVM_CLASS_FILE_H
#define ESC_VM_FRONT_JVM_CLASS_FILE_H

#include "base/arena.h"
#include "base/error.h"

enum {
    JVM_PUBLIC = 0x1,
    JVM_PRIVATE = 0x2,
    JVM_PROTECTED = 0x4,
    JVM_STATIC = 0x8,
    JVM_FINAL = 0x10,
    JVM_SUPER = 0x20, /* of a class */
    JVM_SYNCHRONIZED = 0x20,
    JVM_VOLATILE = 0x40,
    JVM_NATIVE = 0x100,
    JVM_INTERFACE = 0x200,
    JVM_ABSTRACT = 0x400,
    JVM_SYNTHETIC = 0x1000,
    JVM_ENUM = 0x4000,
};

/* A class file's major version is this much more than its Java release. */
enum { JVM_VERSION_OVER_RELEASE = 44, JVM_MAX_ARGUMENTS = 255 };

typedef enum {
    JVM_UTF8 = 1,
    JVM_INTEGER = 3,
    JVM_FLOAT,
    JVM_LONG,
    JVM_DOUBLE,
    JVM_CLASS,
    JVM_STRING,
    JVM_FIELD,
    JVM_METHOD,
    JVM_INTERFACE_METHOD,
    JVM_NAME_AND_TYPE,
    JVM_HANDLE = 15,
    JVM_METHOD_TYPE,
    JVM_DYNAMIC,
    JVM_CALL_SITE,
    JVM_MODULE,
    JVM_PACKAGE,
} jvm_tag;

/* Text is in modified UTF-8, which has no zero byte. */
typedef struct {
    jvm_tag tag;
    uint16_t first, second; /* as in the file: a handle's kind and member, or a call site's bootstrap method first */
    uint64_t bits;          /* of a number */
    const char *text;       /* also a class's or a member's name, a string, or a method type */
    const char *owner, *descriptor;
} jvm_constant;

typedef struct {
    uint16_t start, end, target;
    const char *class_name; /* NULL catches all */
} jvm_handler;

typedef struct {
    uint16_t start, line;
} jvm_line;

/* What a method's annotations tell a compiler. */
enum { JVM_FORCE_INLINE = 1, JVM_DONT_INLINE = 2, JVM_INTRINSIC = 4, JVM_HIDDEN = 8 };

typedef struct {
    const uint8_t *at; /* NULL if there are none */
    size_t count;
} jvm_bytes;

/* What only reflection reads. Java's own code takes the annotations apart. */
typedef struct {
    const char *signature;
    jvm_bytes annotations, parameter_annotations, default_value;
    ESC_LIST(const char *) exceptions;
} jvm_details;

typedef struct {
    uint16_t flags, marks;
    const char *name, *descriptor;
    const jvm_constant *value; /* of a constant field */
    const uint8_t *code;
    uint32_t code_bytes;
    uint16_t max_stack, max_locals;
    ESC_LIST(jvm_handler) handlers;
    ESC_LIST(jvm_line) lines;
    jvm_details details;
} jvm_member;

typedef struct {
    const jvm_constant *method; /* the member that its handle names */
    ESC_LIST(const jvm_constant *) args;
} jvm_bootstrap;

typedef ESC_LIST(jvm_member) jvm_members;

typedef struct {
    const char *service, *provider;
} jvm_provision;

typedef struct {
    uint16_t flags, marks, inner_flags;
    uint32_t constant_count;
    jvm_constant *constants;
    const char *name, *super_name, *source;
    const char *outer_name, *simple_name; /* of a nested class, if it has them */
    const char *enclosing[3]; /* of a local or anonymous class: the class around it, and any method's name and type */
    bool is_nested, is_record;
    ESC_LIST(const char *) interfaces;
    jvm_members fields, methods;
    ESC_LIST(jvm_bootstrap) bootstraps;
    ESC_LIST(jvm_provision) provisions; /* of a module-info */
    jvm_details details;
} jvm_class_file;

/* The result lives in `arena`, and points into `bytes`. A message says only what is wrong, and not with which file. */
esc_status jvm_class_file_read(const uint8_t *bytes, size_t count, uint32_t newest_release, esc_arena *arena,
                               jvm_class_file *file, esc_error *err);

/* What follows the field type that `descriptor` starts with, or NULL if there is none. */
const char *jvm_skip_type(const char *descriptor);

#endif
