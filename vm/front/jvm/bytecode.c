/* vm/front/jvm/bytecode.c: a method's bytecode as IR, by chapter 6 of the specification.
 *
 * Each local and each place on the stack has a variable for each kind of word. Between one jump target and the next,
 * values are used directly, which keeps their declared classes. A long or a double takes two places, the second NULL.
 * Only the shape of the code is checked, and not its types: class files are trusted. */
#include "vm/front/jvm/emit.h"
#include "vm/front/jvm/host.h"
#include "vm/front/jvm/opcodes.h"

#include <string.h>

typedef enum { INTEGER, FLOAT, REFERENCE, KIND_COUNT, NO_KIND = KIND_COUNT } kind;

typedef struct {
    esc_block *block; /* NULL until a path leads here */
    uint32_t depth;
    uint8_t *kinds;
    bool is_start, is_target, is_pending;
    uint16_t line;
} label;

typedef struct {
    jvm_translator t;
    const jvm_member *member;
    label *labels; /* by pc */
    uint32_t next_pc, first_pending;
    esc_ins **locals, **stack;
    esc_ins **fixed;   /* by local: the parameter, if nothing is stored there */
    esc_type **likely; /* by local: see jvm_likely_class */
    uint32_t depth;
    jvm_chain chain;
    bool has_ended; /* the path does not reach the next instruction */
} walk;

/* In the order of the instructions that come in a row, one for each type. */
static const char *const word_types[] = {"I", "J", "F", "D", "L"};
static const char *const array_names[] = {"[I", "[J", "[F", "[D", "[Ljava/lang/Object;", "[B", "[C", "[S"};

void jvm_malformed(jvm_translator *t, const char *fault) {
    jvm_fail(t->vm, ESC_E_INPUT, "the bytecode of %s is malformed at %u: %s", t->method->title, t->pc, fault);
}

/* ---- Reading ---- */

static int32_t number_at(walk *w, uint64_t at, uint32_t bytes) {
    if (at + bytes > w->member->code_bytes) jvm_malformed(&w->t, "it is cut short");
    uint32_t value = 0;
    for (uint32_t i = 0; i < bytes; i++) value = value << 8 | w->member->code[at + i];
    return (int32_t)value;
}

static uint32_t operand(walk *w, uint32_t bytes) { return (uint32_t)number_at(w, w->t.pc + 1, bytes); }

/* Word `index` of a switch, which are aligned. */
static int32_t switch_word(walk *w, uint64_t index) { return number_at(w, (w->t.pc / 4 + 1 + index) * 4, 4); }

static uint32_t case_count(walk *w) {
    int64_t count = w->member->code[w->t.pc] == TABLESWITCH ? (int64_t)switch_word(w, 2) - switch_word(w, 1) + 1
                                                            : switch_word(w, 1);
    if (count < 0 || count > w->member->code_bytes) jvm_malformed(&w->t, "a switch has a wrong size");
    return (uint32_t)count;
}

static int32_t case_key(walk *w, uint32_t i) {
    return w->member->code[w->t.pc] == TABLESWITCH ? switch_word(w, 1) + (int32_t)i : switch_word(w, 2 + 2 * i);
}

static int32_t case_offset(walk *w, uint32_t i) {
    return switch_word(w, w->member->code[w->t.pc] == TABLESWITCH ? 3 + i : 3 + 2 * i);
}

static uint32_t length_of(walk *w) {
    uint32_t pc = w->t.pc, op = w->member->code[pc];
    if (op == TABLESWITCH || op == LOOKUPSWITCH)
        return (pc / 4 + 1 + (op == TABLESWITCH ? 3 + case_count(w) : 2 + 2 * case_count(w))) * 4 - pc;
    return op == WIDE ? (operand(w, 1) == IINC ? 6 : 4) : jvm_opcode_length(op);
}

static label *label_at(walk *w, int64_t pc) {
    if (pc < 0 || pc >= w->member->code_bytes) jvm_malformed(&w->t, "a path leaves the method");
    return &w->labels[pc];
}

static int32_t jump_offset(walk *w) {
    return w->member->code[w->t.pc] == GOTO_W ? (int32_t)operand(w, 4) : (int16_t)operand(w, 2);
}

static const jvm_constant *constant_at(walk *w, uint32_t index, jvm_tag first, jvm_tag last) {
    const jvm_class_file *file = w->t.method->owner->file;
    if (index >= file->constant_count || file->constants[index].tag < first || file->constants[index].tag > last)
        jvm_malformed(&w->t, "it refers to a constant of the wrong kind");
    return &file->constants[index];
}

static uint32_t checked_local(walk *w, uint32_t slot) {
    if (slot >= w->member->max_locals) jvm_malformed(&w->t, "it has too few locals");
    return slot;
}

/* Finds where instructions start, where jumps lead, and which parameters change. */
static void survey(walk *w) {
    for (uint32_t pc = 0; pc < w->member->code_bytes; pc += length_of(w)) {
        uint32_t op = w->member->code[w->t.pc = pc];
        w->labels[pc].is_start = true;
        if (op == TABLESWITCH || op == LOOKUPSWITCH) {
            label_at(w, (int64_t)pc + switch_word(w, 0))->is_target = true;
            for (uint32_t i = 0; i < case_count(w); i++) label_at(w, (int64_t)pc + case_offset(w, i))->is_target = true;
        }
        if ((op >= IFEQ && op <= GOTO) || (op >= IFNULL && op <= GOTO_W))
            label_at(w, (int64_t)pc + jump_offset(w))->is_target = true;
        if (op == WIDE && operand(w, 1) >= ISTORE) w->fixed[checked_local(w, (uint32_t)number_at(w, pc + 2, 2))] = NULL;
        if ((op >= ISTORE && op < ISTORE_0) || op == IINC) w->fixed[checked_local(w, operand(w, 1))] = NULL;
        if (op >= ISTORE_0 && op < IASTORE) w->fixed[checked_local(w, (op - ISTORE_0) % 4)] = NULL;
    }
    for (uint32_t i = 0; i < w->member->handlers.count; i++)
        w->labels[w->member->handlers.at[i].target].is_target = true;
    for (const jvm_line *line = w->member->lines.at; line && line < w->member->lines.at + w->member->lines.count;
         line++)
        if (line->start < w->member->code_bytes) w->labels[line->start].line = line->line;
    /* Line 0 would say that nobody wrote the code. */
    for (uint32_t pc = 0; pc < w->member->code_bytes; pc++)
        if (!w->labels[pc].line) w->labels[pc].line = pc ? w->labels[pc - 1].line : 1;
}

/* ---- Locals and the stack ---- */

static kind kind_of(const esc_ins *value) {
    return !value ? NO_KIND : esc_ins_is_ref(value) ? REFERENCE : value->type->kind == ESC_T_FLOAT ? FLOAT : INTEGER;
}

static kind kind_named(const char *type) {
    return jvm_is_reference(type) ? REFERENCE : *type == 'F' || *type == 'D' ? FLOAT : INTEGER;
}

static uint32_t stack_variable(const walk *w, uint32_t place, kind of) {
    return (w->member->max_locals + place) * KIND_COUNT + of;
}

static void push_place(walk *w, esc_ins *value) {
    if (w->depth == w->member->max_stack) jvm_malformed(&w->t, "its stack overflows");
    w->stack[w->depth++] = value;
}

static esc_ins *pop_place(walk *w) {
    if (!w->depth) jvm_malformed(&w->t, "its stack is empty");
    return w->stack[--w->depth];
}

static void push(walk *w, const char *type, esc_ins *value) {
    if (*type != 'V') push_place(w, value);
    if (jvm_is_wide(type)) push_place(w, NULL);
}

static esc_ins *pop(walk *w, const char *type) {
    if (jvm_is_wide(type)) pop_place(w);
    esc_ins *value = pop_place(w);
    if (kind_of(value) != kind_named(type)) jvm_malformed(&w->t, "an operand has the wrong type");
    return value;
}

static esc_ins *local(walk *w, const char *type, uint32_t slot) {
    esc_ins **value = &w->locals[checked_local(w, slot)];
    if (kind_of(*value) == kind_named(type)) return *value;
    *value = esc_variable_get(&w->t.b, slot * KIND_COUNT + kind_named(type));
    (*value)->interface = w->likely[slot];
    return *value;
}

static void set_local(walk *w, uint32_t slot, esc_ins *value) {
    w->locals[checked_local(w, slot)] = value;
    if (jvm_likely_class(value)) w->likely[slot] = jvm_likely_class(value)->type;
    esc_variable_set(&w->t.b, slot * KIND_COUNT + kind_of(value), value);
}

/* Copies the top `count` places to below the next `under`. */
static void duplicate(walk *w, uint32_t count, uint32_t under) {
    esc_ins *top[4];
    for (uint32_t i = count + under; i-- > 0;) top[i] = pop_place(w);
    for (uint32_t i = 0; i < count; i++) push_place(w, top[under + i]);
    for (uint32_t i = 0; i < count + under; i++) push_place(w, top[i]);
}

/* ---- Paths ---- */

/* Jumps to `pc` with this stack, and goes on in `next`. */
static void jump_with(walk *w, int64_t pc, esc_ins **stack, uint32_t depth, esc_block *next) {
    label *to = label_at(w, pc);
    if (!to->is_start) jvm_malformed(&w->t, "a jump leads into an instruction");
    if (!to->block) {
        to->block = esc_block_new(w->t.b.ir);
        to->depth = depth;
        to->kinds = ESC_NEW(&w->t.vm->scratch, uint8_t, depth);
        for (uint32_t i = 0; i < depth; i++) to->kinds[i] = (uint8_t)kind_of(stack[i]);
        to->is_pending = true;
        w->first_pending = MIN(w->first_pending, (uint32_t)pc);
    }
    if (to->depth != depth || depth > w->member->max_stack) jvm_malformed(&w->t, "paths meet with different stacks");
    for (uint32_t i = 0; i < depth; i++)
        if (stack[i]) esc_variable_set(&w->t.b, stack_variable(w, i, kind_of(stack[i])), stack[i]);
    esc_emit_jump(&w->t.b, to->block);
    w->t.b.block = next;
}

static void jump(walk *w, int32_t offset, esc_block *next) {
    jump_with(w, (int64_t)w->t.pc + offset, w->stack, w->depth, next);
}

/* A compiler lays the code out so that the side which does not jump comes first, and so do we. */
static void branch(walk *w, esc_ins *stays) {
    esc_block *jumps = jvm_emit_if(&w->t, stays), *next = w->t.b.block;
    w->t.b.block = jumps;
    jump(w, jump_offset(w), next);
}

/* The handler of a synchronized block only unlocks and throws again. There is nothing to unlock: see threads.c. */
static bool only_unlocks(const walk *w, const jvm_handler *handler) {
    const uint8_t *code = w->member->code,
                  steps[][2] = {{ASTORE, ASTORE_0}, {ALOAD, ALOAD_0}, {MONITOREXIT}, {ALOAD, ALOAD_0}, {ATHROW}};
    uint32_t pc = handler->target;
    for (size_t i = 0; i < ESC_COUNT(steps); i++, pc += jvm_opcode_length(code[pc])) {
        if (pc >= w->member->code_bytes) return false;
        if (code[pc] != steps[i][0] && !(steps[i][1] && code[pc] >= steps[i][1] && code[pc] < steps[i][1] + 4))
            return false;
    }
    return !handler->class_name;
}

static bool covers(const walk *w, const jvm_handler *handler) {
    return handler->start <= w->t.pc && w->t.pc < handler->end && !only_unlocks(w, handler);
}

void jvm_emit_handlers(jvm_translator *t, esc_ins *exception) {
    walk *w = (walk *)t;
    for (uint32_t i = 0; i < w->member->handlers.count; i++) {
        const jvm_handler *handler = &w->member->handlers.at[i];
        if (!covers(w, handler)) continue;
        jvm_class *caught = handler->class_name ? jvm_load(t->vm, handler->class_name) : NULL;
        if (handler->class_name && !caught) continue;
        bool takes_all = !caught || strcmp(caught->name, "java/lang/Throwable") == 0;
        esc_block *next =
            takes_all ? esc_block_new(t->b.ir) : jvm_emit_if(t, jvm_emit_is_instance(t, exception, caught));
        jump_with(w, handler->target, &exception, 1, next);
    }
}

/* A search by halves, among the cases from `first` up to `end`. */
static void choose_case(walk *w, esc_ins *key, uint32_t first, uint32_t end) {
    enum { FEW_CASES = 3 };
    jvm_translator *t = &w->t;
    while (end - first > FEW_CASES) {
        uint32_t middle = (first + end) / 2;
        esc_block *upper = jvm_emit_if(t, jvm_op_int(t, ESC_OP_LT, key, case_key(w, middle)));
        choose_case(w, key, first, middle);
        t->b.block = upper;
        first = middle;
    }
    for (; first < end; first++)
        jump(w, case_offset(w, first), jvm_emit_if(t, jvm_op_int(t, ESC_OP_EQ, key, case_key(w, first))));
    jump(w, switch_word(w, 0), NULL);
}

/* ---- Numbers ---- */

typedef enum { EQUAL, NOT_EQUAL, LESS, NOT_LESS, GREATER, NOT_GREATER } relation; /* as the jumps have them */

static relation opposite(relation r) { return r ^ 1; }

/* `nan_is_greater` says what a comparison of floats makes of NaN. */
static esc_ins *compare(jvm_translator *t, relation r, esc_ins *a, esc_ins *b, bool nan_is_greater) {
    bool is_float = kind_of(a) == FLOAT;
    if (r == EQUAL && a->type->kind == ESC_T_BOOL && b->op == ESC_OP_CONST && !b->imm.i)
        return jvm_op(t, ESC_OP_NOT, a, NULL);
    if (r == EQUAL) return jvm_op(t, is_float ? ESC_OP_FEQ : ESC_OP_EQ, a, b);
    if (!is_float && (r == NOT_LESS || r == NOT_GREATER))
        return jvm_op(t, ESC_OP_LE, r == NOT_LESS ? b : a, r == NOT_LESS ? a : b);
    if (r != LESS && r != GREATER) return jvm_op(t, ESC_OP_NOT, compare(t, opposite(r), a, b, nan_is_greater), NULL);
    esc_ins *low = r == LESS ? a : b, *high = r == LESS ? b : a;
    if (!is_float) return jvm_op(t, ESC_OP_LT, low, high);
    if (nan_is_greater == (r == LESS)) return jvm_op(t, ESC_OP_FLT, low, high);
    return jvm_op(t, ESC_OP_NOT, jvm_op(t, ESC_OP_FLE, high, low), NULL);
}

/* A jump nearly always follows, and the two are then one comparison. */
static void order(walk *w, uint32_t op) {
    jvm_translator *t = &w->t;
    const char *type = op == LCMP ? "J" : op <= FCMPG ? "F" : "D";
    bool nan_is_greater = op == FCMPG || op == DCMPG;
    esc_ins *b = pop(w, type), *a = pop(w, type);
    uint32_t next = (uint32_t)number_at(w, w->next_pc, 1);
    if (next >= IFEQ && next < IF_ICMPEQ && !w->labels[w->next_pc].is_target) {
        t->pc = w->next_pc;
        w->next_pc += length_of(w);
        branch(w, compare(t, opposite(next - IFEQ), a, b, nan_is_greater));
        return;
    }
    esc_ins *is_greater = compare(t, GREATER, a, b, nan_is_greater);
    push(w, "I", jvm_op(t, ESC_OP_SUB, is_greater, compare(t, LESS, a, b, nan_is_greater)));
}

static esc_ins *rounded(jvm_translator *t, const char *type, esc_ins *value) {
    return *type == 'I'   ? jvm_op(t, ESC_OP_TO_I32, value, NULL)
           : *type == 'F' ? jvm_op(t, ESC_OP_TO_F32, value, NULL)
                          : value;
}

static void arithmetic(walk *w, uint32_t op) {
    static const esc_op ops[][2] = {{ESC_OP_ADD, ESC_OP_FADD}, {ESC_OP_SUB, ESC_OP_FSUB}, {ESC_OP_MUL, ESC_OP_FMUL},
                                    {ESC_OP_DIV, ESC_OP_FDIV}, {ESC_OP_REM, ESC_OP_FREM}, {ESC_OP_SUB, ESC_OP_FNEG}};
    jvm_translator *t = &w->t;
    const char *type = word_types[(op - IADD) % 4];
    esc_op chosen = ops[(op - IADD) / 4][kind_named(type)];
    esc_ins *b = pop(w, type), *a = op < INEG ? pop(w, type) : chosen == ESC_OP_FNEG ? b : esc_emit_int(&t->b, 0);
    if (chosen == ESC_OP_DIV || chosen == ESC_OP_REM)
        jvm_emit_check(t, jvm_op(t, ESC_OP_NOT, jvm_op_int(t, ESC_OP_EQ, b, 0), NULL), JVM_BAD_DIVISOR, NULL, NULL);
    push(w, type, rounded(t, type, jvm_op(t, chosen, a, chosen == ESC_OP_FNEG ? NULL : b)));
}

static void bitwise(walk *w, uint32_t op) {
    static const esc_op ops[] = {ESC_OP_SHL, ESC_OP_SAR, ESC_OP_SHR, ESC_OP_AND, ESC_OP_OR, ESC_OP_XOR};
    jvm_translator *t = &w->t;
    const char *type = word_types[(op - ISHL) % 2];
    esc_op chosen = ops[(op - ISHL) / 2];
    esc_ins *b = pop(w, op < IAND ? "I" : type), *a = pop(w, type);
    if (op < IAND && *type == 'I') b = jvm_op_int(t, ESC_OP_AND, b, 31);
    if (chosen == ESC_OP_SHR && *type == 'I') a = jvm_op_int(t, ESC_OP_AND, a, UINT32_MAX);
    esc_ins *value = jvm_op(t, chosen, a, b);
    push(w, type, chosen == ESC_OP_SHL || chosen == ESC_OP_SHR ? rounded(t, type, value) : value);
}

static void convert(walk *w, uint32_t op) {
    /* PARAM stands for no change. */
    static const struct {
        const char *types;
        esc_op op;
    } conversions[] = {{"IJ", ESC_OP_PARAM},        {"IF", ESC_OP_INT_TO_F32},   {"ID", ESC_OP_TO_FLOAT},
                       {"JI", ESC_OP_TO_I32},       {"JF", ESC_OP_INT_TO_F32},   {"JD", ESC_OP_TO_FLOAT},
                       {"FI", ESC_OP_SATURATE_I32}, {"FJ", ESC_OP_SATURATE_I64}, {"FD", ESC_OP_PARAM},
                       {"DI", ESC_OP_SATURATE_I32}, {"DJ", ESC_OP_SATURATE_I64}, {"DF", ESC_OP_TO_F32},
                       {"II", ESC_OP_TO_I8},        {"II", ESC_OP_TO_U16},       {"II", ESC_OP_TO_I16}};
    esc_ins *value = pop(w, conversions[op - I2L].types);
    if (conversions[op - I2L].op != ESC_OP_PARAM) value = jvm_op(&w->t, conversions[op - I2L].op, value, NULL);
    push(w, conversions[op - I2L].types + 1, value);
}

static void push_number(walk *w, const char *type, esc_word value) {
    push(w, type, esc_emit_const(&w->t.b, jvm_word_type(w->t.vm, type), value));
}

static void increment(walk *w, uint32_t slot, int32_t by) {
    set_local(w, slot, rounded(&w->t, "I", jvm_op_int(&w->t, ESC_OP_ADD, local(w, "I", slot), by)));
}

/* ---- Classes and their members. What cannot be linked is an error only when it runs. ---- */

static jvm_class *class_named(walk *w, const char *name) {
    jvm_class *class = jvm_load(w->t.vm, name);
    if (!class) jvm_emit_missing_class(&w->t);
    w->has_ended |= !class;
    return class;
}

static void lacks(walk *w, const char *error, const jvm_constant *member) {
    esc_jvm *vm = w->t.vm;
    jvm_emit_error(&w->t, error, esc_arena_format(vm->arena, "%s.%s", jvm_dotted(vm, member->owner), member->text));
    w->has_ended = true;
}

static void unsupported(walk *w, const char *what) {
    jvm_emit_unsupported(&w->t, what);
    w->has_ended = true;
}

static void load_constant(walk *w, uint32_t index) {
    const jvm_constant *constant = constant_at(w, index, JVM_INTEGER, JVM_DYNAMIC);
    if (constant->tag <= JVM_DOUBLE) {
        const char *type = &"IFJD"[constant->tag - JVM_INTEGER];
        push_number(w, type, jvm_read(w->t.vm, (const char *)&constant->bits, *type));
    } else if (constant->tag == JVM_STRING) {
        push(w, "L", jvm_emit_string(&w->t, constant->text));
    } else if (constant->tag == JVM_CLASS) {
        jvm_class *class = class_named(w, constant->text);
        if (class) push(w, "L", jvm_emit_mirror(&w->t, class));
    } else {
        unsupported(w, constant->tag == JVM_DYNAMIC ? "a dynamic constant" : "java.lang.invoke.MethodHandle");
    }
}

static void access_field(walk *w, uint32_t op) {
    const jvm_constant *named = constant_at(w, operand(w, 2), JVM_FIELD, JVM_FIELD);
    const jvm_class *class = class_named(w, named->owner);
    if (!class) return;
    const jvm_field *field = jvm_find_field(class, named->text, named->descriptor);
    if (!field || jvm_is_static(field->member) != (op < GETFIELD)) {
        lacks(w, "java/lang/NoSuchFieldError", named);
        return;
    }
    esc_ins *value = op == PUTSTATIC || op == PUTFIELD ? pop(w, named->descriptor) : NULL;
    esc_ins *object = op >= GETFIELD ? pop(w, "L") : NULL;
    if (object) jvm_emit_null_check(&w->t, object);
    if (value)
        jvm_emit_put(&w->t, object, field, value);
    else
        push(w, named->descriptor, jvm_emit_get(&w->t, object, field));
}

static jvm_call_site pop_arguments(walk *w, const jvm_constant *named, bool has_receiver) {
    esc_arena *scratch = &w->t.vm->scratch;
    ESC_LIST(const char *) types = {0};
    const char *at = named->descriptor + 1;
    if (has_receiver) ESC_PUSH(scratch, types, "Ljava/lang/Object;");
    for (; *at != ')'; at = jvm_skip_type(at)) ESC_PUSH(scratch, types, at);
    esc_ins **args = ESC_NEW(scratch, esc_ins *, types.count);
    for (uint32_t i = types.count; i-- > 0;) args[i] = pop(w, types.at[i]);
    return (jvm_call_site){named->text, named->descriptor, at + 1, NULL, types.count, types.at, args};
}

/* Any other call ends the chain, unless it is given no builder, and is small enough to be inlined anywhere. */
static bool continues_chain(walk *w, const jvm_method *method, const jvm_call_site *site) {
    bool takes = jvm_chain_takes(&w->chain, method, site);
    uint32_t copies = 0;
    for (uint32_t i = 0; i < w->depth; i++) copies += jvm_chain_holds(&w->chain, w->stack[i]);
    for (uint32_t i = takes; i < site->count; i++)
        if (jvm_chain_holds(&w->chain, site->args[i])) w->chain.flag = NULL;
    if (takes ? copies != (*site->result == 'V')
              : method->member->code_bytes > w->t.vm->program->model.inlining.trivial_bytes)
        w->chain.flag = NULL;
    return takes && w->chain.flag;
}

static void invoke(walk *w, uint32_t op) {
    jvm_translator *t = &w->t;
    const jvm_constant *named = constant_at(w, operand(w, 2), JVM_METHOD, JVM_INTERFACE_METHOD);
    jvm_class *class = class_named(w, named->owner);
    if (!class) return;
    jvm_call_site site = pop_arguments(w, named, op != INVOKESTATIC);
    const jvm_method *any_shape =
        jvm_matches("java/lang/invoke/*", class->name) ? jvm_own_method(class, site.name, NULL) : NULL;
    jvm_method *method = jvm_resolve_method(t->vm, class, site.name, site.descriptor);
    if (op == INVOKEVIRTUAL && any_shape && any_shape->member->flags & JVM_NATIVE) {
        w->chain.flag = NULL;
        if (jvm_matches("java/lang/invoke/VarHandle", class->name))
            push(w, site.result, jvm_emit_handle_access(t, &site));
        else
            unsupported(w, esc_arena_format(t->vm->arena, "%s.%s", class->title, site.name));
    } else if (!method || jvm_is_static(method->member) != (op == INVOKESTATIC)) {
        lacks(w, "java/lang/NoSuchMethodError", named);
    } else if (continues_chain(w, method, &site)) {
        push(w, site.result, jvm_chain_step(t, &w->chain, method, &site));
    } else if (op == INVOKESTATIC) {
        push(w, site.result, jvm_emit_static_call(t, method, site.args));
    } else if (op == INVOKESPECIAL) {
        if (*site.name != '<') jvm_emit_null_check(t, site.args[0]);
        push(w, site.result, jvm_emit_call(t, method, site.args));
    } else if (class->component && strcmp(site.name, "clone") == 0) {
        push(w, site.result, jvm_emit_array_clone(t, class, site.args[0]));
    } else {
        push(w, site.result, jvm_emit_virtual_call(t, class, method, site.args));
    }
}

static void invoke_dynamic(walk *w) {
    const jvm_constant *named = constant_at(w, operand(w, 2), JVM_CALL_SITE, JVM_CALL_SITE);
    jvm_call_site site = pop_arguments(w, named, false);
    site.bootstrap = &w->t.method->owner->file->bootstraps.at[named->first];
    esc_ins *result = jvm_emit_call_site(&w->t, &site);
    if (result && kind_of(result) != kind_named(site.result)) jvm_malformed(&w->t, "a call site has the wrong type");
    push(w, site.result, result ? result : jvm_emit_zero(&w->t, site.result));
}

static void new_nested_arrays(walk *w, jvm_class *class) {
    static const jvm_body body = {"java/lang/reflect/Array", "multiNewArray", jvm_new_nested_arrays, JVM_THROWS};
    esc_jvm *vm = w->t.vm;
    uint32_t count = (uint32_t)number_at(w, w->t.pc + 3, 1);
    if (!count || count > strspn(class->name, "[")) jvm_malformed(&w->t, "an array has too few dimensions");
    esc_ins **lengths = ESC_NEW(&vm->scratch, esc_ins *, count);
    for (uint32_t i = count; i-- > 0;) lengths[i] = pop(w, "I");
    const char *params = memset(esc_arena_take(&vm->scratch, count + 1), 'I', count);
    const char *descriptor = esc_arena_format(vm->arena, "(%s)%s", params, class->descriptor);
    push(w, "L", jvm_emit_call(&w->t, jvm_new_helper(vm, &body, descriptor, class), lengths));
}

static void use_class(walk *w, uint32_t op) {
    jvm_translator *t = &w->t;
    const char *name = constant_at(w, operand(w, 2), JVM_CLASS, JVM_CLASS)->text;
    esc_ins *tested = op == CHECKCAST || op == INSTANCEOF ? pop(w, "L") : NULL;
    jvm_class *class = jvm_load(t->vm, name);
    if (!class && tested) { /* null passes without the class */
        esc_block *other = jvm_emit_if(t, jvm_emit_is_null(t, tested)), *is_null = t->b.block;
        t->b.block = other;
        jvm_emit_missing_class(t);
        t->b.block = is_null;
        push_place(w, op == CHECKCAST ? tested : esc_emit_int(&t->b, 0));
    } else if (!class) {
        class_named(w, name);
    } else if (tested) {
        if (op == CHECKCAST) jvm_emit_cast(t, tested, class);
        push_place(w, op == CHECKCAST ? tested : jvm_emit_is_instance(t, tested, class));
    } else if (op == MULTIANEWARRAY) {
        new_nested_arrays(w, class);
    } else if (op == ANEWARRAY) {
        push(w, "L", jvm_emit_new(t, jvm_array_of(t->vm, class), pop(w, "I")));
    } else if (class->file->flags & (JVM_ABSTRACT | JVM_INTERFACE)) {
        jvm_emit_error(t, "java/lang/InstantiationError", class->title);
        w->has_ended = true;
    } else {
        esc_ins *builder = jvm_chain_start(t, &w->chain, class);
        push(w, "L", builder ? builder : jvm_emit_new(t, class, NULL));
    }
}

static void new_primitive_array(walk *w) {
    static const char *const names[] = {[4] = "[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"};
    uint32_t code = operand(w, 1);
    if (code >= ESC_COUNT(names) || !names[code]) jvm_malformed(&w->t, "an array has no such type");
    push(w, "L", jvm_emit_new(&w->t, jvm_require(w->t.vm, names[code]), pop(w, "I")));
}

static void access_element(walk *w, uint32_t op) {
    const jvm_class *like = jvm_require(w->t.vm, array_names[op - (op < IASTORE ? IALOAD : IASTORE)]);
    const char *type = like->component->descriptor;
    esc_ins *value = op >= IASTORE ? pop(w, type) : NULL, *index = pop(w, "I"), *array = pop(w, "L");
    if (value)
        jvm_emit_store_element(&w->t, like, array, index, value);
    else
        push(w, type, jvm_emit_load_element(&w->t, like, array, index));
}

/* ---- Instructions ---- */

static void access_local(walk *w, bool stores, uint32_t type_index, uint32_t slot) {
    if (type_index >= ESC_COUNT(word_types)) jvm_malformed(&w->t, "it widens an instruction that has no wide form");
    const char *type = word_types[type_index];
    if (stores)
        set_local(w, slot, pop(w, type));
    else
        push(w, type, local(w, type, slot));
}

static void test_and_branch(walk *w, uint32_t op) {
    jvm_translator *t = &w->t;
    const char *type = op >= IF_ACMPEQ ? "L" : "I";
    esc_ins *b = op < IF_ICMPEQ || op >= IFNULL ? jvm_emit_zero(t, type) : pop(w, type);
    uint32_t first = op >= IFNULL ? IFNULL : op >= IF_ACMPEQ ? IF_ACMPEQ : op >= IF_ICMPEQ ? IF_ICMPEQ : IFEQ;
    branch(w, compare(t, opposite(op - first), pop(w, type), b, false));
}

static void leave(walk *w, uint32_t op) {
    const char *result = w->t.method->result;
    if ((op == RETURN) != (*result == 'V')) jvm_malformed(&w->t, "it returns the wrong type");
    jvm_emit_return(&w->t, op == RETURN ? NULL : pop(w, result));
    w->has_ended = true;
}

/* Those that come in rows. False for any other. */
static bool translate_row(walk *w, uint32_t op) {
    if (op >= ICONST_M1 && op < LCONST_0)
        push_number(w, "I", jvm_int((int64_t)op - ICONST_M1 - 1));
    else if (op >= LCONST_0 && op < FCONST_0)
        push_number(w, "J", jvm_int(op - LCONST_0));
    else if (op >= FCONST_0 && op < DCONST_0)
        push_number(w, "F", (esc_word){.f = op - FCONST_0});
    else if (op >= DCONST_0 && op < BIPUSH)
        push_number(w, "D", (esc_word){.f = op - DCONST_0});
    else if (op >= ILOAD && op < ILOAD_0)
        access_local(w, false, op - ILOAD, operand(w, 1));
    else if (op >= ILOAD_0 && op < IALOAD)
        access_local(w, false, (op - ILOAD_0) / 4, (op - ILOAD_0) % 4);
    else if (op >= ISTORE && op < ISTORE_0)
        access_local(w, true, op - ISTORE, operand(w, 1));
    else if (op >= ISTORE_0 && op < IASTORE)
        access_local(w, true, (op - ISTORE_0) / 4, (op - ISTORE_0) % 4);
    else if (op >= IALOAD && op < POP)
        access_element(w, op);
    else if (op >= DUP && op < SWAP)
        duplicate(w, 1 + (op - DUP) / 3, (op - DUP) % 3);
    else if (op >= IADD && op < ISHL)
        arithmetic(w, op);
    else if (op >= ISHL && op < IINC)
        bitwise(w, op);
    else if (op >= I2L && op < LCMP)
        convert(w, op);
    else if (op >= LCMP && op < IFEQ)
        order(w, op);
    else if ((op >= IFEQ && op < GOTO) || op == IFNULL || op == IFNONNULL)
        test_and_branch(w, op);
    else if (op >= IRETURN && op <= RETURN)
        leave(w, op);
    else if (op >= GETSTATIC && op <= PUTFIELD)
        access_field(w, op);
    else if (op >= INVOKEVIRTUAL && op < INVOKEDYNAMIC)
        invoke(w, op);
    else
        return false;
    return true;
}

static esc_ins *pop_object(walk *w) {
    esc_ins *object = pop(w, "L");
    jvm_emit_null_check(&w->t, object);
    return object;
}

static void widened(walk *w) {
    uint32_t op = operand(w, 1), slot = (uint32_t)number_at(w, w->t.pc + 2, 2);
    if (op == IINC)
        increment(w, slot, (int16_t)number_at(w, w->t.pc + 4, 2));
    else
        access_local(w, op >= ISTORE, op - (op >= ISTORE ? ISTORE : ILOAD), slot);
}

/* Whether it only works out a value, and leaves alone any builder on the stack. */
static bool may_be_in_chain(const walk *w, uint32_t op) {
    if (op == GETFIELD || op == ARRAYLENGTH || op == CHECKCAST)
        return w->depth && !jvm_chain_holds(&w->chain, w->stack[w->depth - 1]);
    return op < ISTORE || op == DUP || (op >= IADD && op < LCMP) || op == GETSTATIC ||
           (op >= INVOKEVIRTUAL && op < INVOKEDYNAMIC);
}

static void translate_instruction(walk *w, uint32_t op) {
    jvm_translator *t = &w->t;
    if (!may_be_in_chain(w, op)) w->chain.flag = NULL;
    if (translate_row(w, op)) return;
    w->has_ended = op == GOTO || op == GOTO_W || op == TABLESWITCH || op == LOOKUPSWITCH || op == ATHROW;
    switch (op) {
    case NOP: break;
    case ACONST_NULL: push(w, "L", jvm_emit_zero(t, "L")); break;
    case BIPUSH: push_number(w, "I", jvm_int((int8_t)operand(w, 1))); break;
    case SIPUSH: push_number(w, "I", jvm_int((int16_t)operand(w, 2))); break;
    case LDC:
    case LDC_W:
    case LDC2_W: load_constant(w, operand(w, op == LDC ? 1 : 2)); break;
    case POP2: pop_place(w); /* fall through */
    case POP: pop_place(w); break;
    case SWAP: {
        esc_ins *top = pop_place(w), *under = pop_place(w);
        push_place(w, top);
        push_place(w, under);
        break;
    }
    case IINC: increment(w, operand(w, 1), (int8_t)number_at(w, t->pc + 2, 1)); break;
    case WIDE: widened(w); break;
    case GOTO:
    case GOTO_W: jump(w, jump_offset(w), NULL); break;
    case TABLESWITCH:
    case LOOKUPSWITCH: choose_case(w, pop(w, "I"), 0, case_count(w)); break;
    case INVOKEDYNAMIC: invoke_dynamic(w); break;
    case NEW:
    case ANEWARRAY:
    case MULTIANEWARRAY:
    case CHECKCAST:
    case INSTANCEOF: use_class(w, op); break;
    case NEWARRAY: new_primitive_array(w); break;
    case ARRAYLENGTH: push(w, "I", jvm_emit_length(t, pop_object(w))); break;
    case ATHROW: jvm_emit_throw(t, pop_object(w)); break;
    case MONITORENTER:
        pop_object(w);
        t->method->enters_monitor = true;
        break;
    case MONITOREXIT: pop(w, "L"); break;
    case JSR:
    case JSR_W:
    case RET: unsupported(w, "the instruction jsr, of Java 5 and before,"); break;
    default: jvm_malformed(t, "it has an unknown instruction");
    }
}

static void move_to(walk *w, uint32_t pc) {
    jvm_translator *t = &w->t;
    int line = label_at(w, pc)->line;
    t->pc = pc;
    if (t->b.pos->line != line) t->b.pos = esc_pos_new(t->vm->program, &t->variant->function, line, NULL);
    t->has_handler = false;
    for (uint32_t i = 0; i < w->member->handlers.count; i++) t->has_handler |= covers(w, &w->member->handlers.at[i]);
}

/* Translates from `pc` until the path ends, or comes to where others join it. */
static void follow(walk *w, uint32_t pc) {
    for (w->has_ended = false; !w->has_ended; pc = w->next_pc) {
        move_to(w, pc);
        w->next_pc = pc + length_of(w);
        translate_instruction(w, w->member->code[pc]);
        if (w->has_ended || !label_at(w, w->next_pc)->is_target) continue;
        jump_with(w, w->next_pc, w->stack, w->depth, NULL);
        return;
    }
}

static void resume(walk *w, uint32_t pc) {
    label *at = &w->labels[pc];
    at->is_pending = false;
    w->chain.flag = NULL;
    w->t.b.block = at->block;
    move_to(w, pc);
    memcpy(w->locals, w->fixed, w->member->max_locals * sizeof(esc_ins *));
    for (w->depth = 0; w->depth < at->depth; w->depth++)
        w->stack[w->depth] = at->kinds[w->depth] == NO_KIND
                                 ? NULL
                                 : esc_variable_get(&w->t.b, stack_variable(w, w->depth, at->kinds[w->depth]));
    follow(w, pc);
}

void jvm_emit_bytecode(jvm_translator *t, esc_ins **args) {
    static const esc_storage storages[] = {[INTEGER] = ESC_I64, [FLOAT] = ESC_F64, [REFERENCE] = ESC_REF};
    const jvm_member *member = t->method->member;
    esc_arena *scratch = &t->vm->scratch;
    walk *w = &(walk){*t,
                      member,
                      ESC_NEW(scratch, label, member->code_bytes),
                      .first_pending = member->code_bytes,
                      .locals = ESC_NEW(scratch, esc_ins *, member->max_locals),
                      .stack = ESC_NEW(scratch, esc_ins *, member->max_stack),
                      .fixed = ESC_NEW(scratch, esc_ins *, member->max_locals),
                      .likely = ESC_NEW(scratch, esc_type *, member->max_locals)};
    for (uint32_t i = 0; i < (uint32_t)(member->max_locals + member->max_stack) * KIND_COUNT; i++)
        esc_variable_new(t->b.ir, t->vm->program->scalars[storages[i % KIND_COUNT]]);
    for (uint32_t i = 0, slot = 0; i < t->method->params.count; slot += 1 + jvm_is_wide(t->method->params.at[i++])) {
        set_local(w, slot, args[i]);
        w->fixed[slot] = args[i];
    }
    survey(w);
    move_to(w, 0);
    if (w->labels[0].is_target)
        jump(w, 0, NULL);
    else
        follow(w, 0);
    while (w->first_pending < member->code_bytes) {
        uint32_t pc = w->first_pending++;
        if (w->labels[pc].is_pending) resume(w, pc);
    }
}
