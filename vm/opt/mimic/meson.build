vm_sources += files('enumerators.c', 'forwarding.c', 'reveal.c')
