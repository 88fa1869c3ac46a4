/* vm/front/lua/threads.c: the few operations from which threads.lua builds threads and channels. */
#include "vm/front/lua/calls.h"

#include <string.h>

static esc_ins *request(esc_translator *t, esc_thread_request what, esc_storage result, esc_ins *operand) {
    esc_ins *ins = ESC_EMIT(&t->b, ESC_OP_THREAD, t->program->scalars[result], operand);
    ins->request = what;
    return ins;
}

static void share(esc_translator *t, esc_arg value) {
    for (uint32_t i = 0; i < esc_type_width(value->type); i++)
        if (esc_ins_is_ref(value->words[i])) ESC_EMIT(&t->b, ESC_OP_SHARE, NULL, value->words[i]);
}

esc_args esc_thread_primitive(esc_translator *t, const char *name, esc_args args) {
    esc_arg first = esc_arg_at(t, args, 0);
    if (strcmp(name, "threads.new_queue") == 0)
        return ESC_ARGS(t, esc_operand_of(t, request(t, ESC_THREAD_NEW_QUEUE, ESC_I64, esc_emit_int(&t->b, 0))));
    if (strcmp(name, "threads.wake") == 0)
        return ESC_ARGS(t, esc_operand_of(t, request(t, ESC_THREAD_WAKE, ESC_BOOL, first->words[0])));

    if (strcmp(name, "threads.wait") == 0) {
        request(t, ESC_THREAD_WAIT, ESC_I64, first->words[0]);
        return (esc_args){0};
    }
    share(t, first);
    if (strcmp(name, "threads.start") == 0) {
        esc_function *entry = esc_callee(t, esc_arg_at(t, args, 1)->type, (esc_type *[]){first->type}, 1);
        request(t, ESC_THREAD_SPAWN, ESC_I64, first->words[0])->callee = entry;
    }
    return (esc_args){0};
}
