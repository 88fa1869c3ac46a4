/* vm/front/jvm/threads.c: Java's threads, as the scheduler's. One runs until it parks, sleeps, waits or yields.
 *
 * So no other can run while it holds a monitor, and entering one takes no code. A thread that would wait while it may
 * hold one, other than the one that it waits on, is unsupported. A wait with a time limit ends when the clock has got
 * there: that moves on with each operation, and jumps ahead when every thread waits. */
#include "vm/front/jvm/host.h"

enum { NORMAL_PRIORITY = 5, ALIVE_AND_RUNNABLE = 5, TERMINATED = 2, FIRST_FREE_ID = 2 };
enum { NS_A_MS = 1000000, NS_AN_OPERATION = 1000 };
#define NO_DEADLINE INT64_MAX

struct jvm_thread {
    uint32_t roots; /* its Thread, and then the object that it waits on */
    uint64_t queue;
    int64_t deadline_ns;
    bool is_alive, has_permit;
};

static uint64_t ask(esc_jvm *vm, char *top, esc_thread_request request, esc_function *callee, esc_word operand) {
    return esc_scheduler_serve(vm->runtime, top, &(esc_ins){ESC_OP_THREAD, .request = request, .callee = callee},
                               operand);
}

static char *current_root(const esc_jvm *vm) { return jvm_base(vm) + vm->thread_root; }
static char *own_root(const esc_jvm *vm, const jvm_thread *thread) { return jvm_base(vm) + thread->roots; }
static char *awaited_root(const esc_jvm *vm, const jvm_thread *thread) {
    return own_root(vm, thread) + vm->roots->shape.element_bytes;
}

static void make_current(esc_jvm *vm, const jvm_thread *thread) {
    jvm_write(vm, current_root(vm), 'L', jvm_read(vm, own_root(vm, thread), 'L'));
}

/* A subclass may have fields with the names of Thread's. */
static const jvm_field *thread_field(esc_jvm *vm, const char *name) {
    return jvm_require_field(vm, jvm_require(vm, "java/lang/Thread"), name);
}

/* HotSpot too keeps its own record of a thread in this field, for as long as that is alive. */
static jvm_thread *record_of(esc_jvm *vm, esc_object *object) {
    return object ? (jvm_thread *)jvm_get_field(vm, object, thread_field(vm, "eetop")).ref : NULL;
}

static void set_state(esc_jvm *vm, esc_object *object, jvm_thread *thread) {
    jvm_set_field(vm, object, thread_field(vm, "eetop"), jvm_int((intptr_t)thread));
    const jvm_field *holder = jvm_find_field(jvm_require(vm, "java/lang/Thread"), "holder", NULL);
    esc_word status = jvm_int(thread ? ALIVE_AND_RUNNABLE : TERMINATED);
    if (holder)
        jvm_set(vm, jvm_get_field(vm, object, holder).ref, "threadStatus", status);
    else
        jvm_set_field(vm, object, thread_field(vm, "threadStatus"), status);
}

static void add_thread(esc_jvm *vm, esc_object *object) {
    uint32_t i = 0;
    while (i < vm->threads.count && vm->threads.at[i]->is_alive) i++;
    if (i == vm->threads.count) {
        jvm_thread made = {jvm_add_roots(vm, 2), ask(vm, NULL, ESC_THREAD_NEW_QUEUE, NULL, jvm_int(0))};
        ESC_PUSH(vm->arena, vm->threads, esc_arena_copy(vm->arena, &made, sizeof made));
    }
    jvm_thread *thread = vm->threads.at[i];
    *thread = (jvm_thread){thread->roots, thread->queue, NO_DEADLINE, .is_alive = true};
    jvm_write(vm, own_root(vm, thread), 'L', jvm_ref(object));
    set_state(vm, object, thread);
}

/* No constructor can make the first thread, as each asks for the current one. */
esc_word jvm_make_main_thread(jvm_call *c) {
    esc_jvm *vm = c->vm;
    jvm_class *class = jvm_require(vm, "java/lang/Thread");
    esc_object **group = jvm_hold(c, jvm_construct(c, "java/lang/ThreadGroup"));
    esc_object **thread = jvm_hold(c, jvm_new(c, class, 0)), **state = thread;
    esc_word lock = jvm_ref(jvm_new(c, vm->object, 0));
    jvm_set_if_there(vm, *thread, "interruptLock", lock);
    jvm_set_if_there(vm, *thread, "blockerLock", lock);
    jvm_set(vm, *thread, "name", jvm_ref(jvm_literal_now(vm, "main")));
    jvm_set(vm, *thread, "tid", jvm_int(1));
    const jvm_field *holder = jvm_find_field(class, "holder", NULL);
    if (holder) {
        state = jvm_hold(c, jvm_new(c, jvm_load_type(vm, holder->member->descriptor), 0));
        jvm_set_field(vm, *thread, holder, jvm_ref(*state));
    } else {
        jvm_set_field(vm, NULL, thread_field(vm, "threadSeqNumber"), jvm_int(FIRST_FREE_ID - 1));
    }
    jvm_set(vm, *state, "group", jvm_ref(*group));
    jvm_set(vm, *state, "priority", jvm_int(NORMAL_PRIORITY));
    add_thread(vm, *thread);
    make_current(vm, vm->threads.at[0]);
    return jvm_ref(*thread);
}

static jvm_thread *current(jvm_call *c) {
    if (!c->vm->threads.count) jvm_make_main_thread(c);
    return record_of(c->vm, jvm_read(c->vm, current_root(c->vm), 'L').ref);
}

static esc_word next_id_address(jvm_call *c) {
    c->vm->next_thread_id = FIRST_FREE_ID;
    return jvm_int((intptr_t)&c->vm->next_thread_id);
}

/* ---- Waiting and waking ---- */

static void wake(esc_jvm *vm, jvm_thread *thread) {
    thread->deadline_ns = NO_DEADLINE;
    ask(vm, NULL, ESC_THREAD_WAKE, NULL, (esc_word){.u = thread->queue});
}

/* With nothing else to run, the clock jumps to the first deadline. Gives the thread that had it. */
static jvm_thread *wake_earliest(esc_jvm *vm) {
    jvm_thread *earliest = vm->threads.at[0];
    for (uint32_t i = 1; i < vm->threads.count; i++)
        if (vm->threads.at[i]->deadline_ns < earliest->deadline_ns) earliest = vm->threads.at[i];
    if (vm->runtime->scheduler.ready.first || earliest->deadline_ns == NO_DEADLINE) return NULL;
    vm->clock_ns = MAX(vm->clock_ns, earliest->deadline_ns);
    wake(vm, earliest);
    return earliest;
}

void jvm_pass_time(esc_jvm *vm) {
    vm->clock_ns += NS_AN_OPERATION;
    for (uint32_t i = 0; i < vm->threads.count; i++)
        if (vm->threads.at[i]->deadline_ns <= vm->clock_ns) wake(vm, vm->threads.at[i]);
}

static uint32_t frames_with_monitors(const jvm_call *c) {
    uint32_t count = 0;
    jvm_stack walk = {c->top};
    for (const esc_pos *pos; (pos = jvm_next_frame(c->vm, &walk));)
        count += jvm_method_of(pos->function)->enters_monitor ||
                 jvm_method_of(pos->function)->member->flags & JVM_SYNCHRONIZED;
    return count;
}

/* It may end early, as Java allows for all but sleeping. */
static void block(jvm_call *c, jvm_thread *self, int64_t deadline_ns, uint32_t released_monitors) {
    esc_jvm *vm = c->vm;
    self->deadline_ns = deadline_ns;
    if (wake_earliest(vm) == self) return;
    if (vm->initialising || frames_with_monitors(c) > released_monitors)
        jvm_unsupported(vm, "waiting for a thread in a synchronized method or a class's initialiser");
    make_current(vm, vm->threads.at[0]); /* which resumes outside Java between operations */
    ask(vm, c->top, ESC_THREAD_WAIT, NULL, (esc_word){.u = self->queue});
    make_current(vm, self);
    vm->top = c->top;
}

static int64_t deadline_in(const esc_jvm *vm, int64_t amount, int64_t unit_ns) {
    return amount < (NO_DEADLINE - vm->clock_ns) / unit_ns ? vm->clock_ns + amount * unit_ns : NO_DEADLINE;
}

static bool is_interrupted(esc_jvm *vm, const jvm_thread *thread) {
    return jvm_get_field(vm, jvm_read(vm, own_root(vm, thread), 'L').ref, thread_field(vm, "interrupted")).i;
}

static esc_word throw_if_interrupted(jvm_call *c, const jvm_thread *self, const char *message) {
    if (!is_interrupted(c->vm, self)) return jvm_int(0);
    jvm_set_field(c->vm, jvm_read(c->vm, own_root(c->vm, self), 'L').ref, thread_field(c->vm, "interrupted"),
                  jvm_int(false));
    return jvm_throw(c, "java/lang/InterruptedException", "%s", message);
}

static esc_word park(jvm_call *c) {
    jvm_thread *self = current(c);
    bool is_absolute = c->args[1].i;
    int64_t time = c->args[2].i, deadline = is_absolute
                                                ? deadline_in(c->vm, MAX(time - c->vm->clock_ns / NS_A_MS, 0), NS_A_MS)
                                            : time ? deadline_in(c->vm, time, 1)
                                                   : NO_DEADLINE;
    if (!self->has_permit && !is_interrupted(c->vm, self)) block(c, self, deadline, 0);
    self->has_permit = false;
    return jvm_int(0);
}

/* Interrupting a thread unparks it too. */
static esc_word unpark(jvm_call *c) {
    jvm_thread *thread = record_of(c->vm, c->args[c->method->params.count - 1].ref);
    if (thread) thread->has_permit = true, wake(c->vm, thread);
    return jvm_int(0);
}

static esc_word sleep_for(jvm_call *c) {
    jvm_thread *self = current(c);
    int64_t deadline = deadline_in(c->vm, c->args[0].i, c->method->body->datum);
    while (c->vm->clock_ns < deadline && !is_interrupted(c->vm, self)) block(c, self, deadline, 0);
    return throw_if_interrupted(c, self, "sleep interrupted");
}

static esc_word yield(jvm_call *c) {
    if (c->vm->threads.count > 1 && !c->vm->initialising && !frames_with_monitors(c)) {
        jvm_pass_time(c->vm);
        block(c, current(c), c->vm->clock_ns, 0);
    }
    return jvm_int(0);
}

static esc_word wait_for_notice(jvm_call *c) {
    jvm_thread *self = current(c);
    if (c->args[1].i < 0) return jvm_throw(c, "java/lang/IllegalArgumentException", "timeout value is negative");
    jvm_write(c->vm, awaited_root(c->vm, self), 'L', c->args[0]);
    if (!is_interrupted(c->vm, self))
        block(c, self, c->args[1].i ? deadline_in(c->vm, c->args[1].i, NS_A_MS) : NO_DEADLINE, 1);
    jvm_write(c->vm, awaited_root(c->vm, self), 'L', jvm_ref(NULL));
    return throw_if_interrupted(c, self, "");
}

static esc_word notify(jvm_call *c) {
    for (uint32_t i = 0; i < c->vm->threads.count; i++)
        if (jvm_read(c->vm, awaited_root(c->vm, c->vm->threads.at[i]), 'L').ref == c->args[0].ref)
            wake(c->vm, c->vm->threads.at[i]);
    return jvm_int(0);
}

/* ---- A thread's life ---- */

static esc_word live(jvm_call *c) {
    esc_jvm *vm = c->vm;
    jvm_thread *self = record_of(vm, c->args[0].ref);
    make_current(vm, self);
    jvm_invoke(c, jvm_resolve_method(vm, jvm_class_of(vm, c->args[0].ref), "run", "()V"), c->args);
    jvm_invoke(c, jvm_require_method(vm, "java/lang/Thread", "exit", "()V"), c->args);
    set_state(vm, c->args[0].ref, NULL);
    self->is_alive = false;
    jvm_write(vm, own_root(vm, self), 'L', jvm_ref(NULL));
    notify(c);
    wake_earliest(vm);
    make_current(vm, vm->threads.at[0]);
    return jvm_int(0);
}

static esc_word start(jvm_call *c) {
    static const jvm_body life = {"java/lang/Thread", "(thread)", live, .descriptor = "(Ljava/lang/Thread;)V"};
    current(c);
    add_thread(c->vm, c->args[0].ref);
    ask(c->vm, c->top, ESC_THREAD_SPAWN, &jvm_variant(c->vm, jvm_helper(c->vm, &life), false)->function, c->args[0]);
    return jvm_int(0);
}

const jvm_body jvm_threads[] = {
    {"java/lang/Thread", "start0", start},
    {"java/lang/ThreadBuilders", "newVirtualThread"},
    {"java/lang/Thread", "getNextThreadIdOffset", next_id_address, JVM_IS_LEAF},
    {"java/lang/Thread", "sleep", sleep_for, JVM_THROWS | JVM_ONLY_NATIVE, .datum = NS_A_MS},
    {"java/lang/Thread", "sleep0 sleepNanos0", sleep_for, JVM_THROWS, .datum = 1},
    {"java/lang/Thread", "yield yield0", yield, JVM_ONLY_NATIVE},
    {"java/lang/Thread", "onSpinWait", yield},
    {"java/lang/Thread jdk/internal/misc/Unsafe", "interrupt0 unpark", unpark},
    {"jdk/internal/misc/Unsafe", "park", park},
    {"java/lang/Object", "wait wait0", wait_for_notice, JVM_THROWS | JVM_ONLY_NATIVE},
    {"java/lang/Object", "notify notifyAll", notify, JVM_IS_LEAF},
    {0},
};
