vm_sources += files('code.c', 'verdicts.c')
