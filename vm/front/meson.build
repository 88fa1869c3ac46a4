vm_sources += files('arity.c', 'extensions.c', 'inheritance.c', 'members.c', 'strings.c')
vm_sources += files('environments.c', 'scopes.c', 'typed.c', 'unify.c')
vm_sources += files('generators.c', 'yields.c')
vm_sources += files('bytecode.c', 'calls.c', 'closures.c', 'convert.c', 'declared.c', 'flow.c', 'instructions.c',
  'intrinsics.c', 'loops.c', 'objects.c', 'operands.c', 'operators.c', 'paths.c', 'prepare.c', 'threads.c',
  'translate.c')
