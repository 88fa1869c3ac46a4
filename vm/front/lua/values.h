/* vm/front/lua/values.h: what Lua's constants, operators, strings and members mean, as operands. */
#ifndef ESC_VM_FRONT_LUA_VALUES_H
#define ESC_VM_FRONT_LUA_VALUES_H

#include "vm/front/lua/script.h"

/* How an operand was written. A table constructor and a method have no type, and exist only on the way to a call. */
typedef struct {
    enum { ESC_PLAIN, ESC_TABLE, ESC_METHOD, ESC_REFUSED } form;
    const char *key;          /* a table's latest field, or the member that was read */
    uint32_t position;        /* in place of a key: that of an element, from 1 */
    esc_arg index;            /* that key as an operand */
    int opened_at, closed_at; /* the first and last instruction of a constructor, if it makes a Lua table */
    struct esc_spot *made_at; /* of a table that has just been made, and is in no variable */
    const char *type_name;    /* of a result of `type`: what it is unless it is "nil" */
    esc_arg value, rest;      /* that field's value, and the table before it */
    esc_type *method_of;      /* of a function with a `self`: the class that has it under `key` */
    esc_arg lacked_by;        /* of a nil: the script's table that has no `key` */
    esc_type *needs_receiver; /* of a method that was read from an object with a dot: that object's type */
    bool has_needless_colon;  /* of a function of the library that was read from a table with a colon */
    bool is_extension;        /* of a function that stands for a method */
} esc_syntax;

static inline const esc_syntax *esc_syntax_of(esc_arg value) {
    static const esc_syntax plain;
    return value && value->syntax ? value->syntax : &plain;
}

/* The entries of a table constructor, from the last to the first. */
#define ESC_EACH_ENTRY(entry, table)                                                                                   \
    for (const esc_syntax *entry = esc_syntax_of(table); (entry)->rest; (entry) = esc_syntax_of((entry)->rest))

/* ---- constants.c ---- */

/* Without a `value`, an operand that is nothing but its syntax. */
esc_arg esc_with_syntax(esc_translator *t, esc_arg value, esc_syntax syntax);
esc_arg esc_refuse_part(esc_translator *t, esc_arg part);
/* Pops a Lua value. */
esc_arg esc_operand_from_lua(esc_translator *t, const char *name);
/* False, pushing nothing, unless it is a constant. */
bool esc_operand_to_lua(esc_translator *t, esc_arg value);
esc_arg esc_operand_constant(esc_translator *t, const esc_constant *constant);
esc_type *esc_as_type(esc_translator *t, esc_arg value); /* NULL unless it is a type */
/* Ends the path at a use of nil: by a refusal if that has to be a mistake, and otherwise by a trap. */
_Noreturn void esc_refuse_nil(esc_translator *t, esc_arg value, const char *use);
void esc_refuse_if_lacked(esc_translator *t, esc_arg value);

/* ---- optionals.c ---- */

/* The type of a number or boolean of `type`, or nil. */
esc_type *esc_optional(esc_translator *t, esc_type *type);
static inline esc_type *esc_without_nil(esc_type *type) { return type->kind == ESC_T_OPTIONAL ? type->inner : type; }
esc_ins *esc_is_nil(esc_translator *t, esc_arg value);
esc_ins *esc_is_present(esc_translator *t, esc_arg value);
/* What an optional holds, and any other value as it is. Only esc_present checks that it is not nil. */
esc_arg esc_unwrapped(esc_translator *t, esc_arg value);
esc_arg esc_present(esc_translator *t, esc_arg value, const char *use);
esc_arg esc_convert_optional(esc_translator *t, esc_arg value, esc_type *to, const char *role);

/* ---- types.c ---- */

/* The type that holds values of both, or NULL. A join also merges the types of tables, and of functions, to get one.
 * esc_join refuses where it cannot, and names `where`. */
esc_type *esc_common_type(esc_translator *t, esc_type *a, esc_type *b);
esc_type *esc_try_join(esc_translator *t, esc_type *a, esc_type *b);
esc_type *esc_join(esc_translator *t, esc_type *a, esc_type *b, const char *where);
/* Whether no value of the type `given` can be a `wanted`, going by the results that interfaces declare. */
bool esc_cannot_be(esc_program *program, esc_type *given, esc_type *wanted);
esc_arg esc_convert_inferred(esc_translator *t, esc_arg value, esc_type *to, const char *role);
esc_arg esc_convert_constant(esc_translator *t, esc_arg value, esc_type *to, const char *role);

/* ---- operators.c ---- */

esc_ins *esc_truth(esc_translator *t, esc_arg value);
esc_ins *esc_equal(esc_translator *t, esc_arg a, esc_arg b);
esc_ins *esc_order(esc_translator *t, esc_arg a, esc_arg b, bool or_equal);
esc_arg esc_number(esc_translator *t, esc_arg value, const char *use);
/* The type of the sum of two numbers. */
esc_type *esc_promoted(esc_translator *t, esc_type *a, esc_type *b);
/* `symbol` is one of + - * / % ^ */
esc_arg esc_arithmetic(esc_translator *t, char symbol, esc_arg a, esc_arg b);
/* `op` is DIV or REM. */
esc_arg esc_divide(esc_translator *t, esc_op op, esc_arg a, esc_arg b);

/* ---- strings.c ---- */

/* Whether it is vm.string, or a constant that converts to it. */
bool esc_is_text(const esc_type *type);
esc_type *esc_string_type(esc_translator *t);
/* The literal for constant text; any other value as it is. */
esc_arg esc_string_if_text(esc_translator *t, esc_arg value);
bool esc_is_one_character(esc_translator *t, const esc_type *type); /* constant text of length 1 */
void esc_note_character_in_u16(esc_translator *t);
/* The character that constant text of length 1 stands for; any other value as it is. */
esc_arg esc_character_if_text(esc_translator *t, esc_arg value);
esc_arg esc_string_length(esc_translator *t, esc_arg text);
/* NULL unless `==` has to compare characters. */
esc_ins *esc_string_equal(esc_translator *t, esc_arg a, esc_arg b);
esc_arg esc_string_join(esc_translator *t, esc_args pieces);
esc_arg esc_to_string(esc_translator *t, esc_arg value);
esc_arg esc_to_number(esc_translator *t, esc_arg value);

/* ---- fields.c ---- */

esc_arg esc_index(esc_translator *t, esc_arg base, esc_arg key);
esc_arg esc_member(esc_translator *t, esc_arg base, const char *name, bool is_method_call);
void esc_assign(esc_translator *t, esc_arg base, esc_arg key, esc_arg value);
/* The table constructor `table` with one more entry, whose key is a field's name or an element's position. */
esc_arg esc_table_with(esc_translator *t, esc_arg table, esc_arg key, esc_arg value);
esc_arg esc_construct(esc_translator *t, esc_type *type, esc_args args);

/* ---- members.c ---- */

/* "a, b, c": what a script may write after `x.`, `x:` and `T.`. */
const char *esc_field_names(esc_translator *t, const esc_type *type);
const char *esc_method_names(esc_translator *t, esc_type *type);
const char *esc_function_names(esc_translator *t, esc_type *type);

#endif
