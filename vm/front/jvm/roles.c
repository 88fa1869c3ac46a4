#include "vm/front/jvm/roles.h"

#include "base/arithmetic.h"

#include <fnmatch.h>

/* Patterns as ksh has them, in which @(a|b) is either. A row with no method is for the class itself. */
static const struct {
    const char *classes, *methods;
    esc_roles roles;
} rows[] = {
    {"java/*", NULL, ESC_ROLE(JAVA)},
    {"java/util/stream/*", "*", ESC_ROLE(STREAM)},
    {"java/util/*", "@(stream|parallelStream)", ESC_ROLE(STREAM)},
    {"java/util/*", "spliterator", ESC_ROLE(FEEDER)},
    {"java/util/*Spliterator*", NULL, ESC_ROLE(FEEDER)},
    {"java/util/Optional*", "*", ESC_ROLE(OPTIONAL)},
    {"java/lang/String?(Latin1|UTF16|ConcatHelper|Coding)", "*", ESC_ROLE(TEXT)},
    {"java/lang/String", NULL, ESC_ROLE(TEXT)},
    {"java/lang/StringConcatHelper", "*", ESC_ROLE(ADDS_ALL)},
    {"java/lang/@(Integer|Long|Double|Float|*StringBu*)", "toString", ESC_ROLE(TEXT)},
    {"java/lang/*StringBu@(ilder|ffer)", "*", ESC_ROLE(TEXT_BUILDER)},
    {"java/lang/*StringBu@(ilder|ffer)", NULL, ESC_ROLE(TEXT_BUILDER)},
    {"java/lang/String", "to@(Lower|Upper)Case", ESC_ROLE(CHANGES_CASE)},
    {"java/lang/String", "@(substring|split|trim|strip)", ESC_ROLE(SLICES)},
    {"java/lang/@(Integer|Long|Short|Character|Double|Float)", "valueOf", ESC_ROLE(BOXING)},
    {"java/util/LinkedList", "*", ESC_ROLE(LINKED)},
    {"*", "<init>", ESC_ROLE(CONSTRUCTS)},
    {"java/util/*", "@(iterator|listIterator)", ESC_ROLE(OPENS)},
    {"java/util/*@(List|Map|Set|Deque|Queue|Vector|Stack)", NULL, ESC_ROLE(OPENS)}, /* the collections */
    {"!(java/*)", "values", ESC_ROLE(CLONES)},
    /* What makes anew something that belongs in a static field: a compiled pattern. */
    {"java/lang/String", "@(matches|replaceAll|replaceFirst|split)", ESC_ROLE(STATIC_FIELD)},
    {"java/util/regex/Pattern", "!(matcher|split*)", ESC_ROLE(STATIC_FIELD)},
    {"java/util/regex/Pattern$*", "<init>", ESC_ROLE(STATIC_FIELD)},
    {"java/*", "clone", ESC_ROLE(CLONES)},
    {"java/util/*", "@(addAll|putAll)", ESC_ROLE(ADDS_ALL)},
    {"java/util/*", "computeIfAbsent", ESC_ROLE(COMPUTES)},
    {"java/util/*", "sort", ESC_ROLE(SORTS)},
    {"java/util/@(ArrayList|Vector|Arrays$ArrayList|concurrent/CopyOnWriteArrayList)", NULL, ESC_ROLE(INDEXED)},
    {"java/util/@(ImmutableCollections$List@(12|N)|Collections$*@(RandomAccess|Singleton|Empty)List)", NULL,
     ESC_ROLE(INDEXED)},
    {"java/util/List", NULL, ESC_ROLE(INDEXED)},
    {"*", "lambda$*", ESC_ROLE(ANONYMOUS)},
    {"*$$Lambda*", NULL, ESC_ROLE(ANONYMOUS)},
};

static esc_roles roles_of(const char *class_name, const char *method) {
    esc_roles roles = 0;
    for (size_t i = 0; i < ESC_COUNT(rows); i++)
        if (!method == !rows[i].methods && (!method || fnmatch(rows[i].methods, method, FNM_EXTMATCH) == 0) &&
            fnmatch(rows[i].classes, class_name, FNM_EXTMATCH) == 0)
            roles |= rows[i].roles;
    return roles;
}

esc_roles esc_java_roles_of_method(const char *class_name, const char *method) { return roles_of(class_name, method); }
esc_roles esc_java_roles_of_class(const char *class_name) { return roles_of(class_name, NULL); }
