#include "vm/front/jvm/emit.h"

#include "vm/front/jvm/host.h"

#include <inttypes.h>
#include <string.h>

/* Messages are a trap's: %d is a number, and %c a class. */
static const struct {
    const char *class_name, *message;
} faults[] = {
    [JVM_BAD_INDEX] = {"java/lang/ArrayIndexOutOfBoundsException", "Index %d out of bounds for length %d"},
    [JVM_BAD_LENGTH] = {"java/lang/NegativeArraySizeException", "%d"},
    [JVM_BAD_DIVISOR] = {"java/lang/ArithmeticException", "/ by zero"},
    [JVM_BAD_STORE] = {"java/lang/ArrayStoreException", "%c"},
    [JVM_BAD_CAST] = {"java/lang/ClassCastException"},
    [JVM_BAD_NULL] = {"java/lang/NullPointerException"},
};

/* ---- Helpers that run ---- */

static const char *home_of(esc_arena *arena, const jvm_class *class) {
    return class->module ? esc_arena_format(arena, "module %s of loader 'bootstrap'", class->module)
                         : "unnamed module of loader 'app'";
}

/* In HotSpot's words, since a program can read them. */
static void describe_cast(const jvm_class *from, const jvm_class *to, esc_error *text) {
    esc_arena scratch = {0};
    const char *first = home_of(&scratch, from), *second = home_of(&scratch, to);
    esc_error_append(text, "class %s cannot be cast to class %s (", from->title, to->title);
    if (strcmp(first, second) == 0)
        esc_error_append(text, "%s and %s are in %s)", from->title, to->title, first);
    else
        esc_error_append(text, "%s is in %s; %s is in %s)", from->title, first, to->title, second);
    esc_arena_release(&scratch);
}

static esc_word make_fault(jvm_call *c) {
    jvm_fault fault = (jvm_fault)c->args[0].i;
    esc_type *const *classes = c->vm->program->classes;
    const esc_word *operand = c->args + 1;
    esc_error text = {""};
    c->vm->has_thrown_null |= fault == JVM_BAD_NULL;
    if (fault == JVM_BAD_CAST) describe_cast(classes[operand[0].i]->origin, (jvm_class *)operand[1].ref, &text);
    for (const char *at = faults[fault].message; at && *at; at++) {
        if (*at != '%')
            esc_error_append(&text, "%c", *at);
        else if (*++at == 'c')
            esc_error_append(&text, "%s", ((jvm_class *)classes[operand++->i]->origin)->title);
        else
            esc_error_append(&text, "%" PRId64, operand++->i);
    }
    return jvm_ref(jvm_new_exception(c, faults[fault].class_name, *text.message ? text.message : NULL));
}

static esc_word make_error(jvm_call *c) {
    return jvm_ref(jvm_new_exception(c, (const char *)c->args[0].ref, (const char *)c->args[1].ref));
}

static esc_word refuse(jvm_call *c) { jvm_unsupported(c->vm, "%s", (const char *)c->args[0].ref); }

static esc_word initialise(jvm_call *c) {
    jvm_initialise(c, (jvm_class *)c->args[0].ref);
    return jvm_int(0);
}

/* We never run a finalizer, but the JVM's note of one counts. */
static esc_word note_finalizer(jvm_call *c) {
    jvm_new(c, jvm_require(c->vm, "java/lang/ref/Finalizer"), 0);
    return jvm_int(0);
}

#define HELPER(name, native, type)                                                                                     \
    { "java/lang/Class", name, native, .descriptor = (type) }
static const jvm_body fault_helper = HELPER("(failed check)", make_fault, "(IJJ)Ljava/lang/Object;"),
                      error_helper = HELPER("(failed linking)", make_error, "(JJ)Ljava/lang/Object;"),
                      refusal_helper = HELPER("(unsupported)", refuse, "(J)V"),
                      initialiser_helper = HELPER("(initialisation)", initialise, "(J)V"),
                      finalizer_helper = HELPER("(finalizer)", note_finalizer, "()V"),
                      uncaught_helper = HELPER("(uncaught exception)", jvm_report_uncaught, "(Ljava/lang/Object;)V");

/* ---- Values and paths ---- */

static esc_ins *address(jvm_translator *t, const void *pointer) { return esc_emit_int(&t->b, (intptr_t)pointer); }

esc_ins *jvm_emit_select(jvm_translator *t, esc_ins *condition, esc_ins *if_true, esc_ins *if_false) {
    return ESC_EMIT(&t->b, ESC_OP_SELECT, if_true->type, condition, if_true, if_false);
}

esc_ins *jvm_emit_zero(jvm_translator *t, const char *type) {
    if (*type == 'V') return NULL;
    return esc_emit_zero(&t->b, jvm_is_reference(type) ? jvm_any(t) : jvm_word_type(t->vm, type));
}

esc_ins *jvm_emit_is_null(jvm_translator *t, esc_ins *reference) {
    return jvm_op(t, ESC_OP_EQ, reference, jvm_emit_zero(t, "L"));
}

esc_block *jvm_emit_if(jvm_translator *t, esc_ins *condition) {
    esc_block *from = t->b.block, *taken = esc_block_new(t->b.ir), *other = esc_block_new(t->b.ir);
    esc_emit_branch(&t->b, condition, taken, other);
    ESC_EACH_EDGE (edge, from) edge->count = ESC_NEW(&t->b.ir->arena, uint64_t, 1);
    t->b.block = taken;
    return other;
}

esc_block *jvm_join_new(jvm_translator *t, esc_type *type) {
    esc_block *join = esc_block_new(t->b.ir);
    if (type) esc_block_add_param(t->b.ir, join, type);
    return join;
}

esc_ins *jvm_join(jvm_translator *t, esc_block *join, esc_ins *value, esc_block *next) {
    esc_edge *edge = esc_emit_jump(&t->b, join);
    if (join->params.count) ESC_PUSH(&t->b.ir->arena, edge->args, value);
    t->b.block = next;
    return join->params.count ? join->params.at[0] : NULL;
}

static void end_path(jvm_translator *t, esc_op op, uint32_t count, esc_ins **args) {
    esc_emit(&t->b, op, NULL, count, args);
    t->b.block = esc_block_new(t->b.ir);
}

static void leave(jvm_translator *t, esc_ins *value, esc_ins *exception) {
    esc_ins *words[] = {value ? value : exception, exception};
    end_path(t, ESC_OP_RETURN, (value != NULL) + (exception != NULL), words);
}

void jvm_emit_return(jvm_translator *t, esc_ins *value) {
    leave(t, value, t->variant->throws ? jvm_emit_zero(t, "L") : NULL);
}

/* ---- Exceptions ---- */

static bool may_be_caught(const jvm_translator *t) { return t->variant->throws || t->has_handler; }

void jvm_emit_throw(jvm_translator *t, esc_ins *exception) {
    if (t->has_handler) jvm_emit_handlers(t, exception);
    if (t->variant->throws) {
        if (t->rethrower) exception = jvm_emit_helper(t, t->rethrower, (esc_ins *[]){exception, address(t, t->method)});
        leave(t, jvm_emit_zero(t, t->method->result), exception);
        return;
    }
    jvm_emit_helper(t, &uncaught_helper, &exception);
    end_path(t, ESC_OP_UNREACHABLE, 0, NULL);
}

void jvm_emit_error(jvm_translator *t, const char *class_name, const char *message) {
    jvm_emit_throw(t, jvm_emit_helper(t, &error_helper, (esc_ins *[]){address(t, class_name), address(t, message)}));
}

void jvm_emit_missing_class(jvm_translator *t) { jvm_emit_error(t, "java/lang/NoClassDefFoundError", t->vm->missing); }

void jvm_emit_unsupported(jvm_translator *t, const char *what) {
    jvm_emit_helper(t, &refusal_helper, (esc_ins *[]){address(t, what)});
    end_path(t, ESC_OP_UNREACHABLE, 0, NULL);
}

static void throw_unless(jvm_translator *t, esc_ins *condition, jvm_fault fault, esc_ins *a, esc_ins *b) {
    esc_block *failed = jvm_emit_if(t, condition), *passed = t->b.block;
    t->b.block = failed;
    esc_ins *zero = esc_emit_int(&t->b, 0), *args[] = {esc_emit_int(&t->b, fault), a ? a : zero, b ? b : zero};
    jvm_emit_throw(t, jvm_emit_helper(t, &fault_helper, args));
    t->b.block = passed;
}

static void trap_unless(jvm_translator *t, esc_ins *condition, jvm_fault fault, const char *message, esc_ins *a,
                        esc_ins *b) {
    const char *class_name = strrchr(faults[fault].class_name, '/') + 1;
    esc_emit(&t->b, ESC_OP_CHECK, NULL, 1 + (a != NULL) + (b != NULL), (esc_ins *[]){condition, a, b})->message =
        esc_arena_format(&t->b.ir->arena, "java.lang.%s: %s", class_name, message);
}

void jvm_emit_check(jvm_translator *t, esc_ins *condition, jvm_fault fault, esc_ins *a, esc_ins *b) {
    if (condition->op == ESC_OP_CONST && condition->imm.i) return;
    if (may_be_caught(t))
        throw_unless(t, condition, fault, a, b);
    else
        trap_unless(t, condition, fault, faults[fault].message, a, b);
}

void jvm_emit_null_check(jvm_translator *t, esc_ins *reference) {
    if (reference == t->self || reference->op == ESC_OP_NEW || reference->op == ESC_OP_INSTANCE) return;
    if (may_be_caught(t))
        throw_unless(t, jvm_op(t, ESC_OP_NOT, jvm_emit_is_null(t, reference), NULL), JVM_BAD_NULL, NULL, NULL);
    else
        ESC_EMIT(&t->b, ESC_OP_CHECK_NULL, NULL, reference)->message = "java.lang.NullPointerException";
}

/* ---- Constants and classes ---- */

static esc_ins *immortal(jvm_translator *t, const jvm_class *class, esc_object *object) {
    esc_ins *constant = esc_emit(&t->b, ESC_OP_INSTANCE, class->type, 0, NULL);
    constant->imm.ref = object;
    return constant;
}

static esc_ins *instance(jvm_translator *t, esc_type *record) {
    return esc_emit(&t->b, ESC_OP_INSTANCE, record, 0, NULL);
}

esc_ins *jvm_emit_peek(jvm_translator *t, const void *at, esc_ins *offset, const esc_leaf *leaf) {
    return esc_emit_load(&t->b, instance(t, t->vm->roots), offset, (intptr_t)at - (intptr_t)jvm_base(t->vm), leaf);
}

static esc_ins *is_set(jvm_translator *t, const jvm_flag *flag) {
    return jvm_emit_peek(t, &flag->is_set, NULL, &flag->leaf);
}

esc_ins *jvm_emit_string(jvm_translator *t, const char *text) {
    const jvm_interned *known = jvm_literal(t->vm, text);
    if (known->immortal) return immortal(t, t->vm->string, known->immortal);
    return jvm_emit_peek(t, jvm_base(t->vm) + known->root, NULL, &t->vm->root_leaf);
}

esc_ins *jvm_emit_mirror(jvm_translator *t, jvm_class *class) {
    return immortal(t, t->vm->class, jvm_mirror(t->vm, class));
}

esc_ins *jvm_emit_class_id(jvm_translator *t, esc_ins *reference) {
    return ESC_EMIT(&t->b, ESC_OP_CLASS_ID, t->vm->program->scalars[ESC_I64], reference);
}

static esc_ins *passes(jvm_translator *t, esc_ins *id, jvm_class *class, bool null_passes) {
    esc_ins *test = ESC_EMIT(&t->b, ESC_OP_IMPLEMENTS, t->vm->program->scalars[ESC_BOOL], id);
    test->interface = jvm_test(t->vm, class, null_passes);
    return test;
}

esc_ins *jvm_emit_has_class(jvm_translator *t, esc_ins *reference, jvm_class *class) {
    return jvm_op_int(t, ESC_OP_EQ, jvm_emit_class_id(t, reference), jvm_number(t->vm, class)->shape.id);
}

esc_ins *jvm_emit_is_instance(jvm_translator *t, esc_ins *reference, jvm_class *class) {
    bool is_final = !jvm_is_interface(class) && !class->type->is_extended;
    return is_final ? jvm_emit_has_class(t, reference, class)
                    : passes(t, jvm_emit_class_id(t, reference), class, false);
}

void jvm_emit_cast(jvm_translator *t, esc_ins *reference, jvm_class *class) {
    const jvm_class *declared = reference->type->origin;
    if (class == t->vm->object || esc_ins_is_null(reference) || (declared && jvm_is_subtype(declared, class))) return;
    esc_ins *id = jvm_emit_class_id(t, reference), *fits = passes(t, id, class, true);
    if (may_be_caught(t))
        throw_unless(t, fits, JVM_BAD_CAST, id, address(t, class));
    else
        trap_unless(t, fits, JVM_BAD_CAST, esc_arena_format(&t->vm->scratch, "%%c cannot be cast to %s", class->title),
                    id, NULL);
}

/* A variable has no declared class, so its GET notes that of the value which it was last given. */
jvm_class *jvm_likely_class(const esc_ins *value) {
    const esc_type *type = value->op == ESC_OP_GET ? value->interface : value->type;
    return type ? type->origin : NULL;
}

static void emit_initialisation(jvm_translator *t, jvm_class *class) {
    if (class->has_started.is_set) return;
    esc_block *join = jvm_join_new(t, NULL);
    jvm_join(t, join, NULL, jvm_emit_if(t, is_set(t, &class->has_started)));
    jvm_emit_helper(t, &initialiser_helper, (esc_ins *[]){address(t, class)});
    jvm_join(t, join, NULL, join);
}

/* ---- Objects and arrays ---- */

/* HotSpot ignores one that only returns. */
static bool has_finalizer(esc_jvm *vm, const jvm_class *class) {
    return jvm_resolve_method(vm, class, "finalize", "()V")->member->code_bytes > 1;
}

/* Why C2 never removes an object of the class, or NULL. */
static const char *why_always_on_heap(esc_jvm *vm, const jvm_class *class) {
    for (const jvm_class *super = class; super; super = super->super) {
        if (strcmp(super->name, "java/lang/ref/Reference") == 0) return "a Reference, which the collector has to see";
        if (strcmp(super->name, "java/lang/Thread") == 0) return "a Thread, which the JVM has to see";
    }
    return has_finalizer(vm, class) ? "registered for its finalize method" : NULL;
}

esc_ins *jvm_emit_new(jvm_translator *t, jvm_class *class, esc_ins *length) {
    if (length)
        jvm_emit_check(t, jvm_op_int(t, ESC_OP_BELOW, length, INT32_MAX + INT64_C(1)), JVM_BAD_LENGTH, length, NULL);
    else
        emit_initialisation(t, class);
    esc_ins *object = esc_emit(&t->b, ESC_OP_NEW, jvm_number(t->vm, class), length != NULL, &length);
    object->site = esc_site_new(t->vm->program, class->type, t->b.pos);
    if (length) object->site->length = length->op == ESC_OP_CONST ? length->imm.i : -1;
    const char *why = length ? NULL : why_always_on_heap(t->vm, class);
    if (why) ESC_EMIT(&t->b, ESC_OP_OPAQUE, object->type, object)->message = why;
    if (why && has_finalizer(t->vm, class)) jvm_emit_helper(t, &finalizer_helper, NULL);
    return object;
}

typedef struct {
    esc_ins *base, *offset;
    int64_t displacement;
    const esc_leaf *leaf;
} place;

static place place_of(jvm_translator *t, esc_ins *object, const jvm_field *field) {
    esc_jvm *vm = t->vm;
    if (field->root)
        return (place){instance(t, vm->roots), esc_emit_load(&t->b, object, NULL, 0, vm->mirror_roots),
                       (int64_t)(field->root - 1) * vm->roots->shape.element_bytes, &vm->root_leaf};
    if (jvm_is_static(field->member)) {
        emit_initialisation(t, field->owner);
        object = instance(t, jvm_statics(vm, field->owner));
    }
    return (place){object, .leaf = field->leaf};
}

static esc_ins *load(jvm_translator *t, place at, const char *type) {
    esc_ins *value = esc_emit_load(&t->b, at.base, at.offset, at.displacement, at.leaf);
    value->type = jvm_word_type(t->vm, type);
    return value;
}

/* An object that becomes scalars keeps what is stored as it is, so it has to be narrow already. */
static void store(jvm_translator *t, place at, esc_ins *value) {
    if (at.leaf->type->storage < ESC_I32) value = esc_emit_narrow(&t->b, value, at.leaf->type);
    esc_emit_store(&t->b, at.base, at.offset, at.displacement, at.leaf, value);
}

/* Threads take turns, so it matters only to a model that moves loads up to a merge. */
void jvm_emit_fence(jvm_translator *t) {
    if (t->vm->program->model.scalars.merges == ESC_MERGE_READ_ONLY) esc_emit(&t->b, ESC_OP_FENCE, NULL, 0, NULL);
}

esc_ins *jvm_emit_get(jvm_translator *t, esc_ins *object, const jvm_field *field) {
    place at = place_of(t, object, field);
    if (field->leaf->is_volatile) jvm_emit_fence(t);
    const jvm_body *filler = jvm_late_static(field);
    if (filler) {
        esc_block *join = jvm_join_new(t, NULL),
                  *is_there = jvm_emit_if(t, jvm_emit_is_null(t, load(t, at, "Ljava/lang/Object;")));
        if (filler->native)
            jvm_emit_helper(t, filler, NULL);
        else
            jvm_emit_unsupported(t, esc_arena_format(t->vm->arena, "%s.%s", field->owner->title, field->member->name));
        jvm_join(t, join, NULL, is_there);
        jvm_join(t, join, NULL, join);
    }
    return load(t, at, field->member->descriptor);
}

void jvm_emit_put(jvm_translator *t, esc_ins *object, const jvm_field *field, esc_ins *value) {
    store(t, place_of(t, object, field), value);
    if (field->leaf->is_volatile) jvm_emit_fence(t);
}

esc_ins *jvm_emit_length(jvm_translator *t, esc_ins *array) {
    return ESC_EMIT(&t->b, ESC_OP_LENGTH, t->vm->program->scalars[ESC_I64], array);
}

static place element_at(jvm_translator *t, const jvm_class *like, esc_ins *array, esc_ins *index) {
    jvm_emit_null_check(t, array);
    esc_ins *length = jvm_emit_length(t, array);
    jvm_emit_check(t, jvm_op(t, ESC_OP_BELOW, index, length), JVM_BAD_INDEX, index, length);
    const esc_type *type = like->type;
    return (place){array, jvm_op_int(t, ESC_OP_MUL, index, type->shape.element_bytes), type->shape.bytes,
                   type->leaves.at};
}

esc_ins *jvm_emit_load_element(jvm_translator *t, const jvm_class *like, esc_ins *array, esc_ins *index) {
    const jvm_class *declared = array->type->origin;
    if (like == t->vm->objects && declared && declared->component && !declared->component->is_primitive)
        like = declared;
    return load(t, element_at(t, like, array, index), like->component->descriptor);
}

/* Arrays are covariant, so it is the array's own class that says what it takes. */
static void check_store(jvm_translator *t, esc_ins *array, esc_ins *value) {
    esc_jvm *vm = t->vm;
    const jvm_class *declared = array->type->origin, *given = value->type->origin;
    jvm_class *component = declared ? declared->component : NULL;
    if (component && array->op != ESC_OP_NEW && (jvm_is_interface(component) || component->type->is_extended))
        component = NULL;
    if (esc_ins_is_null(value) || component == vm->object || (component && given && jvm_is_subtype(given, component)))
        return;
    esc_ins *id = jvm_emit_class_id(t, value), *fits;
    if (component) {
        fits = passes(t, id, component, true);
    } else {
        esc_ins *row = jvm_op_int(t, ESC_OP_MUL, jvm_emit_class_id(t, array), sizeof *vm->element_tests);
        esc_ins *table = jvm_emit_peek(t, vm->element_tests, row, &vm->table_leaf);
        fits = jvm_emit_peek(t, jvm_base(vm), jvm_op(t, ESC_OP_ADD, table, id), &vm->byte_leaf);
    }
    jvm_emit_check(t, fits, JVM_BAD_STORE, id, NULL);
}

void jvm_emit_store_element(jvm_translator *t, const jvm_class *like, esc_ins *array, esc_ins *index, esc_ins *value) {
    place at = element_at(t, like, array, index);
    if (!like->component->is_primitive) check_store(t, array, value);
    store(t, at, value);
}

/* ---- Calls ---- */

/* Where a model compiles handlers that have never run, the way to them is no exit. A result that is a reference would
 * then meet the null of that path, which a real compiler keeps apart. */
static void pass_on(jvm_translator *t, esc_ins *exception) {
    esc_block *from = t->b.block, *thrown = jvm_emit_if(t, jvm_emit_is_null(t, exception)), *returned = t->b.block;
    if (t->vm->program->model.compiles_handlers && (t->has_handler || !jvm_is_reference(t->method->result)))
        ESC_EACH_EDGE (edge, from) *edge = (esc_edge){from, edge->to, .likelihood = edge->to == returned};
    t->b.block = thrown;
    jvm_emit_throw(t, exception);
    t->b.block = returned;
}

static esc_ins *start_call(jvm_translator *t, esc_op op, const jvm_method *method, bool throws, esc_ins **args) {
    esc_type *result = jvm_word_type(t->vm, method->result);
    esc_ins *call = esc_emit(&t->b, op, result || !throws ? result : jvm_any(t), method->params.count, args);
    call->call.profile = ESC_NEW(&t->b.ir->arena, esc_call_profile, 1);
    if (!throws) return call;
    esc_ins *exception = result ? esc_emit(&t->b, ESC_OP_RESULT, jvm_any(t), 0, NULL) : call;
    exception->result_index = result != NULL;
    pass_on(t, exception);
    return call;
}

esc_ins *jvm_emit_call(jvm_translator *t, jvm_method *method, esc_ins **args) {
    const jvm_body *body = jvm_bind(t->vm, method)->body;
    if (body && body->writer && !(body->traits & JVM_IS_CALLED)) return body->writer(t, method, args);
    bool throws = may_be_caught(t) && !(body && !(body->traits & JVM_THROWS));
    esc_ins *call = start_call(t, ESC_OP_CALL, method, throws, args);
    call->callee = &jvm_variant(t->vm, method, throws)->function;
    return *method->result == 'V' ? NULL : call;
}

esc_ins *jvm_emit_helper(jvm_translator *t, const jvm_body *helper, esc_ins **args) {
    return jvm_emit_call(t, jvm_helper(t->vm, helper), args);
}

esc_ins *jvm_emit_static_call(jvm_translator *t, jvm_method *method, esc_ins **args) {
    emit_initialisation(t, method->owner);
    return jvm_emit_call(t, method, args);
}

esc_ins *jvm_emit_library_call(jvm_translator *t, const char *class_name, const char *name, const char *descriptor,
                               esc_ins **args) {
    return jvm_emit_static_call(t, jvm_require_method(t->vm, class_name, name, descriptor), args);
}

static esc_ins *dispatch(jvm_translator *t, jvm_method *method, esc_ins **args) {
    esc_ins *call = start_call(t, ESC_OP_CALL_VIRTUAL, method, may_be_caught(t), args);
    call->selector = jvm_selector(t->vm, method, may_be_caught(t));
    return *method->result == 'V' ? NULL : call;
}

esc_ins *jvm_emit_virtual_call(jvm_translator *t, const jvm_class *named, jvm_method *method, esc_ins **args) {
    jvm_emit_null_check(t, args[0]);
    uint16_t flags = method->member->flags;
    if (flags & (JVM_PRIVATE | JVM_FINAL) || named->file->flags & JVM_FINAL) return jvm_emit_call(t, method, args);
    if (flags & JVM_ABSTRACT || jvm_is_interface(method->owner) || method->is_overridden.is_set ||
        !t->vm->program->model.guessing.from_hierarchy)
        return dispatch(t, method, args);

    /* Class hierarchy analysis: the call is direct for as long as nothing overrides the method. */
    esc_block *join = jvm_join_new(t, jvm_word_type(t->vm, method->result));
    esc_block *is_alone = jvm_emit_if(t, is_set(t, &method->is_overridden));
    jvm_join(t, join, dispatch(t, method, args), is_alone);
    return jvm_join(t, join, jvm_emit_call(t, method, args), join);
}

void jvm_emit_method(esc_jvm *vm, jvm_function *variant, esc_ir *ir) {
    jvm_method *method = variant->method;
    esc_function *function = &variant->function;
    jvm_translator translator = {vm, variant, method, {ir, esc_block_new(ir)}}, *t = &translator;
    t->b.pos = esc_pos_new(vm->program, function, 0, NULL);
    esc_ins **args = ESC_NEW(&vm->scratch, esc_ins *, function->param_words);
    for (uint32_t i = 0; i < function->param_words; i++)
        args[i] = esc_block_add_param(ir, t->b.block, function->params.at[i]);
    if (!jvm_is_static(method->member)) t->self = args[0];

    if (method->body && method->body->writer)
        jvm_emit_return(t, method->body->writer(t, method, args));
    else if (method->body || method->member->flags & JVM_NATIVE)
        jvm_emit_unsupported(t, method->title);
    else if (method->member->code)
        jvm_emit_bytecode(t, args);
    else
        jvm_emit_error(t, "java/lang/AbstractMethodError", method->title);
}
