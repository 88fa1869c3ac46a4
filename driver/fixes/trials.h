/* driver/fixes/trials.h: trying a fix before it is offered. */
#ifndef ESC_DRIVER_FIXES_TRIALS_H
#define ESC_DRIVER_FIXES_TRIALS_H

#include "driver/fixes/trial.h"
#include "report/document/result.h"

typedef struct esc_trials esc_trials;

/* To be called between the warm-up and the rounds. Gives the result its `doubts`, and notes of what was not tried. */
esc_trials *esc_trials_run(const esc_trial_case *subject, esc_result *result);
/* Gives each site of the rounds the fixes that helped it, best first. Their words last as long as `trials`. */
void esc_trials_add_fixes(const esc_trials *trials, esc_result *result);
void esc_trials_free(esc_trials *trials); /* may be NULL */

#endif
