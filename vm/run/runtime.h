/* vm/run/runtime.h: the state of one runtime, and what interpreted and native code call into.
 *
 * Frames lie on a stack of their own, beside the C stack. A frame holds stack objects and references, and whenever it
 * is not the running one it ends in a pointer to its safepoint. A callee's frame starts where its caller's ends, so
 * nothing is linked or unlinked: the collector walks down from the top. */
#ifndef ESC_VM_RUN_RUNTIME_H
#define ESC_VM_RUN_RUNTIME_H

#include "vm/ir/ir.h"
#include "vm/ir/site.h"
#include "vm/model.h"

#include <setjmp.h>

enum { ESC_REGISTER_WORDS = 4, ESC_MAX_WORDS = 1024 };

/* Every function is entered so, whichever tier runs it. Further arguments and results are in esc_vm.words. */
typedef uint64_t esc_entry(char *frame, esc_function *function, uint64_t a, uint64_t b, uint64_t c, uint64_t d);

typedef struct esc_safepoint {
    const esc_pos *pos; /* NULL when the frame above has taken over this call */
    uint32_t frame_bytes, root_count;
    const uint32_t *root_offsets;
} esc_safepoint;

/* What a function does with the object in one argument word, and with the objects reachable from it. */
typedef struct {
    const struct esc_trail *escapes, *contents_escape;
    bool returned, contents_returned;
    bool rearranged; /* the object is given others that were reachable from it */
} esc_summary;

typedef enum { ESC_INLINE_AS_USUAL, ESC_INLINE_ALWAYS, ESC_INLINE_NEVER, ESC_INLINE_SLOW_PATH } esc_inline_mark;

/* A closure's code for one list of argument types, or an adapter from a selector to one class's method. */
struct esc_function {
    esc_entry *entry;
    esc_vm *vm;
    const char *name, *file;
    int line;
    bool in_library;
    esc_type *closure; /* it is the first argument, unless it captures nothing */
    esc_types params, results;
    uint32_t param_words;
    bool returns;
    esc_ir *ir;

    esc_selector *selector; /* of an adapter, whose first parameter is the receiver */
    esc_function *adapted;

    uint32_t bytecode_bytes;
    esc_inline_mark mark;
    bool has_finally; /* a loop in it disposes of its cursor */
    bool returns_cursor;
    bool may_collect;
    struct esc_translation *translation; /* NULL once it is linked and may run */

    esc_code *code;
    uint64_t calls, counted_calls, counted_turns, first_tick;
    uint32_t deoptimisations, discarded_size;
    bool is_hot, has_run, has_its_statics;
    esc_summary *summaries; /* by argument word */
    uint32_t visit;         /* a mark for walks over the call graph */
};

struct esc_code {
    esc_function *function;
    esc_ir *ir;
    esc_entry *entry;
    bool replaces_loop, discarded;
    uint64_t code_bytes;
    const char *assembly;
};

struct esc_value {
    esc_type *type;
    esc_value *next, **link;
    esc_word words[];
};

struct esc_vm {
    esc_arena arena;
    esc_vm_options options;
    esc_model model;
    bool verifies_ir;
    uint64_t eagerness; /* divides the tiers' thresholds, for tests */
    esc_heap *heap;
    esc_mutator *mutator;
    struct esc_program *program; /* the front end's state */
    struct esc_jit *jit;

    esc_type *scalars[ESC_REF + 1], *nil; /* by storage; the last is `any` */
    esc_type *classes[ESC_MAX_SHAPES];
    uint32_t class_count, alias_count;
    esc_types statics;
    esc_functions functions; /* the linked ones */
    bool summaries_are_current;
    uint32_t visit;
    ESC_LIST(esc_ir *) compiled; /* everything that the optimiser has made */
    ESC_LIST(esc_site *) sites;

    /* One mapping: the statics, then the frames. */
    char *statics_start, *statics_end, *frames_start, *frames_limit;
    size_t mapped_bytes;
    char *top;               /* of the frames, whenever the collector may run */
    uintptr_t c_stack_limit; /* VM code stops above it */
    bool has_small_c_stack;
    uint32_t trace_mark;
    esc_value *values;
    esc_word words[ESC_MAX_WORDS];

    bool is_running;
    jmp_buf on_trap;
    esc_error *err;

    esc_progress progress;
    uint64_t operations, last_profiled_operation;
    ESC_LIST(esc_tier_change) tier_changes;
};

const esc_pos *esc_pos_new(esc_vm *vm, esc_function *function, int line, const esc_pos *caller);

esc_place esc_pos_place(const esc_pos *pos);
esc_value *esc_value_new(esc_vm *vm, esc_type *type, const esc_word *words);

/* Everything that `ins` may call. */
esc_functions esc_ins_callees(const esc_ins *ins);
bool esc_ins_may_collect(const esc_ins *ins);
/* By value id: for each instruction that may leave the frame, the references that have to survive it. */
esc_values *esc_ir_roots(const esc_ir *ir, esc_arena *scratch);

/* ---- vm/run/frames.c ---- */

/* A frame this small needs no check of its own: the C stack runs out first. */
enum { ESC_UNCHECKED_FRAME_BYTES = 256 };

esc_status esc_frames_open(esc_vm *vm, esc_error *err);
void esc_frames_close(esc_vm *vm);
esc_root_source esc_frames_visit_roots;
static inline bool esc_frames_hold(const esc_vm *vm, const void *object) {
    return (uintptr_t)object - (uintptr_t)vm->statics_start < vm->mapped_bytes;
}
/* Calls `visit` with the address of each reference in an object outside the heap. */
void esc_frames_each_slot(esc_vm *vm, esc_object *object, void (*visit)(void *context, char *slot), void *context);
/* Gives each stack object its place in the frame. */
void esc_frames_place_objects(esc_ir *ir);

static inline const esc_safepoint *esc_frame_below(const char *top) { return ((const esc_safepoint *const *)top)[-1]; }
static inline char *esc_frame_pause(char *frame, const esc_safepoint *safepoint) {
    char *top = frame + safepoint->frame_bytes;
    ((const esc_safepoint **)top)[-1] = safepoint;
    return top;
}

/* ---- vm/run/slow_paths.c: each takes the top of the frames, and returns only if it succeeds. ---- */

esc_object *esc_runtime_allocate(esc_vm *vm, char *top, esc_site *site, uint64_t length);
/* `source` must be among the frame's roots. */
esc_object *esc_runtime_clone(esc_vm *vm, char *top, esc_site *site, esc_object *source);
void esc_runtime_collect(esc_vm *vm, char *top, esc_gc_kind kind);
_Noreturn void esc_runtime_trap(esc_vm *vm, char *top, const esc_ins *ins, esc_word a, esc_word b);
_Noreturn void esc_runtime_overflow(esc_vm *vm, char *top);
uint32_t esc_runtime_length(const esc_vm *vm, esc_object *object); /* 0 unless an array */
/* From a stack object to a new one on the heap. */
void esc_runtime_copy(esc_vm *vm, esc_object *to, esc_object *from);

/* ---- vm/run/exit.c ---- */

/* Leaves `ir` for the interpreter, and returns what the call returns. The operands of `exit` follow the frame's
 * objects. */
uint64_t esc_exit_take(esc_ir *ir, char *frame, const esc_ins *exit);

/* ---- vm/run/interpreter.c ---- */

/* Runs `ir` from its entry, with the words that an esc_entry is given. */
uint64_t esc_interpret(esc_ir *ir, char *frame, uint64_t a, uint64_t b, uint64_t c, uint64_t d);
/* `values` lie below `frame`. */
uint64_t esc_interpret_exit(const esc_exit *exit, char *frame, const esc_word *values);

/* ---- vm/run/tiers.c ---- */

esc_entry esc_tiers_enter;
/* The code that takes over at this loop header, if it is time. `turns` are those of the running call. */
esc_code *esc_tiers_loop_turn(esc_ir *ir, esc_block *header, uint64_t turns);
void esc_tiers_discard(esc_code *code, const esc_pos *cause);
void esc_tiers_discard_all(esc_vm *vm);
/* `root` and the functions that its present code has called, directly or not. */
esc_functions esc_tiers_running(esc_vm *vm, esc_function *root);

#endif
