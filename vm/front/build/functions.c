/* vm/front/build/functions.c: the instances of a function, and the adapters that virtual calls reach. */
#include "vm/front/build/functions.h"

static esc_function *new_function(esc_program *program, const esc_lambda *lambda, esc_types params) {
    esc_function *function = ESC_NEW(&program->arena, esc_function, 1);
    *function = (esc_function){.name = lambda->name,
                               .file = lambda->file,
                               .line = lambda->line,
                               .in_library = lambda->in_library,
                               .params = params,
                               .traits = lambda->traits,
                               .roles = lambda->roles};
    function->translation = ESC_NEW(&program->arena, esc_translation, 1);
    for (uint32_t i = 0; i < params.count; i++) function->param_words += esc_type_width(params.at[i]);
    ESC_PUSH(&program->arena, program->front->functions, function);
    return function;
}

static esc_type *argument_type(const esc_program *program, esc_type *const *args, uint32_t count, uint32_t index) {
    return index < count ? args[index] : program->nil;
}

static uint32_t param_count_for(const esc_lambda *lambda, uint32_t count) {
    return lambda->is_variadic ? MAX(lambda->param_count, count) : lambda->param_count;
}

esc_function *esc_front_new_instance(esc_program *program, esc_type *closure, esc_type *const *args, uint32_t count) {
    uint32_t param_count = param_count_for(closure->lambda, count);
    esc_types params = {ESC_NEW(&program->arena, esc_type *, param_count), param_count};
    for (uint32_t i = 0; i < params.count; i++) params.at[i] = argument_type(program, args, count, i);
    esc_function *function = new_function(program, closure->lambda, params);
    function->closure = closure;
    function->param_words += closure->leaves.count > 0;
    return function;
}

esc_type *esc_overload(esc_type *closure, uint32_t count) {
    const esc_types *overloads = &closure->lambda->overloads;
    for (uint32_t i = 0; i < overloads->count; i++)
        if (count <= overloads->at[i]->lambda->param_count || i + 1 == overloads->count) return overloads->at[i];
    return closure;
}

esc_function *esc_front_instance(esc_program *program, esc_type *closure, esc_type *const *args, uint32_t count) {
    return esc_front_variant(program, closure, args, count, (esc_variant){0});
}

esc_function *esc_front_variant(esc_program *program, esc_type *closure, esc_type *const *args, uint32_t count,
                                esc_variant variant) {
    closure = esc_overload(closure, count);
    esc_lambda *lambda = closure->lambda;
    for (uint32_t i = 0; i < lambda->instances.count; i++) {
        esc_function *instance = lambda->instances.at[i];
        if (instance->throws != variant.throws || instance->context != variant.context) continue;
        uint32_t same = 0;
        while (same < instance->params.count && instance->params.at[same] == argument_type(program, args, count, same))
            same++;
        if (same == instance->params.count && same == param_count_for(lambda, count)) return instance;
    }
    esc_function *function = esc_front_new_instance(program, closure, args, count);
    function->throws = variant.throws;
    function->context = variant.context;
    ESC_PUSH(&program->arena, lambda->instances, function);
    return function;
}

esc_function *esc_front_adapter(esc_program *program, esc_type *class, esc_selector *selector) {
    esc_function **adapter = &selector->by_class[class->shape.id];
    if (*adapter) return *adapter;
    esc_type *target = class->kind == ESC_T_CLOSURE ? class : esc_method(program, class, selector->name);
    target = esc_overload(target, selector->params.count + (target != class));
    esc_types params = {0};
    ESC_PUSH(&program->arena, params, class);
    for (uint32_t i = 0; i < selector->params.count; i++) ESC_PUSH(&program->arena, params, selector->params.at[i]);
    *adapter = new_function(program, target->lambda, params);
    (*adapter)->selector = selector;
    (*adapter)->throws = selector->plain != NULL;
    return *adapter;
}

void esc_front_require(esc_program *program, esc_function *function) {
    esc_translation *translation = function->translation;
    if (!translation || translation->round == program->front->round) return;
    translation->round = program->front->round;
    translation->is_open = true;
    translation->result_was_assumed = false;
    program->front->depth++;
    program->front->language->translate(program, function);
    program->front->depth--;
    translation->is_open = false;
}
