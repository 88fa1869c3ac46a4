#include "vm/ir/program.h"

const char esc_too_many_classes[] = "the program has too many object types or statics (the limits are 4,095 types, "
                                    "closures included, and 16 MiB of statics): make fewer";

bool esc_program_add_class(esc_program *program, esc_type *class) {
    if (!esc_type_number(program, class)) return false;
    if (!class->state.is_registered) esc_heap_add_shape(program->heap, &class->shape);
    class->state.is_registered = true;
    return true;
}

esc_object *esc_program_shared_instance(esc_program *program, esc_type *class) {
    if (!class->state.instance) class->state.instance = esc_heap_allocate_immortal(program->heap, &class->shape, 0);
    return class->state.instance;
}

uint32_t esc_program_length_of(const esc_program *program, esc_object *object) {
    return program->classes[esc_object_shape_id(object)]->shape.element_bytes
               ? *esc_array_length(&program->mutator->layout, object)
               : 0;
}

void esc_program_release(esc_program *program) {
    for (uint32_t i = 0; i < program->optimised.count; i++) esc_ir_free(program->optimised.at[i]);
    esc_arena_release(&program->arena);
}
