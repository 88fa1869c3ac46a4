vm_sources += files(
  'build/calls.c', 'build/casts.c', 'build/control.c', 'build/convert.c', 'build/exceptions.c', 'build/functions.c', 'build/inheritance.c',
  'build/objects.c', 'build/operands.c', 'build/rounds.c', 'lua/arity.c', 'lua/bytecode.c', 'lua/calls.c',
  'lua/closures.c', 'lua/constants.c', 'lua/declared.c', 'lua/environments.c', 'lua/extensions.c', 'lua/fields.c',
  'lua/flow.c', 'lua/generators.c', 'lua/instructions.c', 'lua/intrinsics.c', 'lua/loops.c', 'lua/members.c',
  'lua/operators.c', 'lua/overrides.c', 'lua/paths.c', 'lua/prepare.c', 'lua/scopes.c', 'lua/strings.c',
  'lua/threads.c', 'lua/translate.c', 'lua/typed.c', 'lua/types.c', 'lua/unify.c', 'lua/watches.c', 'lua/yields.c',
)
vm_sources += files('build/bulk.c', 'lua/coroutines.c', 'lua/primitives.c', 'lua/standard.c')
