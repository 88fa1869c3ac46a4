/* report/document/result.h: one row of results, as the driver holds it.
 * The process that measures a row writes it as JSON text, once, and the document is read from that text.
 * A new figure is a member here and a line in a table of result.c. */
#ifndef ESC_REPORT_DOCUMENT_RESULT_H
#define ESC_REPORT_DOCUMENT_RESULT_H

#include "analysis/measurement.h"
#include "base/arena.h"
#include "report/document/document.h"
#include "report/document/keys.h"
#include "vm/records.h"

typedef ESC_LIST(const char *) esc_words;

typedef struct {
    const char *name;
    esc_scalar label; /* its value, as a report shows it */
} esc_param;

typedef ESC_LIST(esc_param) esc_params;

typedef struct {
    esc_advice advice;
    bool was_tried;
    double bytes_per_op;  /* of the whole case with the change made; NaN unless it was tried */
    const char *tried_on; /* "model", "jvm" or NULL */
} esc_fix;

typedef ESC_LIST(esc_fix) esc_fixes;

/* docs/heap.md says what these mean. */
typedef struct {
    uint64_t live_bytes, live_objects;
    double growth_bytes_per_op, unsettled_bytes_per_op, promoted_bytes_per_op, nepotism_percent;
    uint64_t median_age_bytes; /* 0 if most have not died */
    uint64_t mean_age_bytes;   /* 0 unless nearly all have */
    const char *held_by;
    const double *history;
    size_t history_count;
} esc_site_census;

typedef struct {
    uint64_t age_bytes;
    double percent;
} esc_survival_point;

typedef struct {
    const char *held_by, *type;
    uint64_t bytes, objects;
    const char *made_at; /* may be NULL */
} esc_holder;

typedef ESC_LIST(esc_holder) esc_holders;

typedef struct {
    double growth_bytes_per_op, unsettled_bytes_per_op;
    ESC_LIST(esc_survival_point) survival;
    ESC_LIST(uint64_t) sampled_at;
    esc_holders holders;
} esc_row_census;

typedef struct {
    esc_site_report report;
    double bytes_per_op, objects_per_op;
    double escaping_share; /* NaN unless a branch spares some of its objects */
    const char *advice;    /* the best fix in words, or that there is none */
    esc_fixes fixes;
    esc_scalar jvm_bytes_per_op, is_confirmed; /* if the real JVM ran it too */
    esc_site_census census;
} esc_result_site;

/* What the real JVM did with a row. */
typedef struct {
    const char *version; /* NULL if it did not run */
    double bytes_per_op, ns_per_op, ops, warmup_ops, young, full;
    esc_durations pause_ms;
    esc_scalar agrees;
    double other_bytes_per_op; /* of a second run, if that differed */
} esc_jvm_figures;

/* An estimate near a limit of the model, and the case's bytes if it fell on the other side. */
typedef struct {
    const char *text;
    double bytes_per_op;
} esc_doubt;

typedef struct {
    uint64_t operation;
    esc_scalar result;
    double live_bytes;
} esc_checkpoint;

typedef struct {
    const char *name;
    uint64_t bytes;
    double bytes_per_op;
} esc_result_thread;

/* docs/ says what each key means. A figure that was not measured is NaN. */
typedef struct {
    /* Which row it is. */
    const char *name, *model, *gc, *tier, *gc_log;
    esc_params params;
    double nursery_bytes, heap_bytes, stack_limit_bytes, tenure, rate;
    const char *sizes; /* those that come from a list or a multiple, as in "heap=2x nursery=4M"; or NULL */
    esc_words switches;

    /* What was measured. A row that trapped in its rounds has the heap's figures, but not the operations'. */
    bool has_heap, has_operations, has_census;
    esc_measurement measured;
    esc_durations response_ms;
    esc_row_census census;
    double warmup_ops, objects_per_op;
    esc_scalar returned; /* by the last operation */
    ESC_LIST(esc_checkpoint) checkpoints;
    ESC_LIST(esc_result_site) sites;
    ESC_LIST(esc_doubt) doubts;
    ESC_LIST(esc_result_thread) threads;
    const esc_tier_change *tier_changes;
    size_t tier_change_count;
    const char *ir, *ir_after, *assembly;
    esc_jvm_figures jvm;
    const char *unsupported; /* what our VM lacks to run it */

    /* How it ran. */
    double compile_ms, eagerness, max_pause_ms;
    bool treated_as_hot;
    esc_scalar incremental, pauses_seen;
    esc_words notes, warnings;

    esc_arena memory; /* of the lists, and of the strings that are not borrowed */
} esc_result;

/* With nothing measured. */
esc_result esc_result_blank(void);
void esc_result_note(esc_result *result, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* What esc_row_name will call it. */
const char *esc_result_name(esc_result *result, esc_varying varying);
/* Returns the result as JSON text, from malloc, and releases it. */
char *esc_result_finish(esc_result *result);
/* Returns a finished result, from malloc, with the growth that a second run of its row has found. */
char *esc_result_add_growth(const char *result, double growth_bytes_per_op, double unsettled_bytes_per_op);
/* Whether a row, or a part of one, can have this key. */
bool esc_result_has_key(const char *key);

/* A string as valid UTF-8, and any other value as JSON spells it. */
const char *esc_scalar_text(esc_scalar value, esc_arena *memory);

/* A result that has come back from its process, and the expectations that it missed. */
typedef struct {
    const char *text;
    esc_words misses;
} esc_sent_result;

/* The `results` of a document. */
json_t *esc_results_read(const esc_sent_result *sent, size_t count);

typedef struct {
    const char *gc;
    uint64_t bytes; /* 0 if none was found */
} esc_least_heap;

/* What `tune` makes of one case. */
typedef struct {
    const char *name;
    esc_params params;
    const char *model, *tier;
    double budget_ms;
    ESC_LIST(esc_least_heap) least_heaps;
    esc_words flags; /* none if nothing meets the budget */
    const char *note;
} esc_choice;

/* The `choices` of a document. */
json_t *esc_choices_write(const esc_choice *choices, size_t count);

#endif
