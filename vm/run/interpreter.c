/* vm/run/interpreter.c: runs any IR, optimised or not, with a register for each value.
 * Everything but the final form of compiled code is profiled: branches, calls, receiver classes and loop turns. */
#include "vm/run/interpreter.h"
#include "gc/census.h"
#include "vm/run/bulk.h"
#include "vm/run/frames.h"
#include "vm/run/slow_paths.h"

#include <stdlib.h>
#include <string.h>

/* Kept out of `run`, whose C frame decides how deep VM code can recurse. */
#define OUT_OF_LINE __attribute__((noinline))

/* The commonest forms of an operation have steps of their own, which test nothing. */
typedef enum {
    LOAD_WORD = ESC_OP_UNREACHABLE + 1,
    LOAD_I32,
    LOAD_WORD_AT, /* with an offset */
    LOAD_I32_AT,
    LOAD_U8_AT,
    STORE_WORD, /* of a number */
    STORE_I32,
    STEP_KINDS
} step_kind;

/* An instruction, with what would take several loads to find in the IR. Registers are numbered as values are. */
typedef struct {
    uint16_t kind; /* its operation, or a step_kind */
    uint16_t storage;
    /* The registers of the result and the first operands. The last operand stands for any that are absent. */
    uint32_t id, a, b, c, d;
    const esc_ins *ins;
    union {
        esc_word imm;
        int64_t displacement;
        const esc_safepoint *safepoint;
        const struct jump *jumps; /* one for each edge */
    };
} step;

typedef struct jump {
    const step *to;
    uint64_t *count;
    esc_block *loop; /* the header, if it leads back to one */
    uint32_t arg_count, first_param;
    uint32_t *args;
    bool is_in_order; /* no argument is a parameter that an earlier one sets */
} jump;

typedef struct esc_prepared {
    esc_safepoint handed_over; /* for when replaced code finishes the call */
    uint32_t frame_bytes, param_count;
    step steps[]; /* by value id, so those of a block are in a row */
} prepared;

/* Its stack map lists the registers that hold live references. */
static const esc_safepoint *new_safepoint(esc_ir *ir, const esc_ins *ins, esc_values roots) {
    uint32_t *offsets = ESC_NEW(&ir->arena, uint32_t, roots.count);
    for (uint32_t i = 0; i < roots.count; i++)
        offsets[i] = ir->object_bytes + roots.at[i]->id * (uint32_t)sizeof(esc_word);
    esc_safepoint made = {ins->pos, ir->prepared->frame_bytes, roots.count, offsets,
                          esc_pos_in_script(ins->pos) != NULL};
    return esc_arena_copy(&ir->arena, &made, sizeof made);
}

static const jump *new_jumps(esc_ir *ir, const esc_block *block) {
    jump *jumps = ESC_NEW(&ir->arena, jump, block->edge_count);
    for (uint32_t i = 0; i < block->edge_count; i++) {
        const esc_edge *edge = &block->edges[i];
        uint32_t first = edge->to->first->id, count = edge->args.count;
        jumps[i] = (jump){&ir->prepared->steps[first],
                          edge->count,
                          esc_edge_is_backward(edge) ? edge->to : NULL,
                          count,
                          first - count,
                          ESC_NEW(&ir->arena, uint32_t, count)};
        jumps[i].is_in_order = true;
        for (uint32_t k = 0; k < count; k++) {
            jumps[i].args[k] = edge->args.at[k]->id;
            jumps[i].is_in_order &= jumps[i].args[k] - jumps[i].first_param >= k;
        }
    }
    return jumps;
}

static uint16_t kind_of_access(const esc_program *program, const esc_ins *ins) {
    esc_storage storage = ins->leaf->type->storage;
    bool is_word = esc_type_inline_bytes(program, ins->leaf->type) == sizeof(esc_word), is_i32 = storage == ESC_I32;
    if (ins->op == ESC_OP_STORE)
        return esc_ins_offset(ins) || storage == ESC_REF ? ESC_OP_STORE
               : is_word                                 ? STORE_WORD
               : is_i32                                  ? STORE_I32
                                                         : ESC_OP_STORE;
    if (!esc_ins_offset(ins)) return is_word ? LOAD_WORD : is_i32 ? LOAD_I32 : ESC_OP_LOAD;
    return is_word ? LOAD_WORD_AT : is_i32 ? LOAD_I32_AT : storage == ESC_U8 ? LOAD_U8_AT : ESC_OP_LOAD;
}

/* Makes the steps and lays out the frame, at the first run of `ir`:
 *
 *     stack objects | a register for each value | room for an edge's arguments | the safepoint */
static OUT_OF_LINE void prepare(esc_ir *ir) {
    esc_arena scratch = {0};
    esc_frames_place_objects(ir);
    uint32_t widest_edge = ESC_REGISTER_WORDS - MIN(ir->value_count, ESC_REGISTER_WORDS); /* a call sets that many */
    ESC_EACH_BLOCK (block, ir) widest_edge = MAX(widest_edge, block->params.count);
    prepared *form = esc_arena_take(&ir->arena, sizeof *form + ir->value_count * sizeof(step));
    form->frame_bytes = ir->object_bytes + (ir->value_count + widest_edge + 1) * (uint32_t)sizeof(esc_word);
    form->handed_over.frame_bytes = form->frame_bytes;
    form->param_count = ir->blocks.at[0]->params.count;
    ir->prepared = form;

    esc_values *roots = esc_ir_roots(ir, &scratch);
    for (uint32_t id = 0; id < ir->value_count; id++) {
        const esc_ins *ins = ir->values[id];
        step *s = &form->steps[id];
        *s = (step){(uint16_t)ins->op, .id = id, .a = ins->arg_count ? ins->args[0]->id : 0, .ins = ins,
                    .imm = ins->imm};
        s->b = ins->arg_count > 1 ? ins->args[1]->id : s->a;
        s->c = ins->arg_count > 2 ? ins->args[2]->id : s->b;
        s->d = ins->arg_count > 3 ? ins->args[3]->id : s->c;
        if (ins->op == ESC_OP_LOAD || ins->op == ESC_OP_STORE) {
            s->storage = (uint16_t)ins->leaf->type->storage;
            s->kind = kind_of_access(ir->program, ins);
        }
        if (ins->op == ESC_OP_LENGTH) s->displacement = ir->program->mutator->layout.length_offset;
        if (ins->op == ESC_OP_JUMP || ins->op == ESC_OP_BRANCH) s->jumps = new_jumps(ir, ins->block);
        if (esc_ins_has(ins, ESC_FX_SAFEPOINT)) s->safepoint = new_safepoint(ir, ins, roots[id]);
    }
    esc_arena_release(&scratch);
}

static inline esc_word *open_frame(esc_ir *ir, char *frame) {
    if (!ir->prepared) prepare(ir);
    if ((uintptr_t)__builtin_frame_address(0) < esc_runtime_of(ir)->thread.c_stack_limit ||
        frame + ir->prepared->frame_bytes > esc_runtime_of(ir)->thread.frames_limit)
        esc_runtime_overflow(esc_runtime_of(ir), frame);
    return (esc_word *)(frame + ir->object_bytes);
}

static esc_word load(const esc_mutator *mutator, const char *address, esc_storage storage) {
    switch (storage) {
    case ESC_BOOL:
    case ESC_U8: return (esc_word){.i = *(const uint8_t *)address};
    case ESC_I8: return (esc_word){.i = (int64_t) * (const int8_t *)address};
    case ESC_U16: return (esc_word){.i = *(const uint16_t *)address};
    case ESC_I16: return (esc_word){.i = *(const int16_t *)address};
    case ESC_I32: return (esc_word){.i = *(const int32_t *)address};
    case ESC_F32: return (esc_word){.f = *(const float *)address};
    case ESC_REF: return (esc_word){.ref = esc_mutator_load(mutator, address)};
    default: return *(const esc_word *)address;
    }
}

static void store(esc_mutator *mutator, char *address, esc_storage storage, esc_word value) {
    switch (storage) {
    case ESC_BOOL:
    case ESC_I8:
    case ESC_U8: *(uint8_t *)address = (uint8_t)value.u; break;
    case ESC_U16:
    case ESC_I16: *(uint16_t *)address = (uint16_t)value.u; break;
    case ESC_I32: *(uint32_t *)address = (uint32_t)value.u; break;
    case ESC_F32: *(float *)address = (float)value.f; break;
    case ESC_REF: esc_mutator_store(mutator, address, value.ref); break;
    default: *(esc_word *)address = value;
    }
}

static char *free_slot(const esc_ins *ins, char *frame, const esc_word *r) {
    esc_ins **survivors = esc_ins_survivors(ins);
    for (char *slot = frame + ins->frame.offset;; slot += esc_ins_slot_stride(ins)) {
        uint32_t i = 0;
        while (i + 1 < ins->frame.slots && (char *)r[survivors[i]->id].ref != slot) i++;
        if (i + 1 == ins->frame.slots) return slot;
    }
}

static OUT_OF_LINE esc_object *allocate(esc_runtime *runtime, const step *s, char *frame, const esc_word *r) {
    const esc_ins *ins = s->ins;
    const esc_shape *shape = &ins->type->shape;
    uint64_t length = shape->element_bytes ? r[s->a].u : 0, bytes = esc_shape_bytes(shape, length);
    bool in_frame = ins->in_frame && bytes <= ins->frame.bytes;
    if (length && !in_frame) ins->site->longest = esc_max(ins->site->longest, length);
    if (length && !in_frame && (!ins->site->shortest || length < ins->site->shortest)) ins->site->shortest = length;
    esc_object *object = in_frame ? (esc_object *)free_slot(ins, frame, r) : NULL;
    if (!in_frame) {
        esc_site *site = ins->site->is_shared ? esc_runtime_share_site(runtime, ins->site, frame) : ins->site;
        esc_births *births = runtime->program->mutator->births;
        if (bytes <= ESC_INLINE_MAX_BYTES && esc_births_admit(births))
            object = esc_mutator_allocate(runtime->program->mutator, bytes, shape->ref_count > 0);
        if (!object) return esc_runtime_allocate(runtime, esc_frame_enter_safepoint(frame, s->safepoint), site, length);
        esc_site_count(site, bytes);
        esc_births_note(births, (esc_birth){object, site, bytes});
    }
    memset(object, 0, bytes);
    object->header = in_frame ? shape->id : shape->header;
    if (shape->element_bytes) *esc_array_length(&runtime->program->mutator->layout, object) = (uint32_t)length;
    return object;
}

static OUT_OF_LINE uint64_t run_bulk(const esc_ins *ins, const esc_word *r) {
    esc_word operands[ESC_BULK_LENGTH + 1] = {{0}};
    for (uint32_t i = 0; i < ins->arg_count; i++) operands[i] = r[ins->args[i]->id];
    return esc_bulk_run(ins, operands);
}

static OUT_OF_LINE uint64_t serve_text(esc_runtime *runtime, const step *s, const esc_word *r) {
    const esc_ins *ins = s->ins;
    if (!ins->arg_count) return esc_text_serve(&runtime->text, runtime->program, ins, (esc_word){0}, NULL, 0);
    return esc_text_serve(&runtime->text, runtime->program, ins, r[s->a], r[s->b].ref, r[s->c].u);
}

static void count_class(const esc_model *model, esc_call_profile *profile, esc_type *class) {
    uint32_t i = 0, room = model->guessing.wide_size ? ESC_PROFILED_CLASSES : ESC_USUAL_PROFILED_CLASSES;
    while (i < room && profile->classes[i].type && profile->classes[i].type != class) i++;
    if (i == room) {
        profile->other_count++;
        return;
    }
    profile->classes[i].type = class;
    profile->classes[i].count++;
}

/* Those before `first` go in the processor's registers. */
static void pass_words(esc_runtime *runtime, esc_ins *const *values, uint32_t first, uint32_t count,
                       const esc_word *r) {
    for (uint32_t i = first; i < count; i++) runtime->thread.words[i] = r[values[i]->id];
}

static inline esc_function *start_call(const esc_ir *ir, const step *s, const esc_word *r) {
    const esc_ins *ins = s->ins;
    pass_words(esc_runtime_of(ir), ins->args, ESC_REGISTER_WORDS, ins->arg_count, r);
    if (!ir->code) ins->call.profile->count++;
    if (s->kind == ESC_OP_CALL) return ins->callee;
    uint32_t id = esc_object_shape_id(r[s->a].ref);
    if (!ir->code) count_class(&ir->program->model, ins->call.profile, ir->program->classes[id]);
    return ins->selector->by_class[id];
}

/* On-stack replacement. The compiled code gets a frame above this one, which has no roots from then on. */
static OUT_OF_LINE uint64_t replace_loop(esc_ir *ir, const esc_block *header, char *frame, const esc_word *r) {
    const esc_code *code = header->replacement_code;
    const esc_word *w = esc_runtime_of(ir)->thread.words;
    pass_words(esc_runtime_of(ir), header->replacement_inputs.at, 0, header->replacement_inputs.count, r);
    if (!ir->prepared) prepare(ir); /* a trial has changed it while this thread waited */
    char *top = esc_frame_enter_safepoint(frame, &ir->prepared->handed_over);
    return code->entry ? code->entry(top, code->function, w[0].u, w[1].u, w[2].u, w[3].u)
                       : esc_interpret(code->ir, top, w[0].u, w[1].u, w[2].u, w[3].u);
}

/* Puts the operands where native code does, at the start of the registers. They overlap those, so they go by way of
 * the free space above the frame. */
static OUT_OF_LINE uint64_t take_exit(esc_ir *ir, const esc_ins *ins, char *frame, esc_word *r) {
    esc_word *gathered = (esc_word *)(frame + ir->prepared->frame_bytes);
    for (uint32_t i = 0; i < ins->arg_count; i++) gathered[i] = r[ins->args[i]->id];
    memmove(r, gathered, ins->arg_count * sizeof *r);
    return esc_exit_take(ir, frame, ins);
}

static OUT_OF_LINE _Noreturn void trap(esc_runtime *runtime, const esc_ins *ins, char *frame, const esc_word *r) {
    uint32_t first = ins->op == ESC_OP_TRAP ? 0 : 1;
    esc_word numbers[2] = {{0}, {0}};
    for (uint32_t i = first; i < ins->arg_count; i++) numbers[i - first] = r[ins->args[i]->id];
    esc_runtime_trap(runtime, frame, ins, numbers[0], numbers[1]);
}

/* Arguments may be parameters of the same block, and then all are read before any is set. */
static inline void pass_along(const esc_ir *ir, const jump *along, esc_word *r) {
    uint32_t count = along->arg_count;
    if (along->is_in_order) {
        esc_word *params = r + along->first_param;
        for (uint32_t i = 0; i < count; i++) params[i] = r[along->args[i]];
        return;
    }
    esc_word *held = r + ir->value_count;
    for (uint32_t i = 0; i < count; i++) held[i] = r[along->args[i]];
    for (uint32_t i = 0; i < count; i++) r[along->first_param + i] = held[i];
}

static OUT_OF_LINE void run_rare(esc_runtime *runtime, const step *s, char *frame, esc_word *r) {
    switch (s->kind) {
    case ESC_OP_IDENTITY: r[s->id].u = esc_runtime_identity(runtime, r[s->a].ref); break;
    case ESC_OP_IMPLEMENTS: r[s->id].i = s->ins->interface->implemented_by[r[s->a].i]; break;
    case ESC_OP_COPY:
    case ESC_OP_FILL:
    case ESC_OP_SORT:
    case ESC_OP_MISMATCH:
    case ESC_OP_SEARCH:
    case ESC_OP_SEARCH_RUN:
    case ESC_OP_HASH: r[s->id].u = run_bulk(s->ins, r); break;
    case ESC_OP_CLONE:
        r[s->id].ref =
            esc_runtime_clone(runtime, esc_frame_enter_safepoint(frame, s->safepoint), s->ins->site, r[s->a].ref);
        break;
    case ESC_OP_COLLECT:
        esc_runtime_collect(runtime, esc_frame_enter_safepoint(frame, s->safepoint), (esc_gc_kind)s->ins->gc_kind);
        break;
    case ESC_OP_THREAD:
        r[s->id].u = esc_scheduler_serve(runtime, esc_frame_enter_safepoint(frame, s->safepoint), s->ins, r[s->a]);
        break;
    case ESC_OP_TEXT: r[s->id].u = serve_text(runtime, s, r); break;
    case ESC_OP_OPAQUE:
    case ESC_OP_WIDEN: r[s->id] = r[s->a]; break;
    case ESC_OP_SHARE:
    case ESC_OP_HANDLER:
    case ESC_OP_FENCE:
    case ESC_OP_HOLD: break;
    case ESC_OP_TRAP: trap(runtime, s->ins, frame, r);
    default: abort();
    }
}

/* Each step jumps to the next one's code itself, so that the processor predicts each such jump apart. */
#define GO_ON() goto *code[s->kind]
#define NEXT() goto *code[(++s)->kind]
#define PURE_LABEL(name, ...) [ESC_OP_##name] = &&name,
#define RARE_LABEL(name, ...) [ESC_OP_##name] = &&rare,
#define LABEL(name) [ESC_OP_##name] = &&name
#define INTERPRET(name, operands, result, member, value)                                                               \
    name : {                                                                                                           \
        __attribute__((unused)) esc_word a = r[s->a], b = r[s->b];                                                     \
        r[s->id].member = (value);                                                                                     \
        NEXT();                                                                                                        \
    }
#define FIELD(type) (*(type *)((char *)r[s->a].ref + s->displacement))
#define ELEMENT(type) (*(type *)((char *)r[s->a].ref + s->displacement + r[s->b].i))

/* Sanitizers would give each of this function's temporaries a guarded place in the C frame. */
__attribute__((no_sanitize("address"))) static uint64_t run(esc_ir *ir, const step *s, char *frame, esc_word *r) {
    /* clang-format off */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverride-init"
    static const void *const code[STEP_KINDS] = {
        ESC_PURE_OPS(PURE_LABEL) ESC_OTHER_OPS(RARE_LABEL)
        LABEL(CONST), LABEL(INSTANCE), LABEL(SELECT), LABEL(CLASS_ID), LABEL(LENGTH), LABEL(LOAD), LABEL(STORE),
        LABEL(NEW), LABEL(CHECK), [ESC_OP_CHECK_NULL] = &&CHECK, LABEL(CALL), [ESC_OP_CALL_VIRTUAL] = &&CALL,
        LABEL(RESULT), LABEL(JUMP), LABEL(BRANCH), LABEL(RETURN), LABEL(EXIT),
        [LOAD_WORD] = &&LOAD_WORD, [LOAD_I32] = &&LOAD_I32, [LOAD_WORD_AT] = &&LOAD_WORD_AT,
        [LOAD_I32_AT] = &&LOAD_I32_AT, [LOAD_U8_AT] = &&LOAD_U8_AT, [STORE_WORD] = &&STORE_WORD,
        [STORE_I32] = &&STORE_I32,
    };
#pragma GCC diagnostic pop
    esc_runtime *runtime = esc_runtime_of(ir);
    esc_word *words = runtime->thread.words;
    uint64_t turns = 0;
    const jump *taken;
    GO_ON();

    ESC_PURE_OPS(INTERPRET)
CONST:        r[s->id] = s->imm; NEXT();
INSTANCE:     r[s->id].ref = esc_ins_instance(s->ins); NEXT();
SELECT:       r[s->id] = r[r[s->a].i ? s->b : s->c]; NEXT();
CLASS_ID:     r[s->id].i = r[s->a].ref ? esc_object_shape_id(r[s->a].ref) : 0; NEXT();
LENGTH:       r[s->id].i = FIELD(uint32_t); NEXT();
LOAD_WORD:    r[s->id] = FIELD(esc_word); NEXT();
LOAD_I32:     r[s->id].i = FIELD(int32_t); NEXT();
LOAD_WORD_AT: r[s->id] = ELEMENT(esc_word); NEXT();
LOAD_I32_AT:  r[s->id].i = ELEMENT(int32_t); NEXT();
LOAD_U8_AT:   r[s->id].i = ELEMENT(uint8_t); NEXT();
STORE_WORD:   FIELD(esc_word) = r[s->b]; NEXT();
STORE_I32:    FIELD(uint32_t) = (uint32_t)r[s->b].u; NEXT();
NEW:          r[s->id].ref = allocate(runtime, s, frame, r); NEXT();
RESULT:       r[s->id] = words[s->imm.u]; NEXT();
rare:         run_rare(runtime, s, frame, r); NEXT();
    /* clang-format on */
LOAD:
    r[s->id] = load(runtime->program->mutator, &FIELD(char) + (s->b != s->a ? r[s->b].i : 0), s->storage);
    NEXT();
STORE:
    store(runtime->program->mutator, &FIELD(char) + (s->ins->arg_count > 2 ? r[s->c].i : 0), s->storage, r[s->b]);
    NEXT();
CHECK:
    if (!r[s->a].u) trap(runtime, s->ins, frame, r);
    NEXT();
CALL : {
    esc_function *callee = start_call(ir, s, r);
    r[s->id].u = callee->entry(esc_frame_enter_safepoint(frame, s->safepoint), callee, r[s->a].u, r[s->b].u, r[s->c].u,
                               r[s->d].u);
    NEXT();
}
BRANCH:
    /* A real branch, which the processor can run past before it knows the condition. */
    if (!r[s->a].i) {
        taken = s->jumps + 1;
        __asm__ volatile("");
        goto along;
    }
JUMP:
    taken = s->jumps;
along:
    pass_along(ir, taken, r);
    s = taken->to;
    runtime->tiers.branches++;
    if (ir->code) {
        ir->code->branches++;
        if (++turns > ir->code->patience && taken->loop && esc_tiers_resume(ir, taken->loop))
            return esc_tiers_resume(ir, taken->loop)(frame, ir->function, 0, 0, 0, 0);
        GO_ON();
    }
    if (taken->count) ++*taken->count;
    if (taken->loop && esc_tiers_loop_turn(ir, taken->loop, ++turns)) return replace_loop(ir, taken->loop, frame, r);
    GO_ON();
RETURN:
    pass_words(runtime, s->ins->args, 1, s->ins->arg_count, r);
    return r[s->a].u;
EXIT:
    return take_exit(ir, s->ins, frame, r);
}

uint64_t esc_interpret(esc_ir *ir, char *frame, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    esc_word *r = open_frame(ir, frame), *words = esc_runtime_of(ir)->thread.words;
    r[0].u = a, r[1].u = b, r[2].u = c, r[3].u = d; /* the parameters have the first ids */
    const prepared *form = ir->prepared;
    for (uint32_t i = ESC_REGISTER_WORDS; i < form->param_count; i++) r[i] = words[i];
    return run(ir, &form->steps[form->param_count], frame, r);
}

uint64_t esc_interpret_exit(const esc_exit *exit, char *frame, const esc_word *values) {
    esc_word *r = open_frame(exit->ir, frame);
    for (uint32_t i = 0; i < exit->values.count; i++) {
        const esc_ins *value = exit->values.at[i];
        r[value->id] = value->op == ESC_OP_CONST      ? value->imm
                       : value->op == ESC_OP_INSTANCE ? (esc_word){.ref = esc_ins_instance(value)}
                                                      : *values++;
    }
    return run(exit->ir, &exit->ir->prepared->steps[exit->block->first->id], frame, r);
}
