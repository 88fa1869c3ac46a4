vm_sources += files('exit.c', 'frames.c', 'interpreter.c', 'link.c', 'slow_paths.c', 'tiers.c')
