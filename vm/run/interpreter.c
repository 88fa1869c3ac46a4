/* vm/run/interpreter.c: runs any IR, optimised or not, with a register for each value.
 * Everything but the final form of compiled code is profiled: branches, calls, receiver classes and loop turns. */
#include "vm/run/interpreter.h"
#include "vm/run/frames.h"
#include "vm/run/slow_paths.h"

#include <stdlib.h>
#include <string.h>

/* Kept out of `run`, whose C frame decides how deep VM code can recurse. */
#define OUT_OF_LINE __attribute__((noinline))

/* Lays out the frame, at the first run of `ir`:
 *
 *     stack objects | a register for each value | room for an edge's arguments | the safepoint
 *
 * Each safepoint gets a stack map, which lists the registers that hold live references there. */
static OUT_OF_LINE void prepare(esc_ir *ir) {
    esc_arena scratch = {0};
    esc_frames_place_objects(ir);
    uint32_t widest_edge = 0;
    ESC_EACH_BLOCK (block, ir)
        if (block->params.count > widest_edge) widest_edge = block->params.count;
    ir->frame_bytes = ir->object_bytes + (ir->value_count + widest_edge + 1) * (uint32_t)sizeof(esc_word);

    esc_values *roots = esc_ir_roots(ir, &scratch);
    for (uint32_t id = 0; id < ir->value_count; id++) {
        esc_ins *ins = ir->values[id];
        if (ins->arg_count) ins->a = ins->args[0]->id;
        ins->b = ins->arg_count > 1 ? ins->args[1]->id : ins->a;
        if (!esc_ins_has(ins, ESC_FX_SAFEPOINT)) continue;
        uint32_t *offsets = ESC_NEW(&ir->arena, uint32_t, roots[id].count);
        for (uint32_t i = 0; i < roots[id].count; i++)
            offsets[i] = ir->object_bytes + roots[id].at[i]->id * (uint32_t)sizeof(esc_word);
        ins->safepoint = esc_arena_copy(
            &ir->arena,
            &(esc_safepoint){ins->pos, ir->frame_bytes, roots[id].count, offsets, esc_pos_in_script(ins->pos) != NULL},
            sizeof(esc_safepoint));
    }
    ir->handed_over =
        esc_arena_copy(&ir->arena, &(esc_safepoint){.frame_bytes = ir->frame_bytes}, sizeof(esc_safepoint));
    esc_arena_release(&scratch);
}

static esc_word *open_frame(esc_ir *ir, char *frame) {
    if (!ir->frame_bytes) prepare(ir);
    if ((uintptr_t)__builtin_frame_address(0) < esc_runtime_of(ir)->thread.c_stack_limit ||
        frame + ir->frame_bytes > esc_runtime_of(ir)->thread.frames_limit)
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
    for (char *slot = frame + ins->frame.offset;; slot += ins->frame.bytes) {
        uint32_t i = 0;
        while (i + 1 < ins->frame.slots && (char *)r[survivors[i]->id].ref != slot) i++;
        if (i + 1 == ins->frame.slots) return slot;
    }
}

static OUT_OF_LINE esc_object *allocate(esc_runtime *runtime, const esc_ins *ins, char *frame, const esc_word *r) {
    const esc_shape *shape = &ins->type->shape;
    uint64_t length = shape->element_bytes ? r[ins->a].u : 0, bytes = esc_shape_bytes(shape, length);
    bool in_frame = ins->in_frame && bytes <= ins->frame.bytes;
    if (length && !in_frame) ins->site->longest = esc_max(ins->site->longest, length);
    if (length && !in_frame && (!ins->site->shortest || length < ins->site->shortest)) ins->site->shortest = length;
    esc_object *object = in_frame ? (esc_object *)free_slot(ins, frame, r) : NULL;
    if (!in_frame) {
        esc_site *site = ins->site->is_shared ? esc_runtime_share_site(runtime, ins->site, frame) : ins->site;
        if (bytes <= ESC_INLINE_MAX_BYTES)
            object = esc_mutator_allocate(runtime->program->mutator, bytes, shape->ref_count > 0);
        if (!object)
            return esc_runtime_allocate(runtime, esc_frame_enter_safepoint(frame, ins->safepoint), site, length);
        esc_site_count(site, bytes);
    }
    memset(object, 0, bytes);
    object->header = in_frame ? shape->id : shape->header;
    if (shape->element_bytes) *esc_array_length(&runtime->program->mutator->layout, object) = (uint32_t)length;
    return object;
}

static void count_class(esc_call_profile *profile, esc_type *class) {
    uint32_t i = 0;
    while (i < ESC_PROFILED_CLASSES && profile->classes[i].type && profile->classes[i].type != class) i++;
    if (i == ESC_PROFILED_CLASSES) {
        profile->other_count++;
        return;
    }
    profile->classes[i].type = class;
    profile->classes[i].count++;
}

static void pass_words(esc_runtime *runtime, esc_ins *const *values, uint32_t count, const esc_word *r) {
    for (uint32_t i = 0; i < count; i++) runtime->thread.words[i] = r[values[i]->id];
}

static OUT_OF_LINE esc_function *start_call(const esc_ir *ir, const esc_ins *ins, const esc_word *r) {
    pass_words(esc_runtime_of(ir), ins->args, ins->arg_count, r);
    if (!ir->code) ins->call.profile->count++;
    if (ins->op == ESC_OP_CALL) return ins->callee;
    uint32_t id = esc_object_shape_id(r[ins->a].ref);
    if (!ir->code) count_class(ins->call.profile, ir->program->classes[id]);
    return ins->selector->by_class[id];
}

/* On-stack replacement. The compiled code gets a frame above this one, which has no roots from then on. */
static OUT_OF_LINE uint64_t replace_loop(esc_ir *ir, const esc_block *header, char *frame, const esc_word *r) {
    const esc_code *code = header->replacement_code;
    const esc_word *w = esc_runtime_of(ir)->thread.words;
    pass_words(esc_runtime_of(ir), header->replacement_inputs.at, header->replacement_inputs.count, r);
    char *top = esc_frame_enter_safepoint(frame, ir->handed_over);
    return code->entry ? code->entry(top, code->function, w[0].u, w[1].u, w[2].u, w[3].u)
                       : esc_interpret(code->ir, top, w[0].u, w[1].u, w[2].u, w[3].u);
}

/* Puts the operands where native code does, at the start of the registers. They overlap those, so they go by way of
 * the free space above the frame. */
static OUT_OF_LINE uint64_t take_exit(esc_ir *ir, const esc_ins *ins, char *frame, esc_word *r) {
    esc_word *gathered = (esc_word *)(frame + ir->frame_bytes);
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

/* Arguments may be parameters of the same block, so all are read before any is set. */
static void pass_along(const esc_ir *ir, const esc_edge *edge, esc_word *r) {
    esc_word *held = r + ir->value_count;
    uint32_t count = edge->args.count;
    for (uint32_t i = 0; i < count; i++) held[i] = r[edge->args.at[i]->id];
    for (uint32_t i = 0; i < count; i++) r[edge->to->params.at[i]->id] = held[i];
}

#define INTERPRET(name, operands, result, member, value)                                                               \
    case ESC_OP_##name: {                                                                                              \
        __attribute__((unused)) esc_word a = r[ins->a], b = r[ins->b];                                                 \
        r[ins->id].member = (value);                                                                                   \
        break;                                                                                                         \
    }

/* Sanitizers would give each of this function's temporaries a guarded place in the C frame. */
__attribute__((no_sanitize("address"))) static uint64_t run(esc_ir *ir, const esc_block *start, char *frame,
                                                            esc_word *r) {
    esc_runtime *runtime = esc_runtime_of(ir);
    uint64_t turns = 0;
    for (const esc_ins *ins = start->first;;) {
        switch (ins->op) {
            ESC_PURE_OPS(INTERPRET)
        case ESC_OP_CONST: r[ins->id] = ins->imm; break;
        case ESC_OP_INSTANCE: r[ins->id].ref = esc_ins_instance(ins); break;
        case ESC_OP_SELECT: r[ins->id] = r[r[ins->a].i ? ins->b : ins->args[2]->id]; break;
        case ESC_OP_CLASS_ID: r[ins->id].i = r[ins->a].ref ? esc_object_shape_id(r[ins->a].ref) : 0; break;
        case ESC_OP_IDENTITY: r[ins->id].u = esc_runtime_identity(runtime, r[ins->a].ref); break;
        case ESC_OP_IMPLEMENTS: r[ins->id].i = ins->interface->implemented_by[r[ins->a].i]; break;
        case ESC_OP_LENGTH: r[ins->id].i = *esc_array_length(&runtime->program->mutator->layout, r[ins->a].ref); break;
        case ESC_OP_LOAD:
            r[ins->id] = load(runtime->program->mutator,
                              (char *)r[ins->a].ref + ins->displacement + (ins->arg_count > 1 ? r[ins->b].i : 0),
                              ins->leaf->type->storage);
            break;
        case ESC_OP_STORE:
            store(runtime->program->mutator,
                  (char *)r[ins->a].ref + ins->displacement + (ins->arg_count > 2 ? r[ins->args[2]->id].i : 0),
                  ins->leaf->type->storage, r[ins->b]);
            break;
        case ESC_OP_NEW: r[ins->id].ref = allocate(runtime, ins, frame, r); break;
        case ESC_OP_CLONE:
            r[ins->id].ref =
                esc_runtime_clone(runtime, esc_frame_enter_safepoint(frame, ins->safepoint), ins->site, r[ins->a].ref);
            break;
        case ESC_OP_CHECK:
        case ESC_OP_CHECK_NULL:
            if (!r[ins->a].u) trap(runtime, ins, frame, r);
            break;
        case ESC_OP_CALL:
        case ESC_OP_CALL_VIRTUAL: {
            esc_function *callee = start_call(ir, ins, r);
            r[ins->id].u =
                callee->entry(esc_frame_enter_safepoint(frame, ins->safepoint), callee, runtime->thread.words[0].u,
                              runtime->thread.words[1].u, runtime->thread.words[2].u, runtime->thread.words[3].u);
            break;
        }
        case ESC_OP_RESULT: r[ins->id] = runtime->thread.words[ins->result_index]; break;
        case ESC_OP_COLLECT:
            esc_runtime_collect(runtime, esc_frame_enter_safepoint(frame, ins->safepoint), (esc_gc_kind)ins->gc_kind);
            break;
        case ESC_OP_THREAD:
            r[ins->id].u =
                esc_scheduler_serve(runtime, esc_frame_enter_safepoint(frame, ins->safepoint), ins, r[ins->a]);
            break;
        case ESC_OP_OPAQUE:
        case ESC_OP_WIDEN: r[ins->id] = r[ins->a]; break;
        case ESC_OP_SHARE:
        case ESC_OP_HANDLER:
        case ESC_OP_HOLD: break;
        case ESC_OP_JUMP:
        case ESC_OP_BRANCH: {
            const esc_edge *edge = &ins->block->edges[ins->op == ESC_OP_BRANCH && !r[ins->a].i];
            pass_along(ir, edge, r);
            ins = edge->to->first;
            runtime->tiers.branches++;
            if (ir->code) continue;

            if (edge->count) ++*edge->count;
            if (esc_edge_is_backward(edge) && esc_tiers_loop_turn(ir, edge->to, ++turns))
                return replace_loop(ir, edge->to, frame, r);
            continue;
        }
        case ESC_OP_RETURN: pass_words(runtime, ins->args, ins->arg_count, r); return runtime->thread.words[0].u;
        case ESC_OP_TRAP: trap(runtime, ins, frame, r);
        case ESC_OP_EXIT: return take_exit(ir, ins, frame, r);
        default: abort();
        }
        ins = ins->next;
    }
}

uint64_t esc_interpret(esc_ir *ir, char *frame, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    esc_word *r = open_frame(ir, frame), *words = esc_runtime_of(ir)->thread.words;
    words[0].u = a, words[1].u = b, words[2].u = c, words[3].u = d;
    const esc_block *entry = ir->blocks.at[0];
    for (uint32_t i = 0; i < entry->params.count; i++) r[i] = words[i]; /* they have the first ids */
    return run(ir, entry, frame, r);
}

uint64_t esc_interpret_exit(const esc_exit *exit, char *frame, const esc_word *values) {
    esc_word *r = open_frame(exit->ir, frame);
    for (uint32_t i = 0; i < exit->values.count; i++) {
        const esc_ins *value = exit->values.at[i];
        r[value->id] = value->op == ESC_OP_CONST      ? value->imm
                       : value->op == ESC_OP_INSTANCE ? (esc_word){.ref = esc_ins_instance(value)}
                                                      : *values++;
    }
    return run(exit->ir, exit->block, frame, r);
}
