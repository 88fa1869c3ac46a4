/* gc/gen/gen.h: the state of the generational collector, shared by its phases.
 *
 *     immortal | old ...            | survivor | survivor | eden
 *
 * Invariants between collections: each space is a run of objects from `start` to `top`; the spare survivor space is
 * empty; every old slot that refers to a young object lies on a dirty card in a dirty group; no mark is set. */
#ifndef ESC_GC_GEN_GEN_H
#define ESC_GC_GEN_GEN_H

#include "gc/space/space.h"

enum { ESC_LARGE_NURSERY_BYTES = 128 * ESC_MIB };

typedef struct {
    esc_spaces spaces;
    esc_space *survivor, *spare;

    /* Sizing: see gc/gen/sizing.c. */
    uint64_t usable_bytes, min_nursery_bytes, max_nursery_bytes, wanted_nursery_bytes;
    uint64_t full_at_bytes;
    uint64_t placed_bytes; /* ever, in old space */
    uint64_t full_collections;
    uint64_t window_allocated_bytes, window_survived_bytes;
    bool is_all_huge; /* whether every space asks for huge pages from its start */
} esc_gen;

/* ---- sizing.c ---- */

esc_status esc_gen_size_initially(esc_gen *gen, esc_error *err);
void esc_gen_size_after_young(esc_gen *gen, uint64_t allocated_bytes, uint64_t survived_bytes);
void esc_gen_size_after_full(esc_gen *gen, uint64_t large_bytes);
/* Shares out the heap so that old space can also take `large_bytes`; false if it cannot. Eden must be empty. */
bool esc_gen_share_out(esc_gen *gen, uint64_t large_bytes);
void esc_gen_note_touched(esc_gen *gen);
uint64_t esc_gen_footprint(const esc_gen *gen);

/* ---- verify.c ---- */

/* Checks the roots and the young objects; and, if `whole`, old space and its cards too. */
esc_status esc_gen_verify(esc_gen *gen, bool whole, const char *when, esc_error *err);

#endif
