/* vm/native/bulk.c: the bulk operations, as short cuts and then calls of the routines in vm/run/bulk.c. */
#include "vm/run/bulk.h"
#include "vm/native/lower.h"

#include <assert.h>

static LLVMValueRef element_address(esc_lowering *l, const esc_type *type, const esc_ins *array, const esc_ins *index) {
    LLVMValueRef offset = LLVMBuildMul(l->b, esc_ll_get(l, index), esc_ll_int(l, type->shape.element_bytes), "");
    return LLVMBuildGEP2(l->b, l->i8, esc_ll_offset(l, esc_ll_get(l, array), type->shape.bytes), &offset, 1, "");
}

/* LLVM's own operation needs no call for a short constant length, and with one alias class it spoils fewer loads. */
static LLVMValueRef move_or_set(esc_lowering *l, const esc_ins *ins, LLVMValueRef start, LLVMValueRef other) {
    const esc_type *array = ins->bulk->array;
    LLVMValueRef bytes =
        LLVMBuildMul(l->b, esc_ll_get(l, ins->args[ESC_BULK_COUNT]), esc_ll_int(l, array->shape.element_bytes), "");
    LLVMValueRef call = ins->op == ESC_OP_COPY
                            ? LLVMBuildMemMove(l->b, start, 1, other, 1, bytes)
                            : LLVMBuildMemSet(l->b, start, LLVMBuildTrunc(l->b, other, l->i8, ""), bytes, 1);
    if (array->leaves.count == 1 &&
        (ins->op == ESC_OP_FILL || ins->bulk->other->leaves.at[0].alias == array->leaves.at[0].alias))
        esc_ll_with_alias(l, call, array->leaves.at[0].alias);
    return LLVMGetUndef(l->pointer);
}

static LLVMValueRef call_routine(esc_lowering *l, const esc_ins *ins, LLVMValueRef start, LLVMValueRef other) {
    LLVMValueRef length =
        ins->op == ESC_OP_SEARCH_RUN ? esc_ll_get(l, ins->args[ESC_BULK_LENGTH]) : LLVMGetUndef(l->i64);
    LLVMValueRef call = ESC_LL_CALL(l, esc_bulk_routine_of(ins->op), l->i64, esc_ll_address(l, ins->bulk), start, other,
                                    esc_ll_get(l, ins->args[ESC_BULK_COUNT]), length);
    return esc_ins_has(ins, ESC_FX_EFFECT) ? call : esc_ll_without_effects(l, call, true);
}

/* Only the old generation has cards, so a copy to anywhere else is a plain move. */
static LLVMValueRef copy_references(esc_lowering *l, const esc_ins *ins, LLVMValueRef start, LLVMValueRef other) {
    const esc_barrier *barrier = &ins->bulk->mutator->barrier;
    LLVMValueRef offset = LLVMBuildSub(l->b, esc_ll_to_word(l, start), esc_ll_int(l, barrier->old.start), "");
    LLVMBasicBlockRef young = esc_ll_block(l), after = esc_ll_block(l);
    esc_ll_require(l, LLVMBuildICmp(l->b, LLVMIntULT, offset, esc_ll_int(l, barrier->old.bytes), ""), 0.2F, young);
    call_routine(l, ins, start, other);
    LLVMBuildBr(l->b, after);
    LLVMPositionBuilderAtEnd(l->b, young);
    LLVMValueRef nothing = move_or_set(l, ins, start, other);
    esc_ll_join(l, after);
    return nothing;
}

/* The block where the answers of an operation's short cuts meet, and its phi. */
static LLVMValueRef start_answers(esc_lowering *l) {
    LLVMBasicBlockRef here = LLVMGetInsertBlock(l->b);
    LLVMPositionBuilderAtEnd(l->b, esc_ll_block(l));
    LLVMValueRef phi = LLVMBuildPhi(l->b, l->i64, "");
    LLVMPositionBuilderAtEnd(l->b, here);
    return phi;
}

static void answer_unless(esc_lowering *l, LLVMValueRef phi, LLVMValueRef goes_on, float likelihood,
                          LLVMValueRef answer) {
    LLVMAddIncoming(phi, &answer, (LLVMBasicBlockRef[]){LLVMGetInsertBlock(l->b)}, 1);
    esc_ll_require(l, goes_on, likelihood, LLVMGetInstructionParent(phi));
}

static LLVMValueRef last_answer(esc_lowering *l, LLVMValueRef phi, LLVMValueRef answer) {
    LLVMAddIncoming(phi, &answer, (LLVMBasicBlockRef[]){LLVMGetInsertBlock(l->b)}, 1);
    esc_ll_join(l, LLVMGetInstructionParent(phi));
    return phi;
}

typedef struct {
    const esc_bulk *bulk;
    LLVMValueRef start, other, bytes, answers;
} comparison;

/* A bit for each of the `width` bytes from `at` that differs. */
static LLVMValueRef differences(esc_lowering *l, const comparison *c, LLVMValueRef at, unsigned width) {
    LLVMValueRef blocks[2];
    for (int i = 0; i < 2; i++) {
        LLVMValueRef address = LLVMBuildGEP2(l->b, l->i8, i ? c->other : c->start, &at, 1, "");
        blocks[i] = esc_ll_load(l, LLVMVectorType(l->i8, width), address,
                                (i ? c->bulk->other : c->bulk->array)->leaves.at[0].alias);
        LLVMSetAlignment(blocks[i], 1);
    }
    LLVMValueRef differ = LLVMBuildICmp(l->b, LLVMIntNE, blocks[0], blocks[1], "");
    return LLVMBuildZExt(l->b, LLVMBuildBitCast(l->b, differ, LLVMIntTypeInContext(l->context, width), ""), l->i64, "");
}

/* Answers for `width` to `most` bytes, a block at a time. The last block overlaps the one before. */
static void compare_blocks(esc_lowering *l, const comparison *c, unsigned width, unsigned most, float likelihood) {
    LLVMValueRef last = LLVMBuildSub(l->b, c->bytes, esc_ll_int(l, width), ""), zero = esc_ll_int(l, 0);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(l->b);
    LLVMBasicBlockRef otherwise =
        esc_ll_if(l, LLVMBuildICmp(l->b, LLVMIntULE, last, esc_ll_int(l, most - width), ""), likelihood);
    LLVMValueRef at = LLVMBuildPhi(l->b, l->i64, ""), mask = differences(l, c, at, width);
    LLVMValueRef place = LLVMBuildAdd(l->b, at, esc_ll_count_zeros(l, "llvm.cttz", mask), "");
    answer_unless(l, c->answers, LLVMBuildIsNull(l->b, mask, ""), 0.7F,
                  LLVMBuildUDiv(l->b, place, esc_ll_int(l, c->bulk->array->shape.element_bytes), ""));
    answer_unless(l, c->answers, LLVMBuildICmp(l->b, LLVMIntNE, at, last, ""), 0.7F, esc_ll_int(l, UINT64_MAX));
    LLVMValueRef next = LLVMBuildAdd(l->b, at, esc_ll_int(l, width), "");
    next = LLVMBuildSelect(l->b, LLVMBuildICmp(l->b, LLVMIntULT, next, last, ""), next, last, "");
    LLVMAddIncoming(at, (LLVMValueRef[]){zero, next}, (LLVMBasicBlockRef[]){before, LLVMGetInsertBlock(l->b)}, 2);
    LLVMBuildBr(l->b, LLVMGetInstructionParent(at));
    LLVMPositionBuilderAtEnd(l->b, otherwise);
}

/* Keys, words and lines are short, and a call would also spill the registers of the loop that compares them. */
static LLVMValueRef mismatch(esc_lowering *l, const esc_ins *ins, LLVMValueRef start, LLVMValueRef other) {
    enum { SMALL_BLOCK = 4, VECTOR = 16, MOST_WITHOUT_CALL = 255 };
    LLVMValueRef size = esc_ll_int(l, ins->bulk->array->shape.element_bytes), none = esc_ll_int(l, UINT64_MAX);
    comparison c = {ins->bulk, start, other, LLVMBuildMul(l->b, esc_ll_get(l, ins->args[ESC_BULK_COUNT]), size, ""),
                    start_answers(l)};
    answer_unless(l, c.answers, LLVMBuildICmp(l->b, LLVMIntNE, start, other, ""), 0.7F, none);
    compare_blocks(l, &c, VECTOR, MOST_WITHOUT_CALL, 0.5F);
    compare_blocks(l, &c, SMALL_BLOCK, VECTOR - 1, 0.7F);
    compare_blocks(l, &c, 1, SMALL_BLOCK - 1, 0.9F);
    return last_answer(l, c.answers, call_routine(l, ins, start, other));
}

static LLVMValueRef kept_hash(esc_lowering *l, const esc_ins *ins, LLVMValueRef start, LLVMValueRef seed) {
    uint32_t alias = esc_ll_region(l, ESC_IN_KEPT_HASH);
    LLVMValueRef phi = start_answers(l),
                 slot = esc_ll_offset(l, esc_ll_get(l, ins->args[ESC_BULK_ARRAY]), ins->bulk->kept_at);
    LLVMValueRef kept = esc_ll_load(l, l->i32, slot, alias);
    answer_unless(l, phi, LLVMBuildIsNull(l->b, kept, ""), 0.1F, LLVMBuildSExt(l->b, kept, l->i64, ""));
    LLVMValueRef hash = call_routine(l, ins, start, seed);
    esc_ll_store(l, LLVMBuildTrunc(l->b, hash, l->i32, ""), slot, alias);
    return last_answer(l, phi, hash);
}

LLVMValueRef esc_ll_bulk(esc_lowering *l, const esc_ins *ins) {
    const esc_bulk *bulk = ins->bulk;
    const esc_ins *second = ins->args[ESC_BULK_OTHER];
    LLVMValueRef start = element_address(l, bulk->array, ins->args[ESC_BULK_ARRAY], ins->args[ESC_BULK_AT]);
    LLVMValueRef other = bulk->other ? element_address(l, bulk->other, second, ins->args[ESC_BULK_FROM])
                                     : esc_ll_to_word(l, esc_ll_get(l, second));
    assert(bulk->other || (ins->op != ESC_OP_COPY && ins->op != ESC_OP_MISMATCH));
    bool has_barrier = bulk->array->shape.ref_count && bulk->mutator->barrier.kind != ESC_BARRIER_NONE;
    bool sets_bytes = ins->op == ESC_OP_FILL &&
                      (bulk->array->shape.element_bytes == 1 || (second->op == ESC_OP_CONST && !second->imm.u));
    if (!has_barrier && (ins->op == ESC_OP_COPY || sets_bytes)) return move_or_set(l, ins, start, other);

    if (ins->op == ESC_OP_COPY && bulk->mutator->barrier.kind == ESC_BARRIER_CARDS)
        return copy_references(l, ins, start, other);
    if (ins->op == ESC_OP_MISMATCH) return mismatch(l, ins, start, other);
    if (bulk->kept_at) return kept_hash(l, ins, start, other);
    LLVMValueRef result = call_routine(l, ins, start, other);
    if (esc_ins_has(ins, ESC_FX_EFFECT)) return LLVMGetUndef(l->pointer);
    if (ins->op != ESC_OP_SEARCH && ins->op != ESC_OP_SEARCH_RUN) return result;
    LLVMValueRef index = LLVMBuildAdd(l->b, result, esc_ll_get(l, ins->args[ESC_BULK_AT]), "");
    return LLVMBuildSelect(l->b, LLVMBuildICmp(l->b, LLVMIntSLT, result, esc_ll_int(l, 0), ""), result, index, "");
}
