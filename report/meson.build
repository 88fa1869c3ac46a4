report_lib = static_library('report',
  'annotations.c', 'charts.c', 'comparison.c', 'comparison_page.c', 'document.c', 'explain.c', 'figures.c',
  'findings.c', 'keys.c', 'log_page.c', 'page.c', 'results.c', 'saved.c', 'svg.c', 'text.c',
  dependencies: [analysis_dep, jansson], pic: true)
report_dep = declare_dependency(link_with: report_lib, dependencies: [analysis_dep, jansson])
