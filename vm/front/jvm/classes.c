/* vm/front/jvm/classes.c: loading classes, laying them out, and telling which is a subtype of which. */
#include "vm/front/jvm/jvm.h"
#include "vm/front/jvm/roles.h"
#include "vm/run/link.h"

#include <string.h>

enum { MAX_SUPERTYPE_DEPTH = 1000, FIRST_WITH_VIRTUAL_THREADS = 21 };

static const struct {
    const char *descriptor, *name;
    esc_storage storage;
} primitives[] = {{"Z", "boolean", ESC_I8}, {"B", "byte", ESC_I8},    {"C", "char", ESC_U16},
                  {"S", "short", ESC_I16},  {"I", "int", ESC_I32},    {"J", "long", ESC_I64},
                  {"F", "float", ESC_F32},  {"D", "double", ESC_F64}, {"V", "void", ESC_I8}};

static const char boxes[] = "java/lang/Boolean java/lang/Byte java/lang/Character java/lang/Short java/lang/Integer "
                            "java/lang/Long java/lang/Float java/lang/Double";

void jvm_flag_open(esc_jvm *vm, jvm_flag *flag) {
    flag->leaf = vm->byte_leaf;
    flag->leaf.name = "(flag)";
}

void jvm_flag_set(jvm_flag *flag) { flag->is_set = flag->leaf.is_final = true; }

static const char *respelt(esc_jvm *vm, const char *name, char separator, char other) {
    char *copy = esc_arena_format(vm->arena, "%s", name);
    for (char *at = copy; (at = strchr(at, separator));) *at = other;
    return copy;
}

const char *jvm_dotted(esc_jvm *vm, const char *name) { return respelt(vm, name, '/', '.'); }
const char *jvm_slashed(esc_jvm *vm, const char *title) { return respelt(vm, title, '.', '/'); }

static const char *without_package(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

static jvm_class *new_class(esc_jvm *vm, const jvm_class_file *file) {
    jvm_class *class = ESC_NEW(vm->arena, jvm_class, 1);
    *class = (jvm_class){file->name, jvm_dotted(vm, file->name), file->name, file, vm};
    class->fields = ESC_NEW(vm->arena, jvm_field, file->fields.count);
    jvm_flag_open(vm, &class->has_started);
    return class;
}

static jvm_class *new_plain_class(esc_jvm *vm, const char *name, uint16_t access) {
    jvm_class_file file = {.flags = access | JVM_FINAL | JVM_ABSTRACT, .name = name};
    return new_class(vm, esc_arena_copy(vm->arena, &file, sizeof file));
}

static esc_type *stored_type(esc_jvm *vm, const char *descriptor) {
    return jvm_is_reference(descriptor) ? vm->program->scalars[ESC_REF] : jvm_load_type(vm, descriptor)->type;
}

/* ---- Layout ---- */

/* Laying out sorts the fields, so each has to be found again. Two may have one name. */
static void find_leaves(const jvm_class *class, esc_jvm *vm, esc_type *type, bool are_static) {
    uint32_t first = type->base ? type->base->leaves.count : 0;
    bool *is_taken = ESC_NEW(vm->arena, bool, type->leaves.count);
    for (jvm_field *field = class->fields; field < class->fields + class->file->fields.count; field++) {
        if (jvm_is_static(field->member) != are_static) continue;
        const esc_type *stored = stored_type(vm, field->member->descriptor);
        uint32_t i = first;
        while (is_taken[i] || type->leaves.at[i].type != stored ||
               strcmp(type->leaves.at[i].name, field->member->name) != 0)
            i++;
        is_taken[i] = true;
        field->leaf = &type->leaves.at[i];
        field->leaf->is_volatile = field->member->flags & JVM_VOLATILE;
    }
}

static void lay_out(esc_jvm *vm, const jvm_class *class, esc_type *type, bool are_static) {
    for (uint32_t i = 0; i < class->file->fields.count; i++) {
        const jvm_member *member = &class->file->fields.at[i];
        if (jvm_is_static(member) == are_static)
            esc_type_add_field(vm->program, type, member->name, stored_type(vm, member->descriptor));
    }
    esc_type_lay_out(vm->program, type);
    find_leaves(class, vm, type, are_static);
}

static void make_type(esc_jvm *vm, jvm_class *class) {
    esc_program *program = vm->program;
    if (jvm_is_interface(class)) {
        class->type = program->scalars[ESC_REF];
        return;
    }
    esc_type *type = esc_type_new(program, ESC_T_CLASS, without_package(class->name));
    type->title = class->title;
    type->origin = class;
    type->base = class->super ? class->super->type : NULL;
    type->is_extended = !(class->file->flags & JVM_FINAL);
    type->is_autobox = class->module && jvm_matches(boxes, class->name);
    type->sets_no_final = !type->base || type->base->sets_no_final;
    for (uint32_t i = 0; i < class->file->fields.count; i++)
        type->sets_no_final &= (class->file->fields.at[i].flags & (JVM_FINAL | JVM_STATIC)) != JVM_FINAL;
    type->roles = esc_java_roles_of_class(class->name);
    if (strcmp(class->name, "java/lang/Class") == 0) {
        esc_type_add_field(program, type, "(class)", program->scalars[ESC_I64]);
        esc_type_add_field(program, type, "(roots)", program->scalars[ESC_I32]);
    }
    /* HotSpot adds fields of its own for its debugger and its recorder. */
    if (strcmp(class->name, "java/lang/Thread") == 0 && vm->path.release >= FIRST_WITH_VIRTUAL_THREADS) {
        static const esc_storage added[] = {ESC_I64, ESC_I32, ESC_I16, ESC_I8};
        for (size_t i = 0; i < ESC_COUNT(added); i++)
            esc_type_add_field(program, type, "(the JVM's own)", program->scalars[added[i]]);
    }
    lay_out(vm, class, type, false);
    class->type = type;
}

static void register_type(esc_jvm *vm, esc_type *type) {
    if (!esc_program_add_class(vm->program, type)) jvm_unsupported(vm, "using over %d classes", ESC_MAX_SHAPES - 1);
}

esc_type *jvm_statics(esc_jvm *vm, jvm_class *class) {
    if (class->statics) return class->statics;
    esc_type *type = esc_type_new(vm->program, ESC_T_STATICS, without_package(class->name));
    lay_out(vm, class, type, true);
    register_type(vm, type);
    if (!esc_link_instance(vm->runtime, type)) jvm_unsupported(vm, "having so many static fields");
    return class->statics = type;
}

/* ---- Loading ---- */

static jvm_class *load(esc_jvm *vm, const char *name, uint32_t depth);

/* False if a supertype is missing. */
static bool link_class(esc_jvm *vm, jvm_class *class, uint32_t depth) {
    const jvm_class_file *file = class->file;
    if (file->super_name && !(class->super = load(vm, file->super_name, depth + 1))) return false;
    bool fits = class->super ? !(class->super->file->flags & (JVM_FINAL | JVM_INTERFACE)) : !vm->object;
    for (uint32_t i = 0; i < file->interfaces.count; i++) {
        jvm_class *interface = load(vm, file->interfaces.at[i], depth + 1);
        if (!interface) return false;
        fits &= jvm_is_interface(interface);
        ESC_PUSH(vm->arena, class->interfaces, interface);
    }
    class->descriptor = esc_arena_format(vm->arena, "L%s;", class->name);
    for (uint32_t i = 0; i < file->fields.count; i++) {
        class->fields[i] = (jvm_field){&file->fields.at[i], class};
        fits &= !jvm_is_interface(class) || jvm_is_static(&file->fields.at[i]);
    }
    if (!fits)
        jvm_fail(vm, ESC_E_INPUT, "the class %s does not fit its supertypes: compile them together", class->title);
    class->methods = ESC_NEW(vm->arena, jvm_method, file->methods.count);
    for (uint32_t i = 0; i < file->methods.count; i++) {
        class->methods[i] = (jvm_method){&file->methods.at[i], class};
        jvm_flag_open(vm, &class->methods[i].is_overridden);
    }
    make_type(vm, class);
    return true;
}

static jvm_class *load(esc_jvm *vm, const char *name, uint32_t depth) {
    jvm_class *class = jvm_names_find(&vm->classes, name);
    if (class) return class;
    if (*name == '[' && jvm_skip_type(name)) return jvm_load_type(vm, name);
    if (depth > MAX_SUPERTYPE_DEPTH) jvm_fail(vm, ESC_E_INPUT, "the class %s extends itself", jvm_dotted(vm, name));

    jvm_found_class found;
    esc_error fault;
    if (jvm_class_path_find(&vm->path, name, &found, &fault) != ESC_OK) jvm_fail(vm, ESC_E_INPUT, "%s", fault.message);
    if (!found.file) {
        vm->missing = jvm_dotted(vm, name);
        return NULL;
    }
    class = new_class(vm, found.file);
    const char *simple = without_package(class->name);
    class->module = found.module;
    class->in_library = found.module || found.is_in_jar || jvm_matches("Escapement$*", simple) ||
                        jvm_matches("org/openjdk/jmh/*", name);
    class->source =
        esc_arena_format(vm->arena, "%.*s%s%s", class->in_library ? (int)(simple - class->name) : 0, name,
                         found.file->source ? found.file->source : simple, found.file->source ? "" : ".class");
    if (!link_class(vm, class, depth)) return NULL;
    jvm_names_set(&vm->classes, vm->arena, class->name, class);
    return class;
}

jvm_class *jvm_load(esc_jvm *vm, const char *name) { return load(vm, name, 0); }

jvm_class *jvm_require(esc_jvm *vm, const char *name) {
    jvm_class *class = jvm_load(vm, name);
    if (!class) jvm_fail(vm, ESC_E_INPUT, "the class %s is not on the class path", vm->missing);
    return class;
}

/* No class has a name with a semicolon, so those are free for the primitives. */
static const char *primitive_key(char key[3], const char *descriptor) {
    key[0] = *descriptor, key[1] = ';', key[2] = '\0';
    return key;
}

jvm_class *jvm_load_type(esc_jvm *vm, const char *descriptor) {
    if (*descriptor == '[') {
        jvm_class *component = jvm_load_type(vm, descriptor + 1);
        return component ? jvm_array_of(vm, component) : NULL;
    }
    if (*descriptor != 'L') return jvm_names_find(&vm->classes, primitive_key((char[3]){0}, descriptor));
    return jvm_load(vm, strndupa(descriptor + 1, strcspn(descriptor + 1, ";")));
}

esc_type *jvm_word_type(esc_jvm *vm, const char *descriptor) {
    if (*descriptor == 'V') return NULL;
    const jvm_class *class = jvm_load_type(vm, descriptor);
    return class && class != vm->object ? esc_type_word(vm->program, class->type, 0) : vm->program->scalars[ESC_REF];
}

jvm_class *jvm_array_of(esc_jvm *vm, jvm_class *component) {
    if (component->array) return component->array;
    jvm_class *array = new_plain_class(vm, esc_arena_format(vm->arena, "[%s", component->descriptor),
                                       component->file->flags & JVM_PUBLIC);
    array->component = component;
    array->module = component->module;
    array->super = vm->object;
    ESC_PUSH(vm->arena, array->interfaces, jvm_require(vm, "java/lang/Cloneable"));
    ESC_PUSH(vm->arena, array->interfaces, jvm_require(vm, "java/io/Serializable"));

    const esc_type *nested = component->component ? component->type : NULL;
    esc_type *type = array->type =
        esc_type_new(vm->program, ESC_T_ARRAY,
                     esc_arena_format(vm->arena, "%s[]", nested ? nested->name : without_package(component->name)));
    type->title = esc_arena_format(vm->arena, "%s[]", nested ? nested->title : component->title);
    type->origin = array;
    type->is_extended = !component->is_primitive;
    esc_type_wrap(vm->program, type, "element", stored_type(vm, component->descriptor));
    /* One instruction reads every array of references, and one reads both bytes and booleans. */
    const jvm_class *like = !component->is_primitive ? vm->objects : *component->descriptor == 'Z' ? vm->bytes : NULL;
    if (like) type->leaves.at[0].alias = like->type->leaves.at[0].alias;
    return component->array = array;
}

jvm_class *jvm_define_hidden(esc_jvm *vm, const jvm_class_file *file, const jvm_class *host, const jvm_body *body,
                             const void *context) {
    jvm_class *class = new_class(vm, esc_arena_copy(vm->arena, file, sizeof *file));
    class->is_hidden = true;
    class->module = host->module;
    class->in_library = host->in_library;
    class->source = host->source;
    if (!link_class(vm, class, 0)) return NULL;
    for (uint32_t i = 0; i < file->methods.count; i++) {
        class->methods[i].body = body;
        class->methods[i].context = context;
    }
    jvm_start_class(vm, class);
    return class;
}

void jvm_classes_open(esc_jvm *vm) {
    esc_program *program = vm->program;
    vm->byte_leaf = (esc_leaf){program->scalars[ESC_U8], 0, program->alias_count++, "(table)"};
    vm->table_leaf = (esc_leaf){program->scalars[ESC_I64], 0, program->alias_count++, "(table)"};
    for (size_t i = 0; i < ESC_COUNT(primitives); i++) {
        jvm_class *class = new_plain_class(vm, primitives[i].name, JVM_PUBLIC);
        class->descriptor = primitives[i].descriptor;
        class->is_primitive = true;
        class->module = "java.base";
        class->type = program->scalars[primitives[i].storage];
        jvm_names_set(&vm->classes, vm->arena, primitive_key(esc_arena_take(vm->arena, 3), class->descriptor), class);
    }
    vm->object = jvm_require(vm, "java/lang/Object");
    vm->string = jvm_require(vm, "java/lang/String");
    vm->class = jvm_require(vm, "java/lang/Class");
    vm->bytes = jvm_require(vm, "[B");
    vm->objects = jvm_array_of(vm, vm->object);
}

const jvm_field *jvm_find_field(const jvm_class *class, const char *name, const char *descriptor) {
    for (const jvm_field *field = class->fields; field < class->fields + class->file->fields.count; field++)
        if (strcmp(field->member->name, name) == 0 &&
            (!descriptor || strcmp(field->member->descriptor, descriptor) == 0))
            return field;
    for (uint32_t i = 0; i < class->interfaces.count; i++) {
        const jvm_field *field = jvm_find_field(class->interfaces.at[i], name, descriptor);
        if (field) return field;
    }
    return class->super ? jvm_find_field(class->super, name, descriptor) : NULL;
}

/* ---- Subtypes ---- */

bool jvm_is_subtype(const jvm_class *class, const jvm_class *of) {
    if (class == of) return true;
    if (class->component && of->component) return jvm_is_subtype(class->component, of->component);
    for (uint32_t i = 0; jvm_is_interface(of) && i < class->interfaces.count; i++)
        if (jvm_is_subtype(class->interfaces.at[i], of)) return true;
    return class->super && jvm_is_subtype(class->super, of);
}

esc_type *jvm_test(esc_jvm *vm, jvm_class *class, bool null_passes) {
    if (class->tests[null_passes]) return class->tests[null_passes];
    if (!class->tests[!null_passes]) ESC_PUSH(vm->arena, vm->tested, class);
    esc_type *test = esc_type_new(vm->program, ESC_T_INTERFACE, without_package(class->name));
    test->implemented_by = ESC_NEW(vm->arena, uint8_t, ESC_MAX_SHAPES);
    test->implemented_by[0] = null_passes;
    if (class->type->shape.id && !jvm_is_interface(class) && !class->type->is_extended) test->sole_class = class->type;
    for (uint32_t id = 1; id <= vm->program->class_count; id++) {
        const jvm_class *other = vm->program->classes[id]->origin;
        test->implemented_by[id] = other && jvm_is_subtype(other, class);
    }
    return class->tests[null_passes] = test;
}

esc_type *jvm_number(esc_jvm *vm, jvm_class *class) {
    esc_type *type = class->type;
    if (type->shape.id) return type;
    register_type(vm, type);
    for (uint32_t i = 0; i < vm->tested.count; i++) {
        const jvm_class *tested = vm->tested.at[i];
        for (size_t k = 0; k < ESC_COUNT(tested->tests); k++)
            if (tested->tests[k]) tested->tests[k]->implemented_by[type->shape.id] = jvm_is_subtype(class, tested);
    }
    esc_mutator_store(vm->program->mutator, &vm->mirrors[type->shape.id], jvm_mirror(vm, class));
    if (class->component && !class->component->is_primitive)
        vm->element_tests[type->shape.id] =
            (intptr_t)jvm_test(vm, class->component, true)->implemented_by - (intptr_t)jvm_base(vm);
    if (class->component) jvm_start_class(vm, class);
    return type;
}
