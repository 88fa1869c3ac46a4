/* vm/ir/site.h: allocation sites, their counters, and the verdicts that passes record on them.
 * Every copy of an allocation has a site of its own; reports merge those that share a line. */
#ifndef ESC_VM_IR_SITE_H
#define ESC_VM_IR_SITE_H

#include "gc/heap.h"
#include "vm/ir/ir.h"
#include "vm/records.h"

/* clang-format off */
/* Why an object lives where it does: code, reason, and any advice that does not depend on the object.
 * A LIMIT is the optimiser's and not the program's. */
#define ESC_REASONS(X) \
    X(SCALAR, FACT, "scalar_replaced", "it does not escape, so its fields are plain variables", NULL) \
    X(UNUSED, FACT, "unused", "it is only written and read back on the spot, so it is never made", NULL) \
    X(STACK, FACT, "stack_allocated", "it does not escape, so it lives in the frame", NULL) \
    X(PARTIAL, FACT, "escapes_on_a_branch", "it is allocated only on the branches where it escapes", NULL) \
    X(COLD_PATH, FACT, "cold_path", "optimised code took a path that it had left out, and finished in the interpreter", \
      "warm up for longer: the next compilation includes that path") \
    X(INTERPRETED, LIMIT, "interpreted", "the code was interpreted, and the interpreter makes every object", \
      "call it often enough to be optimised (--warmup, with --tier auto)") \
    X(BASELINE, LIMIT, "baseline", "baseline code has no escape analysis", "use --tier auto") \
    X(SWITCHED_OFF, FACT, "switched_off", "the optimisation that would remove it is switched off", "leave out that switch") \
    X(STATIC, FACT, "stored_in_static", "it is reachable from a static", NULL) \
    X(HEAP_OBJECT, FACT, "stored_in_heap", "it is reachable from an object that this function did not make", NULL) \
    X(HELD, LIMIT, "stored_in_object", "it is stored in another object, which this model treats as an escape", NULL) \
    X(HELD_BY_STRUCT, LIMIT, "stored_in_struct", "it is stored in a struct, which this model treats as an escape", NULL) \
    X(RETURNED, LIMIT, "returned", "it is returned by a call that was not inlined", NULL) \
    X(PASSED, LIMIT, "passed_to_call", "it is passed to a call that was not inlined", NULL) \
    X(VIRTUAL, LIMIT, "virtual_call", "it is passed to a virtual call, which the optimiser cannot see into", NULL) \
    X(OPAQUE, FACT, "opaque", "it is passed to vm.opaque", "leave out vm.opaque") \
    X(THREAD, FACT, "other_thread", "it is handed to another thread", "use it on this thread, and hand over its results") \
    X(HANDLER, LIMIT, "closed_by_handler", "a call in its vm.using could throw, and the handler's close() is never inlined", NULL) \
    X(MERGED, LIMIT, "merged", "one variable holds either this object or something else", NULL) \
    X(MERGED_AND_WRITTEN, LIMIT, "merged_and_written", "after branches meet it is written to, compared, or read beyond a call or a barrier", NULL) \
    X(LOOP_CARRIED, LIMIT, "loop_carried", "it is carried into the next turn of a loop", NULL) \
    X(IN_LOOP, LIMIT, "in_loop", "it is made in a loop, where this model puts nothing on the stack", NULL) \
    X(CYCLE, FACT, "held_by_local", "it is held by a local object that stays on the heap", NULL) \
    X(SHARED_FIELD, LIMIT, "shares_a_field", "it takes turns with another object in one field", NULL) \
    X(VOLATILE_FIELD, LIMIT, "in_volatile_field", "it is read back from a volatile field", NULL) \
    X(VARIABLE_LENGTH, LIMIT, "variable_length", "its length is known only at run time", NULL) \
    X(VARIABLE_INDEX, LIMIT, "variable_index", "it is indexed by a variable, and this model has no stack for arrays", NULL) \
    X(TOO_LARGE, LIMIT, "too_large", "it is over this model's size limit", NULL) \
    X(FRAME_FULL, LIMIT, "frame_full", "the frame has no room for more objects", NULL) \
    X(KIND, LIMIT, "never_on_stack", "this model puts every such object on the heap, even one that does not escape", NULL)

/* Shapes on which a model is known to miss. docs/fidelity.md has the measured cases behind each. */
#define ESC_DOUBTS(X) \
    X(INCREMENT, "adding 1 to a box is taken as Java's x++, which allocates in a loop where x += 1 need not") \
    X(CACHED_SUM, "a box that a loop carries is sometimes a cached one, and HotSpot may then free some or all of the others") \
    X(FIRST_BOX, "a loop carries this box, and HotSpot may free the one that it starts with") \
    X(UNREAD, "only a path that was never taken reads this array or string, and HotSpot may never make it") \
    X(READ_IN_NEW, "a merged object is taken to be read among the arguments of Java's new; read into a variable first, it may be freed") \
    X(CROSSED_MERGE, "a loop reads this merged object after it has merged another, and HotSpot frees the first in some such loops") \
    X(FRAGILE_MERGE, "this object or its holder meets another, in a shape where HotSpot frees some objects and keeps others") \
    X(NULL_MERGE, "this object meets nil, and HotSpot may free it if the test for nil follows at once") \
    X(TESTED_BOX, "a caller without branches has no profile, and .NET may not inline the callee that tests this box") \
    X(DIRECT_CURSOR, "the interface's own method constructs this struct cursor, and .NET has been seen to box such a one") \
    X(LOOPED_LAMBDA, "a loop calls this lambda, which HotSpot frees in some runs and not in others") \
    X(FIELD_ORDER, "C# keeps this struct's fields in their declared order, which may need more padding than ours") \
    X(INTERPOLATION, "`..` is taken as C#'s interpolation, and its + allocates more: see the guide to porting C#")
/* clang-format on */

#define ESC_DOUBT_ENUM(name, text) ESC_DOUBT_##name,
typedef enum { ESC_NO_DOUBT, ESC_DOUBTS(ESC_DOUBT_ENUM) } esc_doubt;

#define ESC_REASON_ENUM(name, ...) ESC_WHY_##name,
typedef enum { ESC_WHY_UNDECIDED, ESC_REASONS(ESC_REASON_ENUM) } esc_reason;

typedef struct {
    const char *code, *reason, *advice;
    bool is_limit;
} esc_reason_info;

extern const esc_reason_info esc_reasons[]; /* by esc_reason */

/* The way by which an object escapes, a step at a time. */
typedef struct esc_trail {
    esc_reason reason; /* of the last step */
    const esc_pos *pos;
    const char *step;
    const struct esc_trail *next;
    const esc_ins *ins; /* the store or call of this step, in optimised code; may be NULL */
} esc_trail;

struct esc_site {
    uint64_t objects;     /* made on the heap, */
    uint64_t array_bytes; /* and their bytes if their length varies */
    esc_survival survival;
    esc_type *type;
    const esc_pos *pos;
    const esc_site *origin;     /* in the unoptimised code */
    const esc_pos *user_pos;    /* for library code, the script's line that first ran it */
    bool is_shared;             /* library code that was not inlined into the script: any line may be calling */
    esc_site *next_share;       /* a copy that counts for one of those lines */
    const esc_code *code;       /* NULL in interpreted code */
    int64_t length;             /* of an array; negative if it varies */
    uint64_t shortest, longest; /* that the interpreter has seen of it, other than 0 */
    enum { ESC_ON_HEAP, ESC_ON_STACK, ESC_AS_SCALARS } placement;
    esc_reason reason;
    const esc_trail *trail;
    const esc_trail *obstacle; /* to the copy of its loop in which it would not have escaped */
    const esc_pos *blocked_at; /* where scalar replacement met its reason */
    const esc_pos *held_at;    /* where it was stored in an object that has since been replaced */
    const esc_pos *pinned_at;  /* where it was stored in such an object, if it stays for that, */
    esc_reason pin;            /* and why */
    esc_doubt doubt;
    uint32_t variable_reads; /* of a box in unoptimised code: how often the script names a variable that holds it */
    bool is_sunk;            /* it stands on a branch where its object escapes */
};

/* In reverse postorder, a loop lies between its header and its last jump. */
static inline bool esc_loop_spans(const esc_block *header, const esc_block *block) {
    return header->id <= block->id && block->id <= header->preds.at[header->preds.count - 1]->from->id;
}

static inline void esc_site_count(esc_site *site, uint64_t bytes) {
    site->objects++;
    if (site->length < 0) site->array_bytes += bytes;
}

const esc_pos *esc_pos_new(esc_program *program, esc_function *function, int line, const esc_pos *caller);
esc_place esc_pos_place(const esc_pos *pos);
/* The nearest line of the script among `pos` and the calls that it was inlined at, or NULL. */
const esc_pos *esc_pos_in_script(const esc_pos *pos);
esc_site *esc_site_new(esc_program *program, esc_type *type, const esc_pos *pos);
esc_site *esc_site_copy(esc_program *program, const esc_site *site, const esc_pos *pos);
/* The instruction of which the site's is a copy, or NULL. */
esc_ins *esc_site_source(const esc_site *site);

typedef struct {
    esc_block *header; /* NULL if there is no loop */
    const esc_pos *at; /* of the allocation or call inside it */
} esc_source_loop;

/* The innermost loop of the unoptimised code around the site, or around a call through which it was inlined. */
esc_source_loop esc_site_loop(const esc_site *site);
/* Whether a trial has moved the body of the site's loop to a function of its own. */
bool esc_site_is_outlined(const esc_program *program, const esc_site *site);
esc_trail *esc_trail_new(esc_program *program, esc_reason reason, const esc_pos *pos, const esc_trail *next,
                         const char *format, ...) __attribute__((format(printf, 5, 6)));

static inline const esc_trail *esc_trail_through(const esc_ins *ins, esc_trail *trail) {
    trail->ins = ins;
    return trail;
}

#endif
