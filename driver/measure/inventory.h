/* driver/measure/inventory.h: what a row learns from inside its heap: with a census, what lives, grows and survives at
 * each site; and with or without one, what holds a heap that has run out. */
#ifndef ESC_DRIVER_MEASURE_INVENTORY_H
#define ESC_DRIVER_MEASURE_INVENTORY_H

#include "driver/measure/monitor.h"
#include "vm/survey.h"

typedef struct esc_inventory esc_inventory;

/* Before the runtime has a language. Close it before the monitor. */
esc_inventory *esc_inventory_open(esc_monitor *monitor, bool takes_census);
void esc_inventory_close(esc_inventory *inventory);

/* As setup starts, as it ends, and as the rounds start. `state` may be NULL. */
void esc_inventory_begin_setup(esc_inventory *inventory, esc_function *run);
void esc_inventory_begin_warmup(esc_inventory *inventory, const esc_value *state);
void esc_inventory_begin_rounds(esc_inventory *inventory, uint64_t done_ops);

/* Operations count from the start of warm-up. Samples of the heap are spread over those that are expected. */
void esc_inventory_expect(esc_inventory *inventory, uint64_t last_op);
uint64_t esc_inventory_next_sample(const esc_inventory *inventory); /* UINT64_MAX if none is planned */
void esc_inventory_sample(esc_inventory *inventory, uint64_t done_ops);
/* Whether something is rising that further operations may show to be bounded, and the heap has room for them. */
bool esc_inventory_wants_more(esc_inventory *inventory, uint64_t heap_bytes);
/* The last sample. Returns the live bytes. */
uint64_t esc_inventory_conclude(esc_inventory *inventory, uint64_t done_ops);

/* If `trap` is that of a full heap, puts the top holders before its backtrace. */
void esc_inventory_blame(const esc_inventory *inventory, esc_error *trap);
/* Adds to the result's sites, and adds those that only setup has. Does nothing without a last sample. */
void esc_inventory_describe(esc_inventory *inventory, esc_result *result);

typedef struct {
    uint64_t live_bytes, op; /* the most at any sample, and the first sample that came near that */
} esc_peak;

esc_peak esc_inventory_peak(const esc_inventory *inventory);

#endif
