/* vm/ir/site.c: making sites, and finding the line of the script that each counts for. */
#include "vm/run/runtime.h"

const esc_pos *esc_pos_new(esc_vm *vm, esc_function *function, int line, const esc_pos *caller) {
    return esc_arena_copy(&vm->arena, &(esc_pos){function, line, caller}, sizeof(esc_pos));
}

esc_place esc_pos_place(const esc_pos *pos) {
    const esc_function *function = pos->function;
    return (esc_place){function->file, pos->line ? pos->line : function->line, function->name, function->in_library};
}

const esc_pos *esc_pos_in_script(const esc_pos *pos) {
    while (pos && (pos->function->in_library || pos->line == 0)) pos = pos->caller;
    return pos;
}

esc_site *esc_site_new(esc_vm *vm, esc_type *type, const esc_pos *pos) {
    esc_site *site = ESC_NEW(&vm->arena, esc_site, 1);
    *site = (esc_site){.type = type, .pos = pos, .origin = site, .user_pos = esc_pos_in_script(pos)};
    site->is_shared = !site->user_pos;
    ESC_PUSH(&vm->arena, vm->sites, site);
    return site;
}

esc_site *esc_site_copy(esc_vm *vm, const esc_site *site, const esc_pos *pos) {
    esc_site *copy = esc_site_new(vm, site->type, pos);
    copy->origin = site->origin;
    copy->length = site->length;
    copy->held_at = site->held_at;
    copy->is_sunk = site->is_sunk;
    if (!site->is_sunk) return copy;
    copy->reason = site->reason;
    copy->trail = site->trail;
    return copy;
}

static const esc_pos *calling_line(const esc_vm *vm, const esc_site *site, const char *top) {
    const esc_pos *pos = NULL;
    for (; !pos && top > vm->frames_start; top -= esc_frame_below(top)->frame_bytes)
        pos = esc_pos_in_script(esc_frame_below(top)->pos);
    return pos ? pos : site->pos;
}

esc_site *esc_site_share(esc_vm *vm, esc_site *site, const char *top) {
    if (site->user_pos && !vm->options.traces_callers) return site;
    const esc_pos *caller = calling_line(vm, site, top);
    if (!site->user_pos) site->user_pos = caller;
    for (esc_site *share = site; share; share = share->next_share)
        if (share->user_pos == caller) return share;
    esc_site *share = esc_site_new(vm, site->type, site->pos);
    *share = *site;
    share->objects = share->array_bytes = 0;
    share->user_pos = caller;
    share->is_shared = false;
    if (site == site->origin) share->reason = ESC_WHY_INTERPRETED;
    return site->next_share = share;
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
