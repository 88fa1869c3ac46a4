/* vm/front/jvm/bytecode.c: follows each path of a method's bytecode, by chapter 6 of the specification. */
#include "vm/front/jvm/host.h"
#include "vm/front/jvm/walk.h"

#include <string.h>

static void access_local(jvm_walk *w, bool stores, uint32_t type_index, uint32_t slot) {
    if (type_index >= ESC_COUNT(jvm_word_types)) jvm_malformed(&w->t, "it widens an instruction that has no wide form");
    const char *type = jvm_word_types[type_index];
    if (stores)
        jvm_set_local(w, slot, jvm_pop(w, type));
    else
        jvm_push(w, type, jvm_get_local(w, type, slot));
}

static void leave(jvm_walk *w, uint32_t op) {
    const char *result = w->t.method->result;
    if ((op == RETURN) != (*result == 'V')) jvm_malformed(&w->t, "it returns the wrong type");
    jvm_emit_return(&w->t, op == RETURN ? NULL : jvm_pop(w, result));
    w->has_ended = true;
}

/* Those that come in rows. False for any other. */
static bool translate_row(jvm_walk *w, uint32_t op) {
    if (op >= ICONST_M1 && op < LCONST_0)
        jvm_push_number(w, "I", jvm_int((int64_t)op - ICONST_M1 - 1));
    else if (op >= LCONST_0 && op < FCONST_0)
        jvm_push_number(w, "J", jvm_int(op - LCONST_0));
    else if (op >= FCONST_0 && op < DCONST_0)
        jvm_push_number(w, "F", (esc_word){.f = op - FCONST_0});
    else if (op >= DCONST_0 && op < BIPUSH)
        jvm_push_number(w, "D", (esc_word){.f = op - DCONST_0});
    else if (op >= ILOAD && op < ILOAD_0)
        access_local(w, false, op - ILOAD, jvm_operand(w, 1));
    else if (op >= ILOAD_0 && op < IALOAD)
        access_local(w, false, (op - ILOAD_0) / 4, (op - ILOAD_0) % 4);
    else if (op >= ISTORE && op < ISTORE_0)
        access_local(w, true, op - ISTORE, jvm_operand(w, 1));
    else if (op >= ISTORE_0 && op < IASTORE)
        access_local(w, true, (op - ISTORE_0) / 4, (op - ISTORE_0) % 4);
    else if (op >= IALOAD && op < POP)
        jvm_emit_element_access(w, op);
    else if (op >= DUP && op < SWAP)
        jvm_duplicate(w, 1 + (op - DUP) / 3, (op - DUP) % 3);
    else if (op >= IADD && op < ISHL)
        jvm_emit_arithmetic(w, op);
    else if (op >= ISHL && op < IINC)
        jvm_emit_bitwise(w, op);
    else if (op >= I2L && op < LCMP)
        jvm_emit_conversion(w, op);
    else if (op >= LCMP && op < IFEQ)
        jvm_emit_order(w, op);
    else if ((op >= IFEQ && op < GOTO) || op == IFNULL || op == IFNONNULL)
        jvm_emit_comparison(w, op);
    else if (op >= IRETURN && op <= RETURN)
        leave(w, op);
    else if (op >= GETSTATIC && op <= PUTFIELD)
        jvm_emit_field_access(w, op);
    else if (op >= INVOKEVIRTUAL && op < INVOKEDYNAMIC)
        jvm_emit_invoke(w, op);
    else
        return false;
    return true;
}

static esc_ins *pop_object(jvm_walk *w) {
    esc_ins *object = jvm_pop(w, "L");
    jvm_emit_null_check(&w->t, object);
    return object;
}

static void widened(jvm_walk *w) {
    uint32_t op = jvm_operand(w, 1), slot = (uint32_t)jvm_number_at(w, w->t.pc + 2, 2);
    if (op == IINC)
        jvm_emit_increment(w, slot, (int16_t)jvm_number_at(w, w->t.pc + 4, 2));
    else
        access_local(w, op >= ISTORE, op - (op >= ISTORE ? ISTORE : ILOAD), slot);
}

/* Whether it only works out a value, and leaves alone any builder on the stack. */
static bool may_be_in_chain(const jvm_walk *w, uint32_t op) {
    if (op == GETFIELD || op == ARRAYLENGTH || op == CHECKCAST)
        return w->depth && !jvm_chain_holds(&w->chain, w->stack[w->depth - 1]);
    return op < ISTORE || op == DUP || (op >= IADD && op < LCMP) || op == GETSTATIC ||
           (op >= INVOKEVIRTUAL && op < INVOKEDYNAMIC);
}

static void translate_instruction(jvm_walk *w, uint32_t op) {
    jvm_translator *t = &w->t;
    if (!may_be_in_chain(w, op)) w->chain.flag = NULL;
    if (translate_row(w, op)) return;
    w->has_ended = op == GOTO || op == GOTO_W || op == TABLESWITCH || op == LOOKUPSWITCH || op == ATHROW;
    switch (op) {
    case NOP: break;
    case ACONST_NULL: jvm_push(w, "L", jvm_emit_zero(t, "L")); break;
    case BIPUSH: jvm_push_number(w, "I", jvm_int((int8_t)jvm_operand(w, 1))); break;
    case SIPUSH: jvm_push_number(w, "I", jvm_int((int16_t)jvm_operand(w, 2))); break;
    case LDC:
    case LDC_W:
    case LDC2_W: jvm_emit_constant(w, jvm_operand(w, op == LDC ? 1 : 2)); break;
    case POP2: jvm_pop_place(w); /* fall through */
    case POP: jvm_pop_place(w); break;
    case SWAP: {
        esc_ins *top = jvm_pop_place(w), *under = jvm_pop_place(w);
        jvm_push_place(w, top);
        jvm_push_place(w, under);
        break;
    }
    case IINC: jvm_emit_increment(w, jvm_operand(w, 1), (int8_t)jvm_number_at(w, t->pc + 2, 1)); break;
    case WIDE: widened(w); break;
    case GOTO:
    case GOTO_W: jvm_jump(w, jvm_jump_offset(w), NULL); break;
    case TABLESWITCH:
    case LOOKUPSWITCH: jvm_emit_switch(w, jvm_pop(w, "I"), 0, jvm_case_count(w)); break;
    case INVOKEDYNAMIC: jvm_emit_invoke_dynamic(w); break;
    case NEW:
    case ANEWARRAY:
    case MULTIANEWARRAY:
    case CHECKCAST:
    case INSTANCEOF: jvm_emit_class_use(w, op); break;
    case NEWARRAY: jvm_emit_primitive_array(w); break;
    case ARRAYLENGTH: jvm_push(w, "I", jvm_emit_length(t, pop_object(w))); break;
    case ATHROW: jvm_emit_throw(t, pop_object(w)); break;
    case MONITORENTER:
        pop_object(w);
        t->method->enters_monitor = true;
        jvm_emit_fence(t);
        break;
    case MONITOREXIT: jvm_pop(w, "L"); break;
    case JSR:
    case JSR_W:
    case RET: jvm_end_unsupported(w, "the instruction jsr, of Java 5 and before,"); break;
    default: jvm_malformed(t, "it has an unknown instruction");
    }
}

static void move_to(jvm_walk *w, uint32_t pc) {
    jvm_translator *t = &w->t;
    int line = jvm_label_at(w, pc)->line;
    t->pc = pc;
    if (t->b.pos->line != line) t->b.pos = esc_pos_new(t->vm->program, &t->variant->function, line, NULL);
    t->has_handler = false;
    for (uint32_t i = 0; i < w->member->handlers.count; i++)
        t->has_handler |= jvm_handler_covers(w, &w->member->handlers.at[i]);
}

/* Translates from `pc` until the path ends, or comes to where others join it. */
static void follow(jvm_walk *w, uint32_t pc) {
    for (w->has_ended = false; !w->has_ended; pc = w->next_pc) {
        move_to(w, pc);
        w->next_pc = pc + jvm_instruction_length(w);
        translate_instruction(w, w->member->code[pc]);
        if (w->has_ended || !jvm_label_at(w, w->next_pc)->is_target) continue;
        jvm_jump_with(w, w->next_pc, w->stack, w->depth, NULL);
        return;
    }
}

static void resume(jvm_walk *w, uint32_t pc) {
    jvm_label *at = &w->labels[pc];
    at->is_pending = false;
    w->chain.flag = NULL;
    w->t.b.block = at->block;
    move_to(w, pc);
    memcpy(w->locals, w->fixed, w->member->max_locals * sizeof(esc_ins *));
    for (w->depth = 0; w->depth < at->depth; w->depth++)
        w->stack[w->depth] = at->kinds[w->depth] == JVM_NO_KIND
                                 ? NULL
                                 : esc_variable_get(&w->t.b, jvm_stack_variable(w, w->depth, at->kinds[w->depth]));
    follow(w, pc);
}

void jvm_emit_bytecode(jvm_translator *t, esc_ins **args) {
    static const esc_storage storages[] = {
        [JVM_INTEGER_WORD] = ESC_I64, [JVM_FLOAT_WORD] = ESC_F64, [JVM_REFERENCE_WORD] = ESC_REF};
    const jvm_member *member = t->method->member;
    esc_arena *scratch = &t->vm->scratch;
    jvm_walk *w = &(jvm_walk){*t,
                              member,
                              ESC_NEW(scratch, jvm_label, member->code_bytes),
                              .first_pending = member->code_bytes,
                              .locals = ESC_NEW(scratch, esc_ins *, member->max_locals),
                              .stack = ESC_NEW(scratch, esc_ins *, member->max_stack),
                              .fixed = ESC_NEW(scratch, esc_ins *, member->max_locals),
                              .likely = ESC_NEW(scratch, esc_type *, member->max_locals)};
    for (uint32_t i = 0; i < (uint32_t)(member->max_locals + member->max_stack) * JVM_KIND_COUNT; i++)
        esc_variable_new(t->b.ir, t->vm->program->scalars[storages[i % JVM_KIND_COUNT]]);
    for (uint32_t i = 0, slot = 0; i < t->method->params.count; slot += 1 + jvm_is_wide(t->method->params.at[i++])) {
        jvm_set_local(w, slot, args[i]);
        w->fixed[slot] = args[i];
    }
    jvm_survey(w);
    move_to(w, 0);
    if (member->flags & JVM_SYNCHRONIZED) jvm_emit_fence(&w->t);
    if (w->labels[0].is_target)
        jvm_jump(w, 0, NULL);
    else
        follow(w, 0);
    while (w->first_pending < member->code_bytes) {
        uint32_t pc = w->first_pending++;
        if (w->labels[pc].is_pending) resume(w, pc);
    }
}
