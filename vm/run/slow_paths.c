/* vm/run/slow_paths.c: the slow paths of running code: allocation, collection and traps. */
#include "vm/run/runtime.h"

#include <inttypes.h>
#include <string.h>

enum { SHOWN_LINES = 24, MAX_STRESSED_FRAMES = 12000 };

typedef struct {
    esc_error *err;
    esc_place last;
    uint64_t repeats, lines;
} backtrace;

static void end_repeats(backtrace *trace) {
    if (trace->repeats && trace->lines <= SHOWN_LINES)
        esc_error_append(trace->err, " (%" PRIu64 " times)", trace->repeats + 1);
    trace->repeats = 0;
}

static void add_lines(backtrace *trace, const esc_pos *pos) {
    for (; pos; pos = pos->caller) {
        if (pos->line == 0) continue;
        esc_place place = esc_pos_place(pos);
        if (place.line == trace->last.line && place.function == trace->last.function) {
            trace->repeats++;
            continue;
        }
        end_repeats(trace);
        trace->last = place;
        if (++trace->lines <= SHOWN_LINES)
            esc_error_append(trace->err, "\n  at %s:%d in %s", place.file, place.line, place.function);
    }
}

static _Noreturn void unwind(esc_vm *vm, char *top, const esc_pos *pos) {
    backtrace trace = {vm->err};
    add_lines(&trace, pos);
    for (; top > vm->frames_start; top -= esc_frame_below(top)->frame_bytes)
        add_lines(&trace, esc_frame_below(top)->pos);
    end_repeats(&trace);
    if (trace.lines > SHOWN_LINES) esc_error_append(vm->err, "\n  ... and %" PRIu64 " more", trace.lines - SHOWN_LINES);
    longjmp(vm->on_trap, 1);
}

void esc_runtime_overflow(esc_vm *vm, char *top) {
    esc_fail(vm->err, ESC_E_TRAP, "stack overflow: the recursion is too deep, or has no end");
    if (vm->has_small_c_stack) esc_error_append(vm->err, "; the C stack is small, so try `ulimit -s 8192`");
    unwind(vm, top, NULL);
}

void esc_runtime_trap(esc_vm *vm, char *top, const esc_ins *ins, esc_word a, esc_word b) {
    const esc_word numbers[] = {a, b};
    uint32_t first = ins->op == ESC_OP_TRAP ? 0 : 1, used = 0;
    *vm->err->message = '\0';
    for (const char *c = ins->message; *c && c < ins->message + 1000; c++) {
        bool is_number = *c == '%' && (c[1] == 'd' || c[1] == 'c') && first + used < ins->arg_count;
        if (!is_number) {
            esc_error_append(vm->err, "%c", *c);
            c += *c == '%' && c[1] == '%';
            continue;
        }
        esc_word number = numbers[used];
        if (*++c == 'c')
            esc_error_append(vm->err, "%s", number.i ? vm->classes[number.i]->name : "nil");
        else if (ins->args[first + used]->type->kind == ESC_T_FLOAT)
            esc_error_append(vm->err, "%.14g", number.f);
        else
            esc_error_append(vm->err, "%" PRId64, number.i);
        used++;
    }
    unwind(vm, top, ins->pos);
}

/* Every allocation walks every frame under stress, so endless recursion has to be stopped sooner. */
static void limit_stressed_depth(esc_vm *vm, char *top) {
    uint32_t depth = 0;
    for (char *frame = top; frame > vm->frames_start; frame -= esc_frame_below(frame)->frame_bytes)
        if (esc_frame_below(frame)->pos && esc_frame_below(frame)->pos->line && ++depth > MAX_STRESSED_FRAMES)
            esc_runtime_overflow(vm, top);
}

esc_object *esc_runtime_allocate(esc_vm *vm, char *top, esc_site *site, uint64_t length) {
    if (vm->options.heap.stress) limit_stressed_depth(vm, top);
    vm->top = top;
    esc_object *object;
    const esc_shape *shape = &site->type->shape;
    if (esc_heap_allocate(vm->heap, shape, (uint32_t)length, &object, vm->err) != ESC_OK) unwind(vm, top, NULL);
    if (site->is_shared && vm->options.traces_callers) site = esc_site_share(vm, site, top);
    esc_site_count(site, esc_shape_bytes(shape, length));
    return object;
}

typedef struct {
    const esc_mutator *mutator;
    ptrdiff_t distance;
} slot_copier;

static void copy_slot(void *context, char *slot) {
    slot_copier *copier = context;
    esc_mutator_store(copier->mutator, slot + copier->distance, esc_mutator_load(copier->mutator, slot));
}

uint32_t esc_runtime_length(const esc_vm *vm, esc_object *object) {
    return vm->classes[esc_object_shape_id(object)]->shape.element_bytes
               ? *esc_array_length(&vm->mutator->layout, object)
               : 0;
}

void esc_runtime_copy(esc_vm *vm, esc_object *to, esc_object *from) {
    const esc_shape *shape = &vm->classes[esc_object_shape_id(from)]->shape;
    memcpy(to + 1, from + 1, esc_shape_bytes(shape, esc_runtime_length(vm, from)) - sizeof *from);
    /* Once more, for the barrier. */
    esc_frames_each_slot(vm, from, copy_slot, &(slot_copier){vm->mutator, (char *)to - (char *)from});
}

esc_object *esc_runtime_clone(esc_vm *vm, char *top, esc_site *site, esc_object *source) {
    if (!esc_frames_hold(vm, source)) return source;
    esc_object *copy = esc_runtime_allocate(vm, top, site, esc_runtime_length(vm, source));
    esc_runtime_copy(vm, copy, source);
    return copy;
}

void esc_runtime_collect(esc_vm *vm, char *top, esc_gc_kind kind) {
    vm->top = top;
    if (esc_heap_collect(vm->heap, kind, vm->err) != ESC_OK) unwind(vm, top, NULL);
}
