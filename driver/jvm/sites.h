/* driver/jvm/sites.h: sets our sites beside the real JVM's. */
#ifndef ESC_DRIVER_JVM_SITES_H
#define ESC_DRIVER_JVM_SITES_H

#include "driver/jvm/real.h"

/* Gives each of the result's sites the JVM's bytes, and says whether they confirm it. Adds those that only the JVM has.
 * Both sides count bytes for each call of the benchmark. Returns whether any site is unconfirmed. */
bool esc_java_compare_sites(const esc_jvm_run *run, esc_result *result);

#endif
