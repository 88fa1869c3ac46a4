/* driver/fixes/explanation.c: a site's fixes are those that trials found, and then the advice that none could try. */
#include "driver/fixes/explanation.h"

#include <stdlib.h>
#include <string.h>

static bool is_of_kind(const esc_advice *advice, const char *kind) { return strcmp(advice->kind, kind) == 0; }

/* Whether a trial has found the same, or a change to the source that makes reuse needless. */
static bool is_covered(const esc_advice *advice, esc_fixes fixes) {
    for (size_t i = 0; i < fixes.count; i++) {
        const esc_advice *found = &fixes.at[i].advice;
        if (strcmp(found->text, advice->text) == 0) return true;
        if (is_of_kind(advice, "rare_branch") && (is_of_kind(found, "copy_on_branch") || is_of_kind(found, "guard")))
            return true;
        if (is_of_kind(advice, "reuse") && fixes.at[i].was_tried && !is_of_kind(found, "newer_runtime")) return true;
    }
    return false;
}

static void add_advice(esc_result_site *site, esc_arena *memory) {
    for (const esc_advice *advice = site->report.advice; advice < site->report.advice + ESC_MAX_SITE_ADVICE; advice++)
        if (advice->text && !is_covered(advice, site->fixes))
            ESC_PUSH(memory, site->fixes, (esc_fix){*advice, false, NAN});
    if (site->report.objects) site->advice = "we know of no change that would free it";
    if (site->fixes.count) site->advice = site->fixes.at[0].advice.text;
}

void esc_explanation_add_sites(esc_function *run, uint64_t ops, const esc_trials *trials, esc_result *result) {
    size_t count;
    uint64_t objects = 0;
    const esc_site_report *reports = esc_vm_sites(run, &count);
    for (size_t i = 0; i < count; i++) {
        const esc_site_report *report = &reports[i];
        ESC_PUSH(&result->memory, result->sites,
                 (esc_result_site){*report, (double)report->bytes / (double)ops, (double)report->objects / (double)ops,
                                   report->objects && report->escaping_share < 1 ? report->escaping_share : NAN});
        objects += report->objects;
    }
    result->objects_per_op = (double)objects / (double)ops;
    if (trials) esc_trials_add_fixes(trials, result);
    for (size_t i = 0; i < count; i++) add_advice(&result->sites.at[i], &result->memory);
}

void esc_explanation_add_threads(esc_vm *vm, uint64_t ops, esc_result *result) {
    size_t count;
    const esc_thread_report *reports = esc_vm_threads(vm, &count);
    for (size_t i = 0; i < count; i++) {
        esc_place at = reports[i].spawned_at;
        const char *name = at.file ? esc_arena_format(&result->memory, "spawned at %s:%d", at.file, at.line) : "main";
        ESC_PUSH(&result->memory, result->threads,
                 (esc_result_thread){name, reports[i].bytes, (double)reports[i].bytes / (double)ops});
    }
}

const char *esc_explanation_code(esc_function *run, esc_listing listing, esc_arena *memory) {
    char *text;
    size_t length;
    FILE *out = esc_checked(open_memstream(&text, &length));
    esc_vm_print_code(run, listing, out);
    fclose(out);
    const char *code = esc_arena_copy(memory, text, length + 1);
    free(text);
    return code;
}
