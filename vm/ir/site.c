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
    copy->pinned_at = site->pinned_at;
    copy->pin = site->pin;
    copy->doubt = site->doubt;
    copy->is_sunk = site->is_sunk;
    if (!site->is_sunk) return copy;
    copy->reason = site->reason;
    copy->trail = site->trail;
    return copy;
}

esc_ins *esc_site_source(const esc_site *site) {
    const esc_ir *ir = site->origin->pos->function->ir;
    for (uint32_t id = 0; id < ir->value_count; id++)
        if (ir->values[id]->op == ESC_OP_NEW && ir->values[id]->site == site->origin) return ir->values[id];
    return NULL;
}

/* The call, in unoptimised code, through which `pos` was inlined; or NULL. */
static const esc_ins *inlined_call(const esc_pos *pos) {
    const esc_ir *ir = pos->caller->function->ir;
    for (uint32_t id = 0; id < ir->value_count; id++) {
        esc_functions callees = esc_ins_callees(ir->values[id]);
        for (uint32_t i = 0; i < callees.count; i++)
            if (callees.at[i] == pos->function && ir->values[id]->pos->line == pos->caller->line) return ir->values[id];
    }
    return NULL;
}

esc_source_loop esc_site_loop(const esc_site *site) {
    const esc_ins *ins = esc_site_source(site);
    for (const esc_pos *pos = site->pos; ins; pos = pos->caller) {
        for (esc_block *above = ins->block; above; above = above->dominator)
            if (esc_block_is_loop_header(above) && esc_loop_spans(above, ins->block))
                return (esc_source_loop){above, ins->pos};
        ins = pos->caller ? inlined_call(pos) : NULL;
    }
    return (esc_source_loop){0};
}

bool esc_site_is_outlined(const esc_program *program, const esc_site *site) {
    for (uint32_t i = 0; i < program->outlined.count; i++)
        if (program->outlined.at[i] == esc_site_loop(site).header) return true;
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
