/* vm/vm.h: the runtime as the driver sees it. One esc_vm is one heap, one model and the code compiled for them.
 * Its code comes from a language, through that language's own header, such as vm/from_lua.h.
 * Nothing here jumps out of a call: failures come back as a status. */
#ifndef ESC_VM_VM_H
#define ESC_VM_VM_H

#include "vm/options.h"
#include "vm/records.h"

#include <stdio.h>

typedef struct esc_vm esc_vm;
typedef struct esc_type esc_type;
typedef struct esc_function esc_function;
typedef struct esc_value esc_value;

bool esc_vm_has_native_code(void); /* false in a build without LLVM */
/* Loads LLVM now, which the first compilation would otherwise do: for a process that is about to fork. */
esc_status esc_vm_load_native_code(esc_error *err);

esc_status esc_vm_open(const esc_vm_options *options, esc_vm **vm, esc_error *err);
void esc_vm_close(esc_vm *vm); /* releases every value too */
esc_heap *esc_vm_heap(esc_vm *vm);
bool esc_vm_has_wider_references(const esc_vm *vm); /* than its model's, because the collector needs them */
/* What the code so far uses that the modelled runtime lacks, in words. NULL past the last. */
const char *esc_vm_caveat(const esc_vm *vm, size_t index);
/* A "may be wrong" note for each shape, among the counted operations of `run`, that the model is known to miss; then
 * NULL. */
const char *const *esc_vm_doubts(esc_function *run);
uint64_t esc_vm_eagerness(const esc_vm *vm); /* what ESCAPEMENT_EAGER divides the tiers' thresholds by; 1 without it */

/* ---- Values: a static type and its contents, a root until released. ---- */

void esc_value_release(esc_vm *vm, esc_value *value);
const esc_type *esc_value_type(const esc_value *value);
const char *esc_type_name(const esc_type *type);

typedef struct {
    enum { ESC_IS_NIL, ESC_IS_BOOL, ESC_IS_INTEGER, ESC_IS_FLOAT, ESC_IS_OBJECT, ESC_IS_STRUCT, ESC_IS_CONSTANT } kind;
    int64_t integer; /* also a boolean, as 0 or 1 */
    double number;
} esc_contents;

esc_contents esc_value_contents(const esc_value *value); /* a null reference is ESC_IS_NIL */

/* ---- Calls ---- */

/* The static type of a result, which is nil's past the last. Enough to prepare `run` without running `setup`. */
const esc_type *esc_function_result(const esc_vm *vm, const esc_function *function, size_t index);
bool esc_type_is_number_or_nil(const esc_type *type);

typedef struct {
    esc_function *function;
    esc_value *const *args;            /* as many as it was prepared for, of those types */
    uint64_t times;                    /* real calls, none inlined or merged; 0 only initialises its statics */
    void (*after_each)(void *context); /* optional */
    void *context;
    size_t result_count; /* out: of the last call; the caller releases them */
    esc_value *results[ESC_MAX_RESULTS];
} esc_call;

/* Threads that are ready run before it returns, and also after each of the `times` that left one not yet started.
 * Fails with ESC_E_TRAP, the cause and a backtrace of script lines; the runtime stays usable. Not re-entrant. */
esc_status esc_vm_call(esc_vm *vm, esc_call *call, esc_error *err);
/* For a signal handler: while such threads run, a number for that stretch, and where the running one (if any) is from.
 * Otherwise 0. */
uint64_t esc_vm_unjoined_stretch(const esc_vm *vm, esc_place *spawned_at);

/* ---- Tiers ---- */

esc_progress esc_vm_progress(const esc_vm *vm);
/* Whether the latest call of `function` ran it, and everything that it called, at the last tier. */
bool esc_vm_at_last_tier(const esc_vm *vm, const esc_function *function);
/* Makes the next call optimise `function` and its callees as they are: for operations too slow to earn that by count.
 */
void esc_vm_treat_as_hot(esc_function *function);

void esc_vm_count_operations(esc_vm *vm);
const esc_tier_change *esc_vm_tier_changes(const esc_vm *vm, size_t *count);

/* The IR, or the assembly, that `root` and the functions that it still calls now run, each with its size.
 * The rewrites are those that `ir_after` asked for, of every compilation so far. */
void esc_vm_print_code(esc_function *root, esc_listing listing, FILE *out);

/* ---- Allocation sites ---- */

void esc_vm_reset_sites(esc_vm *vm);
/* The bytes of each thread since that reset, the caller's first. Valid until the next call. */
const esc_thread_report *esc_vm_threads(esc_vm *vm, size_t *count);
/* Every site that allocated since the reset, and those that were optimised away in the code that `root` now runs.
 * Their bytes add up to the heap's. Valid until the runtime closes. */
const esc_site_report *esc_vm_sites(esc_function *root, size_t *count);

/* ---- Trials ---- */

/* Makes the changes, and optimises all hot code again. There is no way back, so fork first. */
void esc_vm_make_changes(esc_vm *vm, const esc_trial_change *changes, size_t count, bool wants_machine_code);
/* The branches that have been interpreted, in any tier: a measure of work that does not follow the clock. */
uint64_t esc_vm_branches(const esc_vm *vm);
/* How the user would make the change, in the model's language. */
esc_advice esc_vm_describe_change(esc_vm *vm, const esc_trial_change *change);
/* For each estimate that is near a limit of the model, the change that puts it on the other side. */
const esc_trial_change *esc_vm_close_estimates(esc_vm *vm, size_t *count);
const char *esc_vm_latest_model(const esc_vm *vm); /* of the same runtime; NULL if there is no later one */

#endif
