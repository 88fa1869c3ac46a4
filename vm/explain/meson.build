vm_sources += files('advice.c', 'changes.c', 'code.c', 'edits.c', 'guards.c', 'savings.c', 'share.c', 'source.c', 'survey.c',
  'verdicts.c', 'words.c')
