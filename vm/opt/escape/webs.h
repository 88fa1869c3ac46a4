/* vm/opt/escape/webs.h: which allocations scalar replacement may turn into plain variables.
 *
 * A web is the allocations and block parameters that edges connect. It is replaced as a whole or not at all:
 *
 *     b1: a = new Point; jump b3(a)
 *     b2: b = new Point; jump b3(b)
 *     b3(p): return p.x                   a, b and p are one web
 *
 * Replacing it is sound if all its members are of one class and length, and every use reads or writes a known field, or
 * tests for null, class or length. Any use in an exit is fine, since the object is rebuilt there.
 *
 * An edge then copies the fields, so two names for one object would become two objects. Where that can happen, the
 * objects must never change after their first block, be compared, or meet in an exit. */
#ifndef ESC_VM_OPT_ESCAPE_WEBS_H
#define ESC_VM_OPT_ESCAPE_WEBS_H

#include "vm/opt/passes.h"

/* A scalar in the object that some load or store touches. */
typedef struct {
    int64_t offset;
    const esc_leaf *leaf;
} esc_web_field;

typedef struct {
    const esc_ins *value, *user;
} esc_web_use;

typedef struct {
    esc_values members;
    esc_ins *allocation; /* the first */
    ESC_LIST(esc_web_use) uses;
    ESC_LIST(esc_web_field) fields;

    const esc_ins *merge; /* the start of a block where members meet, or NULL */
    bool is_loop_carried, may_be_null;
    bool is_aliased;              /* two members may be live at once and be the same object */
    const esc_ins *late_write;    /* a store outside the block that made the object */
    const esc_ins *identity_test; /* of a merged member */

    bool is_refused;
    esc_reason reason; /* for or against */
    const esc_pos *refused_at;
} esc_web;

/* By value id: the web that is to be replaced, or NULL. Sites are told why the others stay. It changes no IR. */
esc_web **esc_find_replaceable_webs(esc_optimiser *o, bool only_structs);
uint32_t esc_web_field_at(const esc_web *web, int64_t offset); /* fields.count if there is none */
/* Only the first reason is kept. */
void esc_web_refuse(esc_web *web, esc_reason reason, const esc_pos *where);

#endif
