/* vm/front/front.h: what the parts of the front end share.
 *
 * Bytecode is translated by running it on operands: static types, with the IR values that hold them. Types only ever
 * widen (nil to a reference, an integer to a float), and code is translated again until none does. An error found on
 * the way may be due to a type that has yet to widen, so it only ends that path, and counts once all has settled. */
#ifndef ESC_VM_FRONT_FRONT_H
#define ESC_VM_FRONT_FRONT_H

#include "vm/front/bytecode.h"
#include "vm/front/prepare.h"

#include <setjmp.h>

/* ---- Functions and the program ---- */

typedef struct {
    enum { ESC_CAPTURE_SCRIPT, ESC_CAPTURE_FIELD, ESC_CAPTURE_ITSELF, ESC_CAPTURE_SHARED } kind;
    int upvalue; /* of the script's function */
} esc_capture;

typedef struct esc_lambda {
    esc_proto *proto;    /* NULL if it could not be read, */
    const char *refusal; /* for this reason */
    esc_type *script;    /* the function that the script's body made: this one, or one that encloses it */
    const char *source, *name;
    esc_capture *captures; /* by upvalue */
    esc_inline_mark mark;
    const esc_selector *signature; /* from vm.typed, or NULL */
    bool is_warm;
    uint32_t stated_bytes;   /* by vm.sized, or 0 */
    uint32_t optional_count; /* of its last parameters, by vm.optional */
    esc_types overloads;     /* by vm.overloads, from the fewest parameters to the most */
    esc_functions instances;
    esc_types nested; /* the closure types made within a script's function */
} esc_lambda;

typedef struct {
    esc_function *function;
    int line;
} esc_need;

struct esc_translator;
struct esc_args;
/* Emits the code of a function that has no bytecode, and gives its results. */
typedef struct esc_args esc_writer(struct esc_translator *t, struct esc_args args);

/* A function's state until it is linked. */
typedef struct esc_translation {
    uint32_t round;         /* the last that translated it */
    uint32_t reached_round; /* the last that found the program to need it */
    bool is_open, result_was_assumed;
    bool awaits_result;           /* a path ended at a recursive call whose result is not known yet */
    bool result_was_declared;     /* its signature has stood in for that result */
    uint32_t result_wanted_since; /* the first round in which vm.result_type had to wait for it, or 0 */
    const char *error;
    int error_line;
    ESC_LIST(esc_need) needs;             /* callees, adapters and initialisers */
    esc_type **cells;                     /* by local */
    esc_type **local_types;               /* by local: what vm.var declared */
    struct esc_environment *environments; /* by scope */
    esc_type ***loop_types;               /* the translator's, kept between rounds if there are environments */
    uint32_t attempts;                    /* in all rounds */
    esc_writer *writer;
    bool is_generator_body;
} esc_translation;

typedef struct {
    esc_type *replaced, *by;
} esc_replacement;

typedef ESC_LIST(esc_replacement) esc_replacements;

typedef struct esc_front {
    lua_State *lua;       /* of the request that is being served */
    int anchors, helpers; /* registry references: Lua values by number and types by Lua value; language.lua's table */
    int anchor_count;
    int watches; /* a registry reference too, or 0 */
    esc_type *long_integer, *unsigned_integer,
        *character;                           /* vm.i64, vm.u64 and vm.char; scalars has the plain integer */
    bool u16_holds_characters, u16_is_joined; /* see joined_integer in strings.c */
    uint32_t round, depth;
    bool is_unsettled;
    const esc_function *without_result; /* one whose result this round gave up waiting for */
    esc_functions functions;
    ESC_LIST(struct esc_conversion *) conversions; /* see casts.c */
    esc_replacements replacements;                 /* see unify.c */
} esc_front;

bool esc_source_is_library(const char *source);
const char *esc_source_file(const char *source);
/* The instance of `closure` for these argument types, after dropping surplus ones and adding nils. */
esc_function *esc_front_instance(esc_program *program, esc_type *closure, esc_type *const *args, uint32_t count);
/* An instance that no call shares, so that what it stores is stored by an initialiser alone. */
esc_function *esc_front_initialiser(esc_program *program, esc_type *closure, esc_type *statics);
esc_function *esc_front_adapter(esc_program *program, esc_type *class, esc_selector *selector);
/* Translates `function` unless this round has, or is doing so further up. */
void esc_front_require(esc_program *program, esc_function *function);

/* ---- Lua values: vm/front/declared.c ---- */

void esc_declared_push(esc_program *program, const esc_type *type);
/* The type that the value on top of the stack declares, or NULL. Each of these pops that value. */
esc_type *esc_declared_type(esc_program *program);
/* The static type of the value, and its word if it has one. `name` is what the script calls it, if known. */
esc_type *esc_declared_value(esc_program *program, const char *name, esc_word *word);
/* Pushes a type's declaration, making one if no script did. */
void esc_declared_push_type(esc_program *program, esc_type *type);
void esc_declared_complete(esc_program *program, esc_type *type);
/* What `type` has under `name`, or NULL. A box has its struct's methods, and a class its base's. */
esc_type *esc_declared_method(esc_program *program, esc_type *type, const char *name);
bool esc_has_method_table(const esc_type *type);
void esc_declared_push_helper(esc_program *program, const char *name);
/* Calls the function under `count` arguments for a line of VM code, which its warnings name. It leaves one result, or
 * an error if it returns false. */
bool esc_declared_call_at(esc_program *program, const esc_function *function, int line, int count);
/* Prints a warning, unless this Lua state has printed it before. */
void esc_declared_warn(esc_program *program, const esc_function *function, int line, const char *message);
/* Whether the constant is in one of language.lua's sets, such as "generics". */
bool esc_declared_is_among(esc_program *program, const esc_type *type, const char *set);
esc_type *esc_declared_closure(esc_program *program, esc_proto *proto, esc_type *script, const char *source,
                               const char *name);
/* The text of a string constant, or NULL. */
const char *esc_declared_text(esc_program *program, const esc_type *type);

/* ---- Operands ---- */

typedef struct esc_operand {
    esc_type *type;
    esc_ins **words;
    esc_type *narrow; /* of a number: the storage type under 8 bytes that it came from, if any */
    /* Where a struct came from, so that a field store or a method can act in place. */
    enum { ESC_LOOSE, ESC_IN_SLOT, ESC_IN_MEMORY } home;
    int slot;
    uint32_t first_word;
    esc_ins *base, *offset;
    int64_t displacement;
    /* These have no type, and exist only on the way to a call. */
    enum { ESC_PLAIN, ESC_TABLE, ESC_METHOD } form;
    const char *key;                        /* a table's latest field, or the method */
    uint32_t position;                      /* in place of a key: that of an element, from 1 */
    const struct esc_operand *value, *rest; /* that field's value, and the table before it */
    esc_type *method_of;                    /* of a function with a `self`: the class that has it under `key` */
    const struct esc_operand *lacked_by;    /* of a nil: the script's table that has no `key` */
    esc_type *needs_receiver; /* of a method that was read from an object with a dot: that object's type */
    bool has_needless_colon;  /* of a function of the library that was read from a table with a colon */
    bool is_extension;        /* of a function that stands for a method */
    const char *name;         /* what the script calls it, for messages */
} esc_operand;

typedef const esc_operand *esc_arg;
typedef struct esc_args {
    esc_arg *at;
    uint32_t count, room;
} esc_args;

typedef struct {
    esc_block *block;
    const esc_pos *pos;
    esc_arg *slots;
    esc_args results; /* of a return */
} esc_path;

typedef struct {
    ESC_LIST(esc_path) arrivals;
    bool is_started;
    esc_block *block; /* if it was started as a block of its own, */
    esc_arg *slots;   /* with these */
    bool *has_param;  /* by slot */
} esc_merge;

typedef struct esc_translator {
    esc_program *program;
    esc_function *function;
    esc_proto *proto; /* NULL in an adapter, and in any other function that has a writer */
    esc_arena *scratch;
    esc_builder b;
    int pc;
    esc_arg *slots;
    esc_args multiple; /* the results of a call whose number is open */
    esc_ins *closure;
    esc_merge *merges;                   /* by pc */
    uint32_t next_leader;                /* no leader before this one has a path waiting */
    esc_type ***loop_types;              /* by pc and slot: what an earlier attempt saw come round a loop */
    esc_call_profile **dispose_profiles; /* by loop: every way out of one shares a profile, as a finally block would */
    esc_call_profile **shared_profile;   /* the one for the call being made, if any */
    bool has_widened;
    ESC_LIST(esc_path) returns;
    struct esc_generator_body *generator_body; /* NULL in any other function */
    jmp_buf next_path;
} esc_translator;

/* ---- vm/front/translate.c, paths.c, instructions.c ---- */

void esc_translate(esc_program *program, esc_function *function);
_Noreturn void esc_refuse(esc_translator *t, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Ends this path with a trap. `numbers` fill the message's "%d". */
_Noreturn void esc_trap(esc_translator *t, const char *message, uint32_t count, esc_ins *const *numbers);
_Noreturn void esc_abandon(esc_translator *t);
void esc_need_function(esc_translator *t, esc_function *function);
void esc_at_line(esc_translator *t, int line);
/* A branch whose sides the interpreter counts. */
void esc_branch_profiled(esc_translator *t, esc_ins *condition, esc_block *if_true, esc_block *if_false);
/* Calls `then` on the side of a branch where `condition` holds, and joins the two. It must leave the slots alone. */
void esc_when(esc_translator *t, esc_ins *condition, void (*then)(esc_translator *t, const void *context),
              const void *context);
/* Adds parameters of these types to the current block. */
esc_args esc_add_params(esc_translator *t, esc_types types);

esc_arg esc_slot_read(esc_translator *t, int slot);
void esc_slot_write(esc_translator *t, int slot, esc_arg value);
void esc_cell_store(esc_translator *t, esc_arg cell, esc_arg value, const char *name);
/* Gives a `local function` that captures its own cell that cell, if this instruction declares one. */
void esc_cell_open_own(esc_translator *t, int slot);
/* The type that holds values of both, or NULL. esc_join refuses instead, and names `where`. */
esc_type *esc_common_type(esc_translator *t, esc_type *a, esc_type *b);
esc_type *esc_join(esc_translator *t, esc_type *a, esc_type *b, const char *where);
/* Moves on to `pc`. False if that ends the current block. */
bool esc_path_advance(esc_translator *t, int pc);
void esc_path_return(esc_translator *t, esc_args results);
/* False if nothing reaches `pc`. */
bool esc_path_start(esc_translator *t, int pc);
/* Calls `side` for each way that `condition` can go, with the builder and slots of that way. */
void esc_path_fork(esc_translator *t, esc_ins *condition, void (*side)(esc_translator *t, bool holds));

/* False if it ends the block. */
bool esc_translate_instruction(esc_translator *t);
/* Disposes of the cursors of the loops that a step to `pc` leaves; 0 leaves all. */
void esc_leave_loops(esc_translator *t, int pc);
/* Where a step to `pc` really goes: a vm.using has no test, so the step enters its body or leaves it. */
int esc_skip_using_test(esc_translator *t, int pc);
bool esc_loop_is_using(esc_translator *t, esc_each_loop loop);
/* The slot of what leaving `loop` from here disposes of, or -1. */
int esc_loop_resource(esc_translator *t, esc_each_loop loop);
/* Calls dispose(), or else close(), unless `resource` is nil. */
void esc_dispose_resource(esc_translator *t, esc_arg resource);
/* The three values of a generic for over vm.using. */
esc_args esc_using(esc_translator *t, esc_arg resource);
void esc_translate_for(esc_translator *t);
void esc_translate_each(esc_translator *t);

/* ---- vm/front/generators.c, yields.c ---- */

/* Notes what the function is to a generator, if it has to do with one. */
void esc_generator_prepare(esc_translator *t);
/* Starts a generator's body, and gives its arguments. */
esc_args esc_generator_enter(esc_translator *t);
void esc_yield(esc_translator *t, esc_arg element);
/* What a `return` in the body gives. */
esc_args esc_generator_results(esc_translator *t, esc_args results);
/* Turns the finished, tidy body into a method that returns at each yield. */
void esc_generator_split(esc_translator *t);

/* ---- vm/front/operands.c ---- */

esc_operand *esc_operand_new(esc_translator *t, esc_type *type);
esc_operand *esc_operand_copy(esc_translator *t, esc_arg value);
/* A struct that is cut off from its home; any other value as it is. */
esc_arg esc_operand_loose(esc_translator *t, esc_arg value);
esc_arg esc_operand_word(esc_translator *t, esc_type *type, esc_ins *word);
esc_arg esc_operand_of(esc_translator *t, esc_ins *word);
esc_arg esc_operand_zero(esc_translator *t, esc_type *type);
/* Pops a Lua value. */
esc_arg esc_operand_from_lua(esc_translator *t, const char *name);
/* False, pushing nothing, unless it is a constant. */
bool esc_operand_to_lua(esc_translator *t, esc_arg value);
esc_arg esc_operand_constant(esc_translator *t, const esc_constant *constant);
extern const char esc_no_tables[];
/* Refuses tables and uncalled methods. */
esc_arg esc_plain(esc_translator *t, esc_arg value);
/* "the integer 'count'", for messages. */
const char *esc_describe(esc_translator *t, esc_arg value);
esc_type *esc_as_type(esc_translator *t, esc_arg value); /* NULL unless it is a type */
esc_args esc_args_of(esc_translator *t, uint32_t count, const esc_arg *args);
#define ESC_ARGS(t, ...) esc_args_of(t, sizeof((esc_arg[]){__VA_ARGS__}) / sizeof(esc_arg), (esc_arg[]){__VA_ARGS__})
esc_arg esc_arg_at(esc_translator *t, esc_args args, uint32_t index); /* nil past the last */

/* ---- vm/front/convert.c ---- */

/* `role` names the target in messages. Only an explicit conversion casts down. */
esc_arg esc_convert(esc_translator *t, esc_arg value, esc_type *to, const char *role);
esc_arg esc_cast(esc_translator *t, esc_arg value, esc_type *to);
esc_ins *esc_is(esc_translator *t, esc_arg value, esc_type *type);
esc_arg esc_box(esc_translator *t, esc_arg value, esc_type *type);
esc_arg esc_unbox(esc_translator *t, esc_arg value, esc_type *type);
/* Whether no value of the type `given` can be a `wanted`, going by the results that interfaces declare. */
bool esc_cannot_be(esc_program *program, esc_type *given, esc_type *wanted);
bool esc_has_methods(esc_program *program, esc_type *class, esc_type *interface);

/* ---- vm/front/casts.c ---- */

/* Notes that an object of `class` may have lost its static type. */
void esc_note_dynamic(esc_program *program, esc_type *class);
/* Notes that values of the static type `from` become a `to`: all of them, or those that pass a check. */
void esc_note_conversion(esc_program *program, esc_type *from, esc_type *to, bool is_checked);
typedef bool esc_trial(void *context, esc_type *class, esc_type *interface);
/* Asks `passes` about each class that a check can meet. It may note further conversions, which are followed too. */
void esc_follow_conversions(esc_program *program, esc_trial *passes, void *context);

/* ---- vm/front/objects.c ---- */

esc_ins *esc_class_id(esc_translator *t, esc_type *class);
esc_ins *esc_new_object(esc_translator *t, esc_type *type, esc_ins *length);
/* An object that is in the frame at every tier, so nothing may keep it. */
esc_ins *esc_new_in_frame(esc_translator *t, esc_type *type);
esc_ins *esc_instance(esc_translator *t, esc_type *type);
void esc_check(esc_translator *t, esc_ins *condition, const char *message, esc_ins *a, esc_ins *b);
/* `doing` completes "nil reference: ". */
void esc_check_null(esc_translator *t, esc_arg value, const char *doing);
esc_arg esc_load_field(esc_translator *t, esc_ins *object, const esc_type *type, const esc_field *field);
void esc_store_field(esc_translator *t, esc_ins *object, const esc_type *type, const esc_field *field, esc_arg value);
esc_arg esc_load_self(esc_translator *t, esc_arg self);
esc_arg esc_load_element(esc_translator *t, esc_arg array, esc_ins *index);
/* A struct as its home holds it now, and the other way round. */
esc_arg esc_struct_current(esc_translator *t, esc_arg value);
void esc_struct_update(esc_translator *t, esc_arg target, uint32_t first_word, esc_arg value);
esc_arg esc_index(esc_translator *t, esc_arg base, esc_arg key);
esc_arg esc_member(esc_translator *t, esc_arg base, const char *name, bool is_method_call);
void esc_assign(esc_translator *t, esc_arg base, esc_arg key, esc_arg value);
/* The table constructor `table` with one more entry, whose key is a field's name or an element's position. */
esc_arg esc_table_with(esc_translator *t, esc_arg table, esc_arg key, esc_arg value);
esc_arg esc_construct(esc_translator *t, esc_type *type, esc_args args);

/* ---- vm/front/typed.c ---- */

/* The type of a field that is to hold `value`: its own, or for a number the width that it was declared with. */
esc_type *esc_stored_type(esc_arg value);
esc_arg esc_with_width(esc_translator *t, esc_arg value, esc_type *narrow);
/* As esc_convert, but a number that is known to fit is not wrapped again. */
esc_arg esc_convert_declared(esc_translator *t, esc_arg value, esc_type *to, const char *role);
/* `value` as parameter `index` of a function that has a signature. */
esc_arg esc_typed_argument(esc_translator *t, const esc_lambda *lambda, uint32_t index, esc_arg value);
/* What a `return` gives, once the signature of the function being translated, if any, has converted it. */
esc_args esc_typed_results(esc_translator *t, esc_args results);
/* Whether it uses vm.stored_type, and so is compiled for the width of each argument. */
bool esc_asks_for_widths(const esc_proto *proto);
/* The parameter type of the instance of `lambda` that takes an argument declared as `given`. */
esc_type *esc_parameter_type(esc_translator *t, const esc_lambda *lambda, uint32_t index, esc_type *given);
/* Gives each result type the width that every return agrees on. */
void esc_narrow_results(esc_translator *t, esc_types *types);
/* The type that vm.var or a signature gave `local`, or NULL. */
esc_type *esc_local_type(const esc_translator *t, const esc_local *local);
/* vm.var. A NULL `value` is the type's zero. */
esc_arg esc_declare_local(esc_translator *t, esc_type *type, esc_arg value);

/* ---- vm/front/inheritance.c ---- */

/* For reading a declaration: allows for subclasses of `class`, and gives it the virtual methods of its base. */
void esc_class_open(esc_program *program, esc_type *class);
void esc_class_inherit(esc_program *program, esc_type *class);
/* Whether it has no subclasses. The function being translated may then rely on that. */
bool esc_class_is_leaf(esc_translator *t, esc_type *class);
bool esc_class_is_abstract(esc_program *program, esc_type *class);
/* The arguments for a call of the method `name` of `class`, whose `self` has the type of the class that defines it. */
esc_args esc_class_pass_self(esc_translator *t, esc_type *class, const char *name, esc_args args);
/* These note that `selector` may be called on a `class` or any subclass, and that an object of `class` is made. */
void esc_class_dispatch(esc_translator *t, esc_type *class, esc_selector *selector);
void esc_class_make(esc_translator *t, esc_type *class);

/* ---- vm/front/strings.c ---- */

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

/* ---- vm/front/closures.c ---- */

esc_arg esc_make_closure(esc_translator *t, esc_proto *child, int slot);
esc_arg esc_upvalue_read(esc_translator *t, int index);
void esc_upvalue_write(esc_translator *t, int index, esc_arg value);
void esc_check_capturable(esc_translator *t, esc_arg value, const char *name);
/* A local function that is only called, put together for one call. */
esc_arg esc_local_function(esc_translator *t, const esc_local *local);
/* For a built-in such as tostring, a function of `arity` parameters that calls it; any other value as it is. */
esc_arg esc_closure_if_intrinsic(esc_translator *t, esc_arg value, uint32_t arity);
/* A function that calls that method of its first argument. */
esc_arg esc_unbound_method(esc_translator *t, const esc_selector *selector);
esc_arg esc_bind(esc_translator *t, esc_arg receiver, const char *name);

/* ---- vm/front/environments.c ---- */

/* Adds a field to a closure or environment, or changes its type, and asks for another round if that is a change. */
void esc_field_retype(esc_translator *t, esc_type *holder, const char *name, esc_type *type);
/* Starts an attempt at the function. */
void esc_environments_prepare(esc_translator *t);
/* Makes the environments, and declares the captured variables, whose scopes a step to `pc` enters. */
void esc_environments_enter(esc_translator *t, int pc);
/* NULL if the function being translated needs only constants from it, and so was not given it. */
esc_arg esc_environment_find(esc_translator *t, const struct esc_scope *scope);
/* The field of a closure that leads to this scope's environment. */
const char *esc_environment_field(esc_translator *t, const struct esc_scope *scope);
/* Whether the function that declares `local` reads it from its environment, and not from its slot. */
bool esc_environment_holds(const esc_translator *t, const esc_local *local);
bool esc_environment_holds_struct(const esc_translator *t, const esc_local *local);
esc_arg esc_environment_read(esc_translator *t, const esc_local *local);
void esc_environment_write(esc_translator *t, const esc_local *local, esc_arg value);

/* ---- vm/front/unify.c ---- */

/* If these are closure types that can be one, makes them so from the next round. */
void esc_unify_closures(esc_translator *t, esc_type *a, esc_type *b);
/* The type that has replaced that of a closure or an environment, or else the type itself. */
esc_type *esc_unified(esc_translator *t, esc_type *type);

/* ---- vm/front/arity.c ---- */

/* How the source of every function that vm.bind makes starts. */
#define ESC_BOUND_SOURCE "@escapement/bind/"

enum { ESC_ANY_COUNT = ESC_MAX_SLOTS };

typedef struct {
    uint32_t least, most;
} esc_arity;

/* The overload that a call with `count` arguments reaches, or the nearest to it; a closure without any as it is. */
esc_type *esc_overload(esc_type *closure, uint32_t count);
/* How many arguments, after the `receivers`, a function takes when it is passed on: one if it can, or else its fewest.
 */
uint32_t esc_usual_arity(esc_type *closure, uint32_t receivers);
/* Refuses a surplus or missing argument, and gives the arguments to pass. A call in last place counts as one of the
 * `written`, since dropping its other results is everyday Lua, and gives more only where they are needed. */
esc_args esc_check_arguments(esc_translator *t, esc_arg callee, esc_args args, uint32_t written);
/* Refuses a function that was passed on, and is now called with too few arguments for it. */
void esc_check_callback(esc_translator *t, esc_type *closure, uint32_t count);

/* ---- vm/front/calls.c ---- */

/* Refuses a table constructor as the first argument of `callee`, unless that is a type or vm.func. */
void esc_check_takes_table(esc_translator *t, esc_arg callee);
esc_args esc_call_value(esc_translator *t, esc_arg callee, esc_args args);
esc_args esc_call_method(esc_translator *t, const char *name, esc_args args);
/* How many arguments a method takes after its receiver, or -1 if there is no such method. */
int esc_method_arity(esc_translator *t, esc_type *type, const char *name);
esc_selector *esc_find_selector(esc_translator *t, esc_type *type, const char *name);
bool esc_has_method(esc_translator *t, esc_type *type, const char *name);
esc_function *esc_callee(esc_translator *t, esc_type *closure, esc_type *const *args, uint32_t count);
/* The type of the first result of `callee`. It may end this path until a later round knows. */
esc_type *esc_first_result(esc_translator *t, esc_function *callee);
esc_args esc_adapt(esc_translator *t, esc_args args);

/* ---- vm/front/extensions.c ---- */

/* The function that vm.extend offers to `type` under `name`, or NULL. */
esc_arg esc_extension(esc_translator *t, esc_type *type, const char *name);
/* Pushes a list of the method tables of every vm.extend that is offered to `type`. */
void esc_push_extensions(esc_translator *t, esc_type *type);
/* The name of the method of `class` that a call of `selector` reaches: one from vm.explicit, or else its own. */
const char *esc_implementation_name(esc_translator *t, esc_type *class, const esc_selector *selector);

/* ---- vm/front/members.c ---- */

/* "a, b, c": what a script may write after `x.`, `x:` and `T.`. */
const char *esc_field_names(esc_translator *t, const esc_type *type);
const char *esc_method_names(esc_translator *t, esc_type *type);
const char *esc_function_names(esc_translator *t, esc_type *type);

/* ---- vm/front/operators.c, intrinsics.c ---- */

esc_ins *esc_truth(esc_translator *t, esc_arg value);
esc_ins *esc_choose(esc_translator *t, esc_ins *condition, esc_ins *if_true, esc_ins *if_false);
esc_ins *esc_equal(esc_translator *t, esc_arg a, esc_arg b);
esc_ins *esc_order(esc_translator *t, esc_arg a, esc_arg b, bool or_equal);
esc_arg esc_number(esc_translator *t, esc_arg value, const char *use);
esc_ins *esc_float(esc_translator *t, esc_arg number);
/* The type of the sum of two numbers. */
esc_type *esc_promoted(esc_translator *t, esc_type *a, esc_type *b);
/* `left op right`. */
esc_ins *esc_with_int(esc_translator *t, esc_op op, esc_ins *left, int64_t right);
/* `symbol` is one of + - * / % ^ */
esc_arg esc_arithmetic(esc_translator *t, char symbol, esc_arg a, esc_arg b);
/* `op` is DIV or REM. */
esc_arg esc_divide(esc_translator *t, esc_op op, esc_arg a, esc_arg b);
esc_args esc_call_intrinsic(esc_translator *t, const char *name, esc_args args);
esc_arity esc_intrinsic_arity(const char *name);
/* The cursor protocols, for loops and for the intrinsics that spell them out. */
const char *const *esc_cursor_protocol(esc_translator *t, esc_type *type); /* two names, or NULL */
esc_arg esc_cursor_open(esc_translator *t, esc_arg source);
esc_arg esc_cursor_advance(esc_translator *t, esc_arg cursor);
esc_arg esc_cursor_element(esc_translator *t, esc_arg cursor);
void esc_cursor_dispose(esc_translator *t, esc_arg cursor);

/* ---- vm/front/watches.c ---- */

/* Pops a table and a key, or a function and the number of an upvalue, whose value this code takes as a constant. */
void esc_watch(esc_translator *t, const char *name);
/* Fails if `root` can reach code with such a value that has changed. */
esc_status esc_check_watches(esc_program *program, esc_function *root, esc_error *err);

/* ---- vm/front/threads.c ---- */

esc_args esc_thread_primitive(esc_translator *t, const char *name, esc_args args);

#endif
