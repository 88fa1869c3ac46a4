/* vm/opt/loops.h: natural loops, and peeling, which copies the start of a loop in front of it. */
#ifndef ESC_VM_OPT_LOOPS_H
#define ESC_VM_OPT_LOOPS_H

#include "vm/opt/passes.h"

typedef struct {
    esc_block *header;
    esc_edge *entry, *back; /* the first and the last edge into it */
    esc_bits body;          /* by block id, with the header */
} esc_loop;

/* False if `header` heads no loop, or one that has another way in. */
bool esc_loop_find(esc_optimiser *o, esc_block *header, esc_loop *found);
/* The first turn then runs a copy of `region`, which is part of the loop and includes its header. */
void esc_loop_peel(esc_optimiser *o, esc_block *header, esc_bits region);
/* The most turns that the model's compiler unrolls soon enough to free an array: vm/opt/mimic/late_unrolling.c. */
uint32_t esc_turns_unrolled_in_time(esc_optimiser *o, const esc_loop *l);
/* By predecessor: whether it comes from outside the loop. */
const bool *esc_loop_entries(esc_optimiser *o, const esc_block *header);

#endif
