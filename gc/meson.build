# Compaction counts mark bits for every reference, which is a library call on x86-64 without this flag.
gc_args = host_machine.cpu_family() == 'x86_64' ? ['-mpopcnt'] : []

gc_lib = static_library('gc',
  'boehm.c', 'gen/gen.c', 'gen/sizing.c', 'gen/verify.c', 'heap.c', 'incremental/holes.c', 'incremental/incremental.c',
  'incremental/pacing.c', 'incremental/pager.c', 'incremental/verify.c', 'log.c', 'none.c', 'object.c', 'reachable.c',
  'space/cards.c', 'space/compact.c', 'space/mark.c', 'space/scavenge.c', 'space/space.c', 'tenuring.c',
  'census/ages.c', 'census/census.c', 'census/tables.c', 'census/ways.c',
  c_args: gc_args, dependencies: [base_dep, dependency('threads'), dependency('bdw-gc', version: '>=8.0.6')], pic: true)
gc_dep = declare_dependency(link_with: gc_lib, dependencies: base_dep)
