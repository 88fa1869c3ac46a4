/* vm/front/jvm/call_sites.c: invokedynamic. No bootstrap method runs: for those that javac uses, we write the code that
 * their method handles would stand for. Records' methods and switches on patterns are here. */
#include "vm/front/jvm/emit.h"

#include <string.h>

/* From this release, a record's toString is a concatenation and no longer String.format. */
enum { JOINS_RECORDS_SINCE = 19 };

const jvm_constant *jvm_bootstrap_argument(jvm_translator *t, const jvm_bootstrap *bootstrap, uint32_t index,
                                           jvm_tag tag) {
    if (index >= bootstrap->args.count || bootstrap->args.at[index]->tag != tag)
        jvm_malformed(t, "a bootstrap method has the wrong arguments");
    return bootstrap->args.at[index];
}

static void expect_arguments(jvm_translator *t, const jvm_call_site *site, const char *kinds) {
    bool fit = site->count == strlen(kinds);
    for (uint32_t i = 0; fit && i < site->count; i++) fit = kinds[i] == *site->types[i];
    if (!fit) jvm_malformed(t, "a call site has the wrong arguments");
}

/* ---- Records ---- */

enum { FIRST_GETTER = 2 };

static const jvm_field *component(jvm_translator *t, const jvm_call_site *site, uint32_t index) {
    const jvm_class *record = t->method->owner;
    const jvm_constant *named =
        &record->file->constants[jvm_bootstrap_argument(t, site->bootstrap, index, JVM_HANDLE)->second];
    const jvm_field *field = jvm_find_field(record, named->text, named->descriptor);
    if (!field || jvm_is_static(field->member)) jvm_malformed(t, "a record lacks a component");
    return field;
}

static esc_ins *call_for_type(jvm_translator *t, const char *type, const char *name, esc_ins **args) {
    const char *param = jvm_is_reference(type) ? "Ljava/lang/Object;" : type;
    const char *descriptor = strcmp(name, "hashCode") == 0 ? esc_arena_format(&t->vm->scratch, "(%s)I", param) : NULL;
    return jvm_emit_library_call(t, jvm_is_reference(type) ? "java/util/Objects" : jvm_box_name(type), name, descriptor,
                                 args);
}

static esc_ins *record_hash(jvm_translator *t, const jvm_call_site *site) {
    esc_ins *hash = esc_emit_int(&t->b, 0);
    for (uint32_t i = FIRST_GETTER; i < site->bootstrap->args.count; i++) {
        const jvm_field *field = component(t, site, i);
        esc_ins *value = jvm_emit_get(t, site->args[0], field);
        esc_ins *own = call_for_type(t, field->member->descriptor, "hashCode", &value);
        hash = jvm_op(t, ESC_OP_TO_I32, jvm_op(t, ESC_OP_ADD, jvm_op_int(t, ESC_OP_MUL, hash, 31), own), NULL);
    }
    return hash;
}

static void leave_unless(jvm_translator *t, esc_ins *condition, esc_block *join) {
    esc_block *failed = jvm_emit_if(t, condition), *passed = t->b.block;
    t->b.block = failed;
    jvm_join(t, join, esc_emit_int(&t->b, 0), passed);
}

/* The JDK compares from the last component to the first. */
static esc_ins *record_equals(jvm_translator *t, const jvm_call_site *site) {
    esc_block *join = jvm_join_new(t, jvm_word_type(t->vm, "Z"));
    esc_block *differs = jvm_emit_if(t, jvm_op(t, ESC_OP_EQ, site->args[0], site->args[1]));
    jvm_join(t, join, esc_emit_int(&t->b, 1), differs);
    leave_unless(t, jvm_emit_is_instance(t, site->args[1], t->method->owner), join);
    for (uint32_t i = site->bootstrap->args.count; i-- > FIRST_GETTER;) {
        const jvm_field *field = component(t, site, i);
        const char *type = field->member->descriptor;
        esc_ins *pair[] = {jvm_emit_get(t, site->args[0], field), jvm_emit_get(t, site->args[1], field)};
        esc_ins *same = jvm_is_reference(type) ? jvm_op_int(t, ESC_OP_EQ, call_for_type(t, type, "equals", pair), 1)
                        : strchr("FD", *type)  ? jvm_op_int(t, ESC_OP_EQ, call_for_type(t, type, "compare", pair), 0)
                                               : jvm_op(t, ESC_OP_EQ, pair[0], pair[1]);
        leave_unless(t, same, join);
    }
    return jvm_join(t, join, esc_emit_int(&t->b, 1), join);
}

static esc_ins *formatted(jvm_translator *t, jvm_pieces pieces) {
    const char *format = "";
    esc_ins *texts = jvm_emit_new(t, jvm_array_of(t->vm, t->vm->string), esc_emit_int(&t->b, pieces.count / 2));
    for (uint32_t i = 0; i < pieces.count; i++) {
        jvm_piece piece = pieces.at[i];
        format = esc_arena_format(&t->vm->scratch, "%s%s", format, piece.type ? "%s" : piece.text);
        if (piece.type)
            jvm_emit_store_element(t, t->vm->objects, texts, esc_emit_int(&t->b, i / 2),
                                   jvm_emit_text_of(t, piece.type, piece.value));
    }
    return jvm_emit_library_call(t, "java/lang/String", "format",
                                 "(Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/String;",
                                 (esc_ins *[]){jvm_emit_string(t, format), texts});
}

static esc_ins *record_text(jvm_translator *t, const jvm_call_site *site) {
    esc_arena *scratch = &t->vm->scratch;
    const jvm_class *record = t->method->owner;
    const char *slash = strrchr(record->name, '/');
    const char *text = esc_arena_format(scratch, "%s[",
                                        record->file->simple_name ? record->file->simple_name
                                        : slash                   ? slash + 1
                                                                  : record->name);
    jvm_pieces pieces = {0};
    for (uint32_t i = FIRST_GETTER; i < site->bootstrap->args.count; i++, text = ", ") {
        const jvm_field *field = component(t, site, i);
        ESC_PUSH(scratch, pieces, (jvm_piece){.text = esc_arena_format(scratch, "%s%s=", text, field->member->name)});
        ESC_PUSH(scratch, pieces,
                 (jvm_piece){field->member->descriptor, .value = jvm_emit_get(t, site->args[0], field)});
    }
    if (!pieces.count) return jvm_emit_string(t, esc_arena_format(scratch, "%s]", text));
    ESC_PUSH(scratch, pieces, (jvm_piece){.text = "]"});
    return t->vm->path.release < JOINS_RECORDS_SINCE ? formatted(t, pieces) : jvm_emit_joined(t, pieces);
}

static esc_ins *record_method(jvm_translator *t, const jvm_call_site *site) {
    bool compares = strcmp(site->name, "equals") == 0;
    expect_arguments(t, site, compares ? "LL" : "L");
    return compares                              ? record_equals(t, site)
           : strcmp(site->name, "hashCode") == 0 ? record_hash(t, site)
                                                 : record_text(t, site);
}

/* ---- Switches ---- */

static esc_ins *has_field_of(jvm_translator *t, esc_ins *value, jvm_class *class, const char *field,
                             esc_ins *expected) {
    esc_block *join = jvm_join_new(t, t->vm->program->scalars[ESC_BOOL]);
    leave_unless(t, jvm_emit_is_instance(t, value, class), join);
    return jvm_join(t, join, jvm_op(t, ESC_OP_EQ, jvm_emit_get(t, value, jvm_find_field(class, field, NULL)), expected),
                    join);
}

/* A constant's name is a literal, so it can be compared by identity. */
static esc_ins *is_constant(jvm_translator *t, esc_ins *value, jvm_class *class, const char *name) {
    if (!class || !jvm_is_subtype(class, jvm_require(t->vm, "java/lang/Enum"))) return NULL;
    esc_block *join = jvm_join_new(t, t->vm->program->scalars[ESC_BOOL]);
    leave_unless(t, jvm_emit_is_instance(t, value, class), join);
    return jvm_join(
        t, join, has_field_of(t, value, jvm_require(t->vm, "java/lang/Enum"), "name", jvm_emit_string(t, name)), join);
}

/* javac writes such a label as EnumDesc.of(ClassDesc.of("a.b.Class"), "NAME"). */
static esc_ins *is_described(jvm_translator *t, esc_ins *value, const jvm_constant *label) {
    const jvm_bootstrap *all = t->method->owner->file->bootstraps.at, *outer = &all[label->first];
    if (strcmp(label->descriptor, "Ljava/lang/Enum$EnumDesc;") != 0) return NULL;
    const jvm_bootstrap *inner = &all[jvm_bootstrap_argument(t, outer, 1, JVM_DYNAMIC)->first];
    const char *name = jvm_slashed(t->vm, jvm_bootstrap_argument(t, inner, 1, JVM_STRING)->text);
    return is_constant(t, value, jvm_load(t->vm, name), jvm_bootstrap_argument(t, outer, 2, JVM_STRING)->text);
}

/* NULL for a kind of label that we lack. */
static esc_ins *matches(jvm_translator *t, const jvm_call_site *site, const jvm_constant *label) {
    esc_jvm *vm = t->vm;
    esc_ins *value = site->args[0];
    if (label->tag == JVM_CLASS)
        return jvm_load(vm, label->text) ? jvm_emit_is_instance(t, value, jvm_load(vm, label->text)) : NULL;
    if (label->tag == JVM_DYNAMIC) return is_described(t, value, label);
    if (label->tag == JVM_STRING && strcmp(site->bootstrap->method->text, "enumSwitch") == 0)
        return is_constant(t, value, jvm_load_type(vm, site->types[0]), label->text);
    if (label->tag == JVM_STRING)
        return jvm_emit_call(t, jvm_require_method(vm, "java/lang/String", "equals", NULL),
                             (esc_ins *[]){jvm_emit_string(t, label->text), value});
    if (label->tag != JVM_INTEGER) return NULL;
    esc_ins *number = esc_emit_int(&t->b, (int32_t)label->bits), *is_equal = esc_emit_int(&t->b, 0);
    for (const char *type = "ICSB"; *type; type++)
        is_equal = jvm_op(t, ESC_OP_OR, is_equal,
                          has_field_of(t, value, jvm_require(vm, jvm_box_name(type)), "value", number));
    return is_equal;
}

/* The index of the first label that matches, from the one that the second argument gives; -1 for null. */
static esc_ins *choose_label(jvm_translator *t, const jvm_call_site *site) {
    if (site->count == 2 && !jvm_is_reference(site->types[0])) {
        jvm_emit_unsupported(t, "a switch on patterns over a primitive");
        return NULL;
    }
    if (site->count != 2 || *site->types[1] != 'I') jvm_malformed(t, "a call site has the wrong arguments");
    esc_block *join = jvm_join_new(t, jvm_word_type(t->vm, "I")),
              *next = jvm_emit_if(t, jvm_emit_is_null(t, site->args[0]));
    jvm_join(t, join, esc_emit_int(&t->b, -1), next);
    for (uint32_t i = 0; i < site->bootstrap->args.count; i++) {
        esc_ins *fits = matches(t, site, site->bootstrap->args.at[i]);
        if (!fits) {
            jvm_emit_unsupported(t, "a label of a switch on patterns");
            break;
        }
        next = jvm_emit_if(t, jvm_op(t, ESC_OP_AND, fits, jvm_op_int(t, ESC_OP_LE, site->args[1], i)));
        jvm_join(t, join, esc_emit_int(&t->b, i), next);
    }
    return jvm_join(t, join, esc_emit_int(&t->b, site->bootstrap->args.count), join);
}

esc_ins *jvm_emit_call_site(jvm_translator *t, const jvm_call_site *site) {
    static const struct {
        const char *class_name, *names;
        esc_ins *(*emit)(jvm_translator *t, const jvm_call_site *site);
    } known[] = {{"java/lang/invoke/LambdaMetafactory", "metafactory altMetafactory", jvm_emit_lambda},
                 {"java/lang/invoke/StringConcatFactory", "makeConcatWithConstants makeConcat", jvm_emit_concatenation},
                 {"java/lang/runtime/ObjectMethods", "bootstrap", record_method},
                 {"java/lang/runtime/SwitchBootstraps", "typeSwitch enumSwitch", choose_label}};
    const jvm_constant *method = site->bootstrap->method;
    for (size_t i = 0; i < ESC_COUNT(known); i++)
        if (strcmp(method->owner, known[i].class_name) == 0 && jvm_matches(known[i].names, method->text))
            return known[i].emit(t, site);
    jvm_emit_unsupported(t, esc_arena_format(t->vm->arena, "%s.%s", jvm_dotted(t->vm, method->owner), method->text));
    return NULL;
}
