vm_sources += files('boxes.c', 'doubts.c', 'enumerators.c', 'forwarding.c', 'handlers.c', 'inline_costs.c',
  'late_unrolling.c', 'machine_size.c', 'reveal.c', 'scalar_limits.c', 'split_reads.c')
