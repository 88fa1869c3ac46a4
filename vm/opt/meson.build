vm_sources += files('clean.c', 'guess.c', 'inline.c', 'loops.c', 'pipeline.c', 'prune.c', 'ranges.c', 'regions.c',
  'simplify.c', 'split.c')
