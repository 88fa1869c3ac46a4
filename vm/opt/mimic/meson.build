vm_sources += files('enumerators.c', 'forwarding.c')
