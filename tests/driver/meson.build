topics = ['usage', 'run', 'scripts', 'processes', 'explain', 'threads', 'caveats', 'driving']
# A stock luajit cannot load a module that needs a sanitizer's runtime, nor does one fit within the limits.
if not sanitized
  topics += ['installed', 'limits']
endif
foreach topic : topics
  test(topic, python, args: files('test_@0@.py'.format(topic)), suite: 'driver', timeout: 300,
    env: command_env + {'LUAJIT': luajit_program.full_path(), 'BUILD': meson.project_build_root()},
    depends: [escapement, lua_module])
endforeach
