/* vm/front/translate.c: one function's IR, from its bytecode, or from a writer such as an adapter's.
 * A path that cannot go on (an error, a trap, a call that does not return) jumps back to `next_path`. All that it
 * leaves behind is in arenas. */
#include "vm/front/front.h"

#include <string.h>

enum { MAX_ATTEMPTS = 100, MAX_VALUES = 400000 };

void esc_abandon(esc_translator *t) { longjmp(t->next_path, 1); }

void esc_refuse(esc_translator *t, const char *format, ...) {
    esc_translation *translation = t->function->translation;
    if (!translation->error) {
        va_list args;
        va_start(args, format);
        translation->error = esc_arena_vformat(&t->program->arena, format, args);
        translation->error_line = t->b.pos->line;
        va_end(args);
    }
    esc_abandon(t);
}

void esc_trap(esc_translator *t, const char *message, uint32_t count, esc_ins *const *numbers) {
    esc_emit(&t->b, ESC_OP_TRAP, NULL, count, numbers)->message = message;
    esc_abandon(t);
}

void esc_need_function(esc_translator *t, esc_function *function) {
    if (function->translation)
        ESC_PUSH(&t->program->arena, t->function->translation->needs, (esc_need){function, t->b.pos->line});
}

void esc_at_line(esc_translator *t, int line) {
    if (!t->b.pos || t->b.pos->line != line) t->b.pos = esc_pos_new(t->program, t->function, line, NULL);
}

void esc_branch_profiled(esc_translator *t, esc_ins *condition, esc_block *if_true, esc_block *if_false) {
    esc_block *branch = t->b.block;
    esc_emit_branch(&t->b, condition, if_true, if_false);
    ESC_EACH_EDGE (edge, branch) edge->count = ESC_NEW(&t->b.ir->arena, uint64_t, 1);
}

/* A side that ends early, in a trap or an error, leaves the other to go on. */
void esc_when(esc_translator *t, esc_ins *condition, void (*then)(esc_translator *t, const void *context),
              const void *context) {
    esc_block *taken = esc_block_new(t->b.ir), *skipped = esc_block_new(t->b.ir), *join = esc_block_new(t->b.ir);
    esc_branch_profiled(t, condition, taken, skipped);
    t->b.block = skipped;
    esc_emit_jump(&t->b, join);

    jmp_buf outer;
    memcpy(outer, t->next_path, sizeof outer);
    t->b.block = taken;
    if (!setjmp(t->next_path)) {
        then(t, context);
        esc_emit_jump(&t->b, join);
    }
    memcpy(t->next_path, outer, sizeof outer);
    t->b.block = join;
}

esc_args esc_add_params(esc_translator *t, esc_types types) {
    esc_args params = {0};
    for (uint32_t i = 0; i < types.count; i++) {
        esc_operand *param = esc_operand_new(t, types.at[i]);
        for (uint32_t k = 0; k < esc_type_width(param->type); k++)
            param->words[k] = esc_block_add_param(t->b.ir, t->b.block, esc_type_word(t->program, param->type, k));
        ESC_PUSH(t->scratch, params, param);
    }
    return params;
}

static void enter(esc_translator *t) {
    esc_function *function = t->function;
    const esc_translation *translation = function->translation;
    if (t->proto && function->closure->leaves.count)
        t->closure = esc_block_add_param(t->b.ir, t->b.block, function->closure);
    esc_args args = translation->is_generator_body ? esc_generator_enter(t) : esc_add_params(t, function->params);
    if (!t->proto) {
        esc_path_return(t, translation->writer(t, args));
        return;
    }
    t->slots = ESC_NEW(t->scratch, esc_arg, t->proto->slot_count);
    for (uint32_t i = 0; i < args.count; i++) t->slots[i] = args.at[i];
    t->pc = -1;
    esc_path_advance(t, 1);
}

static void check_limits(esc_translator *t) {
    if (t->proto->is_vararg) esc_refuse(t, "VM code cannot take '...': name the parameters, or pass an array");
    if (t->proto->length > ESC_MAX_BYTECODES)
        esc_refuse(t, "this function has %d instructions, and the limit is %d: split it", t->proto->length,
                   ESC_MAX_BYTECODES);
}

static void run_block(esc_translator *t, int pc) {
    if (!esc_path_start(t, pc)) return;
    while (esc_translate_instruction(t))
        if (t->b.ir->value_count > MAX_VALUES)
            esc_refuse(t, "this function is too large (the limit is %d values): split it", MAX_VALUES);
}

static void emit_returns(esc_translator *t, esc_types *types) {
    for (uint32_t r = 0; r < t->returns.count; r++) {
        const esc_path *path = &t->returns.at[r];
        t->b.pos = path->pos;
        while (types->count < path->results.count) {
            esc_type *type = r ? t->program->nil : path->results.at[types->count]->type;
            ESC_PUSH(&t->program->arena, *types, type);
        }
        for (uint32_t i = 0; i < types->count; i++)
            types->at[i] = esc_join(t, types->at[i], esc_arg_at(t, path->results, i)->type, "the function's result");
    }
    for (uint32_t r = 0; r < t->returns.count; r++) {
        t->b.block = t->returns.at[r].block;
        t->b.pos = t->returns.at[r].pos;
        esc_values words = {0};
        for (uint32_t i = 0; i < types->count; i++) {
            esc_arg result = esc_convert(t, esc_arg_at(t, t->returns.at[r].results, i), types->at[i], "the result");
            for (uint32_t k = 0; k < esc_type_width(result->type); k++) ESC_PUSH(t->scratch, words, result->words[k]);
        }
        if (words.count > ESC_MAX_WORDS)
            esc_refuse(t, "results are limited to %d fields in all: return an object", ESC_MAX_WORDS);
        esc_emit(&t->b, ESC_OP_RETURN, NULL, words.count, words.at);
    }
    esc_narrow_results(t, types);
}

typedef enum { PREPARE, ENTER, RUN_BLOCK, RETURN } stage;

static void guarded(esc_translator *t, stage what, int pc, esc_types *results) {
    int lua_top = lua_gettop(t->program->front->lua);
    t->shared_profile = NULL; /* the last path may have ended before its call was made */
    if (setjmp(t->next_path))
        lua_settop(t->program->front->lua, lua_top);
    else if (what == PREPARE)
        check_limits(t);
    else if (what == ENTER)
        enter(t);
    else if (what == RUN_BLOCK)
        run_block(t, pc);
    else
        emit_returns(t, results);
}

static void attempt(esc_translator *t, esc_types *results) {
    esc_function *function = t->function;
    esc_ir_free(function->ir);
    function->ir = esc_ir_new(t->program, function);
    function->translation->error = NULL;
    function->translation->awaits_result = false;
    function->translation->needs.count = 0;
    t->b = (esc_builder){function->ir, esc_block_new(function->ir)};
    t->returns.count = results->count = 0;
    t->has_widened = false;
    esc_at_line(t, function->selector ? 0 : function->line);
    if (t->proto) guarded(t, PREPARE, 0, NULL);
    if (function->translation->error) return;
    if (t->proto) {
        esc_proto_analyse(&t->program->arena, t->proto);
        esc_environments_prepare(t);
        t->merges = ESC_NEW(t->scratch, esc_merge, t->proto->length + 2);
        t->dispose_profiles = ESC_NEW(t->scratch, esc_call_profile *, t->proto->each.count);
    }
    guarded(t, ENTER, 0, NULL);
    for (t->next_leader = 0; t->proto && t->next_leader < t->proto->leaders.count;)
        guarded(t, RUN_BLOCK, t->proto->leaders.at[t->next_leader++], NULL);
    guarded(t, RETURN, 0, results);
}

static void finish(esc_translator *t) {
    ESC_EACH_BLOCK (block, t->b.ir) {
        t->b.block = block;
        if (!block->last || !esc_ins_has(block->last, ESC_FX_ENDS)) esc_emit(&t->b, ESC_OP_UNREACHABLE, NULL, 0, NULL);
    }
    esc_ir_tidy(t->b.ir);
}

/* When every path of a typed function waits for its own result, the next round starts from the declared one. */
static void assume_declared_result(esc_translator *t) {
    esc_function *function = t->function;
    esc_translation *translation = function->translation;
    const esc_selector *signature = t->proto && !t->generator_body ? function->closure->lambda->signature : NULL;
    if (!signature || function->returns || !translation->awaits_result || translation->result_was_declared) return;
    translation->result_was_declared = function->returns = t->program->front->is_unsettled = true;
    function->results = (esc_types){0};
    if (signature->result != t->program->nil) ESC_PUSH(&t->program->arena, function->results, signature->result);
}

void esc_translate(esc_program *program, esc_function *function) {
    esc_arena scratch = {0};
    esc_translator t = {program, function, .scratch = &scratch};
    esc_translation *translation = function->translation;
    if (function->selector) translation->writer = esc_adapt;
    esc_generator_prepare(&t);
    if (!translation->writer) t.proto = function->closure->lambda->proto;
    if (t.proto) t.loop_types = ESC_NEW(&scratch, esc_type **, t.proto->length + 2);
    esc_types results = {0};
    int attempts = 0;
    do attempt(&t, &results);
    while (t.has_widened && ++attempts < MAX_ATTEMPTS);
    if (t.has_widened) translation->error = "the types in this function's loops never settle: fix them with vm.as";
    finish(&t);

    bool returns = t.returns.count > 0;
    if (t.generator_body && !translation->error) {
        esc_generator_split(&t);
        returns = true; /* even if its loop has no end */
        results = (esc_types){&program->scalars[ESC_BOOL], 1};
    }
    bool is_same =
        returns == function->returns && results.count == function->results.count &&
        (!results.count || memcmp(results.at, function->results.at, results.count * sizeof(esc_type *)) == 0);
    if (translation->result_was_assumed && !is_same && !translation->error) program->front->is_unsettled = true;
    if (!translation->error || !function->returns) {
        function->returns = returns && !translation->error;
        function->results = results;
    }
    assume_declared_result(&t);
    /* A virtual call expects its selector's result, even from a method that only traps. */
    if (function->selector && !returns && function->selector->result != program->nil)
        function->results = (esc_types){&function->selector->result, 1};
    function->traits.returns_cursor = results.count && esc_cursor_protocol(&t, results.at[0]);
    esc_arena_release(&scratch);
}
