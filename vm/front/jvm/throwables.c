/* vm/front/jvm/throwables.c: stack traces, which take as many bytes as HotSpot's, and exceptions that nothing catches.
 */
#include "vm/front/jvm/host.h"

#include "vm/run/slow_paths.h"

#include <string.h>

/* HotSpot keeps a trace in linked chunks of 32 frames. A chunk is an array of objects, four of which are arrays with
 * something for each frame. We keep a frame's position where it has a method's name. */
enum { CHUNK_FRAMES = 32, MAX_FRAMES = 1024, POSITIONS = 3, NEXT = 4, CHUNK_SLOTS = 6, ONE_MORE_SLOT_SINCE = 19 };
enum { MAX_SHOWN_FRAMES = 24, MAX_SHOWN_CAUSES = 8, MAX_SHOWN_CHARACTERS = 500 };

static esc_object *slot(const esc_jvm *vm, esc_object *array, int64_t index) {
    return jvm_read(vm, jvm_element(vm, array, index), 'L').ref;
}

static esc_object *new_chunk(jvm_call *c) {
    static const char *const parts[] = {"[S", "[I", "[Ljava/lang/Object;", [POSITIONS] = "[J"};
    esc_jvm *vm = c->vm;
    esc_object **chunk = jvm_hold(c, jvm_new(c, vm->objects, CHUNK_SLOTS + (vm->path.release >= ONE_MORE_SLOT_SINCE)));
    for (size_t i = 0; i < ESC_COUNT(parts); i++) {
        esc_object *part = jvm_new(c, i == 2 ? vm->objects : jvm_require(vm, parts[i]), CHUNK_FRAMES);
        jvm_write(vm, jvm_element(vm, *chunk, (int64_t)i), 'L', jvm_ref(part));
    }
    c->held--;
    return *chunk;
}

static bool is_making(const esc_pos *pos, const jvm_class *exception) {
    const jvm_method *method = jvm_method_of(pos->function);
    return jvm_matches("fillInStackTrace <init>", method->member->name) && jvm_is_subtype(exception, method->owner);
}

static esc_word fill_in(jvm_call *c) {
    esc_jvm *vm = c->vm;
    esc_object **last = jvm_hold(c, new_chunk(c));
    jvm_set(vm, c->args[0].ref, "backtrace", jvm_ref(*last));
    jvm_stack walk = {c->top};
    const esc_pos *pos = jvm_next_frame(vm, &walk);
    while (pos && is_making(pos, jvm_class_of(vm, c->args[0].ref))) pos = jvm_next_frame(vm, &walk);
    int64_t depth = 0;
    for (; pos && depth < MAX_FRAMES; pos = jvm_next_frame(vm, &walk), depth++) {
        if (depth && depth % CHUNK_FRAMES == 0) {
            esc_object *next = new_chunk(c);
            jvm_write(vm, jvm_element(vm, *last, NEXT), 'L', jvm_ref(next));
            *last = next;
        }
        jvm_write(vm, jvm_element(vm, slot(vm, *last, POSITIONS), depth % CHUNK_FRAMES), 'J', jvm_int((intptr_t)pos));
    }
    jvm_set(vm, c->args[0].ref, "depth", jvm_int(depth));
    return c->args[0];
}

static const esc_pos *frame_at(const esc_jvm *vm, esc_object *chunk, int64_t depth) {
    for (; depth >= CHUNK_FRAMES; depth -= CHUNK_FRAMES) chunk = slot(vm, chunk, NEXT);
    return (const esc_pos *)jvm_read(vm, jvm_element(vm, slot(vm, chunk, POSITIONS), depth), 'J').ref;
}

static void set_text(esc_jvm *vm, esc_object *object, const char *field, const char *text) {
    if (text) jvm_set(vm, object, field, jvm_ref(jvm_literal_now(vm, text)));
}

/* JDK 17 passes the exception, and later ones its trace. */
static esc_word describe_frames(jvm_call *c) {
    esc_jvm *vm = c->vm;
    esc_object *trace = c->method->params.count == 2 ? jvm_get(vm, c->args[1].ref, "backtrace").ref : c->args[1].ref;
    for (uint32_t i = 0; i < jvm_length(vm, c->args[0].ref); i++) {
        const esc_pos *pos = frame_at(vm, trace, i);
        const jvm_method *method = jvm_method_of(pos->function);
        esc_object *element = slot(vm, c->args[0].ref, i);
        set_text(vm, element, "declaringClass", method->owner->title);
        set_text(vm, element, "methodName", method->member->name);
        set_text(vm, element, "fileName", method->owner->file->source);
        set_text(vm, element, "moduleName", method->owner->module);
        jvm_set(vm, element, "lineNumber", jvm_int(pos->line ? pos->line : -2)); /* which says that it is native */
    }
    return jvm_int(0);
}

/* Modified UTF-8 differs from the real thing in its zero, and in writing each half of a surrogate pair by itself. */
static void append_message(const char *text, esc_error *err) {
    const uint8_t *at = (const uint8_t *)text;
    for (uint32_t shown = 0; *at && shown < MAX_SHOWN_CHARACTERS; shown++) {
        int bytes = 1 + (*at >= 0xC0) + (*at >= 0xE0);
        bool is_half = at[0] == 0xED && at[1] >= 0xA0;
        if (is_half && at[1] < 0xB0 && at[3] == 0xED && at[4] >= 0xB0) {
            int code = 0x10000 + ((at[1] & 0xF) << 16 | (at[2] & 0x3F) << 10 | (at[4] & 0xF) << 6 | (at[5] & 0x3F));
            esc_error_append(err, "%c%c%c%c", 0xF0 | code >> 18, 0x80 | (code >> 12 & 0x3F), 0x80 | (code >> 6 & 0x3F),
                             0x80 | (code & 0x3F));
            at += bytes;
        } else if (is_half || *at == 0xC0) {
            esc_error_append(err, "?");
        } else {
            esc_error_append(err, "%.*s", bytes, at);
        }
        at += bytes;
    }
}

static void describe(esc_jvm *vm, esc_object *exception, esc_error *err) {
    esc_object *message = jvm_get(vm, exception, "detailMessage").ref;
    const jvm_class *throwable = jvm_require(vm, "java/lang/Throwable");
    esc_error_append(err, "%s%s", jvm_class_of(vm, exception)->title, message ? ": " : "");
    if (message) append_message(jvm_text(vm, message), err);
    esc_object *trace = jvm_get_field(vm, exception, jvm_require_field(vm, throwable, "backtrace")).ref;
    int64_t depth = jvm_get_field(vm, exception, jvm_require_field(vm, throwable, "depth")).i;
    for (int64_t i = 0; i < MIN(depth, MAX_SHOWN_FRAMES); i++) {
        esc_place place = esc_pos_place(frame_at(vm, trace, i));
        esc_error_append(err, "\n  at %s:%d in %s", place.file, place.line, place.function);
    }
    if (depth > MAX_SHOWN_FRAMES) esc_error_append(err, "\n  ... and %d more", (int)depth - MAX_SHOWN_FRAMES);
}

esc_word jvm_report_uncaught(jvm_call *c) {
    esc_jvm *vm = c->vm;
    esc_error *err = vm->runtime->thread.err;
    const jvm_field *cause = jvm_require_field(vm, jvm_require(vm, "java/lang/Throwable"), "cause");
    *err->message = '\0';
    esc_object *exception = c->args[0].ref, *previous = NULL;
    for (int shown = 0; exception && exception != previous && shown < MAX_SHOWN_CAUSES; shown++) {
        if (shown) esc_error_append(err, "\ncaused by ");
        describe(vm, exception, err);
        previous = exception;
        exception = jvm_get_field(vm, exception, cause).ref;
    }
    esc_runtime_unwind(vm->runtime, vm->runtime->thread.frames_start, NULL);
}

/* HotSpot words a message from the bytecode, unless the exception was made by `new`. */
static esc_word null_message(jvm_call *c) {
    if (c->vm->has_thrown_null) jvm_unsupported(c->vm, "the message of a NullPointerException");
    return jvm_ref(NULL);
}

const jvm_body jvm_throwables[] = {
    {"java/lang/Throwable", "fillInStackTrace", fill_in, JVM_ONLY_NATIVE},
    {"java/lang/StackTraceElement", "initStackTraceElements", describe_frames},
    {"java/lang/NullPointerException", "getExtendedNPEMessage", null_message},
    {0},
};
