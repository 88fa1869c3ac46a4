/* driver/fixes/trials.h: trying a fix before it is offered. */
#ifndef ESC_DRIVER_FIXES_TRIALS_H
#define ESC_DRIVER_FIXES_TRIALS_H

#include "driver/fixes/trial.h"

#include <jansson.h>

typedef struct esc_trials esc_trials;

/* To be called between the warm-up and the rounds. Gives the row its `doubts`, and notes of what was not tried. */
esc_trials *esc_trials_run(const esc_trial_case *subject, json_t *row);
/* For each site of the `ops` operations of the rounds, a list of the fixes that helped it, best first. */
json_t *esc_trials_fixes(const esc_trials *trials, const esc_site_report *sites, size_t count, uint64_t ops);
void esc_trials_free(esc_trials *trials); /* may be NULL */

#endif
