/* vm/front/jvm/arrays.c: copying, cloning and comparing, and making arrays of a class that is known only at run time.
 * The usual case is IR, which escape analysis can follow. A native does the rest, and throws what has to be thrown. */
#include "vm/front/jvm/emit.h"
#include "vm/front/jvm/host.h"

#include <string.h>

/* ---- Natives ---- */

static void move_elements(esc_jvm *vm, esc_object *source, int64_t from, esc_object *target, int64_t at,
                          int64_t count) {
    const esc_shape *shape = &jvm_class_of(vm, target)->type->shape;
    if (!shape->ref_count)
        memmove(jvm_element(vm, target, at), jvm_element(vm, source, from), (size_t)count * shape->element_bytes);
    for (int64_t done = 0; shape->ref_count && done < count; done++) {
        int64_t i = at > from ? count - 1 - done : done;
        jvm_write(vm, jvm_element(vm, target, at + i), 'L', jvm_read(vm, jvm_element(vm, source, from + i), 'L'));
    }
}

static const char *element_name(const jvm_class *array) {
    return array->component->is_primitive ? array->component->name : "object array";
}

static esc_word out_of_bounds(jvm_call *c, const char *which, int64_t index, esc_object *array) {
    return jvm_throw(c, "java/lang/ArrayIndexOutOfBoundsException", "arraycopy: %s index %lld out of bounds for %s[%u]",
                     which, (long long)index, element_name(jvm_class_of(c->vm, array)), jvm_length(c->vm, array));
}

static esc_word copy(jvm_call *c) {
    static const char mismatch[] = "java/lang/ArrayStoreException";
    esc_jvm *vm = c->vm;
    esc_object *source = c->args[0].ref, *target = c->args[2].ref;
    int64_t from = c->args[1].i, at = c->args[3].i, count = c->args[4].i;
    if (!source || !target) return jvm_throw_null(c);
    const jvm_class *given = jvm_class_of(vm, source), *wanted = jvm_class_of(vm, target);
    if (!given->component) return jvm_throw(c, mismatch, "arraycopy: source type %s is not an array", given->title);
    if (!wanted->component)
        return jvm_throw(c, mismatch, "arraycopy: destination type %s is not an array", wanted->title);
    if (given != wanted && (given->component->is_primitive || wanted->component->is_primitive))
        return jvm_throw(c, mismatch, "arraycopy: type mismatch: can not copy %s[] into %s[]", element_name(given),
                         element_name(wanted));
    if (from < 0) return out_of_bounds(c, "source", from, source);
    if (at < 0) return out_of_bounds(c, "destination", at, target);
    if (count < 0)
        return jvm_throw(c, "java/lang/ArrayIndexOutOfBoundsException", "arraycopy: length %d is negative", (int)count);
    if (from + count > jvm_length(vm, source)) return out_of_bounds(c, "last source", from + count, source);
    if (at + count > jvm_length(vm, target)) return out_of_bounds(c, "last destination", at + count, target);

    int64_t fitting = jvm_is_subtype(given, wanted) ? count : 0;
    for (const uint8_t *fits = fitting < count ? jvm_test(vm, wanted->component, true)->implemented_by : NULL;
         fitting < count; fitting++) {
        const esc_object *element = jvm_read(vm, jvm_element(vm, source, from + fitting), 'L').ref;
        if (element && !fits[esc_object_shape_id(element)]) break;
    }
    move_elements(vm, source, from, target, at, fitting);
    if (fitting == count) return jvm_int(0);
    return jvm_throw(c, mismatch,
                     "arraycopy: element type mismatch: can not cast one of the elements of %s[] to the type "
                     "of the destination array, %s",
                     given->component->title, wanted->component->title);
}

static esc_word clone(jvm_call *c) {
    esc_jvm *vm = c->vm;
    jvm_class *class = jvm_class_of(vm, c->args[0].ref);
    if (!jvm_is_subtype(class, jvm_require(vm, "java/lang/Cloneable")))
        return jvm_throw(c, "java/lang/CloneNotSupportedException", "%s", class->title);
    uint32_t length = esc_program_length_of(vm->program, c->args[0].ref);
    esc_object *made = jvm_new(c, class, length), *source = c->args[0].ref;
    if (class->component) move_elements(vm, source, 0, made, 0, length);
    for (const jvm_class *part = class; !class->component && part; part = part->super)
        for (const jvm_field *field = part->fields; field < part->fields + part->file->fields.count; field++)
            if (!jvm_is_static(field->member)) jvm_set_field(vm, made, field, jvm_get_field(vm, source, field));
    return jvm_ref(made);
}

static esc_word new_array(jvm_call *c) {
    if (!c->args[0].ref) return jvm_throw_null(c);
    jvm_class *component = jvm_mirrored(c->vm, c->args[0].ref);
    if (c->args[1].i < 0) return jvm_throw(c, "java/lang/NegativeArraySizeException", "%d", (int)c->args[1].i);
    if (*component->descriptor == 'V') return jvm_throw(c, "java/lang/IllegalArgumentException", "%s", "");
    return jvm_ref(jvm_new(c, jvm_array_of(c->vm, component), (uint32_t)c->args[1].i));
}

static esc_word array_length(jvm_call *c) {
    if (!c->args[0].ref) return jvm_throw_null(c);
    if (!jvm_class_of(c->vm, c->args[0].ref)->component)
        return jvm_throw(c, "java/lang/IllegalArgumentException", "Argument is not an array");
    return jvm_int(jvm_length(c->vm, c->args[0].ref));
}

/* Fills the outermost array's descendant at `path`, which is found again after each allocation. */
static void fill_nested(jvm_call *c, esc_object **outermost, uint32_t *path, uint32_t depth, const jvm_class *class) {
    for (path[depth] = 0; depth + 1 < c->method->params.count && path[depth] < c->args[depth].i; path[depth]++) {
        esc_object *inner = jvm_new(c, class->component, (uint32_t)c->args[depth + 1].i), *outer = *outermost;
        for (uint32_t i = 0; i < depth; i++) outer = jvm_read(c->vm, jvm_element(c->vm, outer, path[i]), 'L').ref;
        jvm_write(c->vm, jvm_element(c->vm, outer, path[depth]), 'L', jvm_ref(inner));
        fill_nested(c, outermost, path, depth + 1, class->component);
    }
}

esc_word jvm_new_nested_arrays(jvm_call *c) {
    for (uint32_t i = 0; i < c->method->params.count; i++)
        if (c->args[i].i < 0) return jvm_throw(c, "java/lang/NegativeArraySizeException", "%d", (int)c->args[i].i);
    jvm_class *class = (jvm_class *)c->method->context;
    esc_object **outermost = jvm_hold(c, jvm_new(c, class, (uint32_t)c->args[0].i));
    fill_nested(c, outermost, (uint32_t[JVM_MAX_ARGUMENTS]){0}, 0, class);
    return jvm_ref(*outermost);
}

static const jvm_body copy_helper = {"java/lang/System", "arraycopy", copy, JVM_THROWS,
                                     .descriptor = "(Ljava/lang/Object;ILjava/lang/Object;II)V"},
                      clone_helper = {"java/lang/Object", "clone", clone, JVM_THROWS,
                                      .descriptor = "(Ljava/lang/Object;)Ljava/lang/Object;"};

/* ---- IR ---- */

static esc_ins *as_bulk(jvm_translator *t, const jvm_class *like, esc_ins *ins) {
    ins->bulk =
        esc_arena_copy(t->vm->arena, &(esc_bulk){like->type, like->type, t->vm->program->mutator}, sizeof(esc_bulk));
    ins->leaf = like->type->leaves.at;
    return ins;
}

static void emit_copy(jvm_translator *t, const jvm_class *like, esc_ins *source, esc_ins *from, esc_ins *target,
                      esc_ins *at, esc_ins *count) {
    as_bulk(t, like,
            ESC_EMIT(&t->b, ESC_OP_COPY, like->component->is_primitive ? NULL : jvm_any(t), target, source, at, count,
                     from));
}

static void require(jvm_translator *t, esc_ins *condition, esc_block *otherwise) {
    esc_block *failed = jvm_emit_if(t, condition), *passed = t->b.block;
    t->b.block = failed;
    jvm_join(t, otherwise, otherwise->params.count ? esc_emit_int(&t->b, false) : NULL, passed);
}

/* Most strings that differ have different lengths, so those come first. The JDK's own starts with two other tests. */
static esc_ins *write_equal_strings(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    const esc_jvm *vm = t->vm;
    esc_block *join = jvm_join_new(t, jvm_word_type(t->vm, method->result));
    require(t, jvm_op(t, ESC_OP_NOT, jvm_emit_is_null(t, args[1]), NULL), join);
    require(t, jvm_emit_has_class(t, args[1], vm->string), join);
    esc_ins *own = jvm_emit_get(t, args[0], vm->string_value), *other = jvm_emit_get(t, args[1], vm->string_value);
    esc_ins *length = jvm_emit_length(t, own), *zero = esc_emit_int(&t->b, 0);
    require(t, jvm_op(t, ESC_OP_EQ, length, jvm_emit_length(t, other)), join);
    esc_ins *coder = jvm_emit_get(t, args[0], vm->string_coder);
    require(t, jvm_op(t, ESC_OP_EQ, coder, jvm_emit_get(t, args[1], vm->string_coder)), join);
    esc_ins *first =
        as_bulk(t, vm->bytes, ESC_EMIT(&t->b, ESC_OP_MISMATCH, zero->type, own, other, zero, length, zero));
    return jvm_join(t, join, jvm_op(t, ESC_OP_LT, first, zero), join);
}

/* The loop that the JDK falls back on for a Latin-1 string, whose bytes it takes as unsigned. */
static esc_ins *write_hash(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    (void)method;
    esc_program *program = t->vm->program;
    esc_type *view = esc_type_new(program, ESC_T_ARRAY, t->vm->bytes->type->name);
    esc_type_wrap(program, view, "element", program->scalars[ESC_U8]);
    view->leaves.at[0].alias = t->vm->bytes->type->leaves.at[0].alias;
    esc_ins *hash = ESC_EMIT(&t->b, ESC_OP_HASH, program->scalars[ESC_I64], args[1], args[0], args[2], args[3]);
    hash->bulk = esc_arena_copy(t->vm->arena, &(esc_bulk){view, NULL, program->mutator}, sizeof(esc_bulk));
    hash->leaf = view->leaves.at;
    return hash;
}

static esc_ins *has_room(jvm_translator *t, esc_ins *array, esc_ins *at, esc_ins *count) {
    return jvm_op(t, ESC_OP_LE, jvm_op(t, ESC_OP_ADD, at, count), jvm_emit_length(t, array));
}

static esc_ins *write_copy(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    (void)method;
    esc_ins *source = args[0], *from = args[1], *target = args[2], *at = args[3], *count = args[4];
    jvm_class *like = jvm_likely_class(source);
    if (!like || !like->component) like = jvm_likely_class(target);
    if (!like || !like->component || !like->component->is_primitive) like = t->vm->objects;
    esc_block *slow = jvm_join_new(t, NULL), *join = jvm_join_new(t, NULL);
    esc_ins *fits = jvm_emit_has_class(t, target, like);
    if (like == t->vm->objects)
        fits = jvm_op(t, ESC_OP_OR, fits,
                      jvm_op(t, ESC_OP_EQ, jvm_emit_class_id(t, source), jvm_emit_class_id(t, target)));
    require(t, jvm_op(t, ESC_OP_AND, jvm_emit_is_instance(t, source, like), fits), slow);
    esc_ins *signs = jvm_op(t, ESC_OP_OR, jvm_op(t, ESC_OP_OR, from, at), count);
    esc_ins *room = jvm_op(t, ESC_OP_AND, has_room(t, source, from, count), has_room(t, target, at, count));
    require(t, jvm_op(t, ESC_OP_AND, jvm_op(t, ESC_OP_LE, esc_emit_int(&t->b, 0), signs), room), slow);
    emit_copy(t, like, source, from, target, at, count);
    jvm_join(t, join, NULL, slow);
    jvm_emit_helper(t, &copy_helper, args);
    return jvm_join(t, join, NULL, join);
}

/* `likely` is concrete and Cloneable. */
static esc_ins *emit_clone(jvm_translator *t, jvm_class *likely, esc_ins *source) {
    esc_block *join = jvm_join_new(t, jvm_any(t)), *other = jvm_emit_if(t, jvm_emit_has_class(t, source, likely));
    esc_ins *length = likely->component ? jvm_emit_length(t, source) : NULL, *zero = esc_emit_int(&t->b, 0);
    esc_ins *made = jvm_emit_new(t, likely, length);
    if (length)
        emit_copy(t, likely->component->is_primitive ? likely : t->vm->objects, source, zero, made, zero, length);
    for (const jvm_class *part = likely; !length && part; part = part->super)
        for (const jvm_field *field = part->fields; field < part->fields + part->file->fields.count; field++)
            if (!jvm_is_static(field->member)) jvm_emit_put(t, made, field, jvm_emit_get(t, source, field));
    jvm_emit_fence(t); /* C2's clone ends with one */
    jvm_join(t, join, made, other);
    return jvm_join(t, join, jvm_emit_helper(t, &clone_helper, &source), join);
}

esc_ins *jvm_emit_array_clone(jvm_translator *t, jvm_class *declared, esc_ins *array) {
    jvm_emit_null_check(t, array);
    return emit_clone(t, declared, array);
}

static esc_ins *write_clone(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    (void)method;
    jvm_class *likely = jvm_likely_class(args[0]);
    bool can_be = likely && !(likely->file->flags & JVM_ABSTRACT) &&
                  jvm_is_subtype(likely, jvm_require(t->vm, "java/lang/Cloneable"));
    return can_be ? emit_clone(t, likely, args[0]) : jvm_emit_helper(t, &clone_helper, args);
}

/* The JDK's way for large arrays is to skip the zeroing, which nothing can tell. */
static esc_ins *write_uninitialised(jvm_translator *t, const jvm_method *method, esc_ins **args) {
    esc_block *join = jvm_join_new(t, jvm_any(t));
    esc_block *other = jvm_emit_if(t, jvm_op(t, ESC_OP_EQ, args[1], jvm_emit_mirror(t, t->vm->bytes->component)));
    (void)method;
    jvm_join(t, join, jvm_emit_new(t, t->vm->bytes, args[2]), other);
    return jvm_join(t, join, jvm_emit_library_call(t, "java/lang/reflect/Array", "newArray", NULL, args + 1), join);
}

const jvm_body jvm_arrays[] = {
    {"java/lang/String", "equals", .traits = JVM_IS_CALLED, .writer = write_equal_strings},
    /* The first name is JDK 21's, for the same code. */
    {"jdk/internal/util/ArraysSupport", "signedHashCode unsignedHashCode", .writer = write_hash},
    {"java/lang/System", "arraycopy", .writer = write_copy},
    {"java/lang/Object", "clone", .writer = write_clone},
    {"jdk/internal/misc/Unsafe", "allocateUninitializedArray", .writer = write_uninitialised},
    {"java/lang/reflect/Array", "newArray", new_array, JVM_THROWS},
    {"java/lang/reflect/Array", "getLength", array_length, JVM_THROWS},
    {0},
};
