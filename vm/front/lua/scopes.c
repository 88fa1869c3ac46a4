#include "vm/front/lua/scopes.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    esc_arena *arena;
    ESC_LIST(esc_proto *) protos; /* outer before inner */
} analysis;

#define EACH_LOCAL(local, proto)                                                                                       \
    for (esc_local *local = (proto)->locals.at; local && local < (proto)->locals.at + (proto)->locals.count; local++)

static bool is_this(const esc_local *local) { return !local->is_shared && strcmp(local->name, "self") == 0; }

bool esc_scope_is_this(const esc_scope *scope) {
    return scope->variables.count == 1 && is_this(scope->variables.at[0]) && !scope->outer;
}

static bool jumps(const esc_bytecode *bc) {
    return esc_opcode_is_test(bc->op) || bc->op == BC_JMP || bc->op == BC_FORI || bc->op == BC_FORL ||
           bc->op == BC_ITERC;
}

/* Whether an instruction in [from, to) jumps to one in [first, last]. */
static bool has_jump(const esc_proto *proto, int from, int to, int first, int last) {
    for (const esc_bytecode *bc = proto->code + from; bc < proto->code + MIN(to, proto->length + 1); bc++)
        if (jumps(bc) && bc->target >= first && bc->target <= last) return true;
    return false;
}

/* ---- Local functions ---- */

/* Whether the instruction at `pc` copies a variable for nothing but calling it. */
static bool fetches_callee(const esc_proto *proto, int pc) {
    return (proto->code[pc].op == BC_MOV || proto->code[pc].op == BC_UGET) && esc_bytecode_fetches_callee(proto, pc);
}

/* The function that is the only value of `local`, if any. */
static esc_proto *defined_function(const esc_proto *proto, const esc_local *local) {
    const esc_bytecode *made = &proto->code[MAX(local->start - 1, 0)];
    bool is_defined = !local->is_reassigned && !local->is_shared && made->op == BC_FNEW && made->a == local->slot &&
                      !has_jump(proto, 1, local->start, local->start, local->start);
    return is_defined ? proto->objects[made->d].proto : NULL;
}

static void find_local_functions(esc_proto *proto) {
    EACH_LOCAL(local, proto) {
        local->function = defined_function(proto, local);
        for (int pc = local->start; local->function && pc < local->end; pc++)
            if (esc_bytecode_reads(proto, &proto->code[pc], local->slot) && !fetches_callee(proto, pc))
                local->function = NULL;
    }
    for (int pc = 1; pc <= proto->length; pc++) {
        esc_local *local = proto->code[pc].op == BC_UGET ? proto->upvalues.at[proto->code[pc].d].local : NULL;
        if (local && !fetches_callee(proto, pc)) local->function = NULL;
    }
}

static void visit(analysis *a, esc_proto *proto) {
    esc_proto_analyse(a->arena, proto);
    find_local_functions(proto);
    proto->order = ESC_PUSH(a->arena, a->protos, proto);
    for (int pc = 1; pc <= proto->length; pc++) {
        if (proto->code[pc].op != BC_FNEW) continue;
        esc_proto *child = proto->objects[proto->code[pc].d].proto;
        for (uint32_t i = 0; i < child->upvalues.count; i++) {
            esc_upvalue *upvalue = &child->upvalues.at[i];
            if (upvalue->from_slot) { /* `local function f` captures f just before its scope starts */
                upvalue->local = esc_proto_local(proto, upvalue->index, pc);
                if (!upvalue->local) upvalue->local = esc_proto_local(proto, upvalue->index, pc + 1);
            } else {
                upvalue->local = proto->upvalues.at[upvalue->index].local;
                upvalue->of_script = proto->upvalues.at[upvalue->index].of_script;
            }
            if (upvalue->local) upvalue->local->is_captured = true;
        }
        visit(a, child);
    }
}

/* ---- Blocks ----
 * Bytecode tells where a local's block ends, and LuaJIT closes a block that has captured variables with an instruction
 * of its own, so no two such blocks end together. Where the block starts has to be read from the jumps. */

static bool ends_function(const esc_proto *proto, int end) {
    for (int pc = end; pc <= proto->length; pc++)
        if (!esc_opcode_returns(proto->code[pc].op)) return false;
    return true;
}

static bool is_break(const esc_proto *proto, int pc) {
    if (proto->code[pc].op != BC_JMP) return false;
    int target = proto->code[pc].target;
    for (const esc_bytecode *bc = proto->code + 1; bc < proto->code + pc; bc++) {
        bool is_each = bc->op == BC_JMP && proto->code[bc->target].op == BC_ITERC;
        if (is_each ? bc->target + 2 == target : (bc->op == BC_LOOP || bc->op == BC_FORI) && bc->target == target)
            return true;
    }
    return false;
}

/* Whether the instruction at `pc` leads past the block that ends at `end`. Unless it is a break, it opens that block: a
 * condition, the jump over an else, or the head of a loop. LuaJIT threads jumps, so it may go where that end does. */
static bool skips_block(const esc_proto *proto, int pc, int end) {
    const esc_bytecode *bc = &proto->code[pc];
    if (bc->op != BC_LOOP && !jumps(bc)) return false;
    if (bc->target == end + 1) return true;
    for (const esc_bytecode *closing = &proto->code[end];; closing++) {
        if (closing->op == BC_JMP) return bc->target == closing->target;
        if (closing->op != BC_LOOP || &proto->code[closing->target] != closing + 1)
            return false; /* it closes no block */
    }
}

/* The block that declares `local`. `first` is the earliest local of that block, and `outside` the last one that was
 * declared round it. */
static esc_scope block_of(const esc_proto *proto, const esc_local *local) {
    const esc_local *first = local, *outside = NULL;
    EACH_LOCAL(other, proto) {
        if (other->end == local->end && other->start < first->start && other->slot < local->slot) first = other;
        if (other->end > local->end && other->start <= local->start) outside = other;
    }
    if (ends_function(proto, local->end)) return (esc_scope){.start = 0, .end = local->end};

    /* LuaJIT ends the scope of a for's variable one instruction after that of the body's locals, but C# keeps them in
     * one object. `outside` is such a variable if it follows the loop's hidden slots, whose names start with "(". The
     * local is in the body itself, and not in an `if` that ends it, if no jump before it leads to the loop's end. */
    bool is_in_for =
        outside && outside > proto->locals.at && *outside[-1].name == '(' && outside->end == local->end + 1;
    if (is_in_for && *outside->name != '(' &&
        !has_jump(proto, outside->start, first->start, outside->end, outside->end))
        return (esc_scope){.start = outside->start, .end = outside->end};

    for (int pc = first->start - 1; pc >= MAX(outside ? outside->start : 0, 1); pc--)
        if (skips_block(proto, pc, local->end) && !is_break(proto, pc))
            return (esc_scope){.start = pc + 1, .end = local->end};
    return (esc_scope){.start = first->start, .end = local->end}; /* a `do` leaves no trace */
}

static int outer_first(const void *left, const void *right) {
    const esc_scope *a = *(esc_scope *const *)left, *b = *(esc_scope *const *)right;
    return a->start != b->start ? a->start - b->start : a->end != b->end ? b->end - a->end : a->restarts - b->restarts;
}

static void add_variable(analysis *a, esc_proto *proto, esc_local *local) {
    esc_scope block = block_of(proto, local);
    /* Lua makes a new variable each time that a goto repeats its declaration. */
    if (has_jump(proto, local->start, local->end, MAX(block.start, 1), local->start - !local->captures_itself))
        block = (esc_scope){.start = local->start, .end = local->end, .restarts = local->captures_itself};
    for (uint32_t i = 0; i < proto->scopes.count && !block.restarts; i++)
        if (proto->scopes.at[i]->start == block.start && proto->scopes.at[i]->end == block.end)
            local->scope = proto->scopes.at[i];
    if (!local->scope) {
        block.proto = proto;
        local->scope = esc_arena_copy(a->arena, &block, sizeof block);
        ESC_PUSH(a->arena, proto->scopes, local->scope);
    }

    local->field = local->name;
    for (uint32_t i = 0; i < local->scope->variables.count; i++)
        if (strcmp(local->scope->variables.at[i]->field, local->field) == 0)
            local->field = esc_arena_format(a->arena, "%s'", local->field);
    ESC_PUSH(a->arena, local->scope->variables, local);
}

static void find_scopes(analysis *a, esc_proto *proto) {
    EACH_LOCAL(local, proto) {
        if (local->function) local->function->is_only_called = true;
        if (local->is_captured && !local->function) add_variable(a, proto, local);
    }
    for (uint32_t i = 0; i < proto->scopes.count; i++) {
        esc_scope *scope = proto->scopes.at[i];
        if (esc_scope_is_this(scope)) scope->start = scope->variables.at[0]->start;
    }
    if (proto->scopes.count) qsort(proto->scopes.at, proto->scopes.count, sizeof(esc_scope *), outer_first);

    int first_slot = proto->slot_count;
    for (uint32_t i = 0; i < proto->scopes.count; i++) {
        esc_scope *scope = proto->scopes.at[i];
        scope->index = i;
        scope->slot = first_slot;
        for (uint32_t k = 0; k < i; k++)
            if (proto->scopes.at[k]->end > scope->start) scope->slot = MAX(scope->slot, proto->scopes.at[k]->slot + 1);
        proto->slot_count = MAX(proto->slot_count, scope->slot + 1);
        for (int pc = scope->start; pc < scope->end; pc++) esc_bits_add(proto->live[pc], (uint32_t)scope->slot);
    }
}

/* ---- Who needs what ---- */

static bool add_need(analysis *a, esc_proto *proto, esc_scope *scope) {
    for (uint32_t i = 0; i < proto->needs.count; i++)
        if (proto->needs.at[i] == scope) return false;
    ESC_PUSH(a->arena, proto->needs, scope);
    return true;
}

/* A function needs the scopes of the variables that it names, and whatever the local functions that it calls need. */
static bool propagate_needs(analysis *a, esc_proto *proto) {
    bool changed = false;
    for (uint32_t i = 0; i < proto->upvalues.count; i++) {
        const esc_local *local = proto->upvalues.at[i].local;
        if (local && local->scope) changed |= add_need(a, proto, local->scope);
        esc_proto *callee = local ? local->function : NULL;
        if (!callee) continue;
        for (uint32_t k = 0; k < callee->needs.count; k++) changed |= add_need(a, proto, callee->needs.at[k]);
        changed |= proto->outlives_frame && !callee->outlives_frame;
        callee->outlives_frame |= proto->outlives_frame;
    }
    return changed;
}

static bool is_inside(const esc_scope *a, const esc_scope *b) {
    return a->proto != b->proto ? a->proto->order > b->proto->order : a->index > b->index;
}

/* The nearest scope round `scope` that is on the heap. */
static esc_scope *enclosing(const esc_scope *scope) {
    for (uint32_t i = scope->index; i-- > 0;) {
        esc_scope *other = scope->proto->scopes.at[i];
        if (other->is_on_heap && other->end >= scope->end) return other;
    }
    return scope->proto->target;
}

/* A function's target is the innermost environment on the heap that it needs, and leads to the others. */
static void link_needs(esc_proto *proto) {
    for (uint32_t i = 0; i < proto->needs.count; i++) {
        esc_scope *scope = proto->needs.at[i];
        if (scope->is_on_heap && (!proto->target || is_inside(scope, proto->target))) proto->target = scope;
    }
    for (uint32_t i = 0; i < proto->needs.count; i++)
        for (esc_scope *at = proto->target; proto->needs.at[i]->is_on_heap && at != proto->needs.at[i]; at = at->outer)
            at->outer = enclosing(at);
}

void esc_scopes_analyse(esc_arena *arena, esc_proto *proto, bool outlives_calls) {
    if (proto->shares_environments) return;
    analysis a = {arena};
    proto->outlives_calls = outlives_calls;
    for (uint32_t i = 0; i < proto->upvalues.count; i++) proto->upvalues.at[i].of_script = (int)i + 1;
    visit(&a, proto);
    for (uint32_t i = 0; i < a.protos.count; i++) find_scopes(&a, a.protos.at[i]);

    for (uint32_t i = 0; i < a.protos.count; i++) {
        a.protos.at[i]->shares_environments = true;
        a.protos.at[i]->outlives_frame = !a.protos.at[i]->is_only_called;
    }
    EACH_LOCAL(local, proto)
    if (local->function && outlives_calls) local->function->outlives_frame = true;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < a.protos.count; i++) changed |= propagate_needs(&a, a.protos.at[i]);
    }

    for (uint32_t i = 0; i < a.protos.count; i++)
        for (uint32_t k = 0; a.protos.at[i]->outlives_frame && k < a.protos.at[i]->needs.count; k++)
            a.protos.at[i]->needs.at[k]->is_on_heap = true;
    for (uint32_t i = 0; i < a.protos.count; i++) link_needs(a.protos.at[i]);
}
