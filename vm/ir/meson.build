vm_sources += files('clone.c', 'function.c', 'ir.c', 'liveness.c', 'print.c', 'program.c', 'site.c', 'statics.c', 'strings.c',
  'tidy.c', 'type.c', 'variables.c', 'verify.c')
