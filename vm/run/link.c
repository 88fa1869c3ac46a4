/* vm/run/link.c: makes translated functions runnable: shapes, shared instances, dispatch, and who may collect. */
#include "vm/front/front.h"
#include "vm/opt/passes.h"

const char esc_too_many_classes[] = "the program has too many object types or statics (the limits are 4,095 types, "
                                    "closures included, and 16 MiB of statics): make fewer";

bool esc_program_link_type(esc_vm *vm, esc_type *type, bool with_instance) {
    if (!esc_type_number(vm, type)) return false;
    if (!type->shape_added) esc_heap_add_shape(vm->heap, &type->shape);
    type->shape_added = true;
    if (!with_instance || type->instance) return true;
    if (type->kind != ESC_T_STATICS) {
        type->instance = esc_heap_allocate_immortal(vm->heap, &type->shape);
        return true;
    }
    if (vm->statics_end + type->shape.bytes > vm->frames_start) return false;
    type->instance = (esc_object *)vm->statics_end;
    type->instance->header = type->shape.id;
    vm->statics_end += type->shape.bytes;
    ESC_PUSH(&vm->arena, vm->statics, type);
    return true;
}

static bool link_types(esc_vm *vm, const esc_ir *ir) {
    for (uint32_t id = 0; id < ir->value_count; id++) {
        const esc_ins *ins = ir->values[id];
        bool is_instance = ins->op == ESC_OP_INSTANCE;
        if ((is_instance || ins->op == ESC_OP_NEW) && !esc_program_link_type(vm, ins->type, is_instance)) return false;
    }
    return true;
}

/* True if code may already rely on one of them being final. */
static bool note_assigned_statics(const esc_function *function) {
    bool was_final = false;
    for (uint32_t id = 0; id < function->ir->value_count; id++) {
        const esc_ins *store = function->ir->values[id];
        if (store->op != ESC_OP_STORE || store->args[0]->op != ESC_OP_INSTANCE ||
            store->args[0]->type->initialiser == function)
            continue;
        esc_leaf *leaf = (esc_leaf *)store->leaf;
        was_final |= leaf->is_final;
        leaf->is_assigned = true;
        leaf->is_final = false;
    }
    return was_final;
}

static void link_adapter(esc_vm *vm, esc_function *adapter) {
    ESC_PUSH(&vm->arena, adapter->selector->targets, adapter);
    for (uint32_t id = 0; id < adapter->ir->value_count; id++)
        if (adapter->ir->values[id]->op == ESC_OP_CALL) adapter->adapted = adapter->ir->values[id]->callee;
    if (adapter->adapted) adapter->has_finally = adapter->adapted->has_finally;
}

static void find_collectors(esc_vm *vm) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = vm->functions.count; i-- > 0;) {
            esc_function *function = vm->functions.at[i];
            for (uint32_t id = 0; !function->may_collect && id < function->ir->value_count; id++)
                if (esc_ins_may_collect(function->ir->values[id])) changed = function->may_collect = true;
        }
    }
}

bool esc_program_link(esc_vm *vm, esc_functions functions) {
    for (uint32_t i = 0; i < functions.count; i++) {
        esc_simplify_unprofiled(functions.at[i]->ir);
        if (!link_types(vm, functions.at[i]->ir)) return false;
    }
    bool has_new_targets = false, has_new_stores = false;
    for (uint32_t i = 0; i < functions.count; i++) {
        esc_function *function = functions.at[i];
        if (!function->translation) continue;
        function->translation = NULL;
        esc_ir_verify(function->ir, "translation");
        ESC_PUSH(&vm->arena, vm->functions, function);
        if (function->selector) link_adapter(vm, function);
        has_new_targets |= function->selector != NULL;
        has_new_stores |= note_assigned_statics(function);
    }
    find_collectors(vm);
    vm->summaries_are_current = false;
    /* Compiled code knows what every target of a virtual call does, and which statics never change. */
    if (has_new_targets || has_new_stores) esc_tiers_discard_all(vm);
    for (uint32_t i = 0; has_new_targets && i < vm->functions.count; i++) vm->functions.at[i]->has_its_statics = false;
    return true;
}
