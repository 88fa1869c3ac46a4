/* vm/front/prepare.h: the front end as the rest of the runtime sees it. esc_vm_prepare is its way in. */
#ifndef ESC_VM_FRONT_PREPARE_H
#define ESC_VM_FRONT_PREPARE_H

#include "vm/vm.h"

esc_status esc_program_open(esc_vm *vm, lua_State *lua, esc_error *err);
void esc_program_close(esc_vm *vm, lua_State *lua);
/* Runs the initialisers that `function` needs and that have yet to run. It traps if one does, or ever did. */
void esc_statics_initialise(esc_vm *vm, esc_function *function);

#endif
