/* vm/site.c: sites, and the report that merges the copies of one allocation. */
#include "vm/runtime.h"

#include <stdlib.h>
#include <string.h>

#define REASON_ROW(name, code, reason, advice) {code, reason, advice},
static const struct { const char *code, *reason, *advice; } reasons[] = {{0}, ESC_REASONS(REASON_ROW)};

const char *esc_reason_text(esc_reason reason) { return reasons[reason].reason; }

const esc_pos *esc_pos_new(esc_vm *vm, esc_function *function, int line, const esc_pos *caller) {
    return esc_arena_copy(&vm->arena, &(esc_pos){function, line, caller}, sizeof(esc_pos));
}

esc_place esc_pos_place(const esc_pos *pos) {
    const esc_function *function = pos->function;
    return (esc_place){function->file, pos->line ? pos->line : function->line, function->name, function->in_library};
}

static const esc_pos *user_line(const esc_pos *pos) {
    while (pos && (pos->function->in_library || pos->line == 0)) pos = pos->caller;
    return pos;
}

esc_site *esc_site_new(esc_vm *vm, esc_type *type, const esc_pos *pos) {
    esc_site *site = ESC_NEW(&vm->arena, esc_site, 1);
    *site = (esc_site){.type = type, .pos = pos, .origin = site, .user_pos = user_line(pos)};
    ESC_PUSH(&vm->arena, vm->sites, site);
    return site;
}

esc_site *esc_site_copy(esc_vm *vm, const esc_site *site, const esc_pos *pos) {
    esc_site *copy = esc_site_new(vm, site->type, pos);
    copy->origin = site->origin;
    copy->length = site->length;
    copy->is_pinned = site->is_pinned;
    copy->is_sunk = site->is_sunk;
    if (!site->is_pinned && !site->is_sunk) return copy;
    copy->reason = site->reason;
    copy->trail = site->trail;
    copy->blocked_at = site->blocked_at;
    return copy;
}

void esc_site_find_user(esc_vm *vm, esc_site *site, const char *top) {
    for (; !site->user_pos && top > vm->frames_start; top -= esc_frame_below(top)->frame_bytes)
        site->user_pos = user_line(esc_frame_below(top)->pos);
    if (!site->user_pos) site->user_pos = site->pos;
}

const esc_trail *esc_trail_new(esc_vm *vm, esc_reason reason, const esc_pos *pos, const esc_trail *next,
                               const char *format, ...) {
    va_list args;
    va_start(args, format);
    esc_trail trail = {reason, pos, esc_arena_vformat(&vm->arena, format, args), next};
    va_end(args);
    return esc_arena_copy(&vm->arena, &trail, sizeof trail);
}

void esc_vm_reset_sites(esc_vm *vm) {
    for (uint32_t i = 0; i < vm->sites.count; i++) vm->sites.at[i]->objects = vm->sites.at[i]->array_bytes = 0;
}

static uint64_t heap_bytes(const esc_site *site) {
    return site->length < 0 ? site->array_bytes
                            : site->objects * esc_shape_bytes(&site->type->shape, (uint64_t)site->length);
}

typedef ESC_LIST(esc_size_part) size_parts;

static void add_part(esc_vm *vm, size_parts *parts, esc_size_part part) {
    uint64_t end = parts->count ? parts->at[parts->count - 1].offset + parts->at[parts->count - 1].bytes : 0;
    const char *filler = part.name || !part.type ? "padding" : part.type;
    if (part.offset > end) ESC_PUSH(&vm->arena, *parts, (esc_size_part){filler, NULL, end, part.offset - end});
    if (part.name) ESC_PUSH(&vm->arena, *parts, part);
}

static int by_offset(const void *a, const void *b) {
    return ((const esc_field *)a)->offset < ((const esc_field *)b)->offset ? -1 : 1;
}

static void add_fields(esc_vm *vm, size_parts *parts, const esc_type *type, uint64_t start) {
    esc_field *fields = esc_arena_copy(&vm->arena, type->fields.at, type->fields.count * sizeof *fields);
    qsort(fields, type->fields.count, sizeof *fields, by_offset);
    for (const esc_field *field = fields; field < fields + type->fields.count; field++) {
        uint64_t bytes = esc_type_inline_bytes(vm, field->type);
        if (type->kind == ESC_T_BOX && field->type->kind == ESC_T_STRUCT)
            add_fields(vm, parts, field->type, field->offset);
        else if (bytes)
            add_part(vm, parts, (esc_size_part){field->name, field->type->name, start + field->offset, bytes});
    }
}

static void describe_size(esc_vm *vm, const esc_site *site, esc_site_report *report) {
    const esc_layout *layout = &vm->mutator->layout;
    const esc_type *type = site->type;
    size_parts parts = {0};
    uint64_t length = site->length < 0 ? 0 : (uint64_t)site->length, bytes = esc_shape_bytes(&type->shape, length);
    add_part(vm, &parts, (esc_size_part){"header", NULL, 0, layout->header_bytes});
    if (type->kind == ESC_T_ARRAY) {
        add_part(vm, &parts, (esc_size_part){"length", NULL, layout->length_offset, sizeof(uint32_t)});
        add_part(vm, &parts,
                 (esc_size_part){"elements", type->inner->name, type->shape.bytes, length * type->shape.element_bytes});
    } else {
        add_fields(vm, &parts, type, 0);
    }
    add_part(vm, &parts,
             (esc_size_part){NULL, type->kind == ESC_T_DELEGATE ? "the runtime's own fields" : NULL, bytes});
    report->object_bytes = site->length < 0 ? 0 : bytes;
    report->parts = parts.at;
    report->part_count = parts.count;
}

static void describe_path(esc_vm *vm, const esc_site *site, esc_site_report *report) {
    ESC_LIST(esc_path_step) path = {0};
    ESC_PUSH(&vm->arena, path, (esc_path_step){report->place, "made here"});
    for (const esc_trail *trail = site->trail; trail; trail = trail->next) {
        /* A step inside the library is shown at the script's line, if it was inlined there. */
        const esc_pos *pos = user_line(trail->pos) ? user_line(trail->pos) : trail->pos;
        ESC_PUSH(&vm->arena, path, (esc_path_step){esc_pos_place(pos), trail->step});
    }
    report->path = path.at;
    report->path_count = path.count;
}

static const esc_pos *user_of(const esc_site *site) {
    return site->user_pos ? site->user_pos : site->origin->user_pos ? site->origin->user_pos : site->pos;
}

/* The copies of one allocation that run for one line of the script. */
typedef struct {
    const esc_site *heap, *kept_off; /* the copy that allocated most; one that was optimised away */
    uint64_t bytes, objects;
} group;

static esc_reason reason_of(const esc_site *site) {
    return site->reason ? site->reason : site == site->origin ? ESC_WHY_INTERPRETED : ESC_WHY_COLD_PATH;
}

static esc_site_report describe(esc_vm *vm, const group *copies) {
    static const char *const placements[] = {"heap", "stack", "scalar"};
    static const char *const kinds[] = {"object", "array", "box", "closure", "cell", "delegate"};
    const esc_site *site = copies->heap ? copies->heap : copies->kept_off;
    esc_reason reason = reason_of(site);
    bool is_partial = copies->heap && (copies->kept_off || site->placement != ESC_ON_HEAP);
    if (copies->heap && site->placement != ESC_ON_HEAP)
        reason = ESC_WHY_TOO_LARGE; /* a stack array that outgrew its slot */
    esc_site_report report = {esc_pos_place(site->pos),
                              esc_pos_place(user_of(site)),
                              site->type->name,
                              kinds[site->type->kind - ESC_T_CLASS],
                              is_partial ? "partial" : placements[site->placement],
                              reasons[reason].code,
                              reasons[reason].reason,
                              reasons[reason].advice,
                              .bytes = copies->bytes,
                              .objects = copies->objects};
    describe_size(vm, site, &report);
    if (copies->heap || site->placement == ESC_ON_HEAP) describe_path(vm, site, &report);
    return report;
}

static bool is_running(const esc_vm *vm, const esc_site *site) {
    return site->code && site->code == site->code->function->code && site->code->function->visit == vm->visit;
}

static bool belongs_with(const esc_site *site, const group *copies) {
    const esc_site *other = copies->heap ? copies->heap : copies->kept_off;
    return other->origin == site->origin && user_of(other)->line == user_of(site)->line &&
           strcmp(user_of(other)->function->file, user_of(site)->function->file) == 0;
}

static int in_source_order(const void *left, const void *right) {
    const esc_site_report *a = left, *b = right;
    int order = strcmp(a->user_place.file, b->user_place.file);
    if (!order) order = a->user_place.line - b->user_place.line;
    return order ? order : strcmp(a->type, b->type);
}

const esc_site_report *esc_vm_sites(esc_vm *vm, esc_function *root, size_t *count) {
    esc_tiers_running(vm, root);
    ESC_LIST(group) groups = {0};
    for (uint32_t i = 0; i < vm->sites.count; i++) {
        const esc_site *site = vm->sites.at[i];
        if (!site->objects && !(site->placement != ESC_ON_HEAP && is_running(vm, site))) continue;
        uint32_t at = 0;
        while (at < groups.count && !belongs_with(site, &groups.at[at])) at++;
        if (at == groups.count) ESC_PUSH(&vm->arena, groups, (group){0});
        group *copies = &groups.at[at];
        if (!site->objects)
            copies->kept_off = site;
        else if (!copies->heap || heap_bytes(site) > heap_bytes(copies->heap))
            copies->heap = site;
        copies->bytes += heap_bytes(site);
        copies->objects += site->objects;
    }
    esc_site_report *reports = ESC_NEW(&vm->arena, esc_site_report, groups.count);
    for (uint32_t i = 0; i < groups.count; i++) reports[i] = describe(vm, &groups.at[i]);
    qsort(reports, groups.count, sizeof *reports, in_source_order);
    *count = groups.count;
    return reports;
}
