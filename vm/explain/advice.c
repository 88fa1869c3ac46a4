/* vm/explain/advice.c: rewrites that no trial can make, since they change what the program says.
 *
 * Each rule recognises one way of coming by an object, and checks what it can of the rewrite's preconditions. Its text
 * states the rest. The first rule that applies decides, and it may decide that there is nothing to offer. The rules
 * know the library by its files, as a user knows it by its packages. */
#include "vm/explain/finding.h"

#include <string.h>

#define SAY(...) esc_arena_format(&f->program->arena, __VA_ARGS__)
#define CHOOSE(plain, csharp, java) esc_words_choose(f->program, plain, csharp, java)

static const char nothing[] = "";

static bool is_the_librarys(const esc_finding *f) { return f->site->pos->function->in_library; }
static bool is_made_in(const esc_finding *f, const char *module) {
    return esc_source_is_in(f->site->pos->function, module);
}
static bool is_closure(const esc_type *type) { return type->kind == ESC_T_CLOSURE || type->kind == ESC_T_CELL; }
static bool is_java(const esc_finding *f) { return esc_words_language(f->program) == ESC_IN_JAVA; }

/* Whether the program itself keeps the object, so that no optimiser could remove it. */
static bool is_kept(const esc_finding *f) {
    return f->end && (f->end->reason == ESC_WHY_STATIC || f->end->reason == ESC_WHY_HEAP_OBJECT);
}

static const esc_ins *call_into(const esc_finding *f, const char *module) {
    return esc_source_find_call(f->line->function, f->line->line, esc_source_is_in, module);
}

static const esc_ins *call_of(const esc_finding *f, const char *name) {
    return esc_source_find_call(f->line->function, f->line->line, esc_source_is_named, name);
}

/* The instruction that takes the lambda for which the site makes a closure, a delegate or a variable; or NULL. */
static const esc_ins *use_of_lambda(const esc_finding *f) {
    const esc_ir *ir = f->site->pos->function->ir;
    const esc_ins *made = esc_source_allocation(f->site), *use = made ? esc_source_use(ir, made) : NULL;
    while (use && use->op == ESC_OP_STORE && is_closure(use->args[0]->type) && use->args[0]->id > made->id) {
        made = use->args[0];
        use = esc_source_use(ir, made);
    }
    return use;
}

/* ---- The rules. Each returns NULL if it does not apply. ---- */

static const char *for_how_it_ran(const esc_finding *f) {
    switch (f->reason) {
    case ESC_WHY_COLD_PATH:
    case ESC_WHY_INTERPRETED:
    case ESC_WHY_BASELINE:
    case ESC_WHY_SWITCHED_OFF:
    case ESC_WHY_HANDLER:
    case ESC_WHY_OPAQUE:
    case ESC_WHY_THREAD: return esc_reasons[f->reason].advice;
    default: return NULL;
    }
}

static const char *for_query(const esc_finding *f) {
    static const struct {
        const char *module, *advice;
    } queries[] = {
        {"/linq/", "replace the LINQ query with loops over the collection itself"},
        {"/stream/", "replace the stream with a loop over the collection itself"},
        {"/optional", "test for null in place of the Optional"},
    };
    const esc_ins *use = is_closure(f->site->type) && !is_the_librarys(f) ? use_of_lambda(f) : NULL;
    bool is_element = f->site->type->is_string || is_made_in(f, "/strings");
    for (size_t i = 0; i < ESC_COUNT(queries); i++) {
        const char *module = queries[i].module;
        if (use ? esc_source_is_in(esc_source_target(use), module)
                : is_the_librarys(f) && !is_element && (is_made_in(f, module) || call_into(f, module)))
            return queries[i].advice;
    }
    return NULL;
}

static const char *for_generator(const esc_finding *f) {
    if (!f->site->type->generator || is_the_librarys(f) || is_kept(f)) return NULL;
    return SAY("do the work where %s yields, in a plain loop or a plain recursive %s", f->site->pos->function->name,
               CHOOSE("function", "method", "method"));
}

static bool is_cursor(const esc_finding *f) {
    for (const esc_pos *pos = f->site->pos; pos; pos = pos->function->in_library ? pos->caller : NULL)
        if (pos->function->traits.returns_cursor) return !is_closure(f->site->type);
    return false;
}

static const char *for_cursor(const esc_finding *f) {
    if (!is_cursor(f) || is_kept(f)) return NULL;
    const esc_ins *opening = call_of(f, "iterator");
    if (!is_the_librarys(f) && !is_java(f))
        return SAY("have %s return a struct, declared as its own type and not as an interface, and loop over the "
                   "collection's own type",
                   f->site->pos->function->name);
    const esc_type *class = opening ? esc_source_only_class(opening) : NULL;
    if (class && !is_java(f) && (class->kind == ESC_T_ARRAY || strstr(esc_source_target(opening)->name, "explicit ")))
        return SAY("declare what the loop at line %d runs over as %s, not as an interface", f->line->line,
                   class->kind == ESC_T_BOX ? class->inner->name : class->name);

    /* An index is no way through a set, a map or a linked list. */
    const char *file = f->site->pos->function->file;
    bool is_indexed = (strstr(file, "list") || strstr(file, "array")) && !strstr(file, "linked");
    if (!is_indexed) return nothing;
    return CHOOSE("loop by index, which needs no cursor", "use a `for` loop with Count and an index, not foreach",
                  "use an index loop, with size() and get(i), which needs no iterator");
}

/* Whether the block's variables were given their object more often than any lambda was made to use them. */
static bool outnumbers_its_lambdas(const esc_finding *f) {
    const esc_ins *made = esc_source_allocation(f->site);
    const esc_ins *use = made ? esc_source_use(f->site->pos->function->ir, made) : NULL;
    if (f->site->type->kind != ESC_T_CELL || f->site->type->inner || !use) return false;
    for (const esc_block *block = use->block; block && block != made->block; block = block->dominator) {
        const esc_edge *edge = block->preds.count == 1 ? block->preds.at[0] : NULL;
        const esc_edge *other = edge && edge->count ? &edge->from->edges[edge == edge->from->edges] : NULL;
        if (other && other->count && *other->count > *edge->count) return true;
    }
    return false;
}

static const char *for_lambda(const esc_finding *f) {
    const esc_type *type = f->site->type;
    if (!is_closure(type)) return NULL;
    if (is_made_in(f, "/bind/") && !esc_source_find_call(f->line->function, f->line->line, esc_source_is_in, "/bind/"))
        return CHOOSE("call the overload that takes a function, with one that is made once",
                      "call the overload that takes a delegate, with one that is made once and kept in a field", NULL);
    const char *captures = esc_words_captures(f->program, type);
    if (is_made_in(f, "/bind/") || (!is_kept(f) && type->is_delegate && strcmp(captures, "`this`") == 0))
        return SAY("make the %s once, and keep it in a field", CHOOSE("function", "delegate", "method reference"));
    if (is_the_librarys(f)) return nothing;
    if (outnumbers_its_lambdas(f))
        return SAY("it is made on entry to the block, even when the lambda is not: move the lambda to a method of its "
                   "own, which is given %s",
                   captures);
    if (is_kept(f))
        return SAY("it really is kept for later: keep %s in storage that is reused, and one %s that reads them there",
                   captures, CHOOSE("function", "static lambda", "lambda"));

    const esc_ins *use = use_of_lambda(f);
    const esc_function *taker = use ? esc_source_target(use) : NULL;
    if (taker && esc_source_is_named(taker, "compute_if_absent"))
        return "call get first, and computeIfAbsent only if that finds nothing";
    if (taker && taker->in_library) return SAY("write a loop in place of %s and its lambda", taker->name);
    return SAY("pass %s as arguments to %s, which costs nothing", captures,
               CHOOSE("a function that captures nothing", "a static lambda (by ref, any that it assigns)",
                      "a lambda that captures nothing"));
}

static const char *for_box(const esc_finding *f) {
    const esc_type *type = f->site->type;
    if (is_made_in(f, "/boxes") || is_made_in(f, "/integer"))
        return SAY("%s is a box%s: %s", type->name,
                   type->leaves.at[0].type->kind == ESC_T_INTEGER ? ", and only -128 to 127 are cached" : "",
                   is_kept(f) ? "keep the primitive in a mutable counter or a primitive array, and update it in place"
                              : "declare the variable, parameter or result as the primitive");
    if (type->kind != ESC_T_BOX) return NULL;
    if (is_made_in(f, "/equality"))
        return SAY("implement IEquatable<%s> and GetHashCode (`equals` and `hash` here), so that keys are not boxed",
                   type->inner->name);
    if (is_the_librarys(f)) return nothing;
    return SAY("keep the value as %s, with a typed or generic parameter, result or field, not as %s", type->inner->name,
               CHOOSE("an interface or vm.any", "an interface or object", "an interface or Object"));
}

static const char *for_text(const esc_finding *f) {
    if (call_into(f, "/string_builder")) {
        bool is_result = call_of(f, "to_string") && (f->site->type->is_string || is_made_in(f, "/strings"));
        return is_result ? nothing : "keep one StringBuilder in a field, and empty it before each use";
    }
    if (!is_made_in(f, "/strings")) return NULL;
    if (is_kept(f)) return nothing;
    if (call_of(f, "lower") || call_of(f, "upper"))
        return CHOOSE("compare without regard to case, and make no copy",
                      "compare with StringComparer.OrdinalIgnoreCase, and make no copy",
                      "compare with equalsIgnoreCase or CASE_INSENSITIVE_ORDER, and make no copy");
    if (call_of(f, "split") || call_of(f, "substring") || call_of(f, "trim"))
        return CHOOSE("work with indexes into the string, and copy no part of it",
                      "slice a ReadOnlySpan<char> of the string, and copy no part of it",
                      "work with indexOf and regionMatches on the string, and copy no part of it");
    return "use the parts as they are, as a key or as arguments, and join them only where the text is needed";
}

static const char *for_collection(const esc_finding *f) {
    if (!is_the_librarys(f)) return NULL;
    if (call_of(f, "clone")) return "if nothing writes to the copy, make it once and keep it";
    bool is_node = f->site->type->kind == ESC_T_CLASS && strstr(f->site->type->name, "Node");
    if (is_node)
        return SAY("this collection makes a node for each element, even when it is reused: keep the elements in %s",
                   CHOOSE("an array", "an array, a List or a Queue", "an array, an ArrayDeque or a BitSet"));
    const esc_ins *made = esc_source_find_call(f->line->function, 0, esc_source_is_named, "new");
    if (!made || !esc_source_target(made)->in_library || (is_kept(f) && f->end->reason == ESC_WHY_STATIC))
        return nothing;
    return "if the collection is not needed after the call, make it once, keep it in a field, and clear it before each "
           "use";
}

static const char *for_array(const esc_finding *f) {
    if (f->site->type->kind != ESC_T_ARRAY) return NULL;
    if (is_kept(f)) return "it really is kept: if its holder's old array is not shared, fill that one again";
    return "if only one is in use at a time, make one array beforehand and reuse it";
}

static const char *for_object(const esc_finding *f) {
    const char *name = f->site->type->name;
    if (!is_java(f) && esc_source_can_be_struct(f->program, f->site->type))
        return SAY("make %s a struct: nothing boxes it, compares it or changes it", name);
    if (is_kept(f))
        return SAY("it really escapes, so no optimiser can remove it: store its fields, or update one %s in place",
                   name);
    switch (f->reason) {
    case ESC_WHY_LOOP_CARRIED: return SAY("carry the fields of %s round the loop in local variables", name);
    case ESC_WHY_MERGED:
    case ESC_WHY_MERGED_AND_WRITTEN:
        return SAY("use each %s on the branch that makes it, so that only plain values meet afterwards", name);
    case ESC_WHY_RETURNED: return SAY("have the caller pass in one %s to fill, and reuse that", name);
    default:
        return SAY("if nothing keeps it and only one is in use at a time, make one %s beforehand and reuse it", name);
    }
}

const char *esc_advice_for(const esc_finding *finding) {
    static const char *(*const rules[])(const esc_finding *) = {
        for_how_it_ran, for_query, for_generator,  for_cursor, for_lambda,
        for_box,        for_text,  for_collection, for_array,  for_object};
    const char *advice = NULL;
    for (size_t i = 0; !advice; i++) advice = rules[i](finding); /* the last always applies */
    return *advice ? advice : NULL;
}
