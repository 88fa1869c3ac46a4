/* tests/models/without_rule.c: makes a copy of the command in which test_rules.py can change one figure of a model.
 *
 * The linker sends the engine's call of esc_model_choose here, so the real command has no such switch.
 * RULE=inlining.depth=0 sets that member of whichever model is chosen. With RULE=list, the program only prints the
 * members that some model of a real runtime uses. */
#include "vm/model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names. */
esc_status __real_esc_model_choose(const esc_vm_options *options, esc_model *model, esc_error *err);
esc_status __wrap_esc_model_choose(const esc_vm_options *options, esc_model *model, esc_error *err);

esc_status __wrap_esc_model_choose(const esc_vm_options *options, esc_model *model, esc_error *err) {
    esc_status status = __real_esc_model_choose(options, model, err);
    const char *rule = getenv("RULE");
    if (status != ESC_OK || !rule) return status;
#define MEMBER(name)                                                                                                   \
    if (strncmp(rule, #name "=", sizeof #name) == 0) model->name = strtod(rule + sizeof #name, NULL);
#include "model_members.h"
#undef MEMBER
    return ESC_OK;
}

__attribute__((constructor)) static void list_rules(void) {
    const char *rule = getenv("RULE");
    if (!rule || strcmp(rule, "list") != 0) return;
    esc_model model;
    esc_error err;
    for (size_t i = 0; esc_model_name(i); i++) {
        esc_vm_options options = {.model = esc_model_name(i), .stack_limit_bytes = -1};
        if (__real_esc_model_choose(&options, &model, &err) != ESC_OK || !model.language) continue;
#define MEMBER(name)                                                                                                   \
    if (model.name) printf("%s %s\n", #name, options.model);
#include "model_members.h"
    }
    exit(EXIT_SUCCESS);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
