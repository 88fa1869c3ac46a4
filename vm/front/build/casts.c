/* vm/front/build/casts.c: which classes a cast to an interface can meet.
 *
 * Interfaces are structural, so the only way to learn whether a class passes a cast is to compile its adapters. To try
 * every class at every cast would take time and memory that grow with the square of the program. So each conversion
 * is noted as an edge from one static type to another, and a class is tried only where some path of edges leads it.
 *
 *     (Enumerable<Order>)list            List(Order) -> Enumerable(Order)
 *     orders is Counted                  Enumerable(Order) -> Counted, for the classes that pass */
#include "vm/front/build/classes.h"

typedef struct esc_conversion {
    esc_type *from, *to;
    bool is_checked;
    uint32_t followed; /* how many of the classes that `from` holds have taken it */
} esc_conversion;

typedef struct esc_holder {
    ESC_LIST(esc_conversion *) conversions; /* from this type */
    esc_types classes;                      /* those that a value of this static type may have */
    esc_types held_by;                      /* of a class: the types that list it */
} esc_holder;

static esc_holder *holder_of(esc_program *program, esc_type *type) {
    if (!type->holder) type->holder = ESC_NEW(&program->arena, esc_holder, 1);
    return type->holder;
}

void esc_note_conversion(esc_program *program, esc_type *from, esc_type *to, bool is_checked) {
    esc_holder *holder = holder_of(program, from);
    holder_of(program, to);
    for (uint32_t i = 0; i < holder->conversions.count; i++)
        if (holder->conversions.at[i]->to == to && holder->conversions.at[i]->is_checked == is_checked) return;
    esc_conversion *conversion = ESC_NEW(&program->arena, esc_conversion, 1);
    *conversion = (esc_conversion){from, to, is_checked};
    ESC_PUSH(&program->arena, holder->conversions, conversion);
    ESC_PUSH(&program->arena, program->front->conversions, conversion);
}

static void hold(esc_program *program, esc_type *type, esc_type *class) {
    esc_types *held_by = &holder_of(program, class)->held_by;
    for (uint32_t i = 0; i < held_by->count; i++)
        if (held_by->at[i] == type) return;
    ESC_PUSH(&program->arena, *held_by, type);
    ESC_PUSH(&program->arena, holder_of(program, type)->classes, class);
}

void esc_note_dynamic(esc_program *program, esc_type *class) {
    class->is_dynamic = true;
    for (esc_type *above = class; above; above = above->base) hold(program, above, class);
}

void esc_follow_conversions(esc_program *program, esc_trial *passes, void *context) {
    esc_front *front = program->front;
    /* Only the trials of the last round count, so each round makes them all again. */
    for (uint32_t i = 0; i < front->conversions.count; i++)
        if (front->conversions.at[i]->is_checked) front->conversions.at[i]->followed = 0;
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (uint32_t i = 0; i < front->conversions.count; i++) {
            esc_conversion *conversion = front->conversions.at[i];
            const esc_types *classes = &conversion->from->holder->classes;
            for (; conversion->followed < classes->count; conversion->followed++) {
                esc_type *class = classes->at[conversion->followed];
                if (!conversion->is_checked || passes(context, class, conversion->to))
                    hold(program, conversion->to, class);
                has_moved = true;
            }
        }
    }
}
