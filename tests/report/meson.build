test('verdicts', executable('test_verdicts', 'test_verdicts.c', dependencies: [logs_dep, cmocka]), suite: 'report',
  timeout: 300)
test('structs', executable('test_structs', 'test_structs.c', dependencies: [report_dep, cmocka]), suite: 'report')
# Only compiled here, so that it keeps up with the readers. `fuzz_logs` runs it.
static_library('fuzz_logs', 'fuzz_logs.c', dependencies: report_dep)

topics = ['formats', 'files', 'arrival', 'figures', 'findings', 'incidents', 'compare', 'gates', 'outputs', 'text']
# What Chromium makes of a page does not depend on how the command was built.
if not sanitized
  topics += 'page'
endif
foreach topic : topics
  test(topic, python, args: files('test_@0@.py'.format(topic)), suite: 'report', timeout: 300, depends: escapement,
    env: command_env + {'HAS_DYGRAPHS': has_dygraphs.to_string(),
      'PYTHONPATH': meson.current_source_dir() / '../driver'})
endforeach
