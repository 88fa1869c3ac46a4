/* driver/measure/trials.h: trying a fix before it is offered. */
#ifndef ESC_DRIVER_MEASURE_TRIALS_H
#define ESC_DRIVER_MEASURE_TRIALS_H

#include "vm/vm.h"

#include <jansson.h>

/* A case that has been warmed up and measured. */
typedef struct {
    esc_vm *vm;
    esc_function *run;
    uint64_t ops; /* of each trial */
    void *context;
    bool (*operate)(void *context, esc_contents *result); /* once; false after a trap */
    /* Sets the case up and warms it under another model, for `operate` to go on with. False if that fails, or if its
     * first result is not the same. */
    bool (*restart)(void *context, const char *model, esc_vm **vm, esc_function **run);
} esc_trial_case;

/* Returns, for each site, the list of fixes that helped, best first. Gives the row its `doubts`. */
json_t *esc_trials_run(const esc_trial_case *subject, const esc_site_report *sites, size_t count, json_t *row);

#endif
