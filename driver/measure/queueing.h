/* driver/measure/queueing.h: the response times of operations that arrive at a steady rate and wait their turn. */
#ifndef ESC_DRIVER_MEASURE_QUEUEING_H
#define ESC_DRIVER_MEASURE_QUEUEING_H

#include "report/document/result.h"

/* From the time that each operation took, in their order. */
void esc_queueing_describe(const int64_t *op_ns, size_t count, double ops_per_s, esc_result *result);

#endif
