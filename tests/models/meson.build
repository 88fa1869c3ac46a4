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
    test(table, python, args: [files('test_fidelity.py'), 'Fidelity.test_' + table], suite: 'models', env: command_env,
      depends: escapement, timeout: 300, priority: 1)
  endforeach
  foreach model : ['net8', 'net9', 'net10']
    test('queries-' + model, luajit_program, args: [files('test_queries.lua', 'queries.tsv'), model], suite: 'models',
      env: {'LUA_PATH': meson.current_source_dir() / '?.lua', 'LUA_CPATH': meson.project_build_root() / '?.so'},
      depends: lua_module, timeout: 300)
  endforeach
  test('dotnet-library', python, args: files('dotnet/test_dotnet_library.py'), suite: 'models', env: command_env,
    depends: escapement, timeout: 300)
  test('java-edges', python, args: files('java/test_java_edges.py'), suite: 'models', env: command_env,
    depends: escapement, timeout: 300)
  test('many-types', python, args: files('test_many_types.py'), suite: 'models', env: command_env, depends: escapement,
    timeout: 120)
  test('linq-edges', escapement, suite: 'models', args: ['run', files('linq_edges.lua'), '--model', 'net8,net10',
    '--ops', '1', '--rounds', '1', '--warmup', '0', '--no-native'])
  test('java-library', python, args: files('java/test_java_library.py'), suite: 'models', env: command_env,
    depends: escapement, timeout: 300, priority: 1)
endif
