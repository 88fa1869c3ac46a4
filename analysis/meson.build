analysis_needs = [gc_dep, libm, dependency('jansson'), dependency('libarchive'), dependency('zlib')]
# The readers are small loops over fixed words, which only level 3 unrolls.
analysis_lib = static_library('analysis',
  'budget.c', 'leak.c', 'metrics.c', 'occupancy.c', 'pauses.c', 'readings.c', 'review.c', 'samples.c',
  'significance.c', 'symptoms.c', 'utilisation.c',
  'logs/bytes.c', 'logs/dotnet.c', 'logs/gaps.c', 'logs/go.c', 'logs/hotspot.c', 'logs/input.c', 'logs/jdk8.c',
  'logs/json.c', 'logs/log.c', 'logs/nettrace.c', 'logs/order.c', 'logs/prefix.c', 'logs/processes.c', 'logs/loader.c',
  'logs/repeats.c', 'logs/scan.c', 'logs/stretch.c', 'logs/summary.c', 'logs/unified.c', 'logs/v8.c',
  dependencies: analysis_needs, pic: true,
  override_options: get_option('optimization') == '2' ? ['optimization=3'] : [])
analysis_dep = declare_dependency(link_with: analysis_lib, dependencies: analysis_needs)
