run_cases = executable('run_cases', 'run_cases.c', dependencies: [vm_dep, luajit])
test('classes', python, args: [files('test_classes.py'), run_cases], suite: 'jvm', env: command_env, timeout: 300,
  priority: 1)
subdir('real')
