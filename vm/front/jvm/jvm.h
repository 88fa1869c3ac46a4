/* vm/front/jvm/jvm.h: classes and methods as a running program has them.
 *
 * A class is loaded when translated code names it, and initialised when running code needs it. A method is translated
 * at its first call, so the program is never known as a whole. Compiled code therefore assumes nothing about classes
 * that have yet to come: it tests a jvm_flag, and the path that was never taken is an exit like any other.
 *
 * A method has two variants. The one that is called under an exception handler gives the exception as a further result.
 * In the other, an exception ends the call from outside, so its checks are traps and its calls have no branch. */
#ifndef ESC_VM_FRONT_JVM_JVM_H
#define ESC_VM_FRONT_JVM_JVM_H

#include "vm/front/jvm/class_path.h"
#include "vm/run/runtime.h"

typedef struct esc_jvm esc_jvm;
typedef struct jvm_class jvm_class;
typedef struct jvm_method jvm_method;
typedef struct jvm_call jvm_call;
typedef struct jvm_thread jvm_thread;
typedef struct jvm_translator jvm_translator;

/* What code reads of our own state. It is only ever set, and from then on the optimiser takes it as a constant. */
typedef struct {
    esc_leaf leaf;
    uint8_t is_set;
} jvm_flag;

typedef struct {
    const jvm_member *member;
    jvm_class *owner;
    esc_leaf *leaf;
    uint32_t root; /* of a reference in java.lang.Class, counted from 1: see jvm_mirror */
} jvm_field;

/* A method's body in C, and one that is written as IR. */
typedef esc_word jvm_native(jvm_call *c);
typedef esc_ins *jvm_writer(jvm_translator *t, const jvm_method *method, esc_ins **args);

enum {
    JVM_THROWS = 1,        /* a native that may call jvm_throw */
    JVM_IS_LEAF = 2,       /* one that neither allocates, fails nor calls Java */
    JVM_KEEPS_NOTHING = 4, /* one that stores none of its arguments */
    JVM_ONLY_NATIVE = 8,   /* a row that is only for methods without bytecode */
    JVM_FOR_THE_JDK = 16,  /* a row that is right only for what the JDK's own code does with it */
    JVM_IS_CALLED = 32,    /* a writer whose method the model calls and inlines as it would the original */
    JVM_SELDOM = 64,       /* a native that allocates otherwise than the original, so it serves only to set things up */
};

/* A row of a table of natives. Names are set apart by spaces, and one that ends in * stands for all that start so.
 * A row with neither body makes its methods unsupported. A table ends with a row of zeros. */
typedef struct {
    const char *classes, *names;
    jvm_native *native;
    unsigned traits;
    jvm_writer *writer;
    int64_t datum;
    const char *descriptor; /* how it starts; NULL for any */
} jvm_body;

typedef struct {
    esc_function function;
    jvm_method *method;
    bool throws;
    esc_safepoint safepoint;    /* of a native */
    ESC_LIST(esc_site *) sites; /* likewise */
    bool counts_calls;          /* of one that is called from outside */
    int64_t call_count;
} jvm_function;

typedef struct {
    uint32_t pc;
    jvm_class *class;
} jvm_lambda_site;

struct jvm_method {
    const jvm_member *member;
    jvm_class *owner;
    /* Set by jvm_bind. The types point into descriptors, and the receiver's comes first. */
    ESC_LIST(const char *) params;
    const char *result, *title;
    const jvm_body *body; /* NULL if it has only its bytecode */
    const void *context;  /* for a body that we made for one use */

    jvm_function *variants[2]; /* by whether it throws */
    esc_selector *selectors[2];
    jvm_flag is_overridden;
    bool enters_monitor; /* known once it is translated */
    ESC_LIST(jvm_lambda_site) lambdas;
    uint64_t last_operation, operation_count; /* of those that have called a JVM_SELDOM body */
};

struct jvm_class {
    const char *name;           /* "java/lang/String", "[I" or "int" */
    const char *title;          /* as Class.getName has it */
    const char *descriptor;     /* "Ljava/lang/String;", "[I" or "I" */
    const jvm_class_file *file; /* an array's or a primitive's is made up */
    esc_jvm *vm;
    const char *module, *source; /* the first is NULL unless it is the JDK's */
    bool in_library, is_hidden, is_primitive;
    jvm_class *super, *component, *array;
    ESC_LIST(jvm_class *) interfaces;
    jvm_field *fields;   /* as many as the file has, */
    jvm_method *methods; /* like these */

    esc_type *type, *statics; /* `type` is `any` for an interface */
    esc_type *tests[2];       /* by whether null passes */
    jvm_flag has_started;     /* its initialisation */
    esc_object *mirror;
};

typedef struct {
    jvm_method *method;
    bool throws;
} jvm_dispatch;

enum { JVM_MAX_DIRECT_BYTES = 256 << 20 };

struct esc_jvm {
    esc_runtime *runtime;
    esc_program *program;
    esc_arena *arena, scratch; /* the second is a translation's */
    jvm_class_path path;
    jvm_names classes, strings, helpers, marks, proxies, named_roots;
    jvm_class *object, *string, *class, *bytes, *objects, *handle;
    const char *missing; /* the class that jvm_load last failed to find */

    ESC_LIST(jvm_class *) tested, instantiable;
    ESC_LIST(jvm_dispatch) dispatches;
    ESC_LIST(esc_ir *) translated;
    jvm_function unknown; /* stands for the methods of classes that have yet to be loaded */

    /* An array of references among the statics. It is also the base from which code reaches our own tables. */
    esc_type *roots;
    esc_leaf root_leaf, table_leaf, byte_leaf, mirror_leaf;
    uint64_t mirrors[ESC_MAX_SHAPES];      /* by shape id, as references */
    int64_t element_tests[ESC_MAX_SHAPES]; /* by an array's: how far from the base its elements' table lies */
    const esc_leaf *mirror_class, *mirror_roots;
    uint32_t roots_a_mirror, thread_root;
    const jvm_field *string_value, *string_coder;

    char *top; /* of the frames, for a failure's backtrace */
    esc_status status;
    const char *unsupported;
    uint32_t initialising, summarised_count;
    bool has_thrown_null; /* by a check, and not by `new` */
    uint64_t direct_bytes;
    int64_t clock_ns, next_thread_id;
    char *texts[4];
    uint32_t text_count;
    ESC_LIST(FILE *) files;
    ESC_LIST(jvm_provision) provisions; /* of the JDK's modules, once a service has been asked for */
    ESC_LIST(jvm_thread *) threads;     /* the first is the main one */
};

static inline bool jvm_is_reference(const char *type) { return *type == 'L' || *type == '['; }
static inline bool jvm_is_wide(const char *type) { return *type == 'J' || *type == 'D'; }
static inline bool jvm_is_interface(const jvm_class *class) { return class->file->flags & JVM_INTERFACE; }
static inline bool jvm_is_static(const jvm_member *member) { return member->flags & JVM_STATIC; }
static inline jvm_method *jvm_method_of(const esc_function *function) { return ((jvm_function *)function)->method; }

static inline jvm_class *jvm_class_of(const esc_jvm *vm, const esc_object *object) {
    return vm->program->classes[esc_object_shape_id(object)]->origin;
}

/* ---- Failures, which end the call from outside: host.c ---- */

_Noreturn void jvm_fail(esc_jvm *vm, esc_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));
_Noreturn void jvm_unsupported(esc_jvm *vm, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* ---- classes.c. Nothing here runs Java or allocates on the heap. ---- */

void jvm_classes_open(esc_jvm *vm);
/* NULL if it, or a class that it extends, is missing. */
jvm_class *jvm_load(esc_jvm *vm, const char *name);
jvm_class *jvm_require(esc_jvm *vm, const char *name);
/* The class of the type that a descriptor starts with, primitives and void included. */
jvm_class *jvm_load_type(esc_jvm *vm, const char *descriptor);
/* The type of such a value in the IR. */
esc_type *jvm_word_type(esc_jvm *vm, const char *descriptor);
jvm_class *jvm_array_of(esc_jvm *vm, jvm_class *component);
/* A class of our own making, which belongs where `host` does and needs no initialising. All of its methods have this
 * body. */
jvm_class *jvm_define_hidden(esc_jvm *vm, const jvm_class_file *file, const jvm_class *host, const jvm_body *body,
                             const void *context);
bool jvm_is_subtype(const jvm_class *class, const jvm_class *of);
/* Gives it a shape id, so that there can be objects of it. */
esc_type *jvm_number(esc_jvm *vm, jvm_class *class);
/* What ESC_OP_IMPLEMENTS takes to test for the class. */
esc_type *jvm_test(esc_jvm *vm, jvm_class *class, bool null_passes);
esc_type *jvm_statics(esc_jvm *vm, jvm_class *class);
/* Searches its supertypes too. The descriptor may be NULL. */
const jvm_field *jvm_find_field(const jvm_class *class, const char *name, const char *descriptor);
void jvm_flag_open(esc_jvm *vm, jvm_flag *flag);
void jvm_flag_set(jvm_flag *flag);
const char *jvm_dotted(esc_jvm *vm, const char *name);
const char *jvm_slashed(esc_jvm *vm, const char *title);

/* ---- Objects that are never allocated: constants.c ---- */

void jvm_constants_open(esc_jvm *vm);
/* Where the references start that the collector keeps for us, as an offset from vm->roots. */
uint32_t jvm_add_roots(esc_jvm *vm, uint32_t count);
static inline char *jvm_base(const esc_jvm *vm) { return (char *)vm->roots->state.instance; }
/* Its java.lang.Class. That is immortal and may refer to nothing on the heap, so its references lie among the roots. */
esc_object *jvm_mirror(esc_jvm *vm, jvm_class *class);
jvm_class *jvm_mirrored(const esc_jvm *vm, const esc_object *mirror);

typedef struct {
    esc_object *immortal; /* or else the program interned one of its own, */
    uint32_t root;        /* which is here */
} jvm_interned;

const jvm_interned *jvm_literal(esc_jvm *vm, const char *text);
esc_object *jvm_literal_now(esc_jvm *vm, const char *text);
esc_object *jvm_intern(esc_jvm *vm, esc_object *string);
/* In modified UTF-8. It lasts for three more calls. */
const char *jvm_text(esc_jvm *vm, esc_object *string);
/* A string's bytes for this text, unless `bytes` is NULL. Gives their number, and sets the string's coder. */
uint32_t jvm_encode(const char *text, uint8_t *bytes, int *coder);

/* ---- methods.c ---- */

void jvm_methods_open(esc_jvm *vm);
bool jvm_matches(const char *patterns, const char *name);
size_t jvm_package_length(const jvm_class *class);
/* Only among the class's own. The descriptor may be NULL. */
jvm_method *jvm_own_method(const jvm_class *class, const char *name, const char *descriptor);
jvm_method *jvm_resolve_method(esc_jvm *vm, const jvm_class *class, const char *name, const char *descriptor);
/* A method of the JDK that we rely on. */
jvm_method *jvm_require_method(esc_jvm *vm, const char *class_name, const char *name, const char *descriptor);
jvm_method *jvm_bind(esc_jvm *vm, jvm_method *method);
/* A static method of our own, which no stack trace shows. It takes its name and descriptor from the row. */
jvm_method *jvm_new_helper(esc_jvm *vm, const jvm_body *body, const char *descriptor, const void *context);
jvm_method *jvm_helper(esc_jvm *vm, const jvm_body *body);
jvm_function *jvm_variant(esc_jvm *vm, jvm_method *method, bool throws);
esc_selector *jvm_selector(esc_jvm *vm, jvm_method *method, bool throws);
/* Sets its has_started, and lets virtual calls reach its methods. */
void jvm_start_class(esc_jvm *vm, jvm_class *class);
void jvm_translate(esc_jvm *vm, jvm_function *variant);

#endif
