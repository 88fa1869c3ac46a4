/* vm/front/lua/flow.c: the blocks, loops and live slots of a function's bytecode.
 * A test and its JMP count as one instruction, and so do ITERC and its ITERL. */
#include "vm/front/lua/bytecode.h"

#define SLOT_USE(name, slots) slots,
static const uint8_t slot_use[] = {ESC_BYTECODES(SLOT_USE) 0};

typedef struct {
    int first, count;
} slot_range;

esc_local *esc_proto_local(const esc_proto *proto, int slot, int pc) {
    for (uint32_t i = 0; i < proto->locals.count && proto->locals.at[i].start <= pc; i++)
        if (proto->locals.at[i].slot == slot && pc < proto->locals.at[i].end) return &proto->locals.at[i];
    return NULL;
}

static void normalise_jumps(esc_arena *arena, esc_proto *proto) {
    esc_bytecode *code = proto->code;
    for (int pc = 1; pc <= proto->length; pc++) {
        esc_bytecode *bc = &code[pc];
        if (esc_opcode_is_test(bc->op) || bc->op == BC_ITERC) bc->target = code[pc + 1].target;
        if (bc->op == BC_ITERC) ESC_PUSH(arena, proto->each, (esc_each_loop){bc->target, pc});
        if (bc->op != BC_UCLO) continue;
        /* LuaJIT moves a return to the function's end to close upvalues first. It has to stay inside its loops. */
        const esc_bytecode *moved = &code[bc->target];
        if (bc->target == pc + 1)
            bc->op = BC_LOOP;
        else if (esc_opcode_returns(moved->op) && esc_opcode_returns(moved[-1].op) && moved->line == bc->line)
            *bc = *moved;
        else
            bc->op = BC_JMP;
    }
}

/* The jump comes first. */
static int successors(const esc_proto *proto, int pc, int next[2]) {
    const esc_bytecode *bc = &proto->code[pc];
    bool is_pair = esc_opcode_is_test(bc->op) || bc->op == BC_ITERC;
    next[0] = bc->target;
    next[1] = pc + (is_pair ? 2 : 1);
    if (is_pair || bc->op == BC_FORI || bc->op == BC_FORL) return 2;
    if (esc_opcode_returns(bc->op) || pc == proto->length) return bc->op == BC_JMP;
    if (bc->op != BC_JMP) next[0] = pc + 1;
    return 1;
}

static slot_range written_slots(const esc_bytecode *bc) {
    switch (bc->op) {
    case BC_KNIL: return (slot_range){bc->a, bc->d - bc->a + 1};
    case BC_CALL:
    case BC_CALLM:
    case BC_VARG:
    case BC_ITERC: return (slot_range){bc->a, bc->b - 1};
    case BC_FORI:
    case BC_FORL: return (slot_range){bc->a + 3, 1};
    default: return (slot_range){bc->a, (slot_use[bc->op] & ESC_WRITES_A) != 0};
    }
}

bool esc_bytecode_writes(const esc_bytecode *bc, int slot) {
    slot_range written = written_slots(bc);
    return slot >= written.first && slot < written.first + written.count;
}

static slot_range read_slots(const esc_proto *proto, const esc_bytecode *bc) {
    switch (bc->op) {
    case BC_CALL:
    case BC_CALLT: return (slot_range){bc->a + proto->call_gap, bc->c - 1};
    case BC_CALLM:
    case BC_CALLMT: return (slot_range){bc->a + proto->call_gap, bc->c};
    case BC_RETM: return (slot_range){bc->a, bc->d};
    case BC_RET:
    case BC_RET1: return (slot_range){bc->a, bc->d - 1};
    case BC_FORI:
    case BC_FORL: return (slot_range){bc->a, 3};
    case BC_ITERC: return (slot_range){bc->a - 3, 3};
    case BC_CAT: return (slot_range){bc->b, bc->c - bc->b + 1};
    case BC_TSETM: return (slot_range){bc->a - 1, 1};
    default: return (slot_range){0, 0};
    }
}

bool esc_bytecode_reads(const esc_proto *proto, const esc_bytecode *bc, int slot) {
    const int operands[] = {bc->a, bc->b, bc->c, bc->d};
    for (int i = 0; i < 4; i++)
        if (slot_use[bc->op] & 1 << i && operands[i] == slot) return true;
    slot_range read = read_slots(proto, bc);
    return slot >= read.first && slot < read.first + read.count;
}

/* `o:m()` first copies o to the slot of the first argument. A key past the 256th constant takes one instruction more.
 */
bool esc_bytecode_fetches_method(const esc_proto *proto, int pc) {
    const esc_bytecode *bc = &proto->code[pc];
    int copy_pc = pc - (bc->op == BC_TGETV && bc[-1].op == BC_KSTR ? 2 : 1), receiver = bc->a + proto->call_gap;
    const esc_bytecode *copy = &proto->code[copy_pc];
    return copy->op == BC_MOV && copy->a == receiver && copy->d == bc->b &&
           !esc_proto_local(proto, receiver, copy_pc + 1);
}

/* Whether the code from `start` to `end`, or a function inside it, may act in place on `variable` or on a field of it:
 * by setting a field, by calling a method, or by passing it alone, as to vm.advance. Types are not known yet, so this
 * errs towards yes. */
static bool may_change_in_place(const esc_proto *proto, esc_upvalue variable, int start, int end) {
    bool reaches[ESC_MAX_SLOTS] = {0};
    if (variable.from_slot) reaches[variable.index] = true;
    for (int pc = start; pc < end; pc++) {
        const esc_bytecode *bc = &proto->code[pc];
        bool gets = bc->op == BC_TGETV || bc->op == BC_TGETS, sets = bc->op == BC_TSETV || bc->op == BC_TSETS;
        if ((sets || (gets && esc_bytecode_fetches_method(proto, pc))) && reaches[bc->b]) return true;
        if ((bc->op == BC_CALL || bc->op == BC_CALLT) && bc->c == 2 && reaches[bc->a + proto->call_gap]) return true;

        const esc_proto *child = bc->op == BC_FNEW ? proto->objects[bc->d].proto : NULL;
        for (uint32_t i = 0; child && i < child->upvalues.count; i++)
            if (child->upvalues.at[i].from_slot == variable.from_slot &&
                child->upvalues.at[i].index == variable.index &&
                may_change_in_place(child, (esc_upvalue){.index = (int)i}, 1, child->length + 1))
                return true;
        if (slot_use[bc->op] & ESC_WRITES_A && !esc_proto_local(proto, bc->a, pc))
            reaches[bc->a] = gets               ? reaches[bc->b]
                             : bc->op == BC_MOV ? reaches[bc->d]
                                                : bc->op == BC_UGET && !variable.from_slot && bc->d == variable.index;
    }
    return false;
}

static void mark_shared_locals(esc_proto *proto, int pc) {
    const esc_bytecode *bc = &proto->code[pc];
    const esc_proto *child = proto->objects[bc->d].proto;
    for (uint32_t i = 0; i < child->upvalues.count; i++) {
        const esc_upvalue *upvalue = &child->upvalues.at[i];
        if (!upvalue->from_slot) continue;
        esc_local *local = esc_proto_local(proto, upvalue->index, pc);
        if (upvalue->is_immutable) {
            if (local && !local->is_captured)
                local->may_change_in_place =
                    may_change_in_place(proto, *upvalue, local->start, MIN(local->end, proto->length + 1));
            if (local) local->is_captured = true;
            continue;
        }
        if (!local) { /* `local function f` captures f just before its scope starts */
            local = esc_proto_local(proto, upvalue->index, pc + 1);
            if (!local) continue; /* its scope is empty, so nothing can call it */
            local->start = pc;
            local->captures_itself = true;
        }
        local->is_shared = true;
    }
}

static void classify_locals(esc_proto *proto) {
    for (int pc = 1; pc <= proto->length; pc++) {
        const esc_bytecode *bc = &proto->code[pc];
        if (bc->op == BC_FNEW) mark_shared_locals(proto, pc);
        slot_range written = written_slots(bc);
        if (bc->op == BC_ISTC || bc->op == BC_ISFC) written.count = 1;
        for (int slot = written.first; slot < written.first + written.count; slot++) {
            esc_local *local = esc_proto_local(proto, slot, pc);
            if (local) local->is_reassigned = true;
        }
    }
}

static void add_range(esc_bits live, slot_range range) {
    for (int i = 0; i < range.count; i++) esc_bits_add(live, (uint32_t)(range.first + i));
}

/* Cells and cursors are needed all through their scope, since a store or a way out of the loop uses them. */
static void seed_liveness(esc_proto *proto) {
    for (int pc = 1; pc <= proto->length; pc++) {
        const esc_bytecode *bc = &proto->code[pc];
        const int operands[] = {bc->a, bc->b, bc->c, bc->d};
        for (int i = 0; i < 4; i++)
            if (slot_use[bc->op] & 1 << i) esc_bits_add(proto->live[pc], (uint32_t)operands[i]);
        add_range(proto->live[pc], read_slots(proto, bc));
        const esc_proto *child = bc->op == BC_FNEW ? proto->objects[bc->d].proto : NULL;
        for (uint32_t i = 0; child && i < child->upvalues.count; i++) {
            const esc_upvalue *upvalue = &child->upvalues.at[i];
            const esc_local *local = upvalue->from_slot ? esc_proto_local(proto, upvalue->index, pc) : NULL;
            if (local && !local->is_shared) esc_bits_add(proto->live[pc], (uint32_t)local->slot);
        }
    }
    for (const esc_local *local = proto->locals.at; local && local < proto->locals.at + proto->locals.count; local++)
        for (int pc = local->start + local->captures_itself; local->is_shared && pc < local->end; pc++)
            esc_bits_add(proto->live[pc], (uint32_t)local->slot);
    for (uint32_t i = 0; i < proto->each.count; i++)
        for (int pc = proto->each.at[i].body; pc < proto->each.at[i].test; pc++)
            add_range(proto->live[pc], read_slots(proto, &proto->code[proto->each.at[i].test]));
}

static void find_live_slots(esc_arena *arena, esc_proto *proto) {
    proto->live = ESC_NEW(arena, esc_bits, proto->length + 2);
    for (int pc = 0; pc <= proto->length + 1; pc++) proto->live[pc] = esc_bits_new(arena, ESC_MAX_SLOTS);
    seed_liveness(proto);
    esc_bits later = esc_bits_new(arena, ESC_MAX_SLOTS);
    for (bool changed = true; changed;) {
        changed = false;
        for (int pc = proto->length, next[2]; pc >= 1; pc--) {
            const esc_bytecode *bc = &proto->code[pc];
            for (int i = successors(proto, pc, next) - 1; i >= 0; i--) {
                slot_range written = written_slots(bc);
                if (i == 0 && (bc->op == BC_ISTC || bc->op == BC_ISFC)) written.count = 1;
                esc_bits_assign(later, proto->live[next[i]]);
                for (int k = 0; k < written.count; k++) esc_bits_remove(later, (uint32_t)(written.first + k));
                changed |= esc_bits_merge(proto->live[pc], later);
            }
        }
    }
}

/* An `and` or `or` tests its operand where the result belongs, or copies it there, and jumps to its own end. */
static void find_chosen_slots(esc_arena *arena, esc_proto *proto) {
    proto->chosen_slot = ESC_NEW(arena, int, proto->length + 2);
    for (int pc = 0; pc <= proto->length + 1; pc++) proto->chosen_slot[pc] = -1;
    for (int pc = 1; pc <= proto->length; pc++) {
        const esc_bytecode *bc = &proto->code[pc];
        if (!esc_opcode_is_test(bc->op) || bc->op < BC_ISTC) continue;
        int slot = bc->op == BC_ISTC || bc->op == BC_ISFC ? bc->a : bc->d;
        if (esc_bits_has(proto->live[bc->target], (uint32_t)slot) && !esc_proto_local(proto, slot, bc->target))
            proto->chosen_slot[bc->target] = slot;
    }
}

static void order_leaders(esc_arena *arena, esc_proto *proto) {
    int size = proto->length + 2, depth = 0, done = 0, next[2];
    int *stack = ESC_NEW(arena, int, size), *postorder = ESC_NEW(arena, int, size), *visits = ESC_NEW(arena, int, size);
    bool *is_open = ESC_NEW(arena, bool, size), *is_leader = ESC_NEW(arena, bool, size);
    stack[depth++] = 1;
    is_leader[1] = is_open[1] = true;
    while (depth) {
        int pc = stack[depth - 1], count = successors(proto, pc, next);
        if (visits[pc] == count) {
            is_open[pc] = false;
            visits[pc]++;
            postorder[done++] = stack[--depth];
            continue;
        }
        /* What is visited last comes first. A generic for's body precedes its exit, which vm.using reaches from there.
         */
        int which = visits[pc]++, to = next[proto->code[pc].op == BC_ITERC ? 1 - which : which];
        is_leader[to] |= count == 2 || proto->code[pc].op == BC_JMP;
        proto->is_loop_header[to] |= is_open[to];
        if (is_open[to] || visits[to]) continue;
        is_open[to] = true;
        stack[depth++] = to;
    }
    while (done--)
        if (is_leader[postorder[done]])
            proto->rank[postorder[done]] = 1 + (int)ESC_PUSH(arena, proto->leaders, postorder[done]);
}

void esc_proto_analyse(esc_arena *arena, esc_proto *proto) {
    if (proto->rank) return;
    proto->rank = ESC_NEW(arena, int, proto->length + 2);
    proto->is_loop_header = ESC_NEW(arena, bool, proto->length + 2);
    normalise_jumps(arena, proto);
    classify_locals(proto);
    find_live_slots(arena, proto);
    find_chosen_slots(arena, proto);
    order_leaders(arena, proto);
}

bool esc_bytecode_fetches_callee(const esc_proto *proto, int pc) {
    int slot = proto->code[pc].a;
    if (esc_proto_local(proto, slot, pc + 1)) return false;
    for (const esc_bytecode *bc = proto->code + pc + 1; bc <= proto->code + proto->length; bc++)
        if (esc_bytecode_reads(proto, bc, slot) || esc_bytecode_writes(bc, slot))
            return bc->op >= BC_CALLM && bc->op <= BC_CALLT && bc->a == slot;
    return false;
}
