/* vm/front/jvm/invocation.c: calls, and reads and writes of fields, by reflection. The JDK makes these of method
 * handles, and we take it that C2 does not see through them, so their objects stay on the heap. An argument that does
 * not fit, or needs a widening, is unsupported. */
#include "vm/front/jvm/emit.h"
#include "vm/front/jvm/host.h"

#include <string.h>

static void insist(const jvm_call *c, bool holds, const char *otherwise) {
    if (!holds) jvm_unsupported(c->vm, "%s %s", c->method->title, otherwise);
}

/* The nearest that is not a part of reflection itself. */
static jvm_class *caller_of(const jvm_call *c) {
    jvm_class *class;
    for (uint32_t depth = 1; (class = jvm_caller(c, depth)); depth++)
        if (!jvm_matches("java/lang/reflect/* java/lang/Class jdk/internal/reflect/*", class->name)) break;
    return class ? class : c->vm->object;
}

static bool have_one_start(const char *a, const char *b, size_t length) { return strncmp(a, b, length) == 0; }

static bool is_in_reach(const jvm_class *caller, const jvm_class *owner, int64_t flags, bool is_forced) {
    size_t outermost = strcspn(owner->name, "$"), package = jvm_package_length(owner);
    bool is_closed = owner->module && strcmp(owner->module, "jdk.unsupported") != 0;
    if (caller->module || (is_forced && !is_closed)) return true;
    if (is_closed && jvm_matches("jdk/internal/* sun/*", owner->name)) return false;
    if (flags & owner->file->flags & JVM_PUBLIC || (flags & JVM_PROTECTED && jvm_is_subtype(caller, owner)))
        return true;
    if (flags & JVM_PRIVATE)
        return outermost == strcspn(caller->name, "$") && have_one_start(owner->name, caller->name, outermost);
    return package == jvm_package_length(caller) && have_one_start(owner->name, caller->name, package);
}

/* The JDK does so, to spare itself the next check. Only the bytes matter to us. */
static void remember_caller(jvm_call *c, jvm_class *caller) {
    if (jvm_get(c->vm, c->args[0].ref, "accessCheckCache").ref) return;
    esc_object *note =
        jvm_construct_from(c, "java/lang/ref/WeakReference", "(Ljava/lang/Object;)V", jvm_mirror(c->vm, caller));
    jvm_set(c->vm, c->args[0].ref, "accessCheckCache", jvm_ref(note));
}

/* The receiver is the member. If it is out of reach, this throws. */
static bool may_reach(jvm_call *c, bool is_forced) {
    esc_object *member = c->args[0].ref;
    if (jvm_get(c->vm, member, "override").i) return true;
    jvm_class *owner = jvm_mirrored(c->vm, jvm_get(c->vm, member, "clazz").ref), *caller = caller_of(c);
    if (is_in_reach(caller, owner, jvm_get(c->vm, member, "modifiers").i, is_forced)) {
        if (!is_forced && caller != owner) remember_caller(c, caller);
        return true;
    }
    jvm_throw(c, is_forced ? "java/lang/reflect/InaccessibleObjectException" : "java/lang/IllegalAccessException",
              "%s cannot access a member of %s", caller->title, owner->title);
    return false;
}

static esc_word check_can_open(jvm_call *c) { return jvm_int(may_reach(c, true)); }

static esc_word unboxed(jvm_call *c, esc_object *object, const char *type) {
    bool is_reference = jvm_is_reference(type);
    const jvm_class *class = is_reference ? jvm_load_type(c->vm, type) : jvm_require(c->vm, jvm_box_name(type));
    insist(c, jvm_is_instance(c->vm, object, class) || (is_reference && !object), "with a value of another type");
    return is_reference ? jvm_ref(object) : jvm_get(c->vm, object, "value");
}

static esc_word boxed(jvm_call *c, esc_word value, const char *type) {
    if (*type == 'V' || jvm_is_reference(type)) return *type == 'V' ? jvm_ref(NULL) : value;
    char descriptor[sizeof "(C)Ljava/lang/Character;"];
    snprintf(descriptor, sizeof descriptor, "(%c)L%s;", *type, jvm_box_name(type));
    jvm_method *value_of = jvm_require_method(c->vm, jvm_box_name(type), "valueOf", descriptor);
    jvm_initialise(c, value_of->owner);
    return jvm_invoke(c, value_of, &value);
}

/* ---- Calls ---- */

/* The JDK takes up to this many arguments out of their array itself, which C2 can then remove. */
enum { SPREAD_ARGUMENTS = 3 };
/* The operands of the helper. It has either the array or the spread arguments. */
enum { EXECUTABLE, RECEIVER, COUNT, ARRAY, FIRST_SPREAD, OPERAND_COUNT = FIRST_SPREAD + SPREAD_ARGUMENTS };

/* Nothing may allocate between unboxing the arguments and the call, as they are no roots. */
static esc_word enter_with_arguments(jvm_call *c, jvm_method *method) {
    esc_jvm *vm = c->vm;
    esc_object *receiver = c->args[RECEIVER].ref, *array = c->args[ARRAY].ref;
    uint32_t first = !jvm_is_static(method->member), count = method->params.count - first;
    insist(c, c->args[COUNT].i == count, "with a wrong number of arguments");
    insist(c, !first || jvm_is_instance(c->vm, receiver, method->owner), "on an object of another class");
    esc_word args[JVM_MAX_ARGUMENTS + 1] = {jvm_ref(receiver)};
    for (uint32_t i = 0; i < count; i++) {
        esc_word given = array ? jvm_read(vm, jvm_element(vm, array, i), 'L') : c->args[FIRST_SPREAD + i];
        args[first + i] = unboxed(c, given.ref, method->params.at[first + i]);
    }
    bool is_virtual = first && !(method->member->flags & JVM_PRIVATE) && *method->member->name != '<';
    return jvm_enter(c,
                     is_virtual ? jvm_selector(vm, method, true)->by_class[esc_object_shape_id(receiver)]
                                : &jvm_variant(vm, method, true)->function,
                     args);
}

static esc_word call(jvm_call *c) {
    if (!may_reach(c, false)) return jvm_ref(NULL);
    jvm_method *method = jvm_bind(c->vm, jvm_reflected_method(c->vm, c->args[EXECUTABLE].ref));
    bool constructs = *method->member->name == '<';
    if (constructs && method->owner->file->flags & JVM_ABSTRACT)
        return jvm_throw(c, "java/lang/InstantiationException", "%s", "");
    jvm_initialise(c, method->owner);
    if (constructs) c->args[RECEIVER].ref = jvm_new(c, method->owner, 0);
    esc_word result = enter_with_arguments(c, method);
    esc_object *thrown = (*method->result == 'V' ? result : c->vm->runtime->thread.words[1]).ref;
    if (!thrown) return constructs ? c->args[RECEIVER] : boxed(c, result, method->result);
    if (!c->variant->throws) return c->args[0].ref = thrown, jvm_report_uncaught(c);
    c->thrown =
        jvm_construct_from(c, "java/lang/reflect/InvocationTargetException", "(Ljava/lang/Throwable;)V", thrown);
    return jvm_ref(NULL);
}

#define OBJECT "Ljava/lang/Object;"

static esc_ins *write_call(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    static const jvm_body helper = {"java/lang/reflect/Method", "(reflective call)", call, JVM_THROWS,
                                    .descriptor = "(" OBJECT OBJECT "J" OBJECT OBJECT OBJECT OBJECT ")" OBJECT};
    bool has_receiver = method->body->datum;
    esc_ins *none = jvm_emit_zero(t, "L"), *array = args[1 + has_receiver];
    esc_ins *operands[OPERAND_COUNT] = {
        args[0], has_receiver ? args[1] : none, esc_emit_int(&t->b, 0), none, none, none, none};
    esc_block *join = jvm_join_new(t, jvm_any(t)), *other = jvm_emit_if(t, jvm_emit_is_null(t, array));
    jvm_join(t, join, jvm_emit_helper(t, &helper, operands), other);
    operands[COUNT] = jvm_emit_length(t, array);
    for (int64_t count = 0; count <= SPREAD_ARGUMENTS; count++) {
        other = jvm_emit_if(t, jvm_op_int(t, ESC_OP_EQ, operands[COUNT], count));
        for (int64_t i = 0; i < SPREAD_ARGUMENTS; i++)
            operands[FIRST_SPREAD + i] =
                i < count ? jvm_emit_load_element(t, t->vm->objects, array, esc_emit_int(&t->b, i)) : none;
        jvm_join(t, join, jvm_emit_helper(t, &helper, operands), other);
    }
    for (int i = ARRAY; i < OPERAND_COUNT; i++) operands[i] = i == ARRAY ? array : none;
    return jvm_join(t, join, jvm_emit_helper(t, &helper, operands), join);
}

/* ---- Fields ---- */

/* `type` is that of the value which the accessor takes or gives. */
static const jvm_field *checked_field(jvm_call *c, const char *type) {
    const jvm_field *field = jvm_reflected_field(c->vm, c->args[0].ref);
    insist(c, !jvm_late_static(field), "of a field that the JVM sets");
    insist(c, jvm_is_reference(type) || *type == *field->member->descriptor, "of a field of another type");
    insist(c, jvm_is_static(field->member) || jvm_is_instance(c->vm, c->args[1].ref, field->owner),
           "on an object of another class");
    jvm_initialise(c, field->owner);
    return field;
}

static esc_word get(jvm_call *c) {
    if (!may_reach(c, false)) return jvm_int(0);
    const jvm_field *field = checked_field(c, c->method->result);
    esc_word value = jvm_get_field(c->vm, c->args[1].ref, field);
    return jvm_is_reference(c->method->result) ? boxed(c, value, field->member->descriptor) : value;
}

static esc_word set(jvm_call *c) {
    if (!may_reach(c, false)) return jvm_int(0);
    const char *type = c->method->params.at[2];
    const jvm_field *field = checked_field(c, type);
    bool is_forced = jvm_get(c->vm, c->args[0].ref, "override").i;
    if (field->member->flags & JVM_FINAL &&
        (!is_forced || jvm_is_static(field->member) || field->owner->file->is_record))
        return jvm_throw(c, "java/lang/IllegalAccessException", "the field %s is final", field->member->name);
    jvm_set_field(c->vm, c->args[1].ref, field,
                  jvm_is_reference(type) ? unboxed(c, c->args[2].ref, field->member->descriptor) : c->args[2]);
    return jvm_int(0);
}

const jvm_body jvm_invocation[] = {
    {"java/lang/reflect/Field java/lang/reflect/Method java/lang/reflect/Constructor", "checkCanSetAccessible",
     check_can_open, JVM_THROWS},
    {"java/lang/reflect/Method", "invoke", .writer = write_call, .datum = true},
    {"java/lang/reflect/Constructor", "newInstanceWithCaller", .writer = write_call, .datum = false},
    {"java/lang/reflect/Field", "get getBoolean getByte getChar getShort getInt getLong getFloat getDouble", get,
     JVM_THROWS},
    {"java/lang/reflect/Field", "set setBoolean setByte setChar setShort setInt setLong setFloat setDouble", set,
     JVM_THROWS},
    {0},
};
