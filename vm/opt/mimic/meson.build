vm_sources += files('enumerators.c', 'forwarding.c', 'scalar_limits.c', 'reveal.c')
