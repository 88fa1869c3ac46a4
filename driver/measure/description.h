/* driver/measure/description.h: the harness's state, and the result that is made of it once the rounds have run. */
#ifndef ESC_DRIVER_MEASURE_DESCRIPTION_H
#define ESC_DRIVER_MEASURE_DESCRIPTION_H

#include "driver/fixes/explanation.h"
#include "driver/measure/harness.h"
#include "driver/measure/sightings.h"
#include "driver/measure/watchdog.h"

/* What an operation allocates now, and since when. */
typedef struct {
    double first_bytes, bytes;
    uint64_t since_op;
    bool repeated;
} allocation_trend;

typedef struct harness {
    const esc_row *row;
    esc_settings settings; /* the row's, but for a collector or a model that stands in for its own */
    esc_row_state *watched;
    esc_monitor monitor;
    esc_inventory *inventory; /* NULL in a check, a trial or a warm runtime */
    esc_case_code code;
    esc_value *state;
    esc_contents returned;
    uint64_t ops; /* warm-up included */
    uint64_t allocated_bytes;
    allocation_trend trend;
    bool timing_each;
    int64_t *op_ns, op_started_ns;
    size_t op_count;
    esc_sightings seen;
    esc_trials *trials;
    uint64_t walk_due_bytes;
    int64_t inherited_compile_ns;
    double coming_cpu_ms;
    esc_result result; /* in a trial, it has no list of checkpoints */
} harness;

esc_scalar esc_last_returned(const harness *h);
void esc_describe_operations(harness *h, uint64_t ops, uint64_t bytes);
void esc_describe_code(harness *h);
esc_status esc_allow_for_unseen_collections(harness *h, esc_error *err);
void esc_measure_heap(harness *h, uint64_t bytes);
void esc_describe_fallbacks(harness *h, const esc_heap_stats *before);
void esc_describe_conditions(harness *h);

#endif
