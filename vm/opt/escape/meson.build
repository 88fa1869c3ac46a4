vm_sources += files('points_to.c', 'scalars.c', 'sink.c', 'slots.c', 'stack.c', 'summaries.c', 'webs.c',
  'wording.c')
vm_sources += files('cycles.c')
