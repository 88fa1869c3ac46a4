test('real_jvm', python, args: files('test_real.py'), suite: 'jvm', timeout: 300, priority: 1, env: command_env,
  depends: escapement)
