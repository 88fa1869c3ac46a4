/* vm/opt/escape/scalars.c: scalar replacement of aggregates. Each member of a web becomes a variable for each field
 * that is used, and one more that says whether the member is there or null.
 *
 *     p = new Point                x = 0
 *     p.x = n              ->      x = n
 *     return p.x                   return x
 *
 * Promoting the variables then gives SSA values. An exit that needs the object makes it again from them, which is known
 * as rematerialising. Objects that it held are now plain values, and the next round may replace them in turn. */
#include "vm/opt/escape/webs.h"

typedef struct {
    esc_optimiser *o;
    esc_ir *ir;
    esc_web **webs;
    uint32_t known_values; /* those that the pass itself makes belong to no web */
    uint32_t *variables;   /* by value id: the flag, and after it the fields */
} replacer;

static const esc_web *web_of(const replacer *r, const esc_ins *value) {
    return value->id < r->known_values ? r->webs[value->id] : NULL;
}

/* The condition that `value` is not null. */
static esc_ins *exists(const replacer *r, esc_builder *b, esc_ins *value) {
    const esc_web *web = web_of(r, value);
    if (web)
        return web->may_be_null ? esc_variable_get(b, r->variables[value->id])
                                : esc_emit_const(b, r->o->program->scalars[ESC_BOOL], (esc_word){.i = 1});
    return esc_emit_op(b, ESC_OP_NOT, esc_emit_op(b, ESC_OP_EQ, value, esc_emit_zero(b, value->type)), NULL);
}

static uint32_t variable_at(const replacer *r, const esc_ins *access) {
    return r->variables[access->args[0]->id] + 1 + esc_web_field_at(web_of(r, access->args[0]), access->displacement);
}

/* A real object with the values that the variables have at `b`. */
static esc_ins *materialise(const replacer *r, esc_builder *b, esc_ins *value, esc_site *site) {
    const esc_web *web = web_of(r, value);
    esc_type *type = web->allocation->type;
    esc_ins *length = type->kind == ESC_T_ARRAY ? esc_emit_int(b, web->allocation->site->length) : NULL;
    esc_ins *object = esc_emit(b, ESC_OP_NEW, type, length != NULL, &length);
    object->site = site;
    for (uint32_t i = 0; i < web->fields.count; i++) {
        const esc_web_field *field = &web->fields.at[i];
        esc_emit_store(b, object, NULL, field->offset - field->leaf->offset, field->leaf,
                       esc_variable_get(b, r->variables[value->id] + 1 + i));
    }
    return web->may_be_null ? ESC_EMIT(b, ESC_OP_SELECT, type, exists(r, b, value), object, esc_emit_zero(b, type))
                            : object;
}

/* A member is made once however often the exit names it, so that it keeps its identity. */
static void rematerialise_for_exit(const replacer *r, esc_block *block) {
    esc_builder b = esc_build_before(r->ir, block->first);
    esc_values originals = {0}, made = {0};
    for (esc_ins *ins = b.before; ins; ins = ins->next) {
        ESC_EACH_USE (use, ins) {
            if (!web_of(r, *use)) continue;
            uint32_t i = 0;
            while (i < originals.count && originals.at[i] != *use) i++;
            if (i == originals.count) {
                const esc_site *site = web_of(r, *use)->allocation->site;
                ESC_PUSH(&r->o->scratch, originals, *use);
                ESC_PUSH(&r->o->scratch, made,
                         materialise(r, &b, *use, site ? esc_site_copy(r->o->program, site, site->pos) : NULL));
            }
            *use = made.at[i];
        }
    }
}

static void replace_allocation(const replacer *r, esc_builder *b, esc_ins *allocation) {
    const esc_web *web = web_of(r, allocation);
    uint32_t first = r->variables[allocation->id];
    esc_variable_set(b, first, esc_emit_const(b, r->o->program->scalars[ESC_BOOL], (esc_word){.i = 1}));
    for (uint32_t i = 0; i < web->fields.count; i++)
        esc_variable_set(b, first + 1 + i, esc_emit_zero(b, web->fields.at[i].leaf->type));
    esc_ins_remove(allocation);

    /* A struct has no verdict, and a stack object keeps its own: the real runtime would have had it on the stack. */
    if (!allocation->site || allocation->in_frame) return;
    allocation->site->placement = ESC_AS_SCALARS;
    allocation->site->reason = web->reason;
    allocation->site->code = r->ir->code;
}

/* No other value can be the same object as a member, so two different values are equal only if both are null. */
static esc_ins *compare(const replacer *r, esc_builder *b, const esc_ins *test) {
    if (test->args[0] == test->args[1]) return esc_emit_const(b, test->type, (esc_word){.i = 1});
    esc_ins *left = exists(r, b, test->args[0]);
    return esc_emit_op(b, ESC_OP_NOT, esc_emit_op(b, ESC_OP_OR, left, exists(r, b, test->args[1])), NULL);
}

static void replace_use(const replacer *r, esc_builder *b, esc_ins *ins) {
    esc_ins *object = ins->args[0];
    const esc_web *web = web_of(r, object);
    if (ins->op == ESC_OP_EQ && (web || web_of(r, ins->args[1]))) esc_ins_replace(ins, compare(r, b, ins));
    if (!web) return;
    switch (ins->op) {
    case ESC_OP_LOAD: esc_ins_replace(ins, esc_variable_get(b, variable_at(r, ins))); break;
    case ESC_OP_STORE:
        esc_variable_set(b, variable_at(r, ins), ins->args[1]);
        esc_ins_remove(ins);
        break;
    case ESC_OP_CHECK_NULL:
        ins->op = ESC_OP_CHECK;
        ins->args[0] = exists(r, b, object);
        break;
    case ESC_OP_CLASS_ID: {
        esc_ins *condition = exists(r, b, object), *id = esc_emit_int(b, web->allocation->type->shape.id);
        esc_ins_replace(ins, ESC_EMIT(b, ESC_OP_SELECT, ins->type, condition, id, esc_emit_int(b, 0)));
        break;
    }
    case ESC_OP_LENGTH: esc_ins_replace(ins, esc_emit_int(b, web->allocation->site->length)); break;
    case ESC_OP_CLONE: esc_ins_replace(ins, materialise(r, b, object, ins->site)); break;
    default: break;
    }
}

/* The object's variables travel as parameters of their own. */
static void replace_param(const replacer *r, esc_ins *param, uint32_t index) {
    esc_block *block = param->block;
    for (uint32_t i = 0; i <= web_of(r, param)->fields.count; i++) {
        uint32_t variable = r->variables[param->id] + i;
        esc_type *type = r->ir->variables.at[variable];
        esc_builder b = esc_build_before(r->ir, block->first);
        esc_variable_set(&b, variable, esc_block_add_param(r->ir, block, type));
        for (uint32_t p = 0; p < block->preds.count; p++) {
            esc_edge *edge = block->preds.at[p];
            const esc_ins *input = edge->args.at[index];
            b = esc_build_before(r->ir, edge->from->last);
            esc_ins *arg =
                esc_ins_is_null(input) ? esc_emit_zero(&b, type) : esc_variable_get(&b, r->variables[input->id] + i);
            ESC_PUSH(&r->ir->arena, edge->args, arg);
        }
    }
}

static bool replace(esc_optimiser *o, bool only_structs) {
    esc_ir *ir = o->ir;
    replacer r = {o, ir, esc_find_replaceable_webs(o, only_structs), ir->value_count,
                  ESC_NEW(&o->scratch, uint32_t, ir->value_count)};
    for (uint32_t id = 0; id < r.known_values; id++) {
        if (!r.webs[id]) continue;
        r.variables[id] = esc_variable_new(ir, o->program->scalars[ESC_BOOL]);
        for (uint32_t i = 0; i < r.webs[id]->fields.count; i++)
            esc_variable_new(ir, esc_type_word(o->program, r.webs[id]->fields.at[i].leaf->type, 0));
    }
    if (ir->variables.count == 0) return false;

    /* Exits go first: once their operands are real objects, the loop below leaves them alone. */
    ESC_EACH_BLOCK (block, ir)
        if (esc_block_is_exit(block)) rematerialise_for_exit(&r, block);
    for (uint32_t id = 0; id < r.known_values; id++) {
        esc_ins *ins = ir->values[id];
        esc_builder b = esc_build_before(ir, ins);
        if (r.webs[id] && ins->op == ESC_OP_NEW)
            replace_allocation(&r, &b, ins);
        else if (ins->arg_count)
            replace_use(&r, &b, ins);
    }

    for (uint32_t id = 0; id < r.known_values; id++) {
        esc_ins *param = ir->values[id];
        if (!r.webs[id] || param->op != ESC_OP_PARAM) continue;
        replace_param(&r, param, esc_param_index(param));
        esc_ins_replace(param, param->block->last); /* only edges that go with it still name it */
    }
    esc_variables_promote(ir);
    return true;
}

bool esc_replace_structs(esc_optimiser *o) {
    ESC_EACH_VALUE (ins, o->ir)
        if (ins->op == ESC_OP_NEW && !ins->site) return replace(o, true);
    return false;
}

bool esc_replace_scalars(esc_optimiser *o) { return replace(o, false); }
