topics = ['usage', 'run', 'pauses', 'scripts', 'processes', 'explain', 'heap', 'tune', 'threads', 'caveats', 'driving']
# A stock luajit cannot load a module that needs a sanitizer's runtime, nor does one fit within the limits.
if not sanitized
  topics += ['installed', 'limits']
endif
foreach topic : topics
  test(topic, python, args: files('test_@0@.py'.format(topic)), suite: 'driver', timeout: 300,
    env: command_env + {'LUAJIT': luajit_program.full_path(), 'BUILD': meson.project_build_root()},
    depends: [escapement, lua_module])
endforeach
# Whole programs run for long, and the sanitizers see the same code in the short tests.
test('fixes', python, args: [files('test_fixes.py'), sanitized ? ['Trials', 'Advice', 'Output'] : []], suite: 'driver',
  timeout: 300, env: command_env, depends: escapement)
