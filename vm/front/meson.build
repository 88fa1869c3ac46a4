vm_sources += files(
  'build/bulk.c', 'build/calls.c', 'build/casts.c', 'build/control.c', 'build/convert.c', 'build/exceptions.c',
  'build/functions.c', 'build/inheritance.c', 'build/objects.c', 'build/operands.c', 'build/rounds.c', 'lua/arity.c',
  'lua/basics.c', 'lua/bits.c', 'lua/bytecode.c', 'lua/calls.c', 'lua/closures.c', 'lua/constants.c', 'lua/coroutines.c',
  'lua/declared.c', 'lua/environments.c', 'lua/errors.c', 'lua/extensions.c', 'lua/fields.c', 'lua/flow.c',
  'lua/generators.c', 'lua/instructions.c', 'lua/intrinsics.c', 'lua/loops.c', 'lua/members.c', 'lua/metatables.c',
  'lua/operators.c', 'lua/optionals.c', 'lua/overrides.c', 'lua/paths.c', 'lua/prepare.c', 'lua/numerals.c', 'lua/primitives.c',
  'lua/scopes.c', 'lua/standard.c', 'lua/strings.c', 'lua/table_types.c', 'lua/tables.c', 'lua/threads.c',
  'lua/translate.c', 'lua/typed.c', 'lua/types.c', 'lua/unions.c', 'lua/variables.c',
  'lua/watches.c', 'lua/yields.c',
)
