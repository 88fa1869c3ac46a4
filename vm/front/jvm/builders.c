/* vm/front/jvm/builders.c: C2's fusing of `new StringBuilder().append(a).append(b).toString()` into one concatenation.
 *
 * The interpreter makes the builder, and optimised code does not. So each step stands behind a flag, which the
 * optimiser takes as set only if the expression turns out to be whole: nothing else saw the builder, and nothing
 * between the steps had an effect. */
#include "vm/front/jvm/emit.h"

#include <string.h>

static const char builder_class[] = "java/lang/StringBuilder";

bool jvm_chain_holds(const jvm_chain *chain, const esc_ins *value) {
    for (uint32_t i = 0; chain->flag && i < chain->builders.count; i++)
        if (chain->builders.at[i] == value) return true;
    return false;
}

/* Goes on where the builder is real, and gives the block for where it is not. */
static esc_block *unless_fused(jvm_translator *t, const jvm_chain *chain) {
    esc_block *real = esc_block_new(t->b.ir), *fused = esc_block_new(t->b.ir);
    esc_emit_branch(&t->b, jvm_emit_peek(t, &chain->flag->is_set, NULL, &chain->flag->leaf), fused, real);
    t->b.block = real;
    return fused;
}

static esc_ins *or_nothing(jvm_translator *t, jvm_chain *chain, esc_ins *builder, esc_block *fused) {
    esc_block *join = jvm_join_new(t, builder->type);
    jvm_join(t, join, builder, fused);
    builder = jvm_join(t, join, jvm_emit_zero(t, "L"), join);
    ESC_PUSH(&t->vm->scratch, chain->builders, builder);
    return builder;
}

esc_ins *jvm_chain_start(jvm_translator *t, jvm_chain *chain, jvm_class *class) {
    const esc_model *model = &t->vm->program->model;
    if (!model->fuses_builders || !model->inlining.depth || t->vm->program->options.tier == ESC_TIER_BASELINE ||
        strcmp(class->name, builder_class) != 0)
        return NULL;
    *chain = (jvm_chain){ESC_NEW(t->vm->arena, jvm_flag, 1)};
    jvm_flag_open(t->vm, chain->flag);
    chain->flag->leaf.is_final = true;
    esc_block *fused = unless_fused(t, chain);
    return or_nothing(t, chain, jvm_emit_new(t, class, NULL), fused);
}

static bool is_step(const jvm_call_site *site) {
    if (strcmp(site->name, "toString") == 0) return true;
    if (strcmp(site->name, "append") == 0) return jvm_matches("(Ljava/lang/String;)* (I)* (C)*", site->descriptor);
    if (strcmp(site->name, "<init>") != 0) return false;
    if (strcmp(site->descriptor, "(I)V") == 0) return site->args[1]->op == ESC_OP_CONST && site->args[1]->imm.i >= 0;
    return jvm_matches("()V (Ljava/lang/String;)V", site->descriptor);
}

bool jvm_chain_takes(const jvm_chain *chain, const jvm_method *method, const jvm_call_site *site) {
    return chain->flag && site->count && site->args[0] == chain->builders.at[chain->builders.count - 1] &&
           strcmp(method->owner->name, builder_class) == 0 && is_step(site);
}

esc_ins *jvm_chain_step(jvm_translator *t, jvm_chain *chain, jvm_method *method, const jvm_call_site *site) {
    bool constructs = *site->result == 'V';
    if (site->count == 2 && !(constructs && *site->types[1] == 'I')) {
        if (constructs) jvm_emit_null_check(t, site->args[1]);
        ESC_PUSH(&t->vm->scratch, chain->pieces, (jvm_piece){site->types[1], .value = site->args[1]});
    }
    esc_block *fused = unless_fused(t, chain);
    esc_ins *result = jvm_emit_call(t, method, site->args);
    if (!constructs && site->count == 2) return or_nothing(t, chain, result, fused);
    esc_block *join = jvm_join_new(t, result ? result->type : NULL);
    jvm_join(t, join, result, fused);
    if (!constructs) {
        chain->flag->leaf.is_set_when_optimised = true;
        chain->flag = NULL;
    }
    return jvm_join(t, join, constructs ? NULL : jvm_emit_joined(t, chain->pieces), join);
}
