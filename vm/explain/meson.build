vm_sources += files('advice.c', 'changes.c', 'code.c', 'guards.c', 'source.c', 'verdicts.c', 'words.c')
