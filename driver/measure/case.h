/* driver/measure/case.h: something to measure, in any language, with one value for each of its parameters.
 * An operation is `run(state, p)`, where `state` is what `setup(p)` returned. */
#ifndef ESC_DRIVER_MEASURE_CASE_H
#define ESC_DRIVER_MEASURE_CASE_H

#include "report/document/result.h"
#include "vm/vm.h"

typedef struct esc_case esc_case;
struct esc_row;
struct esc_row_state;

/* A case in one runtime. */
typedef struct {
    esc_function *setup, *run;
    esc_value *p;
    esc_value *no_state; /* stands in if `setup` returns nothing */
} esc_case_code;

typedef struct {
    esc_words misses;  /* a sentence for each expectation that was not met */
    bool needs_pauses; /* one of them asks about collections that the row did not wait for */
    bool needs_growth; /* one asks about growth, which takes a census */
} esc_judgement;

typedef struct {
    /* Gives a new runtime this language, and translates the case for it. `run` must return a number or nothing. */
    esc_status (*prepare)(const esc_case *subject, esc_vm *vm, esc_case_code *code, esc_error *err);
    /* Before that runtime closes, even if `prepare` failed. */
    void (*detach)(const esc_case *subject, esc_vm *vm);
    /* Those of the whole program so far. */
    esc_words (*warnings)(const esc_case *subject, esc_arena *memory);
    /* Holds a result that did not trap, as its process sent it, to the case's expectations. */
    esc_status (*judge)(const esc_case *subject, const char *result, esc_judgement *out, esc_arena *memory,
                        esc_error *err);
    void (*release)(const esc_case *subject);

    /* For a language whose rows also run on its real runtime, and whose faults show only as it runs; otherwise NULL.
     * `measure` stands in for esc_harness_measure, and calls it. That calls `complete` when it has its own figures, or
     * the `status` of its failure, and goes on with the status that comes back. `vm` is NULL if it did not open. */
    char *(*measure)(const struct esc_row *row, int64_t budget_ns, struct esc_row_state *state);
    esc_status (*complete)(const struct esc_row *row, esc_vm *vm, esc_status status, esc_result *result,
                           esc_error *err);
} esc_case_language;

struct esc_case {
    const esc_case_language *language;
    void *program; /* the language's own, */
    int handle;    /* as is this, which tells the program's cases apart */
    const char *name;
    esc_params params; /* in the order of their names, which are valid UTF-8 */
};

#endif
