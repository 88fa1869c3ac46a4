/* vm/model.h: a model is an object layout and a row of switches and limits for the one optimiser.
 * No pass knows a model's name. A limit of 0 switches its rule off, unless its comment says otherwise. */
#ifndef ESC_VM_MODEL_H
#define ESC_VM_MODEL_H

#include "vm/options.h"

typedef struct {
    uint64_t calls;                   /* optimise after this many calls, */
    uint64_t least_calls, with_turns; /* or this many, once calls and loop turns together reach the second */
    uint64_t delay_ticks;             /* calls count only this long after the function's first */
    uint64_t unprofiled_calls;        /* what a function did in its first calls is not in its profile */
    uint64_t loop_turns;              /* replace a running loop after this many turns */
    bool turns_per_call;              /* which start again at each call */
} esc_tier_rules;

/* Bytes of machine code for each. A check counts as a call, for the stub by which it fails. */
typedef struct {
    uint32_t instruction, call, allocation, reference_store;
} esc_machine_sizes;

/* How .NET weighs a callee at a site that is not in a loop. */
typedef struct {
    uint32_t call, struct_call, static_read;         /* bytes of machine code for each, */
    uint32_t static_write, new_array, element_store; /* the last of a reference */
    uint32_t array_walk; /* a foreach over an argument, which loses the allowance for one that feeds a range check */
    uint32_t most_with_loop; /* of those, for a callee that has a loop */
    uint32_t most_bytes;     /* of IL, for any callee */
} esc_inline_costs;

typedef struct {
    /* Sizes are in bytes of JVM or IL bytecode, estimated from the length of LuaJIT's. */
    uint32_t trivial_bytes;         /* inlined however rarely it is called */
    uint32_t cool_bytes, hot_bytes; /* the most that is inlined at a site below, and from, `hot_frequency` */
    double hot_frequency;           /* runs of the site for each entry to the function that contains it */
    double rare_frequency;          /* below it nothing is inlined */
    uint32_t total_bytes;           /* of all the callees of one compilation */
    uint32_t depth, recursion;
    uint32_t compiled_bytes; /* a callee already compiled to more machine code is refused */
    esc_machine_sizes machine;
    bool favours_factories;   /* a function that returns an iterator is always at a hot site */
    bool follows_fresh;       /* a call that is given, or returns, a fresh object is always at a hot site */
    uint32_t fresh_factor;    /* and its callee may be this many times larger */
    uint32_t fresh_recursion; /* the limit on recursion along a chain of fresh receivers */
    bool skips_straight_code; /* a function with no branch or virtual call is not profiled, so no site in it is hot */
    bool loops_need_heat;     /* a callee with a loop is inlined only at a hot site */
    bool ignores_slow_paths;  /* the library's mark for what .NET never inlines */
    bool inlines_finally;     /* a callee with a loop that disposes of its cursor */
    bool forces_at_any_depth; /* a callee that is marked to be always inlined */
    bool refuses_static_structs; /* a callee that reads the whole of a static struct */
    bool forgets_result_class;   /* of an inlined callee that returns an interface */
    esc_inline_costs costs;
} esc_inline_rules;

/* The size, in IR instructions, that inlining may grow a function to, by what a call stands to gain. */
typedef struct {
    uint32_t freeing_size;      /* it is given, or returns, a fresh object */
    uint32_t object_size;       /* of which one object that it is given pays for this much */
    uint32_t plain_size;        /* it saves only the call, at a site that runs once for each entry to the function */
    uint32_t most_heat;         /* that is scaled by the root of the frequency, taken between this and its inverse */
    uint32_t plain_callee_size; /* and the callee is no larger than this, or a call costs little beside it */
    uint32_t cheap_size;        /* a callee this small that calls nothing needs no budget at a hot site */
    uint32_t recursive_size;    /* it leads back to the function, so the copy has more such calls in it */
    uint32_t discarded_size;    /* once this much of a function's code has been thrown away, it keeps all its paths */
    bool predicates;            /* an inner loop's checks are made in front of it */
    uint32_t tiny_loop_size;    /* one this small, of a few turns and inside another, is unrolled for speed alone */
    /* The other models do without this, as the size of code decides what they inline. */
    float selected_likelihood; /* a branch whose sides are both this likely may become a select */
} esc_compile_budget;

typedef struct {
    uint32_t exhaustive_classes; /* a site that has seen no more than these guesses them all */
    uint32_t wide_size;      /* so does one that has seen more, as many as were profiled, up to this size of function */
    uint32_t likely_classes; /* any other guesses this many at most, */
    double interface_share, function_share; /* each with this share of the calls; a class's method has the second */
    bool from_hierarchy;                    /* a virtual method with one body in the program needs no guess */
    bool from_targets;                      /* without a profile, guess among the classes that exist */
    uint32_t split_size;                    /* code this large is copied for each class that a variable may hold */
    bool splits_only_enumerators;           /* and only after a guess, outside a replaced loop */
    double split_frequency;                 /* where the enumerator is asked for this often in each call */
} esc_guess_rules;

/* READ_ONLY: each read must be one that could have been made at the merge itself. */
typedef enum { ESC_MERGE_NONE, ESC_MERGE_READ_ONLY, ESC_MERGE_ANY } esc_merge_rule;

typedef struct {
    bool enabled;
    bool only_stack_objects; /* it only speeds up what would be on the stack anyway */
    bool feeds_inlining;     /* classes found by it are used to inline further */
    bool partial;            /* an object is allocated on the branches where it escapes, and not before */
    bool cycles;             /* objects that point at each other go too */
    bool knows_autoboxes;    /* a vm.autobox class never changes, so its reads can move above any merge */
    bool unwraps;            /* the reads of a box are folded before the function that makes it is inlined */
    esc_merge_rule merges;
    uint32_t array_length, fields;
    uint32_t unrolled_turns, unrolled_weight; /* a loop within both is unrolled, if that can free an object */
    uint32_t call_weight, allocation_weight, barrier_weight; /* what each adds to a turn, beyond one instruction */
    uint32_t checked_turns;   /* a longer one only if nothing in it can fail; 0 is no limit */
    uint32_t copied_elements; /* but a copy of this many is loads and stores from the start */
    bool one_object_a_field;  /* objects that take turns in one field stay, if paths with different ones meet */
    bool pins_volatile;       /* so does one that is read back from a volatile field */
    bool drops_unused; /* an object, not a closure, that is only filled in and read back goes, whatever else holds */
    uint32_t unused_bytes; /* but only if all of that is within this many bytes of its start */
    bool drops_unboxed;    /* a box that is at once unboxed, or called through an interface, is never made */
} esc_scalar_rules;

typedef struct {
    bool objects, arrays, delegates;
    bool variable_arrays, in_loops;
    bool held_by_objects, held_by_structs; /* an object stored in a local one does not escape by that */
    bool structs_as_a_whole;               /* if one reference read from a struct escapes, all that it holds do */
    bool summaries;                        /* a call is no escape if no callee keeps the argument */
    uint64_t object_bytes;
    uint32_t uncounted_bytes; /* of each object, against that limit */
    uint32_t frame_bytes;
} esc_stack_rules;

/* A string is one object with its characters in it. Without these figures, it holds an array of bytes. */
typedef struct {
    uint32_t fixed_bytes; /* the header, the length and any terminator */
    uint32_t character_bytes;
} esc_string_layout;

typedef struct {
    const char *name;
    const esc_layout *layout;
    uint32_t release;           /* of the real runtime, for a library whose original differs between releases */
    const char *language;       /* in which the real runtime is programmed; NULL if there is none */
    uint32_t delegate_bytes;    /* closures are C#'s: a block's lambdas share one object, and each is this large */
    bool keeps_gaps_in_bases;   /* a subclass fills only the padding after its base's last field */
    bool keeps_struct_order;    /* of one without references; a script cannot say it, so ours are packed */
    bool has_interpolation;     /* which `..` stands for, and which costs less than + */
    bool has_csharp_generators; /* they note their thread, and have the methods that .NET cannot see through */
    bool is_switched_off;       /* an option has turned off some way of removing allocations */
    bool leaves_out_cold_paths; /* and deoptimises when one is taken */
    bool keeps_harmless_paths;  /* unless it has nothing to do with objects */
    bool has_warm_library;      /* every path of a vm.warm function counts as taken */
    bool compiles_handlers;     /* of a vm.using, although they have never run */
    bool fuses_builders;        /* in class files, one expression of StringBuilder appends is a concatenation */
    esc_string_layout strings;
    esc_tier_rules tiers;
    esc_inline_rules inlining;
    esc_compile_budget budget;
    esc_guess_rules guessing;
    esc_scalar_rules scalars;
    esc_stack_rules stack;
} esc_model;

/* The named model, with the options' switches applied. */
esc_status esc_model_choose(const esc_vm_options *options, esc_model *model, esc_error *err);

/* The name of the latest release of the same runtime, or NULL if there is no later one. */
const char *esc_model_latest(const esc_model *model);

#endif
