/* vm/native/lower.c: optimised IR to LLVM IR, an instruction at a time. */
#include "vm/native/lower.h"

#include "vm/opt/passes.h"

#include <stdlib.h>
#include <string.h>

enum { FIXED_PARAMS = 2 /* the frame and the function */, PARAMS = FIXED_PARAMS + ESC_REGISTER_WORDS };

static LLVMValueRef word_address(esc_lowering *l, uint64_t index) {
    return esc_ll_address(l, &l->runtime->thread.words[index]);
}

static LLVMValueRef load_word(esc_lowering *l, LLVMValueRef address) {
    return esc_ll_load(l, l->i64, address, esc_ll_region(l, ESC_IN_RUNTIME));
}

static LLVMValueRef operand_word(esc_lowering *l, const esc_ins *ins, uint32_t index) {
    return index < ins->arg_count ? esc_ll_to_word(l, esc_ll_get(l, ins->args[index])) : LLVMGetUndef(l->i64);
}

static void pass_in_memory(esc_lowering *l, const esc_ins *ins, uint32_t first) {
    for (uint32_t i = first; i < ins->arg_count; i++)
        esc_ll_store(l, operand_word(l, ins, i), word_address(l, i), esc_ll_region(l, ESC_IN_RUNTIME));
}

static void never_returns(esc_lowering *l, LLVMValueRef call) {
    esc_ll_attribute(l, call, "noreturn");
    esc_ll_attribute(l, call, "cold");
    LLVMBuildUnreachable(l->b);
}

static void trap(esc_lowering *l, const esc_ins *ins, uint32_t first) {
    never_returns(l, ESC_LL_CALL(l, esc_runtime_trap, NULL, esc_ll_address(l, l->runtime), l->frame,
                                 esc_ll_address(l, ins), operand_word(l, ins, first), operand_word(l, ins, first + 1)));
}

static LLVMValueRef load_32(esc_lowering *l, LLVMValueRef address, esc_region region) {
    return LLVMBuildZExt(l->b, esc_ll_load(l, l->i32, address, esc_ll_region(l, region)), l->i64, "");
}

static LLVMValueRef header_field(esc_lowering *l, LLVMValueRef address) {
    LLVMTypeRef i16 = LLVMInt16TypeInContext(LLVMGetTypeContext(l->i64));
    return LLVMBuildZExt(l->b, esc_ll_load(l, i16, address, esc_ll_region(l, ESC_IN_HEADER)), l->i64, "");
}

static LLVMValueRef shape_id(esc_lowering *l, LLVMValueRef object) { return header_field(l, object); }

/* Ends an esc_ll_if that made `word`. The block that skipped it had `otherwise`. */
static LLVMValueRef join_word(esc_lowering *l, LLVMBasicBlockRef after, LLVMValueRef word, LLVMBasicBlockRef skipped,
                              LLVMValueRef otherwise) {
    LLVMBasicBlockRef from[] = {skipped, LLVMGetInsertBlock(l->b)};
    esc_ll_join(l, after);
    LLVMValueRef joined = LLVMBuildPhi(l->b, l->i64, "");
    LLVMAddIncoming(joined, (LLVMValueRef[]){otherwise, word}, from, 2);
    return joined;
}

/* A field of the header, or 0 for null. With a branch, LLVM can join this test to the next one for null. */
static LLVMValueRef header_field_or_zero(esc_lowering *l, LLVMValueRef object, uint64_t offset) {
    LLVMBasicBlockRef skipped = LLVMGetInsertBlock(l->b), after = esc_ll_if(l, esc_ll_is_set(l, object), 0.99F);
    return join_word(l, after, header_field(l, esc_ll_offset(l, object, offset)), skipped, esc_ll_int(l, 0));
}

static LLVMValueRef class_id(esc_lowering *l, const esc_ins *ins) {
    LLVMValueRef object = esc_ll_get(l, ins->args[0]);
    return ins->is_of_non_null ? shape_id(l, object) : header_field_or_zero(l, object, 0);
}

/* Only an object's first time, and null, need the call. */
static LLVMValueRef identity(esc_lowering *l, LLVMValueRef object) {
    LLVMValueRef known = header_field_or_zero(l, object, ESC_IDENTITY_SHIFT / 8);
    LLVMBasicBlockRef skipped = LLVMGetInsertBlock(l->b), after = esc_ll_if(l, LLVMBuildIsNull(l->b, known, ""), 0.05F);
    LLVMValueRef made = ESC_LL_CALL(l, esc_runtime_identity, l->i64, esc_ll_address(l, l->runtime), object);
    return join_word(l, after, made, skipped, known);
}

static LLVMValueRef element_of(esc_lowering *l, const void *table, LLVMValueRef index, size_t element_bytes) {
    LLVMValueRef offset = LLVMBuildMul(l->b, index, esc_ll_int(l, element_bytes), "");
    return LLVMBuildGEP2(l->b, l->i8, esc_ll_address(l, table), &offset, 1, "");
}

static LLVMValueRef implements(esc_lowering *l, const esc_type *interface, LLVMValueRef id) {
    if (!interface->sole_class) {
        LLVMValueRef flag = element_of(l, interface->implemented_by, id, 1);
        return LLVMBuildZExt(l->b, esc_ll_load(l, l->i8, flag, esc_ll_region(l, ESC_IN_RUNTIME)), l->i64, "");
    }
    LLVMValueRef passes = LLVMBuildICmp(l->b, LLVMIntEQ, id, esc_ll_int(l, interface->sole_class->shape.id), "");
    if (interface->implemented_by[0]) passes = LLVMBuildOr(l->b, passes, LLVMBuildIsNull(l->b, id, ""), "");
    return LLVMBuildZExt(l->b, passes, l->i64, "");
}

static void set_property(esc_lowering *l, LLVMValueRef function_or_call, const char *key, const char *value) {
    LLVMAttributeRef property = LLVMCreateStringAttribute(l->context, key, strlen(key), value, strlen(value));
    if (LLVMIsAFunction(function_or_call))
        LLVMAddAttributeAtIndex(function_or_call, LLVMAttributeFunctionIndex, property);
    else
        LLVMAddCallSiteAttribute(function_or_call, LLVMAttributeFunctionIndex, property);
}

static LLVMValueRef lean_if(esc_lowering *l, bool is_lean, LLVMValueRef function_or_call) {
    if (is_lean) set_property(l, function_or_call, "no_callee_saved_registers", "");
    return function_or_call;
}

static LLVMValueRef call_directly(esc_lowering *l, LLVMValueRef function, LLVMValueRef *args) {
    return lean_if(l, l->is_lean, LLVMBuildCall2(l->b, LLVMGlobalGetValueType(function), function, args, PARAMS, ""));
}

static LLVMValueRef call_entry(esc_lowering *l, LLVMValueRef *args) {
    size_t entry = l->is_lean ? offsetof(esc_function, lean_entry) : offsetof(esc_function, entry);
    return lean_if(l, l->is_lean, esc_ll_call(l, load_word(l, esc_ll_offset(l, args[1], entry)), l->i64, PARAMS, args));
}

/* Code that takes an exit is discarded, and its callers further up must then go through the function's entry. */
static LLVMValueRef call_itself(esc_lowering *l, LLVMValueRef *args) {
    bool has_exits = false;
    ESC_EACH_BLOCK (block, l->ir) has_exits |= esc_block_is_exit(block);
    if (!has_exits) return call_directly(l, l->base_cases, args);

    LLVMValueRef is_discarded =
        esc_ll_load(l, l->i8, esc_ll_address(l, &l->ir->code->discarded), esc_ll_region(l, ESC_IN_RUNTIME));
    LLVMBasicBlockRef sides[] = {esc_ll_block(l), esc_ll_block(l)}, after = esc_ll_block(l);
    esc_ll_branch(l, esc_ll_is_set(l, is_discarded), 0, sides[0], sides[1]);
    LLVMValueRef results[2];
    for (int i = 0; i < 2; i++) {
        LLVMPositionBuilderAtEnd(l->b, sides[i]);
        results[i] = i ? call_directly(l, l->base_cases, args) : call_entry(l, args);
        esc_ll_join(l, after);
    }
    LLVMValueRef result = LLVMBuildPhi(l->b, l->i64, "");
    LLVMAddIncoming(result, results, sides, 2);
    return result;
}

static LLVMValueRef call(esc_lowering *l, const esc_ins *ins) {
    LLVMValueRef args[PARAMS], callee = esc_ll_address(l, ins->callee);
    if (ins->op == ESC_OP_CALL_VIRTUAL) {
        LLVMValueRef id = shape_id(l, esc_ll_get(l, ins->args[0]));
        callee = esc_ll_from_word(l, load_word(l, element_of(l, ins->selector->by_class, id, sizeof(esc_function *))),
                                  l->pointer);
    }

    pass_in_memory(l, ins, ESC_REGISTER_WORDS);
    for (uint32_t i = 0; i < ESC_REGISTER_WORDS; i++) args[FIXED_PARAMS + i] = operand_word(l, ins, i);
    if (esc_ll_calls_itself(l->ir, ins)) esc_ll_prefetch_walk(l, ins);
    args[0] = esc_ll_enter_safepoint(l, ins);
    args[1] = callee;
    LLVMValueRef result =
        esc_ll_calls_itself(l->ir, ins) && !l->resumes_at ? call_itself(l, args) : call_entry(l, args);
    esc_ll_leave_safepoint(l, ins);
    return ins->type ? esc_ll_from_word(l, result, esc_ll_type(l, ins)) : NULL;
}

static LLVMValueRef call_runtime(esc_lowering *l, const esc_ins *ins) {
    LLVMValueRef runtime = esc_ll_address(l, l->runtime), top = esc_ll_enter_safepoint(l, ins);
    LLVMValueRef result = ins->op == ESC_OP_CLONE
                              ? ESC_LL_CALL(l, esc_runtime_clone, l->pointer, runtime, top,
                                            esc_ll_address(l, ins->site), esc_ll_get(l, ins->args[0]))
                              : ESC_LL_CALL(l, esc_runtime_collect, NULL, runtime, top, esc_ll_int(l, ins->gc_kind));
    esc_ll_leave_safepoint(l, ins);
    return result;
}

/* An empty piece of assembly, which LLVM can neither see through nor remove. */
static LLVMValueRef call_scheduler(esc_lowering *l, const esc_ins *ins) {
    LLVMValueRef operand = operand_word(l, ins, 0), top = esc_ll_enter_safepoint(l, ins);
    LLVMValueRef result = ESC_LL_CALL(l, esc_scheduler_serve, l->i64, esc_ll_address(l, l->runtime), top,
                                      esc_ll_address(l, ins), operand);
    esc_ll_leave_safepoint(l, ins);
    return result;
}

static LLVMValueRef opaque(esc_lowering *l, const esc_ins *ins) {
    char nothing[] = "", same_register[] = "=r,0";
    LLVMTypeRef type = LLVMFunctionType(l->i64, &l->i64, 1, false);
    LLVMValueRef code = LLVMGetInlineAsm(type, nothing, 0, same_register, sizeof same_register - 1, true, false,
                                         LLVMInlineAsmDialectATT, false);
    LLVMValueRef word = operand_word(l, ins, 0);
    return esc_ll_from_word(l, LLVMBuildCall2(l->b, type, code, &word, 1, ""), esc_ll_type(l, ins));
}

static void leave_by_exit(esc_lowering *l, const esc_ins *ins) {
    for (uint32_t i = 0; i < ins->arg_count; i++)
        esc_ll_store(l, esc_ll_get(l, ins->args[i]),
                     esc_ll_offset(l, l->frame, l->ir->object_bytes + i * sizeof(esc_word)),
                     esc_ll_region(l, ESC_IN_FRAME));
    LLVMValueRef result =
        ESC_LL_CALL(l, esc_exit_take, l->i64, esc_ll_address(l, l->ir), l->frame, esc_ll_address(l, ins));
    esc_ll_attribute(l, result, "cold");
    LLVMSetTailCall(result, true);
    LLVMBuildRet(l->b, result);
}

/* Unless one is frozen, LLVM turns a choice between two loads into a load that has to wait for the choice. */
static LLVMValueRef choose(esc_lowering *l, const esc_ins *ins) {
    LLVMValueRef if_true = esc_ll_get(l, ins->args[1]);
    if (ins->args[1]->op == ESC_OP_LOAD && ins->args[2]->op == ESC_OP_LOAD)
        if_true = LLVMBuildFreeze(l->b, if_true, "");
    return LLVMBuildSelect(l->b, esc_ll_is_set(l, esc_ll_get(l, ins->args[0])), if_true, esc_ll_get(l, ins->args[2]),
                           "");
}

static bool is_lowered(const esc_lowering *l, const esc_block *block) {
    return !l->is_copied || l->is_copied[block->id];
}

static void jump(esc_lowering *l, const esc_edge *edge) {
    /* This call is no base case. Nothing has been changed yet, so the whole function can start again. */
    if (!is_lowered(l, edge->to)) {
        LLVMValueRef args[PARAMS];
        LLVMGetParams(l->function, args);
        LLVMBuildRet(l->b, call_directly(l, l->code, args));
        return;
    }
    LLVMBasicBlockRef from = LLVMGetInsertBlock(l->b);
    esc_ll_target to = (esc_edge_is_backward(edge) ? l->latches : l->blocks)[edge->to->id];
    for (uint32_t i = 0; i < edge->args.count; i++) {
        LLVMValueRef value = esc_ll_get(l, edge->args.at[i]);
        LLVMAddIncoming(to.phis[i], &value, &from, 1);
    }
    LLVMBuildBr(l->b, to.block);
}

static void branch(esc_lowering *l, const esc_ins *ins) {
    const esc_edge *edges = ins->block->edges;
    LLVMBasicBlockRef sides[] = {esc_ll_block(l), esc_ll_block(l)};
    float likelihood = esc_block_is_dead_end(edges[0].to)   ? 0
                       : esc_block_is_dead_end(edges[1].to) ? 1
                                                            : edges[0].likelihood;
    esc_ll_branch(l, esc_ll_is_set(l, esc_ll_get(l, ins->args[0])), likelihood, sides[0], sides[1]);
    for (int i = 0; i < 2; i++) {
        LLVMPositionBuilderAtEnd(l->b, sides[i]);
        jump(l, &edges[i]);
    }
}

/* The instruction's value, if it has one. */
static LLVMValueRef lower(esc_lowering *l, const esc_ins *ins) {
    if (esc_op_is_arithmetic(ins->op)) return esc_ll_arithmetic(l, ins);
    if (esc_op_is_bulk(ins->op)) return esc_ll_bulk(l, ins);
    if (esc_ins_may_collect(ins)) l->newest = NULL;
    switch (ins->op) {
    case ESC_OP_CONST: return esc_ll_from_word(l, esc_ll_int(l, ins->imm.u), esc_ll_type(l, ins));
    case ESC_OP_INSTANCE: return esc_ll_address(l, esc_ins_instance(ins));
    case ESC_OP_SELECT: return choose(l, ins);
    case ESC_OP_CLASS_ID: return class_id(l, ins);
    case ESC_OP_IDENTITY: return identity(l, esc_ll_get(l, ins->args[0]));
    case ESC_OP_IMPLEMENTS: return implements(l, ins->interface, esc_ll_get(l, ins->args[0]));
    case ESC_OP_LENGTH:
        return load_32(l, esc_ll_offset(l, esc_ll_get(l, ins->args[0]), l->program->mutator->layout.length_offset),
                       ESC_IN_LENGTH);
    case ESC_OP_LOAD: return esc_ll_load_field(l, ins);
    case ESC_OP_STORE: esc_ll_store_field(l, ins); break;
    case ESC_OP_NEW: return esc_ll_allocate(l, ins);
    case ESC_OP_CHECK:
    case ESC_OP_CHECK_NULL: {
        LLVMBasicBlockRef after = esc_ll_if(l, LLVMBuildIsNull(l->b, esc_ll_get(l, ins->args[0]), ""), 0);
        if (l->filling) esc_ll_zero_unfilled(l, esc_ll_int(l, 0)); /* the collector may still walk it */
        trap(l, ins, 1);
        esc_ll_join(l, after);
        break;
    }
    case ESC_OP_CALL:
    case ESC_OP_CALL_VIRTUAL: return call(l, ins);
    case ESC_OP_RESULT:
        return esc_ll_from_word(l, load_word(l, word_address(l, ins->result_index)), esc_ll_type(l, ins));
    case ESC_OP_CLONE:
    case ESC_OP_COLLECT: return call_runtime(l, ins);
    case ESC_OP_THREAD: return call_scheduler(l, ins);
    case ESC_OP_TEXT:
        return ESC_LL_CALL(l, esc_text_serve, l->i64, esc_ll_address(l, &l->runtime->text),
                           esc_ll_address(l, l->program), esc_ll_address(l, ins), operand_word(l, ins, 0),
                           operand_word(l, ins, 1), operand_word(l, ins, 2));
    case ESC_OP_SHARE: break;
    case ESC_OP_OPAQUE: return opaque(l, ins);
    case ESC_OP_JUMP: jump(l, ins->block->edges); break;
    case ESC_OP_BRANCH: branch(l, ins); break;
    case ESC_OP_RETURN:
        pass_in_memory(l, ins, 1);
        LLVMBuildRet(l->b, operand_word(l, ins, 0));
        break;
    case ESC_OP_TRAP: trap(l, ins, 0); break;
    case ESC_OP_EXIT: leave_by_exit(l, ins); break;
    case ESC_OP_UNREACHABLE: LLVMBuildUnreachable(l->b); break;
    default: abort();
    }
    return NULL;
}

static void overflow_if(esc_lowering *l, LLVMIntPredicate predicate, LLVMValueRef address, uintptr_t limit) {
    LLVMBasicBlockRef after =
        esc_ll_if(l, LLVMBuildICmp(l->b, predicate, esc_ll_to_word(l, address), esc_ll_int(l, limit), ""), 0);
    never_returns(l, ESC_LL_CALL(l, esc_runtime_overflow, NULL, esc_ll_address(l, l->runtime), l->frame));
    esc_ll_join(l, after);
}

static void check_stacks(esc_lowering *l) {
    bool calls = false;
    uint32_t most_roots = 0;
    for (uint32_t id = 0; id < l->ir->value_count; id++) {
        calls |= esc_ins_is_call(l->ir->values[id]);
        if (l->roots[id].count > most_roots) most_roots = l->roots[id].count;
    }
    if (!calls) return; /* both stacks have room for one more frame */
    overflow_if(l, LLVMIntULT, esc_ll_intrinsic(l, "llvm.addressofreturnaddress", l->pointer, 0, NULL),
                l->runtime->thread.c_stack_limit);
    uint64_t frame_bytes = l->ir->object_bytes + (most_roots + 1) * sizeof(esc_word);
    if (frame_bytes > ESC_UNCHECKED_FRAME_BYTES)
        overflow_if(l, LLVMIntUGT, l->frame, (uintptr_t)l->runtime->thread.frames_limit);
}

static LLVMValueRef load_register(esc_lowering *l, const esc_ins *value) {
    return esc_ll_load(l, esc_ll_type(l, value),
                       esc_ll_offset(l, l->frame, l->ir->object_bytes + value->id * sizeof(esc_word)),
                       esc_ll_region(l, ESC_IN_FRAME));
}

/* A value that is live at the header gets a second definition here, so it needs a variable. */
static void take_registers(esc_lowering *l) {
    const esc_block *header = l->resumes_at;
    LLVMBasicBlockRef from = LLVMGetInsertBlock(l->b);
    esc_bits live = esc_ir_liveness(l->ir, &l->scratch)[header->id];
    ESC_EACH_BIT (id, live) {
        const esc_ins *value = l->ir->values[id];
        if (esc_ins_is_constant(value)) continue;
        if (!l->variables[id]) l->variables[id] = LLVMBuildAlloca(l->b, esc_ll_type(l, value), "");
        esc_ll_set(l, value, load_register(l, value));
    }
    for (uint32_t i = 0; i < header->params.count; i++) {
        LLVMValueRef value = load_register(l, header->params.at[i]);
        LLVMAddIncoming(l->blocks[header->id].phis[i], &value, &from, 1);
    }
}

/* Makes the blocks, their phis and the prologue. The function's arguments stand for the first block's phis. */
static void enter(esc_lowering *l) {
    const esc_ir *ir = l->ir;
    LLVMBasicBlockRef prologue = esc_ll_block(l);
    ESC_EACH_BLOCK (block, ir) {
        if (!is_lowered(l, block)) continue;
        esc_ll_target entry = {esc_ll_block(l), ESC_NEW(&l->scratch, LLVMValueRef, block->params.count)};
        LLVMPositionBuilderAtEnd(l->b, entry.block);
        for (uint32_t i = 0; block->id && i < block->params.count; i++)
            entry.phis[i] = LLVMBuildPhi(l->b, esc_ll_type(l, block->params.at[i]), "");
        l->blocks[block->id] = entry;
        l->latches[block->id] = esc_ll_latch(l, block, entry);
    }

    /* A root is assigned again after each safepoint. It gets a variable, which LLVM's sroa turns back into SSA form. */
    LLVMPositionBuilderAtEnd(l->b, prologue);
    for (uint32_t id = 0; id < ir->value_count; id++)
        for (uint32_t i = 0; i < l->roots[id].count; i++)
            if (!l->variables[l->roots[id].at[i]->id])
                l->variables[l->roots[id].at[i]->id] = LLVMBuildAlloca(l->b, l->pointer, "");
    for (uint32_t id = 0; id < ir->blocks.at[0]->params.count; id++) {
        LLVMValueRef word =
            id < ESC_REGISTER_WORDS ? LLVMGetParam(l->function, FIXED_PARAMS + id) : load_word(l, word_address(l, id));
        l->blocks[0].phis[id] = esc_ll_from_word(l, word, esc_ll_type(l, ir->values[id]));
    }
    if (l->resumes_at)
        take_registers(l);
    else if (!l->is_copied)
        check_stacks(l);
    LLVMBuildBr(l->b, l->blocks[l->resumes_at ? l->resumes_at->id : 0].block);
}

static LLVMValueRef declare(esc_lowering *l, const char *name) {
    LLVMTypeRef params[PARAMS] = {l->pointer, l->pointer, l->i64, l->i64, l->i64, l->i64};
    LLVMValueRef function = LLVMAddFunction(l->module, name, LLVMFunctionType(l->i64, params, PARAMS, false));
    esc_ll_attribute(l, function, "nounwind");
    /* A few comparisons follow the profile, and are predicted far better than one jump through a table. */
    set_property(l, function, "no-jump-tables", "true");
    return function;
}

static void define(esc_lowering *l, LLVMValueRef function, const bool *is_copied) {
    const esc_ir *ir = l->ir;
    l->function = function;
    l->is_copied = is_copied;
    l->frame = LLVMGetParam(function, 0);
    l->values = ESC_NEW(&l->scratch, LLVMValueRef, ir->value_count);
    l->variables = ESC_NEW(&l->scratch, LLVMValueRef, ir->value_count);
    l->blocks = ESC_NEW(&l->scratch, esc_ll_target, ir->blocks.count);
    l->latches = ESC_NEW(&l->scratch, esc_ll_target, ir->blocks.count);
    enter(l);
    ESC_EACH_BLOCK (block, ir) {
        if (!is_lowered(l, block)) continue;
        LLVMPositionBuilderAtEnd(l->b, l->blocks[block->id].block);
        l->newest = NULL;
        for (uint32_t i = 0; i < block->params.count; i++)
            esc_ll_set(l, block->params.at[i], l->blocks[block->id].phis[i]);
        ESC_EACH_INS (ins, block) {
            LLVMValueRef value = lower(l, ins);
            if (ins->type) esc_ll_set(l, ins, value);
        }
    }
}

/* Lean code preserves no register, so it needs a wrapper for the callers that expect it to. */
static void wrap_lean_code(esc_lowering *l) {
    LLVMValueRef args[PARAMS];
    l->function = declare(l, "code");
    LLVMGetParams(l->function, args);
    LLVMPositionBuilderAtEnd(l->b, esc_ll_block(l));
    LLVMBuildRet(l->b, call_directly(l, l->code, args));
}

void esc_lower(esc_ir *ir, const esc_block *resumes_at, LLVMModuleRef module) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    esc_lowering lowering = {ir->program,
                             esc_runtime_of(ir),
                             ir,
                             .context = context,
                             .resumes_at = resumes_at,
                             .module = module,
                             .b = LLVMCreateBuilderInContext(context),
                             .i8 = LLVMInt8TypeInContext(context),
                             .i32 = LLVMInt32TypeInContext(context),
                             .i64 = LLVMInt64TypeInContext(context),
                             .f64 = LLVMDoubleTypeInContext(context)},
                 *l = &lowering;
    l->pointer = LLVMPointerType(l->i8, 0);
    esc_frames_place_objects(ir);
    l->alias_tags = ESC_NEW(&l->scratch, LLVMValueRef, esc_ll_region(l, ESC_REGION_COUNT));
    l->roots = esc_ir_roots(ir, &l->scratch);

    l->is_lean = !resumes_at && !ir->code->replaces_loop && esc_ll_is_lean(ir);
    l->base_cases = l->code = lean_if(l, l->is_lean, declare(l, l->is_lean ? "lean" : "code"));
    LLVMSetAlignment(l->code, 64);
    const bool *is_copied = resumes_at ? NULL : esc_ll_base_cases(ir, &l->scratch);
    if (is_copied) {
        l->base_cases = lean_if(l, l->is_lean, declare(l, "base_cases"));
        LLVMSetLinkage(l->base_cases, LLVMInternalLinkage);
        esc_ll_attribute(l, l->base_cases, "alwaysinline");
        define(l, l->base_cases, is_copied);
    }
    define(l, l->code, NULL);
    if (l->is_lean) wrap_lean_code(l);
    LLVMDisposeBuilder(l->b);
    esc_arena_release(&l->scratch);
}
