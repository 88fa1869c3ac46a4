/* vm/ir/program.h: the types, functions and sites of one runtime, with the model and the heap that they are laid
 * out for. The front end adds to it, the optimiser reads it, and nothing in it runs code. */
#ifndef ESC_VM_IR_PROGRAM_H
#define ESC_VM_IR_PROGRAM_H

#include "vm/ir/function.h"
#include "vm/ir/site.h"
#include "vm/model.h"

/* What one run of a pass did, as text. */
typedef struct {
    const esc_code *code;
    const char *pass, *before, *after;
} esc_rewrite;

/* One of the library's names, and that of its original in the model's language: Pair and KeyValuePair. */
typedef struct {
    const char *name, *original;
} esc_spelling;

struct esc_program {
    esc_arena arena;
    esc_vm_options options;
    esc_model model;
    bool verifies_ir;
    esc_heap *heap;
    esc_mutator *mutator;
    struct esc_front *front; /* the front end's own state */

    esc_type *scalars[ESC_REF + 1], *nil; /* by storage; the last is `any` */
    esc_type *classes[ESC_MAX_SHAPES];    /* by shape id */
    uint32_t class_count, alias_count;
    uint64_t literal_bytes;       /* of the immortal strings */
    esc_functions functions;      /* the linked ones */
    ESC_LIST(esc_ir *) optimised; /* all the IR that the optimiser has made */
    ESC_LIST(esc_site *) sites;
    ESC_LIST(const char *) caveats; /* what it uses that the modelled runtime lacks */
    ESC_LIST(esc_spelling) spellings;
    ESC_LIST(esc_rewrite) rewrites; /* those that options.ir_after asks for */
    esc_blocks outlined;            /* in a trial: the headers of loops whose bodies count as functions of their own */
    bool summaries_are_current;
    uint32_t visit; /* the mark of the latest walk over the call graph */
};

extern const char esc_too_many_classes[];

/* Tells the heap of an object type. False when the shape ids have run out. */
bool esc_program_add_class(esc_program *program, esc_type *class);
/* The one object of a closure that captures nothing. */
esc_object *esc_program_shared_instance(esc_program *program, esc_type *class);
uint32_t esc_program_length_of(const esc_program *program, esc_object *object); /* 0 unless an array */
void esc_program_release(esc_program *program);

#endif
