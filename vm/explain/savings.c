/* vm/explain/savings.c: ways to make fewer or smaller objects where the object itself has to stay. None keeps state
 * between calls that could change, so none minds threads. They go by the shape of the code and the sites' counts. */
#include "vm/explain/finding.h"

#define ADVISE(kind, ...) ((esc_advice){kind, esc_arena_format(&f->program->arena, __VA_ARGS__)})
#define CHOOSE(plain, csharp, java) esc_words_choose(f->program, plain, csharp, java)

enum {
    MAX_CACHED_BOXES = 1024,
    FIRST_LIST_LENGTH = 10, /* ArrayList's */
    HOLDER_DEPTH = 2,       /* from a collection to its array: a set may hold a map, which holds the array */
};

/* Up to this share of escapes, an object is worth making on its branch; from it, empty ones are worth sharing. */
static const double telling_share = 0.5;

static const char *type_name(const esc_finding *f) { return esc_words_type(f->program, f->site->type); }

/* ---- Values that are the same each time ---- */

typedef bool value_test(const esc_ins *value);

static bool is_fixed(const esc_ins *value) {
    return esc_ins_is_constant(value) || (value->op == ESC_OP_LOAD && value->leaf->is_final);
}

static bool has_few_values(const esc_ins *value) {
    if (is_fixed(value) || value->type->kind == ESC_T_BOOL || value->op == ESC_OP_TO_U8 || value->op == ESC_OP_TO_I8)
        return true;
    if (value->op != ESC_OP_AND && value->op != ESC_OP_MOD && value->op != ESC_OP_REM) return false;
    return value->args[1]->op == ESC_OP_CONST && value->args[1]->imm.u <= MAX_CACHED_BOXES;
}

/* Whether a value of the function at `pos` passes the test. For a parameter, the call that it was inlined at decides.
 * Optimised code would not do, as it has constants that hold only on the paths that it kept. */
static bool always(value_test *test, const esc_ins *value, const esc_pos *pos) {
    if (test(value)) return true;
    if (value->op == ESC_OP_WIDEN || value->op == ESC_OP_TO_I32) return always(test, value->args[0], pos);
    if (value->op != ESC_OP_PARAM || value->block->id || !pos->caller) return false;
    bool is_called = false;
    ESC_EACH_VALUE (call, pos->caller->function->ir) {
        if (call->op != ESC_OP_CALL || call->callee != pos->function || call->pos->line != pos->caller->line) continue;
        if (!always(test, call->args[esc_param_index(value)], pos->caller)) return false;
        is_called = true;
    }
    return is_called;
}

/* Whether it stores to a new object that nothing else has been given yet. */
static bool fills_in(const esc_ins *store) {
    const esc_ins *object = store->args[0];
    if (object->op != ESC_OP_NEW || object->block != store->block) return false;
    for (const esc_ins *ins = object->next; ins != store; ins = ins->next)
        ESC_EACH_USE (use, ins)
            if (*use == object && (esc_ins_is_call(ins) || ins->op == ESC_OP_LOAD || use != ins->args)) return false;
    return true;
}

/* How many values the site's object is filled with; -1 if one fails the test, or its function writes to it later. */
static int64_t count_filled(const esc_finding *f, value_test *test) {
    const esc_ins *made = esc_site_source(f->site);
    if (!made) return -1;
    int64_t count = 0;
    /* In class files a constructor fills the object in, and only a box's is known to use nothing but its argument. */
    bool is_constructed =
        esc_source_is_class_files(f->program) && made->type->kind == ESC_T_CLASS && made->type->leaves.count;
    if (is_constructed) {
        const esc_ins *call = esc_source_use(f->site->pos->function->ir, made);
        bool is_boxed = made->type->is_autobox && call && esc_ins_is_call(call) && call->arg_count == 2;
        return is_boxed && always(test, call->args[1], f->site->pos) ? 1 : -1;
    }
    ESC_EACH_VALUE (ins, f->site->pos->function->ir) {
        if (ins->op != ESC_OP_STORE || ins->args[0] != made) continue;
        const esc_ins *offset = esc_ins_offset(ins);
        if (!fills_in(ins) || !always(test, ins->args[1], f->site->pos) || (offset && !is_fixed(offset))) return -1;
        count++;
    }
    return count;
}

static bool may_be(const esc_ins *value, const esc_type *class) {
    return esc_type_is_object(value->type) ? esc_type_extends(class, value->type) : esc_type_is_reference(value->type);
}

/* Whether anything could tell one shared object of the class from many equal ones. */
static bool is_changed_or_compared(const esc_program *program, const esc_type *class) {
    for (uint32_t i = 0; i < program->functions.count; i++) {
        ESC_EACH_VALUE (ins, program->functions.at[i]->ir) {
            if (ins->op == ESC_OP_STORE && may_be(ins->args[0], class) && !fills_in(ins)) return true;
            if (ins->op == ESC_OP_BITS && may_be(ins->args[0], class)) return true;
            if (ins->op == ESC_OP_EQ && may_be(ins->args[0], class) && may_be(ins->args[1], class) &&
                !esc_ins_is_null(ins->args[0]) && !esc_ins_is_null(ins->args[1]))
                return true;
        }
    }
    return false;
}

/* A factory makes the same object each time only for the call that gives it constants. */
static int line_of_constants(const esc_finding *f) {
    const esc_pos *caller = esc_pos_in_script(f->site->pos->caller);
    esc_site alone = *f->site;
    alone.pos = alone.origin->pos;
    return caller && count_filled(&(esc_finding){f->program, &alone}, is_fixed) < 0 ? caller->line : f->line->line;
}

static esc_advice share_constant(const esc_finding *f) {
    const esc_site *site = f->site;
    const char *field = CHOOSE("a static", "a static readonly field", "a static final field");
    if (site->pos->function->in_library || site->type->is_string || site->type->is_generator) return (esc_advice){0};
    if (site->type->kind == ESC_T_ARRAY && f->bytes == f->objects * esc_shape_bytes(&site->type->shape, 0))
        return ADVISE("shared_empty", "it has always been empty: when its length is 0, use %s",
                      CHOOSE("one empty array that is kept in a static", "Array.Empty<T>()",
                             "one empty array that is kept in a static final field"));
    if (site->type->kind == ESC_T_ARRAY && site->length > 0 && count_filled(f, is_fixed) >= site->length)
        return ADVISE("shared_constant", "its elements are constants: if nothing writes to it, make it once, in %s",
                      field);
    if (site->type->kind == ESC_T_CLASS && count_filled(f, is_fixed) >= 0 &&
        !is_changed_or_compared(f->program, site->type))
        return ADVISE("shared_constant",
                      "the %s of line %d is always the same, and nothing changes or compares it: make it once, in %s",
                      type_name(f), line_of_constants(f), field);
    return (esc_advice){0};
}

static esc_advice cache_boxes(const esc_finding *f) {
    const esc_type *type = f->site->type, *inner = type->leaves.count == 1 ? type->leaves.at[0].type : NULL;
    bool is_box = type->is_autobox || (type->kind == ESC_T_BOX && !f->site->pos->function->in_library);
    if (!is_box || !inner || (type->kind == ESC_T_BOX && type->inner->kind == ESC_T_STRUCT)) return (esc_advice){0};
    if (count_filled(f, is_fixed) >= 0)
        return ADVISE("cached_boxes", "it always holds the same value: box that once, and keep the box in a static");
    if (inner->kind == ESC_T_BOOL)
        return ADVISE("cached_boxes", "keep one box of true and one of false in statics, and hand out those");
    if (inner->storage == ESC_U8 || inner->storage == ESC_I8 || count_filled(f, has_few_values) >= 0)
        return ADVISE("cached_boxes",
                      "it has few possible values: box each once, in a static array, and hand out those");
    return (esc_advice){0};
}

/* ---- Collections that the operation makes ---- */

/* How many arrays of the type an object holds; with no type, of any. */
static uint64_t arrays_in(const esc_type *holder, const esc_type *array, int depth) {
    uint64_t count = 0;
    for (uint32_t i = 0; depth && holder->kind == ESC_T_CLASS && i < holder->leaves.count; i++) {
        const esc_type *type = holder->leaves.at[i].type;
        if (type != holder)
            count += type->kind == ESC_T_ARRAY ? !array || type == array : arrays_in(type, array, depth - 1);
    }
    return count;
}

/* The class of which the call asks the library for a new, empty collection; or NULL. */
static const esc_type *collection_from(const esc_ins *call) {
    if (call->op != ESC_OP_CALL || !call->callee->in_library || !call->type || call->type->is_string) return NULL;
    for (uint32_t i = 0; i < call->arg_count; i++)
        if (esc_ins_is_ref(call->args[i])) return NULL;
    return arrays_in(call->type, NULL, HOLDER_DEPTH) ? call->type : NULL;
}

static bool starts_one(const esc_pos *line, const esc_type *collection) {
    ESC_EACH_VALUE (call, line->function->ir)
        if (collection_from(call) == collection && call->pos->line == line->line && !line->function->in_library)
            return true;
    return false;
}

/* The class of the collection that the line calls, if that holds such arrays and the line takes none out; or NULL. */
static const esc_type *collection_filled_at(const esc_pos *line, const esc_type *array) {
    const esc_type *found = NULL;
    ESC_EACH_VALUE (call, line->function->ir) {
        const esc_function *target = esc_source_target(call);
        if (!target || !target->in_library || call->pos->line != line->line || !call->arg_count) continue;
        if (call->type && (call->type == array || (call->type->is_string && arrays_in(call->type, array, 1))))
            return NULL;
        const esc_type *receiver = esc_source_only_class(call) ? esc_source_only_class(call) : call->args[0]->type;
        if (!receiver->is_string && arrays_in(receiver, array, HOLDER_DEPTH)) found = receiver;
    }
    return found;
}

/* Those that the script starts. One that grows by chaining more of its class is given itself to do so. */
static uint64_t count_started(const esc_program *program, const esc_type *collection) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < program->sites.count; i++) {
        const esc_site *site = program->sites.at[i];
        if (site->type != collection || !site->objects) continue;
        const esc_types *params = &site->pos->function->params;
        if (!(params->count && params->at[0] == collection) && starts_one(esc_source_line_of(site), collection))
            count += site->objects;
    }
    return count;
}

/* Whether the collections take more arrays than they hold. */
static bool outgrows(const esc_finding *f, const esc_type *collection) {
    const esc_type *array = f->site->type;
    uint64_t first_arrays = 0, later_arrays = 0;
    bool is_started = false;
    for (uint32_t i = 0; i < f->program->sites.count; i++) {
        const esc_site *site = f->program->sites.at[i];
        const esc_pos *line = esc_source_line_of(site);
        bool is_kept_off = site->code && site->placement != ESC_ON_HEAP;
        is_started |= site->type == collection && is_kept_off && starts_one(line, collection);
        if (site->type != array || !site->objects || !site->pos->function->in_library) continue;
        if (collection_filled_at(line, array) == collection)
            later_arrays += site->objects;
        else if (starts_one(line, collection))
            first_arrays += site->objects;
    }
    uint64_t started = count_started(f->program, collection);
    if (started) return first_arrays + later_arrays > started * arrays_in(collection, array, HOLDER_DEPTH);
    /* Collections that stay off the heap are not counted. They have grown if they had an array from the start, or if
     * these are longer than the first that the site gives one. */
    uint64_t shortest = f->site->origin->shortest;
    return is_started &&
           (first_arrays || (shortest && f->bytes > f->objects * esc_shape_bytes(&array->shape, shortest)));
}

/* The fields of class files do not say what they hold, so this goes by the line's calls. A builder has its first array
 * from its constructor, and a list gets a short one at its first element. */
static const esc_type *outgrown_jdk_collection(const esc_finding *f) {
    const esc_type *array = f->site->type, *found = NULL;
    bool holds_text = esc_type_is_number(array->inner);
    if (!holds_text && f->bytes <= f->objects * esc_shape_bytes(&array->shape, FIRST_LIST_LENGTH)) return NULL;
    ESC_EACH_VALUE (call, f->line->function->ir) {
        const esc_function *target = esc_source_target(call);
        if (!target || !target->in_library || call->pos->line != f->line->line || !call->arg_count) continue;
        if (target->roles & (ESC_ROLE(CONSTRUCTS) | ESC_ROLE(ADDS_ALL) | ESC_ROLE(TEXT) | ESC_ROLE(STREAM)))
            return NULL;
        const esc_type *receiver = esc_source_only_class(call) ? esc_source_only_class(call) : call->args[0]->type;
        bool fills = holds_text ? esc_has_role(receiver, TEXT_BUILDER)
                                : esc_has_role(receiver, INDEXED) && call->arg_count > 1 && !esc_ins_is_ref(call);
        if (fills && esc_source_is_jdk_class(f->program, receiver) && esc_source_is_made(f->program, receiver))
            found = receiver;
    }
    return found;
}

static esc_advice presize(const esc_finding *f) {
    if (f->site->type->kind != ESC_T_ARRAY || !f->site->pos->function->in_library) return (esc_advice){0};
    const esc_type *collection = collection_filled_at(f->line, f->site->type);
    if (!collection || !outgrows(f, collection)) collection = outgrown_jdk_collection(f);
    if (!collection) return (esc_advice){0};
    return ADVISE(
        "presize",
        "the %s outgrows its array and takes a larger one: if its final size is known, make it with room for that",
        esc_words_type(f->program, collection));
}

/* A collection that has an element has an array of its own, so there are at least this many empty ones. */
static esc_advice share_empty(const esc_finding *f) {
    const esc_type *collection = f->site->type;
    if (!f->site->pos->function->in_library) return (esc_advice){0};
    /* A set is mostly its map, and is judged whole. */
    ESC_EACH_VALUE (call, f->line->function->ir)
        if (collection_from(call) && call->pos->line == f->line->line)
            for (uint32_t i = 0; i < call->type->leaves.count; i++)
                if (call->type->leaves.at[i].type == f->site->type) collection = call->type;
    if (!starts_one(f->line, collection)) return (esc_advice){0};
    uint64_t arrays = 0;
    for (uint32_t i = 0; i < f->program->sites.count; i++) {
        const esc_site *site = f->program->sites.at[i];
        if (site->type->kind != ESC_T_ARRAY || !arrays_in(collection, site->type, HOLDER_DEPTH)) continue;
        if (site->placement != ESC_ON_HEAP) return (esc_advice){0}; /* those are not counted */
        arrays += site->objects;
    }
    double empty_share = 1 - (double)arrays / (double)f->objects;
    if (empty_share < telling_share) return (esc_advice){0};
    return ADVISE("shared_empty",
                  "%s%.3g%% of them stay empty: make the %s at its first element, and if nothing adds to it later, use "
                  "one shared empty one otherwise",
                  arrays ? "at least " : "", 100 * empty_share, esc_words_type(f->program, collection));
}

/* ---- Objects that seldom escape ---- */

static esc_advice make_on_branch(const esc_finding *f) {
    const esc_site *site = f->site;
    bool is_plain = site->type->kind == ESC_T_CLASS || site->type->kind == ESC_T_BOX ||
                    (site->type->kind == ESC_T_ARRAY && site->length > 0);
    bool is_the_scripts = site->type->is_autobox || !site->pos->function->in_library;
    if (f->escapes.share > telling_share || !is_plain || !is_the_scripts || site->type->is_generator ||
        site->type->is_string)
        return (esc_advice){0};
    if (esc_source_is_jdk_class(f->program, site->type) && !site->type->is_autobox)
        return ADVISE("rare_branch",
                      "it escapes only on the rare branch at line %d: if it is seldom used, start with null, and make "
                      "the %s when it is first needed",
                      f->escapes.branch->line, type_name(f));
    return ADVISE("rare_branch",
                  "if nothing changes it once it has escaped, keep its %s in local variables, and make the %s only on "
                  "the rare branch at line %d",
                  site->type->kind == ESC_T_ARRAY ? "elements"
                  : site->type->kind == ESC_T_BOX ? "value"
                                                  : "fields",
                  type_name(f), f->escapes.branch->line);
}

esc_advice esc_savings_for(const esc_finding *finding) {
    static esc_advice (*const rules[])(const esc_finding *) = {cache_boxes, share_constant, make_on_branch, share_empty,
                                                               presize};
    esc_advice advice = {0};
    for (size_t i = 0; !advice.kind && i < ESC_COUNT(rules); i++) advice = rules[i](finding);
    return advice;
}
