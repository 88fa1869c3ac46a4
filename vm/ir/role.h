/* vm/ir/role.h: what a function or a type is to its library. Advice, wording and the models go by this, and never
 * by a name or a path. A library gives one with front.role("name", x). */
#ifndef ESC_VM_IR_ROLE_H
#define ESC_VM_IR_ROLE_H

#include <stdint.h>

#define ESC_ROLES(X)                                                                                                   \
    X(ANONYMOUS, "anonymous") /* a function that the source gives no name, and its closure */                          \
    X(BOUND, "bound")         /* a method with its receiver, and the function that makes one */                        \
    X(EXPLICIT, "explicit")   /* a method that only calls through an interface reach */

#define ESC_ROLE_BIT(role, name) ESC_ROLE_BIT_##role,
enum { ESC_ROLES(ESC_ROLE_BIT) ESC_ROLE_COUNT };

typedef uint32_t esc_roles;
#define ESC_ROLE(role) ((esc_roles)1 << ESC_ROLE_BIT_##role)
#define esc_has_role(owner, role) (((owner)->roles & ESC_ROLE(role)) != 0)

extern const char *const esc_role_names[]; /* by bit */

#endif
