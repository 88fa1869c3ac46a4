report_sources = files('charts.c', 'document.c', 'occupancy.c', 'page.c', 'pauses.c', 'results.c', 'samples.c',
  'sites.c', 'svg.c', 'text.c', 'utilisation.c')
report_needs = [gc_dep, jansson, libm, dependency('zlib')]
report_lib = static_library('report', report_sources, dependencies: report_needs, pic: true)
report_dep = declare_dependency(link_with: report_lib, dependencies: report_needs)
