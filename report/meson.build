has_dygraphs = get_option('dygraphs').require(import('fs').is_file(get_option('dygraphs_path')),
  error_message: 'there is no ' + get_option('dygraphs_path')).allowed()
page_scripts = has_dygraphs ? files('web/dygraphs-LICENSE.txt', get_option('dygraphs_path'), 'web/timeline.js') : []
page_script_c = custom_target('page_script', output: 'page_script.c',
  command: [luajit_program, files('web/embed.lua'), '@OUTPUT@', page_scripts])

report_lib = static_library('report', page_script_c,
  'annotations.c', 'charts.c', 'comparison.c', 'comparison_page.c', 'document.c', 'explain.c', 'figures.c',
  'findings.c', 'keys.c', 'log_page.c', 'outcomes.c', 'page.c', 'results.c', 'saved.c', 'settings.c', 'svg.c',
  'text.c', 'timeline.c',
  dependencies: [analysis_dep, jansson], pic: true)
report_dep = declare_dependency(link_with: report_lib, dependencies: [analysis_dep, jansson])
