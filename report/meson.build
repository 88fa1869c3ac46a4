report_sources = analysis_sources + files('charts.c', 'document.c', 'explain.c', 'listing.c', 'page.c', 'results.c',
  'svg.c', 'text.c')
report_needs = [gc_dep, jansson, libm, dependency('zlib')]
# The readers are small loops over fixed words, which only level 3 unrolls.
report_lib = static_library('report', report_sources, dependencies: report_needs, pic: true,
  override_options: get_option('optimization') == '2' ? ['optimization=3'] : [])
report_dep = declare_dependency(link_with: report_lib, dependencies: report_needs)
