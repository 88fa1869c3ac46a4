/* vm/site.h: allocation sites, their counters, and the verdicts that passes record on them.
 * Every copy of an allocation has a site of its own; reports merge those that share a line. */
#ifndef ESC_VM_SITE_H
#define ESC_VM_SITE_H

#include "vm/ir.h"

/* clang-format off */
/* Why an object lives where it does: code, reason, and for the heap the change that would free it. */
#define ESC_REASONS(X) \
    X(SCALAR, "scalar_replaced", "it does not escape, so its fields are plain variables", NULL) \
    X(UNUSED, "unused", "it is only written and read back on the spot", NULL) \
    X(STACK, "stack_allocated", "it does not escape, so it lives in the frame", NULL) \
    X(PARTIAL, "escapes_on_a_branch", "it is allocated only on the branches where it escapes", \
      "keep it from escaping on that branch too") \
    X(COLD_PATH, "cold_path", "optimised code took a path that it had left out, and finished in the interpreter", \
      "warm up for longer: the next compilation includes that path") \
    X(INTERPRETED, "interpreted", "the code was interpreted, and the interpreter makes every object", \
      "run it until it is optimised (--warmup), with --tier auto") \
    X(BASELINE, "baseline", "baseline code has no escape analysis", "use --tier auto") \
    X(SWITCHED_OFF, "switched_off", "the optimisation that would remove it is switched off", "leave out the --no-... switch") \
    X(STATIC, "stored_in_static", "it is stored in a static", "keep it in a local variable, or store its contents instead") \
    X(HEAP_OBJECT, "stored_in_heap", "it is stored in an object that outlives this code", \
      "keep it in a local variable, or make it a struct that is stored inline") \
    X(HELD, "stored_in_object", "it is stored in another object, which this model treats as an escape", \
      "hold it in a local variable, or make its holder a struct") \
    X(HELD_BY_STRUCT, "stored_in_struct", "it is stored in a struct, which this model treats as an escape", \
      "hold it in a local variable") \
    X(RETURNED, "returned", "it is returned to a caller that did not inline this function", \
      "let the caller inline it, or return a struct by its own type") \
    X(PASSED, "passed_to_call", "it is passed to a call that was not inlined", "let that call be inlined, or pass a struct") \
    X(VIRTUAL, "virtual_call", "it is used by a call whose target is not known", \
      "give the variable the concrete type, so that no interface is in the way") \
    X(OPAQUE, "opaque", "it is passed to vm.opaque", "leave out vm.opaque") \
    X(MERGED, "merged", "one variable holds this object or another", "use it before the branches meet, or make one object after they do") \
    X(MERGED_AND_WRITTEN, "merged_and_written", "it is written to, or its class or identity is tested, after a merge", \
      "finish it before the branches meet") \
    X(LOOP_CARRIED, "loop_carried", "it is carried into the next turn of a loop", "carry its fields in variables, or update one object in place") \
    X(IN_LOOP, "in_loop", "it is made in a loop, where this model puts nothing on the stack", \
      "move the loop's body to a function that is not inlined, or make the object before the loop") \
    X(CYCLE, "held_by_local", "it is held by a local object that cannot be removed", "break the cycle, or free its holder first") \
    X(SHARED_FIELD, "shares_a_field", "it takes turns with another object in one field", "give each a variable of its own") \
    X(VARIABLE_LENGTH, "variable_length", "its length is known only at run time", "give it a constant length") \
    X(VARIABLE_INDEX, "variable_index", "it is indexed by a variable", "index it by constants, or reuse one array") \
    X(TOO_LARGE, "too_large", "it is over this model's size limit", "make it smaller, or reuse one") \
    X(FRAME_FULL, "frame_full", "the frame has no room for more objects", "split the function") \
    X(KIND, "never_on_stack", "this model keeps no such object off the heap", "use a struct, or a later runtime")
/* clang-format on */

#define ESC_REASON_ENUM(name, code, reason, advice) ESC_WHY_##name,
typedef enum { ESC_WHY_UNDECIDED, ESC_REASONS(ESC_REASON_ENUM) } esc_reason;

/* The way by which an object escapes, a step at a time. */
typedef struct esc_trail {
    esc_reason reason; /* of the last step */
    const esc_pos *pos;
    const char *step;
    const struct esc_trail *next;
} esc_trail;

struct esc_site {
    uint64_t objects;     /* made on the heap, */
    uint64_t array_bytes; /* and their bytes if their length varies */
    esc_type *type;
    const esc_pos *pos;
    const esc_site *origin;  /* in the unoptimised code */
    const esc_pos *user_pos; /* for library code, the script's line that first ran it */
    const esc_code *code;    /* NULL in interpreted code */
    int64_t length;          /* of an array; negative if it varies */
    enum { ESC_ON_HEAP, ESC_ON_STACK, ESC_AS_SCALARS } placement;
    esc_reason reason;
    const esc_trail *trail;
    const esc_pos *blocked_at; /* where scalar replacement met its reason */
    bool is_pinned;            /* its reason is final */
    bool is_sunk;              /* it stands on a branch where its object escapes */
};

static inline void esc_site_count(esc_site *site, uint64_t bytes) {
    site->objects++;
    if (site->length < 0) site->array_bytes += bytes;
}

const char *esc_reason_text(esc_reason reason);
esc_site *esc_site_new(esc_vm *vm, esc_type *type, const esc_pos *pos);
esc_site *esc_site_copy(esc_vm *vm, const esc_site *site, const esc_pos *pos);
/* Notes the script line on whose behalf library code allocates, from the frames below `top`. */
void esc_site_find_user(esc_vm *vm, esc_site *site, const char *top);
const esc_trail *esc_trail_new(esc_vm *vm, esc_reason reason, const esc_pos *pos, const esc_trail *next,
                               const char *format, ...) __attribute__((format(printf, 5, 6)));

#endif
