test('tiers', python, args: files('test_tiers.py'), suite: 'models', env: command_env, depends: escapement, timeout: 300)
test('marks', escapement, args: ['run', files('marks.lua'), '--ops', '10', '--rounds', '1', '--no-native'], suite: 'models')
test('hierarchy', escapement, args: ['run', files('hierarchy.lua'), '--ops', '2', '--rounds', '1', '--no-native'],
  suite: 'models')
# The tables run for longest, and under the sanitizers the other suites already reach every pass.
if not sanitized
  test('collection-bytes', escapement, suite: 'models',
    args: ['run', files('collection_bytes.lua'), '--ops', '2', '--rounds', '1', '--warmup', '0', '--no-native'])
  foreach table : ['jvm', 'dotnet', 'rules', 'switches', 'generators', 'everyday_jvm', 'jdk_rules', 'everyday_dotnet',
    'sample_jvm', 'sample_dotnet', 'reduced_jvm', 'reduced_dotnet']
    test(table, python, args: [files('test_fidelity.py'), table], suite: 'models', env: command_env,
      depends: escapement, timeout: 300, priority: 1)
  endforeach
  model_members = custom_target('model_members', input: ['model_members.py', '../../vm/model.h'],
    output: 'model_members.h', command: [python, '@INPUT@'], capture: true)
  without_rule = executable('without_rule', 'without_rule.c', model_members, link_with: driver_lib,
    objects: escapement.extract_all_objects(recursive: false), dependencies: [driver_deps, luajit],
    link_args: '-Wl,--wrap=esc_model_choose')
  test('two-cases-a-rule', python, args: files('test_rules.py'), suite: 'models', depends: without_rule,
    env: command_env + {'ESCAPEMENT': without_rule.full_path()}, timeout: 300)
  foreach model : ['net8', 'net9', 'net10']
    test('queries-' + model, luajit_program, args: [files('test_queries.lua', 'queries.tsv'), model], suite: 'models',
      env: {'LUA_PATH': meson.current_source_dir() / '?.lua', 'LUA_CPATH': meson.project_build_root() / '?.so'},
      depends: lua_module, timeout: 300)
  endforeach
  foreach table : ['java/bytes', 'java/edges', 'dotnet/collections', 'dotnet/linq']
    test(table.replace('/', '-'), python, args: [files('test_libraries.py'), table], suite: 'models', env: command_env,
      depends: escapement, timeout: 300, priority: 1)
  endforeach
  test('sizes', python, args: files('test_sizes.py'), suite: 'models', env: command_env)
  test('many-types', python, args: files('test_many_types.py'), suite: 'models', env: command_env, depends: escapement,
    timeout: 120)
  test('linq-edges', escapement, suite: 'models', args: ['run', files('linq_edges.lua'), '--model', 'net8,net10',
    '--ops', '1', '--rounds', '1', '--warmup', '0', '--no-native'])
endif
