/* vm/explain/finding.h: a site on the heap with the reason for it, and the parts of `explain` that work from one. */
#ifndef ESC_VM_EXPLAIN_FINDING_H
#define ESC_VM_EXPLAIN_FINDING_H

#include "vm/explain/source.h"

typedef struct {
    double share;          /* of the objects that come to an escape, by the profile */
    const esc_pos *branch; /* of the script, that spares the others; NULL if the share is 1 */
    bool is_stored;        /* in an older object or a static, be it by a callee that the optimiser did not look into */
} esc_escapes;

typedef struct {
    esc_program *program;
    const esc_site *site;
    uint64_t bytes, objects; /* that it and the copies like it have allocated */
    const esc_pos *line;     /* of the script */
    esc_reason reason;
    const esc_trail *end;    /* the last step on its way out; may be NULL */
    const esc_ins *call;     /* in optimised code, that it is passed to or returned by; may be NULL */
    bool is_kept;            /* it outlives the operation: a true escape */
    const esc_edge *untaken; /* the branch on which the last step lies, if the profile has never seen it taken */
    esc_escapes escapes;
} esc_finding;

/* ---- words.c ---- */

typedef enum { ESC_IN_LUA, ESC_IN_CSHARP, ESC_IN_JAVA } esc_language;

esc_language esc_words_language(const esc_program *program);
/* The wording for the model's language. Where the one for C# or Java is NULL, the first serves. */
const char *esc_words_choose(const esc_program *program, const char *plain, const char *csharp, const char *java);
/* A reason or a step of the optimiser's, without Lua's directives if the program has none. */
const char *esc_words_reword(const esc_program *program, const char *words);
/* As that language spells it: "List<int>". */
const char *esc_words_type(esc_program *program, const esc_type *type);
/* The script's own name for it, or the original's if it is the library's: "TryGetValue". */
const char *esc_words_function(esc_program *program, const esc_function *function);
/* What the user wrote to get the object: "the lambda at line 12, which captures `id`". */
const char *esc_words_describe(esc_program *program, const esc_site *site);
/* "`id`, `total`": of a lambda, or of a block whose lambdas share them. */
const char *esc_words_captures(esc_program *program, const esc_type *closure);
const char *esc_words_step(esc_program *program, const esc_trail *step);
const char *esc_words_not_inlined(esc_program *program, const esc_ins *call);

/* ---- advice.c ---- */

/* Gives the report the rewrites that we cannot try, whose preconditions hold as far as we can check them. */
void esc_advice_give(const esc_finding *finding, esc_site_report *report);

/* ---- savings.c ---- */

/* A way to make fewer or smaller objects. Its kind is NULL if none applies. */
esc_advice esc_savings_for(const esc_finding *finding);

/* ---- share.c ---- */

esc_escapes esc_escapes_of(const esc_site *site);

/* ---- changes.c ---- */

/* Fills the report's list with the changes that are worth a trial. */
void esc_changes_propose(const esc_finding *finding, esc_site_report *report);
/* Whether the collection that the virtual call has seen, as its own type, hands out a cursor whose type is known. */
bool esc_changes_has_own_cursor(const esc_ins *opening);
/* How to give a loop its collection's own cursor, if the call that opens it has seen one class that has one; or NULL.
 */
const char *esc_changes_loop_text(esc_program *program, const esc_ins *opening);

/* ---- guards.c ---- */

/* Whether it calls a function of the script that has done nothing so far. */
bool esc_guard_suits(const esc_ins *call);
/* Such a call, whose arguments that line builds; or NULL. */
esc_ins *esc_guard_find(esc_program *program, const esc_pos *line);
/* Removes the call and its arguments, as a test in front of it would skip them. The IR then needs tidying. */
void esc_guard_apply(esc_ir *ir, esc_ins *call);

#endif
