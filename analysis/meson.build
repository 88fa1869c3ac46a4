analysis_sources = files('metrics.c', 'occupancy.c', 'pauses.c', 'runs.c', 'samples.c', 'significance.c',
  'utilisation.c',
  'logs/go.c', 'logs/input.c', 'logs/jdk8.c', 'logs/log.c', 'logs/rotation.c', 'logs/scan.c', 'logs/unified.c',
  'logs/v8.c')
