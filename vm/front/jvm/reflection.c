/* vm/front/jvm/reflection.c: the natives of java.lang.Class that tell of a class itself. */
#include "vm/front/jvm/host.h"

#include <ctype.h>
#include <string.h>

static jvm_class *self(const jvm_call *c) { return jvm_mirrored(c->vm, c->args[0].ref); }
static esc_word mirror_or_null(const jvm_call *c, jvm_class *class) {
    return jvm_ref(class ? jvm_mirror(c->vm, class) : NULL);
}

int jvm_modifiers(const jvm_class *class) {
    if (class->component)
        return (jvm_modifiers(class->component) & (JVM_PUBLIC | JVM_PRIVATE | JVM_PROTECTED)) | JVM_ABSTRACT |
               JVM_FINAL;
    return (class->file->is_nested ? class->file->inner_flags : class->file->flags) & ~JVM_SUPER;
}

enum { IS_INTERFACE, IS_ARRAY, IS_PRIMITIVE, IS_HIDDEN, IS_RECORD, MODIFIERS };

static esc_word fact(jvm_call *c) {
    const jvm_class *class = self(c);
    switch (c->method->body->datum) {
    case IS_INTERFACE: return jvm_int(jvm_is_interface(class));
    case IS_ARRAY: return jvm_int(class->component != NULL);
    case IS_PRIMITIVE: return jvm_int(class->is_primitive);
    case IS_HIDDEN: return jvm_int(class->is_hidden);
    case IS_RECORD: return jvm_int(class->file->is_record);
    default: return jvm_int(jvm_modifiers(class));
    }
}

static esc_word is_instance(jvm_call *c) { return jvm_int(jvm_is_instance(c->vm, c->args[1].ref, self(c))); }

static esc_word is_assignable(jvm_call *c) {
    return c->args[1].ref ? jvm_int(jvm_is_subtype(jvm_mirrored(c->vm, c->args[1].ref), self(c))) : jvm_throw_null(c);
}

static esc_word superclass(jvm_call *c) { return mirror_or_null(c, jvm_is_interface(self(c)) ? NULL : self(c)->super); }

static esc_word declaring_class(jvm_call *c) {
    const char *outer = self(c)->file->outer_name;
    return mirror_or_null(c, outer ? jvm_require(c->vm, outer) : NULL);
}

static esc_word enclosing_method(jvm_call *c) {
    const jvm_class_file *file = self(c)->file;
    if (!file->enclosing[0]) return jvm_ref(NULL);
    esc_object **parts = jvm_hold(c, jvm_new(c, c->vm->objects, ESC_COUNT(file->enclosing)));
    for (uint32_t i = 0; i < ESC_COUNT(file->enclosing) && file->enclosing[i]; i++) {
        esc_object *part =
            i ? jvm_new_string(c, file->enclosing[i]) : jvm_mirror(c->vm, jvm_require(c->vm, file->enclosing[0]));
        jvm_write(c->vm, jvm_element(c->vm, *parts, i), 'L', jvm_ref(part));
    }
    return jvm_ref(*parts);
}

static esc_word interfaces(jvm_call *c) {
    const jvm_class *class = self(c);
    esc_object *array = jvm_new(c, jvm_array_of(c->vm, c->vm->class), class->interfaces.count);
    for (uint32_t i = 0; i < class->interfaces.count; i++)
        jvm_write(c->vm, jvm_element(c->vm, array, i), 'L', mirror_or_null(c, class->interfaces.at[i]));
    return jvm_ref(array);
}

static esc_word class_name(jvm_call *c) {
    esc_word name = jvm_ref(jvm_literal_now(c->vm, self(c)->title));
    jvm_set(c->vm, c->args[0].ref, "name", name);
    return name;
}

static esc_word simple_name(jvm_call *c) {
    const char *name = self(c)->file->simple_name;
    return jvm_ref(name ? jvm_literal_now(c->vm, name) : NULL);
}

static esc_word primitive_class(jvm_call *c) {
    const char *name = jvm_text(c->vm, c->args[0].ref), *letter = "ZBCSIJFDV";
    while (*letter && strcmp(jvm_load_type(c->vm, letter)->name, name) != 0) letter++;
    return mirror_or_null(c, *letter ? jvm_load_type(c->vm, letter) : NULL);
}

/* This is called by a method that asks who called it. */
static esc_word caller_class(jvm_call *c) { return mirror_or_null(c, jvm_caller(c, 2)); }

static esc_word enum_constants(jvm_call *c) {
    jvm_class *class = self(c);
    const jvm_field *cache = c->method->context;
    if (!cache) cache = ((jvm_method *)c->method)->context = jvm_require_field(c->vm, c->vm->class, "enumConstants");
    esc_word constants = jvm_get_field(c->vm, class->mirror, cache);
    if (constants.ref || !(class->file->flags & JVM_ENUM) || strcmp(class->super->name, "java/lang/Enum") != 0)
        return constants;
    constants = jvm_invoke_static(c, class->name, "values", esc_arena_format(c->vm->arena, "()[%s", class->descriptor));
    jvm_set_field(c->vm, class->mirror, cache, constants);
    return constants;
}

/* Each is named after its field, as casReflectionData is. No other thread can have come between. */
static esc_word fill_cache(jvm_call *c) {
    char *field = strdupa(c->method->member->name + strlen("cas"));
    *field = (char)tolower(*field);
    jvm_set(c->vm, c->args[0].ref, field, c->args[2]);
    return jvm_int(true);
}

#define CLASS "java/lang/Class"
#define FACT(names, which)                                                                                             \
    { CLASS, names, fact, JVM_IS_LEAF | JVM_ONLY_NATIVE, .datum = (which) }

const jvm_body jvm_reflection[] = {
    FACT("isInterface", IS_INTERFACE),
    FACT("isArray", IS_ARRAY),
    FACT("isPrimitive", IS_PRIMITIVE),
    FACT("isHidden", IS_HIDDEN),
    FACT("isRecord0", IS_RECORD),
    FACT("getModifiers", MODIFIERS),
    {CLASS, "isInstance", is_instance, JVM_IS_LEAF | JVM_KEEPS_NOTHING},
    {CLASS, "isAssignableFrom", is_assignable, JVM_THROWS},
    {CLASS, "getSuperclass", superclass},
    {CLASS, "getDeclaringClass0", declaring_class},
    {CLASS, "getEnclosingMethod0", enclosing_method},
    {CLASS, "getInterfaces0", interfaces},
    {CLASS, "initClassName", class_name},
    {CLASS, "getSimpleBinaryName0", simple_name},
    {CLASS, "getPrimitiveClass", primitive_class},
    {CLASS, "getEnumConstantsShared", enum_constants},
    {"java/lang/Class$Atomic", "cas*", fill_cache},
    {"jdk/internal/reflect/Reflection", "getCallerClass", caller_class},
    {0},
};
