#include "vm/explain/source.h"

#include <string.h>

const esc_pos *esc_source_line_of(const esc_site *site) {
    return site->user_pos ? site->user_pos : site->origin->user_pos ? site->origin->user_pos : site->pos;
}

esc_ins *esc_source_allocation(const esc_site *site) {
    ESC_EACH_VALUE (ins, site->origin->pos->function->ir)
        if (ins->op == ESC_OP_NEW && ins->site == site->origin) return ins;
    return NULL;
}

esc_ins *esc_source_call(const esc_ins *copy) {
    ESC_EACH_VALUE (ins, copy->pos->function->ir)
        if (esc_ins_is_call(ins) && ins->call.profile == copy->call.profile) return ins;
    return NULL;
}

const esc_ins *esc_source_use(const esc_ir *ir, const esc_ins *value) {
    ESC_EACH_VALUE (ins, ir) {
        if (ins->op == ESC_OP_WIDEN && ins->args[0] == value) return esc_source_use(ir, ins);
        if (ins->op == ESC_OP_STORE && ins->args[1] == value) return ins;
        for (uint32_t i = 0; esc_ins_is_call(ins) && i < ins->arg_count; i++)
            if (ins->args[i] == value) return ins;
    }
    return NULL;
}

esc_type *esc_source_only_class(const esc_ins *call) {
    if (call->op != ESC_OP_CALL_VIRTUAL || call->call.profile->classes[1].type) return NULL;
    return call->call.profile->classes[0].type;
}

esc_function *esc_source_target(const esc_ins *call) {
    if (!esc_ins_is_call(call)) return NULL;
    const esc_type *class = call->call.profile->classes[0].type;
    esc_function *target = call->op == ESC_OP_CALL ? call->callee
                           : class                 ? call->selector->by_class[class->shape.id]
                                                   : NULL;
    return target && target->adapted ? target->adapted : target;
}

bool esc_source_is_in(const esc_function *function, const char *module) {
    return function && function->in_library && strstr(function->file, module);
}

bool esc_source_is_named(const esc_function *function, const char *name) {
    size_t length = strlen(function->name), wanted = strlen(name);
    if (length < wanted || strcmp(function->name + length - wanted, name) != 0) return false;
    return length == wanted || strchr(".: ", function->name[length - wanted - 1]);
}

const esc_ins *esc_source_find_call(const esc_function *function, int line, esc_function_test *test, const char *text) {
    ESC_EACH_VALUE (ins, function->ir) {
        const esc_function *target = esc_source_target(ins);
        if (target && (!line || ins->pos->line == line) && test(target, text)) return ins;
    }
    return NULL;
}

const esc_function *esc_source_code_of(const esc_program *program, const esc_type *closure) {
    for (uint32_t i = 0; i < program->functions.count; i++)
        if (program->functions.at[i]->closure == closure && !program->functions.at[i]->selector)
            return program->functions.at[i];
    return NULL;
}

/* A struct has no identity and no null, and a write to one copy of it does not reach the others. */
static bool needs_a_reference(const esc_ins *ins, const esc_type *class) {
    if (ins->op == ESC_OP_STORE && ins->args[0]->type == class) return ins->args[0]->op != ESC_OP_NEW;
    if (ins->op == ESC_OP_PARAM && ins->type == class)
        for (uint32_t p = 0; p < ins->block->preds.count; p++)
            if (esc_ins_is_null(ins->block->preds.at[p]->args.at[esc_param_index(ins)])) return true;
    for (uint32_t i = 0; (ins->op == ESC_OP_EQ || ins->op == ESC_OP_BITS) && i < ins->arg_count; i++)
        if (ins->args[i]->type == class) return true;
    return false;
}

bool esc_source_can_be_struct(const esc_program *program, const esc_type *class) {
    if (class->is_dynamic || class->is_extended || class->base) return false;
    for (uint32_t i = 0; i < class->leaves.count; i++)
        if (class->leaves.at[i].type == class) return false;
    for (uint32_t i = 0; i < program->functions.count; i++)
        ESC_EACH_VALUE (ins, program->functions.at[i]->ir)
            if (needs_a_reference(ins, class)) return false;
    return true;
}
