/* vm/options.h: what a runtime is opened with, and the limit that its callers share. */
#ifndef ESC_VM_OPTIONS_H
#define ESC_VM_OPTIONS_H

#include "gc/heap.h"

#include <stddef.h>

enum { ESC_MAX_RESULTS = 32 }; /* of a function */

typedef enum { ESC_TIER_AUTO, ESC_TIER_INTERPRET, ESC_TIER_BASELINE, ESC_TIER_OPTIMIZE } esc_tier;

extern const char *const esc_tier_names[]; /* by esc_tier; ends with NULL */
const char *esc_model_name(size_t index);  /* NULL past the last; the first is the default */
const char *esc_pass_name(size_t index);   /* NULL past the last */

typedef enum { ESC_LISTING_IR, ESC_LISTING_REWRITES, ESC_LISTING_ASSEMBLY } esc_listing;

typedef struct {
    const char *model;
    esc_tier tier;
    bool no_escape_analysis, no_scalar_replacement, no_stack_alloc, no_inline, no_native;
    int64_t stack_limit_bytes; /* negative: the model's own */
    bool keep_assembly;        /* for esc_vm_print_code */
    const char *ir_after;      /* likewise, keep what the pass of this name rewrites, or "all"; may be NULL */
    esc_heap_options heap;
} esc_vm_options;

#endif
