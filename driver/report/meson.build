log_sources = files('logs/go.c', 'logs/input.c', 'logs/jdk8.c', 'logs/log.c', 'logs/rotation.c', 'logs/scan.c',
  'logs/unified.c', 'logs/v8.c')
report_sources = log_sources + files('charts.c', 'compare_command.c', 'document.c', 'log_command.c', 'metrics.c',
  'occupancy.c', 'page.c', 'pauses.c', 'results.c', 'runs.c', 'samples.c', 'sites.c', 'svg.c', 'text.c',
  'utilisation.c', 'verdict.c')
report_needs = [gc_dep, jansson, libm, dependency('zlib', version: '>=1.2.11')]
# The readers are small loops over fixed words, which only level 3 unrolls.
report_lib = static_library('report', report_sources, dependencies: report_needs, pic: true,
  override_options: get_option('optimization') == '2' ? ['optimization=3'] : [])
report_dep = declare_dependency(link_with: report_lib, dependencies: report_needs)
