vm_sources += files('arity.c', 'bytecode.c', 'calls.c', 'casts.c', 'closures.c', 'convert.c', 'declared.c',
  'environments.c', 'extensions.c', 'flow.c', 'generators.c', 'inheritance.c', 'instructions.c', 'intrinsics.c',
  'loops.c', 'members.c', 'objects.c', 'operands.c', 'operators.c', 'paths.c', 'prepare.c', 'scopes.c', 'strings.c',
  'threads.c', 'translate.c', 'typed.c', 'unify.c', 'watches.c', 'yields.c')
