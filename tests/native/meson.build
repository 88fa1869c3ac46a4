test('native', python, args: files('test_native.py'), suite: 'native', env: command_env, depends: escapement,
  timeout: 300)
