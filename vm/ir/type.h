/* vm/ir/type.h: static types and their layout. Types are interned, so they compare by address.
 * A value whose static type is an object type has that type's fields, or is null. It has exactly that class unless the
 * type is extended: see esc_ins_class. */
#ifndef ESC_VM_IR_TYPE_H
#define ESC_VM_IR_TYPE_H

#include "base/arena.h"
#include "gc/object.h"
#include "vm/ir/role.h"

typedef struct esc_program esc_program;
typedef struct esc_type esc_type;
typedef struct esc_function esc_function;

typedef enum { ESC_BOOL, ESC_U8, ESC_I8, ESC_U16, ESC_I16, ESC_I32, ESC_I64, ESC_F32, ESC_F64, ESC_REF } esc_storage;

static inline bool esc_storage_is_signed(esc_storage storage) {
    return storage == ESC_I8 || (storage >= ESC_I16 && storage <= ESC_I64);
}

typedef enum {
    ESC_T_NIL,
    ESC_T_CONSTANT, /* one value, known when compiling */
    ESC_T_BOOL,
    ESC_T_INTEGER,
    ESC_T_FLOAT,
    ESC_T_OPTIONAL, /* its `inner` number or boolean, or nil, coded in one integer which is 0 for nil */
    ESC_T_STRUCT,
    ESC_T_SELF,    /* a struct in place: the object that holds it, and an offset */
    ESC_T_STATICS, /* a record in memory, but as a value only its name */
    /* References. */
    ESC_T_ANY,
    ESC_T_INTERFACE,
    ESC_T_FUNC,
    /* References whose fields are known: the object types. */
    ESC_T_CLASS,
    ESC_T_ARRAY,
    ESC_T_BOX,
    ESC_T_CLOSURE,
    ESC_T_CELL, /* captured variables that closures share: one, or a whole block's */
} esc_type_kind;

/* One scalar or reference in memory. Two accesses can overlap only if their leaves have the same `alias`. */
typedef struct {
    esc_type *type;
    uint32_t offset, alias;
    const char *name;
    bool is_final;              /* a static that its initialiser has set, and that nothing else sets */
    bool is_volatile;           /* in a class file */
    bool is_assigned;           /* by code other than an initialiser */
    bool is_set_when_optimised; /* a flag that the interpreter reads as 0, and the optimiser takes as 1 */
} esc_leaf;

typedef struct {
    const char *name;
    esc_type *type;
    uint32_t offset, first_leaf;
} esc_field;

typedef ESC_LIST(esc_type *) esc_types;
typedef ESC_LIST(esc_function *) esc_functions;

/* A method of an interface, a virtual method of a class, or the call of a function type. */
typedef struct esc_selector {
    const char *name;
    esc_type *owner, *result; /* no result is nil */
    esc_types params;
    esc_function **by_class; /* by shape id */
    esc_functions targets;
    struct esc_selector *throwing, *plain; /* its variant for calls that a handler can see, and the way back */
} esc_selector;

/* What linking and running have done with a type. */
typedef struct {
    bool is_registered;        /* the heap knows its shape, so its layout can no longer change */
    esc_object *instance;      /* the statics record, a text's literal, or the one closure that captures nothing */
    esc_function *initialiser; /* of statics, until it has returned */
    bool initialiser_has_started;
} esc_type_state;

struct esc_type {
    esc_type_kind kind;
    esc_storage storage;
    const char *name;
    bool is_long;      /* a declared i64, or what LL literals have: the bit operations are 64 bits wide on it */
    bool is_unsigned;  /* u64, which is long too */
    bool is_character; /* vm.char, which is stored as a u16 */
    bool is_inferred;  /* no source declares it, so its language has its own rules for it */
    bool is_string;    /* vm.string, which is a class or an array as the model has it */
    esc_roles roles;
    const char *title; /* what its library calls it for a user who never sees its name; may be NULL */

    /* A struct's or object's fields. Boxes, cells of one variable and an array's elements have one, of type `inner`.
     * Offsets count from the start of the struct, the object or the element. */
    bool laid_out;
    ESC_LIST(esc_field) fields;
    ESC_LIST(esc_leaf) leaves;
    uint32_t bytes, align; /* of a struct */
    esc_type *inner;
    esc_type *box, *self; /* derived from this one, when first needed */

    esc_shape shape;

    esc_type *base;
    bool is_extended; /* it has a subclass, or declares virtual methods for one */

    ESC_LIST(esc_selector) selectors;
    uint8_t *implemented_by;    /* by shape id: of an extended class, or an interface that something is cast to */
    const esc_type *sole_class; /* of such a table, if no other class can ever pass */
    bool is_autobox;            /* like Integer, which HotSpot knows by name */
    bool sets_no_final;         /* its constructors are known to set no final field, and so end with no barrier */
    bool is_enumerator;         /* .NET's intrinsic IEnumerator */
    bool is_dynamic;            /* some value of this class has lost its static type */

    bool is_delegate;  /* a closure that is .NET's: it points at its variables, and has a fixed size */
    bool is_generator; /* the class that a generator returns */

    esc_type_state state;
    /* The front end's own, which no other phase reads. */
    struct esc_lambda *lambda; /* a closure's code */
    struct esc_lineage *lineage;
    struct esc_holder *holder;
    void *origin; /* the language's */
};

static inline bool esc_type_is_reference(const esc_type *type) { return type->kind >= ESC_T_ANY; }
static inline bool esc_type_is_object(const esc_type *type) { return type->kind >= ESC_T_CLASS; }
static inline bool esc_type_is_number(const esc_type *type) {
    return type->kind == ESC_T_INTEGER || type->kind == ESC_T_FLOAT;
}

/* An optional number is its bits, xor those of the one value that it cannot be: -2^63, or a NaN that no arithmetic
 * gives. */
static inline int64_t esc_optional_mask(const esc_type *number) {
    return number->kind == ESC_T_FLOAT ? INT64_C(0x7FF4000000000A11) : INT64_MIN;
}
enum { ESC_OPTIONAL_FALSE = 1, ESC_OPTIONAL_TRUE };

/* Whether `type` is `base` or one of its subclasses. */
bool esc_type_extends(const esc_type *type, const esc_type *base);
/* The nearest class that both extend, or NULL. */
esc_type *esc_type_common_base(esc_type *a, const esc_type *b);

/* How many machine words a value takes in the IR, and the type of each. */
uint32_t esc_type_width(const esc_type *type);
esc_type *esc_type_word(const esc_program *program, esc_type *type, uint32_t index);
/* Narrow numbers exist only in memory: this is the type that they have once loaded. A long keeps its type, and so does
 * a u16, which may be a character. */
esc_type *esc_type_widened(const esc_program *program, esc_type *type);
uint32_t esc_type_inline_bytes(const esc_program *program, const esc_type *type);

esc_type *esc_type_new(esc_program *program, esc_type_kind kind, const char *name);
void esc_type_add_builtins(esc_program *program);
void esc_type_add_field(esc_program *program, esc_type *type, const char *name, esc_type *field_type);
/* Places the fields after those of the base, which must have been laid out, as must the fields' struct types. */
void esc_type_lay_out(esc_program *program, esc_type *type);
/* Makes `inner` the only field, replacing any earlier layout. */
void esc_type_wrap(esc_program *program, esc_type *type, const char *field_name, esc_type *inner);
const esc_field *esc_type_field(const esc_type *type, const char *name);
esc_selector *esc_type_selector(const esc_type *type, const char *name);

esc_type *esc_type_box(esc_program *program, esc_type *inner);
esc_type *esc_type_self(esc_program *program, esc_type *inner);

/* Gives an object type its shape id; false when they have run out. */
bool esc_type_number(esc_program *program, esc_type *type);

#endif
