/* vm/ir/site.c: making positions, sites and trails. */
#include "vm/ir/program.h"

enum { FACT, LIMIT };
#define REASON_ROW(name, nature, code, reason, advice) {code, reason, advice, (nature) == LIMIT},
const esc_reason_info esc_reasons[] = {{0}, ESC_REASONS(REASON_ROW)};

const esc_pos *esc_pos_new(esc_program *program, esc_function *function, int line, const esc_pos *caller) {
    return esc_arena_copy(&program->arena, &(esc_pos){function, line, caller}, sizeof(esc_pos));
}

esc_place esc_pos_place(const esc_pos *pos) {
    const esc_function *function = pos->function;
    return (esc_place){function->file, pos->line ? pos->line : function->line, function->name, function->in_library};
}

const esc_pos *esc_pos_in_script(const esc_pos *pos) {
    while (pos && (pos->function->in_library || pos->line == 0)) pos = pos->caller;
    return pos;
}

esc_site *esc_site_new(esc_program *program, esc_type *type, const esc_pos *pos) {
    esc_site *site = ESC_NEW(&program->arena, esc_site, 1);
    *site = (esc_site){.type = type, .pos = pos, .origin = site, .user_pos = esc_pos_in_script(pos)};
    site->is_shared = !site->user_pos;
    ESC_PUSH(&program->arena, program->sites, site);
    return site;
}

esc_site *esc_site_copy(esc_program *program, const esc_site *site, const esc_pos *pos) {
    esc_site *copy = esc_site_new(program, site->type, pos);
    copy->origin = site->origin;
    copy->length = site->length;
    copy->held_at = site->held_at;
    copy->is_sunk = site->is_sunk;
    if (!site->is_sunk) return copy;
    copy->reason = site->reason;
    copy->trail = site->trail;
    return copy;
}

bool esc_site_is_outlined(const esc_program *program, const esc_site *site) {
    const esc_pos *pos = esc_pos_in_script(site->pos);
    for (uint32_t i = 0; pos && i < program->outlined.count; i++)
        if (program->outlined.at[i].function == pos->function && program->outlined.at[i].line == pos->line) return true;
    return false;
}

esc_trail *esc_trail_new(esc_program *program, esc_reason reason, const esc_pos *pos, const esc_trail *next,
                         const char *format, ...) {
    va_list args;
    va_start(args, format);
    esc_trail trail = {reason, pos, esc_arena_vformat(&program->arena, format, args), next};
    va_end(args);
    return esc_arena_copy(&program->arena, &trail, sizeof trail);
}
