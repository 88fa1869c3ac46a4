/* vm/native/lower.h: what the parts of the translation to LLVM IR share.
 * It keeps to `i8 *`, byte offsets and casts at each access, so that one source serves LLVM 14 and later. */
#ifndef ESC_VM_NATIVE_LOWER_H
#define ESC_VM_NATIVE_LOWER_H

#include "vm/native/library.h"
#include "vm/run/frames.h"
#include "vm/run/interpreter.h"
#include "vm/run/slow_paths.h"

/* Alias classes for memory that is no field. They follow those of the leaves. */
typedef enum {
    ESC_IN_HEADER,
    ESC_IN_LENGTH,
    ESC_IN_KEPT_HASH,
    ESC_IN_ALLOCATOR,
    ESC_IN_COUNTERS,
    ESC_IN_BARRIER,
    ESC_IN_FRAME,
    ESC_IN_RUNTIME,
    ESC_REGION_COUNT
} esc_region;

/* What a jump leads to. */
typedef struct {
    LLVMBasicBlockRef block;
    LLVMValueRef *phis; /* by parameter */
} esc_ll_target;

typedef struct {
    esc_program *program;
    esc_runtime *runtime;
    esc_ir *ir;
    esc_arena scratch;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef b;
    LLVMValueRef function, frame, allocate_slowly;
    LLVMValueRef code, base_cases; /* the whole function, and what it calls in place of itself */
    bool is_lean;                  /* it preserves no register, and expects no callee to */
    const bool *is_copied;         /* by block id, while `function` is `base_cases` */
    LLVMTypeRef i8, i32, i64, f64, pointer;
    LLVMValueRef *values;    /* by id */
    LLVMValueRef *variables; /* by id: a reference changes when its object moves, so LLVM holds it in a variable */
    esc_ll_target *blocks, *latches; /* by block id: for the edges that go forward, and for those that go back */
    const esc_block *resumes_at;
    const esc_values *roots;
    LLVMValueRef *alias_tags;
    const esc_ins *newest;  /* an object that nothing has had the chance to promote */
    const esc_ins *filling; /* is yet to set the first elements of a new array, which has not been zeroed */
} esc_lowering;

/* Builds the function "code" in `module`, which may be a wrapper for one called "lean". With `resumes_at`, it starts at
 * that loop header, from the registers that the interpreter has in the frame. */
void esc_lower(esc_ir *ir, const esc_block *resumes_at, LLVMModuleRef module);

/* ---- latches.c ---- */

/* Where the edges that go back to `header` lead. That is mostly its `entry`. */
esc_ll_target esc_ll_latch(esc_lowering *l, const esc_block *header, esc_ll_target entry);

/* ---- recursion.c ---- */

bool esc_ll_calls_itself(const esc_ir *ir, const esc_ins *ins);
/* By block id: whether it is on the way to a base case. NULL if the function has none that is worth copying. */
const bool *esc_ll_base_cases(const esc_ir *ir, esc_arena *scratch);
/* Whether its code is better off preserving no register. */
bool esc_ll_is_lean(const esc_ir *ir);
/* A recursion that follows a field walks a structure. Most are made in one go, so it soon reaches what lies ahead. */
void esc_ll_prefetch_walk(esc_lowering *l, const esc_ins *call);

/* ---- words.c ---- */

LLVMTypeRef esc_ll_type(esc_lowering *l, const esc_ins *value);
LLVMValueRef esc_ll_get(esc_lowering *l, const esc_ins *value);
void esc_ll_set(esc_lowering *l, const esc_ins *value, LLVMValueRef to);
LLVMValueRef esc_ll_int(esc_lowering *l, uint64_t value);
LLVMValueRef esc_ll_address(esc_lowering *l, const void *address);
LLVMValueRef esc_ll_offset(esc_lowering *l, LLVMValueRef base, uint64_t bytes);
LLVMValueRef esc_ll_to_word(esc_lowering *l, LLVMValueRef value);
LLVMValueRef esc_ll_from_word(esc_lowering *l, LLVMValueRef word, LLVMTypeRef type);
LLVMValueRef esc_ll_is_set(esc_lowering *l, LLVMValueRef value);
static inline uint32_t esc_ll_region(const esc_lowering *l, esc_region region) {
    return l->program->alias_count + region;
}
LLVMValueRef esc_ll_with_alias(esc_lowering *l, LLVMValueRef access, uint32_t alias);
LLVMValueRef esc_ll_load(esc_lowering *l, LLVMTypeRef type, LLVMValueRef address, uint32_t alias);
/* Lets LLVM hoist loads from a loaded object out of a loop, once it is known not to be null. */
void esc_ll_may_read_early(esc_lowering *l, LLVMValueRef pointer, const esc_type *type);
LLVMValueRef esc_ll_store(esc_lowering *l, LLVMValueRef value, LLVMValueRef address, uint32_t alias);
LLVMBasicBlockRef esc_ll_block(esc_lowering *l);
void esc_ll_branch(esc_lowering *l, LLVMValueRef condition, float likelihood, LLVMBasicBlockRef if_true,
                   LLVMBasicBlockRef if_false);
/* Goes on in a block that runs only if `condition` holds. */
void esc_ll_require(esc_lowering *l, LLVMValueRef condition, float likelihood, LLVMBasicBlockRef otherwise);
/* The same, and returns the block to join afterwards. */
LLVMBasicBlockRef esc_ll_if(esc_lowering *l, LLVMValueRef condition, float likelihood);
void esc_ll_join(esc_lowering *l, LLVMBasicBlockRef after);
LLVMValueRef esc_ll_call(esc_lowering *l, LLVMValueRef target, LLVMTypeRef result, uint32_t count, LLVMValueRef *args);
#define ESC_LL_CALL(l, function, result, ...)                                                                          \
    esc_ll_call(l, esc_ll_int(l, (uintptr_t)(function)), result,                                                       \
                sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef), (LLVMValueRef[]){__VA_ARGS__})
LLVMValueRef esc_ll_intrinsic(esc_lowering *l, const char *name, LLVMTypeRef overload, uint32_t count,
                              LLVMValueRef *args);
void esc_ll_prefetch(esc_lowering *l, LLVMValueRef base, uint64_t bytes, bool is_for_writing);
void esc_ll_attribute(esc_lowering *l, LLVMValueRef function_or_call, const char *name);
/* Promises that the call returns, and touches no memory, or only reads what its arguments point at. */
LLVMValueRef esc_ll_without_effects(esc_lowering *l, LLVMValueRef call, bool reads_arguments);
LLVMValueRef esc_ll_count_zeros(esc_lowering *l, const char *intrinsic, LLVMValueRef a);
LLVMValueRef esc_ll_arithmetic(esc_lowering *l, const esc_ins *ins);

/* ---- bulk.c ---- */

LLVMValueRef esc_ll_bulk(esc_lowering *l, const esc_ins *ins);

/* ---- memory.c ---- */

/* Writes the frame's roots and safepoint, and returns its top. Resuming reads the roots back. */
LLVMValueRef esc_ll_enter_safepoint(esc_lowering *l, const esc_ins *ins);
void esc_ll_leave_safepoint(esc_lowering *l, const esc_ins *ins);
LLVMValueRef esc_ll_load_field(esc_lowering *l, const esc_ins *load);
void esc_ll_store_field(esc_lowering *l, const esc_ins *store);
/* Zeroes the array that `l->filling` is about to fill, from `index` on. */
void esc_ll_zero_unfilled(esc_lowering *l, LLVMValueRef index);
LLVMValueRef esc_ll_allocate(esc_lowering *l, const esc_ins *allocation);

#endif
