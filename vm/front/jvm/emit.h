/* vm/front/jvm/emit.h: Java's operations as IR, for the bytecode and for the methods that we write.
 * An int is a word that is kept sign-extended, and a float is a double that is kept rounded.
 * After anything that never goes on, emitting continues in a block that nothing reaches. */
#ifndef ESC_VM_FRONT_JVM_EMIT_H
#define ESC_VM_FRONT_JVM_EMIT_H

#include "vm/front/jvm/jvm.h"

struct jvm_translator {
    esc_jvm *vm;
    jvm_function *variant;
    jvm_method *method;
    esc_builder b;
    esc_ins *self;
    uint32_t pc;
    bool has_handler;          /* of the method's own, at this instruction */
    const jvm_body *rethrower; /* a helper that is given each exception and the method, and gives what to throw */
};

typedef enum { JVM_BAD_INDEX, JVM_BAD_LENGTH, JVM_BAD_DIVISOR, JVM_BAD_STORE, JVM_BAD_CAST, JVM_BAD_NULL } jvm_fault;

/* ---- emit.c ---- */

/* The whole of a function. */
void jvm_emit_method(esc_jvm *vm, jvm_function *variant, esc_ir *ir);

static inline esc_type *jvm_any(const jvm_translator *t) { return t->vm->program->scalars[ESC_REF]; }
static inline esc_ins *jvm_op(jvm_translator *t, esc_op op, esc_ins *left, esc_ins *right) {
    return esc_emit_op(&t->b, op, left, right);
}
static inline esc_ins *jvm_op_int(jvm_translator *t, esc_op op, esc_ins *left, int64_t right) {
    return esc_emit_op(&t->b, op, left, esc_emit_int(&t->b, right));
}

esc_ins *jvm_emit_select(jvm_translator *t, esc_ins *condition, esc_ins *if_true, esc_ins *if_false);
/* NULL for void. */
esc_ins *jvm_emit_zero(jvm_translator *t, const char *type);
esc_ins *jvm_emit_is_null(jvm_translator *t, esc_ins *reference);
/* Goes on where the condition holds, and gives the block for where it does not. The interpreter counts both. */
esc_block *jvm_emit_if(jvm_translator *t, esc_ins *condition);

/* Paths that meet again, each with a value unless the type is NULL. */
esc_block *jvm_join_new(jvm_translator *t, esc_type *type);
/* Ends this path at the join, and goes on in `next`. Gives the joined value. */
esc_ins *jvm_join(jvm_translator *t, esc_block *join, esc_ins *value, esc_block *next);

void jvm_emit_return(jvm_translator *t, esc_ins *value);
void jvm_emit_throw(jvm_translator *t, esc_ins *exception);
/* These never go on. */
void jvm_emit_error(jvm_translator *t, const char *class_name, const char *message);
void jvm_emit_missing_class(jvm_translator *t);
void jvm_emit_unsupported(jvm_translator *t, const char *what);
void jvm_emit_check(jvm_translator *t, esc_ins *condition, jvm_fault fault, esc_ins *a, esc_ins *b);
void jvm_emit_null_check(jvm_translator *t, esc_ins *reference);

esc_ins *jvm_emit_string(jvm_translator *t, const char *text);
esc_ins *jvm_emit_mirror(jvm_translator *t, jvm_class *class);
esc_ins *jvm_emit_class_id(jvm_translator *t, esc_ins *reference);
/* Reads our own memory, at `address` and then `offset`, which may be NULL. */
esc_ins *jvm_emit_peek(jvm_translator *t, const void *address, esc_ins *offset, const esc_leaf *leaf);
esc_ins *jvm_emit_has_class(jvm_translator *t, esc_ins *reference, jvm_class *class); /* and no subclass */
esc_ins *jvm_emit_is_instance(jvm_translator *t, esc_ins *reference, jvm_class *class);
void jvm_emit_cast(jvm_translator *t, esc_ins *reference, jvm_class *class);
/* The class that a value is declared as, or else probably has. May be NULL. */
jvm_class *jvm_likely_class(const esc_ins *value);

/* `length` is NULL but for an array. */
esc_ins *jvm_emit_new(jvm_translator *t, jvm_class *class, esc_ins *length);
/* Where C2 has a memory barrier, as for a monitor or a volatile field. */
void jvm_emit_fence(jvm_translator *t);
/* A static field takes no object, and any other one that is not null. */
esc_ins *jvm_emit_get(jvm_translator *t, esc_ins *object, const jvm_field *field);
void jvm_emit_put(jvm_translator *t, esc_ins *object, const jvm_field *field, esc_ins *value);
esc_ins *jvm_emit_length(jvm_translator *t, esc_ins *array);
/* `like` is a class of arrays with elements of the same kind. */
esc_ins *jvm_emit_load_element(jvm_translator *t, const jvm_class *like, esc_ins *array, esc_ins *index);
void jvm_emit_store_element(jvm_translator *t, const jvm_class *like, esc_ins *array, esc_ins *index, esc_ins *value);

/* Calls this very method. It checks neither its class nor its receiver. */
esc_ins *jvm_emit_call(jvm_translator *t, jvm_method *method, esc_ins **args);
esc_ins *jvm_emit_helper(jvm_translator *t, const jvm_body *helper, esc_ins **args);
/* What the instructions do. `named` is the class that the instruction names. */
esc_ins *jvm_emit_static_call(jvm_translator *t, jvm_method *method, esc_ins **args);
esc_ins *jvm_emit_virtual_call(jvm_translator *t, const jvm_class *named, jvm_method *method, esc_ins **args);
/* A static method of the JDK that we rely on. */
esc_ins *jvm_emit_library_call(jvm_translator *t, const char *class_name, const char *name, const char *descriptor,
                               esc_ins **args);

/* ---- bytecode.c, walk.c ---- */

void jvm_emit_bytecode(jvm_translator *t, esc_ins **args);
/* Sends the exception to the method's own handlers. It goes on where none of them takes it. */
void jvm_emit_handlers(jvm_translator *t, esc_ins *exception);

/* ---- What invokedynamic stands for: call_sites.c, lambdas.c, concatenation.c ---- */

typedef struct {
    const char *name, *descriptor, *result;
    const jvm_bootstrap *bootstrap;
    uint32_t count;
    const char **types;
    esc_ins **args;
} jvm_call_site;

esc_ins *jvm_emit_call_site(jvm_translator *t, const jvm_call_site *site);
/* An argument of the bootstrap method, which must be of this kind. */
const jvm_constant *jvm_bootstrap_argument(jvm_translator *t, const jvm_bootstrap *bootstrap, uint32_t index,
                                           jvm_tag tag);
_Noreturn void jvm_malformed(jvm_translator *t, const char *fault);
esc_ins *jvm_emit_lambda(jvm_translator *t, const jvm_call_site *site);
/* As a lambda converts its arguments: by casting, widening, boxing or unboxing. */
esc_ins *jvm_emit_adaptation(jvm_translator *t, esc_ins *value, const char *from, const char *to);
/* The class that boxes a primitive type, by name. */
const char *jvm_box_name(const char *type);

/* A part of a concatenation: a value of a type, or without one, a text. */
typedef struct {
    const char *type, *text;
    esc_ins *value;
} jvm_piece;

typedef ESC_LIST(jvm_piece) jvm_pieces;

esc_ins *jvm_emit_joined(jvm_translator *t, jvm_pieces pieces);
esc_ins *jvm_emit_concatenation(jvm_translator *t, const jvm_call_site *site);
/* String.valueOf. */
esc_ins *jvm_emit_text_of(jvm_translator *t, const char *type, esc_ins *value);

/* ---- builders.c ---- */

/* An expression that starts with `new StringBuilder`. Its flag is NULL once it is known that it cannot be fused. */
typedef struct {
    jvm_flag *flag;
    esc_values builders; /* what each step gave */
    jvm_pieces pieces;
} jvm_chain;

/* In place of a `new`; NULL if that starts no chain. */
esc_ins *jvm_chain_start(jvm_translator *t, jvm_chain *chain, jvm_class *class);
bool jvm_chain_holds(const jvm_chain *chain, const esc_ins *value);
bool jvm_chain_takes(const jvm_chain *chain, const jvm_method *method, const jvm_call_site *site);
/* In place of a call that the chain takes. */
esc_ins *jvm_chain_step(jvm_translator *t, jvm_chain *chain, jvm_method *method, const jvm_call_site *site);

/* ---- arrays.c, handles.c ---- */

esc_ins *jvm_emit_array_clone(jvm_translator *t, jvm_class *declared, esc_ins *array);
/* A call of one of VarHandle's methods that take any arguments. The handle is the first of them. */
esc_ins *jvm_emit_handle_access(jvm_translator *t, const jvm_call_site *site);

#endif
