vm_sources += files('inline_costs.c')
vm_sources += files('enumerators.c', 'forwarding.c', 'reveal.c', 'scalar_limits.c', 'split_reads.c')
vm_sources += files('handlers.c', 'machine_size.c')
