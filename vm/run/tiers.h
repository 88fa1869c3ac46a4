/* vm/run/tiers.h: when code is compiled, replaced in mid-loop and discarded.
 * Every decision rests on counts that the interpreter keeps, and compilation is synchronous, so runs repeat exactly. */
#ifndef ESC_VM_RUN_TIERS_H
#define ESC_VM_RUN_TIERS_H

#include "vm/ir/function.h"
#include "vm/records.h"

typedef struct esc_runtime esc_runtime;

/* Gives optimised IR its machine code, and sets code->entry. Without one, the interpreter runs that IR. */
typedef struct {
    void (*compile)(void *context, esc_code *code);
    void *context;
} esc_back_end;

typedef struct {
    uint64_t eagerness; /* divides the thresholds, for tests */
    esc_back_end back_end;
    esc_progress progress;
    uint64_t branches;                            /* that the interpreter has taken, in any tier */
    uint64_t operations, last_profiled_operation; /* calls from outside, which date each change */
    uint64_t last_interpreted_operation;          /* whose outermost function was not yet optimised */
    ESC_LIST(esc_tier_change) changes;
} esc_tiers;

esc_entry esc_tiers_enter;
/* The code that takes over at this loop header, if it is time. `turns` are those of the running call. */
esc_code *esc_tiers_loop_turn(esc_ir *ir, esc_block *header, uint64_t turns);
/* Machine code that goes on from a loop header of interpreted, optimised IR, in the same frame; or NULL. */
esc_entry *esc_tiers_resume(esc_ir *ir, esc_block *header);
void esc_tiers_discard(esc_code *code, const esc_pos *cause);
void esc_tiers_discard_all(esc_program *program);
/* For a trial: optimises anew, in the same order and from the same profiles, all that is optimised. */
void esc_tiers_recompile_all(esc_runtime *runtime);
/* `root` and the functions that its present code has called, directly or not. */
esc_functions esc_tiers_running(esc_function *root);

#endif
