/* vm/front/jvm/roles.h: the roles of the JDK's own classes and methods, by which `explain` words and advises.
 * Classes are named as in class files: "java/util/ArrayList$Itr". */
#ifndef ESC_VM_FRONT_JVM_ROLES_H
#define ESC_VM_FRONT_JVM_ROLES_H

#include "vm/ir/role.h"

esc_roles esc_java_roles_of_method(const char *class_name, const char *method);
esc_roles esc_java_roles_of_class(const char *class_name);

#endif
