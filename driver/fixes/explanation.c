/* driver/fixes/explanation.c: the VM's reports, key for key. */
#include "driver/fixes/explanation.h"

#include "report/document/document.h"
#include "report/draw/text.h"

#include <stdlib.h>
#include <string.h>

static void put_text(json_t *object, const char *key, const char *text) {
    json_object_set_new(object, key, esc_text_json(text));
}

static void put_number(json_t *object, const char *key, double number) {
    json_object_set_new(object, key, esc_json_exact(number));
}

/* Appends { file, line, function, in_library } to the list, for the caller to add to. */
static json_t *append_place(json_t *list, const esc_place *place) {
    json_t *object = json_object();
    put_text(object, "file", place->file);
    put_number(object, "line", place->line);
    put_text(object, "function", place->function);
    json_object_set_new(object, "in_library", json_boolean(place->in_library));
    json_array_append_new(list, object);
    return object;
}

static json_t *parts_of(const esc_site_report *report) {
    json_t *parts = json_array();
    for (const esc_size_part *part = report->parts; part != report->parts + report->part_count; part++)
        json_array_append_new(parts, json_pack("{so so sI sI}", "name", esc_text_json(part->name), "type",
                                               esc_text_json(part->type), "offset", (json_int_t)part->offset, "bytes",
                                               (json_int_t)part->bytes));
    return parts;
}

static bool is_of_kind(const json_t *fix, const char *kind) {
    return strcmp(esc_json_string_at(fix, "kind"), kind) == 0;
}

/* Whether a trial has found the same, or a change to the source that makes reuse needless. */
static bool is_covered(const esc_advice *advice, const json_t *fixes) {
    size_t i;
    json_t *fix;
    json_array_foreach (fixes, i, fix) {
        if (strcmp(esc_json_string_at(fix, "text"), advice->text) == 0) return true;
        if (strcmp(advice->kind, "rare_branch") == 0 && (is_of_kind(fix, "copy_on_branch") || is_of_kind(fix, "guard")))
            return true;
        if (strcmp(advice->kind, "reuse") == 0 && json_is_true(esc_json_at(fix, "tried")) &&
            !is_of_kind(fix, "newer_runtime"))
            return true;
    }
    return false;
}

/* Takes over `fixes`, which come from trials. */
static void put_fixes(json_t *site, const esc_site_report *report, json_t *fixes) {
    for (const esc_advice *advice = report->advice; advice < report->advice + ESC_MAX_SITE_ADVICE; advice++)
        if (advice->text && !is_covered(advice, fixes))
            json_array_append_new(fixes, json_pack("{ss so sb sn}", "kind", advice->kind, "text",
                                                   esc_text_json(advice->text), "tried", false, "bytes_per_op"));
    if (json_array_size(fixes))
        json_object_set(site, "advice", esc_json_at(json_array_get(fixes, 0), "text"));
    else
        put_text(site, "advice", report->objects ? "we know of no change that would free it" : NULL);
    json_object_set_new(site, "fixes", fixes);
}

static void append_site(json_t *sites, const esc_site_report *report, uint64_t ops, json_t *fixes) {
    json_t *site = append_place(sites, &report->place), *path = json_array();
    put_text(site, "user_file", report->user_place.file);
    put_number(site, "user_line", report->user_place.line);
    put_text(site, "type", report->type);
    put_text(site, "what", report->what);
    put_text(site, "description", report->description);
    put_text(site, "placement", report->placement);
    put_number(site, "bytes", (double)report->bytes);
    put_number(site, "bytes_per_op", (double)report->bytes / (double)ops);
    put_number(site, "objects_per_op", (double)report->objects / (double)ops);
    json_object_set_new(site, "object_bytes",
                        report->object_bytes ? json_integer((json_int_t)report->object_bytes) : json_null());
    json_object_set_new(site, "parts", report->part_count ? parts_of(report) : json_array());
    put_text(site, "reason_code", report->reason_code);
    put_text(site, "reason", report->reason);
    json_object_set_new(site, "true_escape", json_boolean(report->is_true_escape));
    if (report->objects && report->escaping_share < 1) put_number(site, "escaping_share", report->escaping_share);
    put_fixes(site, report, fixes);
    for (size_t i = 0; i < report->path_count; i++)
        put_text(append_place(path, &report->path[i].place), "step", report->path[i].step);
    json_object_set_new(site, "path", path);
}

void esc_explanation_add_sites(esc_function *run, uint64_t ops, const esc_trials *trials, json_t *row) {
    size_t count;
    uint64_t objects = 0;
    const esc_site_report *reports = esc_vm_sites(run, &count);
    json_t *tried = trials ? esc_trials_fixes(trials, reports, count, ops) : NULL;
    for (size_t i = 0; i < count; i++) {
        append_site(esc_json_at(row, "sites"), &reports[i], ops,
                    tried ? json_incref(json_array_get(tried, i)) : json_array());
        objects += reports[i].objects;
    }
    json_decref(tried);
    put_number(row, "objects_per_op", (double)objects / (double)ops);
}

void esc_explanation_add_threads(esc_vm *vm, uint64_t ops, json_t *row) {
    size_t count;
    const esc_thread_report *reports = esc_vm_threads(vm, &count);
    for (size_t i = 0; i < count; i++) {
        esc_place place = reports[i].spawned_at;
        json_t *name = place.file ? esc_text_jsonf("spawned at %s:%d", place.file, place.line) : json_string("main");
        json_t *thread = json_pack("{so sI}", "name", name, "bytes", (json_int_t)reports[i].bytes);
        put_number(thread, "bytes_per_op", (double)reports[i].bytes / (double)ops);
        esc_json_push(row, "threads", thread);
    }
}

static json_t *code_of(esc_function *run, esc_listing listing) {
    char *text;
    size_t length;
    FILE *out = esc_checked(open_memstream(&text, &length));
    esc_vm_print_code(run, listing, out);
    fclose(out);
    json_t *code = esc_text_json(text);
    free(text);
    return code;
}

void esc_explanation_add_code(esc_vm *vm, esc_function *run, const esc_options *options, json_t *row) {
    size_t count;
    const esc_tier_change *changes = esc_vm_tier_changes(vm, &count);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *change = append_place(list, &changes[i].place);
        put_text(change, "change", changes[i].change);
        put_number(change, "operation", (double)changes[i].operation);
        put_number(change, "calls", (double)changes[i].calls);
        json_object_set_new(change, "code_bytes",
                            changes[i].code_bytes ? json_integer((json_int_t)changes[i].code_bytes) : json_null());
    }
    json_object_set_new(row, "tier_changes", list);
    if (options->ir) json_object_set_new(row, "ir", code_of(run, ESC_LISTING_IR));
    if (options->ir_after) json_object_set_new(row, "ir_after", code_of(run, ESC_LISTING_REWRITES));
    if (options->assembly) json_object_set_new(row, "asm", code_of(run, ESC_LISTING_ASSEMBLY));
}
