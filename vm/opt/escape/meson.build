vm_sources += files('points_to.c', 'scalars.c', 'sink.c', 'stack.c', 'webs.c')
