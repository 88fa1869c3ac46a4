/* vm/front/jvm/host.h: what a native has to work with.
 * A native is an esc_function whose entry is C. Unless it is a leaf it has a frame, in which its arguments and what it
 * holds are roots. Any allocation, and any call of Java, may move every other object. */
#ifndef ESC_VM_FRONT_JVM_HOST_H
#define ESC_VM_FRONT_JVM_HOST_H

#include "vm/front/jvm/jvm.h"

struct jvm_call {
    esc_jvm *vm;
    jvm_function *variant;
    const jvm_method *method;
    esc_word *args;
    char *top;
    uint32_t held;
    esc_object *thrown;
};

static inline esc_word jvm_int(int64_t value) { return (esc_word){.i = value}; }
static inline esc_word jvm_ref(esc_object *object) { return (esc_word){.ref = object}; }

void jvm_make_native(esc_jvm *vm, jvm_function *variant);
jvm_native jvm_give_datum;
/* A root until the native returns. There are only a few. */
esc_object **jvm_hold(jvm_call *c, esc_object *object);

/* `type` is the first letter of a descriptor. */
esc_word jvm_read(const esc_jvm *vm, const char *address, char type);
void jvm_write(esc_jvm *vm, char *address, char type, esc_word value);
const jvm_field *jvm_require_field(esc_jvm *vm, const jvm_class *class, const char *name);
/* A static field takes no object. */
char *jvm_field_address(esc_jvm *vm, esc_object *object, const jvm_field *field);
esc_word jvm_get_field(esc_jvm *vm, esc_object *object, const jvm_field *field);
void jvm_set_field(esc_jvm *vm, esc_object *object, const jvm_field *field, esc_word value);
esc_word jvm_get(esc_jvm *vm, esc_object *object, const char *name);
void jvm_set(esc_jvm *vm, esc_object *object, const char *name, esc_word value);
/* For a field that only some JDKs have. */
void jvm_set_if_there(esc_jvm *vm, esc_object *object, const char *name, esc_word value);

static inline uint32_t jvm_length(const esc_jvm *vm, esc_object *array) {
    return *esc_array_length(&vm->program->mutator->layout, array);
}

static inline char *jvm_element(const esc_jvm *vm, esc_object *array, int64_t index) {
    const esc_shape *shape = &vm->program->classes[esc_object_shape_id(array)]->shape;
    return (char *)array + shape->bytes + index * shape->element_bytes;
}

static inline bool jvm_is_instance(const esc_jvm *vm, const esc_object *object, const jvm_class *class) {
    return object && class && jvm_is_subtype(jvm_class_of(vm, object), class);
}

void jvm_initialise(jvm_call *c, jvm_class *class);
/* Initialises the class, and runs no constructor. `length` is for an array. */
esc_object *jvm_new(jvm_call *c, jvm_class *class, uint32_t length);
esc_object *jvm_new_string(jvm_call *c, const char *text);
esc_object *jvm_new_bytes(jvm_call *c, jvm_bytes bytes);
/* The one object of a class of the JDK's that goes by this name. No constructor runs. It may have to be filled in. */
esc_object *jvm_named_object(jvm_call *c, const char *class_name, const char *name);
esc_word jvm_enter(jvm_call *c, esc_function *function, const esc_word *args);
/* Calls this very method, whose class has been initialised. An exception in it ends the call from outside. */
esc_word jvm_invoke(jvm_call *c, jvm_method *method, const esc_word *args);
/* For a native that takes no arguments of its own: initialises the class, and calls a static method of it. */
esc_word jvm_invoke_static(jvm_call *c, const char *class_name, const char *name, const char *descriptor);
/* An object of a class of the JDK's, made by its constructor without parameters. */
esc_object *jvm_construct(jvm_call *c, const char *class_name);
/* The same, by one that takes a reference. */
esc_object *jvm_construct_from(jvm_call *c, const char *class_name, const char *descriptor, esc_object *argument);

/* The message may be NULL. */
esc_object *jvm_new_exception(jvm_call *c, const char *class_name, const char *message);
/* The native has to return what this does. */
esc_word jvm_throw(jvm_call *c, const char *class_name, const char *format, ...) __attribute__((format(printf, 3, 4)));
esc_word jvm_throw_null(jvm_call *c);

typedef struct {
    const char *top;
    const esc_pos *next;
} jvm_stack;

/* The calls that Java would see, from the innermost; NULL after the last. A walk starts as {c->top}. */
const esc_pos *jvm_next_frame(const esc_jvm *vm, jvm_stack *walk);
/* The class of the method that is `depth` calls out from the native, or NULL. */
jvm_class *jvm_caller(const jvm_call *c, uint32_t depth);

/* ---- The tables of natives, and what their files offer besides ---- */

extern const jvm_body jvm_intrinsics[], jvm_arrays[], jvm_reflection[], jvm_unsafe[], jvm_handles[], jvm_throwables[],
    jvm_threads[], jvm_system[], jvm_reflected_members[], jvm_invocation[], jvm_proxies[], jvm_loaders[], jvm_files[];

int jvm_modifiers(const jvm_class *class);
const jvm_field *jvm_reflected_field(esc_jvm *vm, esc_object *field);
esc_object *jvm_reflect_method(jvm_call *c, jvm_method *method);
/* Of a Method or a Constructor. */
jvm_method *jvm_reflected_method(esc_jvm *vm, esc_object *executable);
/* Fills in what a JVM does once a class of the JDK's has been initialised. */
void jvm_finish_class(jvm_call *c, jvm_class *class);
/* What sets a static field that a JVM would have set as it started, or NULL if it is no such field. */
const jvm_body *jvm_late_static(const jvm_field *field);
/* Moves the clock on by an operation, and wakes the threads whose time has come. */
void jvm_pass_time(esc_jvm *vm);
jvm_native jvm_start_library, jvm_make_main_thread, jvm_report_uncaught, jvm_new_nested_arrays;

#endif
