/* vm/run/runtime.h: a program that is running: its threads, its tiers, and the roots that lie outside the frames. */
#ifndef ESC_VM_RUN_RUNTIME_H
#define ESC_VM_RUN_RUNTIME_H

#include "vm/ir/program.h"
#include "vm/run/scheduler.h"
#include "vm/run/text.h"
#include "vm/run/tiers.h"

/* A value that C code holds. It is a root until it is released. */
typedef struct esc_value esc_value;
struct esc_value {
    esc_type *type;
    esc_value *next, **link;
    esc_word words[];
};

struct esc_runtime {
    esc_program *program;
    esc_thread thread;
    esc_scheduler scheduler;
    esc_tiers tiers;
    esc_text_state text;

    /* One mapping holds every object outside the heap: the statics, then the frames. */
    char *statics_start, *statics_end;
    size_t mapped_bytes;
    esc_types statics;
    esc_value *values;
    uint32_t trace_mark;
    uint16_t last_identity;
};

static inline esc_runtime *esc_runtime_of(const esc_ir *ir) { return ir->function->tier.runtime; }

#endif
