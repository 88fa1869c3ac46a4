#include "vm/front/jvm/host.h"

#include "vm/run/slow_paths.h"

#include <assert.h>
#include <string.h>

enum { MAX_HELD = 6, MESSAGE_BYTES = 1024 };
/* What so many operations call is no longer filling a cache. The figure is our choice. */
enum { MOST_SELDOM_OPERATIONS = 16 };

void jvm_fail(esc_jvm *vm, esc_status status, const char *format, ...) {
    esc_error *err = vm->runtime->thread.err;
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message / 2, format, args);
    va_end(args);
    vm->status = status;
    esc_runtime_unwind(vm->runtime, vm->top, NULL);
}

void jvm_unsupported(esc_jvm *vm, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vm->unsupported = esc_arena_vformat(vm->arena, format, args);
    va_end(args);
    jvm_fail(vm, ESC_E_TRAP, "%s is unsupported", vm->unsupported);
}

/* ---- Entering a native ---- */

static uint64_t finish(const jvm_call *c, esc_word result) {
    if (!c->variant->throws) return result.u;
    c->vm->runtime->thread.words[1].ref = c->thrown;
    return *c->method->result == 'V' ? jvm_ref(c->thrown).u : result.u;
}

static uint64_t enter_leaf(char *frame, esc_function *function, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    jvm_function *variant = (jvm_function *)function;
    esc_word *words = function->tier.runtime->thread.words;
    words[0].u = a, words[1].u = b, words[2].u = c, words[3].u = d;
    jvm_call call = {variant->method->owner->vm, variant, variant->method, words, frame};
    return finish(&call, variant->method->body->native(&call));
}

static void insist_on_seldom(esc_jvm *vm, jvm_method *method) {
    uint64_t operation = vm->runtime->tiers.operations;
    if (vm->initialising || method->last_operation == operation) return;
    method->last_operation = operation;
    if (++method->operation_count > MOST_SELDOM_OPERATIONS) jvm_unsupported(vm, "%s in many operations", method->title);
}

static uint64_t enter(char *frame, esc_function *function, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    jvm_function *variant = (jvm_function *)function;
    const jvm_method *method = variant->method;
    esc_jvm *vm = method->owner->vm;
    esc_word *words = vm->runtime->thread.words, *args = (esc_word *)frame;
    words[0].u = a, words[1].u = b, words[2].u = c, words[3].u = d;
    memcpy(args, words, function->param_words * sizeof *args);
    memset(args + function->param_words, 0, MAX_HELD * sizeof *args);
    jvm_call call = {vm, variant, method, args, esc_frame_enter_safepoint(frame, &variant->safepoint)};
    vm->top = call.top;
    const jvm_class *caller = method->body->traits & JVM_FOR_THE_JDK ? jvm_caller(&call, 1) : vm->object;
    if (!caller || !caller->module) jvm_unsupported(vm, "%s", method->title);
    if (method->body->traits & JVM_SELDOM) insist_on_seldom(vm, variant->method);
    return finish(&call, method->body->native(&call));
}

void jvm_make_native(esc_jvm *vm, jvm_function *variant) {
    esc_function *function = &variant->function;
    uint32_t count = 0, words = function->param_words + MAX_HELD, *offsets = ESC_NEW(vm->arena, uint32_t, words);
    for (uint32_t i = 0; i < words; i++)
        if (i >= function->param_words || jvm_is_reference(variant->method->params.at[i]))
            offsets[count++] = i * (uint32_t)sizeof(esc_word);
    variant->safepoint = (esc_safepoint){esc_pos_new(vm->program, function, 0, NULL),
                                         (words + 1) * (uint32_t)sizeof(esc_word), count, offsets};
    function->traits.may_collect = !(variant->method->body->traits & JVM_IS_LEAF);
    esc_function_enter_by(function, function->traits.may_collect ? enter : enter_leaf);
}

esc_word jvm_give_datum(jvm_call *c) { return jvm_int(c->method->body->datum); }

esc_object **jvm_hold(jvm_call *c, esc_object *object) {
    assert(c->held < MAX_HELD);
    esc_object **root = &c->args[c->variant->function.param_words + c->held++].ref;
    *root = object;
    return root;
}

/* ---- Memory. Unsafe reads at any alignment. ---- */

#define READ(type) (*(const type *)memcpy(&(type){0}, address, sizeof(type)))

esc_word jvm_read(const esc_jvm *vm, const char *address, char type) {
    switch (type) {
    case 'Z': return jvm_int(*address != 0);
    case 'B': return jvm_int(READ(int8_t));
    case 'C': return jvm_int(READ(uint16_t));
    case 'S': return jvm_int(READ(int16_t));
    case 'I': return jvm_int(READ(int32_t));
    case 'F': return (esc_word){.f = READ(float)};
    case 'J':
    case 'D': return jvm_int(READ(int64_t));
    default: return jvm_ref(esc_mutator_load(vm->program->mutator, address));
    }
}

void jvm_write(esc_jvm *vm, char *address, char type, esc_word value) {
    switch (type) {
    case 'Z':
    case 'B': memcpy(address, &value, sizeof(int8_t)); break;
    case 'C':
    case 'S': memcpy(address, &value, sizeof(int16_t)); break;
    case 'I': memcpy(address, &value, sizeof(int32_t)); break;
    case 'F': memcpy(address, &(float){(float)value.f}, sizeof(float)); break;
    case 'J':
    case 'D': memcpy(address, &value, sizeof value); break;
    default: esc_mutator_store(vm->program->mutator, address, value.ref);
    }
}

const jvm_field *jvm_require_field(esc_jvm *vm, const jvm_class *class, const char *name) {
    const jvm_field *field = jvm_find_field(class, name, NULL);
    if (!field) jvm_unsupported(vm, "a JDK without the field %s.%s", class->title, name);
    return field;
}

char *jvm_field_address(esc_jvm *vm, esc_object *object, const jvm_field *field) {
    if (jvm_is_static(field->member)) object = jvm_statics(vm, field->owner)->state.instance;
    if (!field->root) return (char *)object + field->leaf->offset;
    return jvm_base(vm) + jvm_read(vm, (char *)object + vm->mirror_roots->offset, 'I').i +
           (size_t)(field->root - 1) * vm->roots->shape.element_bytes;
}

esc_word jvm_get_field(esc_jvm *vm, esc_object *object, const jvm_field *field) {
    return jvm_read(vm, jvm_field_address(vm, object, field), *field->member->descriptor);
}

void jvm_set_field(esc_jvm *vm, esc_object *object, const jvm_field *field, esc_word value) {
    jvm_write(vm, jvm_field_address(vm, object, field), *field->member->descriptor, value);
}

esc_word jvm_get(esc_jvm *vm, esc_object *object, const char *name) {
    return jvm_get_field(vm, object, jvm_require_field(vm, jvm_class_of(vm, object), name));
}

void jvm_set(esc_jvm *vm, esc_object *object, const char *name, esc_word value) {
    jvm_set_field(vm, object, jvm_require_field(vm, jvm_class_of(vm, object), name), value);
}

void jvm_set_if_there(esc_jvm *vm, esc_object *object, const char *name, esc_word value) {
    const jvm_field *field = jvm_find_field(jvm_class_of(vm, object), name, NULL);
    if (field) jvm_set_field(vm, object, field, value);
}

/* ---- Classes, objects and calls ---- */

static void set_constants(esc_jvm *vm, const jvm_class *class) {
    for (const jvm_field *field = class->fields; field < class->fields + class->file->fields.count; field++) {
        const jvm_constant *value = field->member->value;
        if (!value || !jvm_is_static(field->member)) continue;
        char type = *field->member->descriptor;
        if (value->tag == JVM_STRING && type == 'L')
            jvm_set_field(vm, NULL, field, jvm_ref(jvm_literal_now(vm, value->text)));
        else if (!jvm_is_reference(&type))
            jvm_set_field(vm, NULL, field, jvm_read(vm, (const char *)&value->bits, type));
    }
}

static bool has_default_method(const jvm_class *interface) {
    for (uint32_t i = 0; i < interface->file->methods.count; i++)
        if (!(interface->file->methods.at[i].flags & (JVM_ABSTRACT | JVM_STATIC))) return true;
    return false;
}

static void initialise_interfaces(jvm_call *c, const jvm_class *class) {
    for (uint32_t i = 0; i < class->interfaces.count; i++) {
        initialise_interfaces(c, class->interfaces.at[i]);
        if (has_default_method(class->interfaces.at[i])) jvm_initialise(c, class->interfaces.at[i]);
    }
}

/* Section 5.5 of the specification, for one thread: a class whose initialisation has started counts as initialised. */
void jvm_initialise(jvm_call *c, jvm_class *class) {
    esc_jvm *vm = c->vm;
    if (class->has_started.is_set || class->is_primitive) return;
    jvm_start_class(vm, class);
    if (class->component) return;
    vm->initialising++;
    set_constants(vm, class);
    if (class->super && !jvm_is_interface(class)) {
        jvm_initialise(c, class->super);
        initialise_interfaces(c, class);
    }
    jvm_method *initialiser = jvm_own_method(class, "<clinit>", "()V");
    if (initialiser) {
        bool throws = c->variant->throws;
        esc_word result = jvm_enter(c, &jvm_variant(vm, initialiser, throws)->function, NULL);
        if (throws && result.ref) jvm_unsupported(vm, "catching a failure in the initialiser of %s", class->title);
    }
    if (class->module) jvm_finish_class(c, class);
    for (const jvm_field *field = class->fields; field < class->fields + class->file->fields.count; field++) {
        if (!jvm_is_static(field->member) || !(field->member->flags & JVM_FINAL)) continue;
        jvm_statics(vm, class);
        field->leaf->is_final = true;
    }
    vm->initialising--;
}

static esc_site *site_for(jvm_call *c, esc_type *type) {
    jvm_function *variant = c->variant;
    for (uint32_t i = 0; i < variant->sites.count; i++)
        if (variant->sites.at[i]->type == type) return variant->sites.at[i];
    /* A copy has a reason of its own, where an original would be taken for interpreted code. */
    const esc_pos *pos = variant->safepoint.pos;
    esc_site *site = esc_site_copy(c->vm->program, esc_site_new(c->vm->program, type, pos), pos);
    site->reason = ESC_WHY_KIND;
    site->length = type->kind == ESC_T_ARRAY ? -1 : 0;
    ESC_PUSH(c->vm->arena, variant->sites, site);
    return site;
}

esc_object *jvm_new(jvm_call *c, jvm_class *class, uint32_t length) {
    jvm_initialise(c, class);
    return esc_runtime_allocate(c->vm->runtime, c->top, site_for(c, jvm_number(c->vm, class)), length);
}

esc_object *jvm_new_string(jvm_call *c, const char *text) {
    int coder;
    esc_object **value = jvm_hold(c, jvm_new(c, c->vm->bytes, jvm_encode(text, NULL, &coder)));
    jvm_encode(text, (uint8_t *)jvm_element(c->vm, *value, 0), &coder);
    esc_object *string = jvm_new(c, c->vm->string, 0);
    jvm_set_field(c->vm, string, c->vm->string_value, jvm_ref(*value));
    jvm_set_field(c->vm, string, c->vm->string_coder, jvm_int(coder));
    c->held--;
    return string;
}

esc_object *jvm_new_bytes(jvm_call *c, jvm_bytes bytes) {
    if (!bytes.at) return NULL;
    esc_object *array = jvm_new(c, c->vm->bytes, (uint32_t)bytes.count);
    memcpy(jvm_element(c->vm, array, 0), bytes.at, bytes.count);
    return array;
}

esc_object *jvm_named_object(jvm_call *c, const char *class_name, const char *name) {
    esc_jvm *vm = c->vm;
    char key[MESSAGE_BYTES];
    if (snprintf(key, sizeof key, "%s %s", class_name, name) >= (int)sizeof key)
        jvm_unsupported(vm, "%s with so long a name", c->method->title);
    uint32_t *root = jvm_names_find(&vm->named_roots, key);
    if (!root) {
        root = esc_arena_copy(vm->arena, &(uint32_t){jvm_add_roots(vm, 1)}, sizeof *root);
        jvm_write(vm, jvm_base(vm) + *root, 'L', jvm_ref(jvm_new(c, jvm_require(vm, class_name), 0)));
        jvm_names_set(&vm->named_roots, vm->arena, esc_arena_format(vm->arena, "%s", key), root);
    }
    return jvm_read(vm, jvm_base(vm) + *root, 'L').ref;
}

esc_word jvm_enter(jvm_call *c, esc_function *function, const esc_word *args) {
    esc_word *w = c->vm->runtime->thread.words;
    for (uint32_t i = 0; args && i < function->param_words; i++) w[i] = args[i];
    esc_word result = {.u = function->entry(c->top, function, w[0].u, w[1].u, w[2].u, w[3].u)};
    c->vm->top = c->top;
    return result;
}

esc_word jvm_invoke(jvm_call *c, jvm_method *method, const esc_word *args) {
    return jvm_enter(c, &jvm_variant(c->vm, method, false)->function, args);
}

esc_word jvm_invoke_static(jvm_call *c, const char *class_name, const char *name, const char *descriptor) {
    jvm_method *method = jvm_require_method(c->vm, class_name, name, descriptor);
    jvm_initialise(c, method->owner);
    return jvm_invoke(c, method, NULL);
}

esc_object *jvm_construct_from(jvm_call *c, const char *class_name, const char *descriptor, esc_object *argument) {
    jvm_method *constructor = jvm_require_method(c->vm, class_name, "<init>", descriptor);
    esc_object **given = jvm_hold(c, argument), **object = jvm_hold(c, jvm_new(c, constructor->owner, 0));
    jvm_invoke(c, constructor, (esc_word[]){jvm_ref(*object), jvm_ref(*given)});
    c->held -= 2;
    return *object;
}

esc_object *jvm_construct(jvm_call *c, const char *class_name) {
    return jvm_construct_from(c, class_name, "()V", NULL);
}

/* ---- Exceptions and the stack ---- */

esc_object *jvm_new_exception(jvm_call *c, const char *class_name, const char *message) {
    if (!message) return jvm_construct(c, class_name);
    return jvm_construct_from(c, class_name, "(Ljava/lang/String;)V", jvm_new_string(c, message));
}

static esc_word throw_with(jvm_call *c, const char *class_name, const char *message) {
    if (!c->variant->throws)
        jvm_fail(c->vm, ESC_E_TRAP, "%s%s%s", jvm_dotted(c->vm, class_name), message ? ": " : "",
                 message ? message : "");
    c->thrown = jvm_new_exception(c, class_name, message);
    return jvm_int(0);
}

esc_word jvm_throw(jvm_call *c, const char *class_name, const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    return throw_with(c, class_name, *message ? message : NULL);
}

esc_word jvm_throw_null(jvm_call *c) { return throw_with(c, "java/lang/NullPointerException", NULL); }

const esc_pos *jvm_next_frame(const esc_jvm *vm, jvm_stack *walk) {
    for (;;) {
        for (; !walk->next && walk->top > vm->runtime->thread.frames_start;
             walk->top -= esc_frame_below(walk->top)->frame_bytes)
            walk->next = esc_frame_below(walk->top)->pos;
        const esc_pos *pos = walk->next;
        if (!pos) return NULL;
        walk->next = pos->caller;
        if (!(jvm_method_of(pos->function)->member->marks & JVM_HIDDEN)) return pos;
    }
}

jvm_class *jvm_caller(const jvm_call *c, uint32_t depth) {
    jvm_stack walk = {c->top};
    const esc_pos *pos = jvm_next_frame(c->vm, &walk);
    for (; pos && depth; depth--) pos = jvm_next_frame(c->vm, &walk);
    return pos ? jvm_method_of(pos->function)->owner : NULL;
}
