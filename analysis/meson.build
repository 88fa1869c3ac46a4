analysis_lib = static_library('analysis',
  'metrics.c', 'occupancy.c', 'pauses.c', 'samples.c', 'significance.c', 'utilisation.c',
  dependencies: [gc_dep, libm], pic: true,
  override_options: get_option('optimization') == '2' ? ['optimization=3'] : [])
analysis_dep = declare_dependency(link_with: analysis_lib, dependencies: [gc_dep, libm])
